//! Gains that keep a dark scan and a deep X-ray readable. They depend on the world alone, so they do not change as you move.

use crate::base::geometry::{linear_to_srgb, median, spread_directions};
use crate::light::{Paint, Rgb, luminance};
use crate::scene::{ALL_NODES, Kind, Ray, Scene};
use glam::{Vec2, Vec4};
use std::cell::Cell;

const COLOR_SAMPLES: u64 = 1000;
/// A scan whose median sRGB level is below this is lifted to it, by a gain of at most the second.
const READABLE: f32 = 0.36;
const MOST_LIFT: f32 = 12.0;
const XRAYS: usize = 64;
/// An X-ray has its full strength through this many layers. It is weaker through more, down to what a byte can add up.
const USUAL_LAYERS: f32 = 5.0;
const FAINTEST_XRAY: f32 = 0.2;

/// The gain `g` of the curve `g c / (1 + (g - 1) c)`, which lifts shadows and keeps white (Schlick, 1994). It is 1 for none.
pub fn for_scan(scene: &Scene) -> f32 {
    let of_triangle = |(instance, triangle)| {
        Paint::of(scene, instance, triangle).own_color(Vec2::splat(1.0 / 3.0))
    };
    let of_point = |(instance, point)| {
        let mesh = scene.mesh(instance);
        Vec4::from(mesh.color(mesh.points.get(point).0))
    };
    let colors: Vec<Vec4> = match scene.is_mostly_points() {
        true => scene
            .samples(&ALL_NODES, Kind::Points, COLOR_SAMPLES)
            .into_iter()
            .map(of_point)
            .collect(),
        false => scene
            .samples(&ALL_NODES, Kind::Triangles, COLOR_SAMPLES)
            .into_iter()
            .map(of_triangle)
            .collect(),
    };
    let level = median(
        colors.into_iter().map(|color| linear_to_srgb(luminance(Rgb::from_vec4(color))).into()),
    );
    let odds = |level: f32| level / (1.0 - level).max(f32::EPSILON);
    level.map_or(1.0, |level| (odds(READABLE) / odds(level as f32)).clamp(1.0, MOST_LIFT))
}

/// The share of its full strength that each layer of an X-ray has.
pub fn for_xray(scene: &Scene) -> f32 {
    let most = USUAL_LAYERS / FAINTEST_XRAY;
    let layers = |way| {
        let (count, from) = (Cell::new(0.0), scene.bulk.centre() - way * scene.bulk.diagonal());
        scene.nearest_where(Ray::endless(from, way), |_| count.replace(count.get() + 1.0) >= most);
        f64::from(count.get())
    };
    median(spread_directions(XRAYS).map(layers))
        .map_or(1.0, |layers| (USUAL_LAYERS / layers as f32).clamp(FAINTEST_XRAY, 1.0))
}
