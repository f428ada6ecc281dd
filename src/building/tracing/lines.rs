//! Fits straight lines to the points of a plan, by RANSAC around each point and region growing. Lengths are in metres.

use crate::base::figure;
use crate::base::plane::{Point, at_height, in_plan};
use crate::base::scatter::Scatter;
use cgmath::InnerSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A point is on a line within this distance.
const TOLERANCE: f64 = 0.03;
/// A line is begun from the points this near to one, and grows across gaps that are no wider.
const REACH: f64 = 0.5;
const MOST_TRIALS: usize = 24;
const FEWEST_POINTS: usize = 5;
const SHORTEST: f64 = 0.3;
const SHORTEST_ALONE: f64 = 1.0;
/// Two lines are one if they are this near to being in line, and have no wider a break between them.
const IN_LINE: f64 = 0.06;
const WIDEST_BREAK: f64 = 1.3;
/// A line is turned to the building's heading if that moves its ends by less than this, or by this share of its length.
const SNAP: f64 = 0.035;
const SNAP_SHARE: f64 = 0.003;
/// Lines meet at a corner if the sine of the angle between them is above this.
const CORNER: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub origin: Point,
    pub way: Point,
    /// The distances along `way` at which it begins and ends.
    pub ends: [f64; 2],
}

impl Line {
    pub fn at(&self, along: f64) -> Point {
        self.origin + self.way * along
    }

    pub fn aside(&self) -> Point {
        Point::new(-self.way.y, self.way.x)
    }

    /// How far along the line a point is, and how far aside.
    pub fn place(&self, point: Point) -> Point {
        Point::new(self.way.dot(point - self.origin), self.way.perp_dot(point - self.origin))
    }

    pub fn length(&self) -> f64 {
        self.ends[1] - self.ends[0]
    }

    pub fn middle(&self) -> Point {
        self.at((self.ends[0] + self.ends[1]) / 2.0)
    }

    pub fn points(&self) -> [Point; 2] {
        self.ends.map(|along| self.at(along))
    }
}

/// Finds the things near a point of the plan.
pub struct Buckets(FxHashMap<[i64; 2], Vec<usize>>);

impl Buckets {
    fn key(point: Point) -> [i64; 2] {
        [point.x, point.y].map(|at| (at / REACH).floor() as i64)
    }

    pub fn new(points: impl Iterator<Item = Point>) -> Self {
        let mut all = FxHashMap::<_, Vec<usize>>::default();
        points
            .enumerate()
            .for_each(|(index, point)| all.entry(Self::key(point)).or_default().push(index));
        Self(all)
    }

    /// All that is within `REACH` of the segment, and some that is farther.
    pub fn near(&self, [from, to]: [Point; 2]) -> impl Iterator<Item = usize> {
        let steps = (2.0 * (to - from).magnitude() / REACH).ceil().max(1.0);
        let along =
            (0..=steps as u32).map(|step| Self::key(from + (to - from) * f64::from(step) / steps));
        let mut keys: Vec<_> = along
            .flat_map(|[x, y]| (0..9).map(move |at| [x + at % 3 - 1, y + at / 3 - 1]))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().filter_map(|key| self.0.get(&key)).flatten().copied()
    }
}

/// The direction through a point that has most of its neighbours on it, and how many that is.
fn best_way(seed: Point, points: &[Point], buckets: &Buckets) -> Option<(usize, Point)> {
    let near = buckets.near([seed; 2]).map(|at| points[at] - seed);
    let near: Vec<Point> = near.filter(|way| way.magnitude() < REACH).collect();
    let far = near.iter().filter(|way| way.magnitude() > REACH / 3.0);
    let trials = far.step_by(near.len() / MOST_TRIALS + 1).map(|way| way.normalize());
    let score =
        |way: Point| (near.iter().filter(|it| way.perp_dot(**it).abs() < TOLERANCE).count(), way);
    trials.map(score).max_by_key(|it| it.0)
}

/// The lines, from the best supported.
pub fn fit(points: &[Point]) -> Vec<Line> {
    let buckets = Buckets::new(points.iter().copied());
    let seed =
        |at: usize| best_way(points[at], points, &buckets).map(|(score, way)| (score, at, way));
    let mut seeds: Vec<_> = (0..points.len()).into_par_iter().filter_map(seed).collect();
    seeds.sort_by_key(|seed| std::cmp::Reverse(seed.0));
    let (mut is_used, mut lines) = (vec![false; points.len()], Vec::new());
    for (_, seed, way) in seeds {
        if is_used[seed] {
            continue;
        }
        let (mut line, mut members) =
            (Line { origin: points[seed], way, ends: [0.0; 2] }, Vec::new());
        loop {
            let within = line.ends[0] - REACH..line.ends[1] + REACH;
            let is_on = |&at: &usize| {
                let place = line.place(points[at]);
                !is_used[at] && within.contains(&place.x) && place.y.abs() < TOLERANCE
            };
            let more: Vec<usize> = buckets.near(line.points()).filter(is_on).collect();
            if more.len() <= members.len().max(1) {
                break;
            }
            members = more;
            line = through(members.iter().map(|&at| points[at]), points[seed]);
        }
        if members.len() >= FEWEST_POINTS && line.length() >= SHORTEST {
            // A noisy wall is wider than its line, and must not give a second one.
            let is_beside = |&at: &usize| {
                let place = line.place(points[at]);
                (line.ends[0]..=line.ends[1]).contains(&place.x) && place.y.abs() < 1.5 * TOLERANCE
            };
            buckets.near(line.points()).filter(is_beside).for_each(|at| is_used[at] = true);
            lines.push(line);
        }
    }
    lines
}

