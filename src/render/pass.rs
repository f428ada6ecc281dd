//! One frame's draw calls: from a material to the shader, uniforms and state that draw it.

use super::lights::{self, Lighting};
use super::shaders::{Shaders, Variant};
use super::textures::Textures;
use super::{Shading, failed};
use crate::base::camera::Lens;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Mat3, Mat4, linear_to_srgb, mirrors, normal_matrix};
use crate::world::{Alpha, Material, Mesh, World};
use cgmath::InnerSpace;
use glium::backend::Context;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::IndicesSource;
use glium::uniforms::{AsUniformValue, UniformBuffer, UniformValue, Uniforms};
use glium::vertex::VerticesSource;
use glium::{
    BackfaceCullingMode, Blend, BlendingFunction, Depth, DepthTest, DrawParameters,
    LinearBlendingFactor, PolygonMode, Surface,
};
use std::rc::Rc;

/// Where a buffer's vertices are, and which attributes they have.
#[derive(Clone, Copy)]
pub struct Placing {
    to_space: [[f32; 4]; 4],
    normal_to_space: [[f32; 3]; 3],
    mirrored: bool,
    pub smooth: bool,
    pub colored: bool,
}

impl Placing {
    pub fn new(to_space: &Mat4) -> Self {
        let normals = normal_matrix(to_space);
        let normals: Mat3 = normals
            / (0..3).map(|axis| normals[axis].magnitude()).fold(f64::MIN_POSITIVE, f64::max);
        let normal_to_space =
            [0, 1, 2].map(|column| crate::base::geometry::narrow(normals[column]));
        Self {
            to_space: narrow_matrix(to_space),
            normal_to_space,
            mirrored: mirrors(to_space),
            smooth: true,
            colored: true,
        }
    }

    pub fn of_mesh(mesh: &Mesh, to_space: &Mat4) -> Self {
        let placing = Self::new(&(to_space * Mat4::from_translation(mesh.origin)));
        Self { smooth: !mesh.normals.is_empty(), colored: !mesh.colors.is_empty(), ..placing }
    }
}

pub fn narrow_matrix(matrix: &Mat4) -> [[f32; 4]; 4] {
    [0, 1, 2, 3].map(|column| [0, 1, 2, 3].map(|row| matrix[column][row] as f32))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Surface,
    /// A line, a point or a highlight: never lit, the same in every view, and over the face it lies on.
    Mark,
    /// A surface's depth alone.
    Depth,
}

pub struct Pass<'a> {
    pub context: &'a Rc<Context>,
    pub target: SimpleFrameBuffer<'a>,
    pub shaders: &'a mut Shaders,
    pub textures: &'a Textures,
    pub world: &'a World,
    pub shading: Shading,
    pub lens: Lens,
    /// From the world's axes with the eye at the origin.
    pub to_clip: Mat4,
    pub point_size: f32,
    pub lit: bool,
    pub lighting: &'a Lighting,
    pub light_buffer: &'a UniformBuffer<lights::Block>,
    pub triangles: u64,
}

struct Values<'a>(Vec<(&'static str, UniformValue<'a>)>);

impl Uniforms for Values<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.iter().for_each(|&(name, value)| visit(name, value));
    }
}

