//! Marks on a plan what has been added, removed and changed.

use super::findings::{Findings, Layers, Legend};
use super::sheet::{Label, Paint};
use super::slice::{self, closed};
use super::subject::Subject;
use crate::base::figure::convex_hull;
use crate::base::plane::Point;
use crate::review::{Change, Diff, Verdict};

/// In shares of the lettering's size.
const OUTLINE: f64 = 0.12;
/// In eye heights. A plan marks what reaches from this far below its floor, up to the next storey.
const UNDER_THE_FLOOR: f64 = 0.05;

impl Diff {
    /// The figures that the plane cuts from a change, and the lines around it, if it belongs on this sheet.
    fn outline(&self, change: &Change, subject: &Subject, h: f64) -> Option<[Vec<Vec<Point>>; 2]> {
        let ((catalog, entry), plane) = (self.subject(change), subject.plane);
        let corners = entry.corners(catalog.world());
        let segments: Vec<_> = corners.clone().filter_map(|it| plane.crossing(it)).collect();
        let cut = slice::figures(&segments, h).concat();
        if !cut.is_empty() {
            let lines = cut.iter().map(|ring| closed(ring)).collect();
            return Some([if entry.is_drawn() { cut } else { Vec::new() }, lines]);
        }
        let margin = UNDER_THE_FLOOR * h;
        let above = subject
            .storeys
            .iter()
            .find(|&&level| level > plane.value)
            .map_or(f64::INFINITY, |it| it - margin);
        let is_here = match plane.is_level() {
            true => {
                entry.bounds.min.y < above
                    && entry.bounds.max.y
                        > subject.floor + if entry.bounds.size().y > h { margin } else { -margin }
            }
            false => [entry.bounds.min, entry.bounds.max].iter().any(|&it| plane.view(it).z > 0.0),
        };
        let hull = is_here.then(|| {
            convex_hull(corners.flatten().map(|it| plane.view(it).truncate()).collect())
        })?;
        (!hull.is_empty()).then(|| [Vec::new(), vec![closed(&hull)]])
    }
}

impl Findings for Diff {
    fn floor(&self, _: &Subject, _: f64) -> Layers {
        Layers::new()
    }

    fn marks(&self, subject: &Subject, h: f64, letters: f64) -> (Layers, Vec<Label>) {
        let layers =
            [Verdict::Removed, Verdict::Changed, Verdict::Added].into_iter().flat_map(|verdict| {
                let outlines =
                    self.with(verdict).filter_map(|change| self.outline(change, subject, h));
                let (cuts, lines): (Vec<_>, Vec<_>) =
                    outlines.map(|[cut, lines]| (cut, lines)).unzip();
                [
                    (verdict.name(), cuts.concat(), Paint::Fill(verdict.color())),
                    (
                        verdict.name(),
                        lines.concat(),
                        Paint::Stroke(verdict.color(), OUTLINE * letters),
                    ),
                ]
            });
        (layers.collect(), Vec::new())
    }

    fn is_missed(&self, _: usize) -> bool {
        false
    }

    fn legend(&self, _: &dyn Fn(&str) -> bool) -> Legend {
        let key = Verdict::ALL.map(|it| (it.color(), it.name().into())).into();
        Legend { title: Some(self.title()), key, ..Legend::default() }
    }
}
