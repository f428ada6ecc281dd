//! Baked light as it is drawn: a lightmap with its fill, and the exposure that suits each eye, whichever way it faces.
//! Nothing here touches OpenGL.

use super::atlas::{Texel, encode};
use super::exposure;
use super::fill::Fill;
use crate::base::camera::Pose;
use crate::base::geometry::{Vec3, ZERO, narrow};
use crate::light::bake::Solution;
use crate::light::{AmbientCube, EnvironmentMap, Rgb, Sky, SurfaceLight, ViewSample};
use cgmath::MetricSpace;
use glam::{FloatExt, UVec2, Vec2, Vec3A, Vec4};

/// An eye is metered facing this many ways, evenly spaced from a yaw of 0.
pub const HEADINGS: usize = 8;
/// The cosine of half the width of a view.
const IN_VIEW: f32 = 0.68;

/// What an eye has adapted to, facing one way.
#[derive(Clone, Copy)]
pub struct Metered {
    /// See `EyeAdaptation::stops`.
    pub stops: Vec4,
    /// The light that is typical of the view, which glass is drawn in.
    pub around: AmbientCube,
}

pub struct Outlook {
    pub eye: Vec3,
    pub headings: [Metered; HEADINGS],
    /// The index of the environment map that serves here, if there are any.
    pub environment_map: Option<usize>,
}

pub struct BakedLight {
    pub sky: Sky,
    pub adapts: bool,
    /// The lightmap's width and height.
    pub size: [u32; 2],
    pub texels: Vec<Texel>,
    /// A square table with the middles of each sheet's first and last texels, as shares of the lightmap.
    pub sheets: Vec<[f32; 4]>,
    /// The light of each instance that moves.
    pub movers: Vec<(u32, AmbientCube)>,
    pub outlooks: Vec<Outlook>,
    pub environment_maps: Vec<EnvironmentMap>,
}

/// Adds what drawing adds to the light that a bake has found.
pub struct Finisher<'a> {
    pub solution: &'a Solution,
    pub sky: Sky,
    fill: Fill,
}

impl<'a> Finisher<'a> {
    pub fn new(solution: &'a Solution, sky: Sky, adapts: bool) -> Self {
        Self { solution, sky, fill: Fill::new(sky, adapts) }
    }

    /// The sun's visibility is stored times its cosine, so that a matte pixel needs no normal.
    pub fn texel(&self, light: &SurfaceLight) -> Texel {
        let cosine = self.sky.sun.map_or(0.0, |sun| sun.toward.dot(light.normal).max(0.0));
        encode(self.fill.shown(light), light.sun * cosine)
    }

    /// All the irradiance that a point is drawn in.
    pub fn irradiance(&self, light: &SurfaceLight) -> Rgb {
        self.fill.shown(light) + self.sky.sunlight_on(light.normal) * light.sun
    }

    pub fn movers(&self) -> Vec<(u32, AmbientCube)> {
        let movers = self.solution.movers().into_iter();
        movers.map(|(instance, cube)| (instance, self.fill.added_to_cube(cube))).collect()
    }

    pub fn environment_map(&self, origin: Vec3) -> EnvironmentMap {
        self.fill.environment_map(origin, self.solution.surroundings(origin))
    }

    pub fn headings(&self, eye: usize) -> [Metered; HEADINGS] {
        let all = self.solution.view(eye);
        std::array::from_fn(|heading| {
            let yaw = 360.0 * heading as f64 / HEADINGS as f64;
            let ahead = Vec3A::from(narrow(Pose { eye: ZERO, yaw, pitch: 0.0 }.forward()));
            let in_view =
                all.iter().filter(|(way, _)| way.with_y(0.0).normalize().dot(ahead) > IN_VIEW);
            let seen: Vec<ViewSample> = in_view.map(|&(_, sample)| sample).collect();
            let around = self.fill.typical(seen.iter().map(|sample| &sample.light));
            let brightness = exposure::meter(&seen, None, &self.sky, |it| self.fill.shown(it));
            Metered { stops: exposure::suited(&around, brightness, &self.sky), around }
        })
    }
}

impl BakedLight {
    /// The second S and T of a vertex, for a table this wide. Their whole parts are its sheet's place in the table.
    /// Their fractions run from a quarter at the sheet's first texel to three quarters at its last.
    pub fn second_uv(sheet: u32, shares: Vec2, width: u32) -> [f32; 2] {
        (UVec2::new(sheet % width, sheet / width).as_vec2() + 0.25 + 0.5 * shares).into()
    }

    pub fn nearest_outlook(&self, eye: Vec3) -> &Outlook {
        let nearest = self.outlooks.iter().min_by_key(|it| it.eye.distance2(eye).to_bits());
        nearest.expect("a bake has an eye")
    }
}

impl Outlook {
    pub fn toward(&self, yaw: f64) -> Metered {
        let heading = (yaw.rem_euclid(360.0) / 360.0 * HEADINGS as f64) as f32;
        let [from, to] = [0, 1].map(|next| self.headings[(heading as usize + next) % HEADINGS]);
        let share = heading.fract();
        let around = AmbientCube {
            sides: std::array::from_fn(|at| from.around.sides[at].lerp(to.around.sides[at], share)),
            sun: from.around.sun.lerp(to.around.sun, share),
            ..from.around
        };
        Metered { stops: from.stops.lerp(to.stops, share), around }
    }
}
