//! Surfaces of revolution about an upright axis, and tubes swept along a path.

use super::Mapping;
use super::outline::{self, Point, Station};
use super::shell::{Corner, Patch, Shell};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, unit, unit_or_zero};
use cgmath::{ElementWise, InnerSpace, VectorSpace};
use std::f64::consts::{PI, TAU};

/// A multiple of four, so that a round shape touches every side of its box.
pub const SEGMENTS: u32 = 48;
pub const SPHERE_RINGS: u32 = 24;
/// A surface whose radius changes by more than this factor is textured in bands.
const EVEN_ENOUGH: f64 = 1.2;
const MOST_BANDS: f64 = 32.0;
/// A band ends at a station that is within this share of an edge of where it should.
const NEAR_A_STATION: f64 = 0.01;

/// Turns profiles, whose points are a radius and a height.
pub struct Lathe {
    centre: Vec3,
    /// Makes the circles ellipses.
    stretch: Vec3,
    mapping: Mapping,
}

impl Lathe {
    pub fn about_y_axis(mapping: Mapping) -> Self {
        Self { centre: ZERO, stretch: Vec3::new(1.0, 1.0, 1.0), mapping }
    }

    /// Returns a lathe that is stretched to a box, and the radius that fills the box.
    pub fn in_box(bounds: &Bounds, mapping: Mapping) -> (Self, f64) {
        let size = bounds.size();
        let radius = (size.x + size.z) / 4.0;
        let stretch = Vec3 { y: 1.0, ..size / (2.0 * radius) };
        (Self { centre: Vec3 { y: 0.0, ..bounds.centre() }, stretch, mapping }, radius)
    }

    /// The profile is closed, and may run along the axis.
    pub fn shell(&self, profile: Vec<Point>) -> Shell {
        let runs = outline::smooth_runs(&outline::counter_clockwise(profile));
        let off_axis = runs.iter().filter(|run| run.iter().any(|station| station.at.x > 0.0));
        off_axis.flat_map(|run| self.surface(run)).collect()
    }

    fn surface(&self, run: &[Station]) -> Vec<Patch> {
        if run[0].at.y == run[1].at.y {
            return vec![self.level([run[0].at, run[run.len() - 1].at], run[0].normal.y.signum())];
        }
        let distances = outline::distances(run);
        let t = |&distance: &f64| self.t_at(run[0].at.y, distance, distances[run.len() - 1]);
        let along = run.iter().copied().zip(distances.iter().map(t));
        let bands = match self.mapping {
            Mapping::Tile(_) => in_bands(along.collect()),
            Mapping::Fit => vec![along.collect()],
        };
        let band = |band: &Vec<(Station, f64)>| {
            let [least, most] = radii(band);
            self.band(band, tiles_around((least + most) / 2.0, self.mapping))
        };
        bands.iter().map(band).collect()
    }

    /// Tiles start where those of a flat wall would.
    fn t_at(&self, bottom: f64, distance: f64, length: f64) -> f64 {
        match self.mapping {
            Mapping::Tile(tile) => (bottom / tile).rem_euclid(1.0) + distance / tile,
            Mapping::Fit => distance / length,
        }
    }

    fn level(&self, edge: [Point; 2], up: f64) -> Patch {
        let station = |at| (Station { at, normal: Point::new(0.0, up) }, 0.0);
        self.band(&edge.map(station), 1.0).flattened(UP * up)
    }

    /// Each station comes with its T.
    fn band(&self, stations: &[(Station, f64)], tiles: f64) -> Patch {
        let faces_axis = stations.iter().map(|(station, _)| station.normal.x).sum::<f64>() < 0.0;
        let corners = stations.iter().flat_map(|&(Station { at, normal }, t)| {
            (0..=SEGMENTS).map(move |segment| {
                let (way, s) = (around(segment), tiles * f64::from(segment) / f64::from(SEGMENTS));
                Corner {
                    position: self.centre + (way * at.x + UP * at.y).mul_element_wise(self.stretch),
                    normal: unit_or_zero(
                        (way * normal.x + UP * normal.y).div_element_wise(self.stretch),
                    ),
                    uv: [if faces_axis { 1.0 - s } else { s } as f32, t as f32],
                }
            })
        });
        Patch::grid(corners.collect(), SEGMENTS + 1)
    }

    /// Turns a run with its texture in one piece and at least once around, as on a sphere.
    fn wrapped(&self, run: &[Station], radius: f64, length: f64) -> Patch {
        let t = |ring: usize| {
            self.t_at(run[0].at.y, length * ring as f64 / (run.len() - 1) as f64, length)
        };
        let stations: Vec<_> = run.iter().copied().zip((0..).map(t)).collect();
        self.band(&stations, tiles_around(radius, self.mapping).max(1.0))
    }
}

fn radii(stations: &[(Station, f64)]) -> [f64; 2] {
    let radii = stations.iter().map(|(station, _)| station.at.x);
    [radii.clone().fold(f64::INFINITY, f64::min), radii.fold(0.0, f64::max)]
}

