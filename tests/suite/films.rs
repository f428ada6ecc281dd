//! Panoramas, and films as a player reads them.

use crate::support::*;
use serde_json::Value;
use std::process::Command;

/// A cube around the origin with a colour for each side.
const COLOURED_SIDES: &str = "LIGHTING NONE
    COLOR 1 0 0\nBOX -2 -2 -3 2 2 -2\nCOLOR 0 1 0\nBOX -3 -2 -2 -2 2 2
    COLOR 0 0 1\nBOX -2 -2 2 2 2 3\nCOLOR 1 1 0\nBOX 2 -2 -2 3 2 2
    COLOR 1 1 1\nBOX -2 2 -2 2 3 2\nCOLOR 0 1 1\nBOX -2 -3 -2 2 -2 2";

#[test]
fn a_panorama_is_centred_on_the_yaw_and_says_what_it_is() {
    let folder = Folder::with("w.txt", COLOURED_SIDES);
    for name in ["p.png", "p.jpg"] {
        folder
            .run(&format!(
                "render w.txt --panorama -o {name} --size 360x180 --at 0,0,0 --yaw 30 --pitch 40"
            ))
            .succeeds();
        let picture = folder.picture(name);
        // A pixel is a degree, and the red side runs from a yaw of 45 to one of -45.
        for (x, y, color) in [
            (160, 90, [0, 1, 0]),
            (170, 90, [1, 0, 0]),
            (250, 90, [1, 0, 0]),
            (260, 90, [1, 1, 0]),
            (0, 90, [0, 0, 1]),
            (359, 90, [0, 0, 1]),
            (210, 40, [1, 1, 1]),
            (210, 50, [1, 0, 0]),
            (99, 179, [0, 1, 1]),
        ] {
            assert_near(pixel(&picture, x, y), color.map(|on| f64::from(on) * 255.0), 25.0);
        }
        let bytes = String::from_utf8_lossy(&folder.bytes(name)).into_owned();
        assert!(
            bytes.contains(r#"GPano:ProjectionType="equirectangular""#)
                && bytes.contains(r#"FullPanoWidthPixels="360""#)
        );
    }
    for (options, words) in
        [("-o p.png --size 300x200", "twice as wide"), ("-o p.bmp", ".jpg or .png")]
    {
        let run = folder.run(&format!("render w.txt --panorama {options}"));
        assert!(run.status == 2 && run.err.contains(words), "{run:?}");
    }
}

#[test]
fn a_panorama_in_real_light_has_no_seam() {
    // With the lamp at one end, an exposure for each side would differ by stops.
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nLIGHT 0 2 -4\nCOLOR .8 .8 .8\nBOX -4 -1 -6 4 4 6\nCUT -3 0 -5 3 3 5",
    );
    folder.run("render w.txt --panorama -o p.png --size 720x360 --at 0,1.6,0 --yaw 0").succeeds();
    let picture = folder.picture("p.png");
    for [left, right] in [[89, 90], [269, 270], [449, 450], [629, 630], [719, 0]] {
        let step = |y| (pixel(&picture, left, y)[1] - pixel(&picture, right, y)[1]).abs();
        assert!((0..360).map(step).sum::<f64>() / 360.0 < 1.5, "at {left}");
    }
    let ceiling = [360, 0].map(|x| pixel(&picture, x, 140)[1]);
    assert!(ceiling[0] > ceiling[1] + 20.0, "{ceiling:?}");
}

#[test]
fn pictures_in_real_light_are_antialiased_unless_that_is_turned_off() {
    let folder = Folder::with("w.txt", "DAYLIGHT\nCOLOR .1 .1 .1\nCONE -1 0 -4 1 2 -2");
    let [usual, on, off] = ["auto", "true", "false"]
        .map(|choice| folder.render_lit(&format!("w.txt --set render.antialias={choice}")));
    assert!(usual == on && usual != off);
}

#[test]
fn antialiasing_leaves_no_dark_specks_between_triangles() {
    let grass = Folder::with_shipped_files().render_lit(
        "worlds/temple.txt --yaw -65 --pitch -32 --size 200x112 --set render.antialias=true",
    );
    for (x, y, _) in grass.enumerate_pixels().filter(|&(_, y, _)| (1..111).contains(&y)) {
        let [above, own, below] = [y - 1, y, y + 1].map(|y| pixel(&grass, x, y)[1]);
        assert!(own > 0.7 * above.min(below), "at {x}, {y}");
    }
}

fn probe(folder: &Folder, name: &str) -> Value {
    let mut command = Command::new("ffprobe");
    command
        .args(["-v", "error", "-show_streams", "-count_frames", "-of", "json"])
        .arg(folder.path(name));
    serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()["streams"][0].take()
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_film_of_any_size_is_one_that_a_phone_plays() {
    let folder = Folder::with("w.txt", COLOURED_SIDES);
    folder.write("turn.walk", "pose 0 0 0 0 0\n0.9 turn_left").write("one.walk", "0");
    for (options, size, frames) in [
        ("turn.walk --size 101x75 --fps 10", [100, 74], 10..=11),
        ("turn.walk --size 1x1 --fps 500", [2, 2], 54..=56),
        ("one.walk --size 8192x64", [4096, 32], 1..=1),
    ] {
        folder.run(&format!("replay w.txt {options} --mode fly -o './-a:b %d.mp4'")).succeeds();
        let film = probe(&folder, "-a:b %d.mp4");
        assert_eq!(
            ["codec_name", "pix_fmt", "color_space", "color_transfer", "color_primaries"]
                .map(|key| &film[key]),
            ["h264", "yuv420p", "bt709", "bt709", "bt709"]
        );
        assert_eq!([&film["width"], &film["height"]], size);
        assert!(
            frames.contains(&film["nb_read_frames"].as_str().unwrap().parse().unwrap()),
            "{film}"
        );
        assert!(film["level"].as_u64().unwrap() <= 51);
    }

    folder.run("replay w.txt turn.walk --mode fly --size 64x64 --fps 10 -o f.mp4").succeeds();
    let (bytes, mut decode) = (folder.bytes("f.mp4"), Command::new("ffmpeg"));
    let find = |name: &[u8]| bytes.windows(4).position(|at| at == name).unwrap();
    assert!(find(b"moov") < find(b"mdat"), "it can start before it has all arrived");
    let pixels = decode
        .arg("-i")
        .arg(folder.path("f.mp4"))
        .args(["-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
        .output()
        .unwrap()
        .stdout;
    let color = |at: usize| [0, 1, 2].map(|channel| f64::from(pixels[at + channel]));
    assert_near(color(0), [255.0, 0.0, 0.0], 6.0);
    assert_near(color(pixels.len() - 3), [0.0, 255.0, 0.0], 6.0);

    folder.run("tour w.txt --at 0,0,0 --size 64x36 --fps 5 --stops 2 -o t.mp4").succeeds();
    assert!(probe(&folder, "t.mp4")["duration"].as_str().unwrap().parse::<f64>().unwrap() > 2.0);
}

#[test]
#[cfg(unix)]
fn a_missing_or_failing_ffmpeg_is_named_and_costs_no_file() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with("w.txt", TRIANGLE);
    folder.write("on.walk", "1 forward").write("f.mp4", "earlier").write("bin/.keep", "");
    let fails_with = |words: &str| {
        let mut command = folder.command("replay w.txt on.walk -o f.mp4 --size 320x180");
        let output = command.env("PATH", folder.path("bin")).output().unwrap();
        let told = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && told.contains(words), "{told}");
        assert_eq!(folder.names(""), ["bin", "f.mp4", "on.walk", "w.txt"]);
        assert_eq!(folder.read("f.mp4"), "earlier");
    };
    fails_with("apt install ffmpeg");
    folder.write("bin/ffmpeg", "#!/bin/sh\necho 'Unknown encoder' >&2\nexit 1");
    std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    fails_with("ffmpeg failed: Unknown encoder");
}

#[test]
#[cfg(unix)]
#[ignore = "needs ffmpeg"]
fn a_film_that_the_disk_cuts_short_never_replaces_a_good_one() {
    let folder = Folder::with_shipped_files();
    let replay = "replay worlds/classic.txt turn.walk --size 160x90 --fps 20 -o f.mp4";
    folder.write("turn.walk", "2 turn_left").run(replay).succeeds();
    let good = folder.bytes("f.mp4");
    // The shell counts in blocks of 512 bytes. The last limits strike while the index is being moved.
    let blocks = (good.len() - 1) / 512;
    for limit in [1, blocks / 2, blocks - 2, blocks - 1, blocks] {
        let mut shell = Command::new("sh");
        let limited = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" {replay}");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_worldwalk")]).current_dir(folder.path(""));
        let output = shell.env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("ffmpeg failed"),
            "{limit}: {output:?}"
        );
        assert!(folder.bytes("f.mp4") == good);
    }
}
