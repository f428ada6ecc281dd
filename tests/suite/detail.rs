//! What is far off is drawn with far fewer primitives, and looks the same.

use crate::support::*;
use image::RgbImage;
use std::collections::BTreeMap;
use std::fmt::Write;

const SIZE: &str = "--size 320x180 --mode fly --set render.antialias=false";
/// No surface in these worlds comes near it.
const BACKGROUND: &str = "BACKGROUND 1 0 1\n";

fn is_background(picture: &RgbImage, x: u32, y: u32) -> bool {
    picture[(x, y)].0 == [255, 0, 255]
}

fn height(x: f64, z: f64) -> f64 {
    (x / 5.0).sin() + 0.4 * (0.7 * x + z).sin() + 0.05 * (3.0 * z - x).sin()
}

/// Hills 40 units wide in 180,000 triangles, or their vertices alone.
fn hills(has_faces: bool) -> Folder {
    const SIDE: u32 = 301;
    let mut text = String::new();
    for index in 0..SIDE * SIDE {
        let [x, z] = [index % SIDE, index / SIDE].map(|at| f64::from(at) * 40.0 / 300.0 - 20.0);
        let y = height(x, z);
        writeln!(text, "v {x:.4} {y:.4} {z:.4} 0.3 {:.3} 0.2", 0.6 + y / 5.0).unwrap();
    }
    for at in (1..SIDE * (SIDE - 1)).filter(|at| has_faces && at % SIDE != 0) {
        writeln!(text, "f {at} {} {} {}", at + SIDE, at + SIDE + 1, at + 1).unwrap();
    }
    let folder = Folder::with("hills.obj", text);
    folder.write("w.txt", format!("{BACKGROUND}PLACE hills.obj"));
    folder
}

fn frames(folder: &Folder, script: &str, options: &str) -> Vec<RgbImage> {
    let command = format!("replay w.txt tour.walk -o frames {SIZE} {options}");
    folder.write("tour.walk", script).run(&command).succeeds();
    folder.names("frames").iter().map(|name| folder.picture(&format!("frames/{name}"))).collect()
}

/// Each frame as it usually is, and in full.
fn both_ways(folder: &Folder, script: &str, options: &str) -> Vec<(RgbImage, RgbImage)> {
    let full = frames(folder, script, &format!("{options} --set render.detail=0"));
    let pairs: Vec<_> = frames(folder, script, options).into_iter().zip(full).collect();
    assert!(pairs.iter().any(|(usual, full)| usual != full), "nothing was made coarser");
    pairs
}

fn over_the_hills() -> String {
    let pose = |(x, z, yaw)| format!("pose {x} {} {z} {yaw} -10\n", height(x, z) + 3.0);
    [(0.0, 0.0, 20), (-15.0, 15.0, -45), (17.0, 17.0, 45), (3.0, -18.0, 170)].map(pose).concat()
}

/// Whether the picture has background at a pixel or beside it.
fn is_near_background(picture: &RgbImage, x: u32, y: u32) -> bool {
    let around = |at: u32, end: u32| at.saturating_sub(1)..(at + 2).min(end);
    around(x, picture.width())
        .any(|x| around(y, picture.height()).any(|y| is_background(picture, x, y)))
}

fn assert_same_outline(pairs: Vec<(RgbImage, RgbImage)>) {
    for (usual, full) in pairs {
        assert!(difference(&usual, &full) <= 2.5, "{}", difference(&usual, &full));
        for (one, other) in [(&usual, &full), (&full, &usual)] {
            for (x, y, _) in one.enumerate_pixels().filter(|&(x, y, _)| is_background(one, x, y)) {
                assert!(is_near_background(other, x, y), "at {x}, {y}");
            }
        }
    }
}

#[test]
fn far_hills_keep_their_colour_and_skyline_and_have_no_cracks() {
    assert_same_outline(both_ways(&hills(true), &over_the_hills(), "--light simple"));
}

