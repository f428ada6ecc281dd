//! Finds faces that are written twice, back to back, with a paint for each side.
//!
//! Drawn from both sides they would fight for every pixel, so each is made one-sided. The two may be
//! cut into triangles differently, so they are matched corner by corner.

use super::Context;
use crate::base::geometry::{Vec3, area_normal, unit, unit_or_zero};
use crate::world::{Material, Mesh, Part, PartKind};
use cgmath::InnerSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Up to this many triangles in a world, each is tried. Past it, the samples are spread thinner.
const SAMPLES: u64 = 8192;
/// The cosine between the normals of twins. It allows for a quad that is not quite flat.
const OPPOSITE: f64 = -0.999;
/// A position shared by a huge fan is not worth searching to the end.
const LONGEST_SEARCH: usize = 256;
/// Lets a direction that runs along an edge count as inside, despite rounding.
const EDGE_SLACK: f64 = 1e-4;
const POSITIONS_WORTH_A_THREAD: usize = 16_384;
const NONE: u32 = u32::MAX;

/// Three times a triangle's index, plus 0, 1 or 2.
type Corner = u32;

/// All the corners that lie at some chosen positions.
struct Meetings<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the number of its position if that was chosen.
    spots: Vec<u32>,
    /// For each of those positions, where its list starts in `links`.
    heads: Vec<u32>,
    links: Vec<(Corner, u32)>,
}

impl<'a> Meetings<'a> {
    fn around(mesh: &'a Mesh, triangles: &[u32]) -> Self {
        // Adding zero makes -0 into 0.
        let key = |position: &[f32; 3]| position.map(|value| (value + 0.0).to_bits());
        let mut chosen = FxHashMap::default();
        for vertex in triangles.iter().flat_map(|&at| mesh.triangles.corners[at as usize]) {
            let next = chosen.len() as u32;
            chosen.entry(key(&mesh.positions[vertex as usize])).or_insert(next);
        }
        let spot = |position| chosen.get(&key(position)).copied().unwrap_or(NONE);
        let spots: Vec<u32> =
            mesh.positions.par_iter().with_min_len(POSITIONS_WORTH_A_THREAD).map(spot).collect();
        let (mut heads, mut links) = (vec![NONE; chosen.len()], Vec::new());
        let corners = mesh.triangles.corners.as_flattened().par_iter().enumerate();
        let met = corners
            .with_min_len(POSITIONS_WORTH_A_THREAD)
            .filter(|&(_, &vertex)| spots[vertex as usize] != NONE);
        for corner in met.map(|(corner, _)| corner as Corner).collect::<Vec<_>>() {
            let head = &mut heads[spots[vertex(mesh, corner) as usize] as usize];
            links.push((corner, *head));
            *head = links.len() as u32 - 1;
        }
        Self { mesh, spots, heads, links }
    }

    fn at(&self, corner: Corner) -> impl Iterator<Item = Corner> {
        let head = self.heads.get(self.spots[vertex(self.mesh, corner) as usize] as usize);
        let first = head.and_then(|&head| self.links.get(head as usize));
        let links = std::iter::successors(first, |&&(_, next)| self.links.get(next as usize));
        links.map(|&(corner, _)| corner).take(LONGEST_SEARCH)
    }

    /// For each corner of a triangle, the corner of one that covers its back there.
    fn backing(&self, triangle: u32) -> Option<[Corner; 3]> {
        let normal = unit(area_normal(self.mesh.triangle(triangle)))?;
        let behind = |corner: Corner| {
            let inwards = || edges(self.mesh, corner).map(unit_or_zero).into_iter().sum::<Vec3>();
            self.at(corner).find(|&other| {
                let [from, to] = edges(self.mesh, other);
                let facing = from.cross(to);
                let turns_to = |a: Vec3, b: Vec3| {
                    unit_or_zero(a).cross(unit_or_zero(b)).dot(normal) < EDGE_SLACK
                };
                facing.dot(normal) < 0.0
                    && unit_or_zero(facing).dot(normal) < OPPOSITE
                    && turns_to(from, inwards())
                    && turns_to(inwards(), to)
            })
        };
        Some([behind(3 * triangle)?, behind(3 * triangle + 1)?, behind(3 * triangle + 2)?])
    }

