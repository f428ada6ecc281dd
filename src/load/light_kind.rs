//! Chooses the kind of light for a world that names none.

use crate::base::geometry::area_normal;
use crate::world::{LightKind, Lighting, Look, Mesh, World};
use cgmath::InnerSpace;

const SAMPLES: usize = 2000;
/// A scan has at least this many points or triangles, and this share of its triangles look scanned.
const FEWEST_IN_A_SCAN: u64 = 5000;
const SCANNED_SHARE: f64 = 0.9;
/// A modeller's faces are often this square to an axis, and a scanner's never.
const SQUARE: f64 = 0.999_999;
/// Photographs are laid out once, and not repeated.
const ATLAS: std::ops::RangeInclusive<f32> = -0.01..=1.01;

pub fn suited_to(world: &World) -> LightKind {
    let is_unlit = match world.environment.is_modelled {
        true => has_own_light(world),
        false => world.environment.lighting == Lighting::None && !world.glows(),
    };
    if is_unlit { LightKind::None } else { LightKind::Real }
}

/// See `Environment::is_scan`. The kind of light must have been chosen.
pub fn is_scanned(world: &World) -> bool {
    let count = world.triangle_count().max(world.count(|mesh| mesh.points.len()));
    world.environment.is_modelled
        && world.environment.light_kind == LightKind::None
        && !world.environment.is_baked
        && count >= FEWEST_IN_A_SCAN
}

/// Whether a model's light is already in its colours.
fn has_own_light(world: &World) -> bool {
    let triangles = world.triangle_count();
    if world.count(|mesh| mesh.points.len()) >= triangles {
        return true;
    }
    let is_lit = |node: &crate::world::Node| {
        let mesh = world.mesh_of(node).filter(|mesh| !mesh.triangles.is_empty());
        mesh.is_some_and(|mesh| mesh.parts.iter().any(|part| !world.look_in(node, part).unlit))
    };
    !world.nodes.iter().any(is_lit)
        || triangles >= FEWEST_IN_A_SCAN && world.lights().next().is_none() && looks_scanned(world)
}

fn looks_scanned(world: &World) -> bool {
    let stored: usize = world.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
    // An odd stride does not fall in step with quads.
    let stride = stored / SAMPLES * 2 + 1;
    let samples = world.meshes.iter().flat_map(|mesh| {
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
        Some(map) => corners
            .iter()
            .flat_map(|&corner| map.transform.apply(mesh.uv(map.uv_set, corner)))
            .all(|at| ATLAS.contains(&at)),
        None => corners.iter().any(|&corner| mesh.packed_color(corner) != mesh.packed_color(0)),
    };
    has_photo && look.finish_map.is_none() && look.normal_map.is_none()
}
