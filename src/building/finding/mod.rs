//! Finds the rooms of a world that declares none. Lengths are in eye heights.
//!
//! On each storey, `walls` cuts a section above the doors, and `doorways` closes the gaps that are
//! left. The segments are thickened and united as polygons. Each hole in that union is a room, if it
//! is wide enough, has a floor and is not the inside of something solid.

mod doorways;
mod walls;

use super::raycaster::{Raycaster, headings};
use super::rooms::{RAYS, Room, area_where};
use super::storeys::Storey;
use super::tracing::Tracing;
use crate::base::camera::Pose;
use crate::base::figure::{self, Figure};
use crate::base::geometry::{UP, Vec3};
use crate::base::plane::{Area, Point, at_height};
use crate::scene::{Scene, Zone};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walls::Walls;

/// Each segment is thickened by this on both sides, which seals a crack of twice as much.
const STROKE: f64 = 0.02;
/// An outline may move by this as it is simplified.
const TOLERANCE: f64 = 0.008;
/// The hollow inside a wall is narrower than twice this.
const HOLLOW: f64 = 0.16;
/// A room has space for a circle of this radius, and has this much floor.
const NARROWEST: f64 = 0.2;
const SMALLEST: f64 = 0.4;
/// It has walls in this share of all directions, and a roof over this share if its storey has one.
const WALLED: f64 = 0.6;
const ROOFED: f64 = 0.5;
/// A smaller space that shows mostly the backs of faces is the inside of a pier or a chimney.
const LARGEST_SOLID: f64 = 2.5;
/// Its zone begins this far beneath its storey: usually, and if its floor is sunken.
const BENEATH: [f64; 2] = [0.03, 0.55];
/// A room with floor over this share of its outline has no void.
const WHOLE: f64 = 0.97;

/// By storey, and on each from the largest. `None` if there are too many triangles to tell.
pub fn rooms(
    scene: &Scene,
    storeys: &[Storey],
    tracings: &[Option<Tracing>],
    h: f64,
) -> Option<Vec<Zone>> {
    let on_storey = |(storey, tracing): (&Storey, &Option<Tracing>)| {
        let rays = &Raycaster::new(scene);
        let walls = match tracing {
            Some(tracing) => Walls::traced(storey, tracing, rays, h),
            None => Walls::of(storey, rays, h)?,
        };
        let is_split =
            storeys.iter().any(|other| (f64::EPSILON..h).contains(&(storey.height - other.height)));
        let room = |space: Figure| {
            let outline = figure::grown(&[space], STROKE * h);
            let measured = |beneath: f64| {
                let shell =
                    prism(&outline, storey.height - beneath * h, storey.height + walls.height);
                let zone = Zone { is_found: true, ..Zone::new("", shell, 0) };
                Some((Room::of(&zone, scene, storeys, RAYS, h).area?, zone))
            };
            // A floor that is a few steps down is the room's own, but the steps in a stairwell are not.
            let whole = WHOLE * outline.iter().map(figure::area).sum::<f64>();
            let level = measured(BENEATH[0])?;
            let sunken = (level.0 < whole && !is_split)
                .then(|| measured(BENEATH[1]))
                .flatten()
                .filter(|it| it.0 >= whole);
            Some(sunken.unwrap_or(level)).filter(|room| room.0 >= SMALLEST * h * h)
        };
        let spaces = spaces(&walls, h).into_iter();
        let mut rooms: Vec<_> = spaces
            .filter(|it| is_room(it, storey.height, &walls, rays, h))
            .filter_map(room)
            .collect();
        rooms.sort_by(|a, b| b.0.total_cmp(&a.0));
        (!rays.is_spent()).then_some(rooms)
    };
    let walled = storeys
        .par_iter()
        .zip(tracings)
        .filter(|(storey, tracing)| !storey.spots.is_empty() || tracing.is_some());
    let found = walled.map(on_storey).collect::<Option<Vec<_>>>()?.into_iter().flatten();
    Some(
        found
            .zip(1..)
            .map(|((_, zone), number)| Zone { name: format!("Room {number}"), ..zone })
            .collect(),
    )
}

