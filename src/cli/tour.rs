//! `worldwalk tour`.

use super::frames::Frames;
use super::opening::{Drawing, Opening, Progress};
use super::options::{CommonArguments, fps, path_ending_in};
use super::report::{Outcome, print};
use crate::base::camera::View;
use crate::base::diagnostic::{at_most, counted, shown_path};
use crate::base::limits;
use crate::files::extension;
use crate::files::output::{self, Existing, cannot_write, pictures, tell};
use crate::files::source::Sources;
use crate::render::{Shot, panorama};
use crate::settings::Choice;
use crate::tour::film::Film;
use crate::tour::{Tour, page};
use crate::walk::Walk;
use rayon::prelude::*;
use std::path::PathBuf;

/// In pixels all round, which is four sides of a cube.
const PANORAMA_WIDTH: u32 = 5120;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// An .html page that works offline, or an .mp4 film. Of --size, a page takes the width, for its panoramas
    #[arg(short, long, value_name = "FILE", value_parser = |text: &str| path_ending_in(text, &["html", "htm", "mp4"]))]
    output: PathBuf,
    /// The most stops to make
    #[arg(long, value_name = "N", default_value = "24", value_parser = clap::value_parser!(u16).range(1..=limits::STOPS))]
    stops: u16,
    /// The name of a page, in place of the world file's
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Frames a second, of a film
    #[arg(long, default_value = "30", value_parser = fps)]
    fps: f64,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let mut opening = Opening::new(&arguments.common, choice)?;
    let (walk, mut drawing) = opening.walk_and_drawing(&arguments.worlds)?;
    let (path, sources) = (&arguments.output, &opening.sources);
    output::check_destination(path, sources, Existing::Replace)?;
    let tour = Tour::of(&walk, arguments.stops.into());
    tell(&tour.messages);
    let made = if extension(path) == "mp4" {
        let film = Film::of(&tour);
        save_film(&film, &walk, &mut drawing, arguments, sources)?;
        format!("{:.0} s", film.seconds())
    } else {
        let width = arguments.common.size.map_or(PANORAMA_WIDTH, |[width, _]| width);
        let html = page(&tour, &walk, &mut drawing, width.div_ceil(4), arguments)?;
        output::save(path, sources, Existing::Replace, html.as_bytes())?;
        counted(tour.stops.len() as u64, "stop")
    };
    let megabytes = path.metadata().map_or(0.0, |file| file.len() as f64 / 1e6);
    print(format!("{}: {made}, {megabytes:.1} MB", shown_path(path)))
}

fn page(
    tour: &Tour,
    walk: &Walk,
    drawing: &mut Drawing,
    side: u32,
    Arguments { output: path, title, .. }: &Arguments,
) -> Outcome<String> {
    let (scene, progress) = (tour.scene_for_page(), Progress::new("Drawing the stops"));
    let (mut cubes, mut spread) = (Vec::new(), 1.0);
    drawing.style.render.detail = 0.0;
    for (done, stop) in tour.stops.iter().enumerate() {
        let view = View { pose: stop.pose, ..walk.view(&drawing.style) };
        let advance = |share: f64| progress.set((done as f64 + share) / tour.stops.len() as f64);
        advance(0.0);
        let cube = drawing.renderer.panorama(
            Shot::new(&scene, &view, &drawing.style).still(),
            side,
            &advance,
        )?;
        let sides = cube.sides.par_iter().map(|side| pictures::compact_jpeg(side, None));
        cubes.push(sides.collect::<Result<_, _>>().map_err(|error| cannot_write(path, error))?);
        spread = cube.spread;
    }
    let (floors, on) = page::floors(tour, walk);
    let plans = floors.iter().map(|floor| pictures::png(&floor.sheet.picture(page::PLAN_SIZE)));
    let plans = plans.collect::<Result<_, _>>().map_err(|error| cannot_write(path, error))?;
    let pictures = page::Pictures { cubes, sides: panorama::SIDES, spread, plans };
    Ok(page::html(tour, title.as_deref(), &floors, &on, &pictures))
}

fn save_film(
    film: &Film,
    walk: &Walk,
    drawing: &mut Drawing,
    arguments: &Arguments,
    sources: &Sources,
) -> Outcome {
    let count = (film.seconds() * arguments.fps).ceil() as u64;
    at_most(count, limits::FRAMES_WRITTEN, "the film is too long", |it| counted(it, "frame"))
        .map_err(|error| error.advise("lower --fps or --stops"))?;
    let mut frames = Frames::new(
        &arguments.output,
        count,
        drawing.style.size,
        arguments.fps,
        sources,
        Existing::Keep,
    )?;
    let (mut scene, progress) = (film.scene.clone(), Progress::new("Filming"));
    for frame in 0..count {
        let seconds = frame as f64 / arguments.fps;
        scene.state.seconds = seconds;
        let view = View { pose: film.pose(seconds), ..walk.view(&drawing.style) };
        let picture =
            drawing.renderer.picture(Shot::new(&scene, &view, &drawing.style), &|_| {})?;
        frames.add(picture, seconds)?;
        progress.set(frame as f64 / count as f64);
    }
    Ok(frames.finish()?)
}
