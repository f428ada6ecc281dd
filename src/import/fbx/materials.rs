//! FBX materials, with their textures from inside the file or beside it.

use crate::base::diagnostic::Place;
use crate::import::Context;
use crate::import::images::{Mask, Question};
use crate::world::{Texture, UV_SETS, UvTransform, Wrap};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// Holds one item each for the colour, opacity, glow and normal maps.
type Maps<T> = [Option<T>; 4];

#[derive(Default)]
pub struct Materials {
    /// The materials made so far, by their source and the set of UVs that each map follows.
    made: HashMap<(u32, Maps<usize>), u32>,
    embedded: HashMap<u32, u32>,
    /// The features of the materials that are not drawn.
    pub left_out: BTreeSet<&'static str>,
}

/// A layered or shader texture stands for the first file in it.
fn maps_of(source: &ufbx::Material) -> Maps<&ufbx::Texture> {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let joined: [&[&ufbx::MaterialMap]; 4] = [
        &[&pbr.base_color],
        &[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor],
        &[&pbr.emission_color],
        &[&pbr.normal_map],
    ];
    joined.map(|maps| {
        maps.iter()
            .find_map(|map| map.texture.as_deref()?.file_textures.iter().next().map(|file| &**file))
    })
}

/// The mesh's first set stands in for one that a texture does not name.
fn uv_set_of(texture: &ufbx::Texture, mesh: &ufbx::Mesh) -> Option<usize> {
    let named = mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set);
    named.or(mesh.vertex_uv.exists.then_some(0))
}

/// The mesh's sets of UVs that are kept: those that its materials use, or else its first.
pub fn uv_sets(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Vec<usize> {
    let maps: Vec<_> = node.materials.iter().map(|material| maps_of(material)).collect();
    let by_kind = (0..4).flat_map(|kind| maps.iter().filter_map(move |maps| maps[kind]));
    let mut sets = Vec::new();
    for set in by_kind.filter_map(|texture| uv_set_of(texture, mesh)) {
        sets.extend((sets.len() < UV_SETS && !sets.contains(&set)).then_some(set));
    }
    sets.extend((sets.is_empty() && mesh.vertex_uv.exists).then_some(0));
    sets
}

impl Materials {
    /// `sets` are the mesh's `uv_sets`.
    pub fn id_of(
        &mut self,
        context: &mut Context,
        path: &Path,
        source: &ufbx::Material,
        (mesh, sets): (&ufbx::Mesh, &[usize]),
    ) -> u32 {
        let maps = maps_of(source);
        let slots = maps.map(|map| {
            let own = uv_set_of(map?, mesh)?;
            sets.iter().position(|&set| set == own)
        });
        let key = (source.element.typed_id, slots);
        if let Some(&id) = self.made.get(&key) {
            return id;
        }
        let [texture, mask, glow_map, normal_map] = [0, 1, 2, 3].map(|kind| {
            if maps[kind].is_some() && slots[kind].is_none() && !sets.is_empty() {
                self.left_out.insert("textures on a third set of UVs");
            }
            Some(Texture { uv_set: slots[kind]?, ..self.texture(context, path, maps[kind]?)? })
        });
        // A mask is folded into the colour map, so the two must follow the same UVs.
        let fits = |mask: &Texture| texture.is_none_or(|texture| texture.uv_set == mask.uv_set);
        self.left_out.extend(
            mask.filter(|mask| !fits(mask)).map(|_| "opacity maps on other UVs than their colour"),
        );
        let (pbr, mask) = (&source.pbr, mask.filter(fits));
        // A texture takes the place of the colour that it is joined to, but not of its factor.
        let scaled = |color: &ufbx::MaterialMap,
                      factor: &ufbx::MaterialMap,
                      map: Option<Texture>,
                      unset: f32| {
            let color =
                if map.is_some() { [1.0; 3] } else { color_of(color).unwrap_or([unset; 3]) };
            let factor =
                Some(factor.value_vec4.x as f32).filter(|it| factor.has_value && it.is_finite());
            color.map(|channel| channel * factor.map_or(1.0, |factor| factor.max(0.0)))
        };
        let [r, g, b] =
            scaled(&pbr.base_color, &pbr.base_factor, texture, 1.0).map(|it| it.min(1.0));
        let name = Some((*source.element.name).into());
        let alpha = if mask.is_some() { 1.0 } else { opacity(source) };
        let id = context.add_plain_material(name, [r, g, b, alpha], None, false);
        context.questions.extend(mask.map(|mask| (id, Question::Masked(mask, Mask::Opacity))));
        let look = context.look_mut(id);
        (look.texture, look.glow_map, look.normal_map) =
            (texture, glow_map, normal_map.map(|map| (map, 1.0)));
        look.glow = scaled(&pbr.emission_color, &pbr.emission_factor, glow_map, 0.0);
        self.made.insert(key, id);
        id
    }

    fn texture(
        &mut self,
        context: &mut Context,
        path: &Path,
        source: &ufbx::Texture,
    ) -> Option<Texture> {
        let names = [&source.relative_filename, &source.absolute_filename];
        let name: &str = names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name);
        let image = match &*source.content {
            [] if name.is_empty() => return None,
            [] => {
                let found = context.model_file(path, name);
                context.located_image(found, Place::file(path))
            }
            content => *self
                .embedded
                .entry(if source.has_file { source.file_index } else { !source.element.typed_id })
                .or_insert_with(|| {
                    let name = name.rsplit(['/', '\\']).next().map(String::from);
                    context.add_image(name, Ok(content.to_vec()), Place::file(path))
                }),
        };
        let wrap = [source.wrap_u, source.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let ufbx::Transform { translation, rotation, scale } = source.uv_transform;
        let radians = 2.0 * rotation.z.atan2(rotation.w);
        // The file's transform acts on S and T, and V runs the other way from T.
        let (sin, cos) = radians.sin_cos();
        let offset = [translation.x - sin * scale.y, 1.0 - cos * scale.y - translation.y]
            .map(|it| it as f32);
        let transform = UvTransform {
            scale: [scale.x as f32, scale.y as f32],
            radians: radians as f32,
            offset,
        };
        Some(Texture { wrap, transform, ..Texture::repeating(image) })
    }
}

fn color_of(map: &ufbx::MaterialMap) -> Option<[f32; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let channels = if map.value_components == 1 { [x; 3] } else { [x, y, z] };
    (map.has_value && channels.iter().all(|channel| channel.is_finite()))
        .then(|| channels.map(|channel| channel.clamp(0.0, 1.0) as f32))
}

/// Exporters disagree on transparency, and nobody exports a surface to make it invisible.
fn opacity(source: &ufbx::Material) -> f32 {
    let mean = |map| color_of(map).map(|color: [f32; 3]| color.iter().sum::<f32>() / 3.0);
    let property = source.element.props.find_prop("Opacity");
    let stated = mean(&source.pbr.opacity).or(property.map(|it| it.value_vec4.x as f32));
    let implied = 1.0
        - mean(&source.fbx.transparency_factor).unwrap_or(0.0)
            * mean(&source.fbx.transparency_color).unwrap_or(1.0);
    Some(stated.unwrap_or(implied)).filter(|opacity| *opacity > 0.0).unwrap_or(1.0).min(1.0)
}
