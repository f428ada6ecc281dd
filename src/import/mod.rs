//! One reader for each model format. Each makes a `Model`.

mod context;
mod declared;
mod flaws;
pub mod gltf;
pub mod guard;
pub mod images;
mod json;
mod lenient_json;
pub mod model;
mod obj;
mod options;
mod ply;
mod stl;
mod twins;

pub use context::Context;
pub use declared::Declared;
pub use options::{Options, Up};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::files::extension;
use crate::files::source::Opened;
use model::Model;
use std::path::Path;

const UNREAD_FORMATS: &[&str] = &[
    "3dm", "3ds", "3mf", "abc", "blend", "c4d", "dae", "drc", "dwg", "dxf", "e57", "fbx", "ifc",
    "iges", "igs", "las", "laz", "lwo", "ma", "max", "mb", "off", "rvt", "skp", "step", "stp",
    "usd", "usda", "usdc", "usdz", "vox", "wrl", "x3d",
];

pub type Reader = fn(&mut Context, &Path, Opened) -> Result<Model>;

/// `None` for a text world.
pub fn reader_for(path: &Path) -> Result<Option<Reader>> {
    Ok(match extension(path).as_str() {
        "gltf" | "glb" => Some(gltf::read),
        "json" => Some(json::read),
        "obj" => Some(obj::read),
        "ply" => Some(ply::read),
        "stl" => Some(stl::read),
        other if UNREAD_FORMATS.contains(&other) => {
            return Err(Diagnostic::error(
                "unsupported-format",
                format!(".{other} files are not read"),
            )
            .advise("export the model as GLB, for example from Blender, and open that"));
        }
        _ => None,
    })
}
