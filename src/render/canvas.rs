//! The offscreen picture that every frame is drawn into, for a window or a file alike.

use super::failure::failed;
use super::raw::RawGl;
use super::textures::empty_texture;
use crate::base::diagnostic::{Diagnostic, Result};
use glium::backend::Context;
use glium::framebuffer::{DepthRenderBuffer, RenderBuffer, SimpleFrameBuffer};
use glium::texture::{DepthFormat, Texture2d, Texture2dDataSink, UncompressedFloatFormat};
use glium::uniforms::MagnifySamplerFilter;
use glium::{CapabilitiesSource, Surface};
use image::RgbImage;
use std::borrow::Cow;
use std::rc::Rc;

pub const SAMPLES: u32 = 4;
const COLOR: UncompressedFloatFormat = UncompressedFloatFormat::U8U8U8U8;
const DEPTH: DepthFormat = DepthFormat::F32;

pub struct Canvas {
    context: Rc<Context>,
    pub size: [u32; 2],
    picture: Texture2d,
    samples: Option<RenderBuffer>,
    depth: DepthRenderBuffer,
}

impl Canvas {
    pub fn new(context: &Rc<Context>, raw: RawGl, size: [u32; 2], antialias: bool) -> Result<Self> {
        let [width, height] = size;
        let largest = context.get_capabilities().max_texture_size;
        if width.max(height) > largest as u32 {
            let what = "the picture is too large for this graphics driver";
            return Err(Diagnostic::over_limit(what, format!("{largest} pixels a side")));
        }
        let picture = empty_texture(context, COLOR, size)?;
        let samples = antialias
            .then(|| RenderBuffer::new_multisample(context, COLOR, width, height, SAMPLES))
            .transpose()
            .map_err(failed)?;
        let depth = match antialias {
            true => DepthRenderBuffer::new_multisample(context, DEPTH, width, height, SAMPLES),
            false => DepthRenderBuffer::new(context, DEPTH, width, height),
        };
        let depth = depth.map_err(failed)?;
        let canvas = Self { context: context.clone(), size, picture, samples, depth };
        for mut target in [canvas.surface(), canvas.target()?] {
            target.clear_color(0.0, 0.0, 0.0, 1.0);
            raw.check_target()?;
        }
        Ok(canvas)
    }

    pub fn is_antialiased(&self) -> bool {
        self.samples.is_some()
    }

    pub(super) fn target(&self) -> Result<SimpleFrameBuffer<'_>> {
        let (context, depth) = (&self.context, &self.depth);
        match &self.samples {
            Some(samples) => SimpleFrameBuffer::with_depth_buffer(context, samples, depth),
            None => SimpleFrameBuffer::with_depth_buffer(context, &self.picture, depth),
        }
        .map_err(failed)
    }

    pub(super) fn resolve(&self) -> Result<()> {
        if self.is_antialiased() {
            self.target()?.fill(&self.surface(), MagnifySamplerFilter::Nearest);
        }
        Ok(())
    }

    /// The finished picture, to copy from or to draw over.
    pub fn surface(&self) -> SimpleFrameBuffer<'_> {
        self.picture.as_surface()
    }

    pub fn read(&self) -> RgbImage {
        self.picture.read::<TopDown>().0
    }
}

/// Takes OpenGL's rows as they are read, which saves a copy of every frame of a film.
struct TopDown(RgbImage);

impl Texture2dDataSink<(u8, u8, u8, u8)> for TopDown {
    fn from_raw(bottom_up: Cow<[(u8, u8, u8, u8)]>, width: u32, height: u32) -> Self {
        let mut picture = RgbImage::new(width, height);
        for (row, own) in picture.rows_mut().zip(bottom_up.rchunks_exact(width as usize)) {
            row.zip(own).for_each(|(pixel, &(r, g, b, _))| pixel.0 = [r, g, b]);
        }
        Self(picture)
    }
}
