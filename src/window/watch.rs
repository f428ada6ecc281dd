//! Hears from the system when a file that matters may have changed, and of no other file.

use crate::files::source;
use notify::{RecursiveMode, Watcher};
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

/// The system folds repeats of an event that has not been read yet. So a pause after a repeat makes
/// a download or a log that grows beside the world nearly free.
const PAUSE_AFTER_A_REPEAT: Duration = Duration::from_millis(10);

pub struct Watch {
    /// `None` if the system has no watches left.
    watcher: Option<notify::RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    /// In lower case: every file that matters, and every folder on the way to one.
    names: Arc<RwLock<HashSet<String>>>,
}

fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

impl Watch {
    pub fn new(changed: impl Fn() + Send + 'static) -> Self {
        let names = Arc::<RwLock<HashSet<String>>>::default();
        let (wanted, mut last_ignored) = (names.clone(), Vec::new());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return changed() };
            let matters = |path: &PathBuf| {
                let wanted = wanted.read().unwrap_or_else(PoisonError::into_inner);
                path.file_name().is_none_or(|name| wanted.contains(&folded(name)))
            };
            // Our own reading is reported too.
            if !event.kind.is_access() && event.paths.iter().any(matters) {
                changed();
            } else if !event.paths.iter().any(matters)
                && std::mem::replace(&mut last_ignored, event.paths) == last_ignored
            {
                std::thread::sleep(PAUSE_AFTER_A_REPEAT);
            }
        });
        Self { watcher: watcher.ok(), folders: BTreeSet::new(), names }
    }

    /// Watches their folders, since a file that is saved by renaming is a new file.
    pub fn cover<'a>(&mut self, files: impl Iterator<Item = &'a Path>) {
        let Some(watcher) = &mut self.watcher else { return };
        let files: Vec<&Path> = files.collect();
        *self.names.write().unwrap_or_else(PoisonError::into_inner) =
            files.iter().flat_map(|file| file.iter()).map(folded).collect();
        let folders: BTreeSet<_> = files.into_iter().map(source::folder_of).collect();
        let nearest = |folder| {
            source::settled(folder).ancestors().find(|folder| folder.is_dir()).map(PathBuf::from)
        };
        let wanted: BTreeSet<PathBuf> = folders.into_iter().filter_map(nearest).collect();
        // Polling covers any folder that cannot be watched.
        for gone in self.folders.difference(&wanted) {
            let _ = watcher.unwatch(gone);
        }
        for fresh in wanted.difference(&self.folders) {
            let _ = watcher.watch(fresh, RecursiveMode::NonRecursive);
        }
        self.folders = wanted;
    }
}
