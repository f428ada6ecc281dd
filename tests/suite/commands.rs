//! Settings, outputs and exit statuses.

use crate::support::*;
use image::AnimationDecoder;
use std::io::Read;
use std::process::Stdio;

#[test]
fn config_prints_what_is_in_force_and_init_keeps_an_existing_file() {
    let folder = Folder::new();
    let settings =
        |arguments: &str| folder.run(arguments).succeeds().out.parse::<toml::Table>().unwrap();
    let defaults = settings("config");
    folder.run("config --init").succeeds();
    assert_eq!(folder.read("worldwalk.toml").parse::<toml::Table>().unwrap(), defaults);

    folder.write(
        "worldwalk.toml",
        b"\xef\xbb\xbf# caf\xe9\r\n[camera]\r\nfov\xc2\xa0= \"75\"\r\n[keys]\r\nforward = \"KeyF\"\r\n",
    );
    folder.run("config --init").fails_with("--force");
    assert!(folder.run("config").out.starts_with("# From worldwalk.toml"));
    let changed = settings(
        "--set render.filter=LINEAR config --set window.size=64x48 --set keys.jump=KeyJ,KeyK",
    );
    let shown = |section: &str, key: &str| changed[section][key].to_string();
    assert_eq!(
        [shown("camera", "fov"), shown("render", "filter"), shown("window", "size")],
        ["75.0", "\"linear\"", "[64, 48]"]
    );
    assert_eq!(
        [shown("keys", "forward"), shown("keys", "next_filter"), shown("keys", "jump")],
        ["[\"KeyF\"]", "[]", "[\"KeyJ\", \"KeyK\"]"]
    );
    folder.write("worldwalk.toml", "broken").run("config --init --force").succeeds();
    assert_eq!(settings("config"), defaults);
}

#[test]
fn a_bad_setting_is_located_and_the_nearest_one_named() {
    for (text, place, advice) in [
        ("[movement]\nwalk_sped = 1", ":2:1", "`movement.walk_speed`"),
        ("\nfov = 70", ":2:1", "`camera.fov`"),
        ("[camera]\nfov = 180", ":2:7", "from 1 to 179"),
        ("[camera]\nfov = nan", ":2:7", "from 1 to 179"),
        ("[render]\nfilter = \"cubic\"", ":2:10", "\"mipmap\""),
        ("[keys]\nforward = [\"W\"]", ":2:11", "`KeyW`"),
        ("[keys]\nback = [\"KeyQ\"]\njump = [\"KeyQ\"]", ":3:8", "both"),
        ("[camera\n", ":1:8", "not TOML"),
    ] {
        Folder::with("worldwalk.toml", text)
            .run("config")
            .fails_with(&format!("worldwalk.toml{place}"))
            .fails_with(advice);
    }
    Folder::new().run("config --set bob.hieght=1").fails_with("`bob.height`");
    Folder::new().run("config --config gone.toml").fails_with("gone.toml");
}

#[test]
fn no_output_lands_on_a_file_that_is_or_would_be_read() {
    let folder = Folder::with("hall.txt", TRIANGLE);
    folder.write("s.gif", "0.1");
    for arguments in [
        "render hall.txt -o hall.png",
        "render hall.txt -o ./MUD.JPG",
        "replay hall.txt s.gif -o mud.gif",
        "replay hall.txt s.gif -o s.gif",
        "new worldwalk.toml",
        "hall.txt --record hall.txt --force",
    ] {
        folder.run(arguments).fails_with("protected-file");
    }
    folder
        .paint("f/00001.png", &[[[9; 3]]])
        .run("replay hall.txt s.gif --texture f/00001.png -o f")
        .fails_with("protected-file");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("f/00001.png", folder.path("link.png")).unwrap();
        folder
            .run("render hall.txt --texture link.png -o f/00001.png")
            .fails_with("protected-file");
        folder
            .run("render hall.txt --texture f/00001.png -o link.png")
            .fails_with("protected-file");
    }
    folder.run("new hall.txt").fails_with("--force");
    assert_eq!(folder.read("hall.txt"), TRIANGLE);
    folder.run("render hall.txt -o nowhere/a.png").fails_with("folder does not exist");
    assert!(
        std::fs::read_dir(folder.path("")).unwrap().all(|file| !file
            .unwrap()
            .file_name()
            .display()
            .to_string()
            .starts_with('.'))
    );
}

#[test]
fn replay_writes_the_frames_that_render_draws_and_a_gif_in_real_time() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let options = "--size 65x65 --set bob.height=0 --set render.antialias=false";
    folder.write("s.walk", "1 back");
    for fps in [9, 2] {
        folder.run(&format!("replay w.txt s.walk -o frames --fps {fps} {options}")).succeeds();
    }
    assert_eq!(std::fs::read_dir(folder.path("frames")).unwrap().count(), 3);
    assert_eq!(folder.picture("frames/00001.png"), folder.render("w.txt --at 0,0.4,1.5"));

    for (fps, frames, milliseconds) in [(10, 11, 1100), (100, 51, 1020)] {
        folder.run(&format!("replay w.txt s.walk -o s.gif --fps {fps} {options}")).succeeds();
        let file = std::io::BufReader::new(std::fs::File::open(folder.path("s.gif")).unwrap());
        let film = image::codecs::gif::GifDecoder::new(file)
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert_eq!(
            (film.len(), film.iter().map(|frame| frame.delay().numer_denom_ms().0).sum()),
            (frames, milliseconds)
        );
        let last = image::DynamicImage::from(film.last().unwrap().buffer().clone()).into_rgb8();
        assert!(difference(&last, &folder.picture("frames/00002.png")) < 0.5);
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let mut child = folder
        .write("s", "9000")
        .command("replay w.txt s --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn bad_usage_is_status_two() {
    for arguments in [
        "render",
        "render -o a.txt",
        "render -o a.png --size 0x9",
        "render -o a.png --size 16385x1",
        "render -o a.png --at 1,2",
        "render -o a.png --pitch 91",
        "replay a b --fps 1001",
        "--yaw 3 check a",
    ] {
        assert_eq!(Folder::new().run(arguments).status, 2, "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_or_opengl_the_message_says_what_to_do() {
    let folder = Folder::with("w.txt", TRIANGLE);
    folder.run("w.txt").fails_with("worldwalk render");
    let without_opengl = |arguments| {
        folder.command(arguments).env("__EGL_VENDOR_LIBRARY_FILENAMES", "none").output().unwrap()
    };
    let drawn = without_opengl("render w.txt -o a.png");
    assert!(
        drawn.status.code() == Some(1)
            && String::from_utf8_lossy(&drawn.stderr).contains("install Mesa")
    );
    assert!(without_opengl("check w.txt").status.success());
}

#[test]
fn completions_know_the_commands() {
    assert!(Folder::new().run("completions bash").succeeds().out.contains("--units"));
}
