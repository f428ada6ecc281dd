//! Mesh Boolean difference, with the manifold crate.
//!
//! Its answer is watertight whatever the input, but where two faces lie in one plane, rounding would
//! decide whether a film is left. So each face of a cutter is first perturbed by a hair: outward, which
//! opens what is flush, or inward where it only rests against the shape.

use super::shell::{self, Corner, Patch, Shell, Skin, key};
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted};
use crate::base::geometry::{Bounds, Mat3, Vec3, ZERO, area_normal, rounded, unit, unit_or_zero};
use crate::base::limits;
use cgmath::{InnerSpace, SquareMatrix, Zero};
use manifold_rust::disjoint_sets::DisjointSets;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A hair is this share of the power of ten above the shape's size, which is too little for f32.
const HAIR: f64 = 1e-9;
/// In hairs: the farthest that a sharp corner moves, and the move of a face that only rests.
const FARTHEST: f64 = 20.0;
const INWARD: f64 = -0.5;
/// A coordinate this near to one of few digits is put back there, and a shorter edge goes.
const NEAR: f64 = 50.0;
const FEW_DIGITS: i32 = 5;
/// Keeps the move of a corner defined where its faces are all but parallel.
const STIFFNESS: f64 = 1e-9;

/// Where a triangle of the answer comes from: a flat patch, or one triangle of a curved one.
type FaceOrigin<'a> = (&'a Patch, Option<[u32; 3]>);

struct Subtraction<'a> {
    /// Positions count from here, so that a shape far away is cut as finely.
    centre: Vec3,
    scale: f64,
    /// The origin of each face, by the ids that the crate carries through.
    sources: Vec<FaceOrigin<'a>>,
    /// The planes of the shape's flat faces.
    planes: FxHashSet<[i64; 4]>,
}

pub fn too_thin() -> Diagnostic {
    Diagnostic::error("bad-cut", "this shape, or one that is cut from it, is too thin to build")
        .advise("look for a side or a gap of almost no length")
}

pub fn check_intricacy(triangles: u64) -> Result<()> {
    let problem = "this shape and its cuts are too intricate";
    at_most(triangles, limits::CUT_TRIANGLES, problem, |it| counted(it, "triangle"))
}

/// Where the walls of two cutters lie in one plane, the earlier's is kept.
pub fn subtract(solid: Shell, cutters: &[Shell]) -> Result<Shell> {
    let bounds = if cutters.is_empty() { return Ok(solid) } else { shell::bounds(&solid) };
    let near: Vec<(&Shell, Bounds)> = (cutters.iter())
        .map(|cutter| (cutter, shell::bounds(cutter).intersection(bounds)))
        .filter(|(_, shared)| shared.touches(shared))
        .collect();
    if near.is_empty() {
        return Ok(solid);
    }
    refuse_tangle(&near)?;
    let scale = 10f64.powf(bounds.diagonal().log10().ceil());
    let mut subtraction = Subtraction {
        centre: bounds.centre(),
        scale,
        sources: Vec::new(),
        planes: Default::default(),
    };
    subtraction.planes = solid.iter().filter_map(|patch| subtraction.plane(patch, 1.0)).collect();
    let whole = subtraction.import(&solid, 0.0);
    let reach = |index: usize| 2.0 - index as f64 / near.len() as f64;
    let holes: Vec<MeshGL64> = near
        .iter()
        .enumerate()
        .map(|(index, (cutter, _))| subtraction.import(cutter, reach(index)))
        .collect();
    let left = Manifold::from_mesh_gl64(&whole).difference(&union(&holes));
    match left.status() {
        Error::NoError => {
            Ok(subtraction.export(&left.simplify(2.0 * FARTHEST * HAIR * scale).get_mesh_gl64(-1)))
        }
        _ => Err(too_thin()),
    }
}

/// Each pair of cutters that cross adds a ring of triangles, which is about the root of the simpler's.
fn refuse_tangle(cutters: &[(&Shell, Bounds)]) -> Result<()> {
    let sized: Vec<_> = cutters
        .iter()
        .map(|(cutter, _)| (shell::triangle_count(cutter), shell::bounds(cutter)))
        .collect();
    let mut triangles = 0;
    for (index, (count, bounds)) in sized.iter().enumerate() {
        let crossed = sized[..index].iter().filter(|(_, other)| other.touches(bounds));
        triangles += crossed.map(|(other, _)| count.min(other).isqrt() as u64).sum::<u64>();
        check_intricacy(triangles)?;
    }
    Ok(())
}

fn union(meshes: &[MeshGL64]) -> Manifold {
    if let [only] = meshes {
        return Manifold::from_mesh_gl64(only);
    }
    let (first, second) = meshes.split_at(meshes.len() / 2);
    let (first, second) = rayon::join(|| union(first), || union(second));
    first.union(&second)
}

impl<'a> Subtraction<'a> {
    /// The plane of a flat patch as a key, facing its way or, with -1, the other.
    fn plane(&self, patch: &Patch, way: f64) -> Option<[i64; 4]> {
        let Skin::Flat { normal, frame } = &patch.skin else { return None };
        let plane = normal.extend(normal.dot(frame[0] - self.centre) / self.scale) * way;
        // The odd factor keeps round numbers off the edges between keys.
        Some(plane.map(|at| (at * 1.234_567e6).round() as i64).into())
    }

