//! Gathers vertex lines into polygons, and finds where the count went wrong when some are left over.

use crate::base::diagnostic::{Diagnostic, Place, Result};
use std::path::Path;

const ADD_QUADS: &str = "if these are four-sided faces, add a line `QUADS` above them";

/// Vertex lines with no blank line, comment or statement among them.
#[derive(Clone, Copy)]
struct Group {
    line: u32,
    size: usize,
}

#[derive(Default)]
pub struct Groups {
    corners: [u32; 4],
    waiting: usize,
    first_line: u32,
    current: Option<Group>,
    first_broken: Option<Group>,
    first_four: Option<Group>,
    other_sizes_seen: bool,
}

impl Groups {
    /// The polygon that this vertex completes, and its first line.
    #[inline]
    pub fn add(&mut self, vertex: u32, line: u32, corners: usize) -> Option<(&[u32], u32)> {
        self.current.get_or_insert(Group { line, size: 0 }).size += 1;
        if self.waiting == 0 {
            self.first_line = line;
        }
        self.corners[self.waiting] = vertex;
        self.waiting += 1;
        (self.waiting == corners).then(|| {
            self.waiting = 0;
            (&self.corners[..corners], self.first_line)
        })
    }

    pub fn end_group(&mut self, corners: usize) {
        let Some(group) = self.current.take() else { return };
        if !group.size.is_multiple_of(corners) {
            self.first_broken.get_or_insert(group);
        }
        match group.size {
            4 => _ = self.first_four.get_or_insert(group),
            _ => self.other_sizes_seen = true,
        }
    }

    /// At a statement or the end of the file, no polygon may be unfinished.
    pub fn end_run(&mut self, file: &Path, corners: usize) -> Result<()> {
        self.end_group(corners);
        let (waiting, broken) = (std::mem::take(&mut self.waiting), self.first_broken.take());
        let Some(Group { line, size }) = broken.filter(|_| waiting > 0) else { return Ok(()) };
        let shape = ["line", "triangle", "quad"][corners - 2];
        let vertices = if size == 1 { "vertex" } else { "vertices" };
        let problem = format!(
            "vertices are left over: this group has {size} {vertices}, and a {shape} takes {corners}"
        );
        let error = Diagnostic::error("leftover-vertices", problem)
            .advise("look for a missing or doubled line here, or a file that was cut short")
            .at(Place::line(file, line));
        Err(if corners == 3 && self.first_four.is_some() { error.advise(ADD_QUADS) } else { error })
    }

    /// Three quads would pass for four triangles.
    pub fn refuse_undeclared_quads(&self, file: &Path) -> Result<()> {
        match self.first_four.filter(|_| !self.other_sizes_seen) {
            None => Ok(()),
            Some(group) => {
                Err(Diagnostic::error("undeclared-quads", "every group has four vertices")
                    .advise(ADD_QUADS)
                    .advise("if they are triangles after all, add `TRIANGLES`")
                    .at(Place::line(file, group.line)))
            }
        }
    }
}
