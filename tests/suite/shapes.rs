//! Each shape: its bounds, volume, smoothness and texture.

use crate::support::*;
use cgmath::InnerSpace;
use std::collections::HashMap;
use std::f64::consts::PI;
use worldwalk::scene::Scene;

pub type Mesh = Vec<[cgmath::Vector3<f64>; 3]>;

pub fn mesh_of(text: &str) -> Option<Mesh> {
    let scene = Scene::new(Folder::with("w.txt", text).load("w.txt").world?);
    Some(all_triangles(&scene))
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [cgmath::Vector3<f64>; 3]> {
    mesh.iter().copied()
}

/// By the divergence theorem, so it is right only for a closed surface that faces outwards.
pub fn volume(mesh: &Mesh) -> f64 {
    triangles(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

pub fn area(mesh: &Mesh) -> f64 {
    triangles(mesh).map(|[a, b, c]| (b - a).cross(c - a).magnitude() / 2.0).sum()
}

/// Every edge is run along as often one way as the other: no gap, and no T-junction.
pub fn is_watertight(mesh: &Mesh) -> bool {
    let mut edges = HashMap::<_, i32>::new();
    for corners in triangles(mesh) {
        let corners = corners
            .map(|corner| [corner.x, corner.y, corner.z].map(|value| (value + 0.0).to_bits()));
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
            *edges.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    edges.values().all(|&balance| balance == 0)
}

#[test]
fn shapes_fill_their_boxes_with_the_right_volume() {
    const CURVED: f64 = 0.01;
    for (shape, wanted, share) in [
        ("BOX 3 3 4 1 0 0", 24.0, 1e-6),
        ("RAMP 1 0 0 3 3 4 -x", 12.0, 1e-6),
        ("RAMP 1 0 0 3 3 4 +z", 12.0, 1e-6),
        ("STAIRS 1 0 0 3 3 4 -z 4", 24.0 * 10.0 / 16.0, 1e-6),
        ("GABLE 1 0 0 3 3 4 x", 12.0, 1e-6),
        ("GABLE 1 0 0 3 3 4 z", 12.0, 1e-6),
        ("PRISM 3 0  1 0  1 4  2 4  2 1  3 1  3 0  2 0  1 0", 15.0, 1e-6),
        ("WALL 0 3 0.5  1.25 0.25  2.75 0.25  2.75 3.75  1.25 3.75  1.25 0.25", 15.0, 1e-6),
        ("WALL 0 3 1  1 0.5  2.5 0.5  2.5 4", 15.0, 1e-6),
        // It runs into its own side, and that part counts once.
        (
            "WALL 0 3 0.5  1.25 0  1.25 3.75  2.75 3.75  2.75 2  1.25 2",
            3.0 * (2.0 + 3.375 - 1.25),
            1e-6,
        ),
        ("CYLINDER 1 0 0 3 3 4", 24.0 * PI / 4.0, CURVED),
        ("SPHERE 1 0 0 3 3 4", 24.0 * PI / 6.0, CURVED),
        ("DOME 1 0 0 3 3 4", 24.0 * PI / 6.0, CURVED),
        ("CONE 1 0 0 3 3 4", 24.0 * PI / 12.0, CURVED),
        ("ARCH 1 0 0 3 3 4 z", 4.0 * (4.0 + PI / 2.0), CURVED),
        ("ARCH 1 0 0 3 3 4 x", 2.0 * (4.0 + 2.0 * PI), CURVED),
    ] {
        assert_bounds(
            &Folder::with("w.txt", shape).check("w.txt"),
            [1.0, 0.0, 0.0],
            [3.0, 3.0, 4.0],
        );
        let mesh = mesh_of(shape).unwrap();
        assert!((volume(&mesh) / wanted - 1.0).abs() < share, "{shape}: {}", volume(&mesh));
        assert!(is_watertight(&mesh), "{shape}");
    }
    for (shape, wanted) in [
        ("ROD 1 2 3 4 6 15 0.5", 13.0 * PI / 4.0),
        ("ROD 0 0 0 0 -2 0 1", 2.0 * PI),
        ("LATHE 1 0  1 2  0 5", 3.0 * PI),
        ("LATHE 2 0  3 0  3 1  2 1  2 0", 5.0 * PI),
        ("LATHE 2 0  2 3  1 3  1 1", 10.0 * PI),
        ("ARCH 0 0 0 4 1 1 z", PI),
    ] {
        let mesh = mesh_of(shape).unwrap();
        assert!((volume(&mesh) / wanted - 1.0).abs() < CURVED && is_watertight(&mesh), "{shape}");
    }
}

/// The distance from each eye straight down, or up.
fn distances(world: &Folder, pitch: f64, eyes: &[[f64; 3]]) -> Vec<Option<f64>> {
    let script: String =
        eyes.iter().map(|[x, y, z]| format!("pose {x} {y} {z} 0 {pitch}\n")).collect();
    world
        .replay("w.txt", &script, "")
        .iter()
        .map(|frame| frame.looking_at["distance"].as_f64())
        .collect()
}

#[test]
fn a_spiral_begins_on_the_x_side_and_turns_as_yaw_does() {
    let eyes = [[0.7, 9.0, -0.2], [-0.2, 9.0, -0.7], [-0.7, 9.0, 0.2], [0.2, 9.0, 0.7]];
    let left = Folder::with("w.txt", "SPIRAL -1 0 -1 1 3 1 270 6");
    assert_eq!(distances(&left, -90.0, &eyes), [Some(8.5), Some(7.5), Some(6.5), None]);
    let right = Folder::with("w.txt", "SPIRAL -1 0 -1 1 3 1 -270 6");
    assert_eq!(distances(&right, -90.0, &eyes), [None, Some(6.0), Some(7.0), Some(8.0)]);
}

#[test]
fn open_stairs_leave_room_beneath_and_a_rail_keeps_you_on_them() {
    let stairs = |options: &str| {
        Folder::with(
            "w.txt",
            format!("EYE 1.6\nBOX -9 -1 -9 9 0 9\nSTAIRS 0 0 -4 1 3 0 -z 15 {options}"),
        )
    };
    let under = "pose -1 1.6 -3.7 -90 0\n1 forward";
    assert!(
        stairs("").end("w.txt", under, "").eye[0] < 0.0
            && stairs("OPEN").end("w.txt", under, "").eye[0] > 1.9
    );
    for (rail, falls) in [
        ("", [true, true]),
        ("RAIL left", [false, true]),
        ("rail right open", [true, false]),
        ("RAIL both", [false; 2]),
    ] {
        let off = |side| format!("pose 0.5 1.6 1 0 0\n1 forward\n0.6 strafe_{side}\n2");
        assert_eq!(
            ["left", "right"].map(|side| stairs(rail).end("w.txt", &off(side), "").eye[1] == 1.6),
            falls,
            "{rail}"
        );
    }
}

#[test]
fn terrain_has_the_heights_of_its_image_with_north_at_the_top() {
    let folder = Folder::with("w.txt", "TERRAIN 0 1 0 8 5 2 h.png");
    let heights =
        image::ImageBuffer::<image::Luma<u16>, _>::from_vec(3, 2, vec![65535, 0, 0, 0, 16384, 100])
            .unwrap();
    heights.save(folder.path("h.png")).unwrap();
    let found = distances(
        &folder,
        -90.0,
        &[[0.0, 9.0, 0.0], [4.0, 9.0, 2.0], [8.0, 9.0, 2.0], [2.0, 9.0, 0.0]],
    );
    assert_near(std::array::from_fn(|at| 9.0 - found[at].unwrap()), [5.0, 2.0, 1.0061, 3.0], 5e-4);
    let solid = all_triangles(
        &folder
            .write("w.txt", "TERRAIN 0 1 0 8 5 2 h.png\nCUT SPHERE -1 3 -1 2 6 1")
            .scene("w.txt"),
    );
    assert!(is_watertight(&solid));
    folder
        .write("w.txt", "TERRAIN 0 1 0 8 5 2 gone.png")
        .run("check w.txt")
        .fails_with("w.txt:1:21");
}

#[test]
fn curved_faces_are_smooth_and_tiles_keep_their_size() {
    for shape in [
        "CONE -3 0 -3 3 5 3",
        "DOME -3 0 -3 3 3 3",
        "LATHE 2 0  3 0  3 4  2 4  2 0",
        "ROD 0 0 0 3 4 1 0.8",
        "ARCH 0 0 0 3 4 1 z",
        "BOX -4 0 -4 4 5 4\nCUT DOME -3 0 -3 3 3 3",
        "BOX -4 0 -4 4 5 4\nOBJECT a\nOPENING ARCH -1 0 -9 1 3 9 z\nEND\nPLACE a TURN 30",
    ] {
        let scene = Folder::with(
            "w.txt",
            format!("TEXTURE NONE\nMATERIAL m TEXTURE a.png TILE 0.5\nUSE m\n{shape}"),
        )
        .scene("w.txt");
        let (mesh, mut areas, mut smooth) = (scene.mesh(0), [0.0; 2], 0);
        for (corners, _) in mesh.triangles.iter() {
            let [a, b, c] = corners.map(|corner| mesh.position(corner));
            let [u, v, w] =
                corners.map(|corner| cgmath::Vector2::from(mesh.uv(0, corner).map(f64::from)));
            let (face, tiles) = ((b - a).cross(c - a), (v - u).perp_dot(w - u));
            // A mirrored texture would have a negative area.
            areas[usize::from((tiles * 0.25 / face.magnitude() - 1.0).abs() < 0.25)] +=
                face.magnitude();
            for normal in
                corners.map(|corner| cgmath::Vector3::from(mesh.normal(corner).map(f64::from)))
            {
                smooth += usize::from(normal.magnitude() > 0.0);
                assert!(
                    normal.magnitude() == 0.0 || normal.dot(face.normalize()) > 0.99,
                    "{shape}"
                );
            }
        }
        assert!(smooth > 100 && areas[0] < 0.04 * areas[1], "{shape}: {smooth} {areas:?}");
    }
}

#[test]
fn a_shape_that_encloses_nothing_is_refused_at_its_place() {
    for (shape, column, words) in [
        (
            "PRISM 0 1  0 0  2 2  2 0  0 2",
            22,
            "from `2 0` to `0 2` meets the side from `0 0` to `2 2`",
        ),
        ("PRISM 0 1  0 0  1 0  2 0", 22, "crosses itself"),
        ("PRISM 0 1  0 0  1 0  1", 23, "a number is missing"),
        ("WALL 0 3 0.2  1 1  1 1", 15, "no length"),
        ("WALL 0 3 0  0 0  1 1", 10, "more than 0"),
        ("WALL 3 3 1  0 0  1 1", 6, "no height"),
        ("LATHE 1 0  -1 2", 12, "negative"),
        ("LATHE 0 0  0 2", 7, "encloses no space"),
        ("ROD 1 1 1  1 1 1  2", 5, "no length"),
        ("GABLE 0 0 0 1 1 1 y", 19, "x or z"),
        ("SPIRAL 0 0 0 1 1 1 0 5", 20, "more than 0 degrees"),
        ("STAIRS 0 0 0 1 1 1 +x 5 RAIL", 29, "left, right or both"),
        ("CUT SPHER 0 0 0 1 1 1", 5, "`SPHERE`"),
    ] {
        let report = Folder::with("w.txt", format!("BOX 0 0 0 1 1 1\n{shape}")).check("w.txt");
        let error = &report["diagnostics"][0];
        assert!(
            error["severity"] == "error"
                && error["column"] == column
                && error["message"].as_str().unwrap().contains(words),
            "{shape}: {report}"
        );
    }
}

#[test]
fn terrain_takes_elevations_as_floats_or_signed_integers() {
    use tiff::encoder::{TiffEncoder, colortype};
    let folder = Folder::new();
    let encoder =
        |name: &str| TiffEncoder::new(std::fs::File::create(folder.path(name)).unwrap()).unwrap();
    let metres = [412.0, 414.0, 420.0, 9999.0];
    let mut floats = encoder("floats.tif");
    let mut image = floats.new_image::<colortype::Gray32Float>(2, 2).unwrap();
    image.encoder().write_tag(tiff::tags::Tag::from_u16_exhaustive(42_113), "9999").unwrap();
    image.write_data(&metres).unwrap();
    encoder("signed.tif").write_image::<colortype::GrayI16>(2, 2, &[-20, 0, 60, -32_768]).unwrap();
    encoder("shares.tif")
        .write_image::<colortype::Gray64Float>(2, 2, &[0.0, 0.25, 0.5, f64::NAN])
        .unwrap();
    let channel = exr::prelude::SpecificChannels::build().with_channel("Y");
    let pixels =
        channel.with_pixel_fn(|at: exr::math::Vec2<usize>| (metres[(2 * at.y() + at.x()) % 3],));
    exr::prelude::WritableImage::write(&exr::prelude::Image::from_channels((2, 2), pixels))
        .to_file(folder.path("y.exr"))
        .unwrap();
    for (name, third) in
        [("floats.tif", 8.0), ("signed.tif", 8.0), ("shares.tif", 4.0), ("y.exr", 8.0)]
    {
        let triangles = all_triangles(
            &folder.write("w.txt", format!("TERRAIN 0 0 0 1 8 1 {name}")).scene("w.txt"),
        );
        let top = |[x, z]: [f64; 2]| {
            triangles
                .iter()
                .flatten()
                .filter(|at| at.x == x && at.z == z)
                .fold(0.0, |top, at| at.y.max(top))
        };
        assert_near(
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(top),
            [0.0, 2.0, third, 0.0],
            1e-3,
        );
    }
}
