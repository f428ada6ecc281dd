//! Surfels: the surface in one cell that faces one way, and whose points can all see each other.
//!
//! One exists only where a ray has landed, so buried faces and unseen backs cost nothing. Light
//! cannot leak through a wall, because each side of it has surfels of its own.

use super::denoise::LinearFit;
use super::gather::Tally;
use super::space::{
    Cell, Grid, SurfacePoint, facing, main_axis, ray_offset_at, size_at, steps_in_plane,
};
use super::tracer::Tracer;
use super::transport::{Direct, Transport};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A surfel sends its rays from a grid of this many points a side.
const ORIGINS_A_SIDE: usize = 4;
const MOST_IN_A_CELL: usize = 6;
pub const MOST_SURFELS: usize = 120_000;
/// The cosine within which two normals belong to one plane.
const FLAT: f32 = 0.9995;
/// In cells: how far a curved surface may fall away, and a flat one stray, from a surfel's plane.
const DEEPEST_CURVE: f32 = 0.4;
const FLATNESS: f32 = 0.02;
/// In cells: a step that is lower than this does not part two surfaces.
const SAME_SURFACE: f32 = 0.07;
/// In cells. A spot with something this close above it is in a crevice.
const CREVICE: f32 = 0.22;
/// The most rays that an earlier answer counts as.
const GUESS_RAYS: u32 = 192;

type Key = (Cell, u8);

/// The last pose for which something was true of a surfel or a tile. Poses count from 1.
pub type Stamp = u32;

pub struct Surfel {
    pub cell: Cell,
    pub size: f32,
    /// The origin nearest to its middle.
    pub anchor: SurfacePoint,
    /// Where the ray that made it landed.
    seed: SurfacePoint,
    pub origins: Vec<SurfacePoint>,
    /// Whether it is flat, with nothing standing on it.
    is_clean: bool,
    /// The light in a crevice is nothing like that beside it, so the two never share a surfel.
    pub is_in_crevice: bool,
    borders_crevice: bool,
    pub direct: Direct,
    pub tally: Tally,
    /// The light that arrives, with how open the place is.
    pub irradiance: Vec4,
    /// The standard deviation of one ray's luminance.
    pub deviation: f32,
    /// From a surfel that lay here before, with the rays that it counts as.
    pub guess: Option<(Vec4, u32)>,
    /// How many bounces it is from being seen.
    pub bounce_depth: u8,
    /// The rays that have landed on it.
    pub demand: u32,
    /// That a tile needed it, that the tile was in view, and that a ray from the eye met the surfel itself.
    pub wanted: Stamp,
    pub viewed: Stamp,
    pub seen: Stamp,
    /// The neighbours that it sees, once they have been looked for.
    pub links: Option<Vec<u32>>,
    pub shown: LinearFit,
}

/// A hit that found no surfel.
pub struct Request {
    pub spot: SurfacePoint,
    /// Of the surfel to be made.
    pub bounce_depth: u8,
}

impl Surfel {
    /// How much of its cell it fills.
    pub fn share(&self) -> f32 {
        self.origins.len() as f32 / (ORIGINS_A_SIDE * ORIGINS_A_SIDE) as f32
    }

