//! glTF materials, textures and images.

use super::data::{Accessors, Resource, resource};
use super::schema::{self, TextureUse, damaged, item};
use crate::base::diagnostic::{Place, Result, at_most};
use crate::base::limits;
use crate::import::Context;
use crate::import::images::{Mask, Question};
use crate::world::{Alpha, Look, Texture, UV_SETS, UvTransform, Wrap};
use std::collections::HashMap;
use std::path::Path;

/// Keeps sums of light finite.
const BRIGHTEST_GLOW: f32 = 1e9;
/// What is left of the clearest glass, so that a pane can still be seen.
const GLASS_OPACITY: f32 = 0.2;
/// Nothing but metal has a diffuse colour as dark as this under a brighter reflection.
const DARKEST_PAINT: f32 = 0.04;

pub const LINEAR: u32 = 9729;
pub const NEAREST: u32 = 9728;
pub const WRAPS: [(u32, Wrap); 3] =
    [(10497, Wrap::Repeat), (33648, Wrap::Mirror), (33071, Wrap::Clamp)];

/// Turns each material and image into the world's when a primitive first uses it.
pub struct Materials<'a, 'b> {
    accessors: &'a Accessors<'b>,
    path: &'a Path,
    materials: HashMap<(usize, [bool; UV_SETS]), u32>,
    images: HashMap<usize, u32>,
    copied_bytes: u64,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(accessors: &'a Accessors<'b>, path: &'a Path) -> Self {
        Self { accessors, path, materials: HashMap::new(), images: HashMap::new(), copied_bytes: 0 }
    }

