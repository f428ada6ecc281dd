//! Tells furniture from walls where the file does not say which is which.

use super::rooms::ZoneOutline;
use super::slice::{Role, Slice};
use super::subject::Subject;
use crate::base::figure;
use crate::base::plane::{Area, Plane};
use crate::scene::Scene;

/// In eye heights above the floor. Whatever is still cut at this height is a wall.
const TALLEST: f64 = 1.4;
/// In eye heights. So is whatever comes this near to the top of its room.
const UNDER_CEILING: f64 = 0.05;

/// Marks the solids of a plan that stand in a room and stop short of its ceiling.
pub fn mark(slice: &mut Slice, scene: &Scene, rooms: &[ZoneOutline], subject: &Subject, h: f64) {
    let areas: Vec<Area> = rooms.iter().map(ZoneOutline::area).collect();
    let (all, top) = (slice.area(), subject.floor + TALLEST * h);
    let mut tall = None;
    for piece in slice.pieces.iter_mut().filter(|piece| piece.role == Role::Unknown) {
        let triangles =
            if piece.solid.is_empty() { continue } else { figure::triangles(&piece.solid) };
        let largest = triangles.iter().max_by_key(|it| figure::signed_area(*it).abs().to_bits());
        let Some(inside) = largest.map(|[a, b, c]| (a + b + c) / 3.0) else { continue };
        let holds_it = |(room, area): (&ZoneOutline, &Area)| {
            let is_within =
                piece.area().corners().iter().all(|&at| area.grown(UNDER_CEILING * h).holds(at));
            is_within && room.zone.bounds.max.y > top + UNDER_CEILING * h && room.holds(inside)
        };
        if rooms.iter().zip(&areas).filter(|(_, area)| area.holds(inside)).any(holds_it) {
            let tall = tall.get_or_insert_with(|| {
                let pieces = Slice::of(scene, Plane { value: top, ..subject.plane }, all, h).pieces;
                pieces.into_iter().map(|piece| (piece.area(), piece.solid)).collect::<Vec<_>>()
            });
            if !tall.iter().any(|(area, solid)| area.holds(inside) && figure::holds(solid, inside))
            {
                piece.role = Role::Furniture;
            }
        }
    }
}
