//! Finds surfaces that lie in one plane, overlap, look different and can be seen: they will flicker.

use super::{Findings, rounding};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Vec3, area_normal, narrow, spread_directions, unit, widen};
use crate::base::tree::Extent;
use crate::scene::{Scene, Solids, triangle_extent};
use crate::world::{Alpha, Mesh, PartKind, Tag};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

const CODE: &str = "overlapping-surfaces";

/// Once a leaf has this many findings, more would not be shown anyway.
const FINDINGS_A_LEAF: usize = 8;

/// These bound the work in a heap of copies, where everything touches everything.
const NEIGHBOURS_A_LEAF: usize = 2048;
const RIVALS_A_FACE: usize = 128;
/// Asking whether an overlap can be seen takes rays. A face with this many unseen is taken as buried.
const UNSEEN_OVERLAPS_A_FACE: usize = 6;
/// Batches start small, so that a world doubled all over stops early, and always at the same place.
const LEAVES_A_BATCH: std::ops::RangeInclusive<usize> = 8..=2048;

struct Face {
    triangle: u32,
    extent: Extent,
}

struct Search<'a> {
    scene: &'a Scene,
    piece: usize,
    mesh: &'a Mesh,
    solids: &'a Solids,
    eye_height: f64,
    normals: Vec<[f32; 3]>,
}

pub(super) fn find(
    scene: &Scene,
    piece: usize,
    eye_height: f64,
    cancelled: &AtomicBool,
    findings: &mut Findings,
) {
    let (world, tree) = (&scene.world, &scene.trees[piece]);
    let mesh = &world.pieces[piece].mesh;
    // An imported model's own overlaps are not the author's to mend.
    let normal = |triangle: u32| match world.part(mesh.triangles.tags[triangle as usize]).kind {
        PartKind::Imported(_) => [0.0; 3],
        _ => unit(area_normal(mesh.triangle(triangle))).map_or([0.0; 3], narrow),
    };
    let search = Search {
        scene,
        piece,
        mesh,
        solids: scene.solids(),
        eye_height,
        normals: (0..mesh.triangles.len() as u32).into_par_iter().map(normal).collect(),
    };
    let leaves: Vec<u32> =
        (0..tree.nodes.len() as u32).filter(|&node| tree.children(node).is_none()).collect();
    let (mut rest, mut size) = (&leaves[..], *LEAVES_A_BATCH.start());
    while let Some(batch) = rest.split_off(..size.min(rest.len())).filter(|batch| !batch.is_empty())
    {
        size = (2 * size).min(*LEAVES_A_BATCH.end());
        let pairs: BTreeSet<(u32, u32)> = (batch.par_iter())
            .filter(|_| !cancelled.load(Ordering::Relaxed))
            .flat_map_iter(|&leaf| search.in_leaf(leaf, findings))
            .collect();
        for (first, second) in pairs {
            let tags = search.earlier_and_later(first, second);
            let other = world.place_of(tags[0]);
            let via = world
                .placed_by(world.part(tags[0]).placement)
                .first()
                .map(|place| format!(" (placed at {place})"))
                .unwrap_or_default();
            let warning = Diagnostic::warning(CODE, format!("this surface overlaps the one at {other}{via} in the same plane, so they will flicker"))
                .advise("move one a little out of the plane, or trim it so that they only meet");
            if !findings.add_at(warning, tags[1]) {
                return;
            }
        }
    }
}

