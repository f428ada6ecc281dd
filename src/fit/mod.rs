//! Finds a model's unit and up axis from its rooms and doorways.
//!
//! Both are found at whatever size they have, along each axis. The frame that makes most of them
//! a person's size wins, if it is clearly better than the one that the file came with.

mod doorways;
mod rooms;

use crate::base::Named;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{Vec3, rounded};
use crate::building::probe::Probe;
use crate::scene::Scene;
use crate::world::{Frame, Import, UNITS, Up};
use cgmath::Matrix;
use rayon::prelude::*;
use rooms::{Room, Rooms};
use std::ops::RangeInclusive;

/// In metres. A hall is too tall to tell its unit, but shows that a model can be walked as it is.
const ROOM_HEIGHTS: RangeInclusive<f64> = 2.0..=4.2;
const HALL_HEIGHTS: RangeInclusive<f64> = 1.8..=20.0;
const NARROWEST_ROOM: f64 = 1.3;
const DOOR_HEIGHTS: RangeInclusive<f64> = 1.8..=2.7;

/// Scores are in the share of a model's inside that is rooms. These add to it.
const FOR_DOORWAYS: f64 = 0.9;
const FOR_FURNITURE: f64 = 0.1;
const FOR_PRESUMED_AXIS: f64 = 0.3;
const FOR_USUAL_AXIS: f64 = 0.2;
const FOR_PRESUMED_UNIT: f64 = 0.1;
/// Without a doorway, this much must be rooms.
const CLEAR_SHARE: f64 = 0.33;
const LEAST_SHARE: f64 = 0.08;
/// With less than this in rooms, a doorway may well be a cupboard on its side.
const DOORWAY_SHARE: f64 = 0.25;
/// Heights within this ratio are one height.
const ALIKE: f64 = 1.04;

const TRIANGLES_SAMPLED: u64 = 30_000;

/// What is seen with one axis up, in the scene's present units.
struct Evidence {
    up: Up,
    rooms: Rooms,
    doorway_heights: Vec<f64>,
}

struct Verdict {
    frame: Frame,
    score: f64,
    room_height: f64,
    door_height: Option<f64>,
}

/// The scene in the frame that suits it, with a note if that is a change.
pub fn apply(scene: Scene, may_scale: bool) -> (Scene, Option<Diagnostic>) {
    let doubted = doubted(&scene.world.imports);
    let Some((&first, &last)) = doubted.first().zip(doubted.last()) else { return (scene, None) };
    let imports = &scene.world.imports;
    let import = Import {
        nodes: imports[first].nodes.start..imports[last].nodes.end,
        doubts_units: imports[first].doubts_units && may_scale,
        ..imports[first]
    };
    let Some(verdict) = judge(&gather(&scene, &import), &import) else { return (scene, None) };
    let note = verdict
        .note(import.frame)
        .at(Place::file(&scene.world.node(import.nodes.start).content().file));
    let scene = scene
        .rearranged(|world| doubted.iter().for_each(|&index| world.reframe(index, verdict.frame)));
    (scene, Some(note))
}

/// The files that share one answer: those that declare nothing, or failing that, the same thing.
fn doubted(imports: &[Import]) -> Vec<usize> {
    let doubts = |import: &&Import| import.doubts_units || import.doubts_up;
    let leader = imports.iter().filter(doubts).min_by_key(|import| import.frame != Frame::WORLD);
    let follows = |index: &usize| {
        doubts(&&imports[*index])
            && leader.is_some_and(|leader| leader.frame == imports[*index].frame)
    };
    (0..imports.len()).filter(follows).collect()
}

