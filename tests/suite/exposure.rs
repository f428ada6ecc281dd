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

const SUNNY: &str = "EYE 1.6\nDAYLIGHT 0 25\nCOLOR 0.9 0.9 0.9\nBOX -3 -0.2 -3 3 3 3\nCUT -2.8 0 -2.8 2.8 2.8 2.8\nCUT -1 0.8 -3.1 1 2.4 -2.7\n";

#[test]
fn sun_on_satin_wood_keeps_its_colour_even_in_the_highlight() {
    let floor = "COLOR 0.6 0.4 0.25\nFINISH 0.4\nBOX -2.8 0 -2.8 2.8 0.01 2.8";
    let folder = Folder::with("w.txt", format!("{SUNNY}{floor}"));
    let [r, g, b] = centre(&folder.render_lit("w.txt --at 0,1.2,2.4 --pitch -25"));
    assert!(r > 200.0 && r - g > 25.0 && g - b > 25.0, "{r} {g} {b}");
}

#[test]
fn a_white_room_is_white_and_its_window_shows_the_land_and_the_sky() {
    let picture =
        Folder::with("w.txt", SUNNY).render_lit("w.txt --at 0,1.6,0 --sun 0,45 --size 200x200");
    let [sky, land, wall] = [(100, 65), (100, 135), (20, 100)].map(|(x, y)| pixel(&picture, x, y));
    assert!(sky[2] > sky[0] + 20.0 && land[1] > land[2] + 30.0, "{sky:?} {land:?}");
    assert!(wall.iter().all(|&level| level > 185.0 && (level - wall[1]).abs() < 12.0), "{wall:?}");
}
