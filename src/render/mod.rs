//! Draws a view of a scene. The window, `render`, `replay` and `bench` all come through here.
//!
//! A `View` becomes a `Lens`. `Waves` and `Occlusion` cull the scene's branches to clusters, a
//! `DrawList` turns those into calls, and the `Stage` runs its passes over them.

mod canvas;
mod chunk;
mod cloud;
pub mod context;
mod depth_map;
mod draw_list;
mod lens;
mod lights;
mod occlusion;
mod pass;
mod raw;
mod shaders;
mod stage;
mod textures;
mod tiles;
mod translucent;
mod variant;
mod vertices;
mod waves;

pub use canvas::Canvas;

use crate::base::camera::View;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::Mat4;
use crate::scene::{Kind, Scene, Selection};
use crate::settings::{Shading, Style};
use crate::world::{Lighting, World};
use cloud::PointSizes;
use glium::backend::Context;
use glium::uniforms::UniformBuffer;
use glium::{Api, CapabilitiesSource, Surface, Version};
use lens::{DepthPath, Lens};
use lights::FrameLights;
use occlusion::Occlusion;
use pass::Pass;
use shaders::Shaders;
use stage::Stage;
use std::rc::Rc;
use std::sync::{Arc, Weak};
use textures::Textures;
use tiles::Tile;
use variant::Conditions;

const SOFTWARE_RENDERERS: [&str; 5] =
    ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];
const GPU_ANISOTROPY: u16 = 8;

/// What a frame shows, and how.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub style: &'a Style,
    pub highlight: Option<Selection>,
}

impl<'a> Shot<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, style: &'a Style) -> Self {
        Self { scene, view, style, highlight: None }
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

/// What has been uploaded of one world.
struct Uploaded {
    world: Weak<World>,
    stage: Stage,
    textures: Textures,
}

pub struct Renderer {
    context: Rc<Context>,
    raw: raw::RawGl,
    software: bool,
    depth_path: DepthPath,
    shaders: Shaders,
    occlusion: Occlusion,
    light_buffer: UniformBuffer<lights::Block>,
    canvas: Option<Canvas>,
    uploaded: Option<Uploaded>,
}

impl Renderer {
    pub fn new(gl: &context::OpenGl) -> Result<Self> {
        let context = &gl.context;
        let name = context.get_opengl_renderer_string().to_lowercase();
        let software = SOFTWARE_RENDERERS.iter().any(|known| name.contains(known));
        let has_clip_control = *context.get_version() >= Version(Api::Gl, 4, 5)
            || context.get_extensions().gl_arb_clip_control;
        Ok(Self {
            context: context.clone(),
            raw: gl.raw,
            software,
            depth_path: if has_clip_control {
                DepthPath::ZeroToOne
            } else {
                DepthPath::MinusOneToOne
            },
            shaders: Shaders::new(context),
            occlusion: Occlusion::new(context, software.then_some(gl.raw))?,
            light_buffer: UniformBuffer::empty(context).map_err(failed)?,
            canvas: None,
            uploaded: None,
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
    pub fn picture(&mut self, shot: Shot) -> Result<image::RgbImage> {
        let size = shot.view.size;
        let mut picture = image::RgbImage::new(size[0], size[1]);
        for tile in Tile::covering(size, PointSizes::new(size, shot.scene).most) {
            let drawn = self.draw_tile(shot, tile)?.canvas.read();
            self.raw.check_memory()?;
            if tile.size == size {
                return Ok(drawn);
            }
            tile.paste(&drawn, &mut picture);
        }
        Ok(picture)
    }

    /// A frame that stays in OpenGL.
    pub fn draw(&mut self, shot: Shot) -> Result<Frame<'_>> {
        self.draw_tile(shot, Tile::whole(shot.view.size))
    }

    fn draw_tile(
        &mut self,
        Shot { scene, view, style, highlight }: Shot,
        tile: Tile,
    ) -> Result<Frame<'_>> {
        let (context, world, settings) = (&self.context, &*scene.world, &style.render);
        let antialias = settings.antialias.chosen().unwrap_or(!self.software);
        let canvas = match self
            .canvas
            .take()
            .filter(|canvas| canvas.size == tile.size && canvas.is_antialiased() == antialias)
        {
            Some(canvas) => canvas,
            None => Canvas::new(context, &self.raw, tile.size, antialias)?,
        };
        let canvas = &*self.canvas.insert(canvas);
        let current = Arc::downgrade(&scene.world);
        self.uploaded.take_if(|uploaded| !uploaded.world.ptr_eq(&current));
        let Uploaded { stage, textures, .. } = self.uploaded.get_or_insert_with(|| Uploaded {
            world: current,
            stage: Stage::default(),
            textures: Textures::new(context, world),
        });
        let anisotropy =
            settings.anisotropy.chosen().unwrap_or(if self.software { 1 } else { GPU_ANISOTROPY });
        textures.set_filter(settings.filter, anisotropy);

        // Every tile must choose the same lights.
        let lights = FrameLights::of(
            scene,
            &Lens::new(view, Tile::whole(view.size), &scene.bounds, self.depth_path),
        );
        let lens = Lens::new(view, tile, &scene.bounds, self.depth_path);
        let conditions = Conditions {
            shading: style.shading,
            lighting: world.environment.lighting,
            plain_lights: lights.plain,
            physical_lights: lights.physical,
            fog: world.environment.fog.is_some(),
            clip_planes: lens.clip_planes.len() as u8,
            writes_depth: lens.writes_depth(),
        };
        if conditions.uses_lights() {
            self.light_buffer.write(&lights.block);
        }
        let mut pass = Pass {
            context,
            target: canvas.target()?,
            shaders: &mut self.shaders,
            textures,
            world,
            lens: &lens,
            conditions,
            points: PointSizes::new(view.size, scene),
            heights: [scene.bulk.min.y, scene.bulk.max.y],
            fading_doors: if style.shading == Shading::Shaded {
                scene.fading_doors(lens.eye)
            } else {
                Default::default()
            },
            outlines: world.environment.lighting == Lighting::Default
                && style.shading == Shading::Shaded
                && scene.branches(Kind::Triangles).total() > 0,
            lights: &lights,
            light_buffer: &self.light_buffer,
            triangles: 0,
        };
        let [r, g, b] =
            if style.shading == Shading::Xray { [0.0; 3] } else { world.environment.background };
        pass.target.clear_color_srgb_and_depth((r, g, b, 1.0), 0.0);
        self.occlusion.begin_frame(tile.size, antialias);
        let occludes = settings.culling
            && lens.near.is_some()
            && matches!(style.shading, Shading::Shaded | Shading::Normals);
        stage.draw(
            &mut pass,
            scene,
            settings,
            occludes.then_some(&mut self.occlusion),
            highlight,
        )?;
        canvas.resolve()?;
        let triangles = pass.triangles;
        // A buffer or texture that got no memory must not be drawn with again.
        self.raw.check_memory().inspect_err(|_| self.uploaded = None)?;
        Ok(Frame {
            canvas,
            triangles,
            projection: lens.to_clip * Mat4::from_translation(-lens.eye),
        })
    }
}
