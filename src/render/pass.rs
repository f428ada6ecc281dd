//! One draw call: from a look to the shader, uniforms and state that draw it.

use super::cloud::PointSizes;
use super::depth_slices::{self, Slicing};
use super::failure::failed;
use super::frame_plan::FramePlan;
use super::lens::{DepthPath, Lens, narrow_matrix};
use super::real::RealLight;
use super::shaders::Shaders;
use super::textures::{ImpostorMaps, Textures, sampled};
use super::uniforms::Values;
use super::variant::{Attributes, Conditions, LightLookup, Role, Variant, is_colorless};
use super::vertices::{GpuChart, GpuCopy, GpuVertex, Vertices, bounds_of, in_order};
use super::{lights, look_values};
use crate::base::Affine;
use crate::base::camera::MOST_CLIP_PLANES;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, narrow};
use crate::scene::Scene;
use crate::settings::Shading;
use crate::world::{Alpha, Look};
use cgmath::InnerSpace;
use glium::backend::Context;
use glium::draw_parameters::ClipControlDepth;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::IndexBufferSlice;
use glium::uniforms::{MinifySamplerFilter::Nearest, UniformBuffer};
use glium::vertex::VertexBufferSlice;
use glium::{
    BackfaceCullingMode, Blend, BlendingFunction, Depth, DepthTest, DrawParameters,
    LinearBlendingFactor, PolygonMode, Surface,
};
use std::rc::Rc;

/// A look that wins ties is drawn nearer by this factor, which is more than the rasteriser's error.
const TIE_BREAK: f64 = 1.0001;
/// Outlines are dark on a lit face, but can still be seen against black.
const OUTLINE: [f32; 4] = [0.04, 0.04, 0.045, 1.0];

const CLIP_PLANE_NAMES: [&str; MOST_CLIP_PLANES] =
    ["planes[0]", "planes[1]", "planes[2]", "planes[3]", "planes[4]", "planes[5]"];

/// The transform, or the transforms, from a buffer's vertices to the space of the lens.
pub enum Instancing<'a> {
    One(Affine),
    Many { copies: VertexBufferSlice<'a, GpuCopy>, mirrored: bool },
}

pub struct Surfaces<'a> {
    pub vertices: &'a Vertices,
    pub indices: IndexBufferSlice<'a, u16>,
    pub attributes: Attributes,
    pub light: LightLookup,
    pub impostor: Option<&'a ImpostorMaps>,
    /// The bounds of all the copies, relative to the eye.
    pub bounds: Bounds,
}

pub struct Pass<'a> {
    pub context: &'a Rc<Context>,
    pub target: SimpleFrameBuffer<'a>,
    pub shaders: &'a mut Shaders,
    pub textures: &'a Textures,
    pub scene: &'a Scene,
    pub lens: &'a Lens,
    pub plan: &'a FramePlan,
    /// The plan's conditions, unless a step has changed them for itself.
    pub conditions: Conditions,
    pub light_buffer: &'a UniformBuffer<lights::Block>,
    pub real: Option<RealLight<'a>>,
    pub triangles: u64,
}

impl<'a> Pass<'a> {
    /// Draws a part of the world, which a white model takes the colours from.
    pub fn draw(
        &mut self,
        surfaces: Surfaces,
        look: &Look,
        instancing: &Instancing,
        role: Role,
    ) -> Result<()> {
        self.submit(surfaces, &self.in_model(look, role), instancing, role)
    }

    /// The variant that `draw` would use.
    pub fn variant_of(
        &self,
        look: &Look,
        has: Attributes,
        role: Role,
        instanced: bool,
        light: LightLookup,
    ) -> Variant {
        let look = self.as_seen(&self.in_model(look, role), self.conditions.shading_of(role));
        Variant::choose(&look, has, role, instanced, light, &self.conditions)
    }

    fn in_model(&self, look: &Look, role: Role) -> Look {
        if self.conditions.is_white && role == Role::Surface { look.whitened() } else { *look }
    }

