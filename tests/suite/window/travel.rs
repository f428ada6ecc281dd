//! The plan, the storeys, the doll's house, a double click and measuring, in the real window.

use super::desktop::Desktop;
use crate::support::*;

/// A red floor with a wall across half of it, a green floor above that, and a blue roof.
const HOUSE: &str = "EYE 1.6\nSTART 2 0 7\nCOLOR 0 0 1\nBOX 0 -0.3 0 8 6 8\nCOLOR 1 0 0\nCUT 0.5 0 0.5 7.5 2.7 7.5\nCOLOR 0 1 0\nCUT 0.5 3 0.5 7.5 5.5 7.5\nCOLOR 1 1 0\nBOX 0.5 0 4 3 2.7 4.2";

fn share(picture: &image::RgbImage, color: [u8; 3]) -> f64 {
    picture.pixels().filter(|pixel| pixel.0 == color).count() as f64 / (640.0 * 400.0)
}

/// The middle of all that has this colour.
fn middle(picture: &image::RgbImage, color: [u8; 3]) -> Option<[u32; 2]> {
    let found: Vec<_> = picture.enumerate_pixels().filter(|pixel| pixel.2.0 == color).collect();
    let mean = |sum: u32| sum.checked_div(found.len() as u32);
    Some([
        mean(found.iter().map(|pixel| pixel.0).sum())?,
        mean(found.iter().map(|pixel| pixel.1).sum())?,
    ])
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_plan_the_storeys_and_the_dolls_house_take_you_about() {
    const YOU: [u8; 3] = [214, 84, 28];
    let folder = Folder::with("w.txt", HOUSE);
    let window = Desktop::open(&folder, "w.txt", &[]);
    window.shows("the room", |picture| share(picture, [255, 0, 0]) > 0.1);
    window.does("key p");
    window.shows("the plan", |picture| middle(picture, YOU).is_some());
    let [x, y] = middle(&window.picture(), YOU).unwrap();
    window.does(&format!("mousemove {} {} click 1", x + 100, y - 100));
    window.shows("the move", |picture| {
        middle(picture, YOU).is_some_and(|now| now[0].abs_diff(x + 100) < 3)
    });
    let [x, y, z, ..] = window.pose();
    assert!(x > 4.0 && (x - 2.0 - (7.0 - z)).abs() < 0.15 && y == 1.6, "{x} {y} {z}");

    window.does("key p key period");
    window.shows("the upper floor", |picture| share(picture, [0, 255, 0]) > 0.8);
    window.does("key x");
    let is_open = |picture: &image::RgbImage, floor| {
        share(picture, floor) > 0.08 && share(picture, [48, 51, 56]) > 0.02
    };
    window.shows("the upper floor from above", |picture| is_open(picture, [0, 255, 0]));
    window.does("key comma");
    window.shows("the lower", |picture| is_open(picture, [255, 0, 0]));
    window.does("key x");
    assert_near(window.resting_pose(), [x, 4.6, z, 0.0, 0.0], 1e-4);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_double_click_walks_there_and_is_recorded() {
    let folder = Folder::with("w.txt", HOUSE);
    let window = Desktop::open(&folder, "w.txt --record r.walk", &[]);
    window.shows("the room", |picture| share(picture, [255, 0, 0]) > 0.1);
    // With a view of 60°, this pixel looks at the floor 5 ahead and 3 to the right.
    window.does("mousemove 528 311 click --repeat 2 --delay 60 1");
    eventually("the walk began", || window.pose()[0] > 2.1);
    let end = window.resting_pose();
    assert_near([end[0], end[2]], [5.0, 2.0], 0.1);
    let replayed = window.quit().end("w.txt", &folder.read("r.walk"), "");
    assert_near(replayed.eye, [end[0], end[1], end[2]], 1e-4);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn marks_snap_and_stay_until_what_they_measure_changes() {
    const AMBER: [u8; 3] = [255, 196, 64];
    let world = |width: f64, more: &str| {
        format!(
            "EYE 1.6\nSTART 0 0 3\nCOLOR 0 0 1\nBOX -5 -1 -5 5 0 5\nBOX -3 0 -0.2 3 3 0\nCUT -0.02 0 -1 {width} 2.1 1\n{more}"
        )
    };
    let folder = Folder::with("w.txt", world(0.8, ""));
    let window = Desktop::open(&folder, "w.txt --yaw 0.9", &[]);
    window.shows("the wall", |picture| share(picture, [0, 0, 255]) > 0.3);
    // A count of the mouse is a tenth of a degree. The second aim is beside the other jamb, and lower.
    window.does("key i key m mousemove 320 200 click 1 sleep 0.3 mousemove_relative 163 60 sleep 0.3 key k key m");
    eventually("the length was printed", || window.printed().contains("measured"));
    assert_eq!(window.printed(), "measured x 0.820 m\n");
    window.does("key i");
    folder.write("w.txt", world(0.8, "COLOR 1 0 0\nBOX -2 0 0 -1 3 0.5"));
    window.shows("it outlasts a save", |picture| {
        share(picture, [255, 0, 0]) > 0.01 && share(picture, AMBER) > 0.0
    });
    folder.write("w.txt", world(0.7, ""));
    window.shows("it goes with its jamb", |picture| {
        share(picture, [255, 0, 0]) + share(picture, AMBER) == 0.0
    });
    window.quit();
}

#[cfg(feature = "ifc")]
#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_wheelchair_rides_a_lift_past_the_floor_that_has_no_door() {
    let folder = Folder::with("m.ifc", crate::ifc::lifts::tower("Lift A"));
    let window = Desktop::open(
        &folder,
        "m.ifc --light simple --body wheelchair --at 3,1.3,-2 --yaw -90",
        &[],
    );
    window.shows("the hall", |picture| share(picture, [0; 3]) < 0.5);
    for (key, floor) in [("period", 6.0), ("comma", 0.0)] {
        window.does(&format!("key {key}"));
        let [x, y, z, yaw, _] = window.resting_pose();
        assert_near([y, z, yaw], [floor + 1.35 / 1.1, -2.0, 90.0], 0.01);
        assert!((3.0..4.0).contains(&x), "{x}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_key_shows_daylight_and_then_the_sun_on_the_floor_and_follows_a_save() {
    const DARKEST: [u8; 3] = [178, 172, 214];
    const BRIGHTEST: [u8; 3] = [248, 152, 92];
    let folder =
        Folder::with("w.txt", format!("{HOUSE}\nSITE 89 0\nZONE hall 0.5 0 0.5 7.5 2.7 7.5"));
    let window = Desktop::open(&folder, "w.txt --pitch -60 --date 2027-12-21T12:00Z", &[]);
    window.shows("the room", |picture| share(picture, [255, 0, 0]) > 0.1);
    window.does("key g");
    window.shows("a dark floor", |picture| share(picture, DARKEST) > 0.2);
    folder.write("w.txt", folder.read("w.txt") + "\nCUT 0.5 1 0.5 7.5 7 7.5");
    window.shows("a floor under the sky", |picture| share(picture, BRIGHTEST) > 0.2);
    window.does("key g");
    window.shows("a polar night", |picture| share(picture, DARKEST) > 0.2);
    window.does("key g");
    window.shows("the bare floor", |picture| share(picture, DARKEST) == 0.0);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_dolls_house_lets_daylight_into_a_room_that_has_no_window() {
    // A room with no blue in it reflects none of this, which shows that the world has opened.
    let marker = "COLOR 0 0 0\nGLOW 0 0 1\nBOX 1.9 0 6 2.1 0.01 6.2";
    let folder = Folder::with("w.txt", format!("DAYLIGHT 0 89\n{HOUSE}\n{marker}"));
    let window = Desktop::open(&folder, "w.txt --set render.adapt=false --pitch -60", &[]);
    let red =
        |picture: &image::RgbImage| picture.pixels().filter(|it| it[0] > 240 && it[1] < 30).count();
    window.shows("a black room", |picture| {
        share(picture, [0; 3]) > 0.8 && share(picture, [0, 0, 255]) > 0.0
    });
    window.does("key x");
    window.shows("a sunlit floor", |picture| red(picture) > 20_000 && share(picture, [0; 3]) < 0.1);
    window.quit();
}
