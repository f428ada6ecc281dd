//! The options that several commands share, and the parsers of their values.

use crate::base::geometry::Vec3;
use crate::base::number::{coordinate, finite_float};
use crate::base::plane::Plane;
use crate::base::{Named, limits};
use crate::files::extension;
use crate::load;
use crate::settings::SunChoice;
use crate::settings::{BodyChoice, BodyKind, Choice, Shading};
use crate::start::{Request, Whereabouts};
use crate::walk::Mode;
use crate::world::{
    LightKind, Position, Site, SunAngles, UNIT_WORDS, UNITS, Up, When, clock_named,
};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::ops::RangeInclusive;
use std::path::PathBuf;

#[derive(Args)]
pub struct Play {
    /// A text world or a model
    pub world: PathBuf,
    /// A walk script, with lines such as `2 forward turn_left`
    pub script: PathBuf,
    /// Frames a second
    #[arg(long, default_value = "60", value_parser = fps)]
    pub fps: f64,
    #[command(flatten)]
    pub common: CommonArguments,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The world")]
pub struct Reading {
    /// Texture for a world that names none
    #[arg(long, value_name = "FILE")]
    pub texture: Option<PathBuf>,
    /// One unit of an imported model: m, cm, mm, in, ft, or a number of metres [default: found]
    #[arg(long, value_name = "UNIT", value_parser = units)]
    pub units: Option<f64>,
    /// The up axis of an imported model [default: found]
    #[arg(long, ignore_case = true, allow_hyphen_values = true, value_parser = named::<Up>())]
    pub up: Option<Up>,
    /// Replace a top-level LET of a text world, as in H=2.8. May be repeated
    #[arg(long = "let", value_name = "NAME=VALUE", value_parser = given)]
    pub lets: Vec<(String, f64)>,
    /// The eye's height above the feet
    #[arg(long, value_name = "HEIGHT", value_parser = |text: &str| within(text, limits::EYE_HEIGHTS), allow_negative_numbers = true)]
    pub eye: Option<f64>,
    /// Where the world stands, in degrees north and east
    #[arg(long, value_name = "LAT,LON", value_parser = position, allow_hyphen_values = true)]
    pub site: Option<Position>,
    /// The yaw at which you face north [default: the file's, or 0]
    #[arg(long, value_name = "YAW", value_parser = number, allow_hyphen_values = true)]
    pub north: Option<f64>,
    /// The site's time zone, such as Europe/Berlin or +01:00
    #[arg(long, value_name = "ZONE", value_parser = clock, allow_hyphen_values = true)]
    pub clock: Option<String>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The view")]
pub struct StartPose {
    /// Where the eye starts: a point, or the name or id of a view, room or element
    #[arg(long, value_name = "X,Y,Z|NAME", value_parser = whereabouts, allow_hyphen_values = true)]
    pub at: Option<Whereabouts>,
    /// 0 faces -Z, and more turns left
    #[arg(long, value_name = "DEGREES", value_parser = number, allow_hyphen_values = true)]
    pub yaw: Option<f64>,
    /// From -90, straight down, to 90
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| within(text, -90.0..=90.0), allow_hyphen_values = true)]
    pub pitch: Option<f64>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The view")]
pub struct CommonArguments {
    #[command(flatten)]
    pub pose: StartPose,
    /// Size of the window or picture
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Two-point perspective: verticals stay vertical when you look up or down
    #[arg(long)]
    pub upright: bool,
    /// How you move
    #[arg(long, value_parser = named::<Mode>())]
    pub mode: Option<Mode>,
    /// How surfaces are drawn
    #[arg(long, value_parser = named::<Shading>())]
    pub view: Option<Shading>,
    /// Real light has shadows and bounces [default: the world's own]
    #[arg(long, ignore_case = true, value_parser = named::<LightKind>())]
    pub light: Option<LightKind>,
    /// The yaw and pitch at which you would face the sun, in real light
    #[arg(long, value_name = "YAW,HEIGHT", value_parser = sun, allow_hyphen_values = true)]
    pub sun: Option<SunAngles>,
    /// Place the sun as it is over the site at this time, as in 2027-12-21T15:00
    #[arg(long, value_name = "DATE", value_parser = When::parse, conflicts_with = "sun")]
    pub date: Option<When>,
    /// Put a ceiling lamp in each room that has none, in real light
    #[arg(long)]
    pub lamps: bool,
    /// Who moves through the world
    #[arg(long, ignore_case = true, value_parser = named::<BodyKind>())]
    pub body: Option<BodyKind>,
    /// The body's width in metres, as for a bed or a trolley. Door frames and open leaves then count
    #[arg(long, value_name = "METRES", value_parser = |text: &str| within(text, limits::BODY_WIDTHS))]
    pub width: Option<f64>,
    /// The circle in metres that the body needs to turn in, for `reach` [default: 1.5 for a wheelchair]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| within(text, limits::TURNING_CIRCLES))]
    pub turn: Option<f64>,
    /// Hide all with this name, class or id; * stands for any letters. May be repeated
    #[arg(long, value_name = "PATTERN")]
    pub hide: Vec<String>,
    /// Hide all but what has this name, class or id. May be repeated
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct Since {
    /// Colour what was added, removed or changed since this older version
    #[arg(long = "since", value_name = "OLD")]
    pub old: Option<PathBuf>,
}

impl Reading {
    pub fn options(&self) -> load::Options {
        load::Options {
            keeps_symbols: false,
            texture: self.texture.clone(),
            units: self.units,
            up: self.up,
            lets: self.lets.clone(),
            site: Site { position: self.site, north: self.north, clock: self.clock.clone() },
        }
    }
}

impl CommonArguments {
    pub fn request(&self) -> Request {
        Request {
            at: self.pose.at.clone(),
            yaw: self.pose.yaw,
            pitch: self.pose.pitch,
            mode: self.mode,
            eye_height: self.reading.eye,
            hide: self.hide.clone(),
            only: self.only.clone(),
            date: self.date,
            adds_lamps: self.lamps,
        }
    }

