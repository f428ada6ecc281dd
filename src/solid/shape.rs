//! The shapes that a world can name, and the surface of each.

use super::Mapping;
use super::extrude::Extrusion;
use super::outline::{Point, counter_clockwise};
use super::round::{self, Lathe, SEGMENTS, SPHERE_RINGS};
use super::shell::{Patch, Shell};
use super::terrain::Terrain;
use super::{Coats, Finish, Heights, Rails, Spiral, Stairs, Way, carve, rounded, terrain};
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Mat3, UP, Vec3, ZERO};
use crate::world::Flight;
use std::f64::consts::PI;
use std::sync::Arc;

/// The fewest that keep its volume within 1%, in a multiple of four.
const ROD_SIDES: u32 = 28;

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Box,
    /// A box with these others taken out of it.
    Notched(Vec<Bounds>),
    /// A box whose edges have this radius.
    Rounded(f64),
    Hip,
    Ramp(Way),
    Stairs(Stairs),
    Spiral(Spiral),
    /// It holds the axis that it runs along.
    Cylinder(usize),
    Sphere,
    Cone,
    Dome,
    /// A gable and an arch each hold the axis that they run along.
    Gable(usize),
    Arch(usize),
    /// In x and z: outlines counter-clockwise, and their holes clockwise.
    Prism(Vec<Vec<Point>>),
    /// A closed profile of radii and heights.
    Lathe(Vec<Point>),
    /// A rod holds its ends and its radius.
    Rod([Vec3; 2], f64),
    Terrain(Arc<Heights>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub form: Form,
    /// The box that the shape fills, rails apart. A box or a prism that is flat on one axis is a sheet.
    pub bounds: Bounds,
}

impl Shape {
    /// A lower bound on the triangles, so that too many can be refused before any are made.
    pub fn fewest_triangles(&self) -> u64 {
        let rails = |(steps, rails): (u32, Rails)| rails.fewest_triangles(steps);
        u64::from(self.steps().map_or(0, rails))
            + u64::from(match &self.form {
                Form::Box | Form::Prism(_) if self.flat_axis().is_some() => 1,
                Form::Box => 12,
                Form::Notched(_) => 0,
                Form::Rounded(_) => rounded::TRIANGLES,
                Form::Hip => 6,
                Form::Ramp(_) | Form::Gable(_) => 8,
                Form::Stairs(Stairs { steps, .. }) | Form::Spiral(Spiral { steps, .. }) => {
                    8 * steps
                }
                Form::Cylinder(_) => 4 * SEGMENTS,
                Form::Sphere => 2 * SEGMENTS * (SPHERE_RINGS - 1),
                Form::Cone | Form::Arch(_) => 2 * SEGMENTS,
                Form::Dome => SEGMENTS * SPHERE_RINGS,
                Form::Prism(rings) => {
                    4 * rings.iter().map(|ring| ring.len() as u32 - 1).sum::<u32>()
                }
                Form::Lathe(profile) => 2 * SEGMENTS * (profile.len() as u32 - 2),
                Form::Rod(..) => 4 * ROD_SIDES,
                Form::Terrain(heights) => {
                    terrain::corners_a_side(heights).iter().map(|side| side - 1).product::<u32>()
                        * 2
                }
            })
    }

    fn steps(&self) -> Option<(u32, Rails)> {
        match self.form {
            Form::Stairs(Stairs { steps, rails, .. })
            | Form::Spiral(Spiral { steps, rails, .. }) => Some((steps, rails)),
            _ => None,
        }
    }

    pub fn suit_rails_to(&mut self, eye_height: Option<f64>) {
        if let Form::Stairs(Stairs { rails, .. }) | Form::Spiral(Spiral { rails, .. }) =
            &mut self.form
        {
            rails.eye_height = eye_height;
        }
    }

