//! The OpenGL back end: carries out the plan of a frame for one tile of a picture.

use super::canvas::Canvas;
use super::context;
use super::detail::Haste;
use super::failure::failed;
use super::frame_plan::{Driver, FramePlan};
use super::gain;
use super::gpu_scene::GpuScene;
use super::lens::{DepthPath, Lens};
use super::lights;
use super::occlusion::Occlusion;
use super::pass::Pass;
use super::raw;
use super::real::RealLight;
use super::shaders::Shaders;
use super::shot::Shot;
use super::textures::Textures;
use super::tiles::PictureTile;
use super::variant::Conditions;
use super::warm_up::WarmUp;
use crate::base::diagnostic::Result;
use crate::base::geometry::Mat4;
use crate::settings::Shading;
use crate::world::{LightKind, World};
use glium::backend::Context;
use glium::uniforms::UniformBuffer;
use glium::{Api, CapabilitiesSource, Surface, Version};
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

const SOFTWARE_RENDERERS: [&str; 5] =
    ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];

/// What has been uploaded of one world.
struct Uploaded {
    world: Weak<World>,
    gpu_scene: GpuScene,
    textures: Textures,
    warm_up: WarmUp,
    /// See `gain`. Each is worked out when it is first needed.
    gains: [OnceCell<f32>; 2],
}

/// The last picture, with what a `Frame` tells of it.
pub struct Painted {
    pub canvas: Canvas,
    pub triangles: u64,
    pub projection: Mat4,
    /// See `FramePlan::fxaa`.
    pub needs_fxaa: bool,
    /// Whether there are shaders for a later frame to compile.
    pub is_warming_up: bool,
}

pub struct Painter {
    context: Rc<Context>,
    pub raw: raw::RawGl,
    driver: Driver,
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
        let is_software = SOFTWARE_RENDERERS.iter().any(|known| name.contains(known));
        let has_clip_control = *context.get_version() >= Version(Api::Gl, 4, 5)
            || context.get_extensions().gl_arb_clip_control;
        let depth_path =
            if has_clip_control { DepthPath::ZeroToOne } else { DepthPath::MinusOneToOne };
        Ok(Self {
            context: context.clone(),
            raw: gl.raw,
            driver: Driver { is_software, depth_path },
            shaders: Shaders::new(context),
            occlusion: Occlusion::new(context, is_software.then_some(gl.raw))?,
            light_buffer: UniformBuffer::empty(context).map_err(failed)?,
            last: None,
            uploaded: None,
        })
    }

    pub fn paint(
        &mut self,
        shot: Shot,
        tile: PictureTile,
        real: Option<RealLight>,
        haste: Haste,
    ) -> Result<&Painted> {
        let (context, scene) = (&self.context, shot.scene);
        let plan = FramePlan::new(shot, self.driver, real.map(|real| real.conditions()), haste);
        let suits =
            |canvas: &Canvas| canvas.size == tile.size && canvas.is_antialiased() == plan.antialias;
        let canvas = match self.last.take().map(|last| last.canvas).filter(suits) {
            Some(canvas) => canvas,
            None => Canvas::new(context, self.raw, tile.size, plan.antialias)?,
        };
        let current = Arc::downgrade(&scene.world);
        self.uploaded.take_if(|uploaded| !uploaded.world.ptr_eq(&current));
        let Uploaded { gpu_scene, textures, warm_up, gains, .. } =
            self.uploaded.get_or_insert_with(|| Uploaded {
                world: current,
                gpu_scene: GpuScene::default(),
                textures: Textures::new(context, &scene.world),
                warm_up: WarmUp::default(),
                gains: Default::default(),
            });
        textures.set_filter(shot.style.render.filter, plan.anisotropy);
        if plan.conditions.uses_lights() || plan.lights.counts != [0; 2] {
            self.light_buffer.write(&plan.lights.block);
        }
        let lens = Lens::new(shot.view, tile, &scene.bounds, self.driver.depth_path);
        let gain = match plan.conditions.shading {
            Shading::Shaded if plan.lifts_shadows => {
                *gains[0].get_or_init(|| gain::for_scan(scene))
            }
            Shading::Xray => *gains[1].get_or_init(|| gain::for_xray(scene)),
            _ => 1.0,
        };
        let mut pass = Pass {
            context,
            target: canvas.target()?,
            shaders: &mut self.shaders,
            textures,
            scene,
            lens: &lens,
            plan: &plan,
            conditions: Conditions { gain, ..plan.conditions },
            light_buffer: &self.light_buffer,
            real,
            triangles: 0,
        };
        let color = plan.clear_color.map(|[r, g, b]| (r, g, b, 1.0));
        pass.target.clear(None, color, true, Some(0.0), None);
        self.occlusion.begin_frame(tile.size, plan.antialias);
        gpu_scene.draw(&mut pass, shot, plan.occlusion_culling.then_some(&mut self.occlusion))?;
        let triangles = pass.triangles;
        let has_its_light = real
            .map_or(shot.style.light_in(&scene.world) != LightKind::Real, |real| real.is_current);
        let is_walked = haste == Haste::DrawsReady
            && plan.conditions.shading == Shading::Shaded
            && lens.near.is_some();
        let is_warming_up =
            is_walked && has_its_light && warm_up.advance(&mut pass, shot.view.pose)?;
        canvas.resolve()?;
        // A buffer or texture that got no memory must not be drawn with again.
        self.raw.check_memory().inspect_err(|_| self.uploaded = None)?;
        let projection = lens.to_clip * Mat4::from_translation(-lens.eye);
        Ok(self.last.insert(Painted {
            canvas,
            needs_fxaa: plan.fxaa,
            is_warming_up,
            triangles,
            projection,
        }))
    }
}
