//! A scene as OpenGL holds it, and the order in which its parts are drawn.

use super::buffers::{Chunk, GpuVertex, Marks};
use super::occlusion::Occlusion;
use super::pass::{Pass, Placing, Role};
use super::visibility::{Frustum, Open, Waves};
use super::{Shading, failed, translucent};
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Mat4};
use crate::scene::{Hit, Scene};
use crate::world::{Alpha, Material, PartKind, ShapeId};
use cgmath::{One, SquareMatrix};
use glium::VertexBuffer;
use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

const LOOSE_TRIANGLES: NoIndices = NoIndices(PrimitiveType::TrianglesList);
/// A software renderer starts on the pixels of what is flushed while this thread shades more vertices.
const TRIANGLES_A_FLUSH: u64 = 12_000;

/// A shape, and the one triangle that stands for it if it is huge.
type Highlighted = (ShapeId, Option<u32>);

pub struct Stage {
    scene: Scene,
    /// Only the shaded view blends. The others draw translucent triangles like any other.
    blends: bool,
    chunks: FxHashMap<(usize, u32), Option<Chunk>>,
    marks: Vec<Marks>,
    translucent: Vec<(usize, u32)>,
    /// Of each spinning piece, in its own space.
    pub spinning_bounds: Vec<(usize, Bounds)>,
    highlight: Option<(Highlighted, VertexBuffer<GpuVertex>)>,
}

impl Stage {
    pub fn new(context: &Rc<Context>, scene: &Scene, shading: Shading) -> Result<Self> {
        let blends = shading == Shading::Shaded;
        let translucent = if blends { translucent::list(scene) } else { Vec::new() };
        let spinning = scene
            .world
            .pieces
            .iter()
            .enumerate()
            .skip(1)
            .map(|(index, piece)| (index, piece.mesh.bounds()));
        let spinning_bounds = spinning.filter(|(_, bounds)| !bounds.is_empty()).collect();
        Ok(Self {
            scene: scene.clone(),
            blends,
            spinning_bounds,
            chunks: FxHashMap::default(),
            marks: Marks::upload_all(context, scene)?,
            translucent,
            highlight: None,
        })
    }

    pub fn has_world_of(&self, scene: &Scene) -> bool {
        Arc::ptr_eq(&self.scene.world, &scene.world)
    }

    pub fn shows(&self, scene: &Scene, shading: Shading) -> bool {
        self.has_world_of(scene)
            && self.scene.hidden == scene.hidden
            && self.blends == (shading == Shading::Shaded)
    }

