//! The numbered records of a STEP file (ISO 10303-21), which is the text that IFC is saved as.

use super::edits::Edits;
use crate::base::diagnostic::Place;
use crate::base::number::begins_in_any_case;
use crate::files::source::{blank, split_lines};
use ifc_lite_core::{EntityDecoder, EntityIndex, EntityScanner, IfcType, skip_step_comment};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::sync::Arc;

/// The usual length of a record, for sizing the index.
const BYTES_A_RECORD: usize = 50;
/// Enough to hold a record's number, class and GlobalId.
const RECORD_HEAD_BYTES: usize = 256;

pub struct Records {
    bytes: Vec<u8>,
    spans: Arc<EntityIndex>,
    /// The records that have a GlobalId, and those of unknown classes, in the file's order.
    pub rooted: Vec<(u32, IfcType)>,
    /// Where each stretch of text begins that is not a whole record.
    pub unreadable: Vec<usize>,
    /// The numbers that stand for two different records.
    pub ambiguous: FxHashSet<u32>,
}

impl Records {
    pub fn index(mut bytes: Vec<u8>) -> Self {
        let mut spans = EntityIndex::default();
        spans.reserve(bytes.len() / BYTES_A_RECORD);
        let (mut rooted, mut unreadable, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scanner, mut ambiguous) = (EntityScanner::new(&bytes), FxHashSet::default());
        let mut last_end = scanner.position();
        while let Some((id, keyword, start, end)) = scanner.next_entity() {
            unreadable.extend(stray_text(&bytes, last_end..start));
            // A record that lost its end runs on into a later one.
            if let Some(zero) = memchr::memchr(0, &bytes[start..end]) {
                unreadable.push(start + zero);
            } else if let Some((from, to)) = spans.insert(id, (start, end)) {
                match bytes[from..to] == bytes[start..end] {
                    true => repeats.push(from..to),
                    false => _ = ambiguous.insert(id),
                }
            } else {
                let class = IfcType::from_str(keyword);
                if class.is_subtype_of(IfcType::IfcRoot) || matches!(class, IfcType::Unknown(_)) {
                    rooted.push((id, class));
                }
            }
            last_end = end;
        }
        unreadable.extend(stray_text(&bytes, last_end..bytes.len()));
        // A record that is written twice would be drawn twice.
        repeats.into_iter().for_each(|repeat| blank(&mut bytes[repeat]));
        Self { bytes, spans: Arc::new(spans), rooted, unreadable, ambiguous }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn spans(&self) -> Arc<EntityIndex> {
        self.spans.clone()
    }

    pub fn decoder(&self) -> EntityDecoder<'_> {
        EntityDecoder::with_arc_index(&self.bytes, self.spans())
    }

    pub fn edits(&self) -> Edits {
        Edits::beside(self.spans())
    }

    /// The records of one class, which must be a class that has a GlobalId.
    pub fn of_class(&self, class: IfcType) -> impl Iterator<Item = u32> {
        self.rooted.iter().filter(move |(_, own)| *own == class).map(|&(id, _)| id)
    }

    pub fn class(&self, id: u32) -> Option<IfcType> {
        class_of(self.text(id)?)
    }

    /// The class and the GlobalId of the record that begins on a byte's line, even if it is broken.
    pub fn identity_at(&self, offset: usize) -> Option<(IfcType, String)> {
        let from = if self.bytes[offset] == b'#' { offset } else { self.line_start(offset) };
        let line = split_lines(&self.bytes[from..self.bytes.len().min(from + RECORD_HEAD_BYTES)])
            .next()?;
        let global_id = line.split(|&byte| byte == b'\'').nth(1)?;
        Some((class_of(line)?, String::from_utf8_lossy(global_id).into()))
    }

    fn line_start(&self, offset: usize) -> usize {
        memchr::memrchr2(b'\n', b'\r', &self.bytes[..offset]).map_or(0, |end| end + 1)
    }

    pub fn start(&self, id: u32) -> Option<usize> {
        self.spans.get(&id).map(|&(start, _)| start)
    }

    /// The text of a record, from its `#` to its `;`.
    pub fn text(&self, id: u32) -> Option<&[u8]> {
        self.spans.get(&id).map(|&(start, end)| &self.bytes[start..end])
    }

    /// The numbers that a record refers to.
    pub fn references(&self, id: u32) -> impl Iterator<Item = u32> {
        let mut rest = self.text(id).map_or(&[][..], |text| &text[1..]);
        std::iter::from_fn(move || {
            loop {
                let at = memchr::memchr3(b'#', b'\'', b'/', rest)?;
                let after = &rest[at + 1..];
                match rest[at] {
                    b'\'' => rest = &after[memchr::memchr(b'\'', after)? + 1..],
                    b'/' if after.starts_with(b"*") => rest = &rest[skip_step_comment(rest, at)?..],
                    b'/' => rest = after,
                    _ => {
                        let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                        rest = &after[digits..];
                        let number = |sum: u32, digit: &u8| {
                            sum.saturating_mul(10).saturating_add(u32::from(digit - b'0'))
                        };
                        return Some(after[..digits].iter().fold(0, number));
                    }
                }
            }
        })
    }

    /// An old record is blanked and its new text goes at the end, so that all others keep their lines.
    pub fn apply(&mut self, edits: Edits) {
        for (id, text) in edits.into_records() {
            let spans = Arc::make_mut(&mut self.spans);
            if let Some((start, end)) = spans.remove(&id) {
                blank(&mut self.bytes[start..end]);
            }
            if let Some(text) = text {
                let start = self.bytes.len() + 1;
                self.bytes.extend(format!("\n#{id}={text};").bytes());
                spans.insert(id, (start, self.bytes.len()));
            }
        }
    }

    /// The line that holds a byte. It comes with its text, since the file may be a zipped one.
    pub fn place(&self, path: &Path, offset: usize) -> Place {
        let start = self.line_start(offset);
        let line = split_lines(&self.bytes[..start]).count() as u32 + 1;
        let text = split_lines(&self.bytes[start..]).next().map(Vec::from);
        Place { text, ..Place::line(path, line) }
    }
}

fn class_of(record: &[u8]) -> Option<IfcType> {
    let mut rest = record[memchr::memchr(b'=', record)? + 1..].trim_ascii_start();
    while rest.starts_with(b"/*") {
        rest = rest[skip_step_comment(rest, 0)?..].trim_ascii_start();
    }
    let letters = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    Some(IfcType::from_str(str::from_utf8(&rest[..letters]).ok()?))
}

/// Where the first thing between two records is that does not belong there.
fn stray_text(bytes: &[u8], gap: std::ops::Range<usize>) -> Option<usize> {
    const END: &[u8] = b"END-ISO-10303-21";
    let mut at = gap.start;
    while at < gap.end {
        let rest = &bytes[at..gap.end];
        let begins = |word: &[u8]| begins_in_any_case(rest, word);
        at = if rest[0].is_ascii_whitespace() || rest[0] == b';' {
            at + 1
        } else if begins(b"/*")
            && let Some(after) = skip_step_comment(bytes, at)
        {
            after
        } else if begins(b"ENDSEC") || begins(b"DATA") {
            at + memchr::memchr(b';', rest).unwrap_or(rest.len())
        } else {
            // A signature or padding may follow the end.
            return (!begins(END)).then_some(at);
        };
    }
    None
}
