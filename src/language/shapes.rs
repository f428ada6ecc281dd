//! Matches the cuts of an object or file with its shapes, and builds what is left.

use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{Bounds, Vec3, ZERO};
use crate::base::limits;
use crate::base::tree::{Extent, Tree};
use crate::import::Context;
use crate::import::guard::guarded;
use crate::import::model::Model;
use crate::solid::{Cut, Finish, Form, Mapping, Shape, close_seams, paint, remains};
use crate::world::{Mesh, Part, ShapeId, Tag, Vertex};
use cgmath::ElementWise;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::Path;

/// Shapes are built on every core, this many at a time, which bounds the memory that they wait in.
const SHAPES_A_BATCH: usize = 256;

/// What a line that cuts has come to, over all the times that it was run. Later ones outrank earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Cut,
    /// The short form went through the side of the round shape on this line, and left it whole.
    Spared(u32),
}

/// The effect of each line of a file that cuts.
#[derive(Default)]
pub struct Effects(BTreeMap<u32, Effect>);

impl Effects {
    pub fn note(&mut self, line: u32, effect: Effect) {
        let known = self.0.entry(line).or_insert(effect);
        *known = effect.max(*known);
    }

    pub fn warnings(self, file: &Path) -> impl Iterator<Item = Diagnostic> {
        self.0.into_iter().filter_map(move |(line, effect)| {
            let warning = match effect {
                Effect::Cut => return None,
                Effect::None => Diagnostic::warning("unused-cut", "this cut touches no shape that it can cut")
                    .advise("a cut reaches only the shapes above it in the same object or file, and an opening those above its `PLACE`; for a placed model, write `DEMOLISH`")
                    .advise("`CUT` with only a box spares stairs, ramps, rods, cylinders and spheres, and `CUT BOX` does not"),
                Effect::Spared(shape) => Diagnostic::warning(
                    "uncut-shape",
                    format!("this cut goes through the side of the shape on line {shape}, and leaves it whole"),
                )
                .advise("to cut that too, write `CUT BOX`; to leave it, write it below the cut"),
            };
            Some(warning.at(Place::line(file, line)))
        })
    }
}

/// The shapes of one object or file. They wait for its end, since a later cut changes them.
#[derive(Default)]
pub struct Shapes {
    pub shapes: Vec<(Shape, Finish)>,
    /// Each cut, with whether it is the short form of `CUT`.
    pub cuts: Vec<(Cut, bool)>,
}

/// Finds the cuts that touch a shape and come after it.
struct Later {
    tree: Tree,
    /// The last cut under each node.
    latest: Vec<u32>,
    bounds: Vec<Bounds>,
}

impl Later {
    fn new(cuts: &[(Cut, bool)]) -> Self {
        let bounds: Vec<Bounds> = cuts.iter().map(|(cut, _)| cut.bounds()).collect();
        let tree = Tree::build(cuts.len(), |cut| Extent::holding(bounds[cut as usize]));
        let mut latest = vec![0; tree.nodes.len()];
        for node in (0..tree.nodes.len() as u32).rev() {
            latest[node as usize] = match tree.children(node) {
                Some([a, b]) => latest[a as usize].max(latest[b as usize]),
                None => tree.items(node).iter().copied().max().unwrap_or(0),
            };
        }
        Self { tree, latest, bounds }
    }

    /// Lists, in order, the cuts from `first` on that touch these bounds.
    fn touching(&self, first: u32, reach: &Bounds) -> Vec<usize> {
        let (extent, mut found) = (Extent::holding(*reach), Vec::new());
        let mut pending = Vec::from_iter((!self.tree.is_empty()).then_some(0));
        while let Some(node) = pending.pop() {
            if self.latest[node as usize] < first
                || !self.tree.nodes[node as usize].extent.touches(&extent)
            {
                continue;
            }
            match self.tree.children(node) {
                Some(children) => pending.extend(children),
                None => found.extend(self.tree.items(node).iter().map(|&cut| cut as usize)),
            }
        }
        found.retain(|&cut| cut >= first as usize && self.bounds[cut].touches(reach));
        found.sort_unstable();
        found
    }
}

impl Shapes {
    pub fn next_id(&self, line: u32) -> ShapeId {
        ShapeId { number: (self.shapes.len() + self.cuts.len()) as u32, line }
    }

