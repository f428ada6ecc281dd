//! The progressive irradiance cache: refines the light of one view, a step at a time, until it settles.
//!
//! A step casts camera rays, gives their hits surfels and lightmap tiles, casts gather rays and bounces
//! light. Another world, sun, eye height or set of hidden things needs a new cache.

use super::color::Rgb;
use super::denoise;
use super::environment_map::EnvironmentMap;
use super::eye_rays::{self, Gaze};
use super::gather;
use super::lamps::Lamp;
use super::pixels::{self, TracedPixels, Viewer};
use super::probes::FinalGather;
use super::ray_scene::Surface;
use super::setup::Setup;
use super::space::{Grid, Space};
use super::surfels::{MOST_SURFELS, Stamp, Surfels};
use super::tiles::{LightmapTiles, Occasion};
use super::tracer::RayHit;
use super::transport::Transport;
use super::update::{Beginning, Encode, Update, ViewSample};
use cgmath::MetricSpace;
use glam::Vec3A;
use rayon::prelude::*;

/// At the usual zoom, surfels and tiles are at least this many of their own sizes from the eye.
const SURFEL_FINENESS: f32 = 26.0;
const TILE_FINENESS: f32 = 16.0;
const GLANCED_TILE_FINENESS: f32 = 6.0;
const SURFEL_ZOOMS: [f32; 2] = [0.7, 2.0];
const TILE_ZOOMS: [f32; 2] = [0.7, 64.0];
/// At most this many hits are kept, at 8 bytes each.
const MOST_BOUNCES: usize = 14_000_000;
/// A new pose restarts the cache, from guesses, once this share of any limit is spent.
const CROWDED: f32 = 0.7;
const CROWDED_FOR_A_PANORAMA: f32 = 0.35;
/// The BVH is refocused once the eye has gone this many eye heights.
const TRACER_REACH: f64 = 10.0;
/// A view usually settles in a dozen steps, but light so strong that it overflows never would.
const MOST_STEPS: u32 = 48;
const MOST_RAYS_A_STEP: u32 = 1_000_000;
/// On a walk, looks at a pose end once one finds fewer than this many new tiles.
const FEW_NEW_TILES: usize = 16;
const MOST_MOVERS: usize = 128;
/// This many looks of a traced picture follow their rays through reflections.
const MIRRORED_LOOKS: u32 = 4;
/// Pixels are not traced below this pace, or among more lamps than this, where each would take too long.
const SLOWEST_TRACED: f32 = 0.2;
const MOST_TRACED_LAMPS: usize = 256;
/// After this many glances from one place, more find nothing new.
const GLANCES_A_PLACE: u32 = 6;
/// One hit in this many is used to meter the exposure.
const METER_STRIDE: usize = 37;

/// How much one step does.
#[derive(Clone, Copy)]
pub struct Effort {
    pub looks: u32,
    pub glances: bool,
    pub rays: u32,
}

pub struct IrradianceCache {
    setup: Setup,
    transport: Transport,
    surfels: Surfels,
    tiles: LightmapTiles,
    /// The instances that move.
    movers: Vec<u32>,
    /// The renderer adds the light of these, so here they only count toward the exposure.
    moving_lamps: Vec<Lamp>,
    gaze: Gaze,
    /// See `Gaze::pace`.
    pace: f32,
    now: Stamp,
    pose: PoseState,
    place: PlaceState,
    /// The number of updates that have been made.
    updates: u32,
    has_published: bool,
}

/// The work so far for the present pose.
#[derive(Default)]
struct PoseState {
    looks: u32,
    steps: u32,
    /// Surfels all over the view, each with the surface that was seen there.
    metered: Vec<(u32, Surface)>,
    occluders: Vec<(u32, u32)>,
    /// Progress runs from 0 to 1, where the light has settled.
    progress: f32,
}

/// The work so far for the present place of the eye, which a turn leaves as it is.
#[derive(Default)]
struct PlaceState {
    glances: u32,
    has_surroundings: bool,
}

