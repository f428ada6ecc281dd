//! Matches the cuts of an object or file with its shapes.

use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::Bounds;
use crate::base::tree::{Extent, Tree};
use crate::import::Context;
use crate::import::model::Model;
use crate::solid::{Finish, Form, add_shape};
use crate::world::ShapeId;
use std::collections::BTreeSet;

/// The shapes of one object or file. They wait for its end, since a later cut changes a box.
#[derive(Default)]
pub struct Shapes {
    pub shapes: Vec<(Form, Bounds, Finish)>,
    pub cuts: Vec<(Bounds, Finish)>,
}

impl Shapes {
    pub fn next_id(&self, line: u32) -> ShapeId {
        ShapeId { number: (self.shapes.len() + self.cuts.len()) as u32, line }
    }

    pub fn build(self, model: &mut Model, context: &mut Context) -> Result<()> {
        let cut_tree =
            Tree::build(self.cuts.len(), |cut| Extent::holding(self.cuts[cut as usize].0));
        let mut idle: BTreeSet<ShapeId> = self.cuts.iter().map(|(_, cut)| cut.id).collect();
        for &(form, bounds, finish) in &self.shapes {
            let mut cuts = Vec::new();
            if form == Form::Box {
                cut_tree
                    .near(&Extent::holding(bounds), &mut |cut| cuts.push(self.cuts[cut as usize]));
                cuts.retain(|(cut, later)| later.id > finish.id && cut.touches(&bounds));
                cuts.sort_by_key(|(_, later)| later.id);
                cuts.iter().for_each(|(_, cut)| _ = idle.remove(&cut.id));
            }
            let before = model.mesh.primitive_count() + form.fewest_triangles();
            add_shape(&mut model.mesh, form, bounds, finish, cuts)
                .and_then(|()| context.spend(model.mesh.primitive_count().saturating_sub(before)))
                .map_err(|error: Diagnostic| error.at(Place::line(&model.file, finish.id.line)))?;
        }
        context.idle_statements.extend(idle.into_iter().map(|ShapeId { line, .. }| {
            Diagnostic::warning("unused-cut", "this cut touches no box")
                .advise("a `CUT` reaches only the `BOX` lines above it, in the same object or file")
                .at(Place::line(&model.file, line))
        }));
        Ok(())
    }
}
