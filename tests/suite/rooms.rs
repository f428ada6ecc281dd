//! Storeys and rooms that are found from the triangles.

use crate::start::boxes;
use crate::support::*;
use serde_json::{Value, json};

/// Walls of 0.2 and a roof around a floor of this size, whose corner is at the origin.
pub fn shell([wide, high, deep]: [f64; 3]) -> Vec<[f64; 6]> {
    vec![
        [-0.2, -0.2, -0.2, wide + 0.2, 0.0, deep + 0.2],
        [-0.2, high, -0.2, wide + 0.2, high + 0.2, deep + 0.2],
        [-0.2, 0.0, -0.2, 0.0, high, deep + 0.2],
        [wide, 0.0, -0.2, wide + 0.2, high, deep + 0.2],
        [0.0, 0.0, -0.2, wide, high, 0.0],
        [0.0, 0.0, deep, wide, high, deep + 0.2],
    ]
}

#[test]
fn a_split_level_is_a_storey_but_rows_of_shelves_are_not() {
    let storeys = |more: &[[f64; 6]]| {
        let folder = Folder::with("m.obj", boxes(&[&shell([12.0, 4.0, 8.0]), more].concat()));
        let report = folder.check("m.obj --units m --up y");
        (report["storeys"].clone(), report["storey_names"].clone())
    };
    let half = [6.0, 1.1, 0.0, 12.0, 1.3, 8.0];
    assert_eq!(storeys(&[half]), (json!([0.0, 1.3]), json!([null, null])));
    let shelves = [1.0, 2.6, 4.2, 5.8, 7.4, 9.0, 10.6].map(|x| [x, 0.0, 0.5, x + 0.7, 1.3, 7.5]);
    assert_eq!(storeys(&shelves).0, json!([0.0]));
}

/// A flat that is split again and again by walls, each with a doorway. Returns its boxes, and the
/// corners of its rooms in plan.
fn random_flat(random: &mut fastrand::Rng) -> (Vec<[f64; 6]>, Vec<[f64; 4]>) {
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let (wide, high, deep) = (between(7.0, 14.0), between(2.4, 3.2), between(5.0, 10.0));
    let (mut blocks, mut rooms) = (shell([wide, high, deep]), vec![[0.0, 0.0, wide, deep]]);
    if between(0.0, 1.0) < 0.25 {
        blocks.remove(1);
    }
    for _ in 0..between(1.0, 7.0) as u32 {
        rooms.sort_by(|a, b| area(a).total_cmp(&area(b)));
        let room = rooms.pop().unwrap();
        let axis = usize::from(room[3] - room[1] > room[2] - room[0]);
        let (near, far) = (room[1 - axis], room[3 - axis]);
        let (at, thick) =
            (room[axis] + (room[axis + 2] - room[axis]) * between(0.35, 0.65), between(0.08, 0.25));
        let (width, has_lintel) = (between(0.75, 1.3), between(0.0, 1.0) < 0.7);
        let door = between(near + 0.1, far - width - 0.1);
        let lintel = has_lintel.then_some([door, door + width, between(2.0, 2.2)]);
        for [from, to, y] in [[near, door, 0.0], [door + width, far, 0.0]].into_iter().chain(lintel)
        {
            blocks.push(
                [[at, y, from, at + thick, high, to], [from, y, at, to, high, at + thick]][axis],
            );
        }
        let [mut first, mut second] = [room; 2];
        (first[axis + 2], second[axis]) = (at, at + thick);
        rooms.extend([first, second]);
    }
    for &[x1, z1, x2, z2] in &rooms {
        // A bed, a table and a wardrobe, each against a wall or clear of it.
        for [long, tall, broad] in [[1.4, 0.5, 1.0], [1.0, 0.75, 0.7], [1.1, 2.1, 0.6]] {
            let x = between(x1 - 1.0, x2).min(x2 - long).max(x1);
            let z = between(z1 - 1.0, z2).min(z2 - broad).max(z1);
            blocks.push([x, 0.0, z, x + long, tall, z + broad]);
        }
    }
    (blocks, rooms)
}

