//! Turns a route on the lattice, which zigzags, into the line that the body's middle would follow.
//!
//! String pulling straightens it, and then it is relaxed as an elastic band round the walls that it passes.

use super::walls::Walls;
use crate::base::geometry::{UP, Vec3, level, unit_or_zero};
use crate::reach::graph::Graph;
use cgmath::InnerSpace;

const RELAXATIONS: usize = 32;
/// In cells: the spacing of the band's points, and the most that one moves at a time, which keeps it from passing
/// through a wall. None moves farther than `SLACK` in all, since it cannot see the edge of a floor.
const SPACING: f64 = 0.5;
const STRIDE: f64 = 0.25;
const SLACK: f64 = 1.5;
/// As shares of the body's radius: how near to a wall a line may be when it is pulled straight, and at the last.
const ROUGHLY_CLEAR: f64 = 0.6;
const CLEAR: f64 = 0.92;
/// The last stretch is aimed anew from up to this many points back, by turns that begin at this many radians.
const LAST_STRETCH: usize = 24;
const FIRST_TURN: f64 = 0.4;
const TURNS: i32 = 6;
const BISECTIONS: usize = 11;

/// A point of the band, and whether it may move. A lift, a drop and a jump begin and end where they do.
#[derive(Clone, Copy)]
struct Bead {
    at: Vec3,
    is_free: bool,
}

pub struct Paths<'a> {
    pub graph: &'a Graph,
    pub walls: Walls,
}

pub fn length(path: &[Vec3]) -> f64 {
    path.array_windows()
        .map(|[from, to]| (to - from).magnitude())
        .fold(0.0, |sum, length| sum + length)
}

