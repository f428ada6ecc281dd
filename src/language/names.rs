//! The symbol table: the names that stand for numbers and texts, in nested lexical scopes.

use crate::base::geometry::rounded;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::Arc;

/// How many of the innermost names a message or the inspector shows.
const MOST_SHOWN: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Text(Text),
}

/// Some words, or the name of a file, an object or a material.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    pub words: Arc<[u8]>,
    /// The whole path of the file that it names, once it has been passed to another file.
    pub path: Option<Arc<[u8]>>,
}

/// A value in a form that can be hashed.
pub type ValueKey = (u64, Option<Text>);

impl Value {
    pub fn key(&self) -> ValueKey {
        match self {
            Self::Number(number) => (number.to_bits(), None),
            Self::Text(text) => (0, Some(text.clone())),
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{}", rounded(*number, 6)),
            Self::Text(text) => write!(out, "\"{}\"", String::from_utf8_lossy(&text.words)),
        }
    }
}

#[derive(Clone, Default)]
pub struct Names {
    /// Each name's values from the outermost scope in, with the depth of that scope.
    values: FxHashMap<Vec<u8>, Vec<(usize, Value)>>,
    /// What each object or `REPEAT` that is open has defined.
    scopes: Vec<Vec<Vec<u8>>>,
    /// Whether the file has given any name. If not, a stray word is more likely a mistyped number.
    pub are_in_use: bool,
    /// Set when a length is read with a unit, such as `80cm`.
    pub has_read_a_unit: std::cell::Cell<bool>,
    shown: OnceCell<Option<Arc<str>>>,
}

impl Names {
    pub fn value(&self, name: &[u8]) -> Option<&Value> {
        self.values.get(name)?.last().map(|(_, value)| value)
    }

    pub fn get(&self, name: &[u8]) -> Option<f64> {
        self.value(name)?.number()
    }

    pub fn text(&self, name: &[u8]) -> Option<&Text> {
        if let Value::Text(text) = self.value(name)? { Some(text) } else { None }
    }

    pub fn set(&mut self, name: &[u8], value: Value) {
        let depth = self.scopes.len();
        self.are_in_use = true;
        self.shown.take();
        match self.values.get_mut(name).and_then(|values| values.last_mut()) {
            Some(given) if given.0 == depth => given.1 = value,
            _ => {
                self.values.entry(name.into()).or_default().push((depth, value));
                self.scopes.last_mut().into_iter().for_each(|scope| scope.push(name.into()));
            }
        }
    }

    pub fn enter(&mut self) {
        self.scopes.push(Vec::new());
    }

    pub fn leave(&mut self) {
        self.shown.take();
        for name in self.scopes.pop().into_iter().flatten() {
            if self
                .values
                .get_mut(&name)
                .is_some_and(|values| values.pop().is_some() && values.is_empty())
            {
                self.values.remove(&name);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn is_top_level(&self) -> bool {
        self.scopes.is_empty()
    }

    /// Every name that has a value, in alphabetical order.
    pub fn all(&self) -> Vec<&str> {
        let mut all: Vec<_> =
            self.values.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
        all.sort_unstable();
        all
    }

    /// Copies only these names, with the values that they have now.
    pub fn only<'a>(&self, names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut kept = Self { are_in_use: true, ..Self::default() };
        names.for_each(|name| {
            self.value(name).into_iter().for_each(|it| kept.set(name, it.clone()))
        });
        kept
    }

    /// Words the names of the open objects and `REPEAT`s, as in `i = 3, w = 1.2`.
    pub fn in_force(&self) -> Option<Arc<str>> {
        let show = || {
            let mut names: Vec<&[u8]> = Vec::new();
            for name in self.scopes.iter().flatten().rev().take(MOST_SHOWN) {
                names.extend((!names.contains(&name.as_slice())).then_some(name.as_slice()));
            }
            let pair = |name: &[u8]| {
                Some(format!("{} = {}", String::from_utf8_lossy(name), self.value(name)?))
            };
            let pairs: Vec<String> = names.into_iter().rev().filter_map(pair).collect();
            (!pairs.is_empty()).then(|| pairs.join(", ").into())
        };
        self.shown.get_or_init(show).clone()
    }
}
