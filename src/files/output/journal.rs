//! A file that is saved again and again, and only ever over what it last held.

use super::{Existing, check_destination, save};
use crate::base::diagnostic::Result;
use crate::files::source::{Sources, folder_of};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Journal {
    asked: PathBuf,
    path: PathBuf,
    /// Applies until the first save.
    existing: Existing,
    saved: Option<Vec<u8>>,
}

impl Journal {
    pub fn new(path: &Path, sources: &Sources, existing: Existing) -> Result<Self> {
        check_destination(path, sources, existing)?;
        Ok(Self { asked: path.into(), path: path.into(), existing, saved: None })
    }

    /// If someone else has taken the name, this moves to a free one beside it, and returns that.
    /// If the folder has gone, it moves to the working folder.
    pub fn save(&mut self, bytes: Vec<u8>, sources: &Sources) -> Result<Option<&Path>> {
        let existing = match &self.saved {
            Some(saved) => Existing::replace_if(super::holds(&self.path, saved)),
            None => self.existing,
        };
        let is_taken = check_destination(&self.path, sources, existing).is_err();
        let (path, existing) = match is_taken {
            true => (self.free_name(sources), Existing::Keep),
            false => (self.path.clone(), existing),
        };
        save(&path, sources, existing, &bytes)?;
        (self.path, self.saved) = (path, Some(bytes));
        Ok(is_taken.then_some(&self.path))
    }

    fn free_name(&self, sources: &Sources) -> PathBuf {
        super::first_free(sources, |number| {
            let mut name = self.asked.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            let folder = Some(folder_of(&self.asked)).filter(|folder| folder.is_dir());
            let path = folder.unwrap_or(Path::new("")).join(name);
            path.with_added_extension(self.asked.extension().unwrap_or_default())
        })
    }
}
