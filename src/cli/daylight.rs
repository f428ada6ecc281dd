//! `worldwalk daylight`.

use super::opening::{Opening, Progress};
use super::options::{CommonArguments, named};
use super::report::{
    Failure, Outcome, diagnostic_json, print, print_json, refusal_json, site_json,
};
use super::sheets::{SheetOptions, sheet_path};
use super::table::{figure, table};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{array, rounded};
use crate::building::Building;
use crate::daylight::{self, Assumptions, Measure, Reading, RoomLight, Study};
use crate::files::output::tell;
use crate::plan::{self, Extras};
use crate::scene::Zone;
use crate::settings::{Choice, Share};
use crate::start::CLOCK_NOTE;
use crate::world::{Almanac, When, metre};
use serde_json::{Value, json};
use std::ops::ControlFlow;
use std::path::PathBuf;

/// These shared options change no figure, and are left out of the help.
const OF_WALKING: [&str; 11] =
    ["upright", "lamps", "yaw", "pitch", "mode", "view", "light", "sun", "body", "width", "turn"];

#[derive(clap::Args)]
#[command(mut_arg("date", |date| date.value_name("DAY").help("The day of the hours of sun, as in 2027-12-21 [default: 21 March]")))]
#[command(mut_args(|option| { let is_of_walking = OF_WALKING.contains(&option.get_id().as_str()); option.hide(is_of_walking) }))]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// Print every point's figures as JSON
    #[arg(long)]
    json: bool,
    /// Draw the figures in false colour: a .pdf, .dxf, .svg or .png file
    #[arg(short, long, value_name = "PLAN", value_parser = sheet_path)]
    output: Option<PathBuf>,
    /// What the plan shows: the daylight factor, or the hours of sun
    #[arg(long, default_value = "factor", ignore_case = true, value_parser = named::<Measure>(), requires = "output")]
    show: Measure,
    #[command(flatten)]
    sheets: SheetOptions,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    measure(arguments, choice).inspect_err(|failure| match failure {
        Failure::Errors(errors) if arguments.json => refusal_json(errors),
        _ => {}
    })
}

fn measure(arguments: &Arguments, choice: Choice) -> Outcome {
    // Only the day counts, so no time of day can be at fault.
    let date = arguments.common.date.map(|when| When { day: when.day, ..When::USUAL });
    let common = CommonArguments { date, ..arguments.common.clone() };
    if common.sun.is_some() {
        let error = Diagnostic::error(
            "unused-option",
            "`daylight` follows the real sun through a day, and takes no `--sun`",
        );
        return Err(error.advise("choose the day with `--date`").into());
    }
    let mut opening = Opening::new(&common, choice)?;
    let walk = opening.begin(&arguments.worlds)?;
    let (site, place) = (&walk.scene.world.environment.site, Place::file(walk.scene.world.path()));
    // Hours of sun are the same by any clock.
    opening.warnings.retain(|warning| warning.code != CLOCK_NOTE);
    match Almanac::of(site) {
        Ok(almanac) if arguments.common.date.is_none() => {
            opening.warnings.extend(almanac.doubt().map(|it| it.at(place)))
        }
        Err(error) if arguments.show == Measure::Sun => return Err(error.at(place).into()),
        _ => {}
    }
    tell(&opening.warnings);
    let order = arguments.output.as_ref().map(|path| {
        arguments.sheets.check_is_level("daylight")?.order(&walk, path, &opening, true)
    });
    let order = order.transpose()?;

    let day = arguments.common.date.unwrap_or(When::USUAL).day;
    let assumptions = Assumptions {
        surfaces: opening.settings.daylight,
        site: site.clone(),
        day,
        metre: metre(walk.eye_height()),
    };
    let progress = Progress::new("Measuring daylight");
    let study = Study::of(&walk.building, &walk.scene, assumptions, &|share| {
        progress.set(share);
        ControlFlow::Continue(())
    })?;
    drop(progress);
    tell(&study.diagnostics);
    let zones = &walk.building.places().zones;
    if let Some(order) = order {
        let findings = Some(&plan::Daylight { study: &study, measure: arguments.show, zones } as _);
        order.save(Extras { findings, ..Extras::default() })?;
    }
    match arguments.json {
        true => print_json(&as_json(&study, zones, &opening.warnings)),
        false => print(as_text(&study, &walk.building)),
    }
}

fn as_json(study: &Study, zones: &[Zone], warnings: &[Diagnostic]) -> Value {
    let (percent, hours) = (|factor: f64| rounded(factor, 3), |hours: f64| rounded(hours, 2));
    let point = |reading: &Reading| {
        let [x, y, z] = array(reading.at).map(|at| rounded(at, 3));
        json!([x, y, z, percent(reading.factor), reading.sun_hours.map(hours)])
    };
    let zone = |room: &RoomLight| {
        let [mean, median, least] =
            [room.mean(), room.median(), room.least()].map(|it| it.map(percent));
        json!({
            "name": zones[room.zone].name,
            "factor": {"mean": mean, "median": median, "least": least},
            "sun_hours": room.sun_hours.map(hours),
            "points": room.readings.iter().map(point).collect::<Value>(),
        })
    };
    let Assumptions { surfaces, site, day, metre } = &study.assumptions;
    let share =
        |share: Share| if let Share::Fixed(share) = share { json!(share) } else { json!("model") };
    json!({
        "zones": study.rooms.iter().map(zone).collect::<Value>(),
        "assumptions": {
            "sky": "CIE overcast",
            "metre": metre,
            "spacing": daylight::SPACING,
            "height": daylight::HEIGHT,
            "from_walls": daylight::FROM_WALLS,
            "floors": share(surfaces.floors),
            "ceilings": share(surfaces.ceilings),
            "walls": share(surfaces.walls),
            "glass": share(surfaces.glass),
            "shut_doors": surfaces.shut_doors,
            "site": site_json(site),
            "date": day.to_string(),
        },
        "diagnostics": warnings.iter().chain(&study.diagnostics).map(diagnostic_json).collect::<Value>(),
    })
}

fn as_text(study: &Study, building: &Building) -> String {
    let storey = |room: &RoomLight| {
        building.rooms()[room.zone].storey.filter(|_| building.storeys().len() > 1)
    };
    let row = |room: &RoomLight| {
        let names = [
            building.places().zones[room.zone].label(),
            storey(room).map(|it| it.to_string()).unwrap_or_default(),
        ];
        let factors = [room.mean(), room.median(), room.least()]
            .map(|it| it.map_or("-".into(), |it| format!("{it:.1}%")));
        [&names[..], &factors, &[figure(room.sun_hours, 1), room.readings.len().to_string()]]
            .concat()
    };
    let mut rooms: Vec<_> = study.rooms.iter().collect();
    rooms.sort_by_key(|room| storey(room));
    let heads = ["room", "storey", "mean factor", "median", "least", "hours of sun", "points"];
    let table = table(&heads, 1..7, rooms.into_iter().map(row).collect());
    format!("{}\n\n{}", table.unwrap_or_default(), study.assumptions.in_words().join("\n"))
}
