//! The sky and the ground of real light.

use super::lens::DepthPath;
use super::pass::Pass;
use super::real::RealLight;
use super::shaders::Screen;
use super::uniforms::Values;
use super::variant::{Role, Variant};
use super::vertices::GpuVertex;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Mat3, UP, Vec3, narrow, srgb_to_linear};
use crate::light::{GROUND, Receiver, Rgb, Sky};
use crate::world::Look;
use cgmath::{InnerSpace, Matrix, SquareMatrix};
use glium::{DrawParameters, Rect};

pub fn ground_look(sky: &Sky, adapts: bool) -> Look {
    // The sky paints the far ground without the tone mapping's sRGB shortcut, and the two must match.
    let shown = |channel: f32| if adapts { srgb_to_linear(channel.sqrt()) } else { channel };
    let [r, g, b] = sky.ground_color.to_array().map(shown);
    Look { color: [r, g, b, 1.0], two_sided: false, is_ground: true, ..Look::PLAIN }
}

pub fn draw_ground(pass: &mut Pass) -> Result<()> {
    let Some(real) = pass.real else { return Ok(()) };
    let corners = real.map.beginning.ground.as_flattened();
    let vertex = |corner: &Vec3| GpuVertex::plain(corner - pass.lens.eye, UP);
    let vertices: Vec<GpuVertex> = corners.iter().map(vertex).collect();
    let charts = real.charts(Receiver::Ground).and_then(|charts| {
        let place = |(&corner, index): (&Vec3, u32)| {
            Some(charts.locate(charts.chart_of(GROUND, index / 3)?, corner).into())
        };
        corners.iter().zip(0..).map(place).collect()
    });
    let look = ground_look(&real.map.beginning.sky, real.adapts);
    let drawn = pass.triangles;
    pass.draw_loose(&vertices, charts, &look, Role::Surface)?;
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
    let has_skyline = sky.is_daylight && !pass.plan.conditions.is_white;
    let rows = (0..height).skip_while(|&row| is_all_ground(pass, &real, &to_way, row));
    // A software renderer pays for the skyline in every pixel, so only the rows that cross it get it.
    let rows =
        Vec::from_iter(rows.map(|row| (row, has_skyline && crosses_skyline(&to_way, row, height))));
    rows.chunk_by(|a, b| a.1 == b.1).try_for_each(|band| {
        let (bottom, skyline) = band[0];
        let scissor = Some(Rect { left: 0, bottom, width, height: band.len() as u32 });
        let parameters = DrawParameters { scissor, ..pass.depth_parameters(false) };
        let variant = Variant { adapts: real.adapts, skyline, ..Variant::default() };
        pass.shaders.draw_screen(&mut pass.target, Screen::Sky, variant, &values, &parameters)
    })
}

/// A row of pixels is nearest to the horizon at its ends.
fn crosses_skyline(to_way: &Mat3, row: u32, rows: u32) -> bool {
    /// The sine of a height that no hill in `sky.frag` reaches.
    const HIGHEST_HILL: f64 = 0.035;
    let y = 2.0 * (f64::from(row) + 0.5) / f64::from(rows) - 1.0;
    let heights = [-1.0, 1.0].map(|x| (to_way * Vec3::new(x, y, 1.0)).normalize().y);
    heights.iter().any(|height| height.abs() < HIGHEST_HILL + 2.0 / f64::from(rows))
}

/// Whether the ground covers a whole row of pixels, so that the sky need not be drawn there.
fn is_all_ground(pass: &Pass, real: &RealLight, to_way: &Mat3, row: u32) -> bool {
    let [[low, _, high], _] = real.map.beginning.ground[..] else { return false };
    if !pass.lens.clip_planes.is_empty() {
        return false;
    }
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
