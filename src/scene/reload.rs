//! Finds what was hidden again, in a world that has been edited and read anew.
//!
//! Lines and numbers shift with every edit, so a thing is known first by where it is, and then by
//! its name or its rank among others that are as many as before.

use super::state::{Scope, Selection};
use super::{Kind, Scene};
use crate::base::geometry::Bounds;
use crate::world::World;
use cgmath::InnerSpace;
use std::collections::{BTreeMap, HashMap};
use std::mem::discriminant;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

/// Two boxes are the same if they differ by less than this share of their size.
const SAME_PLACE: f64 = 1e-5;

struct Outline {
    scope: Scope,
    /// The bounds are in the mesh's own coordinates.
    bounds: Bounds,
    name: Option<Arc<str>>,
}

/// The selections that each mesh of a scene offers, worked out when first needed.
struct Outlines<'a> {
    scene: &'a Scene,
    meshes: HashMap<u32, Rc<[Outline]>>,
}

impl Outlines<'_> {
    fn of(&mut self, instance: u32) -> Rc<[Outline]> {
        let (scene, mesh) = (self.scene, self.scene.mesh(instance));
        let outlines = self.meshes.entry(scene.instance(instance).mesh).or_insert_with(|| {
            let mut found = BTreeMap::new();
            for triangle in 0..mesh.triangles.len() as u32 {
                let face = scene.face(instance, Kind::Triangles, triangle);
                let around = Bounds::around(mesh.triangle(triangle)).moved(mesh.origin);
                for scope in scene.scopes(face) {
                    let name = &mesh.part(face.tag).name;
                    let fresh = || Outline { scope, bounds: around, name: name.clone() };
                    let outline = found.entry(scope).or_insert_with(fresh);
                    outline.bounds = outline.bounds.union(around);
                }
            }
            found.into_values().collect()
        });
        outlines.clone()
    }
}

impl Scene {
    /// Takes on the time of an earlier version of the world, and hides what was hidden there by hand, one thing at a time.
    pub fn carry_on_from(&mut self, earlier: &Scene) {
        let [mut before, mut after] =
            [earlier, &*self].map(|scene| Outlines { scene, meshes: HashMap::new() });
        let by_hand =
            earlier.state.hidings.iter().filter(|it| it.by_hand && it.selections.len() == 1);
        let found =
            by_hand.filter_map(|old| counterpart(old.selections[0], &mut before, &mut after));
        found.collect::<Vec<_>>().into_iter().for_each(|selection| self.hide([selection]));
        self.state.seconds = earlier.state.seconds;
        // A door that has not moved stays as it is, since someone may be standing in its doorway.
        for (&node, &ajar) in &earlier.state.ajar {
            let now = earlier.doors().moved_by(node).and_then(|was| {
                let mut near = self.doors().near(was.bounds);
                near.find(|door| are_alike(&door.bounds, &was.bounds))?.leaf_node()
            });
            let now = now.map(|node| (node, ajar));
            self.state.ajar.extend(now);
        }
        // So does a lift, since someone may be riding it.
        for (&node, &ride) in &earlier.state.rides {
            let stops = earlier.world.node(node).placing.lift();
            let now = counterpart_node(&earlier.world, node, &self.world)
                .filter(|&now| self.world.node(now).placing.lift() == stops);
            self.state.rides.extend(now.map(|node| (node, ride)));
        }
    }
}

fn are_alike(a: &Bounds, b: &Bounds) -> bool {
    (a.min - b.min).magnitude() + (a.max - b.max).magnitude() <= SAME_PLACE * a.diagonal()
}

fn counterpart(old: Selection, before: &mut Outlines, after: &mut Outlines) -> Option<Selection> {
    let (earlier, scene) = (before.scene, after.scene);
    let is_same_sort =
        |outline: &&Outline| discriminant(&outline.scope) == discriminant(&old.scope);
    let siblings = before.of(earlier.instance_of(old.node)?);
    let siblings: Vec<&Outline> = siblings.iter().filter(is_same_sort).collect();
    let rank = siblings.iter().position(|outline| outline.scope == old.scope)?;
    let was = siblings[rank];

    let place = earlier.world.at_rest(old.node).bounds(&was.bounds);
    let same_node = counterpart_node(&earlier.world, old.node, &scene.world)
        .and_then(|node| scene.instance_of(node));
    let mut in_place = |instance: u32| {
        let node = scene.instance(instance).node;
        let (transform, outlines) = (scene.world.at_rest(node), after.of(instance));
        let mut alike = outlines.iter().filter(is_same_sort);
        let now = alike.find(|now| are_alike(&transform.bounds(&now.bounds), &place))?;
        Some(Selection { node, scope: now.scope })
    };
    let unmoved = same_node.and_then(&mut in_place).or_else(|| {
        let visit = |instance, _: &_, _: &_| {
            in_place(instance).map_or(ControlFlow::Continue(()), ControlFlow::Break)
        };
        scene.instances_near(&place, visit).break_value()
    });
    unmoved.or_else(|| {
        let outlines = after.of(same_node?);
        let others: Vec<&Outline> = outlines.iter().filter(is_same_sort).collect();
        // One that stands where another stood before is that other one.
        let is_new =
            |now: &&&Outline| !siblings.iter().any(|other| are_alike(&other.bounds, &now.bounds));
        let now = (others.iter().find(|now| are_alike(&now.bounds, &was.bounds)))
            .or_else(|| others.iter().find(|now| was.name.is_some() && now.name == was.name))
            .or_else(|| {
                others.get(rank).filter(|_| others.len() == siblings.len()).filter(is_new)
            })?;
        Some(Selection { node: scene.instance(same_node?).node, scope: now.scope })
    })
}

/// The node with the same names on its way down, and the same rank among its namesakes at each.
fn counterpart_node(earlier: &World, node: u32, world: &World) -> Option<u32> {
    let old = earlier.node(node);
    let Some(old_parent) = old.parent else { return Some(0) };
    let parent = counterpart_node(earlier, old_parent, world)?;
    let namesakes = |world: &World, parent: u32| -> Vec<u32> {
        let nodes = world.nodes.iter().zip(0..).filter(|(other, _)| {
            other.parent == Some(parent)
                && other.placing.name == old.placing.name
                && other.content().file == old.content().file
        });
        nodes.map(|(_, index)| index).collect()
    };
    let (before, after) = (namesakes(earlier, old_parent), namesakes(world, parent));
    let rank = before.iter().position(|&other| other == node)?;
    (before.len() == after.len()).then(|| after[rank])
}
