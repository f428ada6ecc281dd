//! Things far from the origin, and surfaces close together far from the eye.

use crate::start::boxes;
use crate::support::*;

const FAR: [f64; 3] = [500_000.0, 0.0, -5_400_000.0];
/// A floor, and a wall with a door 0.9 wide.
const HOUSE: [[f64; 6]; 4] = [
    [-5.0, -0.2, -9.0, 5.0, 0.0, 5.0],
    [-5.0, 0.0, -2.1, -0.22, 2.6, -1.9],
    [0.68, 0.0, -2.1, 5.0, 2.6, -1.9],
    [-0.22, 2.1, -2.1, 0.68, 2.6, -1.9],
];

#[test]
fn a_building_in_map_coordinates_keeps_its_shape_beside_a_marker_at_the_origin() {
    let marker = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    let far = HOUSE.map(|sides| std::array::from_fn(|at| sides[at] + FAR[at % 3]));
    let statements = |all: &[[f64; 6]]| -> String {
        all.iter()
            .map(|sides| format!("BOX {}\n", sides.map(|at| at.to_string()).join(" ")))
            .collect()
    };
    let (lit, [x, _, z]) = ("EYE 1.6\nSUN -1 -2 -3\nAMBIENT .2 .2 .2\nCOLOR 1 1 1\n", FAR);
    let folder = Folder::with("near.obj", boxes(&HOUSE));
    folder.write("near.txt", format!("{lit}{}", statements(&HOUSE)));
    folder.write("first.obj", boxes(&[&[marker; 9][..], &far].concat()));
    folder.write("last.obj", boxes(&[&far[..], &[marker]].concat()));
    folder.write("written.txt", format!("{lit}{}{}", statements(&[marker]), statements(&far)));
    let object = format!("OBJECT house\n{}END\nPLACE house AT {x} 0 {z}", statements(&HOUSE));
    folder.write("placed.txt", format!("{lit}{}{object}", statements(&[marker])));
    for command in ["first.obj first.glb", "written.txt again.txt", "placed.txt placed.glb"] {
        folder.run(&format!("convert {command}")).succeeds();
    }

    let view =
        |[x, _, z]: [f64; 3]| format!("--at {},1.6,{z} --size 200x150 --units m --up y", x + 0.23);
    for (near, copies) in [
        ("near.obj", &["first.obj", "last.obj", "first.glb"][..]),
        ("near.txt", &["written.txt", "placed.txt", "again.txt", "placed.glb"]),
    ] {
        let wanted = folder.render(&format!("{near} {}", view([0.0; 3])));
        for world in copies {
            assert!(
                difference(&wanted, &folder.render(&format!("{world} {}", view(FAR)))) < 0.05,
                "{world}"
            );
            assert_near(
                folder.end(world, "2 forward\n1", &view(FAR)).eye,
                [x + 0.23, 1.6, z - 6.0],
                1e-4,
            );
            let jamb = folder.end(
                world,
                &format!("pose {} 1.6 {} 90 0", x + 0.23, z - 2.0),
                "--units m --up y",
            );
            assert_near([jamb.looking_at["clearance"].as_f64().unwrap()], [0.9], 1e-4);
        }
    }
}

#[test]
fn a_sign_just_off_a_distant_wall_is_whole_with_or_without_extensions() {
    let folder = Folder::new();
    let plain_driver =
        [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_clip_control")];
    for (distance, gap) in [(60.0, 0.001), (200.0, 0.01), (500.0, 0.05)] {
        let (wall, sign) = (0.5 * distance, 0.1 * distance);
        let world = |wall_color: &str, gap: f64| {
            format!(
                "EYE 1.6\nCOLOR 0 0 1\nBOX -900 -1 -900 900 0 900\nOBJECT a\nCOLOR 1 0 0\nBOX -{sign} 2 {gap} {sign} {sign} {gap}\n\
                 COLOR {wall_color}\nBOX -{wall} 0 -1 {wall} {wall} 0\nEND\n"
            )
        };
        for (turn, environment, antialias) in [
            (0, &[][..], false),
            (40, &[], true),
            (0, &plain_driver, true),
            (40, &plain_driver, false),
        ] {
            let draw = |wall_color: &str| {
                folder.write(
                    "w.txt",
                    format!("{}PLACE a AT 0 0 -{distance} TURN {turn}", world(wall_color, gap)),
                );
                let arguments = format!(
                    "render w.txt -o a.png --at 0,1.6,0 --yaw 7 --pitch 4 --size 320x240 --set render.antialias={antialias}"
                );
                assert!(
                    folder
                        .command(&arguments)
                        .envs(environment.iter().copied())
                        .status()
                        .unwrap()
                        .success()
                );
                folder.picture("a.png").pixels().filter(|pixel| pixel.0 == [255, 0, 0]).count()
            };
            // A wall that is wholly clear hides nothing.
            let (whole, found) = (draw("0 1 0 0"), draw("0 1 0"));
            assert!(
                whole > 300 && found == whole,
                "{found} of {whole} at {distance}, {turn}, {environment:?}"
            );
        }
    }
}

#[test]
fn no_edge_behind_a_wall_shows_through_it_on_the_path_that_macos_takes() {
    // The red slab ends against the back of the green sheet, as a floor ends against a facade.
    let world = "EYE 1.6\nCOLOR 1 0 0\nBOX -4 1 -6 4 1.3 -2.001\nCOLOR 0 1 0\nBOX -9 -9 -2 9 9 -2";
    let folder = Folder::with("w.txt", world);
    let view = "--at 0,2.5,0 --yaw 25 --pitch -20 --size 320x240 --set render.antialias=true";
    let mut command = folder.command(&format!("render w.txt -o a.png {view}"));
    command
        .env("MESA_GL_VERSION_OVERRIDE", "4.1")
        .env("MESA_EXTENSION_OVERRIDE", "-GL_ARB_clip_control");
    assert!(command.status().unwrap().success());
    assert_eq!(folder.picture("a.png").pixels().filter(|pixel| pixel[0] > 0).count(), 0);
}

#[test]
fn a_ground_slab_of_any_size_is_lit_and_textured_alike() {
    let folder = Folder::new();
    folder.paint("check.png", &[[[250; 3], [120; 3]], [[120; 3], [250; 3]]]);
    let draw = |ground: &str| {
        let house = "EYE 1.6\nDAYLIGHT 120 25\nBOX -3 0 -3 3 3 3\nTEXTURE check.png";
        folder.write("w.txt", format!("{house}\n{ground}"));
        let view = "--at 12,9,-12 --yaw 140 --pitch -45 --size 160x120";
        folder.run(&format!("render w.txt -o a.png {view}")).succeeds();
        folder.picture("a.png")
    };
    let slab = |half: f64| format!("BOX -{half} -1 -{half} {half} 0 {half}");
    let wanted = draw(&slab(200.0));
    for half in [2e3, 1e4, 1e6, 1e8] {
        let found = draw(&slab(half));
        let amiss = wanted.iter().zip(found.iter()).filter(|(a, b)| a.abs_diff(**b) > 20).count();
        assert!(amiss < 30 && difference(&wanted, &found) < 1.5, "{amiss} at {half}");
    }
}
