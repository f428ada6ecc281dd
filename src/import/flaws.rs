//! Small flaws, each of which costs only the part that has it, and one warning for a file.

use crate::base::diagnostic::{Diagnostic, counts};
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
    pub fn warning(self, lost: [u64; 3]) -> Diagnostic {
        let (code, reason, face) = match self {
            Self::NotANumber => ("bad-vertex", "a vertex that is not a finite number", "triangle"),
            Self::TooFewCorners => ("bad-face", "fewer than three corners", "face"),
        };
        let kinds = counts(lost.into_iter().zip([face, "line", "point"]));
        Diagnostic::warning(code, format!("left out: {} with {reason}", kinds.join(" and ")))
            .advise("the rest of the model is drawn")
    }
}
