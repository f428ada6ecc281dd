//! Lifts, which join the floors that have a door onto their shaft.

use super::writer::*;
use crate::support::*;
use serde_json::{Value, json};

/// Three halls of 4 × 4, one above another, beside a shaft. The middle one has no door onto it.
pub fn tower(lift: &str) -> String {
    let mut ifc = Ifc::new();
    let mut add = |class: &str, name: &str, corners, rest: &str| {
        ifc.product(class, name, &[body(&block(corners))], rest)
    };
    for [x1, y1, x2, y2] in [
        [-0.2, -0.2, 0.0, 4.2],
        [0.0, -0.2, 6.0, 0.0],
        [0.0, 4.0, 6.0, 4.2],
        [6.0, -0.2, 6.2, 4.2],
        [4.0, 0.0, 4.2, 1.5],
        [4.0, 2.5, 4.2, 4.0],
    ] {
        add("IFCWALL", "wall", [x1, y1, 0.0, x2, y2, 9.0], "$,$");
    }
    for (name, z) in [("low", 0.0), ("middle", 3.0), ("high", 6.0)] {
        add("IFCSLAB", "slab", [0.0, 0.0, z - 0.2, 4.2, 4.0, z], "$,$");
        add("IFCSPACE", name, [0.0, 0.0, z, 4.0, 4.0, z + 2.8], "$,$,$,$");
        add("IFCWALL", "lintel", [4.0, 1.5, z + 2.1, 4.2, 2.5, z + 2.8], "$,$");
        let (class, rest) =
            if name == "middle" { ("IFCWALL", "$,$") } else { ("IFCDOOR", "$,$,$,$,$,$") };
        add(class, "door", [4.1, 1.5, z, 4.15, 2.5, z + 2.1], rest);
    }
    match lift {
        "car" => {
            add("IFCTRANSPORTELEMENT", "Lift A", [4.3, 1.2, -0.2, 5.9, 2.8, 0.0], "$,.ELEVATOR.")
        }
        name => add("IFCSPACE", name, [4.2, 1.2, 0.0, 6.0, 2.8, 8.8], "$,$,$,$"),
    };
    ifc.finish()
}

#[test]
fn a_lift_joins_the_floors_that_have_a_door_onto_its_shaft() {
    let answers = |folder: &Folder, options: &str| {
        let run = folder.run(&format!("reach m.ifc --at low --body wheelchair --json {options}"));
        let report: Value = serde_json::from_str(&run.succeeds().out).unwrap();
        (0..3)
            .map(|zone| json!([report["zones"][zone]["reached"], report["zones"][zone]["lift"]]))
            .collect::<Value>()
    };
    let no_lift = json!([[true, null], [false, null], [false, null]]);
    for lift in ["car", "Lift A"] {
        let folder = Folder::with("m.ifc", tower(lift));
        assert_eq!(answers(&folder, ""), json!([[true, null], [false, null], [true, "Lift A"]]));
        assert_eq!(answers(&folder, "--width 1.1"), no_lift);
        assert!(
            folder.end("m.ifc", "goto high\nexpect high", "--at low --body wheelchair").grounded
        );
    }
    let no_leaves = Folder::with("m.ifc", tower("Lift A"));
    assert_eq!(answers(&no_leaves, "--hide IfcDoor")[2], json!([true, "Lift A"]));
    assert_eq!(answers(&Folder::with("m.ifc", tower("Duct")), ""), no_lift);
}
