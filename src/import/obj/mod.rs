//! Wavefront OBJ.

mod line;
mod lists;
mod mtl;
mod smoothing;

use super::model::Model;
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::limits;
use crate::base::number::{word, words};
use crate::files::source::parse_in_order;
use crate::files::source::{Blocks, Opened};
use crate::import::Context;
use crate::world::polygon::add_polygon;
use crate::world::{BARE, PartKind, Tag};
use line::{Block, Content, Corner, Element, Name, name};
use lists::Lists;
use smoothing::Smoothing;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let progress = context.progress;
    let mut reader = Reader {
        context,
        model: Model::new(path),
        lists: Lists::default(),
        state: State::default(),
        library: mtl::Library::new(),
    };
    let mut outcome = Ok(());
    parse_in_order(file, limits::MODEL_LINE_BYTES, progress, Block::parse, |block| {
        outcome = reader.read_block(block);
        outcome.is_ok()
    })?;
    outcome.map_err(|error| error.at(Place::line(path, reader.state.line)))?;
    if reader.state.ends_inside_line || !reader.state.continued.is_empty() {
        reader.context.warn_of_truncation("line", Place::line(path, reader.state.line));
    }
    reader.finish()
}

fn shown(name: &[u8]) -> Arc<str> {
    String::from_utf8_lossy(name).into()
}

/// Faces that share a group and a material. A library may come later, so names wait for the end.
struct Run {
    group: u32,
    group_name: Option<Name>,
    material: Option<(Name, u32)>,
    has_uvs: bool,
}

#[derive(Default)]
struct State {
    line: u32,
    continued: Vec<u8>,
    ends_inside_line: bool,
    group: u32,
    group_name: Option<Name>,
    object_name: Option<Name>,
    group_numbers: HashMap<[Option<Name>; 2], u32>,
    /// The material in force, and the line that asked for it.
    material: Option<(Name, u32)>,
    smoothing: Smoothing,
    runs: Vec<Run>,
    current_runs: [Option<u32>; 2],
    libraries: Vec<Name>,
    library_missing: bool,
    skipped_curves: bool,
    vertices: Vec<u32>,
}

struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    model: Model,
    lists: Lists,
    state: State,
    library: mtl::Library,
}

