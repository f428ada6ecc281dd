//! Names doors, and measures the opening that each leaves when it is open. Lengths are in eye heights.

use super::gates::{self, Gate};
use crate::base::diagnostic::quoted;
use crate::base::geometry::{UP, Vec3, ZERO, level};
use crate::base::plane::{Point, in_plan};
use crate::building::Building;
use crate::scene::{Aperture, Door, Hit, Obstacle, Ray, Scene, Source};
use cgmath::InnerSpace;

/// The jambs of a door that moves are within this of its leaf, when that is shut.
const REVEAL: f64 = 0.12;
/// Its width is measured between these shares of its height.
const HEIGHTS: [f64; 2] = [0.1, 0.6];
/// The floor is within this of the bottom of a door, and its lintel within this of the top.
const SILL: f64 = 0.2;
/// What fills a doorway is within this of the middle of its wall.
const WALL: f64 = 0.15;

pub struct Doorway {
    pub name: String,
    /// The middle of its sill.
    pub at: Vec3,
    pub clear_width: Option<f64>,
    pub clear_height: Option<f64>,
}

/// The name that the file gives to the door, or to what holds it.
fn given_name(scene: &Scene, door: u32) -> Option<&str> {
    let node = scene.instance(scene.doors().all[door as usize].instances[0]).node;
    let mut members = scene.doors().members.get(&node).into_iter().flatten();
    let part = members.find(|member| member.1 == door).and_then(|member| member.0);
    let parts = &scene.mesh(scene.doors().all[door as usize].instances[0]).parts;
    let holders = scene.world.lineage(node).filter(|node| node.parent.is_some());
    part.and_then(|part| parts[part as usize].name.as_deref())
        .or_else(|| { holders }.find_map(|node| node.placing.name.as_deref()))
}

/// The line of a text world that puts the door there.
fn line_of(scene: &Scene, door: u32) -> Option<u32> {
    let lines = scene.world.lineage(scene.doors().all[door as usize].leaf_node()?);
    lines.map(|node| node.placing.line).filter(|&line| line > 0).last()
}

/// Such as ``the door `hall` at line 9``.
pub fn in_words(scene: &Scene, door: u32) -> String {
    let name = given_name(scene, door).map(|name| format!(" {}", quoted(name)));
    let line = line_of(scene, door).map(|line| format!(" at line {line}"));
    format!("door{}{}", name.unwrap_or_default(), line.unwrap_or_default())
}

/// The doorways of a scan, numbered by storey. One that has been walled up or given a door is left out.
pub fn traced(building: &Building) -> impl Iterator<Item = Doorway> {
    let (scene, h) = (building.scene(), building.eye_height());
    let all = building.tracings().iter().flatten().flat_map(|tracing| &tracing.doorways);
    let open = all.filter(move |doorway| {
        let [one, other] = doorway.jambs;
        let through = (other - one).normalize().cross(UP);
        let ray =
            Ray::new((one + other) / 2.0 + (UP - through * WALL) * h, through, 2.0 * WALL * h);
        scene.nearest_where(ray, |hit| !scene.world.is_scanned(hit.face.node)).0.is_none()
    });
    open.zip(1..).map(|(doorway, number)| Doorway {
        name: format!("Doorway {number}"),
        at: (doorway.jambs[0] + doorway.jambs[1]) / 2.0,
        clear_width: Some((doorway.jambs[1] - doorway.jambs[0]).magnitude()),
        clear_height: doorway.height,
    })
}

