//! Whitted ray tracing of what glossy surfaces mirror. Every ray is perfectly mirrored, and `blur` adds the roughness.

use super::block::{RIMMED, Viewer, direct_light};
use super::sight::{self, Sight, Sighting};
use crate::light::color::Rgb;
use crate::light::compose::{SurfaceLight, indirect_at};
use crate::light::probes::FinalGather;
use crate::light::ray_scene::Transmission;
use crate::light::space::SurfacePoint;
use crate::light::tracer::Tracer;
use glam::{Vec3, Vec3A, Vec4};

/// A ray is trusted fully up to the first roughness, and not at all from the second, where the environment map serves.
const ROUGHNESSES: [f32; 2] = [0.4, 0.6];
/// Within a reflection, a surface mirrors in its turn if it is this smooth and this metallic.
const MIRROR_ROUGHNESS: f32 = 0.25;
const MIRROR_METAL: f32 = 0.5;
const MOST_MIRRORS: usize = 5;
/// The standard deviation of GGX's mirrored rays in radians, over the square of the roughness.
const LOBE: f32 = 1.5;
/// The sky counts as this many times as far off as the mirror is.
const SKY_DISTANCE: f32 = 100.0;

/// A mirror's rays leave these places in its pixel, on a rotated grid. Any other surface has only the middle one.
const IN_PIXEL: [[f32; 2]; 5] = [[0.0, 0.0], [0.2, 0.4], [-0.4, 0.2], [-0.2, -0.4], [0.4, -0.2]];

/// What one pixel mirrors.
#[derive(Clone, Copy)]
pub struct Reflection {
    pub pixel: u32,
    pub radiance: Vec3,
    pub trust: f32,
    pub point: Vec3,
    pub normal: Vec3,
    /// The mirrored ray's unit direction and its length.
    pub way: Vec3,
    pub length: f32,
    /// How far rays would stray from it, in radians.
    pub lobe: f32,
}

fn trust(roughness: f32) -> f32 {
    ((ROUGHNESSES[1] - roughness) / (ROUGHNESSES[1] - ROUGHNESSES[0])).clamp(0.0, 1.0)
}

/// The roughness and the metal at a sighting.
fn finish(tracer: &Tracer, sighting: &Sighting) -> [f32; 2] {
    match sighting.surface.is_glossy {
        true => tracer.paint(&sighting.surface).finish(sighting.weights),
        false => [1.0, 0.0],
    }
}

fn is_mirror([roughness, metal]: [f32; 2]) -> bool {
    roughness <= MIRROR_ROUGHNESS && metal >= MIRROR_METAL
}

fn turned(Sighting { sight, sample, depth, .. }: &Sighting) -> Sight {
    let (normal, flat) = (sample.smooth_normal, sample.spot.normal);
    let way = sight.way.reflect(normal);
    // A smooth normal can turn a ray into its own triangle.
    let way = if way.dot(flat) < 0.0 { way.reflect(flat) } else { way };
    let turns = sight.turns.map(|turn| turn.reflect(normal));
    Sight { from: sample.spot.point, way, before: *depth, turns, ..*sight }
}

/// A reflection for each sighting of a block that is smooth enough. Its pixel is its number in the block.
pub fn reflect(gather: &FinalGather, viewer: &Viewer, sightings: &[Sighting]) -> Vec<Reflection> {
    let tracer = &gather.transport.tracer;
    let finishes = sightings.iter().map(|it| (it, finish(tracer, it)));
    let shiny: Vec<_> = finishes.filter(|(_, [roughness, _])| trust(*roughness) > 0.0).collect();
    if shiny.is_empty() {
        return Vec::new();
    }
    let start = Path { radiance: Rgb::ZERO, throughput: Rgb::ZERO, roughness: 0.0, length: None };
    let mut paths = vec![start; RIMMED.element_product() as usize];
    let rays = |finish: [f32; 2]| if is_mirror(finish) { IN_PIXEL.len() } else { 1 };
    for (number, [x, y]) in IN_PIXEL.into_iter().enumerate() {
        let begin = |&(sighting, finish): &(&Sighting, [f32; 2])| {
            let (mut sight, [across, up]) = (turned(sighting), sighting.sample.steps);
            sight.from += across * x + up * y;
            sight.way += sight.turns[0] * x + sight.turns[1] * y;
            let path = &mut paths[sight.index as usize];
            (path.throughput, path.roughness) = (Rgb::splat(1.0 / rays(finish) as f32), finish[0]);
            sight
        };
        let mut sights = shiny.iter().filter(|it| number < rays(it.1)).map(begin).collect();
        for left in (0..MOST_MIRRORS).rev() {
            sights = extend(gather, viewer, sights, &mut paths, left > 0);
        }
    }
    let reflection = |(sighting, [roughness, _]): (&Sighting, [f32; 2])| {
        let (sample, path) = (&sighting.sample, paths[sighting.sample.index as usize]);
        Reflection {
            pixel: sample.index,
            radiance: path.radiance.into(),
            trust: trust(roughness),
            point: sample.spot.point.into(),
            normal: sample.smooth_normal.into(),
            way: turned(sighting).way.normalize().into(),
            length: path.length.unwrap_or(SKY_DISTANCE * sighting.depth),
            lobe: LOBE * roughness * roughness,
        }
    };
    shiny.into_iter().map(reflection).collect()
}

