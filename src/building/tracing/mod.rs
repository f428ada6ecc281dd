//! Traces the walls of a scan: straight lines that are fitted to a cloud or to a scanned mesh.
//!
//! `evidence` gathers the upright pieces of a storey. `lines` fits lines to those that reach above the furniture,
//! where a lintel closes each doorway. `openings` then looks beneath each line. Lengths are in metres.

mod evidence;
mod lines;
mod openings;

use crate::base::geometry::{Vec3, median};
use crate::base::plane::{Point, at_height};
use crate::scene::{Post, Scene};
use cgmath::InnerSpace;
use evidence::Evidence;
use lines::{Buckets, Line};
use openings::{Stretch, THICKEST_WALL};
use rayon::prelude::*;

/// Nothing higher above a floor than this is looked at, nor anything this near to the next floor.
const HIGHEST: f64 = 3.2;
const THINNEST_SLAB: f64 = 0.15;
/// A wall reaches above this, which wardrobes and doors do not. In a lower scan it comes this near to the top.
const ABOVE_FURNITURE: f64 = 2.15;
const NEAR_THE_TOP: f64 = 0.3;
/// A post of a wall is this tall, and begins this far beneath the top. The bumps of a ceiling do neither.
const SHORTEST_POST: f64 = 0.12;
/// The top of the walls is measured on the posts that are this tall. Nothing lower than the second is a wall.
const TALL_POST: f64 = 0.8;
const LOWEST_WALL: f64 = 1.3;
/// Walls are drawn on to a corner that is this near. Rooms are closed at one that is as near as the second.
const SEEN_CORNER: f64 = 0.2;
const HIDDEN_CORNER: f64 = 1.3;
/// Of one storey. With more, it is a wood or a town, and is not traced.
const MOST_LINES: usize = 10_000;

/// A doorway that was found in a scan.
#[derive(Clone, Debug)]
pub struct Doorway {
    /// The foot of each jamb, in the middle of the wall.
    pub jambs: [Vec3; 2],
    pub height: Option<f64>,
}

/// The walls of one storey, in the world.
pub struct Tracing {
    /// The direction on a plan that most walls run along or across. It is within 45° of +x.
    pub heading: Point,
    /// The height of the walls above the floor.
    pub height: f64,
    /// The faces of walls that were seen.
    pub faces: Vec<[Point; 2]>,
    /// Where only the top of a wall was seen.
    pub unseen: Vec<[Point; 2]>,
    pub windows: Vec<[Point; 2]>,
    pub doorways: Vec<Doorway>,
    /// The lines that bound rooms. They run on across openings, and into hidden corners.
    pub borders: Vec<[Point; 2]>,
}

impl Tracing {
    /// `next` is the floor above. Returns `None` if the scan has no walls here.
    pub fn of(scene: &Scene, floor: f64, next: Option<f64>, metre: f64) -> Option<Self> {
        let highest =
            next.map_or(HIGHEST, |next| HIGHEST.min((next - floor) / metre - THINNEST_SLAB));
        let evidence = &Evidence::of(scene, floor, highest, metre);
        let tall = evidence
            .posts
            .iter()
            .filter(|post| post.height() > TALL_POST && post.high > LOWEST_WALL);
        let top = median(tall.map(|post| post.high))?;
        let is_wall = |post: &&Post| {
            post.high >= ABOVE_FURNITURE.min(top - NEAR_THE_TOP)
                && post.height() >= SHORTEST_POST
                && post.low <= top - SHORTEST_POST
        };
        let mut lines =
            lines::fit(&Vec::from_iter(evidence.posts.iter().filter(is_wall).map(|post| post.at)));
        if lines.len() > MOST_LINES {
            return None;
        }
        let heading = lines::square_up(&mut lines);
        let lines = Some(lines::merged(lines)).filter(|lines| !lines.is_empty())?;
        let buckets = Buckets::new(evidence.posts.iter().map(|post| post.at));
        let stretches: Vec<(Stretch, Line)> = (lines::with_corners(&lines, SEEN_CORNER).par_iter())
            .flat_map_iter(|line| openings::stretches(line, evidence, &buckets))
            .collect();
        let of_kind = |kind| stretches.iter().filter(move |it| it.0 == kind).map(|it| it.1);
        let passages = openings::passages(of_kind(Stretch::Doorway).collect(), evidence);
        let is_hanging = |gap: &Line| {
            passages.iter().all(|it| {
                (it.line.middle() - gap.middle()).magnitude() > THICKEST_WALL + gap.length() / 2.0
            })
        };
        let borders =
            stretches.iter().filter(|(kind, line)| *kind != Stretch::Doorway || !is_hanging(line));
        let borders = lines::with_corners(&rejoined(borders.map(|it| it.1)), HIDDEN_CORNER);
        let in_world = |line: Line| line.points().map(|at| evidence.in_world(at));
        let doorway = |passage: &openings::Passage| Doorway {
            jambs: in_world(passage.line).map(|at| at_height(at, floor)),
            height: passage.height.map(|height| height * metre),
        };
        Some(Self {
            heading,
            height: top * metre,
            faces: of_kind(Stretch::Wall).map(in_world).collect(),
            unseen: of_kind(Stretch::Unseen).map(in_world).collect(),
            windows: of_kind(Stretch::Window).map(in_world).collect(),
            doorways: passages.iter().map(doorway).collect(),
            borders: borders.into_iter().map(in_world).collect(),
        })
    }
}

/// Joins the stretches that follow each other on one line.
fn rejoined(stretches: impl Iterator<Item = Line>) -> Vec<Line> {
    let stretches: Vec<Line> = stretches.collect();
    let runs = stretches.chunk_by(|a, b| a.origin == b.origin && a.ends[1] == b.ends[0]);
    runs.map(|run| Line { ends: [run[0].ends[0], run[run.len() - 1].ends[1]], ..run[0] }).collect()
}
