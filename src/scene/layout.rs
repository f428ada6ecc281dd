//! Builds the two-level BVH: one tree in each mesh, and trees over the instances of those meshes.

use super::doors::Doors;
use super::instance::{Instance, Kind, is_cloud};
use super::places::Places;
use super::solids::Solids;
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3, ZERO};
use crate::base::tree::{Extent, LEAF_ITEMS, Tree};
use crate::world::{Alpha, BARE, Light, Mesh, Node, World};
use rayon::prelude::*;
use std::sync::OnceLock;

/// Still copies of a mesh no larger than this are drawn together with their neighbours.
const LARGEST_MERGED: usize = 256;
/// Merging costs memory for each copy. Past this many primitives, further meshes stay apart.
const MERGED_COPIES_BUDGET: u64 = 400_000;
/// Past this many instances, their own boxes would take too much memory.
const MOST_BOXED: usize = 100_000;
const MERGED_A_LEAF: usize = 8;
const APART_A_LEAF: usize = 6;
const POINTS_A_LEAF: usize = 256;

/// What holds for all the copies of one mesh.
#[derive(Default)]
pub struct Usage {
    pub copies: u64,
    /// The largest scale of any copy.
    pub scale: f64,
    /// Whether any copy gives its bare faces a translucent material.
    bare_is_glass: bool,
    pub solids: OnceLock<Solids>,
    /// For each vertex, a number that it shares with all that it is joined to.
    pub pieces: OnceLock<Vec<u32>>,
    pub is_foliage: OnceLock<bool>,
}

pub struct InstanceTree {
    /// Its boxes are relative to the layout's origin.
    pub tree: Tree,
    /// The number of primitives under each node of the tree.
    pub counts: Vec<u64>,
    /// The box of each instance by its number, unless there are very many. One long wall swells the box of its whole leaf.
    extents: Vec<Extent>,
}

impl InstanceTree {
    /// Whether a test may hold of this instance's box.
    #[inline]
    pub fn may(&self, instance: u32, holds: impl Fn(&Extent) -> bool) -> bool {
        self.extents.get(instance as usize).is_none_or(holds)
    }
}

pub struct Layer {
    pub meshes: Vec<Tree>,
    /// Small still copies, which are drawn by neighbourhood.
    pub merged: InstanceTree,
    pub apart: InstanceTree,
}

impl Layer {
    pub fn instance_trees(&self) -> [&InstanceTree; 2] {
        [&self.apart, &self.merged]
    }
}

pub struct Layout {
    /// The instances are in the order of their nodes.
    pub instances: Vec<Instance>,
    pub usage: Vec<Usage>,
    /// A point near most of the instances, from which f32 can tell them apart.
    pub origin: Vec3,
    /// Each light comes with the node that holds it.
    pub lights: Vec<(u32, Light)>,
    pub doors: Doors,

    pub places: Places,
    pub has_cloud: bool,
    layers: Vec<Layer>,
}

impl Layout {
    /// `mesh_trees` are those of an earlier layout of the same meshes, or none.
    pub fn new(world: &World, mesh_trees: Vec<Vec<Tree>>) -> Self {
        let mut usage: Vec<Usage> = world.meshes.iter().map(|_| Usage::default()).collect();
        let (mut instances, mut lights) =
            (Vec::with_capacity(world.count(|_| 1) as usize), Vec::new());
        for (index, node, transform) in world.placed_nodes() {
            lights.extend(node.content().lights.iter().map(|&light| (index, light)));
            let Some(mesh) = node.content().mesh else { continue };
            let usage = &mut usage[mesh as usize];
            (usage.copies, usage.scale) = (usage.copies + 1, usage.scale.max(transform.scale()));
            usage.bare_is_glass |= node.bare.iter().any(|&material| is_glass(world, material));
            let at_rest = transform * Affine::moving(world.meshes[mesh as usize].origin);
            instances.push(Instance { node: index, mesh, at_rest });
        }
        let origin =
            instances.get(instances.len() / 2).map_or(ZERO, |middle| middle.at_rest.offset);
        let doors = Doors::find(world, &instances);
        let places = Places::of(world);
        let has_cloud =
            instances.iter().any(|instance| is_cloud(&world.meshes[instance.mesh as usize]));
        let mut layout =
            Self { instances, usage, origin, lights, doors, places, has_cloud, layers: Vec::new() };
        let mut built = mesh_trees.into_iter();
        let layers = Kind::ALL.map(|kind| layout.build_layer(world, kind, built.next()));
        layout.layers = layers.into();
        layout
    }

    pub fn into_mesh_trees(self) -> Vec<Vec<Tree>> {
        self.layers.into_iter().map(|layer| layer.meshes).collect()
    }

    #[inline]
    pub fn layer(&self, kind: Kind) -> &Layer {
        &self.layers[kind as usize]
    }

