//! Light that is baked into a GLB or for a film.

use crate::support::*;
use serde_json::Value;
use std::process::Command;

/// A sunlit room with a checked floor. A sheet of no thickness parts it from a room that has no window.
fn rooms() -> Folder {
    let text = "EYE 1.6\nSTART 3 0 3.5 30\nDAYLIGHT 80 35\nMATERIAL tiles TEXTURE tiles.png TILE 1
        MATERIAL plaster COLOR .9 .9 .85\nUSE plaster FLOOR tiles\nBOX -0.3 -0.3 -0.3 8.3 3 4.3
        CUT 0 0 0 8 2.6 4\nCUT -1 0.8 1 0.1 2.2 3\nBOX 4 0 0 4 2.6 4\nCOLOR .8 .2 .1\nBOX 1 0 0.5 2 0.8 1.2
        ZONE bright 0 0 0 4 2.6 4\nZONE dark 4 0 0 8 2.6 4";
    let (folder, [pale, dark]) = (Folder::with("w.txt", text), [[220; 3], [90, 110, 150]]);
    folder.paint("tiles.png", &[[pale, dark], [dark, pale]]);
    folder
}

#[test]
fn a_baked_glb_is_unlit_and_looks_as_the_world_does_in_real_light() {
    let (folder, fixed) = (rooms(), "--set render.adapt=false --set render.exposure=2");
    for options in [fixed, ""] {
        folder.run(&format!("convert w.txt baked.glb --bake --force {options}")).succeeds();
        for view in ["--at 1.5,1.6,3.5 --yaw -10 --pitch -20", "--at 1,1.6,3 --yaw -70 --pitch -10"]
        {
            let [lit, baked] = [format!("w.txt {options}"), "baked.glb".into()]
                .map(|world| folder.render_lit(&format!("{world} {view} --size 160x90")));
            // One exposure must serve every way that a viewer faces.
            let most = if options == fixed { 6.0 } else { 16.0 };
            assert!(
                difference(&lit, &baked) < most,
                "{options} {view}: {}",
                difference(&lit, &baked)
            );
        }
    }
    let bytes = folder.bytes("baked.glb");
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let file: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    assert!(
        file["materials"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["extensions"]["KHR_materials_unlit"].is_object())
    );
    assert!(
        file["extensionsUsed"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it.as_str().unwrap().starts_with("KHR_"))
    );
}

#[test]
fn a_baked_model_is_not_brightened_as_a_scan_is() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nCOLOR .3 .3 .3\nBOX -9 -1 -9 9 0 9\nREPEAT 24 AS i\nSPHERE i%6-3 0 -2-i/6 i%6-2 1 -1-i/6\nEND",
    );
    folder.run("convert w.txt plain.glb").succeeds();
    // Without worldwalk's extras it is a model from anywhere.
    let mut bytes = folder.bytes("plain.glb");
    let key = bytes.windows(12).position(|it| it == br#""worldwalk":"#).unwrap();
    bytes[key + 1] = b'x';
    folder
        .write("model.glb", bytes)
        .run("convert model.glb baked.glb --bake --units m --up y")
        .succeeds();
    let [usual, fixed] = ["", "--set render.adapt=false"]
        .map(|it| folder.render_lit(&format!("baked.glb --at 0,1.6,2 --yaw 0 --pitch -30 {it}")));
    assert_eq!(difference(&usual, &fixed), 0.0);
}

#[test]
fn a_room_with_no_light_keeps_the_shade_in_its_corners() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nDAYLIGHT 0 40\nSTART 0 0 1 40 -20\nCOLOR .8 .8 .8\nBOX -3 -1 -3 3 3 3\nCUT -2 0 -2 2 2.5 2",
    );
    folder.run("convert w.txt baked.glb --bake").succeeds();
    let [lit, baked] =
        ["w.txt", "baked.glb"].map(|world| folder.render_lit(&format!("{world} --size 160x90")));
    assert!(difference(&lit, &baked) < 8.0, "{}", difference(&lit, &baked));
    let row = Vec::from_iter((0..160).map(|x| baked[(x, 80)][1]));
    assert!(row.iter().max().unwrap() - row.iter().min().unwrap() > 10, "{row:?}");
}

#[test]
fn no_baked_light_leaks_through_a_wall_of_no_thickness() {
    let folder = rooms();
    folder
        .run("convert w.txt baked.glb --bake --set render.adapt=false --set render.exposure=2")
        .succeeds();
    // In so small a picture, mipmaps would mix the two rooms' floors.
    let brightest = |at: &str| {
        folder
            .render_lit(&format!(
                "baked.glb {at} --pitch -20 --size 160x90 --set render.filter=linear"
            ))
            .iter()
            .copied()
            .max()
    };
    assert!(brightest("--at 2,1.6,2 --yaw -90") > Some(100));
    assert!(brightest("--at 6,1.6,2 --yaw 90") < Some(4));
}

#[test]
fn a_bake_is_refused_at_once_where_it_cannot_go() {
    let folder = rooms();
    folder.run("convert w.txt out.txt --bake").fails_with("only a GLB");
    folder.write("out.glb", "mine").run("convert w.txt out.glb --bake").fails_with("--force");
    assert!(folder.run("convert w.txt new.glb --sun 10,20").err.contains("--bake"));
    assert_eq!(folder.read("out.glb"), "mine");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_films_baked_light_is_that_of_a_picture() {
    let (folder, options) =
        (rooms(), "w.txt --size 160x90 --set render.adapt=false --set render.exposure=2");
    folder.write("w.txt", folder.read("w.txt") + "\nVIEW start 3 1.6 3.5 30 -20");
    folder.run(&format!("tour {options} --at start --stops 1 --fps 2 -o f.mp4")).succeeds();
    let first = ["-loglevel", "error", "-i", "f.mp4", "-frames:v", "1", "first.png"];
    assert!(
        Command::new("ffmpeg").args(first).current_dir(folder.path("")).status().unwrap().success()
    );
    let picture = folder.render_lit(&format!("{options} --at start --set render.antialias=true"));
    assert!(
        difference(&folder.picture("first.png"), &picture) < 6.0,
        "{}",
        difference(&folder.picture("first.png"), &picture)
    );
}
