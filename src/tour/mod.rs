//! Tours: where to stop, which stops lead to which, and the page or the film that shows them.
//!
//! Lengths are in eye heights unless they say otherwise. Nothing here draws.

mod doors;
pub mod film;
mod gaps;
mod joining;
pub mod page;
mod sight;
mod stops;

use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place, counted};
use crate::base::geometry::Vec3;
use crate::scene::Scene;
use crate::survey::reach::Network;
use crate::walk::{Build, Walk};
use cgmath::MetricSpace;
use sight::Sight;

/// A link is left out if a way through another stop is no more than this many times as long.
const DETOUR: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A view, the start or a zone.
    Sight,
    /// It shows what no other stop does.
    Gap,
    /// It only leads from one stop to another.
    Step,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub pose: Pose,
    pub purpose: Purpose,
    pub name: Option<String>,
    /// The zone that it is in.
    pub room: Option<String>,
    /// In the network. A view may be in the air, or where nobody can walk.
    place: Option<u32>,
}

pub struct Tour {
    pub stops: Vec<Stop>,
    /// The one nearest to the start.
    pub first: usize,
    pub warning: Option<Diagnostic>,
    scene: Scene,
    build: Build,
    sight: Sight,
    /// `None` where there is nothing to walk on, as in a cloud of points.
    network: Option<Network>,
}

impl Tour {
    /// With at least one stop, and at most this many.
    pub fn of(walk: &Walk, most: usize) -> Self {
        let (sight, network) = (Sight::new(walk), Network::of(walk).ok());
        let mut choosing = stops::Choosing::new(&sight, most);
        choosing.add_views(walk, network.as_ref());
        let from_start =
            |&at: &usize| choosing.stops[at].pose.eye.distance(walk.pose().eye).to_bits();
        let first = (0..choosing.stops.len()).min_by_key(from_start).unwrap_or(0);
        if let Some(network) = &network {
            choosing.add_zones(network);
            joining::join(&mut choosing, network, first);
            gaps::fill(&mut choosing, network, first);
        }
        let stops::Choosing { stops, left_out, lacks_steps, .. } = choosing;
        let problem = match left_out {
            0 => lacks_steps.then(|| "some are reached only from the list or the plan".into()),
            _ => Some(format!("{} left out", counted(left_out, "named place"))),
        };
        let warning = problem.map(|problem| {
            Diagnostic::warning(
                "few-stops",
                format!("with only {}: {problem}", counted(most as u64, "stop")),
            )
            .advise("raise `--stops`")
            .at(Place::file(walk.scene.world.path()))
        });
        Self {
            stops,
            first,
            warning,
            scene: walk.scene.clone(),
            build: walk.build(),
            sight,
            network,
        }
    }

    /// The stops that one has marks for, each with where its mark is.
    pub fn links(&self, from: usize) -> Vec<(usize, Vec3)> {
        let (eye, all) = (|stop: usize| self.stops[stop].pose.eye, 0..self.stops.len());
        let (joins, apart) =
            (|a, b| self.sight.joins(eye(a), eye(b)), |a, b| eye(a).distance(eye(b)));
        let seen: Vec<usize> = all.filter(|&to| to != from && joins(from, to)).collect();
        let is_on_the_way = |via: usize, to: usize| {
            let (first, second, whole) = (apart(from, via), apart(via, to), apart(from, to));
            first.max(second) < whole && first + second < DETOUR * whole && joins(via, to)
        };
        let direct = seen.iter().filter(|&&to| !seen.iter().any(|&via| is_on_the_way(via, to)));
        direct.map(|&to| (to, self.sight.mark(eye(from), eye(to)))).collect()
    }

    /// The scene as the page shows it, with a way through each door that a link leads through.
    pub fn scene_for_page(&self) -> Scene {
        let eye = |stop: usize| self.stops[stop].pose.eye;
        let lines = (0..self.stops.len()).flat_map(|from| {
            let ends = self.links(from).into_iter().map(|(to, _)| to).chain([from]);
            ends.map(move |to| [eye(from), eye(to)])
        });
        doors::cleared(&self.scene, lines, self.build)
    }
}
