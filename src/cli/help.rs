//! `worldwalk help`.

use super::report::{Outcome, print, write_failure};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::language::KEYWORDS;
use crate::language::reference::{self, KitObject};

/// A terminal needs no marks around code.
fn plain(markdown: &str) -> String {
    let mut is_code = false;
    let lines = markdown.lines().filter_map(|line| {
        is_code ^= line.starts_with("```");
        (!line.starts_with("```"))
            .then(|| format!("{}{}", if is_code { "    " } else { "" }, line.replace('`', "")))
    });
    Vec::from_iter(lines).join("\n")
}

fn statements() -> String {
    Vec::from_iter(KEYWORDS.iter().map(|it| format!("{:<12}{}", it.word, it.meaning))).join("\n")
}

fn kit() -> String {
    let objects = KitObject::all()
        .map(|it| format!("{:<12}{}\n{:<12}WITH {}\n", it.name, it.meaning, "", it.defaults()));
    let materials = Vec::from_iter(crate::language::kit_materials());
    format!("{}\nMaterials: {}", String::from_iter(objects), materials.join(", "))
}

pub fn run(topic: Option<&str>, mut grammar: clap::Command) -> Outcome {
    grammar.build();
    let Some(topic) = topic else { return grammar.print_help().map_err(write_failure) };
    if let Some(command) = grammar.find_subcommand_mut(topic) {
        return command.print_long_help().map_err(write_failure);
    }
    let text = match topic {
        "statements" => Some(statements()),
        "kit" => Some(kit()),
        "manual" => Some(reference::manual().trim_end().into()),
        _ => reference::describe(topic).as_deref().map(plain),
    };
    print(text.ok_or_else(|| {
        let (commands, objects) = (grammar.get_subcommands(), KitObject::all().map(|it| it.name));
        let known =
            commands.map(clap::Command::get_name).chain(KEYWORDS.iter().map(|it| it.word as &str));
        Diagnostic::error(
            "unknown-name",
            format!("{} is no command, statement or object of the kit", quoted(topic)),
        )
        .suggest(topic, known.chain(objects.map(|name| name as &str)))
        .advise("`worldwalk help statements` and `worldwalk help kit` list them")
    })?)
}
