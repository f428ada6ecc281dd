//! Parses a shape, and refuses one that encloses nothing or crosses itself.

use super::cursor::Cursor;
use super::tokens::Fault;
use super::values::{Name, expected, name, positive, vector};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Vec3, rounded, tidied};
use crate::base::limits;
use crate::solid::outline::{self, Point};
use crate::solid::{Form, Rails, Shape, Spiral, Stairs, Way};
use std::ops::Range;

pub const SHAPES: [&str; 16] = [
    "HIP", "BOX", "RAMP", "STAIRS", "CYLINDER", "SPHERE", "PRISM", "WALL", "GABLE", "ARCH", "CONE",
    "DOME", "LATHE", "ROD", "SPIRAL", "TERRAIN",
];

/// In degrees. A wider step would come round beneath itself.
const WIDEST_STEP: f64 = 180.0;

/// A shape as it is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Whole(Shape),
    /// A terrain whose image is yet to be read.
    Terrain(Bounds, Name),
}

/// `keyword` is one of `SHAPES`. A box or a prism that is not cut out of anything may be a flat sheet.
pub fn figure(keyword: &str, may_be_flat: bool, cursor: &mut Cursor) -> Result<Figure, Fault> {
    let bounds = match keyword {
        "PRISM" | "WALL" => {
            return prism(keyword == "WALL", may_be_flat, cursor).map(Figure::Whole);
        }
        "LATHE" => return lathe(cursor).map(Figure::Whole),
        "ROD" => return rod(cursor).map(Figure::Whole),
        _ => corners(keyword == "BOX" && may_be_flat, cursor)?,
    };
    let form = match keyword {
        "TERRAIN" => return Ok(Figure::Terrain(bounds, name(cursor)?)),
        "BOX" if cursor.keyword("ROUND") => rounded_box(&bounds, cursor)?,
        "BOX" => Form::Box,
        "HIP" => Form::Hip,
        "CYLINDER" => {
            Form::Cylinder((0..3).find(|&axis| cursor.keyword(["X", "Y", "Z"][axis])).unwrap_or(1))
        }
        "SPHERE" => Form::Sphere,
        "CONE" => Form::Cone,
        "DOME" => Form::Dome,
        "GABLE" => Form::Gable(way(cursor, "the axis of the ridge: x or z")?.axis),
        "ARCH" => Form::Arch(way(cursor, "the axis that it runs along: x or z")?.axis),
        "RAMP" => Form::Ramp(way(cursor, WAY_UP)?),
        "SPIRAL" => Form::Spiral(spiral(&bounds, cursor)?),
        _ => {
            let (way, steps) = (way(cursor, WAY_UP)?, steps(cursor)?);
            let (is_open, rails) = stair_options(cursor)?;
            Form::Stairs(Stairs { way, steps, is_open, rails })
        }
    };
    Ok(Figure::Whole(Shape { form, bounds }))
}

fn refuse(problem: &str, advice: &str, span: Range<usize>) -> Fault {
    (Diagnostic::error("bad-value", problem).advise(advice), span)
}

pub fn corners(may_be_flat: bool, cursor: &mut Cursor) -> Result<Bounds, Fault> {
    let start = cursor.next_span().start;
    // A script writes 7.800000000000001, which must not leave a film against 7.8.
    let bounds =
        Bounds::around([vector(cursor)?, vector(cursor)?].map(|corner| corner.map(tidied)));
    match (0..3).filter(|&axis| bounds.size()[axis] == 0.0).count() <= usize::from(may_be_flat) {
        true => Ok(bounds),
        false => Err(refuse(
            "these two corners enclose no space",
            "they must differ on every axis, though a `BOX` may be flat on one",
            start..cursor.last_span().end,
        )),
    }
}

const WAY_UP: &str = "the way up: +x, -x, +z or -z";

