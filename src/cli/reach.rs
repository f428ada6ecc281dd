//! `worldwalk reach`.

use super::opening::Opening;
use super::options::CommonArguments;
use super::plan;
use super::report::{Failure, Outcome, diagnostic_json, print, print_json};
use crate::base::diagnostic::{printable, quoted};
use crate::base::geometry::rounded;
use crate::files::output::tell;
use crate::reach::{self, Reach};
use crate::scene::Zone;
use crate::settings::Choice;
use crate::walk::Walk;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// Let the body crouch and jump, at a walk or a run
    #[arg(long)]
    jump: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Fail on warnings
    #[arg(long)]
    strict: bool,
    /// Colour a plan by what is reached: a .svg or .png file
    #[arg(short, long, value_name = "PLAN", value_parser = plan::plan_path)]
    output: Option<PathBuf>,
    #[command(flatten)]
    cutting: plan::Cutting,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let surveyed = Opening::new(&arguments.common, choice).and_then(|mut opening| {
        let walk = opening.begin(&arguments.worlds)?;
        let reach = reach::survey(&walk, arguments.jump).map_err(|error| vec![error])?;
        Ok((opening, walk, reach))
    });
    let (opening, walk, reach) = surveyed.inspect_err(|errors| {
        if arguments.json {
            // The errors are told next, and matter more than a closed pipe.
            let _ = print_json(
                &json!({"diagnostics": errors.iter().map(diagnostic_json).collect::<Value>()}),
            );
        }
    })?;
    let diagnostics = [&opening.warnings[..], &reach.diagnostics].concat();
    tell(&diagnostics);
    if let Some(path) = &arguments.output {
        plan::save(&walk, &arguments.cutting, Some(&reach), path, &opening)?;
    }
    let printed = match arguments.json {
        true => {
            let zone = |(index, zone): (usize, &Zone)| {
                let distance = reach.distances[index].map(|length| rounded(length, 2));
                json!({"name": zone.name, "reached": distance.is_some(), "distance": distance, "lift": reach.lifts[index]})
            };
            let zones = walk.building.places().zones.iter().enumerate().map(zone);
            print_json(&json!({
                "area": rounded(reach.area, 2),
                "zones": zones.collect::<Value>(),
                "diagnostics": diagnostics.iter().map(diagnostic_json).collect::<Value>(),
            }))
        }
        false => print(summary(&walk, &reach)),
    };
    match arguments.strict && diagnostics.iter().any(|message| !message.is_note()) {
        true => Err(Failure::Errors(Vec::new())),
        false => printed,
    }
}

fn summary(walk: &Walk, reach: &Reach) -> String {
    let (zones, unit) = (&walk.building.places().zones, walk.unit());
    let width = zones.iter().map(|zone| zone.label().chars().count()).max().unwrap_or(0).min(40);
    let rows =
        zones.iter().zip(&reach.distances).zip(&reach.lifts).map(|((zone, distance), lift)| {
            let lift =
                lift.as_ref().map(|name| format!(", by {}", quoted(name))).unwrap_or_default();
            let answer =
                distance.map_or("not reached".into(), |length| format!("{length:.1} {unit} away"));
            format!("\n  {:width$}  {answer}{lift}", printable(&zone.label()))
        });
    format!("{:.1} {unit}² of floor can be reached{}", reach.area, rows.collect::<String>())
}
