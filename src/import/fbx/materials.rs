//! FBX materials, with their textures from inside the file or beside it.

use crate::base::diagnostic::Place;
use crate::import::Context;
use crate::world::{Texture, UvTransform, Wrap};
use std::collections::HashMap;
use std::path::Path;

#[derive(Default)]
pub struct Materials {
    made: HashMap<(u32, bool), u32>,
    embedded: HashMap<u32, u32>,
}

impl Materials {
    pub fn id_of(
        &mut self,
        context: &mut Context,
        path: &Path,
        source: &ufbx::Material,
        has_uvs: bool,
    ) -> u32 {
        let key = (source.element.typed_id, has_uvs);
        if let Some(&id) = self.made.get(&key) {
            return id;
        }
        let pbr = &source.pbr;
        let [texture, glow_map, normal_map] =
            [&pbr.base_color, &pbr.emission_color, &pbr.normal_map].map(|map| {
                self.texture(context, path, map.texture.as_deref().filter(|_| has_uvs)?)
            });
        // A texture takes the place of the colour that it is joined to.
        let [r, g, b] = if texture.is_some() {
            [1.0; 3]
        } else {
            color_of(&pbr.base_color).unwrap_or([1.0; 3])
        };
        let name = Some((*source.element.name).into());
        let id = context.add_plain_material(
            name,
            [r, g, b, opacity(source)],
            texture.map(|map| map.image),
            false,
        );
        let look = context.look_mut(id);
        let strength = color_of(&pbr.emission_factor).map_or(1.0, |factor| factor[0]);
        let glow = if glow_map.is_some() {
            [1.0; 3]
        } else {
            color_of(&pbr.emission_color).unwrap_or_default()
        };
        (look.texture, look.glow_map, look.normal_map) =
            (texture, glow_map, normal_map.map(|map| (map, 1.0)));
        look.glow = glow.map(|channel| channel * strength);
        self.made.insert(key, id);
        id
    }

    fn texture(
        &mut self,
        context: &mut Context,
        path: &Path,
        source: &ufbx::Texture,
    ) -> Option<Texture> {
        // A layered or shader texture stands for the first file in it.
        let source = source.file_textures.iter().next()?;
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
        let ufbx::Transform { translation, scale, .. } = source.uv_transform;
        // The offset is to T, which runs the other way from V.
        let offset = [translation.x as f32, (1.0 - scale.y - translation.y) as f32];
        let transform =
            UvTransform { scale: [scale.x as f32, scale.y as f32], radians: 0.0, offset };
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
    let stated = mean(&source.pbr.opacity).or(source
        .element
        .props
        .find_prop("Opacity")
        .map(|prop| prop.value_vec4.x as f32));
    let implied = 1.0
        - mean(&source.fbx.transparency_factor).unwrap_or(0.0)
            * mean(&source.fbx.transparency_color).unwrap_or(1.0);
    Some(stated.unwrap_or(implied)).filter(|opacity| *opacity > 0.0).unwrap_or(1.0).min(1.0)
}
