//! The inputs of light transport.

use crate::base::camera::ClipPlane;
use crate::scene::Scene;
use crate::world::SunAngles;
use std::sync::Arc;

/// Everything that decides the light. The eye height sets only the scale of what counts as near or small.
#[derive(Clone)]
pub struct Setup {
    pub scene: Scene,
    pub eye_height: f64,
    /// A position for the sun that overrides the world's own.
    pub sun: Option<SunAngles>,
    /// Light falls in where this cuts the scene open, as in a doll's house or a section.
    pub cut: Option<ClipPlane>,
    /// Whether every surface is as in a white model.
    pub is_white: bool,
}

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene.world, &other.scene.world)
            && self.scene.state.hidden == other.scene.state.hidden
            && self.is_white == other.is_white
            && (self.eye_height, self.sun, self.cut) == (other.eye_height, other.sun, other.cut)
    }
}
