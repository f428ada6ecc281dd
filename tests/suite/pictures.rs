//! Pixels, against values worked out here from the documented formulas.

use crate::support::*;
use cgmath::{InnerSpace, Vector3, vec3};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
/// From here, the square from -1 to 1 in the plane z = 0 fills the picture.
const FACING: &str = "--at 0,0,1 --set camera.fov=90";

fn pane(z: f64) -> String {
    format!("QUADS\n-1 -1 {z} 0 0\n1 -1 {z} 1 0\n1 1 {z} 1 1\n-1 1 {z} 0 1\n")
}

fn picture(text: &str, options: &str) -> image::RgbImage {
    Folder::with("w.txt", text).render(&format!("w.txt {options}"))
}

fn lit(surface: [f64; 3], light: impl Fn(usize) -> f64) -> [f64; 3] {
    [0, 1, 2].map(|channel| level(linear(surface[channel]) * light(channel)))
}

#[test]
fn textures_are_upright_and_repeat_under_each_filter() {
    let folder = Folder::with("w.txt", "QUADS\n-1 -1 0 0 0\n1 -1 0 2 0\n1 1 0 2 1\n-1 1 0 0 1\n");
    folder.paint("w.png", &[[RED, GREEN], [BLUE, WHITE]]);
    let draw =
        |filter: &str| folder.render(&format!("w.txt {FACING} --set render.filter={filter}"));
    let nearest = draw("nearest");
    assert_eq!(
        [(2, 2), (30, 2), (34, 2), (62, 2), (2, 62), (62, 62)].map(|at| nearest[at].0),
        [RED, GREEN, RED, GREEN, BLUE, WHITE]
    );
    assert_near(centre(&draw("linear")), [127.5; 3], 2.0);

    // Far too many tiles for the pixels: only mipmaps average them.
    folder.write("w.txt", "QUADS\n-1 -1 0 0 0\n1 -1 0 333 0\n1 1 0 333 333\n-1 1 0 0 333\n");
    let is_grey = |pixel: &image::Rgb<u8>| pixel.0.iter().all(|level| level.abs_diff(128) <= 2);
    assert!(draw("mipmap").pixels().all(is_grey) && !draw("linear").pixels().all(is_grey));
}

#[test]
fn one_grey_is_the_same_as_a_background_a_colour_a_vertex_colour_and_a_texel() {
    for level in [1, 10, 64, 128, 200, 254] {
        let grey = format!("{0} {0} {0}", f64::from(level) / 255.0);
        let vertices =
            ["-1 -1", "1 -1", "0 1"].map(|corner| format!("{corner} 0 {grey}\n")).concat();
        let folder = Folder::new();
        folder.paint("grey.png", &[[[level; 3]]]);
        for text in [
            format!("BACKGROUND {grey}\n{}", pane(5.0)),
            format!("COLOR {grey}\n{}", pane(0.0)),
            format!("COLUMNS x y z r g b\n{vertices}"),
            format!("TEXTURE grey.png\n{}", pane(0.0)),
            format!("AMBIENT 1 1 1\nTEXTURE grey.png\n{}", pane(0.0)),
        ] {
            assert_eq!(
                folder.write("w.txt", &text).render(&format!("w.txt {FACING}"))[(32, 32)].0,
                [level; 3],
                "{text}"
            );
        }
    }
}

#[test]
fn ambient_sun_and_point_light_follow_the_formula_from_either_side() {
    let (surface, ambient, sun_color, lamp_color) =
        ([0.9, 0.6, 0.3], [0.05, 0.1, 0.2], [0.5, 0.4, 0.3], [0.3, 0.6, 0.9]);
    for (side, range) in [(1.0, f64::INFINITY), (-1.0, f64::INFINITY), (1.0, 1.4), (-1.0, 1.4)] {
        let (sun, lamp) = (vec3(1.0, -2.0, -2.0f64), vec3(0.4, 0.2, 0.5 * side));
        let lights = format!(
            "AMBIENT .05 .1 .2\nSUN 1 -2 -2 .5 .4 .3\nLIGHT .4 .2 {} .3 .6 .9 {}",
            lamp.z,
            range.to_string().replace("inf", "")
        );
        let found = picture(
            &format!("{lights}\nCOLOR .9 .6 .3\n{}", pane(0.0)),
            &format!("--at 0,0,{side} --yaw {} --set camera.fov=90", 90.0 - 90.0 * side),
        );
        for (x, y, _) in found.enumerate_pixels() {
            let across = |pixel: u32| (f64::from(pixel) + 0.5) / 32.5 - 1.0;
            let (to_lamp, normal) =
                (lamp - vec3(across(x) * side, -across(y), 0.0), vec3(0.0, 0.0, side));
            let fade = (1.0 - (to_lamp.magnitude() / range).powi(2)).max(0.0).powi(2);
            let (from_sun, from_lamp) =
                (normal.dot(-sun.normalize()).max(0.0), normal.dot(to_lamp.normalize()) * fade);
            assert_near(
                pixel(&found, x, y),
                lit(surface, |c| ambient[c] + sun_color[c] * from_sun + lamp_color[c] * from_lamp),
                1.5,
            );
        }
    }
}

