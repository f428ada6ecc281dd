//! Real light, against answers that can be worked out by hand.

use crate::support::*;
use image::RgbImage;
use serde_json::json;
use std::f64::consts::PI;

const RAW: &str = "--set render.adapt=false";
const FLOOR: &str = "EYE 1.6\nCOLOR 1 1 1\nBOX -20 0 -20 20 0 20\n";
/// From 3 m up, this shows 2 m of floor in 200 pixels, with +X to the right.
const DOWN: &str = "--at 0,3,0 --pitch -90 --size 200x200 --set camera.fov=36.8699";

fn raw(world: &str, options: &str) -> RgbImage {
    Folder::with("w.txt", world).render_lit(&format!("w.txt {RAW} {options}"))
}

fn light(pixel: [f64; 3]) -> [f64; 3] {
    pixel.map(|level| linear(level / 255.0))
}

fn brightest(picture: &RgbImage) -> u8 {
    picture.iter().copied().max().unwrap()
}

fn quad(corners: [[f64; 3]; 4]) -> String {
    corners.map(|[x, y, z]| format!("{x} {y} {z}\n")).concat()
}

#[test]
fn a_shadows_edge_is_where_geometry_puts_it() {
    // Both throw the edge of a roof that is 4 m up to x = 0.4.
    for (source, lit) in [
        ("SUN 0.6 -1 0  0.7 0.7 0.7", 0.7 / 1.36f64.sqrt()),
        ("LIGHT -4.4 8 0  0.7 0.7 0.7", 0.7 * 8.0 / 5.2f64.hypot(8.0)),
    ] {
        let picture = raw(&format!("{FLOOR}{source}\nCOLOR 0 0 0\nBOX -9 4 -9 -2 4 9"), DOWN);
        for y in [20, 100, 180] {
            let edge = (0..200).position(|x| light(pixel(&picture, x, y))[0] > lit / 2.0).unwrap();
            assert_near([edge as f64 / 100.0 - 1.0], [0.4], 0.02);
            assert_eq!(pixel(&picture, 134, y), [0.0; 3], "{source}");
        }
        assert_near(pixel(&picture, 180, 100), [level(lit); 3], 1.5);
    }
}

#[test]
fn the_light_under_a_glowing_square_is_its_form_factor() {
    for (half, height, glow) in [(0.5, 2.0, 8.0), (0.05, 2.5, 900.0), (3.0, 2.0, 0.6f64)] {
        let square = format!(
            "COLOR 0 0 0\nGLOW {glow} {glow} {glow}\nBOX -{half} {height} -{half} {half} {height} {half}"
        );
        let slant = half / f64::hypot(half, height);
        let wanted = glow * 4.0 / PI * slant * slant.atan();
        let picture = raw(&format!("{FLOOR}{square}"), "--at 0,1.5,0 --pitch -90");
        assert_near(centre(&picture), [level(wanted); 3], 3.0);
    }
}

#[test]
fn a_closed_room_that_glows_evenly_sums_all_its_bounces() {
    // Bounces take white as 0.8, and the eye sees it as it is.
    for (color, albedo, bounce) in [(0.735357, 0.5, 0.5), (1.0, 1.0, 0.8)] {
        let room = format!(
            "EYE 1.6\nCOLOR {color} {color} {color}\nGLOW 0.1 0.1 0.1\nBOX -2 0 -3 2 2.5 3"
        );
        let wanted = level(0.1 + albedo * 0.1 / (1.0 - bounce));
        let picture = raw(&room, "--at 1,1.5,2 --yaw 30 --size 96x64");
        let worst =
            picture.iter().map(|&found| (f64::from(found) - wanted).abs()).fold(0.0, f64::max);
        assert!(worst < 6.0, "{worst}");
        assert!(
            difference(&picture, &RgbImage::from_pixel(96, 64, [wanted.round() as u8; 3].into()))
                < 2.0
        );
    }
}

