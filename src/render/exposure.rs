//! Automatic exposure, from the log-average luminance of the view, and grey-world white balance.

use crate::light::{AmbientCube, Rgb, Sky, SurfaceLight, ViewSample, luminance};
use glam::{FloatExt, Vec4};

/// The eye makes the light of a view about this bright. It goes only part of the way, so that a
/// dim room still looks dimmer than the open air.
const KEY: f32 = 1.2;
const ADAPTATION: f32 = 0.9;
/// It opens by at most the first of these stops at night, and the second by day.
const MOST_STOPS: [f32; 2] = [2.0, 5.7];
/// It is night where the sky gives less than the first of these shares of a day's light, and day above the second.
const DUSK: [f32; 2] = [0.03, 0.3];
/// A view is left darker by this share of the stops that daylight has lost, up to a limit, so that evening shows.
const GLOOM: f32 = 0.6;
const DEEPEST_GLOOM: f32 = 1.2;
/// A view that has this share of its light straight from lamps is lit by them, whatever the sky does.
const LAMPLIT: f32 = 0.3;
/// However strong the light is, a view is left no more than this many stops over the key.
const MOST_STOPS_OVER: f32 = 0.42;
/// Local tone mapping dims a place by its own light, so that its exposed irradiance stays under one over this.
pub const LOCAL_ADAPTATION: f32 = 0.22;
/// The exposure moves with this time constant in seconds, and has arrived within this many stops.
pub const ADAPTING_TIME: f32 = 0.3;
const ADAPTED: f32 = 0.01;

/// White balance removes this share of a colour cast: the first among lamps, and the second in daylight.
const BALANCING: [f32; 2] = [0.5, 0.7];
const MOST_BALANCED_STOPS: f32 = 0.4;

/// The eye adapts to the part of the view between these ranks of brightness.
const METERED: [f32; 2] = [0.35, 0.9];
/// Dark paint counts as less light, but only down to the second albedo, or it would look grey.
const USUAL_ALBEDO: f32 = 0.55;
const DARKEST_PAINT: f32 = 0.15;
/// Pale paint counts as less light too, by the root of this over its albedo, so that a white room looks white.
const PALE_PAINT: f32 = 0.5;
/// This irradiance is added before a logarithm or a division.
pub const DARKEST: f32 = 1e-6;

/// Runs from 0 by day to 1 at night.
pub fn night(sky: &Sky) -> f32 {
    ((DUSK[1] / sky.daytime()).ln() / (DUSK[1] / DUSK[0]).ln()).clamp(0.0, 1.0)
}

/// The luminance that a view is judged by, which leaves out its darkest corners and its windows.
/// `shown` gives the light that a point is drawn in, apart from the main sun. A view of nothing but a `mover` is judged by that.
pub fn meter(
    in_view: &[ViewSample],
    mover: Option<&AmbientCube>,
    sky: &Sky,
    shown: impl Fn(&SurfaceLight) -> Rgb,
) -> f32 {
    let metered = |ViewSample { light, moving_lamps, albedo, glow }: &ViewSample| {
        let all = shown(light) + sky.sunlight_on(light.normal) * light.sun + moving_lamps;
        luminance(all) * (albedo.max(DARKEST_PAINT) / USUAL_ALBEDO).min(PALE_PAINT / albedo).sqrt()
            + glow / USUAL_ALBEDO
    };
    let mut lights: Vec<f32> = in_view.iter().map(metered).collect();
    lights.sort_by(f32::total_cmp);
    let [first, last] = METERED.map(|rank| (rank * lights.len() as f32) as usize);
    let half_sun = sky.sun.map_or(Rgb::ZERO, |sun| sun.color / 2.0);
    match (lights.get(first..=last), mover) {
        (Some(middle), _) => {
            let logs: f32 = middle.iter().map(|light| (light + DARKEST).ln()).sum();
            (logs / middle.len() as f32).exp()
        }
        (None, Some(cube)) => luminance(cube.mean() + half_sun * cube.sun),
        (None, None) => luminance(sky.on_level_ground() + sky.ambient + half_sun),
    }
}

/// The stops that suit a view. See `EyeAdaptation::stops`.
pub fn suited(around: &AmbientCube, brightness: f32, sky: &Sky) -> Vec4 {
    let color = (around.mean() + f32::MIN_POSITIVE).log2();
    let by_sky = 1.0 - (around.direct / (luminance(around.mean()) + DARKEST) / LAMPLIT).min(1.0);
    // A sunlit view has no cast, though its shadows are blue.
    let share =
        BALANCING[0].lerp(BALANCING[1], by_sky * f32::from(sky.is_daylight)) * (1.0 - around.sun);
    let cast = ((color.element_sum() / 3.0 - color) * share)
        .map(|stops| stops.clamp(-MOST_BALANCED_STOPS, MOST_BALANCED_STOPS));
    let to_key = (KEY / brightness).log2();
    let gloom =
        (-GLOOM * sky.daytime().log2()).min(DEEPEST_GLOOM) * by_sky * f32::from(sky.is_daylight);
    let most = MOST_STOPS[1].lerp(MOST_STOPS[0], by_sky * night(sky));
    cast.extend((ADAPTATION * to_key - gloom).min(most).min(to_key + MOST_STOPS_OVER))
}

#[derive(Default)]
pub struct EyeAdaptation {
    /// The stops that white balance adds to red, green and blue, and then those of the exposure.
    pub stops: Option<Vec4>,
}

impl EyeAdaptation {
    /// Moves toward these stops, and returns whether there is further to go.
    pub fn adapt(&mut self, suited: Vec4, seconds: f32) -> bool {
        let left = self
            .stops
            .map_or(Vec4::ZERO, |stops| (stops - suited) * (-seconds / ADAPTING_TIME).exp());
        let is_adapting = left.abs().max_element() > ADAPTED;
        self.stops = Some(if is_adapting { suited + left } else { suited });
        is_adapting
    }
}
