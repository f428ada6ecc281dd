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
