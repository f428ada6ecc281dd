//! Instancing: a mesh is stored once, and each copy of it is a node with a transform.

use crate::base::Affine;
use crate::base::geometry::Bounds;
use crate::world::{Mesh, Tag, World};
use std::ops::Range;

pub const ALL_NODES: Range<u32> = 0..u32::MAX;
/// Fewer points than this are marks, and stand for no surface.
const FEWEST_IN_A_CLOUD: usize = 500;

/// Each has trees of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Triangles,
    /// Those of the triangles that may be translucent.
    Glass,
    Lines,
    Points,
}

impl Kind {
    pub(super) const ALL: [Self; 4] = [Self::Triangles, Self::Glass, Self::Lines, Self::Points];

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

    /// Its vertices, of which the last is repeated to make three, and its tag.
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
    /// From the mesh's offsets to the world, at time 0.
    pub at_rest: Affine,
}

impl Instance {
    /// Around it at rest, in the world.
    pub fn bounds(&self, world: &World) -> Bounds {
        self.at_rest.bounds(&world.meshes[self.mesh as usize].extent.bounds())
    }
}

pub fn is_cloud(mesh: &Mesh) -> bool {
    mesh.points.len() >= FEWEST_IN_A_CLOUD
}
