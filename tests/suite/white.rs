//! The white model.

use crate::support::*;

/// A textured red wall 4 ahead, with a blue block before it and a dark green pane over its right side.
const WORLD: &str = "EYE 1.6\nTEXTURE t.png\nCOLOR 1 0 0\nBOX -9 -9 -5 9 9 -4\nCOLOR 0 0 1\nBOX -1 -1 -3 0 1 -2\n\
    COLOR 0 0.3 0 0.9\nBOX 0.2 -2 -1.01 2 2 -1";

#[test]
fn a_white_model_has_no_colours_clear_glass_and_a_line_along_each_edge() {
    let folder = Folder::with("w.txt", WORLD);
    folder.paint("t.png", &[[[255, 255, 255], [0, 0, 0]]]);
    let picture = folder.render_lit(
        "w.txt --view white --at 0,0,0 --sun 180,30 --size 200x200 --set camera.fov=90",
    );
    let row: Vec<[f64; 3]> = (0..200).map(|x| pixel(&picture, x, 90)).collect();
    assert!(row.iter().all(|[r, g, b]| (r - g).abs() < 14.0 && (g - b).abs() < 14.0), "{row:?}");
    assert!((2.0..20.0).contains(&(row[10][0] - row[170][0])), "{:?}", row[170]);
    // The block's front runs from x = -1 to 0 at a distance of 2.
    let lines: Vec<usize> = (0..200).filter(|&x| row[x][1] < 0.8 * row[10][1]).collect();
    assert!(row[10][1] > 200.0 && lines == [50, 99], "{lines:?}");
}
