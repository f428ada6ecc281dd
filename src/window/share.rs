//! Makes a web page or a plan of what the window shows, while the window goes on.

use super::job::Job;
use super::update::{Mailbox, Update};
use super::visit::Visit;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::files::output::{self, Existing};
use crate::files::source::Sources;
use crate::plan::{self, Cut, Extras, Layout, Paper, Subject};
use crate::render::Renderer;
use crate::render::context::OpenGl;
use crate::review::Diff;
use crate::settings::{Settings, Style};
use crate::tour::Tour;
use crate::tour::page::Draft;
use crate::walk::Walk;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Copy, PartialEq)]
pub enum Shared {
    Page,
    Plan,
    Picture,
}

/// The file, and what it had to leave out.
pub type Saved = (PathBuf, Vec<Diagnostic>);

enum Stage {
    Baking(Job<Result<Draft>>),
    /// OpenGL belongs to the window's thread, which draws one room for each frame.
    Drawing(Box<(Draft, Renderer)>),
    Saving(Job<Result<Saved>>),
}

/// How far a stage has come. It wakes the window for each new percent.
#[derive(Clone)]
struct Meter(Arc<AtomicU32>, Mailbox);

impl Meter {
    fn set(&self, share: f64) {
        let percent = (100.0 * share) as u32;
        if self.0.swap(percent, Ordering::Relaxed) != percent {
            self.1.send(Update::Worked);
        }
    }
}

pub struct Sharing {
    stage: Stage,
    doing: &'static str,
    meter: Meter,
    settings: Settings,
    sources: Sources,
    warnings: Vec<Diagnostic>,
}

fn started<T: Send + 'static>(
    window: &Mailbox,
    work: impl FnOnce() -> T + Send + 'static,
) -> Job<T> {
    let mut job = Job::default();
    job.start(window, work);
    job
}

/// A free name in the working folder, such as `house-001.html`.
fn fresh_path(world: &Path, ending: &str, sources: &Sources) -> PathBuf {
    let stem = world.file_stem().unwrap_or_default().to_string_lossy();
    output::first_free(sources, |number| format!("{stem}-{number:03}.{ending}").into())
}

impl Sharing {
    pub fn page(
        visit: &Visit,
        style: Style,
        (settings, sources): (&Settings, &Sources),
        window: &Mailbox,
    ) -> Result<Self> {
        let mut walk = visit.walk.clone();
        walk.scene.state.rewind();
        let (warnings, meter) =
            (Vec::from_iter(Draft::check(&walk, &style)?), Meter(Arc::default(), window.clone()));
        let progress = meter.clone();
        let job = started(window, move || {
            let tour = Tour::of(&walk, limits::STOPS as usize);
            Draft::bake(tour, walk, style, &|share| progress.set(share))
        });
        Ok(Self {
            stage: Stage::Baking(job),
            doing: "Baking the light",
            meter,
            settings: settings.clone(),
            sources: sources.clone(),
            warnings,
        })
    }

    pub fn plan(
        visit: &Visit,
        (settings, sources): (&Settings, &Sources),
        window: &Mailbox,
    ) -> Self {
        let meter = Meter(Arc::default(), window.clone());
        let diff = visit.changes.diff().filter(|_| !visit.changes.is_plain).cloned();
        let (walk, progress, files) = (visit.walk.clone(), meter.clone(), sources.clone());
        let job = started(window, move || save_plan(&walk, diff.as_deref(), &progress, &files));
        Self {
            stage: Stage::Saving(job),
            doing: "Drawing the plans",
            meter,
            settings: settings.clone(),
            sources: sources.clone(),
            warnings: Vec::new(),
        }
    }

    pub fn progress(&self) -> (&'static str, f32) {
        (self.doing, self.meter.0.load(Ordering::Relaxed) as f32 / 100.0)
    }

    /// Does the window's part of the work. Returns the file once it is saved.
    pub fn advance(&mut self, gl: &OpenGl) -> Result<Option<Saved>> {
        let window = self.meter.1.clone();
        match &mut self.stage {
            Stage::Baking(job) => {
                let Some(draft) = job.answer().transpose()? else { return Ok(None) };
                (self.stage, self.doing) =
                    (Stage::Drawing(Box::new((draft, Renderer::new(gl)?))), "Drawing the rooms");
                self.meter.set(0.0);
            }
            Stage::Drawing(both) => match both.0.draw_next(&mut both.1)? {
                Some(share) => self.meter.set(share),
                None => self.write_page(&window),
            },
            Stage::Saving(job) => {
                let saved = job.answer().transpose()?;
                return Ok(saved.map(|(path, said)| {
                    (path, [std::mem::take(&mut self.warnings), said].concat())
                }));
            }
        }
        window.send(Update::Worked);
        Ok(None)
    }

    fn write_page(&mut self, window: &Mailbox) {
        let Stage::Drawing(both) =
            std::mem::replace(&mut self.stage, Stage::Saving(Job::default()))
        else {
            return;
        };
        let (draft, settings, sources) = (both.0, self.settings.clone(), self.sources.clone());
        self.doing = "Writing the page";
        self.stage = Stage::Saving(started(window, move || {
            let path = fresh_path(draft.world_path(), "html", &sources);
            let (html, said) = draft.html(&settings, None, &path)?;
            output::save(&path, &sources, Existing::Keep, html.as_bytes())?;
            Ok((path, said))
        }));
    }
}

/// Every storey, on A3 sheets to one scale.
fn save_plan(
    walk: &Walk,
    diff: Option<&Diff>,
    progress: &Meter,
    sources: &Sources,
) -> Result<Saved> {
    let storeys = 0..walk.building.storeys().len().max(1);
    let mut subjects =
        storeys.map(|it| Subject::of(walk, Cut::Storey(it))).collect::<Result<Vec<_>>>()?;
    plan::square_up(walk, &mut subjects);
    let extent = subjects
        .iter()
        .map(|it| plan::extent(walk, it))
        .fold(plan::Area::around([]), plan::Area::union);
    let layout = Layout::of(extent, None, Some(Paper::A3), diff.is_some())?;
    let extras =
        Extras { layout: Some(layout), findings: diff.map(|it| it as _), ..Extras::default() };
    let sheets = subjects.iter().zip(1..).map(|(subject, done)| {
        let sheet = plan::draw(walk, subject, extras);
        progress.set(f64::from(done) / subjects.len() as f64);
        sheet
    });
    let (bytes, warning) = plan::pdf(&Vec::from_iter(sheets), layout.scale);
    let path = fresh_path(walk.scene.world.path(), "pdf", sources);
    output::save(&path, sources, Existing::Keep, &bytes)?;
    Ok((path, Vec::from_iter(warning)))
}
