//! Guesses that a model is in other units or lies on its side. Only the user may act on a guess.

use crate::base::diagnostic::{Diagnostic, Place, rounded_size};
use crate::base::geometry::{area_normal, centroid, unit};
use crate::files::extension;
use crate::import::{Options, Up};
use crate::world::World;
use cgmath::InnerSpace;
use std::path::Path;

/// Few things modelled in metres are this long, and most buildings in millimetres are longer.
const SUSPICIOUS_LENGTH: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    millimetres: bool,
    z_up: bool,
    size: String,
}

impl Hint {
    pub(super) fn about(world: &World, options: &Options) -> Option<Self> {
        if !world.is_foreign() {
            return None;
        }
        let size = world.bounds.size();
        // glTF fixes its up axis, and exporters keep to that.
        let any_axis = !matches!(extension(world.path()).as_str(), "glb" | "gltf");
        let hint = Self {
            millimetres: options.units.is_none()
                && size.x.max(size.y).max(size.z) > SUSPICIOUS_LENGTH,
            z_up: options.up.is_none() && any_axis && looks_z_up(world),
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

    pub fn accept(&self, options: &mut Options) {
        options.units = options.units.or(self.millimetres.then_some(0.001));
        options.up = options.up.or(self.z_up.then_some(Up::Z));
    }

    pub(super) fn diagnostic(&self, path: &Path) -> Diagnostic {
        Diagnostic::warning("size-hint", self.observation())
            .advise(format!("try `{}`", self.flags()))
            .at(Place::file(path))
    }
}

/// Buildings and land are mostly wider than they are tall, and a tower still has a floor at its foot.
fn looks_z_up(world: &World) -> bool {
    const SAMPLES: usize = 20_000;
    let (size, low) = (world.bounds.size(), world.bounds.min);
    let mesh = &world.pieces[0].mesh;
    let stride = mesh.triangles.len() / SAMPLES + 1;
    let mut floor = [0.0; 3];
    for index in (0..mesh.triangles.len() as u32).step_by(stride) {
        let corners = mesh.triangle(index);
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
