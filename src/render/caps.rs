//! The dark faces that close what a clip plane has cut open.

use super::pass::{Instancing, Pass, Surfaces};
use super::variant::{Attributes, LightLookup, Role};
use super::vertices::{GpuVertex, Vertices, bounds_of, in_order};
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::{UP, Vec3};
use crate::world::Look;

const CAP: Look = Look { color: [0.03, 0.033, 0.04, 1.0], unlit: true, ..Look::PLAIN };
/// Indices have 16 bits.
const TRIANGLES_A_CALL: usize = 20_000;

pub fn draw(pass: &mut Pass, caps: &[[Vec3; 3]]) -> Result<()> {
    // They lie in the plane itself, which would clip them by chance.
    let planes = std::mem::take(&mut pass.conditions.clip_planes);
    for triangles in caps.chunks(TRIANGLES_A_CALL) {
        let corners: Vec<GpuVertex> = triangles
            .as_flattened()
            .iter()
            .map(|&corner| GpuVertex::plain(corner - pass.lens.eye, UP))
            .collect();
        let (attributes, indices) = (Attributes::default(), in_order(pass.context, corners.len())?);
        let vertices = &Vertices::upload(pass.context, &corners, attributes, &[])?;
        let indices = indices.slice(..).expect("a buffer lies within itself");
        pass.draw(
            Surfaces {
                vertices,
                indices,
                attributes,
                light: LightLookup::Around,
                bounds: bounds_of(&corners),
            },
            &CAP,
            &Instancing::One(Affine::identity()),
            Role::Surface,
        )?;
    }
    pass.conditions.clip_planes = planes;
    Ok(())
}