    fn new(
        transport: &Transport,
        cell: Cell,
        &Request { spot: seed, bounce_depth }: &Request,
    ) -> Option<Self> {
        let (tracer, size, axis) = (&transport.tracer, size_at(cell.level), main_axis(seed.normal));
        let is_in_crevice = in_crevice(tracer, &seed, size);
        let ([across, along], offset) =
            (steps_in_plane(seed.normal, axis), cell.centre() - seed.point);
        let middle = seed.point + across * offset[(axis + 1) % 3] + along * offset[(axis + 2) % 3];
        let in_plane = |u: f32, v: f32| middle + (across * u + along * v) * size;
        let (mut origins, mut is_clean, mut borders_crevice) =
            (Vec::new(), !is_in_crevice, is_in_crevice);
        for index in 0..ORIGINS_A_SIDE * ORIGINS_A_SIDE {
            let [u, v] = [index % ORIGINS_A_SIDE, index / ORIGINS_A_SIDE]
                .map(|at| (at as f32 + 0.5) / ORIGINS_A_SIDE as f32 - 0.5);
            let point = in_plane(u, v);
            if Cell::holding(point, cell.level) != cell {
                continue;
            } else if !tracer.is_clear(seed.point, point) {
                is_clean = false;
            } else if let Some(spot) = beneath(tracer, point, &seed, size) {
                let is_alike = in_crevice(tracer, &spot, size) == is_in_crevice;
                is_clean &= is_alike && spot.normal.dot(seed.normal) > FLAT;
                borders_crevice |= !is_alike;
                origins.extend(is_alike.then_some(spot));
            }
        }
        let corners =
            [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(u, v)| in_plane(u, v));
        is_clean = is_clean
            && tracer.is_clear(seed.point, corners[0])
            && (0..4).all(|side| tracer.is_clear(corners[side], corners[(side + 1) % 4]));
        origins.extend(origins.is_empty().then_some(seed));
        origins.shrink_to_fit();
        let centre =
            origins.iter().map(|origin| origin.point).sum::<Vec3A>() / origins.len() as f32;
        let nearest = origins.iter().min_by(|a, b| {
            a.point.distance_squared(centre).total_cmp(&b.point.distance_squared(centre))
        })?;
        let anchor = if is_clean { SurfacePoint { point: centre, ..*nearest } } else { *nearest };
        Some(Self {
            cell,
            size,
            anchor,
            seed,
            direct: transport.over(&origins, size),
            origins,
            is_clean,
            is_in_crevice,
            borders_crevice,
            tally: Tally::default(),
            irradiance: Vec4::ZERO,
            deviation: 0.0,
            guess: None,
            bounce_depth,
            demand: 0,
            wanted: 0,
            viewed: 0,
            seen: 0,
            links: None,
            shown: LinearFit::default(),
        })
    }

    /// For a spot in its cell that faces its way. One that is to be shown must be on the very same
    /// surface, but may be in a crevice beside it, since the edge of that would look like a blot.
    #[inline]
    fn holds(&self, tracer: &Tracer, spot: &SurfacePoint, is_shown: bool) -> bool {
        let step =
            (self.anchor.normal + spot.normal).dot(spot.point - self.anchor.point).abs() / 2.0;
        if self.is_clean && step < ray_offset_at(spot.point) / 2.0 {
            return true;
        }
        let takes_any = !self.borders_crevice || is_shown && !self.is_in_crevice;
        (!is_shown || step < SAME_SURFACE * self.size)
            && (tracer.joins(spot, &self.anchor) || tracer.joins(spot, &self.seed))
            && (takes_any || in_crevice(tracer, spot, self.size) == self.is_in_crevice)
    }
}

fn in_crevice(tracer: &Tracer, spot: &SurfacePoint, size: f32) -> bool {
    let is_closed = |way: Vec3A| !tracer.is_clear(spot.point, spot.point + way * CREVICE * size);
    // A bar that passes close by makes none.
    is_closed(spot.normal) && {
        let (first, second) = spot.normal.any_orthonormal_pair();
        let is_open = |side: &Vec3A| !is_closed(1.2 * spot.normal + 2.0 * *side);
        [first, second, -first, -second].iter().filter(|side| is_open(side)).nth(1).is_none()
    }
}

/// The seed's surface, under a point of its plane.
fn beneath(tracer: &Tracer, point: Vec3A, seed: &SurfacePoint, size: f32) -> Option<SurfacePoint> {
    let spot = tracer.first_surface(point, -seed.normal, DEEPEST_CURVE * size)?.spot;
    // A lower surface that is parallel is the next step down, and not a curve.
    let carries_on =
        spot.point.distance(point) < FLATNESS * size || spot.normal.dot(seed.normal) < FLAT;
    (carries_on && facing(spot.normal) == facing(seed.normal)).then_some(spot)
}

#[derive(Default)]
pub struct Surfels {
    pub all: Vec<Surfel>,
    by_cell: FxHashMap<Key, Vec<u32>>,
    pub grid: Grid,
    /// Those of the world as it was, or of the walk so far, which give new ones their first guess.
    earlier: Option<Box<Surfels>>,
}

