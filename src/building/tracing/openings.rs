//! Tells where along a line the wall is open, and measures doorways between their jambs. Lengths are in metres.

use super::evidence::Evidence;
use super::lines::{Buckets, Line};
use crate::base::geometry::{Bounds, median};
use crate::base::plane::{Point, at_height, in_plan};
use crate::scene::Post;
use cgmath::InnerSpace;
use std::ops::Range;

/// A post is part of a line's wall within this distance.
const BESIDE: f64 = 0.05;
/// The heights at which a wall is in a person's way, and at which one is left under a window.
const CHEST: Range<f64> = 1.1..1.7;
const APRON: Range<f64> = 0.15..0.6;
/// A gap that is narrower than this is a flaw in the scan. Over one that is wider than the second there is a beam.
const NARROWEST: f64 = 0.5;
const WIDEST: f64 = 2.65;
/// Something that is this near to a gap, on either side, may have hidden the wall.
const SHADOWING: f64 = 0.75;
/// The floor is looked for this far to each side of a doorway.
const THRESHOLD: f64 = 0.3;
/// Beneath a beam there is floor, and this much room to each side.
const CLEAR_BENEATH: f64 = 0.15;
pub const THICKEST_WALL: f64 = 0.55;
/// Jambs are measured between these heights, this far beyond the gap, and this deep behind a lone face.
const JAMB_HEIGHTS: [f64; 2] = [0.3, 1.75];
const JAMB_REACH: f64 = 0.2;
const JAMB_DEPTH: f64 = 0.1;
/// A jamb is the first place that has this many points within this distance, which is its noise.
const FEWEST_IN_A_JAMB: usize = 6;
const JAMB_NOISE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    Wall,
    Window,
    /// Open from the floor to a lintel.
    Doorway,
    /// Only the top of a wall was seen, and what is beneath is not known.
    Unseen,
}

/// Divides a line into what stands along it. A beam is left out.
pub fn stretches(line: &Line, evidence: &Evidence, buckets: &Buckets) -> Vec<(Stretch, Line)> {
    let placed = buckets
        .near(line.points())
        .map(|at| (line.place(evidence.posts[at].at), evidence.posts[at]));
    let is_on =
        |place: &Point| place.y.abs() < BESIDE && (line.ends[0]..line.ends[1]).contains(&place.x);
    let posts: Vec<(Point, Post)> = placed.filter(|(place, _)| is_on(place)).collect();
    let stops = |band: Range<f64>| {
        let within = posts.iter().filter(|(_, post)| post.high > band.start && post.low < band.end);
        let mut stops: Vec<f64> = within.map(|(place, _)| place.x).chain(line.ends).collect();
        stops.sort_by(f64::total_cmp);
        stops
    };
    let (aprons, mut found, mut start) = (stops(APRON), Vec::new(), line.ends[0]);
    for &ends in stops(CHEST).array_windows().filter(|[from, to]| to - from >= NARROWEST) {
        let gap = Line { ends, ..*line };
        let spots = [0.5, 0.3, 0.7, 0.1, 0.9].map(|share| gap.at(ends[0] + share * gap.length()));
        let is_clear = |reach: f64| {
            let ends = |at: Point| {
                [-reach, reach].map(|it| at_height(at + gap.aside() * it, CHEST.start + 0.3))
            };
            spots[..3]
                .iter()
                .map(|&at| ends(at))
                .filter(|&[from, to]| evidence.is_clear(from, to))
                .count()
                >= 2
        };
        let lengths = aprons.array_windows().map(|[from, to]| to.min(ends[1]) - from.max(ends[0]));
        let has_apron =
            lengths.filter(|&it| it > NARROWEST / 2.0).sum::<f64>() < gap.length() / 3.0;
        let is_floored = |&at: &Point| {
            [THRESHOLD, -THRESHOLD]
                .iter()
                .all(|&side| evidence.has_seen_floor(at + gap.aside() * side))
        };
        let is_floored =
            !has_apron && spots[..if gap.length() > WIDEST { 5 } else { 3 }].iter().any(is_floored);
        let stretch = match is_clear(SHADOWING) {
            false if is_floored && is_clear(CLEAR_BENEATH) => None,
            false => continue,
            true if has_apron => Some(Stretch::Window),
            true if gap.length() > WIDEST => None,
            true if is_floored => Some(Stretch::Doorway),
            true => Some(Stretch::Unseen),
        };
        found.push((Stretch::Wall, Line { ends: [start, ends[0]], ..*line }));
        found.extend(stretch.map(|stretch| (stretch, gap)));
        start = ends[1];
    }
    found.push((Stretch::Wall, Line { ends: [start, line.ends[1]], ..*line }));
    found.retain(|(_, line)| line.length() > 0.0);
    // Furniture beneath a beam is no wall.
    let kept: f64 = found.iter().map(|(_, line)| line.length()).sum();
    found.retain(|_| kept > line.length() / 2.0);
    found
}

