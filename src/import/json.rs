//! Models in the JSON layout of the LearningWebGL lessons.

use super::lenient_json::tidied;
use super::model::{Model, index_out_of_range};
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::limits;
use crate::base::number::model_position;
use crate::files::source::{Opened, split_lines};
use crate::import::Context;
use crate::world::{Tag, Vertex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::path::Path;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arrays {
    /// JavaScript writes NaN as `null`.
    vertex_positions: Vec<Option<f64>>,
    indices: Vec<f64>,
    vertex_normals: Option<Vec<Option<f32>>>,
    vertex_texture_coords: Option<Vec<Option<f32>>>,
}

/// The lists that tell a room or a structure that Apple's RoomPlan has captured.
#[derive(Deserialize)]
struct RoomPlan {
    #[serde(rename = "walls")]
    _walls: IgnoredAny,
    #[serde(rename = "openings")]
    _openings: IgnoredAny,
}

/// Parses JSON. `has_lines` is false inside a binary file.
pub fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8], has_lines: bool) -> Result<T> {
    // JSON is UTF-8, but a name typed in another encoding should not cost the whole model.
    let strictly = |bytes: &[u8]| serde_json::from_str(&String::from_utf8_lossy(bytes));
    strictly(bytes).or_else(|_| strictly(&tidied(bytes))).map_err(|error| {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        let cause: String = if error.is_eof() {
            "it is cut short".into()
        } else {
            cause.chars().take(200).collect()
        };
        let line = if has_lines { error.line() as u32 } else { 0 };
        let place = Place::span(path, line, error.column().saturating_sub(1)..error.column());
        Diagnostic::error("bad-json", format!("the JSON cannot be read: {cause}")).at(place)
    })
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let bytes = file.into_text().into_bytes(limits::FILE_BYTES)?;
    let arrays: Arrays = parse(path, &bytes, true).map_err(|error| {
        if parse::<RoomPlan>(path, &bytes, true).is_ok() {
            return Diagnostic::error("unsupported-format", "RoomPlan's JSON is not read")
                .advise("in the scanning app, export the room as OBJ or GLB, and open that");
        }
        error.advise("a JSON model is an object with the lists `vertexPositions` and `indices`")
    })?;
    let at_key = |key: &str| {
        let needle = format!("\"{key}\"");
        let found = split_lines(&bytes)
            .zip(1..)
            .find_map(|(text, line)| Some((line, memchr::memmem::find(text, needle.as_bytes())?)));
        found.map_or(Place::file(path), |(line, start)| {
            Place::span(path, line, start..start + needle.len())
        })
    };

    let count = arrays.vertex_positions.len() / 3;
    let normals = arrays.vertex_normals.unwrap_or_default();
    let uvs = arrays.vertex_texture_coords.unwrap_or_default();
    for (key, length, wanted) in [
        ("vertexPositions", arrays.vertex_positions.len(), None),
        ("indices", arrays.indices.len(), None),
        ("vertexNormals", normals.len(), Some(3 * count)),
        ("vertexTextureCoords", uvs.len(), Some(2 * count)),
    ] {
        let need = match wanted {
            None if length % 3 != 0 => "it needs a multiple of 3".into(),
            Some(wanted) if length != wanted && length > 0 => {
                format!("{count} vertices need {wanted}")
            }
            _ => continue,
        };
        let problem = format!("`{key}` has {length} numbers, but {need}");
        return Err(Diagnostic::error("bad-length", problem).at(at_key(key)));
    }
    if let Some(&index) = arrays
        .indices
        .iter()
        .find(|index| index.fract() != 0.0 || !(0.0..count as f64).contains(index))
    {
        return Err(index_out_of_range(index, count).at(at_key("indices")));
    }
    context.spend(arrays.indices.len() as u64 / 3)?;

    let mut model = Model::new(path);
    let mut indices: Vec<u32> = arrays.indices.iter().map(|&index| index as u32).collect();
    model.add_used_vertices(&mut indices, count, |index| {
        let point = arrays.vertex_positions.as_chunks().0[index];
        Ok(Vertex {
            position: model_position(point.map(|value| value.unwrap_or(f64::NAN)))
                .map_err(|error| error.at(at_key("vertexPositions")))?,
            uv: uvs.as_chunks().0.get(index).map(|uv| uv.map(Option::unwrap_or_default)),
            normal: normals
                .as_chunks()
                .0
                .get(index)
                .map(|normal| normal.map(|value| value.unwrap_or(f32::NAN))),
            second_uv: None,
            color: None,
        })
    })?;
    let tag = Tag { part: model.add_bare_part(!uvs.is_empty()), line: 0 };
    for &corners in indices.as_chunks().0 {
        model.mesh.triangles.push(corners, tag);
    }
    Ok(model)
}
