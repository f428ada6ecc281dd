//! `worldwalk plan`.

use super::opening::Opening;
use super::options::{CommonArguments, Since};
use super::report::Outcome;
use super::sheets::{SheetOptions, sheet_path};
use crate::plan::{Extras, Works};
use crate::settings::Choice;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// A .pdf, .dxf, .svg or .png file
    #[arg(short, long, value_name = "FILE", value_parser = sheet_path)]
    output: PathBuf,
    #[command(flatten)]
    sheets: SheetOptions,
    /// Draw new work red and demolished work yellow, in a text world that places a building
    #[arg(long, conflicts_with = "old")]
    changes: bool,
    #[command(flatten)]
    since: Since,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let mut opening = Opening::new(&arguments.common, choice)?;
    let walk = opening.walk(&arguments.worlds)?;
    let changes = opening.changes(&arguments.since, &walk)?;
    let works = arguments.changes.then(|| Works::of(&walk.scene)).transpose()?;
    let findings =
        changes.as_ref().map(|diff| diff as _).or(works.as_ref().map(|works| works as _));
    let order = arguments.sheets.order(&walk, &arguments.output, &opening, findings.is_some())?;
    order.save(Extras { start: !order.is_scaled(), findings, ..Extras::default() })
}
