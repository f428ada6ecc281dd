//! Parses one statement.

use super::columns::Columns;
use super::tokens::{Comma, Cursor, Fault};
use super::values::{
    angles, color, expected, factor, invalid, light_color, linear_rgb, opaque_rgb, optional,
    positive, rgb, share, vector,
};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Bounds, Vec3, rounded, srgb_to_linear, unit};
use crate::base::{Named, limits};
use crate::solid::{Form, Mapping, Way};
use crate::world::{Emitter, Light, LightKind, Start, SunAngles};
use std::ops::Range;

/// Each keyword, with what follows it.
pub const KEYWORDS: &[(&str, &str)] = &[
    ("NUMPOLLIES", "count"),
    ("NUMPOLYS", "count"),
    ("COLUMNS", "x y z s t"),
    ("TRIANGLES", ""),
    ("QUADS", ""),
    ("LINES", ""),
    (
        "TEXTURE",
        "file [TILE size | FIT]`, with the file in double quotes if it has spaces, or `TEXTURE NONE",
    ),
    ("COLOR", "r g b [a]` or `COLOR #rrggbb"),
    ("COLOUR", "r g b [a]` or `COLOUR #rrggbb"),
    ("SOLID", "ON` or `SOLID OFF"),
    ("BOX", "x1 y1 z1 x2 y2 z2"),
    ("RAMP", "x1 y1 z1 x2 y2 z2 way"),
    ("STAIRS", "x1 y1 z1 x2 y2 z2 way steps"),
    ("CYLINDER", "x1 y1 z1 x2 y2 z2"),
    ("SPHERE", "x1 y1 z1 x2 y2 z2"),
    ("CUT", "x1 y1 z1 x2 y2 z2"),
    ("OBJECT", "name"),
    ("END", ""),
    (
        "PLACE",
        "what [AT x y z] [TURN yaw [pitch [roll]]] [SCALE s | sx sy sz] [SPIN yaw [pitch [roll]]]",
    ),
    ("START", "x y z [yaw [pitch]]"),
    ("EYE", "height"),
    ("BACKGROUND", "r g b"),
    ("FOG", "near far"),
    ("AMBIENT", "r g b"),
    ("SUN", "dx dy dz [r g b]"),
    ("LIGHT", "x y z [r g b [range]]"),
    ("LIGHTING", "REAL`, `LIGHTING SIMPLE` or `LIGHTING NONE"),
    ("SKY", "r g b"),
    ("DAYLIGHT", "[yaw height]"),
    ("GLOW", "r g b"),
    ("FINISH", "roughness [metal]"),
];

/// Worlds that were saved before these were keywords may have them as headings.
pub const COMMON_WORDS: [&str; 5] = ["LIGHTING", "SKY", "DAYLIGHT", "GLOW", "FINISH"];

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// To show. Names in an encoding such as GBK may look alike here, so `bytes` tells them apart.
    pub text: String,
    pub bytes: Vec<u8>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placing {
    pub what: Name,
    pub at: Vec3,
    pub turn: [f64; 3],
    pub scale: Vec3,
    pub spin: [f64; 3],
}

/// What applies to the whole world, wherever it stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Global {
    Start(Start),
    Eye(f64),
    Background([f32; 3]),
    Fog([f64; 2]),
    Ambient([f32; 3]),
    Sun(Light),
    Lighting(LightKind),
    Sky([f32; 3]),
    Daylight(SunAngles),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Count(u64, Range<usize>),
    Columns(Columns),
    /// Later vertices go in groups of this many.
    Corners(usize),
    Texture(Option<Name>, Mapping),
    Color([f32; 4]),
    Glow([f32; 3]),
    /// Roughness and metal.
    Finish([f32; 2]),
    Solid(bool),
    Shape(Form, Bounds),
    Cut(Bounds),
    Object(Name),
    End,
    Place(Placing),
    Light(Light),
    Global(Global),
}

impl Statement {
    /// `Place holder` and `Texture test` parse, but are written as prose is and name no file.
    pub fn could_be_title(&self, keyword: &[u8]) -> bool {
        let names_no_file = match self {
            Self::Texture(Some(name), _) | Self::Place(Placing { what: name, .. }) => {
                !name.text.contains(['.', '/', '\\'])
            }
            Self::Global(Global::Daylight(sun)) => *sun == SunAngles::USUAL,
            _ => false,
        };
        names_no_file
            && keyword[0].is_ascii_uppercase()
            && keyword[1..].iter().all(u8::is_ascii_lowercase)
    }
}

pub fn usage(keyword: &str) -> String {
    let rest = KEYWORDS.iter().find(|known| known.0 == keyword).map_or("", |known| known.1);
    format!("{keyword} {rest}").trim_end().into()
}

pub fn begins(mut cursor: Cursor) -> bool {
    KEYWORDS.iter().any(|(keyword, _)| cursor.keyword(keyword))
}

