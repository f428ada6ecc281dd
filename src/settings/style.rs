//! The choices about a picture that keys can change as a walk goes on.

use super::{Action, OrAuto, Settings};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::geometry::{ZERO, rounded};
use crate::world::{Almanac, Emitter, LightKind, SunAngles, When, World};

/// An hour's worth, in degrees.
const SUN_STEP: f64 = 15.0;
/// In minutes.
const CLOCK_STEP: i64 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    #[default]
    Shaded,
    Wireframe,
    Normals,
    Xray,
    /// An architect's white model. It is shaded, but with none of the world's own colours.
    White,
}

impl Named for Shading {
    const NAMES: &[(Self, &str)] = &[
        (Self::Shaded, "shaded"),
        (Self::Wireframe, "wireframe"),
        (Self::Normals, "normals"),
        (Self::Xray, "xray"),
        (Self::White, "white"),
    ];
}

impl Shading {
    /// Whether surfaces take light.
    pub fn is_shaded(self) -> bool {
        matches!(self, Self::Shaded | Self::White)
    }
}

/// How a walk is pictured.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub shading: Shading,
    pub size: [u32; 2],
    pub fov: f64,
    pub render: super::Render,
    /// In place of the world's own.
    pub sun: Option<SunChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SunChoice {
    Angles(SunAngles),
    Date(When),
}

impl Style {
    pub fn new(settings: &Settings, shading: Shading, sun: Option<SunChoice>) -> Self {
        Self {
            shading,
            size: settings.window.size,
            fov: settings.camera.fov,
            render: settings.render,
            sun,
        }
    }

    /// A date brings real light to a typed world that has none, and the white model brings it to any.
    pub fn light_in(&self, world: &World) -> LightKind {
        let own = &world.environment;
        let is_dated =
            self.date().is_some() && own.light_kind == LightKind::None && !own.is_modelled;
        self.render.light.chosen().unwrap_or(if is_dated || self.shading == Shading::White {
            LightKind::Real
        } else {
            own.light_kind
        })
    }

    /// The sun that takes the place of the world's own. A date has none in a world with no site.
    pub fn chosen_sun(&self, world: &World) -> Option<SunAngles> {
        match self.sun? {
            SunChoice::Angles(angles) => Some(angles),
            SunChoice::Date(when) => Almanac::of(&world.environment.site).ok()?.sun_when(when).ok(),
        }
    }

    pub fn date(&self) -> Option<When> {
        if let SunChoice::Date(when) = self.sun? { Some(when) } else { None }
    }

    /// `None` if the world has no sun, and none was chosen.
    pub fn sun_in(&self, world: &World) -> Option<SunAngles> {
        let own = || {
            let way = world.lights().find_map(|light| {
                if let Emitter::Sun(way) = light.emitter { Some(way) } else { None }
            })?;
            let Pose { yaw, pitch, .. } = Pose::facing(ZERO, -way);
            Some(SunAngles { yaw: rounded(yaw, 0), height: rounded(pitch, 0).max(0.0) })
        };
        self.chosen_sun(world).or(world.environment.daylight).or_else(own)
    }

    /// Moves the clock where there is a site, and otherwise turns the sun.
    fn move_sun(&mut self, steps: i8, world: &World) {
        let when = self.date().unwrap_or(When::USUAL);
        let later = Almanac::of(&world.environment.site)
            .and_then(|it| it.later(when, i64::from(steps) * CLOCK_STEP));
        let sun = self.sun_in(world).unwrap_or(SunAngles::USUAL);
        let turned =
            SunAngles { yaw: (sun.yaw - f64::from(steps) * SUN_STEP).rem_euclid(360.0), ..sun };
        self.sun = Some(later.map_or(SunChoice::Angles(turned), SunChoice::Date));
    }

    pub fn press(&mut self, action: Action, world: &World) {
        match action {
            Action::NextView => self.shading = self.shading.next(),
            Action::NextFilter => self.render.filter = self.render.filter.next(),
            Action::NextLight => self.render.light = OrAuto::Chosen(self.light_in(world).next()),
            Action::SunEarlier => self.move_sun(-1, world),
            Action::SunLater => self.move_sun(1, world),
            _ => {}
        }
    }
}
