//! Parses what `OBJECT`, `PLACE` and `GROUP` take.

use super::cursor::Cursor;
use super::keywords::PLACING_OPTIONS;
use super::names::Value;
use super::rooms::clauses::Side;
use super::tokens::Fault;
use super::values::{
    Name, angles, expected, factor, invalid, name, optional, positive, title, value_name, vector,
};
use crate::base::Affine;
use crate::base::diagnostic::quoted;
use crate::base::geometry::{UP, Vec3, ZERO, rotation};
use crate::world::{self, Motion};

/// These are no `PLACING_OPTIONS`, since a world may use the same words for its own names.
const FITTING_OPTIONS: [&str; 4] = ["HEIGHT", "IN", "AGAINST", "LIFT"];

/// The first line of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub name: Name,
    /// Each parameter, with the byte at which its default is written. That may use earlier ones.
    pub parameters: Vec<(Name, usize)>,
}

impl Header {
    pub fn parse(cursor: &mut Cursor) -> Result<Self, Fault> {
        let mut header = Self { name: name(cursor)?, parameters: Vec::new() };
        if cursor.keyword("WITH") {
            header.parameters = pairs(cursor, |cursor| cursor.skip_value())?;
            if cursor.one_of(&PLACING_OPTIONS).is_some() {
                let problem = "this is an option of `PLACE`, so it cannot be a parameter";
                return Err(invalid(cursor, problem));
            }
        }
        Ok(header)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlaceClause {
    /// Empty for a group that has no name.
    pub what: Name,
    /// Whether the lints should look for a wall through it. They leave a group alone.
    pub must_fit: bool,
    pub at: Vec3,
    pub turn: [f64; 3],
    pub scale: Vec3,
    pub spin: [f64; 3],
    /// How the thing opens, in its own axes.
    pub door: Option<Box<Motion>>,
    /// The heights at which it stops, if it is a lift.
    pub stops: Vec<f64>,
    pub arguments: Vec<(Name, Value)>,
    /// The height to scale it to.
    pub height: Option<f64>,
    pub room: Option<Name>,
    /// With no `AT`, a thing goes in the middle of its room.
    pub is_centred: bool,
    /// The wall that its back is to, and how far along that it begins.
    pub against: Option<(Side, Option<f64>)>,
}

impl PlaceClause {
    pub fn of(what: Name) -> Self {
        let (turn, spin, scale) = ([0.0; 3], [0.0; 3], Vec3::new(1.0, 1.0, 1.0));
        Self {
            what,
            must_fit: true,
            at: ZERO,
            turn,
            scale,
            spin,
            door: None,
            stops: Vec::new(),
            arguments: Vec::new(),
            height: None,
            room: None,
            is_centred: true,
            against: None,
        }
    }

    /// Takes the transform of something as it was stored, and adds this placing's own.
    pub fn applied_to(&self, stored: world::Placing) -> world::Placing {
        let (inner, turn) =
            (Affine::scaling(self.scale) * stored.transform, Affine::from(rotation(self.turn)));
        let turned = |way: [f64; 3]| (turn.linear * Vec3::from(way)).into();
        let motion = match self.door.as_deref() {
            Some(&Motion::Swing { axis, degrees }) => {
                Some(Motion::Swing { axis: turned(axis), degrees })
            }
            Some(&Motion::Slide(way)) => Some(Motion::Slide(turned(way))),
            _ if !self.stops.is_empty() => {
                let mut rises: Vec<_> =
                    self.stops.iter().map(|y| y - self.at.y).chain([0.0]).collect();
                rises.sort_by(f64::total_cmp);
                rises.dedup();
                Some(Motion::Lift(rises))
            }
            _ => (self.spin != [0.0; 3]).then_some(Motion::Spin {
                inner,
                turn: self.turn,
                degrees_a_second: self.spin,
            }),
        };
        world::Placing {
            transform: (turn * inner).moved(self.at),
            motion: motion.map(Box::new),
            ..stored
        }
    }

    fn with_options(
        mut self,
        cursor: &mut Cursor,
        fitting: &[&'static str],
    ) -> Result<Self, Fault> {
        const MOTIONS: [&str; 4] = ["SPIN", "SWING", "SLIDE", "LIFT"];
        let mut given = Vec::new();
        while let Some(option) = cursor.one_of(&PLACING_OPTIONS).or_else(|| cursor.one_of(fitting))
        {
            if given.contains(&option) {
                return Err(invalid(cursor, &format!("{option} is given twice")));
            } else if MOTIONS.contains(&option) && given.iter().any(|given| MOTIONS.contains(given))
            {
                return Err(invalid(cursor, "a thing has only one of SPIN, SWING, SLIDE and LIFT"));
            }
            given.push(option);
            match option {
                "AT" => self.at = vector(cursor)?,
                "TURN" => self.turn = angles(cursor)?,
                "HEIGHT" => self.height = Some(positive(cursor)?),
                "IN" => self.room = Some(name(cursor)?),
                "AGAINST" => {
                    self.against = Some((Side::parse(cursor)?, optional(cursor, Cursor::number)?))
                }
                "SPIN" => self.spin = angles(cursor)?,
                "SWING" => {
                    self.door =
                        Some(Box::new(Motion::Swing { axis: UP.into(), degrees: cursor.number()? }))
                }
                "SLIDE" => self.door = Some(Box::new(Motion::Slide(vector(cursor)?.into()))),
                "LIFT" => {
                    self.stops.push(cursor.number()?);
                    while let Some(stop) = optional(cursor, Cursor::number)? {
                        self.stops.push(stop);
                    }
                }
                "WITH" => self.arguments = pairs(cursor, argument)?,
                _ => {
                    let x = factor(cursor)?;
                    self.scale = match optional(cursor, factor)? {
                        Some(y) => Vec3::new(x, y, factor(cursor)?),
                        None => Vec3::new(x, x, x),
                    };
                }
            }
        }
        match self.against {
            _ if self.room.is_none()
                && !self.stops.is_empty()
                && self.stops.iter().all(|&y| y == self.at.y) =>
            {
                Err(expected(cursor, "the height of a second stop for the lift"))
            }
            Some(_) if self.room.is_none() => {
                Err(expected(cursor, "IN and the room whose wall it is against"))
            }
            Some(_) if given.contains(&"AT") => {
                Err(invalid(cursor, "AGAINST says where a thing goes, so it takes no AT"))
            }
            _ => Ok(Self { is_centred: !given.contains(&"AT"), ..self }),
        }
    }
}

fn argument(cursor: &mut Cursor) -> Result<Value, Fault> {
    let is_a_word = cursor.letters().len() > 2 && cursor.letters() == cursor.peek_word();
    super::values::value(cursor).map_err(|(error, span)| match is_a_word {
        true => (error.advise("or if this is a text or a material, put it in double quotes"), span),
        false => (error, span),
    })
}

pub fn place(cursor: &mut Cursor) -> Result<PlaceClause, Fault> {
    PlaceClause::of(name(cursor)?).with_options(cursor, &FITTING_OPTIONS)
}

pub fn group(cursor: &mut Cursor) -> Result<PlaceClause, Fault> {
    let what = if is_at_options(*cursor) || is_at_stops(*cursor) {
        Name::default()
    } else {
        title(cursor)?
    };
    let group =
        PlaceClause { must_fit: false, ..PlaceClause::of(what) }.with_options(cursor, &["LIFT"])?;
    match group.arguments.is_empty() {
        true => Ok(group),
        false => {
            Err(invalid(cursor, "a group has no parameters: give these with `LET`, inside it"))
        }
    }
}

pub fn is_at_options(mut cursor: Cursor) -> bool {
    cursor.is_finished() || cursor.one_of(&PLACING_OPTIONS).is_some()
}

/// A group or a parameter may be named `LIFT`, but no two numbers follow those.
fn is_at_stops(mut cursor: Cursor) -> bool {
    cursor.keyword("LIFT") && cursor.exact_number().is_ok() && cursor.at_number()
}

/// Names with their values, up to the next option.
fn pairs<T>(
    cursor: &mut Cursor,
    value: impl Fn(&mut Cursor) -> Result<T, Fault>,
) -> Result<Vec<(Name, T)>, Fault> {
    let mut pairs: Vec<(Name, T)> = Vec::new();
    // An object may have a parameter named `IN`, but no value is a room's name or a side.
    let is_at_a_room = |mut cursor: Cursor| {
        cursor.one_of(&["IN", "AGAINST"]).is_some() && cursor.exact_number().is_err()
    };
    while !is_at_options(*cursor)
        && (pairs.is_empty() || !is_at_a_room(*cursor) && !is_at_stops(*cursor))
    {
        cursor.refuse_operator()?;
        let name = value_name(cursor)?;
        if pairs.iter().any(|(earlier, _)| earlier.bytes == name.bytes) {
            return Err(invalid(cursor, &format!("{} is given twice", quoted(&name.text))));
        }
        pairs.push((name, value(cursor)?));
    }
    match pairs.is_empty() {
        true if cursor.is_finished() => Err(expected(cursor, "a name and its value")),
        true => Err(expected(cursor, "a name that is not an option of `PLACE`")),
        false => Ok(pairs),
    }
}
