//! Real light in one frame: what each draw call reads of it, and the exposure.

use super::exposure::{EyeAdaptation, LOCAL_ADAPTATION};
use super::fill::direct_share;
use super::lightmap::Lightmap;
use super::variant::{LightLookup, RealConditions, Variant};
use crate::light::{AmbientCube, Charts, Receiver, Rgb};
use crate::scene::{Branch, Branches, Scene};
use crate::settings::Render;
use glam::FloatExt;

use glium::Texture2d;
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct RealLight<'a> {
    pub map: &'a Lightmap,
    /// False while the map is still that of the world before a save.
    pub is_current: bool,
    exposure: f32,
    balance: Rgb,
    pub adapts: bool,
}

pub type Named<'a> = (&'static str, UniformValue<'a>);

impl<'a> RealLight<'a> {
    pub fn new(map: &'a Lightmap, eye: &EyeAdaptation, scene: &Scene, settings: &Render) -> Self {
        let stops = eye.stops.filter(|_| settings.adapt).unwrap_or_default();
        let is_current = map.is_for(scene);
        Self {
            map,
            is_current,
            exposure: (stops.w + settings.exposure as f32).exp2(),
            balance: Rgb::from_vec4(stops).exp2(),
            adapts: settings.adapt,
        }
    }

    pub fn conditions(&self) -> RealConditions {
        let (sky, sees_sun) = (self.map.beginning.sky, self.map.around.sun > 0.0);
        let has_environment_map = self.map.environment_map.is_some();
        RealConditions { sky, adapts: self.adapts, sees_sun, has_environment_map }
    }

    pub fn charts(&self, receiver: Receiver) -> Option<(&'a Arc<Charts>, LightLookup)> {
        let charts = self
            .map
            .charts
            .get(&receiver)
            .filter(|_| self.is_current || receiver == Receiver::Ground)?;
        Some((
            charts,
            LightLookup::Charts {
                is_deep: self.map.deep.contains(&receiver),
                is_ground: receiver == Receiver::Ground,
            },
        ))
    }

    /// For a cluster that has no charts, or the LOD for several.
    pub fn probe(&self, branches: &Branches, branch: Branch) -> AmbientCube {
        let mover = if let Branch::Mesh { instance, .. } = branch {
            self.map.movers.get(&instance).copied()
        } else {
            None
        };
        let average = |cluster| self.map.averages.get(&Receiver::Cluster(cluster));
        let still = || match branches.is_cluster(branch) {
            true => average(branch).copied(),
            false => mean_of(branches.clusters(branch).filter_map(average)),
        };
        self.is_current.then(|| mover.or_else(still)).flatten().unwrap_or(self.map.around)
    }

    /// Those that `sky.glsl` reads.
    pub fn sky_values(&self) -> [Named<'static>; 5] {
        let sky = &self.map.beginning.sky;
        let (sun_way, sunlight) = sky
            .sun
            .map_or_else(Default::default, |sun| (sun.toward, sun.color * sun.toward.y.max(0.0)));
        // As the ground is exposed, so that it meets the sky with no seam.
        let dimming =
            1.0 + LOCAL_ADAPTATION * (self.exposure * (sky.on_level_ground() + sunlight).y).sqrt();
        [
            ("zenith", UniformValue::Vec3(sky.shown.zenith.into())),
            ("horizon", UniformValue::Vec3(sky.shown.horizon.into())),
            ("ground", UniformValue::Vec3((sky.ground * self.balance).into())),
            ("sun_way", UniformValue::Vec3(sun_way.into())),
            (
                "sky_exposure",
                UniformValue::Float(if self.adapts {
                    self.exposure / dimming.powi(2)
                } else {
                    self.exposure
                }),
            ),
        ]
    }

    /// Those that `real.glsl` reads. glium looks up each by its name, so a draw call gets no more than it needs.
    pub fn add_values(&self, variant: &Variant, source: LightLookup, values: &mut Vec<Named<'a>>) {
        let sky = &self.map.beginning.sky;
        values.push(("exposure", UniformValue::Float(self.exposure)));
        values.extend(
            sky.sun
                .iter()
                .flat_map(|sun| [("sun_way", sun.toward), ("sun_color", sun.color * self.balance)])
                .map(|(name, value)| (name, UniformValue::Vec3(value.into()))),
        );
        values.push(("balance", UniformValue::Vec3(self.balance.into())));
        if variant.hazy || variant.fog {
            values.extend(self.sky_values());
        }
        if let Some((picture, sides)) = self.map.environment_map.as_ref().filter(|_| variant.glossy)
        {
            values.extend([
                ("environment_map", sampled(picture, MinifySamplerFilter::LinearMipmapLinear)),
                ("environment_along", UniformValue::Vec3([sides[0], sides[2], sides[4]])),
                ("environment_against", UniformValue::Vec3([sides[1], sides[3], sides[5]])),
            ]);
        }
        let cube = match source {
            LightLookup::Charts { .. } => {
                if variant.occlusion_map > 0 {
                    let direct = self.map.direct_atlas.as_ref();
                    let texture = &direct.unwrap_or(&self.map.atlas).texture;
                    values.extend([
                        ("direct_atlas", sampled(texture, MinifySamplerFilter::Linear)),
                        ("direct_share", UniformValue::Float(direct.is_some().into())),
                    ]);
                }
                return values.extend([
                    ("atlas", sampled(&self.map.atlas.texture, MinifySamplerFilter::Linear)),
                    ("page_table", sampled(&self.map.page_table, MinifySamplerFilter::Nearest)),
                ]);
            }
            LightLookup::Probe(probe) => probe,
            LightLookup::Around => self.map.around,
        };
        let (sides, sun, direct) = (cube.sides.map(Into::into), cube.sun, direct_share(&cube));
        values.extend([
            ("probe_along", UniformValue::Mat3([sides[0], sides[2], sides[4]])),
            ("probe_against", UniformValue::Mat3([sides[1], sides[3], sides[5]])),
            ("probe_sun", UniformValue::Float(sun)),
        ]);
        values.extend(
            (variant.occlusion_map > 0).then_some(("direct_share", UniformValue::Float(direct))),
        );
    }
}

fn sampled(texture: &Texture2d, minify_filter: MinifySamplerFilter) -> UniformValue<'_> {
    let magnify_filter = match minify_filter {
        MinifySamplerFilter::Nearest => MagnifySamplerFilter::Nearest,
        _ => MagnifySamplerFilter::Linear,
    };
    let wrap_function = [SamplerWrapFunction::Clamp; 3].into();
    UniformValue::Texture2d(
        texture,
        Some(SamplerBehavior {
            wrap_function,
            magnify_filter,
            minify_filter,
            ..Default::default()
        }),
    )
}

fn mean_of<'a>(cubes: impl Iterator<Item = &'a AmbientCube>) -> Option<AmbientCube> {
    let add = |(mean, _): (AmbientCube, _), (cube, count): (AmbientCube, u32)| {
        let share = (count as f32).recip();
        let sides = std::array::from_fn(|side| mean.sides[side].lerp(cube.sides[side], share));
        let (sun, direct) = (mean.sun.lerp(cube.sun, share), mean.direct.lerp(cube.direct, share));
        (AmbientCube { sides, sun, direct }, count)
    };
    Some(cubes.copied().zip(1..).reduce(add)?.0)
}
