//! `worldwalk reach`.

use super::opening::Opening;
use super::options::CommonArguments;
use super::report::{Failure, Outcome, diagnostic_json, print, print_json, refusal_json};
use super::sheets::{SheetOptions, sheet_path};
use super::table::{figure, table};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::{array, rounded};
use crate::building::Stair;
use crate::files::output::tell;
use crate::lint::wording;
use crate::plan::{self, Extras};
use crate::reach::{self, Access, Cause, Question, Reach, Route};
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
    /// Print only the length of the route to this zone, or to `outside`
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Fail on warnings
    #[arg(long)]
    strict: bool,
    /// Draw what is reached, with routes, turning circles and tight spots: a .pdf, .dxf, .svg or .png file
    #[arg(short, long, value_name = "PLAN", value_parser = sheet_path)]
    output: Option<PathBuf>,
    #[command(flatten)]
    sheets: SheetOptions,
    #[command(flatten)]
    common: CommonArguments,
}

/// Where `--to` leads.
#[derive(Clone, Copy)]
enum Goal {
    Zone(usize),
    Outside,
}

impl Goal {
    /// A zone that is called `outside` comes first.
    fn named(name: &str, walk: &Walk) -> Result<Self> {
        let places = walk.building.places();
        match places.zone_named(name) {
            Ok(zone) => Ok(Self::Zone(places.zones.element_offset(zone).unwrap_or_default())),
            Err(_) if name.eq_ignore_ascii_case("outside") => Ok(Self::Outside),
            Err(error) => Err(error),
        }
    }

    fn route(self, reach: &Reach) -> Option<&Route> {
        match self {
            Self::Zone(zone) => reach.zones[zone].route.as_ref(),
            Self::Outside => reach.way_out.as_ref(),
        }
    }
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let surveyed = Opening::new(&arguments.common, choice).and_then(|mut opening| {
        let walk = opening.begin(&arguments.worlds)?;
        let goal = arguments.to.as_ref().map(|name| Goal::named(name, &walk)).transpose();
        let goal = goal.map_err(|error| vec![error])?;
        let (turn, draws) = (arguments.common.turn, arguments.output.is_some());
        let question = Question { jumps: arguments.jump, turn, draws };
        let reach = reach::survey(&walk, question).map_err(|error| vec![error])?;
        Ok((opening, walk, goal, reach))
    });
    let (opening, walk, goal, reach) = surveyed.inspect_err(|errors| {
        if arguments.json {
            refusal_json(errors)
        }
    })?;
    let route = goal.and_then(|goal| goal.route(&reach));
    let no_route = arguments.to.as_ref().filter(|_| route.is_none()).map(|name| {
        let error = Diagnostic::error("no-route", format!("there is no way to {}", quoted(name)));
        error.at(Place::file(walk.scene.world.path()))
    });
    let diagnostics = [&opening.warnings[..], &reach.diagnostics, no_route.as_slice()].concat();
    tell(&diagnostics);
    if let Some(path) = &arguments.output {
        let order = arguments
            .sheets
            .check_is_level("what is reached")?
            .order(&walk, path, &opening, true)?;
        let findings = Some(&plan::Access { reach: &reach, route } as _);
        order.save(Extras { start: true, findings, ..Extras::default() })?;
    }
    match route {
        _ if arguments.json => {
            let mut report = as_json(&walk, &reach);
            if let Some(name) = &arguments.to {
                let lift = route.and_then(|route| route.lift.as_ref());
                report["to"] = json!({"name": name, "distance": distance(route), "lift": lift});
            }
            report["diagnostics"] = diagnostics.iter().map(diagnostic_json).collect();
            print_json(&report)?
        }
        Some(route) => {
            let lift = route.lift.as_ref().map(|name| format!(", by {}", quoted(name)));
            print(format!("{:.2} {}{}", route.length(), walk.unit(), lift.unwrap_or_default()))?
        }
        None if goal.is_none() => print(as_text(&walk, &reach))?,
        None => {}
    }
    let is_warned = arguments.strict && diagnostics.iter().any(|message| !message.is_note());
    if is_warned || no_route.is_some() { Err(Failure::Errors(Vec::new())) } else { Ok(()) }
}

fn distance(route: Option<&Route>) -> Option<f64> {
    route.map(|route| rounded(route.length(), 2))
}

