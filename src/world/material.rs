//! How surfaces look, and what lights them.

use crate::base::geometry::{Mat4, Vec3, linear_part, transform_point, unit_or_zero};
use cgmath::SquareMatrix;
use image::{ImageFormat, RgbaImage};

#[derive(Clone, Debug)]
pub struct Image {
    /// `None` for the stand-in and for the checkerboard that replaces a broken image.
    pub name: Option<String>,
    pub pixels: RgbaImage,
    /// The file as it came, which `convert` passes on where it can.
    pub encoded: Option<(ImageFormat, Vec<u8>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub image: u32,
    pub wrap: [Wrap; 2],
    /// The file asks for hard-edged texels, whatever `render.filter` says.
    pub nearest: bool,
}

impl Texture {
    pub fn repeating(image: u32) -> Self {
        Self { image, wrap: Default::default(), nearest: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Holes where alpha is below this.
    Cutout(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Linear, with alpha.
    pub color: [f32; 4],
    pub texture: Option<Texture>,
    pub emission: [f32; 3],
    pub emission_texture: Option<Texture>,
    pub alpha: Alpha,
    pub two_sided: bool,
    pub unlit: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: [1.0; 4],
            texture: None,
            emission: [0.0; 3],
            emission_texture: None,
            alpha: Alpha::Opaque,
            two_sided: true,
            unlit: false,
        }
    }
}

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

    pub fn transformed(mut self, transform: &Mat4) -> Self {
        let linear = linear_part(transform);
        match &mut self.emitter {
            Emitter::Sun(direction) => *direction = unit_or_zero(linear * *direction),
            Emitter::Point { position, range, cone } => {
                *position = transform_point(transform, *position);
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

/// Where the walker's feet begin.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Start {
    pub feet: [f64; 3],
    pub yaw: f64,
    pub pitch: f64,
    #[serde(skip)]
    pub line: u32,
}

/// What only the outermost file decides.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Environment {
    pub eye_height: Option<f64>,
    pub start: Option<Start>,
    /// sRGB.
    pub background: [f32; 3],
    /// The distances at which it begins and is complete.
    pub fog: Option<[f64; 2]>,
    pub ambient: Option<[f32; 3]>,
}

/// The candela or lux that show a white surface as white: Blender's 683 lumens a watt, times π.
pub const CANDELA_PER_UNIT: f32 = 683.0 * std::f32::consts::PI;
