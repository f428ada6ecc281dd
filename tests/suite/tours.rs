//! Tours: their stops and marks, and the page in a real browser.

use crate::browser::{AWKWARD, visit};
use crate::support::*;
use cgmath::{InnerSpace, Vector3};
use image::RgbImage;
use worldwalk::scene::{Mask, Ray};
use worldwalk::tour::{Link, Tour, film::Film};
use worldwalk::walk::Walk;

/// A red room with a green one straight ahead, and a blue one around the corner from that.
fn house() -> Folder {
    let text = format!(
        "EYE 1.6\nLIGHTING NONE\nSTART 2 0 7.5 0\nBOX -1 -1 -1 10 4 10
        COLOR 1 0 0\nCUT 0 0 4.2 4 3 8.2\nCUT 1.4 0 3.9 2.6 2.2 4.3
        COLOR 0 1 0\nCUT 0 0 0 4 3 4\nCUT 3.9 0 1.4 4.3 2.2 2.6
        COLOR 0 0 1\nCUT 4.2 0 0 8.2 3 4
        CUT 5 0 5 8 3 8
        ZONE hall 0 0 4.2 4 3 8.2\nZONE \"{AWKWARD}\" 0 0 0 4 3 4
        ZONE study 4.2 0 0 8.2 3 4\nZONE vault 5 0 5 8 3 8"
    );
    Folder::with("a&<i>.txt", text)
}

