//! `worldwalk list`.

use super::opening::Opening;
use super::options::{CommonArguments, Reading};
use super::report::{Outcome, print, print_json_list, refusal_json, write_failure};
use super::table::table;
use crate::base::diagnostic::{is_unprintable, printable};
use crate::base::geometry::{array, rounded};
use crate::files::output::tell;
use crate::review::{Catalog, Entry};
use crate::scene::{Selections, zones_matching};
use crate::settings::Choice;
use crate::start::matches_nothing;
use crate::world::Property;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Of a size. It is a tenth of a millimetre, in metres.
const DECIMALS: i32 = 4;
const HEADS: [&str; 6] = ["id", "class", "name", "storey", "room", "room_number"];

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// Print JSON, with every property
    #[arg(long)]
    json: bool,
    /// Print a table for a spreadsheet, with a column for each property
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Leave out all with this name, class or id; * stands for any letters. May be repeated
    #[arg(long, value_name = "PATTERN")]
    hide: Vec<String>,
    /// List only what has this name, class or id. May be repeated
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let common = CommonArguments { reading: arguments.reading.clone(), ..Default::default() };
    let catalog = Opening::new(&common, choice)
        .and_then(|mut opening| opening.catalog(&arguments.worlds))
        .inspect_err(|errors| _ = arguments.json.then(|| refusal_json(errors)))?;
    let [hidden, only] = [&arguments.hide, &arguments.only].map(|it| matching(&catalog, it));
    let is_listed = |entry: &&Entry| {
        let is_wanted = arguments.only.is_empty() || entry.selection.is_in(&only);
        is_wanted && !entry.selection.is_in(&hidden) && !entry.is_storey()
    };
    let entries: Vec<&Entry> = catalog.entries.iter().filter(is_listed).collect();
    if arguments.json {
        print_json_list("elements", entries.iter().map(|entry| entry_json(entry, &catalog)))
    } else if arguments.csv {
        print_csv(&entries, &catalog).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => write_failure(error),
            other => unreachable!("every row has every column: {other:?}"),
        })
    } else {
        let row = |entry: &&Entry| {
            let mut row = identity(entry, &catalog).map(Option::unwrap_or_default).to_vec();
            row[2] = entry.label();
            row.push(
                size(entry)
                    .map(|it| it.map(|side| format!("{side:.2}")).join(" × "))
                    .unwrap_or_default(),
            );
            row
        };
        let text =
            table(&[&HEADS[..], &["size"]].concat(), 0..0, entries.iter().map(row).collect());
        print(text.unwrap_or_else(|| "There are no elements to list.".into()))
    }
}

/// The name or the number of a room takes in what stands in that room.
fn matching(catalog: &Catalog, patterns: &[String]) -> Selections {
    let matches = |pattern: &String| {
        let rooms: BTreeSet<_> =
            zones_matching(catalog.building.places(), pattern).map(|it| &it.name).collect();
        let inside = catalog
            .entries
            .iter()
            .filter(|it| catalog.room_of(it).is_some_and(|room| rooms.contains(&room.name)));
        let mut all = catalog.building.scene().matching(pattern).concat();
        all.extend(inside.map(|entry| entry.selection));
        tell(
            (all.is_empty() && rooms.is_empty())
                .then(|| matches_nothing(pattern, catalog.world()))
                .as_slice(),
        );
        all
    };
    patterns.iter().flat_map(matches).collect()
}

/// In the order of `HEADS`.
fn identity(entry: &Entry, catalog: &Catalog) -> [Option<String>; 6] {
    [
        entry.id.clone(),
        Some(entry.class.clone()),
        entry.name.as_deref().map(String::from),
        catalog.storey_of(entry).map(String::from),
        catalog.room_of(entry).map(|zone| zone.shown_name().into()),
        catalog.room_of(entry).and_then(|zone| zone.number.clone()),
    ]
}

fn size(entry: &Entry) -> Option<[f64; 3]> {
    (!entry.bounds.is_empty())
        .then(|| array(entry.bounds.size()).map(|side| rounded(side, DECIMALS)))
}

/// Each property with the name of its set. Of two with the same names, the later one holds.
fn properties(entry: &Entry) -> impl Iterator<Item = (&str, &Property)> {
    let sets = entry.properties.iter().flat_map(|it| it.inherited_sets());
    sets.flat_map(|set| set.properties.iter().map(|property| (set.name.as_str(), property)))
}

fn entry_json(entry: &Entry, catalog: &Catalog) -> Value {
    let mut fields: Map<_, _> = HEADS
        .map(String::from)
        .into_iter()
        .zip(identity(entry, catalog).map(Value::from))
        .collect();
    let (mut values, mut units) = (json!({}), json!({}));
    for (set, property) in properties(entry) {
        values[set][&property.name] = property.value.clone();
        if let Some(unit) = &property.unit {
            units[set][&property.name] = unit.symbol.as_str().into();
        }
    }
    let known = entry.properties.as_deref();
    let attributes =
        known.iter().flat_map(|it| &it.attributes).map(|it| (it.name.clone(), it.value.clone()));
    let materials =
        known.and_then(|it| it.inherited_materials()).into_iter().flat_map(|it| &it.properties);
    let more = [
        ("size", json!(size(entry))),
        ("properties", values),
        ("units", units),
        ("attributes", attributes.collect()),
        ("type", json!(known.and_then(|it| it.of_type.as_ref()?.attribute("Name")))),
        (
            "materials",
            materials.map(|it| json!({"name": it.name, "thickness": it.value})).collect(),
        ),
        ("line", json!(entry.place.line)),
    ];
    fields.extend(more.map(|(name, value)| (name.into(), value)));
    fields.into()
}

fn print_csv(entries: &[&Entry], catalog: &Catalog) -> csv::Result<()> {
    let names: BTreeSet<(&str, &str)> = entries
        .iter()
        .flat_map(|it| properties(it))
        .map(|(set, it)| (set, it.name.as_str()))
        .collect();
    let columns: FxHashMap<_, usize> = names.iter().copied().zip(0..).collect();
    let mut out = csv::Writer::from_writer(std::io::stdout().lock());
    let heads = HEADS.into_iter().chain(["size_x", "size_y", "size_z"]).map(String::from);
    out.write_record(heads.chain(names.iter().map(|(set, name)| inert(&format!("{set}.{name}")))))?;
    for entry in entries {
        let mut cells = vec![String::new(); names.len()];
        for (set, property) in properties(entry) {
            cells[columns[&(set, property.name.as_str())]] = match &property.value {
                Value::Null => String::new(),
                Value::String(text) => inert(text),
                other => printable(&other.to_string()),
            };
        }
        let identity = identity(entry, catalog).map(|text| inert(&text.unwrap_or_default()));
        let sides = size(entry).map(|sides| sides.map(|side| side.to_string())).unwrap_or_default();
        out.write_record(identity.iter().chain(&sides).chain(&cells))?;
    }
    Ok(out.flush()?)
}

/// Text that a spreadsheet will not run as a formula, and a terminal will not obey.
fn inert(text: &str) -> String {
    let is_formula = text
        .trim_start_matches(|it: char| it.is_whitespace() || is_unprintable(it))
        .starts_with(['=', '+', '-', '@']);
    if is_formula { "'" } else { "" }.to_owned() + &printable(text)
}
