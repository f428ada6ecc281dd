//! Hierarchical level of detail (LOD): a branch that is too fine for its size on the screen is drawn
//! simplified.
//!
//! Level n is wrong by at most 2ⁿ of the branch's own units. The border of a LOD is that of the real
//! triangles, so any level of one branch meets any level of the next with no crack.

mod draft;
pub mod impostor;
mod levels;
mod scatter;
mod simplify;
mod splats;
mod surface;

pub use levels::{Key, Level, Levels, Lod};
pub use surface::Surface;

use super::batching::is_in_crowd;
use super::lens::Lens;
use crate::base::geometry::Vec3;
use crate::light::SMALLEST_CHARTED;
use crate::scene::{Branch, Branches, Kind, Scene};
use levels::{Job, MOST_AT_ONCE, Made};
use std::cell::RefCell;

/// A part of a mesh, a whole mesh and a part of a cloud need this many primitives to get a LOD.
const FEWEST_OF_A_PART: u64 = 300;
const FEWEST_OF_A_MESH: u64 = 48;
const FEWEST_POINTS: u64 = 1024;
/// A branch is too fine if the square around it has fewer pixels than this for each triangle, or each point.
const ROOM: [f64; 2] = [1500.0, 4.0];
/// A LOD is drawn whole, so if it keeps more than this share of a part's triangles, culling gains more.
const BULKY: f64 = 0.2;
/// Drawing this many copies of a mesh takes longer than simplifying it once.
const MANY_COPIES: u64 = 64;
/// In real light a LOD takes one light all over, so it must look smaller than this many radians.
const LARGEST_LIT: f64 = 0.05;
/// Foliage is far once it spans fewer than this many times the error allowed.
const FAR_FOLIAGE: f64 = 192.0;

/// What may be done about the branches under one that has no LOD.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Ask,
    /// The branch's own LOD is being made, so no new ones are asked for below it.
    TakeReady,
    /// The branch could not be made much simpler.
    GiveUp,
}

/// What a frame does about LODs that are not made yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Haste {
    Waits,
    DrawsReady,
}

/// How a frame uses levels of detail.
#[derive(Clone, Copy)]
pub struct Policy {
    /// The error that a LOD may make.
    pub pixels: f64,
    pub haste: Haste,
    pub in_real_light: bool,
    pub takes_impostors: bool,
}

pub enum Choice {
    Level(Level),
    Descend(Search),
}

/// Chooses the levels of detail for one frame.
pub struct Detail {
    levels: Levels,
    /// The error allowed, for each unit of distance.
    angle: f64,
    policy: Policy,
    eye: Vec3,
    wanted: RefCell<Vec<Job>>,
}

impl Detail {
    pub fn new(levels: &Levels, lens: &Lens, policy: Policy) -> Self {
        let (levels, angle) = (levels.clone(), policy.pixels / lens.pixels_a_unit);
        Self { levels, angle, policy, eye: lens.eye, wanted: vec![].into() }
    }

    /// The level that suits a branch, if it is small enough and too fine. It depends only on the pose.
    pub fn level_for(&self, branches: &Branches, branch: Branch, distance: f64) -> Option<i32> {
        let (count, is_points) = (branches.count(branch), branches.kind == Kind::Points);
        let scale_of = |instance| branches.scene.placement(instance).scale();
        let (scale, fewest) = match branch {
            Branch::Apart(_) => return None,
            Branch::Merged(_) if is_points => return None,
            Branch::Merged(_) => (1.0, FEWEST_OF_A_PART),
            Branch::Mesh { instance, .. } if is_points => (scale_of(instance), FEWEST_POINTS),
            Branch::Mesh { instance, node: 0 } => (scale_of(instance), FEWEST_OF_A_MESH),
            Branch::Mesh { instance, .. } => (scale_of(instance), FEWEST_OF_A_PART),
        };
        let (allowed, size) = (self.angle * distance / scale, branches.own_size(branch));
        let has_room = count as f64 * ROOM[usize::from(is_points)] < (size / allowed).powi(2);
        if count < fewest || !allowed.is_normal() || has_room {
            return None;
        }
        let level = levels::suited(branches, branch, allowed.log2().floor() as i32)?;
        let has_no_charts = || {
            let looks_small = |cluster| {
                let bounds = branches.bounds(cluster);
                bounds.diagonal() < SMALLEST_CHARTED * bounds.distance_to(self.eye)
            };
            size * scale < LARGEST_LIT * distance && branches.clusters(branch).all(looks_small)
        };
        (!self.policy.in_real_light
            || branches.kind != Kind::Triangles
            || self.far_foliage(branches, branch, distance).is_some()
            || has_no_charts())
        .then_some(level)
    }

