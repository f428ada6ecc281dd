//! Files to a `World`, and back.

mod blocks;
mod gltf;
mod hint;
mod images;
mod json;
mod loader;
mod model;
pub mod number;
mod obj;
mod ply;
mod polygon;
mod stl;
mod text;
pub mod write;

pub use hint::Hint;
pub use loader::is_text_world;

use crate::diagnostic::Diagnostic;
use crate::geometry::Mat4;
use crate::source::{self, Sources};
use crate::world::World;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Up {
    Y,
    Z,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// For surfaces that name none.
    pub texture: Option<PathBuf>,
    /// One unit of an imported file, in metres.
    pub units: Option<f64>,
    pub up: Option<Up>,
}

impl Options {
    fn import_transform(&self) -> Mat4 {
        let mut transform = Mat4::from_scale(self.units.unwrap_or(1.0));
        if self.up == Some(Up::Z) {
            (transform.y, transform.z) = (-transform.z, transform.y);
        }
        transform
    }
}

pub struct Loaded {
    /// `None` if any diagnostic is an error.
    pub world: Option<World>,
    pub diagnostics: Vec<Diagnostic>,
    pub hint: Option<Hint>,
}

/// `progress` hears what fraction of a long file has been read.
pub fn load(
    path: &Path,
    options: &Options,
    sources: &mut Sources,
    progress: &dyn Fn(f64),
) -> Loaded {
    let (world, mut report) = loader::Loader::new(options, sources, progress).load(path);
    let hint = world.as_ref().and_then(|world| Hint::about(world, options));
    if let Some(hint) = &hint {
        report.add(hint.diagnostic(path));
    }
    source::quote(&mut report.diagnostics);
    Loaded { world, diagnostics: report.diagnostics, hint }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
