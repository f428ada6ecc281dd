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
