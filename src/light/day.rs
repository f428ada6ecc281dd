//! The colours of the sun and the sky through a clear day, by the sun's height. They are chosen by eye.

use super::color::{Rgb, luminance};

/// The horizon's share of what falls on level ground, given the curve in `Gradient::at`.
const HORIZON_SHARE: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gradient {
    pub zenith: Rgb,
    pub horizon: Rgb,
}

impl Gradient {
    const fn new([zenith, horizon]: [[f32; 3]; 2]) -> Self {
        Self { zenith: Rgb::from_array(zenith), horizon: Rgb::from_array(horizon) }
    }

    /// `sky.glsl` has the same curve.
    pub(super) fn at(&self, height: f32) -> Rgb {
        self.zenith.lerp(self.horizon, (1.0 - height).powi(3))
    }

    /// As a white model shows it, which is a little brighter than the model.
    pub(super) fn paled(self) -> Self {
        const BRIGHTER: f32 = 1.6;
        Self { zenith: self.zenith * BRIGHTER, horizon: self.horizon * BRIGHTER }
    }

    pub(super) fn on_level_ground(&self) -> Rgb {
        self.zenith.lerp(self.horizon, HORIZON_SHARE)
    }
}

#[derive(Clone, Copy)]
pub struct Day {
    /// The sun's height, in degrees.
    height: f32,
    pub sunlight: Rgb,
    /// The sky lights the world with less blue than it shows, as the eye discounts it.
    pub lighting: Gradient,
    pub shown: Gradient,
}

const fn day(
    height: f32,
    sunlight: [f32; 3],
    lighting: [[f32; 3]; 2],
    shown: [[f32; 3]; 2],
) -> Day {
    Day {
        height,
        sunlight: Rgb::from_array(sunlight),
        lighting: Gradient::new(lighting),
        shown: Gradient::new(shown),
    }
}

const SUNSET: [f32; 3] = [0.5, 0.13, 0.025];
/// From night, through dusk and sunset, to a high sun.
#[rustfmt::skip]
const COURSE: [Day; 7] = [
    day(-15.0, SUNSET, [[0.0011, 0.0013, 0.0019], [0.0016, 0.0018, 0.0024]], [[0.0004, 0.0006, 0.0013], [0.0016, 0.002, 0.003]]),
    day(-8.0, SUNSET, [[0.0028, 0.0036, 0.0062], [0.006, 0.006, 0.009]], [[0.0014, 0.0024, 0.007], [0.012, 0.012, 0.02]]),
    day(-4.0, SUNSET, [[0.014, 0.018, 0.032], [0.045, 0.036, 0.04]], [[0.009, 0.018, 0.052], [0.12, 0.08, 0.075]]),
    day(0.0, SUNSET, [[0.08, 0.09, 0.125], [0.24, 0.18, 0.15]], [[0.04, 0.08, 0.19], [0.52, 0.31, 0.19]]),
    day(6.0, [1.6, 0.86, 0.34], [[0.27, 0.29, 0.36], [0.62, 0.54, 0.47]], [[0.1, 0.22, 0.52], [0.92, 0.76, 0.62]]),
    day(15.0, [2.3, 1.75, 1.15], [[0.5, 0.54, 0.65], [0.95, 0.92, 0.91]], [[0.19, 0.46, 1.05], [1.2, 1.27, 1.35]]),
    day(30.0, [2.6, 2.4, 2.1], [[0.76, 0.83, 0.98], [1.3, 1.33, 1.4]], [[0.3, 0.72, 1.6], [1.45, 1.72, 2.0]]),
];
pub const FULL_DAY: Day = COURSE[COURSE.len() - 1];

impl Day {
    /// Light falls by a steady ratio as the sun sinks, so it is interpolated in its logarithm.
    pub fn with_sun_at(height: f32) -> Self {
        let pair = COURSE.array_windows().find(|[_, high]| height < high.height);
        let Some([low, high]) = pair else { return FULL_DAY };
        let share = ((height - low.height) / (high.height - low.height)).max(0.0);
        let mix = |low: Rgb, high: Rgb| low * (high / low).powf(share);
        let between = |low: Gradient, high: Gradient| Gradient {
            zenith: mix(low.zenith, high.zenith),
            horizon: mix(low.horizon, high.horizon),
        };
        let (lighting, shown) =
            (between(low.lighting, high.lighting), between(low.shown, high.shown));
        Self { height, sunlight: mix(low.sunlight, high.sunlight), lighting, shown }
    }

    /// The light of its sky, as a share of that under a high sun.
    pub fn strength(&self) -> f32 {
        luminance(self.lighting.on_level_ground()) / luminance(FULL_DAY.lighting.on_level_ground())
    }
}