    fn submit(
        &mut self,
        surfaces: Surfaces,
        look: &Look,
        instancing: &Instancing,
        role: Role,
    ) -> Result<()> {
        let shading = self.conditions.shading_of(role);
        let mut look = self.as_seen(look, shading);
        if role == Role::Line && self.plan.outlines && is_colorless(&look, surfaces.attributes) {
            look.color = OUTLINE;
        }
        let instanced = matches!(instancing, Instancing::Many { .. });
        let Surfaces { attributes, light, .. } = surfaces;
        let variant = Variant::choose(&look, attributes, role, instanced, light, &self.conditions);
        let mut streams = surfaces.vertices.streams(&variant);
        let mut values = self.view_values(&variant);
        let (copies, mirrored) = match instancing {
            Instancing::One(to_space) => {
                values.set("to_space", narrow_matrix(&(*to_space).into()));
                if variant.smooth || variant.charted || variant.impostor {
                    values.set("normal_to_space", normal_matrix(to_space));
                }
                values.set_if(variant.charted, "mirrored", to_space.mirrors());
                (1, to_space.mirrors())
            }
            Instancing::Many { copies, mirrored } => {
                let stream = copies.per_instance().map_err(|_| failed("it cannot draw copies"))?;
                streams.0.push(stream.into());
                (copies.len(), *mirrored)
            }
        };
        for (name, texture) in look_values::add(&look, &variant, &mut values) {
            let sampler = match surfaces.impostor {
                Some(maps) => sampled(&maps.colors, Nearest),
                None => self.textures.sampler(&self.scene.world, texture)?,
            };
            values.set(name, sampler);
        }
        if let Some(maps) = surfaces.impostor.filter(|_| variant.impostor) {
            values.set("impostor_normals", sampled(&maps.normals, Nearest));
        }
        if let Some(real) = self.real.filter(|_| variant.real) {
            real.add_values(&variant, light, self.lens.eye, &mut values);
        }
        if role == Role::Surface {
            self.triangles += (surfaces.indices.len() / 3 * copies) as u64;
        }
        let mut parameters = self.parameters(&look, mirrored, shading);
        parameters.color_mask = [role != Role::Depth; 4].into();
        let program = self.shaders.surface(variant)?;
        let slicing = match shading {
            Shading::Wireframe | Shading::Xray => Slicing::Whole,
            _ if look.alpha == Alpha::Blend => Slicing::Abutting,
            _ => Slicing::Overlapping,
        };
        let nearer = if look.wins_ties { TIE_BREAK } else { 1.0 };
        for slice in depth_slices::covering(self.lens, &surfaces.bounds, slicing, nearer) {
            values.set("to_clip", narrow_matrix(&slice.to_clip));
            parameters.depth.range = slice.depth_range;
            self.target
                .draw(streams.clone(), &surfaces.indices, program, &values, &parameters)
                .map_err(failed)?;
            values.named.pop();
        }
        Ok(())
    }

    /// Uploads and draws a few triangles that share no vertices, and are relative to the eye. They keep their colour in a white model.
    /// With `charts`, they have normals and a place on a chart for each vertex.
    pub fn draw_loose(
        &mut self,
        corners: &[GpuVertex],
        charts: Option<Vec<GpuChart>>,
        look: &Look,
        role: Role,
    ) -> Result<()> {
        if corners.is_empty() {
            return Ok(());
        }
        let attributes = Attributes { normals: charts.is_some(), ..Attributes::default() };
        let light = if charts.is_some() { LightLookup::Charts } else { LightLookup::Around };
        let places = charts.unwrap_or_default();
        let vertices = &Vertices::upload(self.context, corners, attributes, &places)?;
        let indices = in_order(self.context, corners.len())?;
        let indices = indices.slice(..).expect("a buffer lies within itself");
        let surfaces = Surfaces {
            vertices,
            indices,
            attributes,
            light,
            impostor: None,
            bounds: bounds_of(corners),
        };
        self.submit(surfaces, look, &Instancing::One(Affine::identity()), role)
    }

