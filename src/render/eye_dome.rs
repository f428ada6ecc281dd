//! Eye-dome lighting (Boucheny, 2009): a pixel is darker the more its neighbours stand before it.
//! It needs no normals, which a point cloud lacks.

use super::failure::failed;
use super::pass::Pass;
use super::shaders::Screen;
use super::variant::Variant;
use crate::base::diagnostic::Result;
use glium::LinearBlendingFactor::{SourceColor, Zero};
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter};
use glium::{
    Blend, BlendingFunction, BlitMask, BlitTarget, DrawParameters, Rect, Surface, uniform,
};

#[derive(Default)]
pub struct EyeDome {
    depth: Option<DepthTexture2d>,
}

impl EyeDome {
    pub fn draw(&mut self, pass: &mut Pass) -> Result<()> {
        let (context, [width, height]) = (pass.context, pass.lens.size);
        let (format, mipmaps) = (DepthFormat::F32, MipmapsOption::NoMipmap);
        let empty = || DepthTexture2d::empty_with_format(context, format, mipmaps, width, height);
        let last = self.depth.take().filter(|depth| depth.dimensions() == (width, height));
        let depth = &*self.depth.insert(last.map_or_else(empty, Ok).map_err(failed)?);
        let copy = SimpleFrameBuffer::depth_only(context, depth).map_err(failed)?;
        let from = Rect { left: 0, bottom: 0, width, height };
        let to = BlitTarget { left: 0, bottom: 0, width: width as i32, height: height as i32 };
        let (filter, mask) = (MagnifySamplerFilter::Nearest, BlitMask::depth());
        copy.blit_buffers_from_simple_framebuffer(&pass.target, &from, &to, filter, mask);
        let values = uniform! {
            depth: depth.sampled().minify_filter(MinifySamplerFilter::Nearest).magnify_filter(filter),
            reach: pass.plan.points.least as i32,
        };
        let multiply = BlendingFunction::Addition { source: Zero, destination: SourceColor };
        let parameters = DrawParameters {
            blend: Blend { color: multiply, alpha: multiply, ..Blend::default() },
            dithering: false,
            ..DrawParameters::default()
        };
        let variant = Variant::default();
        pass.shaders.draw_screen(&mut pass.target, Screen::EyeDome, variant, &values, &parameters)
    }
}
