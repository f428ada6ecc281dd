//! All that is known of one entry, as headed lists for people to read.

use super::catalog::Catalog;
use super::entry::Entry;
use super::outline::class_in_words;
use crate::base::diagnostic::shown_path;
use crate::base::geometry::{array, rounded};
use crate::world::{Property, PropertySet, unit_name};
use std::collections::BTreeSet;

pub struct Facts {
    pub heading: String,
    /// Each has a name and a value.
    pub rows: Vec<[String; 2]>,
}

fn rows_of(properties: &[Property]) -> Vec<[String; 2]> {
    properties.iter().map(|it| [it.name.clone(), it.in_words()]).collect()
}

impl Facts {
    pub fn of(entry: &Entry, catalog: &Catalog) -> Vec<Self> {
        let (label, mut all) = (entry.label(), Vec::new());
        let mut own =
            entry.properties.iter().flat_map(|it| rows_of(&it.attributes)).collect::<Vec<_>>();
        own.retain(|[name, value]| !value.is_empty() && (name != "Name" || *value != label));
        // What can be measured is what people look for first.
        own.sort_by_key(|[name, _]| !name.starts_with("Overall"));
        own.extend(whereabouts(entry, catalog));
        let heading = if entry.class.starts_with("Ifc") {
            entry.class.clone()
        } else {
            class_in_words(&entry.class)
        };
        all.push(Self { heading, rows: own });
        let Some(known) = &entry.properties else {
            all.push(Self { heading: "Materials".into(), rows: materials(entry, catalog) });
            all.retain(|it| !it.rows.is_empty());
            return all;
        };
        all.extend(known.inherited_materials().map(|set| {
            let heading = if set.name.is_empty() {
                "Materials".into()
            } else {
                format!("Materials: {}", set.name)
            };
            Self { heading, rows: rows_of(&set.properties) }
        }));
        let sets = |sets: &[std::sync::Arc<PropertySet>], ending: &str| {
            let mut sets: Vec<_> = sets
                .iter()
                .map(|it| Self { heading: it.name.clone() + ending, rows: rows_of(&it.properties) })
                .collect();
            // The standard's own sets come before an exporter's.
            sets.sort_by_key(|it| {
                !["Pset_", "Qto_", "BaseQuantities"]
                    .iter()
                    .any(|start| it.heading.starts_with(start))
            });
            sets
        };
        all.extend(sets(&known.sets, ""));
        if let Some(of_type) = &known.of_type {
            all.push(Self { heading: "Type".into(), rows: rows_of(&of_type.attributes) });
            all.extend(sets(&of_type.sets, " (type)"));
        }
        all
    }
}

fn whereabouts(entry: &Entry, catalog: &Catalog) -> impl Iterator<Item = [String; 2]> {
    let size = (!entry.bounds.is_empty()).then(|| {
        let sides = array(entry.bounds.size()).map(|side| rounded(side, 3).to_string());
        format!("{} {}", sides.join(" × "), unit_name(catalog.building.eye_height()))
    });
    let file = entry.place.file.file_name().map(|name| shown_path(name.as_ref()));
    let values = catalog.world().values_at(entry.selection.node, None);
    let rows = [
        ("Size in x, y, z", size),
        ("Storey", catalog.storey_of(entry).filter(|_| !entry.is_storey()).map(String::from)),
        ("Room", catalog.room_of(entry).map(|zone| zone.label())),
        ("Id", entry.id.clone()),
        ("File", file),
        ("Line", entry.place.line.map(|line| line.to_string())),
        ("Values", values),
    ];
    rows.into_iter().filter_map(|(name, value)| Some([name.into(), value?]))
}

/// The named materials and the textures that it is drawn with.
fn materials(entry: &Entry, catalog: &Catalog) -> Vec<[String; 2]> {
    let (world, node) = (catalog.world(), catalog.world().node(entry.selection.node));
    let Some(mesh) = world.mesh_of(node) else { return Vec::new() };
    let tags =
        entry.runs.iter().flat_map(|(kind, run)| run.clone().map(|at| kind.primitive(mesh, at).1));
    let mut used = BTreeSet::new();
    used.extend(tags.map(|tag| node.material(mesh.part(tag).material)));
    let rows = used.into_iter().map(|it| &world.materials[it as usize]).filter_map(|material| {
        let texture =
            material.look.texture.and_then(|it| world.images[it.image as usize].name.as_deref());
        Some([
            material.name.as_deref().or(texture.map(|_| "texture"))?.into(),
            texture.unwrap_or_default().into(),
        ])
    });
    rows.collect::<BTreeSet<_>>().into_iter().collect()
}
