//! No shader is compiled in mid-walk.

use crate::support::*;

/// The eye starts facing a bare wall. Behind it is one of each kind of thing that has a shader of its own.
const ROOM: &str = "EYE 1.6
DAYLIGHT
BOX -9 -1 -9 9 0 9
BOX -9 0 -2 9 5 -1
TEXTURE textures/brick.png
BOX -4 0 5 -3 2 6
FINISH 0.1 1
BOX -2 0 5 -1 2 6
TEXTURE NONE
FINISH 0.7
SPHERE 0 0 5 1 1 6
FINISH 1
OBJECT ball
SPHERE 0 0 0 0.02 0.02 0.02
END
REPEAT 20 AS i
PLACE ball AT i/5 2 8
END
COLOR 0.2 0.5 0.9 0.4
BOX 2 0 5 3 2 6
COLOR 1 1 1
GLOW 2 2 1
BOX 4 0 5 5 1 6
GLOW 0 0 0
LINES
-1 3 5 0 0
1 3 5 0 0
";

#[test]
fn what_comes_into_view_later_has_its_shaders_ready() {
    let folder = Folder::with_shipped_files();
    let turn = String::from_iter((0..36).map(|step| format!("pose 0 1.6 0 {} 0\n", step * 10)));
    folder.write("w.txt", ROOM).write("turn.walk", turn);
    for options in ["--light none", "--light simple", "", "--set render.antialias=true"] {
        let figures = folder.json(&format!("bench w.txt turn.walk --size 160x90 {options}"));
        assert_eq!(figures["late_shaders"], 0, "{options}");
    }
    // Wireframe is not warmed up, which shows that a late shader is counted.
    let figures = folder.json("bench w.txt turn.walk --size 160x90 --view wireframe");
    assert!(figures["late_shaders"].as_u64() > Some(0));
}
