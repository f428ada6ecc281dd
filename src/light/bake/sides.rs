//! Decides what light each chart needs: texels on the sides that can be seen, one light all over, or none.

use super::solution::{Solution, Spread};
use crate::light::charts::{self, Chart};
use crate::light::color::{Rgb, luminance};
use crate::light::compose::SurfaceLight;
use crate::light::ground::GROUND;
use crate::light::paint::in_triangle;
use crate::light::ray_scene::Receiver;
use crate::light::space::{SurfacePoint, spread_in_square};
use crate::light::texels::Triangle;
use crate::scene::Kind;
use crate::world::Alpha;
use glam::Vec4;
use rayon::prelude::*;

/// A side that no ray from an eye has met is tried at this many points, and gathers this many rays from them.
const TRIAL_POINTS: usize = 3;
const GATHER_RAYS: u32 = 18;

pub enum Need {
    /// Texels on the front, and on the back.
    Texels([bool; 2]),
    /// It was not seen, but lies in the open. It has this light and this value of the spread.
    OneLight(Box<(SurfaceLight, Vec4)>),
    /// It is buried, or sealed in.
    Nothing,
}

/// The triangles that are shown, sorted by the light that they need.
#[derive(Default)]
pub struct Sorted {
    pub charts: Vec<(Chart, Need)>,
    /// The instance and the index of each that takes no lightmap, since it is glass, is unlit or moves.
    pub uncharted: Vec<(u32, u32)>,
}

pub fn sort(solution: &Solution, spread: Option<&Spread>) -> Sorted {
    let geometry = &solution.transport.tracer.geometry;
    let (scene, branches) = (&geometry.scene, geometry.scene.branches(Kind::Triangles));
    let clusters = branches.roots().flat_map(|root| branches.clusters(root));
    let receivers = Vec::from_iter(clusters.map(Receiver::Cluster).chain([Receiver::Ground]));
    let face = |(instance, triangle)| {
        (instance != GROUND).then(|| scene.face(instance, Kind::Triangles, triangle))
    };
    let takes_texels = |&id: &(u32, u32)| {
        face(id).map(|face| scene.world.look(face)).is_none_or(|look| {
            look.alpha != Alpha::Blend && !look.unlit && !look.is_backdrop && !scene.moves(id.0)
        })
    };
    let of_receiver = |receiver| {
        let all = geometry.triangles(receiver, |_| true).into_iter();
        let shown = all.filter(|&id| face(id).is_none_or(|face| scene.is_shown(face)));
        let (charted, uncharted): (Vec<_>, _) = shown.partition(takes_texels);
        let with_need = |chart: Chart| {
            let is_two_sided = |&id| face(id).is_some_and(|it| scene.world.look(it).two_sided);
            let sides = 1 + usize::from(chart.triangles.iter().any(is_two_sided));
            let need = need(solution, spread, &chart, &[true, false][..sides]);
            (chart, need)
        };
        Sorted { charts: charts::unpaged(geometry, charted).map(with_need).collect(), uncharted }
    };
    let joined = |mut all: Sorted, more: Sorted| {
        all.charts.extend(more.charts);
        all.uncharted.extend(more.uncharted);
        all
    };
    receivers.into_par_iter().map(of_receiver).reduce(Sorted::default, joined)
}

/// `sides` says of each side that is drawn whether it is the front.
fn need(solution: &Solution, spread: Option<&Spread>, chart: &Chart, sides: &[bool]) -> Need {
    let Solution { transport, surfels, sighted, .. } = solution;
    let is_seen = |is_front: bool| {
        let has_home = |spot| {
            surfels.find_to_show(&transport.tracer, &spot).is_some_and(|id| solution.is_open(id))
        };
        sides.contains(&is_front)
            && (chart.triangles.iter().any(|id| sighted.contains_key(&(id.0, id.1, is_front)))
                || trial_points(solution, chart, is_front).into_iter().any(has_home))
    };
    let seen = [true, false].map(is_seen);
    if seen != [false; 2] {
        return Need::Texels(seen);
    }
    let lights = sides.iter().filter_map(|&is_front| one_light(solution, spread, chart, is_front));
    let brightest = lights.max_by_key(|(light, _)| luminance(light.indirect).to_bits());
    brightest.map_or(Need::Nothing, |light| Need::OneLight(light.into()))
}

fn trial_points(
    solution: &Solution,
    chart: &Chart,
    is_front: bool,
) -> [SurfacePoint; TRIAL_POINTS] {
    std::array::from_fn(|point| {
        let id = chart.triangles[point * chart.triangles.len() / TRIAL_POINTS];
        let weights = 0.1 + 0.7 * in_triangle(spread_in_square(point as u32 + 1, 0));
        let triangle = Triangle::new(&solution.transport.tracer.geometry, id, is_front);
        triangle.sample(0, weights, false, 0.0).spot
    })
}

/// The light of a surfel that an eye has seen on one side of a chart.
pub fn sighted_light(
    Solution { transport, surfels, sighted, .. }: &Solution,
    spread: Option<&Spread>,
    chart: &Chart,
    is_front: bool,
) -> Option<(SurfaceLight, Vec4)> {
    let &id = chart.triangles.iter().find_map(|id| sighted.get(&(id.0, id.1, is_front)))?;
    let value = spread.map(|spread| spread.of(id)).unwrap_or_default();
    Some((SurfaceLight::of(surfels.get(id), &transport.sky), value))
}

/// The light on one side of a chart by a final gather, unless none of its rays finds a surfel or the sky.
pub fn one_light(
    solution @ Solution { transport, surfels, .. }: &Solution,
    spread: Option<&Spread>,
    chart: &Chart,
    is_front: bool,
) -> Option<(SurfaceLight, Vec4)> {
    let spots = &trial_points(solution, chart, is_front);
    let (mut sum, mut open, mut met) = (Rgb::ZERO, 0.0, None);
    for ray in 0..GATHER_RAYS {
        let segment = transport.gather_ray(&spots[ray as usize % spots.len()], (ray, 0), 0.0);
        let found = segment.hit.and_then(|hit| surfels.find(&transport.tracer, &hit.spot));
        let found = found.filter(|&id| solution.is_open(id));
        if found.is_some() || segment.hit.is_none() {
            let light = found.map_or(Rgb::ZERO, |id| surfels.get(id).total());
            (sum, open) = (sum + segment.emitted + segment.albedo * light, open + 1.0);
            met = met.or(found);
        }
    }
    (open > 0.0).then(|| {
        let irradiance = (sum / open).extend(open / GATHER_RAYS as f32);
        let direct = transport.direct_over(spots, transport.tracer.geometry.space.eye_height);
        let value = spread.map(|spread| met.map_or(spread.usual, |id| spread.of(id)));
        let light = SurfaceLight::new(irradiance, direct, spots[0].normal, &transport.sky);
        (light, value.unwrap_or_default())
    })
}
