//! A visit to a world: what keys, time and saved files do to it. Nothing here draws.

use super::input::Input;
use super::inspect::Inspector;
use super::map::Map;
use super::overlay::{Contents, Panel};
use super::panels::{self, Notices};
use super::quotes::Snapshot;
use super::reload::{self, Nudge, Opened};
use super::tape::Tape;
use super::travel::Journey;
use super::{Launch, Update, editor};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result, counted, printable, shown_path};
use crate::files::output::{Journal, tell};
use crate::files::source::Sources;
use crate::scene::Hit;
use crate::settings::Style;
use crate::settings::{Action, Settings};
use crate::survey::measure::{Mark, Snap};
use crate::walk::{Event, Mode, STEPS_A_SECOND, Walk};
use crate::world::{Frame, LightKind};
use std::io::Write;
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
    pub input: Input,
    pub notices: Notices,
    pub files: Sources,
    pub shows_stats: bool,
    pub map: Map,
    pub journey: Journey,
    tape: Tape,
    shows_help: bool,
    inspector: Option<Inspector>,
    snapshot: Arc<Snapshot>,
    /// What was last said about the unit and axis, so that a save does not say it again.
    fit: Option<Diagnostic>,
    world_errors: Vec<Diagnostic>,
    settings_errors: Vec<Diagnostic>,
    percent_read: u32,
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
            shows_help: false,
            inspector: None,
            snapshot: Arc::default(),
            fit: None,
            world_errors: Vec::new(),
            settings_errors: Vec::new(),
            percent_read: 0,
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
            Update::Progress(percent) => self.percent_read = percent,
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

    fn enter(&mut self, Opened { scene, beginning, note, restart, snapshot }: Opened) {
        if let Some(note) = note.filter(|note| self.fit.as_ref() != Some(note)) {
            tell(std::slice::from_ref(&note));
            self.notices.announce(panels::fitted(&note, &self.settings));
            self.fit = Some(note);
        }
        self.snapshot = snapshot;
        self.world_errors.clear();
        self.inspector.iter_mut().for_each(Inspector::forget_text);
        if let Some(walk) = &mut self.walk {
            walk.replace_world(scene, beginning);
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
        let walk = self.walk.insert(Walk::new(scene, self.settings.clone(), beginning));
        if self.record.is_some() {
            walk.record();
        }
        self.notices.note(panels::welcome(&self.settings, beginning.mode));
    }

    /// Closes whatever the quit key should close first. False if there was nothing.
    pub fn dismiss(&mut self) -> bool {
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

    pub fn press(&mut self, action: Action) {
        let (aim, mark) = (self.aim(), self.aimed_mark());
        self.journey.end();
        match (action, &mut self.walk) {
            (Action::Help, _) => self.shows_help ^= true,
            (Action::Stats, _) => self.shows_stats ^= true,
            (Action::Inspect, Some(_)) => {
                self.tape.let_go();
                self.inspector =
                    self.inspector.is_none().then(|| Inspector::new(self.window.clone()))
            }
            (Action::Plan, Some(_)) => self.map.shows_plan ^= true,
            (Action::StoreyUp, _) => self.change_storey(1),
            (Action::StoreyDown, _) => self.change_storey(-1),
            (Action::DollsHouse, _) => self.toggle_dolls_house(),
            (Action::LockAxis, _) => self.tape.is_locked ^= true,
            (Action::ClearMeasurements, _) => self.tape = Tape::default(),
            (Action::NextUnit | Action::NextAxis, Some(_)) => self.step_frame(action),
            (Action::Unhide, Some(walk)) => {
                let news = if walk.scene.state.hidden.is_empty() {
                    "Nothing is hidden"
                } else {
                    "Brought back"
                };
                walk.apply(Event::Press(action));
                self.notices.note(news.into());
            }
            (
                Action::NextView
                | Action::NextFilter
                | Action::NextLight
                | Action::SunEarlier
                | Action::SunLater
                | Action::NextMode
                | Action::Restart,
                Some(walk),
            ) => {
                walk.apply(Event::Press(action));
                self.style.press(action, &walk.scene.world);
                let (light, sun) =
                    (self.style.light_in(&walk.scene.world), self.style.sun_in(&walk.scene.world));
                self.notices.note(match action {
                    Action::NextView => format!("View: {}", self.style.shading.name()),
                    Action::NextFilter => format!("Filter: {}", self.style.render.filter.name()),
                    Action::NextLight => format!("Light: {}", light.name()),
                    Action::SunEarlier | Action::SunLater if light != LightKind::Real => format!(
                        "The sun moves in real light, which {} turns on",
                        panels::keys(&self.settings, Action::NextLight)
                    ),
                    Action::SunEarlier | Action::SunLater => {
                        format!("Sun: {},{}", sun.yaw, sun.height)
                    }
                    Action::NextMode => format!("Mode: {}", walk.mode().name()),
                    _ => "Back at the start".into(),
                });
            }
            (_, Some(walk)) if let Some(view) = action.view() => {
                walk.apply(Event::Press(action));
                self.notices.note(match walk.scene.places().views.get(view) {
                    Some((name, _)) if walk.mode() == Mode::Fly => {
                        format!("{}, flying", printable(name))
                    }
                    Some((name, _)) => printable(name),
                    None => format!(
                        "This world has {}",
                        counted(walk.scene.places().views.len() as u64, "view")
                    ),
                });
            }
            (Action::Hide, Some(walk)) if aim.is_some() => {
                walk.apply(Event::Press(action));
                self.notices.note(format!(
                    "Hidden. {} brings it back.",
                    panels::keys(&self.settings, Action::Unhide)
                ));
            }
            (Action::Measure, Some(walk)) if let Some(mark) = mark => {
                // A length can be copied from the terminal. A closed pipe is no reason to close the window.
                let _ = self
                    .tape
                    .mark(mark, aim, walk)
                    .map(|length| writeln!(std::io::stdout(), "measured {length}"));
            }
            (Action::Edit, Some(walk)) if let Some(aim) = aim => {
                // A binary model has no line of its own, but the `PLACE` that drew it has.
                let world = &walk.scene.world;
                let own = world.place_of(aim.face);
                let place = world
                    .placed_by(aim.face.node)
                    .into_iter()
                    .next()
                    .filter(|_| own.line.is_none())
                    .unwrap_or(own);
                let window = self.window.clone();
                let opened = editor::open(&place, move |trouble| {
                    drop(window.send_event(Update::Note(trouble)))
                });
                self.notices.note(opened.err().unwrap_or(format!("Opening {place}")));
            }
            (Action::Hide | Action::Measure | Action::Edit, Some(_))
                if self.inspector.is_none() =>
            {
                let inspect = panels::keys(&self.settings, Action::Inspect);
                self.notices.note(format!("Press {inspect} first, and aim at something"));
            }
            _ => {}
        }
    }

    /// Opens the model again, in the next unit or with the next axis up.
    fn step_frame(&mut self, action: Action) {
        let Some(import) = self.walk.as_ref().and_then(|walk| walk.scene.world.imports.first())
        else {
            return self.notices.note("Only a model has a unit and an up axis".into());
        };
        // The last press may still be loading.
        let options = &mut self.launch.options;
        let now = Frame {
            units: options.units.unwrap_or(import.frame.units),
            up: options.up.unwrap_or(import.frame.up),
        };
        let next = if action == Action::NextUnit {
            now.with_next_unit()
        } else {
            Frame { up: now.up.next(), ..now }
        };
        (options.units, options.up) = (Some(next.units), Some(next.up));
        let _ = self.reloader.send(Nudge::Options(options.clone()));
        self.notices.withdraw();
        self.notices.note(format!("Opening with {}", next.flags()));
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
        let mut shown = Vec::new();
        shown.extend(
            [&self.world_errors, &self.settings_errors]
                .into_iter()
                .filter_map(|errors| panels::errors(errors, self.walk.is_some())),
        );
        if self.walk.is_none() && self.world_errors.is_empty() {
            let percent = if (1..100).contains(&self.percent_read) {
                format!(" {}%", self.percent_read)
            } else {
                String::new()
            };
            shown.push(Panel::text(egui::Align2::CENTER_CENTER, format!("Loading…{percent}")));
        }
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
