//! Linear RGB, in which all light is worked out.

/// Radiance, irradiance or an albedo.
pub type Rgb = glam::Vec3A;

pub fn luminance(light: Rgb) -> f32 {
    light.dot(Rgb::new(0.2126, 0.7152, 0.0722))
}
