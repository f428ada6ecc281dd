//! The elements of a world, with their properties. It is made only when something asks for it.

use super::entry::Entry;
use super::listing;
use super::whereabouts::{self, Storey};
use crate::base::diagnostic::{Diagnostic, Place, counted};
use crate::building::Building;
use crate::import;
use crate::scene::{Scope, Selection, Selections, Zone};
use crate::world::{Face, World};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub struct Catalog {
    pub building: Arc<Building>,
    pub entries: Vec<Entry>,
    pub storeys: Vec<Storey>,
    /// These name what the catalog lacks.
    pub messages: Vec<Diagnostic>,
    by_selection: FxHashMap<Selection, u32>,
}

impl Catalog {
    pub fn of(building: Arc<Building>) -> Self {
        let world = &building.scene().world;
        let mut entries = listing::entries(world);
        let messages = add_properties(&mut entries, world);
        let storeys = whereabouts::assign_storeys(&mut entries, &building);
        whereabouts::assign_rooms(&mut entries, &building);
        let by_selection = entries.iter().map(|entry| entry.selection).zip(0..).collect();
        Self { building, entries, storeys, messages, by_selection }
    }

    pub fn world(&self) -> &World {
        &self.building.scene().world
    }

    pub fn entry(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }

    pub fn storey_of(&self, entry: &Entry) -> Option<&str> {
        entry.storey.map(|storey| self.storeys[storey as usize].name.as_str())
    }

    /// The entry of the storey that its file puts it on.
    pub fn declared_storey(&self, entry: &Entry) -> Option<u32> {
        let node = self.world().storey_of(entry.selection.node)?;
        self.by_selection.get(&Selection::whole(node)).copied()
    }

    pub fn room_of(&self, entry: &Entry) -> Option<&Zone> {
        entry.room.map(|room| &self.building.places().zones[room as usize])
    }

    /// The innermost entry that a face belongs to.
    pub fn entry_at(&self, face: Face) -> Option<u32> {
        let scopes = std::iter::once(Scope::Whole).chain(self.building.scene().scopes(face));
        let known =
            scopes.filter_map(|scope| self.by_selection.get(&Selection { node: face.node, scope }));
        known.max().copied()
    }

    /// What is drawn of these entries, leaving out the entries inside them.
    pub fn selections(&self, entries: impl IntoIterator<Item = u32>) -> Selections {
        let drawn = entries.into_iter().map(|it| self.entry(it)).filter(|it| it.is_drawn());
        drawn.map(|entry| entry.selection).collect()
    }
}

/// Returns messages about what could not be read, and about elements that have no entry.
fn add_properties(entries: &mut [Entry], world: &World) -> Vec<Diagnostic> {
    let mut by_file = BTreeMap::<&Path, Vec<&mut Entry>>::new();
    for entry in entries.iter_mut().filter(|entry| entry.element(world).is_some()) {
        by_file.entry(&world.node(entry.selection.node).content().file).or_default().push(entry);
    }
    let mut messages = Vec::new();
    for (path, entries) in by_file {
        let mut say = |message: Diagnostic| messages.push(message.at(Place::file(path)));
        let described = match import::describe(path) {
            None => continue,
            Some(Ok(described)) => described,
            Some(Err(error)) => {
                say(Diagnostic::warning(
                    "no-properties",
                    format!("the properties were not read: {}", error.problem),
                ));
                continue;
            }
        };
        let mut uses = FxHashMap::<String, usize>::default();
        for entry in entries {
            let id = entry.id.clone().unwrap_or_default();
            let Some(namesakes) = described.elements.get(&id) else { continue };
            let used = uses.entry(id).or_default();
            entry.properties = Some(namesakes[*used % namesakes.len()].clone());
            *used += 1;
        }
        let shapeless =
            described.physical.iter().filter(|id| !uses.contains_key(*id)).count() as u64;
        if shapeless > 0 {
            let news = format!(
                "left out for having no shape that is drawn: {}",
                counted(shapeless, "element")
            );
            say(Diagnostic::note("no-shape", news));
        }
        if described.losses > 0 {
            let problem = format!(
                "some properties are lost, with {} missing or damaged",
                counted(described.losses, "record")
            );
            say(Diagnostic::warning("lost-properties", problem).advise("export the building again"));
        }
    }
    messages
}
