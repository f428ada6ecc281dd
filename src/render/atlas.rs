//! The lightmap's texture atlas, in half floats. Its blocks fade from each update to the next.

use super::textures::empty_texture;
use crate::base::diagnostic::Result;
use crate::light::{ATLAS, Block, LARGEST_BLOCK, Rgb};
use glam::Vec2;
use glium::backend::Context;
use glium::texture::{ClientFormat, PixelValue, RawImage2d, Texture2d, UncompressedFloatFormat};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub const FADE_SECONDS: f32 = 0.3;
/// A block that changes by no more than this many units in the last place, about 0.4%, is left as it is.
const UNSEEN_CHANGE: u16 = 6;
const WIDTH: usize = ATLAS[0] as usize;

/// A texel's roots are divided by this, so that half floats hold light from 1e-9 to 1e13.
pub const TEXEL_SCALE: f32 = 64.0;

/// A texel holds the square roots of all irradiance but the main sun's, and then that sun's visibility.
pub type Texel = [f16; 4];

pub fn encode(light: Rgb, sun: f32) -> Texel {
    let roots = light.max(Rgb::ZERO).map(f32::sqrt) / TEXEL_SCALE;
    roots.min(Rgb::splat(f16::MAX.into())).extend(sun).to_array().map(f16::from_f32)
}

struct Fade {
    width: usize,
    to: Vec<Texel>,
    seconds_left: f32,
}

pub struct Atlas {
    pub texture: Texture2d,
    /// A copy of the rows that are in use.
    shown: Vec<Texel>,
    /// Each block that has been written, by the index of its first texel.
    known: FxHashSet<usize>,
    fades: FxHashMap<usize, Fade>,
    /// The start and the end of the texels that have changed since the last upload.
    changed: [usize; 2],
}

impl Atlas {
    /// An empty atlas, in the texture of an earlier one if there is one.
    pub fn new(context: &Rc<Context>, earlier: Option<Self>) -> Result<Self> {
        let texture = match earlier {
            Some(earlier) => earlier.texture,
            None => empty_texture(context, UncompressedFloatFormat::F16F16F16F16, ATLAS)?,
        };
        let (shown, known, fades) = Default::default();
        Ok(Self { texture, shown, known, fades, changed: [usize::MAX, 0] })
    }

    pub fn add(&mut self, Block { corner, width, texels, replaces }: Block<Texel>, fades: bool) {
        let ([x, y], width) = (corner.map(|at| at as usize), width as usize);
        let (first, rows) = (y * WIDTH + x, texels.len() / width);
        self.shown.resize(self.shown.len().max((y + rows) * WIDTH), Texel::default());
        let has_start = !self.known.insert(first) || replaces.is_some();
        if let Some([own, before]) = replaces {
            let rows = y..y + rows;
            for (row, column) in rows.flat_map(|row| (x..x + width).map(move |at| (row, at))) {
                let centre = Vec2::new(column as f32, row as f32) + 0.5;
                let on_chart = (centre - Vec2::from(own.offset)) / own.scale;
                let source = before.apply(on_chart).as_usizevec2();
                self.shown[row * WIDTH + column] =
                    self.shown.get(source.y * WIDTH + source.x).copied().unwrap_or_default();
            }
        }
        let shown = self.shown[first..].chunks(WIDTH).flat_map(|row| row[..width].as_flattened());
        let is_alike = |(a, b): (&f16, &f16)| a.to_bits().abs_diff(b.to_bits()) <= UNSEEN_CHANGE;
        let is_update = fades && has_start && replaces.is_none();
        if is_update && shown.zip(texels.as_flattened()).all(is_alike) {
            self.fades.remove(&first);
            return;
        }
        let mut fade = Fade { width, to: texels, seconds_left: FADE_SECONDS };
        if fades && has_start {
            self.fades.insert(first, fade);
        } else {
            fade.advance(first, FADE_SECONDS, &mut self.shown, &mut self.changed);
        }
    }

    pub fn is_fading(&self) -> bool {
        !self.fades.is_empty()
    }

    /// Moves every fade on, and uploads the rows that have changed.
    pub fn advance(&mut self, seconds: f32) {
        self.fades.retain(|&first, fade| {
            fade.advance(first, seconds, &mut self.shown, &mut self.changed)
        });
        let [first, end] = std::mem::replace(&mut self.changed, [usize::MAX, 0]);
        let rows = first.min(end) / WIDTH..end.div_ceil(WIDTH);
        let texels = self.shown[rows.start * WIDTH..rows.end * WIDTH].as_flattened();
        let (first, format) = (rows.start as u32, ClientFormat::F16F16F16F16);
        write_rows(&self.texture, first, texels.reinterpret_cast(), format);
    }
}

impl Fade {
    /// Returns whether the fade has further to go.
    fn advance(
        &mut self,
        first: usize,
        seconds: f32,
        shown: &mut [Texel],
        changed: &mut [usize; 2],
    ) -> bool {
        let share = (seconds / self.seconds_left).min(1.0);
        // Whole rows convert several times faster than single values.
        let mut rows = [[0.0; 4 * LARGEST_BLOCK]; 2];
        let [now, goal] = rows.each_mut().map(|row| &mut row[..4 * self.width]);
        for (row, to) in shown[first..].chunks_mut(WIDTH).zip(self.to.chunks(self.width)) {
            let row = row[..self.width].as_flattened_mut();
            row.convert_to_f32_slice(now);
            to.as_flattened().convert_to_f32_slice(goal);
            for (now, goal) in now.iter_mut().zip(&*goal) {
                *now = *now * (1.0 - share) + goal * share;
            }
            row.convert_from_f32_slice(now);
        }
        let last_row = first + (self.to.len() / self.width - 1) * WIDTH;
        *changed = [changed[0].min(first), changed[1].max(last_row + 1)];
        self.seconds_left -= seconds;
        self.seconds_left > 0.0
    }
}

pub fn write_rows<T: PixelValue>(
    texture: &Texture2d,
    first: u32,
    data: &[T],
    format: ClientFormat,
) {
    let (width, height) = (texture.width(), data.len() as u32 / 4 / texture.width());
    if height > 0 {
        let rows = RawImage2d { data: data.into(), width, height, format };
        texture.write(glium::Rect { left: 0, bottom: first, width, height }, rows);
    }
}
