//! `worldwalk tour`.

mod film;
mod panoramas;

use super::opening::{Opening, Progress};
use super::options::{CommonArguments, fps, path_ending_in};
use super::report::{Outcome, print};
use crate::base::diagnostic::{Diagnostic, counted, shown_path};
use crate::base::limits;
use crate::files::extension;
use crate::files::output::{self, Existing, tell};
use crate::settings::Choice;
use crate::tour::Tour;
use crate::tour::film::Film;
use crate::tour::page::Draft;
use std::path::PathBuf;

/// In pixels all round, which is four sides of a cube.
const PANORAMA_WIDTH: u32 = 5120;
/// A panorama or a stretch of film is costly. In a page to walk in, a stop is only a name in the list.
const USUAL_STOPS: usize = 24;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// An .html page that works offline, or an .mp4 film. Of --size, a page takes the width, for its panoramas
    #[arg(short, long, value_name = "FILE", value_parser = |text: &str| path_ending_in(text, &["html", "htm", "mp4"]))]
    output: PathBuf,
    /// Make a page to walk about in, in place of panoramas. It holds the world's shapes
    #[arg(long)]
    walk: bool,
    /// The most stops to make [default: 24, or with --walk 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=limits::STOPS))]
    stops: Option<u16>,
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
    let (path, sources, title) = (&arguments.output, &opening.sources, arguments.title.as_deref());
    output::check_destination(path, sources, Existing::Replace)?;
    if arguments.walk && extension(path) == "mp4" {
        let error = Diagnostic::error("bad-option", "`--walk` makes a page, and this is a film");
        Err(error.advise("name an .html file, or leave out `--walk`"))?;
    } else if arguments.walk {
        tell(Draft::check(&walk, &drawing.style)?.as_slice());
    }
    let usual_stops = if arguments.walk { limits::STOPS as usize } else { USUAL_STOPS };
    let tour = Tour::of(&walk, arguments.stops.map_or(usual_stops, usize::from));
    tell(&tour.messages);
    let made = if extension(path) == "mp4" {
        let film = Film::of(&tour);
        film::save(&film, &walk, &mut drawing, arguments.fps, path, sources)?;
        format!("{:.0} s", film.seconds())
    } else if arguments.walk {
        let progress = Progress::new("Baking the light");
        let mut draft = Draft::bake(tour, walk, drawing.style, &|share| progress.set(share))?;
        drop(progress);
        while draft.draw_next(&mut drawing.renderer)?.is_some() {}
        let (html, messages) = draft.html(&opening.settings, title, path)?;
        tell(&messages);
        output::save(path, sources, Existing::Replace, html.as_bytes())?;
        "a page to walk in".into()
    } else {
        let width = arguments.common.size.map_or(PANORAMA_WIDTH, |[width, _]| width);
        let html = panoramas::page(&tour, &walk, &mut drawing, width.div_ceil(4), title, path)?;
        output::save(path, sources, Existing::Replace, html.as_bytes())?;
        counted(tour.stops.len() as u64, "stop")
    };
    let megabytes = path.metadata().map_or(0.0, |file| file.len() as f64 / 1e6);
    print(format!("{}: {made}, {megabytes:.1} MB", shown_path(path)))
}
