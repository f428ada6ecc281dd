//! Works out which texture and material the statements so far call for.

use super::cursor::Cursor;
use super::statement::{self, Dressing, Statement};
use super::tokens::Fault;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::linear_color;
use crate::files::source::{builtin, split_lines};
use crate::import::Context;
use crate::import::images::EXTENSIONS;
use crate::solid::Mapping;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Paint {
    /// `None` until a `TEXTURE` statement, and then `Some(None)` for `TEXTURE NONE`.
    pub texture: Option<Option<u32>>,
    pub mapping: Mapping,
    /// sRGB. `None` until a `COLOR` statement.
    pub color: Option<[f32; 4]>,
    pub glow: [f32; 3],
    /// Roughness and metal.
    pub finish: Option<[f32; 2]>,
    /// Which of the named materials it is.
    name: Option<u32>,
}

impl Paint {
    /// With no texture, and in the usual colour unless a `COLOR` statement gave it one.
    pub fn plain(self, usual: [f32; 4]) -> Self {
        let color = self.color.filter(|_| self.name.is_none()).or(Some(usual));
        Self { texture: Some(None), color, glow: self.glow, ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    /// Lines, and vertices with no S T.
    Untextured,
    Shape,
    /// Vertices with their own S T, which were written for some image.
    Mapped,
}

/// The bits of its numbers, its image and name, and whether its vertices have alpha.
type Key = ([u32; 9], [Option<u32>; 2], bool);

type Defined = Vec<(Name, Vec<Dressing>)>;

static KIT: LazyLock<(PathBuf, Defined)> = LazyLock::new(|| {
    let (file, text) = builtin::kit_materials();
    let defined = split_lines(text).filter_map(|line| match statement::parse(Cursor::new(line)) {
        Ok(Statement::Material(name, dressings)) => Some((name, dressings)),
        _ => None,
    });
    (file, defined.collect())
});

pub fn kit_materials<'a>() -> impl Iterator<Item = &'a str> {
    KIT.1.iter().map(|(name, _)| &*name.text)
}

#[derive(Default)]
pub struct Materials {
    /// The world that they are written in.
    file: PathBuf,
    made: HashMap<Key, u32>,
    /// The materials that `MATERIAL` has defined, each with its line.
    named: HashMap<Vec<u8>, (Paint, u32)>,
    /// Those of included files, and those of the kit that have been used.
    borrowed: HashMap<Vec<u8>, Paint>,
    names: Vec<Arc<str>>,
    images: HashMap<Vec<u8>, u32>,
    given: Option<Option<u32>>,
    beside: Option<Option<u32>>,
    stand_in: Option<u32>,
}

impl Materials {
    pub fn new(file: &Path) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn dress(
        &mut self,
        context: &mut Context,
        line: u32,
        paint: &mut Paint,
        dressing: Dressing,
    ) {
        paint.name = None;
        match dressing {
            Dressing::Color(color) => paint.color = Some(color),
            Dressing::Glow(light) => paint.glow = light,
            Dressing::Finish(finish) => paint.finish = Some(finish),
            Dressing::Texture(name, mapping) => {
                let image = name.map(|Name { bytes, span, .. }| {
                    *self.images.entry(bytes).or_insert_with_key(|name| {
                        let path = context.sources.locate(&self.file, name);
                        context.typed_image(path, Place::span(&self.file, line, span))
                    })
                });
                (paint.texture, paint.mapping) = (Some(image), mapping);
            }
        }
    }

    /// A material starts from a blank look. A line that is run again may define it again.
    pub fn define(
        &mut self,
        context: &mut Context,
        line: u32,
        name: Name,
        dressings: Vec<Dressing>,
    ) -> Result<()> {
        let mut paint = Paint { texture: Some(None), ..Paint::default() };
        dressings.into_iter().for_each(|dressing| self.dress(context, line, &mut paint, dressing));
        let earlier = self.named.get(&name.bytes).copied();
        paint.name = earlier.and_then(|(earlier, _)| earlier.name).or_else(|| {
            self.names.push(name.text.as_str().into());
            Some(self.names.len() as u32 - 1)
        });
        if let Some((_, first)) = earlier.filter(|&(was, first)| first != line && was != paint) {
            let problem = format!("{} is already defined, on line {first}", quoted(&name.text));
            let error = Diagnostic::error("duplicate-material", problem)
                .advise("give one of them another name");
            return Err(error.at(Place::span(&self.file, line, name.span)));
        }
        self.named.insert(name.bytes, (paint, line));
        Ok(())
    }

    /// A material of the file's own, or else of the kit.
    pub fn named(&mut self, context: &mut Context, name: &Name) -> Result<Paint, Fault> {
        if let Some(paint) =
            self.named.get(&name.bytes).map(|it| &it.0).or(self.borrowed.get(&name.bytes))
        {
            return Ok(*paint);
        }
        let (file, materials) = &*KIT;
        let Some((_, dressings)) = materials.iter().find(|(known, _)| known.bytes == name.bytes)
        else {
            let problem = format!(
                "no material named {} is defined above, or is in the kit",
                quoted(&name.text)
            );
            let known = self.names.iter().map(|name| &**name).chain(kit_materials());
            let error = Diagnostic::error("unknown-material", problem)
                .suggest(&name.text, known)
                .advise("define it with `MATERIAL name COLOR r g b` before using it");
            return Err((error, name.span.clone()));
        };
        // The kit's images are beside its own file.
        let (mut kit, mut paint) =
            (Self::new(file), Paint { texture: Some(None), ..Paint::default() });
        dressings.iter().for_each(|dressing| kit.dress(context, 0, &mut paint, dressing.clone()));
        Ok(self.borrow(&name.bytes, paint))
    }

    fn borrow(&mut self, name: &[u8], paint: Paint) -> Paint {
        let paint = Paint { name: Some(self.names.len() as u32), ..paint };
        self.names.push(String::from_utf8_lossy(name).into());
        self.borrowed.insert(name.into(), paint);
        paint
    }

    pub fn borrow_from(&mut self, other: &Self) {
        let own = other.named.iter().map(|(name, (paint, _))| (name, paint));
        other.borrowed.iter().chain(own).for_each(|(name, &paint)| _ = self.borrow(name, paint));
    }

    pub fn get(
        &mut self,
        context: &mut Context,
        paint: &Paint,
        surface: Surface,
        vertex_alpha: bool,
    ) -> u32 {
        let image = match surface {
            Surface::Untextured => None,
            _ => paint.texture.unwrap_or_else(|| self.default_image(context, paint, surface)),
        };
        let (color, [roughness, metal]) =
            (paint.color.unwrap_or([1.0; 4]), paint.finish.unwrap_or([1.0, 0.0]));
        let ([r, g, b, alpha], [x, y, z]) = (color, paint.glow);
        let numbers = [r, g, b, alpha, x, y, z, roughness, metal].map(f32::to_bits);
        let key = (numbers, [image, paint.name], vertex_alpha);
        *self.made.entry(key).or_insert_with(|| {
            let name = paint.name.map(|name| self.names[name as usize].clone());
            let id = context.add_plain_material(name, linear_color(color), image, vertex_alpha);
            let look = context.look_mut(id);
            (look.glow, look.roughness, look.metal) = (paint.glow, roughness, metal);
            id
        })
    }

    fn default_image(
        &mut self,
        context: &mut Context,
        paint: &Paint,
        surface: Surface,
    ) -> Option<u32> {
        let (file, given) = (&*self.file, context.options.texture.as_deref());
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
