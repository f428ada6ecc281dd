//! What holds for the whole world. Loading settles it, so that nothing later need ask what kind of
//! file the world came from.

use crate::base::camera::Pose;

pub const TEXT_EYE_HEIGHT: f64 = 0.4;
pub const MODEL_EYE_HEIGHT: f64 = 1.6;

/// Where the walker's feet begin.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Start {
    pub feet: [f64; 3],
    pub yaw: f64,
    pub pitch: f64,
    #[serde(skip)]
    pub line: u32,
}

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
    /// Places to start, if one is at about eye height.
    pub cameras: Vec<Pose>,
    /// Whether the world was built around a walker at x = z = 0, as the tutorials' are.
    pub starts_at_origin: bool,
    /// Whether the back of a face is the inside of something. Faces typed by hand are wound any way.
    pub faces_point_outward: bool,
    pub lighting: Lighting,
    /// sRGB.
    pub background: [f32; 3],
    /// The distances at which it begins and is complete.
    pub fog: Option<[f64; 2]>,
}
