//! What a caller asks to have drawn.

use crate::base::camera::View;
use crate::base::geometry::Vec3;
use crate::scene::{Highlight, Scene, Tint};
use crate::settings::Style;

/// What a frame shows, and how.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub style: &'a Style,
    pub highlights: &'a [Highlight],
    /// Triangles that close what a clip plane has cut open.
    pub caps: &'a [[Vec3; 3]],
    /// False colours that lie on the floor.
    pub tints: &'a [Tint],
    /// Triangles that are seen through, such as those of what has been removed.
    pub ghosts: &'a [&'a Tint],
    /// Whether it is a picture on its own, which is worth a ray for each pixel, and in which a half-faded door would be a ghost.
    pub is_still: bool,
    /// Whether it is one side of a panorama, and so must be lit as the others are.
    pub is_panoramic: bool,
}

impl<'a> Shot<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, style: &'a Style) -> Self {
        Self {
            scene,
            view,
            style,
            highlights: &[],
            caps: &[],
            tints: &[],
            ghosts: &[],
            is_still: false,
            is_panoramic: false,
        }
    }

    pub fn still(self) -> Self {
        Self { is_still: true, ..self }
    }
}
