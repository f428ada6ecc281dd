//! Says where on the Earth a world stands, which way it faces, and what its clocks show.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{self, TimeZone};

/// The places that modelling programs start a new project in, with their latitudes and longitudes.
const TEMPLATES: [(&str, [f64; 2]); 6] = [
    ("Boston", [42.358, -71.058]),
    ("Boston", [42.213, -71.033]),
    ("Budapest", [47.560, 19.055]),
    ("London", [51.506, -0.127]),
    ("Munich", [48.138, 11.580]),
    ("the sea at 0, 0", [0.0, 0.0]),
];
/// In degrees, which is about 500 m.
const SAME_PLACE: f64 = 0.005;

/// In degrees north and east.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    /// Whether a modelling program wrote it, and perhaps nobody chose it.
    #[serde(default)]
    pub is_exported: bool,
}

impl Position {
    pub fn new(latitude: f64, longitude: f64) -> Result<Self> {
        let problem = "a latitude runs from -90 to 90, and a longitude from -180 to 180";
        let error =
            || Diagnostic::error("bad-value", problem).advise("south and west are negative");
        let is_on_earth = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        is_on_earth.then_some(Self { latitude, longitude, is_exported: false }).ok_or_else(error)
    }

    /// Names the place if it looks like an exporter's default.
    pub fn template(&self) -> Option<&'static str> {
        let is_here = |[latitude, longitude]: [f64; 2]| {
            (latitude - self.latitude).abs().max((longitude - self.longitude).abs()) < SAME_PLACE
        };
        TEMPLATES.into_iter().find(|(_, place)| self.is_exported && is_here(*place)).map(|it| it.0)
    }
}

/// Each part may be given alone, by a file or on the command line.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Site {
    pub position: Option<Position>,
    /// The yaw at which one faces true north.
    pub north: Option<f64>,
    /// A time zone that `clock_named` accepts.
    pub clock: Option<String>,
}

impl Site {
    /// Takes from the other what this does not say. The other's clock does not follow it to a new position.
    pub fn or(self, other: Self) -> Self {
        Self {
            position: self.position.or(other.position),
            north: self.north.or(other.north),
            clock: self.clock.or(other.clock.filter(|_| self.position.is_none())),
        }
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_possible(&self) -> bool {
        self.position.is_none_or(|it| Position::new(it.latitude, it.longitude).is_ok())
            && self.north.is_none_or(f64::is_finite)
            && self.clock.as_deref().is_none_or(|name| clock_named(name).is_ok())
    }

    pub fn north(&self) -> f64 {
        self.north.unwrap_or(0.0)
    }
}

/// Reads the name of a zone in the IANA time zone database, or an offset such as `+01:00`.
pub fn clock_named(name: &str) -> Result<TimeZone> {
    // POSIX rules are left out, since in those `UTC+1` is an hour behind.
    let zone = match name.starts_with(['+', '-']) {
        true => DateTimeParser::new().parse_time_zone(name),
        false => TimeZone::get(name),
    };
    zone.ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let names: Vec<_> = tz::db().available().collect();
        let is_city =
            |known: &&str| known.rsplit('/').next().is_some_and(|it| it.eq_ignore_ascii_case(name));
        let meant = names.iter().map(|it| it.as_str()).find(is_city).unwrap_or(name);
        Diagnostic::error("bad-value", format!("there is no time zone {}", quoted(name)))
            .advise("name one such as `Europe/Berlin`, or give an offset such as `+01:00`")
            .suggest(meant, names.iter().map(|it| it.as_str()))
    })
}
