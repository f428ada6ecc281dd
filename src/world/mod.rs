//! Holds a loaded world as plain data. What is drawn and what stops the walker both come from here.

mod almanac;
mod environment;
mod frame;
mod light;
mod mark;
mod material;
mod mesh;
mod motion;
mod node;
mod part;
mod pattern;
pub mod polygon;
mod primitives;
mod properties;
mod site;

pub use almanac::{Almanac, When};
pub use environment::*;
pub use frame::*;
pub use light::*;
pub use mark::*;
pub use material::*;
pub use mesh::*;
pub use motion::Motion;
pub use node::*;
pub use part::*;
pub use pattern::Pattern;
pub use primitives::{Points, Primitives, Tag};
pub use properties::{Properties, Property, PropertySet, Unit};
pub use site::{Position, Site, clock_named};

use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::ZERO;
use cgmath::Matrix;
use std::path::Path;
use std::sync::Arc;

/// Says what a triangle, line or point of the world is part of, and where it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    pub node: u32,
    pub mesh: u32,
    pub tag: Tag,
    /// One of its vertices.
    pub corner: u32,
}

#[derive(Debug)]
pub struct World {
    pub meshes: Vec<Mesh>,
    /// The scene graph in depth-first order. The first node is the world itself.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub environment: Environment,
    pub imports: Vec<Import>,
    /// Warnings for `check` about statements that left no trace in the world.
    pub idle_statements: Vec<Diagnostic>,
}

impl World {
    pub fn path(&self) -> &Path {
        &self.nodes[0].content().file
    }