/// A way through a wall, between its two faces.
pub struct Passage {
    /// From jamb to jamb, in the middle of the wall.
    pub line: Line,
    pub height: Option<f64>,
}

/// Pairs the gaps in the two faces of each wall. A gap that lacks a jamb is beneath something that hangs.
pub fn passages(mut gaps: Vec<Line>, evidence: &Evidence) -> Vec<Passage> {
    const PARALLEL: f64 = 0.97;
    let mut passages = Vec::new();
    gaps.sort_by(|a, b| b.length().total_cmp(&a.length()));
    while let Some(gap) = gaps.pop() {
        let is_twin = |other: &mut Line| {
            let place = gap.place(other.middle());
            gap.way.dot(other.way).abs() > PARALLEL
                && place.y.abs() < THICKEST_WALL
                && (place.x - gap.place(gap.middle()).x).abs() < other.length() / 2.0
        };
        let faces = gaps
            .extract_if(.., is_twin)
            .map(|other| other.place(gap.middle()).y * -gap.way.dot(other.way));
        let [low, high] = faces.fold([0.0; 2], |[low, high], it| [it.min(low), it.max(high)]);
        let line = Line { origin: gap.origin + gap.aside() * (low + high) / 2.0, ..gap };
        passages.extend(measured(line, high - low, evidence));
    }
    passages
}

fn measured(gap: Line, depth: f64, evidence: &Evidence) -> Option<Passage> {
    const HIGHEST_LINTEL: f64 = 3.0;
    let half = if depth > BESIDE { depth / 2.0 + JAMB_NOISE } else { JAMB_DEPTH };
    let middle = gap.place(gap.middle()).x;
    let mut region =
        Bounds::around(gap.points().map(|at| at_height(at, 0.0))).grown(JAMB_REACH + half);
    (region.min.y, region.max.y) = (JAMB_HEIGHTS[0], HIGHEST_LINTEL);
    let points = evidence.points_in(region).into_iter().map(|at| (gap.place(in_plan(at)), at.y));
    let points: Vec<(Point, f64)> = points.filter(|(place, _)| place.y.abs() < half).collect();
    let jamb = |outward: f64| {
        let beside = points.iter().filter(|(_, y)| *y < JAMB_HEIGHTS[1]);
        let away = first_crowd(
            beside.map(|(place, _)| (place.x - middle) * outward).filter(|&it| it > 0.0),
        )?;
        (away < gap.length() / 2.0 + JAMB_REACH).then_some(middle + away * outward)
    };
    let line = Line { ends: [jamb(-1.0)?, jamb(1.0)?], ..gap };
    let above = points.iter().filter(|(place, y)| {
        (place.x - middle).abs() < line.length() / 4.0 && *y > JAMB_HEIGHTS[1]
    });
    (line.length() >= NARROWEST)
        .then(|| Passage { line, height: first_crowd(above.map(|it| it.1)) })
}

/// The middle of the least values that are too many and too close together to be strays.
fn first_crowd(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let is_crowd = |run: &[f64]| run[run.len() - 1] - run[0] < JAMB_NOISE / 2.0;
    let first = values.windows(FEWEST_IN_A_JAMB).position(is_crowd)?;
    median(values[first..].iter().copied().take_while(|it| it - values[first] < 1.25 * JAMB_NOISE))
}
