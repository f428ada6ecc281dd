//! Makes the triangles that close the solids which clip planes cut open.

use super::slice;
use crate::base::camera::ClipPlane;
use crate::base::figure;
use crate::base::geometry::{Polygon, Vec3, clipped};
use crate::base::plane::{Plane, Point};
use crate::scene::Scene;
use crate::world::Alpha;
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::BTreeMap;

pub fn caps(scene: &Scene, planes: &[ClipPlane], h: f64) -> Vec<[Vec3; 3]> {
    let mut all = Vec::new();
    for (index, plane) in planes.iter().enumerate() {
        let others = planes.iter().enumerate().filter(|other| other.0 != index);
        for corners in of_one(scene, *plane, h) {
            let kept = |rest: Polygon, (_, other): (_, &ClipPlane)| {
                clipped(&rest, |at| other.depth_of(at))
            };
            let rest = others.clone().fold(corners.into_iter().collect(), kept);
            all.extend(rest.array_windows().skip(1).map(|&[b, c]| [rest[0], b, c]));
        }
    }
    all
}

fn of_one(scene: &Scene, plane: ClipPlane, h: f64) -> Vec<[Vec3; 3]> {
    // In this frame the plane is level and at 0, and what is kept lies below it.
    let up = -plane.normal;
    let east = if up.x.abs() < 0.9 { Vec3::unit_x() } else { Vec3::unit_z() };
    let east = (east - up * up.dot(east)).normalize();
    let (south, level) = (east.cross(up), Plane::level(0.0));
    let mut region = scene.bounds;
    if let Some(axis) = plane.axis() {
        (region.min[axis], region.max[axis]) = (plane.point[axis], plane.point[axis]);
    }
    let origin = region.centre() - plane.normal * plane.depth_of(region.centre());
    // By instance, and by the closed shape that it is, if it is one.
    let mut things = BTreeMap::<(u32, Option<u32>), Vec<[Point; 2]>>::new();
    scene.for_triangles(&region, |instance, face, corners| {
        let turned = corners.map(|at| {
            Vec3::new((at - origin).dot(east), -plane.depth_of(at), (at - origin).dot(south))
        });
        // A cap would stay behind when its door opened, and glass is clear.
        if let Some(ends) = level.crossing(turned)
            && !scene.is_door(instance, face)
            && scene.world.look(face).alpha != Alpha::Blend
        {
            let shape = scene.world.part(face).kind.closed_shape().map(|shape| shape.number);
            things.entry((instance, shape)).or_default().push(ends);
        }
    });
    let filled = |((instance, shape), segments): ((u32, Option<u32>), Vec<_>)| {
        let is_solid =
            shape.is_some() || scene.world.element(scene.instance(instance).node).is_some();
        slice::solids(&segments, is_solid, h).into_iter().flat_map(|it| figure::triangles(&it))
    };
    let placed = |corners: [Point; 3]| corners.map(|at| origin + east * at.x + south * at.y);
    things.into_par_iter().flat_map_iter(filled).map(placed).collect()
}
