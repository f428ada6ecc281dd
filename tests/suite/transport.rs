//! Light transport with no camera and no OpenGL, against answers from closed formulas.

use crate::support::*;
use std::f64::consts::PI;
use worldwalk::light::{Irradiance, Rgb, Setup, Transport};

const UP: [f64; 3] = [0.0, 1.0, 0.0];
const ORIGIN: [f64; 3] = [0.0; 3];
const PATHS: u32 = 20_000;
/// Nothing is lit by this speck, but a world must hold something.
const SPECK: &str = "COLOR 0 0 0\nBOX 9 -9 9 9.01 -8.99 9.01\n";
/// The sRGB level of a linear 0.5.
const HALF: &str = "COLOR 0.735357 0.735357 0.735357\n";

fn transport_in(folder: &Folder, name: &str) -> Transport {
    Transport::new(&Setup {
        scene: folder.scene(name),
        eye_height: 1.6,
        sun: None,
        cut: None,
        is_white: false,
    })
}

fn at(world: &str, point: [f64; 3], normal: [f64; 3]) -> Irradiance {
    let folder = Folder::with("w.txt", format!("EYE 1.6\n{world}"));
    transport_in(&folder, "w.txt").irradiance(point.into(), normal.into(), PATHS)
}

#[track_caller]
fn assert_within(percent: f64, found: Rgb, wanted: f64) {
    assert_near(found.to_array().map(f64::from), [wanted; 3], wanted * percent / 100.0);
}

/// From a point to a parallel rectangle that has one corner straight above it.
fn form_factor(width: f64, depth: f64, height: f64) -> f64 {
    let term = |a: f64, b: f64| a / a.hypot(height) * (b / a.hypot(height)).atan();
    (term(width, depth) + term(depth, width)) / (2.0 * PI)
}

#[test]
fn an_even_sky_lights_a_tilted_sensor_by_the_share_that_it_sees() {
    let world = "SKY 0.6 0.6 0.6\nAMBIENT 5 5 5\nCOLOR 0 0 0\nBOX -900 0 -900 900 0 900";
    for tilt in [0.0, 60.0, 90.0f64].map(f64::to_radians) {
        let found = at(world, [0.0, 0.5, 0.0], [tilt.sin(), tilt.cos(), 0.0]);
        assert_within(0.5, found.total(), 0.6 * (1.0 + tilt.cos()) / 2.0);
    }
}

#[test]
fn a_lamp_follows_the_cosine_and_the_inverse_square() {
    let model = serde_json::json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 900}]}},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"translation": [0, 2, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"translation": [0, -9, 0], "mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "m.bin", "byteLength": 36}],
    });
    let folder = Folder::with("m.gltf", model.to_string());
    folder.write(
        "m.bin",
        [0f32, 0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 0.0, 9.0].map(f32::to_le_bytes).concat(),
    );
    let transport = transport_in(&folder, "m.gltf");
    for [x, y] in [[0.0, 0.0], [0.0, -2.0], [3.0, 0.0f64]] {
        let (distance, found) =
            (x.hypot(2.0 - y), transport.irradiance([x, y, 0.0].into(), UP.into(), 0));
        let lux = 900.0 * ((2.0 - y) / distance) / distance.powi(2);
        assert_within(0.3, found.lamps, lux / (683.0 * PI));
    }
    // A text world's lamp fades as (1 - (distance / range)²)².
    let found = at(&format!("{SPECK}LIGHT 3 4 0  2 2 2  10"), ORIGIN, UP);
    assert_within(0.3, found.lamps, 2.0 * 0.8 * 0.75 * 0.75);
}

#[test]
fn a_shadow_ends_where_geometry_puts_it() {
    // Both throw the edge of a roof that is 4 m up to x = 0.4.
    for (source, lit) in
        [("SUN 0.6 -1 0", 1.0 / 1.36f64.sqrt()), ("LIGHT -4.4 8 0", 8.0 / 4.81f64.hypot(8.0))]
    {
        let world = format!("{source}  1 1 1\nCOLOR 0 0 0\nBOX -9 4 -9 -2 4 9");
        assert_eq!(at(&world, [0.39, 0.0, 0.0], UP).total(), Rgb::ZERO, "{source}");
        assert_within(0.1, at(&world, [0.41, 0.0, 0.0], UP).total(), lit);
    }
}

#[test]
fn the_sky_through_a_roof_light_and_a_glowing_panel_give_their_form_factor() {
    let room = "COLOR 0 0 0\nBOX -3 -0.2 -3 3 2.001 3\nCUT -2.8 0 -2.8 2.8 2 2.8\n";
    for opening in ["CUT 0 1 0 1.5 3 1\nSKY 4 4 4", "GLOW 4 4 4\nBOX 0 1.999 0 1.5 1.999 1"] {
        let found = at(&format!("{room}{opening}"), ORIGIN, UP);
        assert_within(1.5, found.indirect, 4.0 * form_factor(1.5, 1.0, 2.0));
    }
}

#[test]
fn sunlight_bounces_off_a_floor_by_its_albedo() {
    let world = format!("SUN 0 -1 0  3 3 3\n{HALF}BOX -2 0 -1 2 0 1");
    let found = at(&world, [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]);
    assert_eq!(found.sun, Rgb::ZERO);
    assert_within(1.0, found.indirect, 3.0 * 0.5 * 4.0 * form_factor(2.0, 1.0, 1.0));
}

#[test]
fn a_closed_box_that_glows_sums_all_its_bounces() {
    // A bounce takes white as 0.8.
    for (color, albedo) in [(HALF, 0.5), ("COLOR 1 1 1\n", 0.8)] {
        let world = format!("{color}GLOW 0.1 0.1 0.1\nBOX -2 0 -3 2 2.5 3");
        for (point, normal) in [(ORIGIN, UP), ([1.5, 2.0, -2.0], [1.0, 0.0, 0.0])] {
            assert_within(1.5, at(&world, point, normal).total(), 0.1 / (1.0 - albedo));
        }
        assert_eq!(at(&world, ORIGIN, UP), at(&world, ORIGIN, UP));
    }
}

#[test]
fn each_pane_of_glass_takes_its_share_of_the_sun_and_of_the_sky() {
    let pane = |y: f64| format!("BOX -900 {y} -900 900 {y} 900\n");
    for (panes, passed) in [(pane(1.0), 0.7), (pane(1.0) + &pane(1.1), 0.49)] {
        let world = format!("SUN 0.1 -1 0.3  2 2 2\nSKY 1 1 1\nCOLOR 0 0 0 0.3\n{panes}");
        let found = at(&world, ORIGIN, UP);
        assert_within(0.5, found.sun, 2.0 * passed / 1.1f64.sqrt());
        assert_within(0.5, found.indirect, passed);
    }
}
