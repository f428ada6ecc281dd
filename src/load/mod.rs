//! From a file, and the files that it places, to a `World`.

mod finish;
mod loader;

pub use crate::import::{Options, Up};

use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::files::source::{self, Sources};
use crate::import::{self, Context};
use crate::world::World;
use loader::Loader;
use std::path::Path;

pub struct Loaded {
    /// `None` if any diagnostic is an error.
    pub world: Option<World>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `progress` hears what fraction of a long file has been read.
pub fn load(
    path: &Path,
    options: &Options,
    sources: &mut Sources,
    progress: &dyn Fn(f64),
) -> Loaded {
    crate::files::memory::name_world(path);
    let mut context = Context::new(options, sources, progress);
    let world = read_world(&mut context, path).unwrap_or_else(|error| {
        context.say(error.at(Place::file(path)));
        None
    });
    let mut report = context.report;
    source::quote(&mut report.diagnostics);
    Loaded { world, diagnostics: report.diagnostics }
}

/// `None` if errors have been reported.
fn read_world(context: &mut Context, path: &Path) -> Result<Option<World>> {
    if let Some(texture) = &context.options.texture {
        context.sources.exists(texture);
    }
    let (file, mut loader) = (context.sources.open(path)?, Loader::default());
    let root = loader.read(context, path, file)?;
    let is_sound = context.report.errors() == 0;
    is_sound.then(|| finish::world(context, root, loader.imported_any)).transpose()
}

pub fn is_text_world(path: &Path) -> bool {
    matches!(import::reader_for(path), Ok(None))
}
