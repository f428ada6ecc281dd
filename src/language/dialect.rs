//! Settles how a file writes its values: with decimal commas or not, and as numbers or expressions.

use super::columns::Columns;
use super::cursor::Cursor;
use super::expression::names_in;
use super::keywords::Keyword;
use super::names::Names;
use super::statement::{self, Statement};
use super::tokens::{self, Comma, Fault};
use crate::base::diagnostic::Diagnostic;
use crate::world::Vertex;
use std::ops::Range;

/// A line, its number, and the names that have values there.
pub type Written<'a> = (&'a [u8], u32, &'a Names);

#[derive(Default)]
pub struct Dialect {
    /// Decided once for the file, by the first line that only one reading fits.
    pub comma: Option<Comma>,
    /// The first line before that decision which both readings fit.
    pub two_readings: Option<u32>,
}

impl Dialect {
    /// People who measure rooms write `3,5` far more often for one length than for two.
    pub fn statement(&mut self, keyword: Keyword, line: Written) -> Result<Statement, Fault> {
        let (was_open, statement) = (self.comma.is_none(), self.parsed(keyword, line)?);
        let is_of_rooms = keyword.is_capitals_only()
            || matches!(&statement, Statement::Place(placing) if placing.room.is_some());
        let (mut start, text) = (0, line.0);
        if was_open && self.comma == Some(Comma::Gap) && is_of_rooms {
            for word in text.split(u8::is_ascii_whitespace) {
                let commas = word.iter().filter(|&&byte| byte == b',').count();
                if commas == 1 && !word.contains(&b'(') && tokens::has_comma_between_digits(word) {
                    self.comma = None;
                    let problem = "if this is a decimal comma, a value is missing";
                    let error = Diagnostic::error("ambiguous-comma", problem).advise(format!(
                        "write `{}`, with a space between values",
                        keyword.usage()
                    ));
                    return Err((error, start..start + word.len()));
                }
                start += word.len() + 1;
            }
        }
        Ok(statement)
    }

    fn parsed(&mut self, keyword: Keyword, line: Written) -> Result<Statement, Fault> {
        let (text, _, names) = line;
        let uses_text = !names.is_empty() && names_in(text).any(|name| names.text(name).is_some());
        if !keyword.is_reserved() || uses_text {
            return self.with_commas(line, true, statement::parse);
        }
        self.either_way(line, |cursor| match statement::parse(cursor)? {
            parsed if cursor.has_expressions() || !statement::takes_only_expressions(&parsed) => {
                Ok(parsed)
            }
            _ => Err((Diagnostic::error("bad-value", "this form takes expressions"), 0..0)),
        })
    }

    /// Returns the vertex, and where its label is if it has one.
    pub fn vertex(
        &mut self,
        columns: &Columns,
        line: Written,
    ) -> Result<(Vertex, Option<Range<usize>>), Fault> {
        let parse = |cursor: Cursor| columns.read_line(cursor);
        if uses_name(line) {
            self.with_commas(line, true, parse)
        } else {
            self.either_way(line, parse)
        }
    }

    /// Parses a line with the file's kind of comma, settling that if this line can.
    fn with_commas<T: PartialEq>(
        &mut self,
        (text, number, names): Written,
        has_expressions: bool,
        parse: impl Fn(Cursor) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let read = |comma| parse(Cursor::with(text, comma, has_expressions.then_some(names)));
        let mut reading = read(self.comma.unwrap_or(Comma::Gap));
        if self.comma.is_none() && tokens::has_comma_between_digits(text) {
            match (&reading, read(Comma::DecimalPoint)) {
                (Ok(gap), Ok(decimal)) if *gap != decimal => {
                    _ = self.two_readings.get_or_insert(number)
                }
                (Ok(_), Err(_)) => self.comma = Some(Comma::Gap),
                (Err(_), Ok(decimal)) => {
                    (self.comma, reading) = (Some(Comma::DecimalPoint), Ok(decimal))
                }
                _ => {}
            }
        }
        reading
    }

    /// A line of plain numbers is read as that, so `0.0-3.0` is two. Any other has expressions.
    fn either_way<T: PartialEq>(
        &mut self,
        line: Written,
        parse: impl Fn(Cursor) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.with_commas(line, false, &parse).or_else(|plain| {
            self.with_commas(line, true, &parse).map_err(|fault| {
                // The reading that got further is the one that was meant.
                if fault.1.start >= plain.1.start || uses_name(line) { fault } else { plain }
            })
        })
    }
}

fn uses_name((text, _, names): Written) -> bool {
    !names.is_empty() && names_in(text).any(|name| names.get(name).is_some())
}

/// `2F` is C's way to write 2, but where `F` is a name, it may be meant as a product.
pub fn refuse_false_suffix(text: &[u8], names: &Names) -> Result<(), Fault> {
    let mut cursor = Cursor::new(text);
    let is_name = |letter: &[u8]| names.get(letter).is_some();
    while (is_name(b"F") || is_name(b"f")) && !cursor.is_finished() {
        let word = cursor.word();
        if matches!(tokens::number(word, Comma::Gap), Ok(([], _)))
            && is_name(&word[word.len() - 1..])
        {
            let error = Diagnostic::error("bad-expression", "this could be a number or a product");
            return Err(
                cursor.blame_last(error.advise("write `*` to multiply, or leave out the letter"))
            );
        }
    }
    Ok(())
}
