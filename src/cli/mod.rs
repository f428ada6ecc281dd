//! The commands, one to a file.

mod arguments;
mod bench;
mod check;
mod convert;
mod frames;
mod opening;
mod replay;
mod small;

use crate::config::Choice;
use crate::diagnostic::{Diagnostic, is_unprintable};
use crate::output::{Existing, Journal, interrupt, tell};
use crate::source::{Sources, builtin};
use crate::window::{self, Launch};
use arguments::{Arguments, Command};
use opening::Opening;
use std::io::{self, Write};
use std::process::ExitCode;

enum Failure {
    /// These have yet to be told. There may be none.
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

type Outcome<T = ()> = Result<T, Failure>;

pub fn run() -> ExitCode {
    let (Arguments { command, window }, choice) = Arguments::read();
    interrupt::watch();
    let outcome = match command {
        None => walk(window, choice),
        Some(Command::Render { world, output, time, visit }) => {
            small::render(&world.unwrap_or_else(builtin::world), &output, time, &visit, choice)
        }
        Some(Command::Check { world, json, strict, visit }) => {
            check::run(&world, json, strict, &visit, choice)
        }
        Some(Command::Replay { play, json, output, force }) => {
            replay::run(&play, json, output.as_deref(), force, choice)
        }
        Some(Command::Bench { play, json }) => bench::run(&play, json, choice),
        Some(Command::Convert { world, output, force, reading }) => {
            convert::run(&world, &output, force, reading, choice)
        }
        Some(Command::New { file, force }) => small::new(&file, force, &choice),
        Some(Command::Config { init: true, force }) => small::init_settings(force, &choice),
        Some(Command::Config { .. }) => small::print_settings(&choice),
        Some(Command::Completions { shell }) => small::completions(shell),
    };
    let status = match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(Failure::Errors(errors)) => {
            tell(&errors);
            ExitCode::FAILURE
        }
    };
    interrupt::resume();
    status
}

fn walk(arguments: arguments::Window, choice: Choice) -> Outcome {
    let arguments::Window { world, record, force, visit } = arguments;
    let (choice, mut sources) = (visit.settings(choice), Sources::default());
    let settings = choice.load(&mut sources)?.settings;
    let launch = Launch {
        world: world.unwrap_or_else(builtin::world),
        options: visit.reading.options(),
        request: visit.request(),
        view: visit.view.unwrap_or_default(),
        choice,
    };
    let record = record.map(|path| {
        let mut sources = sources.clone();
        sources.exists(&launch.world);
        Journal::new(&path, &sources, Existing::replace_if(force))
    });
    match window::run(launch, settings, sources, record.transpose()?)? {
        true => Ok(()),
        false => Err(Failure::Errors(Vec::new())),
    }
}

fn print(text: impl std::fmt::Display) -> Outcome {
    writeln!(io::stdout(), "{text}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error("unwritable", format!("cannot write to standard output: {error}"))
            .into(),
    })
}

/// JSON leaves some control characters as they are, and a terminal would obey them.
fn print_json(value: &serde_json::Value) -> Outcome {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if is_unprintable(letter) {
            text += &format!("\\u{:04x}", u32::from(letter))
        } else {
            text.push(letter)
        }
    }
    print(text)
}

fn pose_json(pose: &crate::camera::Pose) -> serde_json::Value {
    let tidy = |value: f64| crate::geometry::rounded(value, 7);
    serde_json::json!({"eye": crate::geometry::array(pose.eye).map(tidy), "yaw": tidy(pose.yaw), "pitch": tidy(pose.pitch)})
}