#[test]
fn sky_and_ambient_follow_the_formula() {
    let look_down = "--at 0,1,0 --pitch -90";
    assert_near(
        light(centre(&raw(&format!("{FLOOR}SKY 0.2 0.4 0.6"), look_down))),
        [0.2, 0.4, 0.6],
        0.01,
    );
    assert_near(
        light(centre(&raw(&format!("{FLOOR}SKY 0.2 0.4 0.6"), "--pitch 40"))),
        [0.2, 0.4, 0.6],
        0.01,
    );
    assert_eq!(
        centre(&raw(&format!("{FLOOR}SKY 1 1 1\nBACKGROUND 1 0 0"), "--pitch 40")),
        [255.0, 0.0, 0.0]
    );
    let doubled = raw(
        &format!("{FLOOR}AMBIENT 0.3 0.3 0.3"),
        &format!("{look_down} --set render.exposure=1"),
    );
    assert_near(light(centre(&doubled)), [0.6; 3], 0.01);
    let under_table = raw(
        &format!("{FLOOR}AMBIENT 0.6 0.6 0.6\nBOX -1 0.5 -1 1 0.5 1"),
        "--at 0,0.4,0 --pitch -90",
    );
    assert!((0.25..0.45).contains(&light(centre(&under_table))[0]));
}

#[test]
fn a_sealed_room_beside_a_lit_one_stays_black() {
    let mut random = fastrand::Rng::with_seed(13);
    for case in 0..8 {
        let half = [0.05, 0.0][case % 2];
        let [yaw, pitch] =
            if case < 2 { [0.0; 2] } else { [360.0 * random.f64(), 40.0 * random.f64()] };
        // One floor, ceiling and pair of walls run past the partition.
        let rooms = format!(
            "EYE 1.6\nCOLOR 0.9 0.9 0.9\nSKY 3 3 3\nSUN 1 -1 0.3  9 9 9\nOBJECT rooms\nBOX -4 -1.3 -2 2 1.3 2\n\
             BOX {} -1.3 -2 {} 1.3 2\nLIGHT -1.4 0 0  5 5 5\nEND\nPLACE rooms TURN {yaw} {pitch}",
            -1.0 - half,
            -1.0 + half
        );
        let picture = raw(
            &rooms,
            &format!("--at 0,0,0 --yaw {} --size 160x120 --set camera.fov=130", yaw + 90.0),
        );
        assert!(brightest(&picture) <= 1, "{rooms}\n{}", brightest(&picture));
    }
}

#[test]
fn a_wall_of_many_triangles_is_lit_like_a_wall_of_two() {
    let world = |cells: u32| {
        let mut random = fastrand::Rng::with_seed(5);
        let at = |x: u32, y: u32| {
            [
                6.0 * f64::from(x) / f64::from(cells) - 3.0,
                3.0 * f64::from(y) / f64::from(cells),
                -2.0,
            ]
        };
        let cell = |index: u32| {
            let (x, y) = (index % cells, index / cells);
            let mut corners = [at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)];
            corners[..if random.bool() { 4 } else { 0 }].reverse();
            quad(corners)
        };
        let wall: String = (0..cells * cells).map(cell).collect();
        format!(
            "{FLOOR}SKY 0.2 0.2 0.2\nLIGHT 1 2 -0.5  0.5 0.5 0.5  6\nCOLUMNS x y z\nQUADS\n{wall}"
        )
    };
    let [plain, divided] = [1, 37].map(|cells| raw(&world(cells), "--at 0,1.5,0 --size 240x120"));
    assert!(difference(&plain, &divided) < 1.5);
    for (x, y) in (1..239).flat_map(|x| (1..119).map(move |y| (x, y))) {
        let level = |x, y| pixel(&divided, x, y)[0];
        let bend = (level(x - 1, y) + level(x + 1, y) + level(x, y - 1) + level(x, y + 1)) / 4.0
            - level(x, y);
        assert!(bend.abs() <= 1.0, "a seam of {bend} at {x}, {y}");
    }
}

