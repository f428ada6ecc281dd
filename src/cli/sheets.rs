//! The options of every command that draws a plan, and the writing of its file.

use super::opening::Opening;
use super::options::{path_ending_in, plane};
use super::report::Outcome;
use crate::base::diagnostic::{Diagnostic, Place, quoted};
use crate::files::extension;
use crate::files::output::{self, Existing, tell};
use crate::plan::{self, Cut, Extras, Layout, Paper, Plane, Point, Scale, Sheet, Subject};
use crate::walk::Walk;
use std::path::{Path, PathBuf};

/// What a PNG fits in, unless `--size` says.
const USUAL_SIZE: [u32; 2] = [2000, 2000];

#[derive(clap::Args)]
pub struct SheetOptions {
    /// As in 1:100 [default for a PDF: the largest usual one that fits]
    #[arg(long, value_name = "1:N", value_parser = Scale::parse, requires = "output")]
    scale: Option<Scale>,
    /// A0 to A4, Letter or Tabloid [default for a PDF: A3]
    #[arg(long, value_name = "SIZE", value_parser = Paper::named, requires = "output")]
    paper: Option<Paper>,
    /// Add each room's size, and the openings of the outer walls
    #[arg(long, requires = "output")]
    dimensions: bool,
    /// A name, a number from 0 for the lowest, or `all` in a PDF [default: the start's]
    #[arg(long, value_name = "STOREY", conflicts_with = "cut", requires = "output")]
    storey: Option<String>,
    /// A height, as in y=4, or a vertical section, as in x=3 or z=-2
    #[arg(long, value_name = "AXIS=VALUE", value_parser = plane, requires = "output")]
    cut: Option<Plane>,
}

/// A file of sheets that is ready to be drawn.
pub struct Order<'a> {
    walk: &'a Walk,
    path: &'a Path,
    opening: &'a Opening<'a>,
    subjects: Vec<Subject>,
    layout: Option<Layout>,
    dimensions: bool,
}

pub fn sheet_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["pdf", "dxf", "svg", "png"])
}

impl SheetOptions {
    /// Checks all that can be checked before the work that is to be drawn.
    pub fn order<'a>(
        &self,
        walk: &'a Walk,
        path: &'a Path,
        opening: &'a Opening,
        has_legend: bool,
    ) -> Outcome<Order<'a>> {
        let kind = extension(path);
        let paper = self.paper.or((kind == "pdf").then_some(Paper::A3));
        let is_scaled = paper.is_some() || self.scale.is_some() || kind == "dxf";
        if is_scaled && kind == "png" {
            let error = Diagnostic::error("bad-scale", "a PNG has no scale and no paper");
            return Err(error.advise("write a .pdf or a .svg file, or use `--size`").into());
        }
        output::check_destination(path, &opening.sources, Existing::Replace)?;
        let mut subjects = self.subjects(walk, path)?;
        // A DXF is laid over other drawings, so it keeps the world's coordinates.
        if kind != "dxf" {
            plan::square_up(walk, &mut subjects);
        }
        let extents = subjects.iter().map(|subject| plan::extent(walk, subject));
        let extent = is_scaled.then(|| extents.reduce(plan::Area::union)).flatten();
        let layout =
            extent.map(|extent| Layout::of(extent, self.scale, paper, has_legend)).transpose()?;
        Ok(Order { walk, path, opening, subjects, layout, dimensions: self.dimensions })
    }

    /// Refuses a section, for findings that lie on the floor. `findings` is what they are called.
    pub fn check_is_level(&self, findings: &str) -> Outcome<&Self> {
        if self.cut.is_some_and(|plane| !plane.is_level()) {
            let problem = format!("{findings} shows only on a plan from above");
            Err(Diagnostic::error("bad-cut", problem)
                .advise("use `--cut y=HEIGHT` or `--storey N`"))?;
        }
        Ok(self)
    }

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
                return Err(error.advise("name one storey, or write a .pdf file").into());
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

impl Order<'_> {
    pub fn is_scaled(&self) -> bool {
        self.layout.is_some()
    }

    pub fn save(&self, extras: Extras) -> Outcome {
        let (path, sources) = (self.path, &self.opening.sources);
        let extras = Extras { layout: self.layout, dimensions: self.dimensions, ..extras };
        let sheets: Vec<_> =
            self.subjects.iter().map(|it| plan::draw(self.walk, it, extras)).collect();
        let (bytes, remark) = match (extension(path).as_str(), self.layout) {
            ("png", _) => {
                let picture = sheets[0].picture(self.opening.common.size.unwrap_or(USUAL_SIZE));
                return Ok(output::save_picture(path, sources, Existing::Replace, &picture)?);
            }
            ("pdf", Some(layout)) => plan::pdf(&sheets, layout.scale),
            ("dxf", _) => (sheets[0].dxf().into_bytes(), None),
            _ => svg(&sheets[0]),
        };
        tell(remark.map(|remark| remark.at(Place::file(path))).as_slice());
        Ok(output::save(path, sources, Existing::Replace, &bytes)?)
    }
}

fn svg(sheet: &Sheet) -> (Vec<u8>, Option<Diagnostic>) {
    let Point { x, y } = sheet.shift;
    let news =
        format!("the world is far from its origin, so add {x}, {y} to the drawing's coordinates");
    (sheet.svg().into_bytes(), ([x, y] != [0.0; 2]).then(|| Diagnostic::note("shifted", news)))
}