fn area([x1, z1, x2, z2]: &[f64; 4]) -> f64 {
    (x2 - x1) * (z2 - z1)
}

/// One soup of triangles, turned about Y.
fn turned(obj: &str, radians: f64) -> String {
    let turn = |line: &str| match line.strip_prefix("v ") {
        Some(numbers) => {
            let at: Vec<f64> = numbers.split(' ').map(|number| number.parse().unwrap()).collect();
            let (sin, cos) = radians.sin_cos();
            format!("v {} {} {}\n", cos * at[0] + sin * at[2], at[1], cos * at[2] - sin * at[0])
        }
        None => format!("{line}\n"),
    };
    obj.lines().filter(|line| !line.starts_with('g')).map(turn).collect()
}

fn areas(report: &Value) -> Vec<f64> {
    report["rooms"].as_array().unwrap().iter().map(|room| room["area"].as_f64().unwrap()).collect()
}

#[test]
fn the_rooms_of_random_furnished_flats_are_found_at_any_angle() {
    let folder = Folder::new();
    let miss = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (blocks, rooms) = random_flat(&mut random);
        folder.write("m.obj", turned(&boxes(&blocks), random.f64() * std::f64::consts::TAU));
        let (found, mut wanted) =
            (areas(&folder.check("m.obj")), Vec::from_iter(rooms.iter().map(area)));
        wanted.sort_by(|a, b| b.total_cmp(a));
        let is_near = |(found, wanted): (&f64, &f64)| (found / wanted - 1.0).abs() <= 0.1;
        (found.len() != wanted.len() || !found.iter().zip(&wanted).all(is_near))
            .then(|| format!("seed {seed}: {found:.1?}, not {wanted:.1?}"))
    };
    let misses: Vec<String> = (0..100).filter_map(miss).collect();
    println!("{misses:#?}");
    assert!(misses.len() <= 5);
}

/// Rooms of 5, 3 and 2 by 4 in a row. A doorway joins the first two, and the third is sealed.
fn row_of_rooms() -> Vec<[f64; 6]> {
    let mut blocks = shell([10.2, 2.6, 4.0]);
    blocks.extend(crate::fit::pierced([5.0, 0.0, 0.0, 5.1, 2.6, 4.0], 2, [1.5, 0.9, 0.0, 2.0]));
    blocks.push([8.1, 0.0, 0.0, 8.2, 2.6, 4.0]);
    blocks
}

#[test]
fn found_rooms_serve_as_zones_do_but_are_never_warned_of() {
    let folder = Folder::with("m.obj", boxes(&row_of_rooms()));
    let report = folder.check("m.obj");
    let second =
        json!({"name": "Room 2", "number": null, "storey": 0, "area": 12.0, "found": true});
    assert!(report["rooms"][1] == second && report["zones"] == json!([]), "{report}");
    let is_in_second = |[x, _, _]: [f64; 3]| (5.1..8.1).contains(&x);
    assert!(is_in_second(folder.end("m.obj", "0.1", "--at 'Room 2'").eye));
    assert!(is_in_second(folder.end("m.obj", "goto Room 2\nexpect Room 2", "--at 'Room 1'").eye));
    let reach: Value =
        serde_json::from_str(&folder.run("reach m.obj --json --strict").succeeds().out).unwrap();
    let zones = reach["zones"]
        .as_array()
        .unwrap()
        .iter()
        .map(|zone| json!([zone["name"], zone["reached"]]));
    assert_eq!(
        zones.collect::<Value>(),
        json!([["Room 1", true], ["Room 2", true], ["Room 3", false]])
    );
    folder.run("plan m.obj -o p.svg").succeeds();
    assert!(["Room 3", "8.0 m²"].iter().all(|words| folder.read("p.svg").contains(words)));
}

