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
    /// The direction in the world's plan that runs to the right. Only a level plane is turned.
    pub right: Point,
}

impl Plane {
    pub fn new(axis: usize, value: f64) -> Self {
        Self { axis, value, right: Point::unit_x() }
    }

    pub fn level(y: f64) -> Self {
        Self::new(1, y)
    }

    /// Where a point of the world's plan is on the page.
    pub fn turned(self, Point { x, y }: Point) -> Point {
        Point::new(self.right.x * x + self.right.y * y, self.right.x * y - self.right.y * x)
    }

    /// How far the world is turned on the page, in degrees counter-clockwise.
    pub fn turn(self) -> f64 {
        self.right.y.atan2(self.right.x).to_degrees()
    }

    pub fn is_level(self) -> bool {
        self.axis == 1
    }

    /// On the page, and then how far beyond the plane.
    pub fn view(self, point: Vec3) -> Vec3 {
        match self.axis {
            0 => Vec3::new(point.z, -point.y, point.x - self.value),
            1 => self.turned(in_plan(point)).extend(self.value - point.y),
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
            1 => at_height(
                self.right * seen.x + Point::new(-self.right.y, self.right.x) * seen.y,
                self.value - seen.z,
            ),
            _ => Vec3::new(seen.x, -seen.y, self.value - seen.z),
        }
    }

    /// The part of the world that is behind an area of the page, between two depths.
    pub fn region(self, area: Area, [near, far]: [f64; 2]) -> Bounds {
        let corners = Bounds { min: area.min.extend(near), max: area.max.extend(far) }.corners();
        Bounds::around(corners.map(|seen| self.world(seen)))
    }

    pub fn area_of(self, bounds: &Bounds) -> Area {
        let corners = bounds.corners().into_iter().filter(|_| !bounds.is_empty());
        Area::around(corners.map(|corner| self.view(corner).truncate()))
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
