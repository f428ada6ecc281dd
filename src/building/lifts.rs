//! Finds the lifts of an IFC file, and the doors onto their shafts. Lengths are in eye heights.

use crate::base::geometry::{Bounds, UP, Vec3, level};
use crate::scene::Scene;
use cgmath::InnerSpace;

/// A room is a lift's shaft if its name begins with one of these, and a door opens onto a void in it.
const WORDS: [&str; 8] =
    ["lift", "elev", "elevator", "aufzug", "fahrstuhl", "ascenseur", "ascensor", "ascensore"];
/// A shaft is no wider than this, and its doors are no farther from it than the second.
const WIDEST_SHAFT: f64 = 2.5;
const SHAFT_WALL: f64 = 0.35;
/// A doorway is measured this far into the wall.
const REVEAL: f64 = 0.04;
/// A floor is within this of a door's sill.
const SILL: f64 = 0.2;
/// Someone who is this near to a lift's door is waiting for it.
const LOBBY: f64 = 1.25;

pub struct Lift {
    pub name: String,
    /// The shorter side of its car or its shaft.
    pub width: f64,
    /// There are at least two, from the lowest.
    pub landings: Vec<Landing>,
}

pub struct Landing {
    /// The middle of the door's sill, on the side away from the shaft.
    pub sill: Vec3,
    /// Points level, away from the shaft.
    pub outward: Vec3,
    pub clear_width: f64,
}

impl Lift {
    /// The widest body that gets in at this landing.
    pub fn width_at(&self, landing: &Landing) -> f64 {
        landing.clear_width.min(self.width)
    }

    /// For feet in the lift or just outside it, the next landing up or down at which a body of this width gets out.
    pub fn next_landing(&self, feet: Vec3, width: f64, is_up: bool, h: f64) -> Option<&Landing> {
        let is_here = |landing: &&Landing| {
            let offset = feet - landing.sill;
            let (before, aside) =
                (offset.dot(landing.outward), offset.dot(landing.outward.cross(UP)));
            offset.y.abs() < 2.0 * SILL * h
                && aside.abs() < self.width / 2.0 + SHAFT_WALL * h
                && (-self.width - SHAFT_WALL * h..LOBBY * h).contains(&before)
        };
        let here = self.landings_for(width).find(is_here)?.sill.y;
        let mut others = self.landings_for(width);
        match is_up {
            true => others.find(|landing| landing.sill.y > here + SILL * h),
            false => others.rfind(|landing| landing.sill.y < here - SILL * h),
        }
    }

    /// The landings at which a body of this width gets in.
    pub fn landings_for(&self, width: f64) -> impl DoubleEndedIterator<Item = &Landing> {
        self.landings.iter().filter(move |landing| self.width_at(landing) >= width)
    }
}

impl Landing {
    /// Where a body of this radius waits for the lift.
    pub fn waiting_spot(&self, radius: f64) -> Vec3 {
        const RADII_FROM_THE_DOOR: f64 = 1.3;
        self.sill + self.outward * RADII_FROM_THE_DOOR * radius
    }
}

pub fn find(scene: &Scene, storeys: &[f64], h: f64) -> Vec<Lift> {
    let world = &scene.world;
    let is_car = |node| world.element(node).is_some_and(|it| it.class == "IfcTransportElement");
    let cars = scene.instances().iter().filter(|instance| is_car(instance.node));
    let cars = cars.map(|car| {
        (world.node(car.node).placing.name.as_deref().unwrap_or("lift"), car.bounds(world), true)
    });
    let names_a_lift = |name: &str| {
        let first = name.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
        WORDS.contains(&&*first.to_lowercase())
    };
    let rooms =
        scene.places().zones.iter().filter(|zone| zone.line == 0 && names_a_lift(&zone.name));
    let mut lifts: Vec<Lift> = Vec::new();
    for (name, shaft, is_declared) in
        cars.chain(rooms.map(|zone| (&*zone.name, zone.bounds, false)))
    {
        let size = shaft.size();
        let landings = if size.x.max(size.z) < WIDEST_SHAFT * h {
            landings(scene, &shaft, storeys, h)
        } else {
            continue;
        };
        let is_over_void = |landing: &Landing| {
            let from = Vec3 { y: landing.sill.y + SILL * h, ..shaft.centre() };
            scene.nearest_solid(from, -UP, 2.0 * SILL * h).is_none()
        };
        let is_known =
            |first: &Landing| lifts.iter().any(|lift| lift.landings[0].sill == first.sill);
        if let [first, .., last] = &landings[..]
            && last.sill.y - first.sill.y > h
            && !is_known(first)
            && (is_declared || landings.iter().any(is_over_void))
        {
            lifts.push(Lift { name: name.into(), width: size.x.min(size.z), landings });
        }
    }
    lifts
}

/// The doors, at any height, that face the shaft from just outside it.
fn landings(scene: &Scene, shaft: &Bounds, storeys: &[f64], h: f64) -> Vec<Landing> {
    let (mut column, centre) = (shaft.grown(SHAFT_WALL * h), shaft.centre());
    (column.min.y, column.max.y) = (scene.bounds.min.y, scene.bounds.max.y);
    let landing = |door: u32| {
        let aperture = scene.shown_aperture(door)?;
        let (outer, [left, right]) = (aperture.outer, aperture.clear);
        let middle = aperture.point((left + right) / 2.0, outer.min.y, outer.centre().z);
        let away = level(middle - centre);
        let outward = aperture.through * away.dot(aperture.through).signum();
        let faces_it = column.distance_to(middle + UP * h) == 0.0
            && away.dot(aperture.along).abs() < away.dot(outward);
        faces_it.then(|| Landing {
            sill: middle + outward * outer.size().z / 2.0,
            outward,
            clear_width: right - left,
        })
    };
    let mut landings: Vec<Landing> =
        scene.doors().indices_near(column).filter_map(landing).collect();
    let bare = storeys
        .iter()
        .filter(|&&floor| landings.iter().all(|it| (it.sill.y - floor).abs() > SILL * h));
    let bare: Vec<_> = bare.filter_map(|&floor| opening(scene, shaft, floor, h)).collect();
    landings.extend(bare);
    landings.sort_by(|a, b| a.sill.y.total_cmp(&b.sill.y));
    landings
}

/// Many files draw no leaf in a lift's doorway. It shows as a gap in the shaft's wall, with jambs and a lintel.
fn opening(scene: &Scene, shaft: &Bounds, floor: f64, h: f64) -> Option<Landing> {
    let (centre, half) = (Vec3 { y: floor + h / 2.0, ..shaft.centre() }, shaft.size() / 2.0);
    [Vec3::unit_x(), Vec3::unit_z()].into_iter().flat_map(|way| [way, -way]).find_map(|outward| {
        let (edge, along) = (half.dot(outward).abs(), outward.cross(UP));
        let in_wall = centre + outward * (edge + REVEAL * h);
        let reach =
            |way: Vec3, most: f64| Some(scene.nearest_solid(in_wall, way, most * h)?.distance);
        let [left, right, _] = [reach(along, 1.0)?, reach(-along, 1.0)?, reach(UP, 1.1)?];
        let sill = in_wall + along * (left - right) / 2.0 - UP * h / 2.0;
        let is_open = scene.nearest_solid(centre, outward, edge + 2.0 * SHAFT_WALL * h).is_none();
        is_open.then_some(Landing {
            sill: sill + outward * SHAFT_WALL * h / 2.0,
            outward,
            clear_width: left + right,
        })
    })
}
