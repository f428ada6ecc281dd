//! How a command ends, and how it prints.

use crate::base::diagnostic::{Diagnostic, is_unprintable};
use crate::world::Site;
use std::io::{self, Write};

pub enum Failure {
    /// Holds the errors that have not been printed yet, which may be none.
    Errors(Vec<Diagnostic>),
    ClosedPipe,
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(errors: Vec<Diagnostic>) -> Self {
        Self::Errors(errors)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Errors(vec![error])
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn write_failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error("unwritable", format!("cannot write to standard output: {error}"))
            .into(),
    }
}

pub fn print(text: impl std::fmt::Display) -> Outcome {
    writeln!(io::stdout(), "{text}").map_err(write_failure)
}

/// JSON leaves some control characters as they are, and a terminal would obey them.
fn inert_json(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if is_unprintable(letter) {
            text += &format!("\\u{:04x}", u32::from(letter))
        } else {
            text.push(letter)
        }
    }
    text
}

pub fn print_json(value: &serde_json::Value) -> Outcome {
    print(inert_json(value))
}

/// Prints an object that holds one long list, with a line for each item, and never holds all of it.
pub fn print_json_list(name: &str, items: impl Iterator<Item = serde_json::Value>) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write!(out, "{{\"{name}\":[").map_err(write_failure)?;
    for (index, item) in items.enumerate() {
        write!(out, "{}\n{}", if index > 0 { "," } else { "" }, inert_json(&item))
            .map_err(write_failure)?;
    }
    writeln!(out, "]}}").and_then(|()| out.flush()).map_err(write_failure)
}

/// Prints the report of a command that has failed. The errors are told next, and matter more than a closed pipe.
pub fn refusal_json(errors: &[Diagnostic]) {
    let _ = print_json(
        &serde_json::json!({"diagnostics": errors.iter().map(diagnostic_json).collect::<Vec<_>>()}),
    );
}

pub fn pose_json(pose: &crate::base::camera::Pose) -> serde_json::Value {
    let tidy = |value: f64| crate::base::geometry::rounded(value, 7);
    serde_json::json!({"eye": crate::base::geometry::array(pose.eye).map(tidy), "yaw": tidy(pose.yaw), "pitch": tidy(pose.pitch)})
}

pub fn diagnostic_json(diagnostic: &Diagnostic) -> serde_json::Value {
    let place = diagnostic.place.as_deref();
    serde_json::json!({
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "file": place.map(|place| place.file.to_string_lossy()),
        "line": place.and_then(|place| place.line),
        "column": place.and_then(|place| place.column()),
        "message": diagnostic.message(),
    })
}

/// It is null for a site that has no position.
pub fn site_json(site: &Site) -> serde_json::Value {
    site.position.map_or(serde_json::Value::Null, |at| {
        serde_json::json!({"latitude": at.latitude, "longitude": at.longitude, "north": site.north(), "clock": site.clock})
    })
}
