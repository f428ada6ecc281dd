//! The page to walk in, in real browsers.

use crate::browser::{AWKWARD, visit};
use crate::support::*;
use cgmath::{Vector3, Zero};
use serde_json::{Value, json};
use worldwalk::walk::Walk;
use worldwalk::walk::body::{Body, Intent};

/// The body's radius is 0.14 of the eye's height.
const RADIUS: f64 = 0.224;

/// Straight ahead of the start are a red door, a flight of stairs and a loft. Beside the hall is a vault behind a
/// sheet of no thickness, and a niche behind a slot that is 2 cm too narrow.
fn maisonette() -> Folder {
    let text = format!(
        "EYE 1.6\nLIGHTING NONE\nSTART 2 0 7 0\nCOLOR 0 1 0\nBOX -3 -0.3 -6.3 7 6 8.5
        CUT 0 0 4.2 6 2.6 8.2\nCUT -2 0 5 -0.2 2.6 7\nCUT -0.3 0 5.8 0.1 2.6 6.228
        COLOR 0 0 1\nCUT 0 0 -6 4 5.6 4\nCUT 1.5 0 3.9 2.5 2.1 4.3\nBOX 4 0 4.2 4 2.6 8.2
        STAIRS 1.4 0 -3 2.6 2.8 1.2 -z 16\nBOX 0 0 -6 4 2.8 -3
        GROUP leaf AT 1.5 0 4.1 SWING 95\nCOLOR 1 0 0\nBOX 0 0.005 -0.02 1 2.1 0.02\nEND
        ZONE hall 0 0 4.2 4 2.6 8.2\nZONE \"{AWKWARD}\" 0 0 -3 4 2.6 4\nZONE loft 0 2.8 -6 4 5.6 -3"
    );
    let folder = Folder::with("w.txt", text);
    folder.run("tour w.txt --walk -o tour.html").succeeds();
    folder
}

/// X, Y, Z, the yaw and the pitch.
fn pose_in(address: &Value) -> [f64; 5] {
    let parts = address.as_str().unwrap().split(['=', ',', '&']);
    Vec::from_iter(parts.filter_map(|part| part.parse().ok())).try_into().unwrap()
}

