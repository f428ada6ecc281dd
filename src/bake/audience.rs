//! Says where a baked world will be seen from.

use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, UP, Vec3, spread_directions};
use crate::light::bake::Eye;
use crate::reach::nav_grid::NavGrid;
use crate::reach::{Shaft, Viewpoint, Viewpoints, landed, shafts_of};
use crate::walk::Walk;
use crate::walk::body::Body;

/// The feet may go this many eye heights beyond the world: where daylight lays a ground, and where it does not.
const VERGE: [f64; 2] = [8.0, 1.0];
/// A viewpoint in the open needs the detail that is seen from this many of its spacings away.
const OPEN_DISTANCE: f64 = 3.0;
/// Someone who turns a model about sees it from this many places, at this share of its diagonal from its middle.
const ORBITS: usize = 96;
const ORBIT_DISTANCE: f64 = 0.7;

/// Everywhere that a visitor can walk.
pub struct Audience {
    pub grid: NavGrid,
    pub viewpoints: Viewpoints,
    /// The lifts that move, and the ladders.
    pub shafts: Vec<Shaft>,
}

impl Audience {
    /// `others` are places that only an IFC lift or a drop leads to from the start.
    pub fn walking(walk: &Walk, others: impl Iterator<Item = Body>) -> Result<Self> {
        let (scene, start) = (walk.scene.with_doors_open(false), landed(walk)?);
        let verge = VERGE[usize::from(scene.world.environment.daylight.is_none())];
        let starts = Vec::from_iter([start].into_iter().chain(others));
        let region = scene.foreground.union(Bounds::around(starts.iter().map(|body| body.feet)));
        let region = region.grown(verge * walk.eye_height());
        let (mut grid, mut shafts) = (NavGrid::new(&scene, &starts, region), shafts_of(walk));
        shafts.retain(|shaft| shaft.stops[0].inside.is_some());
        let body = |feet: &Vec3| Body::grounded(*feet, start.build, false);
        for (shaft, stop) in
            shafts.iter().flat_map(|it| it.stops.iter().map(move |stop| (it, stop)))
        {
            let car = shaft.car.map(|car| &walk.building.cars()[car]);
            let parked = car.map(|car| car.parked(stop.rise, &scene));
            let starts = stop.landings.iter().chain(car.and(stop.inside.as_ref())).map(body);
            grid.explore(parked.as_ref().unwrap_or(&scene), &Vec::from_iter(starts), region);
        }
        Ok(Self { viewpoints: Viewpoints::of(&grid, walk), grid, shafts })
    }

    /// The eyes of the viewpoints, in their order.
    pub fn eyes(&self) -> Vec<Eye> {
        let eye = |&Viewpoint { eye, spacing, is_in_the_open, .. }: &Viewpoint| Eye {
            place: eye,
            nearest: spacing * if is_in_the_open { OPEN_DISTANCE } else { 1.0 },
        };
        self.viewpoints.all.iter().map(eye).collect()
    }

    /// The same for a viewer with no body, who also looks from the air, and into rooms that cannot be walked to.
    pub fn eyes_of_a_viewer(&self, walk: &Walk) -> Vec<Eye> {
        let (bulk, h) = (walk.scene.bulk, walk.eye_height());
        let distance = ORBIT_DISTANCE * bulk.diagonal();
        let above = spread_directions(2 * ORBITS).filter(|way| way.y > 0.0);
        let orbits = above.map(|way| Eye { place: bulk.centre() + way * distance, nearest: 0.0 });
        let zones = walk.building.places().zones.iter().enumerate();
        let unvisited =
            zones.filter(|(at, _)| self.viewpoints.all.iter().all(|it| it.zone != Some(*at)));
        let middles = unvisited.filter_map(|(_, zone)| {
            let rise = h.min(zone.bounds.size().y / 2.0);
            let place = zone.bounds.at(Vec3::new(0.5, 0.0, 0.5)) + UP * rise;
            zone.holds(place).then_some(Eye { place, nearest: h })
        });
        self.eyes().into_iter().chain(middles).chain(orbits).collect()
    }
}
