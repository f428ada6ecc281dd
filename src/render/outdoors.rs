//! The sky and the ground of real light.

use super::failure::failed;
use super::lens::DepthPath;
use super::pass::{Instancing, Pass, Surfaces};
use super::real::RealLight;
use super::shaders::Screen;
use super::uniforms::Values;
use super::variant::{Attributes, LightLookup, Role, Variant};
use super::vertices::{GpuChart, GpuVertex, Vertices, bounds_of, in_order};
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Mat3, UP, Vec3, narrow, srgb_to_linear};
use crate::light::{GROUND, GROUND_COLOR, Receiver, Rgb};
use crate::world::Look;
use cgmath::{Matrix, SquareMatrix};
use glium::index::{NoIndices, PrimitiveType};
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, Rect, Surface};

pub fn draw_ground(pass: &mut Pass) -> Result<()> {
    let Some(real) = pass.real else { return Ok(()) };
    let (triangles, charted) = (&real.map.beginning.ground, real.charts(Receiver::Ground));
    let corners = || {
        triangles
            .iter()
            .zip(0..)
            .flat_map(|(corners, triangle)| corners.map(|corner| (triangle, corner)))
    };
    let vertices: Vec<GpuVertex> =
        corners().map(|(_, corner)| GpuVertex::plain(corner - pass.lens.eye, UP)).collect();
    let place = |(triangle, corner)| {
        let (charts, _) = charted?;
        Some(GpuChart::from(charts.locate(charts.chart_of(GROUND, triangle)?, corner)))
    };
    let places: Option<Vec<GpuChart>> = corners().map(place).collect();
    let light =
        charted.filter(|_| places.is_some()).map_or(LightLookup::Around, |(_, source)| source);
    let bounds = bounds_of(&vertices);
    let attributes = Attributes { normals: true, ..Attributes::default() };
    let vertices =
        &Vertices::upload(pass.context, &vertices, attributes, &places.unwrap_or_default())?;
    let indices = in_order(pass.context, 3 * triangles.len())?;
    let indices = indices.slice(..).expect("a buffer lies within itself");
    // The sky paints the far ground with no such curves, and the two must match.
    let [r, g, b] = if real.adapts {
        GROUND_COLOR.map(|channel| srgb_to_linear(channel.sqrt()))
    } else {
        GROUND_COLOR
    };
    let look = Look { color: [r, g, b, 1.0], two_sided: false, ..Look::PLAIN };
    let drawn = pass.triangles;
    pass.draw(
        Surfaces { vertices, indices, attributes, light, bounds },
        &look,
        &Instancing::One(Affine::identity()),
        Role::Surface,
    )?;
    pass.triangles = drawn;
    Ok(())
}

pub fn draw_sky(pass: &mut Pass) -> Result<()> {
    let Some(real) = pass.real else { return Ok(()) };
    let [x, y, w] = [0, 1, 3].map(|row| pass.lens.to_clip.row(row).truncate());
    let to_way = Mat3::from_cols(x, y, w).transpose().invert().unwrap_or(Mat3::identity());
    let (sky, mut values) = (&real.map.beginning.sky, Values::default());
    real.add_sky_values(&mut values);
    values.set("to_way", [to_way.x, to_way.y, to_way.z].map(narrow));
    values.set("sun_disc", sky.sun.filter(|_| sky.is_daylight).map_or(Rgb::ZERO, |sun| sun.color));
    values.set("farthest", if pass.lens.depth_path == DepthPath::ZeroToOne { 0.0 } else { -1.0 });
    let [width, height] = pass.lens.size;
    let bottom =
        (0..height).take_while(|&row| is_all_ground(pass, &real, &to_way, row)).count() as u32;
    let scissor = Some(Rect { left: 0, bottom, width, height: height - bottom });
    let parameters = DrawParameters { scissor, ..pass.depth_parameters(false) };
    let program =
        pass.shaders.screen(Screen::Sky, Variant { adapts: real.adapts, ..Variant::default() })?;
    let (corners, order) =
        (EmptyVertexAttributes { len: 3 }, NoIndices(PrimitiveType::TrianglesList));
    pass.target.draw(corners, order, program, &values, &parameters).map_err(failed)
}

/// Whether both ends of the top of a row of pixels look at the ground, if that is one whole square.
fn is_all_ground(pass: &Pass, real: &RealLight, to_way: &Mat3, row: u32) -> bool {
    let [[low, _, high], _] = real.map.beginning.ground[..] else { return false };
    let eye = pass.lens.eye;
    let y = 2.0 * f64::from(row + 2) / f64::from(pass.lens.size[1]) - 1.0;
    [-1.0, 1.0].into_iter().all(|x| {
        let way = to_way * Vec3::new(x, y, 1.0);
        let (depth, near) = ((low.y - eye.y) / way.y, pass.lens.near.unwrap_or(f64::INFINITY));
        let at = eye + way * depth;
        way.y < 0.0
            && depth > 2.0 * near
            && (low.x..high.x).contains(&at.x)
            && (low.z..high.z).contains(&at.z)
    })
}
