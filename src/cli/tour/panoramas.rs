//! Draws the panoramas of a tour's page.

use crate::base::camera::View;
use crate::cli::opening::{Drawing, Progress};
use crate::cli::report::Outcome;
use crate::files::output::{cannot_write, pictures};
use crate::render::{Shot, panorama};
use crate::tour::Tour;
use crate::tour::page::{Floors, panoramas};
use crate::walk::Walk;
use rayon::prelude::*;
use std::path::Path;

/// `side` is the width of each side of a cube, in pixels.
pub fn page(
    tour: &Tour,
    walk: &Walk,
    drawing: &mut Drawing,
    side: u32,
    title: Option<&str>,
    path: &Path,
) -> Outcome<String> {
    let (scene, progress) = (tour.scene_for_page(), Progress::new("Drawing the stops"));
    let (mut cubes, mut spread) = (Vec::new(), 1.0);
    drawing.style.render.detail = 0.0;
    for (done, stop) in tour.stops.iter().enumerate() {
        let view = View { pose: stop.pose, ..walk.view(&drawing.style) };
        let advance = |share: f64| progress.set((done as f64 + share) / tour.stops.len() as f64);
        advance(0.0);
        let shot = Shot::new(&scene, &view, &drawing.style).still();
        let cube = drawing.renderer.panorama(shot, side, &advance)?;
        let sides = cube.sides.par_iter().map(|side| pictures::compact_jpeg(side, None));
        cubes.push(sides.collect::<Result<_, _>>().map_err(|error| cannot_write(path, error))?);
        spread = cube.spread;
    }
    let pictures = panoramas::Pictures { cubes, sides: panorama::SIDES, spread };
    let html = panoramas::html(tour, title, &Floors::of(tour, walk), &pictures);
    Ok(html.map_err(|error| cannot_write(path, error))?)
}
