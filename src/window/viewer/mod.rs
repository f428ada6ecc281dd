//! A visit to a world: what keys, time and saved files do to it. Nothing here draws.

mod keys;
mod reframing;

use super::incoming::Incoming;
use super::input::Input;
use super::inspect::Inspector;
use super::map::Map;
use super::overlay::Contents;
use super::panels::{self, Notices};
use super::quotes::Snapshot;
use super::reload::{self, Nudge, Opened};
use super::tape::Tape;
use super::travel::Journey;
use super::{Launch, Update};
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result, counted, shown_path};
use crate::files::output::{Journal, tell};
use crate::files::source::Sources;
use crate::scene::Hit;
use crate::scene::measure::{Mark, Snap};
use crate::settings::Style;
use crate::settings::{Action, Settings};
use crate::walk::{Event, Mode, STEPS_A_SECOND, Walk};
use reframing::Reframing;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};
use winit::event_loop::EventLoopProxy;

/// A stall, such as a drag of the window, is not walked through all at once.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// In counts of the mouse. A hand moves this much in a double click, and any more takes the walk back.
const FIDGET: f64 = 60.0;

pub struct Viewer {
    pub launch: Launch,
    pub settings: Settings,
    pub style: Style,
    /// `None` until a world has been read.
    pub walk: Option<Walk>,
    pub incoming: Option<Incoming>,
    pub input: Input,
    pub notices: Notices,
    pub files: Sources,
    pub shows_stats: bool,
    pub map: Map,
    pub journey: Journey,
    tape: Tape,
    reframing: Reframing,
    shows_help: bool,
    inspector: Option<Inspector>,
    snapshot: Arc<Snapshot>,
    /// What was last said about the unit and axis, so that a save does not say it again.
    fit: Option<Diagnostic>,
    world_errors: Vec<Diagnostic>,
    settings_errors: Vec<Diagnostic>,
    /// When the walk was last brought up to date. Time stands still while nothing moves.
    last_tick: Option<Instant>,
    record: Option<Journal>,
    reloader: Sender<Nudge>,
    pub window: EventLoopProxy<Update>,
}

impl Viewer {
    pub fn new(
        launch: Launch,
        settings: Settings,
        files: Sources,
        record: Option<Journal>,
        window: EventLoopProxy<Update>,
    ) -> Self {
        Self {
            reloader: reload::start(
                launch.clone(),
                settings.clone(),
                files.clone(),
                window.clone(),
            ),
            style: Style::new(&settings, launch.view, launch.sun),
            incoming: Some(Incoming::new(&launch.worlds)),
            launch,
            settings,
            walk: None,
            input: Input::default(),
            notices: Notices::default(),
            files,
            shows_stats: false,
            map: Map::default(),
            journey: Journey::default(),
            tape: Tape::default(),
            reframing: Reframing::Idle,
            shows_help: false,
            inspector: None,
            snapshot: Arc::default(),
            fit: None,
            world_errors: Vec::new(),
            settings_errors: Vec::new(),
            last_tick: None,
            record,
            window,
        }
    }

    pub fn is_broken(&self) -> bool {
        self.walk.is_none() && !self.world_errors.is_empty()
    }

    pub fn is_moving(&self) -> bool {
        self.walk.as_ref().is_some_and(|walk| {
            !walk.is_resting()
                || !self.journey.entries.is_empty()
                || !self.input.held().is_empty()
                || walk.scene.world.spins()
        })
    }

    /// Brings the walk up to the present.
    pub fn tick(&mut self) {
        let now = Instant::now();
        let elapsed = self.last_tick.map_or(Duration::ZERO, |last| (now - last).min(LONGEST_FRAME));
        let Some(walk) = &mut self.walk else { return self.input.stepped() };
        let was_resting = walk.is_resting();
        let motion = self.input.take_motion();
        self.journey.fidget += motion.map_or(0.0, |(right, down)| right.hypot(down));
        if self.journey.is_on() && (self.journey.fidget > FIDGET || !self.input.held().is_empty()) {
            self.journey.end();
        }
        if let Some((right, down)) = motion.filter(|_| !self.journey.is_on()) {
            let mouse = self.settings.mouse;
            let up = if mouse.invert_y { down } else { -down };
            walk.apply(Event::Look {
                yaw: -right * mouse.sensitivity + 0.0,
                pitch: up * mouse.sensitivity + 0.0,
            });
        }
        let clock = walk.clock() + elapsed.as_secs_f64() * STEPS_A_SECOND;
        if !self.journey.entries.is_empty() {
            walk.advance_along(clock, &mut self.journey.entries);
        } else if !self.journey.is_planning && walk.advance_to(clock, self.input.held()) {
            self.input.stepped();
        }
        // Saving at each pause means that a killed process loses little.
        if walk.is_resting()
            && !was_resting
            && let Err(error) = self.save_recording()
        {
            self.notices.note(error.message());
        }
        self.last_tick = self.is_moving().then_some(now);
    }

