//! The notes of a visit: the file that they are in, the one that is open, and what is being typed.

use super::launch::Launch;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::files::source::{Sources, builtin};
use crate::review::notes::{Notebook, Remark, Sight};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Notes {
    /// `None` until the file has been read.
    pub book: Option<Result<Notebook>>,
    /// One for each note.
    pub sights: Vec<Sight>,
    /// The `entry` of the note that is open.
    pub chosen: Option<String>,
    pub draft: String,
    /// What has been typed as a reply to each note, by its `entry`.
    pub replies: BTreeMap<String, String>,
    /// Why the last change was not saved. Its text is still there to be saved again.
    pub refusal: Option<Diagnostic>,
}

/// The file that was asked for, or else one beside the world that has the world's name.
pub fn path(launch: &Launch) -> PathBuf {
    let world = &launch.worlds[0];
    let beside =
        || if builtin::holds(world) { "notes.bcf".into() } else { world.with_extension("bcf") };
    launch.notes.clone().unwrap_or_else(beside)
}

impl Notes {
    /// Lets `change` save something, and returns whether it did.
    pub fn save(&mut self, change: impl FnOnce(&mut Notebook) -> Result<()>) -> bool {
        self.refusal = match &mut self.book {
            Some(Ok(book)) => change(book).err(),
            Some(Err(error)) => Some(error.clone()),
            None => return false,
        };
        self.sights.clear();
        self.refusal.is_none()
    }

    pub fn save_reply(&mut self, sources: &Sources) {
        let entry = self.chosen.clone().unwrap_or_default();
        let remark = Remark::now(self.replies.get(&entry).map_or("", String::as_str));
        if self.save(|book| book.reply(&entry, &remark, sources)) {
            self.replies.remove(&entry);
        }
    }

    /// Opens whatever has been typed and not saved. Returns whether there is any.
    pub fn reveal_unsaved(&mut self) -> bool {
        let book = self.book.iter().flatten().flat_map(|book| &book.notes);
        let is_typed =
            |entry: &&String| self.replies.get(*entry).is_some_and(|it| !it.trim().is_empty());
        self.chosen = book.map(|note| &note.entry).find(is_typed).cloned();
        self.chosen.is_some() || !self.draft.trim().is_empty()
    }

    pub fn set_closed(&mut self, is_closed: bool, sources: &Sources) {
        let entry = self.chosen.clone().unwrap_or_default();
        self.save(|book| book.set_closed(&entry, is_closed, sources));
    }
}
