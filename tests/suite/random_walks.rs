//! Seeded random walks in closed rooms full of clutter.

use crate::body::wall;
use crate::support::*;
use worldwalk::scene::{Mask, Ray};
use worldwalk::settings::{Action, Held, Settings};
use worldwalk::walk::{Event, Walk};

fn cluttered_room(random: &mut fastrand::Rng, h: f64, offset: f64) -> String {
    let mut within = |low: f64, high: f64| low + (high - low) * random.f64();
    let mut text = format!(
        "EYE {h}\nCOLUMNS x y z\nOBJECT room\nQUADS\n-4 0 -4\n4 0 -4\n4 0 4\n-4 0 4\n-4 3 -4\n4 3 -4\n4 3 4\n-4 3 4\n"
    );
    text += &[
        ([-4.0, -4.0], [4.0, -4.0]),
        ([4.0, -4.0], [4.0, 4.0]),
        ([4.0, 4.0], [-4.0, 4.0]),
        ([-4.0, 4.0], [-4.0, -4.0]),
    ]
    .map(|(from, to)| wall(from, to))
    .concat();
    text += "TRIANGLES\n";
    for item in 0..14 {
        let (keyword, ending) =
            [("BOX", ""), ("RAMP", "+x"), ("STAIRS", "-z 4"), ("SPHERE", ""), ("CYLINDER", "")]
                [item % 5];
        text += &format!(
            "OBJECT o{item}\n{keyword} 0 0 0 {} {} {} {ending}\nEND\n",
            within(0.1, 1.3),
            within(0.05, 1.3),
            within(0.1, 1.3)
        );
        let tilt = if item % 3 == 0 { within(-40.0, 40.0) } else { 0.0 };
        let (x, y, z) = (within(-4.0, 3.5), within(-2.0, 1.0).max(0.0), within(-4.0, 3.5));
        text += &format!("PLACE o{item} AT {x} {y} {z} TURN {} {tilt}\n", within(0.0, 360.0));
        (0..3).for_each(|_| {
            text += &format!(
                "{} {} {}\n",
                z + within(-0.7, 0.7),
                within(0.0, 1.5),
                x + within(-0.7, 0.7)
            )
        });
    }
    text + &format!(
        "END\nPLACE room SCALE {h} AT {offset} 0 {offset}\nSTART {offset} {} {offset}",
        1.8 * h
    )
}

/// `WORLDWALK_STEPS` sets the total, for a longer run.
#[test]
fn random_walks_never_leave_a_cluttered_room_and_never_stick() {
    const STEPS_A_ROOM: f64 = 5000.0;
    let total = std::env::var("WORLDWALK_STEPS").map_or(120_000.0, |steps| steps.parse().unwrap());
    for seed in 0..(total / STEPS_A_ROOM) as u64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (h, offset) = ([0.4, 1.6][seed as usize % 2], [0.0, 5000.0][seed as usize / 2 % 2]);
        let worldwalk::start::Arrival { building, beginning, .. } = arrive(
            Folder::with("w.txt", cluttered_room(&mut random, h, offset))
                .load("w.txt")
                .world
                .unwrap(),
        );
        let scene = building.scene().clone();
        let mut walk = Walk::new(building, Settings::default(), beginning);
        let hold = |walk: &mut Walk, steps: u32, held: Held| {
            for _ in 0..steps {
                let before = walk.pose().eye;
                walk.advance_to(walk.clock() + 1.0, held);
                let eye = walk.pose().eye;
                assert!(
                    (eye.x - offset).abs().max((eye.z - offset).abs()) < 3.87 * h
                        && (0.0..2.93 * h).contains(&eye.y),
                    "room {seed}: {eye:?}"
                );
                let way =
                    worldwalk::base::geometry::unit(eye - before).filter(|_| walk.clock() > 1.0);
                let crossed = way.and_then(|way| {
                    scene.nearest(
                        Ray::new(before, way, cgmath::MetricSpace::distance(eye, before)),
                        Mask::Solid,
                    )
                });
                assert!(crossed.is_none(), "room {seed}: the eye crossed a surface at {eye:?}");
            }
        };
        while walk.clock() < STEPS_A_ROOM {
            for _ in 0..8 {
                let odds = [
                    (Action::Forward, 0.9),
                    (Action::StrafeLeft, 0.3),
                    (Action::TurnRight, 0.3),
                    (Action::Run, 0.4),
                    (Action::Jump, 0.3),
                    (Action::Crouch, 0.2),
                ];
                let held = odds
                    .into_iter()
                    .filter(|&(_, odds)| random.f64() < odds)
                    .map(|(action, _)| action)
                    .collect();
                walk.apply(Event::Look { yaw: random.f64() * 360.0, pitch: 0.0 });
                hold(&mut walk, random.u32(5..90), held);
            }
            let from = walk.pose().eye;
            let gets_away = (0..24).any(|attempt| {
                walk.apply(Event::Look { yaw: 135.0, pitch: 0.0 });
                hold(
                    &mut walk,
                    50,
                    [Action::Forward, [Action::Forward, Action::Crouch, Action::Jump][attempt / 8]]
                        .into_iter()
                        .collect(),
                );
                (walk.pose().eye.x - from.x).hypot(walk.pose().eye.z - from.z) > 0.3 * h
            });
            assert!(gets_away, "room {seed}: stuck at {from:?}");
        }
    }
}
