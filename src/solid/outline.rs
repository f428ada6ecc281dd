//! Polygons in a plane: self-intersection tests, mitred offsets of paths, and smooth runs of edges.

use crate::base::figure::{edges, signed_area};
use crate::base::geometry::{Bounds, Vec3, tidied};
use crate::base::tree::{Extent, Tree};
use cgmath::{InnerSpace, Vector2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

pub type Point = Vector2<f64>;

/// The cosine of 35°. A profile that turns less than this at a corner is a curve there.
const SMOOTH: f64 = 0.819;
/// A mitre that would reach more half-thicknesses than this from its corner is cut off square.
const LONGEST_MITRE: f64 = 8.0;

fn right_of([from, to]: [Point; 2]) -> Point {
    Point::new(to.y - from.y, from.x - to.x).normalize()
}

pub fn counter_clockwise(mut ring: Vec<Point>) -> Vec<Point> {
    if signed_area(&ring) < 0.0 {
        ring.reverse();
    }
    ring
}

/// Two edges of a closed outline that cross or touch, each by its first corner. No edge may be a point.
pub fn crossing(ring: &[Point]) -> Option<[usize; 2]> {
    let edges: Vec<_> = edges(ring).collect();
    let extent = |edge: u32| {
        Extent::holding(Bounds::around(edges[edge as usize].map(|at| (at - ring[0]).extend(0.0))))
    };
    let tree = Tree::build(edges.len(), extent);
    (0..edges.len()).find_map(|later| {
        let mut met = None;
        tree.near(&extent(later as u32), &mut |earlier| {
            let earlier = earlier as usize;
            let [[a, b], [c, d]] = [edges[earlier], edges[later]];
            let clashes = match later.wrapping_sub(earlier) {
                _ if earlier >= later => false,
                gap if gap == 1 || gap == edges.len() - 1 => {
                    side([a, b], c) == 0.0 && side([a, b], d) == 0.0 && (b - a).dot(d - c) < 0.0
                }
                _ => meet([a, b], [c, d]),
            };
            met = met.or(clashes.then_some([earlier, later]));
        });
        met
    })
}

/// Positive to the left of an edge, and 0 within rounding of its line.
fn side([from, to]: [Point; 2], point: Point) -> f64 {
    let area = (to - from).perp_dot(point - from);
    if area.abs() <= 1e-12 * (to - from).magnitude() * (point - from).magnitude() {
        0.0
    } else {
        area
    }
}

fn meet(one: [Point; 2], other: [Point; 2]) -> bool {
    let straddles = |edge, [a, b]: [Point; 2]| side(edge, a) * side(edge, b) <= 0.0;
    let around = |ends: [Point; 2]| Bounds::around(ends.map(|at| Vec3::new(at.x, at.y, 0.0)));
    straddles(one, other) && straddles(other, one) && around(one).touches(&around(other))
}

/// The plan of a wall along a path, which may cross itself: outlines counter-clockwise, and holes clockwise.
pub fn thickened(path: &[Point], thickness: f64) -> Vec<Vec<Point>> {
    let is_closed = path.len() > 3 && path.first() == path.last();
    let backwards: Vec<Point> = path.iter().rev().copied().collect();
    let sides = [path, &backwards].map(|path| right_side(path, thickness / 2.0, is_closed));
    let rings = if is_closed { sides.to_vec() } else { vec![sides.concat()] };
    let shapes = rings.simplify_shape_as::<i64>(FillRule::NonZero);
    let ring = |ring: Vec<[f64; 2]>| {
        let mut ring: Vec<Point> = ring.into_iter().map(|at| at.map(tidied).into()).collect();
        ring.dedup();
        ring
    };
    shapes.into_iter().flatten().map(ring).filter(|ring| ring.len() > 2).collect()
}

fn right_side(path: &[Point], offset: f64, is_closed: bool) -> Vec<[f64; 2]> {
    let normals: Vec<Point> = path.windows(2).map(|edge| right_of([edge[0], edge[1]])).collect();
    let last = normals.len() - 1;
    let mut side = Vec::new();
    for (index, &corner) in path.iter().enumerate().skip(usize::from(is_closed)) {
        let before = normals[index.saturating_sub(1)];
        let after = normals[if is_closed { index % normals.len() } else { index.min(last) }];
        let mitre = (before + after) / (1.0 + before.dot(after));
        let reaches: &[Point] = match before.perp_dot(after) {
            // On the inside of a turn it goes by the corner itself, and the fill takes up the loop.
            turn if turn < -1e-9 => &[before, Point::new(0.0, 0.0), after],
            _ if mitre.magnitude() <= LONGEST_MITRE => &[mitre],
            _ => &[before, after],
        };
        side.extend(reaches.iter().map(|&reach| Into::<[f64; 2]>::into(corner + reach * offset)));
    }
    side
}

#[derive(Clone, Copy)]
pub struct Station {
    pub at: Point,
    pub normal: Point,
}

/// Each edge of a counter-clockwise outline, as a flat run of its own.
pub fn flat_runs(ring: &[Point]) -> Vec<Vec<Station>> {
    edges(ring).map(|edge| edge.map(|at| Station { at, normal: right_of(edge) }).to_vec()).collect()
}

/// A counter-clockwise outline in stretches that have no crease, each of them level or going upward.
pub fn smooth_runs(ring: &[Point]) -> Vec<Vec<Station>> {
    let edges: Vec<_> = edges(ring).collect();
    let beside = |edge: usize, step: usize| edges[(edge + step) % edges.len()];
    // A long straight side stays flat beside a curve of short ones.
    let blended = |own: [Point; 2], other: [Point; 2]| match right_of(own).dot(right_of(other)) {
        SMOOTH.. => right_of([own[0] + other[0], own[1] + other[1]]),
        _ => right_of(own),
    };
    let stations = |edge: usize| {
        let own = edges[edge];
        [(0, edges.len() - 1), (1, 1)]
            .map(|(end, step)| Station { at: own[end], normal: blended(own, beside(edge, step)) })
    };
    let climb = |[from, to]: &[Station; 2]| to.at.y.partial_cmp(&from.at.y);
    let all: Vec<[Station; 2]> = (0..edges.len()).map(stations).collect();
    let runs = all.chunk_by(|a, b| a[1].normal == b[0].normal && climb(a) == climb(b));
    runs.map(|run| {
        let mut stations: Vec<_> =
            [run[0][0]].into_iter().chain(run.iter().map(|edge| edge[1])).collect();
        if run[0][1].at.y < run[0][0].at.y {
            stations.reverse();
        }
        stations
    })
    .collect()
}

/// How far along the run each station is.
pub fn distances(run: &[Station]) -> Vec<f64> {
    let steps = run.windows(2).map(|pair| (pair[1].at - pair[0].at).magnitude());
    let add = |sum: &mut f64, step: f64| {
        *sum += step;
        Some(*sum)
    };
    [0.0].into_iter().chain(steps.scan(0.0, add)).collect()
}
