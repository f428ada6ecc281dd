//! Real light as OpenGL holds it, fading from each update to the next.

use super::failed;
use crate::base::diagnostic::Result;
use crate::light::{
    ATLAS, Beginning, Block, Charts, MIRROR_SIDE, Mirror, Probe, Sheet, TABLE, Texel, Update,
};
use crate::scene::Scene;
use glam::Vec2;
use glium::backend::Context;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

pub const FADE_SECONDS: f32 = 0.3;
/// A block that changes by less than one part in this many is left as it is.
const UNSEEN_CHANGES: u16 = 250;
const WIDTH: usize = ATLAS[0] as usize;

struct Fade {
    width: usize,
    to: Vec<Texel>,
    seconds_left: f32,
}

pub struct Lightmap {
    pub atlas: Texture2d,
    pub table: Texture2d,
    pub beginning: Beginning,
    pub charts: FxHashMap<Sheet, Arc<Charts>>,
    pub deep: FxHashSet<Sheet>,
    pub averages: FxHashMap<Sheet, Probe>,
    pub movers: FxHashMap<u32, Probe>,
    pub around: Probe,
    pub brightness: f32,
    pub occluders: Vec<(u32, u32)>,
    /// What shiny surfaces mirror, with its `Mirror::sides`.
    pub mirror: Option<(Texture2d, [f32; 6])>,
    /// That as it is shown and as it should be, with the seconds that it has to get there.
    mirrors: Option<([Mirror; 2], f32)>,
    /// A copy of the rows of the atlas that are in use.
    shown: Vec<Texel>,
    /// Each block that has been written, by the index of its first texel.
    known: FxHashSet<usize>,
    fades: FxHashMap<usize, Fade>,
    /// The first and the end of the texels that OpenGL lacks.
    changed: [usize; 2],
}

impl Lightmap {
    /// The one that `update` leaves. It is a new one, and shows at once, if the update has a beginning.
    pub fn updated(
        last: Option<Self>,
        context: &Rc<Context>,
        mut update: Update,
    ) -> Result<Option<Self>> {
        let texture = |format, [width, height]: [u32; 2]| {
            Texture2d::empty_with_format(context, format, MipmapsOption::NoMipmap, width, height)
                .map_err(failed)
        };
        let (mut map, fades) = match (update.beginning.take(), last) {
            (None, None) => return Ok(None),
            (None, Some(last)) => (last, true),
            (Some(beginning), Some(last)) => (Self::new(last.atlas, last.table, beginning), false),
            (Some(beginning), None) => {
                let atlas = texture(UncompressedFloatFormat::U16U16U16U16, ATLAS)?;
                (
                    Self::new(
                        atlas,
                        texture(UncompressedFloatFormat::F32F32F32F32, TABLE)?,
                        beginning,
                    ),
                    false,
                )
            }
        };
        map.charts.extend(update.sheets);
        map.deep.extend(update.deepened);
        map.averages.extend(update.averages);
        map.movers.extend(update.movers);
        (map.around, map.brightness, map.occluders) =
            (update.around, update.brightness, update.occluders);
        if let Some(mirror) = update.mirror {
            let shown = map.mirrors.take().map_or_else(|| mirror.clone(), |([shown, _], _)| shown);
            map.mirrors = Some(([shown, mirror], FADE_SECONDS));
            if map.mirror.is_none() {
                let (format, levels) =
                    (UncompressedFloatFormat::F32F32F32F32, MipmapsOption::EmptyMipmaps);
                let texture =
                    Texture2d::empty_with_format(context, format, levels, MIRROR_SIDE, MIRROR_SIDE);
                map.mirror = Some((texture.map_err(failed)?, [0.0; 6]));
            }
        }
        let (first_row, entries) = update.table;
        write_rows(
            &map.table,
            first_row,
            bytemuck::cast_slice::<_, f32>(&entries),
            ClientFormat::F32F32F32F32,
        );
        update.blocks.into_iter().for_each(|block| map.add(block, fades));
        Ok(Some(map))
    }

    fn new(atlas: Texture2d, table: Texture2d, beginning: Beginning) -> Self {
        Self {
            atlas,
            table,
            beginning,
            charts: FxHashMap::default(),
            deep: FxHashSet::default(),
            averages: FxHashMap::default(),
            movers: FxHashMap::default(),
            around: Probe::default(),
            brightness: 1.0,
            occluders: Vec::new(),
            mirror: None,
            mirrors: None,
            shown: Vec::new(),
            known: FxHashSet::default(),
            fades: FxHashMap::default(),
            changed: [usize::MAX, 0],
        }
    }

