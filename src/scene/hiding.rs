//! Finds things by name, hides them, and brings them back.

use super::Scene;
use super::places::{Places, Zone};
use super::state::{Hiding, Scope, Selection, Selections, has_node};
use crate::world::Pattern;

/// The zones whose name, number or label matches.
pub fn zones_matching<'a>(
    places: &'a Places,
    text: &str,
) -> impl Iterator<Item = &'a Zone> + use<'a> {
    let pattern = Pattern::new(text);
    places.zones.iter().filter(move |zone| {
        !zone.shell.is_empty()
            && zone
                .number
                .iter()
                .chain([&zone.given_name, &zone.name, &zone.label()])
                .any(|it| pattern.matches(it))
    })
}

impl Scene {
    /// The nodes that stand in a room or bound it, apart from its ceiling.
    pub fn around_room(&self, room: &Zone, h: f64) -> impl Iterator<Item = Selection> {
        let near =
            self.instances().iter().filter(move |it| room.is_beside(&it.bounds(&self.world), h));
        near.map(|instance| Selection::whole(instance.node))
    }

    /// Each thing that has this id, or this name or class in any letter case, with all that is inside it.
    pub fn matching(&self, text: &str) -> Vec<Vec<Selection>> {
        let pattern = Pattern::new(text);
        let is_named = |name: Option<&str>| name.is_some_and(|name| pattern.matches(name));
        let (mut matched, mut things) = (Vec::<bool>::new(), Vec::<Vec<Selection>>::new());
        for (inner, node) in self.world.nodes.iter().zip(0..) {
            let is_inside = inner.parent.is_some_and(|parent| matched[parent as usize]);
            matched.push(is_inside || pattern.matches_placing(&inner.placing));
            match things.last_mut() {
                Some(outer) if is_inside => outer.push(Selection::whole(node)),
                _ if matched[node as usize] => things.push(vec![Selection::whole(node)]),
                _ => {
                    let parts = self.world.mesh_of(inner).into_iter().flat_map(|mesh| &mesh.parts);
                    let named = parts.filter(|part| is_named(part.name.as_deref()));
                    things.extend(
                        named.map(|part| {
                            vec![Selection { node, scope: Scope::of_group(part.kind) }]
                        }),
                    );
                }
            }
        }
        things
    }

    /// Hides what `matching` finds. Returns whether that has anything to draw.
    pub fn hide_matching(&mut self, pattern: &str) -> bool {
        let mut selections = self.matching(pattern).concat();
        selections.retain(|selection| self.instance_of(selection.node).is_some());
        let found = !selections.is_empty();
        self.add_hiding(selections, false);
        found
    }

    /// Hides all but these, which are whole nodes or groups, as `matching` gives them.
    pub fn hide_others(&mut self, kept: &Selections) {
        let mut others = Vec::new();
        for instance in self.instances() {
            let (node, mesh) = (instance.node, &self.world.meshes[instance.mesh as usize]);
            if !has_node(kept, node) {
                others.push(Selection::whole(node));
                continue;
            }
            let groups =
                mesh.parts.iter().map(|it| Selection { node, scope: Scope::of_group(it.kind) });
            others.extend(groups.filter(|group| group.scope != Scope::Whole && !group.is_in(kept)));
        }
        self.add_hiding(others, false);
    }

    /// Hides by hand.
    pub fn hide(&mut self, selections: impl IntoIterator<Item = Selection>) {
        self.add_hiding(selections.into_iter().collect(), true);
    }

    fn add_hiding(&mut self, mut selections: Vec<Selection>, by_hand: bool) {
        selections.retain(|&selection| self.state.hidden.insert(selection));
        if !selections.is_empty() {
            self.state.hidings.push(Hiding { selections, by_hand });
            self.state.hidden_version += 1;
        }
    }

    /// Brings back these, with all that is hidden of them, and any whole node that one of them is part of.
    pub fn show(&mut self, shown: &Selections) {
        let stays = |it: &Selection| {
            !it.is_in(shown) && (it.scope != Scope::Whole || !has_node(shown, it.node))
        };
        self.state.hidden.retain(stays);
        self.state.hidings.retain_mut(|hiding| {
            hiding.selections.retain(stays);
            !hiding.selections.is_empty()
        });
        self.state.hidden_version += 1;
    }

    pub fn show_all(&mut self) {
        (self.state.hidden, self.state.hidings) = Default::default();
        self.state.hidden_version += 1;
    }

    /// Brings back the last thing hidden, if there is one.
    pub fn unhide(&mut self) {
        if let Some(last) = self.state.hidings.pop() {
            last.selections.iter().for_each(|selection| _ = self.state.hidden.remove(selection));
            self.state.hidden_version += 1;
        }
    }

    pub fn has_hidden_by_hand(&self) -> bool {
        self.state.hidings.last().is_some_and(|last| last.by_hand)
    }
}
