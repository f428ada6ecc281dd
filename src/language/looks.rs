//! Works out which texture and material the statements so far call for.

use crate::base::diagnostic::Place;
use crate::base::geometry::linear_color;
use crate::files::source::builtin;
use crate::import::Context;
use crate::import::images::EXTENSIONS;
use crate::solid::Mapping;
use std::collections::HashMap;
use std::path::Path;

#[derive(Clone, Copy, Default)]
pub struct Paint {
    /// `None` until a `TEXTURE` statement, and then `Some(None)` for `TEXTURE NONE`.
    pub texture: Option<Option<u32>>,
    pub mapping: Mapping,
    /// sRGB. `None` until a `COLOR` statement.
    pub color: Option<[f32; 4]>,
    pub glow: [f32; 3],
    /// Roughness and metal.
    pub finish: Option<[f32; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    /// Lines, and vertices with no S T.
    Untextured,
    Shape,
    /// Vertices with their own S T, which were written for some image.
    Mapped,
}

#[derive(Default)]
pub struct Materials {
    made: HashMap<([u32; 9], Option<u32>, bool), u32>,
    given: Option<Option<u32>>,
    beside: Option<Option<u32>>,
    stand_in: Option<u32>,
}

impl Materials {
    pub fn get(
        &mut self,
        context: &mut Context,
        file: &Path,
        paint: &Paint,
        surface: Surface,
        vertex_alpha: bool,
    ) -> u32 {
        let image = match surface {
            Surface::Untextured => None,
            _ => paint.texture.unwrap_or_else(|| self.default_image(context, file, paint, surface)),
        };
        let (color, [roughness, metal]) =
            (paint.color.unwrap_or([1.0; 4]), paint.finish.unwrap_or([1.0, 0.0]));
        let ([r, g, b, alpha], [x, y, z]) = (color, paint.glow);
        let key =
            ([r, g, b, alpha, x, y, z, roughness, metal].map(f32::to_bits), image, vertex_alpha);
        *self.made.entry(key).or_insert_with(|| {
            let id = context.add_plain_material(None, linear_color(color), image, vertex_alpha);
            let look = context.look_mut(id);
            (look.glow, look.roughness, look.metal) = (paint.glow, roughness, metal);
            id
        })
    }

    fn default_image(
        &mut self,
        context: &mut Context,
        file: &Path,
        paint: &Paint,
        surface: Surface,
    ) -> Option<u32> {
        let given = context.options.texture.as_deref();
        let mut image = *self
            .given
            .get_or_insert_with(|| Some(context.typed_image(Ok(given?.into()), Place::file(file))));
        if surface == Surface::Mapped {
            // Searched for even under `--texture`, so that no output lands on it.
            let beside = *self.beside.get_or_insert_with(|| {
                let stems = [file.to_path_buf(), file.with_file_name("mud.png")];
                let mut names = stems
                    .iter()
                    .flat_map(|stem| EXTENSIONS.map(|ending| stem.with_extension(ending)));
                let found = names.find_map(|name| context.sources.find(&name))?;
                given.is_none().then(|| context.typed_image(Ok(found), Place::file(file)))
            });
            image = image.or(beside);
        }
        if image.is_none() && paint.color.is_none() {
            let stand_in = || context.image_file(&builtin::stand_in_texture(), Place::file(file));
            image = Some(*self.stand_in.get_or_insert_with(stand_in));
        }
        image
    }
}
