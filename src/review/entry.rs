//! One element of a world: a wall of an IFC file, a node or group of a model, or an object or shape of a text world.

use crate::base::Affine;
use crate::base::diagnostic::Place;
use crate::base::geometry::{Bounds, Vec3, widen};
use crate::scene::{Kind, Scope, Selection};
use crate::world::{Element, Properties, World};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// The classes of what is not from a building model.
pub const OBJECT: &str = "object";
pub const SHAPE: &str = "shape";
pub const POLYGONS: &str = "polygons";

/// Primitives that follow each other in a mesh.
pub type Run = (Kind, Range<u32>);

pub struct Entry {
    pub selection: Selection,
    /// The entry that it is a part of, which is never a storey.
    pub parent: Option<u32>,
    /// The entry after the last of those inside it.
    pub end: u32,
    pub id: Option<String>,
    pub class: String,
    pub name: Option<Arc<str>>,
    /// Where it is written, or placed.
    pub place: Place,
    /// The bounds take in all that is inside it.
    pub bounds: Bounds,
    /// These are indices into the catalog's storeys and the building's zones.
    pub storey: Option<u32>,
    pub room: Option<u32>,
    /// `None` if its file's format has none, or if they could not be read.
    pub properties: Option<Arc<Properties>>,
    /// Its own primitives in its node's mesh, and that node's transform to the world at time 0.
    pub(super) runs: SmallVec<[Run; 1]>,
    pub(super) transform: Affine,
}

impl Entry {
    pub fn element<'a>(&self, world: &'a World) -> Option<&'a Element> {
        let element = world.node(self.selection.node).placing.element.as_deref();
        element.filter(|_| self.selection.scope == Scope::Whole)
    }

    /// Whether it has primitives of its own. A room and an assembly have none.
    pub fn is_drawn(&self) -> bool {
        !self.runs.is_empty()
    }

    pub fn is_storey(&self) -> bool {
        self.class == "IfcBuildingStorey"
    }

    pub fn is_room(&self) -> bool {
        self.class == "IfcSpace"
    }

    /// Its name, or else words that tell it from others.
    pub fn label(&self) -> String {
        let file = || self.place.file.file_name().unwrap_or_default().to_string_lossy().into();
        match (&self.name, self.place.line) {
            (Some(name), _) => name.to_string(),
            (None, Some(line)) if self.class == POLYGONS => format!("polygons from line {line}"),
            (None, Some(line)) => format!("{} on line {line}", self.class),
            (None, None) if self.parent.is_some() => self.class.clone(),
            (None, None) => file(),
        }
    }

    /// Its own triangles, lines and points in the world, as `Kind::primitive` gives them. A room has its shell.
    pub fn corners<'a>(&'a self, world: &'a World) -> impl Iterator<Item = [Vec3; 3]> + Clone + 'a {
        let mesh = world.mesh_of(world.node(self.selection.node));
        let drawn = mesh.into_iter().flat_map(move |mesh| {
            let placed = self.transform * Affine::moving(mesh.origin);
            let all = self
                .runs
                .iter()
                .flat_map(|(kind, run)| run.clone().map(|at| kind.primitive(mesh, at).0));
            all.map(move |corners| corners.map(|vertex| placed.point(mesh.offset(vertex))))
        });
        let shell = self.element(world).into_iter().flat_map(|element| &element.shell);
        drawn.chain(shell.map(|corners| corners.map(|at| self.transform.point(widen(at)))))
    }
}
