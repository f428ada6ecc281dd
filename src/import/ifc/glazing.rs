//! Tells the glass of a window from its frame, where the file does not. Lengths are in metres.
//!
//! Some exporters give a whole window one colour. Others only list its materials, which ifc-lite then deals out in turn.
//! Those also write faces of the frame that have lost their holes, and would board the window up.

use super::records::Records;
use crate::base::figure::{self, convex_hull, signed_area};
use crate::base::geometry::{Vec3, area_normal, narrow, unit, widen};
use crate::base::plane::Point;
use cgmath::InnerSpace;
use ifc_lite_core::IfcType;
use ifc_lite_processing::MeshData;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// For a window that has no such colour of its own. They are sRGB, with an opacity.
const GLASS: [f32; 4] = [0.75, 0.87, 0.92, 0.2];
const FRAME: [f32; 4] = [0.9, 0.9, 0.88, 1.0];
/// A pane is no thicker than the first. Within the second, faces lie in one plane.
const THICKEST: f64 = 0.08;
const FLAT: f64 = 1e-3;
/// A pane's area is at least this times its perimeter, which a glazing bar's is not. A square of 15 cm just has it.
const NARROWEST: f64 = 0.0375;
/// A pane covers this share of its outline, which a frame does not.
const FILLED: f64 = 0.9;

/// The shapes that the file gives a style of their own.
pub fn styled_items(records: &Records) -> FxHashSet<u32> {
    records
        .of_class(IfcType::IfcStyledItem)
        .filter_map(|style| records.references(style).next())
        .collect()
}

/// Returns an element's solids, which are changed only if it is such a window.
pub fn told_apart<'a>(solids: &[&'a MeshData], styled: &FxHashSet<u32>) -> Vec<Cow<'a, MeshData>> {
    let is_untold = solids.len() > 1
        && solids[0].ifc_type.starts_with("IfcWindow")
        && (solids.iter().all(|solid| solid.color == solids[0].color)
            || solids
                .iter()
                .all(|solid| solid.geometry_item_id.is_some_and(|item| !styled.contains(&item))));
    let plane = is_untold.then(|| WindowPlane::of(solids)).flatten();
    let panes: Vec<_> =
        plane.iter().flat_map(|plane| solids.iter().map(|solid| plane.pane(solid))).collect();
    let Some(plane) = plane.filter(|_| panes.iter().any(Option::is_some)) else {
        return solids.iter().copied().map(Cow::Borrowed).collect();
    };
    let repainted = |(&solid, pane): (&&MeshData, &Option<_>)| {
        let usual = if pane.is_some() { ("glass", GLASS) } else { ("frame", FRAME) };
        let like = solids.iter().find(|other| (other.color[3] < 1.0) == pane.is_some());
        let (material_name, color) =
            like.map_or((Some(usual.0.into()), usual.1), |it| (it.material_name.clone(), it.color));
        let mut solid = MeshData { material_name, color, ..solid.clone() };
        if pane.is_none() {
            plane.open(&mut solid, &panes);
        }
        Cow::Owned(solid)
    };
    solids.iter().zip(&panes).map(repainted).collect()
}

fn triangles(solid: &MeshData) -> impl Iterator<Item = ([u32; 3], [Vec3; 3])> + Clone {
    let at = |index: u32| {
        Some(Vec3::from(solid.origin) + widen(*solid.positions.as_chunks().0.get(index as usize)?))
    };
    solid
        .indices
        .as_chunks()
        .0
        .iter()
        .filter_map(move |&[a, b, c]| Some(([a, b, c], [at(a)?, at(b)?, at(c)?])))
}

/// The plane of a window's largest triangle.
struct WindowPlane {
    origin: Vec3,
    normal: Vec3,
    across: Vec3,
}