/// `scene` has its doors open. Hidden doors are left out.
pub fn all(scene: &Scene, h: f64) -> Vec<Doorway> {
    let is_shown = |(door, _): &(&Door, u32)| {
        door.instances.iter().any(|&instance| scene.is_whole(scene.instance(instance).node))
    };
    let measured = |(door, index): (&Door, u32)| {
        let line = || line_of(scene, index).map(|line| format!("line {line}"));
        let name = given_name(scene, index).map(Into::into).or_else(line).unwrap_or("door".into());
        let bottom = door.bounds.at(Vec3::new(0.5, 0.0, 0.5));
        let floor = scene.nearest_solid(bottom + UP * SILL * h, -UP, 2.0 * SILL * h);
        let at = floor.map_or(bottom, |floor| floor.point);
        let (clear_width, head) = match scene.aperture(index) {
            Some(it) if is_walled_up(it, scene) => (Some(0.0), Some(at.y)),
            Some(it) => (Some(it.clear[1] - it.clear[0]), Some(it.origin.y + it.head)),
            None => (between_jambs(scene, door, h).map(|gate| gate.width()), None),
        };
        // A leaf may hang on the face of its wall, just clear of the lintel.
        let across =
            scene.shut_leaf(door).map_or(ZERO, |[one, other]| (other - one).normalize().cross(UP));
        let lintel = |share: f64| {
            let from = at + across * share * REVEAL * h + UP * SILL * h;
            let is_fixed = |hit: &Hit| scene.is_solid(hit.face) && !scene.is_leaf(hit.instance);
            scene
                .nearest_where(Ray::new(from, UP, door.bounds.max.y - at.y), is_fixed)
                .0
                .map(|hit| hit.point.y)
        };
        let top = head
            .into_iter()
            .chain([-0.25, 0.0, 0.25].into_iter().filter_map(lintel))
            .min_by(f64::total_cmp);
        // A hatch lies flat, and is no doorway.
        let is_upright = door.bounds.size().y > SILL * h;
        let [clear_width, clear_height] =
            [clear_width, top.map(|top| top - at.y)].map(|it| it.filter(|_| is_upright));
        Doorway { name, at, clear_width, clear_height }
    };
    scene.doors().all.iter().zip(0..).filter(is_shown).map(measured).collect()
}

/// The gate through each door, so that no doorway is overlooked however the waypoints lie.
pub fn gates(scene: &Scene, h: f64) -> impl Iterator<Item = Gate> {
    scene.doors().all.iter().zip(0..).filter_map(move |(door, index)| {
        let Some(aperture) = scene.shown_aperture(index) else {
            return between_jambs(scene, door, h);
        };
        let side = |x: f64| {
            let end = in_plan(aperture.point(x, 0.0, aperture.outer.centre().z));
            Obstacle::on_edge([end; 2], end, Source::Door(index))
        };
        Some(Gate { sides: aperture.clear.map(side), y: door.bounds.min.y, is_solid: false })
    })
}

/// The shortest gate through the middle of a door that really moves. Furniture beside it does not count.
fn between_jambs(scene: &Scene, door: &Door, h: f64) -> Option<Gate> {
    let (bounds, middle) = (door.bounds, door.bounds.at(Vec3::new(0.5, 0.0, 0.5)));
    let [low, high] = HEIGHTS.map(|share| bounds.min.y + share * bounds.size().y);
    let shut = scene.shut_leaf(door)?.map(in_plan);
    let along = (shut[1] - shut[0]).normalize();
    let is_jamb = |found: &Obstacle, _| {
        matches!(found.source, Source::Door(_))
            || along.perp_dot(found.point - shut[0]).abs() < REVEAL * h
    };
    let nearest = |from: Point, reach| scene.nearest_obstacle(from, low..high, reach, is_jamb);
    let widest = 2.5 * level(bounds.size()).magnitude();
    let gates = gates::from(nearest(in_plan(middle), widest)?, middle, widest, nearest);
    gates.into_iter().min_by(|a, b| a.width().total_cmp(&b.width()))
}

/// A model may have a door in a wall that was never cut for it.
fn is_walled_up(aperture: &Aperture, scene: &Scene) -> bool {
    let (outer, depth) = (aperture.outer, aperture.outer.size().z);
    let is_blocked = |share: f64| {
        let spot = outer.at(Vec3::new(share, 0.5, -1.0));
        let ray = Ray::new(aperture.point(spot.x, spot.y, spot.z), aperture.through, 3.0 * depth);
        scene
            .nearest_where(ray, |hit| {
                scene.is_solid(hit.face) && scene.fading_door_of(hit.face).is_none()
            })
            .0
            .is_some()
    };
    [0.25, 0.5, 0.75].into_iter().all(is_blocked)
}
