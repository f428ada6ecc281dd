//! Spotlights and ceiling lamps, against pools of light that are worked out here.

use crate::support::*;

const FLOOR: &str = "EYE 1.6\nCOLOR 1 1 1\nBOX -9 -1 -9 9 0 9\n";
/// From 4 up with a view of 90°, 40 pixels are 2 units on the floor.
const ABOVE: &str = "--at 0,4,0 --yaw 0 --pitch -90 --size 161x161 --set camera.fov=90.356 --set render.adapt=false";

/// The linear light on the floor at these distances from the origin.
fn pool<const N: usize>(folder: &Folder, arguments: &str, distances: [f64; N]) -> [[f64; 3]; N] {
    let picture = folder.render_lit(&format!("{arguments} {ABOVE}"));
    distances.map(|x| {
        pixel(&picture, 80 + (20.0 * x).round() as u32, 80).map(|level| linear(level / 255.0))
    })
}

#[test]
fn a_spot_lights_its_target_as_a_lamp_would_in_a_pool_as_wide_as_its_angle() {
    let spot = "SPOT 0 3 0  0 0 0  60  0.8 0.8 0.8";
    let scaled = "GROUP SCALE 3\nSPOT 0 1 0  0 0 0  60  0.8 0.8 0.8\nEND";
    for (spot, light) in [(spot, "simple"), (spot, "real"), (scaled, "simple")] {
        let folder = Folder::with("w.txt", format!("{FLOOR}{spot}"));
        // The edge is at 3 tan 30° = 1.73, and the soft part begins at 3 tan 24° = 1.34.
        let [middle, inside, soft, outside] =
            pool(&folder, &format!("w.txt --light {light}"), [0.0, 1.2, 1.55, 1.85])
                .map(|it| it[1]);
        let cosine = 3.0 / 1.2f64.hypot(3.0);
        assert_near([middle, inside, outside], [0.8, 0.8 * cosine.powi(3), 0.0], 0.02);
        assert!((0.05..0.3).contains(&soft), "{soft}");
    }
}

#[test]
fn a_spot_takes_a_hex_colour_and_is_kept_by_convert() {
    let folder = Folder::with("w.txt", format!("{FLOOR}SPOT 1 3 0  0 0 0  50 #ff8000 30"));
    let wanted = pool(&folder, "w.txt --light simple", [0.0, 1.0, 2.0]);
    assert_near(wanted[0], [1.0, linear(128.0 / 255.0), 0.0].map(|it| it * 0.9f64.sqrt()), 0.01);
    for [from, to] in [["w.txt", "a.glb"], ["w.txt", "b.txt"], ["a.glb", "c.txt"]] {
        folder.run(&format!("convert {from} {to}")).succeeds();
        let found = pool(&folder, &format!("{to} --light simple"), [0.0, 1.0, 2.0]);
        found.into_iter().zip(wanted).for_each(|(found, wanted)| assert_near(found, wanted, 0.01));
    }
    for (line, problem) in
        [("SPOT 0 3 0  0 3 0  40", "cannot aim"), ("SPOT 0 3 0  0 0 0  200", "from 1 to 180")]
    {
        folder.write("w.txt", format!("{FLOOR}{line}")).run("check w.txt").fails_with(problem);
    }
}

#[test]
fn a_room_with_no_lamp_gets_one_in_the_middle_of_its_ceiling() {
    let rooms = "EYE 1.6\nCOLOR 0.1 0.1 0.1\nBOX -3.2 -1 -3.2 9 5 3.2\nCOLOR 1 1 1\nCUT -3 0 -3 3 4.2 3\nCUT 4 0 -3 8 2.5 3\n";
    let folder = Folder::with("w.txt", format!("{rooms}LIGHT 6 2 0"));
    let [middle, aside] =
        pool(&folder, "w.txt --lamps --set render.exposure=-1", [0.0, 2.5]).map(|it| it[0]);
    // Straight from the lamp comes (0.6 + 0.06 × 36) / 3.75², and the white walls add more.
    assert!(2.0 * middle > 0.196 && aside < middle && aside > middle / 2.0, "{middle} {aside}");
    assert_eq!(pool(&folder, "w.txt", [0.0]), [[0.0; 3]]);
    let next_door =
        |options: &str| centre(&folder.render_lit(&format!("w.txt --at 6,1.6,2 {options}")));
    assert_near(next_door("--lamps"), next_door(""), 1.0);
    let lit = folder
        .write("w.txt", format!("{rooms}LIGHT 6 2 0\nLIGHT 0 2 0"))
        .run("render w.txt --lamps --size 8x8 -o p.png");
    assert!(lit.err.contains("lacks a lamp"), "{lit:?}");
}
