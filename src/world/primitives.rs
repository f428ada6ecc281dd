//! Defines the lists of triangles, lines and points that index the vertices of a mesh.

use rayon::prelude::*;

/// Where a triangle, line or point came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub part: u32,
    /// The line is 0 in a file that has no lines.
    pub line: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Primitives<const CORNERS: usize> {
    pub corners: Vec<[u32; CORNERS]>,
    pub tags: Vec<Tag>,
}

impl<const CORNERS: usize> Primitives<CORNERS> {
    #[inline]
    pub fn push(&mut self, corners: [u32; CORNERS], tag: Tag) {
        self.corners.push(corners);
        self.tags.push(tag);
    }

    /// Many are added on every core, since most of the time goes in touching new memory.
    pub fn extend(&mut self, corners: &[[u32; CORNERS]], tag: Tag) {
        const WORTH_A_THREAD: usize = 65_536;
        self.corners.par_extend(corners.par_iter().with_min_len(WORTH_A_THREAD).copied());
        self.tags
            .par_extend(rayon::iter::repeat_n(tag, corners.len()).with_min_len(WORTH_A_THREAD));
    }

    pub fn len(&self) -> usize {
        self.corners.len()
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = ([u32; CORNERS], Tag)> + '_ {
        self.corners.iter().copied().zip(self.tags.iter().copied())
    }

    /// Returns how many were removed, and the line of the first.
    pub(super) fn remove_touching(&mut self, is_bad: &[bool]) -> (u64, Option<u32>) {
        let is_sound = |corners: &[u32; CORNERS]| corners.iter().all(|&at| !is_bad[at as usize]);
        let kept: Vec<bool> = self.corners.iter().map(is_sound).collect();
        let line = kept.iter().position(|kept| !kept).map(|first| self.tags[first].line);
        keep(&mut self.corners, &kept);
        keep(&mut self.tags, &kept);
        ((kept.len() - self.len()) as u64, line)
    }
}

/// The points of a cloud are all of its vertices, and need no list.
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

    /// Returns the vertex and the tag of a point.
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

    /// Lists every point explicitly, so that they can be changed one by one.
    pub(super) fn list(&mut self) -> &mut Primitives<1> {
        if self.cloud.is_some() {
            let (corners, tags) = self.iter().unzip();
            *self = Self { cloud: None, listed: Primitives { corners, tags } };
        }
        &mut self.listed
    }
}

pub(super) fn keep<T>(list: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    list.retain(|_| wanted.next() == Some(&true));
}
