//! Defines how surfaces look: images, textures and metallic-roughness materials.

use image::{ImageFormat, RgbaImage};
use std::sync::{Arc, LazyLock};

/// Pixels that are decoded when first needed. They are `None` if the image turns out to be broken.
pub type LatePixels = LazyLock<Option<RgbaImage>, Box<dyn FnOnce() -> Option<RgbaImage> + Send>>;

#[derive(Clone, Debug)]
pub struct Image {
    /// `None` for the stand-in and for the checkerboard that replaces a broken image.
    pub name: Option<String>,
    /// The pixels are empty for a map that only real light needs, so that the first picture does not wait for it.
    pub pixels: RgbaImage,
    /// The file as it came, which `convert` passes on where it can.
    pub encoded: Option<(ImageFormat, Vec<u8>)>,
    /// The pixels of a map that only real light needs.
    pub late: Option<Arc<LatePixels>>,
}

impl Image {
    /// Returns the pixels, and decodes them first if that has been put off.
    pub fn decoded(&self) -> Option<&RgbaImage> {
        match &self.late {
            Some(late) => late.as_ref().as_ref(),
            None => Some(&self.pixels).filter(|pixels| !pixels.is_empty()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// Scales, turns and moves a map. As in glTF, it acts on U and V, and V runs down the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    pub scale: [f32; 2],
    pub radians: f32,
    pub offset: [f32; 2],
}

impl UvTransform {
    pub const NONE: Self = Self { scale: [1.0; 2], radians: 0.0, offset: [0.0; 2] };

    /// The two rows of the matrix that takes a vertex's (S, T, 1) to U and V in the image.
    pub fn rows(&self) -> [[f32; 3]; 2] {
        let ((sin, cos), [across, down]) = (self.radians.sin_cos(), self.scale);
        [
            [cos * across, -sin * down, sin * down + self.offset[0]],
            [-sin * across, -cos * down, cos * down + self.offset[1]],
        ]
    }

    /// Maps a vertex's S T to the image's.
    pub fn apply(&self, [s, t]: [f32; 2]) -> [f32; 2] {
        let [u, v] = self.rows().map(|row| row[0] * s + row[1] * t + row[2]);
        if *self == Self::NONE { [s, t] } else { [u, 1.0 - v] }
    }
}

/// An image, and how it is laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    pub image: u32,
    pub wrap: [Wrap; 2],
    /// The file asks for hard-edged texels, whatever `render.filter` says.
    pub nearest: bool,
    /// The charts of an atlas would run together in mipmaps.
    pub has_mipmaps: bool,
    /// Which of a vertex's pairs of S T it follows.
    pub uv_set: usize,
    pub transform: UvTransform,
}

impl Texture {
    pub fn repeating(image: u32) -> Self {
        let wrap = [Wrap::Repeat; 2];
        Self {
            image,
            wrap,
            nearest: false,
            has_mipmaps: true,
            uv_set: 0,
            transform: UvTransform::NONE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Holes where alpha is below this.
    Cutout(f32),
    Blend,
}

/// glTF's metallic-roughness material, except that a roughness of 1 with no metal is wholly matte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// The base colour is linear, with alpha.
    pub color: [f32; 4],
    pub texture: Option<Texture>,
    /// The emitted light is linear, and not limited to 1.
    pub glow: [f32; 3],
    pub glow_map: Option<Texture>,
    pub metal: f32,
    pub roughness: f32,
    /// Roughness is green and metal is blue.
    pub finish_map: Option<Texture>,
    /// The normal map and the occlusion map each come with their strength.
    pub normal_map: Option<(Texture, f32)>,
    pub occlusion_map: Option<(Texture, f32)>,
    pub alpha: Alpha,
    pub two_sided: bool,
    pub unlit: bool,
    /// A sky dome is only seen. It casts no shadow, and is no part of the building.
    pub is_backdrop: bool,
    /// The ground that daylight lays pales toward the horizon, and has a colour of its own in a white model.
    pub is_ground: bool,
    /// The colour of a building model's element only stands for its material.
    pub is_symbolic: bool,
    /// Whether it is drawn over another surface that lies in the same plane.
    pub wins_ties: bool,
}

impl Look {
    pub const PLAIN: Self = Self {
        color: [1.0; 4],
        texture: None,
        glow: [0.0; 3],
        glow_map: None,
        metal: 0.0,
        roughness: 1.0,
        finish_map: None,
        normal_map: None,
        occlusion_map: None,
        alpha: Alpha::Opaque,
        two_sided: true,
        unlit: false,
        is_backdrop: false,
        is_ground: false,
        is_symbolic: false,
        wins_ties: false,
    };

    /// The colour that real light draws. A symbolic mid grey stands for plaster or concrete, and would make a room murky,
    /// so it is paler. A neon colour is calmer, and glass is clearer. Other colours are kept.
    pub fn real_color(&self) -> [f32; 4] {
        /// All are linear. A grey goes this share of the way to the white.
        const PALING: f32 = 0.7;
        const WHITE: f32 = 0.82;
        /// Paling fades in between these levels, and out between these saturations.
        const LEVELS: [f32; 2] = [0.08, 0.16];
        const SATURATIONS: [f32; 2] = [0.25, 0.4];
        /// Between these saturations, a colour goes up to this share of the way to its own grey.
        const NEON: [f32; 2] = [0.8, 0.95];
        const CALMING: f32 = 0.3;
        /// Glass keeps this share of its opacity.
        const CLEARING: f32 = 0.3;
        let [r, g, b, alpha] = self.color;
        let (most, least) = (r.max(g).max(b), r.min(g).min(b));
        let ramp =
            |value: f32, [from, to]: [f32; 2]| ((value - from) / (to - from)).clamp(0.0, 1.0);
        if !self.is_symbolic || most <= 0.0 {
            return self.color;
        } else if self.alpha == Alpha::Blend {
            return [r, g, b, alpha * CLEARING];
        }
        let (saturation, grey) = (1.0 - least / most, (r + g + b) / 3.0);
        let paling = PALING * ramp(most, LEVELS) * (1.0 - ramp(saturation, SATURATIONS));
        let calming = CALMING * ramp(saturation, NEON);
        let [r, g, b] =
            [r, g, b].map(|own| own + (WHITE.max(most) - own) * paling + (grey - own) * calming);
        [r, g, b, alpha]
    }

    /// The look that real light draws, without the late maps that are broken or are not among these images.
    pub fn in_real_light(&self, images: &[Image]) -> Self {
        let is_ready =
            |map: &Texture| images.get(map.image as usize).and_then(Image::decoded).is_some();
        Self {
            color: self.real_color(),
            finish_map: self.finish_map.filter(is_ready),
            normal_map: self.normal_map.filter(|(map, _)| is_ready(map)),
            occlusion_map: self.occlusion_map.filter(|(map, _)| is_ready(map)),
            ..*self
        }
    }

    /// The same in a white model, where glass is clear. A texture is kept only for its holes.
    pub fn whitened(&self) -> Self {
        const WHITE: f32 = 0.8;
        /// Glass has just enough tint for a screen or a balustrade to show.
        const GLASS: [f32; 4] = [0.3, 0.42, 0.5, 0.08];
        let is_glass =
            self.alpha == Alpha::Blend && (self.texture.is_none() || self.color[3] < 1.0);
        let texture = self.texture.filter(|_| self.alpha != Alpha::Opaque && !is_glass);
        let Self { alpha: mode, two_sided, wins_ties, glow, glow_map, .. } = *self;
        let color = if is_glass { GLASS } else { [WHITE, WHITE, WHITE, self.color[3]] };
        if self.is_backdrop || self.is_ground {
            *self
        } else {
            Self {
                color,
                texture,
                alpha: mode,
                two_sided,
                wins_ties,
                glow,
                glow_map,
                ..Self::PLAIN
            }
        }
    }

    pub fn is_glossy(&self) -> bool {
        self.metal > 0.0 || self.roughness < 1.0 || self.finish_map.is_some()
    }

    pub fn textures(&self) -> impl Iterator<Item = Texture> + use<> {
        let with_strength = [self.normal_map, self.occlusion_map].into_iter().flatten();
        let plain = [self.texture, self.glow_map, self.finish_map].into_iter().flatten();
        plain.chain(with_strength.map(|(texture, _)| texture))
    }
}

#[derive(Clone, Debug)]
pub struct Material {
    pub name: Option<Arc<str>>,
    pub look: Look,
}
