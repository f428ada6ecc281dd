//! Gets the light for a shot and has it painted: at once for a window, or in settled light for a file.

use super::baked::BakedLight;
use super::canvas::Canvas;
use super::cloud::PointSizes;
use super::context;
use super::cross_fade::CrossFade;
use super::detail::Haste;
use super::fxaa;
use super::light_feed::{self, Change, Live, Prebaked, Settled};
use super::light_thread::Order;
use super::painter::{Painted, Painter};
use super::shot::Shot;
use super::tiles::PictureTile;
use crate::base::diagnostic::Result;
use crate::base::geometry::Mat4;
use crate::light::Setup;
use glium::backend::Context;
use std::rc::Rc;
use std::sync::Arc;

pub struct Frame<'a> {
    pub canvas: &'a Canvas,
    pub triangles: u64,
    /// The matrix from the world to clip space.
    pub projection: Mat4,
    /// Whether another frame should follow even if nothing moves, to go on with a fade or with the warm-up.
    pub wants_another: bool,
}

impl<'a> Frame<'a> {
    fn of(painted: &'a Painted, is_fading: bool) -> Self {
        let Painted { ref canvas, triangles, projection, is_warming_up, .. } = *painted;
        Self { canvas, triangles, projection, wants_another: is_fading || is_warming_up }
    }
}

pub struct Renderer {
    context: Rc<Context>,
    painter: Painter,
    /// `picture` uses the settled light, and `draw` uses the live light.
    settled: Settled,
    prebaked: Option<Prebaked>,
    live: Option<Live>,
    cross_fade: Option<CrossFade>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Renderer {
    pub fn new(gl: &context::OpenGl) -> Result<Self> {
        Ok(Self {
            context: gl.context.clone(),
            painter: Painter::new(gl)?,
            settled: Settled::default(),
            prebaked: None,
            live: None,
            cross_fade: None,
            wake: Arc::new(|| {}),
        })
    }

    /// `wake` is called, on another thread, whenever `draw` has more light to show.
    pub fn on_light(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.wake = Arc::new(wake);
    }

    pub fn driver(&self) -> &str {
        self.context.get_opengl_renderer_string()
    }

    /// Waits until all that was asked for has been drawn.
    pub fn finish(&self) {
        self.context.finish();
    }

    /// From now on, `picture` is in this light, and must be of the setup's scene, which was baked with it.
    pub fn use_baked(&mut self, setup: Setup, light: Arc<BakedLight>) -> Result<()> {
        self.prebaked = Some(Prebaked::new(&self.context, setup, light)?);
        Ok(())
    }

    /// Draws a picture of any size in settled light, and tells `progress` how far the light has come.
    pub fn picture(&mut self, shot: Shot, progress: &dyn Fn(f64)) -> Result<image::RgbImage> {
        let real = match &mut self.prebaked {
            Some(prebaked) => Some(prebaked.light(&self.context, shot)?),
            None => self.settled.light(&self.context, shot, progress)?,
        };
        let size = shot.view.size;
        let mut picture = image::RgbImage::new(size[0], size[1]);
        for tile in PictureTile::covering(size, PointSizes::new(size, shot.scene).most) {
            let painted = self.painter.paint(shot, tile, real, Haste::Waits)?;
            let drawn = painted.canvas.read();
            let drawn = if painted.needs_fxaa { fxaa::smoothed(&drawn) } else { drawn };
            self.painter.raw.check_memory()?;
            if tile.size == size {
                return Ok(drawn);
            }
            tile.paste(&drawn, &mut picture);
        }
        Ok(picture)
    }

    /// Draws what a first call of `picture` would, and leaves it in OpenGL.
    pub fn draw_settled(&mut self, shot: Shot) -> Result<Frame<'_>> {
        let mut settled = Settled::default();
        let real = settled.light(&self.context, shot, &|_| {})?;
        let whole = PictureTile::whole(shot.view.size);
        Ok(Frame::of(self.painter.paint(shot, whole, real, Haste::Waits)?, false))
    }

    /// Draws a frame that stays in OpenGL. It uses simple light until real light is ready, and never waits.
    pub fn draw(&mut self, shot: Shot) -> Result<Frame<'_>> {
        let whole = PictureTile::whole(shot.view.size);
        let Some(order @ Order { gaze, .. }) = light_feed::wanted(shot) else {
            self.live.take_if(|live| !live.is_for(shot.scene));
            return Ok(Frame::of(self.painter.paint(shot, whole, None, Haste::DrawsReady)?, false));
        };
        let live = self.live.get_or_insert_with(|| Live::new(self.wake.clone()));
        let change = live.catch_up(&self.context, gaze, false)?;
        if let Some(last) = self.painter.last.as_ref().filter(|_| change == Change::Dissolve) {
            self.cross_fade = Some(CrossFade::of(&self.context, &last.canvas, gaze)?);
        }
        self.cross_fade.take_if(|cross_fade| !cross_fade.shows_from(gaze));
        self.painter.paint(shot, whole, live.light(shot), Haste::DrawsReady)?;
        // Light starts only after the painting, so that the first frame has every core.
        live.follow(order);
        let painted = self.painter.last.as_ref().expect("it has just been painted");
        if let Some(cross_fade) = &self.cross_fade {
            cross_fade.draw(&painted.canvas, &mut self.painter.shaders)?;
        }
        Ok(Frame::of(painted, live.is_fading || self.cross_fade.is_some()))
    }

    /// The frame that was drawn last, if there is one.
    pub fn last_frame(&self) -> Option<Frame<'_>> {
        self.painter.last.as_ref().map(|painted| Frame::of(painted, false))
    }

    /// Whether the light of the last `draw` has yet to settle.
    pub fn is_refining(&self) -> bool {
        self.live.as_ref().is_some_and(Live::is_refining)
    }

    /// How many shaders have been compiled.
    pub fn shader_count(&self) -> usize {
        self.painter.shaders.count()
    }

    /// Draws a shot again until every shader is ready, as a window does while the eye stands still.
    pub fn warm_up(&mut self, shot: Shot) -> Result<()> {
        while self.painter.last.as_ref().is_some_and(|last| last.is_warming_up) {
            self.draw(shot)?;
        }
        self.finish();
        Ok(())
    }

    /// Waits for the light of a shot that has been drawn. Returns false if it has none to wait for.
    pub fn wait_for_light(&mut self, shot: Shot) -> Result<bool> {
        let Some((Order { gaze, .. }, live)) = light_feed::wanted(shot).zip(self.live.as_mut())
        else {
            return Ok(false);
        };
        live.catch_up(&self.context, gaze, true)?;
        self.draw(shot)?;
        self.finish();
        Ok(true)
    }
}