    /// Whether its backing is painted differently and is itself wholly backed. The feet of walls
    /// cover the corners of a floor, but are no twin of it.
    fn has_twin(&self, materials: &[Material], triangle: u32) -> bool {
        self.backing(triangle).is_some_and(|backing| {
            (3 * triangle..)
                .zip(backing)
                .any(|(own, other)| differ(self.mesh, materials, own, other))
                && backing.iter().all(|corner| self.backing(corner / 3).is_some())
        })
    }
}

fn vertex(mesh: &Mesh, corner: Corner) -> u32 {
    mesh.triangles.corners.as_flattened()[corner as usize]
}

fn part_number(mesh: &Mesh, triangle: u32) -> usize {
    mesh.triangles.tags[triangle as usize].part as usize
}

/// The two edges that leave a corner, in the order of the winding.
fn edges(mesh: &Mesh, corner: Corner) -> [Vec3; 2] {
    let (points, at) = (mesh.triangle(corner / 3), corner as usize % 3);
    [1, 2].map(|step| points[(at + step) % 3] - points[at])
}

fn differ(mesh: &Mesh, materials: &[Material], one: Corner, other: Corner) -> bool {
    let paint = |corner: Corner| {
        let (part, vertex) = (&mesh.parts[part_number(mesh, corner / 3)], vertex(mesh, corner));
        let texture = materials[part.material as usize].look.texture;
        (part.material, mesh.packed_color(vertex), texture.map(|map| mesh.uv(map.uv_set, vertex)))
    };
    paint(one) != paint(other)
}

/// The triangles that should be one-sided. Only parts in which a sample has a twin are searched.
fn find(mesh: &Mesh, materials: &[Material], stride: usize) -> Vec<u32> {
    let look = |part: &Part| &materials[part.material as usize].look;
    let has_one_paint = mesh.colors.is_empty()
        && (mesh.parts.iter())
            .all(|part| part.material == mesh.parts[0].material && look(part).texture.is_none());
    // The shapes of a text world are closed, and where two touch neither side can be seen.
    let may_fight = |part: &Part| {
        look(part).two_sided && (part.kind.is_modelled() || part.kind == PartKind::Written)
    };
    let mut unsampled: Vec<bool> = mesh.parts.iter().map(may_fight).collect();
    if has_one_paint || !unsampled.contains(&true) {
        return Vec::new();
    }
    let (candidates, all) = (unsampled.clone(), 0..mesh.triangles.len() as u32);
    let mut is_sample = |&triangle: &u32| {
        let part = part_number(mesh, triangle);
        std::mem::take(&mut unsampled[part])
            || candidates[part] && (triangle as usize).is_multiple_of(stride)
    };
    let samples: Vec<u32> = all.clone().filter(&mut is_sample).collect();
    let (meetings, mut suspect) = (Meetings::around(mesh, &samples), vec![false; mesh.parts.len()]);
    for &sample in &samples {
        for (own, other) in (3 * sample..).zip(meetings.backing(sample).into_iter().flatten()) {
            if differ(mesh, materials, own, other) {
                [own, other].into_iter().for_each(|at| suspect[part_number(mesh, at / 3)] = true);
            }
        }
    }
    if !suspect.contains(&true) {
        return Vec::new();
    }
    let suspects: Vec<u32> = all.filter(|&at| suspect[part_number(mesh, at)]).collect();
    let meetings = Meetings::around(mesh, &suspects);
    let is_twin = |&at: &u32| candidates[part_number(mesh, at)] && meetings.has_twin(materials, at);
    suspects.into_par_iter().filter(is_twin).collect()
}

pub fn make_one_sided(context: &mut Context, mesh: &mut Mesh) {
    let stride = (context.made / SAMPLES + 1) as usize;
    let mut copies = FxHashMap::default();
    for triangle in find(mesh, &context.materials, stride) {
        let part = &mut mesh.triangles.tags[triangle as usize].part;
        *part = *copies.entry(*part).or_insert_with(|| {
            let original = mesh.parts[*part as usize].clone();
            mesh.parts.push(Part { material: context.one_sided(original.material), ..original });
            mesh.parts.len() as u32 - 1
        });
    }
}
