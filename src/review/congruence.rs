//! Tells whether two surfaces are the same, or the same but moved, however each is cut into triangles.

use crate::base::Affine;
use crate::base::geometry::{Bounds, Mat3, UP, Vec3, ZERO, area_normal, centroid, level, unit};
use crate::base::tree::{Extent, Tree};
use crate::scene::measure::distance;
use cgmath::{Deg, InnerSpace, Matrix, SquareMatrix};
use std::ops::ControlFlow;

/// Surfaces with more primitives than this, such as scans, are compared only in their order.
const MOST_SEARCHED: usize = 2_000_000;

type Triangle = [Vec3; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// Shifted or turned as a whole.
    Moved,
    Different,
}

pub fn likeness(
    old: impl Iterator<Item = Triangle> + Clone,
    new: impl Iterator<Item = Triangle> + Clone,
    tolerance: f64,
) -> Likeness {
    let counts = [old.clone().count(), new.clone().count()];
    let match_in_order = |motion: &Affine| {
        let is_near = |(a, b): (Vec3, Vec3)| (motion.point(a) - b).magnitude() <= tolerance;
        counts[0] == counts[1] && old.clone().flatten().zip(new.clone().flatten()).all(is_near)
    };
    if match_in_order(&Affine::identity()) {
        return Likeness::Same;
    } else if counts.contains(&0) {
        return Likeness::Different;
    }
    let (from, to) = (middle(old.clone()), middle(new.clone()));
    let turned = |linear: Mat3| Affine { linear, offset: to - linear * from };
    let turns = turns(old.clone(), new.clone());
    let surfaces = (counts[0].max(counts[1]) <= MOST_SEARCHED)
        .then(|| [Surface::new(old.clone(), from), Surface::new(new.clone(), to)]);
    let coincide = |motion: &Affine| {
        surfaces.as_ref().zip(motion.inverse()).is_some_and(|([old, new], back)| {
            new.holds(old, motion, tolerance) && old.holds(new, &back, tolerance)
        })
    };
    if coincide(&Affine::identity()) {
        Likeness::Same
    } else if turns
        .into_iter()
        .map(turned)
        .any(|motion| match_in_order(&motion) || coincide(&motion))
    {
        Likeness::Moved
    } else {
        Likeness::Different
    }
}

/// The centroid of a surface, or of the corners of what has no area.
fn middle(all: impl Iterator<Item = Triangle> + Clone) -> Vec3 {
    let origin = all.clone().next().map_or(ZERO, |it| it[0]);
    let (sum, total) = all.fold((ZERO, 0.0), |(sum, total), corners| {
        let weight = area_normal(corners).magnitude().max(1e-12);
        (sum + (centroid(corners) - origin) * weight, total + weight)
    });
    origin + sum / total
}

/// The rotations that may take one surface to the other.
fn turns(
    old: impl Iterator<Item = Triangle> + Clone,
    new: impl Iterator<Item = Triangle> + Clone,
) -> Vec<Mat3> {
    let frame = |along: Vec3, normal: Vec3| {
        let (x, z) = (unit(along)?, unit(normal)?);
        Some(Mat3::from_cols(x, z.cross(x), z))
    };
    let between = |from: Option<Mat3>, to: Option<Mat3>| Some(to? * from?.transpose());
    // If the triangles have kept their order, any one of them tells the rotation.
    let largest =
        old.clone().zip(new.clone()).max_by_key(|it| area_normal(it.0).magnitude2().to_bits());
    let of_triangle = |corners: Triangle| frame(corners[1] - corners[0], area_normal(corners));
    let in_order = largest.and_then(|(old, new)| between(of_triangle(old), of_triangle(new)));
    // Otherwise a thing that stays upright has turned as its broadest side has, give or take right angles.
    let broadest = |all: &mut dyn Iterator<Item = Triangle>| {
        let side = all.map(|it| level(area_normal(it))).max_by_key(|it| it.magnitude2().to_bits());
        frame(side?, UP)
    };
    let upright = between(broadest(&mut old.into_iter()), broadest(&mut new.into_iter()));
    let quarters =
        [0.0, 90.0, 180.0, 270.0].map(|it| upright.map(|turn| Mat3::from_angle_y(Deg(it)) * turn));
    [Some(Mat3::identity()), in_order].into_iter().chain(quarters).flatten().collect()
}

struct Surface {
    triangles: Vec<Triangle>,
    /// The tree is relative to this point, since it is in f32.
    origin: Vec3,
    tree: Tree,
}

impl Surface {
    fn new(all: impl Iterator<Item = Triangle>, origin: Vec3) -> Self {
        let triangles: Vec<_> = all.collect();
        let extent =
            |index: u32| Extent::holding(Bounds::around(triangles[index as usize]).moved(-origin));
        Self { tree: Tree::build(triangles.len(), extent), triangles, origin }
    }

    /// Whether the corners and the middles of the other's triangles all lie on this one, once they have moved.
    fn holds(&self, other: &Self, motion: &Affine, tolerance: f64) -> bool {
        let mut samples =
            other.triangles.iter().flat_map(|&it| it.into_iter().chain([centroid(it)]));
        samples.all(|sample| {
            let point = motion.point(sample);
            let around = Extent::holding(Bounds::around([point - self.origin]).grown(tolerance));
            let mut touches = |index: u32| {
                let corners = self.triangles[index as usize];
                let is_at_a_corner =
                    corners.iter().any(|&it| (it - point).magnitude() <= tolerance);
                match is_at_a_corner || distance(corners, point) <= tolerance {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            self.tree.try_near(&around, &mut touches).is_break()
        })
    }
}
