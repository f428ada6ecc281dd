//! The classic format: its warnings, its errors and how it finds its texture.

use crate::support::*;

const QUAD: &str = "0 0 -2 0 0\n1 0 -2 1 0\n1 1 -2 1 1\n0 1 -2 0 1\n\n";

#[test]
fn harmless_oddities_open_with_one_warning_each() {
    for (before, after, wanted) in [
        ("NUMPOLLIES 99999999999999999999\n", "", vec!["warning count-mismatch 1"]),
        (
            "My first world\n",
            "EOF",
            vec!["warning unknown-statement 1", "warning unknown-statement 5"],
        ),
        ("m 2\n", "m 1\n", vec!["warning unknown-statement 1"]),
        ("3D world, by me\n", "", vec!["warning unknown-statement 1"]),
        ("Box room\n", "END\n", vec!["warning unknown-statement 1", "warning unknown-statement 5"]),
        ("1\n", "\x1a", vec![]),
        (
            "Texture test\n",
            "; BOX 0 0 0 1 1 1",
            vec!["warning unknown-statement 5", "warning unknown-statement 1"],
        ),
        (
            "CUBE 0 0 0 1 1 1\n",
            "/* BOX 0 0 0 1 1 1 */",
            vec!["warning unknown-statement 1", "warning unknown-statement 5"],
        ),
    ] {
        let report = Folder::with("w.txt", [before, TRIANGLE, after].concat()).check("w.txt");
        assert_eq!(
            (problems(&report), &report["triangles"]),
            (wanted.iter().map(ToString::to_string).collect(), &1.into()),
            "{before}"
        );
    }
    let labelled = Folder::with("w.txt", TRIANGLE.replace('\n', " wall 2\n"));
    assert_eq!(problems(&labelled.check("w.txt")), ["warning ignored-label 1"]);
    labelled.run("check w.txt").succeeds();
    labelled.run("check w.txt --strict").fails_with("ignored-label");
}

#[test]
fn what_could_draw_the_wrong_world_is_an_error_with_advice() {
    let second = |line: &str| format!("0 0 0 0 0\n{line}\n0 1 0 0 1\n");
    for (text, wanted, advice) in [
        (second("1 0 O 1 0"), "error bad-number 2", "`O`"),
        (second("l 0 0 1 0"), "error bad-number 2", "`l`"),
        (second("nan 0 0 1 0"), "error bad-number 2", "`nan`"),
        (second("1 1e999 0 1 0"), "error bad-number 2", "finite"),
        (second("1 0.0.0 0 1 0"), "error bad-number 2", "`0.0.0`"),
        (second("1 0 0 1 -1.#IND"), "error bad-number 2", "finite"),
        (format!("{TRIANGLE}/*\nBOX 0 0 0 1 1 1\n*/"), "error block-comment 4", "//"),
        (second("1 0 1 0"), "error missing-number 2", "4 numbers"),
        (second("1 0 2e9 1 0"), "error over-limit 2", "1e9"),
        (second("1 0 0 1 0 0 0 1"), "error extra-numbers 2", "COLUMNS x y z nx ny nz s t"),
        (second("7 1 0 0 1 0"), "error extra-numbers 2", "COLUMNS _ x y z s t"),
        (
            format!("{TRIANGLE}\n0 0 0 0 0\n1 0 0 0 0\n\n{TRIANGLE}"),
            "error leftover-vertices 5",
            "2 vertices",
        ),
        (format!("0 0 0 0 0\nCOLOR 1 0 0\n{TRIANGLE}"), "error leftover-vertices 1", "1 vertex"),
        (format!("{TRIANGLE}\n{QUAD}"), "error leftover-vertices 5", "QUADS"),
        (QUAD.repeat(3), "error undeclared-quads 1", "QUADS"),
        (format!("{TRIANGLE}BOXX 0 0 0 1 1 1"), "error unknown-statement 4", "`BOX`"),
        (format!("{TRIANGLE}/*\n{TRIANGLE}*/"), "error block-comment 4", "//"),
        ("COLOR 1 1 1\nBox room\nBOX 0 0 0 1 1 1".into(), "error bad-number 2", "BOX x1"),
        ("// only this\n".into(), "error nothing-to-draw null", "BOX"),
        (String::new(), "error nothing-to-draw null", "empty"),
        ("\0\x01\x02\x03".into(), "error binary-file 1", "binary"),
        (format!("//{}", "x".repeat(200_000)), "error over-limit 1", "64"),
    ] {
        let folder = Folder::with("w.txt", &text);
        let report = folder.check("w.txt");
        let errors: Vec<_> =
            problems(&report).into_iter().filter(|problem| problem.starts_with("error")).collect();
        assert_eq!(errors, [wanted], "{text:.80}");
        assert_eq!(report.as_object().unwrap().len(), 1);
        folder.run("check w.txt").fails_with(advice);
    }
}

