//! Small pieces of maths that every layer shares.

use cgmath::{Deg, ElementWise, InnerSpace, Matrix3, Matrix4, Vector3};

pub type Vec3 = Vector3<f64>;
pub type Mat3 = Matrix3<f64>;
pub type Mat4 = Matrix4<f64>;

pub const ZERO: Vec3 = Vec3::new(0.0, 0.0, 0.0);
pub const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

pub type Polygon = smallvec::SmallVec<[Vec3; 8]>;

pub fn widen(vector: [f32; 3]) -> Vec3 {
    vector.map(f64::from).into()
}

pub fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

pub fn array(vector: Vec3) -> [f64; 3] {
    vector.into()
}

pub fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

/// The vector at length 1, or `None` if it has no direction.
pub fn unit(vector: Vec3) -> Option<Vec3> {
    let length = vector.magnitude();
    length.is_normal().then(|| vector / length)
}

pub fn unit_or_zero(vector: Vec3) -> Vec3 {
    unit(vector).unwrap_or(ZERO)
}

pub fn linear_part(matrix: &Mat4) -> Mat3 {
    Mat3::from_cols(matrix.x.truncate(), matrix.y.truncate(), matrix.z.truncate())
}

/// Rolls about Z, then pitches about X, then yaws about Y.
pub fn rotation([yaw, pitch, roll]: [f64; 3]) -> Mat4 {
    Mat4::from_angle_y(Deg(yaw % 360.0))
        * Mat4::from_angle_x(Deg(pitch % 360.0))
        * Mat4::from_angle_z(Deg(roll % 360.0))
}

/// Points out of the counter-clockwise side, and is twice the area long.
pub fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The part of a convex polygon where a linear function is not negative (Sutherland and Hodgman, 1974).
pub fn clipped(polygon: &[Vec3], inside: impl Fn(Vec3) -> f64) -> Polygon {
    let mut kept = Polygon::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = *polygon.get(index + 1).unwrap_or(&polygon[0]);
        let [before, after] = [from, to].map(&inside);
        kept.extend((before >= 0.0).then_some(from));
        if (before >= 0.0) != (after >= 0.0) {
            kept.push(from + (to - from) * (before / (before - after)));
        }
    }
    kept
}

/// The point of a triangle at barycentric coordinates.
pub fn barycentric(corners: [Vec3; 3], at: Vec3) -> Vec3 {
    corners[0] * at.x + corners[1] * at.y + corners[2] * at.z
}

pub fn centroid([a, b, c]: [Vec3; 3]) -> Vec3 {
    (a + b + c) / 3.0
}

/// A Fibonacci lattice: `count` directions spread evenly over the sphere, none along an axis.
pub fn spread_directions(count: usize) -> impl Iterator<Item = Vec3> + Clone {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    (0..count).map(move |index| {
        let y = 1.0 - (2.0 * index as f64 + 1.0) / count as f64;
        let (sin, cos) = (GOLDEN_ANGLE * (index as f64 + 0.37)).sin_cos();
        let radius = (1.0 - y * y).sqrt();
        Vec3::new(radius * cos, y, radius * sin)
    })
}

/// The rise for each unit along, of a slope whose normal has this Y. It is at most 10.
pub fn gradient(normal_y: f64) -> f64 {
    (1.0 - normal_y.powi(2)).sqrt() / normal_y.max(0.1)
}

/// The middle one of these values, or the higher of the middle two.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.0 + 1.055 * (value.powf(1.0 / 2.4) - 1.0) }
}

pub fn linear_color([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    [srgb_to_linear(r), srgb_to_linear(g), srgb_to_linear(b), alpha]
}

/// Rounds away the noise of arithmetic, for display.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}

/// How many more decimals a position needs in a world with this eye height than in one measured in metres.
pub fn extra_decimals(eye_height: f64) -> i32 {
    (-eye_height.log10()).floor().max(0.0) as i32
}

/// Makes 0.1 + 0.2 the same number as 0.3, so that faces which are meant to meet do.
pub fn tidied(value: f64) -> f64 {
    const DIGITS: i32 = 14;
    const DECIMALS: i32 = 10;
    rounded(value, (DIGITS - value.abs().max(1.0).log10().ceil() as i32).clamp(0, DECIMALS))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        min: Vec3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        max: Vec3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let point = |point| Self { min: point, max: point };
        points.into_iter().map(point).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::min), max: self.max.zip(other.max, f64::max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::max), max: self.max.zip(other.max, f64::min) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.add_element_wise(-margin), max: self.max.add_element_wise(margin) }
    }

    pub fn moved(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn touches(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn has_volume(&self) -> bool {
        (0..3).all(|axis| self.min[axis] < self.max[axis])
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub fn diagonal(&self) -> f64 {
        self.size().magnitude()
    }

    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// The point at these fractions of the way from `min` to `max`.
    pub fn at(&self, fractions: Vec3) -> Vec3 {
        self.min.mul_element_wise(fractions.map(|part| 1.0 - part))
            + self.max.mul_element_wise(fractions)
    }

    /// Bit 0 of the index picks the high x, bit 1 the high y and bit 2 the high z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let pick = |axis: usize| [self.min, self.max][index >> axis & 1][axis];
            Vec3::new(pick(0), pick(1), pick(2))
        })
    }

    /// The point of the box that is nearest to this one.
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        point.zip(self.min, f64::max).zip(self.max, f64::min)
    }

    pub fn distance_to(&self, point: Vec3) -> f64 {
        (self.nearest_to(point) - point).magnitude()
    }

    pub fn gap_to(&self, other: &Self) -> f64 {
        (self.min - other.max)
            .zip(other.min - self.max, f64::max)
            .map(|gap| gap.max(0.0))
            .magnitude()
    }

    pub fn farthest_from(&self, point: Vec3) -> f64 {
        (point - self.min).zip(self.max - point, f64::max).magnitude()
    }

    /// The largest coordinate, ignoring its sign.
    pub fn reach(&self) -> f64 {
        (0..3).fold(0.0, |reach, axis| self.max[axis].max(-self.min[axis]).max(reach))
    }
}

/// How many lengths of `direction` it is to the triangle, from either side (Möller and Trumbore, 1997).
#[inline]
pub fn crossing([a, b, c]: [Vec3; 3], from: Vec3, direction: Vec3, reach: f64) -> Option<f64> {
    /// A hair's growth keeps a ray from slipping along the edge between two triangles.
    const GROWTH: f64 = 1e-9;
    let (first, second, start) = (b - a, c - a, from - a);
    let across = direction.cross(second);
    let scale = first.dot(across).recip();
    let u = start.dot(across) * scale;
    if !(-GROWTH..=1.0 + GROWTH).contains(&u) {
        return None;
    }
    let upward = start.cross(first);
    let (v, distance) = (direction.dot(upward) * scale, second.dot(upward) * scale);
    (v >= -GROWTH && u + v <= 1.0 + GROWTH && (0.0..=reach).contains(&distance)).then_some(distance)
}
