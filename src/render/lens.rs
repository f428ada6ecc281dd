//! A view as matrices and planes. Its space has the world's axes and the eye at the origin, so that
//! f32 is precise where it shows.
//!
//! Depth is reversed: 1 at the near plane, falling toward 0. Floats are densest there, which offsets
//! the perspective, so depths a ten-millionth apart differ at any distance (Reed, "Depth Precision
//! Visualized", 2015).

use super::tiles::PictureTile;
use crate::base::camera::{ClipPlane, MOST_CLIP_PLANES, Projection, View};
use crate::base::geometry::{Bounds, Mat4, Vec3, ZERO};
use cgmath::{InnerSpace, Matrix, Vector4, Zero};

/// The near plane's corners stay within this share of the view's clearance.
const NEAR_MARGIN: f64 = 0.9;
/// The near plane is within this share of the world's size, since a tiny world is seen from close by.
const NEAREST_IN_WORLD_SIZES: f64 = 0.01;
/// The frustum is widened by this many pixels, for the rounding in f32.
const FRUSTUM_MARGIN: f64 = 2.0;

/// How reversed depth reaches the buffer with its precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthPath {
    /// Clip space runs from 0 to 1, which needs `ARB_clip_control`.
    ZeroToOne,
    /// Clip space runs from -1 to 1, where small depths would be lost. See `depth_slices`.
    MinusOneToOne,
}

pub struct Lens {
    pub eye: Vec3,
    pub to_clip: Mat4,
    pub size: [u32; 2],
    /// A scale and an offset, from a place in the tile in pixels to one in the whole picture from 0 to 1.
    pub to_picture: [f32; 4],
    pub depth_path: DepthPath,
    /// The distance to the near plane, or `None` for a parallel view.
    pub near: Option<f64>,
    /// The distance from the eye to a corner of the picture, for each unit of depth.
    pub corner_per_depth: f64,
    /// The pixels that one unit covers in the middle of the picture, at a distance of 1.
    pub pixels_a_unit: f64,
    /// The eye as a homogeneous point. In a parallel view it is a direction, as long as the world is deep.
    pub viewer: Vector4<f64>,
    pub clip_planes: Vec<Vector4<f64>>,
}

impl Lens {
    pub fn new(view: &View, tile: PictureTile, world: &Bounds, depth_path: DepthPath) -> Self {
        let (eye, aspect) = (view.pose.eye, f64::from(view.size[0]) / f64::from(view.size[1]));
        let size = world.diagonal().max(1e-6);
        let (mut projection, (pose, shift)) = (Mat4::zero(), view.lens_shift());
        let (half_height, near, corner_per_depth, viewer) = match view.projection {
            Projection::Perspective(degrees) | Projection::Upright(degrees) => {
                let half_height = (degrees.to_radians() / 2.0).tan();
                let corner_per_depth = (1.0
                    + half_height.powi(2) * (1.0 + aspect * aspect)
                    + shift.abs() * (shift.abs() + 2.0 * half_height))
                    .sqrt();
                let near = NEAR_MARGIN * view.clearance.min(NEAREST_IN_WORLD_SIZES * size)
                    / corner_per_depth;
                (projection.w.z, projection.z.w, projection.z.y) =
                    (near, -1.0, shift / half_height);
                (half_height, Some(near), corner_per_depth, ZERO.extend(1.0))
            }
            Projection::Parallel(height) => {
                // What spins may swing out of the bounds.
                let far = 2.0 * (world.farthest_from(eye) + size);
                (projection.z.z, projection.w.z, projection.w.w) = (1.0 / far, 1.0, 1.0);
                (height / 2.0, None, 1.0, (-view.pose.forward() * size).extend(0.0))
            }
        };
        (projection.x.x, projection.y.y) = (1.0 / (half_height * aspect), 1.0 / half_height);
        if depth_path == DepthPath::MinusOneToOne {
            projection = Mat4::from_translation(-Vec3::unit_z())
                * Mat4::from_nonuniform_scale(1.0, 1.0, 2.0)
                * projection;
        }
        let from_eye = |it: &ClipPlane| it.normal.extend(it.normal.dot(eye - it.point));
        Self {
            eye,
            to_clip: tile.crop(view.size) * projection * pose.orientation(),
            size: tile.size,
            to_picture: tile.to_picture(view.size),
            depth_path,
            near,
            corner_per_depth,
            pixels_a_unit: f64::from(view.size[1]) / (2.0 * half_height),
            viewer,
            clip_planes: view.clip_planes.iter().take(MOST_CLIP_PLANES).map(from_eye).collect(),
        }
    }

    /// The distance to a corner of the near plane, which in a parallel view is endless.
    pub fn near_reach(&self) -> f64 {
        self.near.unwrap_or(f64::INFINITY) * self.corner_per_depth
    }

    /// The way from a point to the viewer.
    pub fn toward_viewer(&self, point: Vec3) -> Vec3 {
        self.viewer.truncate() - point * self.viewer.w
    }

    /// `spread` is how many pixels a primitive may cover beyond its corners.
    pub fn frustum(&self, spread: f64) -> Frustum {
        let w = self.to_clip.row(3);
        let sides = [0, 1].into_iter().flat_map(|axis| {
            let wider = w * (1.0 + 2.0 * (spread + FRUSTUM_MARGIN) / f64::from(self.size[axis]));
            [wider + self.to_clip.row(axis), wider - self.to_clip.row(axis)]
        });
        // In perspective the sides meet at the eye, and shut out what is behind it.
        let behind = self.near.is_none().then(|| w - self.to_clip.row(2));
        Frustum(sides.chain(behind).chain(self.clip_planes.iter().copied()).collect())
    }
}

pub struct Frustum(Vec<Vector4<f64>>);

impl Frustum {
    pub const ALL_ROUND: Self = Self(Vec::new());

    pub fn touches(&self, bounds: &Bounds) -> bool {
        let (centre, half) = (bounds.centre().extend(1.0), bounds.size() / 2.0);
        self.0
            .iter()
            .all(|plane| plane.dot(centre) + plane.truncate().map(f64::abs).dot(half) >= 0.0)
    }
}

pub fn narrow_matrix(matrix: &Mat4) -> [[f32; 4]; 4] {
    [0, 1, 2, 3].map(|column| [0, 1, 2, 3].map(|row| matrix[column][row] as f32))
}
