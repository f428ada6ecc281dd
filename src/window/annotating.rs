//! What a visit does with its notes: it pins a new one to the view, and goes to the view of another.

use super::launch::Launch;
use super::notes::path;
use super::visit::Visit;
use crate::base::camera::MOST_CLIP_PLANES;
use crate::base::diagnostic::{Diagnostic, counted};
use crate::base::geometry::Vec3;
use crate::files::output::pictures;
use crate::files::source::Sources;
use crate::review::notes::{Notebook, Remark, Sight};
use cgmath::InnerSpace;
use image::RgbImage;

/// In pixels. BCF advises against a larger snapshot.
const LARGEST_SNAPSHOT: u32 = 1500;
/// In units. A line that has been through a file comes back this near to where it was.
const SAME_END: f64 = 1e-6;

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
            lines: self.tape.lines(),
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
        self.tape.noted.clear();
        let own = self.tape.lines();
        let is_shown = |ends: &[Vec3; 2]| {
            own.iter().any(|it| (0..2).all(|end| (it[end] - ends[end]).magnitude() < SAME_END))
        };
        self.tape.noted = sight.lines.into_iter().filter(|it| !is_shown(it)).collect();
        self.stand_at(pose);
        (sight.missing > 0).then(|| {
            format!("This world lacks {} of the note", counted(sight.missing as u64, "element"))
        })
    }
}
