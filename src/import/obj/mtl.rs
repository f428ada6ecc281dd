//! MTL material libraries.

use super::line::Name;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{linear_color, srgb_to_linear};
use crate::base::number::{finite_float, word, words};
use crate::files::source::for_each_line;
use crate::import::Context;
use crate::import::images::{Mask, Question};
use crate::world::{Texture, UvTransform, Wrap};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct Map {
    file: Result<PathBuf>,
    place: Place,
    clamp: bool,
    scale: [f32; 2],
    offset: [f32; 2],
    bump_strength: f32,
}

#[derive(Clone, Default)]
pub struct Definition {
    diffuse: Option<[f32; 3]>,
    emission: [f32; 3],
    dissolve: Option<f32>,
    transparency: f32,
    color_map: Option<Map>,
    opacity_map: Option<Map>,
    glow_map: Option<Map>,
    normal_map: Option<Map>,
    /// Heights by the format, but many exporters put normals here.
    bump_map: Option<Map>,
}

pub type Library = HashMap<Name, Definition>;

pub fn read(context: &mut Context, path: &Path, model: &Path, library: &mut Library) -> Result<()> {
    let mut current = Name::default();
    for_each_line(path, context.sources.open(path)?, |line, text| {
        let (rest, keyword) = word(text).unwrap_or_default();
        let keyword = keyword.to_ascii_lowercase();
        // Looking a map up also keeps outputs off it, so that is done even for those not used.
        let map = names_a_file(&keyword).then(|| {
            let find = |name: &[u8]| context.file_named_in(path, model, name);
            parse_map(rest, Place::line(path, line), find)
        });
        if keyword == b"newmtl" {
            current = super::line::name(rest);
            library.insert(current.clone(), Definition::default());
        } else if let Some(definition) = library.get_mut(&current)
            && let Err(error) = definition.set(&keyword, rest, map)
        {
            context.say(
                error.into_warning().advise("the line is skipped").at(Place::line(path, line)),
            );
        }
        Ok(true)
    })
}

fn names_a_file(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"norm" | b"disp" | b"decal" | b"refl")
}

impl Definition {
    fn set(&mut self, keyword: &[u8], rest: &[u8], map: Option<Map>) -> Result<()> {
        let color = || {
            let values = words(rest)
                .filter(|word| *word != b"-halo")
                .take_while(|word| !word.starts_with(b"#"))
                .take(3);
            match values.map(finite_float).collect::<Result<Vec<_>>>()?[..] {
                [grey] => Ok([grey; 3]),
                [r, g, b] => Ok([r, g, b]),
                _ => Err(Diagnostic::error("missing-number", "a number is missing")),
            }
            .map(|color| color.map(|channel| channel.clamp(0.0, 1.0) as f32))
        };
        match keyword {
            b"kd" => self.diffuse = Some(color()?),
            b"ke" => self.emission = color()?,
            b"d" => self.dissolve = Some(color()?[0]),
            b"tr" => self.transparency = color()?[0],
            b"map_kd" => self.color_map = map,
            b"map_d" => self.opacity_map = map,
            b"map_ke" => self.glow_map = map,
            b"norm" | b"map_kn" => self.normal_map = map,
            b"bump" | b"map_bump" => self.bump_map = map,
            _ => {}
        }
        Ok(())
    }

    pub fn add_to(&self, context: &mut Context, name: Arc<str>, has_uvs: bool) -> u32 {
        let bumps = self.normal_map.as_ref().or(self.bump_map.as_ref());
        let [texture, mask, glow_map, normal_map] =
            [self.color_map.as_ref(), self.opacity_map.as_ref(), self.glow_map.as_ref(), bumps]
                .map(|map| map.filter(|_| has_uvs).map(|map| map.texture(context)));
        // Some exporters write black when the texture is meant to be the whole colour.
        let [r, g, b] = self
            .diffuse
            .filter(|&color| texture.is_none() || color != [0.0; 3])
            .unwrap_or([1.0; 3]);
        // `Tr` means opacity to some exporters, and nobody exports a surface to make it invisible.
        let opacity = self.dissolve.unwrap_or(if self.transparency < 1.0 {
            1.0 - self.transparency
        } else {
            1.0
        });
        let id =
            context.add_plain_material(Some(name), linear_color([r, g, b, opacity]), None, false);
        let look = context.look_mut(id);
        (look.texture, look.glow_map) = (texture, glow_map);
        look.normal_map = normal_map.zip(bumps.map(|map| map.bump_strength));
        look.glow = match (&self.glow_map, has_uvs) {
            (Some(_), false) => [0.0; 3],
            (Some(_), true) if self.emission == [0.0; 3] => [1.0; 3],
            _ => self.emission.map(srgb_to_linear),
        };
        let questions = [
            mask.map(|mask| Question::Masked(mask, Mask::Opacity)),
            (normal_map.is_some() && self.normal_map.is_none()).then_some(Question::Bumps),
            (self.dissolve == Some(1.0) && mask.is_none()).then_some(Question::SaidOpaque),
        ];
        context.questions.extend(questions.into_iter().flatten().map(|question| (id, question)));
        id
    }
}

impl Map {
    fn texture(&self, context: &mut Context) -> Texture {
        let &Self { clamp, scale, offset, .. } = self;
        // MTL's offset is to T, which runs the other way from V.
        let offset = [offset[0], 1.0 - scale[1] - offset[1]];
        Texture {
            wrap: [if clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            transform: UvTransform { scale, radians: 0.0, offset },
            ..Texture::repeating(context.located_image(self.file.clone(), self.place.clone()))
        }
    }
}

/// Options come first, and all that follows them is the file's name, spaces included.
fn parse_map(mut rest: &[u8], place: Place, find: impl FnOnce(&[u8]) -> Result<PathBuf>) -> Map {
    let mut map = Map {
        file: Ok(PathBuf::new()),
        place,
        clamp: false,
        scale: [1.0; 2],
        offset: [0.0; 2],
        bump_strength: 1.0,
    };
    while let Ok((after, option)) = word(rest) {
        match option {
            b"-s" | b"-o" | b"-t" | b"-mm" | b"-bm" => {
                rest = after;
                for axis in 0..3 {
                    let Some((after, Ok(value))) =
                        word(rest).ok().map(|(after, text)| (after, finite_float(text)))
                    else {
                        break;
                    };
                    rest = after;
                    match option {
                        b"-s" if axis < 2 => map.scale[axis] = value as f32,
                        b"-o" if axis < 2 => map.offset[axis] = value as f32,
                        b"-bm" if axis == 0 => {
                            map.bump_strength = (value as f32).clamp(f32::MIN, f32::MAX)
                        }
                        _ => {}
                    }
                }
            }
            b"-clamp" | b"-blendu" | b"-blendv" | b"-cc" | b"-boost" | b"-texres" | b"-imfchan"
            | b"-type" => {
                let value;
                (rest, value) = word(after).unwrap_or_default();
                map.clamp |= option == b"-clamp" && value == b"on";
            }
            _ => break,
        }
    }
    Map { file: find(&super::line::name(rest)), ..map }
}
