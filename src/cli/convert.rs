//! `worldwalk convert`.

use super::arguments::{Reading, Visit};
use super::opening::Opening;
use super::report::{Outcome, print};
use crate::base::diagnostic::{Diagnostic, Place, shown_path};
use crate::base::geometry::{UP, array, rounded};
use crate::export::{glb, text};
use crate::files::extension;
use crate::files::output::{self, Existing, Pending, cannot_write, tell};
use crate::settings::Choice;
use crate::walk::Mode;
use crate::world::Start;
use std::path::Path;

pub fn run(path: &Path, output: &Path, force: bool, reading: Reading, choice: Choice) -> Outcome {
    let visit = Visit { reading, ..Visit::default() };
    let mut opening = Opening::new(&visit, choice)?;
    let mut world = opening.world(path)?;
    tell(&opening.warnings);
    world.environment.eye_height = visit.reading.eye.or(world.environment.eye_height);

    let existing = Existing::replace_if(force);
    let begin = |path: &Path| Pending::new(path, &opening.sources, existing);
    let (mut paths, mut finished) = (vec![output.to_path_buf()], Vec::new());
    let losses = if extension(output) == "glb" {
        let mut main = begin(output)?;
        main.fill(|out| glb::write(&world, out))?;
        finished.push(main.close());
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
        let textures: Vec<_> = (export.textures.values())
            .map(|(name, bytes)| (output.with_file_name(name), bytes))
            .filter(|(path, bytes)| !output::holds(path, bytes))
            .collect();
        paths.extend(textures.iter().map(|(path, _)| path.clone()));
        output::check_destinations(&paths, &opening.sources, existing)?;
        for (path, bytes) in textures {
            let mut file = begin(&path)?;
            file.fill(|out| out.write_all(bytes))?;
            finished.push(file.close());
        }
        let mut main = begin(output)?;
        main.fill(|out| export.write(out))?;
        finished.push(main.close());
        export.losses()
    };
    output::commit_all(&finished)?;
    if !losses.is_empty() {
        tell(&[Diagnostic::warning(
            "left-out",
            format!("this format has no way to keep: {}", losses.join(", ")),
        )
        .at(Place::file(output))]);
    }
    let written: Vec<_> = paths.iter().map(|path| shown_path(path)).collect();
    print(format!("Wrote {}", written.join(", ")))
}
