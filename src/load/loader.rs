//! Picks the reader for each file, and reads a file once however often it is placed.

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted, shown_path};
use crate::files::memory;
use crate::files::source::{Opened, builtin, identity};
use crate::import::model::{self, Model, Stored};
use crate::import::{self, Context};
use crate::language::reference::KitObject;
use crate::language::{self, Included, Overrides, Piece, Placer, Reading, ValueKey};
use crate::world::{Emitter, PartKind};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A file, with the names and the bits of the values that it is given.
type Key = (PathBuf, Vec<(String, ValueKey)>);

#[derive(Default)]
pub struct Loader {
    /// `None` for a file whose errors have been reported.
    files: HashMap<Key, Option<Piece>>,
    being_read: Vec<PathBuf>,
    pub imported_any: bool,
}

impl Placer for Loader {
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        overrides: &Overrides,
        place: Place,
    ) -> Result<Option<Piece>> {
        let file = context.sources.open(path)?;
        let bits = overrides.iter().map(|(name, value)| (name.clone(), value.key()));
        let key = (identity(path), bits.collect());
        self.refuse_circle(path, "places")?;
        if !self.files.contains_key(&key) {
            context.placed_by.push(place);
            let reading = self
                .read(context, path, file, overrides)
                .map_err(|error| context.say(error.at(Place::file(path))));
            context.placed_by.pop();
            let piece = reading.ok().map(|Reading { mut model, openings, names }| {
                refuse_strange_names(context, overrides, &names).map_err(|error| {
                    let object = KitObject::all().find(|it| {
                        builtin::kit_object(it.name.as_bytes()).as_deref() == Some(path)
                    });
                    object.map_or(error, |it| {
                        it.refusal(overrides.iter().map(|it| &it.0).find(|it| !names.contains(it)))
                    })
                })?;
                // The world around a placed file lights it. Only the lamps that were typed in come along.
                let is_text = !model.is_imported;
                model
                    .keep_lights(|light| is_text && matches!(light.emitter, Emitter::Point { .. }));
                Ok(Piece { stored: store(context, model), openings: openings.into() })
            });
            self.files.insert(key.clone(), piece.transpose()?);
        }
        Ok(self.files[&key].clone())
    }

    fn included_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        overrides: &Overrides,
        place: Place,
    ) -> Result<Included> {
        let file = context.sources.open(path)?;
        self.refuse_circle(path, "includes")?;
        if !matches!(import::reader_for(path), Ok(None)) {
            let error = Diagnostic::error("bad-name", "only a text world can be included");
            return Err(error.advise("a model is drawn with `PLACE`"));
        }
        self.being_read.push(identity(path));
        context.placed_by.push(place);
        let included = language::read_included(context, self, path, file, overrides);
        context.placed_by.pop();
        self.being_read.pop();
        included
    }
}

/// Refuses a value for a name that the file does not define. A file with errors is excused, as its names are unknown.
pub fn refuse_strange_names(
    context: &Context,
    overrides: &Overrides,
    names: &[String],
) -> Result<()> {
    let strange =
        overrides.iter().find(|(name, _)| !names.contains(name) && context.report.errors() == 0);
    strange.map_or(Ok(()), |(name, _)| {
        let problem =
            format!("the file has no top-level {} to replace", quoted(format!("LET {name}")));
        Err(Diagnostic::error("unknown-name", problem)
            .suggest(name, names.iter().map(String::as_str)))
    })
}

impl Loader {
    fn refuse_circle(&self, path: &Path, verb: &str) -> Result<()> {
        if self.being_read.contains(&identity(path)) {
            let problem = format!("`{}` {verb} itself", shown_path(path));
            let error = Diagnostic::error("places-itself", problem);
            return Err(error.advise("move the shared part into a file of its own"));
        }
        model::check_depth(self.being_read.len())
    }

    pub fn read(
        &mut self,
        context: &mut Context,
        path: &Path,
        file: Opened,
        overrides: &Overrides,
    ) -> Result<Reading> {
        let (importer, file) = import::reader_by_contents(path, file, &language::is_statement)?;
        if file.size == 0 {
            let problem = "the file is empty, so there is nothing to draw";
            let error = Diagnostic::error("nothing-to-draw", problem);
            return Err(error.advise("`worldwalk new FILE` writes a world to start from"));
        }
        self.being_read.push(identity(path));
        let mark = context.mark();
        let reading = memory::for_file(path, || match importer {
            Some(read) => read(context, path, file).map(Reading::from),
            None => language::read(context, self, path, file, overrides),
        });
        self.being_read.pop();
        if importer.is_none() && import::may_be_table(path) {
            context.advise_first(mark, language::RENAME_A_TABLE);
        }
        let mut reading = reading?;
        reading.model.is_imported = importer.is_some();
        // Only a GLB that was made from a text world has an eye height and is not marked.
        let surroundings = &mut reading.model.surroundings;
        surroundings.modelled |= importer.is_some() && surroundings.eye_height.is_none();
        self.imported_any |= importer.is_some();
        Ok(reading)
    }
}

pub fn store(context: &mut Context, model: Model) -> Stored {
    let (is_text, declared) = (!model.is_imported, model.declared);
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
