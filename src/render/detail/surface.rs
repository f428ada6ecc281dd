//! The triangles of a branch as one welded mesh, in the space that its chunk would be in.

use crate::base::geometry::{Vec3, ZERO};
use crate::render::batching::BatchKey;
use crate::render::variant::Attributes;
use crate::render::vertices::GpuVertex;
use crate::scene::{Branch, Branches};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Corner {
    /// The position is in f64, so that the parts of a wide mesh still join exactly.
    pub position: Vec3,
    /// The vertex's own position is not used.
    pub vertex: GpuVertex,
}

#[derive(Default)]
pub struct Surface {
    pub corners: Vec<Corner>,
    /// Each batch has three indices for each of its triangles.
    pub groups: BTreeMap<BatchKey, Vec<u32>>,
}

impl Surface {
    pub fn of(branches: &Branches, branch: Branch) -> Self {
        Self::joined(branches, [Err(branch)].into_iter())
    }

    /// Each triangle is of vertices of the instance's mesh, and looks like the real one whose number comes with it.
    pub fn of_triangles(
        branches: &Branches,
        branch: Branch,
        instance: u32,
        triangles: impl Iterator<Item = (u32, [u32; 3])>,
    ) -> Self {
        let mut welder = Welder::default();
        welder.add_triangles(branches, branch, instance, triangles);
        welder.surface
    }

    /// Each part is a surface, or else a branch to take the real triangles of.
    pub fn joined<'a>(
        branches: &Branches,
        parts: impl Iterator<Item = Result<&'a Self, Branch>>,
    ) -> Self {
        let mut welder = Welder::default();
        for part in parts {
            match part {
                Ok(surface) => welder.add_surface(surface),
                Err(branch) => welder.add_branch(branches, branch),
            }
        }
        welder.surface
    }

    pub fn triangle_count(&self) -> usize {
        self.groups.values().map(Vec::len).sum::<usize>() / 3
    }

    /// For each corner, the first that is in the same place.
    pub fn places(&self) -> Vec<u32> {
        let mut first = FxHashMap::with_capacity_and_hasher(self.corners.len(), Default::default());
        let place =
            |(corner, index): (&Corner, u32)| *first.entry(bits(corner.position)).or_insert(index);
        self.corners.iter().zip(0..).map(place).collect()
    }

    pub fn without_unused_corners(mut self) -> Self {
        let (mut numbers, mut corners) = (vec![None; self.corners.len()], Vec::new());
        for index in self.groups.values_mut().flatten() {
            *index = *numbers[*index as usize].get_or_insert_with(|| {
                corners.push(self.corners[*index as usize]);
                corners.len() as u32 - 1
            });
        }
        corners.shrink_to_fit();
        self.groups.values_mut().for_each(Vec::shrink_to_fit);
        Self { corners, ..self }
    }
}

fn bits(position: Vec3) -> [u64; 3] {
    position.map(|at| (at + 0.0).to_bits()).into()
}

#[derive(Default)]
struct Welder {
    surface: Surface,
    known: FxHashMap<([u64; 3], [u64; 6]), u32>,
}

impl Welder {
    fn add(&mut self, corner: Corner) -> u32 {
        *self.known.entry((bits(corner.position), corner.vertex.bits())).or_insert_with(|| {
            self.surface.corners.push(corner);
            self.surface.corners.len() as u32 - 1
        })
    }

    fn add_surface(&mut self, other: &Surface) {
        let numbers: Vec<u32> = other.corners.iter().map(|&corner| self.add(corner)).collect();
        for (key, indices) in &other.groups {
            let renumbered = indices.iter().map(|&index| numbers[index as usize]);
            self.surface.groups.entry(*key).or_default().extend(renumbered);
        }
    }

    fn add_branch(&mut self, branches: &Branches, branch: Branch) {
        self.known.reserve(branches.count(branch) as usize);
        for (instance, triangles) in branches.contents(branch) {
            let corners = &branches.scene.mesh(instance).triangles.corners;
            let triangles =
                triangles.iter().map(|&triangle| (triangle, corners[triangle as usize]));
            self.add_triangles(branches, branch, instance, triangles);
        }
    }

    fn add_triangles(
        &mut self,
        branches: &Branches,
        branch: Branch,
        instance: u32,
        triangles: impl Iterator<Item = (u32, [u32; 3])>,
    ) {
        let scene = branches.scene;
        let (mesh, mut numbers) = (scene.mesh(instance), FxHashMap::default());
        numbers.reserve(triangles.size_hint().0);
        let baked = matches!(branch, Branch::Merged(_)).then(|| scene.placement(instance));
        let for_normals = baked.map(|placement| placement.for_normals());
        for (triangle, corners) in triangles {
            let face = scene.face(instance, branches.kind, triangle);
            if !scene.is_shown(face) {
                continue;
            }
            let mut indices = corners.map(|at| {
                *numbers.entry(at).or_insert_with(|| {
                    let offset = mesh.offset(at);
                    self.add(Corner {
                        position: baked.map_or(offset, |placement| placement.point(offset)),
                        vertex: GpuVertex::of(mesh, at, ZERO, for_normals.as_ref()),
                    })
                })
            });
            if baked.is_some_and(|placement| placement.mirrors()) {
                indices.swap(1, 2);
            }
            let key = BatchKey::of(scene, face, baked.is_some(), Attributes::of(mesh));
            self.surface.groups.entry(key).or_default().extend(indices);
        }
    }
}
