//! Adaptive subdivision of huge triangles, such as a ground slab that reaches the horizon.
//!
//! Drawing and light work in f32, which cannot find a point to a millimetre on a triangle that is
//! kilometres wide. So edges are bisected until each is no longer than its distance from what will
//! be looked at closely. The test depends on the edge alone, so neighbours agree and leave no crack.

use super::Scene;
use crate::base::Affine;
use crate::base::geometry::Vec3;
use crate::world::{Look, Mesh, Texture, UV_SETS, UvTransform, Vertex, Wrap};
use cgmath::{InnerSpace, MetricSpace};
use std::collections::BTreeMap;

/// A mesh with no edge longer than this, in eye heights, is left alone.
const LONGEST_PRECISE_EDGE: f64 = 2500.0;
/// No edge shorter than this, in eye heights, is split.
const FINEST_EDGE: f64 = 64.0;
/// These limit the places that are kept precise, and the instances and triangles sampled to find them.
const MOST_FOCI: usize = 64;
const SAMPLED_INSTANCES: usize = 4096;
const SAMPLES_AN_INSTANCE: usize = 16;
/// This many copies of a mesh, the nearest to a focus, decide how it is split.
const MOST_COPIES: usize = 16;
/// This is the limit for the whole world. A slab takes about a thousand.
const MOST_ADDED_TRIANGLES: usize = 200_000;

/// Decides which edges of one mesh are split.
struct Criterion<'a> {
    /// The transform of each copy, from the mesh's offsets to the world.
    placements: Vec<Affine>,
    foci: &'a [Vec3],
    longest: f64,
}

impl Criterion<'_> {
    /// Returns the longest edge that must be split, as the corner that it starts from.
    fn edge_to_split(&self, offsets: [Vec3; 3]) -> Option<usize> {
        let ends = |edge: usize| [offsets[edge], offsets[(edge + 1) % 3]];
        let length = |&edge: &usize| ends(edge)[0].distance2(ends(edge)[1]);
        (0..3)
            .filter(|&edge| self.splits(ends(edge)))
            .max_by(|a, b| length(a).total_cmp(&length(b)))
    }

    fn splits(&self, ends: [Vec3; 2]) -> bool {
        self.placements.iter().any(|placement| {
            let [from, to] = ends.map(|end| placement.point(end));
            let (middle, length) = ((from + to) / 2.0, from.distance(to));
            let is_near = |focus: &Vec3| {
                let (offset, way) = (focus - middle, (to - from) / length);
                let along = offset.dot(way).clamp(-length / 2.0, length / 2.0);
                offset.distance(way * along) < length
            };
            length > self.longest && self.foci.iter().any(is_near)
        })
    }
}

/// A vertex with its offset and texture coordinates in f64, since they are halved many times.
#[derive(Clone, Copy)]
struct Corner {
    offset: Vec3,
    uvs: [[f64; 2]; UV_SETS],
    vertex: Vertex,
}

impl Corner {
    fn of(mesh: &Mesh, index: u32) -> Self {
        let uvs = std::array::from_fn(|set| mesh.uv(set, index).map(f64::from));
        Self { offset: mesh.offset(index), uvs, vertex: mesh.vertex(index) }
    }

    fn midway(&self, other: &Self) -> Self {
        fn mean<const N: usize>(a: Option<[f32; N]>, b: Option<[f32; N]>) -> Option<[f32; N]> {
            a.zip(b).map(|(a, b)| std::array::from_fn(|at| (a[at] + b[at]) / 2.0))
        }
        let (a, b) = (self.vertex, other.vertex);
        Self {
            offset: (self.offset + other.offset) / 2.0,
            uvs: std::array::from_fn(|set| {
                [0, 1].map(|at| (self.uvs[set][at] + other.uvs[set][at]) / 2.0)
            }),
            vertex: Vertex { normal: mean(a.normal, b.normal), color: mean(a.color, b.color), ..a },
        }
    }
}

impl Scene {
    /// Subdivides huge triangles near this eye and near whatever is small. This must be the only clone.
    pub fn subdivided(self, eye: Vec3, eye_height: f64) -> Self {
        let longest = LONGEST_PRECISE_EDGE * eye_height;
        if self.bounds.diagonal() <= longest {
            return self;
        }
        let foci = self.foci(eye, longest);
        let criteria = self.criteria(&foci, longest);
        if criteria.is_empty() {
            return self;
        }
        let Self { state, bulk, ground, skin, world, layout, .. } = self;
        drop(layout);
        let mut world = std::sync::Arc::into_inner(world).expect("nothing else holds the scene");
        let repeats =
            Vec::from_iter(world.materials.iter().map(|material| repeats(&material.look)));
        let mut budget = MOST_ADDED_TRIANGLES;
        for (mesh, criterion) in criteria {
            let criterion = Criterion { longest: FINEST_EDGE * eye_height, ..criterion };
            subdivide(&mut world.meshes[mesh as usize], &criterion, &repeats, &mut budget);
        }
        Self { state, bulk, ground, skin, ..Self::new(world) }
    }

