//! Batching: which primitives may share one draw call, and one set of buffers.

use super::variant::Attributes;
use crate::scene::{Branch, Scene};
use crate::world::Face;

/// Splats this many point spacings wide leave few holes between points that are strewn at random.
pub const SPLAT_WIDTH: f64 = 2.0;
/// A mesh with this many copies is a crowd, and is drawn with one instanced call for each cluster.
const CROWD: u64 = 16;

/// What the primitives of one draw call share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchKey {
    /// A node of the tree that the chunk is a branch of.
    pub cluster: u32,
    /// In a mesh's own chunk, each copy fills in the materials that the mesh leaves open.
    pub material: u32,
    pub attributes: Attributes,
    pub anchor: u8,
    pub door: Option<u32>,
    /// Whether the primitives are the points of a cloud, which have widths.
    pub splats: bool,
    /// Whether the primitives belong to one of the chunk's `shells`.
    pub is_shell: bool,
}

impl BatchKey {
    /// A face that is `baked` into a merged chunk has the materials of its own copy.
    pub fn of(scene: &Scene, face: Face, baked: bool, attributes: Attributes) -> Self {
        let material =
            if baked { scene.world.material_of(face) } else { scene.world.part(face).material };
        let door = scene.fading_door_of(face);
        Self { cluster: 0, material, attributes, anchor: 0, door, splats: false, is_shell: false }
    }
}

/// Whose primitives a chunk holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Merged,
    Mesh(u32),
    /// A copy has a chunk of its own if part of it is hidden, selected or a door.
    Instance(u32),
}

impl Owner {
    pub fn of(scene: &Scene, branch: Branch) -> Self {
        let Branch::Mesh { instance, .. } = branch else { return Self::Merged };
        let placed = scene.instance(instance);
        match scene.is_whole(placed.node) && !scene.has_fading_door(placed.node) {
            true => Self::Mesh(placed.mesh),
            false => Self::Instance(instance),
        }
    }
}

/// Whether an instance may share a call with many others.
pub fn is_in_crowd(scene: &Scene, instance: u32) -> bool {
    scene.usage(instance).0 >= CROWD
        && matches!(Owner::of(scene, Branch::Mesh { instance, node: 0 }), Owner::Mesh(_))
        && !scene.mesh(instance).is_widespread()
}

pub fn node_of(branch: Branch) -> u32 {
    let (Branch::Merged(node) | Branch::Apart(node) | Branch::Mesh { node, .. }) = branch;
    node
}
