//! Parses one statement.

use super::columns::Columns;
use super::condition;
use super::cursor::Cursor;
use super::figures::{self, Figure, SHAPES};
use super::globals::{self, Global};
use super::keywords::{Keyword, LOOK_OPTIONS, is_capitalised};
use super::names::Value;
use super::placing::{self, Header, PlaceClause};
use super::rooms::clauses::{self, OpeningClause, RoomClause};
use super::signs::Sign;
use super::tokens::Fault;
use super::values::*;
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::{rounded, srgb_to_linear, tidied, unit};
use crate::import::symbols::SymbolKind;
use crate::solid::{Facing, Form, Mapping, Rails, Shape};
use crate::world::{Emitter, Light, Spot};
use std::ops::Range;

const SPOT_ANGLES: std::ops::RangeInclusive<f64> = 1.0..=180.0;

/// One property of the look of what follows.
#[derive(Clone, Debug, PartialEq)]
pub enum Dressing {
    Texture(Option<Name>, Mapping),
    Color([f32; 4]),
    Glow([f32; 3]),
    /// Roughness and metal.
    Finish([f32; 2]),
}

/// A `PAINT`, or with no material a `HIDE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// A pattern, or the room whose faces are meant.
    pub what: Name,
    pub faces: Option<Facing>,
    pub material: Option<Name>,
    /// What the material reads as, if none has that name.
    pub color: Option<[f32; 3]>,
}

/// What a shape is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Solid,
    Cut,
    /// The short form of `CUT`.
    Room,
    Opening,
    Demolition,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Count(u64, Range<usize>),
    Columns(Columns),
    /// Later vertices go in groups of this many.
    Corners(usize),
    Dress(Dressing),
    Material(Name, Vec<Dressing>),
    /// The materials of everything, of floors and of ceilings.
    Use(Name, [Option<Name>; 2]),
    Solid(bool),
    Shape(Role, Figure),
    Let(Name, Value),
    Repeat(u64, Option<Name>),
    If(bool),
    Else,
    Object(Header),
    Group(Box<PlaceClause>),
    End,
    Place(Box<PlaceClause>),
    Include(Name),
    Change(Box<Change>),
    Sign(Box<Sign>),
    Room(RoomClause),
    Walls([f64; 2]),
    Opening(OpeningClause),
    Light(Light),
    Mark(Name, Spot),
    Global(Global),
}

impl Statement {
    /// `Place holder` and `Texture test` parse, but are written as prose is and name no file.
    pub fn could_be_title(&self, keyword: &[u8]) -> bool {
        let name = self.subject().filter(|_| matches!(self, Self::Dress(_) | Self::Place(_)));
        name.is_some_and(|name| !name.text.contains(['.', '/', '\\'])) && is_capitalised(keyword)
    }

