//! Finds surfaces that lie in one plane, overlap, look different and can be seen: they will flicker.

use super::{Findings, rounding};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Vec3, area_normal, narrow, spread_directions, unit, widen};
use crate::spatial::{Scene, triangle_extent};
use crate::tree::Extent;
use crate::world::{Alpha, Mesh, PartKind, Tag};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Once a leaf has this many findings, more would not be shown anyway.
const FINDINGS_A_LEAF: usize = 8;

/// These bound the work in a heap of copies, where everything touches everything.
const NEIGHBOURS_A_LEAF: usize = 2048;
const RIVALS_A_FACE: usize = 128;

struct Face {
    triangle: u32,
    extent: Extent,
}

struct Search<'a> {
    scene: &'a Scene,
    piece: usize,
    mesh: &'a Mesh,
    eye_height: f64,
    normals: Vec<[f32; 3]>,
}

pub(super) fn find(scene: &Scene, piece: usize, eye_height: f64, findings: &mut Findings) {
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
        eye_height,
        normals: (0..mesh.triangles.len() as u32).into_par_iter().map(normal).collect(),
    };
    let leaves: Vec<u32> =
        (0..tree.nodes.len() as u32).filter(|&node| tree.children(node).is_none()).collect();
    // In batches, so that a world doubled all over stops early, and always at the same place.
    for batch in leaves.chunks(2048) {
        let pairs: BTreeSet<(u32, u32)> =
            batch.par_iter().flat_map_iter(|&leaf| search.in_leaf(leaf)).collect();
        for (first, second) in pairs {
            let mut tags = [first, second].map(|triangle| mesh.triangles.tags[triangle as usize]);
            tags.sort_by_key(|&tag| (world.part(tag).placement, tag.line));
            let other = world.place_of(tags[0]);
            let via = world
                .placed_by(world.part(tags[0]).placement)
                .first()
                .map(|place| format!(" (placed at {place})"))
                .unwrap_or_default();
            let warning = Diagnostic::warning("overlapping-surfaces", format!("this surface overlaps the one at {other}{via} in the same plane, so they will flicker"))
                .advise("move one a little out of the plane, or trim it so that they only meet");
            if !findings.add_at(warning, tags[1]) {
                return;
            }
        }
    }
}

impl Search<'_> {
    fn in_leaf(&self, leaf: u32) -> Vec<(u32, u32)> {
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
            for second in faces[index + 1..]
                .iter()
                .filter(|second| second.extent.touches(&near))
                .filter(parallel)
                .take(RIVALS_A_FACE)
            {
                if self.flickers(first.triangle, second.triangle) {
                    found.push((
                        first.triangle.min(second.triangle),
                        first.triangle.max(second.triangle),
                    ));
                    break;
                }
            }
            if found.len() >= FINDINGS_A_LEAF {
                break;
            }
        }
        found
    }

    fn flickers(&self, first: u32, second: u32) -> bool {
        let (one, other) = (self.mesh.triangle(first), self.mesh.triangle(second));
        let tags = [first, second].map(|triangle| self.mesh.triangles.tags[triangle as usize]);
        let corners = &self.mesh.triangles.corners;
        let is_copy = one == other
            && tags[0].part == tags[1].part
            && corners[first as usize].map(|corner| self.mesh.vertex(corner))
                == corners[second as usize].map(|corner| self.mesh.vertex(corner));
        let Some(normal) = unit(area_normal(one)).filter(|_| !is_copy) else { return false };
        let tolerance = 2.0 * rounding(self.mesh, one).max(rounding(self.mesh, other));
        let inward = |edge: usize| (one[edge], normal.cross(one[(edge + 1) % 3] - one[edge]));
        // Nearly all pairs are neighbours, which one edge separates.
        if (0..3)
            .map(inward)
            .any(|(start, inward)| other.iter().all(|&corner| inward.dot(corner - start) <= 0.0))
        {
            return false;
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
            return false;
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
            return false;
        }
        let is_inside = |side: Vec3| {
            [first, second].into_iter().zip(tags).any(|(triangle, tag)| {
                self.is_opaque(tag)
                    && matches!(self.scene.world.part(tag).kind, PartKind::Closed(_))
                    && widen(self.normals[triangle as usize]).dot(side) < 0.0
                    && self.has_thickness(tag, centre, side, tolerance)
            })
        };
        let lift = (50.0 * tolerance).max(1e-4 * self.eye_height);
        [normal, -normal].into_iter().any(|side| {
            !is_inside(side) && samples().any(|point| self.is_open(point + side * lift))
        })
    }

    fn is_opaque(&self, tag: Tag) -> bool {
        self.scene.world.material(tag).alpha == Alpha::Opaque
    }

    /// A box with no thickness has a back but no inside.
    fn has_thickness(&self, tag: Tag, point: Vec3, inward: Vec3, tolerance: f64) -> bool {
        let world = &self.scene.world;
        let same_shape = |hit: &crate::spatial::Hit| {
            hit.distance > tolerance && world.shape(hit.tag) == world.shape(tag)
        };
        self.piece > 0 || self.scene.cast_where(point, inward, f64::INFINITY, same_shape).is_some()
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
            && scene.shapes_around(point, |tag| self.is_opaque(tag)).is_empty()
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
