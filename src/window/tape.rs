//! The measurements that have been taken, and the one that is under way.

use super::marks::Dimension;
use super::panels::length;
use super::theme::{AMBER, BLUE};
use crate::base::camera::Pose;
use crate::base::geometry::Vec3;
use crate::scene::Hit;
use crate::scene::measure::{Mark, Snap, locked};
use crate::walk::Walk;
use cgmath::InnerSpace;

struct Measurement {
    marks: [Mark; 2],
    is_locked: bool,
}

impl Measurement {
    /// A measurement that is locked to an axis also has a line from its end to the mark that gave it.
    fn dimensions(&self, unit: &str) -> Vec<Dimension> {
        let [from, to] = self.marks.each_ref().map(|mark| mark.point);
        let (end, axis) = if self.is_locked { locked(from, to) } else { (to, 3) };
        let along = ["x ", "y ", "z ", ""][axis];
        let text =
            (end != from).then(|| format!("{along}{} {unit}", length((end - from).magnitude())));
        vec![
            Dimension { ends: [end, to], text: None, color: BLUE },
            Dimension { ends: [from, end], text, color: AMBER },
        ]
    }
}

#[derive(Default)]
pub struct Tape {
    /// The first mark, and the surface straight out from it.
    anchor: Option<(Mark, Option<Vec3>)>,
    pub is_locked: bool,
    finished: Vec<Measurement>,
    /// The measurements of the note that was opened last.
    pub noted: Vec<[Vec3; 2]>,
}

impl Tape {
    pub fn aimed(&self, walk: &Walk, sight: &Pose) -> Option<Mark> {
        let first = self.anchor.as_ref().map(|(mark, _)| mark);
        Mark::aimed(&walk.scene, sight, first, walk.eye_height())
    }

    /// Returns the length, if this is the second mark.
    pub fn mark(&mut self, mark: Mark, aim: Option<Hit>, walk: &Walk) -> Option<String> {
        let Some((first, _)) = self.anchor.take() else {
            let hit = aim.filter(|_| mark.snap == Snap::Surface);
            self.anchor =
                Some((mark, hit.and_then(|hit| walk.scene.opposite(&hit)).map(|far| far.point)));
            return None;
        };
        let measurement =
            self.finished.push_mut(Measurement { marks: [first, mark], is_locked: self.is_locked });
        measurement.dimensions(walk.unit()).pop()?.text
    }

    pub fn is_measuring(&self) -> bool {
        self.anchor.is_some()
    }

    /// Drops the measurement that is under way.
    pub fn let_go(&mut self) {
        self.anchor = None;
    }

    /// Drops the measurements whose surfaces have changed, and returns how many there were.
    pub fn check(&mut self, walk: &Walk) -> usize {
        let holds = |mark: &Mark| mark.holds_in(&walk.scene, walk.eye_height());
        self.anchor.take_if(|(mark, _)| !holds(mark));
        self.anchor.iter_mut().for_each(|(_, opposite)| *opposite = None);
        self.finished.extract_if(.., |measurement| !measurement.marks.iter().all(holds)).count()
    }

    /// The ends of every measurement that is whole.
    pub fn lines(&self) -> Vec<[Vec3; 2]> {
        let own = self.finished.iter().filter_map(|it| Some(it.dimensions("").pop()?.ends));
        own.chain(self.noted.iter().copied()).collect()
    }

    pub fn dimensions(&self, aimed: Option<&Mark>, unit: &str) -> Vec<Dimension> {
        let mut all: Vec<_> =
            self.finished.iter().flat_map(|measurement| measurement.dimensions(unit)).collect();
        let noted = self.noted.iter().map(|&ends @ [from, to]| Dimension {
            ends,
            text: Some(format!("{} {unit}", length((to - from).magnitude()))),
            color: AMBER,
        });
        all.extend(noted);
        if let Some((first, opposite)) = &self.anchor {
            all.extend(opposite.map(|to| {
                let text = Some(format!("clear {} {unit}", length((to - first.point).magnitude())));
                Dimension { ends: [first.point, to], text, color: BLUE }
            }));
            let marks = [first.clone(), aimed.unwrap_or(first).clone()];
            all.extend(Measurement { marks, is_locked: self.is_locked }.dimensions(unit));
        }
        all
    }
}
