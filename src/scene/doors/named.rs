//! Finds the doors of a model by their class or their name.

use super::{Door, Doors};
use crate::base::geometry::{Bounds, level};
use crate::scene::Instance;
use crate::world::{Mesh, Node, World};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const WORDS: [&str; 14] = [
    "door",
    "doors",
    "tür",
    "tuer",
    "türe",
    "porte",
    "puerta",
    "porta",
    "deur",
    "dörr",
    "drzwi",
    "дверь",
    "门",
    "ドア",
];
/// The sizes that a door may have, in eye heights. The width is its diagonal in plan, and allows for two leaves.
const HEIGHTS: RangeInclusive<f64> = 1.0..=2.2;
const WIDTHS: RangeInclusive<f64> = 0.3..=1.8;

pub fn add(doors: &mut Doors, world: &World, instances: &[Instance]) {
    let mut named_parts: FxHashMap<u32, Vec<NamedParts>> = FxHashMap::default();
    let mut named_nodes = BTreeMap::<u32, Vec<u32>>::new();
    let has_door_size = |bounds: &Bounds| {
        let size = bounds.size() / world.environment.eye_height;
        HEIGHTS.contains(&size.y) && WIDTHS.contains(&level(size).magnitude())
    };
    for (instance, index) in instances.iter().zip(0..) {
        let mesh = &world.meshes[instance.mesh as usize];
        if !mesh.parts[0].kind.is_modelled() || world.node(instance.node).moves {
            continue;
        }
        // Every ancestor is tried, since `Doors` may hold a `Door`, and that a `Door handle`.
        for node in world.ancestors(instance.node).filter(|&node| is_door(world.node(node))) {
            named_nodes.entry(node).or_default().push(index);
        }
        for named in &*named_parts.entry(instance.mesh).or_insert_with(|| door_parts(mesh)) {
            let bounds = instance.at_rest.bounds(&named.bounds);
            if has_door_size(&bounds) {
                let door = doors.add(bounds, vec![index]);
                let parts = named.parts.iter().map(|&part| (Some(part), door));
                doors.members.entry(instance.node).or_default().extend(parts);
            }
        }
    }
    for (node, mut members) in named_nodes {
        let instance = |index: &u32| &instances[*index as usize];
        members.retain(|index| !doors.members.contains_key(&instance(index).node));
        let bounds = members.iter().map(|index| instance(index).bounds(world));
        let bounds = bounds.fold(Bounds::EMPTY, Bounds::union);
        // A hatch in a floor is an `IfcDoor` too, but one to stand on.
        let is_declared =
            world.node(node).placing.element.is_some() && bounds.size().y > HEIGHTS.start() / 2.0;
        if !members.is_empty() && (is_declared || has_door_size(&bounds)) {
            let door = doors.add(bounds, members.clone());
            let nodes = members.iter().map(|index| instance(index).node);
            doors.members.extend(nodes.map(|node| (node, vec![(None, door)])));
        }
    }
}

impl Doors {
    fn add(&mut self, bounds: Bounds, instances: Vec<u32>) -> u32 {
        self.all.push(Door { bounds, instances, leaf: None, aperture: Default::default() });
        self.all.len() as u32 - 1
    }
}

fn is_door(node: &Node) -> bool {
    match &node.placing.element {
        Some(element) => element.plain_class() == "IfcDoor",
        None => node.placing.line == 0 && node.placing.name.as_deref().is_some_and(names_a_door),
    }
}

/// Whether a name has a word for a door in it: `FrontDoor_02` does, and `outdoor table` does not.
fn names_a_door(name: &str) -> bool {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_small && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        after_small = letter.is_lowercase();
    }
    // German and Chinese join their words.
    let is_door = |word: &str| {
        WORDS.iter().any(|door| word == *door || !door.is_ascii() && word.ends_with(door))
    };
    spaced.split(|letter: char| !letter.is_alphabetic()).any(is_door)
}

struct NamedParts {
    parts: Vec<u32>,
    /// Bounds the parts, relative to the mesh's origin.
    bounds: Bounds,
}

/// Finds the parts that have a door's name, and groups those that share a name.
fn door_parts(mesh: &Mesh) -> Vec<NamedParts> {
    let (mut found, mut by_name) = (Vec::new(), FxHashMap::default());
    let mut slot_of = |(part, index): (&crate::world::Part, u32)| {
        let name = part.name.clone().filter(|name| names_a_door(name))?;
        let slot = *by_name.entry(name).or_insert(found.len());
        if slot == found.len() {
            found.push(NamedParts { parts: Vec::new(), bounds: Bounds::EMPTY });
        }
        found[slot].parts.push(index);
        Some(slot)
    };
    let slots: Vec<Option<usize>> = mesh.parts.iter().zip(0..).map(&mut slot_of).collect();
    for (corners, tag) in mesh.triangles.iter().take(if found.is_empty() { 0 } else { usize::MAX })
    {
        if let Some(slot) = slots[tag.part as usize] {
            found[slot].bounds = found[slot].bounds.union(mesh.extent_of(&corners).bounds());
        }
    }
    found
}