    pub fn save_recording(&mut self) -> Result<()> {
        let script = self.walk.as_ref().and_then(Walk::recorded_script);
        let Some((record, script)) = self.record.as_mut().zip(script) else { return Ok(()) };
        if let Some(moved) = record.save(script.into_bytes(), &self.files)? {
            let problem = format!(
                "the recording's file has been written or moved by something else, so the walk goes to `{}`",
                shown_path(moved)
            );
            let warning = [Diagnostic::warning("file-exists", problem)];
            tell(&warning);
            self.notices.warn(warning.into());
        }
        Ok(())
    }

    pub fn receive(&mut self, update: Update) {
        match update {
            Update::Interrupted | Update::Light => {}
            Update::Map(work, number) => self.map.receive(*work, number),
            Update::Route(_, number) if number != self.journey.number => {}
            Update::Route(route, _) => {
                self.journey.is_planning = false;
                match route {
                    Ok(entries) => self.journey.entries = entries.into(),
                    Err(_) => self.notices.note("There is no way to walk there".into()),
                }
            }
            Update::Chosen(worlds) => self.open(worlds),
            Update::Reading(worlds) => self.incoming = Some(Incoming::new(&worlds)),
            Update::Progress(percent) => {
                self.incoming.iter_mut().for_each(|incoming| incoming.percent = percent)
            }
            Update::Refused(errors) => {
                tell(&errors);
                self.incoming.iter_mut().for_each(|incoming| incoming.errors = errors.clone());
            }
            Update::Files(files) => self.files = files,
            Update::Note(text) => self.notices.note(text),
            Update::SourceLine(place, text) => self
                .inspector
                .iter_mut()
                .for_each(|inspector| inspector.receive(place.clone(), &text)),
            Update::Warnings(warnings) => {
                tell(&warnings);
                self.notices.warn(warnings);
            }
            Update::World(Ok(opened)) => self.enter(*opened),
            Update::World(Err(errors)) => {
                tell(&errors);
                self.notices.warn(Vec::new());
                self.incoming.take_if(|incoming| incoming.errors.is_empty());
                self.world_errors = errors;
            }
            Update::Settings(Ok(settings)) => {
                // What a key chose stays, unless the file has changed that too.
                let (chosen, before, after) =
                    (self.style.render, self.settings.render, settings.render);
                self.style = Style::new(&settings, self.style.shading, self.style.sun);
                self.style.render.filter =
                    if after.filter == before.filter { chosen.filter } else { after.filter };
                self.style.render.light =
                    if after.light == before.light { chosen.light } else { after.light };
                self.walk.iter_mut().for_each(|walk| walk.replace_settings(settings.clone()));
                (self.settings, self.settings_errors) = (settings, Vec::new());
            }
            Update::Settings(Err(errors)) => {
                tell(&errors);
                self.settings_errors = errors;
            }
        }
    }

    pub fn open(&mut self, worlds: Vec<PathBuf>) {
        if !worlds.is_empty() {
            let _ = self.reloader.send(Nudge::Open(worlds));
        }
    }

    /// Forgets all that belonged to the last world. A recording is of one world, so it ends.
    fn leave_for(&mut self, launch: Launch) {
        let saved = self.save_recording();
        self.journey.end();
        (self.notices, self.reframing) = Default::default();
        if self.record.take().is_some() {
            self.notices.announce(
                saved.map_or_else(|error| error.message(), |()| "The recording has ended.".into()),
            );
        }
        self.style = Style::new(&self.settings, launch.view, launch.sun);
        (self.map, self.tape, self.launch) = (self.map.successor(), Tape::default(), launch);
        (self.walk, self.inspector, self.fit, self.incoming) = (None, None, None, None);
    }

