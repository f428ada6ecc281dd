//! Stands a scan upright: chooses the up axis of a cloud, and levels a scan that is tilted.

use super::planes::{Planes, Stance};
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{UP, ZERO, linear_part, rotation, rounded};
use crate::scene::{ALL_NODES, Scene};
use crate::world::{Import, Up};

/// What a ceiling that is up to each of these heights, in metres, adds to the score of an axis.
const FOR_HEIGHTS: [(f64, f64); 4] = [(2.0, 0.0), (3.4, 1.0), (4.2, 0.7), (12.0, 0.4)];
const FOR_PRESUMED_AXIS: f64 = 0.4;
const FOR_USUAL_AXIS: f64 = 0.2;
/// With no ceiling, a scan is turned only if it now has less than this share of the floor that it would have.
const FLOORLESS: f64 = 0.1;
/// In metres. A cloud that is longer than each of these is more likely in centimetres, or in millimetres.
const LONGEST: [(f64, f64); 2] = [(3000.0, 0.001), (300.0, 0.01)];

/// The axis that gives a cloud the most floor, under a ceiling of the most usual height.
pub fn up_axis(planes: &Planes, import: &Import, length: f64) -> Up {
    let presumed = import.frame.up;
    let small_unit = LONGEST.iter().find(|it| import.doubts_units && length > it.0);
    let axes = [Up::X, Up::Y, Up::Z, presumed].map(|up| (up, planes.stance(import.way_of(up))));
    let (most, now) = (axes.iter().map(|it| it.1.floors).fold(0.0, f64::max), axes[3].1.floors);
    let score = |(up, stance): &(Up, Stance)| {
        let height = stance.height.unwrap_or(0.0) * small_unit.map_or(1.0, |it| it.1);
        let for_height = FOR_HEIGHTS.iter().find(|it| height <= it.0).map_or(0.0, |it| it.1);
        let is_plausible =
            stance.is_building && (for_height > 0.0 || now < FLOORLESS * stance.floors);
        let for_axis = match up {
            _ if *up == presumed => FOR_PRESUMED_AXIS,
            _ if !is_plausible => f64::NEG_INFINITY,
            Up::X => 0.0,
            _ => FOR_USUAL_AXIS,
        };
        stance.floors / most.max(f64::MIN_POSITIVE) + for_height + for_axis
    };
    axes.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map_or(presumed, |it| it.0)
}

/// Levels a scan that was opened alone, and whose file does not say which way is up.
pub fn levelled(scene: Scene, planes: Option<Planes>) -> (Scene, Option<Diagnostic>) {
    let true_up = match &scene.world.imports[..] {
        [import] if import.doubts_up && scene.world.is_scanned(import.nodes.end - 1) => planes
            .or_else(|| Planes::of(&scene, &ALL_NODES, &scene.bulk))
            .and_then(|it| it.tilted(UP)),
        _ => None,
    };
    let Some(up) = true_up else { return (scene, None) };
    let [pitch, roll] =
        [-up.z.asin(), up.x.atan2(up.y)].map(|angle| rounded(angle.to_degrees(), 2));
    let turn = Affine { linear: linear_part(&rotation([0.0, pitch, roll])), offset: ZERO };
    // A scan in map coordinates must not swing about an origin that is far away.
    let is_far = scene.bulk.distance_to(ZERO) > scene.bulk.diagonal();
    let pivot = if is_far { scene.bulk.centre() } else { ZERO };
    let news = format!(
        "this scan was tilted by {}°, and has been levelled",
        rounded(up.y.acos().to_degrees(), 1)
    );
    let flags = scene.world.imports[0].frame.flags();
    let note = Diagnostic::note("levelled", news)
        .advise(format!(
            "`{flags}` undoes this; to level it in a `PLACE`, add `TURN 0 {pitch} {roll}`"
        ))
        .at(Place::file(scene.world.path()));
    let change = Affine::moving(pivot) * turn * Affine::moving(-pivot);
    (scene.rearranged(|world| world.move_import(0, change)), Some(note))
}