fn gather(scene: &Scene, import: &Import) -> Vec<Evidence> {
    let nodes = &import.nodes;
    let bulk = if scene.world.imports.len() > 1 { scene.bulk_of(nodes) } else { scene.bulk };
    let (triangles, points) = (
        scene.sample_triangles(nodes, TRIANGLES_SAMPLED),
        scene.sample_points(nodes, TRIANGLES_SAMPLED),
    );
    let axes = Up::NAMES
        .par_iter()
        .map(|&(up, _)| up)
        .filter(|&up| import.doubts_up || up == import.frame.up);
    let evidence = axes.map(|up| {
        let way: Vec3 = import.frame.up.turn() * up.turn().transpose().y;
        let probe = Probe::within(scene, nodes.clone());
        let rooms = match points.len() > triangles.len() {
            true => rooms::in_cloud(&points, &bulk, way),
            false => rooms::in_mesh(&probe, &triangles, &bulk, way),
        };
        let has_rooms = rooms.found.iter().map(Room::weight).sum::<f64>() >= LEAST_SHARE;
        let doorway_heights =
            if has_rooms { doorways::heights(&probe, &triangles, way) } else { Vec::new() };
        Evidence { up, rooms, doorway_heights }
    });
    evidence.collect()
}

/// `None` to leave the model as it is.
fn judge(all: &[Evidence], import: &Import) -> Option<Verdict> {
    let presumed = import.frame;
    let others = UNITS.into_iter().map(|(_, units)| units).filter(|_| import.doubts_units);
    let candidates = all.iter().flat_map(|evidence| {
        others.clone().chain([presumed.units]).filter_map(|units| evidence.weigh(units, presumed))
    });
    let as_it_is = all.iter().find(|evidence| evidence.up == presumed.up)?.rooms.share_of_halls();
    let best = candidates.max_by(|a, b| a.score.total_cmp(&b.score))?;
    (best.frame != presumed && best.score > as_it_is + FOR_PRESUMED_AXIS + FOR_PRESUMED_UNIT)
        .then_some(best)
}

impl Evidence {
    /// `None` without clear evidence.
    fn weigh(&self, units: f64, presumed: Frame) -> Option<Verdict> {
        let scale = units / presumed.units;
        let suits = |room: &&Room| {
            ROOM_HEIGHTS.contains(&(room.height * scale)) && room.width * scale >= NARROWEST_ROOM
        };
        let rooms: Vec<&Room> = self.rooms.found.iter().filter(suits).collect();
        let share_like = |height: f64| {
            let alike = rooms
                .iter()
                .filter(|room| (ALIKE.recip()..ALIKE).contains(&(room.height / height)));
            alike.map(|room| room.weight()).sum::<f64>()
        };
        let heights = rooms.iter().map(|room| (room.height, share_like(room.height)));
        let (usual_height, usual_share) = heights.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let share: f64 = rooms.iter().map(|room| room.weight()).sum();

        let mut doors: Vec<f64> =
            self.doorway_heights.iter().map(|height| height * scale).collect();
        doors.retain(|height| DOOR_HEIGHTS.contains(height));
        doors.sort_by(f64::total_cmp);
        let door_share = doors.len() as f64 / self.doorway_heights.len().max(1) as f64;
        let for_axis = match self.up {
            up if up == presumed.up => FOR_PRESUMED_AXIS,
            Up::Y | Up::Z => FOR_USUAL_AXIS,
            _ => 0.0,
        };
        // Ceilings are all one height. The widths of rooms, which pass for heights on their side, are not.
        let score = (2.0 * share + usual_share) / 3.0
            + FOR_DOORWAYS * door_share.sqrt() * (share / DOORWAY_SHARE).min(1.0)
            + FOR_FURNITURE * self.rooms.furnishing
            + for_axis
            + if units == presumed.units { FOR_PRESUMED_UNIT } else { 0.0 };
        (share >= if doors.is_empty() { CLEAR_SHARE } else { LEAST_SHARE }).then(|| Verdict {
            frame: Frame { units, up: self.up },
            score,
            room_height: usual_height * scale,
            door_height: doors.get(doors.len() / 2).copied(),
        })
    }
}

impl Verdict {
    fn note(&self, before: Frame) -> Diagnostic {
        let doors =
            self.door_height.map(|height| format!(" and its doorways {} m", rounded(height, 1)));
        let news = format!(
            "opened in {} with {} up, which makes its rooms {} m high{}",
            self.frame.unit_in_words(),
            self.frame.up.name().to_uppercase(),
            rounded(self.room_height, 1),
            doors.unwrap_or_default()
        );
        Diagnostic::note("fitted", news).advise(format!("`{}` undoes this", before.flags()))
    }
}
