//! Finds the system's fonts for letters that the built-in ones lack, once such a letter is on the screen.

use super::job::Job;
use super::update::{Mailbox, Update};
use crate::files::shaping::Fonts;
use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::epaint::{ClippedShape, Shape};
use egui::{Context, FontData, FontFamily};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Lettering {
    seen: FxHashSet<char>,
    lacking: Vec<char>,
    search: Job<Vec<(Vec<u8>, u32)>>,
    fonts_added: usize,
}

impl Lettering {
    pub fn read(&mut self, context: &Context, shapes: &[ClippedShape]) {
        for shape in shapes {
            let Shape::Text(text) = &shape.shape else { continue };
            let (job, text) = (&text.galley.job, text.galley.text());
            for letter in text.chars().filter(|&it| !it.is_ascii() && self.seen.insert(it)) {
                let font = &job.sections[0].format.font_id;
                self.lacking.extend(
                    (!context.fonts_mut(|it| it.has_glyph(font, letter))).then_some(letter),
                );
            }
        }
    }

    /// Adds the fonts that have been found, and looks for any more that are needed.
    pub fn refresh(&mut self, contexts: [&Context; 2], window: &Mailbox) {
        for (bytes, index) in self.search.answer().into_iter().flatten() {
            // A font lasts as long as the window, and both contexts share it.
            let data = FontData { index, ..FontData::from_static(bytes.leak()) };
            let families = [FontFamily::Proportional, FontFamily::Monospace];
            let families =
                families.map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            self.fonts_added += 1;
            let font =
                FontInsert::new(&format!("system {}", self.fonts_added), data, families.into());
            contexts.iter().for_each(|context| context.add_font(font.clone()));
            // The new font may have those that were lacking meanwhile.
            self.lacking.drain(..).for_each(|letter| _ = self.seen.remove(&letter));
            window.send(Update::Ready);
        }
        if !self.search.is_pending() && !self.lacking.is_empty() {
            let letters = std::mem::take(&mut self.lacking);
            self.search.start(window, || {
                Fonts::for_letters(letters.into_iter()).into_system_files().collect()
            });
        }
    }
}
