//! Follows an IFC file's relations, from each element to its property sets, type, materials and room.

use super::records::Records;
use super::values::{Reader, Source, references};
use crate::import::described::Described;
use crate::world::{Properties, PropertySet};
use ifc_lite_core::IfcType;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The places of attributes, which are the same in IFC2x3, IFC4 and IFC4x3.
const GLOBAL_ID: usize = 0;
const RELATED: usize = 4;
const RELATING: usize = 5;
const SETS_OF_A_TYPE: usize = 5;

/// From each record to those that define it, in the file's order.
type Links = FxHashMap<u32, Vec<u32>>;
type Sets = FxHashMap<u32, Arc<PropertySet>>;

pub fn read(records: &Records) -> Described {
    let source = Source::new(records);
    let reader = source.reader();
    let [mut sets, types, materials, containers] = [
        IfcType::IfcRelDefinesByProperties,
        IfcType::IfcRelDefinesByType,
        IfcType::IfcRelAssociatesMaterial,
        IfcType::IfcRelContainedInSpatialStructure,
    ]
    .map(|class| links(records, class, &reader));
    let type_ids = targets(&types);
    for entity in type_ids.iter().filter_map(|&id| reader.entity(id)) {
        sets.insert(entity.id, references(entity.get(SETS_OF_A_TYPE)));
    }
    let read_all = |links: &Links, read: fn(&mut Reader, u32) -> Option<PropertySet>| -> Sets {
        let read = |reader: &mut Reader, id| Some((id, Arc::new(read(reader, id)?)));
        targets(links).into_par_iter().map_init(|| source.reader(), read).flatten().collect()
    };
    let all_sets = read_all(&sets, |reader, id| reader.set(id));
    let all_materials = read_all(&materials, |reader, id| Some(reader.materials(id)));
    let linked = |links: &Links, id: u32| links.get(&id).cloned().unwrap_or_default().into_iter();
    let own = |reader: &mut Reader, id: u32| {
        let entity = reader.entity(id)?;
        let properties = Properties {
            attributes: reader.attributes(&entity, GLOBAL_ID + 1),
            sets: linked(&sets, id).filter_map(|set| all_sets.get(&set).cloned()).collect(),
            materials: linked(&materials, id).find_map(|it| all_materials.get(&it).cloned()),
            ..Properties::default()
        };
        Some((entity.get_string(GLOBAL_ID).unwrap_or_default().to_owned(), properties))
    };
    let read_type = |reader: &mut Reader, id| Some((id, Arc::new(own(reader, id)?.1)));
    let all_types: FxHashMap<_, _> =
        type_ids.into_par_iter().map_init(|| source.reader(), read_type).flatten().collect();
    let rooms: FxHashMap<u32, String> = (records.of_class(IfcType::IfcSpace))
        .filter_map(|id| Some((id, reader.entity(id)?.get_string(GLOBAL_ID)?.into())))
        .collect();
    let read_product = |reader: &mut Reader, (id, class): &(u32, IfcType)| {
        let (global_id, mut properties) = own(reader, *id)?;
        properties.of_type = linked(&types, *id).find_map(|it| all_types.get(&it).cloned());
        properties.room = linked(&containers, *id).find_map(|it| rooms.get(&it).cloned());
        Some((global_id, properties, is_physical(class)))
    };
    let products = records.rooted.par_iter().filter(|(_, class)| {
        class.is_subtype_of(IfcType::IfcProduct) || matches!(class, IfcType::Unknown(_))
    });
    let products: Vec<_> = products.map_init(|| source.reader(), read_product).flatten().collect();
    let mut described = Described::default();
    for (global_id, properties, is_physical) in products {
        described.physical.extend(is_physical.then(|| global_id.clone()));
        described.elements.entry(global_id).or_default().push(Arc::new(properties));
    }
    Described { losses: source.losses.load(std::sync::atomic::Ordering::Relaxed), ..described }
}

fn is_physical(class: &IfcType) -> bool {
    class.is_subtype_of(IfcType::IfcElement)
        && !class.is_subtype_of(IfcType::IfcFeatureElement)
        && *class != IfcType::IfcVirtualElement
}

fn links(records: &Records, class: IfcType, reader: &Reader) -> Links {
    let mut links = Links::default();
    for relation in records.of_class(class).filter_map(|id| reader.entity(id)) {
        let relating = references(relation.get(RELATING));
        for id in references(relation.get(RELATED)) {
            links.entry(id).or_default().extend(&relating);
        }
    }
    links
}

fn targets(links: &Links) -> Vec<u32> {
    links.values().flatten().copied().collect::<FxHashSet<_>>().into_iter().collect()
}
