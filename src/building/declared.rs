//! The storeys that a file declares. Lengths are in eye heights.

use super::floors::{Floor, Floors};
use super::storeys::{LOWEST_STOREY, SAME_FLOOR, Storey, levels};
use crate::base::geometry::Vec3;
use crate::scene::Scene;
use std::collections::BTreeMap;

/// A storey's floor is looked for within this of the bottom of its rooms.
const FROM_ROOMS: f64 = 0.12;
/// With no rooms, it is looked for within this of its elevation, which may be that of the bare slab.
const FROM_ELEVATION: f64 = 0.35;
/// Storeys nearer together than this are one, as when two files each have it.
const ONE_STOREY: f64 = 0.3;

/// Those that have rooms or a floor. A level for footings or a roof has neither.
pub fn storeys(scene: &Scene, floors: &Floors, h: f64) -> Vec<Storey> {
    let world = &scene.world;
    let mut bottoms = BTreeMap::<u32, Vec<f64>>::new();
    for zone in scene.places().zones.iter().filter(|zone| !zone.shell.is_empty()) {
        let storey = world.storey_of(zone.node).map(|node| bottoms.entry(node).or_default());
        storey.into_iter().for_each(|bottoms| bottoms.push(zone.bounds.min.y));
    }
    // A bare frame has no walls, but its slabs are floors all the same.
    let bare = floors.outdoors.iter().filter(|floor| floor.is_slab);
    let bare = bare.filter(|floor| floor.ceiling.is_some() || !floor.is_upper);
    let mut all: Vec<Floor> = floors.indoors.iter().chain(bare).copied().collect();
    all.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
    let levels = levels(&all, h);
    let floor_near = |height: f64, reach: f64| {
        levels.iter().map(|level| level.0).find(|floor| (floor - height).abs() <= reach * h)
    };

    let lowest =
        levels.iter().map(|level| level.0).fold(f64::INFINITY, f64::min) + LOWEST_STOREY * h;
    let of_rooms = bottoms.into_iter().map(|(node, mut bottoms)| {
        bottoms.sort_by(f64::total_cmp);
        let usual = bottoms[(bottoms.len() - 1) / 2];
        // A room on a roof may begin under the roof's covering.
        let roof = floors
            .outdoors
            .iter()
            .map(|floor| floor.at.y)
            .rfind(|y| (0.0..FROM_ELEVATION * h).contains(&(y - usual)));
        (node, floor_near(usual, FROM_ROOMS).or(roof.filter(|_| usual > lowest)).unwrap_or(usual))
    });
    let of_floors = world.nodes.iter().zip(0..).filter_map(|(node, index)| {
        let origin = Vec3::unit_z() * node.placing.element.as_ref()?.elevation?;
        let elevation = world.at_rest(index).point(origin).y;
        floor_near(elevation, FROM_ELEVATION)
            .map(|floor| ((floor - elevation).abs(), (index, floor)))
    });
    // Of two levels near one floor, the nearer names it.
    let mut of_floors: Vec<_> = of_floors.collect();
    of_floors.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut storeys: Vec<Storey> = Vec::new();
    for (node, height) in of_rooms.chain(of_floors.into_iter().map(|it| it.1)) {
        if storeys.iter().all(|other| (other.height - height).abs() >= ONE_STOREY * h) {
            let spots =
                floors.indoors.iter().filter(|it| (it.at.y - height).abs() < SAME_FLOOR * h);
            let name = world.node(node).placing.name.clone();
            let name = name.filter(|name| &**name != "IfcBuildingStorey");
            storeys.push(Storey { name, height, spots: spots.copied().collect() });
        }
    }
    storeys
}
