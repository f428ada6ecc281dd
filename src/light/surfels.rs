//! Surfels, the records of the irradiance cache, in a hashed grid. One exists only where a ray has
//! hit, so buried faces and unseen backs cost nothing.
//!
//! `Surfels` lends none mutably, so every change of state is one of its methods. A surfel is made
//! blank by `grant`, gains rays by `add_rays`, and gains light by `bounce`. One that a lightmap
//! needs is marked by `want`, joined to its neighbours by `link`, and given smooth light by `show`.

use super::color::{Rgb, luminance};
use super::space::{Cell, Grid, Octree, SurfacePoint, facing};
use super::surfel_shape::SurfelShape;
use super::tracer::Tracer;
use super::transport::{Direct, Transport};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_IN_A_CELL: usize = 6;
pub const MOST_SURFELS: usize = 120_000;
/// Surfels at this bounce depth make no more, which keeps light from exploring a whole town.
pub const DEEPEST_BOUNCE: u8 = 2;
/// The light of an earlier surfel counts as at most this many rays.
const GUESS_RAYS: u32 = 192;
/// A smaller change in a surfel's light, as a share of it, is less than one level of a picture.
const VISIBLE_CHANGE: f32 = 0.01;

type Key = (Cell, u8);

/// The number of the last pose for which something was true. Poses count from 1.
pub type Stamp = u32;

pub struct Surfel {
    pub shape: SurfelShape,
    pub direct: Direct,
    pub tally: Tally,
    /// Indirect irradiance, with openness (ambient occlusion, where 1 is open) as its fourth part.
    pub irradiance: Vec4,
    /// The standard deviation of one ray's luminance.
    pub deviation: f32,
    /// The irradiance of a surfel that lay here before, and the number of rays that it counts as.
    guess: (Vec4, u32),
    /// The number of bounces between the surfel and the nearest one that a lightmap needs.
    pub bounce_depth: u8,
    /// The number of rays that have hit it.
    pub demand: u32,
    /// When a tile last needed it, when that tile was in view, and when an eye ray hit the surfel.
    pub wanted: Stamp,
    pub viewed: Stamp,
    pub seen: Stamp,
    /// The neighbours that it can see, once they have been looked for.
    links: Option<Vec<u32>>,
    /// The irradiance after denoising.
    pub shown: LinearFit,
    /// The shown irradiance when it last changed visibly, and the number of the update that showed it.
    pub noted: (Vec4, u32),
}

/// What the gather rays of a surfel have found.
#[derive(Default)]
pub struct Tally {
    pub rays: u32,
    /// The sum of the light that no bounce can change, and of openness.
    pub fixed: Vec4,
    pub fixed_squares: f32,
    pub bounces: Vec<Bounce>,
}

/// The hit of a gather ray, kept so that light can pass along the ray again without tracing it.
#[derive(Clone, Copy)]
pub struct Bounce {
    pub surfel: u32,
    pub albedo: [u8; 3],
    /// Whether the ray found no surfel, and so reflects the indirect light of the one that cast it.
    pub is_own: bool,
}

/// Irradiance as a value and a gradient.
#[derive(Clone, Copy, Default)]
pub struct LinearFit {
    pub value: Vec4,
    pub gradient: [Vec4; 3],
}

impl LinearFit {
    #[inline]
    pub fn at(&self, offset: Vec3A) -> Vec4 {
        let [x, y, z] = self.gradient;
        self.value + x * offset.x + y * offset.y + z * offset.z
    }
}

/// A hit that needs a surfel, with the bounce depth that the surfel will have.
pub struct Request {
    pub spot: SurfacePoint,
    pub bounce_depth: u8,
}

impl Surfel {
    pub fn links(&self) -> &[u32] {
        self.links.as_deref().unwrap_or_default()
    }

    /// All the irradiance on it.
    pub fn total(&self) -> Rgb {
        Rgb::from_vec4(self.irradiance) + self.direct.sun + self.direct.lamps
    }

    pub fn is_linked(&self) -> bool {
        self.links.is_some()
    }

    /// The number of rays that its irradiance is worth, counting its guess.
    pub fn confidence(&self) -> u32 {
        self.tally.rays.max(self.guess.1)
    }
}

