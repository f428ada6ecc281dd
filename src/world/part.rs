//! Defines the parts of a mesh, which say what each primitive belongs to.

use crate::base::geometry::Vec3;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// Vertex lines of a text world. Each polygon is a shape of its own.
    Written,
    /// Faces of this closed shape of a text world, wound to face outwards.
    Closed(ShapeId),
    /// Faces that a cut left on such a shape.
    Cut { shape: ShapeId, cut: ShapeId },
    /// Faces of this group of a model.
    Group(u32),
    /// Faces of a model that has no groups, so only their joins tell one thing from another.
    Ungrouped,
}

/// Counts the shapes and cuts of one mesh in the order they were made, and says where each is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId {
    pub number: u32,
    pub line: u32,
}

impl PartKind {
    pub fn closed_shape(self) -> Option<ShapeId> {
        match self {
            Self::Closed(shape) | Self::Cut { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// Whether a modelling program made the faces, rather than someone typing.
    pub fn is_modelled(self) -> bool {
        matches!(self, Self::Group(_) | Self::Ungrouped)
    }
}

/// What a run of primitives shares.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: PartKind,
    pub material: u32,
    pub solid: bool,
    pub name: Option<Arc<str>>,
    /// The names in force inside a `REPEAT` or an object, as in `i = 3, w = 1.2`.
    pub values: Option<Arc<str>>,
}

/// A solid `STAIRS`, `SPIRAL` or `RAMP`.
#[derive(Clone, Debug)]
pub struct Flight {
    pub line: u32,
    pub values: Option<Arc<str>>,
    /// Lines to climb it by, from its foot to its top.
    pub lanes: [Vec<Vec3>; 3],
    /// A ramp has 0 steps.
    pub steps: u32,
    /// The height from one tread to the next.
    pub rise: f64,
}