    /// The bounds of the whole shape, with its rails.
    pub fn reach(&self) -> Bounds {
        let above = self.steps().map_or(0.0, |(steps, rails)| {
            let rise = self.bounds.size().y / f64::from(steps);
            rails.height(rise) + rails.height(rise).min(rise)
        });
        Bounds { max: self.bounds.max + UP * above, ..self.bounds }
    }

    pub fn flight(&self, finish: &Finish) -> Option<Flight> {
        let (bounds, steps) = (&self.bounds, self.steps().map_or(0, |(steps, _)| steps));
        let lane = |across: f64| match self.form {
            Form::Ramp(way) | Form::Stairs(Stairs { way, .. }) => {
                Some([0.0, 1.0].map(|end| way.point(bounds, end, end, across)).into())
            }
            Form::Spiral(spiral) => {
                let risen = |step: f64| UP * bounds.size().y * (step / f64::from(steps));
                let at = |step: f64| spiral.point(bounds, step, spiral.lane(across)) + risen(step);
                Some((0..=steps).map(f64::from).map(at).collect())
            }
            _ => None,
        };
        let rise = if steps == 0 { 0.0 } else { bounds.size().y / f64::from(steps) };
        let lanes = [lane(0.5)?, lane(0.25)?, lane(0.75)?];
        Some(Flight { line: finish.id.line, values: finish.values.clone(), lanes, steps, rise })
    }

    pub fn flat_axis(&self) -> Option<usize> {
        (0..3).find(|&axis| self.bounds.size()[axis] == 0.0)
    }

    /// Whether the short form of `CUT` leaves it standing.
    pub fn stands_in_rooms(&self) -> bool {
        use Form::*;
        matches!(self.form, Ramp(_) | Stairs(_) | Spiral(_) | Rod(..) | Cylinder(_) | Sphere)
    }

    /// If the shape is a box with other boxes taken out, returns those others.
    pub(super) fn notches(&self) -> Option<Vec<Bounds>> {
        match self.form {
            Form::Box => Some(Vec::new()),
            Form::Notched(ref notches) => Some(notches.clone()),
            Form::Stairs(stairs) if !stairs.is_open && stairs.rails.height(1.0) == 0.0 => {
                Some(stairs.notches(&self.bounds))
            }
            _ => None,
        }
    }

    /// The triangles of its whole surface.
    pub fn triangles(&self, coats: &Coats) -> Result<Vec<[Vec3; 3]>> {
        let patches = self.shells(coats)?.concat();
        Ok(patches
            .iter()
            .flat_map(|patch| patch.triangles.iter().map(|&it| patch.positions(it)))
            .collect())
    }

    /// Returns a shell for each piece of the shape. The pieces may overlap.
    pub(super) fn shells(&self, coats: &Coats) -> Result<Vec<Shell>> {
        let (bounds, mapping) = (&self.bounds, coats.side.mapping);
        let along = |axis: usize| Extrusion { axis, ends: [bounds.min[axis], bounds.max[axis]] };
        // Three corners across an axis, each as its shares of the box's width and height.
        let wedge = |axis: usize, corners: [[f64; 2]; 3]| {
            let corners = corners.map(|[across, up]| bounds.at(Vec3::new(across, up, across)));
            let ring = corners.map(|corner| Point::new(corner[2 - axis], corner.y));
            along(axis).flat_sided(&[counter_clockwise(ring.into())])
        };
        Ok(vec![match &self.form {
            Form::Box => carve::surface(*bounds, &[], &[])?,
            Form::Notched(notches) => carve::surface(*bounds, &[], notches)?,
            Form::Rounded(radius) => rounded::shell(bounds, *radius, mapping),
            Form::Hip => hip(bounds),
            Form::Ramp(way) => {
                wedge(2 - way.axis, [[0.0, 0.0], [1.0, 0.0], [way.ascending.into(), 1.0]])
            }
            Form::Gable(axis) => wedge(*axis, [[0.0, 0.0], [1.0, 0.0], [0.5, 1.0]]),
            Form::Arch(axis) => along(*axis).rounded(arch(bounds, 2 - axis), mapping),
            Form::Prism(rings) => along(1).flat_sided(rings),
            Form::Cylinder(axis) => cylinder_along(*axis, bounds, mapping),
            Form::Sphere => round::sphere(bounds, mapping),
            Form::Cone => round::cone(bounds, mapping),
            Form::Dome => round::dome(bounds, mapping),
            Form::Lathe(profile) => Lathe::about_y_axis(mapping).shell(profile.clone()),
            Form::Rod(ends, radius) => round::tube(ends, *radius, ROD_SIDES, mapping),
            Form::Terrain(heights) => Terrain::new(*bounds, heights, coats.floor.mapping).shell(),
            Form::Spiral(spiral) => return Ok(spiral.shells(bounds, mapping)),
            Form::Stairs(stairs) => {
                let steps = match stairs.is_open {
                    true => stairs.plate(bounds),
                    false => carve::surface(*bounds, &[], &stairs.notches(bounds))?,
                };
                return Ok([vec![steps], stairs.rail_shells(bounds, mapping)].concat());
            }
        }])
    }
}

