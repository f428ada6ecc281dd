//! Writes a text world: in the plain format of the tutorials if the world fits it.

use super::encoded;
use crate::base::Affine;
use crate::base::diagnostic::those_that_apply;
use crate::base::geometry::{
    Bounds, Vec3, ZERO, array, linear_to_srgb, rotation, rounded, unit, unit_or_zero, widen,
};
use crate::base::{Named, limits};
use crate::files::output::pictures::png;
use crate::import::images::Encoded;
use crate::world::*;
use image::buffer::ConvertBuffer;
use image::{ImageFormat, RgbImage};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

/// The reader refuses any number beyond this, and a range below `SHORTEST_RANGE`.
const LARGEST: f32 = limits::COORDINATE as f32;
const SHORTEST_RANGE: f32 = 2e-9;
/// A nearer target would be rounded onto its spot.
const SHORTEST_THROW: f64 = 1e-3;

pub struct Export<'a> {
    world: &'a World,
    environment: &'a Environment,
    lights: Vec<Light>,
    materials: Vec<&'a Look>,
    lit: bool,
    classic: bool,
    start: Option<Start>,
    /// The files that go beside the text, by image: each one's name and contents.
    pub textures: BTreeMap<u32, (String, Cow<'a, [u8]>)>,
}

/// One copy of a mesh.
struct Placed<'a> {
    node: &'a Node,
    mesh: &'a Mesh,
    transform: Affine,
}

