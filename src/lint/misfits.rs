//! Finds the placed things that go through a wall or a ceiling of their room, or stand in a door's swing.
//!
//! Both are tests of a thing's own triangles against a prism: a thin one just behind a face of the wall, or a
//! slice of the sector that a leaf sweeps. So a corner sofa may go round a corner, and a rug under a door.

use super::Findings;
use super::wording::source_of;
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::geometry::{
    Bounds, UP, Vec3, area_normal, centroid, clipped, extra_decimals, level, rounded, unit,
    unit_or_zero,
};
use crate::building::Building;
use crate::files::source::builtin::is_in_kit;
use crate::scene::{Door, Mask, Ray, Scene, Zone};
use crate::world::Face;
use cgmath::InnerSpace;
use std::sync::atomic::{AtomicBool, Ordering};

/// In eye heights. A thing may go this far into a wall or a swing, which is 5 mm for a person.
const SLACK: f64 = 0.003;
/// In eye heights. A leaf passes over what is lower than this.
const UNDER_A_DOOR: f64 = 0.02;
/// In eye heights. What is this near to the face of a door, and this far in from its edges, blocks it.
const BEFORE_A_DOOR: f64 = 0.1;
/// In eye heights. What still stands this far above the floor is a wall, and not furniture.
const ABOVE_FURNITURE: f64 = 1.4;
/// A thing is in the room that has this share of its bounds.
const SHARE_IN_A_ROOM: f64 = 0.25;
/// A thing whose bounds take this share of a room is the building around it.
const SHARE_OF_A_ROOM: f64 = 0.6;
/// The search ends after this many tests of a triangle.
const MOST_TESTS: usize = 20_000_000;

type Triangle = [Vec3; 3];

struct Thing<'a> {
    node: u32,
    bounds: Bounds,
    room: &'a Zone,
}

fn volume(bounds: Bounds) -> f64 {
    let size = bounds.size().map(|side| side.max(0.0));
    size.x * size.y * size.z
}

/// The outermost things that stand in rooms, and for each node the thing that it is part of.
fn things(building: &Building) -> (Vec<Thing<'_>>, Vec<Option<u32>>) {
    let (scene, world) = (building.scene(), &building.scene().world);
    let (mut bounds, mut has_door) =
        (vec![Bounds::EMPTY; world.nodes.len()], vec![false; world.nodes.len()]);
    scene.instances().iter().for_each(|it| bounds[it.node as usize] = it.bounds(world));
    for &instance in scene.doors().all.iter().flat_map(|door| &door.instances) {
        has_door[scene.instance(instance).node as usize] = true;
    }
    for (index, node) in world.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.map(|it| it as usize) {
            bounds[parent] = bounds[parent].union(bounds[index]);
            has_door[parent] |= has_door[index];
        }
    }
    let (mut things, mut owners) = (Vec::new(), Vec::<Option<u32>>::new());
    for (index, node) in world.nodes.iter().enumerate() {
        let outer = node.parent.and_then(|parent| owners[parent as usize]);
        let may_be_one = outer.is_none() && node.placing.must_fit && !node.moves;
        let room = (may_be_one && !has_door[index] && !bounds[index].is_empty())
            .then(|| room_around(building, bounds[index]))
            .flatten();
        things.extend(room.map(|room| Thing { node: index as u32, bounds: bounds[index], room }));
        owners.push(outer.or(room.map(|_| index as u32)));
    }
    (things, owners)
}

fn room_around(building: &Building, bounds: Bounds) -> Option<&Zone> {
    let bounds = bounds.grown(SLACK * building.eye_height());
    let shared = |room: &Zone| volume(room.bounds.intersection(bounds));
    let rooms = building.places().zones_near(bounds).filter(|zone| zone.is_room());
    rooms.max_by(|a, b| shared(a).total_cmp(&shared(b))).filter(|room| {
        (SHARE_IN_A_ROOM * volume(bounds)..SHARE_OF_A_ROOM * volume(room.bounds))
            .contains(&shared(room))
    })
}

