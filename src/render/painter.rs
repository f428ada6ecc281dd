//! Draws one tile of a shot, in whatever light it is given.

use super::canvas::Canvas;
use super::cloud::PointSizes;
use super::context;
use super::detail::Haste;
use super::failure::failed;
use super::gpu_scene::GpuScene;
use super::lens::{DepthPath, Frustum, Lens};
use super::lights::{self, FrameLights};
use super::occlusion::Occlusion;
use super::pass::Pass;
use super::raw;
use super::real::RealLight;
use super::shaders::Shaders;
use super::shot::Shot;
use super::textures::Textures;
use super::tiles::PictureTile;
use super::variant::{Conditions, RealConditions};
use crate::base::diagnostic::Result;
use crate::base::geometry::Mat4;
use crate::scene::Kind;
use crate::settings::Shading;
use crate::world::{LightKind, Lighting, World};
use glium::backend::Context;
use glium::uniforms::UniformBuffer;
use glium::{Api, CapabilitiesSource, Surface, Version};
use std::rc::Rc;
use std::sync::{Arc, Weak};

const SOFTWARE_RENDERERS: [&str; 5] =
    ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];
const GPU_ANISOTROPY: u16 = 8;

/// What has been uploaded of one world.
struct Uploaded {
    world: Weak<World>,
    gpu_scene: GpuScene,
    textures: Textures,
}

/// The last picture, with what a `Frame` tells of it.
pub struct Painted {
    pub canvas: Canvas,
    pub triangles: u64,
    pub projection: Mat4,
}

pub struct Painter {
    context: Rc<Context>,
    pub raw: raw::RawGl,
    software: bool,
    depth_path: DepthPath,
    pub shaders: Shaders,
    occlusion: Occlusion,
    light_buffer: UniformBuffer<lights::Block>,
    pub last: Option<Painted>,
    uploaded: Option<Uploaded>,
}

impl Painter {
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
            last: None,
            uploaded: None,
        })
    }

    pub fn paint(
        &mut self,
        Shot { scene, view, style, highlight, caps, is_panoramic }: Shot,
        tile: PictureTile,
        real: Option<RealLight>,
        haste: Haste,
    ) -> Result<&Painted> {
        let (context, world, settings) = (&self.context, &*scene.world, &style.render);
        let is_saved_in_real_light = haste == Haste::Waits && real.is_some();
        let antialias =
            settings.antialias.chosen().unwrap_or(!self.software || is_saved_in_real_light);
        let canvas = match self
            .last
            .take()
            .map(|last| last.canvas)
            .filter(|canvas| canvas.size == tile.size && canvas.is_antialiased() == antialias)
        {
            Some(canvas) => canvas,
            None => Canvas::new(context, &self.raw, tile.size, antialias)?,
        };
        let current = Arc::downgrade(&scene.world);
        self.uploaded.take_if(|uploaded| !uploaded.world.ptr_eq(&current));
        let Uploaded { gpu_scene, textures, .. } = self.uploaded.get_or_insert_with(|| Uploaded {
            world: current,
            gpu_scene: GpuScene::default(),
            textures: Textures::new(context, world),
        });
        let anisotropy =
            settings.anisotropy.chosen().unwrap_or(if self.software { 1 } else { GPU_ANISOTROPY });
        textures.set_filter(settings.filter, anisotropy);

        // Every tile, and every side of a panorama, must choose the same lights.
        let whole = Lens::new(view, PictureTile::whole(view.size), &scene.bounds, self.depth_path);
        let seen = if is_panoramic { Frustum::ALL_ROUND } else { whole.frustum(0.0) };
        let (lights, lighting) = match real {
            Some(real) => (
                FrameLights::real(scene, whole.eye, &seen, &real.map.beginning.sky),
                Lighting::None,
            ),
            None if style.light_in(world) == LightKind::None => (FrameLights::NONE, Lighting::None),
            None => (FrameLights::simple(scene, whole.eye, &seen), world.environment.lighting),
        };
        let lens = Lens::new(view, tile, &scene.bounds, self.depth_path);
        let [plain_lights, physical_lights] = if real.is_some() { [0; 2] } else { lights.counts };
        let conditions = Conditions {
            shading: style.shading,
            lighting,
            plain_lights,
            physical_lights,
            real: real.map(|real| RealConditions {
                adapts: real.adapts,
                has_sun: real.map.beginning.sky.sun.is_some(),
                sees_sun: real.map.around.sun > 0.0,
                has_environment_map: real.map.environment_map.is_some(),

                moving_lamps: lights.counts[0],
                still_lamps: lights.counts[1],
            }),
            shows_sky: world.environment.background.is_none()
                && real.is_some_and(|real| {
                    real.map.beginning.sky.is_daylight || world.environment.sky.is_some()
                }),
            fog: world.environment.fog.is_some(),
            clip_planes: lens.clip_planes.len() as u8,
        };
        if conditions.uses_lights() || lights.counts != [0; 2] {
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
            outlines: world.environment.lines_are_outlines()
                && style.light_in(world) != LightKind::None
                && style.shading == Shading::Shaded
                && scene.branches(Kind::Triangles).total() > 0,
            lights: &lights,
            light_buffer: &self.light_buffer,
            real,
            triangles: 0,
        };
        let [r, g, b] = if style.shading == Shading::Xray {
            [0.0; 3]
        } else {
            world.environment.plain_background()
        };
        // The sky fills whatever is left.
        let color = (!conditions.shows_sky).then_some((r, g, b, 1.0));
        pass.target.clear(None, color, true, Some(0.0), None);
        self.occlusion.begin_frame(tile.size, antialias);
        let occludes = settings.culling
            && lens.near.is_some()
            && matches!(style.shading, Shading::Shaded | Shading::Normals);
        super::caps::draw(&mut pass, caps)?;
        gpu_scene.draw(
            &mut pass,
            scene,
            settings,
            occludes.then_some(&mut self.occlusion),
            highlight,
            haste,
        )?;
        canvas.resolve()?;
        let triangles = pass.triangles;
        // A buffer or texture that got no memory must not be drawn with again.
        self.raw.check_memory().inspect_err(|_| self.uploaded = None)?;
        let projection = lens.to_clip * Mat4::from_translation(-lens.eye);
        Ok(self.last.insert(Painted { canvas, triangles, projection }))
    }
}
