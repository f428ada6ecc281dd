//! `ROOM`, `DOOR`, `WINDOW`, the kit, and placing things in rooms.

use crate::shapes::{is_watertight, mesh_of, volume};
use crate::support::*;
use serde_json::Value;

fn check(text: &str) -> Value {
    Folder::with("w.txt", text).check("w.txt")
}

fn numbers_of(list: &Value, key: &str) -> Vec<f64> {
    let mut all =
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()));
    all.sort_by(f64::total_cmp);
    all
}

#[test]
fn random_layouts_are_watertight_and_have_their_areas_and_door_widths() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut metres = |low: u32, high: u32| f64::from(random.u32(low..high)) / 100.0;
        let mut text = format!("WALLS {} {}\n", metres(6, 20), metres(20, 45));
        let (mut areas, mut widths) = (Vec::new(), Vec::new());
        // Each room lies beyond the last, so none overlap.
        for room in 0..5 {
            let (size, width) = ([metres(260, 500), metres(260, 500)], metres(70, 100));
            let is_east = metres(0, 100) < 0.5;
            let (side, back) = if is_east { ("EAST", "west") } else { ("SOUTH", "north") };
            text += &format!("ROOM r{room} {} {} HEIGHT {}", size[0], size[1], metres(230, 320));
            areas.push(size[0] * size[1]);
            if room == 0 {
                text += "\nWINDOW r0 north 0.5";
            } else {
                text += &format!(" {side} OF r{} {}\n", room - 1, metres(0, 80));
                text += &format!("DOOR r{room} {back} {} WIDTH {width}", metres(20, 60));
                widths.push(width);
            }
            text += "\n";
        }
        let (folder, report) = (Folder::with("w.txt", &text), check(&text));
        assert_eq!(problems(&report), [""; 0], "{text}");
        let scene = folder.scene("w.txt");
        let walls = (0..scene.mesh(0).triangles.len() as u32).map(|at| scene.triangle(0, at));
        assert!(is_watertight(&walls.collect()), "{text}");
        let reach = folder.json("reach w.txt");
        assert!(
            reach["zones"].as_array().unwrap().iter().all(|it| it["reached"] == true),
            "{text}"
        );
        for (mut wanted, found) in [
            (areas, numbers_of(&report["rooms"], "area")),
            (widths, numbers_of(&reach["doors"], "clear_width")),
        ] {
            wanted.sort_by(f64::total_cmp);
            let is_near = wanted.iter().zip(&found).all(|(a, b)| (a - b).abs() < 0.006);
            assert!(is_near && wanted.len() == found.len(), "{text}{wanted:?} {found:?}");
        }
    }
}

#[test]
fn rooms_share_one_wall_and_stack() {
    let pair = "ROOM a 4 3\nROOM b 200cm 3 EAST OF a";
    assert_bounds(&check(pair), [-0.3, -0.15, -0.3], [6.4, 2.65, 3.3]);
    let walls = 6.7 * 2.8 * 3.6 - 6.0 * 2.5 * 3.0;
    assert_near([volume(&mesh_of(pair).unwrap())], [walls], 1e-4);
    assert_bounds(
        &check("ROOM a 4 3 AT 1 0 1\nROOM b 4 3 ABOVE a HEIGHT 3"),
        [0.7, -0.15, 0.7],
        [5.3, 5.95, 4.3],
    );
    assert_bounds(
        &check("WALLS 0.2 0.5\nROOM a 4 3\nROOM b 2 2 NORTH OF a -1"),
        [-1.5, -0.15, -2.7],
        [4.5, 2.65, 3.5],
    );
}

#[test]
fn what_does_not_fit_says_by_how_much() {
    for (line, words) in [
        ("ROOM b 2 2 AT 3.5 0 2.75", "by 0.5 m from west to east and 0.25 m from north to south"),
        ("DOOR a east 2.5", "goes 0.3 m past the south end"),
        ("WINDOW a north 1 SILL 1.5", "goes 0.25 m past the ceiling"),
        ("DOOR a north 1\nWINDOW a north 1.6", "overlaps the opening on line 2, by 0.2 m"),
        ("ROOM b 2 1.5 EAST OF a\nDOOR a east 1", "there it goes 0.3 m past"),
        ("PLACE sofa IN a WITH width 2", "`sofa` has no parameter `width`"),
        ("DOOR aa east 1", "no room named `aa`"),
    ] {
        Folder::with("w.txt", format!("ROOM a 4 3\n{line}")).run("check w.txt").fails_with(words);
    }
}

#[test]
fn a_thing_stands_with_its_back_to_any_wall() {
    // The room is a zone, so that the bounds are those of the thing alone.
    let world =
        "ZONE den 10 1 20  14 4 23\nOBJECT desk\nBOX 5 -1 5  7 0 5.5\nEND\nPLACE desk IN den";
    for (clauses, min, max) in [
        ("", [11.0, 1.0, 21.25], [13.0, 2.0, 21.75]),
        ("AGAINST north", [11.0, 1.0, 20.0], [13.0, 2.0, 20.5]),
        ("AGAINST south 0.25", [10.25, 1.0, 22.5], [12.25, 2.0, 23.0]),
        ("AGAINST east 1", [13.5, 1.0, 21.0], [14.0, 2.0, 23.0]),
        ("AGAINST west HEIGHT 0.5", [10.0, 1.0, 21.0], [10.25, 1.5, 22.0]),
    ] {
        assert_bounds(&check(&format!("{world} {clauses}")), min, max);
    }
}

