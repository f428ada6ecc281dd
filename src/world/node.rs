//! The tree that puts meshes in the world.

use super::{Light, Mark};
use crate::base::Affine;
use crate::base::geometry::{Mat3, Vec3, rotation, unit_or_zero};
use cgmath::Deg;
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
    /// Of the `PLACE` statement in the parent's file, or 0.
    pub line: u32,
    /// To the parent, at time 0 and shut.
    pub transform: Affine,
    pub spin: Option<Box<Spin>>,
    pub door: Option<Box<Door>>,
    /// See `Part::values`.
    pub values: Option<Arc<str>>,
    pub solid: bool,
    /// What stands in for `BARE`.
    pub bare: Option<[u32; 2]>,
}

/// What a building model knows of one of its walls, doors or storeys.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Element {
    /// Such as `IfcDoor`.
    pub class: String,
    pub global_id: String,
    /// The triangles around a zone. They are not drawn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shell: Vec<[[f32; 3]; 3]>,
}

impl Element {
    /// Without the ending that only says how its shape was written.
    pub fn plain_class(&self) -> &str {
        self.class.trim_end_matches("StandardCase").trim_end_matches("ElementedCase")
    }

    pub fn is_zone(&self) -> bool {
        self.class == "IfcSpace"
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spin {
    /// The part of the transform that comes before the turn. Only a move comes after it.
    pub inner: Affine,
    pub turn: [f64; 3],
    pub degrees_a_second: [f64; 3],
}

/// How a door opens, in its parent's axes. `convert` keeps it in a GLB in this form.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Door {
    /// About a line through the place that it is put at.
    Swing {
        axis: [f64; 3],
        degrees: f64,
    },
    Slide([f64; 3]),
}

impl Door {
    pub fn turned(self, turn: &Mat3) -> Self {
        match self {
            Self::Swing { axis, degrees } => {
                Self::Swing { axis: (turn * Vec3::from(axis)).into(), degrees }
            }
            Self::Slide(way) => Self::Slide((turn * Vec3::from(way)).into()),
        }
    }

    /// Whether its numbers are ones that a text world could have.
    pub fn is_possible(&self) -> bool {
        let is_within = |numbers: [f64; 3]| crate::base::number::position(numbers).is_ok();
        match *self {
            Self::Swing { axis, degrees } => {
                is_within(axis) && axis != [0.0; 3] && is_within([degrees; 3])
            }
            Self::Slide(way) => is_within(way),
        }
    }
}

impl Placing {
    /// `open` is 1 for a door that is open, and -1 for one that has swung the other way.
    pub fn transform_at(&self, seconds: f64, open: f64) -> Affine {
        match self.door.as_deref() {
            Some(&Door::Slide(way)) => return self.transform.moved(Vec3::from(way) * open),
            Some(&Door::Swing { axis, degrees }) => {
                let turn = Mat3::from_axis_angle(unit_or_zero(axis.into()), Deg(degrees * open));
                return Affine { linear: turn * self.transform.linear, ..self.transform };
            }
            None => {}
        }
        self.spin.as_ref().map_or(self.transform, |spin| {
            let angles =
                [0, 1, 2].map(|axis| spin.turn[axis] + spin.degrees_a_second[axis] * seconds);
            (Affine::from(rotation(angles)) * spin.inner).moved(self.transform.offset)
        })
    }
}

/// One copy in the world, with what it inherits. It is small, since there may be a million.
#[derive(Clone, Debug)]
pub struct Node {
    pub placing: Arc<Placing>,
    pub parent: Option<u32>,
    pub solid: bool,
    /// Whether it spins or is a door, or is inside such a thing.
    pub moves: bool,
    pub bare: [u32; 2],
}

impl Node {
    pub fn content(&self) -> &Content {
        &self.placing.content
    }

    /// The material that one of its mesh's stands for here.
    #[inline]
    pub fn material(&self, own: u32) -> u32 {
        self.bare.get(own as usize).copied().unwrap_or(own)
    }
}
