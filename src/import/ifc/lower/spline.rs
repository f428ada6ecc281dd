//! Rational B-spline curves, evaluated by de Boor's algorithm. A Bézier curve is one with a single span.

use super::workshop::Workshop;
use crate::base::geometry::Vec3;
use cgmath::{Vector4, VectorSpace};
use ifc_lite_core::{DecodedEntity, IfcType};

/// Straight pieces between two knots.
const PIECES_A_SPAN: usize = 12;
/// Open CASCADE, which many exporters are built on, goes no higher.
const HIGHEST_DEGREE: usize = 25;

pub struct Spline {
    degree: usize,
    /// In homogeneous coordinates.
    controls: Vec<Vector4<f64>>,
    knots: Vec<f64>,
}

impl Spline {
    pub fn read(shop: &mut Workshop, curve: &DecodedEntity) -> Option<Self> {
        let numbers = |attribute: usize| -> Option<Vec<f64>> {
            curve.get_list(attribute)?.iter().map(|number| number.as_float()).collect()
        };
        let points: Vec<Vec3> =
            curve.get_refs(1)?.into_iter().map(|id| shop.point(id)).collect::<Option<_>>()?;
        let (is_bezier, weights) = match curve.ifc_type {
            IfcType::IfcBezierCurve => (true, vec![1.0; points.len()]),
            IfcType::IfcRationalBezierCurve => (true, numbers(5)?),
            IfcType::IfcBSplineCurveWithKnots => (false, vec![1.0; points.len()]),
            IfcType::IfcRationalBSplineCurveWithKnots => (false, numbers(8)?),
            _ => return None,
        };
        let degree = usize::try_from(curve.get_int(0)?).ok();
        let degree = degree
            .filter(|degree| (1..=HIGHEST_DEGREE.min(points.len().max(1) - 1)).contains(degree))?;
        let runs: Vec<(f64, usize)> = match is_bezier {
            true => {
                let spans = (points.len() - 1) / degree;
                let repeats = |knot| degree + usize::from(knot == 0 || knot == spans);
                (0..=spans).map(|knot| (knot as f64, repeats(knot))).collect()
            }
            false => {
                numbers(6)?.into_iter().zip(numbers(5)?.into_iter().map(|it| it as usize)).collect()
            }
        };
        let needed = points.len() + degree + 1;
        let knots = runs.into_iter().flat_map(|(knot, repeats)| std::iter::repeat_n(knot, repeats));
        let knots: Vec<f64> = knots.take(needed + 1).collect();
        let is_sound = knots.len() == needed
            && knots.is_sorted()
            && knots[degree] < knots[points.len()]
            && weights.len() == points.len()
            && weights.iter().all(|&weight| weight > 0.0);
        let controls = points.iter().zip(weights).map(|(point, weight)| point.extend(1.0) * weight);
        is_sound.then(|| Self { degree, controls: controls.collect(), knots })
    }

    /// The parameters of its two ends.
    pub fn ends(&self) -> [f64; 2] {
        [self.knots[self.degree], self.knots[self.controls.len()]]
    }

    /// Parameters from one to a greater, close enough for straight lines between their points.
    pub fn steps(&self, [from, to]: [f64; 2]) -> Vec<f64> {
        let inner = &self.knots[self.knots.partition_point(|&knot| knot <= from)..];
        let inner = inner.iter().copied().take_while(|&knot| knot < to);
        let mut breaks: Vec<f64> = [from].into_iter().chain(inner).chain([to]).collect();
        breaks.dedup();
        let pieces = if self.degree == 1 { 1 } else { PIECES_A_SPAN };
        let within = |span: &[f64]| {
            let (start, length) = (span[0], span[1] - span[0]);
            (0..pieces).map(move |piece| start + length * piece as f64 / pieces as f64)
        };
        breaks.windows(2).flat_map(within).chain([to]).collect()
    }

    pub fn at(&self, parameter: f64) -> Vec3 {
        let (degree, knots, [first, last]) = (self.degree, &self.knots, self.ends());
        let parameter = parameter.clamp(first, last);
        let span = knots.partition_point(|&knot| knot <= parameter && knot < last) - 1;
        let mut points = self.controls[span - degree..=span].to_vec();
        for round in 1..=degree {
            for index in (round..=degree).rev() {
                let (low, high) = (knots[span - degree + index], knots[span + 1 + index - round]);
                points[index] =
                    points[index - 1].lerp(points[index], (parameter - low) / (high - low));
            }
        }
        points[degree].truncate() / points[degree].w
    }
}
