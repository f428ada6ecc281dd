//! A cross-fade from the last frame, for when the light changes all at once.

use super::atlas::FADE_SECONDS;
use super::canvas::Canvas;
use super::shaders::{Screen, Shaders};
use super::textures::empty_texture;
use super::variant::Variant;
use crate::base::diagnostic::Result;
use crate::light::Gaze;
use glium::backend::Context;
use glium::texture::{Texture2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter};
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
        let picture = empty_texture(context, UncompressedFloatFormat::U8U8U8U8, canvas.size)?;
        canvas.surface().fill(&picture.as_surface(), MagnifySamplerFilter::Nearest);
        Ok(Self { picture, gaze, began: Instant::now() })
    }

    fn opacity(&self) -> f32 {
        1.0 - self.began.elapsed().as_secs_f32() / FADE_SECONDS
    }

    /// The old picture is shown only from its own pose, since from any other it would be a ghost.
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
        let (mut target, variant) = (canvas.surface(), Variant::default());
        shaders.draw_screen(&mut target, Screen::CrossFade, variant, &values, &parameters)
    }
}
