//! The text world language: a line-by-line interpreter with no syntax tree.
//!
//! `file` streams the lines, `reader` parses each, and `run` carries out the statements. Lines that
//! must be run again are kept as a `body`, and geometry goes to the `builder`.

mod alteration;
mod altering;
mod block;
mod body;
mod builder;
mod classify;
mod columns;
mod condition;
mod copying;
mod cursor;
mod demolishing;
mod dialect;
mod expression;
mod figures;
mod file;
mod fitting;
mod globals;
mod groups;
mod hanging;
mod heights;
mod including;
mod keywords;
mod lettering;
mod looks;
mod names;
mod objects;
pub mod outline;
mod placing;
mod prose;
mod reader;
pub mod reference;
mod rooming;
mod rooms;
mod run;
mod shapes;
mod signs;
mod spaces;
mod statement;
mod statement_table;
mod tokens;
mod values;

pub use builder::{Opening, Piece};
pub use columns::RENAME_A_TABLE;
pub use file::{Reading, read, read_included};
pub use keywords::KEYWORDS;
pub use looks::kit_materials;
pub use names::{Value, ValueKey};
pub use objects::{Included, Overrides, Placer};

/// Whether a line begins with a keyword.
pub fn is_statement(line: &[u8]) -> bool {
    keywords::Keyword::begin(&mut cursor::Cursor::new(line)).is_some()
}

/// Every keyword, and then every function.
pub fn vocabulary() -> [Vec<&'static str>; 2] {
    let first = keywords::KEYWORDS.iter().map(|keyword| keyword.word);
    let words = first.chain(keywords::PLACING_OPTIONS).chain(keywords::INNER_WORDS.iter().copied());
    [words.collect(), expression::function_names()]
}