/// The line of least squares.
fn through(points: impl Iterator<Item = Point> + Clone, near: Point) -> Line {
    let scatter: Scatter = points.clone().map(|at| (at_height(at - near, 0.0), 1.0)).collect();
    let line = Line {
        origin: near + in_plan(scatter.mean()),
        way: scatter.plan_axes()[1].0,
        ends: [0.0; 2],
    };
    let ends = points
        .map(|at| line.place(at).x)
        .fold([0.0; 2], |[low, high], it| [it.min(low), it.max(high)]);
    Line { ends, ..line }
}

/// The direction, within 45° of +x, that most of the length runs along or across. Near lines are turned to it.
pub fn square_up(lines: &mut [Line]) -> Point {
    const ALIKE: f64 = 0.97;
    // At four times their angle, lines that are square to each other point the same way.
    let quadrupled = |line: &Line| {
        let (sin, cos) = (4.0 * line.way.y.atan2(line.way.x)).sin_cos();
        Point::new(cos, sin)
    };
    let sum = |is_wanted: &dyn Fn(Point) -> bool| -> Point {
        lines
            .iter()
            .filter(|it| is_wanted(quadrupled(it)))
            .map(|it| quadrupled(it) * it.length().powi(2))
            .sum()
    };
    let rough = sum(&|_| true);
    let fine = sum(&|way| way.dot(rough) > ALIKE * rough.magnitude());
    let (sin, cos) = (fine.y.atan2(fine.x) / 4.0).sin_cos();
    for line in lines {
        let ways = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]].map(Point::from);
        let slack = SNAP.max(SNAP_SHARE * line.length());
        let is_near = |way: &Point| (way - line.way).magnitude() * line.length() / 2.0 < slack;
        line.way = ways.into_iter().find(is_near).unwrap_or(line.way);
    }
    Point::new(cos, sin)
}

/// Joins the lines that carry each other on, and drops the short ones that stand alone, such as pipes.
pub fn merged(mut lines: Vec<Line>) -> Vec<Line> {
    lines.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let mut merged: Vec<Line> = Vec::new();
    while let Some(mut line) = lines.pop() {
        let span = |other: &Line, line: &Line| {
            let [a, b] = other.points().map(|end| line.place(end));
            let (low, high) = (a.x.min(b.x), a.x.max(b.x));
            let gap = (low - line.ends[1]).max(line.ends[0] - high);
            (a.y.abs().max(b.y.abs()) < IN_LINE && gap < WIDEST_BREAK).then_some([low, high])
        };
        while let Some((at, [low, high])) =
            lines.iter().enumerate().find_map(|(at, it)| Some((at, span(it, &line)?)))
        {
            line.ends = [line.ends[0].min(low), line.ends[1].max(high)];
            lines.remove(at);
        }
        let is_beside = |other: &Line| figure::gap(other.points(), line.points()) < REACH;
        merged.extend(
            (line.length() >= SHORTEST_ALONE || merged.iter().any(is_beside)).then_some(line),
        );
    }
    merged
}

/// Moves each end to the nearest corner that it makes with another line, if neither is more than `reach` short of it.
pub fn with_corners(lines: &[Line], reach: f64) -> Vec<Line> {
    /// An end may have gone this far past its corner.
    const OVERSHOOT: f64 = 0.1;
    let cornered = |line: &Line| {
        let corner = |other: &Line| {
            let sine = Some(line.way.perp_dot(other.way)).filter(|sine| sine.abs() > CORNER)?;
            let [own, theirs] =
                [other.way, line.way].map(|way| (other.origin - line.origin).perp_dot(way) / sine);
            (other.ends[0] - reach..other.ends[1] + reach).contains(&theirs).then_some(own)
        };
        let corners: Vec<f64> = lines.iter().filter_map(corner).collect();
        let moved = |end: f64, outward: f64| {
            let near =
                corners.iter().filter(|&it| (-OVERSHOOT..reach).contains(&((it - end) * outward)));
            near.min_by_key(|&it| (it - end).abs().to_bits()).map_or(end, |&it| it)
        };
        Line { ends: [moved(line.ends[0], -1.0), moved(line.ends[1], 1.0)], ..*line }
    };
    lines.par_iter().map(cornered).filter(|line| line.length() > TOLERANCE).collect()
}
