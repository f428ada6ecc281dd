//! Finds gates: the shortest chords across the floor from one obstacle to another.
//!
//! No body that is wider than a gate can cross it, so the gates on a route give its clear width exactly, however
//! coarse the lattice is. The far side of each is found by the shrinking ball method (Ma, Bae and Choi, 2012).

use crate::base::figure::{distance, nearest_on};
use crate::base::geometry::{Vec3, unit};
use crate::base::plane::{Point, at_height, in_plan};
use crate::scene::Obstacle;
use cgmath::InnerSpace;

/// The first ball is this much wider than the widest gate, since it seldom lies square to one.
const OVERSIZE: f64 = 1.25;
/// A ball is empty if nothing is within this share of its radius.
const EMPTY: f64 = 0.999;
const MOST_SHRINKS: usize = 6;
const MOST_REFINEMENTS: usize = 4;
/// Obstacles that are nearer to each other than this share of the widest gate meet in a corner.
const CORNER: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub sides: [Obstacle; 2],
    /// The height of the floor.
    pub y: f64,
    /// Whether it runs along an obstacle, and so lets nothing through.
    pub is_solid: bool,
}

impl Gate {
    pub fn ends(&self) -> [Point; 2] {
        self.sides.map(|side| side.point)
    }

    pub fn chord(&self) -> [Vec3; 2] {
        self.ends().map(|end| at_height(end, self.y))
    }

    pub fn width(&self) -> f64 {
        if self.is_solid { 0.0 } else { (self.sides[1].point - self.sides[0].point).magnitude() }
    }

    pub fn middle(&self) -> Point {
        (self.sides[0].point + self.sides[1].point) / 2.0
    }

    /// Slides the ends along their edges to where those are nearest. Between parallel edges they stay about where they are.
    fn shortened(self) -> Self {
        let [one, other] = self.sides.map(|side| side.edge);
        let from_one = [self.sides[0].point, one[0], one[1]].map(|at| [at, nearest_on(other, at)]);
        let from_other = other.map(|at| [nearest_on(one, at), at]);
        let length = |[from, to]: [Point; 2]| (to - from).magnitude();
        let chords = from_one.into_iter().chain(from_other);
        let shorter = |best, next| if length(next) < EMPTY * length(best) { next } else { best };
        let ends = chords.fold(from_one[0], shorter);
        let sides = [0, 1].map(|side| Obstacle { point: ends[side], ..self.sides[side] });
        Self { sides, ..self }
    }
}

/// The gates, up to `widest`, that begin near the obstacle which is nearest to these feet. The last is the shortest.
/// `nearest` finds the obstacle that is nearest to a point, within a reach.
pub fn from(
    first: Obstacle,
    feet: Vec3,
    widest: f64,
    nearest: impl Fn(Point, f64) -> Option<Obstacle>,
) -> Vec<Gate> {
    let Some(way) = unit(at_height(in_plan(feet) - first.point, 0.0)).map(in_plan) else {
        return Vec::new();
    };
    let (mut radius, mut opposite) = (OVERSIZE * widest / 2.0, None);
    for _ in 0..MOST_SHRINKS {
        let Some(found) = nearest(first.point + way * radius, EMPTY * radius) else { break };
        let chord = found.point - first.point;
        (radius, opposite) = (chord.magnitude2() / (2.0 * way.dot(chord)), Some(found));
    }
    let rough =
        opposite.map(|opposite| Gate { sides: [first, opposite], y: feet.y, is_solid: false });
    let is_open = |gate: &Gate| gate.width() > CORNER * widest;
    // Something beside one end may reach farther in, as a door stop does.
    let refined = |gate: &Gate| {
        let found = nearest(gate.middle(), EMPTY * gate.width() / 2.0)?;
        let [one, other] = gate.sides;
        let is_by_one =
            distance(found.point, [one.point; 2]) < distance(found.point, [other.point; 2]);
        let sides = if is_by_one { [found, other] } else { [one, found] };
        Some(Gate { sides, ..*gate }.shortened()).filter(is_open)
    };
    let shortest = std::iter::successors(rough.map(Gate::shortened).filter(is_open), refined);
    let gates = rough.into_iter().chain(shortest.take(MOST_REFINEMENTS));
    gates.filter(|gate| gate.width() < widest).collect()
}
