//! Finds the panes of a window whose file gives all its solids one opaque colour. Lengths are in metres.

use crate::base::figure::{convex_hull, edges, signed_area};
use crate::base::geometry::{UP, Vec3, area_normal, unit, widen};
use crate::base::plane::Point;
use cgmath::InnerSpace;
use ifc_lite_processing::MeshData;

/// In sRGB, with its opacity.
pub const GLASS: [f32; 4] = [0.75, 0.87, 0.92, 0.2];
/// A pane is no thicker than the first. Below the second it is a single face.
const THICKEST: f64 = 0.08;
const THINNEST: f64 = 5e-4;
/// A pane's area is at least this times its perimeter, which a glazing bar's is not. A square of 15 cm just has it.
const NARROWEST: f64 = 0.0375;
/// A pane covers this share of its outline, which a frame does not.
const FILLED: f64 = 0.9;

/// Says of each of an element's solids whether it is such a pane.
pub fn panes(solids: &[&MeshData]) -> Vec<bool> {
    let is_untold = |solid: &&MeshData| {
        solid.ifc_type.starts_with("IfcWindow")
            && solid.color == solids[0].color
            && solid.color[3] >= 1.0
    };
    let normals = solids.iter().flat_map(|solid| triangles(solid)).map(area_normal);
    let largest = (solids.len() > 1 && solids.iter().all(is_untold))
        .then(|| normals.max_by_key(|it| it.magnitude2().to_bits()));
    let facing = largest.flatten().and_then(unit);
    solids.iter().map(|solid| facing.is_some_and(|facing| is_pane(solid, facing))).collect()
}

fn triangles(solid: &MeshData) -> impl Iterator<Item = [Vec3; 3]> + Clone {
    let at = |index: u32| solid.positions.as_chunks().0.get(index as usize).copied().map(widen);
    solid.indices.as_chunks().0.iter().filter_map(move |&[a, b, c]| Some([at(a)?, at(b)?, at(c)?]))
}

/// Whether it is a thin, full sheet in the window's plane.
fn is_pane(solid: &MeshData, facing: Vec3) -> bool {
    let corners = triangles(solid).flatten();
    let depths = corners.clone().map(|corner| corner.dot(facing));
    let thickness = depths.clone().fold(f64::MIN, f64::max) - depths.fold(f64::MAX, f64::min);
    let across = unit(facing.cross(UP))
        .filter(|_| facing.y.abs() < 0.9)
        .unwrap_or(facing.cross(Vec3::unit_x()).normalize());
    let outline = convex_hull(
        corners.map(|at| Point::new(at.dot(across), at.dot(facing.cross(across)))).collect(),
    );
    let perimeter: f64 = edges(&outline).map(|[from, to]| (to - from).magnitude()).sum();
    // A closed solid has a front and a back.
    let sides = if thickness > THINNEST { 2.0 } else { 1.0 };
    let covered =
        triangles(solid).map(|it| area_normal(it).dot(facing).abs() / 2.0).sum::<f64>() / sides;
    let area = signed_area(&outline).abs();
    thickness <= THICKEST && area > NARROWEST * perimeter && covered >= FILLED * area
}
