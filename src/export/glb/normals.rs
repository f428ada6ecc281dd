//! Normals for triangles that have none. glTF says that those are flat, but some programs draw them black.

use crate::base::geometry::{UP, ZERO, area_normal, narrow, unit};
use crate::world::Mesh;
use rustc_hash::FxHashMap;

/// Corners share a vertex if their normals agree to one part in this many.
const ALIKE: f64 = 1024.0;
/// Splitting can make a file five times as large, so it is done for at most this many triangles of one material.
const MOST_SPLIT: usize = 1_000_000;

/// Renumbers the corners. Returns the mesh's vertex and the normal for each new number.
///
/// With `is_sharp`, a vertex is split between faces that meet at an angle. Otherwise it gets their mean, which keeps a scan small.
pub fn add(mesh: &Mesh, indices: &mut [u32], is_sharp: bool) -> (Vec<u32>, Vec<[f32; 3]>) {
    let is_sharp = is_sharp && indices.len() <= 3 * MOST_SPLIT;
    let (mut numbers, mut vertices, mut sums) = (FxHashMap::default(), Vec::new(), Vec::new());
    for corners in indices.as_chunks_mut::<3>().0 {
        let normal = area_normal(corners.map(|corner| mesh.offset(corner)));
        let facing =
            unit(normal).filter(|_| is_sharp).map(|way| way.map(|at| (at * ALIKE).round() as i16));
        for corner in corners {
            *corner = *numbers.entry((*corner, facing)).or_insert_with(|| {
                vertices.push(*corner);
                sums.push(ZERO);
                vertices.len() as u32 - 1
            });
            sums[*corner as usize] += normal;
        }
    }
    (vertices, sums.into_iter().map(|sum| narrow(unit(sum).unwrap_or(UP))).collect())
}
