//! Writes a text world: in the plain format of the tutorials if the world fits it.

use super::{frozen, png, portable, those_that_apply};
use crate::base::geometry::{Vec3, array, linear_to_srgb, rounded, unit, widen};
use crate::base::limits;
use crate::world::*;
use image::{DynamicImage, ImageFormat};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

/// About what a model's default lighting gives to the six sides of a box.
const NEAR_DEFAULT_LIGHTING: &str =
    "AMBIENT 0.22 0.22 0.22\nSUN -0.25 -0.82 -0.52  0.7 0.7 0.7\nSUN 0.2 0 1  0.3 0.3 0.3";

/// The reader refuses any number beyond this, and a range below `SHORTEST_RANGE`.
const LARGEST: f32 = limits::COORDINATE as f32;
const SHORTEST_RANGE: f32 = 2e-9;

pub struct Export<'a> {
    world: &'a World,
    mesh: Cow<'a, Mesh>,
    lights: Vec<Light>,
    materials: Vec<&'a Material>,
    lit: bool,
    classic: bool,
    start: Option<Start>,
    /// The files that go beside the text, by image: each one's name and contents.
    pub textures: BTreeMap<u32, (String, Cow<'a, [u8]>)>,
}

impl<'a> Export<'a> {
    /// `found_start` is where a model would be entered, for a file that is free to say so.
    pub fn new(world: &'a World, stem: &str, found_start: Option<Start>) -> io::Result<Self> {
        let (mesh, lights) = frozen(world);
        let used: BTreeSet<u32> =
            mesh.triangles.tags.iter().map(|&tag| world.part(tag).material).collect();
        let materials: Vec<_> = used.into_iter().map(|id| &world.materials[id as usize]).collect();
        let images: BTreeSet<u32> =
            materials.iter().filter_map(|material| Some(material.texture?.image)).collect();
        let lit = world.is_lit() && materials.iter().any(|material| !material.unlit);
        let environment = Environment {
            eye_height: world.environment.eye_height.filter(|&eye| eye != TEXT_EYE_HEIGHT),
            ..world.environment.clone()
        };
        let classic = !lit
            && images.len() == 1
            && materials
                .iter()
                .all(|material| material.texture.is_some() && material.color == [1.0; 4])
            && mesh.lines.is_empty()
            && mesh.colors.iter().all(|&color| color == [u16::MAX; 4])
            && world.parts.iter().all(|part| part.solid)
            && environment == Environment::default();

        // The name goes inside quotes on one line, and is read back with either slash.
        let safe_stem =
            stem.replace(|letter: char| letter.is_control() || "\"\\:".contains(letter), "_");
        let mut textures = BTreeMap::new();
        for (number, &image) in (1..).zip(&images) {
            let source = &world.images[image as usize];
            let ignores_alpha = materials.iter().all(|material| {
                material.texture.is_none_or(|texture| texture.image != image)
                    || material.alpha == Alpha::Opaque
            });
            let (mut format, mut bytes) = portable(source)?;
            // A text world takes alpha from its images, and finds a PNG beside it before any other kind.
            if ignores_alpha && source.pixels.pixels().any(|pixel| pixel[3] < u8::MAX)
                || classic && format != ImageFormat::Png
            {
                (format, bytes) = (
                    ImageFormat::Png,
                    png(DynamicImage::from(source.pixels.clone()).into_rgb8().into())?.into(),
                );
            }
            let ending = format.extensions_str()[0];
            let name = if classic {
                format!("{stem}.{ending}")
            } else {
                format!("{safe_stem}-{number}.{ending}")
            };
            textures.insert(image, (name, bytes));
        }
        Ok(Self {
            world,
            mesh,
            lights,
            materials,
            lit,
            classic,
            start: world.environment.start.or(found_start),
            textures,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.mesh.triangles.is_empty() && self.mesh.lines.is_empty()
    }

    pub fn losses(&self) -> Vec<&'static str> {
        let any = |has: fn(&Material) -> bool| self.materials.iter().copied().any(has);
        those_that_apply(&[
            ("spin", self.world.spins()),
            ("points", !self.mesh.points.is_empty()),
            ("emission", any(|material| material.emission != [0.0; 3])),
            ("one-sided faces", any(|material| !material.two_sided)),
            (
                "wrap modes and filters",
                any(|material| {
                    material
                        .texture
                        .is_some_and(|texture| texture != Texture::repeating(texture.image))
                }),
            ),
            ("unlit materials", self.lit && any(|material| material.unlit)),
            ("the model's own lights", self.lit && self.lights.iter().any(|light| light.physical)),
        ])
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.classic {
            writeln!(out, "NUMPOLLIES {}", self.mesh.triangles.len())?;
            if self.world.eye_height() != TEXT_EYE_HEIGHT {
                writeln!(
                    out,
                    "// The model was in metres. To walk it at that scale, add the line: EYE {}",
                    self.world.eye_height()
                )?;
            }
        } else {
            self.write_environment(out)?;
        }
        let mut state: [String; 5] = Default::default();
        self.write_primitives(&self.mesh.triangles, &mut state, out)?;
        self.write_primitives(&self.mesh.lines, &mut state, out)
    }

    fn write_environment(&self, out: &mut dyn Write) -> io::Result<()> {
        let environment = &self.world.environment;
        writeln!(out, "EYE {}", self.world.eye_height())?;
        if let Some(start) = self.start {
            writeln!(out, "START {} {} {}", spaced(start.feet), start.yaw, start.pitch)?;
        }
        if environment.background != [0.0; 3] {
            writeln!(out, "BACKGROUND {}", spaced(environment.background))?;
        }
        if let Some(fog) = environment.fog {
            writeln!(out, "FOG {}", spaced(fog))?;
        }
        if !self.lit {
            return Ok(());
        }
        match self.world.is_foreign() {
            true => writeln!(out, "{NEAR_DEFAULT_LIGHTING}")?,
            false => writeln!(out, "AMBIENT {}", spaced(environment.ambient.unwrap_or_default()))?,
        }
        let tidy = |vector: Vec3| {
            spaced(array(vector).map(|at| rounded(at, 6).clamp((-LARGEST).into(), LARGEST.into())))
        };
        for light in self.lights.iter().filter(|light| !light.physical) {
            let intensity = spaced(light.intensity.map(|channel| channel.min(LARGEST)));
            match light.emitter {
                // A node that was scaled to nothing leaves its sun no direction.
                Emitter::Sun(direction) if unit(direction).is_none() => {}
                Emitter::Sun(direction) => writeln!(out, "SUN {}  {intensity}", tidy(direction))?,
                Emitter::Point { position, range, .. } => {
                    let range = range.map(|range| (range as f32).clamp(SHORTEST_RANGE, LARGEST));
                    let range = range.map_or(String::new(), |range| format!("  {range}"));
                    writeln!(out, "LIGHT {}  {intensity}{range}", tidy(position))?;
                }
            }
        }
        Ok(())
    }

    /// `state` holds the statements in force, so that only changes are written.
    fn write_primitives<const N: usize>(
        &self,
        primitives: &Primitives<N>,
        state: &mut [String; 5],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mesh = &*self.mesh;
        let mut last = None;
        for (corners, tag) in primitives.iter() {
            let material = self.world.material(tag);
            let texture = material.texture.filter(|_| N == 3);
            let smooth =
                N == 3 && self.lit && corners.iter().any(|&corner| mesh.normal(corner) != [0.0; 3]);
            let colored = corners.iter().any(|&corner| mesh.color(corner) != [1.0; 4]);
            let shown = |[r, g, b, alpha]: [f32; 4]| {
                let alpha = if material.alpha == Alpha::Opaque { 1.0 } else { alpha };
                spaced(
                    [linear_to_srgb(r), linear_to_srgb(g), linear_to_srgb(b), alpha]
                        .map(|channel| rounded(channel.into(), 4)),
                )
            };
            writeln!(out)?;
            if !self.classic
                && last.replace((tag.part, smooth, colored)) != Some((tag.part, smooth, colored))
            {
                let columns =
                    [(" s t", texture.is_some()), (" nx ny nz", smooth), (" r g b a", colored)];
                let wanted = [
                    if N == 3 { "TRIANGLES" } else { "LINES" }.into(),
                    format!("COLUMNS x y z{}", those_that_apply(&columns).concat()),
                    texture.map_or("TEXTURE NONE".into(), |texture| {
                        format!("TEXTURE \"{}\"", self.textures[&texture.image].0)
                    }),
                    format!("COLOR {}", shown(material.color)),
                    format!("SOLID {}", if self.world.part(tag).solid { "ON" } else { "OFF" }),
                ];
                for (statement, _) in
                    wanted.iter().zip(&*state).filter(|(wanted, in_force)| wanted != in_force)
                {
                    writeln!(out, "{statement}")?;
                }
                *state = wanted;
            }
            let uvs = readable_uvs(corners.map(|corner| mesh.uv(corner)));
            for (corner, [s, t]) in corners.into_iter().zip(uvs) {
                let [x, y, z] = mesh.positions[corner as usize];
                match mesh.origin == Vec3::new(0.0, 0.0, 0.0) {
                    true => write!(out, "{x} {y} {z}")?,
                    false => write!(out, "{}", spaced(array(mesh.origin + widen([x, y, z]))))?,
                }
                if texture.is_some() {
                    write!(out, "  {s} {t}")?;
                }
                if smooth {
                    write!(
                        out,
                        "  {}",
                        spaced(mesh.normal(corner).map(|value| rounded(value.into(), 5)))
                    )?;
                }
                if colored {
                    write!(out, "  {}", shown(mesh.color(corner)))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

/// Images repeat, so whole numbers can be dropped from S T that are too large for the reader.
fn readable_uvs<const N: usize>(mut uvs: [[f32; 2]; N]) -> [[f32; 2]; N] {
    for axis in 0..2 {
        if uvs.iter().any(|uv| uv[axis].abs() > LARGEST) {
            let whole = uvs[0][axis].floor();
            uvs.iter_mut().for_each(|uv| uv[axis] = (uv[axis] - whole).clamp(-LARGEST, LARGEST));
        }
    }
    uvs
}

fn spaced<T: ToString, const N: usize>(numbers: [T; N]) -> String {
    numbers.map(|number| number.to_string()).join(" ")
}