fn way(cursor: &mut Cursor, meaning: &str) -> Result<Way, Fault> {
    let word = String::from_utf8_lossy(cursor.peek_word()).to_lowercase().replace('\u{2212}', "-");
    let (axis, ascending) = match word.as_str() {
        "+x" | "x" => (0, true),
        "-x" => (0, false),
        "+z" | "z" => (2, true),
        "-z" => (2, false),
        _ => return Err(expected(cursor, meaning)),
    };
    cursor.word();
    Ok(Way { axis, ascending })
}

fn steps(cursor: &mut Cursor) -> Result<u32, Fault> {
    match positive(cursor)? {
        steps if steps.fract() != 0.0 => Err(refuse(
            &format!("steps come in whole numbers, and this is {}", rounded(steps, 6)),
            "`round(…)` makes a value whole",
            cursor.last_span(),
        )),
        steps if steps <= limits::STAIR_STEPS.into() => Ok(steps as u32),
        _ => Err(cursor.blame_last(Diagnostic::over_limit("too many steps", limits::STAIR_STEPS))),
    }
}

fn stair_options(cursor: &mut Cursor) -> Result<(bool, Rails), Fault> {
    let (mut is_open, mut rails) = (false, Rails::default());
    while let Some(option) = cursor.one_of(&["OPEN", "RAIL"]) {
        if option == "OPEN" {
            is_open = true;
            continue;
        }
        let side = cursor.one_of(&["LEFT", "RIGHT", "BOTH"]);
        let side = side
            .ok_or_else(|| expected(cursor, "the side of someone climbing: left, right or both"))?;
        (rails.left, rails.right) = (rails.left || side != "RIGHT", rails.right || side != "LEFT");
    }
    Ok((is_open, rails))
}

fn spiral(bounds: &Bounds, cursor: &mut Cursor) -> Result<Spiral, Fault> {
    let (degrees, span) = (cursor.number()?, cursor.last_span());
    let steps = steps(cursor)?;
    if !(1e-3..=WIDEST_STEP).contains(&(degrees.abs() / f64::from(steps))) {
        let problem =
            format!("each step would turn {} degrees", rounded(degrees / f64::from(steps), 3));
        let advice = "a step turns by more than 0 degrees, and by 180 at most";
        return Err(refuse(&problem, advice, span));
    }
    let (before, radius) = (stair_options(cursor)?.1, bounds.size().x.min(bounds.size().z) / 2.0);
    let well =
        cursor.keyword("INNER").then(|| positive(cursor)).transpose()?.unwrap_or(0.0) / radius;
    if well >= 1.0 {
        let advice = format!("the stairs' own radius is {}", rounded(radius, 6));
        return Err(refuse("this well leaves no room for treads", &advice, cursor.last_span()));
    }
    let after = stair_options(cursor)?.1;
    let rails =
        Rails { left: before.left || after.left, right: before.right || after.right, ..after };
    Ok(Spiral { degrees, steps, well, rails })
}

/// A radius that is too large for the box makes it as round as it can be.
fn rounded_box(bounds: &Bounds, cursor: &mut Cursor) -> Result<Form, Fault> {
    let (radius, size) = (cursor.number()?, bounds.size());
    match radius.min(size.x.min(size.y).min(size.z) / 2.0) {
        _ if radius < 0.0 => Err(refuse(
            "a radius cannot be negative",
            "0 leaves the edges sharp",
            cursor.last_span(),
        )),
        radius if radius > 1e-9 => Ok(Form::Rounded(radius)),
        _ => Ok(Form::Box),
    }
}

fn rod(cursor: &mut Cursor) -> Result<Shape, Fault> {
    let (start, ends) = (cursor.next_span().start, [vector(cursor)?, vector(cursor)?]);
    if ends[0] == ends[1] {
        let span = start..cursor.last_span().end;
        return Err(refuse("this rod has no length", "give it two different ends", span));
    }
    let radius = positive(cursor)?;
    Ok(Shape { form: Form::Rod(ends, radius), bounds: Bounds::around(ends).grown(radius) })
}

