//! Parallel views and clip planes, which only the library offers.

use crate::support::*;
use cgmath::vec3;
use worldwalk::base::camera::{ClipPlane, Pose, Projection, View};
use worldwalk::render::context::Headless;
use worldwalk::render::{Renderer, Shot};
use worldwalk::settings::{OrAuto, Settings, Shading, Style};

#[test]
fn a_parallel_view_keeps_sizes_and_a_clip_plane_takes_the_roof_off() {
    let text = "COLOR 0 0 1\nBOX -4 0 -4 4 0 4\nCOLOR 1 0 0\nBOX -3 1 -3 -1 2 -1\nBOX 1 20 -3 3 21 -1\n\
        COLOR 0 1 0 0.5\nBOX -3 8 1 -1 8 3\nCOLOR 1 1 1\nBOX -9 60 -9 9 61 9\nLINES\nCOLUMNS x y z\n1 9 2.05\n3 9 2.05";
    let scene = Folder::with("w.txt", text).scene("w.txt");
    let headless = Headless::new().unwrap();
    let (mut renderer, mut style) = (
        Renderer::new(&headless.gl).unwrap(),
        Style::new(&Settings::default(), Shading::Shaded, None),
    );
    style.render.antialias = OrAuto::Chosen(false);
    let mut areas = |projection, clip_planes| {
        let pose = Pose { eye: vec3(0.0, 50.0, 0.0), yaw: 0.0, pitch: -90.0 };
        let view = View { pose, projection, size: [100, 100], clearance: 0.1, clip_planes };
        let picture = renderer.picture(Shot::new(&scene, &view, &style), &|_| {}).unwrap();
        let count = |color: [u8; 3]| {
            picture
                .pixels()
                .filter(|pixel| (0..3).all(|at| pixel[at].abs_diff(color[at]) < 2))
                .count()
        };
        [[255, 0, 0], [0, 128, 128], [255, 255, 255]].map(count)
    };
    // Ten pixels to a unit, however near. The slab above the eye is not seen.
    let parallel = Projection::Parallel(10.0);
    assert_eq!(areas(parallel, vec![]), [800, 400, 20]);
    let below = |height| ClipPlane { point: vec3(0.0, height, 0.0), normal: vec3(0.0, -1.0, 0.0) };
    assert_eq!(areas(parallel, vec![below(10.0)]), [400, 400, 20]);
    let left = ClipPlane { point: vec3(-2.0, 0.0, 0.0), normal: vec3(-1.0, 0.0, 0.0) };
    assert_eq!(areas(parallel, vec![below(5.0), left]), [200, 0, 0]);
    assert_eq!(areas(Projection::Perspective(20.0), vec![below(0.5)]), [0, 0, 0]);
    assert!(areas(Projection::Perspective(20.0), vec![]).iter().all(|&area| area > 0));
}

#[test]
fn an_upright_picture_keeps_verticals_vertical_and_looks_where_the_pitch_says() {
    // A red post at x = 2 and a green band at y = 5 are 5 ahead, where a view of 90° has 10 pixels to a unit.
    let world =
        "AMBIENT 1 1 1\nCOLOR 1 0 0\nBOX 1.8 -20 -5 2.2 20 -5\nCOLOR 0 1 0\nBOX -1 4.8 -5 1 5.2 -5";
    let view = "w.txt --upright --at 0,0,0 --yaw 0 --pitch 45 --size 100x100 --set camera.fov=90";
    for light in ["none", "real"] {
        let picture = Folder::with("w.txt", world).render_lit(&format!("{view} --light {light}"));
        let where_is = |channel: usize| {
            Vec::from_iter(
                picture
                    .enumerate_pixels()
                    .filter(|it| it.2[channel] > 150 && it.2[2] < 100)
                    .map(|it| [it.0, it.1]),
            )
        };
        assert!(
            where_is(0).len() == 400 && where_is(0).iter().all(|[x, _]| (68..72).contains(x)),
            "{light}"
        );
        assert!(
            where_is(1).len() == 80 && where_is(1).iter().all(|[_, y]| (48..52).contains(y)),
            "{light}"
        );
    }
}
