//! The range of sizes that points are drawn at.

use crate::scene::Scene;

/// This many of the smallest points, or of the largest, make up a picture's height.
const SMALLEST_A_HEIGHT: u32 = 300;
const LARGEST_A_HEIGHT: u32 = 24;

/// The smallest and the largest width of a point, in pixels.
#[derive(Clone, Copy)]
pub struct PointSizes {
    pub least: u32,
    pub most: u32,
}

impl PointSizes {
    /// The pixels that a point or a line may cover beyond its vertices, with two to spare.
    pub fn reach(&self) -> f64 {
        f64::from(self.most) / 2.0 + 2.0
    }

    pub fn new([_, height]: [u32; 2], scene: &Scene) -> Self {
        let least = ((height + SMALLEST_A_HEIGHT / 2) / SMALLEST_A_HEIGHT).max(2);
        Self {
            least,
            most: if scene.has_cloud() { least.max(height / LARGEST_A_HEIGHT) } else { least },
        }
    }
}
