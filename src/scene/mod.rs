//! A world with trees over its triangles, and the questions that those answer.

mod capsule;
mod rays;
mod solids;

pub use capsule::{Capsule, Contact};
pub use rays::Hit;
pub use solids::Solids;

use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::{Extent, Tree};
use crate::world::{Mesh, ShapeId, Tag, World};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

/// The cosine of 50°, the steepest slope that can be walked, less a hair for rounding.
pub const FLOOR_NORMAL_Y: f64 = 0.6427;

/// Cheap to clone: only the hidden shapes are each clone's own.
#[derive(Clone)]
pub struct Scene {
    pub world: Arc<World>,
    /// One for each piece, over positions relative to its mesh's origin.
    pub trees: Arc<[Tree]>,
    pub hidden: BTreeSet<ShapeId>,
    solids: Arc<OnceLock<solids::Solids>>,
}

#[inline(always)]
pub fn triangle_extent(mesh: &Mesh, triangle: u32) -> Extent {
    let [a, b, c] = mesh.triangles.corners[triangle as usize];
    let corner = |vertex: u32| Extent::point(mesh.positions[vertex as usize]);
    corner(a).union(corner(b)).union(corner(c))
}

impl Scene {
    pub fn new(world: World) -> Self {
        let trees = world.pieces.par_iter().map(|piece| {
            Tree::build(piece.mesh.triangles.len(), |triangle| {
                triangle_extent(&piece.mesh, triangle)
            })
        });
        Self {
            trees: trees.collect::<Vec<_>>().into(),
            world: Arc::new(world),
            hidden: BTreeSet::new(),
            solids: Arc::default(),
        }
    }

    #[inline]
    pub fn is_shown(&self, tag: Tag) -> bool {
        self.hidden.is_empty() || !self.hidden.contains(&self.world.shape(tag))
    }

    #[inline]
    pub fn is_solid(&self, tag: Tag) -> bool {
        self.world.part(tag).solid && self.is_shown(tag)
    }

    /// The height of the unseen ground that keeps anyone from falling for ever.
    pub fn lowest(&self) -> f64 {
        self.world.bounds.min.y
    }

    fn for_solid_triangles(&self, region: Bounds, mut visit: impl FnMut([Vec3; 3])) {
        let mesh = &self.world.pieces[0].mesh;
        let region = Extent::holding(region.moved(-mesh.origin));
        self.trees[0].near(&region, &mut |triangle| {
            if triangle_extent(mesh, triangle).touches(&region)
                && self.is_solid(mesh.triangles.tags[triangle as usize])
            {
                visit(mesh.triangle(triangle));
            }
        });
    }
}

fn to_parry(vector: Vec3) -> parry3d_f64::math::Vector {
    parry3d_f64::math::Vector::new(vector.x, vector.y, vector.z)
}

fn from_parry(vector: parry3d_f64::math::Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}