pub fn parse(mut cursor: Cursor) -> Result<Statement, Fault> {
    let found = KEYWORDS.iter().find(|(keyword, _)| cursor.keyword(keyword));
    let &(keyword, _) = found.ok_or_else(|| expected(&cursor, "a keyword"))?;
    let statement =
        arguments(keyword, &mut cursor).and_then(|statement| cursor.finish().map(|()| statement));
    statement.map_err(|(error, span)| (error.advise(format!("write `{}`", usage(keyword))), span))
}

fn arguments(keyword: &str, cursor: &mut Cursor) -> Result<Statement, Fault> {
    Ok(match keyword {
        "NUMPOLLIES" | "NUMPOLYS" => {
            // The count is only ever compared, so any size will do.
            let count = cursor.word();
            let count = fast_float2::parse::<f64, _>(count)
                .map_err(|_| invalid(cursor, "this is not a count"))?;
            Statement::Count(count as u64, cursor.last_span())
        }
        "COLUMNS" => Statement::Columns(Columns::parse(cursor)?),
        "TRIANGLES" => Statement::Corners(3),
        "QUADS" => Statement::Corners(4),
        "LINES" => Statement::Corners(2),
        "TEXTURE" => texture(cursor)?,
        "COLOR" | "COLOUR" => {
            let ([r, g, b], alpha) = rgb(cursor)?;
            let alpha = if alpha.is_some() { alpha } else { optional(cursor, color)? };
            Statement::Color([r, g, b, alpha.unwrap_or(1.0)])
        }
        "GLOW" => Statement::Glow(linear_rgb(cursor)?),
        "FINISH" => Statement::Finish([share(cursor)?, optional(cursor, share)?.unwrap_or(0.0)]),
        "SOLID" if cursor.keyword("ON") => Statement::Solid(true),
        "SOLID" if cursor.keyword("OFF") => Statement::Solid(false),
        "SOLID" => return Err(expected(cursor, "ON or OFF")),
        "BOX" | "RAMP" | "STAIRS" | "CYLINDER" | "SPHERE" | "CUT" => shape(keyword, cursor)?,
        "OBJECT" => Statement::Object(name(cursor)?),
        "END" => {
            // `END OBJECT` and `END name` can mean only one thing.
            cursor.word();
            Statement::End
        }
        "PLACE" => Statement::Place(placing(cursor)?),
        "LIGHT" => {
            let position = vector(cursor)?;
            let intensity = light_color(cursor)?;
            let range = optional(cursor, positive)?;
            Statement::Light(Light {
                emitter: Emitter::Point { position, range, cone: None },
                intensity,
                physical: false,
            })
        }
        _ => Statement::Global(global(keyword, cursor)?),
    })
}

fn global(keyword: &str, cursor: &mut Cursor) -> Result<Global, Fault> {
    Ok(match keyword {
        "START" => {
            let feet = vector(cursor)?.into();
            let yaw = optional(cursor, Cursor::number)?.unwrap_or(0.0);
            let pitch = optional(cursor, Cursor::number)?.unwrap_or(0.0);
            if pitch.abs() > 90.0 {
                return Err(invalid(cursor, "a pitch runs from -90 to 90"));
            }
            Global::Start(Start { feet, yaw, pitch, line: 0 })
        }
        "EYE" => match cursor.number()? {
            height if limits::EYE_HEIGHTS.contains(&height) => Global::Eye(height),
            _ => return Err(invalid(cursor, "an eye height runs from 0.001 to 100000")),
        },
        "BACKGROUND" => Global::Background(opaque_rgb(cursor)?),
        "FOG" => match [cursor.number()?, cursor.number()?] {
            [near, far] if 0.0 <= near && near < far => Global::Fog([near, far]),
            _ => return Err(invalid(cursor, "fog needs 0 ≤ near < far")),
        },
        "AMBIENT" => Global::Ambient(linear_rgb(cursor)?),
        "SKY" => Global::Sky(linear_rgb(cursor)?),
        "LIGHTING" => match LightKind::NAMES.iter().find(|(_, name)| cursor.keyword(name)) {
            Some(&(kind, _)) => Global::Lighting(kind),
            None => return Err(expected(cursor, "REAL, SIMPLE or NONE")),
        },
        "DAYLIGHT" if !cursor.at_number() => Global::Daylight(SunAngles::USUAL),
        "DAYLIGHT" => match [cursor.number()?, cursor.number()?] {
            [yaw, height @ 0.0..=90.0] => Global::Daylight(SunAngles { yaw, height }),
            _ => return Err(invalid(cursor, "the sun's height runs from 0 to 90")),
        },
        _ => {
            let direction =
                unit(vector(cursor)?).ok_or_else(|| invalid(cursor, "0 0 0 is not a direction"))?;
            Global::Sun(Light::sun(direction, light_color(cursor)?))
        }
    })
}

