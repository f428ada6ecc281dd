//! Settles what only a material's images can tell, such as how its alpha is meant.

use super::{Budget, Decoded, Mask, Question, Request, decode_all, mask};
use crate::base::diagnostic::Result;
use crate::import::Context;
use crate::world::{Alpha, Image, Look, Material, Texture};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::take;

/// Texels of a map that are looked at to tell whether it holds normals.
const NORMAL_SAMPLES: usize = 1021;
/// How far from 1 the length of a normal may be, after compression and resizing.
const NORMAL_SLACK: f32 = 0.25;
/// A normal map points mostly straight out of the surface, which no shade of grey does.
const LEAST_OUTWARD_LEAD: f32 = 0.25;

/// Call once, when every file has been read.
pub fn decode_images(context: &mut Context) -> Result<Vec<Image>> {
    let (mut requests, questions) = (take(&mut context.images), take(&mut context.questions));
    drawn_maps(context).for_each(|texture| requests[texture.image as usize].is_data = false);
    let mut drawn = vec![true; requests.len()];
    let looks = || context.materials.iter().map(|material| &material.look);
    let undrawn = looks().flat_map(Look::textures).map(|texture| texture.image);
    undrawn.for_each(|image| drawn[image as usize] = false);
    let masks = questions.iter().filter_map(|(_, question)| match question {
        Question::Masked(map, _) => Some(*map),
        _ => None,
    });
    drawn_maps(context).chain(masks).for_each(|texture| drawn[texture.image as usize] = true);
    let heights = height_maps(context, &requests, &questions);
    for &(id, _) in questions.iter().filter(|(_, question)| *question == Question::Bumps) {
        context.look_mut(id).normal_map.take_if(|(map, _)| heights.contains(&map.image));
    }

    let (mut budget, typed) =
        (Budget::default(), Vec::from_iter(requests.iter().map(|it| it.typed)));
    let mut decoded = decode_all(requests, &drawn, &mut budget, &mut context.report)?;
    merge_masks(context, &questions, &mut decoded, &mut budget)?;
    settle_alpha(context, &questions, &decoded);
    let is_lost =
        |map: &mut Texture| decoded[map.image as usize].failed && !typed[map.image as usize];
    for Material { look, .. } in &mut context.materials {
        look.texture.take_if(is_lost);
        // Without its map, all of the surface would glow.
        if look.glow_map.take_if(is_lost).is_some() {
            look.glow = [0.0; 3];
        }
    }
    for (original, copy) in take(&mut context.one_sided) {
        *context.look_mut(copy) = Look { two_sided: false, ..*context.look_mut(original) };
    }
    Ok(decoded.into_iter().map(|decoded| decoded.image).collect())
}

fn drawn_maps<'a>(context: &'a Context) -> impl Iterator<Item = Texture> + 'a {
    context
        .materials
        .iter()
        .flat_map(|Material { look, .. }| [look.texture, look.glow_map])
        .flatten()
}

/// Finds the bump maps that hold no normals, or that cannot be read.
fn height_maps(
    context: &Context,
    requests: &[Request],
    questions: &[(u32, Question)],
) -> HashSet<u32> {
    let doubtful = questions.iter().filter(|(_, question)| *question == Question::Bumps);
    let maps = doubtful.filter_map(|&(id, _)| context.materials[id as usize].look.normal_map);
    let images: BTreeSet<u32> = maps.map(|(map, _)| map.image).collect();
    images.into_par_iter().filter(|&image| !holds_normals(&requests[image as usize])).collect()
}

fn holds_normals(request: &Request) -> bool {
    let Ok(pixels) = request.pixels() else { return false };
    let samples = pixels.pixels().step_by(pixels.pixels().len() / NORMAL_SAMPLES + 1);
    let (mut count, mut sum, mut of_unit_length) = (0.0, [0.0f32; 3], 0.0);
    for pixel in samples {
        let normal = [0, 1, 2].map(|axis| f32::from(pixel[axis]) / 127.5 - 1.0);
        let length = normal.iter().map(|value| value * value).sum::<f32>().sqrt();
        of_unit_length += f32::from((length - 1.0).abs() < NORMAL_SLACK);
        sum = [0, 1, 2].map(|axis| sum[axis] + normal[axis]);
        count += 1.0;
    }
    let [x, y, z] = sum.map(|sum| sum / count);
    of_unit_length > count / 2.0 && z - x.abs().max(y.abs()) > LEAST_OUTWARD_LEAD
}

fn merge_masks(
    context: &mut Context,
    questions: &[(u32, Question)],
    images: &mut Vec<Decoded>,
    budget: &mut Budget,
) -> Result<()> {
    let mut made = HashMap::<_, Vec<(_, u32)>>::new();
    for &(id, question) in questions {
        let (Question::Masked(map, mask), look) = (question, context.look_mut(id)) else {
            continue;
        };
        let color = look.texture;
        let is_own_alpha =
            mask == Mask::Opacity && color.is_some_and(|color| color.image == map.image);
        if is_own_alpha || images[map.image as usize].failed {
            continue;
        }
        let alike = made.entry((color.map(|color| color.image), map.image)).or_default();
        let recipe = (color, map, mask);
        let image = match alike.iter().find(|(earlier, _)| *earlier == recipe) {
            Some(&(_, image)) => image,
            None => {
                let image_of = |texture: Texture| &images[texture.image as usize].image;
                let colors = color.map(|color| &image_of(color).pixels);
                budget.spend(mask::merged_size(colors, &image_of(map).pixels))?;
                let name = image_of(color.unwrap_or(map)).name.clone();
                let pixels = mask::merge(color, map, mask, images);
                images.push(Decoded::new(Image { name, pixels, encoded: None, late: None }));
                alike.push((recipe, images.len() as u32 - 1));
                images.len() as u32 - 1
            }
        };
        look.texture = Some(Texture { image, ..color.unwrap_or(map) });
    }
    // A colour map that lives on only in its masked copies need not be held twice.
    let in_use = context.materials.iter().flat_map(|material| material.look.textures());
    let in_use: HashSet<u32> = in_use.map(|texture| texture.image).collect();
    for replaced in made.into_keys().map(|(color, map)| color.unwrap_or(map)) {
        if !in_use.contains(&replaced) {
            images[replaced as usize].image.pixels = Default::default();
        }
    }
    Ok(())
}

fn settle_alpha(context: &mut Context, questions: &[(u32, Question)], images: &[Decoded]) {
    let image_of = |look: &Look| look.texture.map(|map| &images[map.image as usize]);
    let alpha_of = |look: &Look| image_of(look).map_or(Alpha::Opaque, |image| image.alpha);
    for id in take(&mut context.alpha_from_image) {
        let look = context.look_mut(id);
        if look.alpha == Alpha::Opaque {
            look.alpha = alpha_of(look);
        }
    }
    for &(id, _) in questions.iter().filter(|(_, question)| *question == Question::SaidOpaque) {
        let look = context.look_mut(id);
        if image_of(look).is_some_and(|image| !image.has_clear_texels) {
            look.alpha = Alpha::Opaque;
        }
    }
    // Exporters mark solid things as blended, which would cost a sort and their depth.
    if context.meshes.iter().flat_map(|mesh| &mesh.colors).all(|color| color[3] == u16::MAX) {
        for Material { look, .. } in &mut context.materials {
            if look.alpha == Alpha::Blend && look.color[3] == 1.0 && alpha_of(look) == Alpha::Opaque
            {
                look.alpha = Alpha::Opaque;
            }
        }
    }
}
