//! Passes that darken a picture by its depths alone: the outlines of a white model, and eye-dome lighting
//! (Boucheny, 2009), which needs no normals and so suits a point cloud.

use super::canvas::SAMPLES;
use super::failure::failed;
use super::pass::Pass;
use super::shaders::Screen;
use super::uniforms::Values;
use super::variant::Variant;
use crate::base::diagnostic::Result;
use glium::LinearBlendingFactor::{SourceColor, Zero};
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{
    DepthFormat, DepthTexture2d, DepthTexture2dMultisample, MipmapsOption::NoMipmap,
};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, UniformValue};
use glium::{Blend, BlendingFunction, BlitMask, BlitTarget, DrawParameters, Rect, Surface};

/// Copies of the depth buffer, which cannot be read while it is drawn to.
#[derive(Default)]
pub struct DepthShading {
    plain: Option<DepthTexture2d>,
    multisampled: Option<DepthTexture2dMultisample>,
}

impl DepthShading {
    pub fn draw(&mut self, pass: &mut Pass, screen: Screen) -> Result<()> {
        let (context, [width, height], format) = (pass.context, pass.lens.size, DepthFormat::F32);
        let (filter, minify_filter) = (MagnifySamplerFilter::Nearest, MinifySamplerFilter::Nearest);
        let samples = if screen == Screen::Edges && pass.plan.antialias { SAMPLES } else { 1 };
        let (copy, depth) = if samples > 1 {
            let empty = || {
                DepthTexture2dMultisample::empty_with_format(
                    context, format, NoMipmap, width, height, samples,
                )
            };
            let last =
                self.multisampled.take().filter(|depth| depth.dimensions() == (width, height));
            let depth = &*self.multisampled.insert(last.map_or_else(empty, Ok).map_err(failed)?);
            (
                SimpleFrameBuffer::depth_only(context, depth),
                UniformValue::DepthTexture2dMultisample(depth, None),
            )
        } else {
            let empty =
                || DepthTexture2d::empty_with_format(context, format, NoMipmap, width, height);
            let last = self.plain.take().filter(|depth| depth.dimensions() == (width, height));
            let depth = &*self.plain.insert(last.map_or_else(empty, Ok).map_err(failed)?);
            let nearest =
                SamplerBehavior { magnify_filter: filter, minify_filter, ..Default::default() };
            (
                SimpleFrameBuffer::depth_only(context, depth),
                UniformValue::DepthTexture2d(depth, Some(nearest)),
            )
        };
        let from = Rect { left: 0, bottom: 0, width, height };
        let to = BlitTarget { left: 0, bottom: 0, width: width as i32, height: height as i32 };
        copy.map_err(failed)?.blit_buffers_from_simple_framebuffer(
            &pass.target,
            &from,
            &to,
            filter,
            BlitMask::depth(),
        );
        let mut values = Values::default();
        values.set("depth", depth);
        values.set("reach", UniformValue::SignedInt(pass.plan.points.least as i32));
        values.set("focal_length", pass.lens.pixels_a_unit as f32);
        let multiply = BlendingFunction::Addition { source: Zero, destination: SourceColor };
        let parameters = DrawParameters {
            blend: Blend { color: multiply, alpha: multiply, ..Blend::default() },
            dithering: false,
            ..DrawParameters::default()
        };
        let variant = Variant { samples: samples as u8, ..Variant::default() };
        pass.shaders.draw_screen(&mut pass.target, screen, variant, &values, &parameters)
    }
}
