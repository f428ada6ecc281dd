//! Stairs, straight and winding, and their rails.

use super::Mapping;
use super::extrude::Extrusion;
use super::outline::{Point, counter_clockwise};
use super::round::{self, SEGMENTS};
use super::shell::Shell;
use crate::base::geometry::{Bounds, UP, Vec3};
use cgmath::InnerSpace;

/// The thickness of open stairs, as a share of a step's rise or of its going.
const PLATE: f64 = 0.3;
/// The radii of a spiral's post and inner rail, as shares of its own radius.
const POST: f64 = 0.1;
const INNER_RAIL: f64 = 0.18;
/// The share of a winding step that lies under the next.
const LAP: f64 = 0.15;
/// A rail is this many eye heights above the steps, or this many rises where the eye is not known.
const RAIL_IN_EYES: f64 = 0.56;
const RAIL_IN_RISES: f64 = 5.0;
/// Radii, as shares of the rail's height, each with its number of sides.
const HANDRAIL: (f64, u32) = (0.03, 12);
const BALUSTER: (f64, u32) = (0.012, 6);
const BALUSTERS_A_STEP: u32 = 2;

/// The way in which stairs or a ramp climb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Way {
    pub axis: usize,
    pub ascending: bool,
}

impl Way {
    /// The point of a box that is these fractions of the way along the climb, up, and across.
    pub(super) fn point(self, bounds: &Bounds, along: f64, up: f64, across: f64) -> Vec3 {
        let mut fractions = Vec3::new(across, up, across);
        fractions[self.axis] = if self.ascending { along } else { 1.0 - along };
        bounds.at(fractions)
    }
}

/// The sides are those of someone climbing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rails {
    pub left: bool,
    pub right: bool,
    pub eye_height: Option<f64>,
}

impl Rails {
    pub(super) fn height(self, rise: f64) -> f64 {
        let height = self.eye_height.map_or(RAIL_IN_RISES * rise, |eye| RAIL_IN_EYES * eye);
        if self.left || self.right { height } else { 0.0 }
    }

    /// `tread` gives the point in plan that is so many steps along, on the left or the right, and so
    /// far in from that side. A straight handrail needs only its ends.
    fn shells(
        self,
        (bounds, steps): (&Bounds, u32),
        is_straight: bool,
        mapping: Mapping,
        tread: impl Fn(f64, bool, f64) -> Vec3,
    ) -> Vec<Shell> {
        let rise = bounds.size().y / f64::from(steps);
        let (height, mut shells) = (self.height(rise), Vec::new());
        let tube =
            |path: &[Vec3], (radius, sides)| round::tube(path, radius * height, sides, mapping);
        for (_, is_left) in
            [(self.left, true), (self.right, false)].into_iter().filter(|side| side.0)
        {
            let at = |along: f64, risen: f64| Vec3 {
                y: bounds.min.y + risen * rise,
                ..tread(along, is_left, 1.5 * HANDRAIL.0 * height)
            };
            let grip = |along: f64| at(along, along + 0.5) + UP * height;
            let posts = (0..steps * BALUSTERS_A_STEP)
                .map(|post| (f64::from(post) + 0.5) / f64::from(BALUSTERS_A_STEP));
            shells.extend(
                posts.clone().map(|along| tube(&[at(along, along.ceil()), grip(along)], BALUSTER)),
            );
            let path =
                [0.0].into_iter().chain(posts.filter(|_| !is_straight)).chain([steps.into()]);
            shells.push(tube(&path.map(grip).collect::<Vec<_>>(), HANDRAIL));
        }
        shells
    }

