//! The window's state, and what time, keys and saved files do to it. Nothing here draws.

use super::grid::Grid;
use super::incoming::{Incoming, Wanted};
use super::input::Input;
use super::launch::Launch;
use super::overlay::{Contents, Panel};
use super::panels::{self, Notices};
use super::reload::{self, Nudge};
use super::share::Shared;
use super::sidebar::{Sidebar, Tab};
use super::travel::Journey;
use super::update::{Mailbox, Opened, Update};
use super::visit::Visit;
use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use crate::base::geometry::rounded;
use crate::files::output::{Journal, tell};
use crate::files::source::Sources;
use crate::review::notes::is_notes_file;
use crate::scene::Hit;
use crate::settings::{Action, Settings, Style};
use crate::walk::{Event, Mode, Walk};
use crate::world::Almanac;
use std::mem::take;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// A stall, such as a drag of the window, is not walked through all at once.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// What a key or a control asks of the screen.
#[derive(Clone, Copy)]
pub enum Request {
    Press(Action),
    Open(Wanted),
    SaveNote,
    Share(Shared),
}

pub struct Viewer {
    pub launch: Launch,
    pub settings: Settings,
    pub style: Style,
    pub files: Sources,
    /// `None` until a world has been read.
    pub visit: Option<Visit>,
    pub incoming: Option<Incoming>,
    pub input: Input,
    pub notices: Notices,
    pub sidebar: Sidebar,
    pub shows_grid: bool,
    /// Whether the menu of things to share should open.
    pub offers_to_share: bool,
    /// What is being done to share something, and how far it has come.
    pub progress: Option<(&'static str, f32)>,
    pub requests: Vec<Request>,
    /// Whether a file dialog is open.
    pub is_asking: bool,
    /// When the walk was last brought up to date. Time stands still while nothing moves.
    last_tick: Option<Instant>,
    /// The notes that were opened together with the world that is on its way.
    next_notes: Option<PathBuf>,
    record: Option<Journal>,
    reloader: Sender<Nudge>,
    pub window: Mailbox,
}

impl Viewer {
    pub fn new(
        launch: Launch,
        settings: Settings,
        files: Sources,
        record: Option<Journal>,
        window: Mailbox,
    ) -> Self {
        let reloader =
            reload::start(launch.clone(), settings.clone(), files.clone(), window.clone());
        Self {
            style: Style::new(&settings, launch.view, launch.sun),
            incoming: Some(Incoming::new(&launch.worlds)),
            launch,
            settings,
            files,
            visit: None,
            input: Input::default(),
            notices: Notices::default(),
            sidebar: Sidebar::default(),
            shows_grid: false,
            offers_to_share: false,
            progress: None,
            requests: Vec::new(),
            is_asking: false,
            last_tick: None,
            next_notes: None,
            record,
            reloader,
            window,
        }
    }

    pub fn is_broken(&self) -> bool {
        self.visit.is_none() && !self.notices.world_errors.is_empty()
    }

    pub fn is_moving(&self) -> bool {
        self.visit.as_ref().is_some_and(|Visit { walk, journey, .. }| {
            !walk.is_resting()
                || journey.is_walking()
                || !self.input.held().is_empty()
                || walk.scene.world.spins()
        })
    }

    /// Brings the walk up to the present.
    pub fn tick(&mut self) {
        let now = Instant::now();
        let elapsed = self.last_tick.map_or(Duration::ZERO, |last| (now - last).min(LONGEST_FRAME));
        let Some(Visit { walk, journey, .. }) = &mut self.visit else {
            return self.input.stepped();
        };
        let was_resting = walk.is_resting();
        journey.advance(walk, elapsed.as_secs_f64(), &mut self.input, self.settings.mouse);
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
        let script = self.visit.as_ref().and_then(|visit| visit.walk.recorded_script());
        let Some((record, script)) = self.record.as_mut().zip(script) else { return Ok(()) };
        if let Some(moved) = record.save(script.into_bytes(), &self.files)? {
            let problem = format!(
                "the recording's file has been written or moved by something else, so the walk goes to `{}`",
                shown_path(moved)
            );
            self.notices.warn(vec![Diagnostic::warning("file-exists", problem)]);
        }
        Ok(())
    }