    fn foci(&self, eye: Vec3, longest: f64) -> Vec<Vec3> {
        let spread = |count: usize, most: usize| (0..count as u32).step_by(count / most + 1);
        let mut foci = vec![eye];
        for instance in spread(self.instances().len(), SAMPLED_INSTANCES) {
            for triangle in spread(self.mesh(instance).triangles.len(), SAMPLES_AN_INSTANCE) {
                let [a, b, c] = self.triangle(instance, triangle);
                if a.distance(b).max(a.distance(c)) < longest
                    && foci.len() < MOST_FOCI
                    && foci.iter().all(|focus| focus.distance(a) > longest)
                {
                    foci.push(a);
                }
            }
        }
        foci
    }

    /// Returns a criterion for each mesh that has an edge to split.
    fn criteria<'a>(&self, foci: &'a [Vec3], longest: f64) -> BTreeMap<u32, Criterion<'a>> {
        let mut large: Vec<(f64, u32)> = Vec::new();
        for (placed, instance) in self.instances().iter().zip(0..) {
            let bounds = placed.at_rest.bounds(&self.mesh(instance).extent.bounds());
            if bounds.diagonal() > longest {
                let distances = foci.iter().map(|&focus| bounds.distance_to(focus));
                large.push((distances.fold(f64::INFINITY, f64::min), instance));
            }
        }
        large.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut criteria = BTreeMap::new();
        for placed in large.into_iter().map(|(_, instance)| self.instance(instance)) {
            let Criterion { placements, .. } = criteria
                .entry(placed.mesh)
                .or_insert_with(|| Criterion { placements: Vec::new(), foci, longest });
            placements.extend((placements.len() < MOST_COPIES).then_some(placed.at_rest));
        }
        criteria.retain(|&mesh, criterion| {
            let mesh = &self.world.meshes[mesh as usize];
            (0..mesh.triangles.len() as u32)
                .any(|triangle| criterion.edge_to_split(mesh.triangle(triangle)).is_some())
        });
        criteria
    }
}

/// Whether its maps look the same two units of S or T further on.
fn repeats(look: &Look) -> bool {
    let is_periodic =
        |map: Texture| map.transform == UvTransform::NONE && !map.wrap.contains(&Wrap::Clamp);
    look.textures().all(is_periodic)
}

/// Pieces take their triangle's place, since the triangles of a shape must stay together.
fn subdivide(mesh: &mut Mesh, criterion: &Criterion, repeats: &[bool], budget: &mut usize) {
    let whole = std::mem::take(&mut mesh.triangles);
    for (corners, tag) in whole.iter() {
        if *budget == 0 || criterion.edge_to_split(corners.map(|at| mesh.offset(at))).is_none() {
            mesh.triangles.push(corners, tag);
            continue;
        }
        let mut pending = vec![corners.map(|index| Corner::of(mesh, index))];
        while let Some(mut piece) = pending.pop() {
            let edge = criterion.edge_to_split(piece.map(|corner| corner.offset));
            if let Some(edge) = edge.filter(|_| *budget > 0) {
                piece.rotate_left(edge);
                let ([from, to, apex], middle) = (piece, piece[0].midway(&piece[1]));
                pending.extend([[from, middle, apex], [middle, to, apex]]);
                *budget -= 1;
            } else {
                let corners = add_corners(mesh, piece, repeats[mesh.part(tag).material as usize]);
                mesh.triangles.push(corners, tag);
            }
        }
    }
}

/// Where maps repeat, S and T begin again near zero, so that f32 still holds a texel.
fn add_corners(mesh: &mut Mesh, piece: [Corner; 3], repeats: bool) -> [u32; 3] {
    let starts =
        piece[0].uvs.map(|uv| uv.map(|at| if repeats { (at / 2.0).floor() * 2.0 } else { 0.0 }));
    piece.map(|Corner { offset, uvs, vertex }| {
        let uv = |set: usize| [0, 1].map(|at| (uvs[set][at] - starts[set][at]) as f32);
        mesh.add_vertex(&Vertex {
            position: mesh.origin + offset,
            uv: vertex.uv.map(|_| uv(0)),
            second_uv: vertex.second_uv.map(|_| uv(1)),
            ..vertex
        })
    })
}