#[test]
fn a_beam_parts_no_room_a_pier_is_none_and_a_room_may_lack_a_wall() {
    let (beam, pier) = ([4.0, 2.2, 0.0, 4.3, 2.6, 6.0], [6.0, 0.0, 2.0, 7.5, 2.6, 3.5]);
    let mut blocks = [shell([10.0, 2.6, 6.0]), vec![beam, pier]].concat();
    let found = |blocks: &[_]| areas(&Folder::with("m.obj", boxes(blocks)).check("m.obj"));
    assert_near::<1>(found(&blocks).try_into().unwrap(), [60.0 - 2.25], 0.3);
    blocks.remove(5);
    assert_near::<1>(found(&blocks).try_into().unwrap(), [62.0 - 2.25], 0.3);
}

#[test]
fn the_start_faces_the_furniture_and_not_the_open_door() {
    for (sofa, sign) in [(0.0, -1.0), (5.1, 1.0)] {
        let mut blocks = shell([6.0, 2.6, 6.0]);
        let wall = blocks.remove(4);
        blocks.extend(crate::fit::pierced(wall, 0, [2.4, 1.2, 0.0, 2.1]));
        blocks.extend([
            [-40.0, -0.4, -40.0, 40.0, -0.2, 40.0],
            [sofa, 0.0, 1.5, sofa + 0.9, 0.8, 4.5],
        ]);
        let start = Folder::with("m.obj", boxes(&blocks)).check("m.obj")["start"].clone();
        let ([x, _, z], yaw) =
            (numbers(&start["eye"]), start["yaw"].as_f64().unwrap().to_radians());
        let to_sofa = [sofa + 0.45 - x, 3.0 - z];
        let cosine =
            (-yaw.sin() * to_sofa[0] - yaw.cos() * to_sofa[1]) / to_sofa[0].hypot(to_sofa[1]);
        assert!(cosine > 0.85 && sign * to_sofa[0] > 2.5, "{start}");
    }
}

#[test]
fn the_start_is_in_the_house_and_not_in_a_roomier_sealed_shed() {
    let mut blocks = shell([12.0, 2.6, 3.0]);
    for x in [3.0, 6.0, 9.0] {
        blocks.extend(crate::fit::pierced(
            [x, 0.0, 0.0, x + 0.1, 2.6, 3.0],
            2,
            [0.2, 0.9, 0.0, 2.0],
        ));
    }
    let moved = |[x1, y1, z1, x2, y2, z2]: [f64; 6]| [x1, y1, z1 + 5.0, x2, y2, z2 + 5.0];
    blocks.extend(shell([4.3, 2.6, 4.3]).into_iter().map(moved));
    let [_, y, z] = numbers(&Folder::with("m.obj", boxes(&blocks)).check("m.obj")["start"]["eye"]);
    assert!(y == 1.6 && z < 3.0, "{y} {z}");
}