    /// `to_space` takes each piece to the world's axes with the eye at the origin.
    pub fn draw(
        &mut self,
        pass: &mut Pass,
        to_space: &[Mat4],
        culling: bool,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<()> {
        let (world, trees) = (self.scene.world.clone(), self.scene.trees.clone());
        for (piece, tree) in trees.iter().enumerate().filter(|(_, tree)| !tree.nodes.is_empty()) {
            let mesh = &world.pieces[piece].mesh;
            let from_tree = to_space[piece] * Mat4::from_translation(mesh.origin);
            let eye = from_tree
                .invert()
                .map_or(crate::base::geometry::ZERO, |inverse| inverse.w.truncate());

            let mut waves =
                Waves::new(tree, eye, culling.then(|| Frustum::new(&(pass.to_clip * from_tree))));
            let placing = Placing::of_mesh(mesh, &to_space[piece]);
            // Distances in a spinning piece's own space may be stretched, so only the still one is tested.
            let mut occlusion = occlusion.take().filter(|_| piece == 0);
            let mut last = Vec::new();
            while let Some(wave) = match &mut occlusion {
                Some(occlusion) => occlusion.next_wave(pass, &mut waves, &last)?,
                None => waves.next_wave(|_| false),
            } {
                self.draw_wave(pass, piece, &wave, &placing)?;
                last = wave;
            }
        }
        for marks in &self.marks {
            let placing = Placing::of_mesh(&world.pieces[marks.piece].mesh, &to_space[marks.piece]);
            let material = Material { texture: None, ..world.materials[marks.material as usize] };
            pass.draw(&marks.vertices, NoIndices(marks.kind), &material, &placing, Role::Mark)?;
        }
        self.draw_translucent(pass, to_space, &Frustum::new(&pass.to_clip))
    }

    fn draw_wave(
        &mut self,
        pass: &mut Pass,
        piece: usize,
        wave: &[Open],
        placing: &Placing,
    ) -> Result<()> {
        for open in wave {
            if let Entry::Vacant(entry) = self.chunks.entry((piece, open.chunk)) {
                entry.insert(Chunk::upload(
                    pass.context,
                    &self.scene,
                    piece,
                    open.chunk,
                    !self.blends,
                )?);
            }
        }
        let draw = |pass: &mut Pass, open: &Open, role: Role| {
            let Some(chunk) = &self.chunks[&(piece, open.chunk)] else { return Ok(()) };
            chunk.batches_of(open.node).try_for_each(|batch| {
                let material = &self.scene.world.materials[batch.material as usize];
                let indices = chunk
                    .indices
                    .slice(batch.indices.clone())
                    .expect("a batch lies within its chunk");
                match role {
                    Role::Depth if material.alpha != Alpha::Opaque => return Ok(()),
                    Role::Depth => {}
                    _ => pass.triangles += batch.indices.len() as u64 / 3,
                }
                pass.draw(&chunk.vertices, indices, material, placing, role)
            })
        };
        if pass.wants_depth_first() {
            let size = |open: &Open| {
                self.scene.trees[piece].nodes[open.node as usize].extent.bounds().diagonal()
            };
            let looms = |open: &&Open| size(open) > 0.4 * open.distance;
            wave.iter().filter(looms).try_for_each(|open| draw(pass, open, Role::Depth))?;
        }
        for open in wave {
            let before = pass.triangles;
            draw(pass, open, Role::Surface)?;
            if before / TRIANGLES_A_FLUSH != pass.triangles / TRIANGLES_A_FLUSH {
                pass.context.flush();
            }
        }
        Ok(())
    }

    fn draw_translucent(
        &self,
        pass: &mut Pass,
        to_space: &[Mat4],
        frustum: &Frustum,
    ) -> Result<()> {
        let panes = translucent::ordered(&self.scene, &self.translucent, to_space, frustum);
        if panes.is_empty() {
            return Ok(());
        }
        let vertices: Vec<GpuVertex> = panes.iter().flat_map(|pane| pane.corners).collect();
        let vertices = VertexBuffer::new(pass.context, &vertices).map_err(failed)?;
        let mut first = 0;
        for run in panes.chunk_by(|a, b| a.material == b.material) {
            let corners =
                vertices.slice(first..first + 3 * run.len()).expect("a run lies within its buffer");
            pass.draw(
                corners,
                LOOSE_TRIANGLES,
                &self.scene.world.materials[run[0].material as usize],
                &Placing::new(&Mat4::one()),
                Role::Surface,
            )?;
            first += 3 * run.len();
        }
        pass.triangles += panes.len() as u64;
        Ok(())
    }

    /// Tints the shape that was hit, which is what `hide` would take away.
    pub fn draw_highlight(&mut self, pass: &mut Pass, hit: &Hit, to_space: &[Mat4]) -> Result<()> {
        /// Past this, drawing the shape again would cost more than the frame, so one triangle stands for it.
        const MOST_TRIANGLES: usize = 50_000;
        let world = &self.scene.world;
        let (mesh, shape) = (&world.pieces[hit.piece].mesh, world.shape(hit.tag));
        let is_current = |&(its_shape, triangle): &Highlighted| {
            its_shape == shape && triangle.is_none_or(|triangle| triangle == hit.triangle)
        };
        if !self.highlight.as_ref().is_some_and(|(key, _)| is_current(key)) {
            let count = mesh.triangles.len() as u32;
            let searched = if world.part(hit.tag).kind == PartKind::Written {
                hit.triangle.saturating_sub(1)..count.min(hit.triangle + 2)
            } else {
                0..count
            };
            let mut triangles: Vec<u32> = searched
                .filter(|&triangle| world.shape(mesh.triangles.tags[triangle as usize]) == shape)
                .take(MOST_TRIANGLES)
                .collect();
            let only = (triangles.len() == MOST_TRIANGLES).then_some(hit.triangle);
            triangles = only.map_or(triangles, |triangle| vec![triangle]);
            let corners =
                triangles.iter().flat_map(|&triangle| mesh.triangles.corners[triangle as usize]);
            let vertices: Vec<_> = corners.map(|corner| GpuVertex::of(mesh, corner)).collect();
            self.highlight =
                Some(((shape, only), VertexBuffer::new(pass.context, &vertices).map_err(failed)?));
        }
        let Some((_, vertices)) = &self.highlight else { return Ok(()) };
        let amber =
            Material { color: [1.0, 0.55, 0.03, 0.35], alpha: Alpha::Blend, ..Material::default() };
        let mut placing = Placing::of_mesh(mesh, &to_space[hit.piece]);
        placing.colored = false;
        pass.draw(vertices, LOOSE_TRIANGLES, &amber, &placing, Role::Mark)
    }
}