#[test]
fn normals_stay_right_under_uneven_and_mirrored_scales() {
    // The plane x + 2y + 3z = 0, flat and with normals of its own.
    let flat = "COLUMNS x y z\n-3 0 1\n3 -3 1\n0 3 -2\n";
    let smooth = "COLUMNS x y z nx ny nz\n-3 0 1 1 2 3\n3 -3 1 1 2 3\n0 3 -2 1 2 3\n";
    for (triangle, spin) in [(flat, ""), (smooth, ""), (smooth, "SPIN 9")] {
        for [x, y, z] in [[1.0, 1.0, 1.0], [3.0, 0.5, 1.0], [-1.0, 1.0, 1.0], [2.0, -0.5, -3.0f64]]
        {
            let normal: Vector3<f64> = vec3(1.0 / x, 2.0 / y, 3.0 / z).normalize() * z.signum();
            let text = format!(
                "SUN -1 -1 -2\nCOLOR 1 .8 .6\nOBJECT a\n{triangle}END\nPLACE a SCALE {x} {y} {z} {spin}"
            );
            let wanted =
                lit([1.0, 0.8, 0.6], |_| normal.dot(vec3(1.0, 1.0, 2.0).normalize()).max(0.0));
            assert_near(centre(&picture(&text, "--at 0,0,4")), wanted, 1.5);
            assert_near(
                centre(&picture(&text, "--at 0,0,4 --view normals")),
                normal.map(|n| 255.0 * (n / 2.0 + 0.5)).into(),
                1.5,
            );
        }
    }
}

#[test]
fn a_light_moves_with_its_object_and_the_nearest_of_many_are_used() {
    let far_lamps: String =
        (0..100).map(|index| format!("LIGHT {} 0 -50 1 1 1 2\n", 5 * index)).collect();
    let text = format!(
        "{far_lamps}OBJECT lamp\nLIGHT 1 0 0 .5 .5 .5\nEND\nPLACE lamp TURN -90\nCOLOR 1 1 1\n{}",
        pane(0.0)
    );
    assert_near(centre(&picture(&text, FACING)), [level(0.5); 3], 1.5);
}

#[test]
fn translucent_panes_blend_far_to_near_in_either_file_order() {
    let (red, blue) =
        (format!("COLOR 1 0 0 0.5\n{}", pane(0.0)), format!("COLOR 0 0 1 0.5\n{}", pane(-0.01)));
    // From an angle, the centres of these triangles are in no useful order.
    for view in [FACING, "--at 1.5,1,1 --yaw 55 --pitch -30"] {
        let found = picture(&[&*red, &blue].concat(), view);
        assert_eq!(found, picture(&[&*blue, &red].concat(), view));
        assert!(found.pixels().all(|pixel| pixel[0] == 0 || pixel[0].abs_diff(128) <= 1));
        assert_near(centre(&found), [127.5, 0.0, 63.75], 1.5);
    }
    let crossing = picture(
        &format!("{red}COLOR 0 0 1 0.5\n-1 -1 0.3 0 0\n1 -1 -0.3 0 0\n1 1 -0.3 0 0\n-1 1 0.3 0 0"),
        FACING,
    );
    assert_near(pixel(&crossing, 20, 32), [63.75, 0.0, 127.5], 1.5);
    assert_near(pixel(&crossing, 44, 32), [127.5, 0.0, 63.75], 1.5);
}