impl IrradianceCache {
    /// The light of an `earlier` cache serves as a first guess.
    pub fn new(setup: Setup, gaze: Gaze, earlier: Option<Self>) -> Self {
        let (scene, eye) = (&setup.scene, gaze.pose.eye);
        // The maps that real light draws with are decoded here, away from the frames.
        scene.world.images.par_iter().for_each(|image| _ = image.decoded());
        let ideal = Space::new(&scene.bulk, eye, setup.eye_height);
        // The light of another storey's cut, or of other colours, would be a guess that lingers.
        let is_alike =
            |earlier: &Setup| (earlier.cut, earlier.is_white) == (setup.cut, setup.is_white);
        let (space, surfels) = match earlier {
            Some(earlier) if earlier.space().serves_as(&ideal) && is_alike(&earlier.setup) => {
                (earlier.space(), earlier.surfels.restarted())
            }
            _ => (ideal, Surfels::default()),
        };
        let transport = Transport::focused(&setup, space, eye);
        let movers = (0..scene.instances().len() as u32).filter(|&at| scene.moves(at)).collect();
        let moving_lamps =
            Lamp::all(&transport.tracer.geometry.scene, &space, &transport.sky, true);
        let (tiles, pose, pace) = (LightmapTiles::default(), PoseState::default(), 1.0);
        let mut cache = Self {
            setup,
            transport,
            surfels,
            tiles,
            movers,
            moving_lamps,
            gaze,
            pace,
            now: 0,
            pose,
            place: PlaceState::default(),
            updates: 0,
            has_published: false,
        };
        cache.begin_pose(gaze);
        cache
    }

    /// The last cache, moved to this gaze, or a new one if the setup has changed.
    pub fn following(last: Option<Self>, setup: &Setup, gaze: Gaze) -> Self {
        let ideal = Space::new(&setup.scene.bulk, gaze.pose.eye, setup.eye_height);
        let suits = |last: &Self| last.setup == *setup && last.space().serves_as(&ideal);
        match last {
            Some(last) if suits(&last) && last.gaze == gaze => last,
            Some(mut last) if suits(&last) => {
                last.begin_pose(gaze);
                last
            }
            last => Self::new(setup.clone(), gaze, last),
        }
    }

    fn space(&self) -> Space {
        self.transport.tracer.geometry.space
    }

    fn begin_pose(&mut self, gaze: Gaze) {
        let fullness = (self.surfels.bounces() as f32 / MOST_BOUNCES as f32)
            .max(self.surfels.all().len() as f32 / MOST_SURFELS as f32);
        let crowded = if gaze.is_all_round { CROWDED_FOR_A_PANORAMA } else { CROWDED };
        if fullness > crowded {
            self.surfels = std::mem::take(&mut self.surfels).restarted();
        }
        if fullness.max(self.tiles.fullness()) > crowded {
            (self.tiles, self.has_published) = (LightmapTiles::default(), false);
        }
        let eye = gaze.pose.eye;
        if eye != self.gaze.pose.eye || !self.has_published {
            self.place = PlaceState::default();
        }
        let reach = TRACER_REACH * self.setup.eye_height + self.setup.scene.bulk.distance_to(eye);
        if self.transport.tracer.focus.is_some_and(|before| before.distance(eye) > reach) {
            self.transport.refocus(eye);
        }
        self.pace = gaze.pace(&self.transport.tracer);
        // Cells coarsen by powers of two, so that they do not change with every step.
        let coarsening = (self.pace.log2() / 2.0).ceil().max(-2.0).exp2();
        let fineness =
            SURFEL_FINENESS * coarsening * gaze.zoom().clamp(SURFEL_ZOOMS[0], SURFEL_ZOOMS[1]);
        self.surfels.grid = Grid { eye: self.space().local(eye), fineness };
        (self.gaze, self.now, self.pose) = (gaze, self.now + 1, PoseState::default());
    }