#[test]
fn a_message_marks_the_place_and_keeps_the_terminal_safe() {
    let run = Folder::with("w.txt", "0 0 0 0 0\n1\u{a0}0 zero 1 0 // \x1b[2J\n0 1 0 0 1\n")
        .run("check w.txt")
        .fails_with("--> w.txt:2:5");
    assert!(run.err.contains("  |     ^^^^\n") && !run.err.contains('\x1b'), "{}", run.err);
}

#[test]
fn one_run_reports_up_to_twenty_errors() {
    assert_eq!(problems(&Folder::with("w.txt", "0 0 x 0 0\n".repeat(30)).check("w.txt")).len(), 20);
}

#[test]
fn columns_and_quads_say_what_the_numbers_are() {
    let folder =
        Folder::with("w.txt", "COLUMNS _ z y x _\nQUADS\n1 0 0 0\n2 3 0 0 9\n3 3 2 0\n4 0 2 1\n");
    let report = folder.check("w.txt");
    assert_eq!(report["triangles"], 2);
    assert_bounds(&report, [0.0; 3], [1.0, 2.0, 3.0]);
}

#[test]
fn only_regular_files_are_opened() {
    let folder = Folder::with("room/w.txt", TRIANGLE);
    folder.run("check none.txt").fails_with("`none.txt` was not found");
    folder.run("check room").fails_with("is a folder");
    if cfg!(unix) {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(folder.path("pipe.txt"))
                .status()
                .unwrap()
                .success()
        );
        folder.run("check pipe.txt").fails_with("is a pipe");
        folder.write("w.txt", "PLACE /dev/zero").run("check w.txt").fails_with("device");
    }
}

#[test]
fn the_texture_is_the_option_then_the_stem_then_mud_then_a_stand_in() {
    let folder = Folder::with("hall.txt", TRIANGLE);
    let seen = |options: &str| centre(&folder.render(&format!("hall.txt {options}")));
    assert!(seen("").iter().all(|level| (100.0..230.0).contains(level)));
    folder.paint("MUD.BMP", &[[[10, 20, 30]]]);
    assert_eq!(seen(""), [10.0, 20.0, 30.0]);
    folder.paint("Hall.tga", &[[[40, 50, 60]]]);
    assert_eq!(seen(""), [40.0, 50.0, 60.0]);
    assert_eq!(folder.check("hall.txt")["textures"], serde_json::json!(["Hall.tga"]));
    for name in ["x.png", "x.gif", "x.ppm", "x.webp", "x.jpg"] {
        folder.paint(name, &[[[128; 3]; 3]]);
        assert_near(seen(&format!("--texture {name}")), [128.0; 3], 1.0);
    }
    folder
        .paint("art/Wall.png", &[[[1, 2, 3]]])
        .write("hall.txt", format!("TEXTURE ART\\wall.PNG\n{TRIANGLE}"));
    assert_eq!(seen("--texture x.png"), [1.0, 2.0, 3.0]);
}

