//! `PAINT`, `HIDE` and `IN`, on a building that a text world places.

use super::properties::house;
use crate::support::*;
use cgmath::InnerSpace;
use worldwalk::scene::Kind;

fn placed(lines: &str) -> Folder {
    let folder = Folder::with("w.txt", format!("PLACE m.ifc\n{lines}"));
    folder.write("m.ifc", house().0);
    folder
}

/// The area of all the world, and of what is oak.
fn areas(lines: &str) -> [f64; 2] {
    let (scene, mut areas) = (placed(lines).scene("w.txt"), [0.0; 2]);
    for instance in 0..scene.instances().len() as u32 {
        for index in 0..scene.mesh(instance).triangles.len() as u32 {
            let [a, b, c] = scene.triangle(instance, index);
            let material = scene.world.material_of(scene.face(instance, Kind::Triangles, index));
            let is_oak = scene.world.materials[material as usize].name.as_deref() == Some("oak");
            areas[..=usize::from(is_oak)]
                .iter_mut()
                .for_each(|it| *it += (b - a).cross(c - a).magnitude() / 2.0);
        }
    }
    areas
}

#[test]
fn paint_takes_what_matches_or_just_the_faces_of_a_room() {
    let [whole, _] = areas("");
    assert_near(areas("PAINT table oak"), [whole, 2.0 + 4.0 * 0.75], 1e-3);
    // The room is 7.6 by 5.6, and the paint goes 2 cm in under its walls.
    for line in ["PAINT FLOOR Hall oak", "PAINT CEILING 101 oak"] {
        assert_near(areas(line), [whole, 7.64 * 5.64], 1e-3);
    }
    let [all, walls] = areas("PAINT WALLS hall oak");
    assert_near([all], [whole], 1e-3);
    assert_near([walls], [(2.0 * (7.6 + 5.6) - 0.9) * 2.8], 1.0);
    assert!(placed("PAINT FLOOR Hall oak").check("w.txt")["sun"].is_object());
    assert!(placed("").check("w.txt")["sun"].is_null());
    placed("PAINT FLOOR Hal oak").run("check w.txt").fails_with("did you mean `Hall`");
}

#[test]
fn hide_leaves_out_what_matches_in_the_latest_model_only() {
    let [whole, _] = areas("");
    let lid = 2.0 * 48.0 + 28.0 * 0.2;
    assert_near(areas("HIDE IfcRoof"), [whole - lid, 0.0], 1e-3);
    assert_near(areas("PLACE m.ifc AT 20 0 0\nHIDE L*d"), [2.0 * whole - lid, 0.0], 1e-3);
    assert!(
        problems(&placed("HIDE chimney").check("w.txt")).contains(&"warning no-match 2".into())
    );
}

#[test]
fn furniture_stands_in_a_room_of_the_model() {
    let folder = placed("OBJECT crate\nBOX 0 0 0 1 9 1\nEND\nPLACE crate IN Hall AGAINST west 0.5");
    let high = all_triangles(&folder.scene("w.txt")).concat().into_iter().filter(|at| at.y > 8.0);
    let least =
        high.fold([f64::MAX; 3], |least, at| [0, 1, 2].map(|axis| least[axis].min(at[axis])));
    assert_near(least, [0.2, 9.0, -5.3], 1e-3);
    assert!(problems(&folder.check("w.txt")).contains(&"warning does-not-fit 5".into()));
}
