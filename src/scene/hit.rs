//! Defines a ray, what may stop it, and what it meets.

use crate::base::geometry::Vec3;
use crate::world::Face;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub from: Vec3,
    /// The direction has a length of 1.
    pub direction: Vec3,
    pub reach: f64,
}

impl Ray {
    pub fn new(from: Vec3, direction: Vec3, reach: f64) -> Self {
        Self { from, direction, reach }
    }

    pub fn endless(from: Vec3, direction: Vec3) -> Self {
        Self::new(from, direction, f64::INFINITY)
    }
}

/// What stops a ray. Nothing that is hidden does. The skin of a cloud is solid and opaque, and is not drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mask {
    /// What stops the walker.
    Solid,
    /// Every side that is drawn.
    Drawn,
    /// What stands still and cannot be seen through.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub instance: u32,
    pub triangle: u32,
    pub face: Face,
    pub distance: f64,
    pub point: Vec3,
    /// The normal of the side that faces the ray.
    pub normal: Vec3,
    /// Whether the ray met the clockwise side.
    pub from_behind: bool,
}
