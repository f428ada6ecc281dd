//! Matches things by their names, classes and ids.

use super::Placing;
use wildmatch::WildMatchPattern;

/// A name or a class in any letter case, or else an id. Only `*` is special: names are full of other punctuation.
pub struct Pattern {
    text: String,
    wild: WildMatchPattern<'*', '\0'>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), wild: WildMatchPattern::new_case_insensitive(text) }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.wild.matches(name)
    }

    pub fn matches_placing(&self, placing: &Placing) -> bool {
        placing.name.as_deref().is_some_and(|name| self.matches(name))
            || placing.element.as_ref().is_some_and(|element| {
                element.global_id == self.text || element.classes().any(|it| self.matches(it))
            })
    }
}
