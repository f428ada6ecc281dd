//! Feeds bytes to the reader that `FORMAT` names: txt, obj, ply, stl, glb, json, walk or toml.

#![no_main]

use std::sync::LazyLock;
use worldwalk::files::source::Sources;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT is set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (path, mut sources) =
        (FOLDER.path().join("input").with_extension(&*FORMAT), Sources::default());
    std::fs::write(&path, bytes).unwrap();
    if *FORMAT == "obj" {
        // With `mtllib input.mtl`, the same bytes go through the material reader too.
        std::fs::write(path.with_extension("mtl"), bytes).unwrap();
    }
    let diagnostics = match FORMAT.as_str() {
        "walk" => worldwalk::walk::script::Script::load(&path, &mut sources).err(),
        "toml" => worldwalk::settings::Choice { file: Some(path), overrides: Vec::new() }
            .load(&mut sources)
            .err(),
        _ => {
            let loaded = worldwalk::load::load(&path, &Default::default(), &mut sources, &|_| {});
            if let Some(world) = loaded.world.filter(|world| world.triangle_count() < 300) {
                let (eye_height, scene) =
                    (world.environment.eye_height, worldwalk::scene::Scene::new(world));
                worldwalk::survey::lint::run(&scene, eye_height, &false.into());
            }
            Some(loaded.diagnostics)
        }
    };
    for diagnostic in diagnostics.into_iter().flatten() {
        assert!(
            !diagnostic
                .render(false)
                .contains(|letter: char| letter.is_control() && letter != '\n')
        );
    }
});
