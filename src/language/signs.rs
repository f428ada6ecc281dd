//! Parses what `TEXT` and `PICTURE` take.

use super::cursor::Cursor;
use super::rooms::clauses::Side;
use super::tokens::Fault;
use super::values::{Name, angles, expected, invalid, name, optional, positive, vector};
use crate::base::geometry::{Vec3, ZERO};

#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    pub is_text: bool,
    /// The words, or the image's file.
    pub what: Name,
    /// The height of a capital letter, or the width of a picture.
    pub size: Option<f64>,
    pub at: Vec3,
    pub turn: [f64; 3],
    pub room: Option<Name>,
    /// The wall that it hangs on, and how far along that its middle is.
    pub against: Option<(Side, Option<f64>)>,
    /// The height of its middle above the room's floor.
    pub up: Option<f64>,
}

fn words(cursor: &mut Cursor) -> Result<Name, Fault> {
    match cursor.named_text() {
        Some(text) => Ok(Name::from(&*String::from_utf8_lossy(&text.words))),
        None if cursor.at_quote() => name(cursor),
        None => Err(expected(cursor, "words in double quotes")),
    }
}

impl Sign {
    pub fn parse(is_text: bool, cursor: &mut Cursor) -> Result<Self, Fault> {
        let what = if is_text { words(cursor)? } else { name(cursor)? };
        let (size, room, against, up, turn) = Default::default();
        let (mut sign, mut given) =
            (Self { is_text, what, size, at: ZERO, turn, room, against, up }, Vec::new());
        let options = ["AT", "TURN", "IN", "AGAINST", "UP", if is_text { "SIZE" } else { "WIDTH" }];
        while let Some(option) = cursor.one_of(&options) {
            match option {
                _ if given.contains(&option) => {
                    return Err(invalid(cursor, &format!("{option} is given twice")));
                }
                "AT" => sign.at = vector(cursor)?,
                "TURN" => sign.turn = angles(cursor)?,
                "IN" => sign.room = Some(name(cursor)?),
                "AGAINST" => {
                    sign.against = Some((Side::parse(cursor)?, optional(cursor, Cursor::number)?))
                }
                "UP" => sign.up = Some(cursor.number()?),
                _ => sign.size = Some(positive(cursor)?),
            }
            given.push(option);
        }
        let has = |option| given.contains(&option);
        let missing = match has("AGAINST") {
            true if has("AT") => {
                return Err(invalid(cursor, "AGAINST says where this goes, so it takes no AT"));
            }
            true if !has("IN") => "IN and the room whose wall it is against",
            false if has("UP") => "AGAINST and a side, which UP goes with",
            false if !has("AT") => "AT and a point, or AGAINST and a side",
            _ if !is_text && !has("WIDTH") => "WIDTH and the picture's width",
            _ => return Ok(sign),
        };
        Err(expected(cursor, missing))
    }
}