    fn add(&mut self, Block { corner, width, texels, replaces }: Block, fades: bool) {
        let ([x, y], width) = (corner.map(|at| at as usize), width as usize);
        let (first, rows) = (y * WIDTH + x, texels.len() / width);
        self.shown.resize(self.shown.len().max((y + rows) * WIDTH), Texel::default());
        let has_start = !self.known.insert(first) || replaces.is_some();
        if let Some([own, before]) = replaces {
            for (row, column) in
                (y..y + rows).flat_map(|row| (x..x + width).map(move |column| (row, column)))
            {
                let on_chart = (Vec2::new(column as f32, row as f32) + 0.5
                    - Vec2::from(own.offset))
                    / own.scale;
                let source = before.apply(on_chart).as_usizevec2();
                self.shown[row * WIDTH + column] =
                    self.shown.get(source.y * WIDTH + source.x).copied().unwrap_or_default();
            }
        }
        let shown = self.shown[first..].chunks(WIDTH).flat_map(|row| row[..width].as_flattened());
        let is_alike = |(&shown, &to): (&u16, &u16)| shown.abs_diff(to) <= to / UNSEEN_CHANGES;
        if fades
            && replaces.is_none()
            && has_start
            && shown.zip(texels.as_flattened()).all(is_alike)
        {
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

    /// False once a save has replaced the world that it was made for.
    pub fn is_for(&self, scene: &Scene) -> bool {
        Arc::ptr_eq(&self.beginning.setup.scene.world, &scene.world)
    }

    pub fn is_fading(&self) -> bool {
        !self.fades.is_empty() || self.mirrors.as_ref().is_some_and(|mirrors| mirrors.1 > 0.0)
    }

    /// Also brings OpenGL up to date.
    pub fn advance(&mut self, seconds: f32) {
        self.fades.retain(|&first, fade| {
            fade.advance(first, seconds, &mut self.shown, &mut self.changed)
        });
        let [first, end] = std::mem::replace(&mut self.changed, [usize::MAX, 0]);
        let rows = first.min(end) / WIDTH..end.div_ceil(WIDTH);
        let texels = self.shown[rows.start * WIDTH..rows.end * WIDTH].as_flattened();
        write_rows(&self.atlas, rows.start as u32, texels, ClientFormat::U16U16U16U16);
        self.advance_mirror(seconds);
    }

    fn advance_mirror(&mut self, seconds: f32) {
        let due = self.mirrors.as_mut().filter(|mirrors| mirrors.1 > 0.0);
        let Some((([shown, to], left), (texture, sides))) = due.zip(self.mirror.as_mut()) else {
            return;
        };
        shown.approach(to, (seconds / *left).min(1.0));
        (*left, *sides) = (*left - seconds, shown.sides);
        for (texels, level) in
            shown.levels.iter().zip((0..).map_while(|level| texture.mipmap(level)))
        {
            let (data, width, height) =
                (Cow::Borrowed(texels.as_flattened()), level.width(), level.height());
            level.write(
                glium::Rect { left: 0, bottom: 0, width, height },
                RawImage2d { data, width, height, format: ClientFormat::F32F32F32 },
            );
        }
    }
}

impl Fade {
    /// Returns whether there is more to come.
    fn advance(
        &mut self,
        first: usize,
        seconds: f32,
        shown: &mut [Texel],
        changed: &mut [usize; 2],
    ) -> bool {
        const WHOLE: i32 = 1 << 12;
        let share = ((seconds / self.seconds_left).min(1.0) * WHOLE as f32) as i32;
        for (row, to) in shown[first..].chunks_mut(WIDTH).zip(self.to.chunks(self.width)) {
            for (now, &to) in row.as_flattened_mut().iter_mut().zip(to.as_flattened()) {
                *now = (i32::from(*now) + (i32::from(to) - i32::from(*now)) * share / WHOLE) as u16;
            }
        }
        *changed = [
            changed[0].min(first),
            changed[1].max(first + (self.to.len() / self.width - 1) * WIDTH + 1),
        ];
        self.seconds_left -= seconds;
        self.seconds_left > 0.0
    }
}

fn write_rows<T: glium::texture::PixelValue>(
    texture: &Texture2d,
    first: u32,
    channels: &[T],
    format: ClientFormat,
) {
    let (width, height) = (texture.width(), channels.len() as u32 / 4 / texture.width());
    if height > 0 {
        let rows = RawImage2d { data: Cow::Borrowed(channels), width, height, format };
        texture.write(glium::Rect { left: 0, bottom: first, width, height }, rows);
    }
}
