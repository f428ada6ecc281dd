//! `worldwalk plan`.

use super::opening::Opening;
use super::options::{CommonArguments, number, path_ending_in};
use super::report::Outcome;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::files::extension;
use crate::files::output::{self, Existing, tell};
use crate::plan::{self, Cut, Extras, Plane, Point, Subject};
use crate::reach::Reach;
use crate::settings::Choice;
use crate::walk::Walk;
use std::path::{Path, PathBuf};

/// What a PNG fits in, unless `--size` says.
const USUAL_SIZE: [u32; 2] = [2000, 2000];

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// A .svg or .png file
    #[arg(short, long, value_name = "FILE", value_parser = plan_path)]
    output: PathBuf,
    #[command(flatten)]
    cutting: Cutting,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(clap::Args)]
pub struct Cutting {
    /// Counted from 0, the lowest [default: the start's]
    #[arg(long, value_name = "N", conflicts_with = "cut", requires = "output")]
    storey: Option<usize>,
    /// A height, as in y=4, or a vertical section, as in x=3 or z=-2
    #[arg(long, value_name = "AXIS=VALUE", value_parser = plane, requires = "output")]
    cut: Option<Plane>,
}

pub fn plan_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["svg", "png"])
}

fn plane(text: &str) -> Result<Plane, String> {
    let parts = text.split_once('=').and_then(|(name, value)| {
        let axis = ["x", "y", "z"].iter().position(|axis| name.trim().eq_ignore_ascii_case(axis));
        axis.zip(Some(value))
    });
    let (axis, value) = parts.ok_or("write an axis and a value, as in y=4 or x=-2.5")?;
    Ok(Plane { axis, value: number(value)? })
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let mut opening = Opening::new(&arguments.common, choice)?;
    let walk = opening.walk(&arguments.worlds)?;
    save(&walk, &arguments.cutting, None, &arguments.output, &opening)
}

pub fn save(
    walk: &Walk,
    cutting: &Cutting,
    reach: Option<&Reach>,
    path: &Path,
    opening: &Opening,
) -> Outcome {
    output::check_destination(path, &opening.sources, Existing::Replace)?;
    let cut = cutting.cut.map(Cut::At).or(cutting.storey.map(Cut::Storey)).unwrap_or(Cut::Here);
    if reach.is_some() && cutting.cut.is_some_and(|plane| !plane.is_level()) {
        let error = Diagnostic::error("bad-cut", "what is reached shows only on a plan from above");
        return Err(error.advise("use `--cut y=HEIGHT` or `--storey N`").into());
    }
    let subject =
        Subject::of(walk, cut).map_err(|error| error.at(Place::file(walk.scene.world.path())))?;
    let reach = reach.filter(|_| subject.plane.is_level());
    let sheet = plan::draw(walk, &subject, Extras { start: true, reach, wanted: None });
    if extension(path) == "png" {
        let picture = sheet.picture(opening.common.size.unwrap_or(USUAL_SIZE));
        return Ok(output::save_picture(path, &opening.sources, Existing::Replace, &picture)?);
    } else if sheet.shift != Point::new(0.0, 0.0) {
        let news = format!(
            "the world is far from its origin, so add {}, {} to the drawing's coordinates",
            sheet.shift.x, sheet.shift.y
        );
        tell(&[Diagnostic::note("shifted", news).at(Place::file(path))]);
    }
    Ok(output::save(path, &opening.sources, Existing::Replace, sheet.svg().as_bytes())?)
}
