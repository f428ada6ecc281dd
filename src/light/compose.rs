//! Puts a tile's direct light and its patches' gathered light together, as texels.

use super::Rgb;
use super::pages::{Texel, encode};
use super::patches::{Patch, Patches, Stamp};
use super::probes::Even;
use super::smooth::likeness;
use super::texels::neighbours;
use glam::{UVec2, Vec3, Vec3A, Vec4};

/// The square of how far a patch's light reaches, in its own sizes.
const BLEND_REACH: f32 = 2.1;

/// What a tile keeps of each texel that has a patch.
pub struct Lit {
    pub index: u32,
    pub home: u32,
    pub point: Vec3,
    pub normal: Vec3,
    pub sun: f32,
    pub direct: Vec3,
}

/// `lit` is in order of patch, and must not be empty.
pub fn compose(patches: &Patches, even: &Even, lit: &[Lit], size: UVec2, now: Stamp) -> Vec<Texel> {
    let mut grid: Vec<Option<(Vec4, u32)>> = vec![None; size.element_product() as usize];
    for run in lit.chunk_by(|a, b| a.home == b.home) {
        let home = patches.get(run[0].home);
        let mut around: Vec<&Patch> =
            home.links.iter().flatten().map(|&id| patches.get(id)).chain([home]).collect();
        // The edge of a crevice would look like a blot, so it shows the light beside it if it can.
        if around.iter().any(|patch| !patch.is_in_crevice) {
            around.retain(|patch| !patch.is_in_crevice);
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
    dilated(grid, patches, lit, size, now)
}

/// As `compose`, with only the light that comes straight from lamps.
pub fn compose_direct(patches: &Patches, lit: &[Lit], size: UVec2, now: Stamp) -> Vec<Texel> {
    let mut grid = vec![None; size.element_product() as usize];
    for texel in lit {
        grid[texel.index as usize] = Some((texel.direct.extend(0.0), texel.home));
    }
    dilated(grid, patches, lit, size, now)
}

/// Fills the texels that have no light from those beside them.
fn dilated(
    mut grid: Vec<Option<(Vec4, u32)>>,
    patches: &Patches,
    lit: &[Lit],
    size: UVec2,
    now: Stamp,
) -> Vec<Texel> {
    // A pixel mixes four texels, and at the foot of a wall some lie beyond it. The eye's side wins.
    let is_seen = |home: u32| patches.get(home).seen == now;
    if lit.len() < grid.len() || !lit.iter().all(|texel| is_seen(texel.home)) {
        let has_priority = |own: Option<u32>, other: u32| {
            is_seen(other)
                && own.is_none_or(|own| {
                    !is_seen(own)
                        && patches.get(other).links.iter().flatten().all(|&link| link != own)
                })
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
fn blend(around: &[&Patch], point: Vec3A, normal: Vec3A) -> Option<Vec4> {
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for patch in around {
        let offset = point - patch.anchor.point;
        let nearness = 1.0 - offset.length_squared() / (BLEND_REACH * patch.size * patch.size);
        if nearness > 0.0 {
            let weight = nearness.powi(3) * patch.share() * likeness(normal, patch.anchor.normal);
            // A slope that is carried too far must not make a black blot.
            sum += patch.shown.at(offset).max(patch.shown.value / 4.0) * weight;
            total += weight;
        }
    }
    (total > 1e-9).then(|| sum / total)
}

/// Gives texels the mean of those next to them whose patch `takes` over from theirs. Returns whether any changed.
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
