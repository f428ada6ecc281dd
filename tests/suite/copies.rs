//! Placed copies: they share their mesh, and act as the same triangles written out would.

use crate::support::*;
use cgmath::{InnerSpace, Vector3, vec3};
use worldwalk::base::geometry::Bounds;
use worldwalk::scene::{Capsule, Mask, Ray, Scene};

/// Objects within objects, turned, stretched and mirrored. One is large, and one is a crowd.
fn clutter(random: &mut fastrand::Rng, spin: &str) -> String {
    let mut within = |half: f64| (random.f64() * 2.0 - 1.0) * half;
    let mut place = |what: &str, reach: f64, more: &str| {
        let mut scale = || (1.0 + within(0.6)) * within(1.0).signum();
        let scale = format!("{} {} {}", scale(), scale(), scale());
        let [x, y, z, yaw, pitch] = [reach, reach, reach, 180.0, 90.0].map(&mut within);
        format!("PLACE {what} AT {x} {y} {z} TURN {yaw} {pitch} SCALE {scale} {more}\n")
    };
    let mut text = String::from(
        "SUN -1 -2 -3\nAMBIENT .3 .3 .3\nOBJECT small\nRAMP 0 0 0 1 1 1 +x\nEND\nOBJECT large\nSPHERE 0 0 0 1 1 1\nEND\nOBJECT both\n",
    );
    text += &(place("small", 1.0, "")
        + &place("large", 1.0, "")
        + &place("small", 1.0, spin)
        + "END\n");
    for index in 0..20 {
        text += &place("both", 6.0, if index % 4 == 0 { spin } else { "" });
    }
    text + "BOX -9 -9 -9 9 -8 9\n"
}

/// Where the ray meets the triangle's plane, if that is on the inner side of each edge.
fn meeting([a, b, c]: [Vector3<f64>; 3], ray: &Ray) -> Option<f64> {
    let normal = (b - a).cross(c - a);
    let distance = (a - ray.from).dot(normal) / ray.direction.dot(normal);
    let point = ray.from + ray.direction * distance;
    let is_inside = [(a, b), (b, c), (c, a)]
        .iter()
        .all(|(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    (is_inside && (0.0..=ray.reach).contains(&distance)).then_some(distance)
}

#[test]
fn rays_and_bounds_agree_with_a_look_at_every_triangle() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Folder::with("w.txt", clutter(&mut random, "SPIN 31 17")).scene("w.txt");
        let around = Bounds::around(all_triangles(&scene).concat());
        assert_near(scene.bounds.min.into(), worldwalk::base::geometry::array(around.min), 1e-9);
        assert_near(scene.bounds.max.into(), worldwalk::base::geometry::array(around.max), 1e-9);

        scene.state.seconds = seed as f64 * 2.7;
        let (triangles, mut hits) = (all_triangles(&scene), 0);
        for _ in 0..300 {
            let mut point =
                || vec3(random.f64(), random.f64(), random.f64()).map(|at| 12.0 * at - 6.0);
            let (from, toward) = (point(), point());
            let ray = Ray::new(from, (toward - from).normalize(), 20.0 * random.f64());
            let wanted =
                triangles.iter().filter_map(|&corners| meeting(corners, &ray)).reduce(f64::min);
            let found = scene.nearest(ray, Mask::Drawn);
            assert_near([found.map_or(-1.0, |hit| hit.distance)], [wanted.unwrap_or(-1.0)], 1e-9);
            assert_eq!(scene.occluded(ray, Mask::Drawn), wanted.is_some());
            if let Some(hit) = found {
                let [a, b, c] = scene.triangle(hit.instance, hit.triangle);
                let front = (b - a).cross(c - a).normalize();
                assert_near(
                    [front.dot(hit.normal)],
                    [if hit.from_behind { -1.0 } else { 1.0 }],
                    1e-9,
                );
                hits += 1;
            }
        }
        assert!((30..270).contains(&hits), "{hits}");
    }
}

