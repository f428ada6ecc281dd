//! Finds a model's unit and up axis from its rooms, doorways and stairs.
//!
//! All are found at whatever size they have, along each axis. The frame that makes most of them
//! a person's size wins, if it is clearly better than the one that the file came with.

mod doorways;
mod planes;
mod rooms;
mod scans;
mod stairs;

use crate::base::Named;
use crate::base::diagnostic::{Diagnostic, Place, rounded_size};
use crate::base::geometry::{Bounds, rounded};
use crate::building::raycaster::Raycaster;
use crate::scene::Scene;
use crate::world::{Frame, Import, UNITS, Up};
use planes::Planes;
use rayon::prelude::*;
use rooms::{Cavities, Cavity};
use std::ops::RangeInclusive;

/// In metres.
const ROOM_HEIGHTS: RangeInclusive<f64> = 2.0..=4.2;
const DOOR_HEIGHTS: RangeInclusive<f64> = 1.8..=2.7;
const RISES: RangeInclusive<f64> = 0.1..=0.23;
/// A long flight has this many triangles in its risers. Its steps are absurd if they must shrink this much.
const FLIGHT: f64 = 8.0;
const ABSURD_STEPS: f64 = 0.05;
/// No thing is shorter than the first in every direction. A model that is higher than the second, and
/// is not as flat as land, is no building.
const ABSURD_SIZES: [f64; 2] = [0.02, 1000.0];
/// Height for length.
const FLATTEST_BUILDING: f64 = 0.1;
/// Beside the named units, these powers of ten are tried.
const POWERS: RangeInclusive<i32> = -9..=9;

/// Scores are in the share of a model's inside that is rooms. These add to it.
const FOR_DOORWAYS: f64 = 0.9;
const FOR_STAIRS: f64 = 0.5;
const FOR_FURNITURE: f64 = 0.1;
const FOR_PRESUMED_AXIS: f64 = 0.3;
const FOR_USUAL_AXIS: f64 = 0.2;
const FOR_PRESUMED_UNIT: f64 = 0.1;
/// Without a doorway, this much must be rooms.
const CLEAR_SHARE: f64 = 0.33;
const LEAST_SHARE: f64 = 0.08;
/// With less than this in rooms, a doorway may well be a cupboard on its side.
const DOORWAY_SHARE: f64 = 0.25;
/// A hall counts for this share of a room. With no steps or doorway, it must be this many times as wide as high.
const FOR_HALLS: f64 = 0.8;
const BROAD_HALL: f64 = 1.25;
/// Heights within this ratio are one height.
const ALIKE: f64 = 1.04;

/// With fewer points, the rows of any grid pass for floors and ceilings.
const FEWEST_POINTS_TURNED: usize = 2000;

const TRIANGLES_SAMPLED: u64 = 30_000;

/// What is seen with one axis up, in the scene's present units.
struct Evidence {
    up: Up,
    rooms: Cavities,
    doorway_heights: Vec<f64>,
    rises: Vec<f64>,
}

struct Verdict {
    frame: Frame,
    score: f64,
    room_height: Option<f64>,
    door_height: Option<f64>,
    rise: Option<f64>,
}

/// The scene in the frame that suits it, with a note for each change.
pub fn apply(scene: Scene, may_scale: bool) -> (Scene, Vec<Diagnostic>) {
    let frames = |scene: &Scene| Vec::from_iter(scene.world.imports.iter().map(|it| it.frame));
    let (before, mut planes) = (frames(&scene), None);
    let (scene, fitted) = reframed(scene, may_scale, &mut planes);
    let planes = planes.filter(|_| frames(&scene) == before);
    let (scene, levelled) = scans::levelled(scene, planes);
    (scene, fitted.into_iter().chain(levelled).collect())
}

