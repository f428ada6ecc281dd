//! What the commands share: reading the settings and the world, and showing progress.

use super::options::{CommonArguments, Since};
use super::report::Outcome;
use crate::base::diagnostic::Diagnostic;
use crate::files::output::tell;
use crate::files::source::{Sources, builtin};
use crate::load;
use crate::render::context::Headless;
use crate::render::{Renderer, Shot};
use crate::review::{Catalog, Diff, Verdict};
use crate::settings::{Choice, Settings, Style};
use crate::start::{self, Arrival};
use crate::walk::Walk;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::path::PathBuf;
use std::time::Duration;

pub fn or_gallery(worlds: Vec<PathBuf>) -> Vec<PathBuf> {
    if worlds.is_empty() { vec![builtin::world()] } else { worlds }
}

/// A bar that appears on a terminal once the work has proved to be long.
pub struct Progress(ProgressBar);

impl Progress {
    const TICKS: f64 = 1000.0;

    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:32} {percent}%, {eta} left")
            .expect("the template is valid");
        let bar =
            ProgressBar::with_draw_target(Some(Self::TICKS as u64), ProgressDrawTarget::hidden());
        Self(bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear))
    }

    pub fn set(&self, fraction: f64) {
        let ticks = (fraction * Self::TICKS) as u64;
        if ticks != self.0.position() && self.0.elapsed() > Duration::from_millis(300) {
            if self.0.is_hidden() {
                self.0.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.0.set_position(ticks);
        }
    }
}

pub struct Opening<'a> {
    pub common: &'a CommonArguments,
    pub settings: Settings,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    /// The names that the world defines. They are kept only if this is set beforehand.
    pub symbols: Option<Vec<crate::import::symbols::Symbol>>,
    /// Whether the world will be drawn, for which its widest triangles must be subdivided.
    draws: bool,
}

pub struct Drawing {
    pub renderer: Renderer,
    pub style: Style,
    _context: Headless,
}

impl Drawing {
    pub fn picture(
        &mut self,
        walk: &Walk,
        progress: &dyn Fn(f64),
    ) -> Result<image::RgbImage, Diagnostic> {
        self.renderer
            .picture(Shot::new(&walk.scene, &walk.view(&self.style), &self.style), progress)
    }
}

impl<'a> Opening<'a> {
    pub fn new(common: &'a CommonArguments, choice: Choice) -> Result<Self, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        let settings = common.settings(choice).load(&mut sources)?.settings;
        Ok(Self { common, settings, sources, warnings: Vec::new(), symbols: None, draws: false })
    }

    /// Keeps its messages in `warnings`.
    pub fn begin(&mut self, paths: &[PathBuf]) -> Result<Walk, Vec<Diagnostic>> {
        let (progress, mut options) = (Progress::new("Reading"), self.common.reading.options());
        options.keeps_symbols = self.symbols.is_some();
        let loaded =
            load::load(paths, &options, &mut self.sources, &|fraction| progress.set(fraction));
        self.symbols = options.keeps_symbols.then_some(loaded.symbols);
        let Some(world) = loaded.world else { return Err(loaded.diagnostics) };
        let Arrival { building, beginning, messages } =
            start::arrive(world, &self.common.request(), &self.settings)
                .map_err(|error| vec![error])?;
        self.warnings = [loaded.diagnostics, messages].concat();
        let building = if self.draws { building.subdivided(beginning.pose.eye) } else { building };
        Ok(Walk::new(building, self.settings.clone(), beginning))
    }

    /// Adds the findings of the lints to `warnings`.
    pub fn examine(&mut self, paths: &[PathBuf]) -> Result<Walk, Vec<Diagnostic>> {
        let walk = self.begin(paths)?;
        self.warnings.extend(crate::lint::run(&walk.building, walk.build(), &false.into()));
        Ok(walk)
    }

    pub fn walk(&mut self, paths: &[PathBuf]) -> Outcome<Walk> {
        let walk = self.begin(paths)?;
        tell(&self.warnings);
        Ok(walk)
    }

    /// Opens a world for its elements alone, so the options for the view do not apply.
    pub fn catalog(&mut self, paths: &[PathBuf]) -> Result<Catalog, Vec<Diagnostic>> {
        let (progress, reading) = (Progress::new("Reading"), &self.common.reading);
        let loaded =
            load::load(paths, &reading.options(), &mut self.sources, &|it| progress.set(it));
        drop(progress);
        let Some(world) = loaded.world else { return Err(loaded.diagnostics) };
        let (building, notes) = start::fitted(world, reading.eye);
        let catalog = Catalog::of(building.into());
        tell(&[loaded.diagnostics, notes, catalog.messages.clone()].concat());
        Ok(catalog)
    }

    /// What has changed in the world of this walk, if an older version is named.
    pub fn changes(&mut self, since: &Since, walk: &Walk) -> Outcome<Option<Diff>> {
        let Some(old) = &since.old else { return Ok(None) };
        let old = self.catalog(std::slice::from_ref(old))?;
        let diff = Diff::between(old.into(), Catalog::of(walk.building.clone()).into());
        let tallies = Verdict::ALL.map(|it| format!("{} ({})", diff.tally(it), it.color_name()));
        let note = Diagnostic::note("changes", tallies.join(", "));
        tell(&[&diff.new.messages[..], &diff.messages, &[note]].concat());
        Ok(Some(diff))
    }

    pub fn style(&self) -> Style {
        Style::new(&self.settings, self.common.view.unwrap_or_default(), self.common.sun_choice())
    }

    /// Starts OpenGL while the world is being read.
    pub fn walk_and_drawing(&mut self, paths: &[PathBuf]) -> Outcome<(Walk, Drawing)> {
        let style = self.style();
        self.draws = true;
        let (walk, drawing) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| self.walk(paths));
            let drawing = Headless::new().and_then(|headless| {
                Ok(Drawing { renderer: Renderer::new(&headless.gl)?, style, _context: headless })
            });
            (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), drawing)
        });
        Ok((walk?, drawing?))
    }
}
