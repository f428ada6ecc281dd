//! Reads the world and the settings off the drawing thread, and again whenever they are saved.

use super::launch::Launch;
use super::quotes::Snapshot;
use super::update::{Mailbox, Opened, Update};
use super::watch::Watch;
use crate::base::diagnostic::Diagnostic;
use crate::files::source::Sources;
use crate::lint;
use crate::load;
use crate::settings::Settings;
use crate::start::{self, Arrival};
use crate::walk::Build;
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

/// A save is taken as finished once its files have stayed the same for this long.
const SETTLING: Duration = Duration::from_millis(20);
/// Network drives send no events, and a system can run out of watches.
const POLLING: Duration = Duration::from_millis(750);
/// Rooms and lints wait this long, and leave the cores to the first frames.
const FIRST_FRAMES: Duration = Duration::from_millis(150);
/// Linting more than this would take the cores from the first frames.
const MOST_TRIANGLES_LINTED: u64 = 100_000;

pub enum Nudge {
    FolderChanged,
    Options(load::Options),
    Open(Vec<PathBuf>),
    /// The files that did not open are no longer wanted.
    Forget,
}

struct Reloader {
    launch: Launch,
    settings: Settings,
    settings_files: Sources,
    world_files: Sources,
    /// Another world that did not open. It is tried again when it is saved.
    refused: Option<(Vec<PathBuf>, Sources)>,
    window: Mailbox,
    watch: Watch,
    /// Set to cancel the lints of the world that was last read.
    outdated: Arc<AtomicBool>,
}

pub fn start(
    launch: Launch,
    settings: Settings,
    settings_files: Sources,
    window: Mailbox,
) -> Sender<Nudge> {
    let (sender, nudges) = mpsc::channel();
    let from_watcher = sender.clone();
    let watch = Watch::new(move || drop(from_watcher.send(Nudge::FolderChanged)));
    let reloader = Reloader {
        launch,
        settings,
        settings_files,
        world_files: Sources::default(),
        refused: None,
        window,
        watch,
        outdated: Arc::default(),
    };
    std::thread::spawn(move || reloader.run(&nudges));
    sender
}

fn has_been_saved(files: &mut Sources) -> bool {
    let changed = files.refresh();
    let mut settling = changed;
    while settling {
        std::thread::sleep(SETTLING);
        settling = files.refresh();
    }
    changed
}

impl Reloader {
    fn run(mut self, nudges: &Receiver<Nudge>) {
        self.read_world(false);
        loop {
            let refused = self.refused.iter().flat_map(|(_, files)| files.paths());
            self.watch
                .cover(self.world_files.paths().chain(self.settings_files.paths()).chain(refused));
            // A save during the reading, or before the watch began, is caught here.
            if has_been_saved(&mut self.settings_files) {
                self.read_settings();
            } else if has_been_saved(&mut self.world_files) {
                self.read_world(false);
            } else if let Some((worlds, _)) =
                self.refused.take_if(|(_, files)| has_been_saved(files))
            {
                self.open_other(worlds);
            } else {
                let first = match nudges.recv_timeout(POLLING) {
                    Err(RecvTimeoutError::Disconnected) => return,
                    first => first.ok(),
                };
                for nudge in first.into_iter().chain(nudges.try_iter().take(10_000)) {
                    match nudge {
                        Nudge::Options(options) => {
                            (self.launch.options, self.launch.request.at) = (options, None);
                            self.read_world(true);
                        }
                        Nudge::Open(worlds) => self.open_other(worlds),
                        Nudge::Forget => self.refused = None,
                        Nudge::FolderChanged => {}
                    }
                }
            }
        }
    }

    fn send_files(&self) {
        let mut files = self.world_files.clone();
        files.merge(self.settings_files.clone());
        self.window.send(Update::Files(files));
    }

    fn read_settings(&mut self) {
        self.settings_files = Sources::default();
        let settings =
            self.launch.choice.load(&mut self.settings_files).map(|loaded| loaded.settings);
        if let Ok(settings) = &settings {
            self.settings = settings.clone();
        }
        self.send_files();
        self.window.send(Update::Settings(settings.map(Box::new)));
    }

    fn read_world(&mut self, restart: bool) {
        std::mem::take(&mut self.outdated).store(true, Ordering::Relaxed);
        let mut files = Sources::default();
        let read = self.read(&self.launch, &mut files);
        self.world_files = files;
        self.send_files();
        match read {
            Ok((opened, warnings)) => self.hand_over(Opened { restart, ..opened }, warnings),
            Err(errors) => self.window.send(Update::World(Err(errors))),
        }
    }

    /// The window keeps the world that it has until this one has opened.
    fn open_other(&mut self, worlds: Vec<PathBuf>) {
        self.window.send(Update::Reading(worlds.clone()));
        let (launch, mut files) = (self.launch.of_other(worlds), Sources::default());
        match self.read(&launch, &mut files) {
            Ok((opened, warnings)) => {
                std::mem::take(&mut self.outdated).store(true, Ordering::Relaxed);
                (self.launch, self.world_files, self.refused) = (launch.clone(), files, None);
                self.send_files();
                self.hand_over(Opened { launch: Some(launch), ..opened }, warnings);
            }
            Err(errors) => {
                self.refused = Some((launch.worlds, files));
                self.window.send(Update::Refused(errors));
            }
        }
    }

    /// Returns the world with its warnings.
    fn read(
        &self,
        launch: &Launch,
        files: &mut Sources,
    ) -> Result<(Opened, Vec<Diagnostic>), Vec<Diagnostic>> {
        let told = Cell::new(0);
        let progress = |fraction: f64| {
            let percent = (fraction * 20.0) as u32 * 5;
            if told.replace(percent) != percent {
                self.window.send(Update::Progress(percent));
            }
        };
        let load::Loaded { world, mut diagnostics, .. } =
            load::load(&launch.worlds, &launch.options, files, &progress);
        let Some(world) = world else { return Err(diagnostics) };
        progress(1.0);
        let Arrival { building, beginning, messages } =
            start::arrive(world, &launch.request, &self.settings).map_err(|error| vec![error])?;
        let note = messages
            .iter()
            .find(|message| message.is_note() && message.code != start::CLOCK_NOTE)
            .cloned();
        diagnostics.extend(messages.into_iter().filter(|message| !message.is_note()));
        let snapshot = Snapshot::of(&building.scene().world);
        let building = Arc::new(building.subdivided(beginning.pose.eye));
        let opened = Opened { building, beginning, note, snapshot, restart: false, launch: None };
        Ok((opened, diagnostics))
    }

    fn hand_over(&self, opened: Opened, mut warnings: Vec<Diagnostic>) {
        let (building, build) =
            (opened.building.clone(), Build::new(opened.beginning.eye_height, &self.settings));
        self.window.send(Update::World(Ok(Box::new(opened))));
        let (window, outdated) = (self.window.clone(), self.outdated.clone());
        std::thread::spawn(move || {
            std::thread::sleep(FIRST_FRAMES);
            if outdated.load(Ordering::Relaxed) {
                return;
            }
            // Asking now spares the drawing thread the wait.
            building.rooms();
            if building.scene().world.triangle_count() <= MOST_TRIANGLES_LINTED {
                warnings.extend(lint::run(&building, build, &outdated));
            }
            if !outdated.load(Ordering::Relaxed) {
                window.send(Update::Warnings(warnings));
            }
        });
    }
}
