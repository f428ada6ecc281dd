//! Rules out what is hidden behind the waves drawn so far, by drawing boxes under occlusion queries.

use super::buffers::GpuVertex;
use super::failed;
use super::pass::Pass;
use super::visibility::Waves;
use crate::diagnostic::Result;
use crate::geometry::{Bounds, Vec3, ZERO, narrow};
use glium::backend::Context;
use glium::draw_parameters::AnySamplesPassedQuery;
use glium::index::PrimitiveType;
use glium::{
    BackfaceCullingMode, Depth, DepthTest, DrawParameters, IndexBuffer, Surface, VertexBuffer,
    uniform,
};
use std::rc::Rc;

/// After a frame in which queries cost more than they saved, this many go without.
const FRAMES_OF_REST: u32 = 12;

/// What asking costs, in triangles that could have been drawn instead.
struct Cost {
    round: usize,
    probe: usize,
}

pub struct Occlusion {
    corners: VertexBuffer<GpuVertex>,
    faces: IndexBuffer<u16>,
    cost: Cost,
    spent: usize,
    saved: usize,
    resting_frames: u32,
}

impl Occlusion {
    pub fn new(context: &Rc<Context>, software: bool) -> Result<Self> {
        let cube = Bounds { min: ZERO, max: Vec3::new(1.0, 1.0, 1.0) };
        let corners = cube
            .corners()
            .map(|corner| GpuVertex { position: narrow(corner), ..GpuVertex::default() });
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let faces = sides.map(|[a, b, c, d]| [a, b, c, a, c, d]).concat();
        Ok(Self {
            corners: VertexBuffer::new(context, &corners).map_err(failed)?,
            faces: IndexBuffer::new(context, PrimitiveType::TrianglesList, &faces)
                .map_err(failed)?,
            // A GPU draws triangles far faster, and must drain its pipeline to answer.
            cost: if software {
                Cost { round: 3000, probe: 150 }
            } else {
                Cost { round: 200_000, probe: 2000 }
            },
            spent: 0,
            saved: 0,
            resting_frames: 0,
        })
    }

    pub fn begin_frame(&mut self) {
        self.resting_frames = if self.saved < self.spent {
            FRAMES_OF_REST
        } else {
            self.resting_frames.saturating_sub(1)
        };
        (self.spent, self.saved) = (0, 0);
    }

    /// Drops the open nodes that are hidden. `origin` is the tree's, as seen from the eye.
    pub fn cull(&mut self, pass: &mut Pass, waves: &mut Waves, origin: Vec3) -> Result<()> {
        let at_stake: usize = waves.open.iter().map(|open| waves.triangles(open)).sum();
        if self.resting_frames > 0
            || at_stake <= self.cost.round + self.cost.probe * waves.open.len()
        {
            return Ok(());
        }
        waves.refine();
        let mut queries = Vec::with_capacity(waves.open.len());
        for open in &waves.open {
            let bounds = waves.bounds(open.node).moved(origin);
            // Rasterising snaps corners to a grid finer than a pixel, and must not shrink the box.
            let bounds =
                bounds.grown(waves.slack + 0.25 * pass.pixel_angle * bounds.farthest_from(ZERO));
            let clipped = bounds.distance_to(ZERO) <= 2.0 * pass.lens.near_reach();
            queries.push((!clipped).then(|| self.probe(pass, &bounds)).transpose()?);
        }
        self.spent += self.cost.round + self.cost.probe * queries.len();
        pass.probes += queries.len() as u64;
        let mut seen =
            queries.into_iter().map(|query| query.is_none_or(AnySamplesPassedQuery::get));
        let before: usize = waves.open.iter().map(|open| waves.triangles(open)).sum();
        waves.open.retain(|_| seen.next().unwrap_or(true));
        self.saved += before - waves.open.iter().map(|open| waves.triangles(open)).sum::<usize>();
        Ok(())
    }

    fn probe(&self, pass: &mut Pass, bounds: &Bounds) -> Result<AnySamplesPassedQuery> {
        let query = AnySamplesPassedQuery::new(pass.context, false).map_err(failed)?;
        let parameters = DrawParameters {
            depth: Depth { test: DepthTest::IfLessOrEqual, write: false, ..Depth::default() },
            color_mask: (false, false, false, false),
            backface_culling: BackfaceCullingMode::CullClockwise,
            samples_passed_query: Some((&query).into()),
            ..DrawParameters::default()
        };
        let uniforms =
            uniform! { to_clip: pass.to_clip, low: narrow(bounds.min), high: narrow(bounds.max) };
        pass.target
            .draw(&self.corners, &self.faces, pass.shaders.probe()?, &uniforms, &parameters)
            .map_err(failed)?;
        Ok(query)
    }
}
