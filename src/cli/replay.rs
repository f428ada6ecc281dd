//! `worldwalk replay`.

use super::frames::Frames;
use super::opening::{Opening, Progress};
use super::options::Play;
use super::report::{Failure, Outcome, pose_json, print, print_json};
use crate::base::Named;
use crate::base::diagnostic::{Diagnostic, at_most, counted};
use crate::base::geometry::{array, rounded};
use crate::base::limits;
use crate::files::output::Existing;
use crate::reach;
use crate::settings::Choice;
use crate::walk::Walk;
use crate::walk::script::Script;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    play: Play,
    /// Print a line of JSON for each frame
    #[arg(long)]
    json: bool,
    /// An .mp4, a .gif, or a folder for 00000.png and on
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let frames replace files in the folder that `replay` did not make
    #[arg(long, requires = "output")]
    force: bool,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let &Arguments { ref play, json: as_json, ref output, force } = arguments;
    let mut opening = Opening::new(&play.common, choice)?;
    let mut script = Script::load(&play.script, &mut opening.sources)?;
    let world = std::slice::from_ref(&play.world);
    let (mut walk, drawing) = match output {
        None => (opening.walk(world)?, None),
        Some(_) => {
            count_frames(&script, play.fps)?;
            opening.walk_and_drawing(world).map(|(walk, drawing)| (walk, Some(drawing)))?
        }
    };
    // The frames up to a line that fails show why it did, but a film of them is not what was asked for.
    let resolved = script.resolve(&walk, reach::go_to);
    let mut film = None;
    if let Some((output, drawing)) = output.as_ref().zip(drawing) {
        resolved.clone()?;
        let (count, strangers) = (count_frames(&script, play.fps)?, Existing::replace_if(force));
        film = Some((
            Frames::new(output, count, drawing.style.size, play.fps, &opening.sources, strangers)?,
            drawing,
        ));
    }

    // Frames that nobody sees need only be frequent enough to move the progress bar.
    let fps = if as_json || film.is_some() { play.fps } else { 1.0 };
    let progress = (!as_json || film.is_some()).then(|| Progress::new("Playing"));
    script.play(&mut walk, fps, |walk, pressed, done| {
        match (pressed, &mut film) {
            (Some(action), Some((_, drawing))) => drawing.style.press(action, &walk.scene.world),
            (None, Some((frames, drawing))) => {
                frames.add(drawing.picture(walk, &|_| {})?, walk.seconds())?
            }
            (_, None) => {}
        }
        progress.iter().for_each(|progress| progress.set(done));
        match (as_json && pressed.is_none()).then(|| print_json(&frame_json(walk))) {
            // The reader of the lines has had enough, but the film is still wanted.
            Some(Err(Failure::ClosedPipe)) if film.is_some() => Ok(()),
            printed => printed.unwrap_or(Ok(())),
        }
    })?;
    drop(progress);
    resolved?;
    match film {
        Some((frames, _)) => Ok(frames.finish()?),
        None if as_json => Ok(()),
        None => {
            let pose = walk.pose();
            let [x, y, z] = array(pose.eye).map(|value| rounded(value, 5));
            print(format!("pose {x} {y} {z} {} {}", rounded(pose.yaw, 5), rounded(pose.pitch, 5)))
        }
    }
}

fn count_frames(script: &Script, fps: f64) -> Result<u64, Diagnostic> {
    let count = script.frame_count(fps, limits::FRAMES_WRITTEN + 1);
    let problem = "too many frames would be written";
    at_most(count, limits::FRAMES_WRITTEN, problem, |it| counted(it, "frame"))
        .map_err(|error| error.advise("lower --fps, or shorten the script"))?;
    Ok(count)
}

fn frame_json(walk: &Walk) -> Value {
    let (scene, pose) = (&walk.scene, walk.pose());
    let looking_at = scene.pick(&pose).map(|hit| {
        let place = scene.world.place_of(hit.face);
        json!({
            "file": place.file.to_string_lossy(),
            "line": place.line,
            "distance": rounded(hit.distance, 6),
            "name": scene.world.name_of(hit.face),
            "clearance": scene.opposite(&hit).map(|far| rounded(far.distance, 6)),
        })
    });
    let pose = pose_json(&pose);
    json!({
        "time": rounded(walk.seconds(), 7),
        "eye": pose["eye"],
        "yaw": pose["yaw"],
        "pitch": pose["pitch"],
        "grounded": walk.is_grounded(),
        "mode": walk.mode().name(),
        "zone": walk.zone().map(|zone| &zone.name),
        "looking_at": looking_at,
    })
}