/// The points that lie between two depths behind a triangle, less a rim. A neighbour's face may lie along its edge.
struct Prism {
    planes: [(Vec3, Vec3); 5],
    bounds: Bounds,
}

impl Prism {
    fn new(base: Triangle, inward: Vec3, depths: [f64; 2], rim: f64) -> Self {
        let [a, b, c] = [0, 1, 2].map(|at| {
            let across = unit_or_zero((base[(at + 1) % 3] - base[at]).cross(inward));
            let across = across * across.dot(centroid(base) - base[at]).signum();
            (base[at] + across * rim, across)
        });
        let [near, far] = depths.map(|depth| inward * depth);
        let bounds = Bounds::around(base.into_iter().flat_map(|at| [at + near, at + far]));
        Self { planes: [(base[0] + near, inward), (base[0] + far, -inward), a, b, c], bounds }
    }

    /// A point of one of the triangles that is inside.
    fn entered_by(&self, triangles: &[Triangle]) -> Option<Vec3> {
        let mut near = triangles.iter().filter(|&&it| Bounds::around(it).touches(&self.bounds));
        near.find_map(|triangle| {
            let inside = self.planes.iter().fold(triangle[..].into(), |part: Vec<_>, plane| {
                clipped(&part, |at| (at - plane.0).dot(plane.1)).to_vec()
            });
            inside.first().copied()
        })
    }
}

struct Search<'a> {
    scene: &'a Scene,
    h: f64,
    owners: Vec<Option<u32>>,
    tests_left: usize,
}