    /// The name of the file, object or material that it is about.
    pub fn subject(&self) -> Option<&Name> {
        match self {
            Self::Dress(Dressing::Texture(name, _)) => name.as_ref(),
            Self::Place(placing) => Some(&placing.what),
            Self::Use(name, _) | Self::Material(name, _) | Self::Object(Header { name, .. }) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The object, material or room that it gives a name to.
    pub fn defined(&self) -> Option<(SymbolKind, &Name)> {
        match self {
            Self::Object(Header { name, .. }) => Some((SymbolKind::Object, name)),
            Self::Material(name, _) => Some((SymbolKind::Material, name)),
            Self::Room(RoomClause { name, .. }) | Self::Mark(name, Spot::Zone { .. }) => {
                Some((SymbolKind::Room, name))
            }
            _ => None,
        }
    }

    /// False for what a file of plain triangles may have as a count or a heading.
    pub fn is_telling(&self) -> bool {
        match self {
            Self::Count(..) | Self::Repeat(_, None) | Self::End => false,
            Self::Material(_, dressings) => !dressings.is_empty(),
            Self::Group(placing) => {
                **placing
                    != PlaceClause { must_fit: false, ..PlaceClause::of(placing.what.clone()) }
            }
            _ => true,
        }
    }
}

/// Whether a reserved word has a form here in which `3-1` is always one value, and never two.
pub fn takes_only_expressions(statement: &Statement) -> bool {
    match statement {
        Statement::Shape(_, Figure::Whole(Shape { form: Form::Stairs(stairs), .. }))
            if stairs.is_open || stairs.rails != Rails::default() =>
        {
            true
        }
        Statement::Shape(role, _) => matches!(role, Role::Cut | Role::Demolition),
        Statement::Object(header) => !header.parameters.is_empty(),
        Statement::Place(placing) => {
            !placing.arguments.is_empty()
                || placing.door.is_some()
                || placing.height.is_some()
                || placing.room.is_some()
        }
        _ => false,
    }
}

pub fn parse(mut cursor: Cursor) -> Result<Statement, Fault> {
    let mut keyword = Keyword::read(&mut cursor).ok_or_else(|| expected(&cursor, "a keyword"))?;
    let second_word = second_word_of_a_name(keyword, cursor);
    let statement = arguments(&mut keyword, &mut cursor)
        .and_then(|statement| cursor.finish().map(|()| statement));
    statement.map_err(|(error, span)| match error.code {
        _ if let Some((_, name)) = second_word.filter(|word| word.0 == span.start) => (
            error.advise(format!(
                "if the name has a space, put it in quotes, as in {}",
                quoted(name)
            )),
            span,
        ),
        "unknown-name" | "bad-expression" | "crossing-outline" => (error, span),
        _ => (error.advise(format!("write `{}`", keyword.usage())), span),
    })
}

/// Where a plain word follows a statement's name, and the two in quotes.
fn second_word_of_a_name(keyword: Keyword, mut cursor: Cursor) -> Option<(usize, Vec<u8>)> {
    const NAMING: [&str; 13] = [
        "ZONE", "VIEW", "OBJECT", "GROUP", "PLACE", "MATERIAL", "USE", "TEXTURE", "ROOM", "DOOR",
        "WINDOW", "PICTURE", "INCLUDE",
    ];
    let first = NAMING.contains(&keyword.word).then(|| cursor.name().ok())??;
    let is_plain =
        cursor.letters().len() > 1 && !cursor.letters().iter().all(u8::is_ascii_uppercase);
    is_plain.then(|| {
        (cursor.next_span().start, [b"\"", &first[..], b" ", cursor.peek_word(), b"\""].concat())
    })
}

/// After `CUT`, `OPENING` or `DEMOLISH`, `keyword` becomes that of the shape.
fn arguments(keyword: &mut Keyword, cursor: &mut Cursor) -> Result<Statement, Fault> {
    Ok(match keyword.word {
        "NUMPOLLIES" | "NUMPOLYS" => {
            // The count is only ever compared, so any size will do.
            let count = match fast_float2::parse::<f64, _>(cursor.peek_word()) {
                Ok(count) => Some(count).inspect(|_| _ = cursor.word()),
                Err(_) => cursor.number().ok().filter(|_| cursor.has_expressions()),
            };
            let count = count.ok_or_else(|| {
                (Diagnostic::error("bad-value", "this is not a count"), cursor.next_span())
            })?;
            Statement::Count(count as u64, cursor.last_span())
        }
        "COLUMNS" => Statement::Columns(Columns::parse(cursor)?),
        "TRIANGLES" => Statement::Corners(3),
        "QUADS" => Statement::Corners(4),
        "LINES" => Statement::Corners(2),
        word if LOOK_OPTIONS.contains(&word) => Statement::Dress(dressing(word, cursor)?),
        "MATERIAL" => {
            let (name, mut dressings) = (title(cursor)?, Vec::new());
            while let Some(option) = cursor.one_of(&LOOK_OPTIONS) {
                dressings.push(dressing(option, cursor)?);
            }
            Statement::Material(name, dressings)
        }
        "USE" => {
            let (all, mut others) = (title(cursor)?, [None, None]);
            while let Some(option) = cursor.one_of(&["FLOOR", "CEILING"]) {
                others[usize::from(option == "CEILING")] = Some(name(cursor)?);
            }
            Statement::Use(all, others)
        }
        "SOLID" => match cursor.one_of(&["ON", "OFF"]) {
            Some(word) => Statement::Solid(word == "ON"),
            None => return Err(expected(cursor, "ON or OFF")),
        },
        word if SHAPES.contains(&word) => {
            Statement::Shape(Role::Solid, figures::figure(word, true, cursor)?)
        }
        "CUT" | "OPENING" | "DEMOLISH" => cut(keyword, cursor)?,
        "LET" => Statement::Let(value_name(cursor)?, value(cursor)?),
        "REPEAT" => repeat(cursor)?,
        "IF" => Statement::If(condition::holds(cursor)?),
        "ELSE" => Statement::Else,
        "OBJECT" => Statement::Object(Header::parse(cursor)?),
        "GROUP" => Statement::Group(placing::group(cursor)?.into()),
        "END" => {
            // `END OBJECT` and `END name` can mean only one thing.
            cursor.word();
            Statement::End
        }
        "PLACE" => Statement::Place(placing::place(cursor)?.into()),
        "INCLUDE" => Statement::Include(name(cursor)?),
        "TEXT" | "PICTURE" => Statement::Sign(Sign::parse(keyword.word == "TEXT", cursor)?.into()),
        "PAINT" => Statement::Change(paint(cursor)?.into()),
        "HIDE" => Statement::Change(
            Change { what: name(cursor)?, faces: None, material: None, color: None }.into(),
        ),
        "ROOM" => Statement::Room(clauses::room(cursor)?),
        "WALLS" => Statement::Walls([positive(cursor)?, positive(cursor)?]),
        "DOOR" | "WINDOW" => Statement::Opening(clauses::opening(keyword.word == "DOOR", cursor)?),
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
        "SPOT" => Statement::Light(spot(cursor)?),
        "ZONE" => {
            let (name, bounds) = (name(cursor)?, figures::corners(false, cursor)?);
            Statement::Mark(name, Spot::zone(&bounds, cursor.one_of(&["RESTART", "LADDER"])))
        }
        "VIEW" => {
            let (name, eye) = (name(cursor)?, vector(cursor)?.into());
            Statement::Mark(name, Spot::View { eye, yaw: cursor.number()?, pitch: pitch(cursor)? })
        }
        word => Statement::Global(globals::parse(word, cursor)?),
    })
}

fn cut(keyword: &mut Keyword, cursor: &mut Cursor) -> Result<Statement, Fault> {
    let (verb, mut after) = (keyword.word, *cursor);
    // `CUT wall 0 0 …` begins with a value, if `wall` is one and the line reads that way.
    let is_short = || {
        let mut rest = *cursor;
        figures::corners(false, &mut rest).is_ok() && rest.is_finished()
    };
    let shape =
        Keyword::read(&mut after).filter(|shape| SHAPES.contains(&shape.word) && !is_short());
    if let Some(shape) = shape {
        (*keyword, *cursor) = (shape, after);
    } else if !cursor.at_number() && cursor.letters().len() > 2 && cursor.has_expressions() {
        let (error, span) = expected(cursor, "a shape or a number");
        return Err((error.suggest(&String::from_utf8_lossy(cursor.peek_word()), SHAPES), span));
    }
    let role = match shape {
        _ if verb == "OPENING" => Role::Opening,
        _ if verb == "DEMOLISH" => Role::Demolition,
        Some(_) => Role::Cut,
        None => Role::Room,
    };
    let word = shape.map_or("BOX", |shape| shape.word);
    Ok(Statement::Shape(role, figures::figure(word, false, cursor)?))
}

fn paint(cursor: &mut Cursor) -> Result<Change, Fault> {
    let mut after = *cursor;
    let faces = after.one_of(&["FLOOR", "WALLS", "CEILING"]).map(|word| match word {
        "FLOOR" => Facing::Floor,
        "WALLS" => Facing::Side,
        _ => Facing::Ceiling,
    });
    // With only a material after it, `floor` is the name of a part.
    let faces = faces.filter(|_| {
        let mut rest = after;
        rest.name().is_ok() && (!rest.is_finished() || rest.hex_color().is_some())
    });
    faces.inspect(|_| *cursor = after);
    let (what, mut after) = (name(cursor)?, *cursor);
    let color = opaque_rgb(&mut after).ok();
    let is_in_numbers = color.is_some() && (cursor.is_finished() || cursor.at_number());
    let material = if is_in_numbers { Name::default() } else { name(cursor)? };
    is_in_numbers.then(|| *cursor = after);
    Ok(Change { what, faces, material: Some(material), color })
}

fn repeat(cursor: &mut Cursor) -> Result<Statement, Fault> {
    let count = tidied(cursor.exact_number()?);
    if count < 0.0 || count.fract() != 0.0 {
        let (error, span) =
            invalid(cursor, &format!("a count is a whole number from 0, and this is {count}"));
        return Err((error.advise("`round(…)` and `floor(…)` make a value whole"), span));
    }
    let counter = cursor.keyword("AS").then(|| value_name(cursor)).transpose()?;
    Ok(Statement::Repeat(count as u64, counter))
}

fn dressing(keyword: &str, cursor: &mut Cursor) -> Result<Dressing, Fault> {
    Ok(match keyword {
        "TEXTURE" if cursor.keyword("NONE") => Dressing::Texture(None, Mapping::default()),
        "TEXTURE" => {
            let file = name(cursor)?;
            let mapping = match cursor.one_of(&["FIT", "TILE"]) {
                Some("FIT") => Mapping::Fit,
                Some(_) => Mapping::Tile(positive(cursor)?),
                None => Mapping::default(),
            };
            Dressing::Texture(Some(file), mapping)
        }
        "GLOW" => Dressing::Glow(linear_rgb(cursor)?),
        "FINISH" => Dressing::Finish([share(cursor)?, optional(cursor, share)?.unwrap_or(0.0)]),
        _ => {
            let ([r, g, b], alpha) = rgb(cursor)?;
            let alpha = if alpha.is_some() { alpha } else { optional(cursor, color)? };
            Dressing::Color([r, g, b, alpha.unwrap_or(1.0)])
        }
    })
}

fn spot(cursor: &mut Cursor) -> Result<Light, Fault> {
    let (position, target) = (vector(cursor)?, vector(cursor)?);
    unit(target - position)
        .ok_or_else(|| invalid(cursor, "a spot cannot aim at the place where it is"))?;
    let degrees = Some(cursor.number()?).filter(|degrees| SPOT_ANGLES.contains(degrees));
    let degrees = degrees.ok_or_else(|| {
        invalid(cursor, "the whole width of a spot's cone runs from 1 to 180 degrees")
    })?;
    let mut after = *cursor;
    let hex = after.hex_color().filter(|_| after.last_span().len() == "#rrggbb".len());
    let light = match hex {
        Some(channels) => {
            *cursor = after;
            [0, 1, 2].map(|at| srgb_to_linear(channels[at]))
        }
        None => light_color(cursor)?,
    };
    Ok(Light::spot(position, target, degrees, light, optional(cursor, positive)?))
}

/// A light or a material is complete without a colour, so a `#` after it begins a comment.
pub fn ignored_hex_color(statement: &Statement, line: &[u8]) -> Option<Fault> {
    let is_light = match statement {
        Statement::Light(light) | Statement::Global(Global::Sun(light))
            if light.intensity == [1.0; 3] =>
        {
            true
        }
        Statement::Material(_, dressings)
            if !dressings
                .iter()
                .any(|given| matches!(given, Dressing::Color(_) | Dressing::Glow(_))) =>
        {
            false
        }
        _ => return None,
    };
    let mut cursor = Cursor::new(line);
    while !cursor.is_finished() {
        cursor.word();
    }
    let is_full_length = |cursor: &Cursor| cursor.last_span().len() == "#rrggbb".len();
    let channels = cursor.hex_color().filter(|_| !is_light || is_full_length(&cursor))?;
    let linear = [0, 1, 2].map(|at| rounded(srgb_to_linear(channels[at]).into(), 3).to_string());
    let (what, mend) = match is_light {
        true => ("light", format!("`{}` in its place", linear.join(" "))),
        false => ("material", "`COLOR` before it".into()),
    };
    let warning =
        Diagnostic::warning("ignored-label", format!("this is a comment, so the {what} is white"))
            .advise(format!("for that colour, write {mend}"));
    Some(cursor.blame_last(warning))
}
