//! The part of parsing that needs no state, and so runs on every core: lines of plain numbers.

use super::tokens::{self, Comma};
use crate::files::source::split_lines;
use std::hash::BuildHasher;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Content {
    /// Nothing, or only a comment.
    Blank,
    /// Only numbers: an index into `Block::rows`. Identical lines share a row.
    Row(u32),
    Other,
}

#[derive(Clone)]
pub struct Line {
    pub bytes: Range<u32>,
    pub content: Content,
}

pub struct Row {
    pub numbers: Range<u32>,
    pub has_comma_between_digits: bool,
}

pub struct Block {
    pub bytes: Vec<u8>,
    pub lines: Vec<Line>,
    pub rows: Vec<Row>,
    pub numbers: Vec<f64>,
}

impl Block {
    pub fn parse(bytes: Vec<u8>) -> Self {
        const REMEMBERED_LINES: usize = 2048;
        let lines = Vec::with_capacity(bytes.len() / 32);
        let mut block = Self { bytes: Vec::new(), lines, rows: Vec::new(), numbers: Vec::new() };
        // A vertex is written once for each triangle that shares it, so most lines are repeats.
        // Knowing them by their text saves parsing them, and welds the mesh as it is read.
        let mut recent = [(&[] as &[u8], Content::Blank); REMEMBERED_LINES];
        for line in split_lines(&bytes) {
            let slot =
                &mut recent[rustc_hash::FxBuildHasher.hash_one(line) as usize % REMEMBERED_LINES];
            if slot.0 != line {
                *slot = (line, block.parse_line(line));
            }
            let start = nom::Offset::offset(bytes.as_slice(), line) as u32;
            block.lines.push(Line { bytes: start..start + line.len() as u32, content: slot.1 });
        }
        Self { bytes, ..block }
    }

    fn parse_line(&mut self, line: &[u8]) -> Content {
        let first = self.numbers.len();
        let mut rest = tokens::skip_gaps(line);
        while !tokens::is_finished(rest) {
            let Ok((after, value)) = tokens::number(rest, Comma::Gap) else {
                self.numbers.truncate(first);
                return Content::Other;
            };
            self.numbers.push(value);
            rest = tokens::skip_gaps(after);
        }
        if self.numbers.len() == first {
            return Content::Blank;
        }
        self.rows.push(Row {
            numbers: first as u32..self.numbers.len() as u32,
            has_comma_between_digits: tokens::has_comma_between_digits(
                &line[..line.len() - rest.len()],
            ),
        });
        Content::Row(self.rows.len() as u32 - 1)
    }

    pub fn text(&self, line: &Line) -> &[u8] {
        &self.bytes[line.bytes.start as usize..line.bytes.end as usize]
    }

    pub fn numbers(&self, row: &Row) -> &[f64] {
        &self.numbers[row.numbers.start as usize..row.numbers.end as usize]
    }
}
