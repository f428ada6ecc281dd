//! Reads a line from left to right, a word or a value at a time.

use super::expression::{self, name_at, operator};
use super::names::{Names, Text};
use super::tokens::{
    self, Comma, Fault, has_comma_between_digits, is_finished, skip_gaps, starts_number,
};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::geometry::tidied;
use crate::base::number::{Parsed, coordinate, not_a_number};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::sequence::delimited;
use std::ops::Range;

/// A position in one line.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    line: &'a [u8],
    rest: &'a [u8],
    comma: Comma,
    /// With names, values are expressions. Without, they are plain numbers, and any bracket is a gap.
    names: Option<&'a Names>,
    /// Inside the brackets of something like `(x, 0, z)`.
    in_list: bool,
    follows_value: bool,
    /// Where the thing last read starts and ends.
    last: [usize; 2],
}

impl<'a> Cursor<'a> {
    /// Reads words and plain numbers, with any comma as a gap.
    pub fn new(line: &'a [u8]) -> Self {
        Self::with(line, Comma::Gap, None)
    }

    pub fn with(line: &'a [u8], comma: Comma, names: Option<&'a Names>) -> Self {
        let mut cursor = Self {
            line,
            rest: line,
            comma,
            names,
            in_list: false,
            follows_value: false,
            last: [0, 0],
        };
        cursor.advance_to(line);
        cursor
    }

    /// Moves the cursor to this byte of its line.
    pub fn moved_to(self, at: usize) -> Self {
        Self { rest: &self.line[at..], ..self }
    }

