//! Exposure and tone mapping as the settings ask for them, and on the CPU for colours that are worked out once.

use super::exposure::LOCAL_ADAPTATION;
use crate::base::geometry::linear_to_srgb;
use crate::light::Rgb;
use crate::settings::Render;
use glam::Vec4;

/// Highlights roll off from here, in sRGB.
pub const KNEE: f32 = 0.72;
/// What is far too bright goes this share of the way to white.
pub const PALING: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Tone {
    pub adapts: bool,
    stops: f32,
}

impl Tone {
    pub fn of(settings: &Render) -> Self {
        Self { adapts: settings.adapt, stops: settings.exposure as f32 }
    }

    /// The white balance and the exposure, for an eye that has adapted by these stops.
    pub fn factors(&self, adapted: Option<Vec4>) -> (Rgb, f32) {
        let stops = adapted.filter(|_| self.adapts).unwrap_or_default();
        (Rgb::from_vec4(stops).exp2(), (stops.w + self.stops).exp2())
    }

    /// The sRGB colour of a matte surface. `real.glsl` and `sky.glsl` have the same formula.
    pub fn shown(&self, color: Rgb, light: Rgb, glow: Rgb, exposure: f32) -> Rgb {
        if !self.adapts {
            return ((color * light + glow) * exposure).min(Rgb::ONE).map(linear_to_srgb);
        }
        let local = exposure / (1.0 + LOCAL_ADAPTATION * exposure * light.y);
        let root =
            (color.map(linear_to_srgb).powf(2.0) * light * local + glow * exposure).map(f32::sqrt);
        let (room, peak) = (1.0 - KNEE, root.max_element().max(KNEE));
        let left = room / (peak - KNEE + room);
        (root * ((1.0 - room * left) / peak)).lerp(Rgb::ONE, PALING * (1.0 - left).powi(4))
    }
}
