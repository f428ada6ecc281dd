//! Feeds bytes to the reader that `FORMAT` names by its file extension.
//!
//! `walk` is a walk script, `toml` is settings, and an image, such as `tif`, is the heights of a `TERRAIN`.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use worldwalk::base::diagnostic::Diagnostic;
use worldwalk::files::source::Sources;
use worldwalk::lint;
use worldwalk::settings::{Choice, Settings};
use worldwalk::start::{self, Arrival};
use worldwalk::walk::{Walk, script::Script};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT is set"));

/// Larger worlds are only read, which keeps the fuzzer quick.
const MOST_TRIANGLES_CHECKED: u64 = 300;

fn write(extension: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join("input").with_extension(extension);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// What `worldwalk check` would say.
fn check(path: &Path, sources: &mut Sources) -> Vec<Diagnostic> {
    let loaded = worldwalk::load::load(&[path.into()], &Default::default(), sources, &|_| {});
    let small = loaded.world.filter(|world| world.triangle_count() < MOST_TRIANGLES_CHECKED);
    let Some(world) = small else { return loaded.diagnostics };
    let settings = Settings::default();
    match start::arrive(world, &Default::default(), &settings) {
        Ok(Arrival { building, beginning, messages }) => {
            let walk = Walk::new(building, settings, beginning);
            let lints = lint::run(&walk.building, walk.build(), &false.into());
            [loaded.diagnostics, messages, lints].concat()
        }
        Err(error) => vec![error],
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (path, sources) = (write(&FORMAT, bytes), &mut Sources::default());
    let diagnostics = match FORMAT.as_str() {
        "walk" => Script::load(&path, sources).err().unwrap_or_default(),
        "toml" => {
            let choice = Choice { file: Some(path), ..Choice::default() };
            choice.load(sources).err().unwrap_or_default()
        }
        "png" | "tif" | "exr" => {
            let world = format!("TERRAIN input.{} 0 0 0 9 3 9", *FORMAT);
            check(&write("txt", world.as_bytes()), sources)
        }
        "obj" => {
            // With `mtllib input.mtl`, the same bytes go through the material reader too.
            write("mtl", bytes);
            check(&path, sources)
        }
        _ => check(&path, sources),
    };
    for diagnostic in diagnostics {
        let text = diagnostic.render(false);
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'));
    }
});
