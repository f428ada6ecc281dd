//! A world that is on its way into the window: asking for one, and showing how far it has come.

use super::overlay::Panel;
use super::panels;
use super::theme::AMBER;
use super::update::{Mailbox, Update};
use crate::base::diagnostic::{Diagnostic, counted, printable};
use crate::files::source::folder_of;
use crate::review::notes::is_notes_file;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use winit::window::Window;

const BAR_CELLS: usize = 30;
/// Nobody closes a dialog this soon, so there was none. That is all that tells the two apart.
const QUICKEST_CANCEL: Duration = Duration::from_millis(250);

pub struct Incoming {
    name: String,
    began: Instant,
    pub percent: u32,
    pub errors: Vec<Diagnostic>,
}

/// What the title bar calls these files.
pub fn name_of(worlds: &[PathBuf]) -> String {
    let first = printable(&worlds[0].file_name().unwrap_or_default().to_string_lossy());
    match worlds.len() as u64 - 1 {
        0 => first,
        more => format!("{first} and {}", counted(more, "more file")),
    }
}

impl Incoming {
    pub fn new(worlds: &[PathBuf]) -> Self {
        Self { name: name_of(worlds), began: Instant::now(), percent: 0, errors: Vec::new() }
    }

    pub fn panel(&self) -> Panel {
        let next = format!(
            "{} did not open. Mend and save it, drop another file here, or press {}. Esc closes this.",
            self.name,
            panels::OPEN_KEYS
        );
        panels::errors(&self.errors, &next).unwrap_or_else(|| {
            let full = self.percent.min(100) as usize * BAR_CELLS / 100;
            let stage = match self.percent {
                0 => "Reading".into(),
                percent @ 1..100 => format!("Reading, {percent}%"),
                _ => "Getting it ready".into(),
            };
            let bar = "█".repeat(full) + &"░".repeat(BAR_CELLS - full);
            Panel {
                footer: Some(format!("{stage}   {} s", self.began.elapsed().as_secs())),
                ..Panel::text(egui::Align2::CENTER_CENTER, bar).titled(&self.name, AMBER)
            }
        })
    }
}

/// What a dialog asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Worlds,
    Notes,
    NewNotes,
}

/// Shows the system's own dialog. The answer comes as an update, and the window goes on meanwhile.
pub fn ask(window: &Window, wanted: Wanted, near: &Path, events: Mailbox) {
    let mut dialog = rfd::AsyncFileDialog::new().set_parent(window);
    if let Some(folder) = std::path::absolute(folder_of(near)).ok().filter(|it| it.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    let notes = |dialog: rfd::AsyncFileDialog, title| {
        dialog.set_title(title).add_filter("BCF", &["bcf", "bcfzip"])
    };
    // macOS needs the dialog to be made on this thread.
    match wanted {
        Wanted::Worlds => {
            wait_for(dialog.set_title("Open a world or a model").pick_files(), wanted, events)
        }
        Wanted::Notes => wait_for(notes(dialog, "Open notes").pick_files(), wanted, events),
        Wanted::NewNotes => {
            let answer = notes(dialog, "Keep notes in").set_file_name("notes.bcf").save_file();
            wait_for(async { answer.await.map(|file| vec![file]) }, wanted, events)
        }
    }
}

fn wait_for(
    answer: impl Future<Output = Option<Vec<rfd::FileHandle>>> + Send + 'static,
    wanted: Wanted,
    events: Mailbox,
) {
    let asked = Instant::now();
    std::thread::spawn(move || {
        let files = pollster::block_on(answer).unwrap_or_default();
        if files.is_empty() && asked.elapsed() < QUICKEST_CANCEL {
            let news =
                "There is no file dialog here. Install zenity, or drop a file on the window.";
            events.send(Update::Note(news.into()));
        }
        let path = |file: &rfd::FileHandle| match wanted == Wanted::NewNotes
            && !is_notes_file(file.path())
        {
            true => file.path().with_added_extension("bcf"),
            false => file.path().into(),
        };
        events.send(Update::Chosen(files.iter().map(path).collect()));
    });
}
