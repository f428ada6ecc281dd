//! The colours with which a picture shows what has changed.

use super::diff::{Diff, Verdict};
use crate::scene::{Highlight, Tint};

pub struct Coloring {
    pub highlights: Vec<Highlight>,
    /// What has been removed, where it stood.
    pub ghost: Tint,
}

impl Coloring {
    pub fn of(diff: &Diff) -> Self {
        let highlight = |verdict: Verdict| {
            // An assembly has no faces but those of its parts.
            let entries =
                diff.with(verdict).flat_map(|change| match diff.new.entry(change.entry) {
                    entry if entry.is_drawn() || verdict == Verdict::Added => {
                        change.entry..change.entry + 1
                    }
                    entry => change.entry..entry.end,
                });
            Highlight { color: verdict.color(), selections: diff.new.selections(entries).into() }
        };
        let removed = diff.with(Verdict::Removed).map(|change| diff.old.entry(change.entry));
        let triangles =
            removed.filter(|it| it.is_drawn()).flat_map(|it| it.corners(diff.old.world()));
        Self {
            highlights: [Verdict::Added, Verdict::Changed].map(highlight).into(),
            ghost: Tint {
                color: Verdict::Removed.color(),
                triangles: triangles.filter(|[_, b, c]| b != c).collect(),
            },
        }
    }
}
