//! Parses the statements that apply to the whole world.

use super::cursor::Cursor;
use super::tokens::Fault;
use super::values::*;
use crate::base::geometry::unit;
use crate::base::{Named, limits};
use crate::world::{Light, LightKind, Position, Site, Start, SunAngles, clock_named};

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
    Site(Box<Site>),
}

pub fn parse(keyword: &str, cursor: &mut Cursor) -> Result<Global, Fault> {
    Ok(match keyword {
        "START" => {
            let feet = vector(cursor)?.into();
            let yaw = optional(cursor, Cursor::number)?.unwrap_or(0.0);
            let pitch = optional(cursor, pitch)?.unwrap_or(0.0);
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
        "SITE" => Global::Site(site(cursor)?.into()),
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

fn site(cursor: &mut Cursor) -> Result<Site, Fault> {
    let position = Position::new(cursor.number()?, cursor.number()?);
    let position = Some(position.map_err(|error| cursor.blame_last(error))?);
    let mut site = Site { position, ..Site::default() };
    while let Some(option) = cursor.one_of(&["NORTH", "CLOCK"]) {
        if option == "NORTH" {
            site.north = Some(cursor.number()?);
        } else {
            let name = String::from_utf8_lossy(&cursor.name()?).into_owned();
            clock_named(&name).map_err(|error| cursor.blame_last(error))?;
            site.clock = Some(name);
        }
    }
    Ok(site)
}
