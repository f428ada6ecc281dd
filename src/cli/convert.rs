//! `worldwalk convert`.

use super::arguments::{Reading, Visit};
use super::{Opening, Outcome, print};
use crate::config::Choice;
use crate::diagnostic::{Diagnostic, Place, Result, shown_path};
use crate::format::extension;
use crate::format::write::{glb, text};
use crate::geometry::{UP, array, rounded};
use crate::output::{Existing, Pending, cannot_write, tell};
use crate::walk::Mode;
use crate::world::Start;
use std::path::Path;

pub fn run(path: &Path, output: &Path, force: bool, reading: Reading, choice: Choice) -> Outcome {
    let visit = Visit { reading, ..Visit::default() };
    let mut opening = Opening::new(&visit, choice)?;
    let mut world = opening.world(path)?;
    tell(&opening.warnings);
    world.environment.eye_height = visit.reading.eye.or(world.environment.eye_height);

    let begin = |path: &Path| Pending::new(path, &opening.sources, Existing::replace_if(force));
    let mut main = begin(output)?;
    let mut textures = Vec::new();
    let losses = if extension(output) == "glb" {
        main.fill(|out| glb::write(&world, out))?;
        glb::losses(&world)
    } else {
        let walk = opening.begin(world);
        let (world, pose) = (&walk.scene.world, walk.pose());
        let feet = array(pose.eye - UP * walk.eye_height()).map(|at| rounded(at, 4));
        let start = (world.is_foreign() && walk.mode() == Mode::Walk).then_some(Start {
            feet,
            yaw: pose.yaw,
            pitch: pose.pitch,
            line: 0,
        });
        let export = text::Export::new(
            world,
            &output.file_stem().unwrap_or_default().to_string_lossy(),
            start,
        )
        .map_err(|error| cannot_write(output, error))?;
        if export.is_empty() {
            return Err(cannot_write(output, "a text world cannot hold points")
                .advise("convert to .glb")
                .into());
        }
        for (name, bytes) in export.textures.values() {
            let path = output.with_file_name(name);
            let already_there = path
                .metadata()
                .is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
                && std::fs::read(&path).is_ok_and(|found| found == **bytes);
            if !already_there {
                let mut file = begin(&path).map_err(|error| {
                    error.advise("a texture of the converted world would go there")
                })?;
                file.fill(|out| out.write_all(bytes))?;
                textures.push((file.close()?, path));
            }
        }
        main.fill(|out| export.write(out))?;
        export.losses()
    };
    let mut written = textures
        .into_iter()
        .map(|(file, path)| file.commit().map(|()| shown_path(&path)))
        .collect::<Result<Vec<_>>>()?;
    main.commit()?;
    if !losses.is_empty() {
        tell(&[Diagnostic::warning(
            "left-out",
            format!("this format has no way to keep: {}", losses.join(", ")),
        )
        .at(Place::file(output))]);
    }
    written.insert(0, shown_path(output));
    print(format!("Wrote {}", written.join(", ")))
}
