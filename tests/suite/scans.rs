//! How a scan looks with no options.

use crate::support::*;

/// A rolling mesh of 7,200 triangles, this wide, with vertex colours around this grey.
fn land(width: f64, grey: u32) -> Folder {
    const SIDE: u32 = 61;
    let vertex = |at: u32| {
        let [x, z] = [at % SIDE, at / SIDE].map(|it| f64::from(it) / 60.0);
        let (y, level) = (0.01 * (9.0 * x).sin() + 0.01 * (7.0 * z).cos(), grey + at % 3 - 1);
        format!("{} {} {} {level} {level} {level}\n", x * width, y * width, z * width)
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let faces = corners.map(|at| format!("4 {at} {} {} {}\n", at + SIDE, at + SIDE + 1, at + 1));
    let header = "ply\nformat ascii 1.0\nelement vertex 3721\nproperty float x\nproperty float y\nproperty float z\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 3600\nproperty list uchar int vertex_indices\nend_header\n";
    let body: String = (0..SIDE * SIDE).map(vertex).chain(faces).collect();
    Folder::with("s.ply", header.to_owned() + &body)
}

const SCAN: &str = "s.ply --units m --up y";

#[test]
fn a_scan_stands_against_pale_grey_and_only_a_dark_one_is_lifted() {
    for (grey, options, wanted) in
        [(20, "", 92.0), (20, "--set render.adapt=false", 20.0), (140, "", 140.0)]
    {
        let picture =
            land(10.0, grey).render_lit(&format!("{SCAN} --at 5,2,9 --pitch -25 {options}"));
        assert_near(centre(&picture), [wanted; 3], 5.0);
        assert!(pixel(&picture, 0, 0).iter().all(|level| (190.0..230.0).contains(level)));
    }
}

#[test]
fn a_scan_from_the_air_starts_in_orbit_and_can_still_be_walked() {
    let start = |width, options: &str| {
        land(width, 140).check(&format!("{SCAN} {options}"))["start"].clone()
    };
    assert_eq!([&start(400.0, "")["mode"], &start(30.0, "")["mode"]], ["orbit", "walk"]);
    let landed = land(400.0, 140).end(SCAN, "1", "--mode walk");
    assert!(landed.grounded && landed.eye[1].abs() < 10.0, "{:?}", landed.eye);
}