fn eye_after(seen: &Value, step: usize) -> [f64; 3] {
    let [x, y, z, ..] = pose_in(&seen["addresses"][step]);
    [x, y, z]
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn keys_and_thumbs_walk_to_a_wall_through_a_door_and_up_the_stairs() {
    let folder = maisonette();
    for device in ["desktop", "phone", "sideways"] {
        let steps = [
            "picture:shut",
            "ahead:0.7",
            "picture:open",
            "ahead:1",
            "ahead:4",
            "at:2,1.6,7&yaw=160",
            "ahead:1",
            "reload:",
        ];
        let seen = visit(&folder, "walk", device, &steps);
        assert_eq!(
            seen["names"],
            json!(["hall", "hall", AWKWARD, "loft", "hall", "hall", "hall"]),
            "{device}"
        );
        assert_near(centre(&folder.picture("shut.png")), [255.0, 0.0, 0.0], 1.0);
        assert_near(centre(&folder.picture("open.png")), [0.0, 0.0, 255.0], 1.0);
        assert_near(eye_after(&seen, 3), [2.0, 4.4, -6.0 + RADIUS], 0.02);
        // It meets the back wall at a slant, and keeps the part of its pace that runs along it.
        let slid = eye_after(&seen, 5);
        assert_near([slid[1], slid[2]], [1.6, 8.2 - RADIUS], 0.02);
        assert_near([slid[0]], [2.0 - 3.0 * 20f64.to_radians().sin()], 0.25);
        assert_near(eye_after(&seen, 6), slid, 0.002);
        assert!(seen["hints"][0][0].is_string() && seen["hints"][1][0].is_null(), "{seen}");
    }
}

#[test]
#[ignore = "needs Firefox, Xvfb and Node.js"]
fn it_walks_in_firefox_too() {
    let folder = maisonette();
    let seen = visit(&folder, "firefox", "desktop", &[]);
    assert_near(centre(&folder.picture("start.png")), [255.0, 0.0, 0.0], 1.0);
    let last = seen["addresses"].as_array().unwrap().len() - 1;
    assert_near(eye_after(&seen, last), [2.0, 4.4, -6.0 + RADIUS], 0.02);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_tap_walks_a_drag_looks_and_back_returns_from_a_jump() {
    let folder = maisonette();
    let seen = visit(
        &folder,
        "walk",
        "small",
        &["at:1,1.6,7&yaw=0&pitch=-45", "tap:0.5,0.5", "look:100", "list:loft", "back:"],
    );
    assert_near(eye_after(&seen, 2), [1.0, 1.6, 5.4], 0.08);
    assert!(pose_in(&seen["addresses"][3])[3] > 15.0, "{seen}");
    assert_eq!((&seen["names"][4], &seen["addresses"][5]), (&json!("loft"), &seen["addresses"][3]));
    assert_eq!(seen["list"], json!(["hall", AWKWARD, "loft"]));

    // Straight ahead at eye level is the tenth riser, at a Z of -1.16.
    let seen = visit(&folder, "walk", "small", &["at:2,1.6,3&yaw=0&pitch=0", "tap:0.5,0.5"]);
    assert_near(eye_after(&seen, 2), [2.0, 1.6 + 9.0 * 0.175, -1.16 + RADIUS], 0.2);

    let seen = visit(&folder, "walk", "sideways", &["thumbs:0.5,40"]);
    let [_, _, z, yaw, _] = pose_in(&seen["addresses"][1]);
    assert!(z < 6.0 && yaw > 5.0, "{seen}");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_random_walk_keeps_to_where_the_real_body_can_be() {
    let house = Folder::with_shipped_files();
    house.run("tour worlds/house.txt --walk --light simple -o tour.html").succeeds();
    for (folder, world, rooms) in [
        (maisonette(), "w.txt", ["hall", "loft"]),
        (house, "worlds/house.txt", ["stairs", "upstairs"]),
    ] {
        let [first, second] = rooms.map(|room| format!("list:{room}"));
        let seen =
            visit(&folder, "walk", "small", &[&first, "wander:1,300", &second, "wander:2,300"]);
        let arrival = arrive(folder.load(world).world.unwrap());
        let walk = Walk::new(arrival.building, Default::default(), arrival.beginning);
        let (scene, trail) = (walk.scene.with_doors_open(false), seen["trail"].as_array().unwrap());
        assert!(trail.len() > 1000, "{}", trail.len());
        for address in trail {
            let [x, y, z, ..] = pose_in(address);
            let stays = |[across, along]: [f64; 2]| {
                let (eye, build) = (Vector3::new(x + across, y, z + along), walk.build());
                // The floor is 1.6 below the eye, or 1.2 where the body stoops. A crouch stands in for that.
                [(1.6, false), (1.2, true)].into_iter().any(|(below, crouch)| {
                    // The real body is pushed out of whatever it is in, and falls if it has no floor.
                    let feet = eye - below * Vector3::unit_y();
                    let mut body = Body::grounded(feet, build, crouch);
                    (0..30).for_each(|_| {
                        _ = body
                            .step(Intent { velocity: Vector3::zero(), jump: false, crouch }, &scene)
                    });
                    let off = body.feet - feet;
                    off.x.hypot(off.z) < 0.02 && off.y.abs() < 0.05 && body.is_crouched() == crouch
                })
            };
            // At the edge of a step, the page takes its height from the nearest point of its grid.
            let nearby = [[0.0, 0.0], [0.04, 0.04], [-0.04, 0.04], [0.04, -0.04], [-0.04, -0.04]];
            assert!(nearby.into_iter().any(stays), "{address} in {world}");
            assert!(
                world != "w.txt" || (0.0..4.0).contains(&x),
                "{address} is in the vault or the niche"
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_house_looks_as_it_is_rendered_within_a_phones_means() {
    let (folder, options) = (
        Folder::with_shipped_files(),
        "worlds/house.txt --set render.adapt=false --set render.exposure=2",
    );
    assert_eq!(folder.run(&format!("tour {options} --walk -o tour.html")).succeeds().err, "");
    let mut random = fastrand::Rng::with_seed(1);
    let spots = ["9.6,1.45,13", "3.5,1.6,1", "3.7,1.6,-3", "6,1.6,-1.6", "3.6,4.5,0"];
    let poses = spots.map(|at| (at, random.i32(-180..180), random.i32(-25..10)));
    let steps = poses.map(|(at, yaw, pitch)| {
        [format!("at:{at}&yaw={yaw}&pitch={pitch}"), format!("picture:{yaw}")]
    });
    let seen = visit(
        &folder,
        "walk",
        "small",
        &Vec::from_iter(steps.as_flattened().iter().map(|step| &**step)),
    );
    for (at, yaw, pitch) in poses {
        let view = format!(
            "--at {at} --yaw {yaw} --pitch {pitch} --size 480x270 --set render.antialias=true"
        );
        let (page, rendered) = (
            folder.picture(&format!("{yaw}.png")),
            folder.render_lit(&format!("{options} {view}")),
        );
        assert!(difference(&page, &rendered) < 6.0, "{view}: {}", difference(&page, &rendered));
        let blots = page
            .pixels()
            .zip(rendered.pixels())
            .filter(|(own, other)| own[1] < 20 && other[1] > 80);
        assert!(blots.count() < 20, "{view}");
    }
    assert!((1.0..100.0).contains(&seen["drawCalls"].as_f64().unwrap()), "{seen}");
    assert!((1e6..128e6).contains(&seen["textureBytes"].as_f64().unwrap()), "{seen}");
    assert!(folder.bytes("tour.html").len() < 8_000_000);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn an_unlit_world_keeps_its_pixels_and_its_bob() {
    let folder = Folder::with_shipped_files();
    folder.run("tour worlds/classic.txt --walk -o tour.html").succeeds();
    let seen = visit(&folder, "walk", "small", &["picture:page", "bob:0.6"]);
    let rendered =
        folder.render_lit("worlds/classic.txt --size 480x270 --set render.antialias=true");
    assert!(difference(&folder.picture("page.png"), &rendered) < 3.0);
    // A stride of the lesson takes 0.6 s, and the eye rises and dips by 0.05.
    let heights = seen["heights"].as_array().unwrap().iter().filter_map(Value::as_f64);
    let span = heights.clone().reduce(f64::max).unwrap() - heights.reduce(f64::min).unwrap();
    assert_near([span], [0.1], 0.01);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_bare_slab_has_no_list_and_no_edge_to_fall_from() {
    let folder = Folder::with("w.txt", "EYE 1.6\nLIGHTING NONE\nSTART 1 2 1 0\nBOX -2 -9 -2 2 0 2");
    folder.run("tour w.txt --walk --stops 1 -o tour.html").succeeds();
    let seen = visit(&folder, "walk", "small", &["ahead:3"]);
    assert_near(eye_after(&seen, 0), [1.0, 1.6, 1.0], 0.01);
    assert_near(eye_after(&seen, 1), [1.0, 1.6, -2.1], 0.15);
    assert_eq!(seen["list"], json!([]));
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn with_no_webgl_it_shows_each_room_and_says_why() {
    let seen = visit(&maisonette(), "walk", "phone", &["blind:"]);
    assert!(seen["notice"].as_str().unwrap().contains("WebGL 2"), "{seen}");
    assert_eq!(seen["pictures"], 3);
}

#[test]
fn the_page_holds_no_source_text_no_path_and_nothing_that_was_hidden() {
    let room = "// a remark\nEYE 1.6\nSTART 0 0 0 0\nLIGHTING NONE\nBOX -3 -1 -3 3 3 3\nCUT -2 0 -2 2 2.5 2\n";
    let safe = "GROUP strongbox\nTEXTURE secret.png\nBOX -1 0 -1.9 1 1 -1\nEND";
    let folder = Folder::with("private/w.txt", format!("{room}{safe}"));
    folder.paint("private/secret.png", &[[[255, 0, 0]]]);
    let data = |options: &str| {
        folder.run(&format!("tour private/w.txt --walk -o tour.html {options}")).succeeds();
        let page = folder.read("tour.html");
        assert!(
            ["remark", "private", "strongbox", "secret"].iter().all(|word| !page.contains(word))
        );
        let json =
            page.split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next();
        let data: Value = serde_json::from_str(json.unwrap()).unwrap();
        (
            data["geometry"]["indices"]["count"].as_u64().unwrap(),
            data["images"].as_array().unwrap().len(),
        )
    };
    let (whole, without) = (data(""), data("--hide strongbox"));
    assert_eq!((whole.0 - without.0, whole.1 - without.1), (36, 1));
}

#[test]
fn what_cannot_be_walked_in_is_refused_with_advice() {
    let forest = "EYE 1.6\nBOX -9 -1 -9 9 0 9\nOBJECT ball\nSPHERE 0 0 0 1 1 1\nEND\nREPEAT 9000 AS i\nPLACE ball AT i 0 -9\nEND";
    let folder = Folder::with("w.txt", forest);
    folder
        .run("tour w.txt --walk -o t.html")
        .fails_with("2,000,000 triangles")
        .fails_with("without `--walk`");
    folder.run("tour w.txt --walk -o t.mp4").fails_with("this is a film");
    folder.run("tour w.txt --walk -o t.html --view wireframe").fails_with("`--view`");
    assert_eq!(folder.names(""), ["w.txt"]);
}
