//! An earlier picture that dissolves over the new one.

use super::atlas::FADE_SECONDS;
use super::canvas::Canvas;
use super::failure::failed;
use super::shaders::{Screen, Shaders};
use super::variant::Variant;
use crate::base::diagnostic::Result;
use crate::light::Gaze;
use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{MipmapsOption, Texture2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter};
use glium::vertex::EmptyVertexAttributes;
use glium::{Blend, DrawParameters, Surface, uniform};
use std::rc::Rc;
use std::time::Instant;

pub struct CrossFade {
    picture: Texture2d,
    gaze: Gaze,
    began: Instant,
}

impl CrossFade {
    pub fn of(context: &Rc<Context>, canvas: &Canvas, gaze: Gaze) -> Result<Self> {
        let ([width, height], format) = (canvas.size, UncompressedFloatFormat::U8U8U8U8);
        let picture =
            Texture2d::empty_with_format(context, format, MipmapsOption::NoMipmap, width, height)
                .map_err(failed)?;
        canvas.surface().fill(&picture.as_surface(), MagnifySamplerFilter::Nearest);
        Ok(Self { picture, gaze, began: Instant::now() })
    }

    fn opacity(&self) -> f32 {
        1.0 - self.began.elapsed().as_secs_f32() / FADE_SECONDS
    }

    /// From any other pose it would be a ghost.
    pub fn shows_from(&self, gaze: Gaze) -> bool {
        self.gaze == gaze && self.opacity() > 0.0
    }

    pub fn draw(&self, canvas: &Canvas, shaders: &mut Shaders) -> Result<()> {
        let values = uniform! {
            picture: self.picture.sampled().minify_filter(MinifySamplerFilter::Nearest),
            opacity: self.opacity().max(0.0),
        };
        let parameters = DrawParameters {
            blend: Blend::alpha_blending(),
            color_mask: (true, true, true, false),
            ..DrawParameters::default()
        };
        let (corners, order) =
            (EmptyVertexAttributes { len: 3 }, NoIndices(PrimitiveType::TrianglesList));
        canvas
            .surface()
            .draw(
                corners,
                order,
                shaders.screen(Screen::CrossFade, Variant::default())?,
                &values,
                &parameters,
            )
            .map_err(failed)
    }
}
