//! A world with a two-level BVH over it, the queries that it answers, and what has moved or been hidden.
//!
//! The data come first: `instance`, `state`, `doors`, `places` and `solids`, then `layout` and `data`. Every other
//! file adds queries to `Scene`: `selection`, `branches` and `overlaps` are the ones that the rest build on.

mod apertures;
mod branches;
mod capsule;
mod data;
mod doors;
mod doorways;
mod extremes;
mod foliage;
mod hiding;
mod hit;
mod insides;
mod instance;
mod layout;
pub mod measure;
mod obstacles;
mod once;
mod overlaps;
mod places;
mod points;
mod rays;
mod reload;
mod samples;
mod selection;
mod skin;
mod solid_points;
mod solids;
mod state;
mod subdivision;
mod thinning;
mod tints;
mod tracks;

pub use branches::{Branch, Branches};
pub use capsule::{Capsule, Contact, Foot};
pub use data::Scene;
pub use doors::{Aperture, Door, Leaf};
pub use hiding::zones_matching;
pub use hit::{Hit, Mask, Ray};
pub use instance::{ALL_NODES, Instance, Kind, is_cloud};
pub use obstacles::{Obstacle, Source};
pub use once::built_once;
pub use places::{Places, Zone};
pub use skin::Post;
pub use state::{Ajar, Ride, Scope, Selection, Selections, State, has_node};
pub use thinning::spacing;
pub use tints::{Highlight, Tint};

use crate::base::geometry::Bounds;
use crate::base::tree::Tree;
use crate::world::World;
use layout::Layout;
use std::sync::Arc;

/// The cosine of 50°, the steepest slope that counts as a floor, less a hair for rounding.
pub const FLOOR_NORMAL_Y: f64 = 0.6427;

impl Scene {
    pub fn new(world: World) -> Self {
        Self::with_trees(world, Vec::new())
    }

    /// Lets `change` move the nodes, and keeps each mesh's BVH. This must be the only clone of the scene.
    pub fn rearranged(self, change: impl FnOnce(&mut World)) -> Self {
        let (mut world, layout) = Arc::into_inner(self.world)
            .zip(Arc::into_inner(self.layout))
            .expect("nothing else holds the scene");
        change(&mut world);
        Self::with_trees(world, layout.into_mesh_trees())
    }

    fn with_trees(world: World, mesh_trees: Vec<Vec<Tree>>) -> Self {
        let layout = Layout::new(&world, mesh_trees);
        let bounds = extremes::bounds(&world, &layout);
        let (world, layout) = (Arc::new(world), Arc::new(layout));
        let (foreground, bulk) = (bounds, bounds);
        let mut scene = Self {
            world,
            state: State::default(),
            bounds,
            foreground,
            bulk,
            ground: None,
            skin: None,
            layout,
        };
        // A name alone makes no door: `Wall_no_door` is a wall, and `Wardrobe_3_door` a wardrobe.
        let is_door = |(door, index): (&Door, u32)| {
            let is_declared = scene.world.element(scene.instance(door.instances[0]).node).is_some();
            door.leaf.is_some() || is_declared || scene.is_in_opening(index)
        };
        let is_kept: Vec<bool> = scene.doors().all.iter().zip(0..).map(is_door).collect();
        Arc::get_mut(&mut scene.layout).expect("the layout is new").doors.retain(&is_kept);
        if scene.world.materials.iter().any(|material| material.look.is_backdrop) {
            let mut around = Bounds::EMPTY;
            scene.for_triangles(&bounds, |_, _, corners| {
                around = around.union(Bounds::around(corners))
            });
            scene.foreground = around;
        }
        Self { bulk: scene.bulk_of(&ALL_NODES), ..scene }
    }
}
