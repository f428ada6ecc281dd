//! Draws the doors that a plan cuts. One whose swing is known is its open leaf and the arc that it sweeps.

use super::slice::{Role, Slice};
use crate::base::geometry::Vec3;
use crate::base::plane::{Plane, Point};
use crate::scene::{Door, Scene};
use rustc_hash::FxHashSet;

pub fn lines(scene: &Scene, plane: Plane, slice: &Slice) -> Vec<Vec<Point>> {
    let (mut lines, mut swinging) = (Vec::new(), FxHashSet::<u32>::default());
    let is_cut = |door: &&Door| {
        plane.is_level() && (door.bounds.min.y..door.bounds.max.y).contains(&plane.value)
    };
    for door in scene.doors().all.iter().filter(is_cut) {
        if let Some(leaves) = door.swings(scene) {
            swinging.extend(&door.instances);
            let seen = |leaf: Vec<Vec3>| leaf.iter().map(|&at| plane.view(at).truncate()).collect();
            lines.extend(leaves.into_iter().map(seen));
        }
    }
    let shut =
        slice.pieces.iter().filter(|it| it.role == Role::Door && !swinging.contains(&it.instance));
    lines.extend(shut.map(|piece| piece.line.clone()));
    lines
}
