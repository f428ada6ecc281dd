//! `worldwalk plan`.

use super::opening::Opening;
use super::options::{CommonArguments, number, path_ending_in};
use super::report::Outcome;
use crate::base::diagnostic::{Diagnostic, Place, quoted};
use crate::files::extension;
use crate::files::output::{self, Existing, tell};
use crate::plan::{self, Access, Cut, Extras, Layout, Paper, Plane, Point, Scale, Sheet, Subject};
use crate::settings::Choice;
use crate::walk::Walk;
use std::path::{Path, PathBuf};

/// What a PNG fits in, unless `--size` says.
const USUAL_SIZE: [u32; 2] = [2000, 2000];

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// A .pdf, .dxf, .svg or .png file
    #[arg(short, long, value_name = "FILE", value_parser = sheet_path)]
    output: PathBuf,
    /// As in 1:100 [default for a PDF: the largest usual one that fits]
    #[arg(long, value_name = "1:N", value_parser = Scale::parse)]
    scale: Option<Scale>,
    /// A0 to A4, Letter or Tabloid [default for a PDF: A3]
    #[arg(long, value_name = "SIZE", value_parser = Paper::named)]
    paper: Option<Paper>,
    /// Add each room's size, and the openings of the outer walls
    #[arg(long)]
    dimensions: bool,
    #[command(flatten)]
    cutting: Cutting,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(clap::Args)]
pub struct Cutting {
    /// A name, a number from 0 for the lowest, or `all` in a PDF [default: the start's]
    #[arg(long, value_name = "STOREY", conflicts_with = "cut", requires = "output")]
    storey: Option<String>,
    /// A height, as in y=4, or a vertical section, as in x=3 or z=-2
    #[arg(long, value_name = "AXIS=VALUE", value_parser = plane, requires = "output")]
    cut: Option<Plane>,
}

pub fn plan_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["svg", "png"])
}

fn sheet_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["pdf", "dxf", "svg", "png"])
}

fn plane(text: &str) -> Result<Plane, String> {
    let parts = text.split_once('=').and_then(|(name, value)| {
        let axis = ["x", "y", "z"].iter().position(|axis| name.trim().eq_ignore_ascii_case(axis));
        axis.zip(Some(value))
    });
    let (axis, value) = parts.ok_or("write an axis and a value, as in y=4 or x=-2.5")?;
    Ok(Plane { axis, value: number(value)? })
}

impl Cutting {
    /// What each sheet in a file of this name shows. There is at least one.
    fn subjects(&self, walk: &Walk, path: &Path) -> Outcome<Vec<Subject>> {
        let cuts = match self.storey.as_deref() {
            None => vec![self.cut.map_or(Cut::Here, Cut::At)],
            Some(word) if !word.eq_ignore_ascii_case("all") => vec![storey_called(word, walk)?],
            Some(_) if extension(path) == "pdf" => {
                (0..walk.building.storeys().len().max(1)).map(Cut::Storey).collect()
            }
            Some(_) => {
                let error = Diagnostic::error("bad-cut", "only a PDF can hold all the storeys");
                return Err(error.advise("name one storey, or use `plan -o plans.pdf`").into());
            }
        };
        let subjects = cuts.into_iter().map(|cut| Subject::of(walk, cut));
        let placed = |error: Diagnostic| error.at(Place::file(walk.scene.world.path())).into();
        subjects.collect::<Result<_, _>>().map_err(placed)
    }
}

/// A number counts storeys, even if a storey has that number for its name.
fn storey_called(word: &str, walk: &Walk) -> Result<Cut, Diagnostic> {
    let names = || walk.building.storeys().iter().map(|storey| storey.name.as_deref());
    let is_it =
        |name: Option<&str>| name.is_some_and(|it| it.to_lowercase() == word.to_lowercase());
    word.parse().ok().or_else(|| names().position(is_it)).map(Cut::Storey).ok_or_else(|| {
        Diagnostic::error("bad-cut", format!("there is no storey called {}", quoted(word)))
            .advise("`check --json` lists the storeys, which also count from 0")
            .suggest(word, names().flatten())
    })
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let (path, kind) = (&arguments.output, extension(&arguments.output));
    let paper = arguments.paper.or((kind == "pdf").then_some(Paper::A3));
    let is_scaled = paper.is_some() || arguments.scale.is_some() || kind == "dxf";
    if is_scaled && kind == "png" {
        let error = Diagnostic::error("bad-scale", "a PNG has no scale and no paper");
        return Err(error.advise("write a .pdf or a .svg file, or use `--size`").into());
    }
    let mut opening = Opening::new(&arguments.common, choice)?;
    let walk = opening.walk(&arguments.worlds)?;
    output::check_destination(path, &opening.sources, Existing::Replace)?;
    let subjects = arguments.cutting.subjects(&walk, path)?;
    let extents = subjects.iter().map(|subject| plan::extent(&walk, subject));
    let extent = is_scaled.then(|| extents.reduce(plan::Area::union)).flatten();
    let layout = extent.map(|extent| Layout::of(extent, arguments.scale, paper)).transpose()?;
    let extras =
        Extras { start: !is_scaled, layout, dimensions: arguments.dimensions, ..Extras::default() };
    let sheets: Vec<_> = subjects.iter().map(|it| plan::draw(&walk, it, extras)).collect();
    let bytes = match (kind.as_str(), layout) {
        ("pdf", Some(layout)) => {
            let (bytes, missing) = plan::pdf(&sheets, layout.scale);
            if !missing.is_empty() {
                let problem = format!("no font has {}, so boxes stand in", quoted(missing));
                let warning = Diagnostic::warning("missing-letters", problem);
                tell(&[warning.advise("install a font that has them").at(Place::file(path))]);
            }
            bytes
        }
        ("dxf", _) => sheets[0].dxf().into_bytes(),
        _ => return write(&sheets[0], path, &opening),
    };
    Ok(output::save(path, &opening.sources, Existing::Replace, &bytes)?)
}

/// Draws what is reached.
pub fn save(
    walk: &Walk,
    cutting: &Cutting,
    access: Access,
    path: &Path,
    opening: &Opening,
) -> Outcome {
    output::check_destination(path, &opening.sources, Existing::Replace)?;
    if cutting.cut.is_some_and(|plane| !plane.is_level()) {
        let error = Diagnostic::error("bad-cut", "what is reached shows only on a plan from above");
        return Err(error.advise("use `--cut y=HEIGHT` or `--storey N`").into());
    }
    let extras = Extras { start: true, access: Some(access), ..Extras::default() };
    write(&plan::draw(walk, &cutting.subjects(walk, path)?[0], extras), path, opening)
}

/// Writes a PNG or an SVG.
fn write(sheet: &Sheet, path: &Path, opening: &Opening) -> Outcome {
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
