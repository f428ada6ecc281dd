//! A recursive-descent evaluator for one value, such as `(W + 2)/2` or `6*sin(i*30)`.

use super::names::Names;
use super::tokens::{self, Comma, Fault, MINUS_SIGN};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::geometry::tidied;
use crate::base::limits;
use crate::base::number::not_a_number;
use crate::world::UNITS;

type Function = fn(f64) -> f64;

/// Angles are in degrees. Whole numbers are taken from what was meant, so `floor(0.3/0.1)` is 3.
pub const FUNCTIONS: [(&str, Function); 8] = [
    ("sin", |degrees| (degrees % 360.0).to_radians().sin()),
    ("cos", |degrees| (degrees % 360.0).to_radians().cos()),
    ("tan", |degrees| match (degrees % 180.0).abs() {
        90.0 => f64::INFINITY,
        _ => (degrees % 180.0).to_radians().tan(),
    }),
    ("atan", |slope| slope.atan().to_degrees()),
    ("sqrt", |value| if tidied(value) == 0.0 { value.abs() } else { value }.sqrt()),
    ("abs", f64::abs),
    ("floor", |value| tidied(value).floor()),
    ("round", |value| tidied(value).round()),
];

type Reduction = fn(&[f64]) -> f64;

/// These take a list of values. Each has the fewest that it needs.
pub const LIST_FUNCTIONS: [(&str, usize, Reduction); 3] = [
    ("min", 2, |values| values.iter().copied().fold(f64::INFINITY, f64::min)),
    ("max", 2, |values| values.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    ("random", 1, random),
];

pub fn function_names() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|it| it.0).chain(LIST_FUNCTIONS.iter().map(|it| it.0)).collect()
}

/// From 0 up to 1. It is SplitMix64 (Steele, Lea and Flood, 2014), written out so that a saved world never changes.
fn random(seeds: &[f64]) -> f64 {
    let mixed = seeds.iter().fold(0u64, |state, &seed| {
        let bits = (state ^ (tidied(seed) + 0.0).to_bits()).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    });
    (mixed >> 11) as f64 / (1u64 << 53) as f64
}

/// The name that the text begins with, or nothing. Letters of any script count.
pub fn name_at(text: &[u8]) -> &[u8] {
    const LONGEST: usize = 256;
    let start =
        text[..text.len().min(LONGEST)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let length = start
        .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .unwrap_or(start.len());
    &text[..if start.starts_with(char::is_numeric) { 0 } else { length }]
}

/// Every word in a line that could be a name.
pub fn names_in(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        while !tokens::is_finished(text) {
            let name = name_at(text);
            let digits =
                tokens::literal(text, Comma::Gap).ok().filter(|_| text[0].is_ascii_digit());
            text = digits.map_or(&text[name.len().max(1)..], |(rest, _)| rest);
            if !name.is_empty() {
                return Some(name);
            }
        }
        None
    })
}

/// The operator that the text begins with, and what follows it.
pub fn operator(text: &[u8]) -> Option<(u8, &[u8])> {
    match text {
        _ if tokens::is_finished(text) => None,
        [sign @ (b'+' | b'-' | b'*' | b'/' | b'%' | b'^'), rest @ ..] => Some((*sign, rest)),
        _ => text.strip_prefix(MINUS_SIGN).map(|rest| (b'-', rest)),
    }
}

pub fn split_by_space() -> Diagnostic {
    Diagnostic::error("bad-expression", "spaces separate values, so this operator stands alone")
        .advise("write it with no spaces, as in `H+0.3`, or inside parentheses, as in `(H + 0.3)`")
}

/// Reads the value at the start of `rest`, which is the end of `line`, and returns what follows.
pub fn evaluate<'a>(
    line: &'a [u8],
    rest: &'a [u8],
    comma: Comma,
    names: &'a Names,
) -> Result<(&'a [u8], f64), Fault> {
    let mut parser = Parser { line, rest, comma, names, brackets: 0, depth: 0 };
    let (start, value) = (parser.at(), parser.sum()?);
    match parser.rest {
        rest if tokens::ends_value(rest, comma) && !rest.starts_with(b"(") => Ok((rest, value)),
        _ => Err(parser.stuck_to(start)),
    }
}

struct Parser<'a> {
    line: &'a [u8],
    rest: &'a [u8],
    comma: Comma,
    names: &'a Names,
    /// How many brackets are open. Spaces are allowed inside brackets.
    brackets: u32,
    depth: u32,
}

