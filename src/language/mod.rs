//! The text world language.
//!
//! The `reader` takes each line in turn and parses it, and `run` carries it out. That keeps the lines
//! which must be run again, and hands geometry to the `builder`.

mod block;
mod body;
mod builder;
mod classify;
mod columns;
mod cursor;
mod expression;
mod figures;
mod groups;
mod heights;
mod keywords;
mod looks;
mod names;
mod objects;
mod placing;
mod prose;
mod reader;
mod run;
mod shapes;
mod statement;
mod tokens;
mod values;

pub use builder::{Opening, Piece};

use crate::base::diagnostic::{Place, Result};
use crate::files::source::Opened;
use crate::import::Context;
use crate::import::model::Model;
use reader::{Hindsight, Reader};
use std::path::Path;

/// Values in place of those that a file's top-level `LET`s give.
pub type Overrides = [(String, f64)];

/// Reads the files that `PLACE` names, so that the language need know no other format.
pub trait Placer {
    /// `None` for a file whose errors have been reported.
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        overrides: &Overrides,
        place: Place,
    ) -> Result<Option<Piece>>;
}

pub struct Reading {
    pub model: Model,
    pub openings: Vec<Opening>,
    /// Those that its top-level `LET`s give.
    pub names: Vec<String>,
}

impl From<Model> for Reading {
    fn from(model: Model) -> Self {
        Self { model, openings: Vec::new(), names: Vec::new() }
    }
}

pub fn read(
    context: &mut Context,
    placer: &mut dyn Placer,
    path: &Path,
    mut file: Opened,
    overrides: &Overrides,
) -> Result<Reading> {
    let (before, mut hindsight) = (context.mark(), Hindsight::default());
    loop {
        let mut reader = Reader::new(context, placer, path, overrides, hindsight);
        reader.read_lines(file)?;
        // A later line may show what an earlier one meant. Each kind of lesson is learnt once.
        if reader.hindsight() == hindsight {
            return reader.finish();
        }
        let (made, statements) = (reader.builder.made, reader.builder.statements);
        hindsight = reader.hindsight();
        context.statements -= statements;
        context.forget_reading(before, path, made);
        file = context.sources.open(path)?;
    }
}

pub const RENAME_A_TABLE: &str = "if this is a table of points, rename the file to end in .xyz";

/// Whether a line begins with a keyword.
pub fn is_statement(line: &[u8]) -> bool {
    keywords::Keyword::begin(&mut cursor::Cursor::new(line, tokens::Comma::Gap)).is_some()
}

/// Every keyword, and then every function.
pub fn vocabulary() -> [Vec<&'static str>; 2] {
    let first = keywords::KEYWORDS.iter().map(|keyword| keyword.word);
    let words = first.chain(keywords::PLACING_OPTIONS).chain(keywords::INNER_WORDS);
    [words.collect(), expression::FUNCTIONS.map(|(name, _)| name).into()]
}
