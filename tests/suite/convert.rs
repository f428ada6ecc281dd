//! `convert`, by the pictures of what it writes.

use crate::support::*;

#[test]
fn every_shipped_world_keeps_its_picture_through_glb_and_back_to_text() {
    let folder = Folder::with_shipped_files();
    for name in ["classic", "gallery", "starter", "knot", "red-cube", "colour-cube", "spaceship"] {
        folder.run(&format!("convert worlds/{name}.txt {name}.glb")).succeeds();
        folder.run(&format!("convert {name}.glb {name}.txt")).succeeds();
        let draw = |world: String| {
            folder.render(&format!("{world} --size 160x120 --at 0.3,0.9,1.9 --yaw 5 --pitch -9"))
        };
        let original = draw(format!("worlds/{name}.txt"));
        for copy in [format!("{name}.glb"), format!("{name}.txt")] {
            assert_eq!(
                folder.check(&copy)["triangles"],
                folder.check(&format!("worlds/{name}.txt"))["triangles"]
            );
            assert!(difference(&original, &draw(copy.clone())) < 0.1, "{copy}");
        }
    }
    let classic = folder.read("classic.txt");
    assert!(
        classic.starts_with("NUMPOLLIES ")
            && classic.lines().skip(1).all(|line| line.is_empty()
                || line.split_whitespace().filter(|word| word.parse::<f32>().is_ok()).count() == 5)
    );
    assert_eq!(folder.check("gallery.glb")["start"], folder.check("worlds/gallery.txt")["start"]);
}

#[test]
fn an_unlit_world_is_unlit_for_other_programs_too() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let says_unlit = || {
        folder.run("convert w.txt w.glb --force").succeeds();
        String::from_utf8_lossy(&std::fs::read(folder.path("w.glb")).unwrap())
            .contains("KHR_materials_unlit")
    };
    assert!(says_unlit());
    folder.write("w.txt", format!("SUN 0 -1 0\n{TRIANGLE}"));
    assert!(!says_unlit());
}

#[test]
fn nothing_is_written_unless_everything_can_be() {
    let folder = Folder::with("w.txt", TRIANGLE);
    folder.paint("w.png", &[[[1, 2, 3]]]).write("out.png", "precious");
    folder.run("convert w.txt out.txt").fails_with("`out.png` already exists");
    assert!(!folder.path("out.txt").exists() && folder.read("out.png") == "precious");
    folder.run("convert w.txt w.txt --force").fails_with("protected");
    folder.run("convert w.txt out.txt --force").succeeds();
    assert_eq!(centre(&folder.render("out.txt")), [1.0, 2.0, 3.0]);
    assert_eq!(folder.run("convert w.txt out.fbx").status, 2);
}

#[test]
#[cfg(unix)]
fn a_file_name_cannot_write_statements() {
    let folder = Folder::with("w.txt", format!("EYE 2\n{TRIANGLE}"));
    let name = "'a\"\nBOX 0 0 0 9 9 9\n#.txt'";
    folder.run(&format!("convert w.txt {name}")).succeeds();
    let report = folder.check(name);
    assert_eq!((&report["triangles"], problems(&report)), (&1.into(), Vec::new()));
}

#[test]
fn a_model_starts_the_same_way_once_it_is_text() {
    let folder = Folder::with("room.obj", crate::start::boxes(&[[20.0, 0.0, 0.0, 28.0, 3.0, 6.0]]));
    folder.run("convert room.obj room.txt").succeeds();
    assert_near::<3>(
        numbers(&folder.check("room.txt")["start"]["eye"]),
        numbers(&folder.check("room.obj")["start"]["eye"]),
        1e-4,
    );
    folder
        .write("ball.txt", "SUN 0 -1 0\nSPHERE -5 -5 -5 5 5 5")
        .run("convert ball.txt mesh.txt")
        .succeeds();
    assert_eq!(folder.check("mesh.txt")["start"]["mode"], "orbit");
}

#[test]
fn a_refusal_names_every_file_in_the_way() {
    let folder =
        Folder::with("w.txt", format!("TEXTURE a.png\n{TRIANGLE}TEXTURE b.png\n{TRIANGLE}"));
    folder.paint("a.png", &[[[1; 3]]]).paint("b.png", &[[[2; 3]]]);
    ["out.txt", "out-1.png", "out-2.png"]
        .iter()
        .for_each(|name| _ = folder.write(name, "precious"));
    folder
        .run("convert w.txt out.txt")
        .fails_with("`out.txt`, `out-1.png`, `out-2.png` already exist");
}

#[test]
fn numbers_too_large_for_text_are_written_so_that_they_read_back() {
    let folder = Folder::with(
        "m.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 3e9 0\nvt 3e9 1\nvt -1e30 0.5\nf 1/1 2/2 3/3\nl 1/1 2/3",
    );
    folder.paint("t.png", &[[[9; 3]]]).run("convert m.obj m.txt --texture t.png").succeeds();
    assert_eq!(folder.check("m.txt")["triangles"], 1);

    folder.write("lit.txt", "SUN 0 -1 0\nOBJECT a\nLIGHT 0 1e9 0 1 1 1 1e9\nEND\nPLACE a SCALE 9\nPLACE a SCALE 1e-12\nBOX 0 0 0 1 1 1");
    folder.run("convert lit.txt copy.txt").succeeds();
    assert_eq!(folder.check("copy.txt")["triangles"], 12);
}
