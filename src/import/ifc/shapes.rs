//! What the shape representations of an IFC file hold. Items that cannot be built are taken out of
//! them, since a guess at a broken one could stand anywhere.

use super::edits::{Edits, references};
use super::faults::{Fault, Search};
use super::records::Records;
use ifc_lite_core::{DecodedEntity, EntityDecoder, IfcType, MAX_MAPPED_ITEM_DEPTH};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The types of representation that ifc-lite makes triangles of, in its spelling.
const MESHED_TYPES: [&str; 10] = [
    "AdvancedBrep",
    "AdvancedSweptSolid",
    "Brep",
    "CSG",
    "Clipping",
    "MappedRepresentation",
    "SolidModel",
    "SurfaceModel",
    "SweptSolid",
    "Tessellation",
];
/// Items that may stand beside the solids of a body, and have no surface themselves.
const WITHOUT_SURFACE: [IfcType; 11] = [
    IfcType::IfcAnnotationFillArea,
    IfcType::IfcCurve,
    IfcType::IfcEdge,
    IfcType::IfcLightSource,
    IfcType::IfcLoop,
    IfcType::IfcPath,
    IfcType::IfcPlacement,
    IfcType::IfcPoint,
    IfcType::IfcStyledItem,
    IfcType::IfcTextLiteral,
    IfcType::IfcVertex,
];

#[derive(Default)]
pub struct Contents {
    /// The representation's own items that are kept.
    pub items: Vec<u32>,
    /// The solids and surfaces that those come to, through any mapped items.
    pub solids: Vec<u32>,
    /// Why something was taken out.
    pub fault: Option<Fault>,
}

pub struct Shapes<'a> {
    records: &'a Records,
    pub decoder: EntityDecoder<'a>,
    pub search: Search<'a>,
    pub edits: Edits,
    known: FxHashMap<u32, Rc<Contents>>,
    depth: u32,
}

pub fn representation(context: u32, items: &[u32]) -> String {
    format!("IFCSHAPEREPRESENTATION(#{context},'Body','SolidModel',{})", references(items))
}

impl<'a> Shapes<'a> {
    pub fn new(records: &'a Records) -> Self {
        let (decoder, search, edits) = (records.decoder(), Search::new(records), records.edits());
        Self { records, decoder, search, edits, known: FxHashMap::default(), depth: 0 }
    }

    /// Returns the edits, and the records that need lowering.
    pub fn finish(self) -> (Edits, Vec<u32>) {
        (self.edits, self.search.to_lower)
    }

    pub fn read(&mut self, id: u32) -> Result<DecodedEntity, Fault> {
        match self.records.start(id) {
            None => Err(Fault::Missing(id)),
            Some(_) if self.records.ambiguous.contains(&id) => Err(Fault::Ambiguous(id)),
            Some(_) => self.decoder.decode_by_id(id).map_err(|_| Fault::Unreadable(id)),
        }
    }

    pub fn contents(&mut self, id: u32) -> Rc<Contents> {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let faulty = |fault| Contents { fault: Some(fault), ..Contents::default() };
        self.known.insert(id, Rc::new(faulty(Fault::Loop(id))));
        self.depth += 1;
        let contents = Rc::new(self.sift(id).unwrap_or_else(faulty));
        self.depth -= 1;
        self.known.insert(id, contents.clone());
        contents
    }

    fn sift(&mut self, id: u32) -> Result<Contents, Fault> {
        if self.depth > MAX_MAPPED_ITEM_DEPTH {
            return Err(Fault::Loop(id));
        }
        let shape = self.read(id)?;
        let (written, mut contents) = (shape.get_refs(3).unwrap_or_default(), Contents::default());
        for &item in &written {
            let members = match self.records.class(item) {
                Some(class) if class.is_subtype_of(IfcType::IfcGeometricSet) => {
                    self.records.references(item).collect()
                }
                _ => vec![item],
            };
            for member in members {
                let fault = self.add_item(member, &mut contents).err();
                contents.fault = contents.fault.take().or(fault);
            }
        }
        contents.solids.sort_unstable();
        contents.solids.dedup();
        let is_meshed = shape.get_string(2).is_some_and(|kind| MESHED_TYPES.contains(&kind));
        if contents.items != written || !is_meshed {
            let context = shape.get_ref(0).unwrap_or(id);
            self.edits.replace(id, representation(context, &contents.items));
        }
        Ok(contents)
    }

    fn add_item(&mut self, item: u32, contents: &mut Contents) -> Result<(), Fault> {
        let class = self.records.class(item).ok_or(Fault::Missing(item))?;
        if WITHOUT_SURFACE.iter().any(|other| class.is_subtype_of(other.clone())) {
            return Ok(());
        } else if class != IfcType::IfcMappedItem {
            self.search.fault_under(item).map_or(Ok(()), Err)?;
            contents.items.push(item);
            contents.solids.push(item);
            return Ok(());
        }
        let mapped = self.read(item)?;
        let map = self.read(mapped.get_ref(0).ok_or(Fault::Unreadable(item))?)?;
        for transform in [mapped.get_ref(1), map.get_ref(0)].into_iter().flatten() {
            self.search.fault_under(transform).map_or(Ok(()), Err)?;
        }
        let inner = self.contents(map.get_ref(1).ok_or(Fault::Unreadable(map.id))?);
        contents.items.extend((!inner.solids.is_empty()).then_some(item));
        contents.solids.extend(&inner.solids);
        inner.fault.clone().map_or(Ok(()), Err)
    }
}
