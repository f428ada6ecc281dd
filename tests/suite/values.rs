//! Names, expressions, repetition, parameters and materials.

use crate::shapes::{mesh_of, volume};
use crate::support::*;

/// Of the one box that the text ends with.
#[track_caller]
fn top(text: &str, options: &str) -> f64 {
    let report = Folder::with("w.txt", text).check(&format!("w.txt {options}"));
    report["bounds"]["max"][1].as_f64().unwrap_or_else(|| panic!("{text}: {report}"))
}

#[test]
fn expressions_follow_the_rules_of_arithmetic() {
    for (value, wanted) in [
        ("H+0.3", 2.8),
        ("(W + 9.8)/2", 6.9),
        ("2+3*W^2", 50.0),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2^-1", 0.5),
        ("10-W-1", 5.0),
        ("12/W/3", 1.0),
        ("-7%3", 2.0),
        ("1--H", 3.5),
        ("sin(30)+cos( 60 )+tan(45)", 2.0),
        ("atan(1)", 45.0),
        ("sqrt(abs(-W))*floor(0.3/0.1)+round(H)", 9.0),
        ("1e1\u{2212}höhe*2.0f", 4.0),
        ("h", -1.0),
    ] {
        let text =
            format!("LET H 2.5\nlet W = 4\nLET höhe=3\nLET h -1\nBOX 0 -99 0  1 {value} 1 // W");
        assert_near([top(&text, "")], [wanted], 1e-6);
    }
    assert_eq!(top("LET H 2\nBOX (0, 0, 0) (H, (H + 1)*2, 1)", ""), 6.0);
    assert_eq!(top("LET H 2,5\nBOX 0 0 0 1 H+0,25 1", ""), 2.75);
    assert_eq!(top("LET wall 3\nwall 0 0 0 0\n-wall 0 0 1 0\nLET a 1\n0 wall*2 a 0 a", ""), 6.0);
}

#[test]
fn a_line_of_plain_numbers_reads_as_it_always_did() {
    let bounds = |text: &str| Folder::with("w.txt", format!("LET H 1\n{text}")).check("w.txt");
    assert_bounds(&bounds("BOX 0 0.0-3.0 1 1 1"), [0.0, 0.0, -3.0], [1.0; 3]);
    assert_bounds(&bounds("BOX 0 0.0-3.0 0 1 1 1"), [0.0, -3.0, 0.0], [1.0; 3]);
    assert_bounds(&bounds("BOX 0 0.0-3.0 0 H 1 1"), [0.0, -3.0, 0.0], [1.0; 3]);
    assert_bounds(&bounds("CUT BOX 0 0 0 1 1 3-1\nCONE 0 0 0 1 1 3-1"), [0.0; 3], [1.0, 1.0, 2.0]);
}

#[test]
fn headings_of_old_worlds_stay_prose() {
    for heading in [
        "Wall 1",
        "WALL 2",
        "WALL",
        "LEFT WALL 1",
        "Use brick",
        "USE BRICK",
        "Daylight",
        "Sky 1 1 1",
        "ZONE A",
        "VIEW FROM THE DOOR",
        "let us begin",
        "Repeat 3",
        "repeat as needed",
        "GROUP 1",
        "Group A",
        "ARCH (north side)",
        "WALL 1 (4 x 3 m)",
        "DOME",
        "OPENING 2",
        "SET x 5",
        "MATERIAL",
        "Group stairs",
        "Material wood",
        "Finish 1",
        "Cone 2",
        "Wall 1 (4 x 3)",
        "Dome 1 2 3 4 5 6 7",
        "View from the door",
    ] {
        for world in [TRIANGLE, "BOX -1 0 -2 1 1 -2\n"] {
            let report = Folder::with("w.txt", format!("{heading}\n{world}")).check("w.txt");
            assert_eq!(problems(&report), ["warning unknown-statement 1"], "{heading}: {report}");
            assert_bounds(&report, [-1.0, 0.0, -2.0], [1.0, 1.0, -2.0]);
        }
    }
    for heading in ["GROUP A", "REPEAT 2", "group"] {
        let report = Folder::with(
            "w.txt",
            format!("NUMPOLLIES 2\n{heading}\n{TRIANGLE}{heading}\n{TRIANGLE}"),
        )
        .check("w.txt");
        assert!(
            report["triangles"] == 2 && problems(&report) == ["warning unknown-statement 2"],
            "{report}"
        );
    }
}

