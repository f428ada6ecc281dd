//! A fine grid of the places where the feet can be, for a program that has no body of its own.
//!
//! The real body steps from each point to the next, and never jumps or drops. Where it is stopped, the grid
//! keeps how far it got, so marching squares can find the line that it would slide along. An open stretch of
//! even floor needs no steps, and is kept as one plate.

use crate::base::geometry::{Bounds, UP, Vec3, level};
use crate::scene::{Foot, Scene};
use crate::walk::STEPS_A_SECOND;
use crate::walk::body::{Body, Intent};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The points are this many radii apart, so a gap a little wider than the body always holds one.
const SPACING: f64 = 1.0 / 3.0;
/// A block has this many points a side.
pub const BLOCK: i32 = 8;
/// A step has arrived within this share of the spacing.
const ARRIVED: f64 = 0.05;
/// A floor is even if it keeps within this many eye heights of a plane.
const EVEN: f64 = 0.015;
/// The search ends at this many footholds and plates together.
const MOST_PLACES: usize = 2_000_000;
const WAYS: [Point; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// A point of the grid or a block, by its number along X and along Z.
pub type Point = [i32; 2];

#[derive(Clone, Copy, Debug)]
pub struct Foothold {
    pub point: Point,
    pub body: Body,
    /// The share of a step that the body can take toward +X, +Z, -X and -Z.
    pub leeway: [f32; 4],
}

/// A whole block of even floor, with nothing near it.
#[derive(Clone, Copy, Debug)]
pub struct Plate {
    pub middle: Vec3,
    /// The rise from one point to the next, along X and along Z.
    pub rise: [f64; 2],
}

/// All that stands on one block of the plan, on any storey.
#[derive(Default)]
pub struct Block {
    pub plates: Vec<Plate>,
    pub footholds: Vec<Foothold>,
}

pub struct NavGrid {
    /// The place of point 0 0, which is where the feet start.
    pub origin: Vec3,
    pub spacing: f64,
    pub blocks: BTreeMap<Point, Block>,
    /// Whether the search ended at its limit, with floor still to explore.
    pub is_partial: bool,
}

/// A body that has come to a point.
type Arrival = (Point, Body);

struct Explorer<'a> {
    scene: &'a Scene,
    origin: Vec3,
    spacing: f64,
}

impl NavGrid {
    /// Explores from each of the bodies, which must stand on floors, and keeps within the region's plan.
    pub fn new(scene: &Scene, starts: &[Body], region: Bounds) -> Self {
        let (origin, spacing) = (starts[0].feet, SPACING * starts[0].build.radius);
        let mut grid = Self { origin, spacing, blocks: BTreeMap::new(), is_partial: false };
        grid.explore(scene, starts, region);
        grid
    }

    /// Adds what more bodies can walk to, in a scene in which a lift may stand at another stop.
    pub fn explore(&mut self, scene: &Scene, starts: &[Body], region: Bounds) {
        let explorer = Explorer { scene, origin: self.origin, spacing: self.spacing };
        let mut front = Vec::from_iter(starts.iter().filter_map(|&body| explorer.onto_grid(body)));
        let mut places: usize = self.blocks.values().map(Block::count).sum();
        while !front.is_empty() && places < MOST_PLACES {
            let mut wave: BTreeMap<Point, (Block, Vec<Arrival>)> = BTreeMap::new();
            for arrival in front.drain(..) {
                let (number, feet) = (block_of(arrival.0), arrival.1.feet);
                if region.distance_to(Vec3 { y: region.min.y, ..feet }) == 0.0 {
                    let taken = || (self.blocks.remove(&number).unwrap_or_default(), Vec::new());
                    wave.entry(number).or_insert_with(taken).1.push(arrival);
                }
            }
            let explore = |(number, (mut block, arrivals)): (Point, (Block, _))| {
                let before = block.count();
                let onward = explorer.explore(number, &mut block, arrivals);
                (number, block.count() - before, block, onward)
            };
            let explored: Vec<_> = wave.into_par_iter().map(explore).collect();
            for (number, added, block, onward) in explored {
                places += added;
                self.blocks.insert(number, block);
                front.extend(onward);
            }
        }
        self.is_partial |= !front.is_empty();
    }
}

impl Block {
    fn count(&self) -> usize {
        self.plates.len() + self.footholds.len()
    }

    fn has(&self, point: Point, y: f64, within: f64) -> bool {
        let is_near = |other: f64| (other - y).abs() <= within;
        self.plates.iter().any(|plate| is_near(plate.height_at(point)))
            || self.footholds.iter().any(|it| it.point == point && is_near(it.body.feet.y))
    }
}

impl Plate {
    fn height_at(&self, point: Point) -> f64 {
        let off = point.map(|at| f64::from(at.rem_euclid(BLOCK)) - f64::from(BLOCK - 1) / 2.0);
        self.middle.y + self.rise[0] * off[0] + self.rise[1] * off[1]
    }
}

fn block_of(point: Point) -> Point {
    point.map(|at| at.div_euclid(BLOCK))
}

