//! Defines suns and lamps: directional, point and spot lights.

use crate::base::Affine;
use crate::base::geometry::{Vec3, unit_or_zero};
use cgmath::SquareMatrix;

/// The candela or lux that show a white surface as white: Blender's 683 lumens a watt, times π.
pub const CANDELA_PER_UNIT: f32 = 683.0 * std::f32::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    pub direction: Vec3,
    pub inner_radians: f64,
    pub outer_radians: f64,
}

impl Cone {
    /// `offset - axis · way`, for the way to the lamp, is the square root of the share that gets out.
    pub fn slope(&self) -> (Vec3, f64) {
        let scale = 1.0 / (self.inner_radians.cos() - self.outer_radians.cos()).max(0.001);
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
                    cone.direction = unit_or_zero(linear * cone.direction);
                }
            }
        }
        self
    }
}
