//! Opens the doors that swing and slide as the body comes near, and shuts them behind it.
//!
//! A door never moves the body. It stops short of it, and gives way when it is pushed.

use super::body::Body;
use super::input::{Mode, STEP_SECONDS};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, level, unit_or_zero};
use crate::scene::{Ajar, Capsule, Door, Hit, Leaf, Scene};
use cgmath::InnerSpace;
use std::collections::BTreeSet;

/// A door opens within `NEAR` eye heights of the body, and shuts again `LINGER` farther off.
const NEAR: f64 = 0.8;
const LINGER: f64 = 0.15;
/// A door takes this long to open, unless it would then move more than so many eye heights a second.
const OPENING_SECONDS: f64 = 0.45;
const FASTEST: f64 = 4.0;
/// A body that would meet a door within this many radii is pushing it.
const PUSH: f64 = 0.1;
/// A door tests this many angles along its way for the body, before it sets off.
const LOOKS: u32 = 12;

/// The walker, as a door sees it.
pub struct Visitor {
    pub body: Body,
    /// The velocity that the walker wants, whatever is in its way.
    pub velocity: Vec3,
    pub mode: Mode,
    pub is_solid: bool,
}

/// Returns whether any door changed.
pub fn step(scene: &mut Scene, visitor: &Visitor) -> bool {
    if scene.doors().all.first().is_none_or(|door| door.leaf.is_none()) {
        return false;
    }
    let (before, mut trial) = (scene.state.ajar.clone(), scene.clone());
    let reach = (NEAR + LINGER + 1.0) * visitor.body.build.eye_height;
    let region = Bounds::around(visitor.way_ahead()).grown(reach);
    let near = scene.doors().near(region).filter_map(Door::leaf_node);
    for node in near.chain(before.keys().copied()).collect::<BTreeSet<_>>() {
        if let Some(&Door { bounds, leaf: Some(ref leaf), .. }) = scene.doors().moved_by(node) {
            let next = Doorway { scene: &mut trial, bounds, leaf, visitor }
                .next(before.get(&node).copied().unwrap_or_default());
            match next == Ajar::default() {
                true => trial.state.ajar.remove(&node),
                false => trial.state.ajar.insert(node, next),
            };
        }
    }
    scene.state.ajar = trial.state.ajar;
    scene.state.ajar != before
}

impl Visitor {
    /// Returns where the body's middle is now, and where it will be once a door has had time to open.
    fn way_ahead(&self) -> [Vec3; 2] {
        let middle = self.body.feet + UP * self.body.build.height() / 2.0;
        [middle, middle + self.velocity * OPENING_SECONDS]
    }
}

struct Doorway<'a> {
    /// A copy of the scene, in which the door is moved about to see what it would meet.
    scene: &'a mut Scene,
    bounds: Bounds,
    leaf: &'a Leaf,
    visitor: &'a Visitor,
}

impl Doorway<'_> {
    fn next(&mut self, Ajar { open, mut goal }: Ajar) -> Ajar {
        let (capsule, h) = (self.visitor.body.capsule(), self.visitor.body.build.eye_height);
        let push = unit_or_zero(self.visitor.velocity) * PUSH * capsule.radius;
        let pushing = Capsule { bottom: capsule.bottom + push, ..capsule };
        let pace = STEP_SECONDS / OPENING_SECONDS.max(self.leaf.travel / (FASTEST * h));
        let toward = |goal: f64| {
            if (goal - open).abs() <= pace { goal } else { open + pace.copysign(goal - open) }
        };
        let stops: &[f64] = if self.leaf.sweep > 0.0 { &[1.0, -1.0, 0.0] } else { &[1.0, 0.0] };
        let is_pushed = push != ZERO && !self.is_clear(open, &pushing);
        if !self.is_wanted(open != 0.0) {
            goal = 0.0;
        } else if is_pushed || (open, goal) == (0.0, 0.0) || !self.is_clear(toward(goal), &capsule)
        {
            // Shutting is a last resort, for someone who is caught behind it.
            let mut useful =
                stops.iter().copied().filter(|&stop| stop != 0.0 || is_pushed && open != 0.0);
            let found = useful
                .find(|&stop| self.is_free(open, stop, &capsule) && self.is_clear(stop, &pushing));
            goal = found.unwrap_or(if (open, goal) == (0.0, 0.0) { 1.0 } else { goal });
        }
        let may_move = self.is_clear(toward(goal), &capsule) || !self.is_clear(open, &capsule);
        Ajar { open: if may_move { toward(goal) } else { open }, goal }
    }

    fn is_clear(&mut self, open: f64, capsule: &Capsule) -> bool {
        self.scene.state.ajar.insert(self.leaf.nodes.start, Ajar { open, goal: open });
        !self.visitor.is_solid || self.scene.is_clear_of(self.leaf, capsule)
    }

    fn is_free(&mut self, from: f64, to: f64, capsule: &Capsule) -> bool {
        let at = |look: u32| from + (to - from) * f64::from(look) / f64::from(LOOKS);
        (1..=LOOKS).all(|look| self.is_clear(at(look), capsule))
    }

    /// Whether the visitor is near it, or soon will be. To open it, no wall may stand between them.
    fn is_wanted(&self, is_open: bool) -> bool {
        let (build, bounds, [middle, soon]) =
            (self.visitor.body.build, self.bounds, self.visitor.way_ahead());
        let reach = (NEAR * build.eye_height).max(self.leaf.sweep + 2.0 * build.radius)
            + if is_open { LINGER * build.eye_height } else { 0.0 };
        let way = soon - middle;
        let share = ((bounds.centre() - middle).dot(way) / way.magnitude2()).clamp(0.0, 1.0);
        let is_near = |point: Vec3| {
            let gap = bounds.nearest_to(point) - point;
            level(gap).magnitude() < reach && gap.y.abs() < build.height() / 2.0 + build.step / 4.0
        };
        let inner =
            Bounds::around([bounds.min, bounds.max].map(|corner| (corner + bounds.centre()) / 2.0));
        let is_wall = |hit: &Hit| {
            self.scene.is_solid(hit.face)
                && !self.scene.moves(hit.instance)
                && bounds.distance_to(hit.point) > build.radius
        };
        self.visitor.mode != Mode::Orbit
            && (is_near(middle) || way != ZERO && is_near(middle + way * share))
            && (is_open || self.scene.is_clear(middle, inner.nearest_to(middle) - middle, is_wall))
    }
}
