//! Small flaws, each of which costs only the part that has it, and one warning for a file.

use super::Context;
use crate::base::diagnostic::{Diagnostic, Place, counted};
use std::borrow::Borrow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flaw {
    NotANumber,
    TooFewCorners,
}

/// How many faces, lines and points each file has lost to each flaw.
pub type Losses = HashMap<(Arc<Path>, Flaw), [u64; 3]>;

impl Flaw {
    fn warning(self, lost: [u64; 3]) -> Diagnostic {
        let (code, reason, face) = match self {
            Self::NotANumber => ("bad-vertex", "a vertex that is not a finite number", "triangle"),
            Self::TooFewCorners => ("bad-face", "fewer than three corners", "face"),
        };
        let kinds = lost.into_iter().zip([face, "line", "point"]).filter(|&(count, _)| count > 0);
        let kinds: Vec<_> = kinds.map(|(count, noun)| counted(count, noun)).collect();
        Diagnostic::warning(code, format!("left out: {} with {reason}", kinds.join(" and ")))
            .advise("the rest of the model is drawn")
    }
}

impl Context<'_> {
    /// Adds to the file's one warning about this flaw, which stays at the first place given.
    pub fn count_flaw(&mut self, flaw: Flaw, lost: [u64; 3], file: &Arc<Path>, line: u32) {
        let total = self.losses.entry((file.clone(), flaw)).or_default();
        total.iter_mut().zip(lost).for_each(|(total, more)| *total += more);
        let warning = flaw.warning(*total);
        let earlier = self.report.diagnostics.iter_mut().find(|said| {
            said.code == warning.code && said.place.as_ref().is_some_and(|at| at.file == *file)
        });
        match earlier {
            Some(earlier) => earlier.problem = warning.problem,
            None => self.say(warning.at(Place::line(file, line))),
        }
    }

    /// For a file whose header counts fewer things than it holds.
    pub fn warn_of_undercount(&mut self, count: u64, held: u64, noun: &str, file: &Path) {
        let problem = format!("the count is {count}, but the file has {}", counted(held, noun));
        let warning = Diagnostic::warning("count-mismatch", problem);
        self.say(warning.advise("all of them are drawn").at(Place::file(file)));
    }

    /// For the features of a model that are not drawn.
    pub fn warn_of_left_out(&mut self, features: &[impl Borrow<str>], file: &Path) {
        if !features.is_empty() {
            let warning =
                Diagnostic::warning("left-out", format!("left out: {}", features.join(", ")));
            self.say(
                warning
                    .advise("the model is drawn without them, in its rest pose")
                    .at(Place::file(file)),
            );
        }
    }

    /// Whether a face has too few corners to draw, in which case it is counted.
    #[inline]
    pub fn skips_face(&mut self, corners: usize, file: &Arc<Path>, line: u32) -> bool {
        if corners < 3 {
            self.count_flaw(Flaw::TooFewCorners, [1, 0, 0], file, line);
        }
        corners < 3
    }
}
