//! The window: turns the platform's events into a viewer's actions and frames.

mod annotating;
mod browser;
mod changes;
mod controls;
mod daylight;
mod editor;
mod events;
mod grid;
mod incoming;
mod input;
mod inspect;
mod job;
mod launch;
mod lettering;
mod map;
mod marks;
mod notes;
mod overlay;
mod panels;
mod quotes;
mod reframing;
mod reload;
mod review;
mod reviewing;
mod screen;
mod screenshot;
mod section;
mod share;
mod sidebar;
mod tape;
mod theme;
mod travel;
mod update;
mod viewer;
mod visit;
mod watch;

pub use launch::Launch;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::files::output::{Journal, interrupt};
use crate::files::source::Sources;
use crate::settings::Settings;
use events::Events;
use update::{Mailbox, Update};
use viewer::Viewer;
use winit::event_loop::EventLoop;

/// Returns false if the window closed without a world ever having opened.
pub fn run(
    launch: Launch,
    settings: Settings,
    files: Sources,
    record: Option<Journal>,
) -> Result<bool> {
    let event_loop = EventLoop::<Update>::with_user_event().build().map_err(|error| {
        let cause = crate::render::context::cause_of(&error);
        Diagnostic::error("no-display", format!("there is no display to open a window on: {cause}"))
            .advise("`worldwalk render [WORLD] -o view.png` draws a picture without one")
    })?;
    let window = Mailbox(event_loop.create_proxy());
    if record.is_some() {
        let window = window.clone();
        interrupt::defer(move || window.send(Update::Interrupted));
    }
    let mut events = Events::new(Viewer::new(launch, settings, files, record, window));
    let ran = event_loop.run_app(&mut events);
    events.outcome?;
    ran.map_err(|error| Diagnostic::error("no-display", format!("the window failed: {error}")))?;
    Ok(!events.viewer.is_broken())
}
