//! Pictures and words on walls.

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// The colours to the left and to the right of the middle, seen from the origin.
fn left_and_right(folder: &Folder, options: &str) -> [[u8; 3]; 2] {
    let picture = folder.render(&format!("w.txt --mode fly --set render.filter=nearest {options}"));
    [26, 38].map(|x| picture.get_pixel(x, 32).0)
}

#[test]
fn a_fitted_sheet_reads_rightly_on_all_four_walls() {
    let sheets = "BOX -1 -1 -2 1 1 -2\nBOX -1 -1 2 1 1 2\nBOX -2 -1 -1 -2 1 1\nBOX 2 -1 -1 2 1 1";
    let folder = Folder::with("w.txt", format!("TEXTURE t.png FIT\n{sheets}"));
    folder.paint("t.png", &[[RED, BLUE]]).run("check --strict w.txt").succeeds();
    for yaw in [0, 90, 180, 270] {
        assert_eq!(
            left_and_right(&folder, &format!("--at 0,0,0 --yaw {yaw}")),
            [RED, BLUE],
            "{yaw}"
        );
    }
}

#[test]
fn a_picture_keeps_its_aspect_and_hangs_on_any_wall() {
    let folder = Folder::with("w.txt", "EYE 1.6\nPICTURE t.png AT 1 2 3 WIDTH 4");
    let row = [RED, RED, BLUE, BLUE];
    folder.paint("t.png", &[row]);
    assert_bounds(&folder.check("w.txt"), [-1.0, 1.5, 3.002], [3.0, 2.5, 3.002]);
    let hung = ["north", "west", "south", "east"]
        .map(|side| format!("PICTURE t.png IN hall AGAINST {side} WIDTH 3\n"));
    folder
        .write("w.txt", format!("LIGHTING NONE\nROOM hall 4 4\n{}", hung.concat()))
        .run("check --strict w.txt")
        .succeeds();
    for yaw in [0, 90, 180, 270] {
        let seen = left_and_right(&folder, &format!("--at 2,1.5,2 --yaw {yaw} --light none"));
        assert_eq!(seen, [RED, BLUE], "{yaw}");
    }
    folder.write("w.txt", "PICTURE t.png AT 0 0 0").run("check w.txt").fails_with("WIDTH");
}

#[test]
fn words_are_centred_and_their_capitals_have_the_size() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nBACKGROUND 1 1 1\nCOLOR 1 0 0\nTEXT \"HOH\" AT 5 1 0 SIZE 2",
    );
    let report = folder.check("w.txt");
    assert_eq!(problems(&report), [""; 0]);
    let [min, max]: [[f64; 3]; 2] = ["min", "max"].map(|end| numbers(&report["bounds"][end]));
    assert_near([(min[0] + max[0]) / 2.0, min[1], max[1]], [5.0, 0.0, 2.0], 0.1);
    // The O has a hole, with a stroke above it.
    let seen = |y: f64| centre(&folder.render(&format!("w.txt --mode fly --at 5,{y},1")));
    assert_eq!([seen(1.0), seen(1.95)], [[255.0; 3], [255.0, 0.0, 0.0]]);
    folder.write("w.txt", "EYE 1.6\nTEXT \"東京\" AT 0 0 0").run("check --strict w.txt").succeeds();
    folder.write("w.txt", "TEXT Hello AT 0 0").run("check w.txt").fails_with("double quotes");
}
