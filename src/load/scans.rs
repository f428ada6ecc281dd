//! Tells which files of a world are scans.

use crate::base::geometry::{Bounds, area_normal};
use crate::world::{Alpha, Look, Mesh, World, metre};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const SAMPLES: usize = 2000;
/// A scan has at least this many points or triangles, and this share of its triangles look scanned.
pub const FEWEST_IN_A_SCAN: u64 = 5000;
const SCANNED_SHARE: f64 = 0.9;
/// A modeller's faces are often this square to an axis, and a scanner's never.
const SQUARE: f64 = 0.999_999;
/// Photographs are laid out once, and not repeated.
const ATLAS: std::ops::RangeInclusive<f32> = -0.01..=1.01;
/// A triangle that shows more than this share of a cut-out is a card, such as a leaf.
const CARD: f32 = 0.005;

/// Whether a scan is large enough to be a place, and not a thing to put in one.
pub fn is_place(world: &World, nodes: &Range<u32>, eye_height: f64) -> bool {
    /// In metres, both ways on a plan.
    const NARROWEST: f64 = 2.4;
    let each = nodes.clone().filter_map(|node| {
        let mesh = world.mesh_of(world.node(node))?;
        Some(world.at_rest(node).bounds(&mesh.extent.bounds().moved(mesh.origin)))
    });
    let size = each.fold(Bounds::EMPTY, Bounds::union).size();
    size.x.min(size.z) >= NARROWEST * metre(eye_height)
}

/// Makes every scan show its own colours, in any light.
pub fn keep_as_photographed(world: &mut World) {
    let (mut twins, materials) = (FxHashMap::default(), &mut world.materials);
    for node in world.environment.scans.iter().flat_map(Range::clone) {
        let node = &mut world.nodes[node as usize];
        // New shapes may share the materials that stand in for none.
        node.bare = node.bare.map(|bare| {
            *twins.entry(bare).or_insert_with(|| {
                materials.push(materials[bare as usize].clone());
                materials.len() as u32 - 1
            })
        });
        let parts =
            node.content().mesh.into_iter().flat_map(|mesh| &world.meshes[mesh as usize].parts);
        parts.for_each(|part| materials[node.material(part.material) as usize].look.unlit = true);
    }
}

/// The nodes of each file that is a cloud or a scanned mesh, in order.
pub fn find(world: &World) -> Vec<Range<u32>> {
    let (mut scans, mut verdicts, mut first) = (Vec::new(), FxHashMap::default(), 0);
    for nodes in world.nodes.chunk_by(|a, b| Arc::ptr_eq(&a.content().file, &b.content().file)) {
        let is_scan = || {
            let is_modelled = |mesh: &&Mesh| mesh.parts.iter().all(|part| part.kind.is_modelled());
            let meshes: Vec<&Mesh> =
                nodes.iter().filter_map(|node| world.mesh_of(node)).filter(is_modelled).collect();
            let points: usize = meshes.iter().map(|mesh| mesh.points.len()).sum();
            let triangles: usize = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
            points.max(triangles) as u64 >= FEWEST_IN_A_SCAN
                && (points >= triangles || looks_scanned(world, &meshes))
        };
        let range = first..first + nodes.len() as u32;
        first = range.end;
        let known = verdicts.entry((Arc::as_ptr(&nodes[0].placing.content), nodes.len()));
        scans.extend(known.or_insert_with(is_scan).then_some(range));
    }
    scans
}

pub fn looks_scanned(world: &World, meshes: &[&Mesh]) -> bool {
    let stored: usize = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
    // An odd stride does not fall in step with quads.
    let stride = stored / SAMPLES * 2 + 1;
    let samples = meshes.iter().flat_map(|&mesh| {
        (0..mesh.triangles.len() as u32).step_by(stride).map(move |triangle| (mesh, triangle))
    });
    let (all, scanned) = samples.fold((0.0, 0.0), |(all, scanned), (mesh, triangle)| {
        let part = mesh.part(mesh.triangles.tags[triangle as usize]);
        let look = &world.materials[part.material as usize].look;
        let normal = area_normal(mesh.triangle(triangle));
        let is_square = (0..3).any(|axis| normal[axis].abs() > SQUARE * normal.magnitude());
        // By size, since a few large walls make a room of any number of small ornaments.
        let weight = normal.magnitude().sqrt() * mesh.triangles.len().min(stride) as f64;
        let is_scanned = !is_square && is_photographed(mesh, triangle, look);
        (all + weight, scanned + weight * f64::from(is_scanned))
    });
    scanned > SCANNED_SHARE * all
}

fn is_photographed(mesh: &Mesh, triangle: u32, look: &Look) -> bool {
    let corners = mesh.triangles.corners[triangle as usize];
    let has_photo = match look.texture {
        Some(map) => {
            let places = corners.map(|corner| map.transform.apply(mesh.uv(map.uv_set, corner)));
            let [a, b, c] = places.map(glam::Vec2::from);
            let is_card = matches!(look.alpha, Alpha::Cutout(_))
                && (b - a).perp_dot(c - a).abs() / 2.0 > CARD;
            !is_card && places.as_flattened().iter().all(|at| ATLAS.contains(at))
        }
        None => corners.iter().any(|&corner| mesh.packed_color(corner) != mesh.packed_color(0)),
    };
    has_photo && look.finish_map.is_none() && look.normal_map.is_none()
}
