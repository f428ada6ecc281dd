//! `worldwalk` with no command: the window.

use super::arguments;
use super::report::{Failure, Outcome};
use crate::files::output::{Existing, Journal};
use crate::files::source::Sources;
use crate::settings::Choice;
use crate::window::{self, Launch};

pub fn run(arguments: arguments::Window, choice: Choice) -> Outcome {
    let arguments::Window { worlds, record, force, visit } = arguments;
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
