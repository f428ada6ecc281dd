//! Turns the records of property sets, quantities and materials into named values with their units.

use super::records::Records;
use crate::world::{Property, PropertySet, Unit};
use ifc_lite_core::{
    AttributeValue, DecodedEntity, EntityDecoder, IfcType, ProjectUnits, ResolvedUnit,
    attribute_names_for_schema, declared_schema_bounded, resolve_unit_by_ref,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The attributes of `IfcRoot` come first in a set: GlobalId, OwnerHistory, Name and Description.
const ROOT_ATTRIBUTES: usize = 4;
/// Bounds properties within properties, and materials within sets of materials.
const DEEPEST: usize = 8;
const LENGTH: &str = "IfcLengthMeasure";
/// The schema gives an attribute its measure, and the file does not. These endings name the lengths.
const LENGTH_ENDINGS: [&str; 12] = [
    "Depth",
    "Diameter",
    "Elevation",
    "Flooring",
    "Height",
    "Length",
    "Offset",
    "OffsetX",
    "OffsetY",
    "Radius",
    "Thickness",
    "Width",
];
/// These end like lengths, but are ratios.
const RATIOS: [&str; 5] = [
    "PanelWidth",
    "FirstTransomOffset",
    "SecondTransomOffset",
    "FirstMullionOffset",
    "SecondMullionOffset",
];

/// What the threads that read one file share.
pub struct Source<'a> {
    records: &'a Records,
    schema: String,
    units: ProjectUnits,
    /// How many records were asked for, and were missing or damaged.
    pub losses: AtomicU64,
}

pub struct Reader<'a> {
    source: &'a Source<'a>,
    decoder: EntityDecoder<'a>,
    units: FxHashMap<String, Option<Arc<Unit>>>,
    /// The records under the property or material that is being read, so that a loop ends.
    seen: FxHashSet<u32>,
}

impl<'a> Source<'a> {
    pub fn new(records: &'a Records) -> Self {
        let project = records.of_class(IfcType::IfcProject).next();
        let units = project.map(|id| ProjectUnits::resolve(&mut records.decoder(), id));
        let schema = declared_schema_bounded(records.bytes()).unwrap_or_default();
        Self { records, schema, units: units.unwrap_or_default(), losses: AtomicU64::new(0) }
    }

    pub fn reader(&'a self) -> Reader<'a> {
        let (units, seen) = Default::default();
        Reader { source: self, decoder: self.records.decoder(), units, seen }
    }
}

/// The records that an attribute refers to, whether it is one or a list.
pub fn references(attribute: Option<&AttributeValue>) -> Vec<u32> {
    match attribute {
        Some(&AttributeValue::EntityRef(id)) => vec![id],
        Some(AttributeValue::List(items)) => {
            items.iter().flat_map(|it| references(Some(it))).collect()
        }
        Some(AttributeValue::Typed { value, .. }) => references(Some(value)),
        _ => Vec::new(),
    }
}

/// A reference to another record has no value.
fn value_of(attribute: &AttributeValue) -> Value {
    match attribute {
        AttributeValue::String(text) | AttributeValue::Binary(text) => text.as_str().into(),
        &AttributeValue::Integer(number) => number.into(),
        &AttributeValue::Float(number) => number.into(),
        AttributeValue::Enum(word) => match word.as_str() {
            "T" | "F" => (word == "T").into(),
            "U" => "UNKNOWN".into(),
            word => word.into(),
        },
        AttributeValue::List(items) => {
            let values: Vec<_> = items.iter().map(value_of).filter(|it| !it.is_null()).collect();
            if values.is_empty() { Value::Null } else { values.into() }
        }
        AttributeValue::Typed { value, .. } => value_of(value),
        _ => Value::Null,
    }
}

fn measure_of(attribute: &AttributeValue) -> Option<&str> {
    match attribute {
        AttributeValue::Typed { name, .. } => Some(name),
        AttributeValue::List(items) => measure_of(items.first()?),
        _ => None,
    }
}

fn shared(unit: ResolvedUnit) -> Arc<Unit> {
    Arc::new(Unit { symbol: unit.symbol, in_si: unit.si_scale })
}

impl Reader<'_> {
    pub fn entity(&self, id: u32) -> Option<DecodedEntity> {
        let records = self.source.records;
        let span =
            records.start(id).zip(records.text(id)).filter(|_| !records.ambiguous.contains(&id));
        let entity =
            span.and_then(|(at, text)| self.decoder.decode_at_uncached(at, at + text.len()).ok());
        self.source.losses.fetch_add(entity.is_none().into(), Ordering::Relaxed);
        entity
    }