/// Splits a run where tiles end, so that each row can have as many as keep their size.
fn in_bands(run: Vec<(Station, f64)>) -> Vec<Vec<(Station, f64)>> {
    let [least, most] = radii(&run);
    if most <= EVEN_ENOUGH * least {
        return vec![run];
    }
    let rows = ((run[run.len() - 1].1 - run[0].1) / MOST_BANDS).ceil();
    let (mut bands, mut band, mut end) = (Vec::new(), vec![run[0]], rows);
    for &[(from, t0), (to, t1)] in run.array_windows() {
        while let share @ ..1.0 = (end - t0) / (t1 - t0) + NEAR_A_STATION {
            let share = share - NEAR_A_STATION;
            if share > NEAR_A_STATION {
                let normal = from.normal.lerp(to.normal, share).normalize();
                band.push((Station { at: from.at.lerp(to.at, share), normal }, end));
            }
            let next = vec![band[band.len() - 1]];
            bands.extend(Some(std::mem::replace(&mut band, next)).filter(|band| band.len() > 1));
            end += rows;
        }
        band.push((to, t1));
    }
    bands.push(band);
    bands
}

/// A whole number leaves no seam. Something thin takes part of one, which keeps its size.
fn tiles_around(radius: f64, mapping: Mapping) -> f64 {
    match mapping {
        Mapping::Tile(tile) if TAU * radius < 0.75 * tile => TAU * radius / tile,
        Mapping::Tile(tile) => (TAU * radius / tile).round(),
        Mapping::Fit => 1.0,
    }
}

/// The direction of a segment. They run counter-clockwise from the back, where the seam falls.
fn around(segment: u32) -> Vec3 {
    let (sin, cos) = (TAU * f64::from(segment % SEGMENTS) / f64::from(SEGMENTS)).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

/// The stations of an ellipse's right half, by their rings from its bottom.
fn meridian(rings: impl Iterator<Item = u32>, radii: Point, middle: f64) -> Vec<Station> {
    let station = |ring: u32| {
        let (out, down) = (PI * f64::from(ring) / f64::from(SPHERE_RINGS)).sin_cos();
        let way = Point::new(out, -down).map(|at| if at.abs() < 1e-12 { 0.0 } else { at });
        let at = way.mul_element_wise(radii) + Point::new(0.0, middle);
        Station { at, normal: way.div_element_wise(radii).normalize() }
    };
    rings.map(station).collect()
}

pub fn cylinder(bounds: &Bounds, mapping: Mapping) -> Shell {
    let (lathe, radius) = Lathe::in_box(bounds, mapping);
    let rim = |y| Station { at: Point::new(radius, y), normal: Point::unit_x() };
    let cap = |y, up| lathe.level([Point::new(0.0, y), rim(y).at], up);
    let side = lathe.wrapped(&[rim(bounds.min.y), rim(bounds.max.y)], radius, bounds.size().y);
    vec![side, cap(bounds.max.y, 1.0), cap(bounds.min.y, -1.0)]
}

pub fn sphere(bounds: &Bounds, mapping: Mapping) -> Shell {
    let ((lathe, radius), half) = (Lathe::in_box(bounds, mapping), bounds.size().y / 2.0);
    let run = meridian(0..=SPHERE_RINGS, Point::new(radius, half), bounds.centre().y);
    vec![lathe.wrapped(&run, radius, PI * half)]
}

pub fn dome(bounds: &Bounds, mapping: Mapping) -> Shell {
    let (lathe, radius) = Lathe::in_box(bounds, mapping);
    let radii = Point::new(radius, bounds.size().y);
    let run = meridian(SPHERE_RINGS / 2..=SPHERE_RINGS, radii, bounds.min.y);
    let base = lathe.level([Point::new(0.0, bounds.min.y), run[0].at], -1.0);
    lathe.surface(&run).into_iter().chain([base]).collect()
}

pub fn cone(bounds: &Bounds, mapping: Mapping) -> Shell {
    let (lathe, radius) = Lathe::in_box(bounds, mapping);
    lathe.shell(
        [(0.0, bounds.min.y), (radius, bounds.min.y), (0.0, bounds.max.y)].map(Point::from).into(),
    )
}

/// Sweeps a circle along a path that has no sharp turn.
pub fn tube(path: &[Vec3], radius: f64, sides: u32, mapping: Mapping) -> Shell {
    let length: f64 = path.windows(2).map(|pair| (pair[1] - pair[0]).magnitude()).sum();
    let tile = if let Mapping::Tile(tile) = mapping { tile } else { length };
    let (mut corners, mut distance, tiles) = (Vec::new(), 0.0, tiles_around(radius, mapping));
    for (index, &centre) in path.iter().enumerate() {
        let before = path[index.saturating_sub(1)];
        let onward = unit_or_zero(path[(index + 1).min(path.len() - 1)] - before);
        let right = unit(onward.cross(UP)).unwrap_or(Vec3::unit_x());
        distance += (centre - before).magnitude();
        corners.extend((0..=sides).map(|side| {
            let (sin, cos) = (TAU * f64::from(side % sides) / f64::from(sides)).sin_cos();
            let normal = right * cos + onward.cross(right) * sin;
            let uv = [tiles * f64::from(side) / f64::from(sides), distance / tile];
            Corner { position: centre + normal * radius, normal, uv: uv.map(|at| at as f32) }
        }));
    }
    let rim = |ring: &[Corner]| ring[1..].iter().map(|corner| corner.position).collect::<Vec<_>>();
    let width = sides as usize + 1;
    let (mut first, last) = (rim(&corners[..width]), rim(&corners[corners.len() - width..]));
    first.reverse();
    vec![Patch::grid(corners, sides + 1), Patch::convex(&first), Patch::convex(&last)]
}
