//! `worldwalk` with no command: the window.

use super::options::{CommonArguments, Since, path_ending_in};
use super::report::{Failure, Outcome};
use crate::files::output::{Existing, Journal, check_destination};
use crate::files::source::Sources;
use crate::review::notes::Notebook;
use crate::settings::Choice;
use crate::window::{self, Launch};
use std::path::PathBuf;

#[derive(clap::Args, Default, PartialEq)]
pub struct Arguments {
    /// A text world, or models such as .glb, .ifc, .fbx, .obj or .las [default: the built-in gallery]
    #[arg(value_name = "WORLD", value_hint = clap::ValueHint::FilePath)]
    pub worlds: Vec<PathBuf>,
    /// Save the walk as a script for `replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Let --record replace an existing file
    #[arg(long)]
    pub force: bool,
    /// Keep notes in this BCF file [default: the world's name, ending in .bcf]
    #[arg(long, value_name = "FILE", value_parser = |text: &str| path_ending_in(text, &["bcf", "bcfzip"]))]
    pub notes: Option<PathBuf>,
    #[command(flatten)]
    pub since: Since,
    #[command(flatten)]
    pub common: CommonArguments,
}

pub fn run(arguments: Arguments, choice: Choice) -> Outcome {
    let Arguments { worlds, record, force, notes, since, common } = arguments;
    let (choice, mut sources) = (common.settings(choice), Sources::default());
    let settings = choice.load(&mut sources)?.settings;
    match &notes {
        Some(path) if path.exists() => _ = Notebook::open(path)?,
        Some(path) => check_destination(path, &sources, Existing::Keep)?,
        None => {}
    }
    since.old.iter().try_for_each(|old| Sources::default().open(old).map(drop))?;
    let launch = Launch {
        worlds: super::opening::or_gallery(worlds),
        options: common.reading.options(),
        request: common.request(),
        view: common.view.unwrap_or_default(),
        sun: common.sun_choice(),
        choice,
        notes,
        since: since.old,
    };
    let record = record.map(|path| {
        let mut sources = sources.clone();
        launch.worlds.iter().for_each(|world| _ = sources.exists(world));
        Journal::new(&path, &sources, Existing::replace_if(force))
    });
    match window::run(launch, settings, sources, record.transpose()?)? {
        true => Ok(()),
        false => Err(Failure::Errors(Vec::new())),
    }
}