impl Surfels {
    /// None, but with these to guess from.
    pub fn after(mut earlier: Surfels) -> Self {
        if earlier.all.iter().all(|surfel| surfel.links.is_none()) {
            return Self { earlier: earlier.earlier, ..Self::default() };
        }
        earlier.earlier = None;
        for surfel in &mut earlier.all {
            (surfel.tally.bounces, surfel.origins) = (Vec::new(), Vec::new());
        }
        Self { earlier: Some(Box::new(earlier)), ..Self::default() }
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Surfel {
        &self.all[id as usize]
    }

    #[inline]
    fn key(&self, spot: &SurfacePoint) -> Key {
        (self.grid.cell(spot.point), facing(spot.normal))
    }

    #[inline]
    fn find_in(
        &self,
        key: Key,
        tracer: &Tracer,
        spot: &SurfacePoint,
        is_shown: bool,
    ) -> Option<u32> {
        self.by_cell
            .get(&key)?
            .iter()
            .copied()
            .find(|&id| self.get(id).holds(tracer, spot, is_shown))
    }

    /// The one that passes light on from a spot.
    #[inline]
    pub fn find(&self, tracer: &Tracer, spot: &SurfacePoint) -> Option<u32> {
        self.find_in(self.key(spot), tracer, spot, false)
    }

    /// The one that a spot is shown by.
    #[inline]
    pub fn find_to_show(&self, tracer: &Tracer, spot: &SurfacePoint) -> Option<u32> {
        self.find_in(self.key(spot), tracer, spot, true)
    }

    /// Whether its cell is still one of the grid's.
    pub fn is_current(&self, surfel: &Surfel) -> bool {
        self.grid.cell(surfel.cell.centre()) == surfel.cell
    }

    /// The surfel of each request, made if need be and if there is room.
    pub fn grant(&mut self, transport: &Transport, requests: &[Request]) -> Vec<Option<u32>> {
        let mut waiting: Vec<(Key, usize)> =
            requests.iter().map(|request| self.key(&request.spot)).zip(0..).collect();
        waiting.par_sort_unstable_by_key(|&((cell, facing), index)| {
            (cell.level, cell.index.to_array(), facing, index)
        });
        let groups: Vec<_> = waiting
            .chunk_by(|a, b| a.0 == b.0)
            .take(MOST_SURFELS.saturating_sub(self.all.len()))
            .collect();
        let made: Vec<_> =
            groups.par_iter().map(|group| self.make_for(transport, group, requests)).collect();
        let mut granted = vec![None; requests.len()];
        for (group, (surfels, homes)) in groups.iter().zip(made) {
            let first = self.all.len() as u32;
            self.all.extend(surfels);
            let in_cell = self.by_cell.entry(group[0].0).or_default();
            in_cell.extend(first..self.all.len() as u32);
            in_cell.sort_by_key(|&id| self.all[id as usize].is_in_crevice);
            for (&(_, request), home) in group.iter().zip(homes) {
                // In a tangle, what the eye sees must make do with the light of something near it.
                let is_seen = requests[request].bounce_depth == 0;
                granted[request] =
                    home.map(|home| first + home).or(in_cell.first().copied().filter(|_| is_seen));
            }
        }
        granted
    }

    /// The new surfels of one cell, and which of them each request belongs to.
    fn make_for(
        &self,
        transport: &Transport,
        group: &[(Key, usize)],
        requests: &[Request],
    ) -> (Vec<Surfel>, Vec<Option<u32>>) {
        let (key, mut made) = (group[0].0, Vec::<Surfel>::new());
        let taken = self.by_cell.get(&key).map_or(0, Vec::len);
        let mut home_of = |request: &Request| {
            let found = made.iter().position(|surfel| {
                surfel.holds(&transport.tracer, &request.spot, request.bounce_depth == 0)
            });
            // The last places are kept for the eye.
            if found.is_some()
                || taken + made.len() + 2 * usize::from(request.bounce_depth > 0) >= MOST_IN_A_CELL
            {
                return found;
            }
            let surfel = Surfel::new(transport, key.0, request)?;
            let guess = self.guess(&transport.tracer, &surfel.anchor, key);
            made.push(Surfel { guess, irradiance: guess.unwrap_or_default().0, ..surfel });
            Some(made.len() - 1)
        };
        let homes = group
            .iter()
            .map(|&(_, request)| home_of(&requests[request]).map(|home| home as u32))
            .collect();
        (made, homes)
    }

    fn guess(
        &self,
        tracer: &Tracer,
        spot: &SurfacePoint,
        (cell, facing): Key,
    ) -> Option<(Vec4, u32)> {
        let levels = [cell.level, cell.level.saturating_sub(1), (cell.level + 1).min(31)];
        [Some(self), self.earlier.as_deref()].into_iter().flatten().find_map(|surfels| {
            let found = levels.into_iter().find_map(|level| {
                surfels.find_in((Cell::holding(spot.point, level), facing), tracer, spot, false)
            });
            let surfel = surfels.get(found?);
            let light = if surfel.links.is_some() {
                surfel.shown.at(spot.point - surfel.anchor.point).max(Vec4::ZERO)
            } else {
                surfel.irradiance
            };
            Some((light, surfel.tally.rays.max(surfel.guess.unwrap_or_default().1).min(GUESS_RAYS)))
        })
    }
}
