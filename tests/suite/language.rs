//! Objects, placing, and the mistakes and limits of statements.

use crate::support::*;

#[test]
fn placing_scales_rolls_pitches_yaws_and_moves_in_that_order() {
    let placed = |how: &str| {
        Folder::with("w.txt", format!("OBJECT a\nBOX 0 0 0 1 2 3\nEND\nPLACE a {how}"))
            .check("w.txt")
    };
    assert_bounds(&placed("TURN 90"), [0.0, 0.0, -1.0], [3.0, 2.0, 0.0]);
    // The far corner goes (2, 2, 3), rolls to (-2, 2, 3), pitches to (-2, -3, 2) and yaws to (2, -3, 2).
    assert_bounds(
        &placed("at 10 20 30 turn 90 90 90 scale 2 1 1"),
        [10.0, 17.0, 30.0],
        [12.0, 20.0, 32.0],
    );
}

#[test]
fn state_is_inherited_by_objects_and_fresh_in_placed_files() {
    let folder = Folder::with("parts/pane.txt", TRIANGLE);
    folder.paint("parts/pane.png", &[[[0, 0, 255]]]);
    let seen = |text: &str| centre(&folder.write("w.txt", text).render("w.txt --at 0,0.4,0"));
    assert_eq!(
        seen(&format!("COLOR 1 0 0\nOBJECT a\n{TRIANGLE}END\nCOLOR 0 1 0\nPLACE a")),
        [255.0, 0.0, 0.0]
    );
    assert_eq!(
        seen(&format!("COLOR 0 1 0\nOBJECT a\nCOLOR 1 0 0\nEND\n{TRIANGLE}")),
        [0.0, 255.0, 0.0]
    );
    assert_eq!(seen("COLOR 1 0 0\nPLACE parts/pane.txt"), [0.0, 0.0, 255.0]);
    folder.write("parts/pane.txt", format!("SUN 0 1 0\nAMBIENT 0 0 0\nEYE 9\n{TRIANGLE}"));
    assert_eq!(seen("PLACE parts/pane.txt"), [0.0, 0.0, 255.0]);
    assert_eq!(folder.check("w.txt")["start"]["eye"][1], 0.4);
}

#[test]
fn mistakes_are_located() {
    for (text, wanted, advice) in [
        ("OBJECT pillar\nBOX 0 0 0 1 1 1\nEND\nPLACE piller", "error unknown-object 4", "`pillar`"),
        ("BOX 0 0 0 1 1 1\nOBJECT a\nBOX 0 0 0 1 1 1", "error missing-end 2", "END"),
        ("BOX 0 0 0 1 1 1\nEND", "error stray-end 2", "OBJECT"),
        ("OBJECT a\nPLACE a\nEND", "error places-itself 2", "itself"),
        ("PLACE ./w.txt", "error places-itself 1", "itself"),
        ("OBJECT a\nEND\nPLACE a SCALE 1 0 1", "error bad-value 3", "zero"),
        ("PLACE gone.obj", "error missing-file 1", "gone.obj"),
        ("PLACE https://example.com/a.glb", "error not-a-file 1", "URL"),
        ("COLOR 255 0 0", "error bad-color 1", "255"),
        ("STAIRS 0 0 0 1 1 1 up 3", "error bad-value 1", "+x"),
        ("OBJECT a\nSUN 0 -1 0\nEND", "error misplaced-statement 2", "whole world"),
        ("OBJECT a\nBOX 0 0 0 9 9 9\nEND\nPLACE a SCALE 1e9", "error over-limit 4", "scale"),
    ] {
        let folder = Folder::with("w.txt", text);
        assert_eq!(problems(&folder.check("w.txt")), [wanted], "{text}");
        folder.run("check w.txt").fails_with(advice);
    }
}

#[test]
fn an_error_in_a_placed_file_shows_the_chain() {
    let folder = Folder::with("w.txt", "\nPLACE parts/a.txt");
    folder.write("parts/a.txt", "\n\nPLACE b.txt").write("parts/b.txt", "BOX 0 0 0 1 1");
    let run = folder.run("check w.txt").fails_with("parts/b.txt:1:14");
    assert!(
        run.err.find("placed at parts/a.txt:3").unwrap()
            < run.err.find("placed at w.txt:2").unwrap()
    );
}

#[test]
fn limits_are_counted_before_anything_is_placed() {
    let nested = |first: &str, levels: u32, times: usize| {
        let objects: String = (1..=levels)
            .map(|level| {
                format!("OBJECT o{level}\n{}END\n", format!("PLACE o{}\n", level - 1).repeat(times))
            })
            .collect();
        Folder::with("w.txt", format!("OBJECT o0\n{first}\nEND\n{objects}PLACE o{levels}"))
            .run("check w.txt")
    };
    nested("", 30, 2).fails_with("1,000,000 placements");
    assert!(nested("SPHERE 0 0 0 1 1 1", 16, 2).succeeds().out.contains("144,703,488 triangles"));
    nested("LIGHT 0 0 0", 11, 2).fails_with("1,024 lights");
    nested("BOX 0 0 0 1 1 1", 32, 1).fails_with("32 levels");
    nested("BOX 0 0 0 1 1 1", 31, 1).succeeds();
    Folder::with("w.txt", "SPHERE 0 0 0 1 1 1\n".repeat(30_000))
        .run("check w.txt")
        .fails_with("50 million");
}

#[test]
fn looking_at_names_the_line_that_made_a_surface() {
    let folder = Folder::with(
        "w.txt",
        format!(
            "BOX -3 -1 -3 3 0 3\n{TRIANGLE}BOX 1 0 -1 4 2 1\nCUT 1 0 -0.6 3 1 0.6\nPLACE parts/a.txt AT -2 0 0"
        ),
    );
    folder.write("parts/a.txt", "OBJECT post\n\nBOX -0.5 0 -1 0 1 1\nEND\nPLACE post");
    let frames = folder.replay("w.txt", "pose 0 .4 0 0 0\npose 0 .4 0 0 -90\npose 0 .4 0 -90 0\npose 0 .4 0 90 0\npose 2 .4 0 0 0\npose 0 .4 0 0 90", "");
    let seen: Vec<_> = frames
        .iter()
        .map(|frame| {
            format!(
                "{} {} {}",
                frame.looking_at["file"], frame.looking_at["line"], frame.looking_at["distance"]
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            r#""w.txt" 2 2.0"#,
            r#""w.txt" 1 0.4"#,
            r#""w.txt" 6 3.0"#,
            r#""parts/a.txt" 3 2.0"#,
            r#""w.txt" 6 0.6"#,
            "null null null"
        ]
    );
    assert_eq!(frames[4].looking_at["clearance"], 1.2);
}

#[test]
fn a_broken_group_between_the_corners_of_a_triangle_is_an_error() {
    let world = "LET a 1\n0 0 0 0 0\n1 0 0 0 0\nGROUP AT 1 2\n0 0 0 0 0\n0 1 0 0 0\nEND\n";
    Folder::with("w.txt", world).run("check w.txt").fails_with("w.txt:4");
}
