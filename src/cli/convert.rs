//! `worldwalk convert`.

use super::baking;
use super::opening::Opening;
use super::options::{CommonArguments, Reading, StartPose, path_ending_in, sun};
use super::report::{Outcome, print};
use crate::bake;
use crate::base::diagnostic::{Diagnostic, Place, shown_path};
use crate::base::geometry::{UP, array, rounded};
use crate::export::{glb, text};
use crate::files::extension;
use crate::files::output::{self, Existing, Pending, cannot_write, tell};
use crate::settings::Choice;
use crate::walk::{Mode, Walk};
use crate::world::{Environment, LightKind, Start, SunAngles, When};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    world: PathBuf,
    #[arg(value_name = "OUT", value_parser = |text: &str| path_ending_in(text, &["glb", "txt"]))]
    output: PathBuf,
    /// Paint real light into a GLB's colours, so that any viewer shows it
    #[arg(long)]
    bake: bool,
    /// Replace existing files
    #[arg(long)]
    force: bool,
    /// With --bake: the yaw and pitch at which you would face the sun
    #[arg(long, value_name = "YAW,HEIGHT", value_parser = sun, allow_hyphen_values = true, requires = "bake")]
    sun: Option<SunAngles>,
    /// With --bake: place the sun as it is over the site at this time, as in 2027-12-21T15:00
    #[arg(long, value_name = "DATE", value_parser = When::parse, conflicts_with = "sun", requires = "bake")]
    date: Option<When>,
    /// With --bake: put a ceiling lamp in each room that has none
    #[arg(long, requires = "bake")]
    lamps: bool,
    /// With --bake: leave out all with this name or class. May be repeated
    #[arg(long, value_name = "PATTERN", requires = "bake")]
    hide: Vec<String>,
    /// With --bake, leave out all but what has this name, class or id
    #[arg(long, value_name = "PATTERN", requires = "bake")]
    only: Vec<String>,
    #[command(flatten)]
    pose: StartPose,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: Arguments, choice: Choice) -> Outcome {
    let Arguments {
        world: ref path,
        ref output,
        bake,
        force,
        sun,
        date,
        lamps,
        hide,
        only,
        pose,
        reading,
    } = arguments;
    if bake && extension(output) != "glb" {
        Err(Diagnostic::error("bad-option", "only a GLB can hold baked light")
            .advise("name a .glb file"))?;
    }
    let light = bake.then_some(LightKind::Real);
    let common = &CommonArguments {
        pose,
        reading,
        light,
        sun,
        date,
        lamps,
        hide,
        only,
        ..CommonArguments::default()
    };
    let mut opening = Opening::new(common, choice)?;
    let walk = opening.walk(&[path.into()])?;
    // A bake is long, so a file that is in the way must be found first.
    let is_free =
        || output::check_destination(output, &opening.sources, Existing::replace_if(force));
    let baked = bake
        .then(|| is_free().and_then(|()| baking::painted(&walk, &opening.style())))
        .transpose()?;
    let world = baked.as_ref().unwrap_or(&walk.scene.world);
    let mut environment =
        Environment { eye_height: walk.eye_height(), ..world.environment.clone() };
    // Looking again would find another spot, since the order of the triangles changes.
    if common.pose != StartPose::default()
        || !environment.starts_at_origin() && environment.start.is_none()
    {
        environment.start = start_of(&walk);
    }
    if common.pose != StartPose::default() && environment.start.is_none() {
        let problem = "this world opens in orbit, so --yaw and --pitch are not kept";
        let warning = Diagnostic::warning("unused-option", problem);
        tell(&[warning.advise("give --at as well").at(Place::file(path))]);
    }

    let (existing, mut finished) = (Existing::replace_if(force), Vec::new());
    let mut save = |path: &Path, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| -> Outcome {
        let mut file = Pending::new(path, &opening.sources, existing)?;
        file.fill(write)?;
        finished.push(file.close());
        Ok(())
    };
    let mut paths = vec![output.to_path_buf()];
    let losses = if extension(output) == "glb" {
        save(output, &|out| glb::write(world, &environment, walk.scene.bounds.diagonal(), out))?;
        [glb::losses(world), if bake { bake::losses(&walk.scene) } else { Vec::new() }].concat()
    } else {
        // A text world would start at its origin.
        let found_start = start_of(&walk).filter(|_| !environment.starts_at_origin());
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        let export = text::Export::new(world, &environment, &stem, found_start)
            .map_err(|error| cannot_write(output, error).advise("convert to .glb"))?;
        let textures: Vec<_> = (export.textures.values())
            .map(|(name, bytes)| (output.with_file_name(name), bytes))
            .filter(|(path, bytes)| !output::holds(path, bytes))
            .collect();
        paths.extend(textures.iter().map(|(path, _)| path.clone()));
        output::check_destinations(&paths, &opening.sources, existing)?;
        textures.iter().try_for_each(|(path, bytes)| save(path, &|out| out.write_all(bytes)))?;
        save(output, &|out| export.write(out))?;
        let has_fading_doors = walk.scene.doors().all.iter().any(|door| door.leaf.is_none());
        let doors = has_fading_doors.then_some("doors that let you through");
        export.losses().into_iter().chain(doors).collect()
    };
    output::commit_all(&finished)?;
    if !losses.is_empty() {
        let problem = format!("this format has no way to keep: {}", losses.join(", "));
        tell(&[Diagnostic::warning("left-out", problem).at(Place::file(output))]);
    }
    let written: Vec<_> = paths.iter().map(|path| shown_path(path)).collect();
    print(format!("Wrote {}", written.join(", ")))
}

/// `None` for a world that opens in orbit.
fn start_of(walk: &Walk) -> Option<Start> {
    let pose = walk.pose();
    let feet = array(pose.eye - UP * walk.build().upright_eye()).map(|at| rounded(at, 6));
    (walk.mode() == Mode::Walk).then_some(Start { feet, yaw: pose.yaw, pitch: pose.pitch, line: 0 })
}
