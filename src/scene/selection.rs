//! Finds the whole thing that a face is part of, which the inspector highlights and `hide` takes away.

use super::state::{Scope, Selection, Selections, has_node};
use super::{Kind, Scene, built_once};
use crate::base::geometry::{Bounds, Vec3};
use crate::world::{Face, Mesh, PartKind};
use rustc_hash::FxHashMap;

impl Scene {
    /// What the face is part of, narrowest first.
    pub fn scopes(&self, face: Face) -> impl Iterator<Item = Scope> + use<> {
        let (narrow, wide) = match self.world.part(face).kind {
            PartKind::Written => {
                (Scope::Polygon(face.tag.line, face.tag.part), Some(Scope::Written))
            }
            PartKind::Closed(shape) => (Scope::Shape(shape.number), None),
            PartKind::Cut { shape, cut } => {
                (Scope::Cut(cut.number), Some(Scope::Shape(shape.number)))
            }
            _ if self.world.meshes[face.mesh as usize].triangles.is_empty() => (Scope::Whole, None),
            PartKind::Group(_) | PartKind::Ungrouped if self.world.element(face.node).is_some() => {
                (Scope::Whole, None)
            }
            PartKind::Group(group) => (Scope::Group(group), None),
            PartKind::Ungrouped => {
                let mesh = face.mesh as usize;
                (Scope::Piece(self.pieces_of(mesh)[face.corner as usize]), None)
            }
        };
        std::iter::once(narrow).chain(wide)
    }

    pub fn select(&self, face: Face) -> Selection {
        let scope = self.scopes(face).next().expect("there is at least one");
        Selection { node: face.node, scope }
    }

    #[inline]
    pub fn is_selected(&self, face: Face, set: &Selections) -> bool {
        let has = |scope| set.contains(&Selection { node: face.node, scope });
        has_node(set, face.node) && (has(Scope::Whole) || self.scopes(face).any(has))
    }

    pub fn has_selection(&self, instance: u32, set: &Selections) -> bool {
        has_node(set, self.instance(instance).node)
    }

    pub fn instance_of(&self, node: u32) -> Option<u32> {
        let found = self.instances().binary_search_by_key(&node, |instance| instance.node);
        found.ok().map(|at| at as u32)
    }

    /// The corners in the world of each selected triangle, line and point, as `Kind::primitive` gives them.
    pub fn selected(&self, set: &Selections) -> impl Iterator<Item = [Vec3; 3]> {
        let mut nodes: Vec<u32> = set.iter().map(|selection| selection.node).collect();
        nodes.dedup();
        nodes.into_iter().filter_map(|node| self.instance_of(node)).flat_map(move |instance| {
            let (mesh, placement) = (self.mesh(instance), self.placement(instance));
            let all = Kind::DISTINCT
                .into_iter()
                .flat_map(move |kind| (0..kind.count(mesh) as u32).map(move |index| (kind, index)));
            all.filter(move |&(kind, index)| {
                self.is_selected(self.face(instance, kind, index), set)
            })
            .map(move |(kind, index)| {
                kind.primitive(mesh, index).0.map(|at| placement.point(mesh.offset(at)))
            })
        })
    }

    /// The bounds of the instances that are not wholly hidden.
    pub fn shown_bounds(&self) -> Bounds {
        let shown = self
            .instances()
            .iter()
            .filter(|it| !Selection::whole(it.node).is_in(&self.state.hidden));
        let bounds = shown.map(|it| it.bounds(&self.world)).fold(Bounds::EMPTY, Bounds::union);
        Some(bounds.intersection(self.bulk)).filter(|it| !it.is_empty()).unwrap_or(self.bulk)
    }

    #[inline]
    pub fn is_shown(&self, face: Face) -> bool {
        !self.is_selected(face, &self.state.hidden)
    }

    #[inline]
    pub fn is_solid(&self, face: Face) -> bool {
        self.world.is_solid(face)
            && self.is_shown(face)
            && !(self.state.passes_doors && self.fading_door_of(face).is_some())
    }

    /// Whether all of this node is a door that lets the walker through. Its handles may have thousands of triangles.
    pub(super) fn is_passed_whole(&self, node: u32) -> bool {
        self.state.passes_doors
            && self.doors().members.get(&node).is_some_and(|members| members[0].0.is_none())
    }

    /// See `pieces`.
    pub(super) fn pieces_of(&self, mesh: usize) -> &[u32] {
        built_once(&self.layout.usage[mesh].pieces, || pieces(&self.world.meshes[mesh])).as_slice()
    }

    /// Whether nothing of this node is hidden.
    #[inline]
    pub fn is_whole(&self, node: u32) -> bool {
        !has_node(&self.state.hidden, node)
    }
}

/// Labels connected components by union-find. Each vertex gets the first vertex that a primitive or a shared position
/// joins it to.
fn pieces(mesh: &Mesh) -> Vec<u32> {
    let mut first_at = FxHashMap::default();
    let mut leaders: Vec<u32> = (0..mesh.positions.len() as u32)
        .map(|vertex| {
            let position: [u64; 3] = mesh.offset(vertex).map(|at| (at + 0.0).to_bits()).into();
            *first_at.entry(position).or_insert(vertex)
        })
        .collect();
    drop(first_at);
    let triangles = mesh.triangles.corners.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]);
    for ends in triangles.chain(mesh.lines.corners.iter().copied()) {
        let [a, b] = ends.map(|end| leader(&mut leaders, end));
        leaders[a.max(b) as usize] = a.min(b);
    }
    // A leader comes before those that follow it, so one pass flattens every chain.
    for vertex in 0..leaders.len() {
        leaders[vertex] = leaders[leaders[vertex] as usize];
    }
    leaders
}

/// Finds the root of a set, with path halving (Tarjan and van Leeuwen, 1984).
fn leader(leaders: &mut [u32], mut vertex: u32) -> u32 {
    while leaders[vertex as usize] != vertex {
        leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
        vertex = leaders[vertex as usize];
    }
    vertex
}