impl Parser<'_> {
    fn at(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    fn skip_spaces(&mut self) {
        if self.brackets > 0 {
            self.rest = tokens::skip_spaces(self.rest);
        }
    }

    fn take(&mut self, wanted: &[u8]) -> Option<u8> {
        self.skip_spaces();
        let (found, rest) = operator(self.rest).filter(|(found, _)| wanted.contains(found))?;
        self.rest = rest;
        Some(found)
    }

    fn finite(&self, value: f64, start: usize) -> Result<f64, Fault> {
        let problem =
            || format!("{} has no finite value", quoted(self.line[start..self.at()].trim_ascii()));
        Some(value).filter(|value| value.is_finite()).ok_or_else(|| {
            let error = Diagnostic::error("bad-number", problem());
            let advice = "look for a division by zero, or the root of a negative number";
            (error.advise(advice), start..self.at())
        })
    }

    fn sum(&mut self) -> Result<f64, Fault> {
        let (start, mut value) = (self.at(), self.product()?);
        while let Some(sign) = self.take(b"+-") {
            let term = self.product()?;
            value = self.finite(if sign == b'+' { value + term } else { value - term }, start)?;
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<f64, Fault> {
        let (start, mut value) = (self.at(), self.signed()?);
        while let Some(operator) = self.take(b"*/%") {
            let factor = self.signed()?;
            let result = match operator {
                b'*' => value * factor,
                b'/' => value / factor,
                _ => value - factor * tidied(value / factor).floor(),
            };
            value = self.finite(result, start)?;
        }
        Ok(value)
    }

    /// A power binds tighter than its sign, and to the right.
    fn signed(&mut self) -> Result<f64, Fault> {
        let start = self.at();
        self.depth += 1;
        if self.depth > 2 * limits::NESTING {
            let error =
                Diagnostic::over_limit("this value is nested too deeply", 2 * limits::NESTING);
            return Err((error, start..start + 1));
        }
        let value = match self.take(b"+-") {
            Some(b'-') => -self.signed()?,
            Some(_) => self.signed()?,
            None => match (self.atom()?, self.take(b"^")) {
                (base, Some(_)) => {
                    self.signed().and_then(|power| self.finite(base.powf(power), start))?
                }
                (value, None) => value,
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Result<f64, Fault> {
        let (start, name) = (self.at(), name_at(self.rest));
        if !name.is_empty() {
            self.rest = &self.rest[name.len()..];
            return self.named(name, start);
        } else if self.rest.starts_with(b"(") {
            return self.bracketed();
        } else if tokens::starts_number(self.rest)
            && let Ok((rest, value)) = tokens::literal(self.rest, self.comma)
        {
            self.rest = rest;
            return Some(value * self.unit())
                .filter(|value| value.is_finite())
                .ok_or_else(|| self.not_a_number(start));
        }
        let follows_operator = start > 0 && operator(&self.line[start - 1..]).is_some();
        let is_spaced = |text: &[u8]| {
            !tokens::is_finished(tokens::skip_spaces(text))
                && tokens::skip_spaces(text).len() < text.len()
        };
        Err(match operator(self.rest) {
            Some(_) if self.brackets == 0 && !follows_operator => {
                (split_by_space(), start..start + 1)
            }
            None if follows_operator && is_spaced(self.rest) => {
                (split_by_space(), start - 1..start)
            }
            _ if follows_operator || self.brackets > 0 => {
                let error =
                    Diagnostic::error("bad-expression", "a number or a name is missing here");
                (error, start..start + usize::from(!self.rest.is_empty()))
            }
            _ if self.rest.starts_with(b")") => (unopened(), start..start + 1),
            _ => self.not_a_number(start),
        })
    }

    /// Reads the unit that a number ends in, and returns its metres. A name of the file's own is no unit.
    fn unit(&mut self) -> f64 {
        // The `f` of `ft` has been taken for the one that C puts after a number.
        let rest = &self.line[self.at() - usize::from(self.line[self.at() - 1] == b'f')..];
        let name = name_at(rest);
        let unit =
            UNITS.iter().find(|unit| unit.0.as_bytes() == name && self.names.get(name).is_none());
        unit.map_or(1.0, |&(_, metres)| {
            self.rest = &rest[name.len()..];
            self.names.has_read_a_unit.set(true);
            metres
        })
    }

    /// Reads values that are in parentheses, with commas between them.
    fn list(&mut self, name: &str, fewest: usize) -> Result<Vec<f64>, Fault> {
        let (open, mut values) = (self.at(), Vec::new());
        self.brackets += 1;
        while values.is_empty() || matches!(self.rest, [b',' | b';', ..]) {
            self.rest = &self.rest[1..];
            values.push(self.sum()?);
        }
        let Some(rest) = self.rest.strip_prefix(b")").filter(|_| values.len() >= fewest) else {
            let error =
                Diagnostic::error("bad-expression", format!("`{name}` lacks a value or its `)`"));
            return Err((
                error.advise(format!("put commas between its values, as in `{name}(a, 2)`")),
                open..self.at(),
            ));
        };
        (self.rest, self.brackets) = (rest, self.brackets - 1);
        Ok(values)
    }

    fn bracketed(&mut self) -> Result<f64, Fault> {
        let open = self.at();
        (self.rest, self.brackets) = (&self.rest[1..], self.brackets + 1);
        let value = self.sum()?;
        let Some(rest) = self.rest.strip_prefix(b")") else {
            let error =
                Diagnostic::error("bad-expression", "this `(` is not closed after its value");
            return Err((
                error.advise("add `)` or the missing operator; a point in parentheses takes commas, as in `(4, -2)`"),
                open..self.at(),
            ));
        };
        (self.rest, self.brackets) = (rest, self.brackets - 1);
        Ok(value)
    }

    fn named(&mut self, name: &[u8], start: usize) -> Result<f64, Fault> {
        let function =
            FUNCTIONS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()));
        let (span, is_call) = (start..self.at(), self.rest.starts_with(b"("));
        let of_a_list =
            LIST_FUNCTIONS.iter().find(|it| is_call && name.eq_ignore_ascii_case(it.0.as_bytes()));
        if let Some(&(known, fewest, function)) = of_a_list {
            return self.list(known, fewest).map(|values| function(&values));
        }
        let error = match (self.names.get(name), function) {
            (_, Some((_, function))) if is_call => {
                return self.bracketed().and_then(|value| self.finite(function(value), start));
            }
            (Some(value), _) => return Ok(value),
            (None, None) if name == b"pi" => return Ok(std::f64::consts::PI),
            (None, Some((known, _))) => {
                Diagnostic::error("bad-expression", format!("`{known}` has no value to work on"))
                    .advise(format!(
                        "put one in parentheses straight after it, as in `{known}(30)`"
                    ))
            }
            (None, None) if is_call => {
                Diagnostic::error("unknown-name", format!("there is no function {}", quoted(name)))
                    .advise(format!("there are {}", function_names().join(", ")))
            }
            (None, None) if self.names.text(name).is_some() => Diagnostic::error(
                "bad-value",
                format!("{} is a text, and not a number", quoted(name)),
            ),
            // With no names about, a lone word is more likely a slip, such as O for 0.
            (None, None)
                if !self.names.are_in_use
                    && self.word_at(start) == name
                    && tokens::is_gap_before(self.line, start) =>
            {
                return Err(self.not_a_number(start));
            }
            (None, None) => {
                Diagnostic::error("unknown-name", format!("{} has no value here", quoted(name)))
                    .suggest(&String::from_utf8_lossy(name), self.names.all())
                    .advise(format!(
                        "give it one above, with {}",
                        quoted([b"LET ", name, b" value"].concat())
                    ))
            }
        };
        Err((error, span))
    }

    fn word_at(&self, start: usize) -> &[u8] {
        tokens::word_at(&self.line[start..])
    }

    fn not_a_number(&self, start: usize) -> Fault {
        let word = self.word_at(start);
        (not_a_number(word), start..start + word.len())
    }

    /// The error for a value that has something stuck to its end, as `2H` has.
    fn stuck_to(&self, start: usize) -> Fault {
        let name = name_at(self.rest);
        if self.rest.starts_with(b"(") || self.names.get(name).is_some() {
            let error = Diagnostic::error("bad-expression", "an operator is missing before this");
            let span = self.at()..self.at() + name.len().max(1);
            return (error.advise("to multiply, write `*`"), span);
        }
        self.not_a_number(start)
    }
}

pub fn unopened() -> Diagnostic {
    Diagnostic::error("bad-expression", "this `)` has no `(`")
}
