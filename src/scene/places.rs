//! Gathers the zones and views of a world, and gives each a name of its own.

use super::built_once;
use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::figure::{self, Figure};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, crossing, widen};
use crate::base::plane::in_plan;
use crate::base::tree::{Extent, Tree};
use crate::world::{Spot, World};
use cgmath::InnerSpace;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

/// A shell of fewer triangles is quicker to test whole.
const FEWEST_IN_A_TREE: usize = 64;

/// The six sides of a box, as indices into `Bounds::corners`.
const BOX_SIDES: [[usize; 4]; 6] =
    [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];

#[derive(Clone)]
pub struct Zone {
    pub name: String,
    /// The room number that the file gives, such as `A202`.
    pub number: Option<String>,
    /// The name as the file has it, before repeated names are told apart.
    pub given_name: String,
    /// The triangles around the zone, which may be wound either way.
    pub shell: Vec<[Vec3; 3]>,
    /// A BVH over the shell, relative to the least corner of the bounds. It is built when first needed.
    pub(crate) tree: Arc<OnceLock<Tree>>,
    pub bounds: Bounds,
    pub restarts: bool,
    pub is_ladder: bool,
    /// Whether it was found from the walls, and is not in the file.
    pub is_found: bool,
    pub node: u32,
    pub line: u32,
}

impl Zone {
    pub fn new(name: &str, shell: Vec<[Vec3; 3]>, node: u32) -> Self {
        let bounds = Bounds::around(shell.as_flattened().iter().copied());
        Self {
            name: name.into(),
            given_name: name.into(),
            number: None,
            shell,
            tree: Arc::default(),
            bounds,
            restarts: false,
            is_ladder: false,
            is_found: false,
            node,
            line: 0,
        }
    }

    /// Whether it is a place to be in, and not a pit or a ladder.
    pub fn is_room(&self) -> bool {
        !self.restarts && !self.is_ladder
    }

    /// The name to print. Rooms that have numbers need nothing more to tell them apart.
    pub fn shown_name(&self) -> &str {
        if self.number.is_some() { &self.given_name } else { &self.name }
    }

    /// Returns the zone's name, after its number if it has one.
    pub fn label(&self) -> String {
        let number = self.number.as_ref().filter(|number| **number != self.name);
        number.map_or(self.name.clone(), |number| format!("{number} {}", self.shown_name()))
    }

    /// What it covers on a plan.
    pub fn outline(&self) -> Vec<Figure> {
        figure::union(self.shell.iter().map(|corners| corners.map(in_plan).into()))
    }

    /// Whether its shell is both above and below the point.
    pub fn holds(&self, point: Vec3) -> bool {
        self.bounds.distance_to(point) == 0.0
            && [UP, -UP].into_iter().all(|way| self.is_met(point, way, f64::INFINITY))
    }

    /// How far a point is from a zone that is a box, on a plan.
    pub fn level_distance_to(&self, point: Vec3) -> f64 {
        if self.holds(Vec3 { y: self.bounds.centre().y, ..point }) {
            return 0.0;
        }
        let edges = self.shell.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let nearest = edges.map(|edge| figure::nearest_on(edge.map(in_plan), in_plan(point)));
        nearest.map(|on| (on - in_plan(point)).magnitude()).fold(f64::INFINITY, f64::min)
    }

    /// Whether something is in it, or is its floor, a wall, a door or a window.
    pub fn is_beside(&self, thing: &Bounds, h: f64) -> bool {
        /// In eye heights. A window may be set this far back in its wall.
        const REVEAL: f64 = 0.16;
        thing.touches(&self.bounds.grown(REVEAL * h)) && thing.min.y < self.bounds.centre().y
    }

    /// Whether a ray meets the shell within `reach` lengths of `way`.
    fn is_met(&self, from: Vec3, way: Vec3, reach: f64) -> bool {
        let crosses = |&corners: &[Vec3; 3]| crossing(corners, from, way, reach).is_some();
        if self.shell.len() < FEWEST_IN_A_TREE {
            return self.shell.iter().any(crosses);
        }
        let Bounds { min, .. } = self.bounds;
        let extent = |bounds: Bounds| Extent::holding(bounds.moved(-min));
        let of_triangle = |index: u32| extent(Bounds::around(self.shell[index as usize]));
        let tree = built_once(&self.tree, || Tree::build(self.shell.len(), of_triangle));
        let end = from + way * reach.min(self.bounds.farthest_from(from) / way.magnitude());
        let test = |index: u32| match crosses(&self.shell[index as usize]) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        tree.try_near(&extent(Bounds::around([from, end])), &mut { test }).is_break()
    }
}

