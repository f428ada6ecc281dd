//! Polygons with holes on a plane. The boolean operations and offsets are those of i_overlay.

use super::plane::Point;
use cgmath::InnerSpace;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::{Precision, Solver};
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::outline::offset::OutlineOffset;
use i_overlay::mesh::style::{LineJoin, OutlineStyle};

/// An outline and then its holes, which run the other way.
pub type Figure = Vec<Vec<Point>>;

fn plain(rings: &[Vec<Point>]) -> Vec<Vec<[f64; 2]>> {
    rings.iter().map(|ring| ring.iter().map(|&at| at.into()).collect()).collect()
}

fn figures(shapes: Vec<Vec<Vec<[f64; 2]>>>) -> Vec<Figure> {
    let ring = |ring: Vec<[f64; 2]>| ring.into_iter().map(Point::from).collect();
    shapes.into_iter().map(|rings| rings.into_iter().map(ring).collect()).collect()
}

/// The inside of some rings: by the non-zero rule if they are wound with care, and else by even and odd.
pub fn filled(rings: &[Vec<Point>], is_wound: bool) -> Vec<Figure> {
    /// Snaps within about 1e-5 of the whole. Finer than f32 noise, edges that nearly coincide take seconds.
    const SNAPPING: Precision = Precision { start: 24, progression: 4 };
    let rule = if is_wound { FillRule::NonZero } else { FillRule::EvenOdd };
    figures(plain(rings).simplify_shape_custom(
        rule,
        Default::default(),
        Solver::with_precision(SNAPPING),
    ))
}

/// All that any of these rings is around, whichever way each runs.
pub fn union(rings: impl Iterator<Item = Vec<Point>>) -> Vec<Figure> {
    let mut rings: Vec<_> = rings.collect();
    rings.iter_mut().filter(|ring| signed_area(ring) < 0.0).for_each(|ring| ring.reverse());
    filled(&rings, true)
}

/// What is in the first figures and not in the second.
pub fn without(all: &[Figure], gaps: &[Figure]) -> Vec<Figure> {
    let [all, gaps] = [all, gaps].map(|figures| plain(&figures.concat()));
    figures(all.overlay(&gaps, OverlayRule::Difference, FillRule::NonZero))
}

/// With each edge moved outwards by this distance, or inwards if it is negative. Corners stay sharp.
pub fn grown(all: &[Figure], distance: f64) -> Vec<Figure> {
    /// In radians. A sharper corner is cut off.
    const SHARPEST: f64 = 0.8;
    let shapes: Vec<_> = all.iter().map(|figure| plain(figure)).collect();
    figures(shapes.outline(&OutlineStyle::new(distance).line_join(LineJoin::Miter(SHARPEST))))
}

/// Fills the gaps that are narrower than twice this distance, by growing and shrinking again (a closing).
pub fn bridged(all: &[Figure], distance: f64) -> Vec<Figure> {
    grown(&grown(all, distance), -distance)
}

/// A rectangle that reaches beyond the ends of a segment, and to each side of it.
pub fn band([from, to]: [Point; 2], beyond: f64, aside: f64) -> Vec<Point> {
    let way = to - from;
    let (along, across) = (way.normalize_to(beyond), Point::new(-way.y, way.x).normalize_to(aside));
    vec![from - along - across, to + along - across, to + along + across, from - along + across]
}

pub fn edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]])
}

/// The direction of the longest edge, turned by quarters until it runs most nearly toward +x.
pub fn longest_edge(all: &[Figure]) -> Option<Point> {
    let ways = all.iter().flatten().flat_map(|ring| edges(ring)).map(|[from, to]| to - from);
    let way = ways.max_by_key(|way| way.magnitude2().to_bits())?.normalize();
    let way = if way.x.abs() < way.y.abs() { Point::new(way.y, -way.x) } else { way };
    Some(way * way.x.signum())
}