impl Pass<'_> {
    pub fn draw<'b>(
        &mut self,
        vertices: impl Into<VerticesSource<'b>>,
        indices: impl Into<IndicesSource<'b>>,
        material: &Material,
        placing: &Placing,
        role: Role,
    ) -> Result<()> {
        if role == Role::Depth {
            let uniforms = glium::uniform! { to_space: placing.to_space, to_clip: narrow_matrix(&self.to_clip) };
            let parameters = DrawParameters {
                color_mask: (false, false, false, false),
                ..self.parameters(material, placing, self.shading)
            };
            return self
                .target
                .draw(
                    vertices.into(),
                    indices,
                    self.shaders.surface(Variant::default())?,
                    &uniforms,
                    &parameters,
                )
                .map_err(failed);
        }
        let shading = if role == Role::Surface { self.shading } else { Shading::Shaded };
        let material = self.as_seen(material, shading);
        let environment = &self.world.environment;
        let takes_light = role == Role::Surface && shading == Shading::Shaded && !material.unlit;
        let (lit, shaded) = (takes_light && self.lit, takes_light && self.world.is_foreign());
        let vertex_colors = placing.colored && shading == Shading::Shaded;
        let glowing = material.emission != [0.0; 3];
        // The default lighting promises no formula, so it may multiply a tint into a texture in sRGB.
        let tinted = material.texture.is_some() && material.color[..3] != [1.0; 3] && !shaded;
        let linear = lit || glowing || vertex_colors || tinted;
        let [r, g, b, alpha] = material.color;
        let [r, g, b] = if linear { [r, g, b] } else { [r, g, b].map(linear_to_srgb) };
        let variant = Variant {
            textured: material.texture.is_some(),
            linear,
            shaded,
            vertex_colors,
            smooth: placing.smooth
                && (lit || shaded || matches!(shading, Shading::Normals | Shading::Xray)),
            lit,
            plain_lights: if lit { self.lighting.plain } else { 0 },
            physical_lights: if lit { self.lighting.physical } else { 0 },
            glowing,
            glow_textured: glowing && material.emission_texture.is_some(),
            cutout: matches!(material.alpha, Alpha::Cutout(_)),
            blended: material.alpha == Alpha::Blend,
            fog: environment.fog.is_some() && self.shading == Shading::Shaded,
            normals: shading == Shading::Normals,
            xray: shading == Shading::Xray,
            on_top: role == Role::Mark,
        };

        let mut values = vec![
            ("to_space", UniformValue::Mat4(placing.to_space)),
            ("normal_to_space", UniformValue::Mat3(placing.normal_to_space)),
            ("to_clip", UniformValue::Mat4(narrow_matrix(&self.to_clip))),
            ("base_color", UniformValue::Vec4([r, g, b, alpha])),
        ];
        let light_buffer = self.light_buffer;
        if lit {
            values.extend([
                ("ambient", UniformValue::Vec3(self.lighting.ambient)),
                ("Lights", light_buffer.as_uniform_value()),
            ]);
        }
        if let Some([near, far]) = environment.fog {
            values.extend([
                ("fog", UniformValue::Vec2([near as f32, (far - near) as f32])),
                ("background", UniformValue::Vec3(environment.background)),
            ]);
        }
        if let Alpha::Cutout(cutoff) = material.alpha {
            values.push(("cutoff", UniformValue::Float(cutoff)));
        }
        values.extend(glowing.then_some(("glow", UniformValue::Vec3(material.emission))));
        for (name, texture) in
            [("base_image", material.texture), ("glow_image", material.emission_texture)]
        {
            values.extend(
                texture
                    .map(|texture| self.textures.sampler(self.world, texture))
                    .transpose()?
                    .map(|sampler| (name, sampler)),
            );
        }
        let parameters = self.parameters(&material, placing, shading);
        self.target
            .draw(
                vertices.into(),
                indices,
                self.shaders.surface(variant)?,
                &Values(values),
                &parameters,
            )
            .map_err(failed)
    }

    /// Whether a pixel costs so much more than a depth test that none should be shaded twice.
    pub fn wants_depth_first(&self) -> bool {
        self.lit && self.shading == Shading::Shaded
    }

    fn as_seen(&self, material: &Material, shading: Shading) -> Material {
        let light_background = self.world.environment.background.iter().sum::<f32>() > 1.5;
        match shading {
            Shading::Shaded => *material,
            Shading::Wireframe => Material {
                color: if light_background { [0.01, 0.01, 0.02, 1.0] } else { [1.0; 4] },
                ..Material::default()
            },
            Shading::Normals if matches!(material.alpha, Alpha::Cutout(_)) => *material,
            Shading::Normals => Material { two_sided: material.two_sided, ..Material::default() },
            Shading::Xray => Material::default(),
        }
    }

    fn parameters(
        &self,
        material: &Material,
        placing: &Placing,
        shading: Shading,
    ) -> DrawParameters<'static> {
        use LinearBlendingFactor::{One, OneMinusSourceAlpha, SourceAlpha, Zero};
        let blend = |source, destination| Blend {
            color: BlendingFunction::Addition { source, destination },
            alpha: BlendingFunction::Addition { source: Zero, destination: One },
            ..Blend::default()
        };
        let (test, write, blend) = match (shading, material.alpha) {
            (Shading::Xray, _) => (DepthTest::Overwrite, false, blend(One, One)),
            (_, Alpha::Blend) => {
                (DepthTest::IfLessOrEqual, false, blend(SourceAlpha, OneMinusSourceAlpha))
            }
            _ => (DepthTest::IfLessOrEqual, true, Blend::default()),
        };
        DrawParameters {
            depth: Depth { test, write, ..Depth::default() },
            blend,
            backface_culling: match (material.two_sided, placing.mirrored) {
                (true, _) => BackfaceCullingMode::CullingDisabled,
                (false, false) => BackfaceCullingMode::CullClockwise,
                (false, true) => BackfaceCullingMode::CullCounterClockwise,
            },
            polygon_mode: if shading == Shading::Wireframe {
                PolygonMode::Line
            } else {
                PolygonMode::Fill
            },
            point_size: Some(self.point_size),
            dithering: false,
            ..DrawParameters::default()
        }
    }
}
