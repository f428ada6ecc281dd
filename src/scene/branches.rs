//! Presents the two-level BVH of one kind of primitive as a single tree to walk down.

use super::layout::Layer;
use super::{Kind, Scene};
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::Tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Branch {
    /// A neighbourhood of small still instances, which is not taken apart.
    Merged(u32),
    /// A neighbourhood of other instances, each of which leads on into its mesh.
    Apart(u32),
    Mesh {
        instance: u32,
        node: u32,
    },
}

impl Kind {
    /// The highest branch with no more primitives than this is a cluster, which is culled and lit as one.
    fn most_in_a_cluster(self) -> u64 {
        match self {
            Self::Triangles | Self::Glass => 256,
            Self::Lines => 1024,
            Self::Points => 4096,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Branches<'a> {
    pub scene: &'a Scene,
    pub kind: Kind,
    layer: &'a Layer,
}

impl Scene {
    /// The least height that anything reaches as it spins.
    pub fn lowest_ever(&self) -> f64 {
        let branches = self.branches(Kind::Triangles);
        branches.roots().map(|root| branches.bounds(root).min.y).fold(self.bulk.min.y, f64::min)
    }

    pub fn branches(&self, kind: Kind) -> Branches<'_> {
        Branches { scene: self, kind, layer: self.layout.layer(kind) }
    }

    /// How many instances share this one's mesh, and the largest scale among them.
    pub fn usage(&self, instance: u32) -> (u64, f64) {
        let usage = &self.layout.usage[self.instance(instance).mesh as usize];
        (usage.copies, usage.scale)
    }
}

impl<'a> Branches<'a> {
    fn mesh_tree(&self, instance: u32) -> &'a Tree {
        &self.layer.meshes[self.scene.instance(instance).mesh as usize]
    }

    pub fn roots(&self) -> impl Iterator<Item = Branch> + use<> {
        let merged = (!self.layer.merged.tree.is_empty()).then_some(Branch::Merged(0));
        merged.into_iter().chain((!self.layer.apart.tree.is_empty()).then_some(Branch::Apart(0)))
    }

    /// A leaf has no children.
    pub fn children(&self, branch: Branch) -> impl Iterator<Item = Branch> + use<'a> {
        let (merged, apart) = (&self.layer.merged.tree, &self.layer.apart.tree);
        let (pair, instances) = match branch {
            Branch::Merged(node) => {
                (merged.children(node).map(|pair| pair.map(Branch::Merged)), &[][..])
            }
            Branch::Apart(node) => match apart.children(node) {
                Some(pair) => (Some(pair.map(Branch::Apart)), &[][..]),
                None => (None, apart.items(node)),
            },
            Branch::Mesh { instance, node } => {
                let pair = self.mesh_tree(instance).children(node);
                (pair.map(|pair| pair.map(|node| Branch::Mesh { instance, node })), &[][..])
            }
        };
        let meshes = instances.iter().map(|&instance| Branch::Mesh { instance, node: 0 });
        pair.into_iter().flatten().chain(meshes)
    }

    pub fn count(&self, branch: Branch) -> u64 {
        match branch {
            Branch::Merged(node) => self.layer.merged.counts[node as usize],
            Branch::Apart(node) => self.layer.apart.counts[node as usize],
            Branch::Mesh { instance, node } => {
                self.mesh_tree(instance).nodes[node as usize].count() as u64
            }
        }
    }

    /// Whether the branch is small enough to be a cluster.
    pub fn is_cluster(&self, branch: Branch) -> bool {
        let is_small = self.count(branch) <= self.kind.most_in_a_cluster();
        !matches!(branch, Branch::Apart(_)) && (is_small || self.children(branch).next().is_none())
    }

    /// The cluster that has this primitive, which is under `branch` and touches `point`.
    pub fn cluster_holding(
        &self,
        branch: Branch,
        instance: u32,
        primitive: u32,
        point: Vec3,
    ) -> Option<Branch> {
        if self.is_cluster(branch) {
            return Some(branch);
        }
        let may_hold = |&child: &Branch| match child {
            Branch::Mesh { instance: other, .. } if other != instance => false,
            Branch::Merged(_) if self.is_cluster(child) => {
                self.contents(child).any(|(other, _)| other == instance)
            }
            _ if self.is_cluster(child) => {
                self.contents(child).any(|(_, primitives)| primitives.contains(&primitive))
            }
            _ => {
                let bounds = self.bounds(child);
                bounds.distance_to(point) <= 1e-3 * bounds.diagonal()
            }
        };
        self.children(branch)
            .filter(may_hold)
            .find_map(|child| self.cluster_holding(child, instance, primitive, point))
    }

    /// Bounds the branch in the world.
    pub fn bounds(&self, branch: Branch) -> Bounds {
        let origin = self.scene.layout.origin;
        match branch {
            Branch::Merged(node) => self.layer.merged.tree.bounds(node).moved(origin),
            Branch::Apart(node) => self.layer.apart.tree.bounds(node).moved(origin),
            Branch::Mesh { instance, node } => {
                self.scene.placement(instance).bounds(&self.mesh_tree(instance).bounds(node))
            }
        }
    }

    /// Bounds a branch of a mesh in that mesh's offsets, and any other branch in the world.
    pub fn own_bounds(&self, branch: Branch) -> Bounds {
        let Branch::Mesh { instance, node } = branch else { return self.bounds(branch) };
        self.mesh_tree(instance).bounds(node)
    }

    pub fn own_size(&self, branch: Branch) -> f64 {
        self.own_bounds(branch).diagonal()
    }

    /// Whether the branch holds only whole instances, and no part of one.
    pub fn has_whole_copies(&self, branch: Branch) -> bool {
        !matches!(branch, Branch::Mesh { node: 1.., .. })
    }

    pub fn clusters(&self, top: Branch) -> impl Iterator<Item = Branch> + use<'a> {
        let (this, mut open) = (*self, vec![top]);
        std::iter::from_fn(move || {
            while !this.is_cluster(*open.last()?) {
                let branch = open.pop()?;
                open.extend(this.children(branch));
            }
            open.pop()
        })
    }

    /// Returns each instance under the branch, with those of its primitives that the branch holds.
    pub fn contents(&self, branch: Branch) -> impl Iterator<Item = (u32, &'a [u32])> + use<'a> {
        let this = *self;
        let (whole, part) = match branch {
            Branch::Merged(node) => (self.layer.merged.tree.items(node), None),
            Branch::Apart(node) => (self.layer.apart.tree.items(node), None),
            Branch::Mesh { instance, node } => {
                (&[][..], Some((instance, self.mesh_tree(instance).items(node))))
            }
        };
        let whole =
            whole.iter().map(move |&instance| (instance, &this.mesh_tree(instance).order[..]));
        whole.chain(part)
    }

    pub fn total(&self) -> u64 {
        self.roots().map(|root| self.count(root)).sum()
    }

    /// The instance and index of one primitive among all `total`, for taking samples.
    pub fn nth(&self, mut index: u64) -> Option<(u32, u32)> {
        let skip = |index: &mut u64, count: u64| {
            index.checked_sub(count).map(|rest| *index = rest).is_none()
        };
        let mut branch = self.roots().find(|&root| skip(&mut index, self.count(root)))?;
        while !matches!(branch, Branch::Mesh { .. })
            && let Some(child) =
                self.children(branch).find(|&child| skip(&mut index, self.count(child)))
        {
            branch = child;
        }
        let (instance, _) =
            self.contents(branch).find(|(_, items)| skip(&mut index, items.len() as u64))?;
        Some((instance, self.mesh_tree(instance).order[index as usize]))
    }
}
