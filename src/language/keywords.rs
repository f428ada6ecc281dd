//! The words of the language.

use super::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyword {
    pub word: &'static str,
    takes: &'static str,
    /// Whether worlds were saved before it was a keyword. They may have it as a heading.
    pub is_later: bool,
}

const fn first(word: &'static str, takes: &'static str) -> Keyword {
    Keyword { word, takes, is_later: false }
}

const fn later(word: &'static str, takes: &'static str) -> Keyword {
    Keyword { word, takes, is_later: true }
}

/// Those that begin a line.
pub const KEYWORDS: &[Keyword] = &[
    first("NUMPOLLIES", "count"),
    first("NUMPOLYS", "count"),
    first("COLUMNS", "x y z s t"),
    first("TRIANGLES", ""),
    first("QUADS", ""),
    first("LINES", ""),
    first(
        "TEXTURE",
        "file [TILE size | FIT]`, with the file in double quotes if it has spaces, or `TEXTURE NONE",
    ),
    first("COLOR", "r g b [a]` or `COLOR #rrggbb"),
    first("COLOUR", "r g b [a]` or `COLOUR #rrggbb"),
    first("SOLID", "ON` or `SOLID OFF"),
    first("BOX", "x1 y1 z1 x2 y2 z2"),
    first("RAMP", "x1 y1 z1 x2 y2 z2 way"),
    first("STAIRS", "x1 y1 z1 x2 y2 z2 way steps [OPEN] [RAIL left|right|both]"),
    first("CYLINDER", "x1 y1 z1 x2 y2 z2"),
    first("SPHERE", "x1 y1 z1 x2 y2 z2"),
    first("CUT", "x1 y1 z1 x2 y2 z2`, or `CUT` and any shape, as in `CUT ARCH x1 y1 z1 x2 y2 z2 z"),
    first("OBJECT", "name [WITH name value …]"),
    first("END", ""),
    first(
        "PLACE",
        "what [AT x y z] [TURN yaw [pitch [roll]]] [SCALE s | sx sy sz] [SPIN yaw [pitch [roll]] | SWING degrees | SLIDE dx dy dz] [WITH name value …]",
    ),
    first("START", "x y z [yaw [pitch]]"),
    first("EYE", "height"),
    first("BACKGROUND", "r g b"),
    first("FOG", "near far"),
    first("AMBIENT", "r g b"),
    first("SUN", "dx dy dz [r g b]"),
    first("LIGHT", "x y z [r g b [range]]"),
    later("LIGHTING", "REAL`, `LIGHTING SIMPLE` or `LIGHTING NONE"),
    later("SKY", "r g b"),
    later("DAYLIGHT", "[yaw height]"),
    later("GLOW", "r g b"),
    later("FINISH", "roughness [metal]"),
    later("LET", "name value"),
    later("REPEAT", "count [AS name]"),
    later(
        "GROUP",
        "[name] [AT x y z] [TURN yaw [pitch [roll]]] [SCALE s | sx sy sz] [SPIN … | SWING degrees | SLIDE dx dy dz]",
    ),
    later("PRISM", "y1 y2  x z  x z  x z …"),
    later("WALL", "y1 y2 thickness  x z  x z …"),
    later("GABLE", "x1 y1 z1 x2 y2 z2 x|z"),
    later("ARCH", "x1 y1 z1 x2 y2 z2 x|z"),
    later("CONE", "x1 y1 z1 x2 y2 z2"),
    later("DOME", "x1 y1 z1 x2 y2 z2"),
    later("LATHE", "radius y  radius y …"),
    later("ROD", "x1 y1 z1 x2 y2 z2 radius"),
    later("SPIRAL", "x1 y1 z1 x2 y2 z2 degrees steps [RAIL left|right|both]"),
    later("TERRAIN", "x1 y1 z1 x2 y2 z2 heights.png"),
    later("OPENING", "` and any shape, as in `OPENING BOX x1 y1 z1 x2 y2 z2"),
    later("MATERIAL", "name [TEXTURE …] [COLOR …] [GLOW …] [FINISH …]"),
    later("USE", "name [FLOOR name] [CEILING name]"),
    later("ZONE", "name x1 y1 z1 x2 y2 z2 [RESTART]"),
    later("VIEW", "name x y z yaw pitch"),
];

pub const PLACING_OPTIONS: [&str; 7] = ["AT", "TURN", "SCALE", "SPIN", "SWING", "SLIDE", "WITH"];
pub const LOOK_OPTIONS: [&str; 5] = ["TEXTURE", "COLOR", "COLOUR", "GLOW", "FINISH"];
/// The rest of those that stand within a line.
pub const INNER_WORDS: [&str; 16] = [
    "TILE", "FIT", "NONE", "ON", "OFF", "REAL", "SIMPLE", "AS", "OPEN", "RAIL", "LEFT", "RIGHT",
    "BOTH", "FLOOR", "CEILING", "RESTART",
];

impl Keyword {
    pub fn usage(self) -> String {
        let gap = if self.takes.is_empty() || self.takes.starts_with('`') { "" } else { " " };
        format!("{}{gap}{}", self.word, self.takes)
    }

    pub fn named(word: &str) -> Option<Self> {
        KEYWORDS.iter().copied().find(|known| known.word == word)
    }

    /// Reads one, in any letter case.
    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        let letters = cursor.letters();
        let found =
            KEYWORDS.iter().find(|known| letters.eq_ignore_ascii_case(known.word.as_bytes()));
        found.copied().filter(|found| cursor.keyword(found.word))
    }

    /// The same at the start of a line, where `Wall` is a heading.
    pub fn begin(cursor: &mut Cursor) -> Option<Self> {
        let (letters, mut after) = (cursor.letters(), *cursor);
        let is_title = letters.split_first().is_some_and(|(first, rest)| {
            first.is_ascii_uppercase() && rest.iter().all(u8::is_ascii_lowercase)
        });
        let found = Self::read(&mut after).filter(|found| !found.is_later || !is_title)?;
        *cursor = after;
        Some(found)
    }
}