    /// If the branch is one whole copy of far foliage, returns its instance and the error allowed in its own units.
    fn far_foliage(
        &self,
        branches: &Branches,
        branch: Branch,
        distance: f64,
    ) -> Option<(u32, f64)> {
        let (Branch::Mesh { instance, node: 0 }, Kind::Triangles) = (branch, branches.kind) else {
            return None;
        };
        let scene = branches.scene;
        let allowed = self.angle * distance / scene.placement(instance).scale();
        let is_far = allowed.is_normal() && branches.own_size(branch) < FAR_FOLIAGE * allowed;
        (is_far
            && !branches.is_cluster(branch)
            && is_in_crowd(scene, instance)
            && scene.is_foliage(instance))
        .then_some((instance, allowed))
    }

    fn impostor_for(&self, branches: &Branches, branch: Branch, distance: f64) -> Option<Level> {
        let (instance, allowed) = self.far_foliage(branches, branch, distance)?;
        let size = branches.own_size(branch);
        let level = allowed.min(size).log2().round() as i32;
        let facing = impostor::facing(branches.scene, instance, self.eye, size / 2f64.powi(level))?;
        let job = Job { kind: branches.kind, branch, level, facing: Some(facing) };
        let made = self.made(branches, job);
        self.wanted.borrow_mut().extend(made.is_none().then_some(job));
        matches!(made, Some(Made::Lod(_))).then(|| job.outcome(branches.scene))
    }

    /// It is `None` if the job is left for the background.
    fn made(&self, branches: &Branches, job: Job) -> Option<Made> {
        match self.policy.haste == Haste::Waits || is_quicker_to_make(branches, job.branch) {
            true => self.levels.make(branches.scene, job),
            false => self.levels.made(branches.scene, job),
        }
    }

    pub fn choose(
        &self,
        branches: &Branches,
        branch: Branch,
        distance: f64,
        search: Search,
    ) -> Choice {
        if self.policy.takes_impostors
            && let Some(level) = self.impostor_for(branches, branch, distance)
        {
            return Choice::Level(level);
        }
        let level = (search != Search::GiveUp).then(|| self.level_for(branches, branch, distance));
        let Some(level) = level.flatten() else { return Choice::Descend(search) };
        let job = Job { kind: branches.kind, branch, level, facing: None };
        match self.made(branches, job) {
            Some(Made::Lod(lod)) if is_bulky(&lod, branch, branches) => Choice::Descend(search),
            Some(Made::Lod(_)) => Choice::Level(Level::Finished(level)),
            Some(Made::TooLarge) => Choice::Descend(search),
            Some(Made::NoGain) => Choice::Descend(Search::GiveUp),
            None => {
                self.wanted.borrow_mut().extend((search == Search::Ask).then_some(job));
                self.stand_in(branches, job)
            }
        }
    }

    /// What to draw while a LOD is being made.
    fn stand_in(&self, branches: &Branches, job: Job) -> Choice {
        if let Some(level) = self.levels.finer(branches.scene, job) {
            return Choice::Level(Level::Finished(level));
        }
        match self.levels.draft(branches, job) {
            Some((level, Made::Lod(_))) => Choice::Level(level),
            Some(_) => Choice::Descend(Search::GiveUp),
            None => Choice::Descend(Search::TakeReady),
        }
    }

    /// Starts making, in the background, the LODs that this frame lacked.
    pub fn finish(self, scene: &Scene) {
        self.levels.want(scene, self.wanted.into_inner());
    }
}

/// Whether making a LOD takes less time than drawing without it would.
fn is_quicker_to_make(branches: &Branches, branch: Branch) -> bool {
    let is_copied = matches!(branch, Branch::Mesh { instance, .. } if branches.scene.usage(instance).0 >= MANY_COPIES);
    branches.kind == Kind::Points || is_copied && branches.count(branch) <= MOST_AT_ONCE
}

fn is_bulky(lod: &Lod, branch: Branch, branches: &Branches) -> bool {
    let (Lod::Surface(surface), Branch::Mesh { node: 1.., .. }) = (lod, branch) else {
        return false;
    };
    let count = surface.triangle_count() as u64;
    count > FEWEST_OF_A_PART && count as f64 > BULKY * branches.count(branch) as f64
}