#[test]
fn a_fin_with_no_thickness_stays_standing() {
    let folder = hills(true);
    let mut text = folder.read("hills.obj");
    for at in (700..90_000).step_by(1777) {
        let [x, z] = [(at - 1) % 301, (at - 1) / 301].map(|at| f64::from(at) * 40.0 / 300.0 - 20.0);
        let top = height(x, z) + 4.0;
        writeln!(text, "v {x} {top} {z} 0 0.6 0\nv {} {top} {z} 0 0.6 0", x + 1.0).unwrap();
        writeln!(text, "f {at} {next} -1 -2\nf -1 {next} {at} -2", next = at + 1).unwrap();
    }
    folder.write("hills.obj", text);
    assert_same_outline(both_ways(&folder, "pose 0 2 45 0 0", "--light simple"));
}

#[test]
fn frames_are_the_same_every_time_and_without_culling() {
    let (folder, script) = (hills(true), over_the_hills());
    let first = frames(&folder, &script, "--light simple");
    assert!(first == frames(&folder, &script, "--light simple"));
    assert!(first == frames(&folder, &script, "--light simple --set render.culling=false"));
    // A frame depends on its pose, and not on what was seen before.
    let last = script.lines().last().unwrap();
    assert!(first.last() == frames(&folder, last, "--light simple").last());
}

#[test]
fn a_draft_has_few_triangles_and_stands_in_from_the_first_frame() {
    let folder = Folder::with("far.walk", "pose 0 30 90 0 -20");
    // No two triangles share a vertex, as in an STL file.
    let mut text = String::new();
    for cell in 0..400 * 400 {
        for [across, along] in [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]] {
            let [x, z] =
                [cell % 400 + across, cell / 400 + along].map(|at| f64::from(at) / 10.0 - 20.0);
            writeln!(text, "v {x:.1} {:.3} {z:.1}", height(x, z)).unwrap();
        }
        text += "f -6 -5 -4\nf -3 -2 -1\n";
    }
    folder.write("hills.obj", text).write("w.txt", "PLACE hills.obj");
    let figures = folder.json(&format!("bench w.txt far.walk {SIZE}"));
    let [all, drawn] = ["triangles", "triangles_drawn"].map(|name| figures[name].as_u64().unwrap());
    assert!(all > 300_000 && (1..all / 10).contains(&drawn), "{drawn} of {all}");
}

#[test]
fn a_picture_has_everything_and_the_body_meets_the_real_ground() {
    let folder = hills(true);
    let full = frames(&folder, "pose 0 3 19 0 -10", "--light simple --set render.detail=0");
    let options = format!("w.txt {SIZE} --at 0,3,19 --yaw 0 --pitch -10 --set render.detail=16");
    assert!(Some(&folder.render(&options)) == full.last());
    let end = folder.end("w.txt", "pose 4 9 -6 0 -90", "--mode fly --set render.detail=16");
    assert_near([end.looking_at["distance"].as_f64().unwrap()], [9.0 - height(4.0, -6.0)], 1e-3);
}

#[test]
fn coarser_levels_arrive_while_frames_are_drawn() {
    let folder = hills(true);
    let drawn = |frames: usize, detail: u32| {
        folder.write("far.walk", "pose 0 30 90 0 -20\n".repeat(frames));
        let command = format!("bench w.txt far.walk --json {SIZE} --set render.detail={detail}");
        let figures: serde_json::Value =
            serde_json::from_str(&folder.run(&command).succeeds().out).unwrap();
        figures["triangles_drawn"].as_f64().unwrap()
    };
    let (full, mut frames) = (drawn(1, 0), 50);
    assert!(full > 150_000.0);
    eventually("a tenth of the triangles are drawn", || {
        frames *= 2;
        drawn(frames, 1) < full / 10.0
    });
}

#[test]
fn a_thinned_cloud_still_covers_what_it_did() {
    let covered = |picture: &RgbImage| {
        picture.enumerate_pixels().filter(|&(x, y, _)| !is_background(picture, x, y)).count() as f64
    };
    let script = "pose 0 60 60 0 -45\npose 0 120 0 0 -90";
    for (usual, full) in both_ways(&hills(false), script, "") {
        assert!(difference(&usual, &full) <= 2.5, "{}", difference(&usual, &full));
        assert_near([covered(&usual) / covered(&full)], [1.0], 0.05);
    }
}

