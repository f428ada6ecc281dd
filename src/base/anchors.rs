//! Local origins that keep far positions exact in f32, which is all that OpenGL and glTF hold.

use super::geometry::{Bounds, Vec3, ZERO};
use cgmath::InnerSpace;

/// Each costs a draw call or a node, so a scatter of parts shares the nearest past this many.
const MOST_ANCHORS: usize = 16;
/// A large triangle can bear being this many of its own lengths from its anchor.
const REACH_IN_LENGTHS: f64 = 64.0;

pub struct Anchors {
    /// The first anchor is the origin.
    pub points: Vec<Vec3>,
    reach: f64,
}

impl Anchors {
    /// `reach` is as far as a small primitive may be from its anchor.
    pub fn new(reach: f64) -> Self {
        Self { points: vec![ZERO], reach }
    }

    /// The index of an anchor that is near these corners.
    #[inline(always)]
    pub fn pick(&mut self, corners: &[Vec3]) -> usize {
        if corners[0].magnitude2() <= self.reach * self.reach { 0 } else { self.pick_far(corners) }
    }

    fn pick_far(&mut self, corners: &[Vec3]) -> usize {
        let distance = |anchor: &Vec3| (corners[0] - anchor).magnitude();
        let length = Bounds::around(corners.iter().copied()).diagonal();
        let reach = self.reach.max(REACH_IN_LENGTHS * length);
        let nearest = (0..self.points.len())
            .min_by(|&a, &b| distance(&self.points[a]).total_cmp(&distance(&self.points[b])))
            .unwrap_or(0);
        if distance(&self.points[nearest]) <= reach || self.points.len() == MOST_ANCHORS {
            return nearest;
        }
        self.points.push(corners[0].map(f64::round));
        self.points.len() - 1
    }
}
