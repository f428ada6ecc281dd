//! One reader for each model format. Each makes a `Model`.

mod cloud;
mod context;
mod declared;
mod described;
#[cfg(feature = "fbx")]
mod fbx;
mod flaws;
pub mod gltf;
pub mod guard;
#[cfg(feature = "ifc")]
mod ifc;
pub mod images;
mod json;
mod lenient_json;
pub mod model;
mod obj;
mod options;
mod ply;
mod stl;
pub mod symbols;
mod twins;

pub use context::Context;
pub use declared::{Declared, MapPosition};
pub use described::Described;
pub use options::Options;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::number::begins_in_any_case;
use crate::files::extension;
use crate::files::source::Opened;
use model::Model;
use std::path::Path;

/// Each group of endings, with the way to a file that is read.
const UNREAD_FORMATS: &[(&[&str], &str)] = &[
    (&["blend"], "in Blender, choose File > Export > glTF 2.0, and open the GLB"),
    (
        &["rvt", "rfa", "pln", "pla", "vwx", "nwd", "nwc"],
        "export the building as IFC, and open that",
    ),
    (&["ifcxml", "ifcx"], "export the building as plain .ifc, and open that"),
    (&["skp", "3dm"], "export the model as GLB or OBJ, and open that"),
    (&["c4d", "ma", "mb", "max", "dwg", "dxf"], "export the model as FBX or OBJ, and open that"),
    (
        &["step", "stp", "iges", "igs", "fcstd", "sldprt", "3mf"],
        "export the model as GLB or STL, for example from FreeCAD, and open that",
    ),
    (&["sh3d"], "in Sweet Home 3D, choose 3D view > Export to OBJ format, and open that"),
    (
        &["spz", "sog", "splat", "ksplat"],
        "these hold Gaussian splats; export the scan as a mesh in GLB, or as points in PLY, and open that",
    ),
    (&["rcp", "rcs", "ptx", "fls"], "export the scan as E57 or LAS, and open that"),
    (
        &[
            "3ds", "abc", "dae", "drc", "lwo", "off", "usd", "usda", "usdc", "usdz", "vox", "wrl",
            "x3d",
        ],
        "export the model as GLB, for example from Blender, and open that",
    ),
    // These are reached only in a build that leaves their readers out.
    (&["e57", "fbx", "ifc", "ifczip", "las", "laz"], "build worldwalk with its default features"),
];

pub type Reader = fn(&mut Context, &Path, Opened) -> Result<Model>;

/// Picks a reader by the file's extension. A text world has none.
pub fn reader_for(path: &Path) -> Result<Option<Reader>> {
    Ok(match extension(path).as_str() {
        "gltf" | "glb" => Some(gltf::read),
        "json" => Some(json::read),
        "obj" => Some(obj::read),
        "ply" => Some(ply::read),
        "stl" => Some(stl::read),
        "pcd" => Some(cloud::pcd::read),
        "pts" | "xyz" => Some(cloud::table::read),
        #[cfg(feature = "e57")]
        "e57" => Some(cloud::e57::read),
        #[cfg(feature = "las")]
        "las" | "laz" => Some(cloud::las::read),
        #[cfg(feature = "fbx")]
        "fbx" => Some(fbx::read),
        #[cfg(feature = "ifc")]
        "ifc" => Some(ifc::read),
        #[cfg(feature = "ifc")]
        "ifczip" => Some(ifc::read_zipped),
        other
            if let Some((_, advice)) =
                UNREAD_FORMATS.iter().find(|group| group.0.contains(&other)) =>
        {
            let problem = format!(".{other} files are not read");
            return Err(Diagnostic::error("unsupported-format", problem).advise(advice));
        }
        _ => None,
    })
}

/// Reads a file again, for the properties of its elements. `None` for a format that has none.
pub fn describe(path: &Path) -> Option<Result<Described>> {
    match extension(path).as_str() {
        #[cfg(feature = "ifc")]
        ending @ ("ifc" | "ifczip") => {
            let file = crate::files::source::Sources::default().open(path);
            Some(file.and_then(|file| ifc::describe(file, ending == "ifczip")))
        }
        _ => None,
    }
}

pub fn may_be_table(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "asc")
}

/// As `reader_for`, but a `.csv` or `.asc` is told from a text world by how it begins.
pub fn reader_by_contents(
    path: &Path,
    file: Opened,
    is_statement: &dyn Fn(&[u8]) -> bool,
) -> Result<(Option<Reader>, Opened)> {
    if !may_be_table(path) {
        return Ok((reader_for(path)?, file));
    }
    let (head, file) = file.peek_text()?;
    if begins_in_any_case(head.trim_ascii_start(), b"ncols") {
        let problem = "this is a grid of heights, not a table of points";
        return Err(Diagnostic::error("unsupported-format", problem)
            .advise("export it as XYZ, or as a GeoTIFF for `TERRAIN`"));
    }
    let is_table = cloud::table::is_table(&head, is_statement);
    Ok((is_table.then_some(cloud::table::read), file))
}
