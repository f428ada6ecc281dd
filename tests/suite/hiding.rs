//! What `hide` takes away, and what stays away through a reload.

use crate::start::boxes;
use crate::support::*;
use cgmath::vec3;
use worldwalk::scene::{Mask, Ray, Scene};

/// The distance to what is seen after each line of the script.
fn distances(folder: &Folder, world: &str, lines: &[&str]) -> Vec<Option<f64>> {
    let scripts = (1..=lines.len()).map(|count| lines[..count].join("\n"));
    scripts
        .map(|script| {
            folder.end(world, &script, "--mode fly --units m --up y").looking_at["distance"]
                .as_f64()
        })
        .collect()
}

#[test]
fn on_a_cut_its_faces_go_and_on_a_box_all_of_it() {
    let folder = Folder::with(
        "w.txt",
        "BOX -5 -5 -5 5 5 0\nBOX -5 -5 0 5 5 5\nCUT -1 -1 -2 1 1 2\nCUT 2 -1 -1 3 1 1",
    );
    let script = [
        "pose 0 0 -1 0 0",
        "hide",
        "pose 0 0 1 180 0",
        "pose 0 0 -0.5 -90 0",
        "pose 0 0 -9 180 0",
        "hide",
        "pose 0 0 -0.5 -90 0",
    ];
    let wanted = [Some(1.0), Some(4.0), Some(4.0), Some(2.0), Some(4.0), Some(14.0), None];
    assert_eq!(distances(&folder, "w.txt", &script), wanted);
}

#[test]
fn in_a_model_with_no_groups_the_joined_piece_goes() {
    let walls = boxes(&[[-1.0, -1.0, -3.0, 1.0, 1.0, -2.0], [-1.0, -1.0, -6.0, 1.0, 1.0, -5.0]]);
    let folder = Folder::with("m.obj", walls.replace("g box", "# "));
    folder.run("convert m.obj m.glb").succeeds();
    for world in ["m.obj", "m.glb"] {
        assert_eq!(
            distances(&folder, world, &["pose 0 0 0 0 0", "hide", "hide"]),
            [Some(2.0), Some(5.0), None]
        );
    }
}

#[test]
fn hiding_one_copy_leaves_the_others() {
    for shape in ["BOX", "SPHERE"] {
        let copies: String = (0..20).map(|at| format!("PLACE a AT {} 0 -4\n", 3 * at)).collect();
        let folder = Folder::with(
            "w.txt",
            format!("COLOR 1 0 0\nOBJECT a\n{shape} -1 -1 -1 1 1 1\nEND\n{copies}"),
        );
        folder.write("s", "pose 0 0 0 0 0\nhide\npose 0 0 0 0 0\npose 3 0 0 0 0");
        folder.run("replay w.txt s -o f --size 9x9").succeeds();
        assert_eq!(
            [0, 1, 2].map(|frame| centre(&folder.picture(&format!("f/0000{frame}.png")))[0]),
            [255.0, 0.0, 255.0]
        );
    }
}

#[test]
fn what_is_hidden_stays_hidden_where_it_still_exists() {
    let post = |x: f64, height: f64| format!("BOX {} 0 -3 {} {height} -2\n", x - 0.5, x + 0.5);
    let (a, b, c) = (post(0.0, 2.0), post(2.0, 2.0), post(4.0, 2.0));
    let object = format!("OBJECT post\n{a}END\n");
    let look = |scene: &Scene, x: f64| {
        scene.nearest(Ray::endless(vec3(x, 1.0, 0.0), vec3(0.0, 0.0, -1.0)), Mask::Solid)
    };
    // The post at 2 is hidden before each edit.
    for (before, after, shown) in [
        (
            format!("{a}{b}{c}"),
            format!("// more\n{c}{}{a}{b}", post(6.0, 2.0)),
            [true, false, true, true],
        ),
        (format!("{a}{b}{c}"), format!("{a}{}{c}", post(2.0, 3.0)), [true, false, true, false]),
        (format!("{a}{b}{c}"), format!("{a}{c}"), [true, false, true, false]),
        (format!("{a}{b}{c}"), format!("{a}{c}{}", post(6.0, 2.0)), [true, false, true, true]),
        (
            format!("{object}PLACE post\nPLACE post AT 2 0 0"),
            format!("{object}PLACE post AT 4 0 0\nPLACE post\nPLACE post AT 2 0 0"),
            [true, false, true, false],
        ),
        (
            format!("{object}PLACE post\nPLACE post AT 2 0 0"),
            format!("{object}PLACE post\nPLACE post AT 6 0 0"),
            [true, false, false, false],
        ),
        (
            format!("{object}PLACE post AT 2 0 0\nPLACE post"),
            format!("{object}PLACE post"),
            [true, false, false, false],
        ),
    ] {
        let folder = Folder::new();
        let [mut old, mut new] =
            [&before, &after].map(|text| folder.write("w.txt", text).scene("w.txt"));
        old.hide([old.select(look(&old, 2.0).unwrap().face)]);
        new.carry_on_from(&old);
        assert_eq!([0.0, 2.0, 4.0, 6.0].map(|x| look(&new, x).is_some()), shown, "{after}");
    }
}
