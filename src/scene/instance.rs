//! Instancing: a mesh is stored once, and each copy of it is a node with a transform.

use crate::base::Affine;
use crate::base::geometry::Bounds;
use crate::world::{Mesh, Tag, World};
use std::ops::Range;

pub const ALL_NODES: Range<u32> = 0..u32::MAX;
/// Fewer points than this are marks, and stand for no surface.
const FEWEST_IN_A_CLOUD: usize = 500;

/// A kind of primitive. Each kind has BVHs of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Triangles,
    /// The triangles that may be translucent.
    Glass,
    Lines,
    Points,
}

impl Kind {
    pub(super) const ALL: [Self; 4] = [Self::Triangles, Self::Glass, Self::Lines, Self::Points];

    /// Between them, these have each primitive once.
    pub const DISTINCT: [Self; 3] = [Self::Triangles, Self::Lines, Self::Points];

    pub fn count(self, mesh: &Mesh) -> usize {
        match self {
            Self::Triangles | Self::Glass => mesh.triangles.len(),
            Self::Lines => mesh.lines.len(),
            Self::Points => mesh.points.len(),
        }
    }

    pub fn corners(self) -> usize {
        match self {
            Self::Triangles | Self::Glass => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }

    /// Returns a primitive's vertices and its tag. The last vertex is repeated to make three.
    #[inline(always)]
    pub fn primitive(self, mesh: &Mesh, index: u32) -> ([u32; 3], Tag) {
        let at = index as usize;
        match self {
            Self::Triangles | Self::Glass => (mesh.triangles.corners[at], mesh.triangles.tags[at]),
            Self::Lines => ([0, 1, 1].map(|end| mesh.lines.corners[at][end]), mesh.lines.tags[at]),
            Self::Points => ([mesh.points.get(index).0; 3], mesh.points.get(index).1),
        }
    }
}

/// A node that has a mesh.
pub struct Instance {
    pub node: u32,
    pub mesh: u32,
    /// The transform from the mesh's offsets to the world, at time 0.
    pub at_rest: Affine,
}

impl Instance {
    /// Bounds the instance in the world, at time 0.
    pub fn bounds(&self, world: &World) -> Bounds {
        self.at_rest.bounds(&world.meshes[self.mesh as usize].extent.bounds())
    }
}

pub fn is_cloud(mesh: &Mesh) -> bool {
    mesh.points.len() >= FEWEST_IN_A_CLOUD
}
