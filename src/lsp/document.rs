//! A text that an editor has open, with positions as the protocol counts them: lines from 0, and UTF-16 units.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A text that has never been saved stands in the working folder.
pub fn path_of(uri: &str) -> PathBuf {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let path = match decoded.strip_prefix("file://") {
        Some(path) if cfg!(windows) => path.trim_start_matches('/').into(),
        Some(path) => path.into(),
        None => decoded.replace([':', '/'], "-"),
    };
    crate::files::source::settled(Path::new(&path))
}

pub fn uri_of(path: &Path) -> String {
    let path = crate::files::source::settled(path).to_string_lossy().replace(r"\\?\", "");
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

#[derive(Clone)]
pub struct Document {
    pub path: PathBuf,
    pub text: Arc<str>,
}

impl Document {
    /// Counts from 1, as messages do.
    pub fn line(&self, number: u32) -> &str {
        self.text.lines().nth((number as usize).saturating_sub(1)).unwrap_or_default()
    }

    /// The line's number from 1, and the byte in it.
    pub fn locate(&self, position: &Value) -> (u32, usize) {
        let [line, mut units] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0));
        let number = (line as u32).saturating_add(1);
        let before = self.line(number).chars().take_while(|letter| {
            units.checked_sub(letter.len_utf16() as u64).inspect(|left| units = *left).is_some()
        });
        (number, before.map(char::len_utf8).sum())
    }
}

/// Some bytes of a line, or else all of it.
pub fn range(line: &str, number: u32, bytes: Option<Range<usize>>) -> Value {
    let position = |byte| {
        let before = line.char_indices().take_while(|it| it.0 < byte);
        json!({"line": number.saturating_sub(1), "character": before.map(|it| it.1.len_utf16()).sum::<usize>()})
    };
    let bytes = bytes.unwrap_or(0..line.len());
    json!({"start": position(bytes.start), "end": position(bytes.end)})
}