#[test]
fn a_missing_or_broken_image_is_a_warning_and_a_checkerboard() {
    let folder = Folder::with("w.txt", format!("TEXTURE gone.png\nTEXTURE broken.png\n{TRIANGLE}"));
    folder.write("broken.png", b"\x89PNG\r\n\x1a\nrubbish");
    assert_eq!(
        problems(&folder.check("w.txt")),
        ["warning missing-texture 1", "warning missing-texture 2"]
    );
    assert!(folder.render("w.txt").pixels().any(|pixel| pixel[0] > 200 && pixel[1] < 80));
    folder
        .write("huge.pgm", "P5 20000 20000 255\n")
        .run("check w.txt --texture huge.pgm")
        .succeeds();
    folder
        .write("w.txt", TRIANGLE)
        .run("check w.txt --texture huge.pgm")
        .fails_with("16384 pixels a side");
}

#[test]
fn a_model_whose_images_are_missing_shows_its_plain_colour_and_does_not_glow() {
    let folder = Folder::with(
        "m.obj",
        "mtllib m.mtl\nusemtl a\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nvt 9 0\nvt 0 9\nf 1/1 2/2 3/3",
    );
    folder.write("m.mtl", "newmtl a\nKd 0.2 0.6 0.4\nmap_Kd gone.png\nKe 1 1 1\nmap_Ke lost.png");
    assert!(
        problems(&folder.check("m.obj")).iter().any(|it| it.starts_with("warning missing-texture"))
    );
    let picture = folder.render_lit(
        "m.obj --units m --up y --at 0,0,2 --yaw 0 --pitch 0 --light none --size 32x32",
    );
    assert!(picture.pixels().all(|pixel| pixel.0 == [51, 153, 102]), "{:?}", centre(&picture));
}

#[test]
fn among_statements_a_misspelt_one_is_an_error_and_a_heading_is_not() {
    let tree = "OBJECT tree\nBOX 0 0 0 1 1 1\nEND\nPLACE tree";
    // Before the first statement, and after the last.
    let reports = |line: &str| {
        [(format!("{line}\n{tree}"), 1), (format!("{tree}\n{line}"), 5)]
            .map(|(text, number)| (Folder::with("w.txt", text).check("w.txt"), number))
    };
    let suggestion = |report: &serde_json::Value| {
        let message = report["diagnostics"][0]["message"].as_str().unwrap();
        message.split_once("mean").map(|(_, rest)| rest.split('`').nth(1).unwrap().to_owned())
    };
    for (line, severity, meant) in [
        ("PLCE tree", "error", Some("PLACE")),
        ("TEXTUR brick.png", "error", Some("TEXTURE")),
        ("TEXTUR NONE", "error", Some("TEXTURE")),
        ("SOLD OFF", "error", Some("SOLID")),
        ("COLR #aa5533", "error", Some("COLOR")),
        ("QUAD", "error", Some("QUADS")),
        ("LINE", "error", Some("LINES")),
        ("CUBE 0 0 0 1 1 1", "error", Some("BOX")),
        ("MOVE 1 2 3", "error", None),
        ("ROOM 1", "warning", None),
        ("LIGHTS", "warning", Some("LIGHT")),
        ("Boxes", "warning", None),
        ("PINES", "warning", Some("LINES")),
        ("PALACE GARDEN", "warning", Some("PLACE")),
        ("Rooms 1 2 3", "warning", None),
    ] {
        for (report, number) in reports(line) {
            assert_eq!(
                problems(&report),
                [format!("{severity} unknown-statement {number}")],
                "{line}"
            );
            assert_eq!(suggestion(&report).as_deref(), meant, "{line}");
        }
    }
    Folder::with("w.txt", format!("{tree}\ntree AT 1 0 0"))
        .run("check w.txt")
        .fails_with("`PLACE`");
    let classic =
        |line: &str| problems(&Folder::with("w.txt", format!("{line}\n{TRIANGLE}")).check("w.txt"));
    assert_eq!(classic("QUAD"), ["warning unknown-statement 1"]);
    assert_eq!(classic("TEXTUR brick.png"), ["error unknown-statement 1"]);
}
