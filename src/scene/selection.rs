//! Finds the whole thing that a face is part of, which the inspector highlights and `hide` takes away.

use super::state::{Scope, Selection};
use super::{Scene, built_once};
use crate::world::{Face, Mesh, PartKind};
use rustc_hash::FxHashMap;

impl Scene {
    /// What the face is part of, narrowest first.
    pub(super) fn scopes(&self, face: Face) -> impl Iterator<Item = Scope> + use<> {
        let (narrow, wide) = match self.world.part(face).kind {
            PartKind::Written => (Scope::Polygon(face.tag.line, face.tag.part), None),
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
                let build = || pieces(&self.world.meshes[mesh]);
                let pieces = built_once(&self.layout.usage[mesh].pieces, build);
                (Scope::Piece(pieces[face.corner as usize]), None)
            }
        };
        std::iter::once(narrow).chain(wide)
    }

    pub fn select(&self, face: Face) -> Selection {
        let scope = self.scopes(face).next().expect("there is at least one");
        Selection { node: face.node, scope }
    }

    pub fn is_selected(&self, face: Face, selection: Selection) -> bool {
        face.node == selection.node && self.scopes(face).any(|scope| scope == selection.scope)
    }

    pub fn has_selection(&self, instance: u32, selection: Selection) -> bool {
        self.instance(instance).node == selection.node
    }

    #[inline]
    pub fn is_shown(&self, face: Face) -> bool {
        let is_hidden = |scope| self.state.hidden.contains(&Selection { node: face.node, scope });
        self.is_whole(face.node) || !is_hidden(Scope::Whole) && !self.scopes(face).any(is_hidden)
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

    /// Whether nothing of this node is hidden.
    #[inline]
    pub fn is_whole(&self, node: u32) -> bool {
        let first = Selection { node, scope: Scope::Whole };
        self.state.hidden.is_empty()
            || self.state.hidden.range(first..).next().is_none_or(|next| next.node != node)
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
