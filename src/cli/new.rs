//! `worldwalk new`.

use super::report::{Outcome, print};
use crate::base::diagnostic::{Diagnostic, quoted, shown_path};
use crate::files::output::{self, Existing};
use crate::files::source::builtin::{FILES, stem};
use crate::files::source::{Sources, folder_of};
use crate::settings::Choice;
use std::path::{Path, PathBuf};

fn worlds() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter(|(path, _)| path.ends_with(".txt")).map(|&(path, text)| (stem(path), text))
}

/// The world, after each file that it needs. Its textures go in a folder beside it.
fn files(name: &str, text: &[u8], file: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let text = String::from_utf8_lossy(text).replace("../textures/", "textures/");
    let statements = text.lines().filter_map(|line| line.split("//").next());
    let words: Vec<&str> = statements.flat_map(str::split_whitespace).collect();
    let needed = FILES.iter().filter_map(|&(path, bytes)| {
        let beside = path.trim_start_matches("worlds/");
        // A world of plain triangles takes the image that has its own name.
        let own_image = (beside == format!("{name}.png")).then(|| file.with_extension("png"));
        let path = own_image.or(words.contains(&beside).then(|| folder_of(file).join(beside)))?;
        Some((path, bytes.to_vec()))
    });
    needed.chain([(file.into(), text.as_bytes().into())]).collect()
}

pub fn run(file: &Path, from: &str, force: bool, choice: &Choice) -> Outcome {
    let mut sources = Sources::default();
    choice.load(&mut sources)?;
    if !crate::load::is_text_world(file) {
        return Err(output::cannot_write(file, "that extension would be read as a model")
            .advise("end the name in .txt")
            .into());
    }
    let (name, text) =
        worlds().find(|it| it.0 == from.trim_end_matches(".txt")).ok_or_else(|| {
            let mut names = Vec::from_iter(worlds().map(|it| it.0));
            names.sort_unstable();
            Diagnostic::error(
                "unknown-name",
                format!("no world named {} comes with worldwalk", quoted(from)),
            )
            .advise(format!("there are {}", names.join(", ")))
        })?;
    let (mut files, existing) = (files(name, text, file), Existing::replace_if(force));
    if files.iter().filter(|it| it.0 == file).count() > 1 {
        return Err(output::cannot_write(file, "the world needs a file of that name")
            .advise("choose another")
            .into());
    }
    output::check_destination(file, &sources, existing)?;
    files.retain(|(path, bytes)| path == file || !output::holds(path, bytes));
    let present = Vec::from_iter(files.iter().map(|it| &it.0).filter(|path| path.exists()));
    output::check_destinations(&present, &sources, existing)?;
    for (path, bytes) in &files {
        std::fs::create_dir_all(folder_of(path))
            .map_err(|error| output::cannot_write(path, error))?;
        output::save(path, &sources, existing, bytes)?;
    }
    let (shown, typed) = (shown_path(file), output::shell_path(file));
    let others = if files.len() > 1 { ", and the files that it needs" } else { "" };
    print(format!("Wrote {shown}{others}. Walk it with: worldwalk {typed}"))
}
