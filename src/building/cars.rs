//! Measures the lifts that move, which a text world makes with `LIFT`.

use crate::base::geometry::{Bounds, UP, Vec3, level};
use crate::scene::{Hit, Ray, Ride, Scene};
use std::ops::Range;
use std::sync::Arc;

/// In eye heights. The deck is the lowest surface that has this much room above it.
const HEADROOM: f64 = 0.6;
/// In eye heights. A ray goes on from this far past a surface.
const RAY_OFFSET: f64 = 1e-4;

/// The moving part of a lift, as it is at rest.
pub struct Car {
    pub name: Arc<str>,
    /// The node that moves, followed by those inside it.
    pub nodes: Range<u32>,
    pub bounds: Bounds,
    /// The middle of the floor on which it is ridden.
    pub deck: Vec3,
    /// Its motion in the world, for a rise of 1.
    pub way: Vec3,
    /// The rise to each stop, from the lowest.
    pub rises: Vec<f64>,
}

impl Car {
    pub fn deck_at(&self, rise: f64) -> Vec3 {
        self.deck + self.way * rise
    }

    pub fn ride(&self, scene: &Scene) -> Ride {
        scene.state.rides.get(&self.nodes.start).copied().unwrap_or_default()
    }

    /// A copy of the scene in which the car stands at this rise.
    pub fn parked(&self, rise: f64, scene: &Scene) -> Scene {
        let mut scene = scene.clone();
        scene.state.rides.insert(self.nodes.start, Ride { rise, goal: rise, ..Ride::default() });
        scene
    }

    /// Half of its width and depth.
    pub fn half(&self) -> Vec3 {
        level(self.bounds.size()) / 2.0
    }

    /// The next stop up or down from this rise.
    pub fn next_stop(&self, rise: f64, goes_down: bool) -> Option<f64> {
        let mut rises = self.rises.iter().copied();
        if goes_down { rises.rfind(|&it| it < rise) } else { rises.find(|&it| it > rise) }
    }
}

pub fn find(scene: &Scene, h: f64) -> Vec<Car> {
    let world = &scene.world;
    let car = |first: u32| {
        let node = world.node(first);
        let (rises, nodes) = (node.placing.lift()?.to_vec(), world.subtree(first));
        let [start, end] = [nodes.start, nodes.end]
            .map(|node| scene.instances().partition_point(|it| it.node < node));
        let parts = scene.instances()[start..end].iter().map(|it| it.bounds(world));
        let bounds = parts.reduce(Bounds::union)?;
        Some(Car {
            name: node.placing.name.clone().unwrap_or("lift".into()),
            deck: deck(scene, &nodes, bounds, h),
            way: world.at_rest(node.parent?).linear * UP,
            nodes,
            bounds,
            rises,
        })
    };
    (0..world.nodes.len() as u32).filter_map(car).collect()
}

fn deck(scene: &Scene, nodes: &Range<u32>, bounds: Bounds, h: f64) -> Vec3 {
    let top = bounds.at(Vec3::new(0.5, 1.0, 0.5));
    let below = |from: Vec3| {
        let is_own = |hit: &Hit| nodes.contains(&hit.face.node) && scene.is_solid(hit.face);
        scene.nearest_where(Ray::endless(from, -UP), is_own).0
    };
    let hits =
        std::iter::successors(below(top + UP * h), |hit| below(hit.point - UP * RAY_OFFSET * h));
    let is_underside =
        |hit: &Hit| hit.from_behind && scene.world.part(hit.face).kind.closed_shape().is_some();
    let roomy = hits.filter(|hit| hit.distance >= HEADROOM * h && !is_underside(hit));
    roomy.last().map_or(top, |hit| hit.point)
}
