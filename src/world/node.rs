//! Defines the scene graph, whose nodes place instances of meshes in the world.

use super::{Light, Mark, Motion};
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3};
use std::path::Path;
use std::sync::Arc;

/// The materials of surfaces that have none of their own, without and with S T.
pub const BARE: [u32; 2] = [0, 1];

/// What a file, an object or a model's node holds. All of its copies share this.
#[derive(Debug)]
pub struct Content {
    pub file: Arc<Path>,
    pub mesh: Option<u32>,
    pub lights: Vec<Light>,
    pub mark: Option<Box<Mark>>,
    pub children: Vec<Arc<Placing>>,
}

/// A `PLACE` line, or a model's node: one content, put inside another.
#[derive(Clone, Debug)]
pub struct Placing {
    pub content: Arc<Content>,
    pub name: Option<Arc<str>>,
    pub element: Option<Box<Element>>,
    /// The line of the `PLACE` statement in the parent's file, or 0.
    pub line: u32,
    /// The transform to the parent, at time 0 and with a door shut.
    pub transform: Affine,
    pub motion: Option<Box<Motion>>,
    /// See `Part::values`.
    pub values: Option<Arc<str>>,
    pub solid: bool,
    /// Whether a `PLACE` put it here and it cuts no opening, so that a wall through it is a mistake.
    pub must_fit: bool,
    /// What stands in for `BARE`.
    pub bare: Option<[u32; 2]>,
    pub demolitions: Vec<Arc<Demolition>>,
}

/// What one `DEMOLISH` took out of a placed file, in the coordinates of the file that places it.
#[derive(Debug)]
pub struct Demolition {
    /// The bounds of its shape.
    pub bounds: Bounds,
    /// The triangles that came out of each mesh. Those of a solid are closed.
    pub pieces: Vec<Vec<[Vec3; 3]>>,
    /// A sample of the points.
    pub points: Vec<Vec3>,
}

/// What a building model knows of one of its walls, doors or storeys.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Element {
    /// The IFC class, such as `IfcDoor`.
    pub class: String,
    pub global_id: String,
    /// Whether it is a slab or a covering that the file says is part of the roof.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_roofing: bool,
    /// The number of a room, such as `A202`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    /// The Z of a storey's floor, in the coordinates of its node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elevation: Option<f64>,
    /// The triangles around a zone. They are not drawn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shell: Vec<[[f32; 3]; 3]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swing: Option<Swing>,
}

/// How the file says that a door swings. Directions are in the coordinates of its node.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Swing {
    /// From the left of the doorway to its right, as seen when the door opens away from you.
    pub along: [f64; 3],
    pub toward: [f64; 3],
    /// In metres.
    pub width: Option<f64>,
    /// Whether a leaf is hinged on the left, and whether one is on the right.
    pub hinges: [bool; 2],
}

impl Element {
    /// Returns the class without the ending that only says how its shape was written.
    pub fn plain_class(&self) -> &str {
        self.class.trim_end_matches("StandardCase").trim_end_matches("ElementedCase")
    }

    /// The classes that it answers to.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        [&self.class, self.plain_class()].into_iter().chain(self.is_roofing.then_some("IfcRoof"))
    }

    pub fn is_zone(&self) -> bool {
        self.class == "IfcSpace"
    }
}

impl Placing {
    /// `open` is 1 for a door that is open, and -1 for one that has swung the other way. For a lift it is the rise.
    pub fn transform_at(&self, seconds: f64, open: f64) -> Affine {
        self.motion
            .as_ref()
            .map_or(self.transform, |motion| motion.apply(self.transform, seconds, open))
    }

    pub fn spins(&self) -> bool {
        matches!(self.motion.as_deref(), Some(Motion::Spin { .. }))
    }

    /// How it opens, if it is a door.
    pub fn door(&self) -> Option<&Motion> {
        self.motion
            .as_deref()
            .filter(|motion| matches!(motion, Motion::Swing { .. } | Motion::Slide(_)))
    }

    /// The rise to each of its stops, if it is a lift.
    pub fn lift(&self) -> Option<&[f64]> {
        if let Motion::Lift(rises) = self.motion.as_deref()? { Some(rises) } else { None }
    }
}

/// One copy in the world, with what it inherits. It is small, since there may be a million.
#[derive(Clone, Debug)]
pub struct Node {
    pub placing: Arc<Placing>,
    pub parent: Option<u32>,
    pub solid: bool,
    /// Whether it spins or is a door or a lift, or is inside such a thing.
    pub moves: bool,
    pub bare: [u32; 2],
}

impl Node {
    pub fn content(&self) -> &Content {
        &self.placing.content
    }

    /// Maps a material of the node's mesh to the one that this copy uses.
    #[inline]
    pub fn material(&self, own: u32) -> u32 {
        self.bare.get(own as usize).copied().unwrap_or(own)
    }
}
