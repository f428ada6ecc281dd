//! Files that earlier releases wrote, in `tests/saved`, by the version of their format.

use crate::support::*;

/// X, Y, Z and yaw, as version 1 replayed it.
const RECORDED_END: [f64; 4] = [0.83011, 1.7, 0.09543, 42.5];

fn version(number: u32) -> Folder {
    let folder = Folder::new();
    for file in
        std::fs::read_dir(project(&format!("tests/saved/{number}"))).unwrap().map(Result::unwrap)
    {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn the_files_of_version_1_open_whole() {
    let folder = version(1);
    folder.run("config").succeeds();
    for world in ["room.txt", "room.glb", "converted.txt"] {
        let report = folder.check(world);
        assert_eq!(report["triangles"], 264, "{world}");
        assert_bounds(&report, [-4.0, -0.2, -4.0], [4.0, 3.0, 4.0]);
        assert_near(numbers(&report["start"]["eye"]), [1.0, 1.7, 3.0], 1e-6);
        let picture = folder.render(&format!("{world} --size 96x64"));
        assert!(difference(&picture, &folder.picture("room-as-drawn.png")) < 0.5, "{world}");
        let end = folder.end(world, &folder.read("recorded.walk"), "");
        assert_near([end.eye[0], end.eye[1], end.eye[2], end.yaw], RECORDED_END, 1e-4);
    }
    assert_bounds(&folder.check("model.glb"), [0.0; 3], [1200.0, 300.0, 900.0]);
}

#[test]
fn the_files_of_version_2_open_whole() {
    let folder = version(2);
    folder.run("config").succeeds();
    for world in ["flat.txt", "flat.glb", "converted.txt"] {
        let report = folder.check(world);
        assert_eq!(report["triangles"], 620, "{world}");
        assert_bounds(&report, [-4.0, -0.2, -3.0], [4.0, 2.8, 3.0]);
        assert_eq!(
            report["zones"],
            serde_json::json!([{"name": "Living room"}, {"name": "Study"}])
        );
        let picture = folder.render(&format!("{world} --size 96x64"));
        assert!(difference(&picture, &folder.picture("flat-as-drawn.png")) < 0.5, "{world}");
        // It goes through the door to the middle of the study.
        let end = folder.end(world, &folder.read("visit.walk"), "");
        assert_near(end.eye, [1.95, 1.6, 0.0], 0.15);
    }
}
