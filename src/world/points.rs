//! The points of a mesh. A cloud's are all of its vertices, and need no list.

use super::mesh::{Primitives, Tag};

#[derive(Clone, Debug, Default)]
pub struct Points {
    /// This many of the first vertices come first, all with this tag.
    cloud: Option<(u32, Tag)>,
    listed: Primitives<1>,
}

impl Points {
    pub fn cloud(vertices: u32, tag: Tag) -> Self {
        Self { cloud: Some((vertices, tag)), ..Self::default() }
    }

    pub fn push(&mut self, vertex: [u32; 1], tag: Tag) {
        self.listed.push(vertex, tag);
    }

    fn unlisted(&self) -> u32 {
        self.cloud.map_or(0, |(count, _)| count)
    }

    pub fn len(&self) -> usize {
        self.unlisted() as usize + self.listed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its vertex and its tag.
    #[inline]
    pub fn get(&self, point: u32) -> (u32, Tag) {
        match self.cloud {
            Some((count, tag)) if point < count => (point, tag),
            _ => {
                let index = (point - self.unlisted()) as usize;
                (self.listed.corners[index][0], self.listed.tags[index])
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = ([u32; 1], Tag)> + '_ {
        (0..self.len() as u32).map(|point| self.get(point)).map(|(vertex, tag)| ([vertex], tag))
    }

    pub fn tags_mut(&mut self) -> impl Iterator<Item = &mut Tag> {
        self.cloud.iter_mut().map(|(_, tag)| tag).chain(&mut self.listed.tags)
    }

    /// All of them, to be changed one by one.
    pub(super) fn list(&mut self) -> &mut Primitives<1> {
        if self.cloud.is_some() {
            let (corners, tags) = self.iter().unzip();
            *self = Self { cloud: None, listed: Primitives { corners, tags } };
        }
        &mut self.listed
    }
}
