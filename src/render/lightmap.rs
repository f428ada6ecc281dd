//! The lightmap, probes and environment map as OpenGL holds them, fading from each update to the next.

use super::atlas::{Atlas, FADE_SECONDS, write_rows};
use super::baked::BakedLight;
use super::exposure;
use super::failure::failed;
use super::fill::Upload;
use super::textures::empty_texture;
use crate::base::diagnostic::Result;
use crate::light::{
    AmbientCube, Beginning, Charts, ENVIRONMENT_SIDE, EnvironmentMap, PAGE_TABLE, Receiver, Setup,
};
use crate::scene::Scene;
use glam::Vec4;
use glium::backend::Context;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use half::slice::HalfFloatSliceExt;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

const FLOATS: UncompressedFloatFormat = UncompressedFloatFormat::F32F32F32F32;

pub struct Lightmap {
    pub atlas: Atlas,
    /// See `Upload::indirect_blocks`.
    pub indirect_atlas: Option<Atlas>,
    pub page_table: Texture2d,
    /// The lightmap of a bake and its table of sheets, which take the place of the atlas and the page table.
    pub baked: Option<[Texture2d; 2]>,
    pub beginning: Beginning,
    pub charts: FxHashMap<Receiver, Arc<Charts>>,
    pub averages: FxHashMap<Receiver, AmbientCube>,
    pub movers: FxHashMap<u32, AmbientCube>,
    pub around: AmbientCube,
    pub brightness: f32,
    pub occluders: Vec<(u32, u32)>,
    pub environment_map: Option<EnvironmentTexture>,
}

/// The environment map as it is shown, on its way to the latest one.
pub struct EnvironmentTexture {
    pub texture: Texture2d,
    pub shown: EnvironmentMap,
    goal: EnvironmentMap,
    seconds_left: f32,
}

impl Lightmap {
    /// The lightmap after an update. If the update has a beginning, it is a new one and shows at once.
    pub fn updated(
        last: Option<Self>,
        context: &Rc<Context>,
        upload: Upload,
    ) -> Result<Option<Self>> {
        let Upload { mut update, blocks, indirect_blocks, averages, around, brightness, .. } =
            upload;
        let (mut map, fades) = match (update.beginning.take(), last) {
            (None, None) => return Ok(None),
            (None, Some(last)) => (last, true),
            (Some(beginning), last) => (Self::new(context, beginning, last)?, false),
        };
        map.charts.extend(update.charts);
        map.averages.extend(averages);
        map.movers.extend(update.movers);
        (map.around, map.brightness, map.occluders) = (around, brightness, update.occluders);
        upload.environment_map.map(|goal| map.mirror(context, goal)).transpose()?;
        let (first_row, entries) = update.page_table;
        let entries: &[f32] = bytemuck::cast_slice(&entries);
        write_rows(&map.page_table, first_row, entries, ClientFormat::F32F32F32F32);
        blocks.into_iter().for_each(|block| map.atlas.add(block, fades));
        for block in indirect_blocks {
            let atlas = map.indirect_atlas.take().map_or_else(|| Atlas::new(context, None), Ok)?;
            map.indirect_atlas.insert(atlas).add(block, fades);
        }
        Ok(Some(map))
    }

    /// The light of a bake, for the scene that was made with it.
    pub fn of_bake(context: &Rc<Context>, setup: Setup, light: &BakedLight) -> Result<Self> {
        let texture = empty_texture(context, UncompressedFloatFormat::F16F16F16F16, light.size)?;
        let texels = light.texels.as_flattened().reinterpret_cast();
        write_rows(&texture, 0, texels, ClientFormat::F16F16F16F16);
        let sheets = empty_texture(context, FLOATS, [light.sheets.len().isqrt() as u32; 2])?;
        write_rows(&sheets, 0, light.sheets.as_flattened(), ClientFormat::F32F32F32F32);
        let map =
            Self::new(context, Beginning { setup, sky: light.sky, ground: Vec::new() }, None)?;
        Ok(Self {
            baked: Some([texture, sheets]),
            movers: light.movers.iter().copied().collect(),
            ..map
        })
    }

    /// Begins to fade to another environment map.
    pub fn mirror(&mut self, context: &Rc<Context>, goal: EnvironmentMap) -> Result<()> {
        let (texture, shown) = match self.environment_map.take() {
            Some(last) => (last.texture, last.shown),
            None => (EnvironmentTexture::empty(context)?, goal.clone()),
        };
        let seconds_left = FADE_SECONDS;
        self.environment_map = Some(EnvironmentTexture { texture, shown, goal, seconds_left });
        Ok(())
    }

    /// An empty lightmap, in the textures of the last one if there is one.
    fn new(context: &Rc<Context>, beginning: Beginning, last: Option<Self>) -> Result<Self> {
        let (atlas, page_table) = last.map(|last| (last.atlas, last.page_table)).unzip();
        Ok(Self {
            atlas: Atlas::new(context, atlas)?,
            indirect_atlas: None,
            page_table: page_table
                .map_or_else(|| empty_texture(context, FLOATS, PAGE_TABLE), Ok)?,
            baked: None,
            beginning,
            charts: FxHashMap::default(),
            averages: FxHashMap::default(),
            movers: FxHashMap::default(),
            around: AmbientCube::default(),
            brightness: 1.0,
            occluders: Vec::new(),
            environment_map: None,
        })
    }

    /// This is false once a save has replaced the world that the lightmap was made for.
    pub fn is_for(&self, scene: &Scene) -> bool {
        Arc::ptr_eq(&self.beginning.setup.scene.world, &scene.world)
    }

    pub fn suited_stops(&self) -> Vec4 {
        exposure::suited(&self.around, self.brightness, &self.beginning.sky)
    }

    pub fn is_fading(&self) -> bool {
        self.atlas.is_fading() || self.environment_map.iter().any(|map| map.seconds_left > 0.0)
    }

    /// Moves every fade on, and brings OpenGL up to date.
    pub fn advance(&mut self, seconds: f32) {
        self.atlas.advance(seconds);
        self.indirect_atlas.iter_mut().for_each(|atlas| atlas.advance(seconds));
        self.environment_map
            .iter_mut()
            .filter(|map| map.seconds_left > 0.0)
            .for_each(|map| map.advance(seconds));
    }
}

impl EnvironmentTexture {
    fn empty(context: &Rc<Context>) -> Result<Texture2d> {
        let (levels, side) = (MipmapsOption::EmptyMipmaps, ENVIRONMENT_SIDE);
        Texture2d::empty_with_format(context, FLOATS, levels, side, side).map_err(failed)
    }

    fn advance(&mut self, seconds: f32) {
        self.shown.approach(&self.goal, (seconds / self.seconds_left).min(1.0));
        self.seconds_left -= seconds;
        let levels = (0..).map_while(|level| self.texture.mipmap(level));
        for (texels, level) in self.shown.levels.iter().zip(levels) {
            let (width, height, format) =
                (level.width(), level.height(), ClientFormat::F32F32F32F32);
            let image = RawImage2d { data: texels.as_flattened().into(), width, height, format };
            level.write(glium::Rect { left: 0, bottom: 0, width, height }, image);
        }
    }
}
