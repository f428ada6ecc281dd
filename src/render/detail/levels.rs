//! The cache of levels of detail (LODs). Each is made from those of the level below, on a background thread.

use super::impostor::{self, Facing, Impostor};
use super::surface::Surface;
use super::{draft, scatter, simplify, splats};
use crate::render::batching::{Owner, node_of};
use crate::render::spare_cores;
use crate::scene::{Branch, Branches, Kind, Scene};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A LOD spans at most this many times its error: the first for triangles, and the second for points. Larger
/// LODs have less border to keep, and smaller ones are culled better.
const SPAN: [f64; 2] = [1024.0, 160.0];
/// Up to this many triangles are simplified as they are, and more in parts.
pub const MOST_AT_ONCE: u64 = 16_384;
const MOST_FROM_PARTS: usize = 120_000;
/// Indices of 16 bits reach this many vertices.
const MOST_VERTICES: usize = u16::MAX as usize;
/// A LOD has at most this share of the primitives.
const WORTHWHILE: f64 = 0.7;
/// While a level is being made, one up to this many levels finer may be drawn instead.
const FINER_TRIED: i32 = 2;
/// A smaller mesh has its LODs too soon to need drafts.
const FEWEST_DRAFTED: usize = 250_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Finished(i32),
    /// See `draft`.
    Draft(i32),
    /// A texel is as large as the error. The picture shows the materials that its copies fill in.
    Impostor(i32, Facing, [u32; 2]),
}

#[derive(Clone, Copy)]
pub struct Job {
    pub kind: Kind,
    pub branch: Branch,
    pub level: i32,
    /// It is present if the job is to make an impostor.
    pub facing: Option<Facing>,
}

/// The copies of a mesh have the same key, and so share their LODs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(Kind, Owner, u32, Level);

impl Key {
    pub fn of(scene: &Scene, kind: Kind, branch: Branch, level: Level) -> Self {
        Self(kind, Owner::of(scene, branch), node_of(branch), level)
    }
}

impl Job {
    pub fn outcome(self, scene: &Scene) -> Level {
        match (self.facing, self.branch) {
            (Some(facing), Branch::Mesh { instance, .. }) => Level::Impostor(
                self.level,
                facing,
                scene.world.node(scene.instance(instance).node).bare,
            ),
            _ => Level::Finished(self.level),
        }
    }

    fn key(self, scene: &Scene) -> Key {
        Key::of(scene, self.kind, self.branch, self.outcome(scene))
    }
}

pub enum Lod {
    Surface(Surface),
    Impostor(Impostor),
    /// Some of the points, each with its width.
    Splats(Vec<(u32, f32)>),
}

#[derive(Clone)]
pub enum Made {
    Lod(Arc<Lod>),
    NoGain,
    TooLarge,
}

impl Made {
    /// Judges a LOD that stands for this many primitives.
    fn of(lod: Option<Lod>, primitives: u64) -> Self {
        let counts = lod.as_ref().map(|lod| match lod {
            Lod::Surface(surface) | Lod::Impostor(Impostor { card: surface, .. }) => {
                [surface.triangle_count(), surface.corners.len()]
            }
            Lod::Splats(splats) => [splats.len(); 2],
        });
        match lod.zip(counts) {
            Some((_, [count, _])) if count as f64 > WORTHWHILE * primitives as f64 => Self::NoGain,
            Some((lod, [_, vertices])) if vertices <= MOST_VERTICES => Self::Lod(Arc::new(lod)),
            _ => Self::TooLarge,
        }
    }
}

#[derive(Default)]
struct Store {
    made: FxHashMap<Key, Made>,
    /// The job to do next is the last.
    wanted: Vec<Job>,
    is_working: bool,
}

/// Work in the background ends when the last clone is dropped.
#[derive(Clone, Default)]
pub struct Levels(Arc<Mutex<Store>>);

/// Returns this level or the coarsest that the branch has, or `None` if the branch is too large for it.
pub fn suited(branches: &Branches, branch: Branch, level: i32) -> Option<i32> {
    let (size, span) =
        (branches.own_size(branch), SPAN[usize::from(branches.kind == Kind::Points)]);
    let fits = size.is_normal() && size <= span * 2f64.powi(level);
    fits.then(|| level.min(size.log2().ceil() as i32))
}