#[test]
fn every_object_of_the_kit_is_clean_and_yields_to_your_own() {
    let shown = std::fs::read_to_string(project("worlds/kit.txt")).unwrap();
    for object in worldwalk::language::reference::KitObject::all() {
        let report = check(&format!("PLACE {} WITH {}", object.name, object.defaults()));
        assert_eq!(problems(&report), [""; 0], "{}", object.name);
        assert!(shown.contains(&format!("\"{}\"", object.name)), "{}", object.name);
    }
    assert_near([check("PLACE person")["bounds"]["max"][1].as_f64().unwrap()], [1.75], 0.01);
    let own =
        check("MATERIAL oak COLOR red\nUSE oak\nOBJECT sofa\nBOX 0 0 0 1 1 1\nEND\nPLACE sofa");
    assert_eq!((&own["triangles"], &own["textures"]), (&12.into(), &Value::Array(Vec::new())));
}

#[test]
fn paint_changes_one_of_your_own_rooms() {
    let folder = Folder::with(
        "w.txt",
        "MATERIAL red COLOR 1 0 0\nCOLOR 0 0 1\nROOM a 3 3\nROOM b 3 3 EAST OF a\nPAINT FLOOR b red\nPAINT CEILING b #00ff00\nPAINT WALLS a yellow",
    );
    let seen = |at: &str, pitch: i32| {
        centre(&folder.render(&format!("w.txt --light none --at {at} --pitch {pitch}")))
    };
    let (red, blue) = ([255.0, 0.0, 0.0], [0.0, 0.0, 255.0]);
    assert_eq!(
        [seen("4.5,1.6,1.5", -80), seen("4.5,1.6,1.5", 0), seen("1.5,1.6,1.5", -80)],
        [red, blue, blue]
    );
    assert_eq!(
        [seen("4.5,1.6,1.5", 80), seen("1.5,1.6,1.5", 0)],
        [[0.0, 255.0, 0.0], [255.0, 255.0, 0.0]]
    );
    for slip in ["PAINT FLOOR a", "PAINT a brick", "PAINT WALL a brick"] {
        folder
            .write("w.txt", format!("ROOM a 3 3\n{slip}"))
            .run("check w.txt")
            .fails_with("FLOOR|WALLS");
    }
}

#[test]
fn the_newer_keywords_are_still_prose_in_a_world_that_has_them_so() {
    let prose = [
        "ROOM 1",
        "Door 2",
        "DOOR TO THE HALL",
        "WINDOW",
        "WALLS",
        "Use brick",
        "hide roof",
        "HIDE ROOF",
        "if you edit this",
        "IF IN DOUBT",
        "ELSE",
        "PAINT IT BLACK",
        "TEXT",
        "PICTURE 3",
        "INCLUDE DOORS",
        "HIP ROOF",
    ];
    for start in ["", "COLOR 1 1 1\n", "LET a 1\n"] {
        for line in prose {
            let report = check(&format!("{start}{line}\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1"));
            let said = problems(&report);
            assert!(
                report["triangles"] == 1
                    && said.len() == 1
                    && said[0].contains("unknown-statement"),
                "{start}{line}: {said:?}"
            );
        }
    }
}

#[test]
fn conditions_units_and_functions_give_their_values() {
    let top = |lines: &str| {
        check(&format!("{lines}\nBOX 0 0 0 1 h 1"))["bounds"]["max"][1].as_f64().unwrap()
    };
    for (lines, wanted) in [
        ("LET h 6ft+2in", 1.8796),
        ("LET h max(250mm, min(3, 40cm))", 0.4),
        ("LET h pi", std::f64::consts::PI),
        ("LET pi 3\nLET h pi", 3.0),
        ("LET h 1\nIF h >= 2\nLET h 5\nELSE\nLET h 7\nEND", 7.0),
        ("LET h 1\nIF h != 2\nLET h 5\nEND", 5.0),
        ("LET h 1+random(4)-random(4)", 1.0),
    ] {
        assert_near([top(lines)], [wanted], 1e-4);
    }
    assert_ne!(top("LET h random(1)"), top("LET h random(2)"));
}

#[test]
fn the_newer_shapes_are_watertight_and_have_their_volumes() {
    use std::f64::consts::PI;
    let rounded = 1.0 + 6.0 * 0.5 + 3.0 * PI * 0.25 + 4.0 / 3.0 * PI * 0.125;
    for (shape, wanted) in [
        ("HIP 0 0 0 6 1 2", 4.0 + 4.0 / 3.0),
        ("BOX 0 0 0 2 2 2 ROUND 0.5", rounded),
        ("CYLINDER 0 0 0 5 2 2 x", 5.0 * PI),
    ] {
        let mesh = mesh_of(shape).unwrap();
        assert!(
            is_watertight(&mesh) && (volume(&mesh) / wanted - 1.0).abs() < 0.01,
            "{shape}: {}",
            volume(&mesh)
        );
    }
}

#[test]
fn slips_in_measuring_are_told() {
    for (line, wanted) in [
        ("ROOM b 3,5 NORTH OF a", "error ambiguous-comma 2"),
        ("PLACE sofa IN a AT 1,5 2", "error ambiguous-comma 2"),
        ("ROOM b 350 300 NORTH OF a", "warning absurd-size 2"),
        ("ROOM a 3 3 NORTH OF a", "warning duplicate-room 2"),
    ] {
        let said = problems(&check(&format!("ROOM a 4 3\n{line}")));
        assert_eq!(said, [wanted], "{line}");
    }
    assert_eq!(problems(&check("ROOM a 4,5 3\nPLACE sofa IN a AT 1,5 0 2")), [""; 0]);
    assert_eq!(problems(&check("ROOM a 4 3\nPLACE sofa IN a AT 2,0,2")), [""; 0]);
}
