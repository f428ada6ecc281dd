//! The ZIP archive of a BCF file. What is not replaced is copied byte for byte.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::limits::NOTES_BYTES;
use crate::files::source::{Opened, Sources};
use indicatif::HumanBytes;
use rustc_hash::FxHashMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub struct Archive {
    zip: Option<ZipArchive<Cursor<Vec<u8>>>>,
    /// The index of each entry, by its name with forward slashes. Some tools on Windows write backslashes.
    pub entries: FxHashMap<String, usize>,
    /// How many more bytes may be unpacked.
    budget: u64,
}

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-notes", format!("this cannot be read as BCF: {cause}"))
}

impl Archive {
    /// A file that does not exist yet is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = match path.exists() {
            true => Sources::default().open(path)?.into_bytes(NOTES_BYTES)?,
            false => Vec::new(),
        };
        let zip = (!bytes.is_empty()).then(|| ZipArchive::new(Cursor::new(bytes)));
        let mut zip = zip.transpose().map_err(|_| broken("it is not a whole ZIP archive"))?;
        let mut entries = FxHashMap::default();
        if let Some(zip) = &mut zip {
            for index in 0..zip.len() {
                let entry = zip.by_index_raw(index).map_err(broken)?;
                entries.insert(String::from_utf8_lossy(entry.name_raw()).replace('\\', "/"), index);
            }
        }
        Ok(Self { zip, entries, budget: NOTES_BYTES })
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        let missing = || broken(format!("it lacks {}", quoted(name)));
        let (zip, &index) = self.zip.as_mut().zip(self.entries.get(name)).ok_or_else(missing)?;
        let entry = zip.by_index(index).map_err(broken)?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        self.budget = (self.budget.checked_sub(size)).ok_or_else(|| {
            Diagnostic::over_limit(
                "the notes are too large once they are unpacked",
                HumanBytes(NOTES_BYTES),
            )
        })?;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(broken)?;
        String::from_utf8(Opened::from(bytes).into_text().into_bytes(NOTES_BYTES)?).map_err(broken)
    }

    /// The whole file, with these entries added or replaced.
    pub fn with(mut self, new: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        let replaced: Vec<_> = new.iter().filter_map(|(name, _)| self.entries.get(name)).collect();
        if let Some(zip) = &mut self.zip {
            for index in (0..zip.len()).filter(|index| !replaced.contains(&index)) {
                out.raw_copy_file(zip.by_index_raw(index)?)?;
            }
        }
        for (name, bytes) in new {
            out.start_file(name, SimpleFileOptions::default())?;
            out.write_all(bytes)?;
        }
        Ok(out.finish()?.into_inner())
    }
}
