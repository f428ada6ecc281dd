//! Draws a scene. The window, `render`, `replay` and `bench` all come through `Renderer::draw`.

mod buffers;
mod canvas;
pub mod context;
mod depth_map;
mod lights;
mod occlusion;
mod pass;
mod raw;
mod shaders;
mod stage;
mod textures;
mod tiles;
mod translucent;
mod visibility;

pub use canvas::Canvas;

use crate::base::camera::{Lens, Pose, Viewpoint};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Bounds, Mat4};
use crate::scene::{Hit, Scene};
use crate::settings::{Shading, Style};
use glium::Surface;
use glium::backend::Context;
use glium::uniforms::UniformBuffer;
use lights::Lighting;
use occlusion::Occlusion;
use pass::Pass;
use shaders::Shaders;
use stage::Stage;
use std::rc::Rc;
use textures::Textures;
use tiles::Tile;
use visibility::Frustum;

/// What a frame shows.
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub pose: Pose,
    pub seconds: f64,
    pub eye_height: f64,
    pub highlight: Option<Hit>,
}

impl<'a> Shot<'a> {
    pub fn new(scene: &'a Scene, Viewpoint { pose, seconds, eye_height }: Viewpoint) -> Self {
        Self { scene, pose, seconds, eye_height, highlight: None }
    }
}

pub struct Frame<'a> {
    pub canvas: &'a Canvas,
    pub triangles: u64,
    /// From the world to clip space.
    pub projection: Mat4,
}

fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("opengl", format!("OpenGL failed: {cause}"))
        .advise("a smaller picture, smaller textures or a newer driver may help")
}

/// In pixels.
fn point_size([_, height]: [u32; 2]) -> u32 {
    const POINTS_A_HEIGHT: u32 = 300;
    ((height + POINTS_A_HEIGHT / 2) / POINTS_A_HEIGHT).max(2)
}

pub struct Renderer {
    context: Rc<Context>,
    raw: raw::RawGl,
    software: bool,
    shaders: Shaders,
    occlusion: Occlusion,
    light_buffer: UniformBuffer<lights::Block>,
    canvas: Option<Canvas>,
    stage: Option<(Stage, Textures)>,
}

impl Renderer {
    pub fn new(gl: &context::OpenGl) -> Result<Self> {
        let context = &gl.context;
        let name = context.get_opengl_renderer_string().to_lowercase();
        let software = ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"]
            .iter()
            .any(|known| name.contains(known));
        Ok(Self {
            context: context.clone(),
            raw: gl.raw,
            software,
            shaders: Shaders::new(context),
            occlusion: Occlusion::new(context, software.then_some(gl.raw))?,
            light_buffer: UniformBuffer::empty(context).map_err(failed)?,
            canvas: None,
            stage: None,
        })
    }

    pub fn driver(&self) -> &str {
        self.context.get_opengl_renderer_string()
    }

    /// Waits until all that was asked for has been drawn.
    pub fn finish(&self) {
        self.context.finish();
    }

    /// A picture of any size.
    pub fn picture(&mut self, shot: &Shot, style: &Style) -> Result<image::RgbImage> {
        let mut picture = image::RgbImage::new(style.size[0], style.size[1]);
        for tile in Tile::covering(style.size, point_size(style.size)) {
            let drawn = self.draw_tile(shot, style, tile)?.canvas.read();
            self.raw.check_memory()?;
            if tile.size == style.size {
                return Ok(drawn);
            }
            tile.paste(&drawn, &mut picture);
        }
        Ok(picture)
    }

    /// A frame that stays in OpenGL.
    pub fn draw(&mut self, shot: &Shot, style: &Style) -> Result<Frame<'_>> {
        self.draw_tile(shot, style, Tile::whole(style.size))
    }

    fn draw_tile(&mut self, shot: &Shot, style: &Style, tile: Tile) -> Result<Frame<'_>> {
        let (scene, pose, context) = (shot.scene, shot.pose, &self.context);
        let world = &*scene.world;
        let antialias = style.render.antialias.chosen().unwrap_or(!self.software);
        let canvas = match self
            .canvas
            .take()
            .filter(|canvas| canvas.size == tile.size && canvas.is_antialiased() == antialias)
        {
            Some(canvas) => canvas,
            None => Canvas::new(context, &self.raw, tile.size, antialias)?,
        };
        let canvas = &*self.canvas.insert(canvas);
        let stage = match self.stage.take().filter(|(stage, _)| stage.has_world_of(scene)) {
            Some((stage, textures)) if stage.shows(scene, style.shading) => (stage, textures),
            kept => (
                Stage::new(context, scene, style.shading)?,
                kept.map_or_else(|| Textures::new(context, world), |kept| kept.1),
            ),
        };
        let (stage, textures) = self.stage.insert(stage);
        textures.set_filter(
            style.render.filter,
            style.render.anisotropy.chosen().unwrap_or(if self.software { 1 } else { 8 }),
        );

        let transforms = world.piece_transforms(shot.seconds);
        let spinning = stage
            .spinning_bounds
            .iter()
            .map(|(piece, bounds)| bounds.transformed(&transforms[*piece]));
        let bounds = spinning.fold(world.bounds, Bounds::union);
        let [width, height] = style.size.map(f64::from);
        let lens = Lens::fitted(style.fov, width / height, pose.eye, shot.eye_height, &bounds);
        let from_eye = Mat4::from_translation(-pose.eye);
        let to_space: Vec<Mat4> = transforms.iter().map(|transform| from_eye * transform).collect();
        let to_clip = lens.projection() * pose.orientation();
        let lighting = Lighting::of(world, &to_space, &Frustum::new(&to_clip));
        let to_clip = tile.crop(style.size) * to_clip;
        let lit = world.has_own_lighting();
        if lit {
            self.light_buffer.write(&lighting.block);
        }

        let mut pass = Pass {
            context,
            target: canvas.target()?,
            shaders: &mut self.shaders,
            textures,
            world,
            shading: style.shading,
            lens,
            to_clip,
            point_size: point_size(style.size) as f32,
            lit,
            lighting: &lighting,
            light_buffer: &self.light_buffer,
            triangles: 0,
        };
        let [r, g, b] =
            if style.shading == Shading::Xray { [0.0; 3] } else { world.environment.background };
        pass.target.clear_color_srgb_and_depth((r, g, b, 1.0), 1.0);
        self.occlusion.begin_frame(tile.size, antialias);
        let occludes =
            style.render.culling && matches!(style.shading, Shading::Shaded | Shading::Normals);
        stage.draw(
            &mut pass,
            &to_space,
            style.render.culling,
            occludes.then_some(&mut self.occlusion),
        )?;
        if let Some(hit) = &shot.highlight {
            stage.draw_highlight(&mut pass, hit, &to_space)?;
        }
        canvas.resolve()?;
        let triangles = pass.triangles;
        // A buffer or texture that got no memory must not be drawn with again.
        self.raw.check_memory().inspect_err(|_| self.stage = None)?;
        Ok(Frame { canvas, triangles, projection: to_clip * from_eye })
    }
}
