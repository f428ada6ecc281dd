//! Draws the frames of a tour's film.

use crate::bake;
use crate::base::camera::View;
use crate::base::diagnostic::{at_most, counted};
use crate::base::limits;
use crate::cli::baking;
use crate::cli::frames::Frames;
use crate::cli::opening::{Drawing, Progress};
use crate::cli::report::Outcome;
use crate::files::output::Existing;
use crate::files::source::Sources;
use crate::render::Shot;
use crate::tour::film::Film;
use crate::walk::Walk;
use std::path::Path;

pub fn save(
    film: &Film,
    walk: &Walk,
    drawing: &mut Drawing,
    fps: f64,
    path: &Path,
    sources: &Sources,
) -> Outcome {
    let count = (film.seconds() * fps).ceil() as u64;
    at_most(count, limits::FRAMES_WRITTEN, "the film is too long", |it| counted(it, "frame"))
        .map_err(|error| error.advise("lower --fps or --stops"))?;
    let mut frames = Frames::new(path, count, drawing.style.size, fps, sources, Existing::Keep)?;
    let (mut scene, view) = (film.scene.clone(), walk.view(&drawing.style));
    // In a world that cannot be baked whole, each frame finds its own light.
    if bake::check_size(&scene).is_ok() && bake::losses(&scene).is_empty() {
        scene = baking::for_drawing(&scene, &view, drawing, &film.eyes(), &film.stops)?;
    }
    let progress = Progress::new("Filming");
    for frame in 0..count {
        let seconds = frame as f64 / fps;
        scene.state.seconds = seconds;
        let view = View { pose: film.pose(seconds), ..view.clone() };
        let picture =
            drawing.renderer.picture(Shot::new(&scene, &view, &drawing.style), &|_| {})?;
        frames.add(picture, seconds)?;
        progress.set(frame as f64 / count as f64);
    }
    Ok(frames.finish()?)
}
