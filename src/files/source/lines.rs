//! Reads text in blocks of whole lines, so that no file has to fit in memory.

use super::{Opened, open, read_failure};
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::limits;
use indicatif::HumanBytes;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

/// Small enough to stay in a core's cache from reading to parsing.
const BLOCK_BYTES: usize = 128 << 10;

pub struct Blocks {
    reader: Box<dyn Read + Send>,
    longest_line: usize,
    unfinished_line: Vec<u8>,
    finished: bool,
}

impl Blocks {
    pub fn new(file: Opened, longest_line: usize) -> Self {
        let reader = file.into_text().reader;
        Self { reader, longest_line, unfinished_line: Vec::new(), finished: false }
    }

    pub fn line_too_long(limit: usize) -> Diagnostic {
        Diagnostic::over_limit("this line is too long", HumanBytes(limit as u64))
            .advise("check that this is a text file")
    }

    fn read_block(&mut self) -> Result<Vec<u8>> {
        let mut block = std::mem::take(&mut self.unfinished_line);
        loop {
            block.reserve(BLOCK_BYTES);
            let mut next = self.reader.by_ref().take(BLOCK_BYTES as u64);
            if next.read_to_end(&mut block).map_err(read_failure)? < BLOCK_BYTES {
                self.finished = true;
                return Ok(block);
            }
            // A final carriage return may be the first half of a line end.
            let searched = block.strip_suffix(b"\r").unwrap_or(&block);
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', searched) {
                self.unfinished_line = block.split_off(end + 1);
                return Ok(block);
            }
            // The reader of the block refuses this line, and knows its number.
            if searched.len() > self.longest_line {
                self.finished = true;
                return Ok(block);
            }
        }
    }
}

impl Iterator for Blocks {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.finished).then(|| self.read_block().inspect_err(|_| self.finished = true))
    }
}

/// Lines without their ends, which may be LF, CR LF or CR.
pub fn split_lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        text = rest.strip_prefix(b"\r\n").unwrap_or(rest.get(1..).unwrap_or_default());
        Some(line)
    })
}

/// Overwrites text with spaces. Line ends stay, so that what follows keeps its line.
pub fn blank(text: &mut [u8]) {
    text.iter_mut().filter(|byte| !byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
}

/// Visits each line with its number until `visit` says to stop or fails. Errors gain the line.
pub fn for_each_line(
    path: &Path,
    file: Opened,
    mut visit: impl FnMut(u32, &[u8]) -> Result<bool>,
) -> Result<()> {
    let mut number = 0u32;
    for block in Blocks::new(file, limits::MODEL_LINE_BYTES) {
        for line in split_lines(&block?) {
            number = number.saturating_add(1);
            let outcome = match line.len() > limits::MODEL_LINE_BYTES {
                true => Err(Blocks::line_too_long(limits::MODEL_LINE_BYTES)),
                false => visit(number, line),
            };
            if !outcome.map_err(|error| error.at(Place::line(path, number)))? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Fetches the lines that these messages point at, reading each file once.
pub fn quote(diagnostics: &mut [Diagnostic]) {
    let mut wanted = BTreeMap::<_, BTreeMap<u32, Vec<&mut Place>>>::new();
    for place in diagnostics.iter_mut().filter_map(|message| message.place.as_deref_mut()) {
        if let (Some(line), None) = (place.line, &place.text) {
            wanted.entry(place.file.clone()).or_default().entry(line).or_default().push(place);
        }
    }
    for (path, mut lines) in wanted {
        visit_readable_lines(&path, |number, text| {
            for place in lines.remove(&number).into_iter().flatten() {
                place.text = Some(text.to_vec());
            }
            !lines.is_empty()
        });
    }
}

pub fn read_line(path: &Path, line: u32) -> Option<String> {
    let mut found = None;
    visit_readable_lines(path, |number, text| {
        found = (number == line).then(|| String::from_utf8_lossy(text).into_owned());
        number < line
    });
    found
}

/// A quotation is a courtesy: if the file has gone since, the message stands without it.
fn visit_readable_lines(path: &Path, mut visit: impl FnMut(u32, &[u8]) -> bool) {
    let _ = open(path).and_then(|file| for_each_line(path, file, |n, text| Ok(visit(n, text))));
}
