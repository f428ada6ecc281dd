//! `worldwalk render`.

use super::arguments::Visit;
use super::opening::{Opening, Progress};
use super::report::Outcome;
use crate::files::output::{self, Existing};
use crate::settings::Choice;
use std::path::{Path, PathBuf};

pub fn run(
    worlds: &[PathBuf],
    picture: &Path,
    seconds: f64,
    visit: &Visit,
    choice: Choice,
) -> Outcome {
    let mut opening = Opening::new(visit, choice)?;
    let (mut walk, mut drawing) = opening.walk_and_drawing(worlds)?;
    output::check_destination(picture, &opening.sources, Existing::Replace)?;
    (walk.scene.state.seconds, drawing.style.render.detail) = (seconds, 0.0);
    let progress = Progress::new("Lighting");
    let pixels = drawing.picture(&walk, &|fraction| progress.set(fraction))?;
    drop(progress);
    Ok(output::save_picture(picture, &opening.sources, Existing::Replace, &pixels)?)
}
