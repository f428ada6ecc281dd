//! A floor for the rooms of a file that has no ground slab, as when that is left to the engineer's
//! file. Lengths are in metres, and Z is up.

use crate::base::figure::{self, Figure};
use crate::base::geometry::{Vec3, area_normal, centroid, widen};
use crate::base::plane::Point;
use cgmath::InnerSpace;
use ifc_lite_processing::MeshData;

pub const NAME: &str = "added floor";
/// Rooms whose bottoms are within this of the lowest, which may be a lift's pit, are on the lowest storey.
const ONE_STOREY: f64 = 2.0;
/// A floor lies between these heights above the bottom of its room.
const FLOOR: std::ops::Range<f64> = -0.6..0.1;
/// The floor carries on under the walls and doorways between rooms, if those are no thicker than this.
const THICKEST_WALL: f64 = 0.6;
/// The cosine of the steepest slope that is level.
const LEVEL: f64 = 0.95;
const ROOMS_TRIED: usize = 40;

fn level_triangles(mesh: &MeshData) -> impl Iterator<Item = [Vec3; 3]> {
    let (positions, origin) = (mesh.positions.as_chunks().0, Vec3::from(mesh.origin));
    let corners = mesh.indices.as_chunks().0.iter().filter_map(move |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|at| positions.get(at as usize).map(|&at| origin + widen(at)));
        Some([a?, b?, c?])
    });
    corners
        .filter(|&corners| area_normal(corners).z.abs() > LEVEL * area_normal(corners).magnitude())
}

fn in_plan(corners: &[Vec3; 3]) -> Vec<Point> {
    corners.map(Vec3::truncate).into()
}

/// For a file with no rooms: the bottom of each space that the walls enclose, at the sill of the lowest door.
fn walled_spaces(built: &[&MeshData]) -> Vec<(f64, Vec<[Vec3; 3]>)> {
    let bottom =
        |mesh: &MeshData| level_triangles(mesh).map(|it| it[0].z).fold(f64::INFINITY, f64::min);
    let of_class =
        |class: &'static str| built.iter().filter(move |mesh| mesh.ifc_type.starts_with(class));
    let sill = of_class("IfcDoor").map(|door| bottom(door)).fold(f64::INFINITY, f64::min);
    let walls = of_class("IfcWall").filter(|wall| (bottom(wall) - sill).abs() < -FLOOR.start);
    let plans = figure::union(walls.flat_map(|wall| level_triangles(wall)).map(|it| in_plan(&it)));
    let space = |hole: &Vec<Point>| {
        let inside = figure::grown(&figure::union([hole.clone()].into_iter()), 2.0 * FLOOR.end);
        (
            sill,
            inside
                .iter()
                .flat_map(figure::triangles)
                .map(|it| it.map(|at| at.extend(sill)))
                .collect(),
        )
    };
    figure::grown(&plans, FLOOR.end).iter().flat_map(|plan| &plan[1..]).map(space).collect()
}

/// Its triangles, which face up. There are none if most of the lowest rooms have a floor, or if the
/// file has nothing but rooms.
pub fn missing(meshes: &[&MeshData]) -> Vec<[Vec3; 3]> {
    let (rooms, built): (Vec<&MeshData>, Vec<_>) =
        meshes.iter().partition(|mesh| mesh.ifc_type == "IfcSpace");
    let bottom = |room: &&MeshData| {
        let z = level_triangles(room).map(|corners| corners[0].z).min_by(f64::total_cmp)?;
        Some((z, Vec::from_iter(level_triangles(room).filter(|it| it[0].z < z + FLOOR.end))))
    };
    let mut bottoms: Vec<_> = rooms.iter().filter_map(bottom).collect();
    if rooms.is_empty() {
        bottoms = walled_spaces(&built);
    }
    bottoms.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(lowest, _)) = bottoms.first().filter(|_| !built.is_empty()) else {
        return Vec::new();
    };
    bottoms.retain(|(z, _)| z - lowest < ONE_STOREY);

    let near = lowest + FLOOR.start..lowest + ONE_STOREY + FLOOR.end;
    let surfaces = built.into_iter().flat_map(level_triangles).filter(|it| near.contains(&it[0].z));
    let surfaces: Vec<(f64, Figure)> = surfaces.map(|it| (it[0].z, vec![in_plan(&it)])).collect();
    let has_floor = |(z, triangles): &&(f64, Vec<[Vec3; 3]>)| {
        let largest = triangles.iter().max_by_key(|&&it| area_normal(it).magnitude().to_bits());
        let middle = largest.map(|&corners| centroid(corners).truncate());
        let is_under = |(height, plan): &(f64, Figure)| {
            FLOOR.contains(&(height - z)) && middle.is_some_and(|at| figure::holds(plan, at))
        };
        surfaces.iter().any(is_under)
    };
    let tried = bottoms.iter().step_by(bottoms.len() / ROOMS_TRIED + 1);
    if 2 * tried.clone().filter(has_floor).count() >= tried.count() {
        return Vec::new();
    }
    bottoms.retain(|room| !has_floor(&room));
    let floor = |rooms: &[(f64, Vec<[Vec3; 3]>)]| {
        let plans = figure::union(rooms.iter().flat_map(|room| &room.1).map(in_plan));
        let closed = figure::bridged(&plans, THICKEST_WALL / 2.0);
        let triangles = closed.iter().flat_map(figure::triangles);
        triangles.map(|corners| corners.map(|at| at.extend(rooms[0].0))).collect::<Vec<_>>()
    };
    bottoms.chunk_by(|a, b| b.0 - a.0 < FLOOR.end).flat_map(floor).collect()
}