/// An upright cylinder, with the axes taken in turn until its own is the one asked for.
fn cylinder_along(axis: usize, bounds: &Bounds, mapping: Mapping) -> Shell {
    let axes = [Vec3::unit_x(), UP, Vec3::unit_z()];
    let [x, y, z] = [2, 0, 1].map(|after| (axis + after) % 3);
    let upright = Bounds::around([bounds.min, bounds.max].map(|at| Vec3::new(at[x], at[y], at[z])));
    let mut shell = round::cylinder(&upright, mapping);
    let turn = Affine { linear: Mat3::from_cols(axes[x], axes[y], axes[z]), offset: ZERO };
    shell.iter_mut().filter(|_| axis != 1).for_each(|patch| patch.transform(&turn));
    shell
}

/// A roof whose four sides slope alike, so its ridge runs along the longer side.
fn hip(bounds: &Bounds) -> Shell {
    let (Bounds { min, max }, size, middle) = (*bounds, bounds.size(), bounds.centre());
    let reach = [size.x - size.z, size.z - size.x]
        .map(|it| crate::base::geometry::tidied(it).max(0.0) / 2.0);
    let signs = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
    let eaves = signs.map(|[x, z]| {
        Vec3::new(if x > 0.0 { max.x } else { min.x }, min.y, if z > 0.0 { max.z } else { min.z })
    });
    let ridge =
        signs.map(|[x, z]| Vec3::new(middle.x + x * reach[0], max.y, middle.z + z * reach[1]));
    let slopes = (0..4).map(|at| {
        let mut outline = vec![eaves[at], eaves[(at + 1) % 4], ridge[(at + 1) % 4], ridge[at]];
        outline.dedup();
        Patch::convex(&outline)
    });
    slopes.chain([Patch::convex(&[eaves[3], eaves[2], eaves[1], eaves[0]])]).collect()
}

/// In a box too low for a half circle, the curve is flattened.
fn arch(bounds: &Bounds, across: usize) -> Vec<Point> {
    let (left, right, floor) = (bounds.min[across], bounds.max[across], bounds.min.y);
    let half = (right - left) / 2.0;
    let spring =
        Some(bounds.max.y - half).filter(|spring| spring - floor > 1e-9 * half).unwrap_or(floor);
    let curve = (1..SEGMENTS / 2).map(|segment| {
        let (sin, cos) = (2.0 * PI * f64::from(segment) / f64::from(SEGMENTS)).sin_cos();
        (left + half * (1.0 + cos), spring + (bounds.max.y - spring) * sin)
    });
    let ring =
        [(left, spring), (left, floor), (right, floor), (right, spring)].into_iter().chain(curve);
    let mut ring: Vec<Point> = ring.map(Point::from).collect();
    ring.dedup();
    ring
}
