//! Reviewing a building with the mouse, in a window of 800 × 450.

use super::count;
use super::desktop::Desktop;
use crate::ifc::properties::house;
use crate::support::*;
use image::RgbImage;
use std::time::Duration;

pub type Spot = [u32; 2];

const PANEL: [u8; 3] = [27, 30, 36];
const CHOSEN: [u8; 3] = [36, 96, 170];
const CAP: [u8; 3] = [48, 51, 56];
pub const ELEMENTS: Spot = [14, 16];
const SECTION: Spot = [388, 16];
const MEASURE: Spot = [446, 16];
const SHARE: Spot = [682, 16];
const ISOLATE: Spot = [86, 261];
const SHOW_ALL: Spot = [192, 261];
/// The middle of the picture, beside the sidebar and under the bar.
pub const MIDDLE: Spot = [545, 241];
/// The rows of the tree, as the test's house starts.
const GROUND: u32 = 0;
pub const DOOR: u32 = 4;

pub fn row(index: u32) -> Spot {
    [200, 104 + 21 * index]
}

impl Desktop<'_> {
    pub fn click(&self, [x, y]: Spot) {
        self.does(&format!("mousemove {x} {y} sleep 0.2 click 1 sleep 0.6"));
    }

    pub fn double_click(&self, [x, y]: Spot) {
        self.does(&format!("mousemove {x} {y} sleep 0.2 click --repeat 2 --delay 80 1 sleep 0.6"));
    }

    fn drag(&self, [x, y]: Spot, to: Spot) {
        self.does(&format!(
            "mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {} {} sleep 0.5 mouseup 1",
            to[0], to[1]
        ));
    }

    #[track_caller]
    pub fn has(&self, what: &str, [x, y]: Spot, color: [u8; 3]) {
        eventually(what, || self.pixel(x, y) == color);
    }

    #[track_caller]
    pub fn selects(&self, index: u32) {
        self.has("a row was selected", [10, row(index)[1] - 6], CHOSEN);
    }

    pub fn click_bar(&self, button: Spot) {
        self.does(&format!("mousemove {} {}", button[0], button[1]));
        self.has("the bar showed", [730, 3], PANEL);
        self.click(button);
    }

    pub fn open_sidebar(&self) {
        self.click_bar(ELEMENTS);
        eventually("the tree was filled", || count(&self.part(280, 135..175), [236; 3]) > 30);
    }

    pub fn view(&self) -> RgbImage {
        image::imageops::crop_imm(&self.part(800, 35..395), 295, 0, 505, 360).to_image()
    }
}

/// In simple light, which settles at once. The bar that greets has gone again.
pub fn open<'a>(folder: &'a Folder, arguments: &str) -> Desktop<'a> {
    let window = Desktop::sized(folder, &format!("{arguments} --light simple"), &[], [800, 450]);
    window.has("the bar greeted", [730, 3], PANEL);
    eventually("the bar went", || window.pixel(730, 3) != PANEL);
    window
}

/// What `--cut` says in the command that remakes the view.
fn cut(window: &Desktop) -> Option<(String, f64)> {
    let command = window.screenshot();
    let (axis, rest) = command.split_once("--cut ")?.1.split_once('=')?;
    Some((axis.into(), rest.split(' ').next()?.parse().ok()?))
}

