//! Tells the surfels that are in the open from those whose darkness would show as a blot or a black line.

use super::eyes::Eyes;
use crate::light::color::luminance;
use crate::light::ray_scene::Transmission;
use crate::light::space::SurfacePoint;
use crate::light::surfels::Surfel;
use crate::light::tracer::Tracer;

/// Less irradiance than this is none. Daylight on open ground is about 1.
const NO_LIGHT: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    Open,
    /// It lies in a crevice, or under the edge of a shut door.
    Close,
    /// It is inside something. Of the millions of rays from the eyes, a few get in at an edge.
    Buried,
}

impl Cover {
    pub fn of(surfel: &Surfel, tracer: &Tracer, eyes: &Eyes) -> Self {
        let SurfacePoint { point, normal } = surfel.shape.anchor;
        let sees = |eye: usize| {
            let (way, distance) = (eyes.all[eye].0 - point).normalize_and_length();
            tracer
                .first_where(point, way, distance, |it, _, _| {
                    it.transmission == Transmission::Opaque
                })
                .is_none()
        };
        let (first, second) = normal.any_orthonormal_pair();
        let meets_door = |side| {
            let hit = tracer.first_surface(
                point,
                glam::Vec3A::normalize(normal + side),
                tracer.geometry.space.eye_height,
            );
            hit.is_some_and(|hit| hit.surface.transmission == Transmission::Door)
        };
        if luminance(surfel.total()) < NO_LIGHT && !eyes.nearest_first(point).into_iter().any(sees)
        {
            Self::Buried
        } else if surfel.shape.is_in_crevice
            || [first, second, -first, -second].into_iter().all(meets_door)
        {
            Self::Close
        } else {
            Self::Open
        }
    }
}
