//! Punctual lights: point, spot and directional lamps, and how their light fades.

use super::color::Rgb;
use super::sky::Sky;
use super::space::{Space, ray_offset_at};
use crate::base::geometry::{Vec3, narrow};
use crate::scene::Scene;
use crate::world::{Emitter, Light};
use glam::Vec3A;

/// A physical lamp has a bulb of this radius in eye heights, inside which it gets no brighter.
const BULB: f32 = 0.05;

#[derive(Clone, Copy)]
enum Reach {
    /// A directional light, with the way toward it.
    Endless(Vec3A),
    Point {
        position: Vec3A,
        /// One over the square of the lamp's range, or 0 if it has none.
        closeness: f32,
        /// See `Cone::slope`.
        cone: (Vec3A, f32),
        /// The square of the bulb's radius, if the lamp follows the inverse square law.
        bulb: Option<f32>,
    },
}

#[derive(Clone, Copy)]
pub struct Lamp {
    reach: Reach,
    color: Rgb,
    /// The lamp's position in the world, which its shade refers to it by.
    pub position: Option<Vec3>,
}

/// The light that would reach a point if nothing were in the way.
pub struct Beam {
    pub toward: Vec3A,
    pub distance: f32,
    pub light: Rgb,
}

impl Beam {
    /// The irradiance that it gives a surface with this normal.
    #[inline]
    pub fn on(&self, normal: Vec3A) -> Rgb {
        self.light * normal.dot(self.toward).max(0.0)
    }
}

impl Lamp {
    pub fn all(scene: &Scene, space: &Space, sky: &Sky, moves: bool) -> Vec<Self> {
        sky.lamps(scene, moves).map(|light| Self::new(light, space)).collect()
    }

    pub fn sun(toward: Vec3A, color: Rgb) -> Self {
        Self { reach: Reach::Endless(toward), color, position: None }
    }

    fn new(light: Light, space: &Space) -> Self {
        let (position, range, cone) = match light.emitter {
            Emitter::Sun(way) => return Self::sun(narrow(-way).into(), light.strength().into()),
            Emitter::Point { position, range, cone } => (position, range, cone),
        };
        let cone = cone.map_or((Vec3A::ZERO, 1.0), |cone| {
            let (axis, offset) = cone.slope();
            (narrow(axis).into(), offset as f32)
        });
        let per_area = if light.physical { space.unit.powi(-2) as f32 } else { 1.0 };
        let reach = Reach::Point {
            position: space.local(position),
            closeness: range.map_or(0.0, |range| (space.unit / range).powi(2) as f32),
            cone,
            bulb: light.physical.then(|| (BULB * space.eye_height).powi(2)),
        };
        Self { reach, color: Rgb::from(light.strength()) * per_area, position: Some(position) }
    }

    /// `lamps.glsl` has the same formula.
    #[inline]
    pub fn beam(&self, point: Vec3A) -> Beam {
        let (position, closeness, (axis, offset), bulb) = match self.reach {
            Reach::Endless(toward) => {
                return Beam { toward, distance: f32::INFINITY, light: self.color };
            }
            Reach::Point { position, closeness, cone, bulb } => (position, closeness, cone, bulb),
        };
        let (toward, distance) = (position - point).normalize_and_length();
        let edge = distance * distance * closeness;
        let fade = match bulb {
            None => (1.0 - edge).max(0.0).powi(2),
            Some(bulb) => (1.0 - edge * edge).max(0.0) / (distance * distance).max(bulb),
        };
        // A lamp that is put exactly on a wall shines on both sides of it.
        let distance = distance - ray_offset_at(position);
        let cone = (offset - axis.dot(toward)).clamp(0.0, 1.0).powi(2);
        Beam { toward, distance, light: self.color * (fade * cone) }
    }

    pub fn may_reach(&self, centre: Vec3A, radius: f32) -> bool {
        match self.reach {
            Reach::Endless(_) => true,
            Reach::Point { position, closeness, .. } => {
                (position.distance(centre) - radius).max(0.0).powi(2) * closeness < 1.0
            }
        }
    }
}
