//! Finds the doors of a world. One with a `Leaf` swings or slides, and `walk` opens it. A model does not say how
//! its doors open, so those let the walker through, and fade meanwhile. Every shut door stops light.

mod door;
mod moving;
mod named;
mod swings;

pub use door::{Aperture, Door, Doors, Leaf};

use super::Instance;
use crate::base::tree::{Extent, Tree};
use crate::world::World;

impl Doors {
    pub fn find(world: &World, instances: &[Instance]) -> Self {
        let mut doors = Self { all: moving::find(world, instances), ..Self::default() };
        named::add(&mut doors, world, instances);
        doors.index();
        doors
    }

    /// Forgets each door that is not kept, which makes its parts solid.
    pub fn retain(&mut self, is_kept: &[bool]) {
        let numbers: Vec<u32> = is_kept
            .iter()
            .scan(0, |next, &kept| Some(std::mem::replace(next, *next + u32::from(kept))))
            .collect();
        let mut kept = is_kept.iter();
        self.all.retain(|_| kept.next() == Some(&true));
        self.members.retain(|_, members| {
            members.retain(|member| is_kept[member.1 as usize]);
            members.iter_mut().for_each(|member| member.1 = numbers[member.1 as usize]);
            !members.is_empty()
        });
        self.index();
    }

    fn index(&mut self) {
        self.tree = Tree::build(self.all.len(), |door| {
            let Door { bounds, leaf, .. } = &self.all[door as usize];
            Extent::holding(bounds.grown(leaf.as_ref().map_or(0.0, |leaf| leaf.sweep)))
        });
    }
}