#[test]
fn a_capitalised_shape_zone_or_view_counts_when_its_line_is_complete() {
    let folder = Folder::new();
    folder.paint("h.png", &[[[0; 3], [255; 3]], [[255; 3], [0; 3]]]);
    for line in [
        "Sphere 0 0 0 1 2 1",
        "Cone 0 0 0 1 2 1",
        "Dome 0 0 0 1,5 2 1",
        "Prism 0 2  0 0  1 0  0 1",
        "Wall 0 2 0.2  0 0  4 0",
        "Gable 0 0 0 1 2 1 x",
        "Arch 0 0 0 1 2 1 z",
        "Lathe 1 0  1 2",
        "Rod 0 0 0 0 2 0 0.1",
        "Spiral 0 0 0 3 0.5 3 90 6",
        "Terrain 0 0 0 1 2 1 h.png",
        "Zone hall 0 0 0 1 2 1",
        "View door 0 1 2 0 0",
        "Opening box 5 -1 5 6 0 6",
    ] {
        let (word, values) = line.split_once(' ').unwrap();
        let report = |word: &str| {
            let text = format!("BOX -9 -1 -9 9 0 9\nOBJECT a\n{word} {values}\nEND\nPLACE a");
            folder.write("w.txt", text).check("w.txt")
        };
        assert_eq!(report(word), report(&word.to_uppercase()), "{line}");
        assert_ne!(report(word), report("//"), "{line}");
    }
    assert_eq!(top("REPEAT 3 AS i\nCone i 0 0 i+1 i+1 1\nEND", ""), 3.0);
}

#[test]
fn a_name_holds_to_the_end_of_its_object_or_repeat() {
    assert_eq!(top("LET y 1\nREPEAT 3\nLET y y*2\nBOX 0 0 0 1 y 1\nEND", ""), 8.0);
    assert_eq!(
        top("LET y 1\nREPEAT 3\nLET y 9\nEND\nGROUP\nLET y 5\nEND\nBOX 0 0 0 1 y 1", ""),
        1.0
    );
    assert_eq!(
        top("LET y 1\nOBJECT a WITH w 1\nBOX 0 0 0 w y 1\nEND\nLET y 7\nPLACE a WITH w y", ""),
        1.0
    );
}

#[test]
fn repeats_count_from_zero_and_nest() {
    let text = "REPEAT 4 AS i\nREPEAT i AS j\nGROUP AT 2*i 2*j 0\nBOX 0 0 0 1 1 1+j\nEND\nEND\nEND\nREPEAT 0\nBOX 0 0 0 99 99 99\nEND";
    assert_near([volume(&mesh_of(text).unwrap())], [1.0 + 3.0 + 6.0], 1e-6);
    assert_bounds(&Folder::with("w.txt", text).check("w.txt"), [2.0, 0.0, 0.0], [7.0, 5.0, 3.0]);
    let square = "QUADS\nREPEAT 4 AS i\nsin(i*90) cos(i*90) 0  0 0\nEND";
    assert_bounds(
        &Folder::with("w.txt", square).check("w.txt"),
        [-1.0, -1.0, 0.0],
        [1.0, 1.0, 0.0],
    );
}

#[test]
fn parameters_make_one_mesh_for_each_set_of_values() {
    let text = "OBJECT a WITH w 1 h w*2\nBOX 0 0 0 w h 1\nEND\nREPEAT 9 AS i\nPLACE a WITH w 1+i%3 AT 5*i 0 0\nEND\nPLACE a AT 0 9 0 WITH h 0.5";
    let folder = Folder::with("w.txt", text);
    assert_near(
        [volume(&all_triangles(&folder.scene("w.txt")))],
        [3.0 * (2.0 + 8.0 + 18.0) + 0.5],
        1e-6,
    );
    assert_eq!(folder.scene("w.txt").world.meshes.len(), 4);
}

#[test]
fn a_top_level_let_can_be_replaced() {
    let text = "LET H 2\nLET H H+1\nLET F H*2\nGROUP\nLET H 1\nBOX 0 0 0 1 F+H 1\nEND";
    assert_eq!(
        [top(text, ""), top(text, "--let H=4"), top(text, "--let H=4 --let F=0.5")],
        [7.0, 11.0, 1.5]
    );
    let folder = Folder::with("w.txt", text);
    folder.run("check w.txt --let h=1").fails_with("did you mean `H`");
    folder.write("street.txt", "LET H 9\nPLACE w.txt\nPLACE w.txt AT 2 0 0 WITH H 3");
    assert_bounds(&folder.check("street.txt --let H=50"), [0.0; 3], [3.0, 9.0, 1.0]);
    folder
        .write("street.txt", "PLACE w.txt WITH G 3")
        .run("check street.txt")
        .fails_with("`LET G`");
}

