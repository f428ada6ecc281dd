//! Keeps reversed depth precise on drivers that lack `ARB_clip_control`.
//!
//! Their clip space runs from -1 to 1, so a depth is rounded as if it were as large as that of the
//! near plane. A call is therefore drawn in slices of distance, each with a near plane of its own
//! and a depth range that makes its depths those of the whole view. A fragment shader could write
//! the same depths, but only one for all the samples of a pixel.

use super::lens::{DepthPath, Lens};
use crate::base::geometry::{Bounds, Mat4, ZERO};
use cgmath::{InnerSpace, Matrix, Vector4};

/// A slice's far plane over its near plane. Depths are good to this many ten-millionths.
const FAR_OVER_NEAR: f64 = 32.0;
/// How far past its far plane an opaque slice goes, as a factor, so that no crack shows.
const OVERLAP: f64 = 1.01;
/// A simplified mesh may reach outside its bounds. This is a factor on their distances.
const BOUNDS_MARGIN: f64 = 1.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Slicing {
    Overlapping,
    /// For what blends, and so must be drawn once.
    Abutting,
    /// For wireframe, which would outline the cuts, and for what needs no depth.
    Whole,
}

pub struct DepthSlice {
    pub to_clip: Mat4,
    pub depth_range: (f32, f32),
}

/// Far to near. `bounds` is relative to the eye, and every depth is multiplied by `nearer`.
pub fn covering(
    lens: &Lens,
    bounds: &Bounds,
    slicing: Slicing,
    nearer: f64,
) -> impl Iterator<Item = DepthSlice> + use<> {
    let is_sliced = lens.depth_path == DepthPath::MinusOneToOne && slicing != Slicing::Whole;
    let (to_clip, ahead) = (lens.to_clip, lens.to_clip.row(3));
    let sliced_near = lens.near.filter(|_| is_sliced).map(|near| near * nearer);
    let numbers = sliced_near.map_or(0..=0, |near| {
        let middle = ahead.truncate().dot(bounds.centre());
        let half = ahead.truncate().map(f64::abs).dot(bounds.size()) / 2.0;
        let nearest = (middle - half).max(bounds.distance_to(ZERO) / lens.corner_per_depth);
        let number = |distance: f64| (distance.max(near) / near).log(FAR_OVER_NEAR) as i32;
        number(nearest / BOUNDS_MARGIN)..=number((middle + half) * BOUNDS_MARGIN)
    });
    let whole_nearer = if lens.near.is_some() { nearer } else { 1.0 };
    numbers.rev().map(move |number| {
        let mut to_clip = to_clip;
        let Some(near) = sliced_near else {
            // In perspective this is the near distance, which every depth is a multiple of.
            to_clip.w.z *= whole_nearer;
            return DepthSlice { to_clip, depth_range: (0.0, 1.0) };
        };
        let greatest = FAR_OVER_NEAR.powi(-number);
        let overlap = if slicing == Slicing::Overlapping { OVERLAP } else { 1.0 };
        let least = greatest / (FAR_OVER_NEAR * overlap);
        let row =
            (Vector4::unit_w() * 2.0 * near - ahead * (greatest + least)) / (greatest - least);
        (0..4).for_each(|column| to_clip[column].z = row[column]);
        DepthSlice { to_clip, depth_range: (least as f32, greatest as f32) }
    })
}
