//! Doors. One with a `Leaf` swings or slides, and `walk` opens it. A model does not say how its doors
//! open, so those let the walker through, and fade meanwhile. Every shut door stops light.

mod moving;
mod named;

use super::layout::Instance;
use super::selection::{Scope, Selection};
use super::{Capsule, Scene};
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::{Extent, Tree};
use crate::world::{Face, Motion, PartKind, World};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// A door begins to fade at the first of these distances and is faintest at the second, in its own heights.
const FADE: [f64; 2] = [0.6, 0.25];
const FAINTEST: f32 = 0.12;

/// In degrees. A door that swings this far gives way to anyone.
const WIDE_SWING: f64 = 60.0;

pub struct Door {
    /// Around it when it is shut.
    pub bounds: Bounds,
    pub instances: Vec<u32>,
    pub leaf: Option<Leaf>,
}

/// The moving part of a door.
pub struct Leaf {
    /// The node that moves, followed by those inside it.
    pub nodes: Range<u32>,
    /// How far its farthest part goes as it opens.
    pub travel: f64,
    /// How far from the doorway it reaches. It is 0 for one that slides.
    pub sweep: f64,
}

/// The state of a door that is not shut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ajar {
    /// This and the next are 1 when it is open, and -1 when it has swung the other way.
    pub open: f64,
    pub goal: f64,
}

#[derive(Default)]
pub struct Doors {
    /// Those with a leaf come first, in the order of their nodes.
    pub all: Vec<Door>,
    /// For each node that is part of a door with no leaf: a part, or `None` for all of them, with its door.
    members: FxHashMap<u32, Vec<(Option<u32>, u32)>>,
    tree: Tree,
}

impl Doors {
    pub fn find(world: &World, instances: &[Instance]) -> Self {
        let mut doors = Self { all: moving::find(world, instances), ..Self::default() };
        named::add(&mut doors, world, instances);
        doors.tree = Tree::build(doors.all.len(), |door| {
            let Door { bounds, leaf, .. } = &doors.all[door as usize];
            Extent::holding(bounds.grown(leaf.as_ref().map_or(0.0, |leaf| leaf.sweep)))
        });
        doors
    }

    /// Those that may come within the region as they open, in order.
    pub fn near(&self, region: Bounds) -> impl Iterator<Item = &Door> {
        let mut found = Vec::new();
        self.tree.near(&Extent::holding(region), &mut |door| found.push(door));
        found.sort_unstable();
        found.into_iter().map(|door| &self.all[door as usize])
    }

    /// The one whose leaf is this node.
    pub fn moved_by(&self, node: u32) -> Option<&Door> {
        let found =
            self.all.binary_search_by_key(&node, |door| door.leaf_node().unwrap_or(u32::MAX));
        found.ok().map(|index| &self.all[index])
    }
}

impl Door {
    pub fn leaf_node(&self) -> Option<u32> {
        self.leaf.as_ref().map(|leaf| leaf.nodes.start)
    }
}

impl Scene {
    pub fn doors(&self) -> &Doors {
        &self.layout.doors
    }

    #[inline]
    pub fn has_fading_door(&self, node: u32) -> bool {
        self.doors().members.contains_key(&node)
    }

    /// The door with no leaf that a face is part of.
    #[inline]
    pub fn fading_door_of(&self, face: Face) -> Option<u32> {
        let mut members = self.doors().members.get(&face.node)?.iter();
        members
            .find(|(part, _)| part.is_none_or(|part| part == face.tag.part))
            .map(|&(_, door)| door)
    }

    /// Leaves its doorway empty.
    pub fn remove_door(&mut self, door: u32) {
        let mut selections = Vec::new();
        for &instance in &self.doors().all[door as usize].instances {
            let (node, parts) = (self.instance(instance).node, &self.mesh(instance).parts);
            let whole = [(None, door)];
            let members = self.doors().members.get(&node).map_or(&whole[..], Vec::as_slice);
            selections.extend(members.iter().filter(|member| member.1 == door).map(
                |&(part, _)| match part.map(|part| parts[part as usize].kind) {
                    Some(PartKind::Group(group)) => Selection { node, scope: Scope::Group(group) },
                    _ => Selection { node, scope: Scope::Whole },
                },
            ));
        }
        self.state.hidden.extend(selections);
    }

    /// Whether the walker gets through it, by opening it or by passing through.
    pub fn is_passable(&self, door: &Door) -> bool {
        door.leaf.is_some() || self.state.passes_doors
    }

    /// The doors that are fading for an eye here, each with what is left of its opacity.
    pub fn fading_doors(&self, eye: Vec3) -> BTreeMap<u32, f32> {
        let fades = |(_, door): &(u32, &Door)| door.leaf.is_none() && self.state.passes_doors;
        let fading =
            (0..).zip(&self.doors().all).filter(fades).filter_map(|(door, Door { bounds, .. })| {
                let left =
                    (bounds.distance_to(eye) / bounds.size().y - FADE[1]) / (FADE[0] - FADE[1]);
                let is_abreast =
                    (bounds.min.y..=bounds.max.y + FADE[1] * bounds.size().y).contains(&eye.y);
                (left < 1.0 && is_abreast)
                    .then(|| (door, FAINTEST + (1.0 - FAINTEST) * left.max(0.0) as f32))
            });
        fading.collect()
    }

    /// From a node to the world, now.
    pub fn transform(&self, node: u32) -> Affine {
        let outwards = std::iter::successors(Some(node), |&inner| self.world.node(inner).parent);
        outwards.fold(Affine::identity(), |inner, node| {
            let open = self.state.ajar.get(&node).map_or(0.0, |ajar| ajar.open);
            // It starts and stops gently.
            let eased = open * open.abs() * (3.0 - 2.0 * open.abs());
            self.world.node(node).placing.transform_at(self.state.seconds, eased) * inner
        })
    }

    /// Whether it is part of a door, and does not spin.
    pub fn is_leaf(&self, instance: u32) -> bool {
        self.moves(instance)
            && self.world.lineage(self.instance(instance).node).all(|node| !node.placing.spins())
    }

    /// The scene as someone who looks for a way would find it. A door that swings wide gives way, so it
    /// is gone, and any other is as open as it gets. With `keeps_ajar`, those that are not shut stay as they are.
    pub fn with_doors_open(&self, keeps_ajar: bool) -> Self {
        let mut scene = self.clone();
        for (node, door) in self.doors().all.iter().map_while(Door::leaf_node).zip(0..) {
            match self.world.node(node).placing.door() {
                _ if keeps_ajar && self.state.ajar.contains_key(&node) => {}
                Some(Motion::Swing { degrees, .. }) if degrees.abs() >= WIDE_SWING => {
                    scene.remove_door(door)
                }
                _ => _ = scene.state.ajar.insert(node, Ajar { open: 1.0, goal: 1.0 }),
            }
        }
        scene
    }

    pub fn is_clear_of(&self, leaf: &Leaf, capsule: &Capsule) -> bool {
        self.fits_among(capsule, leaf.nodes.clone())
    }
}
