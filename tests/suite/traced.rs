//! The shadows and reflections of a still picture, against geometry that is worked out here.

use crate::support::*;
use image::RgbImage;

/// With a view of 90°, something that is as far aside as it is ahead is 200 pixels from the middle.
const SQUARE: &str = "--size 400x400 --set camera.fov=90 --set render.adapt=false";
const FLOOR: &str = "EYE 1.6\nCOLOR 1 1 1\nBOX -9 -1 -9 9 0 9\n";

fn picture(world: &str, pose: &str) -> RgbImage {
    Folder::with("w.txt", world).render_lit(&format!("w.txt {pose} {SQUARE}"))
}

/// One channel of a row, as linear light.
fn row(picture: &RgbImage, y: u32, channel: usize) -> Vec<f64> {
    (0..picture.width()).map(|x| linear(pixel(picture, x, y)[channel] / 255.0)).collect()
}

/// How many pixels are between a tenth and nine tenths of the brightest.
fn edge_width(row: &[f64]) -> f64 {
    let most = row.iter().copied().fold(0.0, f64::max);
    row.iter().filter(|&&light| (0.1 * most..0.9 * most).contains(&light)).count() as f64
}

#[test]
fn the_shadow_of_a_thin_rod_is_unbroken_and_as_wide_as_the_rod() {
    // A pixel is 2.5 mm. The rod is 1 cm square, askew, and 0.7 up, which is above the eye.
    let rod = "GROUP TURN 17\nBOX -0.005 0.69 -2 0.005 0.7 2\nEND\n";
    for (light, width) in [("SUN 0 -1 0 0.8 0.8 0.8", 4.0), ("LIGHT 0 2.1 0 0.8 0.8 0.8", 6.0)] {
        let picture = picture(&format!("{FLOOR}{rod}{light}"), "--at 0,0.5,0 --yaw 0 --pitch -90");
        for y in 20..380 {
            let row = row(&picture, y, 1);
            let darkest = (0..400).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
            let lit = (row[darkest - 10] + row[darkest + 10]) / 2.0;
            let lost: f64 = row[darkest - 8..darkest + 9].iter().map(|it| 1.0 - it / lit).sum();
            let off = (darkest as f64 - 199.5).abs();
            assert_near([lost], [width / 17f64.to_radians().cos()], 0.7);
            assert_near([off], [(f64::from(y) - 199.5).abs() * 17f64.to_radians().tan()], 2.6);
            assert!(row[darkest] < 0.15, "{light}: row {y} has {}", row[darkest]);
        }
    }
}

#[test]
fn the_suns_soft_edge_grows_with_the_distance_of_what_casts_it() {
    for height in [4.0, 12.0] {
        let roof = format!(
            "COLOR 0 0 0\nBOX -9 {height} -9 0 {} 9\nSUN 0 -1 0 0.8 0.8 0.8",
            height + 0.01
        );
        let picture = picture(&format!("{FLOOR}{roof}"), "--at 0,0.5,0 --yaw 0 --pitch -90");
        let row = row(&picture, 123, 1);
        // The sun is 0.0093 radians wide, and four fifths of a disc lie within 0.687 of its width.
        assert_near([edge_width(&row)], [0.687 * 0.0093 * height / 0.0025], 2.5);
        assert!(row.windows(2).all(|pair| pair[1] > pair[0] - 0.012), "{row:?}");
    }
}

/// The eye is at the origin, a wall with this look is 2 ahead, and a glowing box is 1 behind.
fn mirror(look: &str) -> RgbImage {
    let behind = "EYE 1.6\nCOLOR 0 0 0\nGLOW 0 0.9 0\nBOX 1 -2 1 3 0.5 1.001\nGLOW 0 0 0\n";
    let wall = "QUADS\n-9 -9 -2 0 0\n9 -9 -2 1 0\n9 9 -2 1 1\n-9 9 -2 0 1";
    picture(&format!("{behind}{look}\n{wall}"), "--at 0,0,0 --yaw 0 --pitch 0")
}

