//! Removes T-junctions between shapes, which would show as pinholes, by splitting triangles there.

use super::shell::key;
use crate::base::geometry::{Bounds, Vec3, narrow, widen};
use crate::base::tree::{Extent, Tree};
use crate::world::{Mesh, PRECISE_REACH, Primitives, Tag, Vertex};
use cgmath::{InnerSpace, VectorSpace};
use rayon::prelude::*;
use std::ops::Range;

/// A corner is on an edge within this share of its distance from the origin, which allows for f32.
const ON_EDGE: f64 = 2e-7;
/// An edge that passes more corners than this is in a heap of shapes, and is left as it is.
const MOST_PASSED: usize = 200;

/// For each edge of a triangle, the corners of others that lie on it, in order.
type Stops = [Vec<Vec3>; 3];

/// Each range holds the triangles of one shape. Nothing changes unless there are several.
pub fn close_seams(mesh: &mut Mesh, shapes: &[Range<usize>]) {
    if shapes.len() < 2 {
        return;
    }
    let triangles = || shapes.par_iter().flat_map(Clone::clone);
    let mut points: Vec<Vec3> = triangles().flat_map_iter(|at| mesh.triangle(at as u32)).collect();
    points.par_sort_unstable_by_key(|&point| key(point));
    points.dedup();
    let origin = points.get(points.len() / 2).copied().unwrap_or(mesh.origin);
    let tree = Tree::build(points.len(), |at| {
        let point = points[at as usize];
        Extent::holding(Bounds::around([point - origin]).grown(slack(point)))
    });
    let on_edge = |ends: [Vec3; 2]| {
        // Both triangles at an edge must find the same.
        let is_backwards = key(ends[0]) > key(ends[1]);
        let [from, to] = if is_backwards { [ends[1], ends[0]] } else { ends };
        let (length, way) = ((to - from).magnitude(), (to - from).normalize());
        let (mut found, mut passed) = (Vec::new(), 0);
        tree.along(from - origin, way, length, |at| {
            let (point, slack) = (points[at as usize], slack(points[at as usize]));
            let along = (point - from).dot(way);
            if (slack..length - slack).contains(&along)
                && (point - from - way * along).magnitude() < slack
            {
                found.push((if is_backwards { -along } else { along }, point));
            }
            passed += 1;
            if passed > MOST_PASSED { -1.0 } else { length }
        });
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, point)| point).filter(|_| passed <= MOST_PASSED).collect()
    };
    let stops = |at: usize| {
        let [a, b, c] = mesh.triangle(at as u32);
        Some((at, [[a, b], [b, c], [c, a]].map(on_edge)))
            .filter(|(_, stops): &(usize, Stops)| stops.iter().any(|edge| !edge.is_empty()))
    };
    let mut splits = triangles().filter_map(stops).collect::<Vec<_>>().into_iter().peekable();
    if splits.peek().is_some() {
        let before: Primitives<3> = std::mem::take(&mut mesh.triangles);
        for (index, (corners, tag)) in before.iter().enumerate() {
            match splits.next_if(|(at, _)| *at == index) {
                Some((_, stops)) => split(mesh, corners, stops.each_ref().map(Vec::as_slice), tag),
                None => mesh.triangles.push(corners, tag),
            }
        }
    }
}

fn slack(point: Vec3) -> f64 {
    ON_EDGE * point.magnitude().min(PRECISE_REACH)
}

fn split(mesh: &mut Mesh, corners: [u32; 3], stops: [&[Vec3]; 3], tag: Tag) {
    let Some(edge) = (0..3).find(|&edge| !stops[edge].is_empty()) else {
        return mesh.triangles.push(corners, tag);
    };
    let [from, to, apex] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
    let (own, middle) = (stops[edge], stops[edge].len() / 2);
    let stop = mesh.add_vertex(&between(mesh.vertex(from), mesh.vertex(to), own[middle]));
    split(mesh, [from, stop, apex], [&own[..middle], &[], stops[(edge + 2) % 3]], tag);
    split(mesh, [stop, to, apex], [&own[middle + 1..], stops[(edge + 1) % 3], &[]], tag);
}

fn between(from: Vertex, to: Vertex, position: Vec3) -> Vertex {
    let share = (position - from.position).magnitude() / (to.position - from.position).magnitude();
    let uv =
        from.uv.zip(to.uv).map(|(a, b)| [0, 1].map(|at| a[at] + (b[at] - a[at]) * share as f32));
    let normal = from.normal.zip(to.normal).map(|(a, b)| narrow(widen(a).lerp(widen(b), share)));
    Vertex { uv, normal, ..Vertex::at(position) }
}
