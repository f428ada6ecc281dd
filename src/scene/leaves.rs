//! The doors that swing and slide. Unlike a model's doors they are solid, and `walk` opens them.

use super::layout::Instance;
use super::selection::{Scope, Selection};
use super::{Capsule, Scene};
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3, level};
use crate::base::tree::{Extent, Tree};
use crate::world::{Door, World};
use cgmath::InnerSpace;
use std::ops::Range;

pub struct Leaf {
    /// Its own is the first, and the rest are inside it.
    pub nodes: Range<u32>,
    /// When it is shut.
    pub bounds: Bounds,
    /// How far its farthest part goes as it opens.
    pub travel: f64,
    /// How far from the doorway it reaches. 0 for one that slides.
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
pub struct Leaves {
    pub all: Vec<Leaf>,
    tree: Tree,
}

impl Leaves {
    pub fn find(world: &World, instances: &[Instance]) -> Self {
        let doors = world
            .nodes
            .iter()
            .zip(0..)
            .filter_map(|(node, index)| Some((index, *node.placing.door.as_deref()?)));
        let leaf = |(first, door): (u32, Door)| {
            let is_inside =
                |&node: &u32| world.node(node).parent.is_some_and(|parent| parent >= first);
            let nodes = first
                ..(first + 1..world.nodes.len() as u32)
                    .take_while(is_inside)
                    .last()
                    .unwrap_or(first)
                    + 1;
            let own = &instances[instances.partition_point(|instance| instance.node < first)..];
            let around = |instance: &Instance| {
                instance.at_rest.bounds(&world.meshes[instance.mesh as usize].extent.bounds())
            };
            let bounds = own
                .iter()
                .take_while(|instance| nodes.contains(&instance.node))
                .map(around)
                .reduce(Bounds::union)?;
            let (travel, sweep) = match door {
                Door::Slide(way) => (
                    (world.at_rest(world.node(first).parent?).linear * Vec3::from(way)).magnitude(),
                    0.0,
                ),
                Door::Swing { degrees, .. } => {
                    let hinge = world.at_rest(first).offset;
                    let radius = bounds
                        .corners()
                        .map(|corner| level(corner - hinge).magnitude())
                        .into_iter()
                        .fold(0.0, f64::max);
                    (radius * degrees.abs().min(360.0).to_radians(), radius)
                }
            };
            Some(Leaf { nodes, bounds, travel, sweep })
        };
        let all: Vec<Leaf> = doors.filter_map(leaf).collect();
        let tree = Tree::build(all.len(), |leaf| {
            Extent::holding(all[leaf as usize].bounds.grown(all[leaf as usize].sweep))
        });
        Self { all, tree }
    }

    /// Those that may come within the region as they swing, in order.
    pub fn near(&self, region: Bounds) -> Vec<&Leaf> {
        let mut found = Vec::new();
        self.tree.near(&Extent::holding(region), &mut |leaf| found.push(leaf));
        found.sort_unstable();
        found.into_iter().map(|leaf| &self.all[leaf as usize]).collect()
    }

    pub fn of_node(&self, node: u32) -> Option<&Leaf> {
        self.all.binary_search_by_key(&node, |leaf| leaf.nodes.start).ok().map(|at| &self.all[at])
    }
}

impl Scene {
    pub fn leaves(&self) -> &Leaves {
        &self.layout.leaves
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
            && self
                .world
                .lineage(self.instance(instance).node)
                .all(|node| node.placing.spin.is_none())
    }

    /// As someone who looks for a way would find it. A door that swings wide gives way, so it is gone,
    /// and any other is as open as it gets. With `keeps_ajar`, those that are not shut stay as they are.
    pub fn with_doors_open(&self, keeps_ajar: bool) -> Self {
        const WIDE: f64 = 60.0;
        let mut scene = self.clone();
        for leaf in self
            .leaves()
            .all
            .iter()
            .filter(|leaf| !keeps_ajar || !self.state.ajar.contains_key(&leaf.nodes.start))
        {
            match self.world.node(leaf.nodes.start).placing.door.as_deref() {
                Some(Door::Swing { degrees, .. }) if degrees.abs() >= WIDE => {
                    scene.remove_leaf(leaf)
                }
                _ => _ = scene.state.ajar.insert(leaf.nodes.start, Ajar { open: 1.0, goal: 1.0 }),
            }
        }
        scene
    }

    pub fn remove_leaf(&mut self, leaf: &Leaf) {
        let nodes = leaf.nodes.clone();
        self.state.hidden.extend(nodes.map(|node| Selection { node, scope: Scope::Whole }));
    }

    pub fn is_clear_of(&self, leaf: &Leaf, capsule: &Capsule) -> bool {
        self.fits_among(capsule, leaf.nodes.clone())
    }
}
