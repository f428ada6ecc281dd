//! Turns shapes into triangles.

use super::carve;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, narrow, unit, unit_or_zero};
use crate::world::{Flight, Mesh, PartKind, ShapeId, Tag, Vertex};
use cgmath::{ElementWise, InnerSpace};
use std::f64::consts::{PI, TAU};

/// A multiple of four, so that a round shape touches every side of its box.
const SEGMENTS: u32 = 48;
const SPHERE_RINGS: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Way {
    pub axis: usize,
    pub ascending: bool,
}

impl Way {
    /// The point of a box that is these fractions of the way along the climb, up, and across.
    fn point(self, bounds: &Bounds, along: f64, up: f64, across: f64) -> Vec3 {
        let mut fractions = Vec3::new(across, up, across);
        fractions[self.axis] = if self.ascending { along } else { 1.0 - along };
        bounds.at(fractions)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Box,
    Ramp(Way),
    Stairs(Way, u32),
    Cylinder,
    Sphere,
}

impl Form {
    /// Known before any are made, so that too many can be refused at once.
    pub fn fewest_triangles(self) -> u64 {
        u64::from(match self {
            Self::Box => 2,
            Self::Ramp(_) => 8,
            Self::Stairs(_, steps) => 8 * steps,
            Self::Cylinder => 4 * SEGMENTS,
            Self::Sphere => 2 * SEGMENTS * (SPHERE_RINGS - 1),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Tile(f64),
    Fit,
}

impl Default for Mapping {
    fn default() -> Self {
        Self::Tile(1.0)
    }
}

/// The state in force at a statement.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub material: u32,
    pub mapping: Mapping,
    pub solid: bool,
    pub id: ShapeId,
}

pub fn add_shape(
    mesh: &mut Mesh,
    form: Form,
    bounds: Bounds,
    finish: Finish,
    mut cuts: Vec<(Bounds, Finish)>,
) -> Result<()> {
    match form {
        Form::Ramp(way) => Brush::new(mesh, finish, finish).ramp(bounds, way),
        Form::Cylinder => Brush::new(mesh, finish, finish).cylinder(bounds),
        Form::Sphere => Brush::new(mesh, finish, finish).sphere(bounds),
        Form::Box | Form::Stairs(..) => {
            if let Form::Stairs(way, steps) = form {
                let fraction = |step: u32| f64::from(step) / f64::from(steps);
                let above = |step| {
                    [
                        way.point(&bounds, fraction(step - 1), fraction(step), 0.0),
                        way.point(&bounds, fraction(step), 1.0, 1.0),
                    ]
                };
                cuts.extend((1..steps).map(|step| (Bounds::around(above(step)), finish)));
                let rise = bounds.size().y * fraction(1);
                mesh.flights.extend(finish.solid.then_some(Flight {
                    line: finish.id.line,
                    steps,
                    rise,
                }));
            }
            let holes: Vec<Bounds> = cuts.iter().map(|cut| cut.0).collect();
            for face in carve::surface(bounds, &holes)? {
                let mut brush =
                    Brush::new(mesh, finish, face.cut.map_or(finish, |cut| cuts[cut].1));
                brush.flat(&face.outline, face.normal, &face.side.corners());
            }
        }
    }
    Ok(())
}

/// Adds faces with one finish to a mesh.
struct Brush<'a> {
    mesh: &'a mut Mesh,
    tag: Tag,
    mapping: Mapping,
}

impl<'a> Brush<'a> {
    fn new(mesh: &'a mut Mesh, shape: Finish, face: Finish) -> Self {
        let kind = match face.id == shape.id {
            true => PartKind::Closed(shape.id),
            false => PartKind::Cut { shape: shape.id, cut: face.id },
        };
        let part = mesh.add_part(kind, face.material, shape.solid, None);
        Self { mesh, tag: Tag { part, line: face.id.line }, mapping: face.mapping }
    }

    /// A convex face, upright and unmirrored from outside. `FIT` spans the points of `frame`.
    fn flat(&mut self, outline: &[Vec3], normal: Vec3, frame: &[Vec3]) {
        let right = unit(UP.cross(normal)).unwrap_or(Vec3::unit_x());
        let project =
            |point: Vec3| Vec3::new(point.dot(right), point.dot(normal.cross(right)), 0.0);
        let (start, span) = match self.mapping {
            // Dropping whole tiles changes nothing, and keeps f32 precise far from the origin.
            Mapping::Tile(size) => {
                (project(frame[0]).map(|at| (at / size).floor() * size), Vec3::new(size, size, 1.0))
            }
            Mapping::Fit => {
                let frame = Bounds::around(frame.iter().copied().map(project));
                (frame.min, frame.size().map(|side| side.max(1e-12)))
            }
        };
        let mut add = |point: Vec3| {
            let [s, t, _] = narrow((project(point) - start).div_element_wise(span));
            self.mesh.add_vertex(&Vertex { uv: Some([s, t]), ..Vertex::at(point) })
        };
        let corners: Vec<u32> = outline.iter().copied().map(&mut add).collect();
        // A fan from a corner would leave slivers with no area along an edge with extra points.
        let (hub, edges) = match corners.len() {
            count @ ..=4 => (corners[0], 1..count - 1),
            count => (add(Bounds::around(outline.iter().copied()).centre()), 0..count),
        };
        for edge in edges {
            self.mesh
                .triangles
                .push([hub, corners[edge], corners[(edge + 1) % corners.len()]], self.tag);
        }
    }

