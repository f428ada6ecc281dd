//! The f32 space that light is worked out in, the nested grid of the cache, and low-discrepancy sequences.
//!
//! The unit of length is the finest texel, so one set of constants serves a world of any scale.

use crate::base::geometry::{Bounds, Vec3, narrow, widen};
use glam::{IVec3, Vec3A};
use rustc_hash::FxHashSet;

/// The finest cell, and a lightmap tile, are this many texels across.
pub const CELL: f32 = 16.0;
/// The finest texel is 1.6 cm for an eye at 1.6 m, and finer on a small object.
const TEXELS_AN_EYE_HEIGHT: f64 = 100.0;
const FEWEST_TEXELS_ACROSS: f64 = 400.0;
/// Origins are this many texels apart, so that poses near each other share their cells.
const ORIGIN_GRID: f64 = 2048.0;
/// This offset, in texels, keeps the sides of cells off the round numbers that walls are built on.
const ODD_OFFSET: Vec3 = Vec3::new(7.3719, 5.6143, 3.8317);
/// A ray starts this many texels off a surface, plus this share of its coordinates for rounding.
const RAY_OFFSET: f32 = 0.1;
const ROUNDING: f32 = 4e-6;
/// Beyond this many texels from the origin, f32 is too coarse.
const FARTHEST_FROM_ORIGIN: f32 = 30_000.0;
const COARSEST_LEVEL: u8 = 31;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    origin: Vec3,
    pub unit: f64,
    pub eye_height: f32,
}

impl Space {
    pub fn new(world: &Bounds, eye: Vec3, eye_height: f64) -> Self {
        // The unit changes by powers of two, so that most edits to a small world keep it.
        let halvings =
            (eye_height / TEXELS_AN_EYE_HEIGHT * FEWEST_TEXELS_ACROSS / world.diagonal()).log2();
        let unit = eye_height / TEXELS_AN_EYE_HEIGHT / halvings.ceil().clamp(0.0, 40.0).exp2();
        let near = eye.zip(world.min, f64::max).zip(world.max, f64::min);
        let grid = ORIGIN_GRID * unit;
        let origin = near.map(|at| (at / grid).round() * grid) + ODD_OFFSET * unit;
        Self { origin, unit, eye_height: (eye_height / unit) as f32 }
    }

    /// Whether this space can be kept where another would be ideal.
    pub fn serves_as(&self, ideal: &Self) -> bool {
        self.unit == ideal.unit && self.local(ideal.origin).length() <= FARTHEST_FROM_ORIGIN
    }

    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3A {
        narrow((point - self.origin) / self.unit).into()
    }

    pub fn world(&self, point: Vec3A) -> Vec3 {
        self.origin + widen(point.into()) * self.unit
    }
}

pub fn direction(way: Vec3) -> Vec3A {
    narrow(way).into()
}

#[inline]
pub fn ray_offset_at(point: Vec3A) -> f32 {
    RAY_OFFSET + ROUNDING * point.abs().max_element()
}

/// The origin of rays that leave a surface, with the surface's normal on that side.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    pub point: Vec3A,
    pub normal: Vec3A,
}

/// The axis that a normal is nearest to. The weights settle what would be ties at 45°.
#[inline]
pub fn main_axis(normal: Vec3A) -> usize {
    (normal.abs() * Vec3A::new(1.0, 1.031, 1.013)).max_position()
}

/// Numbers the six axial directions: twice the main axis, plus one if the normal points down it.
#[inline]
pub fn facing(normal: Vec3A) -> u8 {
    let axis = main_axis(normal);
    2 * axis as u8 + u8::from(normal[axis] < 0.0)
}

/// Steps along the other two axes that stay in the plane with this normal.
pub fn steps_in_plane(normal: Vec3A, axis: usize) -> [Vec3A; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
        .map(|along| Vec3A::AXES[along] - Vec3A::AXES[axis] * (normal[along] / normal[axis]))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub level: u8,
    pub index: IVec3,
}

impl Cell {
    #[inline]
    pub fn holding(point: Vec3A, level: u8) -> Self {
        Self { level, index: (point * size_at(level).recip()).floor().as_ivec3() }
    }

    #[inline]
    pub fn centre(&self) -> Vec3A {
        (self.index.as_vec3a() + 0.5) * size_at(self.level)
    }
}

#[inline]
pub fn size_at(level: u8) -> f32 {
    CELL * (1u32 << level) as f32
}

/// Cuts space into cells, each between one and two times its distance over `fineness`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grid {
    pub eye: Vec3A,
    pub fineness: f32,
}

impl Grid {
    /// `centre_at` gives the centre of the cell that holds the point, at any level.
    #[inline]
    pub fn level(&self, point: Vec3A, centre_at: impl Fn(u8) -> Vec3A) -> u8 {
        let in_cells = point.distance(self.eye) / (self.fineness * CELL);
        let mut level = ((3.0 * in_cells) as u32).checked_ilog2().unwrap_or(0) as u8;
        let is_split = |level| {
            centre_at(level).distance_squared(self.eye)
                < (size_at(level) * self.fineness / 2.0).powi(2)
        };
        while level > 0 && is_split(level) {
            level -= 1;
        }
        level.min(COARSEST_LEVEL)
    }

    #[inline]
    pub fn cell(&self, point: Vec3A) -> Cell {
        Cell::holding(point, self.level(point, |level| Cell::holding(point, level).centre()))
    }
}

/// Cuts space into cells of any sizes, by naming those that are split.
pub struct Octree {
    pub split: FxHashSet<Cell>,
    pub finest: u8,
}

impl Octree {
    /// The eight cells of this level around the origin hold everything.
    pub const ROOT_LEVEL: u8 = 24;

    #[inline]
    pub fn cell(&self, point: Vec3A) -> Cell {
        let is_split = |level: &u8| self.split.contains(&Cell::holding(point, level + 1));
        let level = (self.finest..Self::ROOT_LEVEL).find(is_split);
        Cell::holding(point, level.unwrap_or(Self::ROOT_LEVEL))
    }
}

/// A point of the R2 sequence, which covers the unit square evenly at every length (Roberts, 2018).
#[inline]
pub fn spread_in_square(index: u32, seed: u64) -> [f32; 2] {
    const STEPS: [u32; 2] = [0xc13f_a9a9, 0x91e1_0da6];
    let starts = [seed as u32, (seed >> 32) as u32];
    [0, 1].map(|axis| fraction(starts[axis].wrapping_add(index.wrapping_mul(STEPS[axis]))))
}

/// A point of the golden ratio sequence, which does the same for the unit interval.
#[inline]
pub fn spread_on_line(index: u32, seed: u64) -> f32 {
    fraction(((seed >> 16) as u32).wrapping_add(index.wrapping_mul(0x9e37_79b9)))
}

#[inline]
fn fraction(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Maps the unit square to the directions around a normal, as densely as their cosines.
#[inline]
pub fn cosine_direction(normal: Vec3A, [u, v]: [f32; 2]) -> Vec3A {
    let (first, second) = normal.any_orthonormal_pair();
    let (sin, cos) = (std::f32::consts::TAU * v).sin_cos();
    (first * cos + second * sin) * u.sqrt() + normal * (1.0 - u).sqrt()
}