/// `planes` gets those of a cloud, if they are sampled.
fn reframed(
    scene: Scene,
    may_scale: bool,
    planes: &mut Option<Planes>,
) -> (Scene, Option<Diagnostic>) {
    let doubted = doubted(&scene.world.imports);
    let Some((&first, &last)) = doubted.first().zip(doubted.last()) else { return (scene, None) };
    let imports = &scene.world.imports;
    let import = Import {
        nodes: imports[first].nodes.start..imports[last].nodes.end,
        doubts_units: imports[first].doubts_units && may_scale,
        ..imports[first]
    };
    let bulk = if imports.len() > 1 { scene.bulk_of(&import.nodes) } else { scene.bulk };
    let (size, place) =
        (bulk.size(), Place::file(&scene.world.node(import.nodes.start).content().file));
    let longest = size.x.max(size.y).max(size.z);
    let is_absurd = import.doubts_units
        && longest > 0.0
        && (longest < ABSURD_SIZES[0] || size.y > ABSURD_SIZES[1].max(FLATTEST_BUILDING * longest));
    if import.doubts_up && scene.is_mostly_points() {
        *planes = Planes::of(&scene, &import.nodes, &bulk);
    }
    let up = planes.as_ref().map(|planes| scans::up_axis(planes, &import, longest));
    let turned = up.filter(|&up| up != import.frame.up).map(|up| Verdict {
        frame: Frame { up, ..import.frame },
        score: 0.0,
        room_height: None,
        door_height: None,
        rise: None,
    });
    let Some(verdict) = judge(&gather(&scene, &import, &bulk, up), &import, is_absurd).or(turned)
    else {
        let news = format!(
            "this model is {} m, and nothing in it tells its true size",
            rounded_size(size.into())
        );
        let note = Diagnostic::note("odd-size", news)
            .advise("if that is wrong, give its unit, as in `--units mm`");
        return (scene, is_absurd.then(|| note.at(place)));
    };
    let note = verdict.note(import.frame).at(place);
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

/// Tries only the axis `known`, if there is one.
fn gather(scene: &Scene, import: &Import, bulk: &Bounds, known: Option<Up>) -> Vec<Evidence> {
    let nodes = &import.nodes;

    let (triangles, points) = (
        scene.sample_triangles(nodes, TRIANGLES_SAMPLED),
        scene.sample_points(nodes, TRIANGLES_SAMPLED),
    );
    let is_meagre = (triangles.len() + 1..FEWEST_POINTS_TURNED).contains(&points.len());
    let known = known.or(is_meagre.then_some(import.frame.up));
    let axes = Up::NAMES
        .par_iter()
        .map(|&(up, _)| up)
        .filter(|&up| known.map_or(import.doubts_up || up == import.frame.up, |known| up == known));
    let evidence = axes.map(|up| {
        let (way, rays) = (import.way_of(up), Raycaster::within(scene, nodes.clone()));
        let rooms = match points.len() > triangles.len() {
            true => rooms::in_cloud(&points, bulk, way),
            false => rooms::in_mesh(&rays, &triangles, bulk, way),
        };
        let has_rooms = rooms.found.iter().map(Cavity::weight).sum::<f64>() >= LEAST_SHARE;
        let triangles = if has_rooms { &triangles[..] } else { &[] };
        Evidence {
            up,
            rooms,
            doorway_heights: doorways::heights(&rays, triangles, way),
            rises: Vec::new(),
        }
    });
    let mut all: Vec<Evidence> = evidence.collect();
    // Stairs are a last resort. Along an unusual axis, mouldings and mullions pass for them.
    if share_as_it_is(&all, import) < CLEAR_SHARE {
        for it in all.iter_mut().filter(|it| [Up::Y, Up::Z, import.frame.up].contains(&it.up)) {
            it.rises = stairs::rises(
                &Raycaster::within(scene, nodes.clone()),
                &triangles,
                import.way_of(it.up),
            );
        }
    }
    all
}

/// How much of the inside can be walked with no change.
fn share_as_it_is(all: &[Evidence], import: &Import) -> f64 {
    let presumed = all.iter().filter(|evidence| evidence.up == import.frame.up);
    presumed.flat_map(|evidence| evidence.rooms.halls(1.0)).map(Cavity::weight).sum()
}

/// Returns `None` if the model should be left as it is.
fn judge(all: &[Evidence], import: &Import, is_absurd: bool) -> Option<Verdict> {
    let presumed = import.frame;
    let powers = POWERS.map(|power| 10f64.powi(power));
    let others =
        UNITS.into_iter().map(|(_, units)| units).chain(powers).filter(|_| import.doubts_units);
    let candidates = all.iter().flat_map(|evidence| {
        others
            .clone()
            .chain([presumed.units])
            .filter_map(|units| evidence.weigh(units, presumed, is_absurd))
    });
    let as_it_is = share_as_it_is(all, import);
    let best = candidates.max_by(|a, b| a.score.total_cmp(&b.score))?;
    (best.frame != presumed && best.score > as_it_is + FOR_PRESUMED_AXIS + FOR_PRESUMED_UNIT)
        .then_some(best)
}

impl Evidence {
    /// Scores one unit with this axis. Returns `None` if the evidence for it is not clear.
    fn weigh(&self, units: f64, presumed: Frame, is_absurd: bool) -> Option<Verdict> {
        let scale = units / presumed.units;
        let (door_height, door_share) = suited(&self.doorway_heights, scale, DOOR_HEIGHTS);
        let (rise, stair_share) = suited(&self.rises, scale, RISES);
        let has_proof = door_height.or(rise).is_some();
        // Any crate is a room at some power of ten, so an unusual unit needs more than rooms.
        let is_usual = units == presumed.units || UNITS.iter().any(|unit| unit.1 == units);
        // With no rooms, only a long flight tells, and only if its steps are now absurd or already right.
        let is_flight = stair_share * self.rises.len() as f64 >= FLIGHT
            && (scale == 1.0 || scale <= ABSURD_STEPS || is_absurd);
        let is_broad = |room: &Cavity| {
            room.width > BROAD_HALL * room.height && room.height * scale > *ROOM_HEIGHTS.end()
        };
        let counts_halls =
            has_proof || is_absurd && scale > 1.0 && self.rooms.halls(scale).any(is_broad);
        let weighed = |room: &Cavity| {
            let height = room.height * scale;
            let is_hall = height > *ROOM_HEIGHTS.end() && counts_halls;
            (ROOM_HEIGHTS.contains(&height) || is_hall)
                .then(|| (height, room.weight() * if is_hall { FOR_HALLS } else { 1.0 }))
        };
        let rooms: Vec<(f64, f64)> = self.rooms.halls(scale).filter_map(weighed).collect();
        let share_like = |height: f64| {
            let alike =
                rooms.iter().filter(|room| (ALIKE.recip()..ALIKE).contains(&(room.0 / height)));
            (height, alike.map(|room| room.1).sum::<f64>())
        };
        let usual = rooms.iter().map(|room| share_like(room.0)).max_by(|a, b| a.1.total_cmp(&b.1));
        let (room_height, usual_share) = (usual.map(|it| it.0), usual.map_or(0.0, |it| it.1));
        let share: f64 = rooms.iter().map(|room| room.1).sum();
        let for_axis = match self.up {
            up if up == presumed.up => FOR_PRESUMED_AXIS,
            Up::Y | Up::Z => FOR_USUAL_AXIS,
            _ => 0.0,
        };
        // Ceilings are all one height. The widths of rooms, which pass for heights on their side, are not.
        let score = (2.0 * share + usual_share) / 3.0
            + (FOR_DOORWAYS * door_share.sqrt() + FOR_STAIRS * stair_share.sqrt())
                * (share / DOORWAY_SHARE).min(1.0)
            + FOR_DOORWAYS * f64::from(is_flight)
            + FOR_FURNITURE * self.rooms.furnishing
            + for_axis
            + if units == presumed.units { FOR_PRESUMED_UNIT } else { 0.0 };
        let is_clear =
            is_flight || share >= if door_height.is_some() { LEAST_SHARE } else { CLEAR_SHARE };
        let frame = Frame { units, up: self.up };
        (is_clear && (is_usual || has_proof || is_absurd)).then_some(Verdict {
            frame,
            score,
            room_height,
            door_height,
            rise,
        })
    }
}

/// The median of those lengths that are within the range at this scale, and their share of all.
fn suited(lengths: &[f64], scale: f64, range: RangeInclusive<f64>) -> (Option<f64>, f64) {
    let mut within: Vec<f64> =
        lengths.iter().map(|it| it * scale).filter(|it| range.contains(it)).collect();
    within.sort_by(f64::total_cmp);
    (within.get(within.len() / 2).copied(), within.len() as f64 / lengths.len().max(1) as f64)
}

impl Verdict {
    fn note(&self, before: Frame) -> Diagnostic {
        let measures = [
            ("rooms", self.room_height, 1),
            ("doorways", self.door_height, 1),
            ("steps", self.rise, 2),
        ];
        let mut measures = measures.into_iter().filter_map(|(what, height, decimals)| {
            Some(format!("its {what} {} m", rounded(height?, decimals)))
        });
        let (first, second) = (measures.next(), measures.next().map(|it| format!(" and {it}")));
        let result = first.map_or("its floors level".into(), |it| {
            format!("{it} high{}", second.unwrap_or_default())
        });
        let (unit, up) = (self.frame.unit_in_words(), self.frame.up.name().to_uppercase());
        let news = format!("opened in {unit} with {up} up, which makes {result}");
        Diagnostic::note("fitted", news).advise(format!("`{}` undoes this", before.flags()))
    }
}
