//! Suns and lamps.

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
