//! The commands that are a few lines each: `render`, `new`, `config` and `completions`.

use super::arguments::{Arguments, Visit};
use super::{Opening, Outcome, print};
use crate::config::{self, Choice};
use crate::diagnostic::{Diagnostic, shown_path};
use crate::output::{self, Existing};
use crate::source::Sources;
use std::path::Path;

const STARTER_WORLD: &str = include_str!("../../worlds/starter.txt");

pub fn render(
    world: &Path,
    picture: &Path,
    seconds: f64,
    visit: &Visit,
    choice: Choice,
) -> Outcome {
    let mut opening = Opening::new(visit, choice)?;
    let (walk, mut drawing) = opening.walk_and_drawing(world)?;
    output::check_destination(picture, &opening.sources, Existing::Replace)?;
    let shot = crate::render::Shot { seconds, ..(&walk).into() };
    let pixels = drawing.renderer.picture(&shot, &drawing.style)?;
    Ok(output::save_picture(picture, &opening.sources, Existing::Replace, &pixels)?)
}

pub fn new(file: &Path, force: bool, choice: &Choice) -> Outcome {
    let mut sources = Sources::default();
    choice.load(&mut sources)?;
    if !crate::format::is_text_world(file) {
        return Err(output::cannot_write(file, "that extension would be read as a model")
            .advise("end the name in .txt")
            .into());
    }
    output::save(file, &sources, Existing::replace_if(force), STARTER_WORLD.as_bytes())?;
    print(format!(
        "Wrote {}. Walk it with: worldwalk {}",
        shown_path(file),
        output::shell_path(file)
    ))
}

pub fn init_settings(force: bool, choice: &Choice) -> Outcome {
    let file = choice.file.as_deref().unwrap_or(Path::new(config::FILE_NAME));
    if !choice.overrides.is_empty() {
        return Err(Diagnostic::error(
            "unused-option",
            "--init writes the defaults, so --set would be lost",
        )
        .advise("edit the file afterwards")
        .into());
    }
    output::save(
        file,
        &Sources::default(),
        Existing::replace_if(force),
        config::DEFAULTS.as_bytes(),
    )?;
    print(format!("Wrote {}", shown_path(file)))
}

pub fn print_settings(choice: &Choice) -> Outcome {
    let loaded = choice.load(&mut Sources::default())?;
    let origin = loaded
        .file
        .map_or("the defaults, since no settings file was found".into(), |file| shown_path(&file));
    let overridden = if choice.overrides.is_empty() { "" } else { ", and --set" };
    print(format!("# From {origin}{overridden}\n\n{}", loaded.table.to_string().trim_end()))
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::grammar(), "worldwalk", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
