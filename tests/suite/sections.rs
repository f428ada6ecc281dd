//! `render --cut`, and the caps of any plane.

use crate::support::*;
use cgmath::{InnerSpace, vec3};
use worldwalk::base::camera::ClipPlane;

/// A hollow cube, with a red block at one end of its inside and a green one at the other.
const SHELL: &str = "BACKGROUND 0 0 1\nCOLOR 1 1 1\nBOX -3 -3 -3 3 3 3\nCUT -2 -2 -2 2 2 2
COLOR 1 0 0\nBOX 1.5 -1 -1 2 1 1\nCOLOR 0 1 0\nBOX -2 -1 -1 -1.5 1 1\n";

#[test]
fn a_section_faces_its_cut_and_fills_the_walls() {
    let folder = Folder::with("w.txt", SHELL);
    assert_eq!(centre(&folder.render("w.txt --cut x=0")), [255.0, 0.0, 0.0]);
    assert_eq!(centre(&folder.render("w.txt --cut x=0 --yaw 90")), [0.0, 255.0, 0.0]);
    // From 10 away, a unit on the plane is 5.6 pixels.
    let picture = folder.render("w.txt --cut x=0 --at 10,0,0 --yaw 90");
    let [inside, wall, outside] = [23, 18, 13].map(|x| pixel(&picture, x, 32));
    assert_eq!(
        [centre(&picture), inside, outside],
        [[0.0, 255.0, 0.0], [255.0; 3], [0.0, 0.0, 255.0]]
    );
    assert!(wall.iter().all(|&level| (30.0..70.0).contains(&level)), "{wall:?}");
    folder.run("render w.txt --cut x=30 -o a.png").fails_with("from -3 to 3");
}

#[test]
fn real_light_falls_in_through_an_upright_cut() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nSUN 1 0 0\nCOLOR 1 1 1\nBOX -3 -3 -3 3 3 3\nCUT -2 -2 -2 2 2 2",
    );
    let lit = |options| {
        centre(&folder.render_lit(&format!(
            "w.txt --light real --set render.adapt=false --at=-1,0,0 --yaw=-90 {options}"
        )))[0]
    };
    assert!(lit("") < 5.0 && lit("--cut x=0") > 200.0);
}

#[test]
fn the_caps_of_slanting_planes_have_the_area_of_the_cut() {
    let scene = Folder::with("w.txt", "BOX -1 -1 -1 1 1 1").scene("w.txt");
    let area = |planes: &[ClipPlane]| {
        let caps = worldwalk::plan::caps(&scene, planes, 1.6);
        caps.iter().map(|[a, b, c]| (b - a).cross(c - a).magnitude() / 2.0).sum::<f64>()
    };
    let through_middle = |normal: cgmath::Vector3<f64>| ClipPlane {
        point: vec3(0.0, 0.0, 0.0),
        normal: normal.normalize(),
    };
    // Across its long diagonal, a cube is cut in a regular hexagon with sides of √2.
    assert_near([area(&[through_middle(vec3(1.0, 1.0, 1.0))])], [3.0 * 3f64.sqrt()], 1e-5);
    // Each of two planes cuts half of the other's square away.
    assert_near(
        [area(&[vec3(1.0, 0.0, 0.0), vec3(0.0, -1.0, 0.0)].map(through_middle))],
        [4.0],
        1e-5,
    );
}
