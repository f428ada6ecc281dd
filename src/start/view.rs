//! Chooses which way to face from a spot, by scoring a ring of rays. Lengths are in eye heights.

use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3};
use crate::building::raycaster::{Raycaster, headings};
use crate::scene::{FLOOR_NORMAL_Y, Mask};
use crate::walk::body::Body;

const HEADINGS: usize = 72;
/// In headings. A picture is this wide to either side, and a narrower gap than this is a doorway.
const HALF_PICTURE: isize = 7;
const HALF_DOORWAY: isize = 3;
/// Floor beyond this does not make a spot or a view better.
const ENOUGH_ROOM: f64 = 5.0;
/// Furniture is looked for at these heights, and stands this far out from the wall behind it.
const FURNITURE_HEIGHTS: [f64; 3] = [0.15, 0.3, 0.45];
const STANDS_OUT: f64 = 0.15;
/// A thing that is nearer than this is below the picture.
const NEAREST_SEEN: f64 = 0.7;
/// A heading with furniture at every height is worth this many times as much.
const FOR_FURNITURE: f64 = 2.5;
/// Something nearer than this, with twice the depth beside it, is a pillar in the way.
const PILLAR: f64 = 1.2;
/// A heading that leaves the room, or the world, is worth this share of its depth.
const LOOKING_OUT: f64 = 0.3;

/// Faces into the depth of the room, and toward its furniture.
pub fn best(rays: &Raycaster, body: &Body) -> Pose {
    scored(rays, body).0
}

/// Also returns how good that view is.
pub fn scored(rays: &Raycaster, body: &Body) -> (Pose, f64) {
    let (eye, h, bounds) = (body.eye(), body.build.eye_height, rays.bulk);
    let to_wall = |way: Vec3| {
        let to_side = |axis: usize| {
            ((if way[axis] > 0.0 { bounds.max } else { bounds.min })[axis] - eye[axis]).abs()
                / way[axis].abs()
        };
        let edge = to_side(0).min(to_side(2));
        rays.cast_at(eye, way, edge, Mask::Opaque).map_or(LOOKING_OUT * edge, |hit| hit.distance)
    };
    let ways: Vec<Vec3> = headings(HEADINGS as u32).map(|pose| pose.heading()).collect();
    let walls: Vec<f64> = ways.iter().map(|&way| to_wall(way)).collect();
    let is_indoors = rays.is_indoors(eye) == Some(true);
    let worth = |(index, &way): (usize, &Vec3)| {
        if !is_indoors {
            return (walls[index] * room_toward(rays, body.feet, way, h).0).sqrt();
        }
        // A median filter closes the doorways.
        let mut beside: Vec<f64> = around(&walls, index, HALF_DOORWAY).map(|it| it.1).collect();
        beside.sort_by(f64::total_cmp);
        let depth = beside[beside.len() / 2].min(walls[index]);
        if walls[index] < PILLAR * h && beside[beside.len() - 1] > 2.0 * PILLAR * h {
            return -beside[beside.len() - 1];
        }
        let is_furnished = |height: &&f64| {
            let hit = rays.cast_at(
                body.feet + UP * **height * h,
                way,
                depth - STANDS_OUT * h,
                Mask::Drawn,
            );
            hit.is_some_and(|hit| hit.distance > NEAREST_SEEN * h)
        };
        let furnished = FURNITURE_HEIGHTS.iter().filter(is_furnished).count() as f64 / 3.0;
        let is_out = is_under_sky_beyond(rays, eye, way, depth, h);
        depth * (1.0 + (FOR_FURNITURE - 1.0) * furnished) * if is_out { LOOKING_OUT } else { 1.0 }
    };
    let worths: Vec<f64> = ways.iter().enumerate().map(worth).collect();
    let in_picture = |index: usize| {
        let weighed = |(off, worth): (isize, f64)| (1 + HALF_PICTURE - off.abs()) as f64 * worth;
        around(&worths, index, HALF_PICTURE).map(weighed).sum::<f64>()
    };
    let best =
        (0..HEADINGS).rev().max_by(|&a, &b| in_picture(a).total_cmp(&in_picture(b))).unwrap_or(0);
    let yaw = 360.0 * best as f64 / HEADINGS as f64;
    (Pose { eye, yaw: if yaw > 180.0 { yaw - 360.0 } else { yaw }, pitch: 0.0 }, in_picture(best))
}

/// Whether an eye that is under a roof looks out from under it.
fn is_under_sky_beyond(rays: &Raycaster, eye: Vec3, way: Vec3, depth: f64, h: f64) -> bool {
    rays.is_under_sky(eye + way * (depth - STANDS_OUT * h)) && !rays.is_under_sky(eye)
}

/// The values of a ring within `reach` of one, each with its offset.
fn around(ring: &[f64], index: usize, reach: isize) -> impl Iterator<Item = (isize, f64)> {
    (-reach..=reach)
        .map(move |off| (off, ring[(index + ring.len()).wrapping_add_signed(off) % ring.len()]))
}

/// How far one can walk this way before a wall or a drop, and whether it was a wall.
pub fn room_toward(scene: &Raycaster, mut floor: Vec3, heading: Vec3, h: f64) -> (f64, bool) {
    const PACE: f64 = 0.625;
    let mut room = 0.0;
    while room < ENOUGH_ROOM {
        let waist = floor + UP * 0.6 * h;
        if let Some(wall) = scene.cast(waist, heading, PACE * h) {
            return (room + wall.distance / h, true);
        }
        match scene.cast(waist + heading * PACE * h, -UP, h) {
            Some(next) if next.normal.y >= FLOOR_NORMAL_Y && next.distance > 0.2 * h => {
                (floor, room) = (next.point, room + PACE)
            }
            _ => break,
        }
    }
    (room, false)
}
