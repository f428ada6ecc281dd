//! Compiles each variant of a shader when it is first needed.

use super::failed;
use super::variant::Variant;
use crate::base::diagnostic::Result;
use glium::Program;
use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

pub struct Shaders {
    context: Rc<Context>,
    surfaces: FxHashMap<Variant, Program>,
    probe: Option<Program>,
    relief: Option<Program>,
}

impl Shaders {
    pub fn new(context: &Rc<Context>) -> Self {
        Self { context: context.clone(), surfaces: FxHashMap::default(), probe: None, relief: None }
    }

    pub fn surface(&mut self, variant: Variant) -> Result<&Program> {
        Ok(match self.surfaces.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let sources =
                    [include_str!("shaders/surface.vert"), include_str!("shaders/surface.frag")];
                entry.insert(compile(&self.context, variant, sources)?)
            }
        })
    }

    /// `writes_depth` must be the same at every call.
    pub fn probe(&mut self, writes_depth: bool) -> Result<&Program> {
        let program = match self.probe.take() {
            Some(program) => program,
            None => compile(
                &self.context,
                Variant { writes_depth, ..Variant::default() },
                [include_str!("shaders/probe.vert"), include_str!("shaders/probe.frag")],
            )?,
        };
        Ok(self.probe.insert(program))
    }

    pub fn relief(&mut self) -> Result<&Program> {
        let sources = [include_str!("shaders/relief.vert"), include_str!("shaders/relief.frag")];
        let program = self
            .relief
            .take()
            .map_or_else(|| compile(&self.context, Variant::default(), sources), Ok)?;
        Ok(self.relief.insert(program))
    }
}

fn compile(context: &Rc<Context>, variant: Variant, sources: [&str; 2]) -> Result<Program> {
    let defines = variant.defines();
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
        uses_point_size: variant.speck,
    };
    Program::new(context, input).map_err(failed)
}
