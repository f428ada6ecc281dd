//! Smoothing groups, which give angle-weighted vertex normals to faces that have none.

use super::lists::{Lists, NONE};
use crate::base::geometry::{Vec3, ZERO, area_normal, narrow, unit};
use crate::world::Mesh;
use cgmath::InnerSpace;
use std::collections::HashMap;

/// A group stands in for the index of a normal. Those come from an i32, so they are all below this.
const FIRST_GROUP: u32 = 1 << 31;
/// Where faces lie back to back their normals cancel, and what is left of the sum is noise.
const SHORTEST_SUM: f64 = 1e-3;

#[derive(Default)]
pub struct Smoothing {
    groups: HashMap<Vec<u8>, u32>,
    current: Option<u32>,
    is_used: bool,
}

impl Smoothing {
    /// Takes the word after `s`.
    pub fn select(&mut self, group: &[u8]) {
        let is_off = group.eq_ignore_ascii_case(b"off") || matches!(group, b"" | b"0" | b"null");
        let next = FIRST_GROUP + self.groups.len() as u32;
        self.current = (!is_off).then(|| *self.groups.entry(group.into()).or_insert(next));
    }

    /// The normal of a face's corner, or else the group in force.
    #[inline]
    pub fn normal_or_group(&mut self, normal: u32) -> u32 {
        let group = self.current.filter(|_| normal == NONE);
        self.is_used |= group.is_some();
        group.unwrap_or(normal)
    }

    /// Faces count by their angle at the corner, so it does not matter how they were triangulated.
    pub fn add_normals(&self, lists: &Lists, mesh: &mut Mesh) {
        if !self.is_used {
            return;
        }
        let mut sums = vec![ZERO; mesh.positions.len()];
        for corners in &mesh.triangles.corners {
            let points = corners.map(|corner| mesh.position(corner));
            let Some(normal) = unit(area_normal(points)) else { continue };
            for at in 0..3 {
                let [one, other] = [1, 2].map(|step| points[(at + step) % 3] - points[at]);
                sums[corners[at] as usize] += normal * one.angle(other).0;
            }
        }
        mesh.normals.resize(mesh.positions.len(), [0.0; 3]);
        let mut sharing = Vec::new();
        for position in 0..lists.positions.len() {
            sharing.clear();
            sharing.extend(
                lists.made_from(position).filter(|(_, group)| (FIRST_GROUP..NONE).contains(group)),
            );
            sharing.sort_unstable_by_key(|&(_, group)| group);
            for group in sharing.chunk_by(|one, other| one.1 == other.1) {
                let sum: Vec3 = group.iter().map(|&(vertex, _)| sums[vertex as usize]).sum();
                let normal = if sum.magnitude() > SHORTEST_SUM { sum.normalize() } else { ZERO };
                group
                    .iter()
                    .for_each(|&(vertex, _)| mesh.normals[vertex as usize] = narrow(normal));
            }
        }
    }
}
