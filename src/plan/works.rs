//! Marks on a plan what a text world does to the building that it places: new work is red, and demolished work yellow.

use super::findings::{Findings, Layers, Legend};
use super::sheet::{Color, Label, Paint, rows_of};
use super::slice::{self, Piece, Slice, closed};
use super::subject::Subject;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::figure::{self, Figure};
use crate::base::geometry::{Vec3, median};
use crate::base::plane::{Plane, Point};
use crate::scene::Scene;
use crate::world::Demolition;
use std::ops::Range;

const NEW: Color = [214, 36, 36];
const DEMOLISHED: Color = [245, 205, 30];
const DEMOLISHED_EDGE: Color = [176, 132, 0];
/// In shares of the lettering's size.
const OUTLINE: f64 = 0.06;
/// A cell with less than this share of the usual points has only strays.
const FRINGE: f64 = 0.15;
/// The rest are in eye heights. New things that are lower than the cut are outlined at these heights.
const LOW_CUTS: [f64; 4] = [0.03, 0.15, 0.28, 0.455];
/// Points count within this of the cut, and are drawn this large. Gaps of twice the third are filled.
const SLAB: f64 = 0.2;
const GRAIN: f64 = 0.01;
const CLOSING: f64 = 0.12;
/// What is this near to the floor is part of it.
const KERB: f64 = 0.05;

pub struct Works<'a> {
    scene: &'a Scene,
    /// The nodes of what stood there before.
    existing: Vec<Range<u32>>,
}

impl<'a> Works<'a> {
    /// What exists is each scan, building model or demolished file that is placed, or else the first file.
    pub fn of(scene: &'a Scene) -> Result<Self> {
        let world = &scene.world;
        let is_file = |&node: &u32| {
            let node = world.node(node);
            node.parent.is_some()
                && node.placing.line > 0
                && node.placing.name.is_none()
                && *node.content().file != *world.path()
        };
        let files = (0..world.nodes.len() as u32).filter(is_file).map(|node| world.subtree(node));
        let is_old = |nodes: &Range<u32>| {
            !world.node(nodes.start).placing.demolitions.is_empty()
                || nodes.clone().any(|node| {
                    world.is_scanned(node) || world.node(node).placing.element.is_some()
                })
        };
        let mut existing: Vec<_> = files.clone().filter(is_old).collect();
        if existing.is_empty() {
            existing.push({ files }.next().ok_or_else(|| {
                Diagnostic::error("misplaced-option", "`--changes` needs a text world that places a building")
                    .advise("write `PLACE` and the building's file, and then the changes; `--since` compares two files")
                    .at(Place::file(world.path()))
            })?);
        }
        Ok(Self { scene, existing })
    }

    fn new_pieces(&self, plane: Plane, h: f64) -> Vec<Piece> {
        let scene = self.scene;
        let mut pieces = Slice::of(scene, plane, plane.area_of(&scene.bounds), h).pieces;
        pieces.retain(|it| {
            !self.existing.iter().any(|old| old.contains(&scene.instance(it.instance).node))
        });
        pieces
    }
}

/// What the plane cuts from a demolition, or else the outline of what it took from beneath the cut.
fn demolished(
    demolition: &Demolition,
    outer: Affine,
    subject: &Subject,
    h: f64,
) -> (Vec<Figure>, Vec<Point>) {
    let plane = subject.plane;
    let placed = |piece: &Vec<[Vec3; 3]>| {
        Vec::from_iter(piece.iter().map(|it| it.map(|at| outer.point(at))))
    };
    let pieces: Vec<_> = demolition.pieces.iter().map(placed).collect();
    let points: Vec<Vec3> =
        demolition.points.iter().map(|&at| plane.view(outer.point(at))).collect();
    let cuts = pieces
        .iter()
        .map(|piece| Vec::from_iter(piece.iter().filter_map(|&it| plane.crossing(it))));
    let solids = cuts.clone().flat_map(|segments| slice::figures(&segments, h));
    // The faces of a scanned wall are open, and are filled between as its plan is.
    let (grain, corner) = (GRAIN * h, plane.view(outer.point(demolition.bounds.min)).truncate());
    let stroke = |ends| figure::band(ends, 0.0, grain / 4.0);
    let cell = |at: &Vec3| (at.truncate() - corner).map(|it| (it / grain).floor() as i64).into();
    let mut cells: Vec<[i64; 2]> =
        points.iter().filter(|at| at.z.abs() < SLAB * h).map(cell).collect();
    cells.sort_unstable();
    // Half of the points are in cells this full, and a stray is alone in its own.
    let crowds = || cells.chunk_by(|a, b| a == b);
    let usual = median(crowds().flat_map(|it| it.iter().map(|_| it.len() as f64))).unwrap_or(0.0);
    let dots = rows_of(
        crowds().filter(|it| it.len() as f64 >= FRINGE * usual).map(|it| it[0]).collect(),
        corner,
        grain,
    );
    let faces =
        figure::union(cuts.flatten().filter(|[from, to]| from != to).map(stroke).chain(dots));
    let filled = figure::bridged(&faces, CLOSING * h);
    let cut = figure::filled(&solids.chain(filled).flatten().collect::<Vec<_>>(), true);
    let corners = pieces.iter().flatten().flatten().map(|&at| plane.view(at)).chain(points);
    let is_low = |at: &Vec3| {
        plane.is_level() && (0.0..plane.value - subject.floor - KERB * h).contains(&at.z)
    };
    let low = corners.filter(|at| cut.is_empty() && is_low(at)).map(Vec3::truncate).collect();
    (cut, figure::convex_hull(low))
}

impl Findings for Works<'_> {
    fn floor(&self, _: &Subject, _: f64) -> Layers {
        Layers::new()
    }

    fn marks(&self, subject: &Subject, h: f64, letters: f64) -> (Layers, Vec<Label>) {
        let all =
            self.scene.world.demolitions().map(|(it, outer)| demolished(it, outer, subject, h));
        let (cuts, hulls): (Vec<_>, Vec<_>) = all.unzip();
        let gone = cuts.concat().concat();
        let edges = gone
            .iter()
            .chain(&hulls)
            .filter(|ring| !ring.is_empty())
            .map(|ring| closed(ring))
            .collect();
        let cut = self.new_pieces(subject.plane, h);
        let lows = LOW_CUTS.iter().filter(|_| subject.plane.is_level());
        let low = lows.flat_map(|up| self.new_pieces(Plane::level(subject.floor + up * h), h));
        let low =
            figure::filled(&low.flat_map(|piece| piece.solid).collect::<Vec<_>>(), true).concat();
        let built: Vec<_> = cut.iter().flat_map(|piece| piece.solid.clone()).collect();
        let lines = cut.iter().map(|piece| piece.line.clone()).filter(|line| !line.is_empty());
        let lines = lines.chain(built.iter().chain(&low).map(|ring| closed(ring))).collect();
        let layers = vec![
            ("demolished", gone, Paint::Fill(DEMOLISHED)),
            ("demolished", edges, Paint::Stroke(DEMOLISHED_EDGE, OUTLINE * letters)),
            ("new", built, Paint::Fill(NEW)),
            ("new", lines, Paint::Stroke(NEW, OUTLINE * letters)),
        ];
        (layers, Vec::new())
    }

    fn is_missed(&self, _: usize) -> bool {
        false
    }

    fn legend(&self, _: &dyn Fn(&str) -> bool) -> Legend {
        Legend {
            key: vec![(NEW, "new".into()), (DEMOLISHED, "demolished".into())],
            ..Legend::default()
        }
    }
}
