//! The notes of a visit: the file that they are in, the one that is open, and what is being typed.

use super::launch::Launch;
use super::visit::Visit;
use crate::base::camera::MOST_CLIP_PLANES;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::files::output::pictures;
use crate::files::source::{Sources, builtin};
use crate::review::notes::{Notebook, Remark, Sight};
use image::RgbImage;
use std::path::PathBuf;

/// In pixels. BCF advises against a larger snapshot.
const LARGEST_SNAPSHOT: u32 = 1500;

#[derive(Default)]
pub struct Notes {
    /// `None` until the file has been read.
    pub book: Option<Result<Notebook>>,
    /// One for each note.
    pub sights: Vec<Sight>,
    /// The `entry` of the note that is open.
    pub chosen: Option<String>,
    pub draft: String,
    pub reply: String,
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
    fn save(&mut self, change: impl FnOnce(&mut Notebook) -> Result<()>) -> bool {
        self.refusal = match &mut self.book {
            Some(Ok(book)) => change(book).err(),
            Some(Err(error)) => Some(error.clone()),
            None => return false,
        };
        self.sights.clear();
        self.refusal.is_none()
    }

    pub fn save_reply(&mut self, sources: &Sources) {
        let (entry, remark) = (self.chosen.clone().unwrap_or_default(), Remark::now(&self.reply));
        if self.save(|book| book.reply(&entry, &remark, sources)) {
            self.reply.clear();
        }
    }

    pub fn set_closed(&mut self, is_closed: bool, sources: &Sources) {
        let entry = self.chosen.clone().unwrap_or_default();
        self.save(|book| book.set_closed(&entry, is_closed, sources));
    }
}

impl Visit {
    /// Reads the file if it has not been read, and ties its notes to the elements. Returns what it has to say.
    pub fn refresh_notes(&mut self, launch: &Launch, fov: f64) -> Vec<Diagnostic> {
        let is_new = self.notes.book.is_none();
        let Ok(book) = self.notes.book.get_or_insert_with(|| Notebook::open(&path(launch))) else {
            return Vec::new();
        };
        match &self.review.browser {
            Some(_) if !is_new && self.notes.sights.len() == book.notes.len() => {}
            Some(browser) => self.notes.sights = Sight::of_all(&book.notes, &browser.catalog, fov),
            None => self.notes.sights.clear(),
        }
        if is_new { book.warnings.clone() } else { Vec::new() }
    }

    /// Pins the draft to the selection and the view. Returns whether it is on disk.
    pub fn save_note(&mut self, picture: RgbImage, fov: f64, sources: &Sources) -> bool {
        let Some(browser) = &self.review.browser else { return false };
        let sight = Sight {
            pose: Some(self.walk.pose()),
            fov,
            selected: Vec::from_iter(browser.selected_entry()),
            hidden: browser.hidden_entries(&self.walk.scene),
            planes: self.cut().0.into(),
            missing: 0,
        };
        let shrink = picture.width().max(picture.height()).div_ceil(LARGEST_SNAPSHOT);
        let [width, height] = [picture.width(), picture.height()].map(|side| side.div_ceil(shrink));
        let (picture, remark) =
            (image::imageops::thumbnail(&picture, width, height), Remark::now(&self.notes.draft));
        let is_saved = self.notes.save(|book| {
            let snapshot =
                pictures::png(&picture).map_err(|error| Diagnostic::error("unwritable", error))?;
            book.add(&remark, (&sight, &browser.catalog), snapshot, sources)
        });
        if is_saved {
            self.notes.draft.clear();
        }
        is_saved
    }

    /// Shows the world as the note with this index saw it. Returns what to tell the user, if anything.
    pub fn open_note(&mut self, index: usize, fov: f64) -> Option<String> {
        let entry = self.notes.book.as_ref()?.as_ref().ok()?.notes.get(index)?.entry.clone();
        (self.notes.chosen, self.notes.refusal) = (Some(entry), None);
        let (sight, browser) =
            (self.notes.sights.get(index)?.clone(), self.review.browser.as_mut()?);
        browser.select_entry(sight.selected.first().copied());
        browser.highlight_entries(&sight.selected);
        let Some(pose) = sight.pose else { return Some("This note has no view".into()) };
        browser.hide_only(&mut self.walk, sight.hidden);
        if self.map.is_dolls_house() {
            self.map.toggle_dolls_house(&mut self.walk, fov);
        }
        self.section.planes = sight.planes.into_iter().take(MOST_CLIP_PLANES).collect();
        self.stand_at(pose);
        (sight.missing > 0).then(|| {
            format!("This world lacks {} of the note", counted(sight.missing as u64, "element"))
        })
    }
}
