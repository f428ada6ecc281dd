//! Loads files, and the files that they place, into a `World`.

mod backdrop;
mod finish;
mod light_kind;
mod line_up;
mod loader;
mod scans;

pub use crate::import::Options;

use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::files::source::{self, Sources};
use crate::import::{self, Context};
use crate::language::Value;
use crate::world::World;
use loader::Loader;
use std::path::{Path, PathBuf};

pub struct Loaded {
    /// `None` if any diagnostic is an error.
    pub world: Option<World>,
    pub diagnostics: Vec<Diagnostic>,
    /// Empty unless the options ask for them.
    pub symbols: Vec<import::symbols::Symbol>,
}

/// There must be at least one path. `progress` hears what fraction of a long file has been read.
pub fn load(
    paths: &[PathBuf],
    options: &Options,
    sources: &mut Sources,
    progress: &dyn Fn(f64),
) -> Loaded {
    let path = &paths[0];
    crate::files::memory::name_world(path);
    let mut context = Context::new(options, sources, progress);
    let world = read_world(&mut context, paths).unwrap_or_else(|error| {
        context.say(error.at(Place::file(path)));
        None
    });
    let mut report = context.report;
    source::quote(&mut report.diagnostics);
    Loaded { world, diagnostics: report.diagnostics, symbols: context.symbols.into_list() }
}

/// `None` if errors have been reported.
fn read_world(context: &mut Context, paths: &[PathBuf]) -> Result<Option<World>> {
    if let Some(texture) = &context.options.texture {
        context.sources.exists(texture);
    }
    let (mut loader, mut models, mut names) = (Loader::default(), Vec::new(), Vec::new());
    let lets = context.options.lets.iter();
    let overrides = &Vec::from_iter(lets.map(|(name, it)| (name.clone(), Value::Number(*it))));
    for path in paths {
        let file = context.sources.open(path);
        match file.and_then(|file| loader.read(context, path, file, overrides)) {
            Ok(reading) => {
                models.push(reading.model);
                names.extend(reading.names);
            }
            Err(error) => context.say(error.at(Place::file(path))),
        }
    }
    loader::refuse_strange_names(context, overrides, &names)?;
    let is_sound = context.report.errors() == 0;
    is_sound.then(|| finish::world(context, models, loader.imported_any)).transpose()
}

pub fn is_text_world(path: &Path) -> bool {
    matches!(import::reader_for(path), Ok(None))
}
