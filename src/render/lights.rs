//! Forward shading's light list: chooses the lights that matter most to a frame, and packs them for
//! `lamps.glsl`.

use super::lens::Frustum;
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3, narrow};
use crate::light::Sky;
use crate::scene::Scene;
use crate::world::*;
use cgmath::InnerSpace;

pub const LIGHTS_A_FRAME: usize = 32;
/// In real light, this many of the lamps that stand still make highlights.
const HIGHLIGHTS_A_FRAME: usize = 4;
/// How much of the default lighting stays on, as ambient, in a model that has lights of its own.
const DIMMED_DEFAULT_LIGHTING: f32 = 0.3;

/// The uniform block is an array, because glium's `implement_uniform_block!` dereferences null.
pub type Block = [[f32; 4]; 128];

pub struct FrameLights {
    pub block: Block,
    pub ambient: [f32; 3],
    /// The numbers of plain and physical lights in simple light, or of moving and still lamps in real light.
    /// Shaders are compiled for these counts, so they stay the same from frame to frame.
    pub counts: [u8; 2],
}

impl FrameLights {
    pub const NONE: Self = Self { block: [[0.0; 4]; 128], ambient: [0.0; 3], counts: [0; 2] };

    pub fn simple(scene: &Scene, eye: Vec3, frustum: &Frustum) -> Self {
        let ambient = match scene.world.environment.lighting {
            Lighting::Own { ambient } => ambient,
            _ => [DIMMED_DEFAULT_LIGHTING; 3],
        };
        let (physical, plain) = scene.lights().partition(|light| light.physical);
        Self { ambient, ..Self::choose([plain, physical], LIGHTS_A_FRAME, eye, frustum) }
    }

    pub fn real(scene: &Scene, eye: Vec3, frustum: &Frustum, sky: &Sky) -> Self {
        let lamps = |moves: bool| sky.lamps(scene, moves).collect();
        Self::choose([lamps(true), lamps(false)], HIGHLIGHTS_A_FRAME, eye, frustum)
    }

    fn choose(
        mut sorts: [Vec<Light>; 2],
        most_of_second: usize,
        eye: Vec3,
        frustum: &Frustum,
    ) -> Self {
        let (from_eye, mut room) = (Affine::moving(-eye), LIGHTS_A_FRAME);
        for (lights, most) in sorts.iter_mut().zip([LIGHTS_A_FRAME, most_of_second]) {
            lights.iter_mut().for_each(|light| *light = light.transformed(&from_eye));
            if lights.len() > most {
                lights.sort_by(|a, b| importance(b, frustum).total_cmp(&importance(a, frustum)));
            }
            lights.truncate(most.min(room));
            room -= lights.len();
        }
        let mut chosen =
            Self { counts: sorts.each_ref().map(|lights| lights.len() as u8), ..Self::NONE };
        for (slot, light) in chosen.block.as_chunks_mut().0.iter_mut().zip(sorts.iter().flatten()) {
            *slot = packed(light);
        }
        chosen
    }
}

fn importance(light: &Light, frustum: &Frustum) -> f64 {
    let brightness = f64::from(light.intensity.into_iter().sum::<f32>());
    match light.emitter {
        Emitter::Sun(_) => f64::INFINITY,
        Emitter::Point { position, range: Some(range), .. }
            if !frustum.touches(&Bounds::around([position]).grown(range)) =>
        {
            0.0
        }
        // About how much of the view the lit region fills.
        Emitter::Point { position, range: Some(range), .. } => {
            brightness * range * range / (range * range + position.magnitude2())
        }
        Emitter::Point { position, .. } if light.physical => {
            brightness / (100.0 + position.magnitude2()) * 100.0
        }
        Emitter::Point { position, .. } => brightness * (1.0 + 1.0 / (1.0 + position.magnitude())),
    }
}

pub fn packed(light: &Light) -> [[f32; 4]; 3] {
    let with = |[x, y, z]: [f32; 3], w: f64| [x, y, z, w as f32];
    let no_cone = [0.0, 0.0, 0.0, 1.0];
    let intensity = light.strength();
    match light.emitter {
        Emitter::Sun(direction) => [with(narrow(-direction), 0.0), with(intensity, 0.0), no_cone],
        Emitter::Point { position, range, cone } => {
            let cone = cone.map(|cone| cone.slope());
            let cone = cone.map_or(no_cone, |(axis, offset)| with(narrow(axis), offset));
            let kind = 1.0 + f64::from(light.physical) + f64::from(light.throw().is_some());
            let closeness = range.map_or(0.0, |range| range.powi(-2));
            [with(narrow(position), kind), with(intensity, closeness), cone]
        }
    }
}
