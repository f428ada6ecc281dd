//! Compiles each variant of a shader when it is first needed.

use super::atlas::TEXEL_SCALE;
use super::exposure::LOCAL_ADAPTATION;
use super::failure::failed;
use super::tone::{KNEE, PALING};
use super::variant::Variant;
use crate::base::diagnostic::Result;
use crate::light::{ATLAS, PAGE_TABLE, SUBTABLE_SIDE};
use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::program::ProgramCreationInput;
use glium::uniforms::Uniforms;
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, Program, Surface};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// A pass over the whole picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Screen {
    EyeDome,
    Edges,
    Sky,
    CrossFade,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shader {
    Surface,
    QueryBox,
    Screen(Screen),
}

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("shaders/", $file))),*) };
}

impl Shader {
    /// The vertex shader and the fragment shader.
    pub fn sources(self, variant: &Variant) -> [&'static str; 2] {
        let (surface, screen) = (joined!("surface.vert"), joined!("screen.vert"));
        let real = joined!(
            "color.glsl",
            "facing.glsl",
            "lamps.glsl",
            "sky.glsl",
            "traced.glsl",
            "stored.glsl",
            "gloss.glsl",
            "real.glsl",
            "surface.frag"
        );
        let simple =
            joined!("color.glsl", "facing.glsl", "lamps.glsl", "simple.glsl", "surface.frag");
        match self {
            Self::Surface => [surface, if variant.real { real } else { simple }],
            Self::QueryBox => [joined!("query_box.vert"), joined!("query_box.frag")],
            Self::Screen(Screen::EyeDome) => [screen, joined!("eye_dome.frag")],
            Self::Screen(Screen::Edges) => [screen, joined!("edges.frag")],
            Self::Screen(Screen::Sky) => [screen, joined!("color.glsl", "sky.glsl", "sky.frag")],
            Self::Screen(Screen::CrossFade) => [screen, joined!("cross_fade.frag")],
        }
    }
}

pub struct Shaders {
    context: Rc<Context>,
    compiled: FxHashMap<(Shader, Variant), Program>,
}

impl Shaders {
    pub fn new(context: &Rc<Context>) -> Self {
        Self { context: context.clone(), compiled: FxHashMap::default() }
    }

    /// How many have been compiled.
    pub fn count(&self) -> usize {
        self.compiled.len()
    }

    pub fn surface(&mut self, variant: Variant) -> Result<&Program> {
        self.get(Shader::Surface, variant)
    }

    pub fn query_box(&mut self) -> Result<&Program> {
        self.get(Shader::QueryBox, Variant::default())
    }

    /// Draws one triangle that covers the whole target.
    pub fn draw_screen(
        &mut self,
        target: &mut impl Surface,
        pass: Screen,
        variant: Variant,
        values: &impl Uniforms,
        parameters: &DrawParameters,
    ) -> Result<()> {
        let program = self.get(Shader::Screen(pass), variant)?;
        let order = NoIndices(PrimitiveType::TrianglesList);
        target
            .draw(EmptyVertexAttributes { len: 3 }, order, program, values, parameters)
            .map_err(failed)
    }

    pub fn get(&mut self, shader: Shader, variant: Variant) -> Result<&Program> {
        Ok(match self.compiled.entry((shader, variant)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(compile(&self.context, variant, shader.sources(&variant))?)
            }
        })
    }
}

/// A variant's switches, and the constants that the GLSL shares with the Rust, as macros.
pub fn defines(variant: &Variant) -> String {
    let values = [
        ("ATLAS_SIZE", format!("vec2({}, {})", ATLAS[0], ATLAS[1])),
        ("PAGE_TABLE_WIDTH", PAGE_TABLE[0].to_string()),
        ("PAGE_TABLE_SHIFT", PAGE_TABLE[0].ilog2().to_string()),
        ("SUBTABLE_SIDE", format!("{SUBTABLE_SIDE}.0")),
        ("TEXEL_LIGHT", format!("{:?}", TEXEL_SCALE * TEXEL_SCALE)),
        ("KNEE", format!("{KNEE:?}")),
        ("PALING", format!("{PALING:?}")),
        ("LOCAL_ADAPTATION", format!("{LOCAL_ADAPTATION:?}")),
    ];
    variant.defines() + &values.map(|(name, value)| format!("#define {name} {value}\n")).concat()
}

fn compile(context: &Rc<Context>, variant: Variant, sources: [&str; 2]) -> Result<Program> {
    let defines = defines(&variant);
    let [vertex_shader, fragment_shader] =
        &sources.map(|source| format!("#version 330 core\n{defines}{source}"));
    let input = ProgramCreationInput::SourceCode {
        vertex_shader,
        fragment_shader,
        tessellation_control_shader: None,
        tessellation_evaluation_shader: None,
        geometry_shader: None,
        transform_feedback_varyings: None,
        outputs_srgb: true,
        uses_point_size: variant.splat,
    };
    Program::new(context, input).map_err(failed)
}