#[test]
fn light_passes_glass_and_holes_and_a_lamps_shade() {
    let under = |roof: &str| {
        let folder = Folder::with(
            "w.txt",
            format!("{FLOOR}SUN 0 -1 0  0.8 0.8 0.8\n{roof}\nBOX -1 4 -1 1 4 1"),
        );
        image::RgbaImage::from_fn(64, 64, |x, _| [0, 0, 0, if x < 32 { 0 } else { 255 }].into())
            .save(folder.path("half.png"))
            .unwrap();
        let picture = folder.render_lit(&format!("w.txt {RAW} {DOWN}"));
        [50, 150].map(|x| light(pixel(&picture, x, 100)))
    };
    let [red, green, _] = under("COLOR 1 0 0 0.5")[0];
    assert!(red > 0.5 && (0.2..0.45).contains(&green), "{red} {green}");
    let mut sides = under("TEXTURE half.png FIT").map(|light| light[0]);
    sides.sort_by(f64::total_cmp);
    assert_near(sides, [0.0, 0.8], 0.01);

    let lamp = |radius: f64| {
        format!(
            "{FLOOR}LIGHT 0 2 0  0.5 0.5 0.5\nSPHERE -{radius} {} -{radius} {radius} {} {radius}",
            2.0 - radius,
            2.0 + radius
        )
    };
    assert_near(light(centre(&raw(&lamp(0.2), "--at 0,0.5,0 --pitch -90"))), [0.5; 3], 0.01);
    assert_eq!(centre(&raw(&lamp(0.2), "--at 0,2,2")), [255.0; 3]);
    // Written out, the floor and the shade are one mesh of loose triangles.
    let folder = Folder::with("w.txt", format!("{}\nBOX 1 0 -9 1 9 9", lamp(0.2)));
    for copy in ["copy.txt", "copy.glb"] {
        folder.run(&format!("convert w.txt {copy}")).succeeds();
        let floor_at = |x: i32| {
            light(centre(&folder.render_lit(&format!("{copy} {RAW} --at {x},0.5,0 --pitch -90"))))
                [0]
        };
        assert!(floor_at(0) > 0.49 && floor_at(2) < 0.01, "{copy}");
    }
    assert_eq!(centre(&raw(&lamp(1.2), "--at 0,0.5,0 --pitch -90")), [0.0; 3]);
}

/// A sealed room whose doorway, at z = -2, holds a door with a pane of this opacity above y = 1.
fn room_with_a_door(pane_opacity: f64) -> Folder {
    let mut blocks = vec![
        [-2.0, -0.2, -2.0, 2.0, 0.0, 2.0],
        [-2.0, 2.6, -2.0, 2.0, 2.8, 2.0],
        [-2.0, 0.0, 1.8, 2.0, 2.6, 2.0],
        [-2.0, 0.0, -1.8, -1.8, 2.6, 1.8],
        [1.8, 0.0, -1.8, 2.0, 2.6, 1.8],
    ];
    blocks.extend(crate::fit::pierced([-2.0, 0.0, -2.0, 2.0, 2.6, -1.8], 0, [-0.5, 1.0, 0.0, 2.0]));
    let walls = crate::start::boxes(&blocks);
    let panel = crate::start::boxes(&[[-0.5, 0.0, -2.0, 0.5, 1.0, -1.95]]).replace("box0", "door");
    let pane = "usemtl pane\nv -0.5 1 -2\nv 0.5 1 -2\nv 0.5 2 -2\nv -0.5 2 -2\nf -4 -3 -2 -1\n";
    let folder = Folder::with("m.obj", format!("mtllib m.mtl\nusemtl wall\n{walls}{panel}{pane}"));
    folder.write("m.mtl", format!("newmtl wall\nKd 0.5 0.5 0.5\nnewmtl pane\nd {pane_opacity}\n"));
    assert_eq!(folder.scene("m.obj").doors().all.len(), 1);
    folder
}

