//! Brings a lift to whoever comes near it, and carries them to its next stop. Lengths are in eye heights.
//!
//! A lift never crushes the body. It waits until the way is clear.

use super::body::Body;
use super::input::STEP_SECONDS;
use crate::base::geometry::{Vec3, level};
use crate::building::Car;
use crate::scene::{Foot, Ride, Scene};
use cgmath::InnerSpace;

/// A lift comes for a body that is this near to its shaft, on the level of a stop.
const NEAR: f64 = 2.0;
/// For each second: with someone in it, and on its way to fetch them.
pub const SPEEDS: [f64; 2] = [1.0, 3.0];
/// It sets off once its rider has stood still for this long.
pub const DWELL_SECONDS: f64 = 0.6;
/// A body that moves less than this in a second stands still.
const STILL: f64 = 0.1;
/// Feet that are this near to the deck stand on it.
const ON_DECK: f64 = 0.002;
/// A rider feels for the deck with this share of the foot.
const MIDDLE: f64 = 0.1;

/// Whether the middle of the feet stands on the car.
pub fn is_aboard(car: &Car, body: &Body, scene: &Scene) -> bool {
    let (foot, near) = (body.foot(), ON_DECK * body.build.eye_height);
    let middle = Foot { radius: MIDDLE * foot.radius, ..foot };
    body.is_on_floor()
        && level(body.feet - car.deck_at(car.ride(scene).rise)).magnitude()
            <= car.half().magnitude()
        && scene.has_floor_among(middle, near, near, car.nodes.clone())
}

/// Sends the car that the body is in to its next stop up or down. Returns that car, if it has such a stop.
pub fn send<'a>(
    cars: &'a [Car],
    body: &Body,
    goes_down: bool,
    scene: &mut Scene,
) -> Option<&'a Car> {
    let car = cars.iter().find(|car| is_aboard(car, body, scene))?;
    let ride = car.ride(scene);
    let goal = car.next_stop(ride.goal, goes_down)?;
    scene.state.rides.insert(car.nodes.start, Ride { goal, goes_down, has_carried: true, ..ride });
    Some(car)
}

/// Returns whether any lift changed. `before` is where the feet were a step ago.
pub fn step(cars: &[Car], body: &mut Body, before: Vec3, scene: &mut Scene) -> bool {
    let is_still =
        level(body.feet - before).magnitude() < STILL * body.build.eye_height * STEP_SECONDS;
    let mut has_changed = false;
    for car in cars {
        let (was, is_aboard) = (car.ride(scene), is_aboard(car, body, scene));
        let ride = match is_aboard {
            true => with_rider(car, was, is_still && is_well_inside(car, was.rise, body)),
            // Someone who jumps in a moving lift has not left it.
            false if !body.is_grounded() && was.rise != was.goal => was,
            false => {
                let goal = called(car, body).unwrap_or(was.goal);
                Ride { goal, waited: 0.0, has_carried: false, ..was }
            }
        };
        let ride = moved(car, ride, body, is_aboard, scene);
        if ride != car.ride(scene) {
            scene.state.rides.insert(car.nodes.start, ride);
        }
        has_changed |= ride != was;
    }
    has_changed
}

fn with_rider(car: &Car, ride: Ride, is_ready: bool) -> Ride {
    if ride.has_carried || ride.rise != ride.goal {
        return ride;
    }
    let waited = if is_ready { ride.waited + STEP_SECONDS } else { 0.0 };
    let mut ways =
        [ride.goes_down, !ride.goes_down].into_iter().filter(|_| waited >= DWELL_SECONDS);
    match ways.find_map(|goes_down| Some((goes_down, car.next_stop(ride.rise, goes_down)?))) {
        Some((goes_down, goal)) => Ride { goal, goes_down, waited: 0.0, has_carried: true, ..ride },
        None => Ride { waited: waited.min(DWELL_SECONDS), ..ride },
    }
}

/// Whether the feet are clear of the landing, as far as a small car allows.
fn is_well_inside(car: &Car, rise: f64, body: &Body) -> bool {
    let (off, half, foot) = (body.feet - car.deck_at(rise), car.half(), body.build.foot_radius());
    [0, 2].into_iter().all(|axis| off[axis].abs() <= (half[axis] - foot).max(half[axis] / 2.0))
}

/// The stop at which the body is waiting.
fn called(car: &Car, body: &Body) -> Option<f64> {
    let height_off = |rise: f64| (car.deck_at(rise).y - body.feet.y).abs();
    let nearest = car.rises.iter().copied().min_by_key(|&rise| height_off(rise).to_bits())?;
    let shaft = car.bounds.moved(car.way * nearest);
    let is_near =
        level(shaft.nearest_to(body.feet) - body.feet).magnitude() < NEAR * body.build.eye_height;
    (is_near && height_off(nearest) <= 2.0 * body.build.step_reach()).then_some(nearest)
}

/// Moves the car on toward its goal, with its rider, unless either would run into something.
fn moved(car: &Car, ride: Ride, body: &mut Body, is_aboard: bool, scene: &mut Scene) -> Ride {
    if ride.rise == ride.goal {
        return ride;
    }
    let speed =
        SPEEDS[usize::from(!ride.has_carried)] * body.build.eye_height / car.way.magnitude();
    let (left, pace) = (ride.goal - ride.rise, speed * STEP_SECONDS);
    let rise = if left.abs() <= pace { ride.goal } else { ride.rise + pace.copysign(left) };
    let was_clear = scene.fits_among(&body.capsule(), car.nodes.clone());
    scene.state.rides.insert(car.nodes.start, Ride { rise, ..ride });
    let mut carried = *body;
    if is_aboard {
        carried.feet += car.way * (rise - ride.rise);
        if carried.fits(scene) {
            *body = carried;
        } else if carried.feet.y > body.feet.y {
            return ride;
        }
    } else if was_clear && !scene.fits_among(&body.capsule(), car.nodes.clone()) {
        return ride;
    }
    Ride { rise, ..ride }
}
