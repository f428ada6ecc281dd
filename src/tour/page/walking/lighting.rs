//! Writes baked light for the page: the lightmap, the environment maps, and the exposure at each viewpoint.

use super::numbers::{packed, rows};
use crate::base::geometry::{Vec3, array};
use crate::light::{AmbientCube, ENVIRONMENT_SIDE, EnvironmentMap};
use crate::render::baked::{BakedLight, HEADINGS, Metered};
use crate::render::tone::Tone;
use half::f16;
use rayon::prelude::*;
use serde_json::{Value, json};

/// A half float loses this many bits. In a texel, which is a root, what is left errs by less than a level of sRGB.
const DROPPED_BITS: u32 = 3;
/// Exposures, and the logarithms of light, are kept to this many stops.
const STOP_UNIT: f64 = 1.0 / 64.0;
/// The ends of sheets are kept to this share of the lightmap.
const SHEET_UNIT: f64 = 1.0 / (1 << 20) as f64;
const DARKEST_STOP: f32 = -40.0;

pub fn json(light: &BakedLight, tone: Tone, origin: Vec3) -> Value {
    let [width, height] = light.size;
    let (unit, half_unit) = (f64::from(1 << DROPPED_BITS), 1 << (DROPPED_BITS - 1));
    // Red and blue are kept as their difference from green, which in half floats is nearly their ratio.
    let plane = |channel: usize| {
        let value = |texel: &[f16; 4]| {
            let [own, green] = [channel, 1].map(|at| i32::from(texel[at].to_bits()));
            (own - if channel.is_multiple_of(2) { green } else { 0 } + half_unit) >> DROPPED_BITS
        };
        packed(light.texels.iter().map(value).collect(), &[1, width as usize], unit)
    };
    let metered = |Metered { stops, around }: &Metered| {
        let (balance, exposure) = tone.factors(Some(*stops));
        let factors = [balance.extend(exposure), around.mean().extend(around.sun.exp2())];
        let stops = factors.map(|it| it.log2().max(glam::Vec4::splat(DARKEST_STOP)).to_array());
        std::array::from_fn::<f64, 8, _>(|at| stops.as_flattened()[at].into())
    };
    let environment_map = |EnvironmentMap { levels, origin: own, sides }: &EnvironmentMap| {
        let values = levels.iter().flat_map(|level| level.as_flattened());
        let bits =
            values.map(|&it| i32::from(f16::from_f32(it).min(f16::MAX).to_bits() >> DROPPED_BITS));
        json!({"texels": packed(bits.collect(), &[4], unit), "origin": array(own - origin), "sides": sides})
    };
    let mirrored =
        light.outlooks.iter().map(|it| [it.environment_map.map_or(-1.0, |it| it as f64)]);
    json!({
        "size": [width, height],
        "planes": (0..4).into_par_iter().map(plane).collect::<Vec<_>>(),
        "sheets": rows(light.sheets.iter().map(|ends| ends.map(f64::from)), SHEET_UNIT),
        "headings": HEADINGS,
        "metered": rows(light.outlooks.iter().flat_map(|it| &it.headings).map(metered), STOP_UNIT),
        "mirrored": rows(mirrored, 1.0),
        "environmentSide": ENVIRONMENT_SIDE,
        "environmentMaps": Vec::from_iter(light.environment_maps.iter().map(environment_map)),
    })
}

pub fn probe(cube: &AmbientCube) -> Value {
    json!({"sides": cube.sides.map(|side| side.to_array()), "sun": cube.sun})
}