#[test]
fn a_texture_with_holes_is_cut_out() {
    let folder = Folder::with("w.txt", format!("BACKGROUND 0 0 1\n{}", pane(0.0)));
    image::RgbaImage::from_fn(2, 1, |x, _| [255, 0, 0, 255 * x as u8].into())
        .save(folder.path("w.png"))
        .unwrap();
    let found = folder.render(&format!("w.txt {FACING} --set render.filter=nearest"));
    assert_eq!([found[(10, 32)].0, found[(54, 32)].0], [BLUE, RED]);
}

#[test]
fn spin_at_a_time_is_the_matching_turn_at_any_frame_rate() {
    let world = |how: &str| {
        format!(
            "SUN -1 -2 -3\nOBJECT a\nBOX 0 0 0 .5 .3 .2\nEND\nOBJECT b\nPLACE a AT .2 0 0 {how}\nEND\nPLACE b SCALE 1 2 -1 {how}"
        )
    };
    let turned = picture(&world("TURN 70 45 -20"), "--at 0,0,2");
    let folder = Folder::with("w.txt", world("TURN 10 5 0 SPIN 30 20 -10"));
    assert!(difference(&turned, &folder.render("w.txt --at 0,0,2 --time 2")) < 0.02);
    assert!(difference(&turned, &folder.render("w.txt --at 0,0,2")) > 1.0);
    for fps in [1, 7] {
        folder.write("wait.walk", "2").run(&format!("replay w.txt wait.walk --at 0,0,2 --mode fly --light simple --size 65x65 --set render.antialias=false --fps {fps} -o f")).succeeds();
        assert!(difference(&turned, &folder.picture(&format!("f/{:05}.png", 2 * fps))) < 0.02);
    }
}

#[test]
fn shapes_tile_in_line_and_fit_shows_an_image_once() {
    let folder = Folder::new();
    folder.paint("t.png", &[[RED, GREEN], [BLUE, WHITE]]);
    let draw = |text: &str| {
        folder
            .write("w.txt", text)
            .render(&format!("w.txt {FACING} --size 64x64 --set render.filter=nearest"))
    };
    let whole = draw("TEXTURE t.png TILE 0.5\nBOX -1 -1 -1 1 1 0");
    assert_eq!([(3, 3), (11, 3), (19, 3), (3, 11)].map(|at| whole[at].0), [RED, GREEN, RED, BLUE]);
    assert_eq!(whole, draw("TEXTURE t.png TILE 0.5\nBOX -1 -1 -1 0.13 1 0\nBOX 0.13 -1 -1 1 1 0"));
    let fitted = draw("TEXTURE t.png FIT\nBOX -1 -1 -1 1 1 0");
    assert_eq!(
        [(3, 3), (28, 28), (36, 3), (3, 60), (60, 60)].map(|at| fitted[at].0),
        [RED, RED, GREEN, BLUE, WHITE]
    );
}

#[test]
fn fog_lines_views_and_antialiasing() {
    assert_near(
        centre(&picture(
            &format!("BACKGROUND 0 0 1\nFOG 0.5 2.5\nCOLOR 1 0 0\n{}", pane(0.0)),
            FACING,
        )),
        [191.25, 0.0, 63.75],
        1.5,
    );
    let line_on_wall =
        format!("AMBIENT 0 0 0\n{}COLOR 0 1 0\nLINES\n-1 0 0 0 0\n1 0 0 0 0", pane(0.0));
    assert_eq!(picture(&line_on_wall, FACING)[(20, 32)].0, GREEN);

    let wires = picture(&pane(-0.2), &format!("{FACING} --view wireframe"));
    assert_eq!([wires[(32, 32)].0, wires[(20, 20)].0], [WHITE, [0; 3]]);
    let xray = |text: &str| centre(&picture(text, &format!("{FACING} --view xray")));
    assert_near(
        xray(&(pane(0.0) + &pane(-1.0))),
        xray(&pane(0.0)).map(|level| 2.0 * level - level * level / 255.0),
        1.0,
    );
    let deep: String = (0..60).map(|layer| pane(-0.01 * f64::from(layer))).collect();
    assert!(xray(&deep)[0] < 150.0 && xray(&deep)[2] < 230.0, "{:?}", xray(&deep));
    assert!(xray(&pane(0.0))[2] > 20.0);

    let has_greys = |on: bool| {
        picture(&format!("COLOR 1 1 1\n{TRIANGLE}"), &format!("--set render.antialias={on}"))
            .iter()
            .any(|&level| level % 255 != 0)
    };
    assert!(has_greys(true) && !has_greys(false));
}

