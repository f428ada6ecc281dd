//! Real light as OpenGL holds it, fading from each update to the next.

use super::atlas::{Atlas, FADE_SECONDS, empty_texture, write_rows};
use super::failure::failed;
use super::fill::Upload;
use crate::base::diagnostic::Result;
use crate::light::{
    AmbientCube, Beginning, Charts, ENVIRONMENT_SIDE, EnvironmentMap, PAGE_TABLE, Receiver,
};
use crate::scene::Scene;
use glium::backend::Context;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

pub struct Lightmap {
    pub atlas: Atlas,
    /// See `Upload::direct_blocks`.
    pub direct_atlas: Option<Atlas>,
    pub page_table: Texture2d,
    pub beginning: Beginning,
    pub charts: FxHashMap<Receiver, Arc<Charts>>,
    pub deep: FxHashSet<Receiver>,
    pub averages: FxHashMap<Receiver, AmbientCube>,
    pub movers: FxHashMap<u32, AmbientCube>,
    pub around: AmbientCube,
    pub brightness: f32,
    pub occluders: Vec<(u32, u32)>,
    /// What shiny surfaces mirror, with its `EnvironmentMap::sides`.
    pub environment_map: Option<(Texture2d, [f32; 6])>,
    /// That as it is shown and as it should be, with the seconds that it has to get there.
    environment_fade: Option<([EnvironmentMap; 2], f32)>,
}

impl Lightmap {
    /// The one that `update` leaves. It is a new one, and shows at once, if the update has a beginning.
    pub fn updated(
        last: Option<Self>,
        context: &Rc<Context>,
        Upload { mut update, blocks, direct_blocks, averages, around, brightness, environment_map }: Upload,
    ) -> Result<Option<Self>> {
        let (mut map, fades) = match (update.beginning.take(), last) {
            (None, None) => return Ok(None),
            (None, Some(last)) => (last, true),
            (Some(beginning), last) => {
                let (atlas, page_table) = last.map(|last| (last.atlas, last.page_table)).unzip();
                let page_table = match page_table {
                    Some(page_table) => page_table,
                    None => {
                        empty_texture(context, UncompressedFloatFormat::F32F32F32F32, PAGE_TABLE)?
                    }
                };
                (Self::new(Atlas::new(context, atlas)?, page_table, beginning), false)
            }
        };
        map.charts.extend(update.charts);
        map.deep.extend(update.deepened);
        map.averages.extend(averages);
        map.movers.extend(update.movers);
        (map.around, map.brightness, map.occluders) = (around, brightness, update.occluders);
        if let Some(mirror) = environment_map {
            let shown =
                map.environment_fade.take().map_or_else(|| mirror.clone(), |([shown, _], _)| shown);
            map.environment_fade = Some(([shown, mirror], FADE_SECONDS));
            if map.environment_map.is_none() {
                let (format, levels) =
                    (UncompressedFloatFormat::F32F32F32F32, MipmapsOption::EmptyMipmaps);
                let texture = Texture2d::empty_with_format(
                    context,
                    format,
                    levels,
                    ENVIRONMENT_SIDE,
                    ENVIRONMENT_SIDE,
                );
                map.environment_map = Some((texture.map_err(failed)?, [0.0; 6]));
            }
        }
        let (first_row, entries) = update.page_table;
        write_rows(
            &map.page_table,
            first_row,
            bytemuck::cast_slice::<_, f32>(&entries),
            ClientFormat::F32F32F32F32,
        );
        blocks.into_iter().for_each(|block| map.atlas.add(block, fades));
        for block in direct_blocks {
            let atlas = map.direct_atlas.take().map_or_else(|| Atlas::new(context, None), Ok)?;
            map.direct_atlas.insert(atlas).add(block, fades);
        }
        Ok(Some(map))
    }

    fn new(atlas: Atlas, page_table: Texture2d, beginning: Beginning) -> Self {
        Self {
            atlas,
            direct_atlas: None,
            page_table,
            beginning,
            charts: FxHashMap::default(),
            deep: FxHashSet::default(),
            averages: FxHashMap::default(),
            movers: FxHashMap::default(),
            around: AmbientCube::default(),
            brightness: 1.0,
            occluders: Vec::new(),
            environment_map: None,
            environment_fade: None,
        }
    }

    /// False once a save has replaced the world that it was made for.
    pub fn is_for(&self, scene: &Scene) -> bool {
        Arc::ptr_eq(&self.beginning.setup.scene.world, &scene.world)
    }

    pub fn is_fading(&self) -> bool {
        self.atlas.is_fading()
            || self.environment_fade.as_ref().is_some_and(|mirrors| mirrors.1 > 0.0)
    }

    /// Also brings OpenGL up to date.
    pub fn advance(&mut self, seconds: f32) {
        self.atlas.advance(seconds);
        self.direct_atlas.iter_mut().for_each(|atlas| atlas.advance(seconds));
        self.advance_environment_map(seconds);
    }

    fn advance_environment_map(&mut self, seconds: f32) {
        let due = self.environment_fade.as_mut().filter(|mirrors| mirrors.1 > 0.0);
        let Some((([shown, to], left), (texture, sides))) = due.zip(self.environment_map.as_mut())
        else {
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
