//! A cloud has storeys, rooms and doorways.

use super::flat::{Flat, Vec3, area, away, ply};
use super::{scanned, seeds, shell, two_storeys};
use crate::support::*;
use cgmath::{Deg, InnerSpace, Matrix, Matrix3};
use serde_json::Value;

/// Returns the worst error in a room's area, as a share, and the worst in a door's width.
fn errors(seed: u64) -> Result<[f64; 2], String> {
    let (flat, turn, folder) = scanned(seed);
    let (reach, check) = (folder.json("reach s.ply"), folder.check("s.ply"));
    let all = |list: &Value| list.as_array().unwrap().clone();
    let (zones, doors) = (all(&check["rooms"]), all(&reach["doors"]));
    let reached = all(&reach["zones"]).iter().filter(|zone| zone["reached"] == true).count();
    if [zones.len(), reached, doors.len()] != [flat.rooms.len(), flat.rooms.len(), flat.doors.len()]
    {
        return Err(format!("{} rooms, and {zones:?} {reach}", flat.rooms.len()));
    }
    let mut worst = [0.0f64; 2];
    let mut seen = Vec::new();
    for zone in &zones {
        let start = folder.check(&format!("s.ply --at '{}'", zone["name"].as_str().unwrap()));
        let eye = turn.transpose() * Vec3::from(numbers(&start["start"]["eye"]));
        let room = flat.rooms.iter().find(|&&room| away(eye, room) == 0.0 && !seen.contains(&room));
        let room = *room.ok_or(format!("{zone} is no room of its own"))?;
        worst[0] = worst[0].max((zone["area"].as_f64().unwrap() / area(room) - 1.0).abs());
        seen.push(room);
    }
    for door in &flat.doors {
        let found = doors
            .iter()
            .find(|it| (Vec3::from(numbers(&it["at"])) - turn * door.at).magnitude() < 0.2);
        let found =
            found.ok_or(format!("no door at {:?}", door.at))?["clear_width"].as_f64().unwrap();
        worst[1] = worst[1].max((found - door.width).abs());
    }
    Ok(worst)
}

#[test]
fn the_rooms_and_doorways_of_random_flats_are_found_and_measured() {
    let results: Vec<_> = seeds().map(|seed| (seed, errors(seed))).collect();
    results.iter().for_each(|result| println!("{result:.3?}"));
    let is_right = |errors: &[f64; 2]| errors[0] <= 0.05 && errors[1] <= 0.04;
    let right = results.iter().filter(|it| it.1.as_ref().is_ok_and(is_right)).count();
    assert!(100 * right >= 95 * results.len(), "{right} of {}", results.len());
}

#[test]
fn a_scanned_room_has_a_turning_circle_and_a_plan_that_is_turned_to_its_walls() {
    let walls = shell([[0.0; 3], [5.0, 2.5, 3.0]]);
    let points = Flat { walls, stations: vec![Vec3::new(2.0, 1.5, 1.4)], ..Flat::default() }.scan();
    let folder = Folder::with("s.ply", ply(&points, Matrix3::from_angle_y(Deg(-20.0))));
    let circle = &folder.json("reach s.ply")["zones"][0]["turning_circle"];
    assert_near([circle.as_f64().unwrap()], [3.0], 0.04);
    let drawing = folder.run("plan s.ply -o p.svg").succeeds();
    let svg = folder.read("p.svg");
    for text in ["turned by 20°", ">5.00 m<", ">3.00 m<", "15.0 m²"] {
        assert!(svg.contains(text), "no {text} after {drawing:?}");
    }
}

#[test]
fn a_ceiling_is_no_storey_and_the_floor_above_it_is_reached() {
    let folder = two_storeys();
    assert_near(numbers(&folder.check("s.ply")["storeys"]), [0.0, 2.8], 0.01);
    let reach = folder.json("reach s.ply");
    let reached = reach["zones"].as_array().unwrap().iter().map(|zone| zone["reached"].clone());
    assert_eq!(Vec::from_iter(reached), [true, true], "{reach}");
}
