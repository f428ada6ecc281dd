//! Settings and exit statuses.

use crate::support::*;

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
#[cfg(unix)]
fn bash_completes_commands_and_their_options() {
    let folder = Folder::new();
    folder.write("script", folder.run("completions bash").succeeds().out);
    let offers = |typed: &str| {
        let call = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _worldwalk worldwalk "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}""#;
        let script =
            format!("source ./script; COMP_WORDS=({typed}); {call}; echo ${{COMPREPLY[@]}}");
        let mut bash = std::process::Command::new("bash");
        let output = bash.args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    assert_eq!(offers("worldwalk rep"), "replay");
    assert_eq!(offers("worldwalk con"), "convert config");
    assert_eq!(offers("worldwalk check --str"), "--strict");
    assert_eq!(offers("worldwalk render --view w"), "wireframe white");
}

#[test]
fn a_first_word_that_is_no_command_and_no_file_is_bad_usage() {
    let folder = Folder::with("a.txt", TRIANGLE);
    for (words, told) in [
        ("frobnicate a.txt", "`frobnicate` is neither"),
        ("rendr a.txt -o a.png", "did you mean `render`"),
        ("a.txt check", "after the command"),
    ] {
        let run = folder.run(words);
        assert!(run.status == 2 && run.err.contains(told), "{run:#?}");
    }
    // These get as far as the window, which has no display here.
    for words in ["world", "later.txt"] {
        assert_eq!(folder.write("world", TRIANGLE).run(words).status, 1);
    }
}
