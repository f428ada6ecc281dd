//! The storeys and rooms that an IFC file declares.

use super::writer::*;
use crate::support::*;
use serde_json::json;

/// Two storeys of 8 × 6 with suspended ceilings, on footings. Each has a room of 7.6 × 5.6, and the
/// upper slab has a void of 7.6 × 2. With `has_rooms` false, the file declares none.
fn office(has_ground_slab: bool, has_rooms: bool) -> String {
    let mut ifc = Ifc::new();
    for (name, z) in [("Footings", -1.0), ("Ground", 0.0), ("First", 4.5), ("Roof", 9.0)] {
        let place = format!("{{IFCLOCALPLACEMENT($,{})}}", placement([0.0, 0.0, z]));
        let storey =
            ifc.add(&format!("IFCBUILDINGSTOREY(ID,$,'{name}',$,$,{place},$,$,$,{:?})", z + 250.0));
        let mut add = |class: &str, name: &str, corners, rest: &str| {
            ifc.product(class, name, &[body(&block(corners))], rest)
        };
        let mut parts = Vec::new();
        match name {
            "Footings" => parts.push(add("IFCFOOTING", name, [0.0, 0.0, z, 8.0, 0.4, 0.0], "$,$")),
            "Ground" if !has_ground_slab => {}
            "First" => parts.push(add("IFCSLAB", name, [0.0, 0.0, z - 0.2, 8.0, 3.8, z], "$,$")),
            _ => parts.push(add("IFCSLAB", name, [0.0, 0.0, z - 0.2, 8.0, 6.0, z], "$,$")),
        }
        if let "Ground" | "First" = name {
            let walls = [
                [0.0, 0.0, 8.0, 0.2],
                [0.0, 5.8, 8.0, 6.0],
                [0.0, 0.0, 0.2, 6.0],
                [7.8, 0.0, 8.0, 6.0],
            ];
            for [x1, y1, x2, y2] in walls {
                parts.push(add("IFCWALL", "wall", [x1, y1, z, x2, y2, z + 4.5], "$,$"));
            }
            parts.push(add("IFCDOOR", "door", [3.0, 0.05, z, 3.9, 0.1, z + 2.0], "$,$,$,$,$,$"));
            let inside = |from: f64, to: f64| [0.2, 0.2, z + from, 7.8, 5.8, z + to];
            parts.push(add("IFCCOVERING", "ceiling", inside(2.3, 2.35), "$,.CEILING."));
            let (number, rest) = (format!("{}01", &name[..1]), "'Office',$,$,$");
            parts.extend(has_rooms.then(|| add("IFCSPACE", &number, inside(0.0, 2.3), rest)));
        }
        ifc.add(&format!(
            "IFCRELCONTAINEDINSPATIALSTRUCTURE(ID,$,$,$,({}),{storey})",
            parts.join(",")
        ));
    }
    ifc.finish()
}

#[test]
fn declared_storeys_count_where_they_have_a_floor_or_rooms() {
    for has_rooms in [false, true] {
        let folder = Folder::with("m.ifc", office(true, has_rooms));
        folder.run("convert m.ifc m.glb").succeeds();
        for report in [folder.check("m.ifc"), folder.check("m.glb")] {
            assert_eq!(report["storeys"], json!([0.0, 4.5]));
            assert_eq!(report["storey_names"], json!(["Ground", "First"]));
            assert_near([numbers::<3>(&report["start"]["eye"])[1]], [1.6], 1e-3);
        }
        folder.run("plan m.ifc --storey 1 -o p.svg").succeeds();
        assert!(folder.read("p.svg").contains("storey 1 (First)"));
    }
}

#[test]
fn the_lowest_rooms_get_a_floor_if_they_have_no_slab() {
    let folder = Folder::with("bare.ifc", office(false, true));
    let report = folder.check("bare.ifc --strict");
    assert_eq!(
        (problems(&report), &report["storeys"]),
        (vec!["note added-floor null".into()], &json!([0.0, 4.5]))
    );
    let seen = folder.end("bare.ifc", "0.1", "--pitch -90").looking_at;
    assert!(seen["name"] == "added floor" && seen["distance"] == 1.6, "{seen}");
    let seen = folder.write("bare.ifc", office(false, false)).end("bare.ifc", "0.1", "--pitch -90");
    assert_eq!(seen.looking_at["name"], "added floor");
    assert!(problems(&folder.write("m.ifc", office(true, true)).check("m.ifc")).is_empty());
}

#[test]
fn a_room_goes_by_its_number_too() {
    let folder = Folder::with("m.ifc", office(true, true));
    folder.run("convert m.ifc m.glb").succeeds();
    for name in ["m.ifc", "m.glb"] {
        let eye = numbers::<3>(&folder.check(&format!("{name} --at F01"))["start"]["eye"]);
        assert_near([eye[1]], [4.5 + 1.6], 1e-3);
    }
    assert!(folder.end("m.ifc", "goto g01\nexpect G01", "").grounded);
    folder.run("plan m.ifc --storey 1 -o p.svg").succeeds();
    assert!(folder.read("p.svg").contains(">Office<"));
    folder.run("plan m.ifc -o p.svg").succeeds();
    assert!(folder.read("p.svg").contains("G01 · 42.6 m²"));
}

#[test]
fn the_area_of_a_room_leaves_out_a_void() {
    let rooms = Folder::with("m.ifc", office(true, true)).check("m.ifc")["rooms"].clone();
    let ground =
        json!({"name": "Office", "number": "G01", "storey": 0, "area": 42.56, "found": false});
    assert!(rooms[0] == ground && rooms[1]["storey"] == 1 && rooms[2].is_null(), "{rooms}");
    assert_near([rooms[1]["area"].as_f64().unwrap()], [7.6 * 3.6], 0.1);
}

#[test]
fn a_plan_shows_the_swing_that_a_door_declares_and_invents_none() {
    let doors = |operation: &str| {
        let text =
            office(true, true).replace(",$,$,$,$,$,$);", &format!(",$,2.,0.9,$,{operation},$);"));
        let folder = Folder::with("m.ifc", text);
        folder.run("plan m.ifc -o p.svg --storey ground").succeeds();
        folder.read("p.svg").lines().find(|line| line.contains("\"doors\"")).unwrap().to_string()
    };
    // The leaf ends 0.9 along the file's +y from its hinge, which is the plan's -z.
    assert!(doors(".SINGLE_SWING_LEFT.").contains("L3 -1L3 -0.1\""));
    assert!(doors(".SINGLE_SWING_RIGHT.").contains("L3.9 -1L3.9 -0.1\""));
    assert!(!doors(".NOTDEFINED.").contains(" -1L"));
}