#[test]
fn a_models_door_keeps_the_sun_out_and_its_glass_lets_it_in() {
    // At 45°, the panel's shadow ends 1 m into the room, and the pane's 2 m.
    let floor = |folder: &Folder, options: &str| {
        [-1.4, -0.5].map(|z| {
            let view = format!("m.obj {RAW} --sun 0,45 --at 0,0.5,{z} --pitch -90 {options}");
            light(centre(&folder.render_lit(&view)))[1]
        })
    };
    let (solid, glazed) = (room_with_a_door(1.0), room_with_a_door(0.1));
    let ([shut, open], [behind_panel, behind_pane]) =
        (["", "--hide door"].map(|options| floor(&solid, options)), floor(&glazed, ""));
    assert!(shut == [0.0; 2] && open.iter().all(|&light| light > 0.3), "{shut:?} {open:?}");
    assert!(behind_panel < 0.1 * open[0], "{behind_panel} {open:?}");
    assert_near([behind_pane / open[1]], [0.9], 0.1);
}

#[test]
fn the_eye_does_not_adapt_to_what_a_shut_door_hides() {
    let seen = |sun: &str| {
        let view = format!("m.obj --at 0,1,0 --set camera.fov=30 --sun {sun}");
        centre(&room_with_a_door(1.0).render_lit(&view))
    };
    assert!(seen("0,80")[1] > 80.0 && seen("0,80") == seen("180,30"), "{:?}", seen("0,80"));
}

#[test]
fn the_floor_under_a_fading_door_takes_the_light_beside_it() {
    let door =
        crate::start::boxes(&[[-0.45, -0.01, -0.46, 0.45, 2.0, -0.4]]).replace("box0", "door");
    let folder =
        Folder::with("m.obj", crate::start::boxes(&[[-5.0, -1.0, -5.0, 5.0, 0.0, 5.0]]) + &door);
    // The middle of the picture is under the door, and 25 pixels above it is the door's shadow.
    let view = "--at 0,1.6,0 --pitch -75 --sun 180,60 --size 300x300 --set render.exposure=-2";
    let picture = folder.render_lit(&format!("m.obj {RAW} {view}"));
    let darkest = (140..160).map(|y| pixel(&picture, 150, y)[1]).fold(255.0, f64::min);
    let in_shadow = pixel(&picture, 150, 125)[1];
    assert!(darkest > 0.85 * in_shadow, "{darkest} {in_shadow}");
}

#[test]
fn every_light_counts() {
    let lamps: String = (0..200)
        .map(|at| format!("LIGHT {} 50 0  0.003 0.003 0.003\n", f64::from(at) / 100.0))
        .collect();
    assert_near(
        light(centre(&raw(&format!("{FLOOR}{lamps}"), "--at 0,1,0 --pitch -90"))),
        [0.6; 3],
        0.01,
    );
}

#[test]
fn what_moves_takes_the_light_around_it_and_what_is_hidden_casts_no_shadow() {
    let spinner = "EYE 1.6\nCOLOR 1 1 1\nOBJECT cube\nBOX -0.2 -0.2 -0.2 0.2 0.2 0.2\nEND\nPLACE cube SPIN 20\nSUN 0 0 -1\nCOLOR 0 0 0\n";
    let in_room = |glow: &str| {
        light(centre(&raw(&format!("{spinner}GLOW {glow}\nBOX -2 -2 -2 2 2 2"), "--at 0,0,1")))
    };
    assert_eq!(in_room("0 0 0"), [0.0; 3]);
    assert_near(in_room("0.5 0.1 0"), [0.5, 0.1, 0.0], 0.03);

    let roofed = format!(
        "{FLOOR}SUN 0 -1 0  0.5 0.5 0.5\nOBJECT roof\nCOLOR 0 0 0\nBOX -9 4 -9 9 4 9\nEND\nPLACE roof"
    );
    assert_eq!(centre(&raw(&roofed, DOWN)), [0.0; 3]);
    assert_near(light(centre(&raw(&roofed, &format!("{DOWN} --hide roof")))), [0.5; 3], 0.01);
}

