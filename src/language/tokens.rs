//! The nom parsers for the words and numbers of a text world, as people type them.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::number::{Parsed, continues_as_nan, coordinate, float, not_a_number};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::sequence::delimited;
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

#[inline]
pub fn is_finished(input: &[u8]) -> bool {
    matches!(input, [] | [b'#', ..] | [b'/', b'/', ..])
}

const MINUS_SIGN: &[u8] = "\u{2212}".as_bytes();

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

/// A finite number, with nothing stuck to it but C's `f` or the next number's minus sign.
#[inline]
pub fn number(input: &[u8], comma: Comma) -> Parsed<'_, f64> {
    let (sign, digits) = input.strip_prefix(MINUS_SIGN).map_or((1.0, input), |rest| (-1.0, rest));
    let (rest, value) = match comma {
        Comma::Gap => float(digits)?,
        Comma::DecimalPoint => alt((decimal_comma_float, float)).parse(digits)?,
    };
    let rest = if let [b'f' | b'F', rest @ ..] = rest { rest } else { rest };
    let ends = match rest {
        [b'#', ..] => !continues_as_nan(rest),
        [b',', b'0'..=b'9', ..] => comma == Comma::Gap,
        [byte, ..] if is_gap(*byte) || *byte == b'-' => true,
        _ => is_finished(rest) || wide_space(rest).is_ok() || rest.starts_with(MINUS_SIGN),
    };
    if ends && value.is_finite() { Ok((rest, sign * value)) } else { Err(nom::Err::Error(())) }
}

pub fn has_comma_between_digits(line: &[u8]) -> bool {
    memchr::memchr_iter(b',', line).any(|at| {
        at > 0 && line[at - 1].is_ascii_digit() && line.get(at + 1).is_some_and(u8::is_ascii_digit)
    })
}

/// A fault in a line, and the bytes to blame.
pub type Fault = (Diagnostic, Range<usize>);

/// A position in one line.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    line: &'a [u8],
    rest: &'a [u8],
    comma: Comma,
    /// Where the thing last read starts and ends.
    last: [usize; 2],
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a [u8], comma: Comma) -> Self {
        Self { line, rest: skip_gaps(line), comma, last: [0, 0] }
    }

    pub fn is_finished(&self) -> bool {
        is_finished(self.rest)
    }

    pub fn at_number(&self) -> bool {
        let word = self.peek_word();
        starts_number(self.rest) || fast_float2::parse::<f64, _>(word).is_ok()
    }

    pub fn last_span(&self) -> Range<usize> {
        self.last[0]..self.last[1]
    }

    pub fn next_span(&self) -> Range<usize> {
        let start = self.line.len() - self.rest.len();
        if self.is_finished() {
            self.last[1]..self.last[1]
        } else {
            start..start + self.peek_word().len()
        }
    }

    pub fn blame_last(&self, error: Diagnostic) -> Fault {
        (error, self.last_span())
    }

    fn advance_to(&mut self, rest: &'a [u8]) {
        self.last = [self.line.len() - self.rest.len(), self.line.len() - rest.len()];
        self.rest = skip_gaps(rest);
    }

    /// The longest start of the rest at which `ends` never holds. It keeps characters whole.
    fn until(&self, ends: impl Fn(usize) -> bool) -> &'a [u8] {
        let inside_character =
            |at: usize| at > 0 && self.rest[at - 1] >= 0x80 && self.rest[at] < 0xc0;
        let is_space = |at: usize| !inside_character(at) && wide_space(&self.rest[at..]).is_ok();
        &self.rest
            [..(0..self.rest.len()).find(|&at| ends(at) || is_space(at)).unwrap_or(self.rest.len())]
    }

    pub fn peek_word(&self) -> &'a [u8] {
        self.until(|at| is_gap(self.rest[at]) || is_finished(&self.rest[at..]))
    }

    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance_to(&self.rest[word.len()..]);
        word
    }

    /// Reads the next word if it is this one, in any case.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        // `AT-1` has a minus sign as its only gap, and `NUMPOLLIES: 4` is common too.
        let letters: Parsed<_> = take_while1(|byte: u8| byte.is_ascii_alphabetic())(self.rest);
        let Ok((rest, word)) = letters else { return false };
        let after = rest.strip_prefix(b":").unwrap_or(rest);
        let whole = word.len() + rest.len() - after.len() == self.peek_word().len()
            || rest.starts_with(b"-") && starts_number(rest);
        let found = whole && word.eq_ignore_ascii_case(keyword.as_bytes());
        if found {
            self.advance_to(after);
        }
        found
    }

    pub fn number(&mut self) -> Result<f64, Fault> {
        let (rest, value) = number(self.rest, self.comma).map_err(|_| {
            let error = match self.is_finished() {
                true => Diagnostic::error("missing-number", "a number is missing"),
                false
                    if self.comma == Comma::DecimalPoint && has_comma_between_digits(self.rest) =>
                {
                    not_a_number(self.until(|at| self.rest[at].is_ascii_whitespace()))
                        .advise("this file has decimal commas, so put spaces between its numbers")
                }
                false => not_a_number(self.peek_word()),
            };
            (error, self.next_span())
        })?;
        self.advance_to(rest);
        coordinate(value).map_err(|error| self.blame_last(error))
    }

    /// `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, as channels from 0 to 1. Where no colour is
    /// due, the same text is a comment.
    pub fn hex_color(&mut self) -> Option<Vec<f32>> {
        let after_mark = self.rest.strip_prefix(b"#")?;
        let length = after_mark.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let (digits, rest) = after_mark.split_at(length);
        let width = match length {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let channel = |digits: &[u8]| {
            let value = u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            Some(f32::from(value) / if width == 1 { 15.0 } else { 255.0 })
        };
        let channels = digits.chunks(width).map(channel).collect::<Option<_>>()?;
        self.advance_to(rest);
        Some(channels)
    }

    /// The comment that ends the line, if that is next.
    pub fn comment(&self) -> Option<&'a [u8]> {
        (self.is_finished() && !self.rest.is_empty()).then_some(self.rest)
    }

    /// The name of a file or an object, in quotes if it has spaces.
    pub fn name(&mut self) -> Result<Vec<u8>, Fault> {
        let fault = |problem| Err((Diagnostic::error("bad-name", problem), self.next_span()));
        let between = |open, close| delimited(tag(open), take_until(close), tag(close));
        let in_quotes: Parsed<_> = alt((between("\"", "\""), between("“", "”"))).parse(self.rest);
        let (rest, name) = match in_quotes {
            Ok(found) => found,
            Err(_) if self.rest.starts_with(b"\"") => {
                return fault("this name has no closing quote");
            }
            Err(_) if self.is_finished() => return fault("a name is missing"),
            Err(_) => {
                let comment =
                    |at| self.rest[at..].starts_with(b"//") && !self.rest[..at].ends_with(b":");
                let mut name = self.until(|at| self.rest[at].is_ascii_whitespace() || comment(at));
                while let [start @ .., b',' | b';'] = name {
                    name = start;
                }
                (&self.rest[name.len()..], name)
            }
        };
        if name.is_empty() {
            return fault("a name is missing");
        }
        self.advance_to(rest);
        Ok(name.to_vec())
    }

    pub fn finish(&self) -> Result<(), Fault> {
        match self.is_finished() {
            true => Ok(()),
            false => Err((
                Diagnostic::error(
                    "unexpected-text",
                    format!("{} is not expected here", quoted(self.peek_word())),
                ),
                self.next_span(),
            )),
        }
    }
}
