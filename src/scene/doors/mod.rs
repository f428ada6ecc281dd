//! Finds the doors of a world. One with a `Leaf` swings or slides, and `walk` opens it. A model does not say how
//! its doors open, so those let the walker through, and fade meanwhile. Every shut door stops light.

mod door;
mod moving;
mod named;

pub use door::{Door, Doors, Leaf};

use super::Instance;
use crate::base::tree::{Extent, Tree};
use crate::world::World;

impl Doors {
    pub fn find(world: &World, instances: &[Instance]) -> Self {
        let mut doors = Self { all: moving::find(world, instances), ..Self::default() };
        named::add(&mut doors, world, instances);
        doors.tree = Tree::build(doors.all.len(), |door| {
            let Door { bounds, leaf, .. } = &doors.all[door as usize];
            Extent::holding(bounds.grown(leaf.as_ref().map_or(0.0, |leaf| leaf.sweep)))
        });
        doors
    }
}
