//! A loaded world, as plain data. What is drawn and what stops the walker both come from here.

mod material;
mod mesh;
pub mod polygon;

pub use material::*;
pub use mesh::*;

use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{Bounds, Mat4, Vec3, rotation};
use cgmath::One;
use std::path::Path;
use std::sync::Arc;

pub const TEXT_EYE_HEIGHT: f64 = 0.4;
pub const MODEL_EYE_HEIGHT: f64 = 1.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// Vertex lines of a text world. Each polygon is a shape of its own.
    Written,
    /// Faces of the closed shape on this line of a text world, wound to face outwards.
    Closed(u32),
    /// Faces of this group of an imported model.
    Imported(u32),
}

/// What a run of primitives shares.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: PartKind,
    pub material: u32,
    pub solid: bool,
    pub name: Option<Arc<str>>,
    pub placement: u32,
}

/// One drawn copy of a file, an object or a model's node. The first is the world itself.
#[derive(Clone, Debug)]
pub struct Placement {
    pub file: Arc<Path>,
    pub parent: Option<u32>,
    /// Of the `PLACE` statement in the parent's file, or 0.
    pub line: u32,
    pub name: Option<Arc<str>>,
}

/// Names the thing that `hide` takes away: one shape, polygon, node or group of one placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId {
    pub placement: u32,
    pub number: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Spin {
    pub parent: usize,
    /// From the centre of the spin to the parent piece.
    pub mount: Mat4,
    pub turn: [f64; 3],
    pub degrees_a_second: [f64; 3],
}

/// Everything that moves as one. The first piece of a world is all that stands still.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub mesh: Mesh,
    pub lights: Vec<Light>,
    pub spin: Option<Spin>,
}

/// A solid `STAIRS` statement as placed.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub placement: u32,
    pub line: u32,
    pub steps: u32,
    /// From one tread to the next, straight up before any placement turns it.
    pub riser: Vec3,
}

#[derive(Clone, Debug)]
pub struct World {
    /// A piece comes after its parent.
    pub pieces: Vec<Piece>,
    pub parts: Vec<Part>,
    pub placements: Vec<Placement>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub environment: Environment,
    /// Whether a model was opened directly, rather than a text world.
    pub imported: bool,
    pub cameras: Vec<Pose>,
    pub flights: Vec<Flight>,
    /// Warnings for `check` about statements that left no trace in the world.
    pub idle_statements: Vec<Diagnostic>,
    /// At time 0.
    pub bounds: Bounds,
}

impl World {
    pub fn path(&self) -> &Path {
        &self.placements[0].file
    }

    pub fn eye_height(&self) -> f64 {
        let default = if self.imported { MODEL_EYE_HEIGHT } else { TEXT_EYE_HEIGHT };
        self.environment.eye_height.unwrap_or(default)
    }

    /// Whether this is a GLB that `convert` made from a text world, whose ways it keeps.
    pub fn was_text(&self) -> bool {
        self.imported && self.environment.eye_height.is_some()
    }

    /// Whether this is a model from elsewhere, which has to be given lighting, a start and a size.
    pub fn is_foreign(&self) -> bool {
        self.imported && !self.was_text()
    }

    pub fn is_lit(&self) -> bool {
        self.is_foreign() || self.has_own_lighting()
    }

    pub fn has_own_lighting(&self) -> bool {
        self.environment.ambient.is_some()
            || self.pieces.iter().any(|piece| !piece.lights.is_empty())
    }

    pub fn spins(&self) -> bool {
        self.pieces.len() > 1
    }

    pub fn count(&self, in_mesh: impl Fn(&Mesh) -> usize) -> u64 {
        self.pieces.iter().map(|piece| in_mesh(&piece.mesh) as u64).sum()
    }

    pub fn triangle_count(&self) -> u64 {
        self.count(|mesh| mesh.triangles.len())
    }

    #[inline]
    pub fn part(&self, tag: Tag) -> &Part {
        &self.parts[tag.part as usize]
    }

    pub fn material(&self, tag: Tag) -> &Material {
        &self.materials[self.part(tag).material as usize]
    }

    pub fn shape(&self, tag: Tag) -> ShapeId {
        let part = self.part(tag);
        let number = match part.kind {
            PartKind::Written => tag.line,
            PartKind::Closed(number) | PartKind::Imported(number) => number,
        };
        ShapeId { placement: part.placement, number }
    }

    pub fn place(&self, placement: u32, line: u32) -> Place {
        Place::line(&self.placements[placement as usize].file, line)
    }

    pub fn place_of(&self, tag: Tag) -> Place {
        self.place(self.part(tag).placement, tag.line)
    }

    /// The name of the group, node or object that a primitive belongs to.
    pub fn name_of(&self, tag: Tag) -> Option<&str> {
        let part = self.part(tag);
        part.name.as_deref().or(self.placements[part.placement as usize].name.as_deref())
    }

    /// The `PLACE` lines that led to a placement, innermost first.
    pub fn placed_by(&self, placement: u32) -> Vec<Place> {
        let mut chain = Vec::new();
        let mut inner = &self.placements[placement as usize];
        while let Some(parent) = inner.parent {
            chain.extend((inner.line > 0).then(|| self.place(parent, inner.line)));
            inner = &self.placements[parent as usize];
        }
        chain
    }

    /// From each piece to the world, at this time.
    pub fn piece_transforms(&self, seconds: f64) -> Vec<Mat4> {
        let mut transforms: Vec<Mat4> = Vec::with_capacity(self.pieces.len());
        for piece in &self.pieces {
            transforms.push(piece.spin.map_or(Mat4::one(), |spin| {
                let angle = |axis: usize| spin.turn[axis] + spin.degrees_a_second[axis] * seconds;
                transforms[spin.parent] * spin.mount * rotation([0, 1, 2].map(angle))
            }));
        }
        transforms
    }
}
