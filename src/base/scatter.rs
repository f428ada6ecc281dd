//! Principal component analysis (PCA): the plane or the line that some points lie nearest to.

use super::geometry::{Mat3, Vec3, ZERO};
use super::plane::Point;
use cgmath::Zero;
use parry3d_f64::math::{Matrix, SymmetricEigen3};

/// The sums from which a mean and a covariance follow. Points should be given from somewhere near them.
#[derive(Clone, Copy)]
pub struct Scatter {
    weight: f64,
    sum: Vec3,
    products: Mat3,
}

impl Default for Scatter {
    fn default() -> Self {
        Self { weight: 0.0, sum: ZERO, products: Mat3::zero() }
    }
}

impl FromIterator<(Vec3, f64)> for Scatter {
    fn from_iter<I: IntoIterator<Item = (Vec3, f64)>>(points: I) -> Self {
        let mut scatter = Self::default();
        points.into_iter().for_each(|(point, weight)| scatter.add(point, weight));
        scatter
    }
}

fn outer(one: Vec3, other: Vec3) -> Mat3 {
    Mat3::from_cols(one * other.x, one * other.y, one * other.z)
}

impl Scatter {
    #[inline]
    pub fn add(&mut self, point: Vec3, weight: f64) {
        self.weight += weight;
        self.sum += point * weight;
        self.products += outer(point * weight, point);
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    pub fn mean(&self) -> Vec3 {
        self.sum / self.weight
    }

    fn covariance(&self) -> Mat3 {
        self.products / self.weight - outer(self.mean(), self.mean())
    }

    /// Each principal axis with the standard deviation along it, from the least. The first is a plane's normal.
    pub fn axes(&self) -> [(Vec3, f64); 3] {
        let eigen = SymmetricEigen3::new(Matrix::from_cols_array_2d(&self.covariance().into()));
        let mut axes = [0, 1, 2].map(|at| {
            (
                Vec3::from(eigen.eigenvectors.col(at).to_array()),
                eigen.eigenvalues[at].max(0.0).sqrt(),
            )
        });
        axes.sort_by(|a, b| a.1.total_cmp(&b.1));
        axes
    }

    /// The same, for the points as they lie on a plan.
    pub fn plan_axes(&self) -> [(Point, f64); 2] {
        let Mat3 { x, z, .. } = self.covariance();
        let (middle, half) = ((x.x + z.z) / 2.0, Point::new((x.x - z.z) / 2.0, x.z));
        let radius = (half.x * half.x + half.y * half.y).sqrt();
        // The half-angle formulas give the direction with no trigonometry.
        let cosine = if radius > 0.0 { half.x / radius } else { 1.0 };
        let [cos, sin] = [1.0 + cosine, 1.0 - cosine].map(|it| (it.max(0.0) / 2.0).sqrt());
        let along = Point::new(cos, sin.copysign(half.y));
        [
            (Point::new(-along.y, along.x), (middle - radius).max(0.0).sqrt()),
            (along, (middle + radius).max(0.0).sqrt()),
        ]
    }
}
