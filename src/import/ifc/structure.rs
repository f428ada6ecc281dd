//! What an IFC file says besides shapes: the names of things, and what holds what.

use ifc_lite_core::{EntityDecoder, EntityScanner};
use rustc_hash::FxHashMap;

/// Bounds the way up from an element, which in a damaged file may be a loop.
const DEEPEST: usize = 12;
/// These hold everything, or nothing that is theirs, so they are no level of the tree.
const NOT_HOLDERS: [&str; 4] = ["IfcProject", "IfcSite", "IfcBuilding", "IfcSpace"];

/// The places of attributes, which are the same in IFC2x3, IFC4 and IFC4x3.
const GLOBAL_ID: usize = 0;
const NAME: usize = 2;
const LONG_NAME: usize = 7;

pub struct Product {
    pub class: String,
    pub global_id: String,
    pub name: Option<String>,
}

pub struct Structure<'a> {
    decoder: EntityDecoder<'a>,
    parents: FxHashMap<u32, u32>,
    /// The bytes of each entity that begins with a string, as everything with a GlobalId does.
    spans: FxHashMap<u32, (usize, usize)>,
    holds: FxHashMap<u32, bool>,
}

impl<'a> Structure<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        let (mut scanner, mut decoder) = (EntityScanner::new(bytes), EntityDecoder::new(bytes));
        let (mut parents, mut spans) = (FxHashMap::default(), FxHashMap::default());
        while let Some((id, class, start, end)) = scanner.next_entity() {
            let (parent, children) = match class {
                _ if class.eq_ignore_ascii_case("IfcRelAggregates") => (4, 5),
                _ if class.eq_ignore_ascii_case("IfcRelContainedInSpatialStructure") => (5, 4),
                _ => {
                    spans.extend(bytes[start..end].contains(&b'\'').then_some((id, (start, end))));
                    continue;
                }
            };
            if let Ok(relation) = decoder.decode_at(start, end)
                && let Some(parent) = relation.get_ref(parent)
            {
                parents.extend(
                    relation.get_refs(children).into_iter().flatten().map(|child| (child, parent)),
                );
            }
        }
        Self { decoder, parents, spans, holds: FxHashMap::default() }
    }

    pub fn product(&mut self, id: u32) -> Option<Product> {
        let &(start, end) = self.spans.get(&id)?;
        let entity = self.decoder.decode_at(start, end).ok()?;
        let text = |place| {
            entity.get_string(place).filter(|text| !text.trim().is_empty()).map(String::from)
        };
        let class = entity.ifc_type.name().to_string();
        let name = text(LONG_NAME).filter(|_| class == "IfcSpace").or_else(|| text(NAME));
        Some(Product { class, global_id: text(GLOBAL_ID).unwrap_or_default(), name })
    }

    /// The storey and the assemblies that an element is in, outermost first.
    pub fn holders(&mut self, id: u32) -> Vec<u32> {
        let parent = |id: &u32| self.parents.get(id).copied();
        let mut holders: Vec<u32> =
            std::iter::successors(parent(&id), parent).take(DEEPEST).collect();
        holders.retain(|&holder| self.is_holder(holder));
        holders.reverse();
        holders
    }

    fn is_holder(&mut self, id: u32) -> bool {
        if !self.holds.contains_key(&id) {
            let holds =
                self.product(id).is_some_and(|product| !NOT_HOLDERS.contains(&&*product.class));
            self.holds.insert(id, holds);
        }
        self.holds[&id]
    }
}
