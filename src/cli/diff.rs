//! `worldwalk diff`.

use super::opening::Opening;
use super::options::{CommonArguments, Reading};
use super::report::{Outcome, print, print_json, refusal_json};
use super::table::table;
use crate::base::geometry::rounded;
use crate::files::output::tell;
use crate::review::{Change, Diff, Verdict};
use crate::settings::Choice;
use crate::world::unit_name;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    old: PathBuf,
    new: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let common = CommonArguments { reading: arguments.reading.clone(), ..Default::default() };
    let [old, new] = Opening::new(&common, choice)
        .and_then(|mut opening| {
            let mut open = |path| opening.catalog(std::slice::from_ref(path));
            Ok([open(&arguments.old)?, open(&arguments.new)?])
        })
        .inspect_err(|errors| _ = arguments.json.then(|| refusal_json(errors)))?;
    let diff = Diff::between(old.into(), new.into());
    tell(&diff.messages);
    if arguments.json {
        let list = |verdict| diff.with(verdict).map(|it| change_json(it, &diff)).collect::<Value>();
        return print_json(&Verdict::ALL.into_iter().map(|it| (it.name(), list(it))).collect());
    }
    let rows = diff.changes.iter().flat_map(|change| {
        let (entry, unit) = (diff.subject(change).1, unit_name(diff.new.building.eye_height()));
        let mut details = change.in_words(unit).into_iter();
        let first = [
            change.verdict.name().into(),
            entry.class.clone(),
            entry.label(),
            entry
                .id
                .clone()
                .or(entry
                    .place
                    .line
                    .filter(|_| entry.name.is_some())
                    .map(|it| format!("line {it}")))
                .unwrap_or_default(),
            details.next().unwrap_or_default(),
        ];
        let more = details.map(|detail| [vec![String::new(); 4], vec![detail]].concat());
        [first.to_vec()].into_iter().chain(more)
    });
    match table(&["", "class", "name", "id or line", "what"], 0..0, rows.collect()) {
        Some(table) => {
            print(format!("{table}\n\n{}", Verdict::ALL.map(|it| diff.tally(it)).join(", ")))
        }
        None => print("No elements were added, removed or changed."),
    }
}

fn change_json(change: &Change, diff: &Diff) -> Value {
    let entry = diff.subject(change).1;
    let mut fields = json!({"id": entry.id, "class": entry.class, "name": entry.name.as_deref(), "line": entry.place.line});
    if change.verdict == Verdict::Changed {
        let differences = change
            .differences
            .iter()
            .map(|it| json!({"name": it.name, "old": it.old, "new": it.new}));
        fields["what"] = change.what().into();
        fields["distance"] = change.moved.map(|distance| rounded(distance, 4)).into();
        fields["differences"] = differences.collect();
    }
    fields
}
