//! What the faces of a shape or a cut look like.

use crate::base::geometry::{Bounds, UP, Vec3, unit};
use crate::world::ShapeId;
use cgmath::InnerSpace;
use std::sync::Arc;

/// The cosine of 60°, less a hair. A face that slopes less looks up or down, so a pitched roof does.
const LEVEL_ENOUGH: f64 = 0.4999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Tile(f64),
    Fit,
}

impl Default for Mapping {
    fn default() -> Self {
        Self::Tile(1.0)
    }
}

impl Mapping {
    /// S and T on a plane, upright and unmirrored from its front. `FIT` spans the points of `frame`.
    pub fn on_plane(self, normal: Vec3, frame: &[Vec3]) -> impl Fn(Vec3) -> [f32; 2] + use<> {
        let right = unit(UP.cross(normal)).unwrap_or(Vec3::unit_x());
        let project =
            move |point: Vec3| Vec3::new(point.dot(right), point.dot(normal.cross(right)), 0.0);
        let (start, span) = match self {
            // Dropping whole tiles changes nothing, and keeps f32 precise far from the origin.
            Self::Tile(size) => {
                (project(frame[0]).map(|at| (at / size).floor() * size), Vec3::new(size, size, 1.0))
            }
            Self::Fit => {
                let frame = Bounds::around(frame.iter().copied().map(project));
                (frame.min, frame.size().map(|side| side.max(1e-12)))
            }
        };
        move |point| [0, 1].map(|axis| ((project(point) - start)[axis] / span[axis]) as f32)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Coat {
    pub material: u32,
    pub mapping: Mapping,
}

#[derive(Clone, Copy, Debug)]
pub struct Coats {
    pub side: Coat,
    pub floor: Coat,
    pub ceiling: Coat,
}

/// Which way a face looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facing {
    Side,
    Floor,
    Ceiling,
}

impl Facing {
    pub fn of(normal: Vec3) -> Self {
        match normal.y {
            LEVEL_ENOUGH.. => Self::Floor,
            y if y <= -LEVEL_ENOUGH => Self::Ceiling,
            _ => Self::Side,
        }
    }
}

impl Coats {
    pub(super) fn facing(&self, normal: Vec3) -> Coat {
        [self.side, self.floor, self.ceiling][Facing::of(normal) as usize]
    }
}

/// The state in force at a statement.
#[derive(Clone, Debug)]
pub struct Finish {
    pub coats: Coats,
    pub solid: bool,
    pub id: ShapeId,
    /// See `Part::values`.
    pub values: Option<Arc<str>>,
}
