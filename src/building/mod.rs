//! A scene understood as a building: its site, ground, storeys, entrance, rooms, stairs and lifts.
//!
//! `start::arrive` makes one `Building` for each world that is opened, from the fitted scene and an eye
//! height. The start, plans, reach, tours and the window all ask it, so they cannot disagree. What the
//! file declares comes first, and geometry fills the gaps. Read the files in this order:
//!
//! 1. `floors` samples floors along 160 vertical lines. Level rays then tell indoors from the site outside.
//! 2. `declared` takes the file's storeys where they have rooms or a floor. `storeys` adds the other peaks
//!    in a histogram of the floors' heights, with `stairs` as evidence of split levels. The floors of a point
//!    cloud come from `cloud_storeys`.
//! 3. `entrance` scores each storey for outer doors, land at its level, and being low. The best is the
//!    entrance storey, and a model gets an invisible ground at its height. With no storey there is neither.
//! 4. The rooms are the file's zones, restart zones and ladders aside. If none of those has a shape, `finding` adds
//!    zones from a section through the walls. In a scan it always does, from the straight walls that `tracing` fits.
//! 5. `rooms` gives each zone a storey, and the area of the floor that is really there.
//!
//! Steps 1 to 3 run together, at once for a model and otherwise when first asked for. Steps 4 and 5 each
//! run when first asked for. Rays are on a budget (`raycaster`). If it runs out, `known_places` is `None`, and
//! `places` has only the file's zones. Nothing here knows the body, so a room may be out of its reach.

mod cars;
pub mod cloud;
mod cloud_storeys;
mod declared;
mod entrance;
mod finding;
pub mod floors;
mod lamps;
mod lifts;
pub mod raycaster;
mod rooms;
mod stairs;
mod storeys;
mod tracing;

pub use cars::Car;
pub use lifts::{Landing, Lift};
pub use rooms::Room;
pub use stairs::Stair;
pub use storeys::Storey;
pub use tracing::Tracing;

use crate::base::geometry::{Bounds, Vec3, median, rounded};
use crate::scene::{Places, Scene, Zone, built_once};
use crate::world::metre;
use floors::Floors;
use raycaster::Raycaster;
use rayon::prelude::*;
use std::sync::OnceLock;
use storeys::{FEWEST_FLOORS, LOWEST_STOREY};

/// In eye heights. Feet that are this far below a storey, as on its doorstep, are on that storey.
const DOORSTEP: f64 = 0.5;
const FARTHEST_FROM_A_STOREY: f64 = 2.0;
/// In eye heights above a storey. The body can climb from a chair to a table, but a visitor would not.
pub const FURNITURE: std::ops::Range<f64> = 0.15..0.7;

/// In eye heights. Walls and eaves reach this far beyond the rooms.
const EAVES: f64 = 0.7;

/// With more rooms than this, each is measured with fewer rays.
const MANY_ROOMS: f64 = 1000.0;

/// Each answer is worked out once, when it is first asked for, from the scene as it was opened.
pub struct Building {
    scene: Scene,
    eye_height: f64,
    levels: OnceLock<Levels>,
    /// The scene's own places and the rooms that were found. `None` if those are not known.
    places: OnceLock<Option<Places>>,
    tracings: OnceLock<Vec<Option<Tracing>>>,
    rooms: OnceLock<Vec<Room>>,
    lifts: OnceLock<Vec<Lift>>,
    cars: OnceLock<Vec<Car>>,
    stairs: OnceLock<Vec<Stair>>,
}

struct Levels {
    floors: Floors,
    storeys: Vec<Storey>,
    entrance: Option<usize>,
}

