//! Materials, textures and images.

use super::document::Document;
use crate::base::geometry::linear_to_srgb;
use crate::export::encoded;
use crate::import::gltf::for_others;
use crate::import::gltf::materials::{LINEAR, NEAREST, WRAPS};
use crate::world::{Alpha, Look, Texture, UvTransform, World};
use image::ImageFormat;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::io;

const LINEAR_MIPMAP_LINEAR: u32 = 9987;

/// Writes each material and image when it is first used.
pub struct Materials<'a> {
    world: &'a World,
    materials: FxHashMap<(u32, bool), usize>,
    images: FxHashMap<u32, (usize, ImageFormat)>,
}

impl<'a> Materials<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, materials: FxHashMap::default(), images: FxHashMap::default() }
    }

    pub fn get(&mut self, file: &mut Document, id: u32, unlit: bool) -> io::Result<usize> {
        if let Some(&index) = self.materials.get(&(id, unlit)) {
            return Ok(index);
        }
        let source = &self.world.materials[id as usize];
        let look = &source.look;
        let name = source.name.as_deref().map_or_else(|| self.describe(look), String::from);
        let pbr = json!({"baseColorFactor": look.color, "metallicFactor": look.metal, "roughnessFactor": look.roughness});
        let mut material =
            json!({"name": name, "doubleSided": look.two_sided, "pbrMetallicRoughness": pbr});
        if let Some(texture) = look.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(file, texture)?;
        }
        match look.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => material["alphaMode"] = "BLEND".into(),
            Alpha::Cutout(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) =
                    ("MASK".into(), cutoff.max(0.0).into())
            }
        }
        match unlit {
            true => extend(file, &mut material, "KHR_materials_unlit", json!({})),
            false => self.add_response_to_light(file, look, &mut material)?,
        }
        let index = file.push("materials", material);
        self.materials.insert((id, unlit), index);
        Ok(index)
    }

    /// A name for a material that has none, such as `brick #aa5533`.
    fn describe(&self, look: &Look) -> String {
        let image = look.texture.map(|texture| self.image_name(texture.image));
        let stem =
            image.map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned());
        let [r, g, b] = [0, 1, 2].map(|at| (255.0 * linear_to_srgb(look.color[at])).round() as u8);
        let color =
            (stem.is_none() || [r, g, b] != [255; 3]).then(|| format!("#{r:02x}{g:02x}{b:02x}"));
        stem.into_iter().chain(color).collect::<Vec<_>>().join(" ")
    }

    fn image_name(&self, image: u32) -> &'a str {
        let path = self.world.images[image as usize].name.as_deref();
        path.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or("stand-in")
    }

    fn add_response_to_light(
        &mut self,
        file: &mut Document,
        look: &Look,
        material: &mut Value,
    ) -> io::Result<()> {
        // It stays blended too, for programs that would otherwise draw it opaque.
        if look.alpha == Alpha::Blend && look.color[3] < 1.0 {
            let contents = json!({"transmissionFactor": 1.0 - look.color[3]});
            extend(file, material, "KHR_materials_transmission", contents);
            material["extras"] = for_others();
        }
        let strength = look.glow.into_iter().fold(1.0, f32::max);
        if look.glow != [0.0; 3] {
            material["emissiveFactor"] = json!(look.glow.map(|channel| channel / strength));
            if let Some(texture) = look.glow_map {
                material["emissiveTexture"] = self.texture(file, texture)?;
            }
        }
        if strength > 1.0 {
            let contents = json!({"emissiveStrength": strength});
            extend(file, material, "KHR_materials_emissive_strength", contents);
        }
        // These are decoded late, and one may turn out to be missing or broken.
        if let Some(Ok(texture)) = look.finish_map.map(|texture| self.texture(file, texture)) {
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = texture;
        }
        for (key, factor, map) in [
            ("normalTexture", "scale", look.normal_map),
            ("occlusionTexture", "strength", look.occlusion_map),
        ] {
            if let Some((Ok(texture), strength)) =
                map.map(|(map, strength)| (self.texture(file, map), strength))
            {
                material[key] = texture;
                material[key][factor] = strength.into();
            }
        }
        Ok(())
    }

    fn texture(&mut self, file: &mut Document, texture: Texture) -> io::Result<Value> {
        let (image, format) = self.image(file, texture.image)?;
        let [wrap_s, wrap_t] = texture
            .wrap
            .map(|wrap| WRAPS.iter().find(|known| known.1 == wrap).map(|known| known.0));
        let smooth = if texture.has_mipmaps { LINEAR_MIPMAP_LINEAR } else { LINEAR };
        let (magnify, minify) = if texture.nearest { (NEAREST, NEAREST) } else { (LINEAR, smooth) };
        let sampler =
            json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": magnify, "minFilter": minify});
        let mut entry = json!({"sampler": file.push("samplers", sampler)});
        if format == ImageFormat::WebP {
            extend(file, &mut entry, "EXT_texture_webp", json!({"source": image}));
            file.extensions_required.insert("EXT_texture_webp");
        } else {
            entry["source"] = image.into();
        }
        let mut used = json!({"index": file.push("textures", entry), "texCoord": texture.uv_set});
        if texture.transform != UvTransform::NONE {
            let UvTransform { scale, radians, offset } = texture.transform;
            let transform = json!({"scale": scale, "rotation": radians, "offset": offset});
            extend(file, &mut used, "KHR_texture_transform", transform);
        }
        Ok(used)
    }

    fn image(&mut self, file: &mut Document, id: u32) -> io::Result<(usize, ImageFormat)> {
        if let Some(&written) = self.images.get(&id) {
            return Ok(written);
        }
        let allowed = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP];
        let source = &self.world.images[id as usize];
        let (format, bytes) = encoded(source, &allowed)?;
        let view = file.view(bytes.iter().copied(), json!({}));
        let image = json!({"name": self.image_name(id), "bufferView": view, "mimeType": format.to_mime_type()});
        Ok(*self.images.entry(id).or_insert((file.push("images", image), format)))
    }
}

fn extend(file: &mut Document, object: &mut Value, extension: &'static str, contents: Value) {
    object["extensions"][extension] = contents;
    file.extensions_used.insert(extension);
}