    /// Each attribute with its name in the file's own version of the schema.
    fn named<'e>(
        &self,
        entity: &'e DecodedEntity,
    ) -> impl Iterator<Item = (&'static str, &'e AttributeValue)> + use<'e> {
        let class = &entity.ifc_type;
        let names = attribute_names_for_schema(&self.source.schema, class.as_str());
        names
            .unwrap_or_else(|| class.attribute_names())
            .iter()
            .copied()
            .zip(entity.attributes.iter())
    }

    fn field<'e>(&self, entity: &'e DecodedEntity, name: &str) -> Option<&'e AttributeValue> {
        self.named(entity).find(|field| field.0 == name).map(|field| field.1)
    }

    fn unit_of(&mut self, measure: &str) -> Option<Arc<Unit>> {
        if !self.units.contains_key(measure) {
            self.units
                .insert(measure.into(), self.source.units.unit_for_measure(measure).map(shared));
        }
        self.units[measure].clone()
    }

    /// The attributes that have a value, leaving out the first few.
    pub fn attributes(&mut self, entity: &DecodedEntity, skipped: usize) -> Vec<Property> {
        let fields =
            self.named(entity).skip(skipped).map(|(name, it)| Property::plain(name, value_of(it)));
        let with_unit = |property: Property| {
            let name = property.name.as_str();
            let is_length = property.value.is_number()
                && LENGTH_ENDINGS.iter().any(|ending| name.ends_with(ending))
                && !RATIOS.contains(&name);
            Property { unit: is_length.then(|| self.unit_of(LENGTH)).flatten(), ..property }
        };
        fields.filter(|property| !property.value.is_null()).map(with_unit).collect()
    }

    pub fn set(&mut self, id: u32) -> Option<PropertySet> {
        let entity = self.entity(id)?;
        let members = self.field(&entity, "HasProperties").or(self.field(&entity, "Quantities"));
        let read = |id| {
            self.seen.clear();
            self.property(id, 0)
        };
        let properties = match members {
            Some(_) => references(members).into_iter().filter_map(read).collect(),
            None => self.attributes(&entity, ROOT_ATTRIBUTES),
        };
        let name = entity.get_string(2).unwrap_or(entity.ifc_type.name()).into();
        Some(PropertySet { name, properties })
    }

    fn property(&mut self, id: u32, depth: usize) -> Option<Property> {
        use IfcType::*;
        let entity = (depth < DEEPEST && self.seen.insert(id)).then(|| self.entity(id))??;
        let class = &entity.ifc_type;
        let is_quantity = class.is_subtype_of(IfcPhysicalSimpleQuantity);
        let value = match class {
            _ if is_quantity => entity.get(3).map(value_of).unwrap_or_default(),
            IfcPropertySingleValue | IfcPropertyEnumeratedValue | IfcPropertyListValue => {
                entity.get(2).map(value_of).unwrap_or_default()
            }
            _ => self.compound(&entity, depth),
        };
        let measure = match class {
            IfcQuantityWeight => Some("IfcMassMeasure".into()),
            _ if is_quantity => Some(class.name().replace("Quantity", "") + "Measure"),
            IfcPropertyTableValue => None,
            _ => entity.attributes.iter().find_map(measure_of).map(String::from),
        };
        let unit = match references(self.field(&entity, "Unit")).first() {
            Some(&own) => resolve_unit_by_ref(&mut self.decoder, own).map(|it| shared(it.1)),
            None => measure.and_then(|measure| self.unit_of(&measure)),
        };
        Some(Property { name: entity.get_string(0).unwrap_or_default().into(), value, unit })
    }

    /// The value of a range, a table, a reference, or a property that holds others.
    fn compound(&mut self, entity: &DecodedEntity, depth: usize) -> Value {
        let mut fields = Map::new();
        for (name, attribute) in self.named(entity).skip(1) {
            let inner = references(Some(attribute));
            let (name, value) = match name {
                "HasProperties" | "HasQuantities" => {
                    let inner = inner.into_iter().filter_map(|id| self.property(id, depth + 1));
                    ("properties", inner.map(|it| (it.name, it.value)).collect())
                }
                "PropertyReference" => {
                    let target = inner.first().and_then(|&id| self.entity(id));
                    let told = target.map(|it| self.attributes(&it, 0)).unwrap_or_default();
                    (name, told.into_iter().map(|it| (it.name, it.value)).collect())
                }
                _ => (name, value_of(attribute)),
            };
            fields.extend((!value.is_null()).then(|| (name.into(), value)));
        }
        fields.into()
    }

    /// The set has the name of the layers or the constituents, if they have one.
    pub fn materials(&mut self, id: u32) -> PropertySet {
        self.seen.clear();
        let mut set = PropertySet::default();
        self.add_materials(id, 0, &mut set);
        set
    }

    fn add_materials(&mut self, id: u32, depth: usize, set: &mut PropertySet) {
        const PARTS: [&str; 6] = [
            "ForLayerSet",
            "ForProfileSet",
            "Materials",
            "MaterialLayers",
            "MaterialConstituents",
            "MaterialProfiles",
        ];
        let Some(entity) = self.entity(id) else { return };
        let text = |entity, name| self.field(entity, name)?.as_string().map(String::from);
        if let Some(parts) = PARTS.into_iter().find_map(|name| self.field(&entity, name)) {
            let name = text(&entity, "LayerSetName").or(text(&entity, "Name"));
            set.name = name.unwrap_or(std::mem::take(&mut set.name));
            if depth < DEEPEST && self.seen.insert(id) {
                references(Some(parts))
                    .into_iter()
                    .for_each(|id| self.add_materials(id, depth + 1, set));
            }
            return;
        }
        let material =
            references(self.field(&entity, "Material")).first().and_then(|&id| self.entity(id));
        let name = material.as_ref().and_then(|it| text(it, "Name")).or(text(&entity, "Name"));
        let thickness = self.field(&entity, "LayerThickness").map(value_of);
        let unit = thickness.as_ref().and_then(|_| self.unit_of(LENGTH));
        let name = name.unwrap_or_else(|| "(no material)".into());
        set.properties.push(Property { name, value: thickness.unwrap_or_default(), unit });
    }
}
