//! The real window. These need Xvfb and xdotool, so they run with `--include-ignored`.

mod desktop;
#[cfg(feature = "ifc")]
mod notes;
mod opening;
#[cfg(feature = "ifc")]
mod review;
mod travel;

use crate::support::*;
use desktop::Desktop;
use image::RgbImage;
use std::fs;

const GREY: [u8; 3] = [128; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const ERROR_TITLE: [u8; 3] = [255, 112, 104];
const AMBER: [u8; 3] = [255, 196, 64];

/// A door ahead in this colour, and a blue wall to the left.
fn room([r, g, b]: [u8; 3]) -> String {
    let [r, g, b] = [r, g, b].map(|level| f64::from(level) / 255.0);
    format!(
        "BACKGROUND 0.502 0.502 0.502\nCOLOR 0 0.3 0\nBOX -99 -1 -99 99 0 99\nCOLOR {r} {g} {b}\nBOX -1 0 -3.1 1 1 -3\nCOLOR 0 0 1\nBOX -5 0 -9 -4 1 9\n"
    )
}

fn count(picture: &RgbImage, color: [u8; 3]) -> usize {
    picture
        .pixels()
        .filter(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(color[channel]) < 40))
        .count()
}

fn ahead(color: [u8; 3]) -> impl Fn(&RgbImage) -> bool {
    move |picture| picture[(325, 190)].0 == color
}

fn has_error(picture: &RgbImage) -> bool {
    count(picture, ERROR_TITLE) > 30
}

