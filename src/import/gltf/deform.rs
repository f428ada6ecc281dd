//! A mesh's rest pose: its morph targets at their default weights, and then linear blend skinning.

use super::data::{Accessors, Values};
use super::schema::{Primitive, damaged, item};
use crate::base::Affine;
use crate::base::diagnostic::{Result, at_most};
use crate::base::geometry::Mat4;
use cgmath::Zero;

/// Morph targets in use, or sets of joints, in one primitive. Each costs time for every vertex.
const MOST_INFLUENCES: u64 = 256;

/// What a node does to its mesh.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    /// A skin's matrices. Empty without a skin.
    pub joints: &'a [Mat4],
    pub weights: &'a [f64],
}

/// An attribute, with what the morph targets add to it.
pub struct Morphed<'a> {
    values: &'a Values<'a>,
    changes: Vec<(&'a Values<'a>, f64)>,
}

impl<'a> Morphed<'a> {
    pub fn new(
        accessors: &'a Accessors,
        primitive: &Primitive,
        weights: &[f64],
        name: &str,
        values: &'a Values<'a>,
    ) -> Result<Self> {
        let mut changes = Vec::new();
        for (target, &weight) in primitive.targets.iter().zip(weights) {
            if let Some(&accessor) = target.get(name).filter(|_| weight != 0.0) {
                changes.push((accessors.get(accessor)?, weight));
            }
        }
        let problem = "a mesh has too many morph targets in use";
        at_most(changes.len() as u64, MOST_INFLUENCES, problem, |it| it)?;
        match changes.iter().all(|(change, _)| change.count >= values.count) {
            true => Ok(Self { values, changes }),
            false => Err(damaged(format!("a morph target has too few {name} values"))),
        }
    }

    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let mut sum = self.values.get(index);
        for (change, weight) in &self.changes {
            let parts = sum.iter_mut().zip(change.get::<N>(index)).take(change.width);
            parts.for_each(|(sum, part)| *sum += part * weight);
        }
        sum
    }
}

pub struct Skin<'a> {
    joints: &'a [Mat4],
    /// Joints and their weights, four to a set.
    sets: Vec<(&'a Values<'a>, &'a Values<'a>)>,
}

impl<'a> Skin<'a> {
    pub fn new(
        joints: &'a [Mat4],
        attribute: impl Fn(&str) -> Result<Option<&'a Values<'a>>>,
    ) -> Result<Self> {
        let mut sets = Vec::new();
        while !joints.is_empty()
            && let Some(indices) = attribute(&format!("JOINTS_{}", sets.len()))?
            && let Some(weights) = attribute(&format!("WEIGHTS_{}", sets.len()))?
        {
            sets.push((indices, weights));
            let problem = "a mesh has too many sets of joints";
            at_most(sets.len() as u64, MOST_INFLUENCES, problem, |it| it)?;
        }
        Ok(Self { joints, sets })
    }

    /// `None` for a vertex that no joint moves.
    #[inline]
    pub fn pose(&self, vertex: usize) -> Result<Option<Affine>> {
        let (mut pose, mut total) = (Mat4::zero(), 0.0);
        for (indices, weights) in &self.sets {
            let pairs = indices.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex));
            for (joint, weight) in pairs.take(weights.width).filter(|&(_, weight)| weight != 0.0) {
                pose += item(self.joints, joint as usize, "joint")? * weight;
                total += weight;
            }
        }
        // Weights should add up to 1, and far from the origin even their rounding would show.
        Ok((total != 0.0).then(|| Affine::from(pose / total)))
    }
}
