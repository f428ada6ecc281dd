//! The text of a world as it was when read, so that its lines can be shown while the file is broken.

use crate::base::diagnostic::Place;
use crate::files::source::{self, Sources};
use crate::world::{Node, World};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Far more than anyone writes by hand. Longer files are quoted from the disk.
const MOST_BYTES: u64 = 8 << 20;

pub struct Snapshot(HashMap<Arc<Path>, Option<Vec<u8>>>);

impl Snapshot {
    pub fn of(world: &World) -> Self {
        let (mut files, mut room) = (HashMap::new(), MOST_BYTES);
        for content in world.nodes.iter().map(Node::content) {
            files.entry(content.file.clone()).or_insert_with(|| {
                let file = Sources::default().open(&content.file).ok()?;
                let bytes = file.into_text().into_bytes(room).ok()?;
                room = room.saturating_sub(bytes.len() as u64);
                Some(bytes)
            });
        }
        Self(files)
    }

    /// `None` if the file was not kept.
    pub fn line(&self, place: &Place) -> Option<String> {
        let text = self.0.get(&place.file)?.as_ref()?;
        let line = source::split_lines(text).nth(place.line? as usize - 1)?;
        Some(String::from_utf8_lossy(line).into_owned())
    }
}