fn locked(store: &Mutex<Store>) -> MutexGuard<'_, Store> {
    store.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Levels {
    pub fn lod(&self, key: Key) -> Option<Arc<Lod>> {
        match locked(&self.0).made.get(&key)? {
            Made::Lod(lod) => Some(lod.clone()),
            _ => None,
        }
    }

    pub(super) fn made(&self, scene: &Scene, job: Job) -> Option<Made> {
        locked(&self.0).made.get(&job.key(scene)).cloned()
    }

    pub(super) fn finer(&self, scene: &Scene, job: Job) -> Option<i32> {
        let mut below = (job.level - FINER_TRIED..job.level).rev();
        below.find(|&level| self.lod(Job { level, ..job }.key(scene)).is_some())
    }

    /// A draft for a job, which is made now unless one of about its level exists. It is `None` if the branch is not of
    /// a kind to have one.
    pub(super) fn draft(&self, branches: &Branches, job: Job) -> Option<(Level, Made)> {
        let Branch::Mesh { instance, .. } = job.branch else { return None };
        let (scene, count) = (branches.scene, branches.count(job.branch));
        if count > MOST_AT_ONCE || scene.mesh(instance).triangles.corners.len() < FEWEST_DRAFTED {
            return None;
        }
        let key = |level| Key::of(scene, job.kind, job.branch, level);
        let levels @ [own, ..] = [0, -1, 1].map(|step| Level::Draft(job.level + step));
        let known = |level| Some((level, locked(&self.0).made.get(&key(level))?.clone()));
        levels.into_iter().find_map(known).or_else(|| {
            let surface = draft::drafted(branches, job.branch, 2f64.powi(job.level));
            let made = Made::of(surface.map(Lod::Surface), count);
            locked(&self.0).made.insert(key(own), made.clone());
            Some((own, made))
        })
    }

    pub(super) fn make(&self, scene: &Scene, job: Job) -> Option<Made> {
        self.made(scene, job).or_else(|| make(&Arc::downgrade(&self.0), scene, job))
    }

    /// Queues these jobs for the background, in place of any that were waiting.
    pub(super) fn want(&self, scene: &Scene, mut jobs: Vec<Job>) {
        let mut store = locked(&self.0);
        jobs.sort_by_key(|job| scene.branches(job.kind).count(job.branch));
        store.wanted = jobs;
        if !store.wanted.is_empty() && !std::mem::replace(&mut store.is_working, true) {
            let (store, scene) = (Arc::downgrade(&self.0), scene.clone());
            std::thread::spawn(move || {
                spare_cores::pool().map(|pool| pool.install(|| work(&store, &scene)))
            });
        }
    }
}

fn work(store: &Weak<Mutex<Store>>, scene: &Scene) {
    let next = || {
        let store = store.upgrade()?;
        let mut store = locked(&store);
        store.is_working = !store.wanted.is_empty();
        store.wanted.pop()
    };
    std::iter::from_fn(next).for_each(|job| drop(make(store, scene, job)));
}

/// The result depends on nothing but the job. It is `None` if the cache has been dropped.
fn make(store: &Weak<Mutex<Store>>, scene: &Scene, job: Job) -> Option<Made> {
    if let Some(made) = locked(&*store.upgrade()?).made.get(&job.key(scene)) {
        return Some(made.clone());
    }
    let (branches, error) = (scene.branches(job.kind), 2f64.powi(job.level));
    let lod = match (job.kind, job.branch, job.facing) {
        (_, Branch::Mesh { instance, .. }, Some(facing)) => {
            impostor::of(scene, instance, facing, error).map(Lod::Impostor)
        }
        (Kind::Points, ..) => splats::thinned(&branches, job.branch, error).map(Lod::Splats),
        _ => source(store, &branches, job)?.map(|mut surface| {
            if branches.has_whole_copies(job.branch) {
                scatter::thin(&mut surface, error, &branches.own_bounds(job.branch));
            }
            Lod::Surface(simplify::simplified(surface, error))
        }),
    };
    let made = Made::of(lod, branches.count(job.branch));
    locked(&*store.upgrade()?).made.insert(job.key(scene), made.clone());
    Some(made)
}

/// The mesh to simplify, from the real triangles or the level below. The inner `None` means too many.
fn source(store: &Weak<Mutex<Store>>, branches: &Branches, job: Job) -> Option<Option<Surface>> {
    let is_few = |branch| branches.count(branch) <= MOST_AT_ONCE;
    if is_few(job.branch) {
        return Some(Some(Surface::of(branches, job.branch)));
    }
    let (mut parts, mut open) = (Vec::new(), vec![job.branch]);
    while let Some(branch) = open.pop() {
        match suited(branches, branch, job.level - 1) {
            None if !is_few(branch) => open.extend(branches.children(branch)),
            level => parts.push(Job { branch, level: level.unwrap_or(job.level - 1), ..job }),
        }
    }
    let made: Option<Vec<Made>> =
        parts.par_iter().map(|&part| make(store, branches.scene, part)).collect();
    let surfaces = parts.iter().zip(made.as_ref()?).map(|(part, made)| match made {
        Made::Lod(lod) => match &**lod {
            Lod::Surface(surface) => Ok(surface),
            _ => Err(part.branch),
        },
        _ => Err(part.branch),
    });
    let count = surfaces.clone().map(|part| {
        part.map_or_else(|branch| branches.count(branch) as usize, Surface::triangle_count)
    });
    Some((count.sum::<usize>() <= MOST_FROM_PARTS).then(|| Surface::joined(branches, surfaces)))
}
