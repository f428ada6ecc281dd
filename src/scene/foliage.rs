//! Tells the trees of a forest from everything else, since they are drawn and lit more cheaply from afar.

use super::{Scene, built_once};
use crate::base::geometry::area_normal;
use crate::world::Mesh;
use cgmath::InnerSpace;

/// Fewer copies cost too little to matter.
const FEWEST_COPIES: u64 = 16;
/// Foliage has at least this many loose pieces, with no more than this many triangles for each.
const FEWEST_LEAVES: usize = 200;
const TRIANGLES_A_LEAF: usize = 32;
/// A face is askew if no part of its unit normal is below this. Walls, floors and roofs are not.
const ASKEW: f64 = 0.02;

impl Scene {
    /// Whether the instance is one of many copies of a mesh of loose pieces that lie every way, as leaves do.
    pub fn is_foliage(&self, instance: u32) -> bool {
        let (number, mesh) = (self.instance(instance).mesh as usize, self.mesh(instance));
        let usage = &self.layout.usage[number];
        let has_leaves = || {
            let firsts =
                self.pieces_of(number).iter().zip(0..).filter(|&(&first, own)| first == own);
            firsts.count() >= FEWEST_LEAVES.max(mesh.triangles.corners.len() / TRIANGLES_A_LEAF)
        };
        usage.copies >= FEWEST_COPIES
            && *built_once(&usage.is_foliage, || is_mostly_askew(mesh) && has_leaves())
    }
}

/// It is judged by area.
fn is_mostly_askew(mesh: &Mesh) -> bool {
    let vote = |triangle| {
        let normal = area_normal(mesh.triangle(triangle)).map(f64::abs);
        let area = normal.magnitude();
        if normal.x.min(normal.y).min(normal.z) > ASKEW * area { area } else { -area }
    };
    (0..mesh.triangles.corners.len() as u32).map(vote).sum::<f64>() > 0.0
}
