//! Curves that become polylines.

use super::spline::Spline;
use super::workshop::Workshop;
use crate::base::geometry::{Vec3, unit_or_zero};
use cgmath::{InnerSpace, MetricSpace};
use ifc_lite_core::DecodedEntity;

/// The longest mitre of an offset corner, in offsets.
const MITRE_LIMIT: f64 = 10.0;
/// Each round of the search for a trimming point divides its range by 1.5.
const SEARCH_ROUNDS: usize = 60;

pub fn spline(shop: &mut Workshop, curve: &DecodedEntity) -> Option<String> {
    let spline = Spline::read(shop, curve)?;
    let points: Vec<Vec3> =
        spline.steps(spline.ends()).into_iter().map(|at| spline.at(at)).collect();
    Some(shop.polyline(&points))
}

/// ifc-lite trims lines and conics itself.
pub fn trimmed_spline(shop: &mut Workshop, curve: &DecodedEntity) -> Option<String> {
    let basis = shop.follow(curve, 0)?;
    let spline = Spline::read(shop, &basis)?;
    let [from, to] = [1, 2].map(|attribute| {
        let trims = curve.get_list(attribute)?;
        let point = trims.iter().find_map(|trim| shop.point(trim.as_entity_ref()?));
        let stated = trims.iter().find_map(|trim| trim.as_float());
        stated.or_else(|| nearest_parameter(&spline, point?))
    });
    let (from, to) = (from?, to?);
    let mut points: Vec<Vec3> =
        spline.steps([from.min(to), from.max(to)]).into_iter().map(|at| spline.at(at)).collect();
    if from > to {
        points.reverse();
    }
    Some(shop.polyline(&points))
}

/// Finds the parameter nearest to a point, by a ternary search around the nearest step.
fn nearest_parameter(spline: &Spline, point: Vec3) -> Option<f64> {
    let (steps, distance) = (spline.steps(spline.ends()), |at: f64| spline.at(at).distance2(point));
    let nearest =
        (0..steps.len()).min_by(|&a, &b| distance(steps[a]).total_cmp(&distance(steps[b])))?;
    let (mut low, mut high) =
        (steps[nearest.max(1) - 1], steps[(nearest + 1).min(steps.len() - 1)]);
    for _ in 0..SEARCH_ROUNDS {
        let third = (high - low) / 3.0;
        if distance(low + third) < distance(high - third) { high -= third } else { low += third }
    }
    Some(low)
}

pub fn offset(shop: &mut Workshop, curve: &DecodedEntity) -> Option<String> {
    let basis = shop.follow(curve, 0)?;
    let points = shop.curve(&basis, [None; 2])?;
    Some(shop.polyline(&to_the_left(&points, curve.get_float(1)?)))
}

pub fn is_closed(points: &[Vec3]) -> bool {
    /// As a share of the first piece's length.
    const GAP: f64 = 1e-6;
    points[0].distance(points[points.len() - 1]) < GAP * points[0].distance(points[1])
}

/// The parallel of a polyline in the plane z = 0, with mitred corners.
pub fn to_the_left(points: &[Vec3], distance: f64) -> Vec<Vec3> {
    let left = |piece: &[Vec3]| unit_or_zero(Vec3::unit_z().cross(piece[1] - piece[0]));
    let lefts: Vec<Vec3> = points.windows(2).map(left).collect();
    let (first, last) = (lefts[0], lefts[lefts.len() - 1]);
    let (before, after) = if is_closed(points) { (last, first) } else { (first, last) };
    let sides = [&[before], &lefts[..], &[after]].concat();
    let mitre = |sides: &[Vec3]| {
        let halfway = unit_or_zero(sides[0] + sides[1]);
        halfway / halfway.dot(sides[0]).max(MITRE_LIMIT.recip())
    };
    points
        .iter()
        .zip(sides.windows(2))
        .map(|(point, sides)| point + mitre(sides) * distance)
        .collect()
}
