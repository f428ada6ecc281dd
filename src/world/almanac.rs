//! Tells where the sun stands over a site at a date and time, by NREL's Solar Position Algorithm (Reda and Andreas,
//! 2004). The height is that of the sun's centre, with no refraction.

use super::environment::SunAngles;
use super::site::{Position, Site, clock_named};
use crate::base::diagnostic::{Diagnostic, Result};
use jiff::civil::{Date, Time, date, time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use solar_positioning::time::JulianDate;
use solar_positioning::{Location, SolarPositions, delta_t};
use std::ops::RangeInclusive;

/// The difference between atomic time and the Earth's turning is estimated only for these years.
const YEARS: RangeInclusive<i16> = 1..=2999;
const SECONDS_A_DAY: i64 = 86_400;
const UNIX_EPOCH_AS_JULIAN_DAY: f64 = 2_440_587.5;
const NOON: Time = time(12, 0, 0, 0);

/// A date as someone wrote it. It is a moment only once the site's clock is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    pub day: Date,
    /// It is noon unless given.
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

impl When {
    /// The March equinox, whose sun is all but the same in every year.
    pub const USUAL: Self = Self { day: date(2027, 3, 21), time: None, offset: None };

    pub fn parse(text: &str) -> Result<Self, String> {
        const FORM: &str = "this is not a day of the calendar, or not a time of day; write a day such as 2027-12-21, or a time such as 2027-12-21T15:00 or 2027-12-21T15:00+01:00";
        let pieces = Pieces::parse(text.trim()).map_err(|_| FORM)?;
        if pieces.time_zone_annotation().is_some() {
            return Err("give the time zone with --clock".into());
        } else if !YEARS.contains(&pieces.date().year()) {
            return Err(format!("the years run from {} to {}", YEARS.start(), YEARS.end()));
        }
        Ok(Self { day: pieces.date(), time: pieces.time(), offset: pieces.to_numeric_offset() })
    }
}

/// As `parse` reads it.
impl std::fmt::Display for When {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let pieces = Pieces::from(self.day).with_time(self.time.unwrap_or(NOON));
        self.offset.map_or(pieces.clone(), |offset| pieces.with_offset(offset)).fmt(out)
    }
}

pub struct Almanac {
    pub position: Position,
    north: f64,
    clock: Option<TimeZone>,
}

impl Almanac {
    pub fn of(site: &Site) -> Result<Self> {
        let position = site.position.ok_or_else(|| {
            Diagnostic::error("no-site", "the sun of a date needs a site, and this world has none")
                .advise("give a latitude and a longitude, as in `--site 52.52,13.40`, or in a text world `SITE 52.52 13.40`")
        })?;
        Ok(Self {
            position,
            north: site.north(),
            clock: site.clock.as_deref().map(clock_named).transpose()?,
        })
    }

    /// The whole hours by which the longitude is ahead of Greenwich, if a time must be read by those.
    pub fn nominal_zone(&self, when: When) -> Option<Offset> {
        let hours = (self.position.longitude / 15.0).round() as i8;
        (when.offset.is_none() && self.clock.is_none()).then(|| Offset::constant(hours))
    }

    /// The site's clock, or failing that the one that a date is written in.
    fn clock_for(&self, when: When) -> TimeZone {
        let fixed = when.offset.or(self.nominal_zone(when)).unwrap_or(Offset::UTC);
        self.clock.clone().unwrap_or(TimeZone::fixed(fixed))
    }

    /// It is an error if the clocks skip this time, or show it twice.
    pub fn moment(&self, when: When) -> Result<Timestamp> {
        let civil = when.day.to_datetime(when.time.unwrap_or(NOON));
        let zone = when.offset.map_or_else(|| self.clock_for(when), TimeZone::fixed);
        let unclear = |what: &str, offset: Offset| {
            let problem = format!(
                "the clocks change then, so they {what} {}",
                civil.strftime("%H:%M on %-d %B")
            );
            Diagnostic::error("bad-date", problem)
                .advise(format!("add an offset, as in `{}`", When { offset: Some(offset), ..when }))
        };
        match zone.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset
                .to_timestamp(civil)
                .map_err(|error| Diagnostic::error("bad-date", error.to_string())),
            AmbiguousOffset::Gap { before, .. } => Err(unclear("never show", before)),
            AmbiguousOffset::Fold { before, .. } => Err(unclear("twice show", before)),
        }
    }

    /// The time that the site's clock shows so many minutes later, with its offset.
    pub fn later(&self, when: When, minutes: i64) -> Result<When> {
        let then = ZonedDateTime::new(
            self.moment(when)? + SignedDuration::from_mins(minutes),
            self.clock_for(when),
        );
        Ok(When { day: then.date(), time: Some(then.time()), offset: Some(then.offset()) })
    }

    /// Such as `21 December 2027, 15:00 UTC+01:00`, by the site's clock.
    pub fn in_words(&self, when: When) -> Result<String> {
        let then = ZonedDateTime::new(self.moment(when)?, self.clock_for(when));
        Ok(then.strftime("%-d %B %Y, %H:%M UTC%:z").to_string())
    }

    pub fn sun(&self, moment: Timestamp) -> Result<SunAngles> {
        let days = moment.as_second() as f64 / SECONDS_A_DAY as f64;
        let Position { latitude, longitude, .. } = self.position;
        let sun = delta_t::estimate(1970.0 + days / 365.2425)
            .and_then(|delta_t| JulianDate::new(UNIX_EPOCH_AS_JULIAN_DAY + days, delta_t))
            .and_then(|time| {
                SolarPositions::new().at_from_julian(
                    time,
                    Location { latitude, longitude },
                    0.0,
                    None,
                )
            })
            .map_err(|error| Diagnostic::error("bad-date", error.to_string()))?;
        // An azimuth turns right from north, and a yaw turns left.
        Ok(SunAngles {
            yaw: (self.north - sun.azimuth()).rem_euclid(360.0),
            height: sun.elevation_angle(),
        })
    }

    pub fn sun_when(&self, when: When) -> Result<SunAngles> {
        self.sun(self.moment(when)?)
    }

    /// The sun in the middle of each of so many equal parts of a day, from one solar midnight to the next.
    pub fn course(&self, day: Date, parts: i64) -> Result<Vec<SunAngles>> {
        let by_clock = self.moment(When { day, time: None, offset: None })?.as_second();
        let by_sun =
            SECONDS_A_DAY / 2 - (self.position.longitude / 360.0 * SECONDS_A_DAY as f64) as i64;
        // The mean solar noon that is nearest to the clock's noon.
        let midnight = by_clock + (by_sun - by_clock + SECONDS_A_DAY / 2).rem_euclid(SECONDS_A_DAY)
            - SECONDS_A_DAY;
        let second = |part: i64| {
            SignedDuration::from_secs(midnight + (2 * part + 1) * SECONDS_A_DAY / (2 * parts))
        };
        (0..parts).map(|part| self.sun(Timestamp::UNIX_EPOCH + second(part))).collect()
    }

    /// A warning, if the site looks like one that nobody chose.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let Position { latitude, longitude, .. } = self.position;
        let problem = format!(
            "the file's site, {latitude:.2},{longitude:.2}, is in {}, and looks like an exporter's default",
            self.position.template()?
        );
        Some(
            Diagnostic::warning("default-site", problem)
                .advise("give the real one with `--site LAT,LON`, and `--north YAW`"),
        )
    }
}
