//! Puts each entry on a storey and in a room: as its file declares, and else by where it stands.

use super::entry::Entry;
use crate::base::geometry::Bounds;
use crate::building::Building;
use crate::scene::Zone;
use rustc_hash::FxHashMap;

/// In eye heights. A thing that reaches farther than this out of a room is not in that room.
const OVERHANG: f64 = 0.2;
/// In eye heights.
const THICKEST_SLAB: f64 = 0.3;
const THICKEST_FLOORING: f64 = 0.05;

pub struct Storey {
    pub name: String,
    pub height: f64,
    /// Its own entry, if the file declares it.
    pub entry: Option<u32>,
}

/// Returns the storeys that the entries point to.
pub fn assign_storeys(entries: &mut [Entry], building: &Building) -> Vec<Storey> {
    let (world, mut storeys) = (&building.scene().world, Vec::new());
    // Files that are opened together each declare the same storeys.
    let (mut by_name, mut by_node) = (FxHashMap::default(), FxHashMap::default());
    let mut number = |storey: Storey| {
        *by_name
            .entry((storey.name.clone(), (storey.height / building.eye_height()).round() as i64))
            .or_insert_with(|| {
                storeys.push(storey);
                storeys.len() as u32 - 1
            })
    };
    for (entry, index) in entries.iter().zip(0..).filter(|(entry, _)| entry.is_storey()) {
        let z = entry.element(world).and_then(|it| it.elevation).unwrap_or(0.0);
        let height = entry.transform.point([0.0, 0.0, z].into()).y;
        by_node.insert(
            entry.selection.node,
            number(Storey { name: entry.label(), height, entry: Some(index) }),
        );
    }
    for index in 0..entries.len() {
        let entry = &entries[index];
        let declared =
            world.storey_of(entry.selection.node).and_then(|it| by_node.get(&it).copied());
        // A placed building has storeys of its own, and stands on none.
        let holds_storeys = || entries[index..entry.end as usize].iter().any(Entry::is_storey);
        let found = || {
            let at = storey_under(entry.bounds, building).filter(|_| !holds_storeys())?;
            let storey = &building.storeys()[at];
            let name = storey.name.as_deref().map_or_else(|| format!("Storey {at}"), String::from);
            Some(number(Storey { name, height: storey.height, entry: None }))
        };
        entries[index].storey = declared.or_else(found);
    }
    storeys
}

/// A slab belongs to the storey above it, and a ceiling lamp to the one below.
fn storey_under(bounds: Bounds, building: &Building) -> Option<usize> {
    let (storeys, h) = (building.storeys(), building.eye_height());
    let level = bounds.max.y.min(bounds.min.y + THICKEST_SLAB * h) + THICKEST_FLOORING * h;
    let beneath = storeys.iter().rposition(|storey| storey.height <= level);
    (!storeys.is_empty() && !bounds.is_empty()).then(|| beneath.unwrap_or(0))
}

pub fn assign_rooms(entries: &mut [Entry], building: &Building) {
    let (places, world) = (building.places(), &building.scene().world);
    let number = |zone: &Zone| places.zones.element_offset(zone).map(|it| it as u32);
    let declared: FxHashMap<&str, &Zone> = (places.zones.iter())
        .filter(|zone| !zone.is_found)
        .filter_map(|zone| {
            Some((&*world.node(zone.node).placing.element.as_ref()?.global_id, zone))
        })
        .collect();
    let around = |bounds: Bounds| {
        let fits = |zone: &&Zone| {
            let room = zone.bounds.grown(OVERHANG * building.eye_height());
            zone.is_room() && room.union(bounds) == room && zone.holds(bounds.centre())
        };
        let near = places.zones_near(Bounds::around([bounds.centre()])).filter(fits);
        near.min_by(|a, b| a.bounds.diagonal().total_cmp(&b.bounds.diagonal()))
    };
    for index in 0..entries.len() {
        let entry = &entries[index];
        let id = if entry.is_room() {
            entry.id.as_deref()
        } else {
            entry.properties.as_ref().and_then(|it| it.room.as_deref())
        };
        let stated = id.and_then(|id| number(declared.get(id)?));
        let outer = entry.parent.and_then(|parent| entries[parent as usize].room);
        let found = || number(around(Some(entry.bounds).filter(|it| !it.is_empty())?)?);
        entries[index].room = stated.or(outer).or_else(found);
    }
}