impl Reader<'_, '_> {
    fn read_block(&mut self, block: Block) -> Result<()> {
        for (range, content) in block.lines {
            self.state.line = self.state.line.saturating_add(1);
            // OBJ has no counts and no closing word, so this is the only sign of a file cut short.
            self.state.ends_inside_line =
                range.end == block.bytes.len() && !matches!(content, Content::Blank);
            let text = &block.bytes[range];
            if self.state.continued.len() + text.len() > limits::MODEL_LINE_BYTES {
                return Err(Blocks::line_too_long(limits::MODEL_LINE_BYTES));
            } else if self.state.continued.is_empty() {
                self.interpret(content, text, &block.corners)?;
            } else if text.trim_ascii_end().ends_with(b"\\") {
                self.interpret(Content::Continued, text, &[])?;
            } else {
                let (whole, mut corners) =
                    ([&std::mem::take(&mut self.state.continued), text].concat(), Vec::new());
                self.interpret(line::parse_line(&whole, &mut corners), &whole, &corners)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn interpret(&mut self, content: Content, text: &[u8], corners: &[Corner]) -> Result<()> {
        let lists = &mut self.lists;
        match content {
            Content::Blank => {}
            Content::Position(position, color) => {
                lists.add_position(position, color, &mut self.model.mesh)
            }
            Content::Uv(uv) => lists.uvs.push(uv),
            Content::Normal(normal) => lists.normals.push(normal),
            Content::Element(Element::Face, ref range)
                if range.len() < 3 && self.state.ends_inside_line => {}
            Content::Element(element, range) => self.add_element(element, &corners[range])?,
            Content::Continued => {
                let text = text.trim_ascii_end();
                self.state.continued.extend(text[..text.len() - 1].iter().chain(b" "));
            }
            Content::Other => self.read_other(text)?,
            Content::Broken(_) if self.state.ends_inside_line => {}
            Content::Broken(error) => return Err(*error),
        }
        Ok(())
    }

    #[inline]
    fn add_element(&mut self, element: Element, corners: &[Corner]) -> Result<()> {
        let (state, mesh) = (&mut self.state, &mut self.model.mesh);
        let is_face = element == Element::Face;
        if is_face && self.context.skips_face(corners.len(), &self.model.file, state.line) {
            return corners
                .iter()
                .try_for_each(|&corner| self.lists.resolve(corner, state.line).map(drop));
        }
        let has_uvs =
            is_face && !self.lists.uvs.is_empty() && corners.iter().all(|corner| corner.uv != 0);
        let part = *state.current_runs[usize::from(has_uvs)].get_or_insert_with(|| {
            let group_name = state.group_name.clone().or(state.object_name.clone());
            let (group, material) = (state.group, state.material.clone());
            state.runs.push(Run { group, group_name, material, has_uvs });
            state.runs.len() as u32 - 1
        });
        let tag = Tag { part, line: state.line };
        state.vertices.clear();
        for &corner in corners {
            let mut indices = self.lists.resolve(corner, state.line)?;
            if is_face {
                indices.normal = state.smoothing.normal_or_group(indices.normal);
            }
            state.vertices.push(self.lists.vertex(indices, mesh));
        }
        let before = mesh.primitive_count();
        match element {
            Element::Face => add_polygon(mesh, &state.vertices, tag)?,
            Element::Line => {
                state.vertices.windows(2).for_each(|ends| mesh.lines.push([ends[0], ends[1]], tag))
            }
            Element::Points => {
                state.vertices.iter().for_each(|&vertex| mesh.points.push([vertex], tag))
            }
        }
        self.context.spend(mesh.primitive_count() - before)
    }

    fn read_other(&mut self, text: &[u8]) -> Result<()> {
        let (rest, keyword) = word(text).unwrap_or_default();
        let state = &mut self.state;
        let named = || Some(name(rest)).filter(|name| !name.is_empty());
        match &keyword.to_ascii_lowercase()[..] {
            b"o" => (state.object_name, state.group_name) = (named(), None),
            b"g" => state.group_name = named(),
            b"usemtl" => {
                state.material =
                    named().filter(|name| &**name != b"(null)").map(|name| (name, state.line))
            }
            b"s" => {
                state.smoothing.select(words(rest).next().unwrap_or_default());
                return Ok(());
            }
            b"mtllib" => return self.read_libraries(rest),
            b"curv" | b"surf" if !std::mem::replace(&mut state.skipped_curves, true) => {
                let problem = "free-form curves and surfaces are left out";
                let place = Place::line(&self.model.file, state.line);
                self.context.warn("left-out", problem, "export them as meshes", place);
            }
            // A vertex that went unread would shift every later index.
            [b'v' | b'f', 0x80..=0xff, ..]
            | [b'v', b't' | b'n', 0x80..=0xff, ..]
            | [b'v' | b'f', b'-' | b',' | b'0'..=b'9', ..] => {
                let problem = format!("{} is not an OBJ statement", quoted(keyword));
                return Err(Diagnostic::error("bad-line", problem)
                    .advise("put a plain space after the keyword"));
            }
            _ if keyword.contains(&0) => {
                let problem = "this is binary data, not an OBJ model";
                return Err(Diagnostic::error("binary-file", problem));
            }
            _ => return Ok(()),
        }
        let next = state.group_numbers.len() as u32 + 1;
        state.group = *state
            .group_numbers
            .entry([state.object_name.clone(), state.group_name.clone()])
            .or_insert(next);
        state.current_runs = [None; 2];
        Ok(())
    }

    /// The format separates names with spaces, but exporters also write one name that has spaces.
    fn read_libraries(&mut self, rest: &[u8]) -> Result<()> {
        let file = self.model.file.clone();
        let several = words(rest).all(|word| word.to_ascii_lowercase().ends_with(b".mtl"));
        for name in if several { words(rest).map(name).collect() } else { vec![name(rest)] } {
            if self.state.libraries.contains(&name) {
                continue;
            }
            let path = match self.context.model_file(&file, &name) {
                Ok(path) if self.context.sources.exists(&path) => Ok(path),
                // Renaming a model and its library leaves the old name inside the model.
                missing => {
                    self.context.sources.find(&file.with_extension("mtl")).map_or(missing, Ok)
                }
            };
            if let Err(error) =
                path.and_then(|path| mtl::read(self.context, &path, &file, &mut self.library))
            {
                self.state.library_missing = true;
                let warning = Diagnostic { code: "missing-material", ..error.into_warning() };
                let warning = warning.advise("the model is drawn without its materials");
                self.context.say(warning.at(Place::line(&file, self.state.line)));
            }
            self.state.libraries.push(name);
        }
        Ok(())
    }

    fn finish(self) -> Result<Model> {
        let Self { context, mut model, lists, state, library } = self;
        lists.check_early_indices(&model.file)?;
        if model.mesh.primitive_count() == 0 {
            for index in 0..lists.positions.len() {
                model.mesh.add_vertex(&lists.bare_vertex(index));
            }
            return model.into_points(context);
        }
        state.smoothing.add_normals(&lists, &mut model.mesh);
        drop(lists);

        let (mut ids, mut parts) = (HashMap::new(), Vec::new());
        for Run { group, group_name, material, has_uvs } in state.runs {
            let definition = material.as_ref().and_then(|(name, _)| library.get(&**name));
            let id = material.and_then(|(name, line)| {
                *ids.entry((name.clone(), has_uvs && definition.is_some())).or_insert_with(|| {
                    if definition.is_none() && !state.library_missing {
                        let problem = format!("no library defines the material {}", quoted(&*name));
                        let place = Place::line(&model.file, line);
                        let advice = "its faces are drawn plain";
                        context.warn("missing-material", problem, advice, place);
                    }
                    definition.map(|definition| definition.add_to(context, shown(&name), has_uvs))
                })
            });
            let (id, name) = (id.unwrap_or(BARE[usize::from(has_uvs)]), group_name.as_deref());
            parts.push(model.mesh.add_part(PartKind::Group(group), id, true, name.map(shown)));
        }
        model.mesh.tags_mut().for_each(|tag| tag.part = parts[tag.part as usize]);
        Ok(model)
    }
}
