//! The light that drawing adds to what transport has found: the world's ambient, and for an eye that
//! adapts, a fill light and some relief. None of it is physical.
//!
//! It is applied once, to each update on its way to OpenGL, so that it costs a pixel nothing.

use super::atlas::{Texel, encode};
use super::exposure::{self, DARKEST};
use crate::base::geometry::Vec3;
use crate::light::{
    AmbientCube, Block, EnvironmentMap, RadianceSample, Receiver, Rgb, SIDES, Setup,
};
use crate::light::{IrradianceCache, Sky, SurfaceLight, Update, luminance};
use glam::{FloatExt, Vec3A};

/// The irradiance that keeps a place readable where there is no other: by day, and at night.
const FILL: [f32; 2] = [0.016, 0.008];
/// How far indirect light follows `shade_by_facing`, and the shade that leaves it as it is.
const RELIEF: f32 = 0.75;
const USUAL_SHADE: f32 = 0.85;

/// An update as it is drawn. Its blocks have been encoded, and its probes have their fill.
pub struct Upload {
    pub update: Update<[Texel; 2]>,
    pub blocks: Vec<Block<Texel>>,
    /// The same without the direct light of lamps, which an occlusion map must not dim, and a traced pixel has its own of.
    pub indirect_blocks: Vec<Block<Texel>>,
    /// The light of receivers that have no charts, or are too far off to show them.
    pub averages: Vec<(Receiver, AmbientCube)>,
    /// The light that is typical of the view, for whatever has nothing better.
    pub around: AmbientCube,
    /// The luminance that the eye adapts to.
    pub brightness: f32,
    pub environment_map: Option<EnvironmentMap>,
}

impl Upload {
    pub fn new(cache: &mut IrradianceCache, setup: &Setup, adapts: bool, is_traced: bool) -> Self {
        let (fill, world) = (Fill::new(Sky::of(setup), adapts), &setup.scene.world);
        let is_split = is_traced
            || fill.sky.lamps(&setup.scene, false).next().is_some()
                && world.materials.iter().any(|material| material.look.occlusion_map.is_some());
        let texel = |all: Rgb, direct: Rgb, sun: f32| {
            [encode(all, sun), if is_split { encode(all - direct, sun) } else { Texel::default() }]
        };
        let mut update =
            cache.publish(|it: &SurfaceLight| texel(fill.shown(it), it.direct, it.sun));
        update.movers.iter_mut().for_each(|(_, cube)| *cube = fill.added_to_cube(*cube));
        let around = fill.typical(update.in_view.iter().map(|sample| &sample.light));
        let mover = update.movers.first().map(|(_, cube)| cube);
        let brightness = exposure::meter(&update.in_view, mover, &fill.sky, |it| fill.shown(it));
        let environment_map =
            update.surroundings.take().map(|(origin, all)| fill.environment_map(origin, all));
        // The one texel of each receiver goes first, since a new tile fades in from it.
        let (mut all, mut averages) = (Vec::new(), Vec::new());
        for own in std::mem::take(&mut update.samples) {
            let cube = if own.lights.is_empty() { around } else { fill.typical(own.lights.iter()) };
            let texels = vec![texel(cube.mean(), cube.mean() * direct_share(&cube), cube.sun)];
            all.extend(own.texel.map(|corner| Block { corner, width: 1, texels, replaces: None }));
            averages.push((own.receiver, cube));
        }
        all.append(&mut update.blocks);
        let indirect_blocks = all.iter().filter(|_| is_split).map(|it| layer(it, 1)).collect();
        let blocks = all.into_iter().map(|block| layer(&block, 0)).collect();
        Self { update, blocks, indirect_blocks, averages, around, brightness, environment_map }
    }
}

fn layer(block: &Block<[Texel; 2]>, layer: usize) -> Block<Texel> {
    let texels = block.texels.iter().map(|texel| texel[layer]).collect();
    Block { corner: block.corner, width: block.width, texels, replaces: block.replaces }
}

