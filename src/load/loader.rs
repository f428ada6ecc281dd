//! Picks the reader for each file, and reads a file once however often it is placed.

use crate::base::diagnostic::{Diagnostic, Place, Result, shown_path};
use crate::files::source::{Opened, identity};
use crate::import::model::{self, Model};
use crate::import::{self, Context};
use crate::language::{self, Placer};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub struct Loader {
    /// `None` for a file whose errors have been reported.
    files: HashMap<PathBuf, Option<Arc<Model>>>,
    being_read: Vec<PathBuf>,
    pub imported_any: bool,
}

impl Placer for Loader {
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        place: Place,
    ) -> Result<Option<Arc<Model>>> {
        let file = context.sources.open(path)?;
        let key = identity(path);
        if self.being_read.contains(&key) {
            return Err(Diagnostic::error(
                "places-itself",
                format!("`{}` places itself", shown_path(path)),
            )
            .advise("move the shared part into a file of its own"));
        }
        model::check_depth(self.being_read.len())?;
        if !self.files.contains_key(&key) {
            context.placed_by.push(place);
            let model = self
                .read(context, path, file)
                .map_err(|error| context.say(error.at(Place::file(path))));
            context.placed_by.pop();
            self.files.insert(key.clone(), model.ok().map(Arc::new));
        }
        Ok(self.files[&key].clone())
    }
}

impl Loader {
    pub fn read(&mut self, context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
        let importer = import::reader_for(path)?;
        if file.size == 0 {
            return Err(Diagnostic::error(
                "nothing-to-draw",
                "the file is empty, so there is nothing to draw",
            )
            .advise("`worldwalk new FILE` writes a world to start from"));
        }
        self.being_read.push(identity(path));
        let model = match importer {
            Some(read) => read(context, path, file),
            None => language::read(context, self, path, file),
        };
        self.being_read.pop();
        let mut model = model?;
        model.note_borrowed_texture();
        model.totals().check()?;
        model.import = importer.map(|_| context.options.import_transform());
        self.imported_any |= importer.is_some();
        Ok(model)
    }
}