    fn build_layer(&self, world: &World, kind: Kind, built: Option<Vec<Tree>>) -> Layer {
        let meshes = world.meshes.par_iter().zip(&self.usage);
        let meshes: Vec<Tree> = built.unwrap_or_else(|| {
            meshes.map(|(mesh, usage)| mesh_tree(world, mesh, usage, kind)).collect()
        });
        let may_merge = self.choose_merged(&meshes);
        let [merged, apart] =
            [(true, MERGED_A_LEAF), (false, APART_A_LEAF)].map(|(merged, leaf_items)| {
                let members = self.instances.iter().zip(0..).filter(|(instance, _)| {
                    let mesh = instance.mesh as usize;
                    !meshes[mesh].is_empty()
                        && (may_merge[mesh] && !world.node(instance.node).moves) == merged
                });
                self.instance_tree(world, &meshes, members.map(|(_, index)| index), leaf_items)
            });
        Layer { meshes, merged, apart }
    }

    /// Chooses the meshes to merge, cheapest first, so a small mesh that is used once is always merged.
    fn choose_merged(&self, meshes: &[Tree]) -> Vec<bool> {
        let cost = |mesh: usize| {
            meshes[mesh].order.len() as u64 * self.usage[mesh].copies.saturating_sub(1)
        };
        let mut small: Vec<usize> =
            (0..meshes.len()).filter(|&mesh| meshes[mesh].order.len() <= LARGEST_MERGED).collect();
        small.sort_by_key(|&mesh| cost(mesh));
        let (mut chosen, mut spent) = (vec![false; meshes.len()], 0);
        for mesh in small {
            spent += cost(mesh);
            chosen[mesh] = spent <= MERGED_COPIES_BUDGET;
        }
        chosen
    }

    fn instance_tree(
        &self,
        world: &World,
        meshes: &[Tree],
        members: impl Iterator<Item = u32>,
        leaf_items: usize,
    ) -> InstanceTree {
        let mesh_tree = |instance: u32| &meshes[self.instances[instance as usize].mesh as usize];
        let extent = |instance: u32| {
            let (placed, local) =
                (&self.instances[instance as usize], mesh_tree(instance).bounds(0));
            Extent::holding(swept(world, placed, local).moved(-self.origin))
        };
        let tree = Tree::over(members, leaf_items, extent);
        let mut extents = Vec::new();
        if !tree.is_empty() && self.instances.len() <= MOST_BOXED {
            extents.resize(self.instances.len(), Extent::EMPTY);
            tree.order.iter().for_each(|&instance| extents[instance as usize] = extent(instance));
        }
        let size = |instance: u32| mesh_tree(instance).order.len() as u64;
        let mut counts = vec![0; tree.nodes.len()];
        for node in (0..tree.nodes.len() as u32).rev() {
            counts[node as usize] = match tree.children(node) {
                Some(children) => children.iter().map(|&child| counts[child as usize]).sum(),
                None => tree.items(node).iter().map(|&item| size(item)).sum(),
            };
        }
        InstanceTree { tree, counts, extents }
    }
}

fn is_glass(world: &World, material: u32) -> bool {
    world.materials[material as usize].look.alpha == Alpha::Blend
}

fn mesh_tree(world: &World, mesh: &Mesh, usage: &Usage, kind: Kind) -> Tree {
    let triangle = |index: u32| mesh.triangle_extent(index);
    let may_be_glass = |material: u32| match BARE.contains(&material) {
        true => usage.bare_is_glass,
        false => is_glass(world, material),
    };
    match kind {
        _ if usage.copies == 0 => Tree::default(),
        Kind::Triangles => Tree::build(mesh.triangles.len(), triangle),
        Kind::Glass if !mesh.parts.iter().any(|part| may_be_glass(part.material)) => {
            Tree::default()
        }
        Kind::Glass => {
            let tags = mesh.triangles.tags.iter().zip(0..);
            let glass = tags.filter(|&(&tag, _)| may_be_glass(mesh.part(tag).material));
            Tree::over(glass.map(|(_, index)| index), LEAF_ITEMS, triangle)
        }
        Kind::Lines => Tree::build(mesh.lines.len(), |index| {
            mesh.extent_of(&mesh.lines.corners[index as usize])
        }),
        Kind::Points => Tree::over(0..mesh.points.len() as u32, POINTS_A_LEAF, |index| {
            mesh.extent_of(&[mesh.points.get(index).0])
        }),
    }
}

/// Bounds everywhere that this part of an instance can ever be, so that one BVH serves for all time.
fn swept(world: &World, instance: &Instance, local: Bounds) -> Bounds {
    if !world.node(instance.node).moves {
        return instance.at_rest.bounds(&local);
    }
    let start = local.moved(world.meshes[instance.mesh as usize].origin);
    world.lineage(instance.node).fold(start, |bounds, Node { placing, .. }| match &placing.motion {
        Some(motion) => motion.swept(placing.transform, &bounds),
        None => placing.transform.bounds(&bounds),
    })
}
