//! One draw call: from a look to the shader, uniforms and state that draw it.

use super::cloud::PointSizes;
use super::depth_slices::{self, Slicing};
use super::failure::failed;
use super::frame_plan::FramePlan;
use super::lens::{DepthPath, Lens, MOST_CLIP_PLANES, narrow_matrix};
use super::lights;
use super::real::{Named, RealLight};
use super::shaders::Shaders;
use super::textures::Textures;
use super::variant::{Attributes, Conditions, LightLookup, Role, Variant, is_colorless};
use super::vertices::{GpuCopy, Vertices};
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, linear_to_srgb, narrow};
use crate::scene::Scene;
use crate::settings::Shading;
use crate::world::{Alpha, Look, Texture};
use cgmath::{InnerSpace, Vector4};
use glium::backend::Context;
use glium::draw_parameters::ClipControlDepth;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::IndexBufferSlice;
use glium::uniforms::{AsUniformValue, UniformBuffer, UniformValue, Uniforms};
use glium::vertex::VertexBufferSlice;
use glium::{
    BackfaceCullingMode, Blend, BlendingFunction, Depth, DepthTest, DrawParameters,
    LinearBlendingFactor, PolygonMode, Surface,
};
use std::rc::Rc;

/// What wins ties is drawn as if this much nearer: a millimetre in ten metres, and more than rasterising is out by.
const TIE_BREAK: f64 = 1.0001;
/// Dark on a lit face, and still seen against black.
const OUTLINE: [f32; 4] = [0.04, 0.04, 0.045, 1.0];

const CLIP_PLANE_NAMES: [&str; MOST_CLIP_PLANES] = [
    "clip_planes[0]",
    "clip_planes[1]",
    "clip_planes[2]",
    "clip_planes[3]",
    "clip_planes[4]",
    "clip_planes[5]",
];

/// From a buffer's vertices to the space of the lens.
pub enum Instancing<'a> {
    One(Affine),
    Many { copies: VertexBufferSlice<'a, GpuCopy>, mirrored: bool },
}

pub struct Surfaces<'a> {
    pub vertices: &'a Vertices,
    pub indices: IndexBufferSlice<'a, u16>,
    pub attributes: Attributes,
    pub light: LightLookup,
    /// Of all the copies, relative to the eye.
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

pub struct Values<'a> {
    pub named: Vec<Named<'a>>,
    pub lights: Option<&'a UniformBuffer<lights::Block>>,
}

impl Uniforms for Values<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.named.iter().for_each(|&(name, value)| visit(name, value));
        self.lights.iter().for_each(|lights| visit("Lights", lights.as_uniform_value()));
    }
}

fn vec4<'a>(vector: Vector4<f64>) -> UniformValue<'a> {
    UniformValue::Vec4(vector.map(|value| value as f32).into())
}

impl<'a> Pass<'a> {
    pub fn draw(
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
        let variant = Variant::choose(
            &look,
            surfaces.attributes,
            role,
            instanced,
            surfaces.light,
            &self.conditions,
        );
        let (mut streams, mut values) =
            (surfaces.vertices.streams(&variant), self.view_values(&variant));
        let (copies, mirrored) = match instancing {
            Instancing::One(to_space) => {
                values.push(("to_space", UniformValue::Mat4(narrow_matrix(&(*to_space).into()))));
                values.extend(
                    (variant.smooth || variant.charted)
                        .then(|| ("normal_to_space", normal_matrix(to_space))),
                );
                values.extend(
                    variant.charted.then(|| ("mirrored", UniformValue::Bool(to_space.mirrors()))),
                );
                (1, to_space.mirrors())
            }
            Instancing::Many { copies, mirrored } => {
                streams.0.push(
                    copies.per_instance().map_err(|_| failed("it cannot draw copies"))?.into(),
                );
                (copies.len(), *mirrored)
            }
        };
        self.add_look_values(&look, &variant, &mut values)?;
        if let Some(real) = self.real.filter(|_| variant.real) {
            real.add_values(&variant, surfaces.light, &mut values);
        }
        if role == Role::Surface {
            self.triangles += (surfaces.indices.len() / 3 * copies) as u64;
        }
        let mut parameters = DrawParameters {
            color_mask: if role == Role::Depth {
                (false, false, false, false)
            } else {
                (true, true, true, true)
            },
            ..self.parameters(&look, mirrored, shading)
        };
        let mut values =
            Values { named: values, lights: variant.reads_lights().then_some(self.light_buffer) };
        let program = self.shaders.surface(variant)?;
        let slicing = match shading {
            Shading::Wireframe | Shading::Xray => Slicing::Whole,
            _ if look.alpha == Alpha::Blend => Slicing::Abutting,
            _ => Slicing::Overlapping,
        };
        let nearer = if look.wins_ties { TIE_BREAK } else { 1.0 };
        for slice in depth_slices::covering(self.lens, &surfaces.bounds, slicing, nearer) {
            values.named.push(("to_clip", UniformValue::Mat4(narrow_matrix(&slice.to_clip))));
            parameters.depth.range = slice.depth_range;
            self.target
                .draw(streams.clone(), &surfaces.indices, program, &values, &parameters)
                .map_err(failed)?;
            values.named.pop();
        }
        Ok(())
    }

