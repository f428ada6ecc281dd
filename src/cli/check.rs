//! `worldwalk check`.

use super::opening::Opening;
use super::options::CommonArguments;
use super::report::{Failure, Outcome, diagnostic_json, pose_json, print, print_json, site_json};
use crate::base::Named;
use crate::base::diagnostic::{counted, printable, rounded_size, shown_path};
use crate::base::geometry::{Vec3, array, rounded};
use crate::building::{Building, Room, Storey};
use crate::files::output::tell;
use crate::scene::Zone;
use crate::settings::Choice;
use crate::walk::Walk;
use crate::world::{Frame, PRECISE_REACH, SunAngles, World};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let &Arguments { worlds: ref paths, json: as_json, strict, ref common } = arguments;
    let examined = Opening::new(common, choice).and_then(|mut opening| {
        let walk = opening.examine(paths)?;
        let sun = opening.style().sun_in(&walk.scene.world);
        Ok((walk, sun, opening.warnings))
    });
    let (walk, sun, diagnostics) = examined.map_or_else(
        |errors| (None, None, errors),
        |(walk, sun, warnings)| (Some(walk), sun, warnings),
    );
    tell(&diagnostics);
    let warnings = diagnostics.iter().filter(|message| !message.is_note()).count();
    let printed = match &walk {
        _ if as_json => {
            let mut report = walk.as_ref().map_or(json!({}), |walk| facts(walk, sun));
            report["diagnostics"] = diagnostics.iter().map(diagnostic_json).collect();
            print_json(&report)
        }
        Some(walk) => print(summary(walk, sun.filter(|_| common.date.is_some()), paths, warnings)),
        None => Ok(()),
    };
    if walk.is_none() || strict && warnings > 0 {
        Err(Failure::Errors(Vec::new()))
    } else {
        printed
    }
}

fn textures(world: &World) -> Vec<&str> {
    world
        .images
        .iter()
        .filter(|image| !image.pixels.is_empty())
        .filter_map(|image| image.name.as_deref())
        .collect()
}

/// As the file wrote it, without the digits that f32 adds.
fn as_written(point: Vec3) -> [f64; 3] {
    array(point).map(|at| match at.abs() <= PRECISE_REACH {
        true => (rounded(at, 15) as f32).to_string().parse().unwrap_or(at) + 0.0,
        false => rounded(at, 4),
    })
}

/// That of the first model that was opened directly.
fn frame(world: &World) -> Frame {
    world.imports.first().map_or(Frame::WORLD, |import| import.frame)
}

fn facts(walk: &Walk, sun: Option<SunAngles>) -> Value {
    let (world, places) = (&walk.scene.world, walk.scene.places());
    let mut start = pose_json(&walk.pose());
    start["mode"] = walk.mode().name().into();
    json!({
        "triangles": world.triangle_count(),
        "lines": world.count(|mesh| mesh.lines.len()),
        "points": world.count(|mesh| mesh.points.len()),
        "bounds": {"min": as_written(walk.scene.bounds.min), "max": as_written(walk.scene.bounds.max)},
        "textures": textures(world),
        "start": start,
        "units": frame(world).units,
        "up": frame(world).up.name(),
        "site": site_json(&world.environment.site),
        "sun": sun.map(|sun| json!({"yaw": rounded(sun.yaw, 3), "height": rounded(sun.height, 3)})),
        "zones": places.zones.iter().map(|zone| json!({"name": zone.name})).collect::<Vec<_>>(),
    "rooms": rooms(&walk.building),
        "views": places.views.iter().map(|(name, _)| json!({"name": name})).collect::<Vec<_>>(),
        "storeys": walk.building.heights(),
    "storey_names": walk.building.storeys().iter().map(|it| it.name.as_deref()).collect::<Vec<_>>(),
    })
}

/// A zone that sends the walker back is no room.
fn rooms(building: &Building) -> Value {
    let Some(places) = building.known_places() else { return Value::Null };
    let rooms = places.zones.iter().zip(building.rooms());
    let facts = |(zone, room): (&Zone, &Room)| {
        json!({
            "name": zone.name,
            "number": zone.number,
            "storey": room.storey,
            "area": room.area.map(|area| rounded(area, 2)),
            "found": zone.is_found,
        })
    };
    rooms.filter(|(zone, _)| zone.is_room()).map(facts).collect()
}

