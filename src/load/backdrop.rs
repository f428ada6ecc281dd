//! Finds a model's sky dome or sky box, by its name or by its shape, and makes it a backdrop.

use crate::base::geometry::{Bounds, Vec3, area_normal};
use crate::world::{Look, Material, Mesh, World};
use cgmath::{ElementWise, InnerSpace};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A name is one of the first, or holds one of the second, once all but its letters are gone.
const NAMES: [&str; 4] = ["sky", "cloud", "clouds", "backdrop"];
const COMPOUNDS: [&str; 3] = ["skydome", "skybox", "skysphere"];
/// A backdrop is this many times as wide and as high as all the rest. Its shape alone tells at the second.
const AROUND: [f64; 2] = [0.9, 1.5];
const FAR_AROUND: f64 = 4.0;
/// The corners of a dome or a box are within this ratio of one distance from its centre.
const EVEN: f64 = 1.15;
/// A dome has more triangles than this, and a box fewer.
const ROUND: usize = 24;
/// A floor is this square to an axis, and is at least this share of the area of its dome.
const FLAT: f64 = 0.9999;
const FLOOR_SHARE: f64 = 0.2;
const TRIANGLES_SAMPLED: usize = 512;
/// A model with more parts than this is not searched.
const MOST_PARTS: u64 = 100_000;

/// One copy of one part of a mesh.
struct Piece {
    mesh: u32,
    part: u32,
    material: u32,
    is_named: bool,
    bounds: Bounds,
}

pub fn mark(world: &mut World) {
    let is_modelled = |mesh: &Mesh| mesh.parts.iter().any(|part| part.kind.is_modelled());
    if !world.meshes.iter().any(is_modelled)
        || !(2..MOST_PARTS).contains(&world.count(|mesh| mesh.parts.len()))
    {
        return;
    }
    let mut pieces = pieces(world);
    pieces.sort_by(|a, b| b.bounds.diagonal().total_cmp(&a.bounds.diagonal()));
    let glows = |piece: &Piece| {
        let look = &world.materials[piece.material as usize].look;
        look.unlit || look.glow != [0.0; 3]
    };
    // The outermost piece is tried whatever it is called.
    let (tried, rest): (Vec<_>, Vec<_>) =
        pieces.iter().enumerate().partition(|it| it.0 == 0 || it.1.is_named);
    let inside = rest.iter().map(|it| it.1.bounds).fold(Bounds::EMPTY, Bounds::union);
    let rest_glows = rest.iter().all(|it| glows(it.1));
    let is_backdrop = |piece: &&Piece| {
        let (own, other) = (piece.bounds.size(), inside.size());
        let breadth = own.x.min(own.z) / other.x.max(other.z);
        let mesh = &world.meshes[piece.mesh as usize];
        let has_its_shape = || {
            let runs = sampled(mesh).filter(|run| run.0 == piece.part);
            let corners: Vec<Vec3> = runs.flat_map(|run| run.1).collect();
            // A dome that has a floor of its own is a building.
            let normals = corners.as_chunks().0.iter().map(|&corners| area_normal(corners));
            let (level, all) = normals.fold((0.0, 0.0), |(level, all), normal| {
                let is_level = normal.y.abs().max(normal.z.abs()) > FLAT * normal.magnitude();
                (level + f64::from(is_level) * normal.magnitude(), all + normal.magnitude())
            });
            let is_far =
                breadth >= FAR_AROUND && corners.len() > 3 * ROUND && level < FLOOR_SHARE * all;
            piece.bounds.distance_to(inside.centre()) == 0.0
                && (is_far || glows(piece) && !rest_glows)
                && is_even(&corners)
        };
        !inside.is_empty()
            && breadth >= AROUND[0]
            && own.y >= AROUND[1] * other.y
            && piece.bounds.max.y > inside.max.y
            && mesh.parts[piece.part as usize].kind.is_modelled()
            && (piece.is_named || has_its_shape())
    };
    for piece in tried.into_iter().map(|it| it.1).filter(is_backdrop).collect::<Vec<_>>() {
        let Material { name, mut look } = world.materials[piece.material as usize].clone();
        if let [r, g, b] = look.glow
            && look.glow != [0.0; 3]
        {
            look = Look {
                color: [r.min(1.0), g.min(1.0), b.min(1.0), look.color[3]],
                texture: look.glow_map.or(look.texture),
                ..look
            };
        }
        let part = &mut world.meshes[piece.mesh as usize].parts[piece.part as usize];
        (part.solid, part.material) = (false, world.materials.len() as u32);
        world.materials.push(Material {
            name,
            look: Look { unlit: true, is_backdrop: true, glow: [0.0; 3], ..look },
        });
    }
}

/// The offsets of a sample of the corners of each run of triangles, with the run's part.
fn sampled(mesh: &Mesh) -> impl Iterator<Item = (u32, impl Iterator<Item = Vec3>)> {
    mesh.triangles.tags.chunk_by(|a, b| a.part == b.part).scan(0, move |next, run| {
        let first = std::mem::replace(next, *next + run.len() as u32);
        let triangles = (first..*next).step_by(run.len() / TRIANGLES_SAMPLED + 1);
        Some((run[0].part, triangles.flat_map(move |at| mesh.triangle(at))))
    })
}

fn pieces(world: &World) -> Vec<Piece> {
    let parts_of = |mesh: &Mesh| {
        let mut parts = BTreeMap::new();
        for (part, corners) in sampled(mesh) {
            let bounds = parts.entry(part).or_insert(Bounds::EMPTY);
            *bounds = bounds.union(Bounds::around(corners).moved(mesh.origin));
        }
        parts
    };
    let (parts, mut pieces): (Vec<_>, _) =
        (world.meshes.par_iter().map(parts_of).collect(), Vec::new());
    for (_, node, transform) in world.placed_nodes() {
        let Some(mesh) = node.content().mesh else { continue };
        for (&part, bounds) in &parts[mesh as usize] {
            let own = &world.meshes[mesh as usize].parts[part as usize];
            let material = node.material(own.material);
            let names = [&node.placing.name, &own.name, &world.materials[material as usize].name];
            let is_named = names.into_iter().flatten().any(|name| names_a_sky(name));
            pieces.push(Piece { mesh, part, material, is_named, bounds: transform.bounds(bounds) });
        }
    }
    pieces
}

fn names_a_sky(name: &str) -> bool {
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
    NAMES.contains(&&*letters) || COMPOUNDS.iter().any(|word| letters.contains(word))
}

/// Whether these are the corners of an ellipsoid, the top half of one, or a box, with any axis up.
fn is_even(corners: &[Vec3]) -> bool {
    let bounds = Bounds::around(corners.iter().copied());
    [[0.5, 0.5], [0.0, 0.5], [0.5, 0.0]].into_iter().any(|[y, z]| {
        let centre = bounds.at(Vec3::new(0.5, y, z));
        let radii = corners
            .iter()
            .map(|at| (at - centre).div_element_wise(bounds.max - centre).magnitude());
        radii.clone().fold(0.0, f64::max) < EVEN * radii.fold(f64::INFINITY, f64::min)
    })
}
