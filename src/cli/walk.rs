//! `worldwalk` with no command: the window.

use super::options::Visit;
use super::report::{Failure, Outcome};
use crate::files::output::{Existing, Journal};
use crate::files::source::Sources;
use crate::settings::Choice;
use crate::window::{self, Launch};
use std::path::PathBuf;

#[derive(clap::Args, Default, PartialEq)]
pub struct Window {
    /// A text world, or models such as .glb, .ifc, .fbx, .obj or .las [default: the built-in gallery]
    #[arg(value_name = "WORLD", value_hint = clap::ValueHint::FilePath)]
    pub worlds: Vec<PathBuf>,
    /// Save the walk as a script for `replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Let --record replace an existing file
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub visit: Visit,
}

pub fn run(arguments: Window, choice: Choice) -> Outcome {
    let Window { worlds, record, force, visit } = arguments;
    let (choice, mut sources) = (visit.settings(choice), Sources::default());
    let settings = choice.load(&mut sources)?.settings;
    let launch = Launch {
        worlds: super::opening::or_gallery(worlds),
        options: visit.reading.options(),
        request: visit.request(),
        view: visit.view.unwrap_or_default(),
        sun: visit.sun,
        choice,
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