    pub fn line(&self) -> &'a [u8] {
        self.line
    }

    /// The same place, in a line that stops at this byte.
    pub fn ending_at(self, end: usize) -> Self {
        let line = &self.line[..end];
        Self { line, rest: &line[self.next_span().start.min(end)..], ..self }
    }

    /// Moves to whatever follows this byte.
    pub fn after(mut self, at: usize) -> Self {
        self.advance_to(&self.line[at..]);
        self
    }

    pub fn has_expressions(&self) -> bool {
        self.names.is_some()
    }

    pub fn is_finished(&self) -> bool {
        is_finished(self.rest)
    }

    /// Whether a value comes next, or an attempt at one.
    pub fn at_number(&self) -> bool {
        let is_expression = |names: &Names| {
            let (name, is_sign) = (name_at(self.rest), |text| operator(text).is_some());
            let after = &self.rest[name.len()..];
            names.get(name).is_some() || after.starts_with(b"(") || is_sign(after)
        };
        starts_number(self.rest)
            || fast_float2::parse::<f64, _>(self.peek_word()).is_ok()
            || self.names.is_some_and(is_expression)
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
        self.follows_value = false;
        self.rest = if self.names.is_some() { self.skip_to_value(rest) } else { skip_gaps(rest) };
    }

    /// Passes gaps, but of parentheses only those around a list.
    fn skip_to_value(&mut self, mut rest: &'a [u8]) -> &'a [u8] {
        loop {
            let gap = &rest[..rest.len() - skip_gaps(rest).len()];
            rest = &rest[gap.iter().position(|byte| b"()".contains(byte)).unwrap_or(gap.len())..];
            match rest {
                [b'(', inner @ ..] if !self.in_list && self.is_list(inner) => {}
                [b')', ..] if self.in_list => {}
                _ => return rest,
            }
            (self.in_list, rest) = (!self.in_list, &rest[1..]);
        }
    }

    fn is_list(&self, inner: &[u8]) -> bool {
        let (mut depth, mut has_comma) = (0, false);
        for (at, byte) in inner.iter().enumerate() {
            match byte {
                b'(' => depth += 1,
                b')' if depth == 0 => return has_comma,
                b')' => depth -= 1,
                b',' if self.comma == Comma::DecimalPoint
                    && inner.get(at + 1).is_some_and(u8::is_ascii_digit) => {}
                b',' | b';' => has_comma |= depth == 0,
                _ => {}
            }
        }
        false
    }

    pub fn peek_word(&self) -> &'a [u8] {
        tokens::word_at(self.rest)
    }

    pub fn letters(&self) -> &'a [u8] {
        &self.rest[..self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
    }

    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance_to(&self.rest[word.len()..]);
        word
    }

    /// Reads the next word if it is this one, in any case.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        // `AT-1` has a minus sign as its only gap, and `NUMPOLLIES: 4` is common too.
        let (word, rest) = self.rest.split_at(self.letters().len());
        let after = rest.strip_prefix(b":").unwrap_or(rest);
        let found = word.eq_ignore_ascii_case(keyword.as_bytes())
            && (self.rest.len() - after.len() == self.peek_word().len()
                || rest.starts_with(b"-") && starts_number(rest));
        if found {
            self.advance_to(after);
        }
        found
    }

    pub fn one_of(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.keyword(keyword))
    }

    /// The name of a value that is being given, and any `=` after it.
    pub fn value_name(&mut self) -> Result<&'a [u8], Fault> {
        let name = name_at(self.rest);
        let rest = &self.rest[name.len()..];
        if name.is_empty() || !(rest.starts_with(b"=") || tokens::word_at(rest).is_empty()) {
            let error = match self.is_finished() {
                true => Diagnostic::error("bad-name", "a name is missing"),
                false => Diagnostic::error(
                    "bad-name",
                    format!("{} cannot be a name", quoted(self.peek_word())),
                ),
            };
            let advice = "a name is letters, digits and `_`, and does not begin with a digit";
            return Err((error.advise(advice), self.next_span()));
        }
        self.advance_to(rest);
        if let Some(rest) = self.rest.strip_prefix(b"=") {
            self.rest = self.skip_to_value(rest);
        }
        Ok(name)
    }

    /// Reads a value without tidying its last digits, which matters if more arithmetic follows.
    pub fn exact_number(&mut self) -> Result<f64, Fault> {
        // `H +0.3` is far more likely a sum with a stray space than two values.
        let before = name_at(&self.line[self.last_span()]);
        if self.rest.starts_with(b"+")
            && self.names.is_some_and(|names| names.get(before).is_some())
            && self.follows_value
        {
            return Err((expression::split_by_space(), self.next_span()));
        }
        let (rest, value) = match (tokens::number(self.rest, self.comma), self.names) {
            (Ok((rest, value)), _) if self.names.is_none() || !self.goes_on(rest) => (rest, value),
            (_, Some(names)) if !self.is_finished() && !self.has_misplaced_comma() => {
                expression::evaluate(self.line, self.rest, self.comma, names)?
            }
            _ => return Err((self.no_number(), self.next_span())),
        };
        self.advance_to(rest);
        self.follows_value = true;
        coordinate(value).map_err(|error| self.blame_last(error))
    }

    pub fn at_quote(&self) -> bool {
        self.rest.starts_with(b"\"") || self.rest.starts_with("“".as_bytes())
    }

    /// Reads a name that stands for a text.
    pub fn named_text(&mut self) -> Option<&'a Text> {
        self.names?.text(self.peek_word()).inspect(|_| _ = self.word())
    }

    /// Passes a value that is to be worked out later, and returns the byte at which it begins.
    pub fn skip_value(&mut self) -> Result<usize, Fault> {
        let (start, mut depth) = (self.next_span().start, 0);
        if self.at_quote() {
            return self.name().map(|_| start);
        }
        let ends = |&at: &usize| {
            depth +=
                i32::from(self.rest[at] == b'(') - i32::from(at > 0 && self.rest[at - 1] == b')');
            let rest = &self.rest[at..];
            let is_gap = !rest.starts_with(b"-")
                && !rest.starts_with(tokens::MINUS_SIGN)
                && tokens::ends_value(rest, self.comma);
            is_finished(rest) || depth <= 0 && is_gap
        };
        match (0..self.rest.len()).find(ends).unwrap_or(self.rest.len()) {
            0 => return Err((self.no_number(), self.next_span())),
            length => self.advance_to(&self.rest[length..]),
        }
        Ok(start)
    }

    /// Refuses the `+` of `H + 0.3`, where something else is due.
    pub fn refuse_operator(&self) -> Result<(), Fault> {
        match operator(self.peek_word()) {
            Some((sign, rest)) if rest.is_empty() || !b"+-".contains(&sign) => {
                Err((expression::split_by_space(), self.next_span()))
            }
            _ => Ok(()),
        }
    }

    fn goes_on(&self, rest: &[u8]) -> bool {
        operator(rest).is_some() || rest.starts_with(b"(")
    }

    fn has_misplaced_comma(&self) -> bool {
        let after = tokens::literal(self.rest, self.comma).map_or(&[][..], |(rest, _)| rest);
        self.comma == Comma::DecimalPoint && matches!(after, [b',', b'0'..=b'9', ..])
    }

    fn no_number(&self) -> Diagnostic {
        if self.is_finished() {
            Diagnostic::error("missing-number", "a number is missing")
        } else if self.comma == Comma::DecimalPoint && has_comma_between_digits(self.rest) {
            not_a_number(tokens::until(self.rest, |at| self.rest[at].is_ascii_whitespace()))
                .advise("this file has decimal commas, so put spaces between its numbers")
        } else {
            not_a_number(self.peek_word())
        }
    }

    pub fn number(&mut self) -> Result<f64, Fault> {
        let typed = tokens::number(self.rest, self.comma).ok().map(|(_, value)| value);
        self.exact_number().map(|value| if typed == Some(value) { value } else { tidied(value) })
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
                let mut name = tokens::until(self.rest, |at| {
                    self.rest[at].is_ascii_whitespace() || comment(at)
                });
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
        self.refuse_operator()?;
        let (word, start) = (self.peek_word(), self.next_span().start);
        let error = match self.rest {
            _ if self.is_finished() => return Ok(()),
            [b')', ..] => return Err((expression::unopened(), start..start + 1)),
            [b'(', ..] => Diagnostic::error("unexpected-text", "no value is expected here"),
            _ => Diagnostic::error(
                "unexpected-text",
                format!("{} is not expected here", quoted(word)),
            ),
        };
        let may_be_sum = self.follows_value && self.names.is_some() && operator(word).is_some();
        let error = if may_be_sum {
            error.advise("if it belongs to the value before it, take out the space")
        } else {
            error
        };
        Err((error, start..start + word.len().max(1)))
    }
}