#[test]
fn each_mistake_is_reported_once_with_its_place_and_what_to_write() {
    for (text, wanted, column, words) in [
        ("BOX 0 0 0 1 H + 0.3 1", "bad-expression 3", 15, "`H+0.3`"),
        ("LET F H + 0.3", "bad-expression 3", 9, "`H+0.3`"),
        ("GROUP TURN H +90\nEND", "bad-expression 3", 14, "`H+0.3`"),
        ("LET F 3\nBOX 0 0 0 1 2F 1", "bad-expression 4", 13, "`*`"),
        ("LET D H -1", "unexpected-text 3", 9, "take out the space"),
        ("ROOF -H H -H H H+2 H x", "unknown-statement 3", 1, "not a statement"),
        ("LET F H+ 0.3", "bad-expression 3", 8, "`H+0.3`"),
        ("BOX 0 0 0 1 heigth 1", "unknown-name 3", 13, "did you mean `height`"),
        ("BOX 0 0 0 1 2H 1", "bad-expression 3", 14, "`*`"),
        ("BOX 0 0 0 1 (H+1 1", "bad-expression 3", 13, "not closed"),
        ("BOX 0 0 0 1 H) 1", "bad-expression 3", 14, "no `(`"),
        ("BOX 0 0 0 1 sine(H) 1", "unknown-name 3", 13, "sin, cos"),
        ("LET a sqrt(-H)", "bad-number 3", 7, "no finite value"),
        ("BXO 0 0 0 H H H", "unknown-statement 3", 1, "`BOX`"),
        ("H = 3", "unknown-statement 3", 1, "`LET`"),
        ("REPEAT 5 AS i\nBOX 0 0 0 1 1 1/(i-3)\nEND", "bad-number 4", 15, "here i = 3"),
        ("REPEAT 2.5\nBOX 0 0 0 1 1 1\nEND", "bad-value 3", 8, "whole"),
        ("REPEAT n\nEND", "unknown-name 3", 8, "`LET n value`"),
        ("REPEAT 2\nGROUP\nEND", "missing-end 3", 1, "`REPEAT`"),
        ("GROUP a AT 1 2 3", "missing-end 3", 1, "`GROUP`"),
        ("GROUP a AT 1 2\nEND", "missing-number 3", 15, "GROUP [name]"),
        (
            "OBJECT a WITH w 1\nCONE 0 0 0 w 1 1\nEND\nPLACE a WITH w 0\nPLACE a WITH w 0",
            "bad-value 4",
            6,
            "here w = 0",
        ),
        ("OBJECT a WITH width 1\nEND\nPLACE a WITH widht 2", "unknown-name 5", 14, "`width`"),
        ("OBJECT a WITH w q\nEND\nPLACE a", "unknown-name 3", 17, "`q`"),
        ("OBJECT a WITH w 1\nPLACE a WITH w w+1\nEND", "places-itself 4", 7, "itself"),
        ("MATERIAL brick COLOR #a53\nUSE brik", "unknown-material 4", 5, "`brick`"),
        ("MATERIAL a COLOR #a53\nMATERIAL a COLOR #123", "duplicate-material 4", 10, "line 3"),
        ("OBJECT a\nEND\nPLACE a SPIN 3 SWING 90", "bad-value 5", 16, "only one"),
    ] {
        let report =
            Folder::with("w.txt", format!("LET H 2\nLET height 3\n{text}\nBOX 0 0 0 1 1 1"))
                .check("w.txt");
        let (error, errors) = (
            &report["diagnostics"][0],
            problems(&report).into_iter().filter(|problem| problem.starts_with("error")),
        );
        assert_eq!(
            errors.collect::<String>().trim_start_matches("error "),
            wanted,
            "{text}: {report}"
        );
        assert!(
            error["column"] == column && error["message"].as_str().unwrap().contains(words),
            "{text}: {report}"
        );
    }
}