    pub fn sun_choice(&self) -> Option<SunChoice> {
        self.sun.map(SunChoice::Angles).or(self.date.map(SunChoice::Date))
    }

    /// `--size`, `--light` and `--upright` are settings by other names.
    pub fn settings(&self, mut choice: Choice) -> Choice {
        choice.body = BodyChoice { kind: self.body.unwrap_or_default(), width: self.width };
        choice.overrides.extend(self.upright.then(|| ("render.upright".into(), "true".into())));
        choice.overrides.extend(self.size.map(|size| ("window.size".into(), format!("{size:?}"))));
        choice.overrides.extend(
            self.light
                .or(self.lamps.then_some(LightKind::Real))
                .map(|light| ("render.light".into(), light.name().into())),
        );
        choice
    }
}

pub fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::NAMES.iter().map(|&(_, name)| name))
        .try_map(|name| T::named(&name).ok_or("this is not one of the names"))
}

pub fn number(text: &str) -> Result<f64, String> {
    finite_float(text.trim().as_bytes()).and_then(coordinate).map_err(|error| error.problem)
}

fn within(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let refusal = format!("the limits are {} and {}", range.start(), range.end());
    Some(number(text)?).filter(|value| range.contains(value)).ok_or(refusal)
}

pub fn fps(text: &str) -> Result<f64, String> {
    within(text, 0.001..=limits::FPS)
}

fn given(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in H=2.8")?;
    Ok((name.trim().into(), number(value)?))
}

/// A room may be called `101` or `Hall, east`, so only a list that begins with a number is a point.
fn whereabouts(text: &str) -> Result<Whereabouts, String> {
    match text
        .split_once(',')
        .is_some_and(|(first, _)| fast_float2::parse::<f64, _>(first.trim()).is_ok())
    {
        true => point(text).map(Whereabouts::Eye),
        false => Ok(Whereabouts::Named(text.into())),
    }
}

fn point(text: &str) -> Result<Vec3, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("give three numbers, as in 0,1.6,-4".into()),
    }
}

pub fn sun(text: &str) -> Result<SunAngles, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [yaw, height @ 0.0..=90.0] => Ok(SunAngles { yaw, height }),
        _ => Err("give a yaw, and a height from 0 to 90, as in 140,35".into()),
    }
}

fn position(text: &str) -> Result<Position, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[latitude, longitude]) => {
            Position::new(latitude, longitude).map_err(|error| error.message())
        }
        _ => Err("give a latitude and a longitude, as in 52.52,13.40; south and west are negative"
            .into()),
    }
}

fn clock(text: &str) -> Result<String, String> {
    clock_named(text).map(|_| text.into()).map_err(|error| error.message())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| {
        text.trim().parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side))
    };
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    let limit = limits::IMAGE_SIDE;
    sides.ok_or(format!("give a size such as 1280x720; the limit is {limit} pixels a side"))
}

fn units(text: &str) -> Result<f64, String> {
    let named = UNITS.into_iter().zip(UNIT_WORDS).find(|((name, _), word)| {
        [name, word].iter().any(|known| text.eq_ignore_ascii_case(known))
    });
    named
        .map(|((_, metres), _)| metres)
        .or(within(text, 1e-9..=1e9).ok())
        .ok_or("give m, cm, mm, in, ft, or a number of metres above 0".into())
}

pub fn path_ending_in(text: &str, endings: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if endings.contains(&extension(&path).as_str()) {
        Ok(path)
    } else {
        Err(format!("the name must end in .{}", endings.join(" or .")))
    }
}

pub fn plane(text: &str) -> Result<Plane, String> {
    let parts = text.split_once('=').and_then(|(name, value)| {
        let axis = ["x", "y", "z"].iter().position(|axis| name.trim().eq_ignore_ascii_case(axis));
        axis.zip(Some(value))
    });
    let (axis, value) = parts.ok_or("write an axis and a value, as in y=4 or x=-2.5")?;
    Ok(Plane::new(axis, number(value)?))
}
