//! Gathers the warnings of the lints: one for a line, however often that is placed.

use crate::base::diagnostic::{Diagnostic, Report};
use crate::world::{Face, World};
use std::collections::HashSet;
use std::path::Path;

pub struct Findings<'a> {
    world: &'a World,
    pub report: Report,
    places: HashSet<(&'static str, &'a Path, u32)>,
}

impl<'a> Findings<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, report: Report::default(), places: HashSet::new() }
    }

    /// Adds a warning unless its line has one of this kind. Returns false once there are enough of the kind.
    pub fn add(&mut self, warning: Diagnostic, node: u32, line: u32) -> bool {
        let (world, code) = (self.world, warning.code);
        if self.places.insert((code, &world.node(node).content().file, line)) {
            return self.add_always(warning, node, line);
        }
        !self.report.has_enough(code)
    }

    /// Adds a warning as `add` does, even to a line that has one.
    pub fn add_always(&mut self, warning: Diagnostic, node: u32, line: u32) -> bool {
        let (code, placed_by) = (warning.code, self.world.placed_by(node));
        self.report.add(Diagnostic { placed_by, ..warning }.at(self.world.place(node, line)));
        !self.report.has_enough(code)
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        crate::files::source::quote(&mut self.report.diagnostics);
        self.report.diagnostics
    }

    pub fn add_at(&mut self, warning: Diagnostic, face: Face) -> bool {
        let warning = warning.with_values(self.world.values_of(face).as_deref());
        self.add(warning, face.node, face.tag.line)
    }

    pub fn has(&self, code: &'static str, face: Face) -> bool {
        self.places.contains(&(code, &*self.world.node(face.node).content().file, face.tag.line))
    }
}
