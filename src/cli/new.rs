//! `worldwalk new`.

use super::report::{Outcome, print};
use crate::base::diagnostic::shown_path;
use crate::files::output::{self, Existing};
use crate::files::source::Sources;
use crate::settings::Choice;
use std::path::Path;

const STARTER_WORLD: &str = include_str!("../../worlds/starter.txt");

pub fn run(file: &Path, force: bool, choice: &Choice) -> Outcome {
    let mut sources = Sources::default();
    choice.load(&mut sources)?;
    if !crate::load::is_text_world(file) {
        return Err(output::cannot_write(file, "that extension would be read as a model")
            .advise("end the name in .txt")
            .into());
    }
    output::save(file, &sources, Existing::replace_if(force), STARTER_WORLD.as_bytes())?;
    let (shown, typed) = (shown_path(file), output::shell_path(file));
    print(format!("Wrote {shown}. Walk it with: worldwalk {typed}"))
}
