//! Automatic exposure and white balance.

use super::lightmap::Lightmap;
use glam::Vec4;

/// The eye makes the light of a view about this bright. It goes only part of the way, so that a
/// dim room still looks dimmer than the open air.
const KEY: f32 = 1.2;
const ADAPTATION: f32 = 0.86;
const MOST_STOPS: f32 = 5.4;
/// However strong the light is, a view is left no more than this many stops over the key.
const MOST_STOPS_OVER: f32 = 0.6;
/// How much a place's own light dims it.
pub const LOCAL_ADAPTATION: f32 = 0.13;
/// In seconds, for the exposure to go most of its way, and the stops within which it has arrived.
const ADAPTING_TIME: f32 = 0.3;
const ADAPTED: f32 = 0.01;

/// The eye takes this share of the cast out of a room's light: among lamps, and in daylight.
const BALANCING: [f32; 2] = [0.5, 0.7];
const MOST_BALANCED_STOPS: f32 = 0.4;

#[derive(Default)]
pub struct EyeAdaptation {
    /// In stops: what it adds to red, to green and to blue, and to all three.
    pub stops: Option<Vec4>,
}

impl EyeAdaptation {
    /// Returns whether it has further to go.
    pub fn adapt(&mut self, map: &Lightmap, seconds: f32) -> bool {
        let (color, is_daylight) =
            ((map.around.mean() + f32::MIN_POSITIVE).log2(), map.beginning.sky.is_daylight);
        // A sunlit view has no cast, though its shadows are blue.
        let share = BALANCING[usize::from(is_daylight)] * (1.0 - map.around.sun);
        let cast = ((color.element_sum() / 3.0 - color) * share)
            .map(|stops| stops.clamp(-MOST_BALANCED_STOPS, MOST_BALANCED_STOPS));
        let to_key = (KEY / map.brightness).log2();
        let suited =
            cast.extend((ADAPTATION * to_key).min(MOST_STOPS).min(to_key + MOST_STOPS_OVER));
        let left = self
            .stops
            .map_or(Vec4::ZERO, |stops| (stops - suited) * (-seconds / ADAPTING_TIME).exp());
        let is_adapting = left.abs().max_element() > ADAPTED;
        self.stops = Some(if is_adapting { suited + left } else { suited });
        is_adapting
    }
}