/// The regions that the walls enclose.
fn spaces(walls: &Walls, h: f64) -> Vec<Figure> {
    let stroke = |ends| figure::band(ends, STROKE * h, STROKE * h);
    // Finely divided things, such as curtains, would give many strokes that nearly coincide, and uniting those is slow.
    let mut seen = FxHashSet::default();
    let is_new = |ends: &[Point; 2]| {
        let [a, b] =
            ends.map(|end| [end.x, end.y].map(|at| (2.0 * at / (STROKE * h)).floor() as i64));
        seen.insert([a.min(b), a.max(b)])
    };
    let united = figure::union(walls.segments.iter().copied().filter(is_new).map(stroke));
    let smooth: Vec<_> = united.iter().map(|it| figure::simplified(it, TOLERANCE * h)).collect();
    let mut rings = [smooth.concat(), doorways::plugs(&smooth, h)].concat();
    // A room may be open on one side, as a stage set or an unfinished scan is.
    if walls.is_roofed {
        rings.extend(figure::edges(&figure::convex_hull(walls.segments.concat())).map(stroke));
    }
    let solid = figure::filled(&rings, true).concat();
    let Some(frame) = Some(Area::around(solid.concat()).grown(h)).filter(|_| !solid.is_empty())
    else {
        return Vec::new();
    };
    let mut spaces = figure::filled(&[solid, vec![frame.corners()]].concat(), false);
    spaces.retain(|space| {
        figure::area(space) > SMALLEST * h * h / 2.0
            && Area::around(space[0].clone()).size().x < frame.size().x - h
    });
    // Shrinking and growing again (an opening) cuts off the hollow of a wall, where that joins a room.
    let cores = spaces
        .iter()
        .flat_map(|space| figure::grown(&[figure::simplified(space, TOLERANCE * h)], -HOLLOW * h));
    cores.flat_map(|core| figure::grown(&[core], HOLLOW * h)).collect()
}

fn is_room(space: &Figure, floor: f64, walls: &Walls, rays: &Raycaster, h: f64) -> bool {
    let area = figure::area(space);
    let core = figure::grown(std::slice::from_ref(space), -NARROWEST * h);
    let triangles = core.iter().flat_map(figure::triangles);
    let Some([a, b, c]) = triangles.max_by_key(|it| figure::signed_area(it).abs().to_bits()) else {
        return false;
    };
    let [eye, top] = [h, walls.height].map(|height| at_height((a + b + c) / 3.0, floor + height));
    // Some of its faces may lie in the same plane as the fronts of its neighbours.
    let sees_back = |pose: &Pose| {
        rays.cast(top, pose.heading(), f64::INFINITY).is_some_and(|hit| hit.from_behind)
    };
    let has_lid = rays
        .cast(top, UP, f64::INFINITY)
        .is_some_and(|hit| hit.from_behind && rays.world.part(hit.face).kind.is_modelled());
    let is_solid = rays.shape_around(top, |face| rays.is_solid(face)).is_some()
        || rays.is_in_block(top)
        || area < LARGEST_SOLID * h * h
            && headings(16).filter(sees_back).count() > if has_lid { 4 } else { 10 };
    let has_roof = |point| !rays.is_under_sky(at_height(point, floor + h));
    !is_solid
        && rays.enclosure(eye).max(rays.enclosure(top)) >= WALLED
        && (!walls.is_roofed
            || area_where(std::slice::from_ref(space), RAYS / 8.0, has_roof) >= ROOFED * area)
}

fn prism(outline: &[Figure], bottom: f64, top: f64) -> Vec<[Vec3; 3]> {
    let caps = outline.iter().flat_map(figure::triangles);
    let caps =
        caps.flat_map(|corners| [bottom, top].map(|y| corners.map(|point| at_height(point, y))));
    let sides = outline.iter().flatten().flat_map(|ring| figure::edges(ring)).flat_map(|[a, b]| {
        [
            [at_height(a, bottom), at_height(b, bottom), at_height(b, top)],
            [at_height(a, bottom), at_height(b, top), at_height(a, top)],
        ]
    });
    caps.chain(sides).collect()
}
