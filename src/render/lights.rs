//! Chooses the lights of a frame and packs them as the fragment shader reads them.

use super::lens::{Frustum, Lens};
use crate::base::Affine;
use crate::base::geometry::{Bounds, narrow};
use crate::scene::Scene;
use crate::world::*;
use cgmath::InnerSpace;

const LIGHTS_A_FRAME: usize = 32;
/// How much of the default lighting stays on, as ambient, in a model that has lights of its own.
const DIMMED_DEFAULT_LIGHTING: f32 = 0.3;

/// Not a struct, because glium's `implement_uniform_block!` dereferences null.
pub type Block = [[f32; 4]; 128];

pub struct FrameLights {
    pub block: Block,
    pub ambient: [f32; 3],
    /// Shaders are compiled for these counts, so they stay the same from frame to frame.
    pub plain: u8,
    pub physical: u8,
}

impl FrameLights {
    pub fn of(scene: &Scene, lens: &Lens) -> Self {
        let (from_eye, frustum) = (Affine::moving(-lens.eye), &lens.frustum(0.0));
        let placed = scene.lights().map(|light| light.transformed(&from_eye));
        let (mut physical, mut plain): (Vec<Light>, Vec<Light>) =
            placed.partition(|light| light.physical);
        for lights in
            [&mut plain, &mut physical].into_iter().filter(|lights| lights.len() > LIGHTS_A_FRAME)
        {
            lights.sort_by(|a, b| importance(b, frustum).total_cmp(&importance(a, frustum)));
        }
        plain.truncate(LIGHTS_A_FRAME);
        physical.truncate(LIGHTS_A_FRAME - plain.len());
        let mut block = [[0.0; 4]; 128];
        for (slot, light) in block.as_chunks_mut().0.iter_mut().zip(plain.iter().chain(&physical)) {
            *slot = packed(light);
        }
        let ambient = match scene.world.environment.lighting {
            Lighting::Own { ambient } => ambient,
            _ => [DIMMED_DEFAULT_LIGHTING; 3],
        };
        Self { block, ambient, plain: plain.len() as u8, physical: physical.len() as u8 }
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

fn packed(light: &Light) -> [[f32; 4]; 3] {
    let with = |[x, y, z]: [f32; 3], w: f64| [x, y, z, w as f32];
    let no_cone = [0.0, 0.0, 0.0, 1.0];
    let intensity = light
        .intensity
        .map(|channel| if light.physical { channel / CANDELA_PER_UNIT } else { channel });
    match light.emitter {
        Emitter::Sun(direction) => [with(narrow(-direction), 0.0), with(intensity, 0.0), no_cone],
        Emitter::Point { position, range, cone } => {
            let cone = cone.map_or(no_cone, |Cone { direction, inner_radians, outer_radians }| {
                let scale = 1.0 / (inner_radians.cos() - outer_radians.cos()).max(0.001);
                with(narrow(direction * scale), -outer_radians.cos() * scale)
            });
            [
                with(narrow(position), 1.0),
                with(intensity, range.map_or(0.0, |range| range.powi(-2))),
                cone,
            ]
        }
    }
}
