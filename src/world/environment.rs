//! Holds the settings of the whole world. Loading settles them, so that nothing later need ask what kind of file
//! the world came from.

use super::site::Site;
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::geometry::{Vec3, ZERO, linear_to_srgb};

pub const TEXT_EYE_HEIGHT: f64 = 0.4;
pub const MODEL_EYE_HEIGHT: f64 = 1.6;
/// The eye heights of people in metres, from a child to a tall adult.
pub const HUMAN_EYE_HEIGHTS: std::ops::RangeInclusive<f64> = 0.8..=2.2;

/// Where the walker's feet begin.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Start {
    pub feet: [f64; 3],
    pub yaw: f64,
    pub pitch: f64,
    #[serde(skip)]
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LightKind {
    /// Surfaces show their own colour.
    None,
    /// Light is as in the lessons: there are no shadows, and nothing adapts.
    Simple,
    Real,
}

impl Named for LightKind {
    const NAMES: &[(Self, &str)] =
        &[(Self::Real, "real"), (Self::Simple, "simple"), (Self::None, "none")];
}

/// The yaw and the pitch at which one would face the sun.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SunAngles {
    pub yaw: f64,
    pub height: f64,
}

impl SunAngles {
    /// Over the left shoulder of someone who faces -Z, and low enough to come in at windows.
    pub const USUAL: Self = Self { yaw: 140.0, height: 36.0 };

    pub fn toward(self) -> Vec3 {
        Pose { eye: ZERO, yaw: self.yaw, pitch: self.height }.forward()
    }
}

/// How the world is lit in simple light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lighting {
    /// Surfaces show their own colour.
    None,
    /// The world's own lights, and this much from all sides.
    Own { ambient: [f32; 3] },
    /// Shading by the way that a surface faces, for a model that was not lit for walking. Any lights
    /// of its own are added.
    Default,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    pub eye_height: f64,
    pub start: Option<Start>,
    /// The file's cameras. One that is at about eye height is a place to start.
    pub cameras: Vec<Pose>,
    /// Whether a modelling program made the world, and not someone typing. Writers keep this, and the
    /// policies that follow from it have names of their own below.
    pub is_modelled: bool,
    /// Whether the back of a face is the inside of something. Faces typed by hand are wound any way.
    pub faces_point_outward: bool,
    pub lighting: Lighting,
    /// The kind of light to use unless the user chooses another.
    pub light_kind: LightKind,
    /// Whether it is a point cloud or a photographed mesh, whose light is in its colours, or is built in one.
    pub is_scan: bool,
    /// The nodes of each cloud, and of each mesh that a scanner made, even where a text world places it.
    pub scans: Vec<std::ops::Range<u32>>,
    /// Whether `convert --bake` painted its light into its colours. It is then no scan, and is not brightened.
    pub is_baked: bool,
    /// The sky's linear colour, which is the same in every direction.
    pub sky: Option<[f32; 3]>,
    pub daylight: Option<SunAngles>,
    pub site: Site,
    /// An sRGB colour that shows in place of any sky.
    pub background: Option<[f32; 3]>,
    /// The distances at which fog begins and is complete.
    pub fog: Option<[f64; 2]>,
}

impl Environment {
    /// A typed world is built around a walker at x = z = 0, as the tutorials' are.
    pub fn starts_at_origin(&self) -> bool {
        !self.is_modelled && !self.is_scan
    }

    /// A model of a building seldom has the land around it, so it is given an unseen ground.
    pub fn lacks_ground(&self) -> bool {
        self.is_modelled || self.is_scan
    }

    /// A model's colourless lines are the edges of its faces, and are drawn dark.
    pub fn lines_are_outlines(&self) -> bool {
        self.is_modelled
    }

    /// What is behind everything when light is not real, in sRGB.
    pub fn plain_background(&self) -> [f32; 3] {
        const PALE_BLUE: [f32; 3] = [0.68, 0.78, 0.9];
        const PALE_GREY: [f32; 3] = [0.8, 0.83, 0.87];
        let sky = self.sky.map(|sky| sky.map(|light| linear_to_srgb(light.min(1.0))));
        let is_stated = (!self.is_modelled || self.is_baked) && self.daylight.is_some();
        let usual = if self.is_scan {
            PALE_GREY
        } else if is_stated {
            PALE_BLUE
        } else {
            [0.0; 3]
        };
        self.background.or(sky).unwrap_or(usual)
    }

    pub fn is_lit(&self) -> bool {
        self.lighting != Lighting::None || self.light_kind == LightKind::Real
    }
}

/// The length of a metre. Where the eye height is not a person's, it counts as 1.6 m.
pub fn metre(eye_height: f64) -> f64 {
    if HUMAN_EYE_HEIGHTS.contains(&eye_height) { 1.0 } else { eye_height / MODEL_EYE_HEIGHT }
}

/// Names the unit of lengths. With an eye at a person's height, a unit is a metre.
pub fn unit_name(eye_height: f64) -> &'static str {
    if HUMAN_EYE_HEIGHTS.contains(&eye_height) { "m" } else { "units" }
}
