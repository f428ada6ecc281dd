//! Bakes a page to walk in, and draws its pictures of the rooms.

use crate::bake::{self, Audience};
use crate::base::camera::View;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::cli::baking;
use crate::cli::opening::Drawing;
use crate::cli::report::Outcome;
use crate::files::extension;
use crate::files::output::{cannot_write, pictures, tell};
use crate::reach::landed;
use crate::render::Shot;
use crate::settings::{Settings, Style};
use crate::tour::Tour;
use crate::tour::page::{Floors, walking};
use crate::walk::Walk;
use std::path::Path;

/// Refuses what cannot be a page to walk in, and names what will be missing from one.
pub fn check(walk: &Walk, style: &Style, path: &Path) -> Outcome {
    let refusal = |problem: &str| Diagnostic::error("bad-option", problem);
    if extension(path) == "mp4" {
        Err(refusal("`--walk` makes a page, and this is a film")
            .advise("name an .html file, or leave out `--walk`"))?;
    } else if !style.shading.is_shaded() {
        Err(refusal("a page to walk in is either shaded or white").advise("leave out `--view`"))?;
    }
    let panoramas = "without `--walk`, the page has panoramas, which can show anything";
    bake::check_size(&walk.scene)
        .and_then(|()| landed(walk))
        .map_err(|error| error.advise(panoramas))?;
    let losses = bake::losses(&walk.scene);
    if !losses.is_empty() {
        let problem = format!("a page to walk in leaves out {}", losses.join(" and "));
        tell(&[Diagnostic::warning("left-out", problem)
            .advise(panoramas)
            .at(Place::file(walk.scene.world.path()))]);
    }
    Ok(())
}

pub fn page(
    tour: &Tour,
    walk: &Walk,
    drawing: &mut Drawing,
    settings: &Settings,
    title: Option<&str>,
    path: &Path,
) -> Outcome<String> {
    let (audience, view) = (&Audience::walking(walk, tour.bodies())?, walk.view(&drawing.style));
    let stops = Vec::from_iter(tour.stops.iter().map(|stop| stop.pose.eye));
    let (scene, light) =
        baking::for_drawing(&walk.scene, &view, drawing, &audience.eyes(), &stops)?;
    let (floors, Drawing { renderer, style, .. }) = (&Floors::of(tour, walk), drawing);
    let picture = |(_, pose)| -> Outcome<_> {
        let view = View { pose, size: walking::PICTURE_SIZE, ..view.clone() };
        let picture = renderer.picture(Shot::new(&scene, &view, style).still(), &|_| {})?;
        Ok(pictures::compact_jpeg(&picture, None).map_err(|error| cannot_write(path, error))?)
    };
    let pictures = &walking::listed(tour, floors, walk)
        .into_iter()
        .map(picture)
        .collect::<Outcome<Vec<_>>>()?;
    let (shot, light) = (Shot::new(&scene, &view, style), light.as_deref());
    let contents =
        walking::Contents { tour, walk, settings, audience, shot, light, floors, pictures };
    let (html, messages) =
        walking::html(&contents, title).map_err(|error| cannot_write(path, error))?;
    tell(&messages);
    Ok(html)
}
