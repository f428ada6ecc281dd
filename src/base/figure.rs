//! Polygons with holes on a plane. The boolean operations and offsets are those of i_overlay.

use super::plane::Point;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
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
    figures(plain(rings).simplify_shape(if is_wound {
        FillRule::NonZero
    } else {
        FillRule::EvenOdd
    }))
}

/// All that any of these rings is around, whichever way each runs.
pub fn union(rings: impl Iterator<Item = Vec<Point>>) -> Vec<Figure> {
    let mut rings: Vec<_> = rings.collect();
    rings.iter_mut().filter(|ring| signed_area(ring) < 0.0).for_each(|ring| ring.reverse());
    filled(&rings, true)
}

/// With each edge moved outwards by this distance, or inwards if it is negative. Corners stay sharp.
pub fn grown(all: &[Figure], distance: f64) -> Vec<Figure> {
    /// In radians. A sharper corner is cut off.
    const SHARPEST: f64 = 0.8;
    let shapes: Vec<_> = all.iter().map(|figure| plain(figure)).collect();
    figures(shapes.outline(&OutlineStyle::new(distance).line_join(LineJoin::Miter(SHARPEST))))
}

pub fn edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]])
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
