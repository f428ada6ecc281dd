//! False colours that a picture lays over a scene. They are in sRGB, and no light changes them.

use super::state::Selections;
use crate::base::geometry::Vec3;
use std::sync::Arc;

/// Triangles that are no part of the scene.
pub struct Tint {
    pub color: [u8; 3],
    pub triangles: Vec<[Vec3; 3]>,
}

/// A colour through which some things of the scene still show.
#[derive(Clone)]
pub struct Highlight {
    pub color: [u8; 3],
    pub selections: Arc<Selections>,
}
