//! Writes the navigation grid and the body's paces for the page.

use super::numbers::{packed, rows};
use crate::bake::Audience;
use crate::reach::nav_grid::{BLOCK, Foothold, NavGrid, Plate, Point};
use crate::settings::{Action, Settings};
use crate::walk::Walk;
use serde_json::{Map, Value, json};

/// Heights are kept to this share of an eye height, and the rise of a plate to this share of that.
const HEIGHT_UNIT: f64 = 1.0 / 4096.0;
const RISE_UNIT: f64 = 1.0 / 4.0;
/// A leeway is kept in four bits.
const LEEWAYS: f32 = 15.0;

/// Places are in order of Z and then of X, for a binary search. Heights count from the grid's origin.
pub fn grid(Audience { grid, viewpoints, .. }: &Audience, eye_height: f64) -> Value {
    let NavGrid { origin, spacing, blocks, .. } = grid;
    let (mut plates, mut footholds, mut numbers) =
        (Vec::new(), Vec::new(), viewpoints.of_places.iter());
    let unit = HEIGHT_UNIT * eye_height;
    let height = |length: f64| (length / unit).round() as i32;
    for (&[x, z], block) in blocks {
        let plate = |(Plate { middle, rise }, &viewpoint): (&Plate, &u32)| {
            let [across, along] = rise.map(|rise| height(rise / RISE_UNIT));
            [z, x, height(middle.y - origin.y), viewpoint as i32, across, along]
        };
        plates.extend(block.plates.iter().zip(&mut numbers).map(plate));
        let foothold = |(Foothold { point, body, leeway }, &viewpoint): (&Foothold, &u32)| {
            let ([x, z], stoop): (Point, _) =
                (*point, body.build.upright_eye() + body.feet.y - body.eye().y);
            let leeway =
                leeway.iter().rev().fold(0, |bits, share| bits << 4 | (share * LEEWAYS) as i32);
            [z, x, height(body.feet.y - origin.y), viewpoint as i32, leeway, height(stoop)]
        };
        footholds.extend(block.footholds.iter().zip(&mut numbers).map(foothold));
    }
    let [plates, footholds] = [plates, footholds].map(|mut places| {
        places.sort_unstable();
        // Column by column, since most of them hardly change.
        let columns = (0..6).flat_map(|column| places.iter().map(move |place| place[column]));
        packed(columns.collect(), &[1], 1.0)
    });
    let zones = viewpoints.all.iter().map(|it| [it.zone.map_or(-1.0, |zone| zone as f64)]);
    json!({
        "spacing": spacing, "block": BLOCK, "heightUnit": unit, "riseUnit": unit * RISE_UNIT,
        "plates": plates, "footholds": footholds, "zones": rows(zones, 1.0),
    })
}

/// The window's keys and speeds. The page has no jump or crouch, since the grid has none.
pub fn controls(walk: &Walk, settings: &Settings) -> Value {
    let (build, [pace, run]) = (walk.build(), walk.paces());
    let is_known = |action: &&Action| match action {
        Action::Jump | Action::Crouch => false,
        action => action.is_held() || [Action::Restart, Action::Plan].contains(action),
    };
    let keys = Action::ALL.iter().filter(is_known).flat_map(|&action| {
        settings.keys_of(action).map(move |key| (format!("{key:?}"), action.name().into()))
    });
    json!({
        "keys": Map::from_iter(keys), "pace": pace, "run": run,
        "turn": settings.movement.turn_speed, "tilt": settings.movement.pitch_speed,
        "bobHeight": settings.bob_height(build.eye_height), "bobSpeed": settings.bob.speed,
        "eye": build.upright_eye(), "step": build.step_reach(), "radius": build.radius,
    })
}
