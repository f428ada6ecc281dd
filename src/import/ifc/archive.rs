//! `.ifczip`: one IFC file in a ZIP archive.

use crate::base::diagnostic::{Diagnostic, Result, at_most, quoted};
use crate::base::limits;
use crate::files::extension;
use crate::files::source::Opened;
use crate::import::guard::unreadable;
use indicatif::HumanBytes;
use std::io::{Cursor, Read};
use std::path::Path;
use zip::ZipArchive;

pub fn unpack(file: Opened) -> Result<Opened> {
    let broken = |cause: &dyn std::fmt::Display| unreadable("a zipped IFC", cause);
    let packed = Cursor::new(file.into_bytes(limits::IFC_BYTES)?);
    let mut archive = ZipArchive::new(packed).map_err(|_| {
        broken(&"it is not a whole ZIP archive")
            .advise("if it is plain text, rename it to end in .ifc")
    })?;
    // macOS adds a folder of its own, with a small file of the same name for each real one.
    let is_model =
        |name: &String| extension(Path::new(name)) == "ifc" && !name.starts_with("__MACOSX/");
    let names: Vec<String> =
        archive.file_names().flatten().map(String::from).filter(is_model).collect();
    let name = match &names[..] {
        [only] => only,
        [] => {
            return Err(Diagnostic::error("bad-file", "the archive holds no .ifc file")
                .advise("export the building as plain .ifc, and open that"));
        }
        [first, second, ..] => {
            let names = format!("{} and {}", quoted(first), quoted(second));
            return Err(Diagnostic::error("bad-file", format!("the archive holds both {names}"))
                .advise("unpack it, and open the files that you want together"));
        }
    };
    let entry = archive.by_name(name).map_err(|error| broken(&error))?;
    let size = entry.size();
    at_most(size, limits::IFC_BYTES, "the file is too large once it is unpacked", HumanBytes)?;
    // The extra byte reaches the checksum at the end, or shows that the stated size is false.
    let mut bytes = crate::files::memory::buffer(size as usize)?;
    entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
    if bytes.len() as u64 != size {
        return Err(broken(&"its contents are not of the size that it states"));
    }
    Ok(bytes.into())
}
