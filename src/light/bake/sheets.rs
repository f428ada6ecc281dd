//! Lays charts out as sheets, which are rectangles of texels that are finer near the eyes.
//!
//! A large triangle, such as a lawn's, is bisected so that its pieces can lie on different sheets. Whether an edge is
//! split depends on that edge alone, so neighbours agree and leave no crack.

use super::eyes::Eyes;
use crate::light::charts::Chart;
use crate::light::ray_scene::RayScene;
use crate::light::texels::TexelGrid;
use glam::{DVec2, IVec2, Vec2, Vec3A};
use std::collections::BTreeMap;

/// Texels are of the finest within the first many of their widths from an eye. Farther off, they are between one
/// and two times the second many of their own widths away.
const FINENESS: [f32; 2] = [200.0, 50.0];
/// An edge is split while it is longer than this many of the finest texels, and than its distance from the eyes.
const LONGEST_EDGE: f32 = 200.0;
/// Pieces that span more texels than this go on several sheets.
const WIDEST: f32 = 512.0;

/// Which sides of a piece are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Back,
    /// Both show the same light, if the material has two sides.
    Either,
}

/// A triangle, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// The instance is `GROUND` for the ground.
    pub instance: u32,
    pub triangle: u32,
    /// For each corner, the weights of the triangle's second and third corners.
    pub weights: [DVec2; 3],
    pub side: Side,
    /// The number of its sheet, and the places of its corners in texels from the middle of the first texel.
    pub on_sheet: Option<(u32, [Vec2; 3])>,
}

/// A piece with its corners in the space of the light.
pub type Placed = (Piece, [Vec3A; 3]);

#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    pub geometry: &'a RayScene,
    pub eyes: &'a Eyes,
    /// The width of the finest texel.
    pub finest: f32,
}

impl Cutter<'_> {
    pub fn pieces(&self, triangles: &[(u32, u32)]) -> Vec<Placed> {
        let whole = |&(instance, triangle): &(u32, u32)| {
            let weights = [DVec2::ZERO, DVec2::X, DVec2::Y];
            let piece = Piece { instance, triangle, weights, side: Side::Either, on_sheet: None };
            (piece, self.geometry.corners(instance, triangle))
        };
        let (mut pending, mut done) =
            (Vec::from_iter(triangles.iter().rev().map(whole)), Vec::new());
        while let Some((mut piece, mut corners)) = pending.pop() {
            let Some(edge) = self.edge_to_split(corners) else {
                done.push((piece, corners));
                continue;
            };
            piece.weights.rotate_left(edge);
            corners.rotate_left(edge);
            for end in 0..2 {
                let (mut half, mut own) = (piece, corners);
                half.weights[end] = piece.weights[0].midpoint(piece.weights[1]);
                own[end] = corners[0].midpoint(corners[1]);
                pending.push((half, own));
            }
        }
        done
    }

    /// The longest edge that must be split, as the corner that it starts from.
    fn edge_to_split(&self, corners: [Vec3A; 3]) -> Option<usize> {
        let ends = |edge: usize| (corners[edge], corners[(edge + 1) % 3]);
        let length = |edge: usize| ends(edge).0.distance(ends(edge).1);
        let is_long = |&edge: &usize| {
            length(edge) > LONGEST_EDGE * self.finest
                && length(edge) > self.eyes.distance([ends(edge).0.midpoint(ends(edge).1)])
        };
        (0..3).filter(is_long).max_by_key(|&edge| length(edge).to_bits())
    }

    /// The sheets of a chart's front, each with its pieces. They are on sheet 0 until they are given a number.
    pub fn sheets(&self, chart: &Chart) -> Vec<(TexelGrid, Vec<Piece>)> {
        let pieces = self.pieces(&chart.triangles);
        let level_of = |pieces: &[Placed]| {
            let distance = self.eyes.distance(pieces.iter().flat_map(|piece| piece.1));
            let widths = distance / self.finest;
            if widths < FINENESS[0] { 0 } else { (widths / FINENESS[1]).log2() as u8 }
        };
        let is_small = (chart.high - chart.low).max_element() < WIDEST * self.finest;
        let shared = is_small.then(|| level_of(&pieces));
        let mut levels: BTreeMap<u8, Vec<Placed>> = BTreeMap::new();
        for piece in pieces {
            levels.entry(shared.unwrap_or_else(|| level_of(&[piece]))).or_default().push(piece);
        }
        let of_level = |(level, pieces): (u8, Vec<Placed>)| {
            let spacing = self.finest * f32::from(level).exp2();
            within_widest(chart, pieces, spacing).map(move |it| sheet(chart, it, spacing))
        };
        levels.into_iter().flat_map(of_level).collect()
    }
}

/// The least and the greatest place of some pieces on their chart, in texels.
fn span(chart: &Chart, pieces: &[Placed], spacing: f32) -> [Vec2; 2] {
    let flat = pieces.iter().flat_map(|piece| piece.1).map(|at| chart.flatten(at) / spacing);
    flat.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

fn within_widest(
    chart: &Chart,
    pieces: Vec<Placed>,
    spacing: f32,
) -> impl Iterator<Item = Vec<Placed>> + use<> {
    let ([low, high], mut parts) = (span(chart, &pieces, spacing), BTreeMap::<_, Vec<_>>::new());
    let counts = ((high - low) / WIDEST).ceil().max(Vec2::ONE);
    for piece in pieces {
        let middle = chart.flatten(piece.1.iter().sum::<Vec3A>() / 3.0) / spacing;
        let part = ((middle - low) / (high - low) * counts).as_ivec2();
        parts.entry(part.min(counts.as_ivec2() - IVec2::ONE).to_array()).or_default().push(piece);
    }
    parts.into_values()
}

/// Texels lie on the world's grid, so two sheets in one plane agree where they meet.
fn sheet(chart: &Chart, pieces: Vec<Placed>, spacing: f32) -> (TexelGrid, Vec<Piece>) {
    let [low, high] = span(chart, &pieces, spacing);
    let (first, size) = (low.floor(), (high.ceil() - low.floor() + 1.0).as_uvec2());
    let placed = |(piece, corners): Placed| {
        let places = corners.map(|corner| chart.flatten(corner) / spacing - first);
        Piece { on_sheet: Some((0, places)), ..piece }
    };
    let grid = TexelGrid { corner: first * spacing, spacing, size, is_front: true };
    (grid, pieces.into_iter().map(placed).collect())
}