/// Which of red, green and blue most of it is.
fn main_channel(picture: &RgbImage) -> usize {
    let pure = |channel: usize| {
        let is_pure =
            |pixel: &&image::Rgb<u8>| (0..3).all(|at| (pixel[at] > 128) == (at == channel));
        picture.pixels().filter(is_pure).count()
    };
    (0..3).find(|&channel| pure(channel) > picture.pixels().len() / 2).expect("it has one colour")
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_page_moves_from_room_to_room_and_asks_for_nothing() {
    let folder = house();
    folder.run("tour 'a&<i>.txt' -o tour.html --size 1024x512").succeeds();
    let mark = format!("mark:Go to {AWKWARD}");
    for device in ["phone", "desktop"] {
        let seen = visit(
            &folder,
            "drive",
            device,
            &[&mark, "back:", "plan:study", "list:hall", "drag:150"],
        );
        assert_eq!(
            seen["names"],
            serde_json::json!(["hall", AWKWARD, "hall", "study", "hall", "hall"])
        );
        assert_eq!(seen["list"], serde_json::json!(["hall", AWKWARD, "study"]));
        assert_eq!(seen["marks"][0], serde_json::json!([format!("Go to {AWKWARD}")]));
        let shots = [0, 1, 2, 3, 4, 5].map(|step| folder.picture(&format!("{device}-{step}.png")));
        assert_eq!(shots.each_ref().map(main_channel), [0, 1, 0, 2, 0, 0]);

        // The green room shows through the door, which a drag to the right takes with it.
        let [before, after] = [4, 5].map(|step| {
            let green = shots[step]
                .enumerate_pixels()
                .filter(|(.., pixel)| pixel[1] > 200 && pixel[0] < 50);
            let columns: Vec<f64> = green.map(|(x, ..)| f64::from(x)).collect();
            columns.iter().sum::<f64>() / columns.len() as f64
        });
        assert_near([before, after - before], [f64::from(shots[4].width()) / 2.0, 150.0], 25.0);
    }
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_address_follows_the_view_and_a_move_keeps_no_tilt_or_zoom() {
    let folder = house();
    folder.run("tour 'a&<i>.txt' -o tour.html --size 256x128 --title '</title>Flat 2'").succeeds();
    let steps = [
        "rightdrag:200",
        "paste:#at=6,1.5,2.5&yaw=77&pitch=-31",
        "reload:",
        "plus:",
        "list:hall",
        "back:",
        "paste:#at=x",
        "key:PageUp",
        "key:ArrowUp",
    ];
    let seen = visit(&folder, "drive", "desktop", &steps);
    assert_eq!(seen["title"], "</title>Flat 2");
    let names =
        ["hall", "hall", "study", "study", "study", "hall", "study", "hall", "hall", AWKWARD];
    assert_eq!(seen["names"], serde_json::json!(names));
    let address = |step: usize| seen["addresses"][step].as_str().unwrap();
    assert_eq!([0, 1, 5, 7].map(address), ["#at=2,1.6,7.5&yaw=0&pitch=-8"; 4]);
    assert!(
        [2, 3, 6].into_iter().all(|step| address(step).ends_with("&yaw=77&pitch=-31")),
        "{seen}"
    );
    assert!(address(8) != address(7) && address(9).ends_with("&pitch=-8"), "{seen}");
    let focal_lengths: [f64; 10] = numbers(&seen["fields"]);
    assert!(focal_lengths[4] > focal_lengths[3] && focal_lengths[5] == focal_lengths[3]);
    assert!(
        seen["hints"][1][0].as_str().unwrap().contains("arrow keys")
            && seen["hints"][4][0].is_null()
    );
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn on_any_screen_a_ring_is_in_reach_and_stairs_say_where_they_lead() {
    let folder = Folder::with_shipped_files();
    folder.run("tour worlds/house.txt -o tour.html --size 256x128 --light simple").succeeds();
    for device in ["desktop", "phone", "sideways", "tiny"] {
        let seen =
            visit(&folder, "drive", device, &["list:stairs", "roam:6", "list:upstairs", "roam:5"]);
        assert!(seen["marks"][1].to_string().contains("Up to Storey 1"), "{seen}");
        assert!(
            !seen["list"].to_string().contains("Stop")
                && !seen["names"].to_string().contains("\"\"")
        );
    }
}

fn tour_of(folder: &Folder, name: &str, most: usize) -> (Tour, Walk) {
    let arrival = arrive(folder.load(name).world.unwrap());
    let walk = Walk::new(arrival.building, Default::default(), arrival.beginning);
    (Tour::of(&walk, most), walk)
}

/// Rooms 4 wide on a grid, of which each has a doorway at a random place to the last or to the one behind.
/// Returns the world, and the open floor as boxes of X and Z.
fn warren(seed: u64, has_zones: bool) -> (String, Vec<[f64; 4]>) {
    let (mut random, mut open) = (fastrand::Rng::with_seed(seed), Vec::new());
    let mut text = String::from("EYE 1.6\nSTART 2 0 2 0\nBOX -1 -1 -1 14 4 14\n");
    for room in 0..9 {
        let [x, z] = [room % 3, room / 3].map(|at| f64::from(at) * 4.3);
        let along = 0.1 + 2.9 * random.f64();
        open.push([x, z, x + 4.0, z + 4.0]);
        if x > 0.0 && (z == 0.0 || random.bool()) {
            open.push([x - 0.4, z + along, x + 0.1, z + along + 0.9]);
        } else if z > 0.0 {
            open.push([x + along, z - 0.4, x + along + 0.9, z + 0.1]);
        }
        if has_zones {
            text += &format!("ZONE r{room} {x} 0 {z} {} 3 {}\n", x + 4.0, z + 4.0);
        }
    }
    text.extend(
        open.iter().map(|[x, z, right, front]| format!("CUT {x} 0 {z} {right} 3 {front}\n")),
    );
    (text, open)
}

fn is_open(open: &[[f64; 4]], at: Vector3<f64>) -> bool {
    open.iter()
        .any(|&[x, z, right, front]| (x..=right).contains(&at.x) && (z..=front).contains(&at.z))
}

#[test]
fn every_room_has_a_stop_that_marks_lead_to_and_none_leads_through_a_wall() {
    // With a stop for each room and no more, marks must lead round corners.
    for (seed, most) in (0..8).zip([40, 40, 40, 40, 9, 40, 10, 40]) {
        let (text, open) = warren(seed, seed % 2 == 0);
        let (tour, _) = tour_of(&Folder::with("w.txt", text), "w.txt", most);
        assert!(
            tour.stops.len() <= most && tour.messages.is_empty() == (most == 40),
            "seed {seed}"
        );
        let (mut joined, eye) = (vec![tour.first], |stop: usize| tour.stops[stop].pose.eye);
        for at in 0..tour.stops.len() {
            let from = *joined
                .get(at)
                .unwrap_or_else(|| panic!("seed {seed}: only {joined:?} are joined"));
            for Link { to, mark, .. } in tour.links(from) {
                let mut way =
                    (0..=500).map(|part| eye(from) + (mark - eye(from)) * f64::from(part) / 500.0);
                assert!(way.all(|at| is_open(&open, at)), "seed {seed}: {from} to {to}");
                assert!(tour.links(to).iter().any(|link| link.to == from));
                joined.extend((!joined.contains(&to)).then_some(to));
            }
        }
        for room in open.iter().filter(|room| room[2] - room[0] > 3.0) {
            assert!(
                joined.iter().any(|&stop| is_open(&[*room], eye(stop))),
                "seed {seed}: {room:?}"
            );
        }
    }
}

#[test]
fn the_camera_strolls_through_every_room_with_no_bob_and_no_jolt() {
    let (text, open) = warren(7, true);
    let film = Film::of(&tour_of(&Folder::with("w.txt", text), "w.txt", 24).0);
    let poses: Vec<_> = (0..(film.seconds() * 30.0) as u32)
        .map(|frame| film.pose(f64::from(frame) / 30.0))
        .collect();
    for [a, b, c] in poses.array_windows() {
        assert!(is_open(&open, b.eye) && (b.eye.y - 1.6).abs() < 1e-6, "{b:?}");
        assert!((b.eye - a.eye).magnitude() * 30.0 < 1.3 && (b.yaw - a.yaw).abs() * 30.0 < 51.0);
        assert!((a.eye + c.eye - b.eye * 2.0).magnitude() * 900.0 < 5.0, "{b:?}");
    }
    assert!(open.iter().all(|&part| poses.iter().any(|pose| is_open(&[part], pose.eye))));
}

#[test]
fn views_come_first_and_too_few_stops_is_said() {
    let folder = Folder::with_shipped_files();
    let (tour, walk) = tour_of(&folder, "worlds/house.txt", 24);
    let names: Vec<_> = tour.stops.iter().map_while(|stop| stop.name.as_deref()).collect();
    assert_eq!(names, ["garden", "bay", "stairs", "upstairs"]);
    for zone in &walk.scene.places().zones {
        assert!(
            tour.stops.iter().any(|stop| stop.room.as_ref() == Some(&zone.name)),
            "{}",
            zone.name
        );
    }
    // The small bedroom has no zone, and is the farthest from the start.
    let in_small_bedroom =
        |eye: Vector3<f64>| eye.x < 4.7 && eye.y > 3.0 && (-5.7..-2.2).contains(&eye.z);
    assert!(tour.stops.iter().any(|stop| in_small_bedroom(stop.pose.eye)));
    assert!(tour.messages.is_empty());
    let run = house().run("tour 'a&<i>.txt' -o t.html --stops 2 --size 64x32").succeeds();
    assert!(
        run.out.contains("2 stops")
            && run.err.contains("1 named place left out")
            && run.err.contains("1 zone cannot be walked to"),
        "{run:?}"
    );
}

#[test]
fn a_world_with_nothing_to_stand_on_has_its_start() {
    let folder = Folder::with("dots.xyz", "0 0 0\n1 0 0\n0 1 1\n");
    folder.write("flag.txt", TRIANGLE);
    for world in ["dots.xyz", "flag.txt"] {
        assert!(
            folder
                .run(&format!("tour {world} -o t.html --size 64x32"))
                .succeeds()
                .out
                .contains("1 stop,")
        );
    }
}

#[test]
fn the_advice_on_stops_keeps_to_their_limit() {
    for (views, words) in
        [(5, "`--stops 5` makes room"), (300, "`--stops 200`, which is the limit")]
    {
        let views: String =
            (1..=views).map(|at| format!("VIEW v{at} {} 1.6 0 0 0\n", 2 * at)).collect();
        let folder = Folder::with("w.txt", format!("EYE 1.6\nBOX -1 -1 -1 602 0 1\n{views}"));
        let said = folder.run("tour w.txt --stops 1 --size 64x32 -o t.html").succeeds().err;
        assert!(said.contains(words), "{said}");
    }
}

/// The share of a film's frames in which nothing within 30° of straight ahead is more than 2 m away.
fn share_at_walls(film: &Film) -> f64 {
    let is_at_wall = |&frame: &u32| {
        let pose = film.pose(f64::from(frame) / 10.0);
        [-30.0, -15.0, 0.0, 15.0, 30.0].into_iter().all(|turn| {
            let (sin, cos) = (pose.yaw + turn).to_radians().sin_cos();
            let ray = Ray::new(pose.eye, Vector3::new(-sin, 0.0, -cos), 2.0);
            film.scene.nearest(ray, Mask::Opaque).is_some()
        })
    };
    let frames = (film.seconds() * 10.0) as u32;
    (0..frames).filter(is_at_wall).count() as f64 / f64::from(frames)
}

#[test]
fn a_film_seldom_faces_a_wall_from_close_by() {
    let folder = Folder::with_shipped_files();
    let share = share_at_walls(&Film::of(&tour_of(&folder, "worlds/house.txt", 24).0));
    assert!(share < 0.02, "{share}");
}