#[test]
#[ignore = "needs Xvfb, xdotool and xclip"]
fn the_mouse_finds_a_door_and_reads_its_width() {
    let folder = Folder::with("m.ifc", house().0);
    let window = open(&folder, "m.ifc --at 6,1.6,-4 --yaw -90");
    window.open_sidebar();
    window.double_click(row(DOOR));
    window.selects(DOOR);
    let [x, y, z, yaw, _] = window.resting_pose();
    assert!(
        (x - 4.0).abs() < 0.01
            && (y - 1.6).abs() < 0.3
            && z.abs() > 1.5
            && (yaw % 180.0).abs() < 0.1,
        "{x} {y} {z} {yaw}"
    );
    window.click([100, 352]);
    eventually("the width was copied", || window.clipboard() == "0.905 m");

    window.click(row(GROUND));
    window.selects(GROUND);
    window.click(MIDDLE);
    window.selects(DOOR);
    window.drag([500, 100], [600, 100]);
    assert_near([window.resting_pose()[3]], [yaw - 25.0], 1e-3);

    window.does("mousemove 200 200 sleep 3");
    let busy = window.processor_time();
    std::thread::sleep(Duration::from_secs(2));
    assert!(window.processor_time() - busy <= 2, "an idle window draws nothing");
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_mouse_isolates_a_storey_and_ticks_it_off() {
    let folder = Folder::with("m.ifc", house().0);
    let window = open(&folder, "m.ifc --at 6,1.6,-4 --yaw 90");
    window.open_sidebar();
    let start = window.resting_pose();
    window.click(row(GROUND));
    window.selects(GROUND);
    window.click(ISOLATE);
    let looks_like = |options: &str| {
        let command = window.screenshot();
        let after =
            |word: &str| command.split(word).nth(1).unwrap().split(' ').next().unwrap().to_owned();
        folder.run(&format!("{} {options}", command.split('#').next().unwrap())).succeeds();
        let again = after("-o ");
        difference(&folder.picture(&again), &folder.picture(&again.replace(".again", ""))) < 0.01
    };
    assert!(looks_like("--only Ground") && !looks_like(""));
    window.click(SHOW_ALL);
    assert_near(window.resting_pose(), start, 1e-3);

    // The floor goes with the storey, and the walker must not fall.
    window.click([33, row(GROUND)[1]]);
    assert!(looks_like("--hide Ground") && !looks_like(""));
    folder.write("m.ifc", house().0.replace("'Table'", "'Desk'"));
    window.does("key w sleep 2");
    assert!(looks_like("--hide Ground") && (window.resting_pose()[1] - start[1]).abs() < 1e-3);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_mouse_drags_a_section_and_lays_it_on_a_face() {
    let folder = Folder::with("m.ifc", house().0);
    let window = open(&folder, "m.ifc --at 6,1.6,-4 --yaw -90");
    window.open_sidebar();
    window.click_bar(SECTION);
    eventually("the cut was filled", || {
        window.view().pixels().filter(|it| it.0 == CAP).count() > 500
    });
    let (axis, middle) = cut(&window).unwrap();
    assert!(axis == "x" && (middle - 4.0).abs() < 1e-3, "{axis} {middle}");
    // The eye looks down on it, so what is deeper is higher in the picture.
    window.drag(MIDDLE, [MIDDLE[0] + 25, MIDDLE[1] - 15]);
    let (_, dragged) = cut(&window).unwrap();
    assert!((4.5..8.0).contains(&dragged), "{dragged}");

    window.click([440, 423]);
    window.click([MIDDLE[0] + 20, MIDDLE[1] + 10]);
    let (axis, on_face) = cut(&window).unwrap();
    assert!(axis == "x" && (on_face - 7.808).abs() < 1e-3, "{axis} {on_face}");
    window.click_bar(SECTION);
    assert_near(window.resting_pose(), [6.0, 1.6, -4.0, -90.0, 0.0], 1e-3);
    assert_eq!(cut(&window), None);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Chinese font"]
fn a_search_takes_the_keys_and_finds_a_property() {
    let folder = Folder::with("m.ifc", house().0);
    let window = open(&folder, "m.ifc --at 6,1.6,-4");
    window.does("type --delay 0 /firerating=t30");
    eventually("one row was found", || {
        count(&window.part(280, 122..140), [236; 3]) > 30
            && count(&window.part(280, 145..240), [236; 3]) == 0
    });
    window.does("key Return");
    eventually("it went to the door", || (window.pose()[0] - 4.0).abs() < 0.01);

    // With no font, every letter that is lacking would be the same box.
    let shown = |name: &str| {
        folder.write("m.ifc", house().0.replace("6771", name));
        window.does("sleep 1 type /ifcwall");
        window.does("key Escape sleep 2");
        window.part(280, 115..250)
    };
    let east = shown("6771");
    assert!(east != shown("897F") && east == shown("6771"));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and xclip"]
fn the_pointer_measures_and_a_key_copies_the_aimed_point() {
    let folder =
        Folder::with("w.txt", "EYE 1.6\nCOLOR 1 1 1\nBOX -9 -1 -9 9 0 9\nBOX -9 0 -5 9 9 -4.5");
    let window = open(&folder, "w.txt");
    window.does("key q");
    eventually("the point was copied", || window.clipboard() == "0 1.6 -4.5");
    let bare = window.view();
    window.does("key j");
    eventually("the grid showed", || {
        count(&window.view(), [60, 120, 255]) > count(&bare, [60, 120, 255]) + 50
    });
    window.click_bar(MEASURE);
    window.click([300, 225]);
    window.click([500, 225]);
    // The picture is 2 × 4.5 × tan 30° high at the wall.
    eventually("the length was printed", || window.printed().contains("measured 2.309 m"));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_point_on_a_filled_cut_is_on_the_plane() {
    let folder = Folder::with("w.txt", "EYE 1.6\nSTART 0 0 9\nCOLOR 1 1 1\nBOX -3 0 -4 3 4 2");
    let window = open(&folder, "w.txt");
    window.does("key t");
    eventually("the cut was filled", || window.pixel(430, 225) == CAP);
    window.does("mousemove 430 225 sleep 0.5 key q");
    eventually("the point was copied", || window.clipboard().ends_with(" -1"));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_inspector_leaves_the_crosshair_clear() {
    let name = "a very long name ".repeat(6);
    let world = format!(
        "EYE 1.6\nCOLOR 1 1 1\nOBJECT \"{name}\" WITH w 9\nBOX -9 0 -5 w 9 -4.5 # {name}\nEND\nBOX -9 -1 -9 9 0 9\nPLACE \"{name}\""
    );
    let folder = Folder::with("w.txt", world);
    let window = open(&folder, "w.txt");
    window.does("key i");
    let is_dark = |x, y| window.pixel(x, y)[0] < 60;
    eventually("the panel showed", || is_dark(16, 300));
    assert!([[388, 213], [388, 237], [412, 237]].iter().all(|&[x, y]| !is_dark(x, y)));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn share_saves_a_page_and_plans_under_free_names() {
    let folder = Folder::with("m.ifc", house().0);
    folder.write("m-001.pdf", "mine");
    let window = open(&folder, "m.ifc");
    for (choice, file) in [(53, "m-001.html"), (80, "m-002.pdf"), (107, "worldwalk-001.png")] {
        window.click_bar(SHARE);
        window.click([640, choice]);
        eventually(file, || folder.path(file).exists());
    }
    assert!(
        folder.read("m-001.html").contains("Hall")
            && folder.bytes("m-002.pdf").starts_with(b"%PDF")
    );
    assert_eq!(window.quit().read("m-001.pdf"), "mine");
}
