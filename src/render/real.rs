//! Real light in one frame: the lightmap, probe and exposure that each draw call reads.

use super::exposure::{EyeAdaptation, LOCAL_ADAPTATION};
use super::fill::{Fill, direct_share};
use super::lightmap::Lightmap;
use super::textures::sampled;
use super::tone::Tone;
use super::traced::Traced;
use super::uniforms::Values;
use super::variant::{LightLookup, RealConditions, Variant};
use crate::base::geometry::{Vec3, narrow};
use crate::light::{AmbientCube, Charts, Receiver, Rgb};
use crate::scene::{Branch, Branches, Scene};
use crate::settings::Render;
use glam::FloatExt;

use glium::uniforms::MinifySamplerFilter as Minify;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct RealLight<'a> {
    pub map: &'a Lightmap,
    /// This is false while the lightmap is still that of the world before a save.
    pub is_current: bool,
    traced: Option<&'a Traced>,
    exposure: f32,
    balance: Rgb,
    pub adapts: bool,
}

impl<'a> RealLight<'a> {
    pub fn new(map: &'a Lightmap, eye: &EyeAdaptation, scene: &Scene, settings: &Render) -> Self {
        let (balance, exposure) = Tone::of(settings).factors(eye.stops);
        let is_current = map.is_for(scene);
        Self { map, is_current, traced: None, exposure, balance, adapts: settings.adapt }
    }

    pub fn with(self, traced: Option<&'a Traced>) -> Self {
        Self { traced, ..self }
    }

    pub fn conditions(&self) -> RealConditions {
        let (sky, sees_sun) = (self.map.beginning.sky, self.map.around.sun > 0.0);
        let has_environment_map = self.map.environment_map.is_some();
        let traced = self.traced.map(|traced| traced.reflections.each_ref().map(Option::is_some));
        let (adapts, is_baked) = (self.adapts, self.map.baked.is_some());
        RealConditions { sky, adapts, sees_sun, has_environment_map, is_baked, traced }
    }

    pub fn charts(&self, receiver: Receiver) -> Option<&'a Arc<Charts>> {
        self.map.charts.get(&receiver).filter(|_| self.is_current || receiver == Receiver::Ground)
    }

    /// The ambient cube for a cluster that has no charts, or for the LOD of several clusters.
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

    /// The same for a whole tree. One that is far off may have been seen only at a leaf in deep shade, so what is
    /// typical of the view counts as one more cluster.
    pub fn foliage_probe(&self, branches: &Branches, branch: Branch) -> AmbientCube {
        let own = |cluster| {
            self.map.averages.get(&Receiver::Cluster(cluster)).filter(|_| self.is_current)
        };
        mean_of(branches.clusters(branch).filter_map(own).chain([&self.map.around]))
            .unwrap_or(self.map.around)
    }

    /// Sets the uniforms that `sky.glsl` reads.
    pub fn add_sky_values(&self, values: &mut Values) {
        let sky = &self.map.beginning.sky;
        // The sky is exposed as the ground is, so that they meet with no seam.
        let on_ground = sky.on_level_ground() + sky.sunlight_on(Rgb::Y);
        let dimming = 1.0 + LOCAL_ADAPTATION * self.exposure * on_ground.y;
        values.set("zenith", sky.shown.zenith);
        values.set("horizon", sky.shown.horizon);
        values.set("ground", Fill::new(*sky, self.adapts).far_ground() * self.balance);
        values.set("sun_way", sky.sun.map_or(Rgb::ZERO, |sun| sun.toward));
        values.set("sky_exposure", self.exposure / if self.adapts { dimming } else { 1.0 });
    }

    /// Sets the uniforms that `real.glsl` reads.
    pub fn add_values(
        &self,
        variant: &Variant,
        lookup: LightLookup,
        eye: Vec3,
        values: &mut Values<'a>,
    ) {
        let map = self.map;
        values.set("exposure", self.exposure);
        values.set("balance", self.balance);
        if let Some(sun) = map.beginning.sky.sun {
            values.set("sun_way", sun.toward);
            values.set("sun_color", sun.color * self.balance);
        }
        if variant.hazy || variant.fog {
            self.add_sky_values(values);
        }
        if let Some(environment) = map.environment_map.as_ref().filter(|_| variant.glossy) {
            let (texture, sides) = (&environment.texture, environment.shown.sides);
            values.set("environment_map", sampled(texture, Minify::LinearMipmapLinear));
            values.set_if(
                variant.polished,
                "environment_origin",
                narrow(environment.shown.origin - eye),
            );
            values.set("environment_along", [sides[0], sides[2], sides[4]]);
            values.set("environment_against", [sides[1], sides[3], sides[5]]);
        }
        if let Some(traced) = self.traced.filter(|_| variant.traced) {
            values.set("traced_nearness", sampled(&traced.nearness, Minify::Nearest));
            values.set("traced_direct", sampled(&traced.direct, Minify::Nearest));
            if let Some(reflection) = &traced.reflections[usize::from(variant.blended)] {
                values.set("traced_reflection", sampled(reflection, Minify::Nearest));
            }
        }
        if let Some([atlas, sheets]) = map.baked.as_ref().filter(|_| variant.baked) {
            values.set("sheets", sampled(sheets, Minify::Nearest));
            return values.set("atlas", sampled(atlas, Minify::Linear));
        }
        let splits_light = variant.traced || variant.occlusion_map > 0;
        let cube = match lookup {
            LightLookup::Charts => {
                let indirect = &map.indirect_atlas.as_ref().unwrap_or(&map.atlas).texture;
                values.set_if(splits_light, "indirect_atlas", sampled(indirect, Minify::Linear));
                values.set("atlas", sampled(&map.atlas.texture, Minify::Linear));
                return values.set("page_table", sampled(&map.page_table, Minify::Nearest));
            }
            LightLookup::Probe(cube) => cube,
            LightLookup::Around => map.around,
        };
        values.set("probe_along", [0, 2, 4].map(|side| cube.sides[side].to_array()));
        values.set("probe_against", [1, 3, 5].map(|side| cube.sides[side].to_array()));
        values.set("probe_sun", cube.sun);
        values.set_if(splits_light, "direct_share", direct_share(&cube).min(1.0));
    }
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