/// The pairs of values to the end of the line.
struct Path {
    /// A point that is written twice running counts once.
    points: Vec<Point>,
    spans: Vec<Range<usize>>,
    whole: Range<usize>,
}

impl Path {
    fn read(fewest: usize, cursor: &mut Cursor) -> Result<Self, Fault> {
        let (mut points, mut spans, mut written) = (Vec::new(), Vec::new(), 0);
        let first = cursor.next_span().start;
        while written < fewest || !cursor.is_finished() {
            let start = cursor.next_span().start;
            let point = Point::new(cursor.number()?, cursor.number()?);
            if points.last() != Some(&point) {
                points.push(point);
                spans.push(start..cursor.last_span().end);
            }
            written += 1;
        }
        Ok(Self { points, spans, whole: first..cursor.last_span().end })
    }

    fn into_ring(mut self, what: &str) -> Result<Vec<Point>, Fault> {
        let first = self.points[0];
        self.points.pop_if(|last| *last == first);
        let ring = self.points;
        if ring.len() < 3 {
            let problem = format!("this {what} encloses no space");
            let advice = "give it more corners, which are not in a line";
            return Err(refuse(&problem, advice, self.whole));
        }
        let Some(edges) = outline::crossing(&ring) else {
            return Ok(outline::counter_clockwise(ring));
        };
        let corner = |at: usize| ring[at % ring.len()].map(|value| rounded(value, 6));
        let [earlier, later] = edges.map(|at| {
            let (from, to) = (corner(at), corner(at + 1));
            format!("from `{} {}` to `{} {}`", from.x, from.y, to.x, to.y)
        });
        let problem =
            format!("this {what} crosses itself: the side {later} meets the side {earlier}");
        let error = Diagnostic::error("crossing-outline", problem);
        let span = self.spans.get(edges[1]).cloned().unwrap_or(self.whole);
        Err((error.advise("list the corners in order, once around"), span))
    }
}

fn prism(is_wall: bool, may_be_flat: bool, cursor: &mut Cursor) -> Result<Shape, Fault> {
    let (start, heights) = (cursor.next_span().start, [cursor.number()?, cursor.number()?]);
    if heights[0] == heights[1] && (is_wall || !may_be_flat) {
        let span = start..cursor.last_span().end;
        return Err(refuse("this has no height", "give its bottom and then its top", span));
    }
    let rings = if is_wall {
        let (thickness, path) = (positive(cursor)?, Path::read(2, cursor)?);
        let plan = (path.points.len() > 1).then(|| outline::thickened(&path.points, thickness));
        plan.filter(|rings| !rings.is_empty()).ok_or_else(|| {
            refuse("this wall has no length", "give it two different points or more", path.whole)
        })?
    } else {
        vec![Path::read(3, cursor)?.into_ring("outline")?]
    };
    let corners = rings.iter().flatten().flat_map(|at| heights.map(|y| Vec3::new(at.x, y, at.y)));
    Ok(Shape { bounds: Bounds::around(corners), form: Form::Prism(rings) })
}

fn lathe(cursor: &mut Cursor) -> Result<Shape, Fault> {
    let mut path = Path::read(2, cursor)?;
    if let Some(at) = path.points.iter().position(|point| point.x < 0.0) {
        let advice = "each pair is a distance from the Y axis, and then a height";
        return Err(refuse("a radius cannot be negative", advice, path.spans[at].clone()));
    }
    let (first, last) = (path.points[0], path.points[path.points.len() - 1]);
    if first != last {
        path.points.extend([last, first].map(|end| Point::new(0.0, end.y)));
        path.points.dedup();
    }
    let profile = path.into_ring("profile")?;
    let sides = profile.iter().flat_map(|at| [at.x, -at.x].map(|side| Vec3::new(side, at.y, side)));
    Ok(Shape { bounds: Bounds::around(sides), form: Form::Lathe(profile) })
}