#[test]
fn a_runaway_is_refused_before_it_is_built() {
    let doubling: String = (1..15)
        .map(|level| {
            format!(
                "OBJECT o{level} WITH n 0\nREPEAT 2*n AS i\nPLACE o{} WITH n n+i\nEND\nEND\n",
                level - 1
            )
        })
        .collect();
    for text in [
        "REPEAT 1e9\nEND".into(),
        "REPEAT 3000\nREPEAT 3000\nBOX 0 0 0 1 1 1\nEND\nEND".into(),
        "REPEAT 9000 AS i\nREPEAT i\nBOX 0 0 0 1 1 1\nEND\nEND".into(),
        "OBJECT a\nBOX 0 0 0 1 1 1\nEND\nREPEAT 9000 AS i\nREPEAT i\nPLACE a\nEND\nEND".into(),
        "OBJECT a WITH w 1\nBOX 0 0 0 w 1 1\nEND\nREPEAT 9000 AS i\nREPEAT i AS j\nPLACE a WITH w 1+j\nEND\nEND".into(),
        "REPEAT 9000 AS i\nREPEAT 3*i+1\n0 0 0 0 0\nEND\nREPEAT 2\n1 0 0 0 0\nEND\nLET a 1\nEND"
            .into(),
        format!("{}BOX 0 0 0 1 1 1\n{}", "REPEAT 2\n".repeat(30), "END\n".repeat(30)),
        format!(
            "OBJECT o0 WITH n 0\nREPEAT n*1000\nBOX 0 0 0 1 1 1\nEND\nEND\n{doubling}PLACE o14 WITH n 2"
        ),
    ] {
        // Built in earnest, these would first meet the limit on triangles or on placements.
        let run =
            Folder::with("w.txt", text).run("check w.txt").fails_with("10 million statements");
        assert_eq!(run.err.matches("error[").count(), 1, "{run:?}");
    }
    let placing = |level| {
        format!(
            "OBJECT o{level} WITH n 1\nPLACE o{0} WITH n 2*n\nPLACE o{0} WITH n 2*n+1\nEND\n",
            level - 1
        )
    };
    let tree = format!(
        "OBJECT o0 WITH n 1\nBOX 0 0 0 1 1 n\nEND\n{}",
        (1..27).map(placing).collect::<String>()
    );
    let long = |more| format!("REPEAT 1e6 AS i\nLET a {}i\n{more}END", "i+".repeat(2000));
    for text in [tree, long(""), long("REPEAT a%2\nEND\n")] {
        Folder::with("w.txt", text).run("check w.txt").fails_with("10 million statements");
    }
    Folder::with("w.txt", format!("LET a {}1", "(".repeat(30_000)))
        .run("check w.txt")
        .fails_with("nested too deeply");
}

#[test]
fn a_world_that_is_counted_first_is_built_whole_and_pays_once() {
    // Twice 6 million statements would be over the limit.
    let text = "A title\nREPEAT 3 AS i\nBOX 0 0 0 1 i+1 1\nREPEAT 2e6\nEND\nMATERIAL m COLOR 1 0 0\nEND\nUSE m\nBOX 2 0 0 3 1 1";
    let report = Folder::with("w.txt", text).check("w.txt");
    assert_eq!(problems(&report), ["warning unknown-statement 1"]);
    assert_eq!(report["triangles"], 4 * 12);
}

#[test]
fn floors_and_ceilings_take_their_own_materials_and_the_names_reach_a_glb() {
    let text = "COLOR 0 0 0\nMATERIAL wall COLOR 1 0 0\nMATERIAL boards COLOR #0f0\nMATERIAL \"pale blue\" COLOR 0 0 1\nMATERIAL bare\nOBJECT hole\nOPENING BOX 1 1 -1 4 2 1\nEND\nUSE bare\nBOX -3 -1 -3 3 4 3\nUSE wall FLOOR boards CEILING \"pale blue\"\nCUT CYLINDER -2 0 -2 2 3 2\nPLACE hole";
    let folder = Folder::with("w.txt", text);
    folder.run("convert w.txt w.glb").succeeds();
    for name in ["w.txt", "w.glb"] {
        let seen =
            ["0,1,0", "0,1,0 --pitch -90", "0,1,0 --pitch 90", "2.5,1.5,0 --pitch -90", "0,1,9"]
                .map(|at| centre(&folder.render(&format!("{name} --at {at}"))));
        assert_eq!(
            seen,
            [
                [255.0, 0.0, 0.0],
                [0.0, 255.0, 0.0],
                [0.0, 0.0, 255.0],
                [0.0, 255.0, 0.0],
                [255.0; 3]
            ]
        );
        assert!(
            folder
                .scene(name)
                .world
                .materials
                .iter()
                .any(|material| material.name.as_deref() == Some("pale blue"))
        );
    }
}

#[test]
fn a_surface_and_a_warning_know_the_values_that_made_them() {
    let folder = Folder::with(
        "w.txt",
        "OBJECT a WITH h 1\nSTAIRS 0 0 0 1 h 1 +x 10\nEND\nREPEAT 2 AS i\nPLACE a AT 2*i+1 0 0 WITH h 1+i\nEND",
    );
    folder.run("check w.txt --strict").fails_with("here h = 2; placed with i = 1");
    let scene = folder.scene("w.txt");
    let hit = scene
        .pick(&worldwalk::base::camera::Pose { eye: [1.5, 0.1, 5.0].into(), yaw: 0.0, pitch: 0.0 })
        .unwrap();
    assert_eq!(scene.world.values_of(hit.face).unwrap(), "h = 1; placed with i = 0");
}