#[test]
fn a_ray_finds_what_lies_behind_any_number_of_near_misses() {
    let slivers: String = (0..20_000)
        .map(|at| format!("-1 -1 {0}\n1 -1 {0}\n-1 0.9 {0}\n", -0.001 * f64::from(at)))
        .collect();
    let scene = Folder::with("w.txt", format!("COLUMNS x y z\n{slivers}BOX -9 -9 -31 9 9 -30"))
        .scene("w.txt");
    let hit = scene.nearest(Ray::endless(vec3(0.5, 0.5, 1.0), vec3(0.0, 0.0, -1.0)), Mask::Solid);
    assert_eq!(hit.unwrap().distance, 31.0);
}

#[test]
fn a_sweep_meets_a_solid_thing_where_it_has_moved_to() {
    let text = "OBJECT bar\nBOX 0 0 -0.5 9 2 0.5\nEND\nPLACE bar SPIN 90";
    let mut world = Folder::with("w.txt", text).load("w.txt").world.unwrap();
    world.nodes[1].solid = true;
    let mut scene = Scene::new(world);
    let capsule = Capsule { bottom: vec3(-5.0, 1.0, -5.0), length: 0.0, radius: 0.5, squash: 1.0 };
    let mut free_until = |seconds: f64| {
        scene.state.seconds = seconds;
        scene.sweep(&capsule, vec3(10.0, 0.0, 0.0)).map_or(1.0, |contact| contact.fraction)
    };
    assert_near([free_until(0.0), free_until(1.0), free_until(2.0)], [1.0, 0.4, 1.0], 1e-6);
}

#[test]
fn copies_draw_as_their_triangles_written_out_do() {
    let folder = Folder::with("w.txt", clutter(&mut fastrand::Rng::with_seed(5), ""));
    // More small copies than are merged.
    let crowd: String = (0..2100)
        .map(|at| {
            format!(
                "PLACE post AT {} -8 {}\n",
                f64::from(at % 50) / 3.0 - 8.0,
                f64::from(at / 50) / 3.0 - 8.0
            )
        })
        .collect();
    folder.write(
        "w.txt",
        folder.read("w.txt") + "OBJECT post\nCYLINDER 0 0 0 .2 1 .2\nEND\n" + &crowd,
    );
    folder.run("convert w.txt flat.txt").succeeds();
    folder.run("convert w.txt w.glb").succeeds();
    let draw =
        |world: &str| folder.render(&format!("{world} --at 0,0,13 --pitch -15 --size 200x150"));
    let placed = draw("w.txt");
    assert!(
        difference(&placed, &draw("flat.txt")) < 0.05 && difference(&placed, &draw("w.glb")) < 0.1
    );
}

#[test]
#[cfg(target_os = "linux")]
fn forty_million_placed_triangles_fit_in_200_megabytes() {
    let row = |what: &str, count: u32, [x, z]: [u32; 2]| -> String {
        (0..count).map(|at| format!("PLACE {what} AT {} 0 {}\n", at * x, at * z)).collect()
    };
    for (shape, side, triangles) in [("SPHERE", 135, "40,240,800"), ("CYLINDER", 457, "40,099,008")]
    {
        let text = format!(
            "OBJECT a\n{shape} 0 0 0 1 1 1\nEND\nOBJECT row\n{}END\n{}",
            row("a", side, [2, 0]),
            row("row", side, [0, 2])
        );
        let folder = Folder::with("w.txt", text);
        folder.write("s", "2 forward").run_within(200, "replay w.txt s").succeeds();
        assert!(folder.run_within(200, "check w.txt").succeeds().out.contains(triangles));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_names_the_file() {
    let folder = Folder::with("w.txt", "PLACE balls.txt");
    folder.write("balls.txt", "SPHERE 0 0 0 1 1 1\n".repeat(9000));
    folder.run_within(200, "check w.txt").fails_with("not enough memory for `balls.txt`");
    folder
        .write("w.txt", format!("TEXTURE big.pgm\n{TRIANGLE}"))
        .write("big.pgm", "P5 16000 16000 255\n");
    folder.run_within(200, "check w.txt").fails_with("not enough memory for `big.pgm`");
    std::fs::File::create(folder.path("m.stl")).unwrap().set_len(1 << 30).unwrap();
    folder.run_within(200, "check m.stl").fails_with("not enough memory").fails_with("m.stl");
}
