//! Finds the cross-section that a plane cuts: solids to fill, and open surfaces to draw as lines.

use crate::base::figure::{Figure, area, edges, filled, signed_area};
use crate::base::plane::{Area, Plane, Point};
use crate::scene::Scene;
use crate::world::{Alpha, Element, Face};
use cgmath::InnerSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Ends that are closer than this, in eye heights, are welded.
const WELD: f64 = 1e-4;
/// A loop of a model is a solid if it is no thicker than this, and else a room whose walls are single
/// faces. The first is for one whose faces point outward, and the second for any other.
const THICKEST_SOLID: [f64; 2] = [0.75, 0.2];

#[derive(Default)]
pub struct Slice {
    pub solids: Vec<Figure>,
    pub lines: Vec<Vec<Point>>,
    /// Doors and glass are only outlined, since a fill would hide the opening that they stand in.
    pub light_lines: Vec<Vec<Point>>,
}

/// Whether a plan shows the opening that this is in, and not the thing itself.
pub fn is_light(scene: &Scene, instance: u32, face: Face) -> bool {
    let is_window = |element: &Element| element.plain_class() == "IfcWindow";
    scene.moves(instance)
        || scene.fading_door_of(face).is_some()
        || scene.world.look(face).alpha == Alpha::Blend
        || scene.world.element(face.node).is_some_and(is_window)
}

impl Slice {
    pub fn of(scene: &Scene, plane: Plane, area: Area, h: f64) -> Self {
        // By whether it is light, its instance, and the closed shape that it is, if it is one.
        let mut things = BTreeMap::<(bool, u32, Option<u32>), Vec<[Point; 2]>>::new();
        let whole = plane.area_of(&scene.bounds).union(area);
        scene.for_triangles(&plane.region(whole, [0.0; 2]), |instance, face, corners| {
            if let Some(ends) = plane.crossing(corners) {
                let shape = scene.world.part(face).kind.closed_shape().map(|shape| shape.number);
                let thing = (is_light(scene, instance, face), instance, shape);
                things.entry(thing).or_default().push(ends);
            }
        });
        things.retain(|_, segments| {
            Area::around(segments.as_flattened().iter().copied()).touches(area)
        });
        let thing = |((is_light, instance, shape), segments): ((_, _, Option<u32>), Vec<_>)| {
            let Chains { loops, open, is_wound } = Chains::of(&segments, WELD * h);
            let closed = |ring: &Vec<Point>| [ring, &ring[..1]].concat();
            if is_light {
                let light_lines = loops.iter().map(closed).chain(open).collect();
                return Self { light_lines, ..Self::default() };
            }
            let faces_out =
                is_wound && loops.iter().map(|ring| signed_area(ring)).sum::<f64>() < 0.0;
            let is_solid =
                shape.is_some() || scene.world.element(scene.instance(instance).node).is_some();
            let thickest =
                if is_solid { f64::INFINITY } else { THICKEST_SOLID[usize::from(!faces_out)] * h };
            let (solids, rooms): (Vec<_>, Vec<_>) = filled(&loops, is_wound)
                .into_iter()
                .partition(|figure| thickness(figure) <= thickest);
            let outlined = if shape.is_some() && rooms.is_empty() { &[][..] } else { &loops };
            let lines = outlined.iter().map(closed).chain(open).collect();
            Self { solids, lines, light_lines: Vec::new() }
        };
        let mut all = Self::default();
        for thing in things.into_par_iter().map(thing).collect::<Vec<_>>() {
            all.solids.extend(thing.solids);
            all.lines.extend(thing.lines);
            all.light_lines.extend(thing.light_lines);
        }
        all
    }

    pub fn area(&self) -> Area {
        Area::around(self.solids.iter().flatten().chain(&self.lines).flatten().copied())
    }
}

/// The inside of some segments that make loops, whichever way they run.
pub fn figures(segments: &[[Point; 2]], h: f64) -> Vec<Figure> {
    filled(&Chains::of(segments, WELD * h).loops, false)
}

/// Returns the mean thickness of a wall: twice its area over its perimeter.
fn thickness(figure: &Figure) -> f64 {
    let sides = figure.iter().flat_map(|ring| edges(ring));
    2.0 * area(figure) / sides.map(|[from, to]| (to - from).magnitude()).sum::<f64>()
}

struct Chains {
    loops: Vec<Vec<Point>>,
    open: Vec<Vec<Point>>,
    /// Whether no segment of a loop had to be turned round.
    is_wound: bool,
}

impl Chains {
    fn of(segments: &[[Point; 2]], weld: f64) -> Self {
        // The odd offset keeps round numbers off the edges between keys.
        let key = |point: Point| [point.x, point.y].map(|at| (at / weld + 0.37).floor() as i64);
        let mut ends = FxHashMap::<_, [Vec<usize>; 2]>::default();
        let mut is_used: Vec<bool> =
            segments.iter().map(|&[from, to]| key(from) == key(to)).collect();
        for (index, segment) in segments.iter().enumerate() {
            (0..2).for_each(|end| ends.entry(key(segment[end])).or_default()[end].push(index));
        }
        let mut chains = Self { loops: Vec::new(), open: Vec::new(), is_wound: true };
        for (first, &[start, mut at]) in segments.iter().enumerate() {
            if std::mem::replace(&mut is_used[first], true) {
                continue;
            }
            let (mut chain, mut is_wound) = (vec![start], true);
            while key(at) != key(start) {
                chain.push(at);
                let Some(lists) = ends.get_mut(&key(at)) else { break };
                let unused = |end: usize| {
                    let next = std::iter::from_fn(|| lists[end].pop()).find(|&next| !is_used[next]);
                    Some((next?, end))
                };
                let Some((next, end)) = (0..2).find_map(unused) else { break };
                (is_used[next], at, is_wound) =
                    (true, segments[next][1 - end], is_wound && end == 0);
            }
            if key(at) == key(start) && chain.len() > 2 {
                chains.is_wound &= is_wound;
                chains.loops.push(chain);
            } else {
                chains.open.push(chain);
            }
        }
        chains
    }
}