#[test]
fn no_damage_to_a_world_of_names_causes_a_panic() {
    let text = "LET H 2\nMATERIAL m COLOR #a53\nOBJECT d WITH w 1 h w*2\nOPENING ARCH -w/2 0 -1 w/2 h 1 z\nGROUP l SWING 90\nPRISM 0 h 0 0 w 0 w .1\nEND\nEND\nUSE m FLOOR m\nWALL 0 H+1 .2 -3 0 3 0 3 3\nREPEAT 2 AS i\nPLACE d AT i*2-1 0 0 WITH w (1+i)/2\nLATHE 1 0 i 1\nEND\nSPIRAL 4 0 4 6 2 6 90 3 RAIL left\nCUT ROD 4 0 4 6 1 5 .3\nZONE z 1 0 1 2 1 2 RESTART\nVIEW v 0 1 2 3 4\n";
    abuse(&Folder::new(), "w.txt", text.as_bytes());
}

#[test]
fn a_parameter_may_be_a_text_or_a_file() {
    let object = "OBJECT slab WITH file a.png room \"Room one\" w 1\nTEXTURE file\nBOX 0 0 0 w 1 1\nZONE room 0 0 0 1 1 1\nEND\n";
    let placed = "PLACE slab\nPLACE slab AT 2 0 0 WITH room \"B // 2\" file art/b.png w 2\nLET c c.png\nPLACE art/wall.txt AT 6 0 0 WITH image c";
    let folder = Folder::with("w.txt", [object, placed].concat());
    folder.write("art/wall.txt", "LET image b.png\nTEXTURE image\nBOX 0 0 0 1 1 1");
    for name in ["a.png", "art/b.png", "c.png"] {
        folder.paint(name, &[[[9; 3]]]);
    }
    let report = folder.check("w.txt");
    assert_eq!(problems(&report), [""; 0]);
    assert_eq!(report["zones"], serde_json::json!([{"name": "Room one"}, {"name": "B // 2"}]));
    let textures = report["textures"].to_string();
    assert!(["a.png", "art/b.png", "c.png"].iter().all(|it| textures.contains(it)), "{textures}");
    folder
        .write("w.txt", "LET w \"wide\"\nBOX 0 0 0 w 1 1")
        .run("check w.txt")
        .fails_with("`w` is a text");
}

#[test]
fn include_shares_objects_materials_and_values() {
    let world = "INCLUDE lib/parts.txt\nOBJECT foot\nBOX 0 0 0 9 9 9\nEND\nUSE red\nPLACE foot AT -9 0 0 SCALE 0.1\nPLACE post AT W 0 0 WITH h 5 image own.png";
    let folder = Folder::with("w.txt", world);
    let parts = "INCLUDE sizes.txt\nMATERIAL red TEXTURE red.png\nOBJECT foot\nCOLOR 1 1 1\nBOX 0 -1 0 1 0 1\nEND\nOBJECT post WITH h 1 image red.png\nTEXTURE image\nBOX 0 0 0 1 h 1\nPLACE foot\nEND";
    folder.write("lib/parts.txt", parts).write("lib/sizes.txt", "LET W 300cm");
    folder.paint("lib/red.png", &[[[255, 0, 0]]]).paint("own.png", &[[[9; 3]]]);
    let report = folder.check("w.txt");
    assert_eq!(problems(&report), [""; 0]);
    assert_bounds(&report, [-9.0, -1.0, 0.0], [4.0, 5.0, 1.0]);
    assert!(
        folder.run("convert w.txt out.txt").status == 0
            && folder.read("out.txt").contains("EYE 1.6")
    );
    assert_bounds(&folder.check("w.txt --let W=7"), [-9.0, -1.0, 0.0], [8.0, 5.0, 1.0]);
    folder
        .write("w.txt", world.replace("h 5", "h 0 w 1"))
        .run("check w.txt")
        .fails_with("has no parameter `w`");
    folder.write("w.txt", world).write("lib/sizes.txt", "LET W 3\nLET X oops");
    assert_eq!(problems(&folder.check("w.txt")), ["error unknown-name 2"]);
    folder
        .write("lib/sizes.txt", "INCLUDE ../w.txt")
        .run("check w.txt")
        .fails_with("includes itself");
}