impl Search<'_> {
    fn is_structure(&self, instance: u32, face: Face) -> bool {
        // A sill or a frame of the kit stands a little proud of its wall.
        self.owners[face.node as usize].is_none()
            && !self.scene.is_door(instance, face)
            && !is_in_kit(&self.scene.world.node(face.node).content().file)
    }

    /// Whether the face at this point bounds the room, or else is too high to be furniture.
    fn encloses(&self, room: &Zone, point: Vec3, normal: Vec3) -> bool {
        let (reach, high) = (4.0 * SLACK * self.h, room.bounds.min.y + ABOVE_FURNITURE * self.h);
        let stands_high = unit(level(normal)).is_some_and(|out| {
            let ray = Ray::new(Vec3 { y: high, ..point } + out * reach, -out, 2.0 * reach);
            let hit = self.scene.nearest(ray, Mask::Solid);
            hit.is_some_and(|hit| self.is_structure(hit.instance, hit.face))
        });
        !room.holds(point) || point.y > high || stands_high
    }

    fn entry(&mut self, prism: &Prism, own: &[Triangle]) -> Option<Vec3> {
        self.tests_left = self.tests_left.saturating_sub(own.len());
        (self.tests_left > 0).then(|| prism.entered_by(own))?
    }

    fn through_wall(
        &mut self,
        thing: &Thing,
        own: &[Triangle],
        structure: &[(Face, Triangle)],
    ) -> Option<String> {
        let (slack, inside) = (SLACK * self.h, thing.bounds.intersection(thing.room.bounds));
        let crossed = structure.iter().filter_map(|&(face, corners)| {
            let normal = unit(area_normal(corners))?;
            let normal = normal * normal.dot(inside.centre() - corners[0]).signum();
            let depth_of = |at: &Vec3| (corners[0] - at).dot(normal);
            let is_reached = thing.bounds.corners().iter().any(|at| depth_of(at) > slack);
            (normal.y < 0.5 && is_reached).then_some(())?;
            let prism = Prism::new(corners, -normal, [slack, 2.0 * slack], slack / 10.0);
            let point = self.entry(&prism, own)?;
            self.encloses(thing.room, point, normal).then(|| {
                (own.as_flattened().iter().map(depth_of).fold(0.0, f64::max), face, point, normal)
            })
        });
        let (depth, face, point, normal) = crossed.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!(
            "goes {} into {} of {}, at {}",
            rounded(depth, 2 + extra_decimals(self.h)),
            if normal.y < -0.5 { "the ceiling" } else { "a wall" },
            quoted(thing.room.label()),
            source_of(self.scene, face, point)
        ))
    }

    fn in_swing(&mut self, thing: &Thing, own: &[Triangle]) -> Option<String> {
        let (scene, slack) = (self.scene, SLACK * self.h);
        // The leaf of a model's door reaches out of its bounds, by up to its width.
        let door = scene.doors().near(thing.bounds.grown(self.h)).find(|door| {
            let (floor, heights) =
                (door.bounds.min.y, [UNDER_A_DOOR * self.h, door.bounds.size().y]);
            door.swings(scene).into_iter().flatten().any(|leaf| {
                let Some((&hinge, arc)) = leaf.split_last() else { return false };
                // A hatch or a lid turns about a level hinge, and sweeps no floor.
                let is_upright = arc.iter().all(|tip| (tip.y - arc[0].y).abs() < slack);
                is_upright
                    && arc.windows(2).any(|chord| {
                        let slice = [hinge, chord[0], chord[1]].map(|at| Vec3 { y: floor, ..at });
                        let prism = Prism::new(slice, UP, heights, slack);
                        prism.bounds.touches(&thing.bounds) && self.entry(&prism, own).is_some()
                    })
            })
        })?;
        Some(format!("stands in the swing of {}", door_in_words(scene, door)))
    }

    /// Finds a door that lies along an axis and has the thing right before it, whichever way it opens.
    fn in_doorway(&self, thing: &Thing, own: &[Triangle]) -> Option<String> {
        let margin = BEFORE_A_DOOR * self.h;
        let door = self.scene.doors().near(thing.bounds.grown(margin)).find(|door| {
            let (Bounds { min, max }, size) = (door.bounds, door.bounds.size());
            let [along, through] = if size.x > size.z { [0, 2] } else { [2, 0] };
            let mut reach = Vec3::new(-margin, -margin, -margin);
            reach[through] = margin;
            let way = Bounds { min: min - reach, max: max + reach };
            size[through] < size[along] / 2.0
                && size.y > self.h
                && own.iter().any(|&triangle| Bounds::around(triangle).touches(&way))
        })?;
        Some(format!("blocks {}", door_in_words(self.scene, door)))
    }

    fn problem(&mut self, thing: &Thing) -> Option<String> {
        let (mut own, mut structure) = (Vec::new(), Vec::new());
        self.scene.for_triangles(&thing.bounds, |instance, face, corners| {
            self.tests_left = self.tests_left.saturating_sub(1);
            if self.owners[face.node as usize] == Some(thing.node) {
                own.push(corners);
            } else if self.is_structure(instance, face) {
                structure.push((face, corners));
            }
        });
        self.through_wall(thing, &own, &structure)
            .or_else(|| self.in_swing(thing, &own))
            .or_else(|| self.in_doorway(thing, &own))
    }
}

fn door_in_words(scene: &Scene, door: &Door) -> String {
    match door.leaf_node().and_then(|node| scene.world.placed_by(node).pop()?.line) {
        Some(line) => format!("the door on line {line}"),
        None => format!("the door at {}", super::wording::point(door.bounds.centre())),
    }
}

pub fn find(building: &Building, cancelled: &AtomicBool, findings: &mut Findings) {
    let (scene, world) = (building.scene(), &building.scene().world);
    if !world.nodes.iter().any(|node| node.placing.must_fit) {
        return;
    }
    let (things, owners) = things(building);
    let mut search = Search { scene, h: building.eye_height(), owners, tests_left: MOST_TESTS };
    for thing in things {
        if search.tests_left == 0 || cancelled.load(Ordering::Relaxed) {
            break;
        }
        let (node, Some(problem)) = (world.node(thing.node), search.problem(&thing)) else {
            continue;
        };
        let (placing, parent) = (&node.placing, node.parent.unwrap_or(0));
        let name = placing.name.as_deref().map_or("this".into(), quoted);
        let warning = Diagnostic::warning("does-not-fit", format!("{name} {problem}"))
            .advise("move it or make it smaller. What is built in can be a `GROUP`")
            .with_values(world.values_at(thing.node, None).as_deref());
        if !findings.add(warning, parent, placing.line) {
            break;
        }
    }
}
