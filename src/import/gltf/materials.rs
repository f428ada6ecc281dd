//! glTF materials, textures and images.

use super::data::{Accessors, Resource, resource};
use super::schema::TextureUse;
use super::{damaged, item};
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::limits;
use crate::import::Context;
use crate::world::{Alpha, Material, Texture, Wrap};
use std::collections::HashMap;
use std::path::Path;

pub const NEAREST: u32 = 9728;
pub const WRAPS: [(u32, Wrap); 3] =
    [(10497, Wrap::Repeat), (33648, Wrap::Mirror), (33071, Wrap::Clamp)];

/// Turns each material and image into the world's when a primitive first uses it.
pub struct Materials<'a, 'b> {
    accessors: &'a Accessors<'b>,
    path: &'a Path,
    materials: HashMap<(usize, bool), u32>,
    images: HashMap<usize, u32>,
    copied_bytes: u64,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(accessors: &'a Accessors<'b>, path: &'a Path) -> Self {
        Self { accessors, path, materials: HashMap::new(), images: HashMap::new(), copied_bytes: 0 }
    }

    pub fn get(&mut self, context: &mut Context, index: usize, has_uvs: bool) -> Result<u32> {
        if let Some(&id) = self.materials.get(&(index, has_uvs)) {
            return Ok(id);
        }
        let source = item(&self.accessors.root.materials, index, "material")?;
        let mut texture = |used: &Option<TextureUse>| {
            used.as_ref()
                .filter(|_| has_uvs)
                .map(|used| self.texture(context, used.index))
                .transpose()
        };
        let unlit = source.extensions.unlit.is_some();
        let strength =
            if unlit { 0.0 } else { source.extensions.glow.emissive_strength.unwrap_or(1.0) };
        let material = Material {
            color: source
                .pbr_metallic_roughness
                .base_color_factor
                .unwrap_or([1.0; 4])
                .map(|channel| channel.clamp(0.0, 1.0)),
            texture: texture(&source.pbr_metallic_roughness.base_color_texture)?,
            emission: source.emissive_factor.map(|channel| (channel * strength).clamp(0.0, 1.0)),
            emission_texture: if unlit { None } else { texture(&source.emissive_texture)? },
            alpha: match source.alpha_mode.as_str() {
                "MASK" => Alpha::Cutout(source.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            two_sided: source.double_sided,
            unlit,
        };
        Ok(*self.materials.entry((index, has_uvs)).or_insert(context.add_material(material)))
    }

    fn texture(&mut self, context: &mut Context, index: usize) -> Result<Texture> {
        let root = self.accessors.root;
        let source = item(&root.textures, index, "texture")?;
        let image = match source.extensions.webp.source.or(source.source) {
            Some(image) => self.image(context, image)?,
            None => context.add_image(
                None,
                Err(damaged(format!("texture {index} has no image of a kind that is read"))),
                Place::file(self.path),
            ),
        };
        let Some(sampler) = source.sampler else { return Ok(Texture::repeating(image)) };
        let sampler = item(&root.samplers, sampler, "sampler")?;
        let wrap =
            |code| WRAPS.iter().find(|wrap| wrap.0 == code).map_or(Wrap::Repeat, |wrap| wrap.1);
        Ok(Texture {
            image,
            wrap: [sampler.wrap_s, sampler.wrap_t].map(wrap),
            nearest: sampler.mag_filter == NEAREST,
        })
    }

    fn image(&mut self, context: &mut Context, index: usize) -> Result<u32> {
        if let Some(&id) = self.images.get(&index) {
            return Ok(id);
        }
        let source = item(&self.accessors.root.images, index, "image")?;
        let (name, place) =
            (source.name.clone().unwrap_or(format!("image {index}")), Place::file(self.path));
        let found = match (&source.uri, source.buffer_view) {
            (Some(uri), _) => resource(context, self.path, uri),
            (None, Some(view)) => {
                // Any number of images can name the same bytes.
                let bytes = self.accessors.views.get(view)?;
                self.copied_bytes += bytes.len() as u64;
                if self.copied_bytes > limits::FILE_BYTES {
                    return Err(Diagnostic::over_limit(
                        "the images are too large together",
                        indicatif::HumanBytes(limits::FILE_BYTES),
                    ));
                }
                Ok(Resource::Inline(bytes.to_vec()))
            }
            (None, None) => Err(damaged(format!("image {index} has no data"))),
        };
        let id = match found {
            Ok(Resource::File(path)) => context.image_file(&path, place),
            Ok(Resource::Inline(bytes)) => context.add_image(Some(name), Ok(bytes), place),
            Err(error) if error.code == "not-a-file" => return Err(error),
            Err(error) => context.add_image(None, Err(error), place),
        };
        Ok(*self.images.entry(index).or_insert(id))
    }
}

impl TextureUse {
    pub fn attribute(&self) -> String {
        format!("TEXCOORD_{}", self.extensions.transform.tex_coord.unwrap_or(self.tex_coord))
    }

    /// Applies `KHR_texture_transform`, and turns V, which runs down the image, into T.
    pub fn to_st(&self) -> impl Fn([f64; 2]) -> [f32; 2] + use<> {
        let transform = &self.extensions.transform;
        let (offset, scale, (sin, cos)) =
            (transform.offset, transform.scale.unwrap_or([1.0; 2]), transform.rotation.sin_cos());
        move |[u, v]| {
            let (u, v) = (u * scale[0], v * scale[1]);
            [(cos * u + sin * v + offset[0]) as f32, (1.0 - (cos * v - sin * u + offset[1])) as f32]
        }
    }
}
