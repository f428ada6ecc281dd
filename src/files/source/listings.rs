//! Finds a file whose name differs from the one asked for only in letter case.

use super::builtin;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// The names in each folder looked at so far, by their lower-case spelling.
#[derive(Clone, Debug, Default)]
pub struct Listings(HashMap<PathBuf, Listing>);

#[derive(Clone, Debug)]
struct Listing {
    names: Arc<HashMap<Vec<u8>, OsString>>,
    /// When the folder last gained or lost a name. `None` if that was too lately to tell the next
    /// change from it.
    modified: Option<SystemTime>,
}

/// The coarsest clock that a file system keeps is FAT's.
const CLOCK_TICK: Duration = Duration::from_secs(2);

fn modified(folder: &Path) -> Option<SystemTime> {
    Path::new(".").join(folder).metadata().ok()?.modified().ok()
}

/// In a name that is not UTF-8, a byte that follows a high one may be half of a character.
fn lower_case(name: &OsStr) -> Vec<u8> {
    if let Some(text) = name.to_str() {
        return text.to_lowercase().into_bytes();
    }
    let bytes = name.as_encoded_bytes();
    let lower = |(before, byte): (&u8, &u8)| match before.is_ascii() {
        true => byte.to_ascii_lowercase(),
        false => *byte,
    };
    [0].iter().chain(bytes).zip(bytes).map(lower).collect()
}

impl Listings {
    pub fn forget_changed(&mut self) {
        self.0
            .retain(|folder, known| known.modified.is_some() && known.modified == modified(folder));
    }

    pub fn match_case(&mut self, path: &Path) -> PathBuf {
        if builtin::holds(path) || path.exists() {
            return path.into();
        }
        let mut matched = PathBuf::new();
        for part in path.components() {
            let other_case = match part {
                Component::Normal(name) if !matched.join(name).exists() => {
                    self.names_in(&matched).get(&lower_case(name)).cloned()
                }
                _ => None,
            };
            matched.push(other_case.as_deref().unwrap_or(part.as_os_str()));
        }
        matched
    }

    fn names_in(&mut self, folder: &Path) -> &HashMap<Vec<u8>, OsString> {
        let listing = self.0.entry(folder.into()).or_insert_with(|| {
            let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > CLOCK_TICK);
            let modified = modified(folder).filter(is_settled);
            let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            names.sort();
            let names = names.into_iter().map(|name| (lower_case(&name), name));
            Listing { names: Arc::new(names.collect()), modified }
        });
        &listing.names
    }
}