    fn view_values(&self, variant: &Variant) -> Values<'a> {
        let (lens, environment) = (self.lens, &self.scene.world.environment);
        let lights = variant.reads_lights().then_some(self.light_buffer);
        let mut values = Values { named: Vec::with_capacity(16), lights };
        let narrow = |vector: cgmath::Vector4<f64>| [0, 1, 2, 3].map(|at| vector[at] as f32);
        values.set_if(
            variant.on_top || variant.blended || variant.faces,
            "viewer",
            narrow(lens.viewer),
        );
        for (name, &plane) in CLIP_PLANE_NAMES.into_iter().zip(&lens.clip_planes) {
            values.set(name, narrow(plane));
        }
        values.set_if(variant.traced, "to_picture", lens.to_picture);
        values.set_if(variant.lifted || variant.xray, "gain", self.conditions.gain);
        values.set_if(variant.lit, "ambient", self.plan.lights.ambient);
        if variant.splat {
            let (PointSizes { least, most }, Bounds { min, max }) =
                (self.plan.points, self.scene.bulk);
            values.set("splat", [lens.pixels_a_unit as f32, least as f32, most as f32]);
            values.set("heights", [(min.y - lens.eye.y) as f32, (max.y - min.y).max(1e-9) as f32]);
        }
        if let Some([near, far]) = environment.fog {
            values.set("fog", [near as f32, (far - near) as f32]);
            values.set("background", environment.plain_background());
        }
        values
    }

    fn as_seen(&self, look: &Look, shading: Shading) -> Look {
        let light_background =
            self.scene.world.environment.plain_background().iter().sum::<f32>() > 1.5;
        match shading {
            // The light's thread decodes the late maps, so they are ready only once its light is this world's.
            Shading::Shaded if let Some(real) = self.real => {
                look.in_real_light(if real.is_current { &self.scene.world.images } else { &[] })
            }
            Shading::Shaded | Shading::White => *look,
            Shading::Wireframe if light_background => {
                Look { color: [0.01, 0.01, 0.02, 1.0], ..Look::PLAIN }
            }
            Shading::Normals if matches!(look.alpha, Alpha::Cutout(_)) => *look,
            Shading::Normals => Look { two_sided: look.two_sided, ..Look::PLAIN },
            Shading::Wireframe | Shading::Xray => Look::PLAIN,
        }
    }

    /// The depth state that every draw call shares. Depth is reversed, so nearer is greater.
    pub fn depth_parameters(&self, write: bool) -> DrawParameters<'static> {
        DrawParameters {
            depth: Depth { test: DepthTest::IfMoreOrEqual, write, ..Depth::default() },
            clip_control_depth: match self.lens.depth_path {
                DepthPath::ZeroToOne => ClipControlDepth::ZeroToOne,
                DepthPath::MinusOneToOne => ClipControlDepth::NegativeOneToOne,
            },
            dithering: false,
            ..DrawParameters::default()
        }
    }

    fn parameters(&self, look: &Look, mirrored: bool, shading: Shading) -> DrawParameters<'static> {
        use LinearBlendingFactor::{
            One, OneMinusSourceAlpha, OneMinusSourceColor, SourceAlpha, Zero,
        };
        use PolygonMode::{Fill, Line};
        let blend = |source, destination| Blend {
            color: BlendingFunction::Addition { source, destination },
            alpha: BlendingFunction::Addition { source: Zero, destination: One },
            ..Blend::default()
        };
        let (writes, blend) = match (shading, look.alpha) {
            // Screen blending adds layers as light does, but never reaches white.
            (Shading::Xray, _) => (false, blend(One, OneMinusSourceColor)),
            (_, Alpha::Blend) => (false, blend(SourceAlpha, OneMinusSourceAlpha)),
            _ => (true, Blend::default()),
        };
        let mut shared = self.depth_parameters(writes);
        if shading == Shading::Xray {
            shared.depth.test = DepthTest::Overwrite;
        }
        DrawParameters {
            blend,
            backface_culling: match (look.two_sided, mirrored) {
                (true, _) => BackfaceCullingMode::CullingDisabled,
                (false, false) => BackfaceCullingMode::CullClockwise,
                (false, true) => BackfaceCullingMode::CullCounterClockwise,
            },
            polygon_mode: if shading == Shading::Wireframe { Line } else { Fill },
            point_size: Some(self.plan.points.least as f32),
            clip_planes_bitmask: (1 << self.conditions.clip_planes) - 1,
            ..shared
        }
    }
}

/// The matrix is scaled to about 1, so that f32 holds it whatever the size of the copy.
fn normal_matrix(to_space: &Affine) -> [[f32; 3]; 3] {
    let turn = to_space.for_normals();
    let longest = (0..3).map(|axis| turn[axis].magnitude()).fold(f64::MIN_POSITIVE, f64::max);
    [0, 1, 2].map(|column| narrow(turn[column] / longest))
}
