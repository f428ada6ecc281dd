//! A scan's up axis is found, and a tilt is taken out.

use super::flat::{Flat, Vec3, ply};
use super::shell;
use crate::support::*;
use cgmath::{Deg, Matrix3};

fn lobby() -> Vec<Vec3> {
    let stations = vec![Vec3::new(4.0, 1.5, 4.0), Vec3::new(10.0, 1.5, 5.0)];
    Flat { walls: shell([[0.0; 3], [14.0, 6.0, 9.0]]), stations, ..Flat::default() }.scan()
}

#[test]
fn a_tall_lobby_is_stood_upright_whichever_axis_its_file_has_up() {
    let points = lobby();
    let text: String =
        points.iter().step_by(3).map(|at| format!("{} {} {}\n", at.x, at.y, at.z)).collect();
    let folder = Folder::with("y.xyz", text);
    folder.write("z.ply", ply(&points, Matrix3::from_angle_x(Deg(90.0))));
    folder.write("y.ply", ply(&points, Matrix3::from_angle_y(Deg(0.0))));
    for (name, up, notes) in [("y.xyz", "y", 1), ("z.ply", "z", 1), ("y.ply", "y", 0)] {
        let report = folder.check(name);
        assert!(report["up"] == up && problems(&report).len() == notes, "{name}: {report}");
        assert_near(numbers(&report["storeys"]), [0.0], 0.01);
    }
}

#[test]
fn a_tilted_scan_is_levelled_and_the_note_says_how_to_place_it() {
    let tilt = Matrix3::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), Deg(3.0));
    let folder = Folder::with("s.ply", ply(&lobby(), tilt));
    let said = folder.run("check s.ply").succeeds();
    let said = said.out + &said.err;
    assert!(said.contains("tilted by 3°"), "{said}");
    let turn = said.split('`').find(|it| it.starts_with("TURN")).unwrap();
    folder.write("w.txt", format!("PLACE s.ply {turn}\n"));
    let heights =
        |world| ["min", "max"].map(|end| folder.check(world)["bounds"][end][1].as_f64().unwrap());
    assert_near(heights("s.ply"), [0.0, 6.0], 0.04);
    assert_near(heights("w.txt"), [0.0, 6.0], 0.04);
    assert!(heights("s.ply --up y")[1] > 6.2);
}

#[test]
fn a_sloping_floor_between_upright_walls_is_no_tilt() {
    let sheared = lobby().into_iter().map(|at| at + Vec3::unit_y() * 0.05 * at.x);
    let folder =
        Folder::with("s.ply", ply(&Vec::from_iter(sheared), Matrix3::from_angle_y(Deg(0.0))));
    assert_eq!(problems(&folder.check("s.ply")), [""; 0]);
}

#[test]
fn a_small_grid_of_heights_is_not_turned_on_its_side() {
    let rows: String =
        (0..121).map(|at| format!("{} {} {}\n", at % 11 * 10, at / 11 * 10, at % 11)).collect();
    assert_eq!(Folder::with("g.xyz", rows).check("g.xyz")["up"], "z");
}
