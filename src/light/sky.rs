//! The sky as a gradient, and the main sun, whose visibility is stored apart from all other light.
//!
//! The main sun is daylight's, or else the first directional light that does not move.

use super::color::{Rgb, luminance};
use super::day::{Day, FULL_DAY, Gradient};
use super::ground::{GROUND_ALBEDO, GROUND_COLOR, WHITE_GROUND};
use super::setup::Setup;
use crate::base::geometry::narrow;
use crate::scene::Scene;
use crate::world::{Emitter, Light, Lighting, SunAngles};
use glam::Vec3A;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    pub toward: Vec3A,
    pub color: Rgb,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    lighting: Gradient,
    pub shown: Gradient,
    /// The radiance below the horizon.
    ground: Rgb,
    /// The colour that daylight's ground is drawn in.
    pub ground_color: Rgb,
    pub sun: Option<Sun>,
    /// The world's `AMBIENT`, which no wall stops, and so is no part of light transport.
    pub ambient: Rgb,
    /// Whether the sky comes with ground and a sun of its own.
    pub is_daylight: bool,
    /// The number of the scene's light that serves as the main sun, if one does.
    borrowed_light: Option<usize>,
}

impl Sky {
    pub fn of(setup: &Setup) -> Self {
        let (scene, environment) = (&setup.scene, &setup.scene.world.environment);
        let own_sun = scene.lights().enumerate().find_map(|(index, light)| {
            let Emitter::Sun(way) = light.emitter else { return None };
            (!scene.light_moves(index)).then(|| (index, way, light.strength()))
        });
        let is_unlit = environment.lighting == Lighting::None && !scene.world.glows();
        let wants_sun = is_unlit || setup.sun.is_some() && own_sun.is_none();
        let daylight = environment.daylight.or(wants_sun.then_some(SunAngles::USUAL));
        let own_sun = own_sun.filter(|_| daylight.is_none());
        let day =
            daylight.map(|angles| Day::with_sun_at(setup.sun.unwrap_or(angles).height as f32));
        let sun = daylight.zip(day).map(|(angles, day)| (angles.toward(), day.sunlight));
        let sun = sun.or(own_sun.map(|(_, way, color)| (-way, color.into())));
        let has_set = setup.sun.is_some_and(|sun| sun.height < 0.0);
        let sun = sun.filter(|_| !has_set).map(|(toward, color)| Sun {
            toward: narrow(setup.sun.map_or(toward, SunAngles::toward)).into(),
            color,
        });
        let even =
            Rgb::from(environment.sky.unwrap_or_default()) * day.map_or(1.0, |day| day.strength());
        let [lighting, shown] = match day.filter(|_| environment.sky.is_none()) {
            Some(day) if setup.is_white => [day.lighting, day.lighting.paled()],
            Some(day) => [day.lighting, day.shown],
            None => [Gradient { zenith: even, horizon: even }; 2],
        };
        let mut sky = Self {
            lighting,
            shown,
            ground: even,
            ground_color: if setup.is_white { WHITE_GROUND } else { GROUND_COLOR }.into(),
            sun,
            ambient: match environment.lighting {
                Lighting::Own { ambient } => ambient.into(),
                _ => Rgb::ZERO,
            },
            is_daylight: daylight.is_some(),
            borrowed_light: own_sun.map(|(index, ..)| index),
        };
        if sky.is_daylight {
            sky.ground =
                Rgb::from(GROUND_ALBEDO) * (sky.on_level_ground() + sky.sunlight_on(Vec3A::Y));
        }
        sky
    }

    /// The lights of a scene that move, or that do not, apart from the main sun.
    pub fn lamps(&self, scene: &Scene, moves: bool) -> impl Iterator<Item = Light> {
        let is_wanted =
            move |index| scene.light_moves(index) == moves && self.borrowed_light != Some(index);
        scene
            .lights()
            .enumerate()
            .filter_map(move |(index, light)| is_wanted(index).then_some(light))
    }

    /// The main sun's irradiance on a surface that no shadow falls on.
    pub fn sunlight_on(&self, normal: Vec3A) -> Rgb {
        self.sun.map_or(Rgb::ZERO, |sun| sun.color * sun.toward.dot(normal).max(0.0))
    }

    /// The irradiance of the sky alone on level ground.
    pub fn on_level_ground(&self) -> Rgb {
        self.lighting.on_level_ground()
    }

    /// The radiance below the horizon, as the eye sees it.
    pub fn shown_ground(&self) -> Rgb {
        let tint = self.ground_color / Rgb::from(GROUND_ALBEDO);
        if self.is_daylight { self.ground * tint } else { self.ground }
    }

    /// The light of the open air as a share of a full day's, up to 1. A world with no sky tells nothing of the
    /// time of day, and counts as 1.
    pub fn daytime(&self) -> f32 {
        let light = luminance(self.on_level_ground() + self.sunlight_on(Vec3A::Y) / 2.0);
        let has_sky = self.on_level_ground() != Rgb::ZERO;
        if has_sky {
            (light / luminance(FULL_DAY.lighting.on_level_ground())).min(1.0)
        } else {
            1.0
        }
    }

    #[inline]
    pub(super) fn radiance(&self, way: Vec3A, is_shown: bool) -> Rgb {
        let gradient = if is_shown { &self.shown } else { &self.lighting };
        match way.y < 0.0 {
            true if is_shown => self.shown_ground(),
            true => self.ground,
            false => gradient.at(way.y),
        }
    }
}