    pub(super) fn fewest_triangles(self, steps: u32) -> u32 {
        (u32::from(self.left) + u32::from(self.right)) * steps * BALUSTERS_A_STEP * 4 * BALUSTER.1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stairs {
    pub way: Way,
    pub steps: u32,
    pub is_open: bool,
    pub rails: Rails,
}

impl Stairs {
    /// What is taken out of the box to leave closed stairs.
    pub(super) fn notches(self, bounds: &Bounds) -> Vec<Bounds> {
        let share = |step: u32| f64::from(step) / f64::from(self.steps);
        let above = |step| {
            Bounds::around([
                self.way.point(bounds, share(step - 1), share(step), 0.0),
                self.way.point(bounds, share(step), 1.0, 1.0),
            ])
        };
        (1..self.steps).map(above).collect()
    }

    /// Open stairs are one folded plate.
    pub(super) fn plate(self, bounds: &Bounds) -> Shell {
        let (axis, steps) = (2 - self.way.axis, f64::from(self.steps));
        let [going, rise] = [self.way.axis, 1].map(|axis| bounds.size()[axis]);
        let thickness = PLATE * going.min(rise) / steps;
        let fold =
            (0..self.steps).map(f64::from).flat_map(|step| [[step, step], [step, step + 1.0]]);
        let top: Vec<[f64; 2]> =
            fold.chain([[steps; 2]]).map(|at| at.map(|at| at / steps)).collect();
        let underside = top.iter().rev().map(|&[along, up]| {
            [(along + thickness / going).min(1.0), (up - thickness / rise).max(0.0)]
        });
        let ring = top.iter().copied().chain(underside).map(|[along, up]| {
            let point = self.way.point(bounds, along, up, 0.0);
            Point::new(point[self.way.axis], point.y)
        });
        Extrusion { axis, ends: [bounds.min[axis], bounds.max[axis]] }
            .flat_sided(&[counter_clockwise(ring.collect())])
    }

    pub(super) fn rail_shells(self, bounds: &Bounds, mapping: Mapping) -> Vec<Shell> {
        let (way, width) = (self.way, bounds.size()[2 - self.way.axis]);
        let left_is_high = (way.axis == 2) == way.ascending;
        self.rails.shells((bounds, self.steps), true, mapping, |along, is_left, inset| {
            let across = if is_left == left_is_high { 1.0 - inset / width } else { inset / width };
            way.point(bounds, along / f64::from(self.steps), 0.0, across)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spiral {
    pub degrees: f64,
    /// The share of its radius that is an open well. With none, it has a post.
    pub well: f64,
    pub steps: u32,
    pub rails: Rails,
}

impl Spiral {
    /// The point at the bottom of the box that is so many steps round, and this share of the way out.
    pub(super) fn point(self, bounds: &Bounds, along: f64, out: f64) -> Vec3 {
        let (sin, cos) = (self.degrees * along / f64::from(self.steps)).to_radians().sin_cos();
        bounds.at(Vec3::new(0.5 + out * cos / 2.0, 0.0, 0.5 - out * sin / 2.0))
    }

    /// The share of the way out at which someone walks who is this far across the treads.
    pub(super) fn lane(self, across: f64) -> f64 {
        if self.well > 0.0 { self.well + (1.0 - self.well) * across } else { 0.3 + 0.6 * across }
    }

    pub(super) fn shells(self, bounds: &Bounds, mapping: Mapping) -> Vec<Shell> {
        let steps = f64::from(self.steps);
        let chords = (self.degrees.abs() / steps / 360.0 * f64::from(SEGMENTS)).ceil().max(2.0);
        let height = |step: f64| bounds.at(Vec3::new(0.0, step / steps, 0.0)).y;
        let wedge = |step: f64| {
            let span = (1.0 + LAP).min(steps - step);
            let arc = |out| {
                (0..=chords as u32)
                    .map(move |at| self.point(bounds, step + span * f64::from(at) / chords, out))
            };
            let inner = if self.well > 0.0 {
                arc(self.well).rev().collect()
            } else {
                vec![bounds.centre()]
            };
            let ring = arc(1.0).chain(inner).map(|at| Point::new(at.x, at.z));
            Extrusion { axis: 1, ends: [height(step), height(step + 1.0)] }
                .rounded(ring.collect(), mapping)
        };
        let post =
            [-POST, POST].map(|side| (1.0 + side) / 2.0).map(|at| Vec3::new(at, at.round(), at));
        let post = round::cylinder(&Bounds::around(post.map(|corner| bounds.at(corner))), mapping);
        let radius = (self.point(bounds, 0.0, 1.0) - self.point(bounds, 0.0, 0.0)).magnitude();
        let inner_rail = |inset: f64| if self.well > 0.0 { self.well + inset } else { INNER_RAIL };
        let rails =
            self.rails.shells((bounds, self.steps), false, mapping, |along, is_left, inset| {
                let is_inner = is_left == (self.degrees > 0.0);
                self.point(
                    bounds,
                    along,
                    if is_inner { inner_rail(inset / radius) } else { 1.0 - inset / radius },
                )
            });
        (0..self.steps)
            .map(f64::from)
            .map(wedge)
            .chain((self.well == 0.0).then_some(post))
            .chain(rails)
            .collect()
    }
}
