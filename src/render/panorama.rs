//! Panoramas: all that is around an eye, as a cube map or as one equirectangular picture.

use super::renderer::Renderer;
use super::shot::Shot;
use crate::base::camera::{Pose, Projection, View};
use crate::base::diagnostic::Result;
use crate::base::geometry::ZERO;
use cgmath::InnerSpace;
use image::RgbImage;
use rayon::prelude::*;

/// The yaw and pitch of each side, from the yaw of the eye.
pub const SIDES: [[f64; 2]; 6] =
    [[0.0, 0.0], [90.0, 0.0], [180.0, 0.0], [270.0, 0.0], [0.0, 90.0], [0.0, -90.0]];
/// A side's margin is its width over this. A cloud needs room for half of its largest point.
const MARGIN_PARTS: u32 = 128;
const CLOUD_MARGIN_PARTS: u32 = 40;
const LEAST_MARGIN: u32 = 2;

pub struct Panorama {
    pub sides: Vec<RgbImage>,
    /// How much wider than the cube each picture is. They overlap, so that filtering leaves no seam.
    pub spread: f64,
}

impl Renderer {
    /// The cube is `width` pixels along an edge. All its sides have one light and one exposure.
    pub fn panorama(&mut self, shot: Shot, width: u32, progress: &dyn Fn(f64)) -> Result<Panorama> {
        let parts = if shot.scene.has_cloud() { CLOUD_MARGIN_PARTS } else { MARGIN_PARTS };
        let drawn = width + 2 * (width / parts).max(LEAST_MARGIN);
        let spread = f64::from(drawn) / f64::from(width);
        let side = |[yaw, pitch]: [f64; 2]| {
            let view = View {
                pose: Pose { yaw: shot.view.pose.yaw + yaw, pitch, ..shot.view.pose },
                projection: Projection::Perspective(2.0 * spread.atan().to_degrees()),
                size: [drawn; 2],
                ..shot.view.clone()
            };
            self.picture(Shot { view: &view, is_panoramic: true, ..shot }, progress)
        };
        Ok(Panorama { sides: SIDES.into_iter().map(side).collect::<Result<_>>()?, spread })
    }
}

impl Panorama {
    /// The width of a cube that is as sharp as an equirectangular picture of this width.
    pub fn width_for(equirectangular: u32) -> u32 {
        (f64::from(equirectangular) / std::f64::consts::PI).ceil() as u32
    }

    pub fn equirectangular(&self, [width, height]: [u32; 2]) -> RgbImage {
        let axes = SIDES.map(|[yaw, pitch]| {
            let pose = Pose { eye: ZERO, yaw, pitch };
            [pose.forward(), pose.right(), pose.forward().cross(pose.right())]
        });
        let color = |x: u32, y: u32| {
            let yaw = 180.0 - 360.0 * (f64::from(x) + 0.5) / f64::from(width);
            let pitch = 90.0 - 180.0 * (f64::from(y) + 0.5) / f64::from(height);
            let way = Pose { eye: ZERO, yaw, pitch }.forward();
            let (side, [ahead, right, down]) = (self.sides.iter())
                .zip(axes.map(|axes| axes.map(|axis| axis.dot(way))))
                .max_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
            let [u, v] = [right, down].map(|off| (0.5 + off / (2.0 * ahead * self.spread)) as f32);
            image::imageops::sample_bilinear(side, u, v)
        };
        let mut picture = RgbImage::new(width, height);
        picture.par_chunks_mut(3 * width as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.as_chunks_mut().0.iter_mut().zip(0..) {
                *pixel = color(x, y as u32).map_or([0; 3], |color| color.0);
            }
        });
        picture
    }
}
