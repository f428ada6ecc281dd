//! Finding a model's unit and up axis.

use crate::start::boxes;
use crate::support::*;
use fastrand::Rng;

type Block = [f64; 6];

const UNITS: [f64; 5] = [1.0, 0.01, 0.001, 0.0254, 0.3048];
/// Each axis, with where a right-handed file that has it up keeps the world's X, Y and Z.
const AXES: [(&str, [(usize, f64); 3]); 6] = [
    ("y", [(0, 1.0), (1, 1.0), (2, 1.0)]),
    ("z", [(0, 1.0), (2, 1.0), (1, -1.0)]),
    ("x", [(1, -1.0), (0, 1.0), (2, 1.0)]),
    ("-y", [(0, 1.0), (1, -1.0), (2, -1.0)]),
    ("-z", [(0, 1.0), (2, -1.0), (1, 1.0)]),
    ("-x", [(1, 1.0), (0, -1.0), (2, 1.0)]),
];

fn written_in(blocks: &[Block], units: f64, axes: [(usize, f64); 3]) -> String {
    let convert = |block: &Block| {
        let mut turned = [0.0; 6];
        for (from, (to, sign)) in axes.into_iter().enumerate() {
            let [a, b] = [block[from], block[from + 3]].map(|at| sign * at / units);
            (turned[to], turned[to + 3]) = (a.min(b), a.max(b));
        }
        turned
    };
    boxes(&blocks.iter().map(convert).collect::<Vec<_>>())
}

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

