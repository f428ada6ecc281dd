//! Hides things, by hand or by name, and brings them back.

use super::Scene;
use super::state::{Hiding, Scope, Selection};
use crate::world::Node;
use wildmatch::WildMatchPattern;

impl Scene {
    pub fn hide(&mut self, selection: Selection) {
        self.add_hiding(vec![selection], true);
    }

    /// Hides all with this name or class, in any letter case. Returns whether there was any.
    pub fn hide_matching(&mut self, pattern: &str) -> bool {
        // Only `*` is special: names are full of other punctuation.
        let pattern = WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern);
        let is_named = |name: Option<&str>| name.is_some_and(|name| pattern.matches(name));
        let matches = |node: &Node| {
            let elements = node.placing.element.iter();
            let mut classes = elements.flat_map(|element| [&element.class, element.plain_class()]);
            is_named(node.placing.name.as_deref()) || classes.any(|class| pattern.matches(class))
        };
        let (mut matched, mut selections): (Vec<bool>, _) = (Vec::new(), Vec::new());
        for (inner, node) in self.world.nodes.iter().zip(0..) {
            let is_in_match = inner.parent.is_some_and(|parent| matched[parent as usize]);
            matched.push(is_in_match || matches(inner));
            let Some(mesh) = self.world.mesh_of(inner) else { continue };
            if matched[node as usize] {
                selections.push(Selection { node, scope: Scope::Whole });
                continue;
            }
            let named = mesh.parts.iter().filter(|part| is_named(part.name.as_deref()));
            selections
                .extend(named.map(|part| Selection { node, scope: Scope::of_group(part.kind) }));
        }
        let found = !selections.is_empty();
        self.add_hiding(selections, false);
        found
    }

    fn add_hiding(&mut self, mut selections: Vec<Selection>, by_hand: bool) {
        selections.retain(|&selection| self.state.hidden.insert(selection));
        if !selections.is_empty() {
            self.state.hidings.push(Hiding { selections, by_hand });
        }
    }

    /// Brings back the last thing hidden, if there is one.
    pub fn unhide(&mut self) {
        for selection in self.state.hidings.pop().into_iter().flat_map(|last| last.selections) {
            self.state.hidden.remove(&selection);
        }
    }

    pub fn has_hidden_by_hand(&self) -> bool {
        self.state.hidings.last().is_some_and(|last| last.by_hand)
    }
}