#[test]
fn tiny_huge_and_distant_worlds_are_drawn_alike() {
    let draw = |scale: f64, x: f64| {
        let text = format!(
            "SUN -1 -2 -3\nOBJECT a\nBOX -9 -1 -9 9 0 9\nBOX -1 0 -3 0 1 -2\nCOLOR 1 0 0\nBOX -2 0 -9 2 2 -8.9\nEND\nPLACE a SCALE {scale} AT {x} 0 {x}"
        );
        picture(&text, &format!("--at {x},{},{x}", scale / 2.0))
    };
    let usual = draw(1.0, 0.0);
    for (scale, x) in [(0.02, 0.0), (70.0, 0.0), (1.0, 4_000_000.3)] {
        assert!(difference(&usual, &draw(scale, x)) < 0.2, "{scale} {x}");
    }
}

#[test]
fn shipped_worlds_are_clean_and_match_their_pictures_in_the_docs() {
    let folder = Folder::with_shipped_files();
    let worlds = std::fs::read_dir(project("worlds")).unwrap().map(|file| file.unwrap().path());
    let names: Vec<_> = worlds
        .filter(|path| path.extension().unwrap() == "txt")
        .map(|path| path.file_stem().unwrap().display().to_string())
        .collect();
    assert!(names.len() >= 7);
    for name in names {
        folder.run(&format!("check --strict worlds/{name}.txt")).succeeds();
        let wanted =
            image::open(project(&format!("docs/pictures/{name}.png"))).unwrap().into_rgb8();
        let found = folder.render_lit(&format!(
            "worlds/{name}.txt --size {}x{} --set render.antialias=true",
            wanted.width(),
            wanted.height()
        ));
        // Drivers differ along edges, but a lost detail changes a whole patch.
        let [found, wanted] = [found, wanted].map(|picture| {
            image::imageops::thumbnail(&picture, picture.width() / 8, picture.height() / 8)
        });
        let worst = found.iter().zip(wanted.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 12 && difference(&found, &wanted) < 1.0, "{name}: {worst}");
    }
    assert_eq!(Folder::new().render(""), folder.render("worlds/gallery.txt"));
}

#[test]
fn a_picture_larger_than_one_framebuffer_is_whole() {
    // Red runs across and green up, so a tile out of place would show.
    let folder = Folder::with(
        "w.txt",
        "COLUMNS x y z r g b\nQUADS\n-1 -1 0 0 0 1\n1 -1 0 1 0 1\n1 1 0 1 1 1\n-1 1 0 0 1 1",
    );
    folder
        .run(&format!(
            "render w.txt {FACING} -o a.bmp --size 12001x12001 --set render.antialias=true"
        ))
        .succeeds();
    let found = folder.picture("a.bmp");
    let share = |pixel: u32| (f64::from(pixel) + 0.5) / 12001.0;
    for (x, y) in (0..12001).flat_map(|at| [(at, at), (at, 12000), (0, at), (at, 12000 - at)]) {
        assert_near(pixel(&found, x, y), [level(share(x)), level(1.0 - share(y)), 255.0], 1.5);
    }

    // A point on the border between two tiles is in both.
    folder.write("p.obj", "v 0 0.0001 0\nv 0 9 0");
    let point = folder.render(&format!("p.obj {FACING} --size 20x6000"));
    assert_eq!(point.pixels().filter(|pixel| pixel.0 != [0; 3]).count(), 20 * 20);
}

