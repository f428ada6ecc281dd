//! Lays a skin over the clouds, and answers box and ray queries on it.

use super::skin::{self, Patch, Post, Skin, Tile};
use super::thinning::spacing;
use super::{ALL_NODES, Hit, Kind, Ray, Scene, is_cloud};
use crate::base::geometry::{Bounds, Vec3, ZERO, area_normal, crossing, median, unit};
use crate::base::plane::in_plan;
use crate::base::tree::Extent;
use crate::world::Face;
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

/// In metres. Points that are farther apart than this, as in a survey from the air, make no skin.
const SPARSEST: f64 = 0.2;
/// In metres.
const DEPTH: f64 = 0.1;
const LEAVES_MEASURED: usize = 15;
/// In metres. A query goes no farther through a skin than this.
const FARTHEST: f64 = 200.0;

impl Scene {
    /// Makes the clouds solid, in a world where a metre has this length.
    pub fn lay_skin(&mut self, metre: f64) {
        let is_wanted = |&instance: &u32| {
            is_cloud(self.mesh(instance))
                && !self.moves(instance)
                && self.world.is_solid(self.face(instance, Kind::Points, 0))
                && self.usual_spacing(instance) <= SPARSEST * metre
        };
        let all = (0..self.instances().len() as u32).filter(|_| self.has_cloud());
        let clouds: Vec<u32> = all.filter(is_wanted).collect();
        let count = clouds.iter().map(|&cloud| self.mesh(cloud).points.len() as u64).sum();
        let each = clouds.iter().map(|&cloud| self.instance(cloud).bounds(&self.world));
        let bounds = each.fold(Bounds::EMPTY, Bounds::union).intersection(self.bulk);
        let cleared =
            || self.world.demolitions().map(|(it, outer)| outer.bounds(&it.bounds)).collect();
        self.skin = (!bounds.is_empty())
            .then(|| Arc::new(Skin::new(clouds, count, bounds, cleared(), metre)));
    }

    fn usual_spacing(&self, instance: u32) -> f64 {
        let (mesh, tree) = (self.mesh(instance), self.point_tree(instance));
        let leaves = (0..tree.nodes.len() as u32).filter(|&node| tree.children(node).is_none());
        let measured = leaves.step_by(tree.nodes.len() / 2 / LEAVES_MEASURED + 1);
        let spacings = measured.map(|leaf| spacing(mesh, tree.items(leaf)));
        median(spacings).unwrap_or(f64::INFINITY) * self.placement(instance).scale()
    }

    /// Whether it has a cloud that stops the body.
    pub fn has_skin(&self) -> bool {
        self.skin.is_some()
    }

    /// How far the skin may stand out from a point of this instance.
    pub(super) fn skin_depth(&self, instance: u32) -> f64 {
        let skin = self.skin.as_ref().filter(|skin| skin.clouds.contains(&instance));
        skin.map_or(0.0, |skin| DEPTH * skin.metre)
    }

    /// Whether these feet have no points around them or overhead, as outside the walls of a scanned flat.
    pub fn is_beyond_scan(&self, feet: Vec3) -> bool {
        self.skin.as_ref().is_some_and(|skin| {
            let mut near = Bounds::around([feet]).grown(2.0 * DEPTH * skin.metre);
            near.max.y = skin.bounds.max.y;
            self.thinned_points(&ALL_NODES, &near, 2.0 * DEPTH * skin.metre).is_empty()
        })
    }

    /// The same scene with only its triangles solid, for a search that would make every tile.
    pub fn without_skin(&self) -> Self {
        Self { skin: None, ..self.clone() }
    }

