//! The doors of a scene, with a BVH to find those near a place.

use crate::base::geometry::{Bounds, UP, Vec3};
use crate::base::tree::Tree;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::OnceLock;

pub struct Door {
    /// Bounds the door when it is shut.
    pub bounds: Bounds,
    pub instances: Vec<u32>,
    pub leaf: Option<Leaf>,
    /// `Scene::aperture` measures this when it is first needed.
    pub aperture: OnceLock<Option<Aperture>>,
}

/// A model's door in its own axes: X runs along the wall, Y up, and Z through the doorway.
pub struct Aperture {
    pub origin: Vec3,
    pub along: Vec3,
    pub through: Vec3,
    /// Bounds the door with its frame.
    pub outer: Bounds,
    /// The X of each side of the way that the frame and the open leaf leave clear.
    pub clear: [f64; 2],
    /// The Y of the underside of the frame's head.
    pub head: f64,
}

impl Aperture {
    pub fn point(&self, x: f64, y: f64, z: f64) -> Vec3 {
        self.origin + self.along * x + UP * y + self.through * z
    }
}

/// The moving part of a door.
pub struct Leaf {
    /// The node that moves, followed by those inside it.
    pub nodes: Range<u32>,
    /// How far its farthest part goes as it opens.
    pub travel: f64,
    /// How far from the doorway it reaches. It is 0 for one that slides.
    pub sweep: f64,
}

#[derive(Default)]
pub struct Doors {
    /// The doors that have a leaf come first, in the order of their nodes.
    pub all: Vec<Door>,
    /// For each node that is part of a door with no leaf: a part, or `None` for all of them, with its door.
    pub members: FxHashMap<u32, Vec<(Option<u32>, u32)>>,
    pub(super) tree: Tree,
}

impl Doors {
    /// Returns the doors that may come within the region as they open, in order.
    pub fn near(&self, region: Bounds) -> impl Iterator<Item = &Door> {
        self.tree.sorted_near(region).map(|door| &self.all[door])
    }

    pub fn indices_near(&self, region: Bounds) -> impl Iterator<Item = u32> {
        self.tree.sorted_near(region).map(|door| door as u32)
    }

    /// Finds the door whose leaf is this node.
    pub fn moved_by(&self, node: u32) -> Option<&Door> {
        let found =
            self.all.binary_search_by_key(&node, |door| door.leaf_node().unwrap_or(u32::MAX));
        found.ok().map(|index| &self.all[index])
    }
}

impl Door {
    pub fn leaf_node(&self) -> Option<u32> {
        self.leaf.as_ref().map(|leaf| leaf.nodes.start)
    }
}