#[test]
fn shaders_are_plain_ascii() {
    let shaders: Vec<_> = std::fs::read_dir(project("src/render/shaders"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(!shaders.is_empty());
    shaders.iter().for_each(|path| assert!(std::fs::read(path).unwrap().is_ascii(), "{path:?}"));
}

#[test]
fn colours_may_be_written_in_hex() {
    for (statements, wanted) in [
        ("COLOR #aa5533", [170.0, 85.0, 51.0]),
        ("colour #A53 # brick", [170.0, 85.0, 51.0]),
        ("COLOR #ff000080", [128.0, 0.0, 0.0]),
        ("BACKGROUND #0000ff\nCOLOR #f00 0.25", [64.0, 0.0, 191.0]),
        ("AMBIENT #804020\nCOLOR 1 1 1 #aa5533", [128.0, 64.0, 32.0]),
    ] {
        assert_near(centre(&picture(&format!("{statements}\n{}", pane(0.0)), FACING)), wanted, 1.0);
    }
    let said = |text: &str| {
        problems(&Folder::with("w.txt", format!("BOX 0 0 0 1 1 1\n{text}")).check("w.txt"))
    };
    assert_eq!(said("COLOR #aa553"), ["error bad-color 2"]);
    assert_eq!(said("LIGHT 0 2 0 #ff8800"), ["warning ignored-label 2"]);
    assert_eq!(said("LIGHT 0 2 0 #bed"), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Mesa's software renderer, whose memory is the process's own"]
fn memory_that_opengl_refuses_is_an_error_and_no_black_picture() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let draw = |megabytes: u64, size: &str| {
        let options = format!("-o {size}.png --size {size} --set render.antialias=true");
        folder.run_within(megabytes, &format!("render w.txt {options}"))
    };
    let enough = (3..40).map(|step| 100 * step).find(|&limit| draw(limit, "8x8").status == 0);
    draw(enough.unwrap() + 150, "4096x4096").fails_with("OpenGL failed");
    assert!(!folder.path("4096x4096.png").exists());
}

mod frame_plan {
    use crate::support::*;
    use worldwalk::base::camera::{Pose, Projection, View};
    use worldwalk::light::{Setup, Sky};
    use worldwalk::render::{DepthPath, Driver, FramePlan, Haste, RealConditions, Shot, Step::*};
    use worldwalk::settings::{Settings, Shading, Style};

    const SOFTWARE: Driver = Driver { is_software: true, depth_path: DepthPath::ZeroToOne };

    /// Real light is taken to be ready in the shaded view of a world that has `DAYLIGHT`.
    fn plan(world: &str, shading: Shading, driver: Driver, haste: Haste) -> FramePlan {
        let scene = Folder::with("w.txt", format!("{world}\n{TRIANGLE}")).scene("w.txt");
        let pose = Pose { eye: [0.0; 3].into(), yaw: 0.0, pitch: 0.0 };
        let projection = Projection::Perspective(60.0);
        let view = View { pose, projection, size: [64; 2], clearance: 0.1, clip_planes: vec![] };
        let sky = Sky::of(&Setup {
            scene: scene.clone(),
            eye_height: 1.6,
            sun: None,
            cut: None,
            is_white: false,
        });
        let real = RealConditions {
            sky,
            adapts: true,
            sees_sun: true,
            is_baked: false,
            has_environment_map: false,
            traced: None,
        };
        let real = (world.contains("DAYLIGHT") && shading == Shading::Shaded).then_some(real);
        let style = Style::new(&Settings::default(), shading, None);
        FramePlan::new(Shot::new(&scene, &view, &style), driver, real, haste)
    }

    #[test]
    fn the_sky_is_drawn_after_surfaces_unless_there_is_a_background() {
        let open = plan("DAYLIGHT", Shading::Shaded, SOFTWARE, Haste::Waits);
        assert_eq!(open.steps, [Occluders, Surfaces, Ground, Sky, Lines, Points, Glass]);
        assert_eq!(open.clear_color, None);
        let plain = plan("DAYLIGHT\nBACKGROUND 0 0 0", Shading::Shaded, SOFTWARE, Haste::Waits);
        assert_eq!(plain.steps, [Occluders, Surfaces, Ground, Lines, Points, Glass]);
        assert_eq!(plain.clear_color, Some([0.0; 3]));
    }

    #[test]
    fn the_views_that_show_how_a_thing_is_built_leave_nothing_out() {
        let shaded = plan("", Shading::Shaded, SOFTWARE, Haste::Waits);
        assert!(shaded.occlusion_culling && shaded.detail.is_some());
        for shading in [Shading::Wireframe, Shading::Xray] {
            let plan = plan("", shading, SOFTWARE, Haste::Waits);
            assert!(!plan.occlusion_culling && plan.detail.is_none());
            assert_eq!(plan.steps, [Surfaces, Lines, Points]);
        }
    }

    #[test]
    fn a_software_renderer_antialiases_only_what_is_saved_in_real_light() {
        let gpu = Driver { is_software: false, ..SOFTWARE };
        for (world, driver, haste, antialias) in [
            ("DAYLIGHT", SOFTWARE, Haste::Waits, true),
            ("DAYLIGHT", SOFTWARE, Haste::DrawsReady, false),
            ("", SOFTWARE, Haste::Waits, false),
            ("", gpu, Haste::DrawsReady, true),
        ] {
            assert_eq!(plan(world, Shading::Shaded, driver, haste).antialias, antialias);
        }
    }
}
