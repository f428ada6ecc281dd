//! PLY meshes and point clouds.

mod color;
mod table;

use super::context::check_primitives;
use super::model::{Model, index_out_of_range};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::limits;
use crate::base::number::model_position;
use crate::files::source::Opened;
use crate::import::Context;
use crate::world::polygon::add_polygon;
use crate::world::{BARE, Mesh, PartKind, Tag, Vertex};
use color::color_reader;
use std::collections::HashMap;
use std::path::Path;
use table::{Element, Table, column, columns};

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let bytes = file.into_text().into_bytes(limits::FILE_BYTES)?;
    let mut table = Table::new(&bytes);
    let model = read_elements(context, path, &mut table);
    model.map_err(|error| error.at(Place::line(path, table.line)))
}

fn read_elements(context: &mut Context, path: &Path, table: &mut Table) -> Result<Model> {
    let header = table.read_header()?;
    header.textures.iter().for_each(|name| context.protect(path, name));
    let mut reader = Reader {
        context,
        model: Model::new(path),
        cloud: Mesh::default(),
        used: Vec::new(),
        textures: &header.textures,
        materials: HashMap::new(),
    };
    for element in header.elements.iter().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" => reader.read_vertices(table, element)?,
            "face" => reader.read_faces(table, element)?,
            "edge" => reader.read_edges(table, element)?,
            "tristrips" => {
                let problem = "PLY triangle strips are not read";
                return Err(
                    Diagnostic::error("unsupported-format", problem).advise("export plain faces")
                );
            }
            _ => table.for_each_row(element, |_, _| Ok(()))?,
        }
    }
    table.finish()?;
    let Reader { context, mut model, cloud, .. } = reader;
    if table.has_more_data() {
        let problem = "there is more data than the header counts";
        let advice = "the rest is left out; correct its `element` counts";
        context.warn("count-mismatch", problem, advice, Place::file(path));
    }
    if model.mesh.primitive_count() == 0 {
        model.mesh = cloud;
        return model.into_points(context);
    }
    Ok(model)
}

fn needs(element: &Element, what: &str) -> Diagnostic {
    Diagnostic::error("bad-header", format!("the element {} has no {what}", quoted(&element.name)))
}

struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    model: Model,
    /// Every vertex in the file.
    cloud: Mesh,
    /// The index of each vertex in the model, once a face has used it.
    used: Vec<Option<u32>>,
    textures: &'a [Vec<u8>],
    materials: HashMap<(Option<usize>, bool), u32>,
}

impl Reader<'_, '_> {
    fn read_vertices(&mut self, table: &mut Table, element: &Element) -> Result<()> {
        let xyz =
            columns(element, &[["x", "y", "z"]]).ok_or_else(|| needs(element, "x, y and z"))?;
        let normal = columns(element, &[["nx", "ny", "nz"]]);
        let uv = columns(
            element,
            &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]],
        );
        let color = color_reader(table, element);
        check_primitives(element.count / 3)?;
        table.for_each_row(element, |row, _| {
            self.cloud.add_vertex(&Vertex {
                position: model_position(xyz.map(|column| row[column][0]))?,
                uv: uv.map(|uv| uv.map(|column| row[column][0] as f32)),
                second_uv: None,
                normal: normal.map(|normal| normal.map(|column| row[column][0] as f32)),
                color: color(row),
            });
            Ok(())
        })
    }

    fn check_index(&self, index: f64) -> Result<()> {
        let count = self.cloud.positions.len();
        match index.fract() == 0.0 && (0.0..count as f64).contains(&index) {
            true => Ok(()),
            false => Err(index_out_of_range(index, count)),
        }
    }

    /// A face's own S T or colour needs a vertex of its own.
    fn corner(&mut self, index: f64, uv: Option<[f32; 2]>, color: Option<[f32; 4]>) -> Result<u32> {
        self.check_index(index)?;
        let vertex = || self.cloud.vertex(index as u32);
        if uv.is_some() || color.is_some() {
            let vertex = vertex();
            return Ok(self.model.mesh.add_vertex(&Vertex {
                uv: uv.or(vertex.uv),
                color: color.or(vertex.color),
                ..vertex
            }));
        }
        self.used.resize(self.cloud.positions.len(), None);
        Ok(*self.used[index as usize].get_or_insert_with(|| self.model.mesh.add_vertex(&vertex())))
    }

    fn read_faces(&mut self, table: &mut Table, element: &Element) -> Result<()> {
        let indices = column(element, &["vertex_indices", "vertex_index"], true)
            .ok_or_else(|| needs(element, "list `vertex_indices`"))?;
        let (uvs, texture) =
            (column(element, &["texcoord"], true), column(element, &["texnumber"], false));
        let color = color_reader(table, element);
        let mut corners = Vec::new();
        table.for_each_row(element, |row, line| {
            if self.context.skips_face(row[indices].len(), &self.model.file, line) {
                return row[indices].iter().try_for_each(|&index| self.check_index(index));
            }
            let uvs = uvs.map_or(&[][..], |column| row[column].as_chunks().0);
            corners.clear();
            for (corner, &index) in row[indices].iter().enumerate() {
                let uv = uvs.get(corner).map(|uv| uv.map(|value| value as f32));
                corners.push(self.corner(index, uv, color(row))?);
            }
            let has_uvs = !uvs.is_empty() || !self.cloud.uvs[0].is_empty();
            let texture = Some(texture.map_or(0, |column| row[column][0] as usize))
                .filter(|&number| has_uvs && number < self.textures.len());
            let translucent = corners.iter().any(|&corner| self.model.mesh.color(corner)[3] < 1.0);
            let material = if texture.is_some() || translucent {
                self.material(texture, translucent)
            } else {
                BARE[usize::from(has_uvs)]
            };
            let part = self.model.mesh.add_part(PartKind::Group(0), material, true, None);
            add_polygon(&mut self.model.mesh, &corners, Tag { part, line })?;
            self.context.spend(corners.len() as u64 - 2)
        })
    }

    fn material(&mut self, texture: Option<usize>, translucent: bool) -> u32 {
        *self.materials.entry((texture, translucent)).or_insert_with(|| {
            let image = texture.map(|number| {
                let path = self.context.model_file(&self.model.file, &self.textures[number]);
                self.context.located_image(path, Place::file(&self.model.file))
            });
            self.context.add_plain_material(None, [1.0; 4], image, translucent)
        })
    }

    fn read_edges(&mut self, table: &mut Table, element: &Element) -> Result<()> {
        let [from, to] = columns(element, &[["vertex1", "vertex2"]])
            .ok_or_else(|| needs(element, "vertex1 and vertex2"))?;
        let color = color_reader(table, element);
        table.for_each_row(element, |row, line| {
            let ends = [
                self.corner(row[from][0], None, color(row))?,
                self.corner(row[to][0], None, color(row))?,
            ];
            let part = self.model.add_bare_part(false);
            self.model.mesh.lines.push(ends, Tag { part, line });
            self.context.spend(1)
        })
    }
}
