//! Goes through a world's nodes, and makes an entry for each thing that people would point at.

use super::entry::{Entry, OBJECT, POLYGONS, Run, SHAPE};
use crate::base::diagnostic::Place;
use crate::base::geometry::Bounds;
use crate::files::source::builtin;
use crate::scene::{Kind, Scope, Selection};
use crate::world::{Mesh, Node, PartKind, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The entries come depth first, and so in the order of their nodes.
pub fn entries(world: &World) -> Vec<Entry> {
    let has_own = |node: &Node| node.content().mesh.is_some() || node.placing.element.is_some();
    // For each node, how many of its children have a mesh or an element somewhere in them.
    let mut substantial_parts = vec![0u32; world.nodes.len()];
    for (index, node) in world.nodes.iter().enumerate().rev() {
        let is_substantial = has_own(node) || substantial_parts[index] > 0;
        node.parent
            .inspect(|&parent| substantial_parts[parent as usize] += u32::from(is_substantial));
    }
    // For each node, the entry that holds what is inside it.
    let (mut entries, mut holders) = (Vec::<Entry>::new(), Vec::<Option<u32>>::new());
    // Whether each node stands for a whole file. Exporters put all that they write inside one node, or several.
    let mut are_files = Vec::<bool>::new();
    for (index, node, transform) in world.placed_nodes() {
        let (placing, mesh) = (&node.placing, world.mesh_of(node));
        let outer = node.parent.and_then(|parent| holders[parent as usize]);
        let is_wrapping = |parent: u32| {
            let is_alone = world.node(parent).content().mesh.is_none()
                && substantial_parts[parent as usize] == 1;
            are_files[parent as usize]
                && is_alone
                && substantial_parts[index as usize] > 0
                && placing.line == 0
                && placing.element.is_none()
        };
        let is_a_file = node.parent.is_none_or(|it| {
            world.node(it).content().file != node.content().file || is_wrapping(it)
        });
        // An object of the kit is a file, but its shapes are no concern of the user's.
        let is_a_file = is_a_file && !builtin::is_in_kit(&node.content().file);
        are_files.push(is_a_file);
        let is_opened = is_a_file && placing.line == 0;
        let whole = |parent| Entry {
            selection: Selection::whole(index),
            parent,
            end: 0,
            id: None,
            class: OBJECT.into(),
            name: None,
            place: match node.parent.filter(|_| placing.line > 0) {
                Some(parent) => world.place(parent, placing.line),
                None => Place::file(&node.content().file),
            },
            bounds: Bounds::EMPTY,
            storey: None,
            room: None,
            properties: None,
            runs: SmallVec::new(),
            transform,
        };
        let mut pieces = mesh.filter(|_| is_a_file).map(pieces).unwrap_or_default();
        let name = placing.name.clone().filter(|name| !name.is_empty());
        // An exporter's nameless node that only holds others is no element.
        let is_wrapper =
            mesh.is_none() && name.is_none() && placing.line == 0 && placing.element.is_none();
        let mut holder = outer;
        if (has_own(node) || substantial_parts[index as usize] > 0) && !is_opened && !is_wrapper {
            let mut entry = Entry { name, ..whole(outer) };
            if let Some(element) = &placing.element {
                entry.id = Some(element.global_id.clone()).filter(|id| !id.is_empty());
                entry.class = element.class.clone();
            }
            if !is_a_file || matches!(pieces[..], [Piece { scope: Scope::Whole, .. }]) {
                pieces.clear();
                let runs = mesh
                    .into_iter()
                    .flat_map(|mesh| Kind::DISTINCT.map(|it| (it, 0..it.count(mesh) as u32)));
                entry.runs = runs.filter(|(_, run)| !run.is_empty()).collect();
            }
            holder = if entry.is_storey() { outer } else { Some(entries.len() as u32) };
            entries.push(entry);
        }
        holders.push(holder);
        entries.extend(pieces.into_iter().map(|Piece { scope, name, line, runs }| {
            Entry {
                selection: Selection { node: index, scope },
                class: match scope {
                    Scope::Shape(_) => SHAPE,
                    Scope::Written => POLYGONS,
                    _ => OBJECT,
                }
                .into(),
                name,
                place: world.place(index, line),
                runs,
                ..whole(holder)
            }
        }));
    }
    entries.par_iter_mut().for_each(|it| it.bounds = Bounds::around(it.corners(world).flatten()));
    for index in (0..entries.len()).rev() {
        let (outer, [entry, ..]) = entries.split_at_mut(index) else { continue };
        entry.end = entry.end.max(index as u32 + 1);
        if let Some(parent) = entry.parent.map(|parent| &mut outer[parent as usize]) {
            (parent.end, parent.bounds) =
                (parent.end.max(entry.end), parent.bounds.union(entry.bounds));
        }
    }
    entries
}

/// A shape, a group, or all the typed polygons of a file's own mesh.
struct Piece {
    scope: Scope,
    name: Option<Arc<str>>,
    line: u32,
    runs: SmallVec<[Run; 1]>,
}

fn pieces(mesh: &Mesh) -> Vec<Piece> {
    let (mut pieces, mut known) = (Vec::<Piece>::new(), FxHashMap::default());
    for kind in Kind::DISTINCT {
        let mut last = None;
        for index in 0..kind.count(mesh) as u32 {
            let tag = kind.primitive(mesh, index).1;
            let at = match last {
                Some((part, at)) if part == tag.part => at,
                _ => {
                    let part = mesh.part(tag);
                    let (scope, line) = match (part.kind, part.kind.closed_shape()) {
                        (_, Some(shape)) => (Scope::Shape(shape.number), shape.line),
                        (PartKind::Written, _) => (Scope::Written, tag.line),
                        (PartKind::Group(group), _) if !mesh.triangles.is_empty() => {
                            (Scope::Group(group), tag.line)
                        }
                        _ => (Scope::Whole, 0),
                    };
                    *known.entry(scope).or_insert_with(|| {
                        pieces.push(Piece {
                            scope,
                            name: part.name.clone(),
                            line,
                            runs: SmallVec::new(),
                        });
                        pieces.len() - 1
                    })
                }
            };
            last = Some((tag.part, at));
            match pieces[at].runs.last_mut() {
                Some((own, run)) if *own == kind && run.end == index => run.end += 1,
                _ => pieces[at].runs.push((kind, index..index + 1)),
            }
        }
    }
    pieces.sort_by_key(|piece| piece.line);
    if let [only @ Piece { name: None, scope: Scope::Group(_), .. }] = &mut pieces[..] {
        only.scope = Scope::Whole;
    }
    pieces
}
