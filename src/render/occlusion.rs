//! Occlusion culling against the waves drawn so far, by hardware queries or by a coarse copy of the depth
//! buffer. It backs off where it does not pay.

use super::depth_map::DepthMap;
use super::depth_slices::{self, Slicing};
use super::failure::failed;
use super::lens::narrow_matrix;
use super::pass::Pass;
use super::raw::RawGl;
use super::waves::{Open, Waves};
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Vec3, ZERO, narrow};
use glium::backend::Context;
use glium::draw_parameters::AnySamplesPassedQuery;
use glium::index::PrimitiveType;
use glium::{BackfaceCullingMode, DrawParameters, IndexBuffer, Surface, VertexBuffer, uniform};
use std::rc::Rc;

/// After a frame in which testing cost more than it saved, this many frames go without.
const FRAMES_OF_REST: u32 = 12;
/// One round of tests costs as much as drawing this many triangles.
const SOFTWARE_ROUND: u64 = 3000;
/// A GPU draws triangles far faster, and must drain its pipeline to answer.
const GPU_ROUND: u64 = 200_000;

#[derive(Clone, Copy)]
struct Corner {
    position: [f32; 3],
}

glium::implement_vertex!(Corner, position);

/// It serves only views in perspective.
pub struct Occlusion {
    corners: VertexBuffer<Corner>,
    faces: IndexBuffer<u16>,
    /// The depth buffer is read back only from a software renderer.
    reader: Option<RawGl>,
    map: DepthMap,
    /// A multisampled buffer cannot be copied, and is queried like a GPU's.
    uses_map: bool,
    spent: u64,
    saved: u64,
    resting_frames: u32,
}

impl Occlusion {
    pub fn new(context: &Rc<Context>, reader: Option<RawGl>) -> Result<Self> {
        let cube = Bounds { min: ZERO, max: Vec3::new(1.0, 1.0, 1.0) };
        let corners = cube.corners().map(|corner| Corner { position: narrow(corner) });
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let faces = sides.map(|[a, b, c, d]| [a, b, c, a, c, d]).concat();
        Ok(Self {
            corners: VertexBuffer::new(context, &corners).map_err(failed)?,
            faces: IndexBuffer::new(context, PrimitiveType::TrianglesList, &faces)
                .map_err(failed)?,
            reader,
            map: DepthMap::default(),
            uses_map: false,
            spent: 0,
            saved: 0,
            resting_frames: 0,
        })
    }

    pub fn begin_frame(&mut self, size: [u32; 2], antialiased: bool) {
        let rest_left = self.resting_frames.saturating_sub(1);
        self.resting_frames = if self.saved < self.spent { FRAMES_OF_REST } else { rest_left };
        (self.spent, self.saved, self.uses_map) = (0, 0, self.reader.is_some() && !antialiased);
        if self.uses_map {
            self.map.clear(size);
        }
    }

    /// The next wave, without what is hidden by the `last` wave and those before it.
    pub fn next_wave(
        &mut self,
        pass: &mut Pass,
        waves: &mut Waves,
        last: &[Open],
    ) -> Result<Option<Vec<Open>>> {
        let round = if self.reader.is_some() { SOFTWARE_ROUND } else { GPU_ROUND };

        let worth_asking =
            !last.is_empty() && self.resting_frames == 0 && waves.open_triangles() > round;
        let hidden_before = waves.hidden_triangles;
        self.spent += if worth_asking { round } else { 0 };
        match self.reader.as_ref().filter(|_| self.uses_map) {
            Some(reader) if worth_asking => {
                let drawn = last.iter().map(|open| self.map.footprint(&open.bounds, pass.lens));
                self.map.update(reader, drawn.collect());
            }
            None if worth_asking => self.query(pass, waves)?,
            _ => {}
        }
        let has_map = self.uses_map && self.spent > 0;
        let wave =
            waves.next_wave(|it| has_map && self.map.hides(&self.map.footprint(it, pass.lens)));
        self.saved += waves.hidden_triangles - hidden_before;
        Ok(wave)
    }

    /// Draws the box of each open node, with no effect but to learn whether any of it would show.
    fn query(&self, pass: &mut Pass, waves: &mut Waves) -> Result<()> {
        waves.refine();
        let pixel_angle = 2.0 * pass.lens.corner_per_depth / f64::from(pass.lens.size[1]);
        let near_reach = pass.lens.near_reach();
        let mut queries = Vec::new();
        for Open { bounds, .. } in waves.open() {
            // Rasterising snaps corners to a grid finer than a pixel, and must not shrink the box.
            let bounds = bounds.grown(0.25 * pixel_angle * bounds.farthest_from(ZERO));
            let clipped = bounds.distance_to(ZERO) <= 2.0 * near_reach;
            queries.push((!clipped).then(|| self.query_box(pass, &bounds)).transpose()?);
        }
        waves.retain(queries.into_iter().map(|query| query.is_none_or(AnySamplesPassedQuery::get)));
        Ok(())
    }

    fn query_box(&self, pass: &mut Pass, bounds: &Bounds) -> Result<AnySamplesPassedQuery> {
        let query = AnySamplesPassedQuery::new(pass.context, false).map_err(failed)?;
        for slice in depth_slices::covering(pass.lens, bounds, Slicing::Overlapping, 1.0) {
            let mut parameters = DrawParameters {
                color_mask: (false, false, false, false),
                backface_culling: BackfaceCullingMode::CullClockwise,
                samples_passed_query: Some((&query).into()),
                ..pass.depth_parameters(false)
            };
            parameters.depth.range = slice.depth_range;
            let uniforms = uniform! {
                to_clip: narrow_matrix(&slice.to_clip),
                low: narrow(bounds.min),
                high: narrow(bounds.max),
            };
            pass.target
                .draw(&self.corners, &self.faces, pass.shaders.query_box()?, &uniforms, &parameters)
                .map_err(failed)?;
        }
        Ok(query)
    }
}