    fn cuts_of(
        &self,
        (shape, finish): &(Shape, Finish),
        later: &Later,
        effects: &mut Effects,
    ) -> Vec<&Cut> {
        let first = self.cuts.partition_point(|(cut, _)| cut.finish.id < finish.id);
        let touching =
            later.touching(first as u32, &shape.reach()).into_iter().map(|cut| &self.cuts[cut]);
        let biting = touching.filter_map(|(cut, is_short)| {
            let effect = match *is_short && shape.stands_in_rooms() {
                false => Effect::Cut,
                true if goes_through_side(&cut.bounds(), shape) => Effect::Spared(finish.id.line),
                true => return None,
            };
            effects.note(cut.finish.id.line, effect);
            (effect == Effect::Cut && cut.may_bite(shape)).then_some(cut)
        });
        biting.take(limits::CUTS_IN_A_SHAPE + 1).collect()
    }

    pub fn build(
        self,
        model: &mut Model,
        context: &mut Context,
        effects: &mut Effects,
    ) -> Result<()> {
        let (later, mesh, mut cut_shapes) = (Later::new(&self.cuts), &mut model.mesh, Vec::new());
        for batch in self.shapes.chunks(SHAPES_A_BATCH) {
            let cuts: Vec<_> =
                batch.iter().map(|shape| self.cuts_of(shape, &later, effects)).collect();
            let surfaces: Vec<_> = (batch.par_iter().zip(&cuts))
                .map(|((shape, finish), cuts)| {
                    guarded("shape", || Ok(remains(shape, finish, cuts)))
                })
                .collect();
            for (((shape, finish), cuts), surface) in batch.iter().zip(cuts).zip(surfaces) {
                let first = mesh.triangles.len();
                let located = |error: Diagnostic| {
                    error
                        .with_values(finish.values.as_deref())
                        .at(Place::line(&model.file, finish.id.line))
                };
                let surface =
                    surface.unwrap_or_else(|_| Err(crate::solid::too_thin())).map_err(located)?;
                paint(mesh, &surface, finish, |cut| &cuts[cut].finish);
                if matches!(shape.flat_axis(), Some(0 | 2))
                    && finish.coats.side.mapping == Mapping::Fit
                {
                    add_back(mesh, first, context);
                }
                mesh.flights.extend(shape.flight(finish).filter(|_| finish.solid));
                cut_shapes.extend((!cuts.is_empty()).then_some(first..mesh.triangles.len()));
                let made = (mesh.triangles.len() - first) as u64;
                context.spend(made.saturating_sub(shape.fewest_triangles())).map_err(located)?;
            }
        }
        let before = mesh.primitive_count();
        close_seams(mesh, &cut_shapes);
        context.spend(mesh.primitive_count() - before)
    }
}

/// Gives the triangles of an upright sheet a back of their own, so that its picture reads rightly from both sides.
fn add_back(mesh: &mut Mesh, first: usize, context: &mut Context) {
    for index in first..mesh.triangles.len() {
        let ([a, b, c], tag) = (mesh.triangles.corners[index], mesh.triangles.tags[index]);
        let part = mesh.part(tag).clone();
        let part = mesh.add(Part { material: context.one_sided(part.material), ..part });
        let back = [a, c, b].map(|corner| {
            let front = mesh.vertex(corner);
            let (uv, normal) = (front.uv.map(|[s, t]| [1.0 - s, t]), None);
            mesh.add_vertex(&Vertex { uv, normal, ..front })
        });
        mesh.triangles.tags[index] = Tag { part, ..tag };
        mesh.triangles.push(back, Tag { part, ..tag });
    }
}

/// Whether a box holds part of the curved side of a cylinder or a sphere, as a window would. One
/// that holds all its plan is a room that it stands in.
fn goes_through_side(cut: &Bounds, shape: &Shape) -> bool {
    let round = &shape.bounds;
    let scaled = |point: Vec3| (point - round.centre()).div_element_wise(round.size() / 2.0);
    let mut seen = Bounds { min: scaled(cut.min), max: scaled(cut.max) };
    match shape.form {
        Form::Cylinder(1) => (seen.min.y, seen.max.y) = (0.0, 0.0),
        Form::Sphere => {}
        _ => return false,
    }
    let holds_plan = [0, 2]
        .iter()
        .all(|&axis| cut.min[axis] <= round.min[axis] && round.max[axis] <= cut.max[axis]);
    cut.intersection(*round).has_volume()
        && !holds_plan
        && seen.distance_to(ZERO) < 1.0
        && seen.farthest_from(ZERO) > 1.0
}
