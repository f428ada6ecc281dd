//! Guesses that a model is in other units or lies on its side. Only the user may act on a guess.

use crate::base::diagnostic::{Diagnostic, Place, rounded_size};
use crate::base::geometry::{area_normal, centroid, unit};
use crate::files::extension;
use crate::scene::{Kind, Scene};
use crate::world::Lighting;
use cgmath::InnerSpace;
use std::path::Path;

/// Few things modelled in metres are this long, and most buildings in millimetres are longer.
const SUSPICIOUS_LENGTH: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub millimetres: bool,
    pub z_up: bool,
    size: String,
}

impl Hint {
    pub fn about(scene: &Scene, units_given: bool, up_given: bool) -> Option<Self> {
        let world = &scene.world;
        if world.environment.lighting != Lighting::Default {
            return None;
        }
        let size = scene.bounds.size();
        // glTF fixes its up axis, and exporters keep to that.
        let any_axis = !matches!(extension(world.path()).as_str(), "glb" | "gltf");
        let hint = Self {
            millimetres: !units_given && size.x.max(size.y).max(size.z) > SUSPICIOUS_LENGTH,
            z_up: !up_given && any_axis && looks_z_up(scene),
            size: rounded_size(size.into()),
        };
        (hint.millimetres || hint.z_up).then_some(hint)
    }

    pub fn flags(&self) -> String {
        let flags = [(self.millimetres, "--units mm"), (self.z_up, "--up z")];
        flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>().join(" ")
    }

    pub fn observation(&self) -> String {
        let guess = match (self.millimetres, self.z_up) {
            (true, true) => "be in millimetres, with Z up",
            (true, false) => "be in millimetres",
            (false, _) => "have Z up",
        };
        format!("this model is {} and may {guess}", self.size)
    }

    pub fn diagnostic(&self, path: &Path) -> Diagnostic {
        Diagnostic::warning("size-hint", self.observation())
            .advise(format!("try `{}`", self.flags()))
            .at(Place::file(path))
    }
}

/// Buildings and land are mostly wider than they are tall, and a tower still has a floor at its foot.
fn looks_z_up(scene: &Scene) -> bool {
    const SAMPLES: u64 = 20_000;
    let (size, low) = (scene.bounds.size(), scene.bounds.min);
    let triangles = scene.branches(Kind::Triangles);
    let stride = triangles.total() / SAMPLES + 1;
    let mut floor = [0.0; 3];
    for (instance, index) in
        (0..triangles.total()).step_by(stride as usize).filter_map(|at| triangles.nth(at))
    {
        let corners = scene.triangle(instance, index);
        let Some(normal) = unit(area_normal(corners)) else { continue };
        for axis in [1, 2] {
            if normal[axis].abs() > 0.99 && centroid(corners)[axis] - low[axis] <= 0.05 * size[axis]
            {
                floor[axis] += area_normal(corners).magnitude() / 2.0 * stride as f64;
            }
        }
    }
    let covered = |axis: usize| floor[axis] / (size.x * size[3 - axis]);
    let narrowest = size.x.min(size.y);
    let sheet = size.z < 0.002 * narrowest;
    let wide = narrowest > 3.0 && size.z < 0.5 * narrowest;
    let stands_on_zero = low.z.abs() <= 0.1 * size.z && size.z < 0.9 * narrowest && narrowest > 3.0;
    let floor_only_in_z = covered(2) > 0.5 && covered(1) < 0.1;
    !sheet && (wide || floor_only_in_z || stands_on_zero && covered(2) > 0.5)
}