    /// `None` if no cloud of these nodes is solid and shown.
    fn skin_among(&self, nodes: &Range<u32>) -> Option<Shown<'_>> {
        let skin = self.skin.as_deref()?;
        let face = |cloud: u32| self.face(cloud, Kind::Points, 0);
        let is_hidden = |cloud: &&u32| !self.is_whole(self.instance(**cloud).node);
        let hidden: Vec<&u32> = skin.clouds.iter().filter(is_hidden).collect();
        let is_wanted = |cloud: &&u32| !is_hidden(cloud) && nodes.contains(&face(**cloud).node);
        let &instance = skin.clouds.iter().find(is_wanted)?;
        let hidden = rustc_hash::FxBuildHasher.hash_one(hidden);
        Some(Shown { scene: self, skin, hidden, instance, face: face(instance) })
    }

    /// Visits each triangle of the skin that may reach into the region, with a face of its cloud.
    pub(super) fn for_skin(
        &self,
        region: &Bounds,
        nodes: &Range<u32>,
        mut visit: impl FnMut(Face, [Vec3; 3]),
    ) {
        let Some(shown @ Shown { skin, .. }) = self.skin_among(nodes) else { return };
        let middle = Bounds::around([region.centre()]).grown(FARTHEST * skin.metre);
        for tile in skin.tiles_in(&region.intersection(middle)) {
            let (patch, corner) = (shown.patch(tile), skin.corner(tile));
            let [min, max] = [region.min, region.max].map(|at| (at - corner) / skin.metre);
            let local = Bounds { min, max };
            patch.tree.near(&Extent::holding(local), &mut |triangle| {
                let corners = patch.triangle(triangle);
                if Bounds::around(corners).touches(&local) {
                    visit(shown.face, corners.map(|at| corner + at * skin.metre));
                }
            });
        }
    }

    /// Whether the skin has anything to stand on in the tile of this point.
    pub(super) fn has_tops_near(&self, point: Vec3) -> bool {
        self.skin_among(&ALL_NODES)
            .is_some_and(|shown| shown.patch(shown.skin.tile_at(point)).has_tops)
    }

    /// Returns the hit on the skin, if that is nearer than the one that was found. Its `triangle` is a point.
    pub fn or_skin(&self, ray: Ray, found: Option<Hit>) -> Option<Hit> {
        let Some(shown @ Shown { skin, .. }) = self.skin_among(&ALL_NODES) else { return found };
        let (Ray { from, direction, .. }, mut nearest) = (ray, found);
        let slowness = direction.map(f64::recip);
        let start = Extent::holding(skin.bounds.moved(-from)).entry(ZERO, slowness);
        let mut reach =
            found.map_or(ray.reach, |hit| hit.distance).min(start + FARTHEST * skin.metre);
        let (mut gone, nudge) = (start, 1e-6 * skin.metre);
        while gone <= reach && skin.bounds.distance_to(from + direction * gone) < skin.metre {
            let tile = skin.tile_at(from + direction * (gone + nudge));
            let (patch, corner) = (shown.patch(tile), skin.corner(tile));
            let (start, way) = ((from - corner) / skin.metre, direction / skin.metre);
            patch.tree.along(start, way, reach, |triangle| {
                let corners = patch.triangle(triangle);
                if let Some(distance) = crossing(corners, start, way, reach)
                    && let Some(normal) = unit(area_normal(corners))
                {
                    reach = distance;
                    nearest = Some(Hit {
                        instance: shown.instance,
                        triangle: 0,
                        face: shown.face,
                        distance,
                        point: from + direction * distance,
                        normal: normal * -normal.dot(direction).signum(),
                        from_behind: false,
                    });
                }
                reach
            });
            let exit = |axis: usize| {
                let side = corner[axis] + skin.side() * f64::from(slowness[axis] > 0.0);
                ((side - from[axis]) * slowness[axis]).abs()
            };
            gone = exit(0).min(exit(2)).max(gone + nudge);
        }
        nearest
    }

    /// The upright pieces of the clouds in a region, in the world.
    pub fn posts(&self, region: &Bounds) -> Vec<Post> {
        let Some(shown @ Shown { skin, .. }) = self.skin_among(&ALL_NODES) else {
            return Vec::new();
        };
        let of_tile = |at: [i64; 2]| {
            let tile = Tile { at, hidden: shown.hidden };
            let columns =
                skin.columns(tile, &|region, spacing, visit| shown.points(region, spacing, visit));
            let corner = skin.corner(at);
            let placed = |post: &Post| Post {
                at: in_plan(corner) + post.at * skin.metre,
                low: corner.y + post.low * skin.metre,
                high: corner.y + post.high * skin.metre,
            };
            let all = skin::cells(0).flat_map(|cell| columns.posts.at(cell)).map(placed);
            all.filter(|post| post.high > region.min.y && post.low < region.max.y)
                .collect::<Vec<_>>()
        };
        let middle = Bounds::around([region.centre()]).grown(FARTHEST * skin.metre);
        let tiles: Vec<_> = skin.tiles_in(&region.intersection(middle)).collect();
        tiles.into_par_iter().flat_map_iter(of_tile).collect()
    }
}

/// The skin of the clouds that are shown, and one of those clouds.
#[derive(Clone, Copy)]
struct Shown<'a> {
    scene: &'a Scene,
    skin: &'a Skin,
    hidden: u64,
    instance: u32,
    face: Face,
}

impl Shown<'_> {
    fn points(&self, region: &Bounds, spacing: f64, visit: &mut dyn FnMut(Vec3, f64)) {
        let is_shown = |cloud: &&u32| self.scene.is_whole(self.scene.instance(**cloud).node);
        for &cloud in self.skin.clouds.iter().filter(is_shown) {
            self.scene.for_thinned_points(cloud, region, spacing, visit);
        }
    }

    fn patch(&self, at: [i64; 2]) -> Arc<Patch> {
        let tile = Tile { at, hidden: self.hidden };
        self.skin.patch(tile, &|region, spacing, visit| self.points(region, spacing, visit))
    }
}
