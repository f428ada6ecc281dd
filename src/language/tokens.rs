//! The nom parsers for the words and numbers of a text world, as people type them.

use crate::base::diagnostic::Diagnostic;
use crate::base::number::{Parsed, continues_as_nan, float};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{digit1, one_of};
use nom::combinator::{opt, recognize};
use std::ops::Range;

/// What a comma between two digits is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comma {
    Gap,
    DecimalPoint,
}

#[inline]
fn is_gap(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b',' | b';' | b'{' | b'}' | b'(' | b')' | b'[' | b']' | 0x0b | 0x0c | 0x1a
    )
}

/// Spaces that word processors and web pages leave behind, and a byte-order mark from joined files.
fn wide_space(input: &[u8]) -> Parsed<'_, ()> {
    match input {
        [0xc2, 0xa0, rest @ ..]
        | [0xe2, 0x80, 0x80..=0x8b | 0xaf, rest @ ..]
        | [0xe3, 0x80, 0x80, rest @ ..]
        | [0xef, 0xbb, 0xbf, rest @ ..]
        | [0xa0, rest @ ..] => Ok((rest, ())),
        _ => Err(nom::Err::Error(())),
    }
}

#[inline]
pub fn skip_gaps(mut input: &[u8]) -> &[u8] {
    loop {
        match input {
            [byte, rest @ ..] if is_gap(*byte) => input = rest,
            [0x80..=0xff, ..] if let Ok((rest, ())) = wide_space(input) => input = rest,
            _ => return input,
        }
    }
}

pub fn skip_spaces(mut input: &[u8]) -> &[u8] {
    loop {
        match (input, wide_space(input)) {
            ([b' ' | b'\t', rest @ ..], _) | (_, Ok((rest, ()))) => input = rest,
            _ => return input,
        }
    }
}

/// A semicolon is a gap between numbers, but before a word it is meant as a comment.
pub fn is_remark(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b";")
}

pub fn is_gap_before(line: &[u8], at: usize) -> bool {
    at == 0 || is_gap(line[at - 1]) || line[at - 1] >= 0x80
}

#[inline]
pub fn is_finished(input: &[u8]) -> bool {
    matches!(input, [] | [b'#', ..] | [b'/', b'/', ..])
}

pub const MINUS_SIGN: &[u8] = "\u{2212}".as_bytes();

#[inline]
pub fn starts_number(input: &[u8]) -> bool {
    let unsigned = match input {
        [b'-' | b'+', rest @ ..] => rest,
        _ => input.strip_prefix(MINUS_SIGN).unwrap_or(input),
    };
    matches!(unsigned, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

fn decimal_comma_float(input: &[u8]) -> Parsed<'_, f64> {
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    recognize((opt(one_of("+-")), digit1, tag(","), digit1, opt(exponent)))
        .map_opt(|text| crate::base::number::spaced_float(text).ok())
        .parse(input)
}

/// A number, with C's `f` if it has one.
#[inline]
pub fn literal(input: &[u8], comma: Comma) -> Parsed<'_, f64> {
    let (sign, digits) = input.strip_prefix(MINUS_SIGN).map_or((1.0, input), |rest| (-1.0, rest));
    let (rest, value) = match comma {
        Comma::Gap => float(digits)?,
        Comma::DecimalPoint => alt((decimal_comma_float, float)).parse(digits)?,
    };
    Ok((if let [b'f' | b'F', rest @ ..] = rest { rest } else { rest }, sign * value))
}

/// Whether a value may end where this begins: at a gap, a comment, or the next number's minus sign.
#[inline]
pub fn ends_value(rest: &[u8], comma: Comma) -> bool {
    match rest {
        [b'#', ..] => !continues_as_nan(rest),
        [b',', b'0'..=b'9', ..] => comma == Comma::Gap,
        [byte, ..] if is_gap(*byte) || *byte == b'-' => true,
        _ => is_finished(rest) || wide_space(rest).is_ok() || rest.starts_with(MINUS_SIGN),
    }
}

/// A finite number that stands alone.
#[inline]
pub fn number(input: &[u8], comma: Comma) -> Parsed<'_, f64> {
    let (rest, value) = literal(input, comma)?;
    if ends_value(rest, comma) && value.is_finite() {
        Ok((rest, value))
    } else {
        Err(nom::Err::Error(()))
    }
}

/// The longest start of the text that has no wide space, and at which `ends` never holds.
pub fn until(text: &[u8], ends: impl Fn(usize) -> bool) -> &[u8] {
    let inside_character = |at: usize| at > 0 && text[at - 1] >= 0x80 && text[at] < 0xc0;
    let is_space = |at: usize| !inside_character(at) && wide_space(&text[at..]).is_ok();
    &text[..(0..text.len()).find(|&at| ends(at) || is_space(at)).unwrap_or(text.len())]
}

pub fn word_at(text: &[u8]) -> &[u8] {
    until(text, |at| is_gap(text[at]) || is_finished(&text[at..]))
}

pub fn has_comma_between_digits(line: &[u8]) -> bool {
    memchr::memchr_iter(b',', line).any(|at| {
        at > 0 && line[at - 1].is_ascii_digit() && line.get(at + 1).is_some_and(u8::is_ascii_digit)
    })
}

/// A fault in a line, and the bytes to blame.
pub type Fault = (Diagnostic, Range<usize>);