    fn ramp(&mut self, bounds: Bounds, way: Way) {
        let point = |along, up, across| way.point(&bounds, along, up, across);
        let [toe, heel, top] = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)]
            .map(|(along, up)| [0.0, 1.0].map(|across| point(along, up, across)));
        let band = |from: [Vec3; 2], to: [Vec3; 2]| vec![from[0], from[1], to[1], to[0]];
        let side = |end: usize| vec![toe[end], heel[end], top[end]];
        let inside = point(0.75, 0.25, 0.5);
        for mut outline in [band(toe, heel), band(heel, top), band(top, toe), side(0), side(1)] {
            let mut normal = unit_or_zero(area_normal([outline[0], outline[1], outline[2]]));
            if normal.dot(outline[0] - inside) < 0.0 {
                outline.reverse();
                normal = -normal;
            }
            self.flat(&outline, normal, &outline);
        }
    }

    fn cylinder(&mut self, bounds: Bounds) {
        self.lathe(bounds, bounds.size().y, &[(1.0, -1.0, 0.0), (1.0, 1.0, 0.0)]);
        for up in [1.0, -1.0] {
            let mut rim: Vec<Vec3> =
                (0..SEGMENTS).map(|segment| on_round(&bounds, around(segment) + UP * up)).collect();
            if up < 0.0 {
                rim.reverse();
            }
            self.flat(&rim, UP * up, &rim);
        }
    }

    fn sphere(&mut self, bounds: Bounds) {
        let ring = |ring: u32| {
            let (radius, down) = (PI * f64::from(ring) / f64::from(SPHERE_RINGS)).sin_cos();
            (if ring.is_multiple_of(SPHERE_RINGS) { 0.0 } else { radius }, -down, -down)
        };
        self.lathe(
            bounds,
            bounds.size().y * PI / 2.0,
            &(0..=SPHERE_RINGS).map(ring).collect::<Vec<_>>(),
        );
    }

    /// Sweeps a profile of (radius, height, the normal's height), bottom first, in a box of radius 1.
    fn lathe(&mut self, bounds: Bounds, profile_length: f64, profile: &[(f64, f64, f64)]) {
        let size = bounds.size();
        let (turns, bottom, height) = match self.mapping {
            // A whole number of tiles leaves no seam.
            Mapping::Tile(tile) => (
                (PI * (size.x + size.z) / 2.0 / tile).round().max(1.0),
                (bounds.min.y / tile).rem_euclid(1.0),
                profile_length / tile,
            ),
            Mapping::Fit => (1.0, 0.0, 1.0),
        };
        let first = self.mesh.positions.len() as u32;
        for (ring, &(radius, y, normal_y)) in profile.iter().enumerate() {
            let t = bottom + height * ring as f64 / (profile.len() - 1) as f64;
            for segment in 0..=SEGMENTS {
                let outward = around(segment) * radius;
                self.mesh.add_vertex(&Vertex {
                    uv: Some([(turns * f64::from(segment) / f64::from(SEGMENTS)) as f32, t as f32]),
                    normal: Some(narrow(unit_or_zero(
                        (outward + UP * normal_y).div_element_wise(size),
                    ))),
                    ..Vertex::at(on_round(&bounds, outward + UP * y))
                });
            }
        }
        for (ring, pair) in profile.windows(2).enumerate() {
            for segment in 0..SEGMENTS {
                let low = first + ring as u32 * (SEGMENTS + 1) + segment;
                let high = low + SEGMENTS + 1;
                for (radius, corners) in
                    [(pair[0].0, [low, low + 1, high + 1]), (pair[1].0, [low, high + 1, high])]
                {
                    if radius > 0.0 {
                        self.mesh.triangles.push(corners, self.tag);
                    }
                }
            }
        }
    }
}

/// Counter-clockwise from above, starting at the back, which is where a texture's seam falls.
fn around(segment: u32) -> Vec3 {
    let (sin, cos) = (TAU * f64::from(segment % SEGMENTS) / f64::from(SEGMENTS)).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

fn on_round(bounds: &Bounds, from_centre: Vec3) -> Vec3 {
    bounds.at(from_centre.map(|offset| (offset + 1.0) / 2.0))
}