fn texture(cursor: &mut Cursor) -> Result<Statement, Fault> {
    if cursor.keyword("NONE") {
        return Ok(Statement::Texture(None, Mapping::default()));
    }
    let file = name(cursor)?;
    let mapping = if cursor.keyword("FIT") {
        Mapping::Fit
    } else if cursor.keyword("TILE") {
        Mapping::Tile(positive(cursor)?)
    } else {
        Mapping::default()
    };
    Ok(Statement::Texture(Some(file), mapping))
}

fn shape(keyword: &str, cursor: &mut Cursor) -> Result<Statement, Fault> {
    let start = cursor.next_span().start;
    let bounds = Bounds::around([vector(cursor)?, vector(cursor)?]);
    let flat_sides = (0..3).filter(|&axis| bounds.size()[axis] == 0.0).count();
    if flat_sides > usize::from(keyword == "BOX") {
        let error = Diagnostic::error("bad-value", "these two corners enclose no space");
        return Err((
            error.advise("they must differ on every axis, though a `BOX` may be flat on one"),
            start..cursor.last_span().end,
        ));
    }
    let form = match keyword {
        "CUT" => return Ok(Statement::Cut(bounds)),
        "BOX" => Form::Box,
        "CYLINDER" => Form::Cylinder,
        "SPHERE" => Form::Sphere,
        "RAMP" => Form::Ramp(way(cursor)?),
        _ => match (way(cursor)?, positive(cursor)?) {
            (_, steps) if steps.fract() != 0.0 => {
                return Err(invalid(cursor, "steps come in whole numbers"));
            }
            (way, steps) if steps <= limits::STAIR_STEPS.into() => Form::Stairs(way, steps as u32),
            _ => {
                return Err(cursor
                    .blame_last(Diagnostic::over_limit("too many steps", limits::STAIR_STEPS)));
            }
        },
    };
    Ok(Statement::Shape(form, bounds))
}

fn way(cursor: &mut Cursor) -> Result<Way, Fault> {
    let word = String::from_utf8_lossy(cursor.peek_word()).to_lowercase().replace('\u{2212}', "-");
    let (axis, ascending) = match word.as_str() {
        "+x" | "x" => (0, true),
        "-x" => (0, false),
        "+z" | "z" => (2, true),
        "-z" => (2, false),
        _ => return Err(expected(cursor, "the way up: +x, -x, +z or -z")),
    };
    cursor.word();
    Ok(Way { axis, ascending })
}

fn placing(cursor: &mut Cursor) -> Result<Placing, Fault> {
    let (at, scale) = (Vec3::new(0.0, 0.0, 0.0), Vec3::new(1.0, 1.0, 1.0));
    let mut placing = Placing { what: name(cursor)?, at, turn: [0.0; 3], scale, spin: [0.0; 3] };
    let mut given = Vec::new();
    while let Some(option) =
        ["AT", "TURN", "SCALE", "SPIN"].into_iter().find(|option| cursor.keyword(option))
    {
        if given.contains(&option) {
            return Err(invalid(cursor, &format!("{option} is given twice")));
        }
        given.push(option);
        match option {
            "AT" => placing.at = vector(cursor)?,
            "TURN" => placing.turn = angles(cursor)?,
            "SPIN" => placing.spin = angles(cursor)?,
            _ => {
                let x = factor(cursor)?;
                placing.scale = match optional(cursor, factor)? {
                    Some(y) => Vec3::new(x, y, factor(cursor)?),
                    None => Vec3::new(x, x, x),
                };
            }
        }
    }
    Ok(placing)
}

fn name(cursor: &mut Cursor) -> Result<Name, Fault> {
    let bytes = cursor.name()?;
    Ok(Name { text: String::from_utf8_lossy(&bytes).into(), bytes, span: cursor.last_span() })
}

/// A light is complete without a colour, so a `#` after it begins a comment, as it always has.
pub fn ignored_hex_color(statement: &Statement, line: &[u8]) -> Option<Fault> {
    let (Statement::Light(light) | Statement::Global(Global::Sun(light))) = statement else {
        return None;
    };
    let mut cursor = Cursor::new(line, Comma::Gap);
    while !cursor.is_finished() {
        cursor.word();
    }
    let is_full_length = |cursor: &Cursor| cursor.last_span().len() == "#rrggbb".len();
    let channels =
        cursor.hex_color().filter(|_| light.intensity == [1.0; 3] && is_full_length(&cursor))?;
    let linear = [0, 1, 2].map(|at| rounded(srgb_to_linear(channels[at]).into(), 3).to_string());
    let warning = Diagnostic::warning("ignored-label", "this is a comment, so the light is white")
        .advise(format!("for that colour, write `{}` in its place", linear.join(" ")));
    Some(cursor.blame_last(warning))
}
