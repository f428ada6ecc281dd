//! Puts places in the world into words, for messages.

use crate::base::diagnostic::{quoted, shown_path};
use crate::base::geometry::{Vec3, array, rounded};
use crate::scene::Scene;
use crate::world::Face;

/// Writes a point as `--at` takes it.
pub fn point(point: Vec3) -> String {
    array(point).map(|at| rounded(at, 2).to_string()).join(",")
}

/// Says where a surface came from: `line 9`, or for a model its name and position.
pub fn source_of(scene: &Scene, face: Face, at: Vec3) -> String {
    let (world, place) = (&scene.world, scene.world.place_of(face));
    // The kit's lines mean nothing to someone who has only placed it.
    let mut places = [place.clone()].into_iter().chain(world.placed_by(face.node));
    let place =
        places.find(|it| !crate::files::source::builtin::is_in_kit(&it.file)).unwrap_or(place);
    match place.line.filter(|_| !world.part(face).kind.is_modelled()) {
        Some(line) if *place.file == *world.path() => format!("line {line}"),
        Some(line) => format!("line {line} of {}", shown_path(&place.file)),
        None => world
            .name_of(face)
            .map_or(point(at), |name| format!("{} ({})", quoted(name), point(at))),
    }
}
