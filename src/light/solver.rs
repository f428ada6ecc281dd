//! Takes the light of a view from nothing to settled, a step at a time.

use super::direct::Sources;
use super::patches::{MOST_PATCHES, Patches, Request, Stamp};
use super::probes::{self, Even, Probe};
use super::sight::{self, Gaze};
use super::space::{Grid, Space};
use super::stage::Surface;
use super::tiles::Tiles;
use super::tracer::Landing;
use super::{Beginning, Mirror, Rgb, Setup, Update, gather, luminance, smooth};
use crate::base::geometry::Bounds;
use cgmath::{InnerSpace, MetricSpace};
use rayon::prelude::*;

/// At the usual zoom, patches and tiles are at least this many of their own sizes from the eye.
const PATCH_FINENESS: f32 = 26.0;
const TILE_FINENESS: f32 = 16.0;
const GLANCED_TILE_FINENESS: f32 = 6.0;
const PATCH_ZOOMS: [f32; 2] = [0.7, 2.0];
const TILE_ZOOMS: [f32; 2] = [0.7, 64.0];
/// Each landing that a patch remembers takes 8 bytes.
const MOST_BOUNCES: usize = 14_000_000;
/// A new pose begins again from guesses once this share of a limit is spent.
const CROWDED: f32 = 0.7;
const CROWDED_FOR_A_PANORAMA: f32 = 0.35;
/// In texels. Farther from the origin of its space, f32 is too coarse.
const FARTHEST_FROM_ORIGIN: f32 = 30_000.0;
/// In eye heights: how far the eye may go before the tracer is made for it anew.
const TRACER_REACH: f64 = 10.0;
/// The landings that a step may pass light through, and the fewest and most times that it does so.
const BOUNCES_A_STEP: usize = 5_000_000;
const SWEEPS: [usize; 2] = [2, 16];
/// Light has settled when the rays that are due are no more than this share of those cast.
const LAST_STRAW: f32 = 0.01;
/// A view takes about a dozen. Light so strong that it overflows would never converge.
const MOST_STEPS: u32 = 48;
const MOST_RAYS_A_STEP: u32 = 1_000_000;
/// On a walk, a pose is looked at no more once a look finds fewer than this.
const FEW_NEW_TILES: usize = 16;
const MOST_MOVERS: usize = 128;
/// One landing in this many is kept for the meter.
const METER_STRIDE: usize = 37;

/// How much one step does.
#[derive(Clone, Copy)]
pub struct Effort {
    pub looks: u32,
    pub glances: bool,
    pub rays: u32,
}

pub struct Solver {
    setup: Setup,
    sources: Sources,
    patches: Patches,
    tiles: Tiles,
    /// The instances that move.
    movers: Vec<u32>,
    gaze: Gaze,
    /// See `Gaze::pace`.
    pace: f32,
    now: Stamp,
    /// Both for this pose.
    looks: u32,
    steps: u32,
    /// Patches all over the view, each with the surface that was seen there.
    metered: Vec<(u32, Surface)>,
    occluders: Vec<(u32, u32)>,
    /// How far it has got. 1 is settled.
    progress: f32,
    has_published: bool,
}

impl Solver {
    /// It keeps what it can of an `earlier` one's light, as a first guess.
    pub fn new(setup: Setup, gaze: Gaze, earlier: Option<Self>) -> Self {
        let (scene, eye) = (&setup.scene, gaze.pose.eye);
        // The maps that real light draws with are decoded here, away from the frames.
        scene.world.images.par_iter().for_each(|image| _ = image.decoded());
        let space = Space::new(&scene.bulk, eye, setup.eye_height);
        let earlier = earlier.map(|earlier| (earlier.space(), earlier.patches));
        let earlier =
            earlier.filter(|(before, _)| before.unit == space.unit && !is_far(before, &space));
        let (space, patches) = earlier.map_or((space, Patches::default()), |(space, patches)| {
            (space, Patches::after(patches))
        });
        let mut solver = Self {
            sources: Sources::new(&setup, space, eye),
            movers: (0..scene.instances().len() as u32)
                .filter(|&instance| scene.moves(instance))
                .collect(),
            setup,
            patches,
            gaze,
            tiles: Tiles::default(),
            pace: 1.0,
            now: 0,
            looks: 0,
            steps: 0,
            metered: Vec::new(),
            occluders: Vec::new(),
            progress: 0.0,
            has_published: false,
        };
        solver.begin_pose(gaze);
        solver
    }

    /// One for this setup and gaze, made from the last if there is one.
    pub fn following(last: Option<Self>, setup: &Setup, gaze: Gaze) -> Self {
        let suits = |last: &Self| {
            last.setup == *setup
                && !is_far(
                    &last.space(),
                    &Space::new(&setup.scene.bulk, gaze.pose.eye, setup.eye_height),
                )
        };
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
        self.sources.tracer.stage.space
    }

    fn bounces(&self) -> usize {
        self.patches.all.iter().map(|patch| patch.tally.bounces.len()).sum()
    }