    fn view_values(&self, variant: &Variant) -> Vec<Named<'a>> {
        let (lens, environment) = (self.lens, &self.scene.world.environment);
        let mut values = Vec::with_capacity(16);
        values.extend(
            (variant.on_top || variant.blended || variant.faces)
                .then(|| ("viewer", vec4(lens.viewer))),
        );
        values.extend(CLIP_PLANE_NAMES.into_iter().zip(lens.clip_planes.iter().copied().map(vec4)));
        values.extend(
            variant.lit.then_some(("ambient", UniformValue::Vec3(self.plan.lights.ambient))),
        );
        if variant.splat {
            let PointSizes { least, most } = self.plan.points;
            let [low, high] = [self.scene.bulk.min.y, self.scene.bulk.max.y];
            values.extend([
                (
                    "splat",
                    UniformValue::Vec3([lens.pixels_a_unit as f32, least as f32, most as f32]),
                ),
                (
                    "heights",
                    UniformValue::Vec2([(low - lens.eye.y) as f32, (high - low).max(1e-9) as f32]),
                ),
            ]);
        }
        if let Some([near, far]) = environment.fog {
            values.extend([
                ("fog", UniformValue::Vec2([near as f32, (far - near) as f32])),
                ("background", UniformValue::Vec3(environment.plain_background())),
            ]);
        }
        values
    }

    fn add_look_values(
        &self,
        look: &Look,
        variant: &Variant,
        values: &mut Vec<Named<'a>>,
    ) -> Result<()> {
        let [r, g, b, alpha] = look.color;
        let [r, g, b] = match (variant.linear, variant.adapts) {
            (false, _) => [r, g, b].map(linear_to_srgb),
            // See `rolled_off` in `sky.glsl`.
            (true, true) => [r, g, b].map(|channel| linear_to_srgb(channel).powi(2)),
            (true, false) => [r, g, b],
        };
        values.push(("base_color", UniformValue::Vec4([r, g, b, alpha])));
        if let Alpha::Cutout(cutoff) = look.alpha {
            values.push(("cutoff", UniformValue::Float(cutoff)));
        }
        values.extend(variant.glowing.then(|| {
            (
                "glow",
                UniformValue::Vec3(
                    look.glow.map(|channel| if variant.real { channel } else { channel.min(1.0) }),
                ),
            )
        }));
        values.extend(
            variant.glossy.then_some(("finish", UniformValue::Vec2([look.roughness, look.metal]))),
        );
        let normal_map = look.normal_map.filter(|_| variant.normal_map > 0);
        let occlusion_map = look.occlusion_map.filter(|_| variant.occlusion_map > 0);
        for (name, map) in [("normal_strength", normal_map), ("occlusion_strength", occlusion_map)]
        {
            values.extend(map.map(|(_, strength)| (name, UniformValue::Float(strength))));
        }
        for (names, texture) in [
            (["base_image", "base_u", "base_v"], look.texture.filter(|_| variant.base_map > 0)),
            (["glow_image", "glow_u", "glow_v"], look.glow_map.filter(|_| variant.glow_map > 0)),
            (
                ["finish_image", "finish_u", "finish_v"],
                look.finish_map.filter(|_| variant.finish_map > 0),
            ),
            (["normal_image", "normal_u", "normal_v"], normal_map.map(|(map, _)| map)),
            (["occlusion_image", "occlusion_u", "occlusion_v"], occlusion_map.map(|(map, _)| map)),
        ] {
            let Some(texture) = texture else { continue };
            let [u, v] = texture.transform.rows().map(UniformValue::Vec3);
            values.extend(names.into_iter().zip([
                self.textures.sampler(&self.scene.world, texture)?,
                u,
                v,
            ]));
        }
        Ok(())
    }

    fn as_seen(&self, look: &Look, shading: Shading) -> Look {
        let light_background =
            self.scene.world.environment.plain_background().iter().sum::<f32>() > 1.5;
        match shading {
            Shading::Shaded if self.real.is_some() => {
                // Until the light is this world's own, its late maps may still be decoding.
                let is_ready = |map: &Texture| {
                    self.real.is_some_and(|real| real.is_current)
                        && self.scene.world.images[map.image as usize].decoded().is_some()
                };
                Look {
                    finish_map: look.finish_map.filter(is_ready),
                    normal_map: look.normal_map.filter(|(map, _)| is_ready(map)),
                    occlusion_map: look.occlusion_map.filter(|(map, _)| is_ready(map)),
                    ..*look
                }
            }
            Shading::Shaded => *look,
            Shading::Wireframe if light_background => {
                Look { color: [0.01, 0.01, 0.02, 1.0], ..Look::PLAIN }
            }
            Shading::Normals if matches!(look.alpha, Alpha::Cutout(_)) => *look,
            Shading::Normals => Look { two_sided: look.two_sided, ..Look::PLAIN },
            Shading::Wireframe | Shading::Xray => Look::PLAIN,
        }
    }

    /// What every draw call shares: nearer is greater.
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
        use LinearBlendingFactor::{One, OneMinusSourceAlpha, SourceAlpha, Zero};
        let blend = |source, destination| Blend {
            color: BlendingFunction::Addition { source, destination },
            alpha: BlendingFunction::Addition { source: Zero, destination: One },
            ..Blend::default()
        };
        let (writes, blend) = match (shading, look.alpha) {
            (Shading::Xray, _) => (false, blend(One, One)),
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
            polygon_mode: if shading == Shading::Wireframe {
                PolygonMode::Line
            } else {
                PolygonMode::Fill
            },
            point_size: Some(self.plan.points.least as f32),
            clip_planes_bitmask: (1 << self.conditions.clip_planes) - 1,
            ..shared
        }
    }
}

/// Scaled to about 1, so that f32 holds it whatever the size of the copy.
fn normal_matrix<'a>(to_space: &Affine) -> UniformValue<'a> {
    let turn = to_space.for_normals();
    let longest = (0..3).map(|axis| turn[axis].magnitude()).fold(f64::MIN_POSITIVE, f64::max);
    UniformValue::Mat3([0, 1, 2].map(|column| narrow(turn[column] / longest)))
}
