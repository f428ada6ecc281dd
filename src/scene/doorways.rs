//! Decides what doors do in a scene: which let the walker through, which fade, and which are taken away.

use super::doors::{Door, Leaf};
use super::state::{Ajar, Scope, Selection};
use super::{Capsule, Scene};
use crate::base::geometry::{Vec3, level};
use crate::world::{Motion, Node};
use cgmath::InnerSpace;
use std::collections::BTreeMap;

/// A door begins to fade at the first of these distances and is faintest at the second, in its own heights.
const FADE: [f64; 2] = [0.6, 0.25];
const FAINTEST: f32 = 0.12;

/// A door that swings by this many degrees gives way to anyone.
const WIDE_SWING: f64 = 60.0;

impl Scene {
    /// Hides a door, which leaves its doorway empty.
    pub fn remove_door(&mut self, door: u32) {
        let mut selections = Vec::new();
        for &instance in &self.doors().all[door as usize].instances {
            let (node, parts) = (self.instance(instance).node, &self.mesh(instance).parts);
            let whole = [(None, door)];
            let members = self.doors().members.get(&node).map_or(&whole[..], Vec::as_slice);
            let parts_of_door = members.iter().filter(|member| member.1 == door);
            let scope = |part: u32| Scope::of_group(parts[part as usize].kind);
            let scopes = parts_of_door.map(|(part, _)| part.map_or(Scope::Whole, scope));
            selections.extend(scopes.map(|scope| Selection { node, scope }));
        }
        self.state.hidden.extend(selections);
    }

    /// Whether the walker gets through it, by opening it or by passing through.
    pub fn is_passable(&self, door: &Door) -> bool {
        door.leaf.is_some() || self.state.passes_doors
    }

    /// The doors that are fading for an eye here, each with what is left of its opacity.
    pub fn fading_doors(&self, eye: Vec3) -> BTreeMap<u32, f32> {
        let fades = |(_, door): &(u32, &Door)| door.leaf.is_none() && self.state.passes_doors;
        let opacity = |(door, Door { bounds, .. }): (u32, &Door)| {
            let height = bounds.size().y;
            let left = (bounds.distance_to(eye) / height - FADE[1]) / (FADE[0] - FADE[1]);
            let is_abreast = (bounds.min.y..=bounds.max.y + FADE[1] * height).contains(&eye.y);
            let opacity = FAINTEST + (1.0 - FAINTEST) * left.max(0.0) as f32;
            (left < 1.0 && is_abreast).then_some((door, opacity))
        };
        (0..).zip(&self.doors().all).filter(fades).filter_map(opacity).collect()
    }

    /// Whether the instance is part of a door's leaf, and does not spin or ride in a lift.
    pub fn is_leaf(&self, instance: u32) -> bool {
        let stays_near = |node: &Node| node.placing.motion.as_deref() == node.placing.door();
        self.moves(instance) && self.world.lineage(self.instance(instance).node).all(stays_near)
    }

    /// The scene as someone who looks for a way would find it. A door that swings wide gives way, so it
    /// is gone unless frames count, and any other is as open as it gets. With `keeps_ajar`, those that are not shut stay as they are.
    pub fn with_doors_open(&self, keeps_ajar: bool) -> Self {
        let mut scene = self.clone();
        for (node, door) in self.doors().all.iter().map_while(Door::leaf_node).zip(0..) {
            match self.world.node(node).placing.door() {
                _ if keeps_ajar && self.state.ajar.contains_key(&node) => {}
                Some(Motion::Swing { degrees, .. })
                    if degrees.abs() >= WIDE_SWING && !self.state.counts_frames =>
                {
                    scene.remove_door(door)
                }
                _ => _ = scene.state.ajar.insert(node, Ajar { open: 1.0, goal: 1.0 }),
            }
        }
        scene
    }

    /// The two ends of a leaf that moves, when it is shut.
    pub fn shut_leaf(&self, door: &Door) -> Option<[Vec3; 2]> {
        let corners = door.instances.iter().flat_map(|&index| {
            let at_rest = self.instance(index).at_rest;
            self.mesh(index).extent.bounds().corners().map(|corner| level(at_rest.point(corner)))
        });
        let farthest =
            |from: Vec3| corners.clone().max_by_key(|at| (at - from).magnitude().to_bits());
        let one = farthest(level(door.bounds.centre()))?;
        Some([one, farthest(one)?]).filter(|[one, other]| one != other)
    }

    pub fn is_clear_of(&self, leaf: &Leaf, capsule: &Capsule) -> bool {
        self.fits_among(capsule, leaf.nodes.clone())
    }
}