impl Explorer<'_> {
    fn place(&self, [x, z]: [f64; 2], y: f64) -> Vec3 {
        Vec3::new(self.origin.x + x * self.spacing, y, self.origin.z + z * self.spacing)
    }

    fn onto_grid(&self, body: Body) -> Option<Arrival> {
        let offset = (body.feet - self.origin) / self.spacing;
        let [x, z] = [offset.x, offset.z].map(|at| at.floor() as i32);
        let corners = [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]];
        corners.into_iter().find_map(|point| Some((point, self.step(body, point).ok()?)))
    }

    /// The body at that point, or else the share of the way that is clear.
    fn step(&self, from: Body, point: Point) -> Result<Body, f32> {
        let (to, build, mut body) = (self.place(point.map(f64::from), 0.0), from.build, from);
        let way = level(to - from.feet);
        let intent = Intent { velocity: way * STEPS_A_SECOND, jump: false, crouch: false };
        body.step(intent, self.scene);
        let [start, end] = [from, body].map(|body| build.sole(body.feet));
        if self.scene.places().restart_between(start, end).is_some() || !body.is_grounded() {
            Err(0.0)
        } else if level(to - body.feet).magnitude() > ARRIVED * self.spacing {
            Err(self.scene.sweep(&from.capsule(), way).map_or(0.0, |it| it.fraction as f32))
        } else if (body.feet.y - from.feet.y).abs() > build.step_reach() {
            Err(0.0)
        } else {
            Ok(body)
        }
    }

    /// Fills a block from these points, and returns the points of other blocks that it leads to.
    fn explore(&self, number: Point, block: &mut Block, mut open: Vec<Arrival>) -> Vec<Arrival> {
        let (mut onward, mut uneven) = (Vec::new(), None::<f64>);
        while let Some((point, body)) = open.pop() {
            let (y, reach) = (body.feet.y, body.build.step_reach());
            if block.has(point, y, reach / 2.0) {
                continue;
            }
            let is_begun = |other: f64| (other - y).abs() < body.height();
            if !uneven.is_some_and(is_begun)
                && !block.footholds.iter().any(|it| is_begun(it.body.feet.y))
                && let Some(plate) = self.plate(number, body)
            {
                onward.extend(self.around(number, &plate, body));
                block.plates.push(plate);
                continue;
            }
            uneven = Some(y);
            let leeway = WAYS.map(|[dx, dz]| {
                let next = [point[0] + dx, point[1] + dz];
                let is_inside = block_of(next) == number;
                if is_inside && block.has(next, y, EVEN * body.build.eye_height) {
                    return 1.0;
                }
                let list = if is_inside { &mut open } else { &mut onward };
                self.step(body, next).map(|body| list.push((next, body))).err().unwrap_or(1.0)
            });
            block.footholds.push(Foothold { point, body, leeway });
        }
        onward
    }

    /// The block as a plate, if its floor is even and the body fits all over it and one point beyond.
    fn plate(&self, number: Point, body: Body) -> Option<Plate> {
        let (build, scene, half) = (body.build, self.scene, f64::from(BLOCK + 1) / 2.0);
        let centre = number.map(|at| f64::from(at * BLOCK) + f64::from(BLOCK - 1) / 2.0);
        let floor = |[dx, dz]: [f64; 2], y: f64, radius: f64| {
            let centre = self.place([centre[0] + dx * half, centre[1] + dz * half], y);
            let reach = build.step_reach();
            scene.floor(Foot { centre, radius, ..body.foot() }, reach, reach)
        };
        let (foot, corner) = (build.foot_radius(), half * self.spacing * 2f64.sqrt());
        let middle = self.place(centre, floor([0.0; 2], body.feet.y, foot)?);
        let standing = Body::grounded(middle, build, false);
        let around = Bounds::around([middle, middle + UP * build.step]).grown(corner);
        if scene.nearest_to(&standing.capsule(), corner).is_some()
            || scene.places().zones_near(around).any(|zone| zone.restarts)
        {
            return None;
        }
        let [a, b, c, d] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|corner| floor(corner, middle.y, foot).map(|y| y - middle.y));
        let ([a, b, c, d], slack) = ([a?, b?, c?, d?], EVEN * build.eye_height);
        let rise = [b + d - a - c, c + d - a - b].map(|sum| sum / 4.0 / half);
        let highest = floor([0.0; 2], middle.y, foot + corner)? - middle.y;
        let is_even = (a + d).abs().max((b + c).abs()) <= slack
            && highest <= slack + corner * rise[0].hypot(rise[1]) / self.spacing;
        is_even.then_some(Plate { middle, rise })
    }

    /// The points just outside a plate.
    fn around(&self, number: Point, plate: &Plate, body: Body) -> Vec<Arrival> {
        let beyond = |(way, along): (Point, i32)| {
            let at = way.map(|way| [-1, along, BLOCK][(way + 1) as usize]);
            let point = [0, 1].map(|axis| number[axis] * BLOCK + at[axis]);
            let [x, z] = at.map(|at| f64::from(at) - f64::from(BLOCK - 1) / 2.0);
            let y = plate.middle.y + plate.rise[0] * x + plate.rise[1] * z;
            (point, Body::grounded(self.place(point.map(f64::from), y), body.build, false))
        };
        WAYS.into_iter().flat_map(|way| (0..BLOCK).map(move |at| (way, at))).map(beyond).collect()
    }
}
