//! The names that a text world defines, kept for an editor.

use crate::base::diagnostic::Place;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// A name that is given again and again keeps this many of its values.
pub const MOST_VALUES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Value,
    Object,
    Material,
    Room,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: String,
    pub place: Place,
    /// The different values that its line gave it, in order.
    pub values: Vec<String>,
}

#[derive(Default)]
pub struct Symbols(BTreeMap<(Arc<Path>, Option<u32>, SymbolKind, String), Symbol>);

impl Symbols {
    pub fn note(&mut self, kind: SymbolKind, name: &str, place: Place, value: Option<String>) {
        let key = (place.file.clone(), place.line, kind, name.into());
        let new = Symbol { kind, name: name.into(), place, values: Vec::new() };
        let values = &mut self.0.entry(key).or_insert(new).values;
        values.extend(value.filter(|it| values.len() < MOST_VALUES && !values.contains(it)));
    }

    /// By file, and then by line.
    pub fn into_list(self) -> Vec<Symbol> {
        self.0.into_values().collect()
    }
}
