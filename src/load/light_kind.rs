//! Chooses the kind of light for a world that names none.

use super::scans::{FEWEST_IN_A_SCAN, looks_scanned};
use crate::world::{LightKind, Lighting, World};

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
        || triangles >= FEWEST_IN_A_SCAN
            && world.lights().next().is_none()
            && looks_scanned(world, &Vec::from_iter(&world.meshes))
}
