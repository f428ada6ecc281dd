//! Lines up files that open together, by where they say that they stand on the map.
//!
//! The first file keeps its coordinates, and the others are brought into them.

use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{Bounds, Vec3, ZERO};
use crate::import::MapPosition;
use crate::world::World;
use cgmath::MetricSpace;
use std::ops::Range;
use std::sync::Arc;

/// Files within this many metres of each other are of one site.
const SITE_RADIUS: f64 = 10_000.0;

/// Moves each file, given by its nodes, into place. Returns a warning if they are on different maps.
pub fn apply(world: &mut World, files: &[(Range<u32>, Option<MapPosition>)]) -> Option<Diagnostic> {
    // Some exporters write a conversion of zeros for a building that nobody has put on a map.
    let is_real = |map: &MapPosition| map.to_map.offset != ZERO;
    let maps = files.iter().enumerate().filter_map(|(index, (_, map))| Some((index, (*map)?)));
    let (anchor, map) =
        maps.clone().min_by_key(|(_, map)| !is_real(map)).filter(|_| files.len() > 1)?;
    let centres = centres(world, files);
    let (at_home, on_map) = (centres[anchor], map.to_map.point(centres[anchor]));
    // A file that does not say is in the map's coordinates or the building's, whichever is nearer.
    let to_map = |index: usize| {
        let (own, centre) = (files[index].1, centres[index]);
        match own {
            Some(own) if is_real(&own) || centre.distance(on_map) < SITE_RADIUS => own.to_map,
            _ if centre.distance(on_map) < centre.distance(at_home) => Affine::identity(),
            _ => map.to_map,
        }
    };
    let from_map = to_map(0).inverse()?;
    for (index, (nodes, _)) in files.iter().enumerate() {
        let shift =
            if to_map(index) == to_map(0) { Affine::identity() } else { from_map * to_map(index) };
        let placing = Arc::make_mut(&mut world.nodes[nodes.start as usize].placing);
        placing.transform = shift * placing.transform;
        if let Some(import) = world.imports.iter_mut().find(|import| import.nodes == *nodes) {
            import.shift = shift;
            // That a survey falls on the building's site shows that its unit and axis are right.
            if centres[index].distance(on_map) < SITE_RADIUS
                && at_home.distance(on_map) > 2.0 * SITE_RADIUS
            {
                (import.doubts_units, import.doubts_up) = (false, false);
            }
        }
    }
    // A system with heights has another code than the same one without, so a survey that fits is believed.
    let may_be_astray = |&(index, own): &(usize, MapPosition)| {
        is_real(&own) || centres[index].distance(on_map) > SITE_RADIUS
    };
    let codes = maps.filter(may_be_astray).filter_map(|(index, own)| Some((index, own.epsg?)));
    let (other, code) = { codes }.find(|&(_, code)| map.epsg.is_some_and(|it| it != code))?;
    let problem =
        format!("this is on the map EPSG:{code}, and another file is on EPSG:{}", map.epsg?);
    let warning = Diagnostic::warning("other-map", problem)
        .advise("they may not line up; export both in one coordinate system");
    Some(warning.at(Place::file(&world.node(files[other].0.start).content().file)))
}

fn centres(world: &World, files: &[(Range<u32>, Option<MapPosition>)]) -> Vec<Vec3> {
    let mut bounds = vec![Bounds::EMPTY; files.len()];
    for (index, node, transform) in world.placed_nodes() {
        let file = files.partition_point(|(nodes, _)| nodes.end <= index);
        if let Some(mesh) = world.mesh_of(node) {
            bounds[file] =
                bounds[file].union(transform.bounds(&mesh.extent.bounds().moved(mesh.origin)));
        }
    }
    bounds.iter().map(Bounds::centre).collect()
}
