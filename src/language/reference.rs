//! Describes the statements and the kit, for `help`, the language server and the manual.

use super::cursor::Cursor;
use super::keywords::{KEYWORDS, Keyword};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::files::source::builtin;

pub struct KitObject {
    pub name: &'static str,
    pub meaning: &'static str,
    /// Each with its default.
    pub parameters: Vec<(&'static str, f64)>,
}

impl KitObject {
    pub fn all() -> impl Iterator<Item = Self> {
        builtin::kit_texts().map(|(name, text)| {
            // A `LET` that is worked out from the others is no parameter.
            let parameter = |line: &'static str| {
                let (name, value) = line.strip_prefix("LET ")?.split_once(' ')?;
                let mut value = Cursor::new(value.as_bytes());
                Some((name, value.number().ok().filter(|_| value.is_finished())?))
            };
            let meaning = text.lines().next().unwrap_or_default().trim_start_matches(['/', ' ']);
            Self { name, meaning, parameters: text.lines().filter_map(parameter).collect() }
        })
    }

    /// Such as `w 1.2 d 0.6`.
    pub fn defaults(&self) -> String {
        Vec::from_iter(self.parameters.iter().map(|(name, value)| format!("{name} {value}")))
            .join(" ")
    }

    pub fn refusal(&self, parameter: Option<&String>) -> Diagnostic {
        let problem = format!(
            "`{}` has no parameter {}",
            self.name,
            quoted(parameter.map_or("", String::as_str))
        );
        Diagnostic::error("unknown-name", problem).advise(format!("it has `{}`", self.defaults()))
    }

    fn in_markdown(&self) -> String {
        format!("`PLACE {} WITH {}`\n\n{}", self.name, self.defaults(), self.meaning)
    }
}

impl Keyword {
    fn in_markdown(self) -> String {
        format!("`{}`\n\n{}\n\n```world\n{}\n```", self.usage(), self.meaning, self.example)
    }
}

/// What is known of a keyword, a clause or something in the kit, in Markdown.
pub fn describe(word: &str) -> Option<String> {
    if let Some(object) = KitObject::all().find(|it| it.name == word) {
        return Some(object.in_markdown());
    } else if super::looks::kit_materials().any(|it| it == word) {
        return Some(format!("`USE {word}`\n\nA material of the kit."));
    }
    let word = word.to_uppercase();
    let has_clause = |it: &Keyword| {
        it.takes.split(|it: char| !it.is_alphabetic()).any(|it| it == word && it.len() > 1)
    };
    Keyword::named(&word)
        .or_else(|| KEYWORDS.iter().copied().find(has_clause))
        .map(Keyword::in_markdown)
}

pub fn kit_in_markdown() -> String {
    let rows = KitObject::all()
        .map(|it| format!("| `{}` | `{}` | {} |\n", it.name, it.defaults(), it.meaning));
    let materials = Vec::from_iter(super::looks::kit_materials().map(|name| format!("`{name}`")));
    format!(
        "| Object | Parameters, with their defaults | |\n|---|---|---|\n{}\nThe materials are {}.\n",
        String::from_iter(rows),
        materials.join(", ")
    )
}

/// The manual's page of statements.
pub fn manual() -> String {
    let mut keywords = KEYWORDS.to_vec();
    keywords.sort_by_key(|keyword| keyword.word);
    let cell = |text: &str| text.replace('|', "\\|");
    let rows = keywords.iter().map(|it| format!("| `{}` | {} |\n", cell(&it.usage()), it.meaning));
    format!(
        include_str!("manual.md"),
        statements = String::from_iter(rows),
        kit = kit_in_markdown()
    )
}
