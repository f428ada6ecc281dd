//! What a building model says about an element besides its shape. It is read apart from the world, when first wanted.

use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub symbol: String,
    /// What one of it is in SI units, such as 0.001 for a millimetre.
    pub in_si: f64,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    /// As the file has it.
    pub value: Value,
    pub unit: Option<Arc<Unit>>,
}

#[derive(Clone, Debug, Default)]
pub struct PropertySet {
    pub name: String,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// The element's own attributes, such as its name and a door's width, without its id.
    pub attributes: Vec<Property>,
    /// Its property sets and quantities.
    pub sets: Vec<Arc<PropertySet>>,
    /// Each is named after a material, and its value is the thickness if it is a layer.
    pub materials: Option<Arc<PropertySet>>,
    pub of_type: Option<Arc<Properties>>,
    /// The id of the room that the file puts it in.
    pub room: Option<String>,
}

impl Property {
    pub fn plain(name: &str, value: impl Into<Value>) -> Self {
        Self { name: name.into(), value: value.into(), unit: None }
    }

    /// The value as people write it, with its unit.
    pub fn in_words(&self) -> String {
        let unit = self.unit.as_ref().filter(|_| !self.value.is_null());
        words(&self.value) + &unit.map(|unit| format!(" {}", unit.symbol)).unwrap_or_default()
    }
}

/// Numbers keep seven digits, which drops the noise of an exporter's arithmetic.
fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(holds) => if *holds { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(real) => (format!("{real:.6e}").parse().unwrap_or(real) + 0.0).to_string(),
            None => number.to_string(),
        },
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let field = |(name, value)| format!("{name}: {}", words(value));
            fields.iter().map(field).collect::<Vec<_>>().join("; ")
        }
    }
}

impl Properties {
    pub fn attribute(&self, name: &str) -> Option<&Value> {
        self.attributes.iter().find(|it| it.name == name).map(|it| &it.value)
    }

    /// The sets of its type and then its own. Where both have a property, the later one holds.
    pub fn inherited_sets(&self) -> impl Iterator<Item = &Arc<PropertySet>> {
        self.of_type.iter().flat_map(|of_type| &of_type.sets).chain(&self.sets)
    }

    /// Its own, or else its type's.
    pub fn inherited_materials(&self) -> Option<&Arc<PropertySet>> {
        self.materials.as_ref().or_else(|| self.of_type.as_ref()?.materials.as_ref())
    }
}
