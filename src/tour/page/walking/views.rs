//! Chooses the views of a page to walk in: where it opens, and where its list of rooms leads.

use crate::base::camera::{Pose, wrapped};
use crate::base::geometry::{UP, Vec3};
use crate::building::raycaster::Raycaster;
use crate::scene::Mask;
use crate::tour::page::floors::Floors;
use crate::tour::{Purpose, Tour};
use crate::walk::{Mode, Walk};

/// A view faces a door if there is one within this many degrees, and this many eye heights.
const DOOR_ANGLE: i32 = 20;
const DOOR_DISTANCE: f64 = 2.5;

/// The number and the view of each stop in the list. One that is in no room serves only a storey with no other, or the outside.
pub fn listed(tour: &Tour, floors: &Floors, walk: &Walk) -> Vec<(usize, Pose)> {
    let (captions, rays, mut chosen) =
        (floors.captions(tour), Raycaster::new(&walk.scene), Vec::<usize>::new());
    let place = |stop: usize| (floors.of_stops[stop], rays.is_under_sky(tour.stops[stop].pose.eye));
    for stop in (0..captions.len()).filter(|&stop| captions[stop].is_listed) {
        if tour.stops[stop].purpose == Purpose::Sight
            || chosen.iter().all(|&it| place(it) != place(stop))
        {
            chosen.push(stop);
        }
    }
    // A panorama has the door that it leads through taken away. Here it is shut, so you arrive as if through it.
    let view = |stop: usize| {
        let (pose, is_chosen) =
            (tour.stops[stop].pose, tour.stops[stop].name.is_none() && stop != tour.first);
        let meets_door = |off: i32| {
            let way = Pose { yaw: pose.yaw + f64::from(off), ..pose }.heading();
            let hit = rays.cast_at(pose.eye, way, DOOR_DISTANCE * walk.eye_height(), Mask::Drawn);
            hit.is_some_and(|hit| walk.scene.is_door(hit.instance, hit.face))
        };
        let faces_door = is_chosen && (-DOOR_ANGLE..=DOOR_ANGLE).step_by(5).any(meets_door);
        (stop, Pose { yaw: wrapped(pose.yaw + 180.0 * f64::from(faces_door)), ..pose })
    };
    chosen.into_iter().map(view).collect()
}

/// The view with the feet where they first land. A world that opens in orbit is faced from there.
pub fn start(walk: &Walk, feet: Vec3) -> Pose {
    let eye = feet + UP * walk.build().upright_eye();
    match walk.mode() {
        Mode::Orbit => Pose::facing(eye, walk.scene.bulk.centre() - eye),
        _ => walk.pose(),
    }
}