#[test]
fn a_sky_dome_is_only_a_backdrop() {
    let mut dome = String::new();
    for at in 0..16 * 6 {
        for [round, up] in [[0, 0], [0, 1], [1, 1], [1, 0]] {
            let [yaw, pitch] = [(at % 16 + round) as f64 * 22.5, (at / 16 + up) as f64 * 15.0]
                .map(f64::to_radians);
            let [x, y, z] =
                [yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()].map(|at| 90.0 * at);
            dome += &format!("v {x:.4} {:.4} {z:.4}\n", y - 0.2);
        }
        dome += "f -4 -3 -2 -1\n";
    }
    let yard = boxes(&[[-6.0, -0.2, -6.0, 6.0, 0.0, 6.0], [-1.0, 0.0, -3.0, 1.0, 2.5, -2.0]]);
    let sky_box = boxes(&[[-9.0, -9.0, -9.0, 9.0, 9.0, 9.0]]).replace("box0", "SM_SkyBox.001");
    let folder = Folder::with("bare.obj", &yard);
    let seen = |name: &str| {
        folder.run(&format!("plan {name} --at 0,1.6,0 -o p.png")).succeeds();
        let floor = folder.render_lit(&format!("{name} --at 3,1.6,3 --pitch -90 --size 32x32"));
        (folder.picture("p.png").dimensions(), centre(&floor))
    };
    let (page, light) = seen("bare.obj");
    for sky in [format!("g Sphere\n{dome}"), sky_box] {
        let report = folder.write("m.obj", format!("{yard}{sky}")).check("m.obj");
        assert!(report["start"]["eye"][1] == 1.6 && report["rooms"] == json!([]), "{report}");
        folder.run("convert m.obj m.glb --force").succeeds();
        for name in ["m.obj", "m.glb"] {
            assert_eq!(seen(name).0, page);
            assert_near(seen(name).1, light, 4.0);
        }
    }
    let floor = "v -64 -0.2 -63\nv -64 -0.2 63\nv 64 -0.2 63\nv 64 -0.2 -63\nf -4 -3 -2 -1\n";
    let said = |sky: String| folder.write("m.obj", yard.clone() + &sky).run("check m.obj").out;
    assert!(said(format!("g Hall\n{dome}")).contains("backdrop  Hall"));
    assert!(!said(format!("g Hall\n{dome}{floor}")).contains("backdrop"));
    // A plain hall around a small thing is no sky.
    let hall = boxes(&[[-20.0, 0.0, -20.0, 20.0, 9.0, 20.0], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]);
    assert_eq!(folder.write("m.obj", hall).check("m.obj")["storeys"], json!([0.0]));
}

#[test]
fn the_blocks_of_a_massing_model_are_no_rooms_and_are_not_started_in() {
    let houses = [0.0, 14.0, 28.0].map(|x| [x, 0.0, 0.0, x + 9.0, 6.0, 8.0]);
    let site = [&houses[..], &[[-10.0, -0.2, -10.0, 50.0, 0.0, 20.0]]].concat();
    let report = Folder::with("m.obj", boxes(&site)).check("m.obj");
    let [x, y, z] = numbers(&report["start"]["eye"]);
    let is_inside = houses.iter().any(|it| (it[0]..it[3]).contains(&x) && (0.0..8.0).contains(&z));
    assert!(report["rooms"] == json!([]) && y == 1.6 && !is_inside, "{report}");
}

#[test]
fn the_hollow_of_a_wall_is_no_part_of_a_room() {
    let world =
        "EYE 1.6\nBOX -5.2 -0.2 -3.2 5.2 2.8 3.2\nCUT -5 0 -3 -0.1 2.6 3\nCUT 0.1 0 -3 5 2.6 3
CUT -0.2 0 -1.5 0.2 2.1 1.5";
    let found = areas(&Folder::with("w.txt", world).check("w.txt"));
    assert_near::<1>(found.try_into().unwrap(), [10.0 * 6.0 - 0.2 * 3.0], 0.3);
}

#[test]
fn a_room_that_is_a_few_steps_down_is_on_its_neighbours_storey() {
    let mut blocks = row_of_rooms();
    blocks[0][3] = 8.1;
    blocks.push([8.1, -0.9, -0.2, 10.4, -0.7, 4.2]);
    assert_eq!(areas(&Folder::with("m.obj", boxes(&blocks)).check("m.obj")), [20.0, 12.0, 8.0]);
}

#[test]
fn walls_that_stop_under_a_high_roof_still_make_rooms() {
    let blocks = [&shell([10.2, 4.0, 4.0]), &row_of_rooms()[6..]].concat();
    assert_eq!(areas(&Folder::with("m.obj", boxes(&blocks)).check("m.obj")), [20.0, 12.0, 8.0]);
}