#[test]
fn far_trees_keep_their_leaves_and_far_glass_its_tint() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut leaves = String::from("COLOR .1 .6 .1\n");
    for _ in 0..2000 {
        let middle = [(); 3].map(|()| 2.0 * random.f64());
        for _ in 0..3 {
            let [x, y, z] = middle.map(|at| at + 0.15 * random.f64());
            writeln!(leaves, "{x:.3} {y:.3} {z:.3} 0 0").unwrap();
        }
    }
    for copy in [&leaves, "COLOR .2 .9 .9 .3\nSPHERE 0 0 0 2 2 2\n"] {
        let rows = "REPEAT 12 AS i\nREPEAT 12 AS k\nPLACE copy AT i*3-18 0 -k*3\nEND\nEND";
        let folder = Folder::with("w.txt", format!("{BACKGROUND}OBJECT copy\n{copy}END\n{rows}"));
        let green = |picture: &RgbImage| picture.pixels().map(|at| f64::from(at[1])).sum::<f64>();
        for (usual, full) in both_ways(&folder, "pose 0 25 30 0 -28", "") {
            assert_near([green(&usual) / green(&full)], [1.0], 0.2);
            // One leaf stands for several, so only patches of pixels can agree.
            let [usual, full] = [usual, full].map(|all| image::imageops::thumbnail(&all, 40, 22));
            assert!(difference(&usual, &full) <= 2.5, "{}", difference(&usual, &full));
        }
    }
}

/// Rows of bushes, turned every way and some mirrored. All the leaves of one face about the same way, so it is bright
/// or dark as a whole. Its top and its bottom differ in colour.
fn bushes(light: &str) -> Folder {
    let (mut random, mut leaves) = (fastrand::Rng::with_seed(5), String::new());
    for leaf in 0..1500 {
        let is_top = leaf < 750;
        leaves += if is_top { "COLOR .9 .5 .1\n" } else { "COLOR .2 .9 .2\n" };
        let [x, y, z] = [2.0 * random.f64(), random.f64() + f64::from(is_top), 2.0 * random.f64()];
        writeln!(
            leaves,
            "{x} {y} {z} 0 0\n{} {y} {} 0 0\n{} {} {z} 0 0",
            x + 0.05,
            z + 0.2,
            x + 0.25 * random.f64(),
            y + 0.2
        )
        .unwrap();
    }
    let rows = "REPEAT 10 AS i\nREPEAT 8 AS k\nPLACE bush AT i*5-23 0 -k*5 TURN i*70+k*40 SCALE 1-2*(k%2) 1 1\nEND\nEND";
    Folder::with("w.txt", format!("{BACKGROUND}{light}\nOBJECT bush\n{leaves}END\n{rows}"))
}

/// The mean colour of the leaves in each square of 4 pixels that they half fill.
fn leaf_colors(picture: &RgbImage) -> BTreeMap<[u32; 2], glam::Vec3> {
    let mut squares = BTreeMap::<_, Vec<glam::Vec3>>::new();
    for (x, y, pixel) in picture.enumerate_pixels().filter(|it| !is_background(picture, it.0, it.1))
    {
        squares.entry([x / 4, y / 4]).or_default().push(pixel.0.map(f32::from).into());
    }
    squares.retain(|_, colors| colors.len() >= 8);
    let mean = |colors: &[glam::Vec3]| colors.iter().sum::<glam::Vec3>() / colors.len() as f32;
    squares.iter().map(|(&square, colors)| (square, mean(colors))).collect()
}

#[test]
fn an_impostor_has_the_colours_and_the_shading_of_its_copy() {
    let folder = bushes("SUN 1 -0.5 -0.3 1 1 1");
    for (usual, full) in both_ways(
        &folder,
        "pose 0 14 14 0 -25\npose 0 40 -17 0 -90\npose 38 1 -17 90 0",
        "--light simple",
    ) {
        let [usual, full] = [usual, full].map(|picture| leaf_colors(&picture));
        let both = usual.iter().filter_map(|(square, own)| Some(own.distance(*full.get(square)?)));
        let errors = Vec::from_iter(both);
        assert!(
            errors.len() * 10 >= 9 * usual.len().max(full.len()),
            "{} of {}",
            errors.len(),
            full.len()
        );
        let error = errors.iter().sum::<f32>() / errors.len() as f32;
        assert!(error <= 22.0, "{error}");
    }
}

