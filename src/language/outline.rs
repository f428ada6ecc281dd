//! What an editor needs to know of a text without running it: its scopes, its colours and its words.

use super::body::Opener;
use super::cursor::Cursor;
use super::keywords::Keyword;
use super::names::Names;
use super::tokens::Comma;
use super::values::rgb;
use std::ops::{Range, RangeInclusive};

/// The lines of each object, group and `REPEAT`, counting from 1. An inner one comes before those around it.
pub fn scopes<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<RangeInclusive<u32>> {
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    for (line, number) in lines.map(str::as_bytes).zip(1..) {
        open.extend(Opener::of(line).map(|opener| (opener, number)));
        if Keyword::begin(&mut Cursor::new(line)).is_some_and(|it| it.word == "END") {
            closed.extend(open.pop().map(|(opener, first)| (opener, first..=number)));
        }
    }
    let unclosed = open.into_iter().rev().map(|(opener, first)| (opener, first..=u32::MAX));
    closed.into_iter().chain(unclosed).filter(|it| it.0 != Opener::If).map(|it| it.1).collect()
}

/// Where a line has a colour that is written out, and that colour in sRGB with its alpha.
pub fn color(line: &str) -> Option<(Range<usize>, [f32; 4])> {
    let names = Names::default();
    let mut cursor = Cursor::with(line.as_bytes(), Comma::Gap, Some(&names));
    while cursor.one_of(&["COLOR", "COLOUR", "BACKGROUND"]).is_none() {
        (!cursor.is_finished()).then(|| cursor.word())?;
    }
    let start = line.len() - line.as_bytes()[cursor.last_span().end..].trim_ascii_start().len();
    let ([r, g, b], alpha) = rgb(&mut cursor).ok()?;
    Some((start..cursor.last_span().end, [r, g, b, alpha.unwrap_or(1.0)]))
}

/// The keyword that a line begins with.
pub fn keyword(line: &str) -> Option<Keyword> {
    Keyword::read(&mut Cursor::new(line.as_bytes()))
}