#[test]
fn the_eye_adapts_to_dim_bright_and_sealed_rooms() {
    for light in ["0.03 0.03 0.03", "1 1 1", "30 30 30", "0 0 0"] {
        let room = format!("EYE 1.6\nCOLOR 0.8 0.5 0.3\nLIGHT 1 2 0  {light}\nBOX -2 0 -3 2 2.5 3");
        let [red, green, blue] =
            centre(&Folder::with("w.txt", room).render_lit("w.txt --at 0,1.5,2"));
        assert!(
            (110.0..250.0).contains(&red) && red > green + 20.0 && green > blue + 20.0,
            "{light}: {red} {green} {blue}"
        );
    }
}

#[test]
fn a_model_stands_in_daylight_and_the_sun_can_be_moved() {
    let folder = Folder::with("post.obj", crate::start::boxes(&[[-0.2, 0.0, -0.2, 0.2, 1.0, 0.2]]));
    let [red, _, blue] = centre(&folder.render_lit("post.obj --at 0,1,5 --pitch 30"));
    assert!(blue > red + 30.0 && red > 60.0);
    // At a yaw of 90 the sun is toward -X, and at 45° the shadow is as long as the post.
    let ground = |sun: &str| {
        let picture = folder.render_lit(&format!("post.obj {DOWN} --sun {sun}"));
        [20, 180].map(|x| pixel(&picture, x, 100)[1])
    };
    let ([west, east], [_, noon]) = (ground("90,45"), ground("90,80"));
    assert!(west > east + 25.0 && noon > east + 25.0, "{west} {east} {noon}");
    assert_eq!(
        centre(&folder.render_lit("post.obj --at 0,1,5 --pitch 30 --light simple")),
        [0.0; 3]
    );

    folder
        .write("s.walk", "sun_earlier\nsun_earlier\n0")
        .run("replay post.obj s.walk -o f --sun 60,45 --size 65x65 --set render.antialias=false")
        .succeeds();
    let last = folder.names("f").pop().unwrap();
    assert!(
        difference(
            &folder.picture(&format!("f/{last}")),
            &folder.render_lit("post.obj --sun 90,45")
        ) < 1.0
    );
}

