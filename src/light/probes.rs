//! Light for what has no texels: things that move, glass, and what is too small or not yet reached.

use super::color::{Rgb, luminance};
use super::page_table::{Texel, encode};
use super::ray_scene::{Surface, unpack_albedo};
use super::space::spread_on_line;
use super::surfels::{Surfel, Surfels};
use super::transport::Transport;
use crate::base::geometry::{narrow, spread_directions};
use glam::{Vec3A, Vec4};

/// The even light that keeps a place readable where there is no other.
const FILL: f32 = 0.016;
/// How far bounced light follows the same shading, and the shade that leaves it as it is.
const RELIEF: f32 = 0.75;
const USUAL_SHADE: f32 = 0.85;
/// The ways that a probe's sides face.
pub const SIDES: [Vec3A; 6] =
    [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];
const PROBE_RAYS: usize = 192;
/// Mixing six sides loses some of a lamp that is on none of the axes.
const LAMP_BOOST: f32 = 1.25;
/// The eye adapts to the part of the view between these ranks of brightness.
const METERED: [f32; 2] = [0.35, 0.9];
/// Dark paint counts as less light, but only so far, or it would look grey.
const USUAL_ALBEDO: f32 = 0.55;
const DARKEST_PAINT: f32 = 0.15;
const DARKEST: f32 = 1e-6;

#[derive(Clone, Copy, Debug, Default)]
pub struct AmbientCube {
    /// The light on a surface that faces +X, -X, +Y, -Y, +Z or -Z, without the main sun's.
    pub sides: [[f32; 3]; 6],
    /// The share of that sun that it sees.
    pub sun: f32,
    /// The share of `sides` that comes straight from lamps.
    pub direct: f32,
}

/// Floors are brightest, and walls that meet differ.
fn shade_by_facing(normal: Vec3A) -> f32 {
    0.85 + 0.22 * normal.y + 0.1 * normal.x + 0.05 * normal.z + 0.2 * normal.z * normal.z
}

/// The light that comes from nowhere.
pub struct Even {
    pub ambient: Rgb,
    pub fills: bool,
}

impl Even {
    #[inline]
    pub fn add_to(&self, light: Rgb, openness: f32, normal: Vec3A) -> Rgb {
        let light = light + self.ambient * openness.min(1.0);
        match self.fills {
            true => {
                light + FILL * openness * shade_by_facing(normal) * FILL / (FILL + luminance(light))
            }
            false => light,
        }
    }

    /// Bounces in a pale room are so even that its walls would merge, so an eye that adapts gets some relief.
    #[inline]
    pub fn shaped(&self, gathered: Vec4, normal: Vec3A) -> Rgb {
        let relief = if self.fills { RELIEF } else { 0.0 };
        Rgb::from_vec4(gathered)
            * (1.0 + relief * (gathered.w.min(1.0) * shade_by_facing(normal) - USUAL_SHADE))
    }

    /// All that falls on a surfel but the main sun.
    pub fn on(&self, surfel: &Surfel) -> Rgb {
        self.add_to(
            self.shaped(surfel.irradiance, surfel.shape.anchor.normal) + surfel.direct.lamps,
            surfel.irradiance.w,
            surfel.shape.anchor.normal,
        )
    }
}

