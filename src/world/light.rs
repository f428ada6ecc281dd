//! Defines suns and lamps: directional, point and spot lights.

use crate::base::Affine;
use crate::base::geometry::{Vec3, unit_or_zero};
use cgmath::{InnerSpace, SquareMatrix};

/// The candela or lux that show a white surface as white: Blender's 683 lumens a watt, times π.
pub const CANDELA_PER_UNIT: f32 = 683.0 * std::f32::consts::PI;

/// A `SPOT` has its full strength within this share of its angle, and fades from there to its edge.
const SPOT_CORE: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    pub direction: Vec3,
    pub inner_radians: f64,
    pub outer_radians: f64,
    /// For a `SPOT`, the distance to its target, where it has the strength that was written for it.
    pub throw: Option<f64>,
}

impl Cone {
    /// `offset - axis · way`, for the way to the lamp, is the square root of the share that gets out.
    pub fn slope(&self) -> (Vec3, f64) {
        // The first is glTF's own, and would dim the middle of a narrow `SPOT`.
        let least = if self.throw.is_none() { 0.001 } else { 1e-5 };
        let scale = 1.0 / (self.inner_radians.cos() - self.outer_radians.cos()).max(least);
        (self.direction * scale, -self.outer_radians.cos() * scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emitter {
    /// Parallel light, travelling this way.
    Sun(Vec3),
    Point {
        position: Vec3,
        range: Option<f64>,
        cone: Option<Cone>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub emitter: Emitter,
    pub intensity: [f32; 3],
    /// Photometric, as in glTF: it fades with the square of distance, and highlights are compressed.
    pub physical: bool,
}

impl Light {
    pub fn sun(direction: Vec3, intensity: [f32; 3]) -> Self {
        Self { emitter: Emitter::Sun(unit_or_zero(direction)), intensity, physical: false }
    }

    /// A spot that gives its target this much light. `degrees` is the whole width of its cone.
    pub fn spot(
        position: Vec3,
        target: Vec3,
        degrees: f64,
        light: [f32; 3],
        range: Option<f64>,
    ) -> Self {
        let (way, outer_radians) = (target - position, degrees.to_radians() / 2.0);
        let (direction, throw) = (unit_or_zero(way), Some(way.magnitude()));
        let cone = Some(Cone {
            direction,
            inner_radians: SPOT_CORE * outer_radians,
            outer_radians,
            throw,
        });
        let intensity = light.map(|channel| channel * CANDELA_PER_UNIT * way.magnitude2() as f32);
        Self { emitter: Emitter::Point { position, range, cone }, intensity, physical: true }
    }

    /// See `Cone::throw`.
    pub fn throw(&self) -> Option<f64> {
        if let Emitter::Point { cone, .. } = self.emitter { cone?.throw } else { None }
    }

    /// Its intensity, where 1 shows a white surface as white.
    pub fn strength(&self) -> [f32; 3] {
        self.intensity
            .map(|channel| if self.physical { channel / CANDELA_PER_UNIT } else { channel })
    }

    pub fn transformed(mut self, transform: &Affine) -> Self {
        let linear = transform.linear;
        match &mut self.emitter {
            Emitter::Sun(direction) => *direction = unit_or_zero(linear * *direction),
            Emitter::Point { position, range, cone } => {
                *position = transform.point(*position);
                if let Some(range) = range {
                    *range *= linear.determinant().abs().cbrt();
                }
                if let Some(cone) = cone {
                    let way = linear * cone.direction;
                    cone.direction = unit_or_zero(way);
                    // A spot that is scaled with its target still lights it as before.
                    if let Some(throw) = &mut cone.throw {
                        *throw *= way.magnitude();
                        self.intensity =
                            self.intensity.map(|channel| channel * way.magnitude2() as f32);
                    }
                }
            }
        }
        self
    }
}
