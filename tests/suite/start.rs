//! Where a walk begins.

use crate::support::*;

fn start(folder: &Folder, arguments: &str) -> (String, [f64; 3], f64) {
    let start = &folder.check(arguments)["start"];
    (start["mode"].as_str().unwrap().into(), numbers(&start["eye"]), start["yaw"].as_f64().unwrap())
}

/// An OBJ of boxes whose faces point outwards.
pub fn boxes(boxes: &[[f64; 6]]) -> String {
    let faces = "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n";
    let corner = |sides: &[f64; 6], index: usize| {
        format!(
            "v {} {} {}\n",
            sides[3 * (index & 1)],
            sides[1 + 3 * (index >> 1 & 1)],
            sides[2 + 3 * (index >> 2)]
        )
    };
    boxes
        .iter()
        .enumerate()
        .map(|(number, sides)| {
            format!(
                "g box{number}\n{}{faces}",
                (0..8).map(|index| corner(sides, index)).collect::<String>()
            )
        })
        .collect()
}

#[test]
fn the_option_comes_first_then_the_statement_then_the_origin() {
    let floors = "BOX -5 -3 -5 5 -2 5\nBOX -5 0 -5 5 0.25 5\nBOX -5 1 -5 5 1.1 5\n";
    let folder = Folder::with("w.txt", floors);
    assert_eq!(start(&folder, "w.txt"), ("walk".into(), [0.0, 0.65, 0.0], 0.0));
    assert_eq!(start(&folder, "w.txt --eye 2").1, [0.0, 3.1, 0.0]);
    folder.write("w.txt", format!("{floors}START 1 -2 3 45"));
    assert_eq!(start(&folder, "w.txt"), ("walk".into(), [1.0, -1.6, 3.0], 45.0));
    assert_eq!(
        start(&folder, "w.txt --at -1,-2,-3 --yaw -10"),
        ("walk".into(), [-1.0, -2.0, -3.0], -10.0)
    );
    assert_eq!(start(folder.write("w.txt", TRIANGLE), "w.txt").1, [0.0, 0.4, 0.0]);
}

#[test]
fn a_blocked_origin_gives_way_to_open_floor() {
    for block in ["BOX -0.05 0 -5 0.05 1 5", "BOX -1 0 -1 1 1 1"] {
        let folder = Folder::with("w.txt", format!("BOX -5 -1 -5 5 0 5\n{block}"));
        let (mode, [x, y, _], _) = start(&folder, "w.txt");
        assert!(mode == "walk" && y == 0.4 && x.abs() > 0.1, "{block}");
        assert_eq!(start(&folder, "w.txt"), start(&folder, "w.txt"));
    }
}

#[test]
fn a_building_opens_indoors_facing_its_longest_view() {
    let ground = [-40.0, -1.0, -40.0, 40.0, 0.0, 40.0];
    let hall = [
        ground,
        [10.0, 3.0, 5.0, 30.0, 3.2, 10.0],
        [10.0, 0.0, 5.0, 30.0, 3.0, 5.2],
        [10.0, 0.0, 9.8, 30.0, 3.0, 10.0],
        [10.0, 0.0, 5.0, 10.2, 3.0, 10.0],
        [29.8, 0.0, 5.0, 30.0, 3.0, 10.0],
    ];
    let folder = Folder::with("hall.obj", boxes(&hall));
    let (mode, [x, y, z], yaw) = start(&folder, "hall.obj");
    assert!(
        mode == "walk" && y == 1.6 && (10.2..29.8).contains(&x) && (5.2..9.8).contains(&z),
        "{x} {y} {z}"
    );
    assert_near([yaw], [if x > 20.0 { 90.0 } else { -90.0 }], 20.0);

    // One shell with its faces pointing out, as a cube stretched into a room has.
    let (mode, [_, y, _], _) =
        start(folder.write("room.obj", boxes(&[[0.0, 0.0, 0.0, 8.0, 3.0, 6.0]])), "room.obj");
    assert_eq!((mode.as_str(), y), ("walk", 1.6));
}

#[test]
fn a_lone_object_opens_in_orbit_and_wholly_in_view() {
    let cube = |side: f64| boxes(&[[0.0, 0.0, 0.0, side, side, side]]);
    for (name, text) in [
        ("a.obj", cube(0.01)),
        ("a.obj", cube(2.0)),
        ("a.obj", cube(30.0)),
        ("a.txt", "EYE 1.6\nBOX -.5 0 -.5 .5 1 .5".into()),
        // A statue with a canopy on top.
        ("a.obj", boxes(&[[0.0, 0.0, 0.0, 20.0, 20.0, 20.0], [0.0, 23.0, 0.0, 20.0, 24.0, 20.0]])),
        ("a.txt", "BOX -1 -1 -1 1 1 1".into()),
        ("a.txt", "SPHERE -9 -9 -9 9 9 9".into()),
    ] {
        let folder = Folder::with(name, &text);
        assert_eq!(start(&folder, name).0, "orbit", "{text}");
        let picture = folder.render(&format!("{name} --size 40x80"));
        let on_border = |x, y| x == 0 || y == 0 || x == 39 || y == 79;
        assert!(
            picture.enumerate_pixels().all(|(x, y, pixel)| !on_border(x, y) || pixel.0 == [0; 3])
        );
        assert_ne!(centre(&picture), [0.0; 3]);
    }
}

#[test]
fn a_start_in_a_zone_is_on_its_floor_and_not_on_its_bed() {
    let bedroom =
        "EYE 1.6\nBOX 0 -1 0 3 0 3.2\nBOX 0 0 0.6 2.1 0.5 2.6\nZONE bedroom 0 0 0 3 2.5 3.2";
    assert_eq!(start(&Folder::with("w.txt", bedroom), "w.txt --at bedroom").1[1], 1.6);
}

#[test]
fn a_bridge_with_rails_is_entered_on_foot_but_a_bus_is_not() {
    let (deck, pier) = ([0.0, -0.3, 0.0, 40.0, 0.0, 2.0], [19.0, -8.0, 0.5, 21.0, -0.3, 1.5]);
    let rails = [0.0, 1.95].map(|z| [0.0, 1.05, z, 40.0, 1.1, z + 0.05]);
    let folder = Folder::with("m.obj", boxes(&[deck, pier, rails[0], rails[1]]));
    let (mode, [_, y, _], yaw) = start(&folder, "m.obj");
    assert_eq!((mode.as_str(), y), ("walk", 1.6));
    assert_near([yaw.abs()], [90.0], 10.0);
    folder
        .write("m.obj", boxes(&[[0.0, 0.3, 0.0, 12.0, 1.2, 2.5], [0.0, 1.2, 0.1, 12.0, 2.9, 2.4]]));
    assert_eq!(start(&folder, "m.obj").0, "orbit");
}