/// Whether a panel of text covers this pixel.
fn panel_at(x: u32, y: u32) -> impl Fn(&RgbImage) -> bool {
    move |picture| (8..45).contains(&picture[(x, y)][2])
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn real_light_fades_in_settles_follows_a_save_and_leaves_the_window_idle() {
    let world = |x: i32| {
        format!(
            "EYE 1.6\nSTART 0 0 0 0 -60\nSUN 0 -1 0\nCOLOR 1 1 1\nBOX -9 -1 -9 9 0 9\nCOLOR 0 0 0\nBOX 0 4 -9 {x} 4 9"
        )
    };
    let folder = Folder::with("w.txt", world(9));
    let window = Desktop::open(&folder, "w.txt --set render.adapt=false", &[]);
    let lit_sides = |picture: &RgbImage| [100, 540].map(|x| pixel(picture, x, 200)[0] > 200.0);
    window.shows("a shadow fell on the right", |picture| lit_sides(picture) == [true, false]);
    folder.write("w.txt", world(-9));
    window.shows("it moved to the left", |picture| lit_sides(picture) == [false, true]);
    eventually("the window was idle", || {
        let before = window.processor_time();
        std::thread::sleep(std::time::Duration::from_millis(500));
        window.processor_time() == before
    });
    window.does("key l");
    window.shows("simple light had no shadow", |picture| lit_sides(picture) == [true, true]);
    window.does("key l l bracketleft");
    folder.run(&window.screenshot()).succeeds();
    assert_eq!(folder.picture("worldwalk-001.png"), folder.picture("worldwalk-001.again.png"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn arrow_keys_walk_and_losing_focus_stops_the_walk() {
    let folder = Folder::with("w.txt", room(RED));
    let window = Desktop::open(&folder, "w.txt", &[]);
    let rendered = folder.render("w.txt --size 640x400 --set render.antialias=auto");
    window.shows("the key hint appeared", panel_at(320, 385));
    window.shows("the window matched `render`, once the hint had gone", |picture| {
        *picture == rendered
    });
    assert_eq!(rendered[(600, 10)].0, GREY);

    let idle = window.processor_time();
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(window.processor_time() - idle <= 2, "frames are drawn while nothing moves");

    window.does("keydown Up");
    window.shows("the door filled the view", |picture| count(picture, RED) == 640 * 400);
    window.does("keyup Up key Home keydown Left");
    window.shows("the left wall came round", ahead(BLUE));
    window.does("keyup Left key Home keydown Down");
    eventually("the walker backed away", || window.pose()[2] > 1.0);

    window.does("search --maxdepth 0 --name ^$ windowfocus");
    let mut last = window.picture();
    eventually("the walk stopped", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        std::mem::replace(&mut last, window.picture()) == last
    });
    window.does("keyup Down search --name worldwalk windowfocus --sync");
    assert!(window.resting_pose()[2] < 30.0);

    window.does("key F1 F3");
    window.shows("help and the figures appeared", |picture| {
        count(picture, AMBER) > 10 && panel_at(620, 20)(picture)
    });
    window.does("key F1 F3 search --name worldwalk windowsize 800 300");
    let command = || window.screenshot();
    eventually("the picture took the new size", || command().contains("800x300"));
    folder.run(&command()).succeeds();
    let remade = fs::read_dir(folder.path(""))
        .unwrap()
        .map(|file| file.unwrap().file_name().display().to_string())
        .find(|name| name.contains("again"))
        .unwrap();
    assert_eq!(folder.picture(&remade), folder.picture(&remade.replace(".again", "")));
    eventually("the window showed the new size", || window.pixel(790, 10) == GREY);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn every_way_of_saving_reloads_and_keeps_the_pose() {
    let folder = Folder::with("w.txt", "BOX 1 2");
    let window = Desktop::open(&folder, "w.txt", &[]);
    window.shows("a world broken at launch showed its error", has_error);
    folder.write("w.txt", room(RED));
    window.shows("the mended world opened", ahead(RED));
    window.does("key Down Down Left");
    let pose = window.resting_pose();
    assert!(pose[2] > 0.0);

    let path = |name| folder.path(name);
    let saves: [(&str, &dyn Fn(String)); 5] = [
        ("in place", &|text| _ = folder.write("w.txt", text)),
        ("by rename", &|text| {
            fs::rename(folder.write("w.new", text).path("w.new"), path("w.txt")).unwrap()
        }),
        ("half-written", &|text| {
            let mut file = fs::File::create(path("w.txt")).unwrap();
            std::io::Write::write_all(&mut file, &text.as_bytes()[..50]).unwrap();
            window.shows("half a file was an error", has_error);
            std::io::Write::write_all(&mut file, &text.as_bytes()[50..]).unwrap();
        }),
        ("deleted and made again as a link", &|text| {
            fs::remove_file(path("w.txt")).unwrap();
            window.shows("a missing file was an error", has_error);
            std::os::unix::fs::symlink(
                folder.write("real/w.txt", text).path("real/w.txt"),
                path("w.txt"),
            )
            .unwrap();
        }),
        ("through the link", &|text| _ = folder.write("real/w.txt", text)),
    ];
    for ((way, save), color) in saves.into_iter().zip([GREEN, RED].into_iter().cycle()) {
        save(room(color));
        window.shows(&format!("a save {way} appeared"), |picture| {
            ahead(color)(picture) && !has_error(picture)
        });
    }

    folder.write("w.txt", room(RED) + "PLACE later/part.txt");
    window.shows("the old world stayed under the error", |picture| {
        ahead(GREEN)(picture) && has_error(picture)
    });
    folder.write("later/part.txt", "TEXTURE paint.png\nBOX -1 0 -2 1 1 -1.9");
    window.shows("a missing texture was a warning", |picture| {
        count(picture, AMBER) > 30 && !has_error(picture)
    });
    for color in [BLUE, RED] {
        folder.paint("later/Paint.png", &[[color]]);
        window.shows("the texture appeared", ahead(color));
    }
    folder.write("worldwalk.toml", "camera.fov = 0");
    window.shows("bad settings were an error", has_error);
    folder.write("worldwalk.toml", "camera.fov = 5");
    window.shows("the new settings applied", |picture| {
        count(picture, RED) > 600 * 300 && !has_error(picture)
    });
    assert_eq!(window.pose(), pose);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_walk_with_keys_and_mouse_replays_to_the_same_pose() {
    let folder = Folder::with("w.txt", room(RED));
    folder.write("worldwalk.toml", "keys.forward = [\"KeyU\"]");
    let window = Desktop::open(&folder, "w.txt --record r.walk", &[]);
    window.shows("the world opened", ahead(RED));
    window.does(
        "mousemove 300 200 click 1 sleep 0.5 mousemove_relative 50 20 mousemove_relative 50 20",
    );
    eventually("the mouse turned the view", || window.pose()[3..] == [-10.0, -4.0]);
    window.does("key i h i click 4 keydown u sleep 0.9 key space keydown Left mousemove_relative -- -33 7 sleep 0.4 keyup Left key Tab sleep 0.2 keyup u key Tab Tab");
    let pose = window.resting_pose();
    assert!(pose[2] < -0.5);
    let end = window.quit().end("w.txt", &folder.read("r.walk"), "--fps 7");
    assert_near([end.eye[0], end.eye[1], end.eye[2], end.yaw, end.pitch], pose, 1e-5);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn inspecting_edits_measures_and_hides() {
    let name = "-a $(touch b); 'c'.txt";
    let folder = Folder::with(name, room(RED));
    folder
        .write("editor.sh", "printf '%s\\n' \"$@\" > arguments.new && mv arguments.new arguments");
    let window = Desktop::open(
        &folder,
        &shell_words::quote(&format!("./{name}")),
        &[("EDITOR", "sh editor.sh --wait")],
    );
    window.shows("the world opened", ahead(RED));
    window.does("key h e i");
    window.shows("the door was highlighted and described", |picture| {
        picture[(325, 190)][1] > 30 && picture[(325, 190)][0] == 255 && panel_at(18, 380)(picture)
    });
    assert!(!folder.path("arguments").exists());
    window.does("key e");
    eventually("the editor ran", || folder.path("arguments").exists());
    assert_eq!(
        folder.read("arguments"),
        format!("--wait\n+5\n{}\n", folder.path(name).canonicalize().unwrap().display())
    );

    window.does("key m keydown Next sleep 0.2 keyup Next key m");
    folder.run(&window.screenshot()).succeeds();
    assert!(
        count(&folder.picture("worldwalk-001.png"), AMBER) > 30
            && count(&folder.picture("worldwalk-001.again.png"), AMBER) == 0
    );

    window.does("key Home h i");
    window.shows("the door went", |picture| count(picture, RED) == 0);
    folder.write(name, format!("\n{}BACKGROUND 0 1 0", room(RED)));
    window.shows("it stayed away through a reload", |picture| {
        count(picture, GREEN) > 0 && count(picture, RED) == 0
    });
    window.does("keydown Up");
    eventually("the walker passed through", || window.pose()[2] < -3.5);
    window.does("keyup Up key Home");
    window.shows("the door came back", ahead(RED));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_step_through_units_and_axes_and_a_missing_editor_is_reported() {
    let folder =
        Folder::with("house.obj", crate::start::boxes(&[[0.0, 0.0, 0.0, 12000.0, 9000.0, 3000.0]]));
    let window = Desktop::open(&folder, "house.obj", &[("VISUAL", "no-such-editor")]);
    let stands = || (window.pose()[1] - 1.6).abs() < 1e-6;
    window.shows("the fit was announced", panel_at(320, 16));
    assert!(stands());
    window.does("key n y");
    eventually("the next were tried", || window.screenshot().contains("--units 0.0254 --up x"));
    window.does("key n n n n y y y y y");
    eventually("the first came round", || window.screenshot().contains("--units 0.001 --up z"));
    eventually("the walker stood on the floor", stands);

    let is_quiet = |picture: &RgbImage| picture.pixels().all(|pixel| pixel[0] > 60);
    window.shows("the notes went", is_quiet);
    window.does("key i e i");
    window.shows("the failure was told", panel_at(320, 385));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_declared_unit_takes_a_second_press_and_home_brings_it_back() {
    let folder = Folder::with("a.xyz", "x (m),y (m),z (m)\n0,0,0\n900,0,0\n0,900,90\n");
    let window = Desktop::open(&folder, "a.xyz", &[]);
    let is_overruled = || window.screenshot().contains("--units 0.01");
    window.does("key n n");
    window.shows("the key asked", panel_at(320, 385));
    assert!(!is_overruled());
    eventually("a second press counted", || {
        window.does("sleep 0.6 key n sleep 0.6");
        is_overruled()
    });
    window.does("key Home");
    eventually("the unit came back", || !is_overruled());
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_dense_screen_gets_more_pixels() {
    let folder = Folder::with("w.txt", room(RED));
    let window = Desktop::open(&folder, "w.txt", &[("WINIT_X11_SCALE_FACTOR", "1.25")]);
    eventually("the world filled the larger window", || window.pixel(790, 10) == GREY);
    assert!(window.screenshot().contains("800x500"));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_recording_survives_an_interruption_and_spares_a_file_that_appeared() {
    let folder = Folder::with("w.txt", "BOX 1 2");
    let window = Desktop::open(&folder, "w.txt --record r.walk", &[]);
    folder.write("r.walk", "precious").write("w.txt", room(RED));
    window.shows("the world opened", ahead(RED));
    window.does("keydown Down");
    eventually("the walker backed away", || window.pose()[2] > 2.0);
    window.interrupt();
    assert_eq!(folder.read("r.walk"), "precious");
    assert!(folder.end("w.txt", &folder.read("r-1.walk"), "").eye[2] > 2.0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_of_any_size_works_and_help_fits_a_small_one() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nBACKGROUND 0.502 0.502 0.502\nCOLOR 0.502 0.502 0.502\nBOX -9 0 -9 9 0.01 9",
    );
    let window = Desktop::sized(&folder, "w.txt", &[], [480, 360]);
    let is_grey = |x, y| window.pixel(x, y) == GREY;
    eventually("the world opened", || is_grey(240, 180));
    assert!(window.screenshot().contains("--at 0,1.61,0 "));
    window.does("key F1");
    eventually("help appeared", || !is_grey(240, 180));
    let on_border = |x, y| !(4..476).contains(&x) || !(4..356).contains(&y);
    eventually("the bar went, and help left the border clear", || {
        let all = window.part(480, 0..360);
        all.enumerate_pixels().all(|(x, y, pixel)| !on_border(x, y) || pixel.0 == GREY)
    });

    window.does("search --name worldwalk windowsize 16385 100");
    eventually("the picture took the new size", || window.screenshot().contains("16384x100"));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_inspector_quotes_the_last_good_file_while_it_is_broken() {
    let folder = Folder::with("w.txt", room(RED));
    let window = Desktop::sized(&folder, "w.txt", &[], [1280, 720]);
    let panel = || window.part(400, 500..720);
    let has_note = || panel_at(640, 705)(&window.part(641, 0..706));
    eventually("the key hint appeared", has_note);
    eventually("the key hint went", || !has_note());
    let bare = panel();
    window.does("key i");
    eventually("the door was described", || panel() != bare);
    std::thread::sleep(std::time::Duration::from_millis(500));
    let described = panel();

    window.does("key i");
    folder.write("w.txt", format!("BOX 1 2\n{}", room(RED)));
    window.shows("the error appeared", has_error);
    window.does("key i");
    eventually("the door was described as before", || panel() == described);
    window.quit();
}
