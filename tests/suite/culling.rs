//! Culling saves triangles and changes no pixel.

use crate::support::*;

/// Antialiasing changes how occlusion is tested, so both ways are compared.
fn assert_same_frames(folder: &Folder, world: &str, script: &str) {
    folder.write("tour.walk", script);
    for (antialias, extensions) in [(false, ""), (true, ""), (true, "-GL_ARB_clip_control")] {
        for culling in [false, true] {
            let settings =
                format!("--set render.culling={culling} --set render.antialias={antialias}");
            let arguments = format!(
                "replay {world} tour.walk --fps 4 --size 203x117 --mode fly --light simple {settings} -o {culling}"
            );
            assert!(
                folder
                    .command(&arguments)
                    .env("MESA_EXTENSION_OVERRIDE", extensions)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let frames: Vec<_> = std::fs::read_dir(folder.path("true"))
            .unwrap()
            .map(|file| file.unwrap().file_name().display().to_string())
            .collect();
        assert!(frames.len() > 5);
        for frame in frames {
            assert!(
                folder.picture(&format!("true/{frame}"))
                    == folder.picture(&format!("false/{frame}")),
                "{world}, {frame}, antialias {antialias} {extensions}"
            );
        }
    }
}

fn tour(random: &mut fastrand::Rng, reach: f64, frames: usize) -> String {
    let mut within = |half: f64| (random.f64() * 2.0 - 1.0) * half;
    (0..frames)
        .map(|_| {
            format!(
                "pose {} {} {} {} {}\n0.3 forward\n",
                within(reach),
                1.5 + within(1.0),
                within(reach),
                within(180.0),
                within(30.0)
            )
        })
        .collect()
}

/// Rooms whose walls have slits, with ornaments of every kind of surface.
fn warren(random: &mut fastrand::Rng) -> String {
    let mut text = String::from(
        "SUN -1 -3 -2\nAMBIENT .3 .3 .3\nBOX -14 -1 -14 14 0 14\nBOX -14 3 -14 14 4 14\n",
    );
    for (name, look) in
        [("plain", ""), ("glass", "COLOR .5 1 1 .4"), ("lace", "TEXTURE lace.png TILE .3")]
    {
        text += &format!(
            "OBJECT {name}\n{look}\n{} -.4 0 -.4 .4 .8 .4\nEND\n",
            if name == "glass" { "CYLINDER" } else { "SPHERE" }
        );
    }
    for cell in 0..49 {
        let (x, z) = (f64::from(cell % 7 * 4 - 14), f64::from(cell / 7 * 4 - 14));
        let (slit, width) = (x + 0.5 + 3.0 * random.f64(), [0.002, 0.02, 0.2][random.usize(..3)]);
        text += &format!(
            "COLOR {} {} .6\nBOX {x} 0 {z} {} 3 {}\n",
            random.f32(),
            random.f32(),
            x + 4.0,
            z + 0.05
        );
        text += &format!(
            "CUT {slit} 0 {z} {} 3 {}\nBOX {x} 0 {z} {} {} {}\n",
            slit + width,
            z + 0.05,
            x + 0.05,
            2.9 + random.f64() / 5.0,
            z + 4.0
        );
        let spin = if random.u8(..5) == 0 { "SPIN 40 25" } else { "" };
        text += &format!(
            "PLACE {} AT {} {} {} {spin}\n",
            ["plain", "plain", "glass", "lace"][random.usize(..4)],
            x + 2.0,
            2.0 * random.f64(),
            z + 0.3 + 3.0 * random.f64()
        );
    }
    text
}

#[test]
fn random_worlds_look_the_same_with_far_fewer_triangles() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = Folder::with("w.txt", warren(&mut random));
        image::RgbaImage::from_fn(8, 8, |x, y| {
            [200, 90, 40, if (x / 4 + y / 4) % 2 == 0 { 255 } else { 0 }].into()
        })
        .save(folder.path("lace.png"))
        .unwrap();
        assert_same_frames(&folder, "w.txt", &tour(&mut random, 13.0, 12));

        // From this corner nearly everything is in the field of view, so only occlusion can save anything.
        folder.write("corner.walk", "pose 11.5 1 11.5 45 0");
        for antialias in [false, true] {
            let run = folder.run(&format!("bench w.txt corner.walk --json --size 203x117 --set render.antialias={antialias}")).succeeds();
            let figures: serde_json::Value = serde_json::from_str(&run.out).unwrap();
            let [drawn, all] =
                ["triangles_drawn", "triangles"].map(|key| figures[key].as_f64().unwrap());
            assert!(0.0 < drawn && drawn < 0.6 * all, "{figures}");
        }
    }
}

#[test]
fn shipped_worlds_look_the_same() {
    let folder = Folder::with_shipped_files();
    let mut random = fastrand::Rng::with_seed(3);
    for (name, reach) in [
        ("gallery", 12.0),
        ("classic", 3.0),
        ("starter", 8.0),
        ("knot", 1.0),
        ("colour-cube", 1.0),
        ("red-cube", 1.0),
        ("spaceship", 1.0),
    ] {
        assert_same_frames(&folder, &format!("worlds/{name}.txt"), &tour(&mut random, reach, 5));
    }
}
