//! New work in an old place: its shading, `DEMOLISH`, and `plan --changes`.

use super::{scan_of, shell};
use crate::support::*;
use cgmath::InnerSpace;

/// Two rooms of 3 × 4, with a wall between them from x = 3 to 3.1.
fn two_rooms() -> Folder {
    let walls =
        [shell([[0.0; 3], [6.1, 2.5, 4.0]]), vec![[[3.0, 0.0, 0.0], [3.1, 2.5, 4.0]]]].concat();
    scan_of(walls, &[[1.5, 1.5, 2.0], [4.6, 1.5, 2.0]])
}

#[test]
fn a_doorway_that_is_demolished_in_a_cloud_is_walked_through_and_measured() {
    let folder = two_rooms();
    let end = |world| folder.end(world, "4 forward", "--at 1,1.6,1.5 --yaw -90").eye[0];
    let doorways = "DEMOLISH BOX 2.9 0 1 3.2 2.1 1.9\nDEMOLISH BOX 6 0 1 6.3 2.1 1.9";
    folder.write(
        "w.txt",
        format!("PLACE s.ply\n{doorways}\nBOX 6.1 -0.1 0 9 0 4\nBOX 9 0 0 9.1 2.5 4\n"),
    );
    assert_near([end("s.ply"), end("w.txt")], [2.78, 8.78], 0.04);
    let reach = folder.json("reach w.txt --at 1,1.6,1.5");
    assert!(
        reach["zones"].as_array().unwrap().iter().all(|zone| zone["reached"] == true),
        "{reach}"
    );
    assert_near([reach["doors"][0]["clear_width"].as_f64().unwrap()], [0.9], 0.04);
}

#[test]
fn a_new_wall_divides_a_scanned_room_and_is_shaded_while_the_scan_is_not() {
    let folder = two_rooms();
    folder.write("w.txt", "PLACE s.ply\nBOX 0 0 2.9 3 2.5 3\nBOX 4 0 1 5 2.5 2\n");
    let rooms = folder.check("w.txt")["rooms"].clone();
    let areas: Vec<f64> =
        rooms.as_array().unwrap().iter().map(|it| it["area"].as_f64().unwrap()).collect();
    assert_near(areas.try_into().unwrap(), [11.0, 8.7, 3.0], 0.1);
    let corner = folder.render_lit("w.txt --at 5.8,1.6,2.8 --yaw 45 --size 200x200");
    assert!((pixel(&corner, 85, 100)[1] - pixel(&corner, 115, 100)[1]).abs() > 5.0);
    let [alone, placed] = ["s.ply", "w.txt"]
        .map(|it| folder.render_lit(&format!("{it} --at 1.5,1.6,2 --size 200x200")));
    assert!(difference(&alone, &placed) < 1.0);
}

#[test]
fn an_extension_is_a_room_beside_those_of_the_scan_and_counts_in_its_dimensions() {
    let folder = two_rooms();
    folder.write("w.txt", "PLACE s.ply\nZONE den 0 0 0 3 2.5 4\nROOM study 3 3 AT 0 0 -3.3\n");
    let rooms = folder.check("w.txt")["rooms"].as_array().unwrap().clone();
    let found: Vec<_> = rooms.iter().map(|room| room["found"].clone()).collect();
    assert_eq!(found, [false, false, true], "{rooms:?}");
    folder.run("plan w.txt -o p.svg").succeeds();
    assert!(folder.read("p.svg").contains(">7.60 m<"));
    folder
        .write("w.txt", "PLACE s.ply\nDEMOLISH BOX -9 -9 -9 9 9 9\n")
        .run("check w.txt")
        .fails_with("nothing left");
}

#[test]
fn a_solid_of_a_model_stays_closed_and_loses_the_volume_that_it_shares_with_the_shape() {
    let folder = Folder::with("m.txt", "BOX 0 0 0 4 3 0.2\nBOX 0 -1 -2 4 0 2\n");
    folder.run("convert m.txt m.glb").succeeds();
    let cases = [
        ("BOX 1 0 0 2 2 0.2", 0.4),
        ("BOX 1 1 -1 2 2 0.1", 0.1),
        ("BOX 3 1 -1 5 4 1", 0.4),
        ("GABLE 1 1 -1 3 2 1 z", 0.2),
    ];
    for ((shape, lost), place) in cases.into_iter().zip(["m.glb", "m.txt"].iter().cycle()) {
        let scene =
            folder.write("w.txt", format!("PLACE {place}\nDEMOLISH {shape}\n")).scene("w.txt");
        // The sum is the volume only if the surface is closed, since the apex is far from it.
        let cone = |[a, b, c]: [cgmath::Vector3<f64>; 3]| {
            (a - cgmath::vec3(7.0, 9.0, 8.0)).dot((b - a).cross(c - a)) / 6.0
        };
        assert_near([all_triangles(&scene).into_iter().map(cone).sum()], [18.4 - lost], 1e-4);
    }
    folder.write("w.txt", "PLACE m.glb\nDEMOLISH BOX 9 9 9 10 10 10\n");
    assert_eq!(problems(&folder.check("w.txt")), ["warning no-match 2"]);
    folder
        .write("w.txt", "BOX 0 0 0 1 1 1\nDEMOLISH BOX 0 0 0 1 1 1\n")
        .run("check w.txt")
        .fails_with("no model is placed");
    folder.write("w.txt", "DEMOLISH THE SHED\nBOX 0 0 0 1 1 1\n").run("check w.txt").succeeds();
}

#[test]
fn a_plan_of_the_changes_has_new_work_in_red_and_demolished_work_in_yellow() {
    let folder = two_rooms();
    folder.write(
        "old.txt",
        "EYE 1.6\nBOX -0.1 -0.1 -0.1 6.2 2.6 4.1\nCUT 0 0 0 3 2.5 4\nCUT 3.1 0 0 6.1 2.5 4\n",
    );
    folder.run("convert old.txt old.glb").succeeds();
    for old in ["s.ply", "old.glb"] {
        folder.write("w.txt", format!("PLACE {old}\nSTART 1 0 1\nDEMOLISH BOX 2.9 0 1 3.2 2.1 2\nBOX 3.1 0 3 6.1 2.5 3.2\n"));
        folder.run("plan w.txt --changes -o p.png").succeeds();
        let picture = folder.picture("p.png");
        let size = |is_it: fn([u8; 3]) -> bool| {
            // The key is beneath the drawing.
            let above = picture
                .enumerate_pixels()
                .filter(|it| it.1 < picture.height() * 4 / 5 && is_it(it.2.0));
            let (xs, ys): (Vec<u32>, Vec<u32>) = above.map(|it| (it.0, it.1)).unzip();
            [xs, ys].map(|all| f64::from(all.iter().max().unwrap() - all.iter().min().unwrap()))
        };
        let (red, yellow) =
            (size(|[r, g, _]| r > 200 && g < 50), size(|[r, g, b]| r > 230 && g > 190 && b < 60));
        assert_near(
            [red[1], yellow[0], yellow[1]].map(|it| it * 3.0 / red[0]),
            [0.2, 0.1, 1.0],
            0.07,
        );
    }
    folder.run("plan s.ply --changes -o p.png").fails_with("places");
}
