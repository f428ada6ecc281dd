//! A depth prepass of the triangles that fill the view, so that what is behind them is never shaded.
//!
//! Each is drawn a little smaller and farther than it is, and so changes no pixel.

use super::pass::Pass;
use super::variant::Role;
use super::vertices::GpuVertex;
use crate::base::diagnostic::Result;
use crate::base::geometry::{ZERO, area_normal, centroid};
use crate::scene::Kind;
use crate::world::Look;
use cgmath::InnerSpace;

const SMALLER: f64 = 0.99;
const FARTHER: f64 = 1.01;
/// An occluder seen at a sine below this is skipped, since its margins would be lost in rounding.
const EDGE_ON: f64 = 0.03;

pub fn draw(pass: &mut Pass) -> Result<()> {
    let scene = pass.scene;
    let Some(real) = pass.real.filter(|real| real.is_current) else { return Ok(()) };
    let shrunk = |&(instance, triangle): &(u32, u32)| {
        let face = scene.face(instance, Kind::Triangles, triangle);
        let corners = scene.triangle(instance, triangle).map(|corner| corner - pass.lens.eye);
        let (middle, front) = (centroid(corners), area_normal(corners));
        let facing = -front.dot(middle) / (front.magnitude() * middle.magnitude());
        let is_drawn = scene.is_shown(face)
            && (facing > EDGE_ON || facing < -EDGE_ON && scene.world.look(face).two_sided);
        // The near plane must not cut the real triangle where it spares the occluder.
        let is_clear_of_eye = front.normalize().dot(middle).abs() > 2.0 * pass.lens.near_reach();
        let vertex = |at| GpuVertex::plain((middle + (at - middle) * SMALLER) * FARTHER, ZERO);
        (is_drawn && is_clear_of_eye).then(|| corners.map(vertex))
    };
    let corners: Vec<GpuVertex> = real.map.occluders.iter().filter_map(shrunk).flatten().collect();
    pass.draw_loose(&corners, None, &Look::PLAIN, Role::Depth)
}