fn backdrops(world: &World) -> Vec<&str> {
    let placed = world.nodes.iter().filter_map(|node| Some((node, world.mesh_of(node)?)));
    let parts = placed.flat_map(|(node, mesh)| mesh.parts.iter().map(move |part| (node, part)));
    let backdrops =
        parts.filter(|(_, part)| world.materials[part.material as usize].look.is_backdrop);
    backdrops
        .map(|(node, part)| {
            part.name.as_deref().or(node.placing.name.as_deref()).unwrap_or("unnamed")
        })
        .collect()
}

fn summary(walk: &Walk, sun: Option<SunAngles>, files: &[PathBuf], warnings: usize) -> String {
    let (world, pose) = (&walk.scene.world, walk.pose());
    let counts = [
        (world.triangle_count(), "triangle"),
        (world.count(|mesh| mesh.lines.len()), "line"),
        (world.count(|mesh| mesh.points.len()), "point"),
    ];
    let counts: Vec<_> = counts
        .into_iter()
        .filter(|count| count.0 > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let point = |point: Vec3| array(point).map(|value| rounded(value, 3).to_string()).join(",");
    let textures = printable(&textures(world).join(", "));
    let rows = [
        ("size", rounded_size(walk.scene.bounds.size().into())),
        ("bounds", format!("{} to {}", point(walk.scene.bounds.min), point(walk.scene.bounds.max))),
        ("textures", if textures.is_empty() { "none".into() } else { textures }),
        (
            "start",
            format!(
                "{} with the eye at {}, yaw {}, pitch {}",
                walk.mode().name(),
                point(pose.eye),
                rounded(pose.yaw, 1),
                rounded(pose.pitch, 1)
            ),
        ),
        (
            "problems",
            if warnings == 0 { "none".into() } else { counted(warnings as u64, "warning") },
        ),
    ];
    let storey = |(height, storey): (f64, &Storey)| match &storey.name {
        Some(name) => format!("{height} ({})", printable(name)),
        None => height.to_string(),
    };
    let storeys: Vec<String> =
        walk.building.heights().into_iter().zip(walk.building.storeys()).map(storey).collect();
    let places = walk.building.places();
    let zones = |is_found| places.zones.iter().filter(move |zone| zone.is_found == is_found);
    let named = [
        ("zones", zones(false).map(|zone| zone.name.as_str()).collect::<Vec<_>>()),
        (
            "rooms",
            match walk.building.known_places() {
                Some(_) => zones(true).map(|zone| zone.name.as_str()).collect(),
                None => vec!["not known, since too many triangles lie close together"],
            },
        ),
        ("backdrop", backdrops(world)),
        ("views", places.views.iter().map(|(name, _)| name.as_str()).collect()),
    ];
    let named = named.into_iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| {
        const MOST_SHOWN: usize = 12;
        let more =
            names.len().checked_sub(MOST_SHOWN + 1).map(|more| format!(" and {} more", more + 1));
        (
            label,
            printable(&names[..names.len().min(MOST_SHOWN)].join(", ")) + &more.unwrap_or_default(),
        )
    });
    let site = &world.environment.site;
    let site = site.position.map(|at| {
        (
            "site",
            format!(
                "{:.4},{:.4}, with north at yaw {}",
                at.latitude,
                at.longitude,
                rounded(site.north(), 1)
            ),
        )
    });
    let in_words =
        |frame: Frame| format!("{}, {} up", frame.unit_in_words(), frame.up.name().to_uppercase());
    let mut frames: Vec<String> =
        world.imports.iter().map(|import| in_words(import.frame)).collect();
    frames.dedup();
    let of_a_model = [
        Some(("read in", frames.join("; "))),
        (!storeys.is_empty()).then(|| ("storeys", format!("at {}", storeys.join(", ")))),
    ];
    let rows = of_a_model
        .into_iter()
        .flatten()
        .filter(|_| !world.imports.is_empty())
        .chain(named)
        .chain(site)
        .chain(
            sun.map(|sun| ("sun", format!("at yaw {:.1} and height {:.1}", sun.yaw, sun.height))),
        )
        .chain(rows);
    let rows: Vec<_> = rows.map(|(label, value)| format!("\n  {label:9} {value}")).collect();
    let files: Vec<_> = files.iter().map(|file| shown_path(file)).collect();
    format!("{}: {}{}", files.join(", "), counts.join(", "), rows.concat())
}