impl Paths<'_> {
    /// The taut line from a point by the first of these nodes, to where it meets the goal that the last is in.
    pub fn along(&self, from: Vec3, nodes: &[u32], is_goal: &dyn Fn(Vec3) -> bool) -> Vec<Vec3> {
        let mut path = self.relaxed(self.beads(from, &self.straightened(nodes)));
        if !path.last().is_some_and(|&end| is_goal(end)) {
            return path;
        }
        while path.len() > 1 && is_goal(path[path.len() - 2]) {
            path.pop();
        }
        for _ in 0..2 {
            self.aim_last_stretch(&mut path, is_goal);
        }
        path
    }

    /// Gives the corners of a route. Pulling from one end overshoots each, and pulling from the other comes back.
    fn straightened(&self, nodes: &[u32]) -> Vec<Vec<u32>> {
        let straight = |from: u32, to: u32| {
            let line = [from, to].map(|node| self.graph.feet(node));
            self.graph.straight(from, to).filter(|_| self.walls.is_clear(line, ROUGHLY_CLEAR))
        };
        let reversed = |nodes: Vec<u32>| Vec::from_iter(nodes.into_iter().rev());
        let mut once = [vec![vec![nodes[0]]], pulled(nodes, straight)].concat().concat();
        once.dedup();
        let twice = pulled(&reversed(once), |to, from| straight(from, to).map(reversed));
        twice.into_iter().rev().map(reversed).collect()
    }

    fn beads(&self, start: Vec3, stretches: &[Vec<u32>]) -> Vec<Bead> {
        let (graph, mut beads) = (self.graph, vec![Bead { at: start, is_free: false }]);
        for stretch in stretches {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            let is_walked = |&[from, to]: &[u32; 2]| {
                let mut links = graph.node(from).links.iter();
                links.any(|link| link.to == to && graph.is_walked(from, link, self.walls.build))
            };
            let is_free = stretch.array_windows().all(is_walked);
            beads.last_mut().into_iter().for_each(|bead| bead.is_free &= is_free);
            beads.extend(
                (beads.len() == 1 && start != graph.feet(first))
                    .then(|| Bead { at: graph.feet(first), is_free }),
            );
            let (from, way) = (graph.feet(first), graph.feet(last) - graph.feet(first));
            let spacing = SPACING * graph.width * f64::from(graph.node(last).span);
            let count = (way.magnitude() / spacing).ceil().max(1.0);
            beads.extend(
                (1..=count as u32)
                    .map(|at| Bead { at: from + way * f64::from(at) / count, is_free }),
            );
        }
        beads
    }

    fn relaxed(&self, beads: Vec<Bead>) -> Vec<Vec3> {
        let cell = self.graph.width;
        let near = |bead: &Bead| {
            Vec::from_iter(self.walls.near([bead.at; 2], self.walls.build.radius + SLACK * cell))
        };
        let (edges, mut path): (Vec<_>, Vec<_>) =
            beads.iter().map(|bead| (near(bead), bead.at)).unzip();
        let free = (1..beads.len().saturating_sub(1)).filter(|&index| beads[index].is_free);
        for index in (0..RELAXATIONS).flat_map(|_| free.clone()) {
            let pull = level((path[index - 1] + path[index + 1]) / 2.0 - path[index]);
            let pull = pull * (STRIDE * cell / pull.magnitude()).min(1.0);
            let moved = self.walls.pushed_out(path[index] + pull, &edges[index]);
            if (moved - beads[index].at).magnitude() < SLACK * cell {
                path[index] = moved;
            }
        }
        path
    }

    /// Replaces the level end of a path by the shortest straight line to the goal that is about as it was.
    fn aim_last_stretch(&self, path: &mut Vec<Vec3>, is_goal: &dyn Fn(Vec3) -> bool) {
        let Some(mut end) = path.pop() else { return };
        let is_in_sight = |&at: &usize| {
            (path[at].y - end.y).abs() <= self.walls.build.bump()
                && self.walls.is_clear([path[at], end], CLEAR)
        };
        let seen = (0..path.len()).rev().take(LAST_STRETCH).take_while(is_in_sight).last();
        path.truncate(seen.map_or(path.len(), |at| at + 1));
        if let Some(&from) = path.last() {
            let first_in_goal = |mut inside: Vec3| {
                let mut outside = from;
                for _ in 0..BISECTIONS {
                    let middle = (outside + inside) / 2.0;
                    *if is_goal(middle) { &mut inside } else { &mut outside } = middle;
                }
                inside
            };
            let (first, turns) =
                (end, (0..TURNS).map(|halvings| FIRST_TURN * 0.5f64.powi(halvings)));
            end = first_in_goal(end);
            for turn in turns.flat_map(|turn| [turn, -turn]).filter(|_| seen.is_some()) {
                let (way, (sin, cos)) = (end - from, turn.sin_cos());
                let turned = from + way * cos + UP.cross(way) * sin;
                let is_near = (turned - first).magnitude() < 2.0 * SLACK * self.graph.width;
                if is_near
                    && is_goal(turned)
                    && let nearer = first_in_goal(turned)
                    && self.walls.is_clear([from, nearer], CLEAR)
                {
                    end = nearer;
                }
            }
        }
        path.push(end);
    }

    /// Moves feet as far this way as `may_stand` allows, sliding along walls and into a corner.
    pub fn drawn_back(&self, feet: Vec3, way: Vec3, may_stand: impl Fn(Vec3) -> bool) -> Vec3 {
        const STRIDES: usize = 24;
        let (cell, stride) =
            (self.graph.width, unit_or_zero(level(way)) * STRIDE * self.graph.width);
        let edges: Vec<_> =
            self.walls.near([feet; 2], self.walls.build.radius + SLACK * cell).collect();
        let next = |&at: &Vec3| {
            let next = self.walls.pushed_out(at + stride, &edges);
            ((next - feet).magnitude() < SLACK * cell && may_stand(next)).then_some(next)
        };
        std::iter::successors(Some(feet), next).take(STRIDES).last().unwrap_or(feet)
    }
}

/// Splits a route into the longest stretches that `straight` can join. Each begins with the end of the one before.
fn pulled(nodes: &[u32], straight: impl Fn(u32, u32) -> Option<Vec<u32>>) -> Vec<Vec<u32>> {
    let (mut stretches, mut rest) = (Vec::new(), nodes);
    while rest.len() > 1 {
        let farther =
            |&at: &usize| (at + 1 < rest.len()).then(|| (at + 1 + at / 4).min(rest.len() - 1));
        let joined = std::iter::successors(Some(1), farther)
            .map_while(|at| Some((at, straight(rest[0], rest[at])?)));
        let (at, stretch) = joined.last().unwrap_or((1, rest[..2].to_vec()));
        stretches.push(stretch);
        rest = &rest[at..];
    }
    stretches
}
