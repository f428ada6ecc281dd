//! The plane of a cut, and how the world is laid on the page.

use super::camera::ClipPlane;
use super::geometry::{Bounds, Vec3, ZERO};

/// On the page, in the world's units. The second number runs down.
pub type Point = cgmath::Vector2<f64>;

/// Where a point of the world is on a plan.
pub fn in_plan(point: Vec3) -> Point {
    Point::new(point.x, point.z)
}

/// The point of the world that is at this height over a point of a plan.
pub fn at_height(point: Point, y: f64) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// A plan looks down. A section looks toward +X or toward -Z, so that its own axis runs to the right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub axis: usize,
    pub value: f64,
}

impl Plane {
    pub fn is_level(self) -> bool {
        self.axis == 1
    }

    /// On the page, and then how far beyond the plane.
    pub fn view(self, point: Vec3) -> Vec3 {
        match self.axis {
            0 => Vec3::new(point.z, -point.y, point.x - self.value),
            1 => Vec3::new(point.x, point.z, self.value - point.y),
            _ => Vec3::new(point.x, -point.y, self.value - point.z),
        }
    }

    /// It keeps what lies beyond the plane, as a drawing does.
    pub fn clip_plane(self) -> ClipPlane {
        let origin = Self { value: 0.0, ..self };
        ClipPlane { point: self.world(ZERO), normal: origin.world(Vec3::unit_z()) }
    }

    /// The other way from `view`.
    pub fn world(self, seen: Vec3) -> Vec3 {
        match self.axis {
            0 => Vec3::new(self.value + seen.z, -seen.y, seen.x),
            1 => Vec3::new(seen.x, self.value - seen.z, seen.y),
            _ => Vec3::new(seen.x, -seen.y, self.value - seen.z),
        }
    }

    /// The part of the world that is behind an area of the page, between two depths.
    pub fn region(self, area: Area, [near, far]: [f64; 2]) -> Bounds {
        Bounds::around([area.min.extend(near), area.max.extend(far)].map(|seen| self.world(seen)))
    }

    pub fn area_of(self, bounds: &Bounds) -> Area {
        Area::around([bounds.min, bounds.max].map(|corner| self.view(corner).truncate()))
    }

    /// Where a triangle passes through. Those of a closed shape run around it, all the same way.
    pub fn crossing(self, corners: [Vec3; 3]) -> Option<[Point; 2]> {
        let (seen, mut ends) = (corners.map(|corner| self.view(corner)), [None; 2]);
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (seen[from], seen[to])) {
            if (from.z > 0.0) != (to.z > 0.0) {
                // Both triangles at an edge must work out the same point.
                let (near, far) = if from.z > 0.0 { (to, from) } else { (from, to) };
                ends[usize::from(from.z > 0.0)] =
                    Some((near + (far - near) * (near.z / (near.z - far.z))).truncate());
            }
        }
        Some([ends[0]?, ends[1]?])
    }
}

/// A rectangle of the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: Point,
    pub max: Point,
}

impl Area {
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        Self::of(Bounds::around(points.into_iter().map(|point| point.extend(0.0))))
    }

    fn of(bounds: Bounds) -> Self {
        Self { min: bounds.min.truncate(), max: bounds.max.truncate() }
    }

    fn bounds(self) -> Bounds {
        Bounds { min: self.min.extend(0.0), max: self.max.extend(0.0) }
    }

    pub fn centred(centre: Point, size: Point) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    pub fn union(self, other: Self) -> Self {
        Self::of(self.bounds().union(other.bounds()))
    }

    pub fn within(self, other: Self) -> Self {
        Self::of(self.bounds().intersection(other.bounds()))
    }

    pub fn grown(self, margin: f64) -> Self {
        Self::of(self.bounds().grown(margin))
    }

    pub fn touches(self, other: Self) -> bool {
        self.bounds().touches(&other.bounds())
    }

    pub fn holds(self, point: Point) -> bool {
        self.touches(Self { min: point, max: point })
    }

    pub fn is_empty(self) -> bool {
        !self.touches(self)
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn longest(self) -> f64 {
        self.size().x.max(self.size().y)
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) / 2.0
    }

    pub fn corners(self) -> Vec<Point> {
        vec![
            self.min,
            Point::new(self.max.x, self.min.y),
            self.max,
            Point::new(self.min.x, self.max.y),
        ]
    }
}