    fn begin_pose(&mut self, gaze: Gaze) {
        let fullness = (self.bounces() as f32 / MOST_BOUNCES as f32)
            .max(self.patches.all.len() as f32 / MOST_PATCHES as f32);
        let crowded = if gaze.is_all_round { CROWDED_FOR_A_PANORAMA } else { CROWDED };
        if fullness > crowded {
            self.patches = Patches::after(std::mem::take(&mut self.patches));
        }
        if fullness.max(self.tiles.fullness()) > crowded {
            (self.tiles, self.has_published) = (Tiles::default(), false);
        }
        let eye = gaze.pose.eye;
        let reach = TRACER_REACH * self.setup.eye_height + self.setup.scene.bulk.distance_to(eye);
        if self.sources.tracer.made_for.is_some_and(|before| before.distance(eye) > reach) {
            self.sources.suit(eye);
        }
        self.pace = gaze.pace(&self.sources.tracer);
        // By halves, so that cells do not change with every step.
        let coarsening = (self.pace.log2() / 2.0).ceil().max(-2.0).exp2();
        let fineness =
            PATCH_FINENESS * coarsening * gaze.zoom().clamp(PATCH_ZOOMS[0], PATCH_ZOOMS[1]);
        self.patches.grid = Grid { eye: self.space().local(eye), fineness };
        (self.gaze, self.now) = (gaze, self.now + 1);
        (self.looks, self.steps, self.progress) = (0, 0, 0.0);
    }

    pub fn is_settled(&self) -> bool {
        self.progress >= 1.0
    }

    /// Returns nothing if it had settled already. The result depends only on the setups and gazes so far.
    pub fn settle(&mut self, progress: &dyn Fn(f64)) -> Option<Update> {
        let was_settled = self.is_settled();
        while !self.is_settled() {
            self.step(Effort { looks: u32::MAX, glances: false, rays: MOST_RAYS_A_STEP }, &|| {
                false
            });
            progress(self.progress.into());
        }
        (!was_settled).then(|| self.publish())
    }

    pub fn step(&mut self, effort: Effort, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        let looks = self.looks..self.gaze.looks().min(self.looks.saturating_add(effort.looks));
        let has_news = !looks.is_empty() || effort.glances;
        for number in looks {
            let known = self.tiles.count();
            self.take_in(self.gaze.look(&self.sources.tracer, number + self.now, self.pace), true);
            self.looks += 1;
            if self.now > 1 && self.tiles.count() - known < FEW_NEW_TILES {
                self.looks = self.gaze.looks();
                break;
            }
        }
        if effort.glances {
            self.take_in(
                self.gaze.glance(&self.sources.tracer, self.now + self.looks, self.pace),
                false,
            );
        }
        if has_news {
            self.tiles.lay(&self.sources, &mut self.patches, self.now);
            smooth::link(&mut self.patches, &self.sources.tracer, self.now);
        }
        self.refine(effort.rays.min(MOST_RAYS_A_STEP), is_interrupted);
    }

    /// Gives patches and tiles to what the eye has found.
    fn take_in(&mut self, landings: Vec<Landing>, in_view: bool) {
        let zoom = self.gaze.zoom().clamp(TILE_ZOOMS[0], TILE_ZOOMS[1]);
        let fine = Grid {
            fineness: TILE_FINENESS * zoom * self.pace.sqrt().max(0.25),
            ..self.patches.grid
        };
        let grid = if in_view {
            fine
        } else {
            Grid { fineness: GLANCED_TILE_FINENESS.min(fine.fineness), ..fine }
        };
        self.tiles.chart(&self.sources, &landings, &fine, self.now);
        let found = landings.par_iter().with_min_len(256).filter_map(|landing| {
            let tile = self.tiles.tile_for(landing, &grid);
            let is_needed = in_view || tile.is_some_and(|(_, is_shown)| !is_shown);
            is_needed.then(|| {
                (
                    landing,
                    tile.map(|(key, _)| key),
                    self.patches.find_to_show(&self.sources.tracer, &landing.spot),
                )
            })
        });
        let found: Vec<_> = found.collect();
        let missing = found.iter().filter(|(.., patch)| patch.is_none());
        let requests: Vec<Request> =
            missing.map(|(landing, ..)| Request { spot: landing.spot, remove: 0 }).collect();
        let mut granted = self.patches.grant(&self.sources, &requests).into_iter();
        let meters = in_view && self.looks == 0;
        if meters {
            (self.metered, self.occluders) = (Vec::new(), sight::occluders(&landings));
        }
        for (index, (landing, key, patch)) in found.into_iter().enumerate() {
            let Some(id) = patch.or_else(|| granted.next().flatten()) else { continue };
            self.tiles.want(landing, id, key, self.now, in_view);
            let patch = &mut self.patches.all[id as usize];
            (patch.wanted, patch.seen, patch.remove) = (self.now, self.now, 0);
            let is_sampled = meters && index % METER_STRIDE == 0;
            if is_sampled && !self.gaze.is_behind_door(&self.sources.tracer, landing) {
                self.metered.push((id, landing.surface));
            }
        }
    }