#[derive(Clone, Copy)]
struct Path {
    radiance: Rgb,
    throughput: Rgb,
    roughness: f32,
    /// The length of its first ray that met something.
    length: Option<f32>,
}

/// Adds what the sights meet to their paths, and returns the sights that go on from a mirror.
fn extend(
    gather: &FinalGather,
    viewer: &Viewer,
    sights: Vec<Sight>,
    paths: &mut [Path],
    goes_on: bool,
) -> Vec<Sight> {
    let (tracer, sky) = (&gather.transport.tracer, &gather.transport.sky);
    let [solid, glass] = sight::follow(tracer, sights.iter().copied(), viewer.is_gone);
    for pane in glass {
        paths[pane.sample.index as usize].throughput *= tracer.passes(&pane.surface, pane.weights);
    }
    let mut met = solid.iter().map(|it| it.sample.index).peekable();
    for sight in sights.iter().filter(|sight| met.next_if_eq(&sight.index).is_none()) {
        let path = &mut paths[sight.index as usize];
        // A sheen is more light than picture, and the eye discounts the blue in light.
        let [shown, lighting] = [true, false].map(|it| sky.radiance(sight.way.normalize(), it));
        path.radiance +=
            path.throughput * shown.lerp(lighting, (path.roughness / MIRROR_ROUGHNESS).min(1.0));
    }
    let (mut onward, mut cached) = (Vec::new(), gather.usual.extend(1.0));
    for (sighting, (sun, direct)) in solid.iter().zip(direct_light(gather, viewer, &solid)) {
        let Sighting { sample, surface, weights, sight, .. } = sighting;
        let (path, normal) = (&mut paths[sample.index as usize], sample.smooth_normal);
        path.length.get_or_insert(sample.spot.point.distance(sight.from));
        let mut color = tracer.geometry.drawn_color(surface, *weights);
        let own @ [_, metal] = finish(tracer, sighting);
        let mirrored = (goes_on && is_mirror(own)).then_some(color * metal);
        color -= mirrored.unwrap_or_default();
        // Something too small to have a surfel takes the light of the pixel beside it.
        cached = cached_light(gather, &sample.spot, normal).unwrap_or(cached);
        let light = SurfaceLight {
            indirect: Rgb::from_vec4(cached),
            direct,
            normal,
            sun,
            openness: cached.w,
        };
        let glow = if surface.glows { tracer.paint(surface).glow(*weights) } else { Rgb::ZERO };
        path.radiance += path.throughput
            * (glow + color * ((viewer.shown)(&light) + sky.sunlight_on(normal) * sun));
        if let Some(mirrored) = mirrored {
            path.throughput *= mirrored;
            onward.push(turned(sighting));
        }
    }
    onward
}

fn cached_light(gather: &FinalGather, spot: &SurfacePoint, normal: Vec3A) -> Option<Vec4> {
    let home = gather.surfels.find_to_show(&gather.transport.tracer, spot)?;
    gather
        .surfels
        .get(home)
        .is_linked()
        .then(|| indirect_at(gather.surfels, home, spot.point, normal))
}

/// The points that these rays from the eye show only in reflections, each with whether a metal shows it at full strength.
pub fn mirrored_hits(tracer: &Tracer, from: Vec3A, ways: &[Vec3A]) -> Vec<(SurfacePoint, bool)> {
    let (mut found, is_gone) = (Vec::new(), &|_, _| false);
    let sight =
        |(&way, index)| Sight { index, cell: 0, from, way, before: 0.0, turns: [Vec3A::ZERO; 2] };
    let first = sight::follow(tracer, ways.iter().zip(0..).map(sight), is_gone);
    let shiny = first
        .iter()
        .flatten()
        .map(|it| (it, finish(tracer, it)))
        .filter(|(_, it)| trust(it[0]) > 0.0);
    let (strong, faint): (Vec<_>, Vec<_>) = shiny.partition(|(it, own)| {
        own[1] >= MIRROR_METAL && it.surface.transmission != Transmission::Glass
    });
    for (sightings, is_strong) in [(strong, true), (faint, false)] {
        let mut sights: Vec<Sight> = sightings.into_iter().map(|(it, _)| turned(it)).collect();
        for _ in 0..MOST_MIRRORS {
            let [solid, _] = sight::follow(tracer, sights.into_iter(), is_gone);
            found.extend(solid.iter().map(|it| (it.sample.spot, is_strong)));
            sights = solid.iter().filter(|it| is_mirror(finish(tracer, it))).map(turned).collect();
        }
    }
    found
}