    /// `has_uvs` says which of the material's `uv_sets` the primitive has.
    pub fn get(
        &mut self,
        context: &mut Context,
        index: usize,
        has_uvs: [bool; UV_SETS],
    ) -> Result<u32> {
        if let Some(&id) = self.materials.get(&(index, has_uvs)) {
            return Ok(id);
        }
        let source = item(&self.accessors.root.materials, index, "material")?;
        let (pbr, sets) = (&source.pbr_metallic_roughness, source.uv_sets());
        let mut map = |used: &Option<TextureUse>| {
            let Some(used) = used else { return Ok(None) };
            let set =
                sets.iter().position(|&set| set == Some(used.set())).filter(|&set| has_uvs[set]);
            set.map(|set| self.texture(context, used, set)).transpose()
        };
        let share = |value: f32| value.clamp(0.0, 1.0);
        let mut look = Look {
            color: pbr.base_color_factor.unwrap_or([1.0; 4]).map(share),
            texture: map(&pbr.base_color_texture)?,
            alpha: match source.alpha_mode.as_str() {
                "MASK" => Alpha::Cutout(source.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            two_sided: source.double_sided,
            unlit: source.extensions.unlit.is_some(),
            ..Look::PLAIN
        };
        let (clearness, mut mask) = (source.clearness(), None);
        if clearness > 0.0 && !look.unlit && !schema::is_for_others(&source.extras) {
            let opacity = if look.alpha == Alpha::Opaque { 1.0 } else { look.color[3] };
            // The map is folded into the colour map, so they must follow the same U V.
            mask = map(&source.extensions.transmission.transmission_texture)?
                .filter(|mask| look.texture.is_none_or(|color| color.uv_set == mask.uv_set));
            look.color[3] = if mask.is_some() { opacity } else { opacity * (1.0 - clearness) };
            look.alpha = Alpha::Blend;
        }
        if !look.unlit {
            let strength = source.extensions.glow.emissive_strength.unwrap_or(1.0);
            look.glow = source
                .emissive_factor
                .map(|channel| (channel * strength).clamp(0.0, BRIGHTEST_GLOW));
            look.glow_map = map(&source.emissive_texture)?;
            look.metal = pbr.metallic_factor.map_or(1.0, share);
            look.roughness = pbr.roughness_factor.map_or(1.0, share);
            // These are not drawn, so a broken one need not cost the model.
            look.finish_map = map(&pbr.metallic_roughness_texture).unwrap_or_default();
            look.normal_map = (map(&source.normal_texture).unwrap_or_default())
                .zip(source.normal_texture.as_ref().map(|used| used.scale.unwrap_or(1.0)));
            look.occlusion_map = (map(&source.occlusion_texture).unwrap_or_default()).zip(
                source.occlusion_texture.as_ref().map(|used| used.strength.map_or(1.0, share)),
            );
        }
        let id = context.add_material(source.name.as_deref().map(Into::into), look);
        context
            .questions
            .extend(mask.map(|map| (id, Question::Masked(map, Mask::Clearness(clearness)))));
        Ok(*self.materials.entry((index, has_uvs)).or_insert(id))
    }

    fn texture(
        &mut self,
        context: &mut Context,
        used: &TextureUse,
        uv_set: usize,
    ) -> Result<Texture> {
        let (root, index) = (self.accessors.root, used.index);
        let source = item(&root.textures, index, "texture")?;
        let ktx2 = source.extensions.basisu.source.filter(|_| cfg!(feature = "ktx2"));
        let image = match source.extensions.webp.source.or(ktx2).or(source.source) {
            Some(image) => self.image(context, image)?,
            None => context.add_image(
                None,
                Err(damaged(format!("texture {index} has no image of a kind that is read"))),
                Place::file(self.path),
            ),
        };
        let plain = schema::Sampler::default();
        let sampler =
            source.sampler.map_or(Ok(&plain), |at| item(&root.samplers, at, "sampler"))?;
        let wrap =
            |code| WRAPS.iter().find(|wrap| wrap.0 == code).map_or(Wrap::Repeat, |wrap| wrap.1);
        let schema::UvTransform { offset, rotation, scale, .. } = used.extensions.transform;
        let wraps = [sampler.wrap_s, sampler.wrap_t].map(wrap);
        Ok(Texture {
            image,
            wrap: wraps,
            // Many files ask for no mipmaps by accident, but one that also clamps is likely to be an atlas.
            has_mipmaps: sampler.min_filter != LINEAR || wraps != [Wrap::Clamp; 2],
            nearest: sampler.mag_filter == NEAREST,
            uv_set,
            transform: UvTransform { scale: scale.unwrap_or([1.0; 2]), radians: rotation, offset },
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
                let problem = "the images are too large together";
                at_most(self.copied_bytes, limits::FILE_BYTES, problem, indicatif::HumanBytes)?;
                Ok(Resource::Inline(bytes.to_vec()))
            }
            (None, None) => Err(damaged(format!("image {index} has no data"))),
        };
        let id = match found {
            Ok(Resource::File(path)) => context.image_file(&path, place),
            Ok(Resource::Inline(bytes)) => context.add_image(Some(name), Ok(bytes), place),
            Err(error) => context.add_image(None, Err(error), place),
        };
        Ok(*self.images.entry(index).or_insert(id))
    }
}

impl TextureUse {
    fn set(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

impl schema::Material {
    /// Puts the older model of a surface in terms of the newer one.
    pub fn adopt_specular_glossiness(&mut self) {
        let Some(old) = self.extensions.gloss.take() else { return };
        let [r, g, b, alpha] = old.diffuse_factor.unwrap_or([1.0; 4]);
        let is_dark = |color: [f32; 3]| color.iter().all(|&channel| channel <= DARKEST_PAINT);
        let has_maps = old.specular_glossiness_texture.is_some();
        let metal =
            old.specular_factor.filter(|&color| !has_maps && is_dark([r, g, b]) && !is_dark(color));
        let [r, g, b] = metal.unwrap_or([r, g, b]);
        self.pbr_metallic_roughness = schema::Pbr {
            base_color_factor: Some([r, g, b, alpha]),
            base_color_texture: old.diffuse_texture,
            metallic_factor: Some(metal.is_some().into()),
            // With a map the factor is only the most gloss that there can be.
            roughness_factor: (!has_maps).then(|| 1.0 - old.glossiness_factor.unwrap_or(1.0)),
            metallic_roughness_texture: None,
        };
    }

    /// The share of its opacity that it loses by being glass.
    fn clearness(&self) -> f32 {
        let pbr = &self.pbr_metallic_roughness;
        // Metal lets no light through. Only a factor that is stated, for the whole surface, counts.
        let metal = pbr.metallic_factor.filter(|_| pbr.metallic_roughness_texture.is_none());
        let through = self.extensions.transmission.transmission_factor.clamp(0.0, 1.0);
        through * (1.0 - metal.unwrap_or(0.0).clamp(0.0, 1.0)) * (1.0 - GLASS_OPACITY)
    }

    /// The file's numbers for the sets of U V that the maps follow, those that matter most first.
    pub fn uv_sets(&self) -> [Option<u32>; UV_SETS] {
        let pbr = &self.pbr_metallic_roughness;
        let maps = [
            &pbr.base_color_texture,
            &self.emissive_texture,
            &self.extensions.transmission.transmission_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &pbr.metallic_roughness_texture,
        ];
        let mut sets = maps.into_iter().flatten().map(TextureUse::set);
        let first = sets.next();
        [first, sets.find(|&set| Some(set) != first)]
    }
}
