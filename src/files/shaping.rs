//! Turns words in any script into placed glyphs, from the built-in typeface and the system's fonts.

use rustybuzz::ttf_parser::{self, GlyphId, OutlineBuilder};
use rustybuzz::{Direction, Face, UnicodeBuffer};
use std::borrow::Cow;
use std::collections::BTreeSet;
use unicode_bidi::ParagraphBidiInfo;

/// The text of a glyph that shares its letter with another.
const NO_TEXT: char = '\u{200b}';

/// The files of the fonts that some words need, each with the index of a face. The built-in one is first.
pub struct Fonts {
    files: Vec<(Cow<'static, [u8]>, u32)>,
    /// The letters that no font has.
    pub missing: BTreeSet<char>,
    /// Whether the system's fonts were looked through, which is slow.
    pub has_searched: bool,
}

/// A shape, and the letters that it stands for. Its width is in thousandths of the lettering's size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Glyph {
    face: usize,
    id: u16,
    pub text: String,
    pub width: i32,
}

/// Glyphs from left to right, each with its place. Lengths are in the lettering's size, and y runs up.
#[derive(Default)]
pub struct Line {
    pub glyphs: Vec<(Glyph, [f32; 2])>,
    pub width: f32,
}

fn has_letter(face: &ttf_parser::Face, letter: char) -> bool {
    let has_outline = |glyph| letter.is_whitespace() || face.glyph_bounding_box(glyph).is_some();
    face.glyph_index(letter).is_some_and(has_outline)
}

impl Fonts {
    /// Looks through the system's fonts only if the built-in one lacks a letter.
    pub fn for_letters(letters: impl Iterator<Item = char>) -> Self {
        let built_in = epaint_default_fonts::UBUNTU_LIGHT;
        let mut fonts = Self {
            files: vec![(built_in.into(), 0)],
            missing: letters.collect(),
            has_searched: false,
        };
        fonts.supplies(built_in, 0);
        if fonts.missing.is_empty() {
            return fonts;
        }
        fonts.has_searched = true;
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_key(|face| {
            let (name, weight) = (&face.post_script_name, face.weight.0);
            let is_slanted = face.style != fontdb::Style::Normal;
            let boldness = weight.abs_diff(fontdb::Weight::NORMAL.0);
            (is_slanted, boldness, face.monospaced, !name.contains("Sans"), name)
        });
        for face in faces {
            system.with_face_data(face.id, |bytes, index| {
                if fonts.supplies(bytes, index) {
                    fonts.files.push((bytes.to_vec().into(), index));
                }
            });
            if fonts.missing.is_empty() {
                break;
            }
        }
        fonts
    }

    /// The system's font files that were needed, each with the index of a face.
    pub fn into_system_files(self) -> impl Iterator<Item = (Vec<u8>, u32)> {
        self.files.into_iter().skip(1).map(|(bytes, index)| (bytes.into_owned(), index))
    }

    /// Strikes a font's letters off those that are missing. Returns whether it had any.
    fn supplies(&mut self, bytes: &[u8], index: u32) -> bool {
        let before = self.missing.len();
        if let Ok(face) = ttf_parser::Face::parse(bytes, index) {
            self.missing.retain(|&letter| !has_letter(&face, letter));
        }
        self.missing.len() < before
    }

    pub fn shaper(&self) -> Shaper<'_> {
        Shaper(self.files.iter().filter_map(|file| Face::from_slice(&file.0, file.1)).collect())
    }
}

pub struct Shaper<'a>(Vec<Face<'a>>);

impl Shaper<'_> {
    pub fn line(&self, text: &str) -> Line {
        let mut line = Line::default();
        if text.is_empty() {
            return line;
        }
        let face_of = |letter| self.0.iter().position(|it| has_letter(it, letter)).unwrap_or(0);
        let (levels, runs) = ParagraphBidiInfo::new(text, None).visual_runs(0..text.len());
        for run in runs {
            let is_leftward = levels[run.start].is_rtl();
            let letters: Vec<_> = text[run].chars().map(|it| (face_of(it), it)).collect();
            let mut stretches: Vec<_> = letters.chunk_by(|a, b| a.0 == b.0).collect();
            if is_leftward {
                stretches.reverse();
            }
            for stretch in stretches {
                let words: String = stretch.iter().map(|letter| letter.1).collect();
                self.add(&mut line, &words, stretch[0].0, is_leftward);
            }
        }
        line
    }

    /// Adds words that are in one face and run one way.
    fn add(&self, line: &mut Line, words: &str, face: usize, is_leftward: bool) {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(words);
        buffer.set_direction(if is_leftward {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        let shaped = rustybuzz::shape(&self.0[face], &[], buffer);
        let in_sizes = |units: i32| units as f32 * self.unit(face);
        let glyphs: Vec<_> = shaped.glyph_infos().iter().zip(shaped.glyph_positions()).collect();
        for cluster in glyphs.chunk_by(|a, b| a.0.cluster == b.0.cluster) {
            let start = cluster[0].0.cluster as usize;
            let later = glyphs.iter().map(|it| it.0.cluster as usize).filter(|&at| at > start);
            let end = later.min().unwrap_or(words.len());
            let mut letters = words.get(start..end).unwrap_or_default().chars();
            for (index, (glyph, place)) in cluster.iter().enumerate() {
                let mut text = String::from(letters.next().unwrap_or(NO_TEXT));
                if index + 1 == cluster.len() {
                    text.extend(&mut letters);
                }
                let at = [line.width + in_sizes(place.x_offset), in_sizes(place.y_offset)];
                let width = (1000.0 * in_sizes(place.x_advance)).round() as i32;
                line.glyphs.push((Glyph { face, id: glyph.glyph_id as u16, text, width }, at));
                line.width += in_sizes(place.x_advance);
            }
        }
    }

    fn unit(&self, face: usize) -> f32 {
        (self.0[face].units_per_em() as f32).recip()
    }

    /// The size of a unit of a glyph's outline, as a share of the lettering's size.
    pub fn unit_of(&self, glyph: &Glyph) -> f32 {
        self.unit(glyph.face)
    }

    /// Returns whether the glyph has an outline.
    pub fn trace(&self, glyph: &Glyph, pen: &mut dyn OutlineBuilder) -> bool {
        self.0[glyph.face].outline_glyph(GlyphId(glyph.id), pen).is_some()
    }
}
