//! A draft stands in for a LOD that is still being made. Vertex clustering (Rossignac and Borrel, 1993) makes it in
//! less time than the real triangles take to upload, but is coarser.

use super::surface::Surface;
use crate::base::geometry::narrow;
use crate::render::vertices::GpuVertex;
use crate::scene::{Branch, Branches};
use crate::world::Mesh;
use meshopt::VertexDataAdapter;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The cells that gather vertices are this many times as wide as the error of the LOD.
const CELL: f64 = 16.0;

/// The branch must be a part of one mesh. Its border stays, so a draft meets its neighbours with no crack.
pub fn drafted(branches: &Branches, branch: Branch, error: f64) -> Option<Surface> {
    let (instance, triangles) = branches.contents(branch).next()?;
    let (mesh, mut triangles) = (branches.scene.mesh(instance), triangles.to_vec());
    let part = |&triangle: &u32| mesh.triangles.tags[triangle as usize].part;
    triangles.sort_by_key(part);
    let kept = triangles.chunk_by(|a, b| part(a) == part(b)).flat_map(|alike| {
        clustered(mesh, alike, CELL * error).into_iter().map(|corners| (alike[0], corners))
    });
    Some(Surface::of_triangles(branches, branch, instance, kept))
}

/// The triangles that are left, as vertices of the mesh.
fn clustered(mesh: &Mesh, triangles: &[u32], cell: f64) -> Vec<[u32; 3]> {
    let (indices, vertices) = welded(mesh, triangles);
    let origin = mesh.offset(vertices[0]);
    let positions =
        Vec::from_iter(vertices.iter().map(|&at| narrow((mesh.offset(at) - origin) / cell)));
    let adapter =
        VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<[f32; 3]>(), 0)
            .expect("positions fill their buffer");
    let share = meshopt::simplify_scale(&adapter).recip().min(1.0);
    let locks = border(&indices, vertices.len());
    let kept = meshopt::simplify_sloppy_with_locks(&indices, &adapter, &locks, 0, share, None);
    kept.as_chunks().0.iter().map(|corners| corners.map(|at| vertices[at as usize])).collect()
}

/// The triangles as indices into a list of the mesh's vertices, in which no two are alike. Many files repeat a vertex
/// for each row or each triangle, which would put every vertex on a border.
fn welded(mesh: &Mesh, triangles: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut by_number = FxHashMap::with_capacity_and_hasher(triangles.len(), FxBuildHasher);
    let mut by_value = FxHashMap::with_capacity_and_hasher(triangles.len(), FxBuildHasher);
    let (mut vertices, origin) = (Vec::new(), mesh.triangle(triangles[0])[0]);
    let corners = triangles.iter().flat_map(|&triangle| mesh.triangles.corners[triangle as usize]);
    let indices = Vec::from_iter(corners.map(|vertex| {
        *by_number.entry(vertex).or_insert_with(|| {
            let value = GpuVertex::of(mesh, vertex, mesh.offset(vertex) - origin, None).bits();
            *by_value.entry(value).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        })
    }));
    (indices, vertices)
}

/// For each vertex, whether it is on the border. Inside, each neighbour follows it in one triangle and precedes it
/// in another, so their hashes cancel.
fn border(indices: &[u32], vertices: usize) -> Vec<bool> {
    let mut sums = vec![0; vertices];
    for &[a, b, c] in indices.as_chunks().0 {
        for (own, next, last) in [(a, b, c), (b, c, a), (c, a, b)] {
            sums[own as usize] ^= FxBuildHasher.hash_one(next) ^ FxBuildHasher.hash_one(last);
        }
    }
    sums.into_iter().map(|sum| sum != 0).collect()
}
