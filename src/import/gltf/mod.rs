//! glTF 2.0, as JSON or in a GLB container.

mod compression;
mod data;
mod deform;
mod draco;
pub mod materials;
mod nodes;
mod primitives;
mod schema;

pub use schema::{EXTRAS_KEY, for_others};

use super::json;
use super::model::{Model, Surroundings};
use crate::base::diagnostic::{Diagnostic, Result, quoted, those_that_apply};
use crate::base::limits;
use crate::files::source::Opened;
use crate::import::Context;
use crate::world::{Frame, Mark};
use nom::Parser;
use nom::bytes::complete::{tag, take};
use nom::combinator::opt;
use nom::number::complete::le_u32;
use nom::sequence::preceded;
use schema::{Root, damaged};
use serde::Deserialize;
use std::path::Path;

const EXTENSIONS: &[&str] = &[
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    #[cfg(feature = "ktx2")]
    "KHR_texture_basisu",
    "KHR_meshopt_compression",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_node_visibility",
    "CESIUM_RTC",
];

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let bytes = file.into_text().into_bytes(limits::FILE_BYTES)?;
    let is_glb = b"glTF".starts_with(&bytes[..bytes.len().min(4)]);
    let (text, embedded) = if is_glb { chunks(&bytes)? } else { (&bytes[..], &[][..]) };
    // Another version has another shape, and would otherwise be blamed on its JSON.
    let version = |asset: &schema::Asset| match asset.version.starts_with("2.") {
        true => Ok(()),
        false => Err(damaged("this is not glTF 2.0: `asset.version` does not say so")),
    };
    let mut root: Root = json::parse(path, text, !is_glb).map_err(|error| {
        let header = json::parse::<schema::Header>(path, text, !is_glb);
        header.ok().and_then(|header| version(&header.asset).err()).unwrap_or(error)
    })?;
    version(&root.asset)?;
    if let Some(extension) =
        root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str()))
    {
        let problem = format!(
            "the model requires the extension {}, which is not supported",
            quoted(extension)
        );
        return Err(Diagnostic::error("unsupported-extension", problem)
            .advise("export it again without that extension"));
    }

    root.materials.iter_mut().for_each(schema::Material::adopt_specular_glossiness);
    data::protect_named_files(context, path, &root);
    let buffers = data::buffers(context, path, &root, embedded)?;
    let views = data::Views::new(&root, &buffers)?;
    let mut model = Model::new(path);
    nodes::add_scene(context, &data::Accessors::new(&root, &views), &mut model)?;
    let marks = Vec::<Mark>::deserialize(&root.extras[EXTRAS_KEY]["marks"]).unwrap_or_default();
    marks
        .into_iter()
        .filter(|mark| mark.spot.is_possible())
        .try_for_each(|mark| model.add_mark(mark))?;
    let kept = Surroundings::deserialize(&root.extras[EXTRAS_KEY]).ok().filter(is_possible);
    let is_own = kept.is_some()
        || root.asset.generator.as_str().is_some_and(|name| name.starts_with("worldwalk "));
    // They were measured for the model as it is.
    let is_unchanged = context.options.frame(&model.declared) == Frame::WORLD;
    (model.declared.knows_units, model.declared.knows_up) = (is_own, is_own);
    model.surroundings = kept.filter(|_| is_unchanged).unwrap_or_default();
    context.warn_of_left_out(&left_out(&root), path);
    Ok(model)
}

/// The JSON chunk of a GLB, and its binary chunk if it has one.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let chunk = |kind: &'static [u8]| {
        le_u32::<&[u8], ()>.flat_map(move |length| preceded(tag(kind), take(length)))
    };
    let cut_short = || damaged("the file is cut short");
    let (rest, (version, length)) = preceded(tag(&b"glTF"[..]), (le_u32::<_, ()>, le_u32))
        .parse(bytes)
        .map_err(|_| cut_short())?;
    if version != 2 {
        return Err(damaged(format!("this is GLB version {version}, and only version 2 is read")));
    } else if bytes.len() < length as usize {
        return Err(cut_short());
    }
    let (_, (text, embedded)) = (chunk(b"JSON"), opt(chunk(b"BIN\0")))
        .parse(rest)
        .map_err(|_| damaged("the GLB has no whole JSON chunk"))?;
    // Padding should be spaces, but some exporters use zeros.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((&text[..end], embedded.unwrap_or_default()))
}

fn is_possible(environment: &Surroundings) -> bool {
    environment.site.is_possible()
        && environment.eye_height.is_none_or(|height| limits::EYE_HEIGHTS.contains(&height))
        && environment
            .fog
            .is_none_or(|[near, far]| 0.0 <= near && near < far && far <= limits::COORDINATE)
        && environment.background.iter().flatten().all(|channel| (0.0..=1.0).contains(channel))
        && environment
            .daylight
            .is_none_or(|sun| sun.yaw.abs() <= limits::COORDINATE && sun.height.abs() <= 90.0)
        && (environment.ambient.into_iter().chain(environment.sky).flatten())
            .all(|channel| (0.0..=limits::COORDINATE).contains(&channel.into()))
        && environment.start.is_none_or(|start| {
            crate::base::number::position(start.feet).is_ok()
                && start.pitch.abs() <= 90.0
                && start.yaw.abs() <= limits::COORDINATE
        })
}

fn left_out(root: &Root) -> Vec<String> {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let features = those_that_apply(&[
        ("animation", !root.animations.is_empty()),
        ("morph targets", primitives.any(|primitive| !primitive.targets.is_empty())),
    ]);
    let unread = root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str()));
    features.into_iter().map(String::from).chain(unread.take(12).map(quoted)).collect()
}