impl AmbientCube {
    /// `None` of none.
    pub fn blend<'a>(probes: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let add = |(mean, probe): (&mut f32, &f32), count: f32| *mean += (probe - *mean) / count;
        probes.zip(1..).fold(None, |mean: Option<Self>, (probe, count): (_, u32)| {
            let mut mean = mean.unwrap_or(*probe);
            let sides = mean.sides.as_flattened_mut().iter_mut().zip(probe.sides.as_flattened());
            sides
                .chain([(&mut mean.sun, &probe.sun), (&mut mean.direct, &probe.direct)])
                .for_each(|pair| add(pair, count as f32));
            Some(mean)
        })
    }

    /// What is typical of these surfels. A few bright ones must not make specks in a dark room.
    pub(super) fn typical<'a>(
        transport: &Transport,
        even: &Even,
        surfels: impl Iterator<Item = &'a Surfel>,
    ) -> Self {
        let (mut logs, mut count, mut sunlit, mut facing) =
            (Rgb::ZERO, 0.0f32, 0.0, f32::MIN_POSITIVE);
        let mut direct = 0.0;
        for surfel in surfels {
            let light = even.on(surfel) + DARKEST;
            logs += light.map(f32::ln);
            direct += luminance(surfel.direct.lamps) / luminance(light);
            count += 1.0;
            sunlit += luminance(surfel.direct.sun);
            facing += transport.sky.sun.map_or(0.0, |sun| {
                luminance(sun.color) * sun.toward.dot(surfel.shape.anchor.normal).max(0.0)
            });
        }
        let light = if count > 0.0 {
            (logs / count).exp() - DARKEST
        } else {
            transport.sky.on_level_ground() + even.ambient
        };
        let sun = if count > 0.0 { (3.0 * sunlit / facing - 1.0).clamp(0.0, 1.0) } else { 1.0 };
        Self {
            sides: SIDES.map(|side| (light * shade_by_facing(side)).max(Rgb::ZERO).into()),
            sun,
            direct: direct / count.max(1.0),
        }
    }

    pub fn mean(&self) -> Rgb {
        self.sides.into_iter().map(Rgb::from).sum::<Rgb>() / 6.0
    }

    pub(super) fn texel(&self) -> Texel {
        encode(self.mean(), self.sun)
    }

    pub(super) fn direct_texel(&self) -> Texel {
        encode(self.mean() * self.direct, 0.0)
    }

    /// A point in these bounds that is not inside something, such as the post that they spin on.
    pub(super) fn place_in(centre: Vec3A, half: Vec3A, transport: &Transport) -> Vec3A {
        let is_free = |&point: &Vec3A| {
            SIDES
                .iter()
                .filter(|&&way| transport.tracer.is_clear(point, point + way * half.length()))
                .count()
                >= 3
        };
        std::iter::once(Vec3A::ZERO)
            .chain(SIDES)
            .map(|way| centre + way * half)
            .find(is_free)
            .unwrap_or(centre)
    }

    /// For a door in these bounds, which has a room on each side.
    pub(super) fn on_both_sides(centre: Vec3A, half: Vec3A, at: impl Fn(Vec3A) -> Self) -> Self {
        const CLEARANCE: f32 = 1.5;
        let axis = half.min_position();
        let [front, back] = [0, 1].map(|side| {
            at(centre
                + SIDES[2 * axis + side] * (CLEARANCE * half[axis] + 0.02 * half.max_element()))
        });
        let side = |side: usize| match side / 2 == axis {
            true => [front, back][side % 2].sides[side],
            false => Rgb::from(front.sides[side]).min(back.sides[side].into()).into(),
        };
        Self {
            sides: std::array::from_fn(side),
            sun: front.sun.max(back.sun),
            direct: front.direct.min(back.direct),
        }
    }

    /// In the open air. `usual` stands in for the gathered light of surfaces that have no surfel.
    pub(super) fn at(
        point: Vec3A,
        transport: &Transport,
        surfels: &Surfels,
        even: &Even,
        usual: Rgb,
    ) -> Self {
        let (tracer, mut sides) = (&transport.tracer, [Rgb::ZERO; 6]);
        // Returns the luminance that it has added to all sides together.
        let mut add = |way: Vec3A, light: Rgb| {
            (0..6).for_each(|side| sides[side] += light * SIDES[side].dot(way).max(0.0));
            luminance(light) * way.abs().element_sum()
        };
        let mut direct = 0.0;
        for (index, way) in
            spread_directions(PROBE_RAYS).map(|way| Vec3A::from(narrow(way))).enumerate()
        {
            let light = seen_along(
                point,
                way,
                index as u32,
                transport,
                surfels,
                |light| light.unwrap_or(usual),
                false,
            );
            add(way, light * (4.0 / PROBE_RAYS as f32));
        }
        for beam in transport
            .lamps
            .iter()
            .map(|lamp| lamp.beam(point))
            .filter(|beam| beam.light != Rgb::ZERO)
        {
            let boost = 1.0
                + (LAMP_BOOST - 1.0) * (beam.toward.abs().element_sum() - 1.0)
                    / (3f32.sqrt() - 1.0);
            direct += add(
                beam.toward,
                beam.light * boost * tracer.transmittance(point, beam.toward, beam.distance),
            );
        }
        let sun = transport
            .sky
            .sun
            .map_or(0.0, |sun| luminance(tracer.transmittance(point, sun.toward, f32::INFINITY)));
        let sides = std::array::from_fn(|side| even.add_to(sides[side], 1.0, SIDES[side]));
        let direct = direct / (luminance(sides.iter().sum()) + DARKEST);
        Self { sides: sides.map(Into::into), sun, direct }
    }
}

/// The light that comes back along a ray. `indirect` is given what has been gathered where it
/// lands, if there is a surfel. With `is_shown`, the sky is as the eye sees it.
pub fn seen_along(
    from: Vec3A,
    way: Vec3A,
    index: u32,
    transport: &Transport,
    surfels: &Surfels,
    indirect: impl Fn(Option<Rgb>) -> Rgb,
    is_shown: bool,
) -> Rgb {
    let segment = transport.segment(from, way, transport.sky.radiance(way, is_shown), |_| 1.0);
    let Some(hit) = segment.hit else { return segment.emitted };
    let surfel = surfels.find(&transport.tracer, &hit.spot).map(|id| surfels.get(id));
    let direct = surfel.map_or_else(
        || transport.sample_direct(&hit.spot, spread_on_line(index, 0)),
        |surfel| surfel.direct.sun + surfel.direct.lamps,
    );
    segment.emitted
        + segment.albedo
            * (direct + indirect(surfel.map(|surfel| Rgb::from_vec4(surfel.irradiance))))
}

pub fn as_metered(light: Rgb, surface: &Surface) -> f32 {
    let albedo = luminance(unpack_albedo(surface.albedo)).max(DARKEST_PAINT);
    luminance(light) * (albedo / USUAL_ALBEDO).sqrt() + surface.glow / USUAL_ALBEDO
}

/// The light that a view is judged by: not its darkest corners, and not its windows.
pub fn meter(mut lights: Vec<f32>) -> Option<f32> {
    lights.sort_by(f32::total_cmp);
    let [first, last] = METERED.map(|rank| (rank * lights.len() as f32) as usize);
    let middle = lights.get(first..=last)?;
    Some(
        (middle.iter().map(|light| (light + DARKEST).ln()).sum::<f32>() / middle.len() as f32)
            .exp(),
    )
}
