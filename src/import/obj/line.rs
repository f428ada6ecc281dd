//! Parses OBJ lines. This needs no state, so it runs on every core.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::Vec3;
use crate::base::number::{
    Parsed, blanks, continues_as_nan, float, model_position, spaced_float, word,
};
use crate::files::source::split_lines;
use nom::Parser;
use nom::character::complete::{char, i32 as index};
use nom::combinator::opt;
use nom::sequence::preceded;
use std::ops::Range;
use std::sync::Arc;

/// Indices as written: from 1, or back from the latest if negative. 0 stands for none.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: i32,
    pub uv: i32,
    pub normal: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Face,
    Line,
    Points,
}

pub enum Content {
    Blank,
    Position(Vec3, Option<[f32; 3]>),
    Uv([f32; 2]),
    Normal([f32; 3]),
    /// A stretch of `Block::corners`.
    Element(Element, Range<usize>),
    /// Ends in a backslash.
    Continued,
    Other,
    Broken(Box<Diagnostic>),
}

pub struct Block {
    pub bytes: Vec<u8>,
    pub lines: Vec<(Range<usize>, Content)>,
    pub corners: Vec<Corner>,
}

impl Block {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let (mut lines, mut corners) = (Vec::with_capacity(bytes.len() / 24), Vec::new());
        for line in split_lines(&bytes) {
            let start = nom::Offset::offset(bytes.as_slice(), line);
            lines.push((start..start + line.len(), parse_line(line, &mut corners)));
        }
        Self { bytes, lines, corners }
    }
}

pub fn parse_line(line: &[u8], corners: &mut Vec<Corner>) -> Content {
    let Ok((rest, keyword)) = word(line) else { return Content::Blank };
    let content = match keyword {
        [b'#', ..] => Ok(Content::Blank),
        b"v" | b"vt" | b"vn" | b"f" | b"l" | b"p"
            if line.trim_ascii_end().ends_with(b"\\") && !line.contains(&b'#') =>
        {
            Ok(Content::Continued)
        }
        b"v" | b"V" => numbers(rest, 3).and_then(|([x, y, z, r, g, b], count)| {
            let color = (count >= 6).then_some([r as f32, g as f32, b as f32]);
            Ok(Content::Position(model_position([x, y, z])?, color))
        }),
        b"vt" | b"VT" => numbers(rest, 1).map(|([s, t, ..], _)| Content::Uv([s as f32, t as f32])),
        b"vn" | b"VN" => numbers(rest, 3)
            .map(|([x, y, z, ..], _)| Content::Normal([x as f32, y as f32, z as f32])),
        b"f" | b"F" | b"fo" => element(Element::Face, rest, corners),
        b"l" | b"L" => element(Element::Line, rest, corners),
        b"p" | b"P" => element(Element::Points, rest, corners),
        _ => Ok(Content::Other),
    };
    content.unwrap_or_else(|error| Content::Broken(Box::new(error)))
}

/// The rest of the line from its next word on, unless that is a comment.
#[inline]
fn next_word(input: &[u8]) -> Option<&[u8]> {
    blanks(input).ok().map(|(rest, _)| rest).filter(|rest| !matches!(rest, [] | [b'#', ..]))
}

#[inline]
fn ends_word(rest: &[u8]) -> bool {
    rest.first()
        .is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'#' && !continues_as_nan(rest))
}

#[inline]
fn numbers(mut input: &[u8], fewest: usize) -> Result<([f64; 6], usize)> {
    let (mut values, mut count) = ([0.0; 6], 0);
    while let Some(start) = next_word(input).filter(|_| count < values.len()) {
        (input, values[count]) = match float(start) {
            Ok((rest, value)) if ends_word(rest) => (rest, value),
            _ => {
                let (rest, text) = word(start).unwrap_or_default();
                (rest, spaced_float(text)?)
            }
        };
        count += 1;
    }
    match count >= fewest {
        true => Ok((values, count)),
        false => Err(Diagnostic::error("missing-number", "a number is missing")
            .advise("the file may be cut short")),
    }
}

#[inline]
fn corner(input: &[u8]) -> Parsed<'_, Corner> {
    let after_slash =
        || opt(preceded(char('/'), opt(index))).map(|index| index.flatten().unwrap_or(0));
    (index, after_slash(), after_slash())
        .map(|(position, uv, normal)| Corner { position, uv, normal })
        .parse(input)
}

#[inline]
fn element(element: Element, mut input: &[u8], corners: &mut Vec<Corner>) -> Result<Content> {
    let first = corners.len();
    while let Some(start) = next_word(input) {
        let Some((rest, corner)) = corner(start).ok().filter(|(rest, _)| ends_word(rest)) else {
            let (_, text) = word(start).unwrap_or_default();
            let problem = format!("{} is not a corner", quoted(text));
            return Err(Diagnostic::error("bad-index", problem)
                .advise("write `v`, `v/vt`, `v//vn` or `v/vt/vn`"));
        };
        corners.push(corner);
        input = rest;
    }
    Ok(Content::Element(element, first..corners.len()))
}

/// Names are kept as bytes, since those in an encoding such as GBK would all look alike as UTF-8.
pub type Name = Arc<[u8]>;

pub fn name(rest: &[u8]) -> Name {
    let comment = rest.windows(3).position(|bytes| bytes == b" # ").unwrap_or(rest.len());
    let name = rest[..comment].trim_ascii();
    let name = name.strip_prefix(b"\"").unwrap_or(name);
    name.strip_suffix(b"\"").unwrap_or(name).into()
}