#[derive(Default)]
pub struct Surfels {
    all: Vec<Surfel>,
    by_cell: FxHashMap<Key, SmallVec<[u32; MOST_IN_A_CELL]>>,
    pub grid: Grid,
    /// For a bake, the cells that take the place of the grid's, and its own limit on the number of surfels.
    octree: Option<(Octree, usize)>,
    /// The surfels from before the last restart, which give new ones their first guess.
    earlier: Option<Box<Surfels>>,
}

impl Surfels {
    pub fn in_octree(octree: Octree, most: usize) -> Self {
        Self { octree: Some((octree, most)), ..Self::default() }
    }

    /// An empty set that takes its first guesses from this one.
    pub fn restarted(mut self) -> Self {
        let earlier = self.earlier.take();
        if !self.all.iter().any(Surfel::is_linked) {
            return Self { earlier, ..Self::default() };
        }
        for surfel in &mut self.all {
            (surfel.tally.bounces, surfel.shape.origins) = (Vec::new(), Vec::new());
        }
        Self { earlier: Some(Box::new(self)), ..Self::default() }
    }

    pub fn all(&self) -> &[Surfel] {
        &self.all
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Surfel {
        &self.all[id as usize]
    }

    /// The number of hits that are kept.
    pub fn bounces(&self) -> usize {
        self.all.iter().map(|surfel| surfel.tally.bounces.len()).sum()
    }

    /// A surfel's neighbours, and then the surfel itself.
    pub fn around(&self, id: u32) -> impl Iterator<Item = &Surfel> {
        self.get(id).links().iter().copied().chain([id]).map(|id| self.get(id))
    }

    #[inline]
    fn cell(&self, point: Vec3A) -> Cell {
        self.octree.as_ref().map_or_else(|| self.grid.cell(point), |(octree, _)| octree.cell(point))
    }

    #[inline]
    fn key(&self, spot: &SurfacePoint) -> Key {
        (self.cell(spot.point), facing(spot.normal))
    }

    #[inline]
    fn find_in(&self, key: Key, tracer: &Tracer, at: &SurfacePoint, is_shown: bool) -> Option<u32> {
        let holds = |&id: &u32| self.get(id).shape.holds(tracer, at, is_shown);
        self.by_cell.get(&key)?.iter().copied().find(holds)
    }

    /// The surfel whose light a point reflects.
    #[inline]
    pub fn find(&self, tracer: &Tracer, spot: &SurfacePoint) -> Option<u32> {
        self.find_in(self.key(spot), tracer, spot, false)
    }

    /// The surfel whose light a point is drawn in.
    #[inline]
    pub fn find_to_show(&self, tracer: &Tracer, spot: &SurfacePoint) -> Option<u32> {
        self.find_in(self.key(spot), tracer, spot, true)
    }

    /// Whether a surfel's cell still has the size that the grid wants there.
    pub fn is_current(&self, id: u32) -> bool {
        let cell = self.get(id).shape.cell;
        self.cell(cell.centre()) == cell
    }

    /// The surfel for each request, which is made if there is none yet and there is room.
    pub fn grant(&mut self, transport: &Transport, requests: &[Request]) -> Vec<Option<u32>> {
        let mut waiting: Vec<(Key, usize)> =
            requests.iter().map(|request| self.key(&request.spot)).zip(0..).collect();
        waiting.par_sort_unstable_by_key(|&((cell, facing), index)| {
            (cell.level, cell.index.to_array(), facing, index)
        });
        let most = self.octree.as_ref().map_or(MOST_SURFELS, |&(_, most)| most);
        let groups: Vec<_> =
            waiting.chunk_by(|a, b| a.0 == b.0).take(most.saturating_sub(self.all.len())).collect();
        let made: Vec<_> =
            groups.par_iter().map(|group| self.make_for(transport, group, requests)).collect();
        let mut granted = vec![None; requests.len()];
        for (group, (surfels, homes)) in groups.iter().zip(made) {
            let first = self.all.len() as u32;
            self.all.extend(surfels);
            let in_cell = self.by_cell.entry(group[0].0).or_default();
            in_cell.extend(first..self.all.len() as u32);
            in_cell.sort_by_key(|&id| self.all[id as usize].shape.is_in_crevice);
            for (&(_, request), home) in group.iter().zip(homes) {
                // Where a cell is full, a point that is shown makes do with any surfel in the cell.
                let is_seen = requests[request].bounce_depth == 0;
                granted[request] =
                    home.map(|home| first + home).or(in_cell.first().copied().filter(|_| is_seen));
            }
        }
        granted
    }

    /// The surfel that each point is drawn in, which is made if there is none yet and there is room.
    pub fn grant_to_show(
        &mut self,
        transport: &Transport,
        spots: &[SurfacePoint],
    ) -> Vec<Option<u32>> {
        let find = |spot| self.find_to_show(&transport.tracer, spot);
        let found: Vec<_> = spots.par_iter().with_min_len(256).map(find).collect();
        let missing = spots.iter().zip(&found).filter(|(_, surfel)| surfel.is_none());
        let requests = Vec::from_iter(missing.map(|(&spot, _)| Request { spot, bounce_depth: 0 }));
        let mut granted = self.grant(transport, &requests).into_iter();
        found.into_iter().map(|surfel| surfel.or_else(|| granted.next().flatten())).collect()
    }

    /// The new surfels of one cell, and which of them each request belongs to.
    fn make_for(
        &self,
        transport: &Transport,
        group: &[(Key, usize)],
        requests: &[Request],
    ) -> (Vec<Surfel>, Vec<Option<u32>>) {
        let (key, tracer, mut made) = (group[0].0, &transport.tracer, Vec::<Surfel>::new());
        let taken = self.by_cell.get(&key).map_or(0, SmallVec::len);
        let home_of = |&(_, request): &(Key, usize)| {
            let Request { spot, bounce_depth } = requests[request];
            let is_shown = bounce_depth == 0;
            let found = made.iter().position(|surfel| surfel.shape.holds(tracer, &spot, is_shown));
            // The last two places in a cell are kept for surfels that are shown.
            if found.is_some() || taken + made.len() + 2 * usize::from(!is_shown) >= MOST_IN_A_CELL
            {
                return found.map(|home| home as u32);
            }
            let shape = SurfelShape::new(tracer, key.0, spot)?;
            let guess = self.guess(tracer, &shape.anchor, key).unwrap_or_default();
            made.push(Surfel {
                direct: transport.direct_over(&shape.origins, shape.size),
                shape,
                tally: Tally::default(),
                irradiance: guess.0,
                deviation: 0.0,
                guess,
                bounce_depth,
                demand: 0,
                wanted: 0,
                viewed: 0,
                seen: 0,
                links: None,
                shown: LinearFit::default(),
                noted: (Vec4::ZERO, 0),
            });
            Some(made.len() as u32 - 1)
        };
        let homes = group.iter().map(home_of).collect();
        (made, homes)
    }

    fn guess(&self, tracer: &Tracer, spot: &SurfacePoint, key: Key) -> Option<(Vec4, u32)> {
        let levels = [key.0.level, key.0.level.saturating_sub(1), (key.0.level + 1).min(31)];
        [Some(self), self.earlier.as_deref()].into_iter().flatten().find_map(|surfels| {
            let surfel = surfels.get(levels.into_iter().find_map(|level| {
                surfels.find_in((Cell::holding(spot.point, level), key.1), tracer, spot, false)
            })?);
            let light = match surfel.is_linked() {
                true => surfel.shown.at(spot.point - surfel.shape.anchor.point).max(Vec4::ZERO),
                false => surfel.irradiance,
            };
            Some((light, surfel.confidence().min(GUESS_RAYS)))
        })
    }

    /// Notes that a lightmap needs a surfel now, and when it was last viewed and seen.
    pub fn want(&mut self, id: u32, now: Stamp, viewed: Stamp, seen: Stamp) {
        let surfel = &mut self.all[id as usize];
        (surfel.wanted, surfel.bounce_depth) = (now, 0);
        (surfel.viewed, surfel.seen) = (surfel.viewed.max(viewed), surfel.seen.max(seen));
    }

    /// Adds newly cast rays to a surfel, and raises the demand on the surfels that they hit.
    pub fn add_rays(&mut self, id: u32, more: Tally) {
        let depth = self.get(id).bounce_depth;
        for bounce in more.bounces.iter().filter(|bounce| !bounce.is_own && depth < DEEPEST_BOUNCE)
        {
            let hit = &mut self.all[bounce.surfel as usize];
            (hit.demand, hit.bounce_depth) = (hit.demand + 1, hit.bounce_depth.min(depth + 1));
        }
        let tally = &mut self.all[id as usize].tally;
        tally.rays += more.rays;
        tally.fixed += more.fixed;
        tally.fixed_squares += more.fixed_squares;
        tally.bounces.reserve_exact(more.bounces.len());
        tally.bounces.extend(more.bounces);
    }

    /// Passes light once along every kept ray, which is one Jacobi iteration of radiosity.
    /// Returns the mean relative change in the surfels that are shown.
    pub fn bounce(&mut self) -> f32 {
        let light_on = |Surfel { irradiance, direct, .. }: &Surfel| {
            let indirect = Rgb::from_vec4(*irradiance);
            [indirect + direct.sun + direct.lamps, indirect].map(|light| light * (1.0 / 255.0))
        };
        let lights: Vec<[Rgb; 2]> = self.all.iter().map(light_on).collect();
        let update = |surfel: &mut Surfel| {
            let (tally, before) = (&surfel.tally, luminance(Rgb::from_vec4(surfel.irradiance)));
            let (mut sum, mut squares) = (Rgb::ZERO, Rgb::ZERO);
            for &Bounce { surfel, albedo: [r, g, b], is_own } in &tally.bounces {
                // Four bytes become four floats in one instruction.
                let albedo = Vec4::from([r, g, b, is_own.into()].map(f32::from));
                let light = lights[surfel as usize][usize::from(is_own)] * Rgb::from_vec4(albedo);
                sum += light;
                squares += light * light;
            }
            let (total, count) = (tally.fixed + sum.extend(0.0), tally.rays.max(1) as f32);
            let mean = luminance(Rgb::from_vec4(total)) / count;
            let mean_square = (tally.fixed_squares + luminance(squares)) / count;
            surfel.deviation = (mean_square - mean * mean).max(0.0).sqrt();
            let trust = surfel.guess.1.saturating_sub(tally.rays) as f32;
            surfel.irradiance = (total + surfel.guess.0 * trust) / (count + trust);
            let after = luminance(Rgb::from_vec4(surfel.irradiance));
            let change = (after - before).abs() / after.max(before).max(f32::MIN_POSITIVE);
            (surfel.bounce_depth == 0).then_some(change)
        };
        let changes: Vec<f32> =
            self.all.par_iter_mut().with_min_len(64).filter_map(update).collect();
        changes.iter().sum::<f32>() / changes.len().max(1) as f32
    }

    /// Unlinks the surfels that are no longer current. Returns those that are linked or should be.
    pub fn unlink_stale(&mut self, now: Stamp) -> Vec<u32> {
        let is_kept = |(surfel, id): (&Surfel, u32)| {
            (surfel.is_linked() || surfel.wanted == now) && self.is_current(id)
        };
        let kept: Vec<bool> = self.all.iter().zip(0..).map(is_kept).collect();
        for (surfel, &is_kept) in self.all.iter_mut().zip(&kept) {
            surfel.links.take_if(|_| !is_kept);
            surfel.links.iter_mut().for_each(|links| links.retain(|&other| kept[other as usize]));
        }
        (0..kept.len() as u32).filter(|&id| kept[id as usize]).collect()
    }

    /// Joins a surfel to its neighbours, both ways.
    pub fn link(&mut self, id: u32, neighbours: Vec<u32>) {
        for &other in &neighbours {
            self.all[other as usize].links.get_or_insert_default().push(id);
        }
        self.all[id as usize].links.get_or_insert_default().extend(neighbours);
        self.show(id, LinearFit { value: self.get(id).irradiance, ..LinearFit::default() });
    }

    pub fn show(&mut self, id: u32, fit: LinearFit) {
        self.all[id as usize].shown = fit;
    }

    /// Notes which of the wanted surfels have changed visibly, in time for the update of this number.
    pub fn note_changes(&mut self, now: Stamp, update: u32) {
        for surfel in self.all.iter_mut().filter(|surfel| surfel.wanted == now) {
            let (light, before) = (surfel.shown.value, surfel.noted.0);
            if (light - before).abs().cmpgt(light * VISIBLE_CHANGE).any() {
                surfel.noted = (light, update);
            }
        }
    }
}
