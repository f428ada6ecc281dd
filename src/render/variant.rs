//! Chooses the variant of the surface shader for a draw call. Nothing here touches OpenGL.
//!
//! A software renderer pays for every branch of a shader, taken or not, so each has only what it needs.

use crate::light::{AmbientCube, Sky};
use crate::settings::Shading;
use crate::world::{Alpha, Lighting, Look, Mesh, Texture, UV_SETS};

/// The roughness up to which a surface counts as polished.
const POLISHED: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Surface,
    /// A surface's depth alone.
    Depth,
    /// A line or a point is never lit, is the same in every shading, and shows over the face it lies on.
    Mark,
    /// A mark that is a line, and so outlines a face if it has no colour.
    Line,
    /// A mark that is a point of a cloud, and so has a width.
    Splat,
    /// A highlight is drawn as a mark is, in a colour of its own.
    Highlight,
}

/// Which attributes some vertices have, besides their positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attributes {
    pub uvs: [bool; UV_SETS],
    pub normals: bool,
    pub colors: bool,
    /// They are the corners of an impostor's card, whose normals are in its picture.
    pub is_impostor: bool,
}

impl Attributes {
    pub fn of(mesh: &Mesh) -> Self {
        Self {
            uvs: mesh.uvs.each_ref().map(|list| !list.is_empty()),
            normals: !mesh.normals.is_empty(),
            colors: !mesh.colors.is_empty(),
            is_impostor: false,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            uvs: std::array::from_fn(|set| self.uvs[set] | other.uvs[set]),
            normals: self.normals | other.normals,
            colors: self.colors | other.colors,
            is_impostor: self.is_impostor | other.is_impostor,
        }
    }
}

/// Where a draw call's light comes from.
#[derive(Clone, Copy, Default)]
pub enum LightLookup {
    /// The call takes the light that is typical of the view. Instanced copies each bring their own.
    #[default]
    Around,
    Probe(AmbientCube),
    Charts,
}

/// What holds for a whole frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// A white model counts as `Shaded` here.
    pub shading: Shading,
    pub is_white: bool,
    pub lighting: Lighting,
    /// See `FrameLights::counts`.
    pub light_counts: [u8; 2],
    pub real: Option<RealConditions>,
    pub shows_sky: bool,
    /// See `gain`.
    pub gain: f32,
    pub fog: bool,
    pub clip_planes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RealConditions {
    pub sky: Sky,
    pub adapts: bool,
    /// Whether the sun reaches most of the view.
    pub sees_sun: bool,
    pub has_environment_map: bool,
    /// Whether the second S and T of the meshes lead to a baked lightmap.
    pub is_baked: bool,
    /// If pixels were traced, whether what is solid has reflections, and whether glass has.
    pub traced: Option<[bool; 2]>,
}

impl Conditions {
    pub fn uses_lights(&self) -> bool {
        matches!(self.lighting, Lighting::Own { .. })
            || self.real.is_none() && self.light_counts != [0; 2]
    }

    /// Whether a pixel costs so much more than a depth test that none should be shaded twice.
    pub fn wants_depth_first(&self) -> bool {
        self.uses_lights() && self.shading == Shading::Shaded
    }

    pub fn seeing_sun(self, sees_sun: bool) -> Self {
        Self { real: self.real.map(|real| RealConditions { sees_sun, ..real }), ..self }
    }

    pub fn shading_of(&self, role: Role) -> Shading {
        if role == Role::Surface { self.shading } else { Shading::Shaded }
    }
}

