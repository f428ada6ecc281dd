//! Looks for pairs of triangles that will z-fight, one leaf of a mesh's BVH at a time.

use super::clash::{self, Triangle};
use super::findings::Findings;
use crate::base::Affine;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, area_normal, unit};
use crate::base::tree::Extent;
use crate::scene::Scene;
use crate::world::{Face, PRECISE_REACH};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::HashSet;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};

const CODE: &str = "overlapping-surfaces";
/// Once a leaf has this many findings, more would not be shown anyway.
const FINDINGS_A_LEAF: usize = 8;
/// These bound the work in a heap of copies, where everything touches everything.
const NEIGHBOURS_A_LEAF: usize = 2048;
const RIVALS_A_FACE: usize = 128;
/// Asking whether an overlap can be seen takes rays. A face with this many unseen is taken as buried.
const UNSEEN_OVERLAPS_A_FACE: usize = 6;
/// The first copy of each mesh is always searched, and later ones up to this many triangles in all.
const COPIED_TRIANGLES: usize = 1_000_000;
/// Batches start small, so that a world doubled all over stops early, and always at the same place.
const LEAVES_A_BATCH: RangeInclusive<usize> = 8..=2048;
/// The cosine of the angle up to which two faces may share a plane.
const PARALLEL: f64 = 0.99999;

/// An instance, and a leaf of its tree.
type Leaf = (u32, u32);

pub fn find(scene: &Scene, eye_height: f64, cancelled: &AtomicBool, findings: &mut Findings) {
    let (world, search) = (&scene.world, Search { scene, eye_height });
    let (mut leaves, mut size) = (leaves(scene).peekable(), *LEAVES_A_BATCH.start());
    while leaves.peek().is_some() {
        let batch: Vec<Leaf> = leaves.by_ref().take(size).collect();
        size = (2 * size).min(*LEAVES_A_BATCH.end());
        let mut pairs: Vec<[Face; 2]> = (batch.par_iter())
            .filter(|_| !cancelled.load(Ordering::Relaxed))
            .flat_map_iter(|&leaf| search.in_leaf(leaf, findings))
            .collect();
        pairs.sort_by_key(|pair| pair.map(order));
        for [earlier, later] in pairs {
            let other = world.place_of(earlier);
            let placed_by = world.placed_by(earlier.node);
            let via = placed_by.first().map_or(String::new(), |at| format!(" (placed at {at})"));
            let problem = format!(
                "this surface overlaps the one at {other}{via} in the same plane, so they will flicker"
            );
            let warning = Diagnostic::warning(CODE, problem)
                .advise("move one a little out of the plane, or trim it so that they only meet");
            if !findings.add_at(warning, later) {
                return;
            }
        }
    }
}

fn order(face: Face) -> (u32, u32) {
    (face.node, face.tag.line)
}

/// Whether the instance was typed in a text world. A model's own overlaps are not the author's to mend.
fn is_typed(scene: &Scene, instance: u32) -> bool {
    !scene.mesh(instance).parts[0].kind.is_modelled() && !scene.triangle_tree(instance).is_empty()
}

fn leaves(scene: &Scene) -> impl Iterator<Item = Leaf> {
    let (mut seen, mut copied) = (HashSet::new(), 0);
    let searched = (0..scene.instances().len() as u32).filter(move |&instance| {
        let is_first = seen.insert(scene.instance(instance).mesh);
        let is_typed = is_typed(scene, instance);
        copied += if is_first || !is_typed { 0 } else { scene.mesh(instance).triangles.len() };
        is_typed && (is_first || copied <= COPIED_TRIANGLES)
    });
    searched.flat_map(|instance| {
        let tree = scene.triangle_tree(instance);
        (0..tree.nodes.len() as u32)
            .filter(|&node| tree.children(node).is_none())
            .map(move |node| (instance, node))
    })
}

struct Search<'a> {
    scene: &'a Scene,
    eye_height: f64,
}

