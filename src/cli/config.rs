//! `worldwalk config`.

use super::report::{Outcome, print};
use crate::base::diagnostic::{Diagnostic, shown_path};
use crate::files::output::{self, Existing};
use crate::files::source::Sources;
use crate::settings::{self, Choice};
use std::path::Path;

pub fn init(force: bool, choice: &Choice) -> Outcome {
    let file = choice.file.as_deref().unwrap_or(Path::new(settings::FILE_NAME));
    if !choice.overrides.is_empty() {
        let problem = "--init writes the defaults, so --set would be lost";
        return Err(Diagnostic::error("unused-option", problem)
            .advise("edit the file afterwards")
            .into());
    }
    let defaults = settings::DEFAULTS.as_bytes();
    output::save(file, &Sources::default(), Existing::replace_if(force), defaults)?;
    print(format!("Wrote {}", shown_path(file)))
}

pub fn run(choice: &Choice) -> Outcome {
    let loaded = choice.load(&mut Sources::default())?;
    let origin = loaded
        .file
        .map_or("the defaults, since no settings file was found".into(), |file| shown_path(&file));
    let overridden = if choice.overrides.is_empty() { "" } else { ", and --set" };
    print(format!("# From {origin}{overridden}\n\n{}", loaded.table.to_string().trim_end()))
}