impl Search<'_> {
    fn earlier_and_later(&self, first: u32, second: u32) -> [Tag; 2] {
        let mut tags = [first, second].map(|triangle| self.mesh.triangles.tags[triangle as usize]);
        tags.sort_by_key(|&tag| (self.scene.world.part(tag).placement, tag.line));
        tags
    }

    fn in_leaf(&self, leaf: u32, findings: &Findings) -> Vec<(u32, u32)> {
        let tree = &self.scene.trees[self.piece];
        let bounds = tree.nodes[leaf as usize].extent.bounds();
        let slack = 1e-6 * bounds.reach();
        let region = Extent::holding(bounds.grown(slack));
        let face =
            |&triangle: &u32| Face { triangle, extent: triangle_extent(self.mesh, triangle) };
        let mut faces: Vec<Face> = tree.items(leaf).iter().map(face).collect();
        let own = faces.len();
        // Of two leaves the smaller looks at the pair, so a huge floor need not gather all that stands on it.
        let rank = |node: u32| (tree.nodes[node as usize].extent.bounds().diagonal(), node);
        let (own_rank, mut pending) = (rank(leaf), vec![0]);
        while let Some(node) = pending.pop().filter(|_| faces.len() < NEIGHBOURS_A_LEAF) {
            if tree.nodes[node as usize].extent.touches(&region) && rank(node).0 >= own_rank.0 {
                match tree.children(node) {
                    Some(children) => pending.extend(children),
                    None if rank(node) > own_rank => faces.extend(
                        tree.items(node)
                            .iter()
                            .map(face)
                            .filter(|face| face.extent.touches(&region)),
                    ),
                    None => {}
                }
            }
        }

        let mut found = Vec::new();
        for (index, first) in faces[..own].iter().enumerate() {
            let (near, normal) = (
                Extent::holding(first.extent.bounds().grown(slack)),
                widen(self.normals[first.triangle as usize]),
            );
            let parallel = |second: &&Face| {
                normal.dot(widen(self.normals[second.triangle as usize])).abs() > 0.99999
            };
            let rivals = faces[index + 1..].iter().filter(|second| second.extent.touches(&near));
            let pairs = rivals.filter(parallel).take(RIVALS_A_FACE).map(|second| {
                (first.triangle.min(second.triangle), first.triangle.max(second.triangle))
            });
            let seen = pairs
                .filter_map(|pair| Some((pair, self.clash(pair.0, pair.1)?)))
                .filter(|(pair, _)| !findings.has(CODE, self.earlier_and_later(pair.0, pair.1)[1]))
                .take(UNSEEN_OVERLAPS_A_FACE)
                .find(|(_, eyes)| eyes.iter().any(|&eye| self.is_open(eye)));
            found.extend(seen.map(|(pair, _)| pair));
            if found.len() >= FINDINGS_A_LEAF {
                break;
            }
        }
        found
    }

    /// If the two overlap and differ, the points just off them from which that would show.
    fn clash(&self, first: u32, second: u32) -> Option<Vec<Vec3>> {
        let (one, other) = (self.mesh.triangle(first), self.mesh.triangle(second));
        let tags = [first, second].map(|triangle| self.mesh.triangles.tags[triangle as usize]);
        let corners = &self.mesh.triangles.corners;
        let is_copy = one == other
            && tags[0].part == tags[1].part
            && corners[first as usize].map(|corner| self.mesh.vertex(corner))
                == corners[second as usize].map(|corner| self.mesh.vertex(corner));
        let normal = unit(area_normal(one)).filter(|_| !is_copy)?;
        let is_inside = |side: Vec3| {
            [first, second].into_iter().zip(tags).any(|(triangle, tag)| {
                widen(self.normals[triangle as usize]).dot(side) < 0.0
                    && self.is_opaque(tag)
                    && matches!(self.scene.world.part(tag).kind, PartKind::Closed(_))
                    && (self.piece > 0 || self.solids.has_inside(triangle))
            })
        };
        let mut sides = [normal, -normal].into_iter().filter(|&side| !is_inside(side)).peekable();
        sides.peek()?;
        let tolerance = 2.0 * rounding(self.mesh, one).max(rounding(self.mesh, other));
        let inward = |edge: usize| (one[edge], normal.cross(one[(edge + 1) % 3] - one[edge]));
        // Nearly all pairs are neighbours, which one edge separates.
        if (0..3)
            .map(inward)
            .any(|(start, inward)| other.iter().all(|&corner| inward.dot(corner - start) <= 0.0))
        {
            return None;
        }
        let shared = (0..3)
            .map(inward)
            .fold(other.to_vec(), |outline, (start, inward)| keep_inside(&outline, start, inward));
        let edges = || shared.iter().zip(shared.iter().cycle().skip(1));
        let area: f64 =
            edges().map(|(from, to)| (from - shared[0]).cross(to - shared[0]).magnitude()).sum();
        let perimeter: f64 = edges().map(|(from, to)| (to - from).magnitude()).sum();
        if area <= 4.0 * tolerance * perimeter
            || shared.iter().any(|corner| normal.dot(corner - one[0]).abs() > tolerance)
        {
            return None;
        }

        let centre = shared.iter().sum::<Vec3>() / shared.len() as f64;
        let samples = || {
            std::iter::once(centre)
                .chain(shared.iter().map(|corner| centre + (corner - centre) * 0.8))
        };
        // Translucent surfaces are blended in a fixed order and write no depth.
        if tags.iter().all(|&tag| self.scene.world.material(tag).alpha == Alpha::Blend)
            || samples().all(|point| self.look_alike(first, second, point))
        {
            return None;
        }
        let lift = (50.0 * tolerance).max(1e-4 * self.eye_height);
        Some(sides.flat_map(|side| samples().map(move |point| point + side * lift)).collect())
    }

    fn is_opaque(&self, tag: Tag) -> bool {
        self.scene.world.material(tag).alpha == Alpha::Opaque
    }

    /// Whether an eye could be at this point.
    fn is_open(&self, point: Vec3) -> bool {
        /// In eye heights. Hand-written triangles that enclose less than this are a crate, not a room.
        const LARGEST_POCKET: f64 = 2.0;
        if self.piece > 0 {
            return true;
        }
        let (scene, reach) = (self.scene, LARGEST_POCKET * self.eye_height);
        let hit =
            |direction| scene.cast_where(point, direction, reach, |hit| self.is_opaque(hit.tag));
        let below_ground = point.y < scene.lowest();
        let walled_in = |direction: Vec3| {
            hit(direction).is_some() || point.y + direction.y * reach < scene.lowest()
        };
        !below_ground
            && scene.shape_around(point, |tag| self.is_opaque(tag)).is_none()
            && !spread_directions(64).all(walled_in)
    }

    fn look_alike(&self, first: u32, second: u32, point: Vec3) -> bool {
        let world = &self.scene.world;
        let [one, other] = [first, second]
            .map(|triangle| world.material(self.mesh.triangles.tags[triangle as usize]));
        let [a, b] = [first, second].map(|triangle| self.attributes_at(triangle, point));
        let whole_tiles_apart = |at: usize| (a[at] - b[at] - (a[at] - b[at]).round()).abs() < 2e-3;
        one == other
            && (one.texture.is_none() || (0..2).all(whole_tiles_apart))
            && (2..6).all(|at| (a[at] - b[at]).abs() < 4e-3)
    }

    /// S, T and the four colour channels.
    fn attributes_at(&self, triangle: u32, point: Vec3) -> [f64; 6] {
        let corners = self.mesh.triangle(triangle);
        let normal = area_normal(corners);
        let mut values = [0.0; 6];
        for (index, vertex) in
            self.mesh.triangles.corners[triangle as usize].into_iter().enumerate()
        {
            let weight = area_normal([point, corners[(index + 1) % 3], corners[(index + 2) % 3]])
                .dot(normal)
                / normal.magnitude2();
            for (value, own) in values
                .iter_mut()
                .zip(self.mesh.uv(vertex).into_iter().chain(self.mesh.color(vertex)))
            {
                *value += weight * f64::from(own);
            }
        }
        values
    }
}

fn keep_inside(outline: &[Vec3], start: Vec3, inward: Vec3) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (here, there) = (inward.dot(from - start), inward.dot(to - start));
        kept.extend((here >= 0.0).then_some(from));
        kept.extend((here * there < 0.0).then(|| from + (to - from) * (here / (here - there))));
    }
    kept
}