    fn refine(&mut self, budget: u32, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        let is_blank = |patches: &Patches, id: u32| patches.get(id).tally.rays == 0;
        let budget = if self.bounces() < MOST_BOUNCES { budget } else { 0 };
        let (mut due, mut spent) = (gather::due(&self.patches, self.now, self.pace), 0);
        // Every patch needs some rays before its light is passed on.
        while !due.is_empty() {
            due.retain(|&(id, rays)| {
                spent += rays;
                spent <= budget || is_blank(&self.patches, id)
            });
            due.sort_unstable();
            gather::cast(&mut self.patches, &self.sources, &due, is_interrupted);
            due = gather::blank(&self.patches);
        }
        let bounces = self.bounces();
        let has_converged = gather::bounce(
            &mut self.patches,
            (BOUNCES_A_STEP / bounces.max(1)).clamp(SWEEPS[0], SWEEPS[1]),
        );
        let wanted = self.patches.all.iter().filter(|patch| patch.wanted == self.now);
        let cast: f32 = wanted.map(|patch| patch.tally.rays as f32).sum();
        let left: f32 = gather::due(&self.patches, self.now, self.pace)
            .iter()
            .map(|&(_, rays)| rays as f32)
            .sum();
        self.steps += 1;
        let is_done = self.steps >= MOST_STEPS
            || has_converged
                && self.looks >= self.gaze.looks()
                && (left <= LAST_STRAW * cast || budget == 0);
        self.progress =
            if is_done { 1.0 } else { self.progress.max(gather::share_done(cast, left)) };
    }

    pub fn publish(&mut self) -> Update {
        smooth::smooth(&mut self.patches, self.now);
        let (sources, patches) = (&self.sources, &self.patches);
        let even = Even { ambient: sources.ambient, fills: self.setup.fills };
        let in_view = || self.metered.iter().map(|&(id, _)| patches.get(id));
        let light_on = |&(id, ref surface): &(u32, Surface)| {
            let patch = patches.get(id);
            probes::as_metered(
                even.on(patch) + patch.direct.sun + sources.of_moving_lamps(&patch.anchor),
                surface,
            )
        };
        let in_the_open = sources.sky.on_level_ground()
            + sources.ambient
            + sources.sky.sun.map_or(Rgb::ZERO, |sun| sun.color / 2.0);
        let usual = in_view().map(|patch| Rgb::from_vec4(patch.gathered)).sum::<Rgb>()
            / self.metered.len().max(1) as f32;
        let movers = self.light_movers(&even, usual);
        let on_movers = movers.first().map(|(_, probe)| {
            luminance(
                probe.mean() + sources.sky.sun.map_or(Rgb::ZERO, |sun| sun.color * probe.sun / 2.0),
            )
        });
        let stage = &sources.tracer.stage;
        let is_shiny = self.pace > 0.0
            && stage.scene.world.materials.iter().any(|material| material.look.is_glossy());
        let mut update = Update {
            beginning: (!self.has_published).then(|| Beginning {
                setup: self.setup.clone(),
                sky: sources.sky,
                ground: stage.ground.clone(),
            }),
            sheets: Vec::new(),
            deepened: Vec::new(),
            table: (0, Vec::new()),
            blocks: Vec::new(),
            averages: Vec::new(),
            around: Probe::typical(sources, &even, in_view()),
            brightness: probes::meter(self.metered.iter().map(light_on).collect())
                .or(on_movers)
                .unwrap_or(luminance(in_the_open)),
            movers,
            mirror: is_shiny.then(|| Mirror::at(patches.grid.eye, sources, patches, &even, usual)),
            occluders: self.occluders.clone(),
            is_settled: self.is_settled(),
        };
        self.tiles.publish(sources, patches, &even, self.now, &mut update);
        self.has_published = true;
        update
    }

    /// The nearest of them, nearest first.
    fn light_movers(&self, even: &Even, usual: Rgb) -> Vec<(u32, Probe)> {
        let (scene, eye) = (&self.sources.tracer.stage.scene, self.gaze.pose.eye);
        let centre = |instance: u32| {
            scene.instance(instance).at_rest.point(scene.mesh(instance).extent.bounds().centre())
        };
        let mut nearest: Vec<(f64, u32)> = self
            .movers
            .iter()
            .map(|&instance| ((centre(instance) - eye).magnitude2(), instance))
            .collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest.truncate((MOST_MOVERS as f32 * self.pace) as usize);
        let probe = |instance| {
            let Bounds { min, max } =
                scene.instance(instance).at_rest.bounds(&scene.mesh(instance).extent.bounds());
            let [min, max] = [min, max].map(|corner| self.space().local(corner));
            let (centre, half) = ((min + max) / 2.0, (max - min) / 2.0);
            let at = |point| Probe::at(point, &self.sources, &self.patches, even, usual);
            match scene.is_leaf(instance) {
                true => Probe::on_both_sides(centre, half, at),
                false => at(Probe::place_in(centre, half, &self.sources)),
            }
        };
        nearest.into_par_iter().map(|(_, instance)| (instance, probe(instance))).collect()
    }
}

fn is_far(space: &Space, ideal: &Space) -> bool {
    space.local(ideal.world(glam::Vec3A::ZERO)).length() > FARTHEST_FROM_ORIGIN
}
