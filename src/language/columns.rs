//! What the numbers of a vertex line mean.

use super::cursor::Cursor;
use super::tokens::Fault;
use crate::base::diagnostic::{Diagnostic, Result, counted, quoted};
use crate::base::geometry::{Vec3, linear_color};
use crate::base::limits;
use crate::world::Vertex;
use std::ops::Range;

pub const RENAME_A_TABLE: &str = "if this is a table of points, rename the file to end in .xyz";

const NAMES: [&str; 12] = ["x", "y", "z", "s", "t", "nx", "ny", "nz", "r", "g", "b", "a"];
const POSITION: Range<usize> = 0..3;
const UV: Range<usize> = 3..5;
const NORMAL: Range<usize> = 5..8;
const COLOR: Range<usize> = 8..11;
const ALPHA: usize = 11;

#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    /// For each column, its index in `NAMES`, or `None` to skip it.
    meanings: Vec<Option<usize>>,
    /// Skipped columns at the end may be absent.
    required: usize,
    present: [bool; NAMES.len()],
}

impl Default for Columns {
    fn default() -> Self {
        Self::new(POSITION.chain(UV).map(Some).collect())
    }
}

impl Columns {
    fn new(meanings: Vec<Option<usize>>) -> Self {
        let required = meanings.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let present = std::array::from_fn(|name| meanings.contains(&Some(name)));
        Self { meanings, required, present }
    }

    pub fn parse(cursor: &mut Cursor) -> Result<Self, Fault> {
        let refuse = |problem: String| Diagnostic::error("bad-columns", problem);
        let mut meanings = Vec::new();
        while !cursor.is_finished() {
            let word = cursor.word();
            let meaning = NAMES.iter().position(|name| word.eq_ignore_ascii_case(name.as_bytes()));
            if meaning.is_none() && word != b"_" {
                let error = refuse(format!("{} is not a column", quoted(word)));
                return Err(cursor.blame_last(
                    error.advise(format!("use {}, or _ to skip one", NAMES.join(" "))),
                ));
            } else if meaning.is_some() && meanings.contains(&meaning) {
                return Err(cursor.blame_last(refuse(format!("{} is named twice", quoted(word)))));
            }
            meanings.push(meaning);
        }
        let columns = Self::new(meanings);
        for set in [POSITION, UV, NORMAL, COLOR] {
            let present = &columns.present[set.clone()];
            if present.contains(&false) && (present.contains(&true) || set == POSITION) {
                let problem = format!("all of `{}` are needed", NAMES[set].join(" "));
                return Err((refuse(problem), cursor.next_span()));
            }
        }
        Ok(columns)
    }

    pub fn has_uv(&self) -> bool {
        self.present[UV.start]
    }

    pub fn required(&self) -> usize {
        self.required
    }

    /// The vertex, or `None` if anything is amiss. `read_line` then tells what.
    #[inline]
    pub fn vertex(&self, numbers: &[f64]) -> Option<Vertex> {
        if !(self.required..=self.meanings.len()).contains(&numbers.len()) {
            return None;
        }
        let mut values = [1.0; NAMES.len()];
        for (meaning, &number) in self.meanings.iter().zip(numbers) {
            if let Some(meaning) = *meaning {
                values[meaning] = Some(number).filter(|&number| allows(meaning, number))?;
            }
        }
        let narrow = |index: usize| values[index] as f32;
        let colored = self.present[COLOR.start] || self.present[ALPHA];
        Some(Vertex {
            position: Vec3::new(values[0], values[1], values[2]),
            uv: self.has_uv().then(|| [3, 4].map(narrow)),
            second_uv: None,
            normal: self.present[NORMAL.start].then(|| [5, 6, 7].map(narrow)),
            color: colored.then(|| linear_color([8, 9, 10, ALPHA].map(narrow))),
        })
    }

    /// The vertex on a line, and where its label is if it has one.
    pub fn read_line(&self, mut cursor: Cursor) -> Result<(Vertex, Option<Range<usize>>), Fault> {
        let (mut numbers, mut spans) = (Vec::new(), Vec::new());
        while cursor.at_number() || !cursor.is_finished() && numbers.len() < self.required {
            numbers.push(cursor.number()?);
            spans.push(cursor.last_span());
        }
        if let Some(vertex) = self.vertex(&numbers) {
            return Ok((vertex, (!cursor.is_finished()).then(|| cursor.next_span())));
        }
        if let Some(extra) = spans.get(self.meanings.len()) {
            let span = extra.start..cursor.last_span().end;
            return Err((self.wrong_count("extra-numbers", numbers.len()), span));
        } else if numbers.len() < self.required {
            return Err((self.wrong_count("missing-number", numbers.len()), cursor.next_span()));
        }
        let refused = |&column: &usize| {
            self.meanings[column].is_some_and(|meaning| !allows(meaning, numbers[column]))
        };
        let column = (0..numbers.len()).find(refused).unwrap_or(0);
        Err((color_out_of_range(numbers[column]), spans[column].clone()))
    }

    fn wrong_count(&self, code: &'static str, found: usize) -> Diagnostic {
        let name = |meaning: &Option<usize>| meaning.map_or("_", |index| NAMES[index]);
        let names = self.meanings.iter().map(name).collect::<Vec<_>>().join(" ");
        let numbers = counted(found as u64, "number");
        let problem = format!("this vertex has {numbers}, but the columns are `{names}`");
        let error = Diagnostic::error(code, problem);
        let spare = " _".repeat(found.saturating_sub(self.meanings.len()).min(24));
        let skipping = [format!("{names}{spare}"), format!("{} {names}", spare.trim())];
        let layouts: &[&str] = match found {
            3 => &["x y z"],
            6 => &["x y z nx ny nz", "x y z r g b"],
            7 => &["x y z r g b a"],
            8 => &["x y z s t nx ny nz", "x y z nx ny nz s t", "x y z s t r g b"],
            9 => &["x y z s t r g b a", "_ x y z s t nx ny nz", "x y z nx ny nz r g b"],
            _ => &[],
        };
        let skipping = skipping.iter().map(String::as_str).filter(|_| !spare.is_empty());
        let fits: Vec<_> =
            layouts.iter().copied().chain(skipping).map(|fit| format!("`COLUMNS {fit}`")).collect();
        let error = match (spare.is_empty(), fits.is_empty()) {
            (_, true) => error.advise("add the missing number"),
            (true, _) => {
                error.advise(format!("add the missing numbers, or put {} above", fits.join(" or ")))
            }
            (false, _) => fits.iter().fold(
                error.advise("say what they mean, with one of these above the vertices"),
                Diagnostic::advise,
            ),
        };
        match found {
            3.. => error.advise(RENAME_A_TABLE),
            _ => error,
        }
    }
}

#[inline]
fn allows(meaning: usize, number: f64) -> bool {
    if meaning < COLOR.start {
        number.abs() <= limits::COORDINATE
    } else {
        (0.0..=1.0).contains(&number)
    }
}

pub fn color_out_of_range(value: f64) -> Diagnostic {
    Diagnostic::error("bad-color", format!("{value} is not a colour value"))
        .advise("colours run from 0 to 1, so divide values that run to 255 by 255")
}