impl WindowPlane {
    fn of(solids: &[&MeshData]) -> Option<Self> {
        let all = solids.iter().flat_map(|solid| triangles(solid)).map(|(_, corners)| corners);
        let largest = all.max_by_key(|&corners| area_normal(corners).magnitude2().to_bits())?;
        Some(Self {
            origin: largest[0],
            normal: unit(area_normal(largest))?,
            across: unit(largest[1] - largest[0])?,
        })
    }

    fn flat(&self, point: Vec3) -> Point {
        Point::new(
            (point - self.origin).dot(self.across),
            (point - self.origin).dot(self.normal.cross(self.across)),
        )
    }

    fn depth(&self, point: Vec3) -> f64 {
        (point - self.origin).dot(self.normal)
    }

    fn thickness(&self, points: impl Iterator<Item = Vec3> + Clone) -> f64 {
        let depths = points.map(|point| self.depth(point));
        depths.clone().fold(f64::MIN, f64::max) - depths.fold(f64::MAX, f64::min)
    }

    /// The solid's outline, if it is a thin and full sheet in this plane.
    fn pane(&self, solid: &MeshData) -> Option<Vec<Point>> {
        let corners = triangles(solid).flat_map(|(_, corners)| corners);
        let thickness = Some(self.thickness(corners.clone())).filter(|&it| it <= THICKEST)?;
        let outline = convex_hull(corners.map(|corner| self.flat(corner)).collect());
        let perimeter: f64 =
            figure::edges(&outline).map(|[from, to]| (to - from).magnitude()).sum();
        let faces =
            triangles(solid).map(|(_, corners)| area_normal(corners).dot(self.normal).abs() / 2.0);
        let (covered, area) =
            (faces.sum::<f64>() / if thickness > FLAT { 2.0 } else { 1.0 }, signed_area(&outline));
        (area.abs() > NARROWEST * perimeter && covered >= FILLED * area.abs()).then_some(outline)
    }

    /// Cuts a hole in each face of a frame that covers the whole of a pane.
    fn open(&self, frame: &mut MeshData, panes: &[Option<Vec<Point>>]) {
        let mut faces = BTreeMap::<Option<i64>, Vec<_>>::new();
        for (indices, corners) in triangles(frame) {
            let depth = (self.thickness(corners.into_iter()) < FLAT)
                .then(|| (self.depth(corners[0]) / FLAT).round() as i64);
            faces.entry(depth).or_default().push((indices, corners));
        }
        frame.indices.clear();
        for (depth, face) in faces {
            let shape = figure::union(
                face.iter()
                    .filter(|_| depth.is_some())
                    .map(|(_, corners)| corners.map(|at| self.flat(at)).into()),
            );
            let is_covered = |pane: &&Vec<Point>| {
                let middle = pane.iter().sum::<Point>() / pane.len() as f64;
                let mut inner =
                    pane.iter().map(|corner| middle + (corner - middle) * FILLED).chain([middle]);
                inner.all(|at| shape.iter().any(|part| figure::holds(part, at)))
            };
            let holes: Vec<_> = panes.iter().flatten().filter(is_covered).cloned().collect();
            if holes.is_empty() {
                frame.indices.extend(face.iter().flat_map(|(indices, _)| indices));
                continue;
            }
            let holes = figure::union(holes.into_iter())
                .concat()
                .into_iter()
                .map(|ring| ring.into_iter().rev().collect());
            let rings: Vec<_> = shape.concat().into_iter().chain(holes).collect();
            let base =
                self.origin + self.normal * self.depth(face[0].1[0]) - Vec3::from(frame.origin);
            for at in figure::filled(&rings, true).iter().flat_map(figure::triangles).flatten() {
                frame.indices.push(frame.positions.len() as u32 / 3);
                frame.normals.resize(frame.positions.len(), 0.0);
                frame.positions.extend(narrow(
                    base + self.across * at.x + self.normal.cross(self.across) * at.y,
                ));
                frame.normals.extend(narrow(self.normal));
            }
        }
    }
}