impl Building {
    /// Also lays the unseen ground around a model, level with its entrance, and a skin over its clouds.
    pub fn new(mut scene: Scene, eye_height: f64) -> Self {
        scene.lay_skin(metre(eye_height));
        let mut building = Self {
            scene,
            eye_height,
            levels: OnceLock::new(),
            places: OnceLock::new(),
            tracings: OnceLock::new(),
            rooms: OnceLock::new(),
            lifts: OnceLock::new(),
            cars: OnceLock::new(),
            stairs: OnceLock::new(),
        };
        if building.scene.world.environment.lacks_ground() {
            building.scene.ground = building.entrance().map(|storey| storey.height);
        }
        building
    }

    /// Adds a ceiling lamp to each room that has none, and returns how many that is.
    pub fn add_lamps(&mut self) -> usize {
        self.scene.state.lamps =
            lamps::for_rooms(&self.places().zones, &self.scene, metre(self.eye_height)).into();
        self.scene.state.lamps.len()
    }

    /// See `Scene::subdivided`.
    pub fn subdivided(self, eye: Vec3) -> Self {
        Self { scene: self.scene.subdivided(eye, self.eye_height), ..self }
    }

    /// The scene at time 0, with every door shut.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn eye_height(&self) -> f64 {
        self.eye_height
    }

    fn levels(&self) -> &Levels {
        built_once(&self.levels, || {
            let (scene, h) = (&self.scene.without_skin(), self.eye_height);
            let floors = Floors::sample(scene, h);
            let mut storeys = declared::storeys(scene, &floors, h);
            if storeys.is_empty() && scene.is_mostly_points() {
                let unnamed = |height| Storey { name: None, height, spots: Vec::new() };
                storeys.extend(cloud_storeys::floors(scene, metre(h)).into_iter().map(unnamed));
            }
            storeys::fill_gaps(
                &mut storeys,
                &floors,
                &stairs::boxes(scene),
                &Raycaster::new(scene),
                h,
            );
            Levels { entrance: entrance::choose(scene, &floors, &storeys, h), floors, storeys }
        })
    }

    /// A sample of all that can be stood on, in the building and on its site.
    pub fn floors(&self) -> &Floors {
        &self.levels().floors
    }

    /// The lowest storey comes first.
    pub fn storeys(&self) -> &[Storey] {
        &self.levels().storeys
    }

    /// The heights of the storeys' floors, to three decimals.
    pub fn heights(&self) -> Vec<f64> {
        self.storeys().iter().map(|storey| rounded(storey.height, 3)).collect()
    }

    /// Such as `storey 1 (Attic)`. The name is the file's, and may hold any characters.
    pub fn storey_in_words(&self, storey: usize) -> String {
        let name = self.storeys()[storey].name.as_ref().map(|name| format!(" ({name})"));
        format!("storey {storey}{}", name.unwrap_or_default())
    }

    /// The storey that has the way in.
    pub fn entrance(&self) -> Option<&Storey> {
        self.levels().entrance.map(|storey| &self.storeys()[storey])
    }

    /// The storey that feet at this height are on, or just outside. `None` far above or below them all.
    pub fn storey_at(&self, feet: f64) -> Option<usize> {
        let (storeys, h) = (self.storeys(), self.eye_height);
        let beneath = storeys.iter().rposition(|storey| storey.height <= feet + DOORSTEP * h);
        let storey = beneath.unwrap_or(0);
        ((feet - storeys.get(storey)?.height).abs() < FARTHEST_FROM_A_STOREY * h).then_some(storey)
    }

    /// The views and zones. Where the file declares no room, those that are found follow its own zones.
    pub fn places(&self) -> &Places {
        self.known_places().unwrap_or(self.scene.places())
    }

    /// `None` if rooms had to be found, and there are too many triangles to tell.
    pub fn known_places(&self) -> Option<&Places> {
        let own = self.scene.places();
        let is_declared = |zone: &Zone| zone.is_room() && !zone.shell.is_empty();
        // A scan declares nothing, so a room that is built in it says nothing of the others.
        if own.zones.iter().any(is_declared) && !self.scene.world.environment.is_scan {
            return Some(own);
        }
        let find = || {
            let storeys = self.floors().is_complete.then(|| self.storeys())?;
            let mut found = finding::rooms(&self.scene, storeys, self.tracings(), self.eye_height)?;
            found.retain(|room| {
                !own.zones.iter().any(|zone| is_declared(zone) && rooms::is_most_of(zone, room))
            });
            Some(Places::new([own.zones.clone(), found].concat(), own.views.clone()))
        };
        built_once(&self.places, find).as_ref()
    }

    /// For each storey, the straight walls of what was scanned there.
    pub fn tracings(&self) -> &[Option<Tracing>] {
        built_once::<Vec<_>>(&self.tracings, || {
            let (scene, storeys) = (&self.scene, self.storeys());
            let trace = |storey: usize| {
                let next = storeys.get(storey + 1).map(|next| next.height);
                let has_scan = scene.has_skin() || !scene.world.environment.scans.is_empty();
                has_scan.then(|| {
                    Tracing::of(scene, storeys[storey].height, next, metre(self.eye_height))
                })?
            };
            (0..storeys.len()).map(trace).collect()
        })
    }

    /// Leaves the site out of some bounds, by cropping them in plan to the rooms and their walls.
    pub fn without_site(&self, bounds: Bounds) -> Bounds {
        let rooms =
            self.places().zones.iter().filter(|zone| zone.is_room()).map(|zone| zone.bounds);
        let mut plot = rooms.fold(Bounds::EMPTY, Bounds::union).grown(EAVES * self.eye_height);
        (plot.min.y, plot.max.y) = (bounds.min.y, bounds.max.y);
        Some(plot.intersection(bounds))
            .filter(|it| (0..3).all(|axis| it.min[axis] <= it.max[axis]))
            .unwrap_or(bounds)
    }

    /// There is one room for each zone of `places`, in the same order.
    pub fn rooms(&self) -> &[Room] {
        built_once::<Vec<_>>(&self.rooms, || {
            let (zones, storeys) = (&self.places().zones, self.storeys());
            let rays = rooms::RAYS * (MANY_ROOMS / zones.len() as f64).min(1.0);
            let room = |zone| Room::of(zone, &self.scene, storeys, rays, self.eye_height);
            zones.par_iter().map(room).collect()
        })
    }

    /// The flights of stairs, and the ramps of a text world.
    pub fn stairs(&self) -> &[Stair] {
        built_once::<Vec<_>>(&self.stairs, || stairs::find(&self.scene, self.eye_height))
    }

    /// The lifts that move.
    pub fn cars(&self) -> &[Car] {
        built_once::<Vec<_>>(&self.cars, || cars::find(&self.scene, self.eye_height))
    }

    /// The lifts of an IFC file, which stand still.
    pub fn lifts(&self) -> &[Lift] {
        built_once::<Vec<_>>(&self.lifts, || {
            lifts::find(&self.scene, &self.heights(), self.eye_height)
        })
    }

    /// Whether feet at this height would be on a seat, a bed or a table.
    pub fn is_on_furniture(&self, feet: f64) -> bool {
        let mut above =
            self.storeys().iter().map(|storey| (feet - storey.height) / self.eye_height);
        above.rfind(|&above| above > -FURNITURE.start).is_some_and(|it| FURNITURE.contains(&it))
    }

    /// The usual height of the roofed floors a little above these feet, as in a pavilion on a hill.
    pub fn roofed_floor_above(&self, feet: f64) -> Option<f64> {
        let near = feet..feet + LOWEST_STOREY * 2.0 * self.eye_height;
        let roofed = self.floors().all.iter().filter(|it| it.ceiling.is_some() && it.is_level);
        let heights = roofed.map(|floor| floor.at.y).filter(|y| near.contains(y));
        median(heights.clone()).filter(|_| heights.count() >= FEWEST_FLOORS)
    }
}
