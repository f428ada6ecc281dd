//! Composes the texels of a lightmap tile from its direct light and the irradiance of nearby
//! surfels, and dilates them into the texels that lie on no surface.

use super::color::{Rgb, luminance};
use super::denoise::likeness;
use super::sky::Sky;
use super::surfels::{Stamp, Surfel, Surfels};
use super::texels::{Sample, neighbours};
use super::transport::Direct;
use glam::{UVec2, Vec3, Vec3A, Vec4};

/// The square of how far a surfel's light reaches, in its own sizes.
const BLEND_REACH: f32 = 2.1;

/// The light at one point of a surface, as transport has found it. No ambient or fill is in it.
#[derive(Clone, Copy, Default)]
pub struct SurfaceLight {
    pub indirect: Rgb,
    /// The irradiance that comes straight from lamps.
    pub direct: Rgb,
    pub normal: Vec3A,
    /// The share of the main sun that is visible.
    pub sun: f32,
    /// Ambient occlusion, from 0 in a crevice to 1 where nothing is within an eye height.
    pub openness: f32,
}

impl SurfaceLight {
    pub(super) fn of(surfel: &Surfel, sky: &Sky) -> Self {
        Self::new(surfel.irradiance, surfel.direct, surfel.shape.anchor.normal, sky)
    }

    /// The fourth part of the indirect irradiance is openness.
    pub(super) fn new(irradiance: Vec4, direct: Direct, normal: Vec3A, sky: &Sky) -> Self {
        let (indirect, unshadowed) =
            (Rgb::from_vec4(irradiance), luminance(sky.sunlight_on(normal)));
        let sun = if unshadowed > 0.0 { luminance(direct.sun) / unshadowed } else { 0.0 };
        Self { indirect, direct: direct.lamps, normal, sun, openness: irradiance.w }
    }

    pub(super) fn total(&self, sky: &Sky) -> Rgb {
        self.indirect + self.direct + sky.sunlight_on(self.normal) * self.sun
    }

    fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            indirect: self.indirect.lerp(other.indirect, share),
            direct: self.direct.lerp(other.direct, share),
            normal: self.normal.lerp(other.normal, share),
            sun: self.sun + (other.sun - self.sun) * share,
            openness: self.openness + (other.openness - self.openness) * share,
        }
    }
}

/// What a tile keeps of each texel that has a surfel, which is called the texel's home.
pub struct Lit {
    index: u32,
    home: u32,
    point: Vec3,
    normal: Vec3,
    sun: f32,
    direct: Vec3,
}

impl Lit {
    pub fn new((sample, (sun, direct)): (&Sample, (f32, Rgb))) -> Self {
        let [point, normal, direct] =
            [sample.spot.point, sample.smooth_normal, direct].map(Vec3::from);
        Self { index: sample.index, home: sample.home, point, normal, sun, direct }
    }
}

/// A texel's light and its home, once it has them.
type Slot = Option<(SurfaceLight, u32)>;

/// The light of each texel. They must be in order of surfel.
pub fn lights(surfels: &Surfels, lit: &[Lit]) -> impl Iterator<Item = SurfaceLight> {
    lit.chunk_by(|a, b| a.home == b.home).flat_map(move |run| {
        let mut around: Vec<&Surfel> = surfels.around(run[0].home).collect();
        // The edge of a crevice would look like a blot, so it shows the light beside it if it can.
        if around.iter().any(|surfel| !surfel.shape.is_in_crevice) {
            around.retain(|surfel| !surfel.shape.is_in_crevice);
        }
        run.iter().map(move |&Lit { home, point, normal, sun, direct, .. }| {
            let [point, normal, direct] = [point, normal, direct].map(Vec3A::from);
            let blended = blend(around.iter().copied(), point, normal)
                .unwrap_or(surfels.get(home).shown.value);
            let (indirect, openness) = (Rgb::from_vec4(blended), blended.w);
            SurfaceLight { indirect, direct, normal, sun, openness }
        })
    })
}

/// `lit` is in order of surfel, and must not be empty.
pub fn compose(surfels: &Surfels, lit: &[Lit], size: UVec2, now: Stamp) -> Vec<SurfaceLight> {
    let mut grid: Vec<Slot> = vec![None; size.element_product() as usize];
    let texels = lit.iter().zip(lights(surfels, lit));
    texels.for_each(|(texel, light)| grid[texel.index as usize] = Some((light, texel.home)));
    // A pixel mixes four texels, and at the foot of a wall some lie beyond it. The eye's side wins.
    let is_seen = |home: u32| surfels.get(home).seen == now;
    if lit.len() < grid.len() || !lit.iter().all(|texel| is_seen(texel.home)) {
        let is_beyond = |own, other| !is_seen(own) && !surfels.get(other).links().contains(&own);
        dilate(&mut grid, size, |own, other| {
            is_seen(other) && own.is_none_or(|own| is_beyond(own, other))
        });
        while dilate(&mut grid, size, |own, _| own.is_none()) {}
    }
    grid.into_iter().map(|texel| texel.unwrap_or_default().0).collect()
}

/// The indirect irradiance and the openness at a point that has no texel.
pub fn indirect_at(surfels: &Surfels, home: u32, point: Vec3A, normal: Vec3A) -> Vec4 {
    blend(surfels.around(home), point, normal).unwrap_or(surfels.get(home).shown.value)
}

/// How much a surfel counts at a point.
#[inline]
pub fn weight_of(surfel: &Surfel, point: Vec3A, normal: Vec3A) -> f32 {
    let (anchor, size) = (surfel.shape.anchor, surfel.shape.size);
    let nearness = 1.0 - point.distance_squared(anchor.point) / (BLEND_REACH * size * size);
    match nearness > 0.0 {
        true => nearness.powi(3) * surfel.shape.share() * likeness(normal, anchor.normal),
        false => 0.0,
    }
}

#[inline]
fn blend<'a>(
    around: impl Iterator<Item = &'a Surfel>,
    point: Vec3A,
    normal: Vec3A,
) -> Option<Vec4> {
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for surfel in around {
        let weight = weight_of(surfel, point, normal);
        if weight > 0.0 {
            let offset = point - surfel.shape.anchor.point;
            // A slope that is carried too far must not make a black blot.
            sum += surfel.shown.at(offset).max(surfel.shown.value / 4.0) * weight;
            total += weight;
        }
    }
    (total > 1e-9).then(|| sum / total)
}

/// Gives each texel the mean of the neighbours whose home `takes` over from its own.
/// Returns whether any texel changed.
fn dilate(grid: &mut [Slot], size: UVec2, takes: impl Fn(Option<u32>, u32) -> bool) -> bool {
    let taken = |index: u32| {
        let own = grid[index as usize].map(|own| own.1);
        let others = neighbours(index, size).filter_map(|other| grid[other as usize]);
        let others = others.filter(|other| Some(other.1) != own && takes(own, other.1)).zip(1u8..);
        let (mean, _) = others.reduce(|((mean, _), _), ((light, home), count)| {
            ((mean.lerp(light, f32::from(count).recip()), home), count)
        })?;
        Some((index, mean))
    };
    let is_open = |&index: &u32| grid[index as usize].is_none_or(|own| !takes(None, own.1));
    let changes: Vec<_> = (0..grid.len() as u32).filter(is_open).filter_map(taken).collect();
    changes.iter().for_each(|&(index, texel)| grid[index as usize] = Some(texel));
    !changes.is_empty()
}