macro_rules! variant {
    ($($(#[$note:meta])* $switch:ident: $kind:ty,)*) => {
        /// Each field is a macro in the GLSL, in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Variant { $($(#[$note])* pub $switch: $kind,)* }

        impl Variant {
            pub fn defines(self) -> String {
                [$(format!("#define {} {}\n", stringify!($switch).to_uppercase(), u8::from(self.$switch))),*].concat()
            }
        }
    };
}

variant! {
    /// The transform comes with each copy, and is not a uniform.
    instanced: bool,
    clipped: bool,

    /// The primitive is drawn a little toward the eye.
    on_top: bool,
    /// The primitive is a round point, whose width is in its first texture coordinate.
    splat: bool,
    /// A point is coloured by its height.
    by_height: bool,
    /// Each map is 0 if it is absent, and otherwise the number of its UV set, from 1.
    base_map: u8,
    /// The base map gives only its alpha.
    white: bool,
    vertex_colors: bool,
    /// The colour is worked out in linear space, and not straight in sRGB.
    linear: bool,
    /// The surface has a model's built-in shading.
    shaded: bool,
    /// The surface is lit by the lights of simple light.
    lit: bool,
    plain_lights: u8,
    physical_lights: u8,
    /// The surface is in real light, which comes from the lightmap if it is charted, or else from a probe.
    real: bool,
    charted: bool,
    baked: bool,
    /// Rays were traced for each pixel, and some of them were mirrored.
    traced: bool,
    traced_reflections: bool,
    adapts: bool,
    sunlit: bool,
    moving_lamps: u8,
    still_lamps: u8,
    glossy: bool,
    /// Its reflections are sharp enough for their parallax to show.
    polished: bool,
    finish_map: u8,
    normal_map: u8,
    occlusion_map: u8,
    /// The surface pales toward the horizon.
    hazy: bool,
    fog_is_sky: bool,
    /// The sky has hills and woods at its horizon.
    skyline: bool,
    /// Each pixel needs to know which way it faces.
    faces: bool,
    /// Normals are interpolated from the vertices.
    smooth: bool,
    /// Normals come from a picture. See `detail::impostor`.
    impostor: bool,
    glowing: bool,
    glow_map: u8,
    cutout: bool,
    blended: bool,
    fog: bool,
    normals: bool,
    xray: bool,
    /// The shadows of a dark scan are lifted.
    lifted: bool,
    /// A pass over the whole picture reads this many samples of depth for each pixel.
    samples: u8,
}

impl Variant {
    pub fn choose(
        look: &Look,
        has: Attributes,
        role: Role,
        instanced: bool,
        source: LightLookup,
        frame: &Conditions,
    ) -> Self {
        let placed = Self { instanced, clipped: frame.clip_planes > 0, ..Self::default() };
        if role == Role::Depth {
            return placed;
        }
        let shading = frame.shading_of(role);
        let takes_light = role == Role::Surface && shading == Shading::Shaded && !look.unlit;
        let lit = takes_light && frame.uses_lights();
        let shaded = takes_light && frame.lighting == Lighting::Default;
        let set = |map: Option<Texture>| {
            map.filter(|map| has.uvs[map.uv_set]).map_or(0, |map| map.uv_set as u8 + 1)
        };
        let white = frame.is_white && takes_light;
        let vertex_colors =
            has.colors && !white && shading == Shading::Shaded && role != Role::Highlight;
        let glowing = look.glow != [0.0; 3] && shading == Shading::Shaded;
        // The built-in shading has no exact formula to keep, so it may tint a texture in sRGB.
        let tinted = set(look.texture) > 0 && look.color[..3] != [1.0; 3] && !shaded;
        let faces = lit || shaded || matches!(shading, Shading::Normals | Shading::Xray);
        let [plain_lights, physical_lights] = if lit { frame.light_counts } else { [0; 2] };
        let simple = Self {
            on_top: role != Role::Surface,
            splat: role == Role::Splat,
            by_height: role == Role::Splat && is_colorless(look, has),
            base_map: set(look.texture),
            white,
            vertex_colors,
            linear: lit || glowing || vertex_colors || tinted,
            shaded,
            lit,
            plain_lights,
            physical_lights,
            faces,
            smooth: has.normals && faces,
            impostor: has.is_impostor && faces,
            glowing,
            glow_map: if glowing { set(look.glow_map) } else { 0 },
            cutout: matches!(look.alpha, Alpha::Cutout(_)),
            blended: look.alpha == Alpha::Blend,
            fog: frame.fog && frame.shading == Shading::Shaded,
            normals: shading == Shading::Normals,
            xray: shading == Shading::Xray,
            lifted: frame.gain > 1.0 && role != Role::Highlight && !lit && !shaded,
            ..placed
        };
        let Some(real) = frame.real.filter(|_| takes_light) else { return simple };
        let [moving_lamps, still_lamps] = frame.light_counts;
        let charted = matches!(source, LightLookup::Charts);
        let baked = real.is_baked && has.uvs[1] && !simple.blended;
        let hazy = look.is_ground && frame.shows_sky;
        let glossy = look.is_glossy() && real.has_environment_map;
        let fog_is_sky = simple.fog && frame.shows_sky;
        let normal_map = set(look.normal_map.map(|(map, _)| map));
        let faces = !charted && !baked
            || glossy
            || hazy
            || fog_is_sky
            || normal_map > 0
            || moving_lamps > 0;
        let occlusion_map = set(look.occlusion_map.map(|(map, _)| map));
        let has_extras = glossy || glowing || hazy || vertex_colors;
        let traced_reflections =
            glossy && real.traced.is_some_and(|it| it[usize::from(simple.blended)]);
        let traced = traced_reflections || real.traced.is_some() && !simple.blended;
        let is_plain = real.adapts && !has_extras && normal_map + occlusion_map + moving_lamps == 0;
        Self {
            real: true,
            linear: !is_plain,
            charted,
            baked,
            traced,
            traced_reflections,
            hazy,
            glossy,
            polished: glossy
                && (look.roughness <= POLISHED || look.finish_map.is_some() && look.metal > 0.0),
            fog_is_sky,
            normal_map,
            faces,
            smooth: has.normals && faces,
            impostor: has.is_impostor && faces,
            adapts: real.adapts,
            sunlit: real.sky.sun.is_some()
                && (instanced
                    || baked
                    || traced && !simple.blended
                    || real.sees_sun
                    || !matches!(source, LightLookup::Around)),
            moving_lamps,
            still_lamps: if glossy { still_lamps } else { 0 },
            finish_map: if glossy { set(look.finish_map) } else { 0 },
            occlusion_map,
            ..simple
        }
    }

    pub fn reads_lights(&self) -> bool {
        self.lit || self.moving_lamps + self.still_lamps > 0
    }

    pub fn reads_uv_set(&self, set: u8) -> bool {
        [self.base_map, self.glow_map, self.finish_map, self.normal_map, self.occlusion_map]
            .contains(&(set + 1))
            || self.splat && set == 0
            || self.baked && set == 1
    }
}

pub fn is_colorless(look: &Look, has: Attributes) -> bool {
    !has.colors && look.color[..3] == [1.0; 3]
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERYTHING: Attributes =
        Attributes { uvs: [true; 2], normals: true, colors: true, is_impostor: false };
    const LIT: Conditions = Conditions {
        shading: Shading::Shaded,
        lighting: Lighting::Own { ambient: [0.1; 3] },
        light_counts: [3, 0],
        real: None,
        shows_sky: false,
        is_white: false,
        gain: 1.0,
        fog: false,
        clip_planes: 1,
    };

    #[test]
    fn the_tutorials_worlds_get_nothing_but_their_texture() {
        let look = Look { texture: Some(Texture::repeating(0)), ..Look::PLAIN };
        let frame =
            Conditions { lighting: Lighting::None, light_counts: [0; 2], clip_planes: 0, ..LIT };
        let has = Attributes { colors: false, ..EVERYTHING };
        assert_eq!(
            Variant::choose(&look, has, Role::Surface, false, LightLookup::Around, &frame),
            Variant { base_map: 1, ..Variant::default() }
        );
    }

    #[test]
    fn a_shader_never_reads_what_the_vertices_lack() {
        let second = Some(Texture { uv_set: 1, ..Texture::repeating(0) });
        let look = Look { texture: second, glow: [1.0; 3], glow_map: second, ..Look::PLAIN };
        let reads = |has| {
            let variant =
                Variant::choose(&look, has, Role::Surface, false, LightLookup::Around, &LIT);
            let uvs = [0, 1].map(|set| variant.reads_uv_set(set));
            [uvs[0], uvs[1], variant.smooth, variant.vertex_colors]
        };
        assert_eq!(reads(EVERYTHING), [false, true, true, true]);
        assert_eq!(reads(Attributes::default()), [false; 4]);
    }

    #[test]
    fn only_surfaces_are_lit_but_everything_is_clipped() {
        for role in [Role::Surface, Role::Depth, Role::Mark, Role::Highlight] {
            let variant =
                Variant::choose(&Look::PLAIN, EVERYTHING, role, true, LightLookup::Around, &LIT);
            assert_eq!(variant.lit, role == Role::Surface);
            assert!(variant.clipped && variant.instanced);
        }
    }
}
