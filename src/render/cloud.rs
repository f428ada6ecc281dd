//! What makes a cloud of points read as surfaces: their size, and shade where depth changes.

use super::failed;
use super::pass::Pass;
use super::shaders::Screen;
use super::variant::Variant;
use crate::base::diagnostic::Result;
use crate::scene::Scene;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter};
use glium::vertex::EmptyVertexAttributes;
use glium::{
    Blend, BlendingFunction, BlitMask, BlitTarget, DrawParameters, LinearBlendingFactor, Rect,
    Surface, uniform,
};

/// How many of the smallest points make a picture's height, and how many of the largest.
const SMALLEST_A_HEIGHT: u32 = 300;
const LARGEST_A_HEIGHT: u32 = 24;

/// In pixels.
#[derive(Clone, Copy)]
pub struct PointSizes {
    pub least: u32,
    pub most: u32,
}

impl PointSizes {
    pub fn new([_, height]: [u32; 2], scene: &Scene) -> Self {
        let least = ((height + SMALLEST_A_HEIGHT / 2) / SMALLEST_A_HEIGHT).max(2);
        Self {
            least,
            most: if scene.has_cloud() { least.max(height / LARGEST_A_HEIGHT) } else { least },
        }
    }
}

/// Eye-dome lighting (Boucheny, 2009): a pixel is darker the more its neighbours stand before it.
/// It needs no normals, which a cloud lacks.
#[derive(Default)]
pub struct EyeDome {
    depth: Option<DepthTexture2d>,
}

impl EyeDome {
    pub fn draw(&mut self, pass: &mut Pass) -> Result<()> {
        let (context, [width, height]) = (pass.context, pass.lens.size);
        let depth = match self.depth.take().filter(|depth| depth.dimensions() == (width, height)) {
            Some(depth) => depth,
            None => DepthTexture2d::empty_with_format(
                context,
                DepthFormat::F32,
                MipmapsOption::NoMipmap,
                width,
                height,
            )
            .map_err(failed)?,
        };
        let depth = &*self.depth.insert(depth);
        SimpleFrameBuffer::depth_only(context, depth)
            .map_err(failed)?
            .blit_buffers_from_simple_framebuffer(
                &pass.target,
                &Rect { left: 0, bottom: 0, width, height },
                &BlitTarget { left: 0, bottom: 0, width: width as i32, height: height as i32 },
                MagnifySamplerFilter::Nearest,
                BlitMask::depth(),
            );
        let values = uniform! {
            depth: depth.sampled().minify_filter(MinifySamplerFilter::Nearest).magnify_filter(MagnifySamplerFilter::Nearest),
            reach: pass.points.least as i32,
        };
        let multiply = BlendingFunction::Addition {
            source: LinearBlendingFactor::Zero,
            destination: LinearBlendingFactor::SourceColor,
        };
        let parameters = DrawParameters {
            blend: Blend { color: multiply, alpha: multiply, ..Blend::default() },
            dithering: false,
            ..DrawParameters::default()
        };
        let (corners, program) = (
            EmptyVertexAttributes { len: 3 },
            pass.shaders.screen(Screen::EyeDome, Variant::default())?,
        );
        pass.target
            .draw(corners, NoIndices(PrimitiveType::TrianglesList), program, &values, &parameters)
            .map_err(failed)
    }
}
