//! Puts a tile's direct light and its surfels' gathered light together, as texels.

use super::color::Rgb;
use super::denoise::likeness;
use super::page_table::{Texel, encode};
use super::probes::Even;
use super::surfels::{Stamp, Surfel, Surfels};
use super::texels::neighbours;
use glam::{UVec2, Vec3, Vec3A, Vec4};

/// The square of how far a surfel's light reaches, in its own sizes.
const BLEND_REACH: f32 = 2.1;

/// What a tile keeps of each texel that has a surfel.
pub struct Lit {
    pub index: u32,
    pub home: u32,
    pub point: Vec3,
    pub normal: Vec3,
    pub sun: f32,
    pub direct: Vec3,
}

/// `lit` is in order of surfel, and must not be empty.
pub fn compose(surfels: &Surfels, even: &Even, lit: &[Lit], size: UVec2, now: Stamp) -> Vec<Texel> {
    let mut grid: Vec<Option<(Vec4, u32)>> = vec![None; size.element_product() as usize];
    for run in lit.chunk_by(|a, b| a.home == b.home) {
        let home = surfels.get(run[0].home);
        let mut around: Vec<&Surfel> = surfels.around(run[0].home).collect();
        // The edge of a crevice would look like a blot, so it shows the light beside it if it can.
        if around.iter().any(|surfel| !surfel.shape.is_in_crevice) {
            around.retain(|surfel| !surfel.shape.is_in_crevice);
        }
        for texel in run {
            let gathered =
                blend(&around, texel.point.into(), texel.normal.into()).unwrap_or(home.shown.value);
            let light = even.add_to(
                even.shaped(gathered, texel.normal.into()) + Rgb::from(texel.direct),
                gathered.w,
                texel.normal.into(),
            );
            grid[texel.index as usize] = Some((light.extend(texel.sun), texel.home));
        }
    }
    dilated(grid, surfels, lit, size, now)
}

/// As `compose`, with only the light that comes straight from lamps.
pub fn compose_direct(surfels: &Surfels, lit: &[Lit], size: UVec2, now: Stamp) -> Vec<Texel> {
    let mut grid = vec![None; size.element_product() as usize];
    for texel in lit {
        grid[texel.index as usize] = Some((texel.direct.extend(0.0), texel.home));
    }
    dilated(grid, surfels, lit, size, now)
}

/// Fills the texels that have no light from those beside them.
fn dilated(
    mut grid: Vec<Option<(Vec4, u32)>>,
    surfels: &Surfels,
    lit: &[Lit],
    size: UVec2,
    now: Stamp,
) -> Vec<Texel> {
    // A pixel mixes four texels, and at the foot of a wall some lie beyond it. The eye's side wins.
    let is_seen = |home: u32| surfels.get(home).seen == now;
    if lit.len() < grid.len() || !lit.iter().all(|texel| is_seen(texel.home)) {
        let has_priority = |own: Option<u32>, other: u32| {
            is_seen(other)
                && own.is_none_or(|own| !is_seen(own) && !surfels.get(other).links().contains(&own))
        };
        spread(&mut grid, size, has_priority);
        while spread(&mut grid, size, |own, _| own.is_none()) {}
    }
    grid.into_iter()
        .map(|texel| texel.unwrap_or_default().0)
        .map(|texel| encode(Rgb::from_vec4(texel), texel.w))
        .collect()
}

#[inline]
fn blend(around: &[&Surfel], point: Vec3A, normal: Vec3A) -> Option<Vec4> {
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for surfel in around {
        let offset = point - surfel.shape.anchor.point;
        let nearness =
            1.0 - offset.length_squared() / (BLEND_REACH * surfel.shape.size * surfel.shape.size);
        if nearness > 0.0 {
            let weight = nearness.powi(3)
                * surfel.shape.share()
                * likeness(normal, surfel.shape.anchor.normal);
            // A slope that is carried too far must not make a black blot.
            sum += surfel.shown.at(offset).max(surfel.shown.value / 4.0) * weight;
            total += weight;
        }
    }
    (total > 1e-9).then(|| sum / total)
}

/// Gives texels the mean of those next to them whose surfel `takes` over from theirs. Returns whether any changed.
fn spread(
    grid: &mut [Option<(Vec4, u32)>],
    size: UVec2,
    takes: impl Fn(Option<u32>, u32) -> bool,
) -> bool {
    let taken = |index: u32| {
        let own = grid[index as usize].map(|own| own.1);
        let others = neighbours(index, size)
            .filter_map(|other| grid[other as usize])
            .filter(|other| Some(other.1) != own && takes(own, other.1));
        let (sum, count, home) = others.fold((Vec4::ZERO, 0.0, None), |(sum, count, _), other| {
            (sum + other.0, count + 1.0, Some(other.1))
        });
        Some((index, (sum / count, home?)))
    };
    let open = (0..grid.len() as u32)
        .filter(|&index| grid[index as usize].is_none_or(|own| !takes(None, own.1)));
    let changes: Vec<_> = open.filter_map(taken).collect();
    changes.iter().for_each(|&(index, texel)| grid[index as usize] = Some(texel));
    !changes.is_empty()
}