pub fn signed_area(ring: &[Point]) -> f64 {
    edges(ring).map(|[from, to]| (from - ring[0]).perp_dot(to - ring[0]) / 2.0).sum()
}

pub fn area(figure: &Figure) -> f64 {
    figure.iter().map(|ring| signed_area(ring)).sum::<f64>().abs()
}

pub fn holds(figure: &Figure, point: Point) -> bool {
    let crosses = |&[from, to]: &[Point; 2]| {
        (from.y > point.y) != (to.y > point.y)
            && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)
    };
    figure.iter().flat_map(|ring| edges(ring)).filter(crosses).count() % 2 == 1
}

/// By ear clipping.
pub fn triangles(figure: &Figure) -> Vec<[Point; 3]> {
    let (points, mut picks) = (figure.concat(), Vec::<usize>::new());
    let firsts =
        figure.iter().scan(0, |first, ring| Some(std::mem::replace(first, *first + ring.len())));
    let offsets = points.iter().map(|&at| (at - points[0]).into());
    earcut::Earcut::new().earcut(offsets, &Vec::from_iter(firsts.skip(1)), &mut picks);
    picks.as_chunks().0.iter().map(|corners| corners.map(|pick| points[pick])).collect()
}

/// Without the corners that are within `tolerance` of a straight edge (Douglas and Peucker, 1973).
pub fn simplified(figure: &Figure, tolerance: f64) -> Figure {
    let simplify = |ring: &Vec<Point>| {
        // The point that is farthest from any other is a true corner.
        let far = |&at: &usize| (ring[at] - ring[0]).magnitude2().to_bits();
        let first = (0..ring.len()).max_by_key(far).unwrap_or(0);
        let point = |at: usize| ring[(first + at) % ring.len()];
        let (mut kept, mut pending) = (Vec::new(), vec![(0, ring.len())]);
        while let Some((from, to)) = pending.pop() {
            let off = |at: usize| distance(point(at), [point(from), point(to)]);
            match (from + 1..to).max_by_key(|&at| off(at).to_bits()) {
                Some(at) if off(at) > tolerance => pending.extend([(at, to), (from, at)]),
                // An edge that is parallel to a chord may have been split anywhere along it.
                _ if kept.last().is_some_and(|&last| {
                    distance(point(from), [last, point(to)]) < tolerance / 2.0
                }) => {}
                _ => kept.push(point(from)),
            }
        }
        kept
    };
    let rings = figure.iter().map(simplify).zip(figure);
    rings.map(|(simple, ring)| if simple.len() > 2 { simple } else { ring.clone() }).collect()
}

/// By Andrew's monotone chain.
pub fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    let chain = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}

/// The point of a segment that is nearest to this one.
pub fn nearest_on([from, to]: [Point; 2], point: Point) -> Point {
    let share = (point - from).dot(to - from) / (to - from).magnitude2().max(f64::MIN_POSITIVE);
    from + (to - from) * share.clamp(0.0, 1.0)
}

pub fn distance(point: Point, segment: [Point; 2]) -> f64 {
    (point - nearest_on(segment, point)).magnitude()
}

/// The least distance between two segments.
pub fn gap(one: [Point; 2], other: [Point; 2]) -> f64 {
    let from_ends = [one.map(|end| distance(end, other)), other.map(|end| distance(end, one))];
    if crosses(one, other) {
        0.0
    } else {
        from_ends.as_flattened().iter().copied().fold(f64::MAX, f64::min)
    }
}

/// Whether two segments cross. A point that lies on the other's line counts as being to one side of it.
pub fn crosses(one: [Point; 2], other: [Point; 2]) -> bool {
    let parts = |[from, to]: [Point; 2], ends: [Point; 2]| {
        let [a, b] = ends.map(|end| (to - from).perp_dot(end - from) > 0.0);
        a != b
    };
    parts(one, other) && parts(other, one)
}
