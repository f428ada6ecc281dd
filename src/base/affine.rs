//! An affine transform, at three quarters of a 4 × 4 matrix's size and half its work.

use super::geometry::{Bounds, Mat3, Mat4, Vec3, ZERO, linear_part};
use cgmath::{Array, InnerSpace, Matrix, One, SquareMatrix};
use std::ops::Mul;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    pub linear: Mat3,
    pub offset: Vec3,
}

impl Affine {
    pub fn identity() -> Self {
        Self::moving(ZERO)
    }

    pub fn moving(offset: Vec3) -> Self {
        Self { linear: Mat3::one(), offset }
    }

    pub fn scaling(factors: Vec3) -> Self {
        Self { linear: Mat3::from_diagonal(factors), offset: ZERO }
    }

    /// The same transform, followed by this move.
    pub fn moved(self, offset: Vec3) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.linear * point + self.offset
    }

    /// The smallest box around a transformed one (Arvo, Graphics Gems, 1990).
    #[inline]
    pub fn bounds(&self, bounds: &Bounds) -> Bounds {
        let mut result = Bounds { min: self.offset, max: self.offset };
        for axis in 0..3 {
            let (low, high) =
                (self.linear[axis] * bounds.min[axis], self.linear[axis] * bounds.max[axis]);
            result.min += low.zip(high, |a, b| if a < b { a } else { b });
            result.max += low.zip(high, |a, b| if a > b { a } else { b });
        }
        result
    }

    /// A transform that flattens space has no inverse.
    #[inline]
    pub fn inverse(&self) -> Option<Self> {
        // Every query of an instance comes here, and cgmath's inverse divides nine times.
        let Mat3 { x, y, z } = self.linear;
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let scale = x.dot(cofactors.x).recip();
        let linear = cofactors.transpose() * scale;
        (linear.x + linear.y + linear.z)
            .sum()
            .is_finite()
            .then(|| Self { linear, offset: -(linear * self.offset) })
    }

    pub fn mirrors(&self) -> bool {
        self.linear.determinant() < 0.0
    }

    /// Whether it takes each axis along an axis, as a quarter turn does.
    pub fn keeps_axes(&self) -> bool {
        let is_along_axis = |way: Vec3| {
            (0..3).any(|axis| way[axis].abs() >= way.map(f64::abs).sum() * (1.0 - 1e-12))
        };
        [self.linear.x, self.linear.y, self.linear.z].into_iter().all(is_along_axis)
    }

    /// The most that any axis is stretched.
    pub fn scale(&self) -> f64 {
        (0..3).map(|axis| self.linear[axis].magnitude()).fold(0.0, f64::max)
    }

    /// The inverse transpose, up to a positive factor. Cofactors need no division, so a flattening
    /// transform still has one.
    pub fn for_normals(&self) -> Mat3 {
        let Mat3 { x, y, z } = self.linear;
        Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * if self.mirrors() { -1.0 } else { 1.0 }
    }
}

impl Mul for Affine {
    type Output = Self;

    /// `first` is applied first.
    fn mul(self, first: Self) -> Self {
        Self { linear: self.linear * first.linear, offset: self.point(first.offset) }
    }
}

impl From<Mat4> for Affine {
    fn from(matrix: Mat4) -> Self {
        Self { linear: linear_part(&matrix), offset: matrix.w.truncate() }
    }
}

impl From<Affine> for Mat4 {
    fn from(Affine { linear, offset }: Affine) -> Self {
        Self { w: offset.extend(1.0), ..linear.into() }
    }
}
