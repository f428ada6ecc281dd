//! The messages that other threads send to the window's event loop.

use super::launch::Launch;
use super::quotes::Snapshot;
use crate::base::diagnostic::Diagnostic;
use crate::building::Building;
use crate::files::source::Sources;
use crate::settings::Settings;
use crate::walk::Beginning;
use std::path::PathBuf;
use std::sync::Arc;
use winit::event_loop::EventLoopProxy;

#[derive(Clone)]
pub struct Mailbox(pub EventLoopProxy<Update>);

impl Mailbox {
    pub fn send(&self, update: Update) {
        // If the window has closed, the process is about to end.
        let _ = self.0.send_event(update);
    }
}

pub enum Update {
    /// The files that the dialog gave, which are none if it was closed.
    Chosen(Vec<PathBuf>),
    /// `Reading`, `Progress` and `Refused` tell of a world that is not yet the window's.
    Reading(Vec<PathBuf>),
    Progress(u32),
    Refused(Vec<Diagnostic>),
    World(Result<Box<Opened>, Vec<Diagnostic>>),
    Warnings(Vec<Diagnostic>),
    Settings(Result<Box<Settings>, Vec<Diagnostic>>),
    Files(Sources),
    Note(String),
    /// A job has an answer, or the renderer has more light to show.
    Ready,
    /// Something that is being shared has come further.
    Worked,
    Interrupted,
}

pub struct Opened {
    pub building: Arc<Building>,
    pub beginning: Beginning,
    /// Says how the model was fitted.
    pub note: Option<Diagnostic>,
    pub snapshot: Snapshot,
    /// The world has changed size, so the old pose means nothing.
    pub restart: bool,
    /// This is set for another world, and not for a new version of the last one.
    pub launch: Option<Launch>,
}