    /// Welds a shell, with its faces moved outward by this many hairs.
    fn import(&mut self, shell: &'a Shell, hairs: f64) -> MeshGL64 {
        let mut mesh = MeshGL64 { num_prop: 3, ..Default::default() };
        // Each corner moves so as to suit all its faces best, by least squares.
        let (mut numbers, mut corners) = (FxHashMap::default(), Vec::<(Vec3, Mat3, Vec3)>::new());
        for patch in shell {
            let lies_in =
                |way| self.plane(patch, way).is_some_and(|plane| self.planes.contains(&plane));
            let shift = if hairs > 0.0 && lies_in(-1.0) && !lies_in(1.0) { INWARD } else { hairs };
            let is_flat = matches!(patch.skin, Skin::Flat { .. });
            self.sources.extend(is_flat.then_some((patch, None)));
            for &triangle in &patch.triangles {
                self.sources.extend((!is_flat).then_some((patch, Some(triangle))));
                mesh.face_id.push(self.sources.len() as u64 - 1);
                let normal = match patch.skin {
                    Skin::Flat { normal, .. } => normal,
                    _ => unit_or_zero(area_normal(patch.positions(triangle))),
                };
                for position in patch.positions(triangle) {
                    let number = *numbers.entry(key(position)).or_insert_with(|| {
                        corners.push((position - self.centre, Mat3::from_value(STIFFNESS), ZERO));
                        corners.len() - 1
                    });
                    corners[number].1 +=
                        Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
                    corners[number].2 += normal * shift;
                    mesh.tri_verts.push(number as u64);
                }
            }
        }
        for (position, faces, wanted) in corners {
            let shift = faces.invert().unwrap_or(Mat3::zero()) * wanted;
            let shift = shift * (FARTHEST / shift.magnitude()).min(1.0);
            mesh.vert_properties.extend::<[f64; 3]>((position + shift * HAIR * self.scale).into());
        }
        mesh
    }

    fn put_back(&self, moved: f64) -> f64 {
        let plain = rounded(moved, FEW_DIGITS - self.scale.log10().round() as i32);
        if (plain - moved).abs() < NEAR * HAIR * self.scale { plain } else { moved }
    }

    fn export(&self, mesh: &MeshGL64) -> Shell {
        let moved = |vertex: u64| Vec3::from(mesh.get_vert_pos(vertex as usize));
        // The hairs have left short edges, whose ends become one corner.
        let joined = DisjointSets::new(mesh.num_vert() as u32);
        for [a, b, c] in (0..mesh.num_tri()).map(|triangle| mesh.get_tri_verts(triangle)) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                if (moved(from) - moved(to)).magnitude() < NEAR * HAIR * self.scale {
                    joined.unite(from as u32, to as u32);
                }
            }
        }
        let position = |vertex: u64| {
            (moved(joined.find(vertex as u32).into()) + self.centre).map(|at| self.put_back(at))
        };
        let mut by_source = BTreeMap::<u64, Vec<[Vec3; 3]>>::new();
        for (triangle, &source) in mesh.face_id.iter().enumerate() {
            let [a, b, c] = mesh.get_tri_verts(triangle).map(position);
            if a != b && b != c && c != a {
                by_source.entry(source).or_default().push([a, b, c]);
            }
        }
        let found: Vec<_> = by_source
            .into_iter()
            .map(|(id, triangles)| (self.sources[id as usize], triangles))
            .collect();
        found.chunk_by(|a, b| std::ptr::eq(a.0.0, b.0.0)).map(rebuilt).collect()
    }
}

/// What is left of one patch.
fn rebuilt(pieces: &[(FaceOrigin, Vec<[Vec3; 3]>)]) -> Patch {
    let ((whole, _), _) = pieces[0];
    let mut patch = Patch::curved(Vec::new(), Vec::new());
    (patch.skin, patch.cut) = (whole.skin.clone(), whole.cut);
    let mut numbers = FxHashMap::default();
    for ((_, within), triangles) in pieces {
        let mut number = |position: Vec3| {
            let corner =
                within.map_or(Corner::at(position), |within| between(whole, within, position));
            // The two sides of a texture's seam stay apart.
            let uv = corner.uv.map(|at| (at * 1e3).round() as i64);
            *numbers.entry((key(position), uv)).or_insert_with(|| {
                patch.corners.push(corner);
                patch.corners.len() as u32 - 1
            })
        };
        patch.triangles.extend(triangles.iter().map(|triangle| triangle.map(&mut number)));
    }
    if patch.cut.is_some() {
        patch.turn_inside_out();
    }
    patch
}

fn between(patch: &Patch, triangle: [u32; 3], position: Vec3) -> Corner {
    let (corners, mut found) = (patch.positions(triangle), Corner::at(position));
    let whole = area_normal(corners);
    for (index, &corner) in triangle.iter().enumerate() {
        let opposite = area_normal([position, corners[(index + 1) % 3], corners[(index + 2) % 3]]);
        let weight = opposite.dot(whole) / whole.magnitude2();
        let Corner { normal, uv, .. } = patch.corners[corner as usize];
        found.normal += normal * weight;
        found.uv = [0, 1].map(|axis| found.uv[axis] + uv[axis] * weight as f32);
    }
    Corner { normal: unit(found.normal).unwrap_or(ZERO), ..found }
}