impl Search<'_> {
    /// Adds the triangles of a leaf that touch the region, each with its bounds.
    fn gather(
        &self,
        (instance, leaf): Leaf,
        placement: &Affine,
        region: &Extent,
        into: &mut Vec<(Triangle, Bounds)>,
    ) {
        let (mesh, flip) =
            (self.scene.mesh(instance), if placement.mirrors() { -1.0 } else { 1.0 });
        for &index in self.scene.triangle_tree(instance).items(leaf) {
            if mesh.triangle_extent(index).touches(region) {
                let corners = mesh.triangle(index).map(|corner| placement.point(corner));
                let Some(normal) = unit(area_normal(corners) * flip) else { continue };
                into.push((Triangle { instance, index, corners, normal }, Bounds::around(corners)));
            }
        }
    }

    /// Of two leaves the smaller looks at the pair, so a huge floor need not gather all that stands on it.
    fn gather_larger_neighbours(
        &self,
        own: Leaf,
        region: &Bounds,
        into: &mut Vec<(Triangle, Bounds)>,
    ) {
        let scene = self.scene;
        let rank = |(instance, node): Leaf, scale: f64| {
            (scene.triangle_tree(instance).bounds(node).diagonal() * scale, instance, node)
        };
        let (own_rank, mut pending, mut visits) =
            (rank(own, scene.placement(own.0).scale()), Vec::new(), 0);
        let _ = scene.instances_near(region, |instance, placement, local| {
            // What spins meets other things only in passing.
            let stays_beside = instance == own.0 || !scene.moves(instance) && !scene.moves(own.0);
            pending.extend((stays_beside && is_typed(scene, instance)).then_some(0));
            let (tree, scale) = (scene.triangle_tree(instance), placement.scale());
            while let Some(node) = pending.pop().filter(|_| into.len() < NEIGHBOURS_A_LEAF) {
                if tree.nodes[node as usize].extent.touches(local)
                    && rank((instance, node), scale).0 >= own_rank.0
                {
                    match tree.children(node) {
                        Some(children) => pending.extend(children),
                        None if rank((instance, node), scale) > own_rank => {
                            self.gather((instance, node), placement, local, into)
                        }
                        None => {}
                    }
                }
            }
            visits += 1;
            match into.len().max(visits) < NEIGHBOURS_A_LEAF {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
    }

    fn in_leaf(&self, leaf: Leaf, findings: &Findings) -> Vec<[Face; 2]> {
        let (scene, placement) = (self.scene, self.scene.placement(leaf.0));
        let extent = scene.triangle_tree(leaf.0).nodes[leaf.1 as usize].extent;
        let slack = 1e-6 * extent.bounds().reach().min(PRECISE_REACH) * placement.scale();
        let mut triangles = Vec::new();
        self.gather(leaf, &placement, &extent, &mut triangles);
        let own = triangles.len();
        let region = placement.bounds(&extent.bounds()).grown(slack);
        self.gather_larger_neighbours(leaf, &region, &mut triangles);

        let flickering =
            triangles[..own].iter().enumerate().filter_map(|(index, (first, bounds))| {
                let near = bounds.grown(slack);
                let rivals = triangles[index + 1..].iter().filter(|(second, bounds)| {
                    first.normal.dot(second.normal).abs() > PARALLEL && bounds.touches(&near)
                });
                let clashes = rivals.take(RIVALS_A_FACE).filter_map(|(second, _)| {
                    let viewpoints = clash::viewpoints(scene, [first, second], self.eye_height)?;
                    let mut pair = [first.face(scene), second.face(scene)];
                    pair.sort_by_key(|&face| order(face));
                    (!findings.has(CODE, pair[1])).then_some((pair, viewpoints))
                });
                let is_open = |&point: &_| {
                    scene.moves(leaf.0) || clash::is_open(scene, point, self.eye_height)
                };
                clashes.take(UNSEEN_OVERLAPS_A_FACE).find(|(_, points)| points.iter().any(is_open))
            });
        flickering.map(|(pair, _)| pair).take(FINDINGS_A_LEAF).collect()
    }
}
