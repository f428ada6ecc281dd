//! The choices about a picture that keys can change as a walk goes on.

use super::{Action, OrAuto, Settings};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::geometry::{ZERO, rounded};
use crate::world::{Emitter, LightKind, SunAngles, World};

/// An hour's worth, in degrees.
const SUN_STEP: f64 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    #[default]
    Shaded,
    Wireframe,
    Normals,
    Xray,
}

impl Named for Shading {
    const NAMES: &[(Self, &str)] = &[
        (Self::Shaded, "shaded"),
        (Self::Wireframe, "wireframe"),
        (Self::Normals, "normals"),
        (Self::Xray, "xray"),
    ];
}

/// How a walk is pictured.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub shading: Shading,
    pub size: [u32; 2],
    pub fov: f64,
    pub render: super::Render,
    /// In place of the world's own.
    pub sun: Option<SunAngles>,
}

impl Style {
    pub fn new(settings: &Settings, shading: Shading, sun: Option<SunAngles>) -> Self {
        Self {
            shading,
            size: settings.window.size,
            fov: settings.camera.fov,
            render: settings.render,
            sun,
        }
    }

    pub fn light_in(&self, world: &World) -> LightKind {
        self.render.light.chosen().unwrap_or(world.environment.light_kind)
    }

    pub fn sun_in(&self, world: &World) -> SunAngles {
        let own = || {
            let way = world.lights().find_map(|light| {
                if let Emitter::Sun(way) = light.emitter { Some(way) } else { None }
            })?;
            let Pose { yaw, pitch, .. } = Pose::facing(ZERO, -way);
            Some(SunAngles { yaw: rounded(yaw, 0), height: rounded(pitch, 0).max(0.0) })
        };
        self.sun.or(world.environment.daylight).or_else(own).unwrap_or(SunAngles::USUAL)
    }

    pub fn press(&mut self, action: Action, world: &World) {
        match action {
            Action::NextView => self.shading = self.shading.next(),
            Action::NextFilter => self.render.filter = self.render.filter.next(),
            Action::NextLight => self.render.light = OrAuto::Chosen(self.light_in(world).next()),
            Action::SunEarlier | Action::SunLater => {
                let sun = self.sun_in(world);
                let step = if action == Action::SunEarlier { SUN_STEP } else { -SUN_STEP };
                self.sun = Some(SunAngles { yaw: (sun.yaw + step).rem_euclid(360.0), ..sun });
            }
            _ => {}
        }
    }
}