fn lift(access: &Access) -> Option<String> {
    access.route.as_ref()?.lift.clone()
}

/// The flights that are shown, each with its name and its least headroom. A ramp has no steps, and is not among them.
fn stairs(walk: &Walk) -> impl Iterator<Item = (String, &Stair, Option<f64>)> {
    let is_listed = |stair: &&Stair| {
        (stair.source_line == 0 || stair.riser.is_some()) && walk.scene.is_whole(stair.node)
    };
    walk.building.stairs().iter().filter(is_listed).map(|stair| {
        let line = (stair.source_line > 0).then(|| format!("line {}", stair.source_line));
        let name = stair.name.clone().or(line).unwrap_or("stairs".into());
        (name, stair, stair.headroom(&walk.scene, walk.eye_height()))
    })
}

fn as_json(walk: &Walk, reach: &Reach) -> Value {
    let fine = |length: Option<f64>| length.map(|length| rounded(length, 3));
    let zone = |(zone, access): (&Zone, &Access)| {
        json!({
            "name": zone.name,
            "reached": access.route.is_some(),
            "distance": distance(access.route.as_ref()),
            "lift": lift(access),
            "narrowest": fine(access.narrowest.as_ref().map(|it| it.width)),
            "turning_circle": access.turning_circle.map(|it| rounded(it.diameter, 2)),
            "to_exit": access.to_exit.map(|length| rounded(length, 2)),
        })
    };
    let doors = reach.doors.iter().map(|door| {
        let ([width, height], at) = ([door.clear_width, door.clear_height].map(fine), array(door.at));
        json!({"name": door.name, "clear_width": width, "clear_height": height, "at": at.map(|it| rounded(it, 2))})
    });
    let stairs = stairs(walk).map(|(name, stair, headroom)| {
        json!({"name": name, "riser": fine(stair.riser), "going": fine(stair.going), "headroom": fine(headroom)})
    });
    json!({
        "area": rounded(reach.area, 2),
        "zones": walk.building.places().zones.iter().zip(&reach.zones).map(zone).collect::<Value>(),
        "doors": doors.collect::<Value>(),
        "stairs": stairs.collect::<Value>(),
    })
}

fn as_text(walk: &Walk, reach: &Reach) -> String {
    let zone = |(zone, access): (&Zone, &Access)| {
        let cause = access.narrowest.as_ref().map(|it| match &it.cause {
            Cause::Door(words) | Cause::Gap(words) => format!("the {words}"),
            Cause::OwnSize => "its own size".into(),
            Cause::Nothing => "nothing: the widest body fits".into(),
        });
        vec![
            zone.label(),
            access
                .route
                .as_ref()
                .map_or("not reached".into(), |route| format!("{:.1}", route.length())),
            figure(access.to_exit, 1),
            figure(access.turning_circle.map(|it| it.diameter), 2),
            figure(access.narrowest.as_ref().map(|it| it.width), 3),
            lift(access).unwrap_or_default(),
            cause.unwrap_or_default(),
        ]
    };
    let zones = walk.building.places().zones.iter().zip(&reach.zones).map(zone).collect();
    let doors = reach.doors.iter().map(|door| {
        vec![
            door.name.clone(),
            figure(door.clear_width, 3),
            figure(door.clear_height, 3),
            wording::point(door.at),
        ]
    });
    let stairs = stairs(walk).map(|(name, stair, headroom)| {
        vec![name, figure(stair.riser, 3), figure(stair.going, 3), figure(headroom, 2)]
    });
    let tables = [
        table(
            &[
                "zone",
                "distance",
                "to exit",
                "turning circle",
                "narrowest",
                "lift",
                "what sets the narrowest",
            ],
            1..5,
            zones,
        ),
        table(&["door", "clear width", "clear height", "at"], 1..3, doors.collect()),
        table(&["stairs", "riser", "going", "headroom"], 1..4, stairs.collect()),
    ];
    let unit = walk.unit();
    let units = tables.iter().any(Option::is_some).then(|| format!(". Lengths are in {unit}."));
    let head = format!(
        "{:.1} {unit}² of floor can be reached from {}{}",
        reach.area,
        wording::point(reach.start),
        units.unwrap_or_default()
    );
    [head].into_iter().chain(tables.into_iter().flatten()).collect::<Vec<_>>().join("\n\n")
}
