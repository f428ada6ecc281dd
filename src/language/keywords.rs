//! Reads keywords, and says which spellings of each count.
//!
//! Worlds have headings with no comment mark, such as `Wall 1`. So every keyword counts in capitals,
//! most count in lower case, and a capitalised one counts unless a heading could be taken for it.

use super::cursor::Cursor;
use super::statement_table::Capitalised::*;
pub use super::statement_table::{KEYWORDS, Keyword};

pub const PLACING_OPTIONS: [&str; 7] = ["AT", "TURN", "SCALE", "SPIN", "SWING", "SLIDE", "WITH"];
pub const LOOK_OPTIONS: [&str; 5] = ["TEXTURE", "COLOR", "COLOUR", "GLOW", "FINISH"];
/// The other words that stand within a line.
pub const INNER_WORDS: &[&str] = &[
    "ROUND", "INNER", "SOUTH", "WEST", "EAST", "OF", "ABOVE", "WIDTH", "HEIGHT", "SILL", "IN",
    "AGAINST", "TILE", "FIT", "NONE", "ON", "OFF", "REAL", "SIMPLE", "AS", "OPEN", "RAIL", "LEFT",
    "RIGHT", "BOTH", "FLOOR", "CEILING", "RESTART", "LADDER", "LIFT", "NORTH", "CLOCK", "UP",
    "SIZE",
];

impl Keyword {
    pub fn usage(self) -> String {
        let gap = if self.takes.is_empty() || self.takes.starts_with('`') { "" } else { " " };
        format!("{}{gap}{}", self.word, self.takes)
    }

    pub fn named(word: &str) -> Option<Self> {
        KEYWORDS.iter().copied().find(|known| known.word == word)
    }

    /// Reads a keyword in any letter case.
    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        let letters = cursor.letters();
        let found =
            KEYWORDS.iter().find(|known| letters.eq_ignore_ascii_case(known.word.as_bytes()));
        found.copied().filter(|found| cursor.keyword(found.word))
    }

    /// Reads a keyword whose spelling counts whatever follows it.
    pub fn begin(cursor: &mut Cursor) -> Option<Self> {
        let (is_capitalised, mut after) = (is_capitalised(cursor.letters()), *cursor);
        let counts = |found: &Self| match found.capitalised {
            Always => true,
            IfComplete | Never => !is_capitalised,
            CapitalsOnly => cursor.letters() == found.word.as_bytes(),
        };
        let found = Self::read(&mut after).filter(counts)?;
        *cursor = after;
        Some(found)
    }

    /// A word that is not reserved may begin a heading in any spelling, as in `WALL 2`.
    pub fn is_reserved(self) -> bool {
        self.capitalised == Always
    }

    pub fn is_capitals_only(self) -> bool {
        self.capitalised == CapitalsOnly
    }

    pub fn counts_if_complete(self) -> bool {
        self.capitalised == IfComplete
    }
}

pub fn is_capitalised(word: &[u8]) -> bool {
    matches!(word, [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase))
}