#[derive(Default)]
pub struct Places {
    pub zones: Vec<Zone>,
    pub views: Vec<(String, Pose)>,
    tree: Tree,
    has_restarts: bool,
}

impl Places {
    pub fn of(world: &World) -> Self {
        let (mut zones, mut views) = (Vec::new(), Vec::new());
        for (node, index) in world.nodes.iter().zip(0..) {
            if let Some(room) = node.placing.element.as_ref().filter(|element| element.is_zone()) {
                let transform = world.at_rest(index);
                let placed = |corners: &[[f32; 3]; 3]| corners.map(|at| transform.point(widen(at)));
                let name = node.placing.name.as_deref().unwrap_or_default();
                let zone = Zone::new(name, room.shell.iter().map(placed).collect(), index);
                zones.push(Zone { number: room.number.clone(), ..zone });
            }
        }
        for (node, mark) in world.marks() {
            match mark.spot {
                Spot::View { eye, yaw, pitch } => {
                    views.push((mark.name, Pose { eye: eye.into(), yaw, pitch }))
                }
                Spot::Zone { corner, edges, restarts, is_ladder } => {
                    let frame = Affine { linear: edges.into(), offset: corner.into() };
                    let corners = Bounds { min: ZERO, max: Vec3::new(1.0, 1.0, 1.0) }
                        .corners()
                        .map(|at| frame.point(at));
                    let halves = BOX_SIDES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
                    let shell = halves.map(|half| half.map(|at| corners[at])).collect();
                    zones.push(Zone {
                        restarts,
                        is_ladder,
                        line: mark.line,
                        ..Zone::new(&mark.name, shell, node)
                    });
                }
            }
        }
        Self::new(zones, views)
    }

    pub fn new(mut zones: Vec<Zone>, mut views: Vec<(String, Pose)>) -> Self {
        tell_apart(zones.iter_mut().map(|zone| &mut zone.name).collect());
        tell_apart(views.iter_mut().map(|(name, _)| name).collect());
        let tree = Tree::over(
            (0..zones.len() as u32).filter(|&zone| !zones[zone as usize].shell.is_empty()),
            4,
            |zone| Extent::holding(zones[zone as usize].bounds),
        );
        Self { has_restarts: zones.iter().any(|zone| zone.restarts), zones, views, tree }
    }

    /// Finds a zone by its name, or else by its number or its label.
    pub fn zone_named(&self, name: &str) -> Result<&Zone> {
        let numbered = |zone: &&Zone| {
            zone.number.iter().chain([&zone.label()]).any(|it| it.eq_ignore_ascii_case(name))
                && zone.number.is_some()
        };
        let named = self.zones.iter().find(|zone| zone.name == name);
        named.or_else(|| self.zones.iter().find(numbered)).ok_or_else(|| {
            Diagnostic::error("unknown-place", format!("no zone is named {}", quoted(name)))
                .suggest(name, self.zones.iter().map(|zone| zone.name.as_str()))
        })
    }

    /// Returns the zones that may touch the region, in the order that they were written.
    pub fn zones_near(&self, region: Bounds) -> impl Iterator<Item = &Zone> {
        self.tree.sorted_near(region).map(|zone| &self.zones[zone])
    }

    /// The first `RESTART` zone that a move enters. A fall may pass right through a thin one in a step.
    pub fn restart_between(&self, from: Vec3, to: Vec3) -> Option<&Zone> {
        let mut zones = self.has_restarts.then(|| self.zones_near(Bounds::around([from, to])))?;
        zones.find(|zone| zone.restarts && (zone.holds(to) || zone.is_met(from, to - from, 1.0)))
    }
}

/// The second `hall` becomes `hall 2`, or the first such name that is free.
fn tell_apart(names: Vec<&mut String>) {
    let mut uses: HashMap<String, u32> = names.iter().map(|name| (name.to_string(), 0)).collect();
    for name in names {
        let (mut number, stem) = (uses[name.as_str()] + 1, name.clone());
        if number > 1 {
            number = (number..)
                .find(|number| !uses.contains_key(&format!("{stem} {number}")))
                .unwrap_or(number);
            *name = format!("{stem} {number}");
        }
        uses.insert(stem, number);
    }
}
