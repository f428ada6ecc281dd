//! What the names in a table's heading say about its columns.

use super::cells::{self, Separator};
use crate::import::cloud::geographic::{FOOT, US_SURVEY_FOOT};
use crate::world::UNITS;

/// Each pair of names for the two level axes, the surest first. `N` alone could be a number.
const LEVEL_AXES: [[&[&str]; 2]; 4] = [
    [&["x", "points0"], &["y", "points1"]],
    [
        &["easting", "eastings", "east", "rechts", "ost"],
        &["northing", "northings", "north", "hoch", "nord"],
    ],
    [&["e"], &["n"]],
    DEGREES,
];
const DEGREES: [&[&str]; 2] = [&["longitude", "lon", "long", "lng"], &["latitude", "lat"]];
const HEIGHTS: [&str; 16] = [
    "z",
    "points2",
    "elevation",
    "elev",
    "el",
    "height",
    "ht",
    "h",
    "altitude",
    "alt",
    "level",
    "rl",
    "höhe",
    "hoehe",
    // What is left of it when a spreadsheet has not saved the file as UTF-8.
    "hhe",
    "orthoheight",
];
const INTENSITIES: [&str; 4] = ["intensity", "reflectance", "scalarintensity", "i"];
const CHANNELS: [&[&str]; 3] = [&["r", "red", "rf"], &["g", "green", "gf"], &["b", "blue", "bf"]];
const TEXTURE_AXES: [&[&str]; 2] = [&["s", "u"], &["t", "v"]];
/// Words that may stand before or after a name, as in `POINT_X` and `x_coord`.
const AFFIXES: [&str; 11] = [
    "coordinate",
    "koordinate",
    "coord",
    "position",
    "pos",
    "point",
    "local",
    "global",
    "grid",
    "utm",
    "wert",
];

/// Beside the usual short names, each with its metres.
const UNIT_SPELLINGS: [(&[&str], f64); 4] = [
    (&["metre", "metres", "meter", "meters"], 1.0),
    (&["millimetres", "millimeters"], 0.001),
    (&["foot", "feet", "ift", "intft", "intlft"], FOOT),
    (
        &["usft", "ftus", "sft", "usfeet", "surveyfeet", "ussurveyfeet", "ussurveyfoot"],
        US_SURVEY_FOOT,
    ),
];

pub struct Heading {
    pub columns: usize,
    pub position: [usize; 3],
    pub intensity: Option<usize>,
    pub color: Option<[usize; 3]>,
    /// The units of x and of z, in metres.
    pub units: [Option<f64>; 2],
    pub is_in_degrees: bool,
    pub has_texture_axes: bool,
}

struct Name {
    /// In lower case, with only its letters and digits.
    key: String,
    unit: Option<f64>,
}

fn unit_named(word: &str) -> Option<f64> {
    let word: String = word.chars().filter(|letter| letter.is_alphabetic()).collect();
    let spelt = UNIT_SPELLINGS.iter().find(|(words, _)| words.contains(&word.as_str()));
    UNITS.iter().find(|unit| unit.0 == word).map(|unit| unit.1).or(spelt.map(|unit| unit.1))
}

impl Name {
    fn new(cell: &str) -> Self {
        // A unit comes last: `X (m)`, `X[mm]`, `x_m` or `X/ft`.
        let (name, remark) = match cell.split_once(['(', '[']) {
            Some(parts) => parts,
            None => cell
                .rsplit_once(['_', '/', ' '])
                .filter(|(_, last)| unit_named(last).is_some())
                .unwrap_or((cell, "")),
        };
        Self {
            key: name.chars().filter(|letter| letter.is_alphanumeric()).collect(),
            unit: unit_named(remark),
        }
    }

    fn is(&self, known: &str) -> bool {
        let rest = self.key.strip_prefix(known).or_else(|| self.key.strip_suffix(known));
        rest.is_some_and(|rest| rest.is_empty() || AFFIXES.contains(&rest))
    }
}

impl Heading {
    /// `None` unless it names three axes. It may be written as a comment, as in `//X Y Z R G B`.
    pub fn read(line: &[u8], separator: Separator) -> Option<Self> {
        let mut texts: Vec<String> = Vec::new();
        for cell in separator.cells(cells::comment(line).unwrap_or(line)) {
            let cell = String::from_utf8_lossy(cell).to_lowercase();
            match texts.last_mut() {
                Some(name) if cell.starts_with(['(', '[']) => *name += &cell,
                _ => texts.push(cell),
            }
        }
        let names: Vec<Name> = texts.iter().map(|text| Name::new(text)).collect();
        let column = |known: &[&str]| {
            known.iter().find_map(|known| names.iter().position(|name| name.is(known)))
        };
        let pair = |[a, b]: [&[&str]; 2]| Some([column(a)?, column(b)?]);
        let ([x, y], z) = (LEVEL_AXES.into_iter().find_map(pair)?, column(&HEIGHTS)?);
        let [red, green, blue] = CHANNELS.map(column);
        Some(Self {
            columns: names.len(),
            position: [x, y, z],
            intensity: column(&INTENSITIES),
            color: red.zip(green).zip(blue).map(|((red, green), blue)| [red, green, blue]),
            units: [names[x].unit.or(names[y].unit).or(names[z].unit), names[z].unit],
            is_in_degrees: pair(DEGREES) == Some([x, y]),
            has_texture_axes: pair(TEXTURE_AXES).is_some(),
        })
    }

    /// Tries the likeliest separator first. A heading that was added by hand may have another.
    pub fn read_any(line: &[u8], likeliest: Separator) -> Option<Self> {
        [likeliest]
            .into_iter()
            .chain(Separator::ALL)
            .find_map(|separator| Self::read(line, separator))
    }

    pub fn is_one(line: &[u8]) -> bool {
        Self::read_any(line, Separator::Spaces).is_some()
    }
}
