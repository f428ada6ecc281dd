//! Shows a daylight study on the floor, with its legend.

use super::job::Job;
use super::overlay::Panel;
use super::theme::AMBER;
use super::update::{Mailbox, Update};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::plane::{at_height, in_plan};
use crate::daylight::{Assumptions, Measure, Reading, SPACING, Study};
use crate::scene::Tint;
use crate::settings::{Settings, Style};
use crate::walk::Walk;
use crate::world::{When, metre};
use cgmath::InnerSpace;
use egui::{Align2, Color32};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// In metres. The colours lie this far above the floor, and over any rug.
const LIFT: f64 = 0.025;
/// The squares are drawn this much smaller than they are, so that the floor shows between them.
const SHRINK: f64 = 0.1;

#[derive(Default)]
pub struct Daylight {
    shown: Option<Measure>,
    study: Option<Study>,
    tints: Vec<Tint>,
    job: Job<Result<Study>>,
    /// What the study was last asked for with, and the version of what was hidden then.
    asked: Option<(Assumptions, u64)>,
    /// A study stops when nothing else holds its percentage.
    percent: Arc<AtomicU32>,
}

impl Daylight {
    /// Steps from nothing to the factor, to the sun if there is a site, and back.
    pub fn step(&mut self, walk: &Walk) {
        let has_site = walk.scene.world.environment.site.position.is_some();
        self.shown = match self.shown {
            None => Some(Measure::Factor),
            Some(measure) => (measure == Measure::Factor && has_site).then_some(Measure::Sun),
        };
        if self.shown.is_none() && self.job.is_pending() {
            self.outdate();
        }
        self.paint(walk);
    }

    /// Forgets the study, so that no old figure is shown.
    pub fn outdate(&mut self) {
        self.job.cancel();
        (self.study, self.tints, self.asked, self.percent) = Default::default();
    }

    /// Takes a study that is done, and asks for one if that is out of date. Returns what a new study has to say.
    pub fn refresh(
        &mut self,
        walk: &Walk,
        style: &Style,
        settings: &Settings,
        window: &Mailbox,
    ) -> Option<Vec<Diagnostic>> {
        self.shown?;
        let (site, day) =
            (walk.scene.world.environment.site.clone(), style.date().unwrap_or(When::USUAL).day);
        let assumptions =
            Assumptions { surfaces: settings.daylight, site, day, metre: metre(walk.eye_height()) };
        let wanted = Some((assumptions.clone(), walk.scene.state.hidden_version));
        if self.asked != wanted {
            self.outdate();
            self.asked = wanted;
            let (walk, percent, redraw) =
                (walk.clone(), Arc::downgrade(&self.percent), window.clone());
            self.job.start(window, move || {
                Study::of(&walk.building, &walk.scene, assumptions, &|share| {
                    let (Some(percent), now) = (percent.upgrade(), (100.0 * share) as u32) else {
                        return ControlFlow::Break(());
                    };
                    if percent.fetch_max(now, Ordering::Relaxed) < now {
                        redraw.send(Update::Ready);
                    }
                    ControlFlow::Continue(())
                })
            });
        }
        match self.job.answer()? {
            Ok(study) => {
                let said = self.study.insert(study).diagnostics.clone();
                self.paint(walk);
                Some(said).filter(|said| !said.is_empty())
            }
            Err(error) => {
                (self.shown, self.asked) = (None, None);
                Some(vec![error.into_warning()])
            }
        }
    }

    fn paint(&mut self, walk: &Walk) {
        let bands = self
            .shown
            .zip(self.study.as_ref())
            .map(|(measure, study)| measure.bands(study, |_, _| true));
        let lift = LIFT * metre(walk.eye_height());
        let tints = bands.into_iter().flatten().map(|band| {
            let triangles = band.squares.iter().flat_map(|(square, floor)| {
                let corner =
                    |at: usize| square[at] + (square[(at + 2) % 4] - square[at]) * SHRINK / 2.0;
                [[0, 1, 2], [0, 2, 3]]
                    .map(|half| half.map(|at| at_height(corner(at), floor + lift)))
            });
            Tint { color: band.color, triangles: triangles.collect() }
        });
        self.tints = tints.collect();
    }

    pub fn tints(&self) -> &[Tint] {
        &self.tints
    }

    pub fn panel(&self, walk: &Walk) -> Option<Panel> {
        let measure = self.shown?;
        let Some(study) = &self.study else {
            let text = format!("Measuring daylight: {}%", self.percent.load(Ordering::Relaxed));
            return Some(Panel::text(Align2::LEFT_BOTTOM, text));
        };
        let (feet, key) = (walk.body().feet, measure.key());
        let readings = study.rooms.iter().flat_map(|room| &room.readings);
        let readings = readings.filter(|it| (it.floor - feet.y).abs() < walk.eye_height() / 2.0);
        let distance = |reading: &&Reading| (in_plan(reading.at) - in_plan(feet)).magnitude();
        let nearest = readings.min_by_key(|it| distance(it).to_bits());
        let here = nearest
            .filter(|it| distance(it) < SPACING * metre(walk.eye_height()))
            .and_then(|it| measure.of(it));
        let here = here.map(|value| format!(": {value:.1}{} here", measure.unit()));
        let rows = key.iter().rev().map(|(_, range)| ["██".into(), range.clone()]);
        let panel = Panel {
            label_colors: key
                .iter()
                .rev()
                .map(|&([r, g, b], _)| Color32::from_rgb(r, g, b))
                .collect(),
            footer: Some(study.assumptions.in_brief(measure == Measure::Sun)),
            ..Panel::table(Align2::LEFT_BOTTOM, rows)
        };
        Some(panel.titled(format!("{}{}", measure.title(), here.unwrap_or_default()), AMBER))
    }
}
