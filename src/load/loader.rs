//! Picks the reader for each file, and reads a file once however often it is placed.

use crate::base::diagnostic::{Diagnostic, Place, Result, shown_path};
use crate::files::memory;
use crate::files::source::{Opened, identity};
use crate::import::model::{self, Model, Stored};
use crate::import::{self, Context};
use crate::language::{self, Placer};
use crate::world::{Emitter, PartKind};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Loader {
    /// `None` for a file whose errors have been reported.
    files: HashMap<PathBuf, Option<Stored>>,
    being_read: Vec<PathBuf>,
    pub imported_any: bool,
}

impl Placer for Loader {
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        place: Place,
    ) -> Result<Option<Stored>> {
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
            let stored = model.ok().map(|mut model| {
                // The world around a placed file lights it. Only the lamps that were typed in come along.
                let is_text = super::is_text_world(path);
                model
                    .keep_lights(|light| is_text && matches!(light.emitter, Emitter::Point { .. }));
                store(context, model)
            });
            self.files.insert(key.clone(), stored);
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
        let model = memory::for_file(path, || match importer {
            Some(read) => read(context, path, file),
            None => language::read(context, self, path, file),
        });
        self.being_read.pop();
        let mut model = model?;
        // Only a GLB that was made from a text world has an eye height and is not marked.
        model.surroundings.modelled |=
            importer.is_some() && model.surroundings.eye_height.is_none();
        self.imported_any |= importer.is_some();
        Ok(model)
    }
}

pub fn store(context: &mut Context, model: Model) -> Stored {
    let (is_text, declared) = (super::is_text_world(&model.file), model.declared);
    let mut stored = model.store(context);
    if !is_text {
        stored.import = Some(declared.transform(context.options.frame(&declared)));
        if let Some(mesh) = context.meshes.last_mut().filter(|_| stored.totals.meshes == 1)
            && mesh.parts.iter().all(|part| part.kind == mesh.parts[0].kind)
        {
            mesh.parts.iter_mut().for_each(|part| part.kind = PartKind::Ungrouped);
        }
    }
    stored
}