#[test]
fn far_foliage_takes_two_triangles_a_copy_in_any_light() {
    let folder = bushes("DAYLIGHT");
    folder.write("look.walk", "pose 0 14 24 0 -20\n".repeat(3));
    for light in ["none", "simple", "real"] {
        let figures = folder.json(&format!("bench w.txt look.walk {SIZE} --light {light}"));
        assert_eq!(figures["triangles_drawn"], 2 * 80, "{light}");
        assert_eq!(figures["late_shaders"], 0, "{light}");
    }
}

#[test]
fn a_building_of_many_loose_boxes_is_no_foliage() {
    let block = "OBJECT block\nREPEAT 250 AS i\nBOX i%5 i/25 0 i%5+0.9 i/25+0.03 4\nEND\nEND";
    let folder =
        Folder::with("w.txt", format!("{block}\nREPEAT 20 AS i\nPLACE block AT i*6-60 0 0\nEND"));
    let figures =
        folder.write("far.walk", "pose 0 5 90 0 0").json(&format!("bench w.txt far.walk {SIZE}"));
    assert!(figures["triangles_drawn"].as_u64() > Some(2 * 20), "{figures}");
}

#[test]
fn open_ground_has_no_seam_where_its_lightmap_gets_coarser() {
    let folder =
        Folder::with("w.txt", "EYE 1.6\nDAYLIGHT\nCOLOR .4 .45 .3\nBOX -250 -1 -250 250 0 250");
    let options = "--size 1280x720 --mode fly --set render.antialias=false";
    folder
        .write("look.walk", "pose 0 12 0 0 -15")
        .run(&format!("replay w.txt look.walk -o frames {options}"))
        .succeeds();
    let picture = folder.picture(&format!("frames/{}", folder.names("frames")[0]));
    let ground = Vec::from_iter(picture.rows().skip(260).flatten().map(|pixel| pixel[1]));
    let (darkest, brightest) = (ground.iter().min().unwrap(), ground.iter().max().unwrap());
    assert!(brightest - darkest <= 1, "{darkest} to {brightest}");
}

/// Twenty trees in a row, whose leaves are cards with a green cut-out. Three quarters of it are clear, and black.
fn card_trees(light: &str) -> Folder {
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = String::from("mtllib t.mtl\nusemtl leaf\nvt 0 0\nvt 1 0\nvt 0 1\n");
    for _ in 0..600 {
        let middle = [(); 3].map(|()| 2.0 * random.f64());
        for _ in 0..3 {
            let [x, y, z] = middle.map(|at| at + 0.5 * random.f64());
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        text += "f -3/1 -2/2 -1/3\n";
    }
    let folder = Folder::with("t.obj", text);
    let texel = |x: u32, y: u32| if x / 2 % 2 + y / 2 % 2 == 0 { [0, 200, 0, 255] } else { [0; 4] };
    image::RgbaImage::from_fn(64, 64, |x, y| texel(x, y).into())
        .save(folder.path("leaf.png"))
        .unwrap();
    let row = "REPEAT 20 AS i\nPLACE t.obj AT i*3-30 0 0 TURN i*50\nEND";
    folder
        .write("t.mtl", "newmtl leaf\nKd 1 1 1\nmap_Kd leaf.png")
        .write("w.txt", format!("{BACKGROUND}{light}\n{row}"));
    folder
}

const BEFORE_THE_ROW: &str = "--at 0,1,25 --yaw 0 --pitch 0 --set render.antialias=false";

#[test]
fn trees_of_cards_are_lit_and_not_taken_for_a_scan() {
    let folder = card_trees("SUN 1 0 0 1 1 1\nLIGHTING SIMPLE");
    let picture = folder
        .render(&format!("w.txt {BEFORE_THE_ROW} --size 320x180 --set render.filter=nearest"));
    // A leaf that faces away from the sun is black.
    assert!(picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count() > 100);
}

#[test]
fn far_cut_outs_keep_their_cover_and_their_colour_with_mipmaps() {
    let folder = card_trees("LIGHTING NONE");
    let [nearest, mipmap] = ["nearest", "mipmap"].map(|filter| {
        let picture = folder
            .render(&format!("w.txt {BEFORE_THE_ROW} --size 320x180 --set render.filter={filter}"));
        picture.pixels().filter(|pixel| pixel[0] == 0 && pixel[1] >= 100).count() as f64
    });
    assert!(nearest > 500.0);
    assert_near([mipmap / nearest], [1.0], 0.2);
}