/// The blocks around a hole, which is given by its start, width, sill and head.
pub fn pierced(wall: Block, along: usize, [start, width, sill, head]: [f64; 4]) -> Vec<Block> {
    let part = |from: f64, to: f64, low: f64, high: f64| {
        let mut part = wall;
        (part[along], part[along + 3], part[1], part[4]) = (from, to, low, high);
        (high > low).then_some(part)
    };
    let (floor, top, end) = (wall[1], wall[4], start + width);
    [
        part(wall[along], start, floor, top),
        part(end, wall[along + 3], floor, top),
        part(start, end, floor, floor + sill),
        part(start, end, floor + head, top),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// In metres, with its ground floor at 0. Also returns the heights of its floors.
fn house(random: &mut Rng, storeys: u32, has_roof: bool) -> (Vec<Block>, Vec<f64>) {
    let (wide, deep) = (between(random, 6.0, 15.0), between(random, 5.0, 12.0));
    let (height, thick) = (between(random, 2.3, 3.4), between(random, 0.1, 0.35));
    let slab = |y: f64| [0.0, y - 0.2, 0.0, wide, y, deep];
    let floors: Vec<f64> = (0..storeys).map(|storey| f64::from(storey) * (height + 0.2)).collect();
    let mut blocks = Vec::from_iter(has_roof.then(|| slab(f64::from(storeys) * (height + 0.2))));
    for &y in &floors {
        let (top, middle) = (y + height, between(random, 0.35, 0.65) * wide);
        let mut hole = |is_door: bool, length: f64| {
            let start = between(random, 0.6, length - 2.2);
            match is_door {
                true => [start, between(random, 0.75, 1.0), 0.0, between(random, 1.98, 2.15)],
                false => [start, between(random, 0.8, 1.6), 0.9, 2.1],
            }
        };
        blocks.push(slab(y));
        blocks.extend(pierced([0.0, y, 0.0, wide, top, thick], 0, hole(y == 0.0, wide)));
        blocks.extend(pierced([0.0, y, deep - thick, wide, top, deep], 0, hole(false, wide)));
        for (x, is_door) in [(0.0, false), (middle, true), (wide - thick, false)] {
            let wall = [x, y, thick, x + thick, top, deep - thick];
            blocks.extend(pierced(wall, 2, hole(is_door, deep)));
        }
        for _ in 0..random.u32(0..4) {
            let (x, z) = (between(random, 0.5, wide - 2.0), between(random, 0.5, deep - 1.5));
            blocks.push([x, y, z, x + 1.4, y + between(random, 0.4, 0.9), z + 0.8]);
        }
    }
    (blocks, floors)
}

#[test]
fn random_houses_arrive_upright_in_metres_and_are_entered_on_the_ground_floor() {
    let (folder, mut random, mut wrong) = (Folder::new(), Rng::with_seed(12), Vec::new());
    let kinds = (1..=4).flat_map(|storeys| [(storeys, true), (storeys, false)]);
    let frames = || UNITS.into_iter().flat_map(|units| AXES.map(|axis| (units, axis)));
    let cases: Vec<_> = kinds.flat_map(|kind| frames().map(move |frame| (kind, frame))).collect();
    for &((storeys, has_roof), (units, (up, axes))) in &cases {
        let (blocks, _) = house(&mut random, storeys, has_roof);
        let loaded = folder.write("h.obj", written_in(&blocks, units, axes)).load("h.obj");
        let arrival = arrive(loaded.world.unwrap());
        let (frame, eye) =
            (arrival.building.scene().world.imports[0].frame, arrival.beginning.pose.eye);
        let is_indoors = arrival.building.scene().bounds.distance_to(eye) == 0.0;
        if frame.units != units
            || !frame.flags().ends_with(&format!(" {up}"))
            || !is_indoors
            || (eye.y - 1.6).abs() > 0.01
        {
            wrong.push(format!("{storeys} {has_roof} {units} {up}: {frame:?} {eye:?}"));
        }
    }
    println!("{} of {} are wrong", wrong.len(), cases.len());
    assert!(wrong.len() * 50 <= cases.len(), "{wrong:#?}");
}

#[test]
fn things_that_are_not_buildings_stay_as_they_are() {
    let legs = |wide: f64, deep: f64, high: f64, thick: f64| {
        [(0.0, 0.0), (wide - thick, 0.0), (0.0, deep - thick), (wide - thick, deep - thick)]
            .map(|(x, z)| [x, 0.0, z, x + thick, high, z + thick])
    };
    let seat = [[0.0, 0.42, 0.0, 0.45, 0.46, 0.45], [0.0, 0.46, 0.0, 0.45, 0.9, 0.04]];
    let chair = [&legs(0.45, 0.45, 0.42, 0.04)[..], &seat].concat();
    let body = [[0.0, 0.3, 0.0, 4.3, 0.9, 1.8], [1.0, 0.9, 0.1, 3.4, 1.45, 1.7]];
    let car = [&legs(4.0, 1.8, 0.3, 0.6)[..], &body].concat();
    let hill = |index: u32| {
        let (x, z) = (f64::from(index % 20) * 5.0, f64::from(index / 20) * 5.0);
        [x, 0.0, z, x + 5.0, 7.0 + 3.0 * (x / 17.0).sin() + 3.0 * (z / 11.0).cos(), z + 5.0]
    };
    let wall = |index: u32| {
        let (x, z) = (f64::from(index % 10) * 3.0, f64::from(index / 10) * 3.0);
        let [wide, deep] = if (index * 7).is_multiple_of(3) { [3.0, 0.2] } else { [0.2, 3.0] };
        [x, 0.0, z, x + wide, 2.5, z + deep]
    };
    let maze = (0..100).map(wall).chain([[0.0, -0.1, 0.0, 30.0, 0.0, 30.0]]).collect();
    let things = [("chair", chair), ("car", car), ("hills", (0..400).map(hill).collect())];
    let everywhere = things.iter().flat_map(|thing| UNITS.map(|units| (thing, units)));
    for ((name, blocks), units) in everywhere.chain([(&("maze", maze), 1.0)]) {
        let report = Folder::with("m.obj", written_in(blocks, units, AXES[0].1)).check("m.obj");
        assert!(report["units"] == 1.0 && report["up"] == "y", "{name} in {units}: {report}");
    }
}

#[test]
fn a_fit_is_said_once_can_be_undone_and_is_never_made_under_place() {
    let (blocks, floors) = house(&mut Rng::with_seed(1), 3, true);
    let folder = Folder::with("h.obj", written_in(&blocks, 0.01, AXES[1].1));
    let report = folder.check("h.obj");
    assert!(report["units"] == 0.01 && report["up"] == "z");
    assert_near(numbers::<3>(&report["storeys"]), floors.try_into().unwrap(), 0.01);
    assert!(report["storeys"][3].is_null(), "the roof is no storey");
    let said = folder.run("render h.obj -o h.png --size 9x9").succeeds().err;
    assert_eq!(said.matches("note[fitted]").count(), 1);
    assert!(said.contains("centimetres with Z up") && said.contains("--units m --up y"), "{said}");

    let as_written = folder.check("h.obj --units m --up y");
    assert!(as_written["bounds"]["max"][0].as_f64().unwrap() > 600.0);
    assert_eq!(folder.write("w.txt", "PLACE h.obj").check("w.txt")["bounds"], as_written["bounds"]);
    assert_eq!(folder.check("w.txt --units cm --up z")["bounds"], report["bounds"]);
    folder.run("convert h.obj big.glb --units m --up y").succeeds();
    assert_eq!(folder.check("big.glb")["bounds"], as_written["bounds"]);

    folder.write("room.obj", boxes(&[[0.0, 0.0, 0.0, 12000.0, 9000.0, 3000.0]]));
    assert!(folder.run("check --strict room.obj").succeeds().err.contains("millimetres"));
}

#[test]
fn several_files_share_one_fit() {
    let (blocks, _) = house(&mut Rng::with_seed(2), 1, true);
    let folder = Folder::with("h.obj", written_in(&blocks, 0.001, AXES[1].1));
    let mast = [[20.0, 0.0, 0.0, 20.1, 9.0, 0.1]];
    let report =
        folder.write("mast.obj", written_in(&mast, 0.001, AXES[1].1)).check("mast.obj h.obj");
    assert_eq!(report["triangles"], 12 * (blocks.len() + 1));
    assert_near(numbers(&report["bounds"]["max"]), [20.1, 9.0], 1e-4);
    let hidden = folder.render("h.obj mast.obj --hide mast.obj --at 20.05,5,3");
    assert_ne!(hidden, folder.render("h.obj mast.obj --at 20.05,5,3"));
}

#[test]
fn any_power_of_ten_is_a_unit_if_doorways_or_steps_show_it() {
    let units_of = |blocks: &[Block], units: f64| {
        let report = Folder::with("m.obj", written_in(blocks, units, AXES[1].1)).check("m.obj");
        (report["units"].as_f64().unwrap(), problems(&report))
    };
    let fitted = |units: f64| (units, vec!["note fitted null".to_string()]);
    let (blocks, _) = house(&mut Rng::with_seed(3), 2, true);
    for units in [1e-5, 0.1, 10.0, 1000.0] {
        assert_eq!(units_of(&blocks, units), fitted(units));
    }
    // A church with no doorway. Without its steps it could as well be a cupboard.
    let walls = crate::rooms::shell([12.0, 11.0, 30.0]);
    let steps = (0..5)
        .map(f64::from)
        .map(|at| [3.0, 0.15 * at, 24.0 + 0.3 * at, 9.0, 0.15 * (at + 1.0), 30.0]);
    assert_eq!(units_of(&[walls.clone(), steps.collect()].concat(), 10.0), fitted(10.0));
    assert_eq!(units_of(&walls, 10.0), (1.0, vec![]));
    // A flight of steps up to a terrace has no rooms at all.
    let flight = (0..12)
        .map(f64::from)
        .map(|at| [0.28 * at, 0.0, 0.0, 0.28 * (at + 1.0), 0.175 * (at + 1.0), 3.0]);
    let terrace: Vec<Block> = flight
        .chain([[3.36, 0.0, 0.0, 9.0, 2.1, 3.0], [-5.0, -0.2, -5.0, 12.0, 0.0, 9.0]])
        .collect();
    for units in [1.0, 0.01, 0.001] {
        assert_eq!(units_of(&terrace, units), fitted(units));
    }
    let speck = [[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]];
    for units in [1e3, 1e-4] {
        assert_eq!(units_of(&speck, units), (1.0, vec!["note odd-size null".into()]));
    }
}
