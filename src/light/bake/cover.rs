//! Tells the surfels that are in the open from those whose darkness would show as a blot or a black line.

use super::eyes::Eyes;
use crate::light::color::luminance;
use crate::light::ray_scene::Transmission;
use crate::light::space::SurfacePoint;
use crate::light::surfels::{Surfel, Surfels};
use crate::light::tracer::Tracer;

/// Less irradiance than this is none. Daylight on open ground is about 1.
const NO_LIGHT: f32 = 1e-6;
/// In eye heights. Eyes look through doors, so a place with no light that is this near to one may be inside it.
const BESIDE_A_DOOR: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    Open,
    /// No eye that is near can see it.
    Unseen,
    /// It lies in a crevice, or under the edge of a shut door.
    Close,
    /// It is inside something. Of the millions of rays from the eyes, a few get in at an edge.
    Buried,
}

impl Cover {
    /// The witness is an eye whose ray has found the surfel.
    pub fn of(surfel: &Surfel, witness: Option<usize>, tracer: &Tracer, eyes: &Eyes) -> Self {
        let SurfacePoint { point, normal } = surfel.shape.anchor;
        let sees = |eye: usize| {
            let (way, distance) = (eyes.all[eye].0 - point).normalize_and_length();
            tracer
                .first_where(point, way, distance, |it, _, _| {
                    it.transmission == Transmission::Opaque
                })
                .is_none()
        };
        let ((first, second), h) =
            (normal.any_orthonormal_pair(), tracer.geometry.space.eye_height);
        let slants = [first, second, -first, -second].map(|side| (normal + side).normalize());
        let door_at = |way| {
            let hit = tracer.first_surface(point, way, h)?;
            (hit.surface.transmission == Transmission::Door).then_some(hit.distance)
        };
        let is_hidden =
            || !(witness.is_some_and(sees) || eyes.nearest_first(point).into_iter().any(sees));
        let touches_door =
            || slants.into_iter().filter_map(door_at).any(|it| it < BESIDE_A_DOOR * h);
        let is_in_door = || slants.into_iter().all(|way| door_at(way).is_some());
        if is_dark(surfel) && (touches_door() || is_hidden()) {
            Self::Buried
        } else if surfel.shape.is_in_crevice || is_in_door() {
            Self::Close
        } else if witness.is_none() && is_hidden() {
            Self::Unseen
        } else {
            Self::Open
        }
    }
}

fn is_dark(surfel: &Surfel) -> bool {
    luminance(surfel.total()) < NO_LIGHT
}

/// Flood-fills from each dark surfel that an eye sees, since the rest of its room is not buried either.
pub fn open_dark_rooms(covers: &mut [Cover], surfels: &Surfels) {
    let is_seed = |&id: &u32| covers[id as usize] == Cover::Open && is_dark(surfels.get(id));
    let mut open = Vec::from_iter((0..covers.len() as u32).filter(is_seed));
    while let Some(id) = open.pop() {
        for &other in surfels.get(id).links() {
            if covers[other as usize] == Cover::Buried {
                covers[other as usize] = Cover::Open;
                open.push(other);
            }
        }
    }
}
