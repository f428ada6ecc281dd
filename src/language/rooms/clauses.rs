//! Parses what `ROOM`, `DOOR` and `WINDOW` take. Lengths are in metres.

use crate::base::geometry::{Vec3, ZERO};
use crate::language::cursor::Cursor;
use crate::language::tokens::Fault;
use crate::language::values::{Name, expected, invalid, name, positive, title, vector};

const ROOM_HEIGHT: f64 = 2.5;
/// The width, the height and the sill.
const DOOR: [f64; 3] = [0.8, 2.05, 0.0];
const WINDOW: [f64; 3] = [1.2, 1.25, 0.9];
const SIDES: [&str; 4] = ["NORTH", "SOUTH", "WEST", "EAST"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    North,
    South,
    West,
    East,
}

impl Side {
    fn read(cursor: &mut Cursor) -> Option<Self> {
        let all = [Self::North, Self::South, Self::West, Self::East];
        all.into_iter().find(|&side| cursor.keyword(SIDES[side as usize]))
    }

    pub fn parse(cursor: &mut Cursor) -> Result<Self, Fault> {
        Self::read(cursor).ok_or_else(|| expected(cursor, "a side: north, south, west or east"))
    }

    pub fn name(self) -> String {
        SIDES[self as usize].to_lowercase()
    }

    /// The axis through its wall, and the axis along it.
    pub fn axes(self) -> [usize; 2] {
        if matches!(self, Self::North | Self::South) { [2, 0] } else { [0, 2] }
    }

    /// Whether it is at the high end of its axis.
    pub fn is_high(self) -> bool {
        matches!(self, Self::South | Self::East)
    }

    /// The turn that puts the back of a thing to this wall, if the thing faces +z.
    pub fn yaw(self) -> f64 {
        [0.0, 180.0, 90.0, -90.0][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Anchor {
    /// The inside north-west corner of the floor.
    At(Vec3),
    Beside(Side, Name, f64),
    Above(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoomClause {
    pub name: Name,
    pub size: Vec3,
    pub anchor: Anchor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filling {
    Leaf,
    Nothing,
    Glass,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpeningClause {
    pub room: Name,
    pub side: Side,
    pub offset: f64,
    pub width: f64,
    pub height: f64,
    pub sill: f64,
    pub filling: Filling,
}

pub fn room(cursor: &mut Cursor) -> Result<RoomClause, Fault> {
    let (own, width, depth) = (title(cursor)?, positive(cursor)?, positive(cursor)?);
    let (mut anchor, mut height) = (None, None);
    loop {
        let is_repeated = if cursor.keyword("HEIGHT") {
            height.replace(positive(cursor)?).is_some()
        } else if cursor.keyword("AT") {
            anchor.replace(Anchor::At(vector(cursor)?)).is_some()
        } else if cursor.keyword("ABOVE") {
            anchor.replace(Anchor::Above(name(cursor)?)).is_some()
        } else if let Some(side) = Side::read(cursor) {
            if !cursor.keyword("OF") {
                return Err(expected(cursor, "OF and a room"));
            }
            let other = name(cursor)?;
            let offset = cursor.at_number().then(|| cursor.number()).transpose()?;
            anchor.replace(Anchor::Beside(side, other, offset.unwrap_or(0.0))).is_some()
        } else {
            let size = Vec3::new(width, height.unwrap_or(ROOM_HEIGHT), depth);
            return Ok(RoomClause { name: own, size, anchor: anchor.unwrap_or(Anchor::At(ZERO)) });
        };
        if is_repeated {
            return Err(invalid(cursor, "a room has one place and one height"));
        }
    }
}

pub fn opening(is_door: bool, cursor: &mut Cursor) -> Result<OpeningClause, Fault> {
    let (room, side, offset) = (name(cursor)?, Side::parse(cursor)?, cursor.number()?);
    let ([width, height, sill], filling) =
        if is_door { (DOOR, Filling::Leaf) } else { (WINDOW, Filling::Glass) };
    let (mut opening, mut given) =
        (OpeningClause { room, side, offset, width, height, sill, filling }, Vec::new());
    while let Some(option) =
        cursor.one_of(&["WIDTH", "HEIGHT", if is_door { "OPEN" } else { "SILL" }])
    {
        match option {
            _ if given.contains(&option) => {
                return Err(invalid(cursor, &format!("{option} is given twice")));
            }
            "WIDTH" => opening.width = positive(cursor)?,
            "HEIGHT" => opening.height = positive(cursor)?,
            "SILL" => opening.sill = cursor.number()?,
            _ => opening.filling = Filling::Nothing,
        }
        given.push(option);
    }
    Ok(opening)
}