/// The share of an ambient cube's light that comes straight from lamps.
pub fn direct_share(cube: &AmbientCube) -> f32 {
    cube.direct / (luminance(cube.mean()) + DARKEST)
}

/// Floors are brightest, and walls that meet differ.
pub fn shade_by_facing(normal: Vec3A) -> f32 {
    0.85 + 0.22 * normal.y + 0.1 * normal.x + 0.05 * normal.z + 0.2 * normal.z * normal.z
}

pub struct Fill {
    sky: Sky,
    adapts: bool,
    strength: f32,
}

impl Fill {
    pub fn new(sky: Sky, adapts: bool) -> Self {
        Self { sky, adapts, strength: FILL[0].lerp(FILL[1], exposure::night(&sky)) }
    }

    /// The radiance of the ground beyond the world, which must match the ground that is drawn.
    pub fn far_ground(&self) -> Rgb {
        let light = self.sky.on_level_ground() + self.sky.sunlight_on(Vec3A::Y);
        let added = self.added_to(light, 1.0, Vec3A::Y) - light - self.sky.ambient;
        self.sky.shown_ground() + added * self.sky.ground_color * f32::from(self.sky.is_daylight)
    }

    #[inline]
    fn added_to(&self, light: Rgb, openness: f32, normal: Vec3A) -> Rgb {
        let light = light + self.sky.ambient * openness.min(1.0);
        let fill = openness * shade_by_facing(normal) * self.strength.powi(2)
            / (self.strength + luminance(light));
        if self.adapts { light + fill } else { light }
    }

    pub fn added_to_cube(&self, cube: AmbientCube) -> AmbientCube {
        let sides = std::array::from_fn(|at| self.added_to(cube.sides[at], 1.0, SIDES[at]));
        AmbientCube { sides, ..cube }
    }

    pub fn environment_map(&self, origin: Vec3, samples: Vec<RadianceSample>) -> EnvironmentMap {
        let mirrored = |RadianceSample { way, radiance, albedo, indirect, nearness }| {
            (radiance + albedo * (self.added_to(indirect, 1.0, -way) - indirect)).extend(nearness)
        };
        EnvironmentMap::prefiltered(origin, samples.into_iter().map(mirrored))
    }

    /// All that is drawn but the main sun. Without relief, the walls of a pale room would merge.
    #[inline]
    pub fn shown(
        &self,
        &SurfaceLight { indirect, direct, normal, openness, .. }: &SurfaceLight,
    ) -> Rgb {
        let shade = openness.min(1.0) * shade_by_facing(normal) - USUAL_SHADE;
        let relief = if self.adapts { 1.0 + RELIEF * shade } else { 1.0 };
        self.added_to(indirect * relief + direct, openness, normal)
    }

    /// The geometric mean of these lights, so that a few bright ones make no specks in a dark room.
    pub fn typical<'a>(
        &self,
        samples: impl ExactSizeIterator<Item = &'a SurfaceLight>,
    ) -> AmbientCube {
        let (count, mut logs, mut direct) = (samples.len() as f32, Rgb::ZERO, 0.0);
        let (mut sunlit, mut unshadowed) = (0.0, f32::MIN_POSITIVE);
        for sample in samples {
            let light = self.shown(sample) + DARKEST;
            let sunlight = luminance(self.sky.sunlight_on(sample.normal));
            logs += light.map(f32::ln);
            direct += luminance(sample.direct) / luminance(light) / count;
            (sunlit, unshadowed) = (sunlit + sunlight * sample.sun, unshadowed + sunlight);
        }
        let (light, sun) = match count > 0.0 {
            true => {
                ((logs / count).exp() - DARKEST, (3.0 * sunlit / unshadowed - 1.0).clamp(0.0, 1.0))
            }
            false => (self.sky.on_level_ground() + self.sky.ambient, 1.0),
        };
        let sides = SIDES.map(|side| (light * shade_by_facing(side)).max(Rgb::ZERO));
        AmbientCube { sides, sun, direct: direct * luminance(sides.iter().sum()) / 6.0 }
    }
}