    pub fn is_settled(&self) -> bool {
        self.pose.progress >= 1.0
    }

    /// Returns false if it had settled already. The result depends only on the setups and gazes so far.
    pub fn settle(&mut self, progress: &dyn Fn(f64)) -> bool {
        let was_settled = self.is_settled();
        let effort = Effort { looks: u32::MAX, glances: false, rays: MOST_RAYS_A_STEP };
        while !self.is_settled() {
            self.step(effort, &|| false);
            progress(self.pose.progress.into());
        }
        !was_settled
    }

    pub fn step(&mut self, effort: Effort, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        let (gaze, done) = (self.gaze, self.pose.looks);
        let looks = done..gaze.looks().min(done.saturating_add(effort.looks));
        let glances = effort.glances && self.place.glances < GLANCES_A_PLACE;
        let has_news = !looks.is_empty() || glances;
        for number in looks {
            let known = self.tiles.count();
            self.take_in(gaze.look(&self.transport.tracer, number + self.now, self.pace), true);
            if gaze.is_traced && number < MIRRORED_LOOKS && self.is_shiny() {
                self.take_in_mirrored(&gaze.ways(number, self.pace));
            }
            self.pose.looks += 1;
            if self.now > 1 && !gaze.is_traced && self.tiles.count() - known < FEW_NEW_TILES {
                self.pose.looks = gaze.looks();
                break;
            }
        }
        if glances {
            self.place.glances += 1;
            let seed = self.now + self.pose.looks;
            self.take_in(gaze.glance(&self.transport.tracer, seed, self.pace), false);
        }
        if has_news {
            self.tiles.lay(&self.transport, &mut self.surfels, self.now);
            denoise::link(&mut self.surfels, &self.transport.tracer, self.now);
        }
        self.refine(effort.rays.min(MOST_RAYS_A_STEP), is_interrupted);
    }

    /// Gives surfels and tiles to what the eye has found.
    fn take_in(&mut self, hits: Vec<RayHit>, in_view: bool) {
        let zoom = self.gaze.zoom().clamp(TILE_ZOOMS[0], TILE_ZOOMS[1]);
        let (tracer, eye) = (&self.transport.tracer, self.surfels.grid.eye);
        let fineness = TILE_FINENESS * zoom * self.pace.sqrt().max(0.25);
        self.tiles.chart(&tracer.geometry, &hits, &Grid { eye, fineness }, self.now);
        let fineness = if in_view { fineness } else { fineness.min(GLANCED_TILE_FINENESS) };
        let found = hits.par_iter().with_min_len(256).filter_map(|hit| {
            let (key, is_shown) = self.tiles.tile_for(hit, &Grid { eye, fineness }).unzip();
            let is_needed = in_view || is_shown == Some(false);
            is_needed.then_some((hit, key))
        });
        let found: Vec<_> = found.collect();
        let spots = Vec::from_iter(found.iter().map(|(hit, _)| hit.spot));
        let surfels = self.surfels.grant_to_show(&self.transport, &spots);
        let meters = in_view && self.pose.looks == 0;
        if meters {
            (self.pose.metered, self.pose.occluders) = (Vec::new(), eye_rays::occluders(&hits));
        }
        for (index, ((hit, key), surfel)) in found.into_iter().zip(surfels).enumerate() {
            let Some(id) = surfel else { continue };
            self.tiles.want(hit, id, key, self.now, in_view);
            self.surfels.want(id, self.now, 0, self.now);
            let is_sampled = meters && index % METER_STRIDE == 0;
            if is_sampled && !self.gaze.is_behind_door(&self.transport.tracer, hit) {
                self.pose.metered.push((id, hit.surface));
            }
        }
    }

