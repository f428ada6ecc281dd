//! The table of keywords: what each takes, and which spellings of it count.
//!
//! Worlds have headings with no comment mark, such as `Wall 1`. So every keyword counts in capitals,
//! most count in lower case, and a capitalised one counts unless a heading could be taken for it.

use super::cursor::Cursor;
use Capitalised::*;

/// Whether a keyword counts when only its first letter is a capital.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Capitalised {
    /// The word is reserved, so `Box 1 2` is a statement with a mistake in it.
    Always,
    /// The statement has four numbers or more, so a line that is all of one is no heading.
    IfComplete,
    /// The statement is so short that a heading such as `Repeat 3` would be all of one.
    Never,
    /// Older worlds may have the word as prose, so only capitals count, and not lower case either.
    CapitalsOnly,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyword {
    pub word: &'static str,
    capitalised: Capitalised,
    takes: &'static str,
}

const fn row(word: &'static str, capitalised: Capitalised, takes: &'static str) -> Keyword {
    Keyword { word, capitalised, takes }
}

/// The words that begin a line.
pub const KEYWORDS: &[Keyword] = &[
    row("NUMPOLLIES", Always, "count"),
    row("NUMPOLYS", Always, "count"),
    row("COLUMNS", Always, "x y z s t"),
    row("TRIANGLES", Always, ""),
    row("QUADS", Always, ""),
    row("LINES", Always, ""),
    row(
        "TEXTURE",
        Always,
        "file [TILE size | FIT]`, with the file in double quotes if it has spaces, or `TEXTURE NONE",
    ),
    row("COLOR", Always, "r g b [a]` or `COLOR #rrggbb"),
    row("COLOUR", Always, "r g b [a]` or `COLOUR #rrggbb"),
    row("SOLID", Always, "ON` or `SOLID OFF"),
    row("BOX", Always, "x1 y1 z1 x2 y2 z2 [ROUND radius]"),
    row("RAMP", Always, "x1 y1 z1 x2 y2 z2 way"),
    row("STAIRS", Always, "x1 y1 z1 x2 y2 z2 way steps [OPEN] [RAIL left|right|both]"),
    row("CYLINDER", Always, "x1 y1 z1 x2 y2 z2 [x|y|z]"),
    row("SPHERE", Always, "x1 y1 z1 x2 y2 z2"),
    row(
        "CUT",
        Always,
        "x1 y1 z1 x2 y2 z2`, or `CUT` and any shape, as in `CUT ARCH x1 y1 z1 x2 y2 z2 z",
    ),
    row("OBJECT", Always, "name [WITH name value …]"),
    row("END", Always, ""),
    row(
        "PLACE",
        Always,
        "what [AT x y z] [IN room [AGAINST side [offset]]] [TURN yaw [pitch [roll]]] [SCALE s | sx sy sz] [HEIGHT h] [SPIN yaw [pitch [roll]] | SWING degrees | SLIDE dx dy dz] [WITH name value …]",
    ),
    row("START", Always, "x y z [yaw [pitch]]"),
    row("EYE", Always, "height"),
    row("BACKGROUND", Always, "r g b"),
    row("FOG", Always, "near far"),
    row("AMBIENT", Always, "r g b"),
    row("SUN", Always, "dx dy dz [r g b]"),
    row("LIGHT", Always, "x y z [r g b [range]]"),
    row("SPOT", IfComplete, "x y z  tx ty tz  angle [r g b [range]]"),
    row("LIGHTING", Never, "REAL`, `LIGHTING SIMPLE` or `LIGHTING NONE"),
    row("SKY", Never, "r g b"),
    row("DAYLIGHT", Never, "[yaw height]"),
    row("SITE", Never, "latitude longitude [NORTH yaw] [CLOCK Europe/Berlin]"),
    row("GLOW", Never, "r g b"),
    row("FINISH", Never, "roughness [metal]"),
    row("LET", Never, "name value"),
    row("REPEAT", Never, "count [AS name]"),
    row("IF", CapitalsOnly, "value <|<=|=|!=|>=|> value"),
    row("INCLUDE", CapitalsOnly, "file"),
    row("ELSE", CapitalsOnly, ""),
    row(
        "GROUP",
        Never,
        "[name] [AT x y z] [TURN yaw [pitch [roll]]] [SCALE s | sx sy sz] [SPIN … | SWING degrees | SLIDE dx dy dz]",
    ),
    row("PRISM", IfComplete, "y1 y2  x z  x z  x z …"),
    row("WALL", IfComplete, "y1 y2 thickness  x z  x z …"),
    row("GABLE", IfComplete, "x1 y1 z1 x2 y2 z2 x|z"),
    row("HIP", CapitalsOnly, "x1 y1 z1 x2 y2 z2"),
    row("ARCH", IfComplete, "x1 y1 z1 x2 y2 z2 x|z"),
    row("CONE", IfComplete, "x1 y1 z1 x2 y2 z2"),
    row("DOME", IfComplete, "x1 y1 z1 x2 y2 z2"),
    row("LATHE", IfComplete, "radius y  radius y …"),
    row("ROD", IfComplete, "x1 y1 z1 x2 y2 z2 radius"),
    row(
        "SPIRAL",
        IfComplete,
        "x1 y1 z1 x2 y2 z2 degrees steps [INNER radius] [RAIL left|right|both]",
    ),
    row("TERRAIN", IfComplete, "x1 y1 z1 x2 y2 z2 heights.png"),
    row("OPENING", IfComplete, "` and any shape, as in `OPENING BOX x1 y1 z1 x2 y2 z2"),
    row("MATERIAL", Never, "name [TEXTURE …] [COLOR …] [GLOW …] [FINISH …]"),
    row("USE", Never, "name [FLOOR name] [CEILING name]"),
    row(
        "ROOM",
        CapitalsOnly,
        "name width depth [AT x y z | EAST|WEST|NORTH|SOUTH OF room [offset] | ABOVE room] [HEIGHT h]",
    ),
    row("WALLS", CapitalsOnly, "inner outer"),
    row("DOOR", CapitalsOnly, "room side offset [WIDTH w] [HEIGHT h] [OPEN]"),
    row("WINDOW", CapitalsOnly, "room side offset [WIDTH w] [HEIGHT h] [SILL s]"),
    row(
        "TEXT",
        CapitalsOnly,
        "\"words\" AT x y z | IN room AGAINST side [offset] [UP y] [TURN yaw [pitch [roll]]] [SIZE h]",
    ),
    row(
        "PICTURE",
        CapitalsOnly,
        "file AT x y z | IN room AGAINST side [offset] [UP y] [TURN yaw [pitch [roll]]] WIDTH w",
    ),
    row("PAINT", CapitalsOnly, "pattern material` or `PAINT FLOOR|WALLS|CEILING room material"),
    row("HIDE", CapitalsOnly, "pattern"),
    row("ZONE", IfComplete, "name x1 y1 z1 x2 y2 z2 [RESTART]"),
    row("VIEW", IfComplete, "name x y z yaw pitch"),
];

pub const PLACING_OPTIONS: [&str; 7] = ["AT", "TURN", "SCALE", "SPIN", "SWING", "SLIDE", "WITH"];
pub const LOOK_OPTIONS: [&str; 5] = ["TEXTURE", "COLOR", "COLOUR", "GLOW", "FINISH"];
/// The other words that stand within a line.
pub const INNER_WORDS: &[&str] = &[
    "ROUND", "INNER", "SOUTH", "WEST", "EAST", "OF", "ABOVE", "WIDTH", "HEIGHT", "SILL", "IN",
    "AGAINST", "TILE", "FIT", "NONE", "ON", "OFF", "REAL", "SIMPLE", "AS", "OPEN", "RAIL", "LEFT",
    "RIGHT", "BOTH", "FLOOR", "CEILING", "RESTART", "NORTH", "CLOCK", "UP", "SIZE",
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