#[test]
fn a_mirror_shows_a_box_behind_the_eye_at_the_right_pixels() {
    // Its image is 5 ahead, where a unit is 40 pixels.
    let picture = mirror("COLOR 1 1 1\nFINISH 0 1");
    for (x, y, pixel) in picture.enumerate_pixels() {
        let inside = (f64::from(x) - 279.5).abs().max((f64::from(y) - 229.5).abs() - 10.0) - 40.0;
        if inside.abs() > 1.0 {
            assert_near(
                pixel.0.map(f64::from),
                [0.0, level(0.9) * f64::from(inside < 0.0), 0.0],
                6.0,
            );
        }
    }
}

#[test]
fn glass_and_polish_mirror_a_twenty_fifth_and_roughness_blurs_it_with_no_noise() {
    for look in ["COLOR 0 0 0\nFINISH 0", "COLOR 0 0 0 0.1\nFINISH 0"] {
        let row = row(&mirror(look), 230, 1);
        assert!(row[280] > 0.003 && row[200] == 0.0 && edge_width(&row) < 5.0, "{look}: {row:?}");
    }
    assert_near([row(&mirror("COLOR 0 0 0\nFINISH 0"), 230, 1)[280]], [0.04 * 0.9], 0.003);
    let widths = [0.1, 0.2].map(|roughness| {
        let row = row(&mirror(&format!("COLOR 1 1 1\nFINISH {roughness} 1")), 230, 1);
        assert!(row[150..270].windows(2).all(|pair| pair[1] > pair[0] - 0.01), "{row:?}");
        edge_width(&row[150..280])
    });
    // GGX's lobe grows with the square of the roughness.
    assert!(widths[0] > 3.0 && (3.0..5.0).contains(&(widths[1] / widths[0])), "{widths:?}");
}

#[test]
fn a_mirror_shows_a_lit_room_as_it_looks_when_you_turn_round() {
    let room = "EYE 1.6\nCOLOR 0.8 0.3 0.2\nBOX -3 -1 -3 3 4 3\nCUT -2 0 -2 2 3 2\nLIGHT 1 2 1 0.5 0.5 0.5\n\
        COLOR 1 1 1\nFINISH 0 1\nBOX -0.5 1 -2 0.5 2 -1.99";
    let [mirrored, direct] =
        [0, 180].map(|yaw| picture(room, &format!("--at 0,1.5,0 --pitch 0 --yaw {yaw}")));
    assert!(centre(&direct)[0] > 100.0);
    assert_near(centre(&mirrored), centre(&direct), 4.0);
}

#[test]
fn a_reflection_in_a_film_has_its_rooms_colours_and_stays_in_place() {
    // The wall 2 behind the eye is red left of x = 0 and blue right of it, and its image is 6 ahead.
    let room = "EYE 1.6\nCOLOR 0 0 0\nGLOW 0.5 0 0\nBOX -9 -9 2 0 9 3\nGLOW 0 0 0.5\nBOX 0 -9 2 9 9 3\n\
        GLOW 0 0 0\nCOLOR 1 1 1\nFINISH 0 1\nBOX -9 -9 -3 9 9 -2";
    for x in [-1.0, 0.0, 1.0] {
        let folder = Folder::with("w.txt", room);
        folder
            .write("s.walk", "0")
            .run(&format!("replay w.txt s.walk --mode fly --at {x},0,0 {SQUARE} -o f"))
            .succeeds();
        let picture = folder.picture(&format!("f/{}", folder.names("f")[0]));
        let [red, blue] = [0, 2].map(|channel| row(&picture, 200, channel));
        let border = (100..300).find(|&at| blue[at] > red[at]).unwrap();
        assert_near([border as f64], [200.0 - 200.0 * x / 6.0], 12.0);
        assert!(red[120] > 0.2 && blue[120] < 0.02, "{} {}", red[120], blue[120]);
    }
}