    fn enter(&mut self, Opened { building, beginning, note, restart, snapshot, launch }: Opened) {
        launch.into_iter().for_each(|launch| self.leave_for(launch));
        self.incoming.take_if(|incoming| incoming.errors.is_empty());
        if let Some(note) = note.filter(|note| self.fit.as_ref() != Some(note)) {
            tell(std::slice::from_ref(&note));
            self.notices.announce(panels::fitted(&note, &self.settings));
            self.fit = Some(note);
        }
        self.snapshot = snapshot;
        self.world_errors.clear();
        self.inspector.iter_mut().for_each(Inspector::forget_text);
        if let Some(walk) = &mut self.walk {
            walk.replace_world(building, beginning);
            self.journey.end();
            if let lost @ 1.. = self.tape.check(walk) {
                self.notices.note(format!(
                    "Removed {}, since what was measured has changed",
                    counted(lost as u64, "measurement")
                ));
            }
            if restart {
                walk.apply(Event::Press(Action::Restart));
            }
            return;
        }
        let walk = self.walk.insert(Walk::new(building, self.settings.clone(), beginning));
        if self.record.is_some() {
            walk.record();
        }
        self.notices.note(panels::welcome(&self.settings, beginning.mode));
    }

    /// Closes whatever the quit key should close first. False if there was nothing.
    pub fn dismiss(&mut self) -> bool {
        if self.incoming.take_if(|incoming| !incoming.errors.is_empty()).is_some() {
            let _ = self.reloader.send(Nudge::Forget);
            return true;
        }
        std::mem::take(&mut self.shows_help) || std::mem::take(&mut self.map.shows_plan)
    }

    pub fn wheel(&mut self, notches: f64) {
        let Some(walk) = &mut self.walk else { return };
        walk.apply(Event::Wheel(notches));
        if walk.mode() != Mode::Orbit {
            self.notices.note(format!(
                "Speed: {} units a second",
                crate::base::geometry::rounded(walk.speed(), 2)
            ));
        }
    }

    /// The surface under the crosshair, while inspecting.
    pub fn aim(&self) -> Option<Hit> {
        let walk = self.walk.as_ref().filter(|_| self.inspector.is_some())?;
        walk.scene.pick(&self.sight(walk))
    }

    /// The eye, or in the doll's house, where its line of sight comes down through the lid.
    fn sight(&self, walk: &Walk) -> Pose {
        let pose = walk.pose();
        let above =
            self.map.open_lid().map_or(0.0, |lid| (pose.eye.y - lid.plane.point.y).max(0.0));
        Pose { eye: pose.eye + pose.forward() * above / (-pose.forward().y).max(1e-9), ..pose }
    }

    fn aimed_mark(&self) -> Option<Mark> {
        let walk = self.walk.as_ref().filter(|_| self.inspector.is_some())?;
        self.tape.aimed(walk, &self.sight(walk))
    }

    /// What a screenshot keeps of the overlay.
    pub fn measurements(&self) -> Contents {
        let mark = self.aimed_mark();
        let dimensions =
            self.walk.as_ref().map(|walk| self.tape.dimensions(mark.as_ref(), walk.unit()));
        let snap = mark
            .filter(|mark| mark.snap != Snap::Surface)
            .map(|mark| (mark.point, mark.snap == Snap::Corner));
        Contents { dimensions: dimensions.unwrap_or_default(), snap, ..Contents::default() }
    }

    pub fn overlay(&mut self, aim: Option<&Hit>) -> Contents {
        let mut shown = Vec::from_iter(self.incoming.as_ref().map(Incoming::panel));
        let next = match self.walk {
            Some(_) => "The last good version stays until this is mended.".into(),
            None => {
                format!("Waiting for this to be mended. {} opens another file.", panels::OPEN_KEYS)
            }
        };
        let errors = [&self.world_errors, &self.settings_errors];
        shown.extend(errors.into_iter().filter_map(|errors| panels::errors(errors, &next)));
        if let (Some(inspector), Some(walk)) = (&mut self.inspector, &self.walk) {
            let rows = aim.map(|aim| {
                inspector.describe(aim, walk, &self.snapshot, self.world_errors.is_empty())
            });
            shown.push(panels::inspection(rows, &self.tape, &self.settings));
        }
        match self.shows_help {
            true => shown.push(panels::help(&self.settings)),
            false => shown.extend(self.notices.panels()),
        }
        let plan = self.walk.as_ref().and_then(|walk| self.map.inset(walk));
        Contents { panels: shown, crosshair: self.inspector.is_some(), plan, ..self.measurements() }
    }
}