impl<'a> Export<'a> {
    /// `found_start` is where a model would be entered, for a file that is free to say so.
    pub fn new(
        world: &'a World,
        environment: &'a Environment,
        stem: &str,
        found_start: Option<Start>,
    ) -> io::Result<Self> {
        match world.count(|mesh| mesh.triangles.len() + mesh.lines.len()) {
            0 => return Err(io::Error::other("a text world cannot hold points")),
            1..=limits::PRIMITIVES => {}
            _ => {
                return Err(io::Error::other(
                    "written out, its copies pass the limit of 50 million",
                ));
            }
        }
        let meshes: BTreeSet<(u32, [u32; 2])> =
            world.nodes.iter().filter_map(|node| Some((node.content().mesh?, node.bare))).collect();
        let mut used = BTreeSet::new();
        for &(mesh, bare) in &meshes {
            let mesh = &world.meshes[mesh as usize];
            let own = mesh.triangles.tags.iter().map(|&tag| mesh.part(tag).material);
            used.extend(own.map(|own| bare.get(own as usize).copied().unwrap_or(own)));
        }
        let materials: Vec<_> =
            used.into_iter().map(|id| &world.materials[id as usize].look).collect();
        let images: BTreeSet<u32> =
            materials.iter().filter_map(|look| Some(look.texture?.image)).collect();
        let lit = environment.is_lit()
            && (!environment.is_modelled || environment.light_kind != LightKind::None)
            && materials.iter().any(|look| !look.unlit);
        let is_plain = |mesh: &Mesh| {
            mesh.lines.is_empty()
                && mesh.colors.iter().all(|&color| color == [u16::MAX; 4])
                && mesh.parts.iter().all(|part| part.solid)
        };
        let is_still = |node: &Node| node.solid && !node.moves && node.content().mark.is_none();
        let usual_eye = if environment.is_modelled { MODEL_EYE_HEIGHT } else { TEXT_EYE_HEIGHT };
        let classic = !lit
            && images.len() == 1
            && materials.iter().all(|look| look.texture.is_some() && look.color == [1.0; 4])
            && meshes.iter().all(|&(mesh, _)| is_plain(&world.meshes[mesh as usize]))
            && world.nodes.iter().all(is_still)
            && [usual_eye, TEXT_EYE_HEIGHT].contains(&environment.eye_height)
            && (environment.start, environment.fog, environment.plain_background())
                == (None, None, [0.0; 3]);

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
            let (mut format, mut bytes) =
                encoded(source, &[ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP])?;
            // A text world takes alpha from its images, and finds a PNG beside it before any other kind.
            if ignores_alpha && source.pixels.pixels().any(|pixel| pixel[3] < u8::MAX)
                || classic && format != ImageFormat::Png
            {
                let opaque: RgbImage = source.pixels.convert();
                (format, bytes) = (ImageFormat::Png, png(&opaque)?.into());
            } else if Encoded::new(&bytes, None).turn().is_some() {
                // A text world would follow the camera's note, which the model ignored.
                (format, bytes) = (ImageFormat::Png, png(&source.pixels)?.into());
            }
            let ending = format.extensions_str()[0];
            let name = if classic {
                format!("{stem}.{ending}")
            } else {
                format!("{safe_stem}-{number}.{ending}")
            };
            textures.insert(image, (name, bytes));
        }
        let (lights, start) = (world.lights().collect(), environment.start.or(found_start));
        Ok(Self { world, environment, lights, materials, lit, classic, start, textures })
    }

    pub fn losses(&self) -> Vec<&'static str> {
        let any = |has: fn(&Look) -> bool| self.materials.iter().copied().any(has);
        let has_doors = self.world.nodes.iter().any(|node| node.placing.door().is_some());
        let has_maps =
            any(|it| it.finish_map.is_some() || it.normal_map.or(it.occlusion_map).is_some());
        let has_samplers =
            any(|look| look.texture.is_some_and(|it| it.nearest || it.wrap != [Wrap::Repeat; 2]));
        those_that_apply(&[
            ("spin", self.world.spins()),
            ("the way that doors open, so you pass through them", has_doors),
            (
                "the way that lifts move",
                self.world.nodes.iter().any(|it| it.placing.lift().is_some()),
            ),
            ("points", self.world.count(|mesh| mesh.points.len()) > 0),
            ("emissive maps", any(|look| look.glow != [0.0; 3] && look.glow_map.is_some())),
            ("metal, roughness, normal and occlusion maps", has_maps),
            ("one-sided faces", any(|material| !material.two_sided)),
            ("wrap modes and filters", has_samplers),
            ("unlit materials", self.lit && any(|material| material.unlit)),
            (
                "the model's own suns and point lights",
                self.lit && self.lights.iter().any(|light| !is_written(light)),
            ),
        ])
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.classic {
            writeln!(out, "NUMPOLLIES {}", self.world.triangle_count())?;
            if self.environment.eye_height != TEXT_EYE_HEIGHT {
                let advice = "To walk it at that scale, add the line: EYE";
                writeln!(
                    out,
                    "// The model was in metres. {advice} {}",
                    self.environment.eye_height
                )?;
            }
        } else {
            self.write_environment(out)?;
            self.world.marks().try_for_each(|(_, mark)| write_mark(&mark, out))?;
        }
        let mut state = ["", "", "", "", "", "GLOW 0 0 0", "FINISH 1 0"].map(String::from);
        for (_, node, transform) in self.world.placed_nodes() {
            let Some(mesh) = self.world.mesh_of(node) else { continue };
            let copy = Placed { node, mesh, transform };
            self.write_primitives(&copy, &mesh.triangles, &mut state, out)?;
            self.write_primitives(&copy, &mesh.lines, &mut state, out)?;
        }
        Ok(())
    }

    fn write_environment(&self, out: &mut dyn Write) -> io::Result<()> {
        let environment = self.environment;
        writeln!(out, "EYE {}", self.environment.eye_height)?;
        if let Some(start) = self.start {
            writeln!(out, "START {} {} {}", spaced(start.feet), start.yaw, start.pitch)?;
        }
        if let Some(background) = environment.background {
            writeln!(out, "BACKGROUND {}", spaced(background))?;
        }
        if let Some(fog) = environment.fog {
            writeln!(out, "FOG {}", spaced(fog))?;
        }
        if let Site { position: Some(position), north, clock } = &environment.site {
            let north = north.map(|yaw| format!(" NORTH {yaw}")).unwrap_or_default();
            let clock = clock.as_ref().map(|name| format!(" CLOCK {name}")).unwrap_or_default();
            writeln!(out, "SITE {} {}{north}{clock}", position.latitude, position.longitude)?;
        }
        if !self.lit {
            return Ok(());
        }
        if environment.light_kind != LightKind::Real {
            writeln!(out, "LIGHTING {}", environment.light_kind.name().to_uppercase())?;
        }
        if let Lighting::Own { ambient } = environment.lighting {
            writeln!(out, "AMBIENT {}", spaced(ambient))?;
        }
        if let Some(sky) = environment.sky {
            writeln!(out, "SKY {}", spaced(sky))?;
        }
        if let Some(SunAngles { yaw, height }) = environment.daylight {
            writeln!(out, "DAYLIGHT {yaw} {height}")?;
        }
        let tidy = |vector: Vec3| {
            spaced(array(vector).map(|at| rounded(at, 6).clamp((-LARGEST).into(), LARGEST.into())))
        };
        for light in self.lights.iter().filter(|light| is_written(light)) {
            let intensity = spaced(light.intensity.map(|channel| channel.min(LARGEST)));
            match light.emitter {
                // A node that was scaled to nothing leaves its sun no direction.
                Emitter::Sun(direction) if unit(direction).is_none() => {}
                Emitter::Sun(direction) => writeln!(out, "SUN {}  {intensity}", tidy(direction))?,
                Emitter::Point { position, range, cone } => {
                    let range = range.map(|range| (range as f32).clamp(SHORTEST_RANGE, LARGEST));
                    let range = range.map_or(String::new(), |range| format!("  {range}"));
                    let Some(cone) = cone.filter(|cone| unit(cone.direction).is_some()) else {
                        writeln!(out, "LIGHT {}  {intensity}{range}", tidy(position))?;
                        continue;
                    };
                    let throw = cone.throw.unwrap_or(1.0).max(SHORTEST_THROW);
                    let at_target = spaced(
                        light
                            .strength()
                            .map(|channel| (channel / (throw * throw) as f32).min(LARGEST)),
                    );
                    let degrees =
                        rounded(2.0 * cone.outer_radians.to_degrees(), 6).clamp(1.0, 180.0);
                    let [from, to] = [position, position + cone.direction * throw].map(tidy);
                    writeln!(out, "SPOT {from}  {to}  {degrees}  {at_target}{range}")?;
                }
            }
        }
        Ok(())
    }

    /// `state` holds the statements in force, so that only changes are written.
    fn write_primitives<const N: usize>(
        &self,
        &Placed { node, mesh, transform }: &Placed,
        primitives: &Primitives<N>,
        state: &mut [String; 7],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (for_normals, mirrors, mut last) = (transform.for_normals(), transform.mirrors(), None);
        for (mut corners, tag) in primitives.iter() {
            // The front of a triangle stays its front in a mirror.
            if mirrors {
                corners[1..].reverse();
            }
            let part = mesh.part(tag);
            let material = &self.world.materials[node.material(part.material) as usize].look;
            let texture = material.texture.filter(|_| N == 3);
            let smooth =
                N == 3 && self.lit && corners.iter().any(|&corner| mesh.normal(corner) != [0.0; 3]);
            let colored = corners.iter().any(|&corner| mesh.color(corner) != [1.0; 4]);
            let shown = |[r, g, b, alpha]: [f32; 4]| {
                let alpha = if material.alpha == Alpha::Opaque { 1.0 } else { alpha };
                let [r, g, b] = [r, g, b].map(linear_to_srgb);
                spaced([r, g, b, alpha].map(|channel| rounded(channel.into(), 4)))
            };
            writeln!(out)?;
            if !self.classic
                && last.replace((tag.part, smooth, colored)) != Some((tag.part, smooth, colored))
            {
                let columns =
                    [(" s t", texture.is_some()), (" nx ny nz", smooth), (" r g b a", colored)];
                // A factor means little without its map.
                let glow =
                    if self.lit && material.glow_map.is_none() { material.glow } else { [0.0; 3] };
                let finish = if self.lit && material.finish_map.is_none() {
                    [material.roughness, material.metal]
                } else {
                    [1.0, 0.0]
                };
                let is_solid = part.solid && node.solid && !node.moves;
                let wanted = [
                    if N == 3 { "TRIANGLES" } else { "LINES" }.into(),
                    format!("COLUMNS x y z{}", those_that_apply(&columns).concat()),
                    texture.map_or("TEXTURE NONE".into(), |texture| {
                        format!("TEXTURE \"{}\"", self.textures[&texture.image].0)
                    }),
                    format!("COLOR {}", shown(material.color)),
                    format!("SOLID {}", if is_solid { "ON" } else { "OFF" }),
                    format!("GLOW {}", spaced(glow.map(|light| light.min(LARGEST)))),
                    format!("FINISH {}", spaced(finish)),
                ];
                for (statement, _) in
                    wanted.iter().zip(&*state).filter(|(wanted, in_force)| wanted != in_force)
                {
                    writeln!(out, "{statement}")?;
                }
                *state = wanted;
            }
            let uvs = readable_uvs(corners.map(|corner| {
                texture.map_or([0.0; 2], |map| map.transform.apply(mesh.uv(map.uv_set, corner)))
            }));
            for (corner, [s, t]) in corners.into_iter().zip(uvs) {
                write_position(transform.point(mesh.position(corner)), out)?;
                if texture.is_some() {
                    write!(out, "  {s} {t}")?;
                }
                if smooth {
                    let normal = unit_or_zero(for_normals * widen(mesh.normal(corner)));
                    write!(out, "  {}", spaced(array(normal).map(|at| rounded(at, 5))))?;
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

/// A zone that is tilted becomes the upright box around it.
fn write_mark(Mark { name, spot, .. }: &Mark, out: &mut dyn Write) -> io::Result<()> {
    let name = name.replace(|letter: char| letter.is_control() || letter == '"', "'");
    let tidy = |point: Vec3| spaced(array(point).map(|at| rounded(at, 6)));
    match *spot {
        Spot::View { eye, yaw, pitch } => {
            writeln!(out, "VIEW \"{name}\" {} {yaw} {pitch}", tidy(eye.into()))
        }
        Spot::Zone { corner, edges, restarts, is_ladder } => {
            let yaw = rounded((-edges[0][2]).atan2(edges[0][0]).to_degrees(), 9);
            let unturned = Affine::from(rotation([-yaw, 0.0, 0.0]))
                * Affine { linear: edges.into(), offset: corner.into() };
            let bounds = unturned.bounds(&Bounds { min: ZERO, max: Vec3::new(1.0, 1.0, 1.0) });
            let kind = match (restarts, is_ladder) {
                (true, _) => " RESTART",
                (_, true) => " LADDER",
                _ => "",
            };
            let zone = format!("ZONE \"{name}\" {}  {}{kind}", tidy(bounds.min), tidy(bounds.max));
            if yaw == 0.0 {
                writeln!(out, "{zone}")
            } else {
                writeln!(out, "GROUP TURN {yaw}\n{zone}\nEND")
            }
        }
    }
}

/// Writes only as many digits as the reader will keep.
fn write_position(position: Vec3, out: &mut dyn Write) -> io::Result<()> {
    const DECIMALS_FAR_OUT: i32 = 5;
    for (at, gap) in array(position).into_iter().zip(["", " ", " "]) {
        let far = || rounded(at, DECIMALS_FAR_OUT).clamp(-limits::COORDINATE, limits::COORDINATE);
        match at.abs() <= PRECISE_REACH {
            true => write!(out, "{gap}{}", rounded(at, 15) as f32),
            false => write!(out, "{gap}{}", far()),
        }?;
    }
    Ok(())
}

/// Images repeat, so whole numbers can be dropped from S T that are too large for the reader.
fn readable_uvs<const N: usize>(mut uvs: [[f32; 2]; N]) -> [[f32; 2]; N] {
    for axis in 0..2 {
        if uvs.iter().any(|uv| !(-LARGEST..=LARGEST).contains(&uv[axis])) {
            let whole = uvs[0][axis].floor();
            uvs.iter_mut().for_each(|uv| {
                uv[axis] = Some(uv[axis] - whole).filter(|at| at.abs() <= LARGEST).unwrap_or(0.0)
            });
        }
    }
    uvs
}

fn spaced<T: ToString, const N: usize>(numbers: [T; N]) -> String {
    numbers.map(|number| number.to_string()).join(" ")
}

/// Of a model's own lights, the language has only spots.
fn is_written(light: &Light) -> bool {
    !light.physical
        || matches!(light.emitter, Emitter::Point { cone: Some(cone), .. } if unit(cone.direction).is_some())
}
