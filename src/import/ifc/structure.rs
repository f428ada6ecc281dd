//! What an IFC file says besides shapes: the names of things, and what holds what.

use super::records::Records;
use crate::base::geometry::{Mat3, Vec3};
use crate::world::Swing;
use ifc_lite_core::{EntityDecoder, IfcType};
use ifc_lite_geometry::GeometryRouter;
use rustc_hash::FxHashMap;

/// Bounds the way up from an element, which in a damaged file may be a loop.
const DEEPEST: usize = 12;
/// These hold everything, or nothing that is theirs, so they are no level of the tree.
const NOT_HOLDERS: [&str; 4] = ["IfcProject", "IfcSite", "IfcBuilding", "IfcSpace"];

/// The places of attributes, which are the same in IFC2x3, IFC4 and IFC4x3.
const GLOBAL_ID: usize = 0;
const NAME: usize = 2;
const LONG_NAME: usize = 7;
const ELEVATION: usize = 9;
const OVERALL_WIDTH: usize = 9;
/// The places of the operation of a door or its type. They differ between the versions.
const OPERATION: std::ops::Range<usize> = 8..12;

pub struct Product {
    pub class: String,
    pub global_id: String,
    pub name: Option<String>,
    pub number: Option<String>,
}

pub struct Structure<'a> {
    decoder: EntityDecoder<'a>,
    parents: FxHashMap<u32, u32>,
    types: FxHashMap<u32, u32>,
    holds: FxHashMap<u32, bool>,
}

impl<'a> Structure<'a> {
    pub fn read(records: &'a Records) -> Self {
        let (mut decoder, mut parents) = (records.decoder(), FxHashMap::default());
        let mut types = FxHashMap::default();
        for (id, class) in &records.rooted {
            let (links, parent, children) = match class {
                IfcType::IfcRelAggregates => (&mut parents, 4, 5),
                IfcType::IfcRelContainedInSpatialStructure => (&mut parents, 5, 4),
                IfcType::IfcRelDefinesByType => (&mut types, 5, 4),
                _ => continue,
            };
            if let Ok(relation) = decoder.decode_by_id(*id)
                && let Some(parent) = relation.get_ref(parent)
            {
                links.extend(
                    relation.get_refs(children).into_iter().flatten().map(|child| (child, parent)),
                );
            }
        }
        Self { decoder, parents, types, holds: FxHashMap::default() }
    }

    pub fn product(&mut self, id: u32) -> Option<Product> {
        let entity = self.decoder.decode_by_id(id).ok()?;
        let text = |place| {
            entity.get_string(place).filter(|text| !text.trim().is_empty()).map(String::from)
        };
        let class = entity.ifc_type.name().to_string();
        // A room's `Name` is its number by custom, but some files have only a name there.
        let long_name = text(LONG_NAME).filter(|_| class == "IfcSpace");
        let is_number = |name: &String| match &long_name {
            Some(long_name) if long_name != name => true,
            _ => class == "IfcSpace" && name.contains(char::is_numeric) && !name.contains(' '),
        };
        let (number, name) = (text(NAME).filter(is_number), long_name.or_else(|| text(NAME)));
        Some(Product { class, global_id: text(GLOBAL_ID).unwrap_or_default(), name, number })
    }

    /// Whether an element of this class, or else its type, has the predefined type of a part of a roof.
    pub fn is_roofing(&mut self, id: u32, class: &str) -> bool {
        let is_layer = class.starts_with("IfcSlab") || class == "IfcCovering";
        let mut predefined =
            [Some(id), self.types.get(&id).copied()].into_iter().flatten().filter_map(|id| {
                let entity = self.decoder.decode_by_id(id).ok()?;
                let word =
                    entity.attributes.last()?.as_enum().filter(|&word| word != "NOTDEFINED")?;
                Some(matches!(word, "ROOF" | "ROOFING"))
            });
        is_layer && predefined.next() == Some(true)
    }

    /// How a door swings, if it or its type says. `to_node` turns the file's directions into its node's.
    pub fn swing(&mut self, id: u32, units: f64, to_node: Mat3) -> Option<Swing> {
        let door = self.decoder.decode_by_id(id).ok()?;
        let kind = self.types.get(&id).and_then(|&kind| self.decoder.decode_by_id(kind).ok());
        let hinges = [Some(&door), kind.as_ref()].into_iter().flatten().find_map(|entity| {
            OPERATION.into_iter().find_map(|place| match entity.get(place)?.as_enum()? {
                "SINGLE_SWING_LEFT" | "DOUBLE_SWING_LEFT" => Some([true, false]),
                "SINGLE_SWING_RIGHT" | "DOUBLE_SWING_RIGHT" => Some([false, true]),
                "DOUBLE_DOOR_SINGLE_SWING" | "DOUBLE_DOOR_DOUBLE_SWING" => Some([true; 2]),
                _ => None,
            })
        })?;
        let router = GeometryRouter::with_scale(units);
        let placed = router.resolve_scaled_placement(&door, &mut self.decoder).ok()?;
        let axis = |at: usize| to_node * Vec3::new(placed[at], placed[at + 1], placed[at + 2]);
        let width = door.get_float(OVERALL_WIDTH).map(|width| width * units);
        let (along, toward): ([f64; 3], [f64; 3]) = (axis(0).into(), axis(4).into());
        let is_finite = along.iter().chain(&toward).chain(&width).all(|it| it.is_finite());
        is_finite.then_some(Swing { along, toward, width, hinges })
    }

    /// The Z of each storey in metres, for a file whose lengths are in units of this many metres.
    pub fn elevations(
        &mut self,
        storeys: impl Iterator<Item = u32>,
        units: f64,
    ) -> FxHashMap<u32, f64> {
        let router = GeometryRouter::with_scale(units);
        let read = |id| {
            let storey = self.decoder.decode_by_id(id).ok()?;
            let placed = router.resolve_scaled_placement(&storey, &mut self.decoder).ok()?[14];
            Some((id, placed, storey.get_float(ELEVATION).unwrap_or(0.0) * units))
        };
        let all: Vec<_> = storeys.filter_map(read).collect();
        // An `Elevation` may count from sea level, so it serves only where placements tell nothing.
        let are_together = all.len() > 1 && all.iter().all(|storey| storey.1 == all[0].1);
        let z =
            |&(id, placed, stated): &_| (id, if are_together { placed + stated } else { placed });
        all.iter().map(z).filter(|(_, z): &(u32, f64)| z.is_finite()).collect()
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