    #[inline]
    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    /// The node, its parent, and so on up to the first.
    pub fn lineage(&self, node: u32) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self.node(node)), |inner| Some(self.node(inner.parent?)))
    }

    /// A node, followed by those inside it.
    pub fn subtree(&self, first: u32) -> std::ops::Range<u32> {
        let is_inside = |&node: &u32| self.node(node).parent.is_some_and(|parent| parent >= first);
        first..first + 1 + (first + 1..self.nodes.len() as u32).take_while(is_inside).count() as u32
    }

    /// The same nodes as `lineage` gives, by number.
    pub fn ancestors(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&inner| self.node(inner).parent)
    }

    /// Each node with its transform to the world at time 0.
    pub fn placed_nodes(&self) -> impl Iterator<Item = (u32, &Node, Affine)> {
        let mut ancestors: Vec<(u32, Affine)> = Vec::new();
        self.nodes.iter().zip(0..).map(move |(node, index)| {
            while ancestors.pop_if(|(ancestor, _)| Some(*ancestor) != node.parent).is_some() {}
            let own = node.placing.transform;
            let transform = ancestors.last().map_or(own, |&(_, outer)| outer * own);
            ancestors.push((index, transform));
            (index, node, transform)
        })
    }

    /// The transform from a node to the world at time 0, with every door shut.
    pub fn at_rest(&self, node: u32) -> Affine {
        self.lineage(node).fold(Affine::identity(), |inner, outer| outer.placing.transform * inner)
    }

    pub fn mesh_of(&self, node: &Node) -> Option<&Mesh> {
        node.content().mesh.map(|mesh| &self.meshes[mesh as usize])
    }

    /// Sums a count over the meshes, with every copy counted.
    pub fn count(&self, in_mesh: impl Fn(&Mesh) -> usize) -> u64 {
        let meshes = self.nodes.iter().filter_map(|node| self.mesh_of(node));
        meshes.map(|mesh| in_mesh(mesh) as u64).sum()
    }

    pub fn triangle_count(&self) -> u64 {
        self.count(|mesh| mesh.triangles.len())
    }

    /// Each comes with the transform from its coordinates to the world.
    pub fn demolitions(&self) -> impl Iterator<Item = (&Demolition, Affine)> {
        self.nodes.iter().flat_map(move |node| {
            let outer =
                move || node.parent.map_or_else(Affine::identity, |parent| self.at_rest(parent));
            node.placing.demolitions.iter().map(move |demolition| (&**demolition, outer()))
        })
    }

    pub fn is_scanned(&self, node: u32) -> bool {
        let scans = &self.environment.scans;
        scans
            .get(scans.partition_point(|scan| scan.end <= node))
            .is_some_and(|scan| scan.contains(&node))
    }

    pub fn spins(&self) -> bool {
        self.nodes.iter().any(|node| node.moves && node.placing.spins())
    }

    pub fn glows(&self) -> bool {
        self.materials.iter().any(|material| material.look.glow != [0.0; 3])
    }

    /// Returns the lights in the world's space, at time 0.
    pub fn lights(&self) -> impl Iterator<Item = Light> {
        self.placed_nodes().flat_map(|(_, node, transform)| {
            node.content().lights.iter().map(move |light| light.transformed(&transform))
        })
    }

    #[inline]
    pub fn part(&self, face: Face) -> &Part {
        self.meshes[face.mesh as usize].part(face.tag)
    }

    #[inline]
    pub fn material_of(&self, face: Face) -> u32 {
        self.node(face.node).material(self.part(face).material)
    }

    #[inline]
    pub fn look(&self, face: Face) -> &Look {
        &self.materials[self.material_of(face) as usize].look
    }

    #[inline]
    pub fn is_solid(&self, face: Face) -> bool {
        self.part(face).solid && self.node(face.node).solid
    }

    /// How a part of a mesh looks in the copy that this node places.
    pub fn look_in(&self, node: &Node, part: &Part) -> &Look {
        &self.materials[node.material(part.material) as usize].look
    }

    pub fn place(&self, node: u32, line: u32) -> Place {
        Place::line(&self.node(node).content().file, line)
    }

    pub fn place_of(&self, face: Face) -> Place {
        self.place(face.node, face.tag.line)
    }

    /// The name of the group, node or object that a face belongs to.
    pub fn name_of(&self, face: Face) -> Option<&str> {
        self.part(face).name.as_deref().or(self.node(face.node).placing.name.as_deref())
    }

    /// The wall, door or the like that a node is.
    pub fn element(&self, node: u32) -> Option<&Element> {
        self.lineage(node).find_map(|node| node.placing.element.as_deref())
    }

    /// The node of the storey that the file puts this node in.
    pub fn storey_of(&self, node: u32) -> Option<u32> {
        let is_storey = |element: &Element| element.class == "IfcBuildingStorey";
        self.ancestors(node)
            .find(|&outer| self.node(outer).placing.element.as_deref().is_some_and(is_storey))
    }

    /// Returns the zones and views in the world's space, each with its node.
    pub fn marks(&self) -> impl Iterator<Item = (u32, Mark)> {
        self.nodes.iter().zip(0..).filter_map(|(node, index)| {
            let mark = node.content().mark.as_deref()?;
            let spot = mark.spot.transformed(&self.at_rest(index));
            Some((index, Mark { spot, ..mark.clone() }))
        })
    }

    /// The values that were in force at a face's line and at each `PLACE` that led to it, innermost first.
    pub fn values_of(&self, face: Face) -> Option<String> {
        self.values_at(face.node, self.part(face).values.as_deref())
    }

    pub fn values_at(&self, node: u32, own: Option<&str>) -> Option<String> {
        let outer = self.lineage(node).filter_map(|node| node.placing.values.as_deref());
        let mut all: Vec<&str> = own.into_iter().chain(outer).collect();
        // Those of a group begin with those of the line that opens it.
        all.dedup_by(|outer, inner| inner.starts_with(*outer));
        (!all.is_empty()).then(|| all.join("; placed with "))
    }

    /// Gives one of the imports another unit and axis.
    pub fn reframe(&mut self, index: usize, frame: Frame) {
        let import = &mut self.imports[index];
        let before = std::mem::replace(&mut import.frame, frame);
        let linear = frame.up.turn() * before.up.turn().transpose() * (frame.units / before.units);
        let unshift = import.shift.inverse().unwrap_or_else(Affine::identity);
        let change = import.shift * Affine { linear, offset: ZERO } * unshift;
        self.move_import(index, change);
    }

    pub fn move_import(&mut self, import: usize, change: Affine) {
        let top = self.imports[import].nodes.start as usize;
        let placing = Arc::make_mut(&mut self.nodes[top].placing);
        placing.transform = change * placing.transform;
        if top == 0 {
            for camera in &mut self.environment.cameras {
                *camera = Pose::facing(change.point(camera.eye), change.linear * camera.forward());
            }
        }
    }

    /// The `PLACE` lines that led to a node, innermost first.
    pub fn placed_by(&self, node: u32) -> Vec<Place> {
        let written = self.lineage(node).filter(|node| node.placing.line > 0);
        written.filter_map(|node| Some(self.place(node.parent?, node.placing.line))).collect()
    }
}
