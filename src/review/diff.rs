//! What has been added, removed and changed between two versions of a world.

use super::catalog::Catalog;
use super::congruence::{Likeness, likeness};
use super::differences::{self, Difference};
use super::entry::{Entry, SHAPE};
use super::pairing;
use crate::base::diagnostic::{Diagnostic, Place, printable, those_that_apply};
use crate::base::geometry::{Bounds, rounded};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Added,
    Removed,
    Changed,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Added, Self::Removed, Self::Changed];

    pub fn name(self) -> &'static str {
        ["added", "removed", "changed"][self as usize]
    }

    pub fn color_name(self) -> &'static str {
        ["green", "red", "violet"][self as usize]
    }

    /// In sRGB. Yellow is the custom for a change, but it would pass for timber.
    pub fn color(self) -> [u8; 3] {
        [[0, 190, 110], [230, 30, 50], [170, 50, 255]][self as usize]
    }
}

pub struct Change {
    pub verdict: Verdict,
    /// In the old catalog if it was removed, and else in the new one.
    pub entry: u32,
    /// How far its middle has gone, if it has moved. That is 0 for one that has only turned.
    pub moved: Option<f64>,
    pub has_new_shape: bool,
    pub differences: Vec<Difference>,
}

impl Change {
    pub fn what(&self) -> Vec<&'static str> {
        let properties = !self.differences.is_empty();
        those_that_apply(&[
            ("moved", self.moved.is_some()),
            ("shape", self.has_new_shape),
            ("properties", properties),
        ])
    }

    /// One line for each thing that is different.
    pub fn in_words(&self, unit: &str) -> Vec<String> {
        let moved = self.moved.map(|distance| match rounded(distance, 3) {
            0.0 => "turned".into(),
            distance => format!("moved {distance} {unit}"),
        });
        let said = self.differences.iter().map(|Difference { name, old, new }| {
            let [old, new] = [old, new].map(|side| side.as_deref().unwrap_or("(none)"));
            format!("{name}: {old} -> {new}")
        });
        moved
            .into_iter()
            .chain(self.has_new_shape.then(|| "new shape".into()))
            .chain(said)
            .collect()
    }
}

pub struct Diff {
    pub old: Arc<Catalog>,
    pub new: Arc<Catalog>,
    /// What was added comes first, then what was removed, and then what has changed.
    pub changes: Vec<Change>,
    /// These say what could not be compared.
    pub messages: Vec<Diagnostic>,
}

impl Diff {
    pub fn between(old: Arc<Catalog>, new: Arc<Catalog>) -> Self {
        let became = pairing::counterparts(&old, &new);
        let mut was = vec![None; new.entries.len()];
        became
            .iter()
            .zip(0..)
            .for_each(|(now, then)| _ = now.map(|now| was[now as usize] = Some(then)));
        let unpaired = |verdict, others: &[Option<u32>]| -> Vec<Change> {
            let entries = (0..).zip(others).filter(|it| it.1.is_none()).map(|it| it.0);
            let change = |entry| Change {
                verdict,
                entry,
                moved: None,
                has_new_shape: false,
                differences: Vec::new(),
            };
            entries.map(change).collect()
        };
        let mut changes = unpaired(Verdict::Added, &was);
        changes.extend(unpaired(Verdict::Removed, &became));
        let pairs: Vec<_> =
            was.iter().zip(0..).filter_map(|(then, now)| Some([(*then)?, now])).collect();
        changes.par_extend(pairs.par_iter().filter_map(|&pair| compare(&old, &new, pair, &became)));
        let is_half_known = |&[then, now]: &[u32; 2]| {
            old.entry(then).properties.is_some() != new.entry(now).properties.is_some()
        };
        let doubt = pairs.iter().any(is_half_known).then(|| {
            let problem = "only one of the two versions has properties, so those were not compared";
            Diagnostic::warning("no-properties", problem).at(Place::file(new.world().path()))
        });
        let has_shapes = |catalog: &Catalog| catalog.entries.iter().any(|it| it.class == SHAPE);
        let mixed = (has_shapes(&old) != has_shapes(&new)
            && old.world().imports.is_empty() != new.world().imports.is_empty())
        .then(|| {
            let problem =
                "a model does not keep the shapes of a text world apart, so they count as changes";
            Diagnostic::warning("mixed-formats", problem)
                .advise("compare two text worlds, or convert both")
        });
        Self { old, new, changes, messages: doubt.into_iter().chain(mixed).collect() }
    }

    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.verdict == verdict)
    }

    pub fn subject(&self, change: &Change) -> (&Catalog, &Entry) {
        let catalog = if change.verdict == Verdict::Removed { &self.old } else { &self.new };
        (catalog, catalog.entry(change.entry))
    }

    pub fn title(&self) -> String {
        let file = self.old.world().path().file_name().unwrap_or_default();
        format!("Since {}", printable(&file.to_string_lossy()))
    }

    /// Such as `2 added`.
    pub fn tally(&self, verdict: Verdict) -> String {
        format!("{} {}", self.with(verdict).count(), verdict.name())
    }
}

fn compare(
    old: &Catalog,
    new: &Catalog,
    [then, now]: [u32; 2],
    became: &[Option<u32>],
) -> Option<Change> {
    let (before, after, tolerance) = (old.entry(then), new.entry(now), pairing::tolerance(new));
    let corners = [before.corners(old.world()), after.corners(new.world())];
    let likeness = likeness(corners[0].clone(), corners[1].clone(), tolerance);
    let moved = (likeness != Likeness::Same)
        .then(|| corners.map(|it| Bounds::around(it.flatten())))
        .and_then(|[from, to]| {
            // A thing that has only grown keeps one end of each axis, or spreads both ways.
            let has_shifted = |axis: usize| {
                let ends = [to.min[axis] - from.min[axis], to.max[axis] - from.max[axis]];
                ends.iter().all(|&it| it > tolerance) || ends.iter().all(|&it| it < -tolerance)
            };
            let has_moved = likeness == Likeness::Moved
                || !from.is_empty() && !to.is_empty() && (0..3).any(has_shifted);
            has_moved.then(|| (to.centre() - from.centre()).magnitude())
        });
    let mut differences = differences::between([(old, before), (new, after)]);
    let [from, to] =
        [(old, before), (new, after)].map(|(catalog, entry)| catalog.declared_storey(entry));
    if from.map(|it| became[it as usize]).zip(to).is_some_and(|(kept, to)| kept != Some(to)) {
        let [old, new] =
            [old.storey_of(before), new.storey_of(after)].map(|it| it.map(String::from));
        differences.extend((old != new).then(|| Difference { name: "storey".into(), old, new }));
    }
    let change = Change {
        verdict: Verdict::Changed,
        entry: now,
        moved,
        has_new_shape: likeness == Likeness::Different,
        differences,
    };
    (!change.what().is_empty()).then_some(change)
}