    /// Gives surfels to what the eye sees only in reflections, which needs no tiles.
    fn take_in_mirrored(&mut self, ways: &[Vec3A]) {
        let (tracer, eye) = (&self.transport.tracer, self.surfels.grid.eye);
        let hits =
            ways.par_chunks(1024).flat_map_iter(|ways| pixels::mirrored_hits(tracer, eye, ways));
        let (spots, strengths): (Vec<_>, Vec<_>) = hits.unzip();
        let surfels = self.surfels.grant_to_show(&self.transport, &spots);
        for (surfel, is_strong) in surfels.into_iter().zip(strengths) {
            if let Some(id) = surfel {
                self.surfels.want(id, self.now, if is_strong { self.now } else { 0 }, 0);
            }
        }
    }

    fn is_shiny(&self) -> bool {
        let materials = &self.setup.scene.world.materials;
        self.pace > 0.0
            && !self.setup.is_white
            && materials.iter().any(|material| material.look.is_glossy())
    }

    fn final_gather(&self) -> FinalGather<'_> {
        let (transport, surfels, metered) = (&self.transport, &self.surfels, &self.pose.metered);
        let all: Rgb =
            metered.iter().map(|&(id, _)| Rgb::from_vec4(surfels.get(id).irradiance)).sum();
        FinalGather { transport, surfels, usual: all / metered.len().max(1) as f32 }
    }

    /// Traces each pixel of a view whose light has been published, unless that would take too long.
    pub fn trace_pixels<T: Copy + Default + Send>(
        &self,
        viewer: &Viewer,
        encode: impl Fn(Rgb, f32) -> T + Sync,
    ) -> Option<TracedPixels<T>> {
        let is_quick =
            self.pace >= SLOWEST_TRACED && self.transport.lamps.len() <= MOST_TRACED_LAMPS;
        is_quick.then(|| pixels::trace(&self.final_gather(), viewer, encode))
    }

    fn refine(&mut self, budget: u32, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        let budget = if self.surfels.bounces() < MOST_BOUNCES { budget } else { 0 };
        let Self { surfels, transport, now, pace, .. } = self;
        let left = gather::refine(surfels, transport, *now, *pace, budget, is_interrupted);
        self.pose.steps += 1;
        let is_done = self.pose.steps >= MOST_STEPS
            || self.pose.looks >= self.gaze.looks()
                && (left.is_settled() || left.has_converged && budget == 0);
        self.pose.progress =
            if is_done { 1.0 } else { self.pose.progress.max(left.share_done(1.0)) };
    }

    pub fn publish<T: Default + Send>(&mut self, encode: impl Encode<T>) -> Update<T> {
        denoise::denoise(&mut self.surfels, self.now);
        self.updates += 1;
        self.surfels.note_changes(self.now, self.updates);
        let occasion =
            Occasion { now: self.now, number: self.updates, is_settled: self.is_settled() };
        let has_only_turned = std::mem::replace(&mut self.place.has_surroundings, true)
            && self.pose.steps <= 1
            && !self.is_settled();
        let is_first = !std::mem::replace(&mut self.has_published, true);
        let (transport, surfels) = (&self.transport, &self.surfels);
        let (sky, geometry) = (transport.sky, &transport.tracer.geometry);
        let sample = |(id, surface): &(u32, Surface)| {
            ViewSample::of(surfels.get(*id), surface, transport, &self.moving_lamps)
        };
        let in_view: Vec<ViewSample> = self.pose.metered.iter().map(sample).collect();
        let (gather, is_shiny) = (self.final_gather(), self.is_shiny());
        let beginning =
            || Beginning { setup: self.setup.clone(), sky, ground: geometry.ground.clone() };
        let most_movers = (MOST_MOVERS as f32 * self.pace) as usize;
        Update {
            beginning: is_first.then(beginning),
            movers: gather.movers(&self.movers, self.gaze.pose.eye, most_movers),
            in_view,
            surroundings: (is_shiny && !has_only_turned)
                .then(|| (self.gaze.pose.eye, EnvironmentMap::samples(surfels.grid.eye, &gather))),
            occluders: self.pose.occluders.clone(),
            is_settled: self.is_settled(),
            ..self.tiles.publish(surfels, &sky, occasion, encode)
        }
    }
}