#[test]
fn each_kind_of_world_gets_its_kind_of_light() {
    let bumpy = |index: u32| {
        format!(
            "{} {} {} {} 90 60\n",
            index % 60,
            f64::from(index * 7 % 11) / 30.0,
            index / 60,
            index % 200
        )
    };
    let cell = |index: u32| {
        format!(
            "4 {0} {1} {2} {3}\n",
            index + index / 59,
            index + index / 59 + 60,
            index + index / 59 + 61,
            index + index / 59 + 1
        )
    };
    let scan = format!(
        "ply\nformat ascii 1.0\nelement vertex 3600\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\n\
         property uchar green\nproperty uchar blue\nelement face 3481\nproperty list uchar int vertex_indices\nend_header\n{}{}",
        (0..3600).map(bumpy).collect::<String>(),
        (0..3481).map(cell).collect::<String>()
    );
    let block = "COLOR 0.5 0.6 0.7\nBOX -2 -1 -4 2 0 2\nBOX -1 0 -3 0 1 -2\n";
    for (name, text, kind) in [
        ("w.txt", block.to_owned(), "none"),
        ("w.txt", format!("{block}SUN 1 -1 -1"), "real"),
        ("w.txt", format!("GLOW 0.1 0 0\n{block}"), "real"),
        ("w.txt", format!("{block}SUN 1 -1 -1\nLIGHTING SIMPLE"), "simple"),
        ("w.txt", format!("{block}DAYLIGHT 10 20\nlighting none"), "none"),
        ("m.obj", crate::start::boxes(&[[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]), "real"),
        ("scan.ply", scan, "none"),
    ] {
        let folder = Folder::with(name, &text);
        let [usual, same, other] = ["auto", kind, if kind == "real" { "simple" } else { "real" }]
            .map(|kind| folder.render_lit(&format!("{name} --set render.light={kind}")));
        assert!(usual == same && usual != other, "{name} is not {kind}");
    }
}

#[test]
fn the_statements_are_checked_kept_by_convert_and_no_trouble_as_headings() {
    let world = "EYE 1.6\nDAYLIGHT 30 40\nSKY 0.5 0.6 0.9\nCOLOR 0.8 0.7 0.5\nBOX -3 -1 -5 3 0 3\nFINISH 0.3 1\nSPHERE -1 0 -3 0 1 -2\nFINISH 1\nGLOW 3 1 0\nBOX 1 0.01 -3 2 1 -2\n";
    let folder = Folder::with("w.txt", world);
    for copy in ["copy.glb", "copy.txt"] {
        assert_eq!(folder.run(&format!("convert w.txt {copy}")).succeeds().err, "");
        assert!(difference(&folder.render_lit(copy), &folder.render_lit("w.txt")) < 1.0, "{copy}");
    }
    for line in [
        "FINISH 0.5 -1",
        "GLOW 1 1",
        "SKY -1 0 0",
        "DAYLIGHT 0 100",
        "GLOW OFF",
        "LIGHTING REEL",
        "GLWO 1 1 1",
        "LIGHTNG REAL",
    ] {
        folder
            .write("bad.txt", format!("{world}{line}"))
            .run("check bad.txt")
            .fails_with("bad.txt:11");
    }
    for heading in [
        "SKY",
        "Sky 2",
        "FINISH LINE",
        "FINISH 2",
        "DAYLIGHT 10",
        "LIGHTING",
        "Glow worms",
        "SKYLIGHT",
    ] {
        let report =
            folder.write("old.txt", format!("{heading}\nBOX 0 0 0 1 1 1")).check("old.txt");
        assert_eq!(problems(&report), ["warning unknown-statement 1"], "{heading}");
    }
}

#[test]
fn a_finish_makes_a_highlight_and_a_metal_is_never_black() {
    let floor = |finish: &str| {
        format!("EYE 1.6\nSUN 0 -1 1  0.2 0.2 0.2\nCOLOR 0.5 0.5 0.5\n{finish}\nBOX -9 0 -9 9 0 9")
    };
    let seen = |finish: &str, yaw: u32| {
        light(centre(&raw(&floor(finish), &format!("--at 0,1,0 --pitch -45 --yaw {yaw}"))))[0]
    };
    let matte = 0.2 * linear(0.5) * 0.5f64.sqrt();
    assert_near([seen("", 0), seen("", 180)], [matte; 2], 0.002);
    // At the mirror angle, glTF's term is F / (4 α² cos), with α the square of the roughness.
    let peak = 0.2 * 0.042 / (4.0 * 0.3f64.powi(4) * 0.5f64.sqrt());
    assert_near([seen("FINISH 0.3", 0)], [0.96 * matte + peak], 0.1 * peak);
    assert!((0.1 * matte..matte).contains(&seen("FINISH 0.3 1", 180)));
}

#[test]
fn normal_occlusion_and_finish_maps_are_drawn() {
    let folder = Folder::with(
        "w.txt",
        "TEXTURE map.png\nQUADS\n-1 -1 -1 0 0\n1 -1 -1 1 0\n1 1 -1 1 1\n-1 1 -1 0 1\nEYE 1.6",
    );
    folder.paint("map.png", &[[[255; 3]]]).run("convert w.txt w.glb").succeeds();
    let glb = folder.bytes("w.glb");
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut model: serde_json::Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
    (model["buffers"][0]["uri"], model["images"]) = ("w.bin".into(), json!([{"uri": "map.png"}]));
    folder.write("w.bin", &glb[28 + length..]);
    let seen = |light: &str, material: serde_json::Value, texel: [u8; 3]| {
        let mut model = model.clone();
        model["materials"][0] = material;
        folder.paint("map.png", &[[texel]]).write("m.gltf", model.to_string());
        self::light(centre(
            &folder
                .write("in.txt", format!("{light}\nPLACE m.gltf"))
                .render_lit(&format!("in.txt --at 0,0,0 {RAW}")),
        ))[0]
    };
    let with =
        |map: &str| json!({"pbrMetallicRoughness": {"metallicFactor": 0}, map: {"index": 0}});
    // These tilt the normal 45° toward the image's right, and toward its top.
    for (texel, sun) in [([218, 128, 218], "-1 0 -1"), ([128, 218, 218], "0 -1 -1")] {
        assert_near(
            [seen(&format!("SUN {sun}  0.5 0.5 0.5"), with("normalTexture"), texel)],
            [0.5],
            0.02,
        );
    }
    assert_near([seen("SKY 0.8 0.8 0.8", with("occlusionTexture"), [64, 0, 0])], [0.2], 0.01);
    // It dims the sky's 0.4 to a quarter, and leaves the lamp's 0.5 alone.
    let lamp = "SKY 0.4 0.4 0.4\nLIGHT 0 0 9  0.5 0.5 0.5";
    assert_near([seen(lamp, with("occlusionTexture"), [64, 0, 0])], [0.6], 0.02);
    let mapped = json!({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}});
    let [smooth, rough] =
        [60, 255].map(|green| seen("SUN 0 0 -1  0.1 0.1 0.1", mapped.clone(), [0, green, 255]));
    assert!(smooth > 5.0 * rough, "{smooth} {rough}");
}

