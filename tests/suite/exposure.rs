//! The eye adapts to light of any strength.

use crate::support::*;

const ROOM: &str = "EYE 1.6\nCOLOR 0.7 0.7 0.7\nBOX -3 0 -4 3 3 4\nBOX -1 0 -3 0 1 -2\n";

/// The darkest and the brightest twentieth of the picture begin at these levels.
fn range_under(lamps: &str) -> [f64; 2] {
    let folder = Folder::with("w.txt", format!("{ROOM}{lamps}"));
    let picture = folder.render_lit("w.txt --at 0,1.6,3 --size 160x120");
    let mut levels: Vec<u8> = picture.pixels().map(|pixel| pixel[1]).collect();
    levels.sort_unstable();
    [1, 19].map(|part| levels[levels.len() * part / 20].into())
}

#[test]
fn more_light_neither_flattens_nor_darkens_a_picture() {
    let lamp = |strength: f64| format!("LIGHT 1 2.5 0  {strength} {strength} {strength}\n");
    let [dark, bright] = range_under(&lamp(30.0));
    assert!(bright - dark > 40.0 && (170.0..250.0).contains(&bright), "{dark} {bright}");
    // Light is linear, so with the eye fully adapted these are one picture.
    for lamps in [lamp(255.0), lamp(1e5), lamp(1e9), lamp(1.0).repeat(300)] {
        assert_near(range_under(&lamps), [dark, bright], 3.0);
    }
}