    pub fn receive(&mut self, update: Update) {
        match update {
            Update::Ready
                if self.visit.as_mut().is_some_and(|it| it.journey.collect().is_err()) =>
            {
                self.notices.note("There is no way to walk there")
            }
            Update::Ready => self.refresh(),
            Update::Worked | Update::Interrupted => {}
            Update::Chosen(worlds) => {
                self.is_asking = false;
                self.open(worlds)
            }
            Update::Reading(worlds) => self.incoming = Some(Incoming::new(&worlds)),
            Update::Progress(percent) => {
                self.incoming.iter_mut().for_each(|it| it.percent = percent)
            }
            Update::Refused(errors) => {
                tell(&errors);
                self.incoming.iter_mut().for_each(|incoming| incoming.errors = errors.clone());
            }
            Update::Files(files) => self.files = files,
            Update::Note(text) => self.notices.note(text),
            Update::Warnings(warnings) => self.notices.warn(warnings),
            Update::World(Ok(opened)) => self.enter(*opened),
            Update::World(Err(errors)) => {
                tell(&errors);
                self.notices.warn(Vec::new());
                self.incoming.take_if(|incoming| incoming.errors.is_empty());
                self.notices.world_errors = errors;
            }
            Update::Settings(Ok(settings)) => {
                // What a key chose stays, unless the file has changed that too.
                let (chosen, before, after) =
                    (self.style.render, self.settings.render, settings.render);
                let fresh = Style::new(&settings, self.style.shading, self.style.sun);
                self.style = Style { size: self.style.size, ..fresh };
                self.style.render.filter =
                    if after.filter == before.filter { chosen.filter } else { after.filter };
                self.style.render.light =
                    if after.light == before.light { chosen.light } else { after.light };
                self.visit.iter_mut().for_each(|it| it.walk.replace_settings((*settings).clone()));
                (self.settings, self.notices.settings_errors) = (*settings, Vec::new());
            }
            Update::Settings(Err(errors)) => {
                tell(&errors);
                self.notices.settings_errors = errors;
            }
        }
    }

    /// A file of notes opens in the world that is there, or in the one that comes with it.
    pub fn open(&mut self, files: Vec<PathBuf>) {
        let (mut notes, worlds): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| is_notes_file(it));
        if !worlds.is_empty() {
            self.next_notes = notes.pop();
            let _ = self.reloader.send(Nudge::Open(worlds));
        } else if let Some(path) = notes.pop() {
            (self.launch.notes, self.sidebar.is_open, self.sidebar.tab) =
                (Some(path), true, Tab::Notes);
            if let Some(Visit { notes, .. }) = &mut self.visit {
                (notes.book, notes.chosen, notes.refusal) = Default::default();
            }
        }
    }

    /// Forgets all that belonged to the last world. A recording is of one world, so it ends.
    fn leave_for(&mut self, launch: Launch) {
        let saved = self.save_recording();
        self.notices.forget_world();
        if self.record.take().is_some() {
            self.notices.announce(
                saved.map_or_else(|error| error.message(), |()| "The recording has ended.".into()),
            );
        }
        self.style =
            Style { size: self.style.size, ..Style::new(&self.settings, launch.view, launch.sun) };
        (self.visit, self.incoming, self.launch) = (None, None, launch);
        self.launch.notes = self.next_notes.take();
    }

    fn enter(&mut self, Opened { building, beginning, note, restart, snapshot, launch }: Opened) {
        launch.into_iter().for_each(|launch| self.leave_for(launch));
        self.incoming.take_if(|incoming| incoming.errors.is_empty());
        note.into_iter().for_each(|note| self.notices.announce_fit(note, &self.settings));
        self.notices.world_errors.clear();
        if let Some(visit) = &mut self.visit {
            visit.review.outdate(&visit.walk.scene);
            visit.walk.replace_world(building, beginning);
            self.notices.extend(visit.reloaded(snapshot));
            if restart {
                visit.walk.apply(Event::Press(Action::Restart));
            }
            return;
        }
        let mut walk = Walk::new(building, self.settings.clone(), beginning);
        if self.record.is_some() {
            walk.record();
        }
        self.visit = Some(Visit::new(walk, snapshot));
        self.notices.note(panels::welcome(&self.settings, beginning.mode));
    }

    /// Takes a key that acts once.
    pub fn press(&mut self, action: Action) {
        self.visit.iter_mut().for_each(|visit| visit.journey = Journey::default());
        if matches!(action, Action::Sidebar | Action::Search | Action::Note | Action::Section) {
            self.notices.make_way();
        }
        let (options, mut reopens) = (&mut self.launch.options, false);
        match (action, &mut self.visit) {
            (Action::Help, _) => self.notices.shows_help ^= true,
            (Action::Sidebar, _) if self.sidebar.is_open => self.close_sidebar(),
            (Action::Sidebar, _) => self.sidebar.is_open = true,
            (Action::Search, _) => self.sidebar.focus(Tab::Elements),
            (Action::Note, Some(visit)) => {
                visit.notes.chosen = None;
                self.sidebar.focus(Tab::Notes)
            }
            (Action::Grid, _) => self.shows_grid ^= true,
            (Action::Share, Some(_)) => self.offers_to_share = true,
            (Action::Stats, _) => self.notices.shows_stats ^= true,
            (Action::NextUnit | Action::NextAxis, Some(Visit { walk, reframing, .. })) => {
                let outcome = reframing.step(action, &walk.scene.world, options, &self.settings);
                reopens = outcome.is_ok();
                self.notices.note(outcome.unwrap_or_else(|refusal| refusal));
            }
            (_, Some(visit)) => {
                reopens = action == Action::Restart && visit.reframing.undo(options);
                let note =
                    visit.press_in_review(action, &mut self.style, &self.settings, &self.window);
                self.notices.extend(note);
            }
            (_, None) => {}
        }
        if reopens {
            let _ = self.reloader.send(Nudge::Options(self.launch.options.clone()));
            self.notices.withdraw();
        }
    }