#[test]
fn a_picture_is_the_same_on_any_number_of_cores_and_without_culling() {
    let folder = Folder::with_shipped_files();
    let usual = folder.render_lit("worlds/loft.txt --size 160x90");
    assert_eq!(
        usual,
        folder.render_lit("worlds/loft.txt --size 160x90 --set render.culling=false")
    );
    let mut command = folder
        .command("render worlds/loft.txt -o one.png --size 160x90 --set render.antialias=false");
    assert!(command.env("RAYON_NUM_THREADS", "1").status().unwrap().success());
    assert_eq!(usual, folder.picture("one.png"));
}

#[test]
fn light_holds_at_any_scale_and_in_map_coordinates() {
    let picture = |scale: f64, far: f64| {
        let world = format!(
            "EYE {}\nSUN 1 -1 -0.5\nSKY 0.3 0.3 0.3\nCOLOR 0.8 0.8 0.8\nOBJECT yard\nBOX -4 -1 -6 4 0 2\nBOX -1 0 -4 0 1 -3\nEND\nPLACE yard SCALE {scale} AT {far} 0 {far}",
            1.6 * scale
        );
        raw(&world, &format!("--at {far},{},{far} --pitch -20", 1.6 * scale))
    };
    for (scale, far) in [(0.001, 0.0), (1000.0, 0.0), (1.0, 5_400_000.0)] {
        assert!(difference(&picture(1.0, 0.0), &picture(scale, far)) < 1.5, "{scale} {far}");
    }
}

#[test]
fn odd_worlds_and_views_settle() {
    let room = "COLOR 1 1 1\nBOX -2 -1 -2 2 2 2\n";
    for (world, options) in [
        (format!("GLOW 1e9 1e9 1e9\nFINISH 0 1\n{room}LIGHT 0 0 0 1e9 1e9 1e9\nSKY 1e9 0 0"), ""),
        (format!("{room}LIGHT 2 2 2 1 1 1 1e-9\nAMBIENT 0 0 0"), "--at 2,2,2"),
        (format!("DAYLIGHT 0 90\n{room}"), "--at 1e9,1e9,-1e9 --pitch -35 --yaw 135"),
        (format!("DAYLIGHT 0 0\n{room}"), "--set camera.fov=179 --size 1x400"),
        (format!("DAYLIGHT\n{room}"), "--set camera.fov=1 --size 400x1"),
        ("DAYLIGHT\n1 1 1 0 0\n1 1 1 0 0\n1 1 1 0 0".into(), ""),
        ("DAYLIGHT\nLINES\n0 0 0 0 0\n1 1 1 0 0".into(), ""),
        ("DAYLIGHT\nEYE 0.001\nBOX -1e9 -1 -1e9 1e9 0 1e9".into(), "--pitch -20"),
        ("DAYLIGHT\nEYE 100000\nSPHERE 0 0 0 1e-6 1e-6 1e-6".into(), "--mode orbit"),
    ] {
        let folder = Folder::with("w.txt", &world);
        let [once, again] = [(); 2].map(|()| folder.render_lit(&format!("w.txt {options}")));
        assert!(once == again, "{world}");
    }
}
