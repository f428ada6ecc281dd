//! Defines the `Scene`, and plain access to its instances. Other files add its queries.

use super::doors::Doors;
use super::instance::{Instance, Kind};
use super::layout::Layout;
use super::places::Places;
use super::skin::Skin;
use super::state::State;
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::Tree;
use crate::world::{Face, Light, Mesh, World};
use std::sync::Arc;

/// A scene is cheap to clone, since only the state is copied.
#[derive(Clone)]
pub struct Scene {
    pub world: Arc<World>,
    pub state: State,
    /// The exact bounds of everything at time 0.
    pub bounds: Bounds,
    /// The bounds of everything but backdrops.
    pub foreground: Bounds,
    /// The bounds of the foreground, without stray specks that lie far from the rest.
    pub bulk: Bounds,
    /// The height of the unseen ground around a building, which `Building` lays.
    pub ground: Option<f64>,
    /// What makes its clouds solid, which `Building` lays too.
    pub(super) skin: Option<Arc<Skin>>,
    pub(super) layout: Arc<Layout>,
}

impl Scene {
    pub fn instances(&self) -> &[Instance] {
        &self.layout.instances
    }

    #[inline]
    pub fn instance(&self, instance: u32) -> &Instance {
        &self.layout.instances[instance as usize]
    }

    #[inline]
    pub fn mesh(&self, instance: u32) -> &Mesh {
        &self.world.meshes[self.instance(instance).mesh as usize]
    }

    /// The BVH over the triangles of the instance's mesh, relative to the mesh's origin.
    #[inline]
    pub fn triangle_tree(&self, instance: u32) -> &Tree {
        &self.layout.layer(Kind::Triangles).meshes[self.instance(instance).mesh as usize]
    }

    pub(super) fn point_tree(&self, instance: u32) -> &Tree {
        &self.layout.layer(Kind::Points).meshes[self.instance(instance).mesh as usize]
    }

    #[inline]
    pub fn moves(&self, instance: u32) -> bool {
        self.world.node(self.instance(instance).node).moves
    }

    /// The transform from the offsets of the instance's mesh to the world, at the present time.
    #[inline]
    pub fn placement(&self, instance: u32) -> Affine {
        let &Instance { node, at_rest, .. } = self.instance(instance);
        match self.moves(instance) {
            false => at_rest,
            true => self.transform(node) * Affine::moving(self.mesh(instance).origin),
        }
    }

    #[inline]
    pub fn face(&self, instance: u32, kind: Kind, primitive: u32) -> Face {
        let &Instance { node, mesh, .. } = self.instance(instance);
        let (corners, tag) = kind.primitive(self.mesh(instance), primitive);
        Face { node, mesh, tag, corner: corners[0] }
    }

    /// Returns a triangle's corners in the world, counter-clockwise from its front even in a mirrored copy.
    pub fn triangle(&self, instance: u32, triangle: u32) -> [Vec3; 3] {
        let placement = self.placement(instance);
        let [a, b, c] = self.mesh(instance).triangle(triangle).map(|at| placement.point(at));
        if placement.mirrors() { [a, c, b] } else { [a, b, c] }
    }

    /// Returns the lights where they are in the world at the present time.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = Light> {
        let (own, added) = (&self.layout.lights, &self.state.lamps);
        (0..own.len() + added.len()).map(|index| match own.get(index) {
            Some((node, light)) => light.transformed(&self.transform(*node)),
            None => added[index - own.len()],
        })
    }

    /// Whether the light with this index among `lights` spins or is on a door.
    pub fn light_moves(&self, light: usize) -> bool {
        self.light_node(light).is_some_and(|node| self.world.node(node).moves)
    }

    /// The node that holds the light with this index, unless it is a lamp that was added.
    pub fn light_node(&self, light: usize) -> Option<u32> {
        self.layout.lights.get(light).map(|&(node, _)| node)
    }

    /// The height of the unseen ground that keeps anyone from falling for ever.
    pub fn lowest(&self) -> f64 {
        self.foreground.min.y
    }

    /// The transform from a node to the world, at the present time.
    pub fn transform(&self, node: u32) -> Affine {
        self.world.ancestors(node).fold(Affine::identity(), |inner, node| {
            let open = self.state.ajar.get(&node).map_or(0.0, |ajar| ajar.open);
            // Smoothstep makes a door start and stop gently.
            let eased = open * open.abs() * (3.0 - 2.0 * open.abs());
            let moved = self.state.rides.get(&node).map_or(eased, |ride| ride.rise);
            self.world.node(node).placing.transform_at(self.state.seconds, moved) * inner
        })
    }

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

    /// Whether a face of this instance is part of a model's door, or of anything that moves.
    pub fn is_door(&self, instance: u32, face: Face) -> bool {
        self.moves(instance) || self.fading_door_of(face).is_some()
    }

    pub fn places(&self) -> &Places {
        &self.layout.places
    }

    pub fn has_cloud(&self) -> bool {
        self.layout.has_cloud
    }
}