    /// Closes whatever the quit key should close first, and returns whether there was anything.
    pub fn dismiss(&mut self) -> bool {
        if self.incoming.take_if(|incoming| !incoming.errors.is_empty()).is_some() {
            let _ = self.reloader.send(Nudge::Forget);
            return true;
        }
        match &mut self.visit {
            _ if take(&mut self.notices.shows_help) => {}
            Some(visit) if visit.map.shows_plan => visit.map.shows_plan = false,
            Some(visit) if visit.is_measuring => visit.set_measuring(false),
            Some(visit) if visit.section.is_on() => visit.toggle_section(&self.style),
            _ if self.sidebar.is_open => self.close_sidebar(),
            _ => return self.keeps_unsaved_note(),
        }
        true
    }

    /// Returns whether there is a note that quitting would lose, and shows it.
    pub fn keeps_unsaved_note(&mut self) -> bool {
        let is_unsaved = self.visit.as_mut().is_some_and(|it| it.notes.reveal_unsaved());
        if is_unsaved {
            (self.sidebar.is_open, self.sidebar.tab) = (true, Tab::Notes);
            self.notices.note("This is not saved. Save it, or delete its text, before you quit.");
        }
        is_unsaved
    }

    /// A selection would be a colour with no explanation.
    fn close_sidebar(&mut self) {
        self.sidebar.is_open = false;
        self.visit.iter_mut().flat_map(|it| &mut it.review.browser).for_each(|it| it.select(None));
    }

    /// Whether the pointer stays free, and a drag looks round.
    pub fn has_mouse_tool(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| {
            self.sidebar.is_open || visit.is_measuring || visit.section.is_on()
        })
    }

    pub fn wheel(&mut self, notches: f64) {
        let Some(Visit { walk, .. }) = &mut self.visit else { return };
        walk.apply(Event::Wheel(notches));
        if walk.mode() != Mode::Orbit {
            self.notices.note(format!("Speed: {} units a second", rounded(walk.speed(), 2)));
        }
    }

    /// Has the tools that work in the background catch up.
    pub fn refresh(&mut self) {
        let Some(Visit { walk, map, daylight, review, section, changes, .. }) = &mut self.visit
        else {
            return;
        };
        self.notices.add_warnings(review.refresh(
            walk,
            self.sidebar.is_open || self.launch.since.is_some(),
            &self.window,
        ));
        let catalog = review.browser.as_ref().map(|it| &it.catalog);
        self.notices.add_warnings(changes.refresh(&self.launch, catalog, &self.window));
        section.refresh(walk, &self.window);
        map.refresh(walk, self.style.size, &self.window);
        let said = daylight.refresh(walk, &self.style, &self.settings, &self.window);
        said.into_iter().for_each(|said| self.notices.warn(said));
        if let Some(visit) = self.visit.as_mut().filter(|_| self.sidebar.is_open) {
            self.notices.add_warnings(visit.refresh_notes(&self.launch, self.style.fov));
        }
    }

    pub fn overlay(&mut self, aim: Option<&Hit>) -> Contents {
        let mut contents = self.visit.as_ref().map(Visit::measurements).unwrap_or_default();
        contents.panels.extend(self.incoming.as_ref().map(Incoming::panel));
        contents.panels.extend(self.notices.errors(self.visit.is_some()));
        if let Some(Visit { walk, snapshot, map, tape, inspector, .. }) = &mut self.visit {
            (contents.plan, contents.crosshair) = (map.inset(walk), inspector.is_some());
            let almanac = Almanac::of(&walk.scene.world.environment.site).ok();
            let clock = almanac
                .zip(self.style.date())
                .and_then(|(almanac, when)| almanac.in_words(when).ok());
            contents
                .panels
                .extend(clock.map(|clock| Panel::text(egui::Align2::RIGHT_BOTTOM, clock)));
            if let Some(inspector) = inspector {
                let disk = self.notices.world_errors.is_empty().then_some(&self.window);
                let place = aim.map(|aim| walk.scene.world.place_of(aim.face));
                place.into_iter().for_each(|place| inspector.quote(place, snapshot, disk));
                contents.panels.push(inspector.panel(
                    aim,
                    walk,
                    tape,
                    &self.settings,
                    self.sidebar.is_open,
                ));
            }
        }
        if let Some(visit) = self.visit.as_ref().filter(|_| self.shows_grid) {
            contents.crosshair |= visit.pointed_way.is_none();
            contents.panels.push(Grid::of(&visit.walk).panel(
                &visit.walk,
                visit.aimed_point(),
                &self.settings,
            ));
        }
        if self.notices.shows_help {
            contents.panels.clear();
        }
        contents.panels.extend(self.notices.panels(&self.settings));
        contents
    }
}
