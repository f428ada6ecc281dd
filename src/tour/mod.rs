//! Makes tours: it chooses the stops and the links between them, and lays out the page or the film.
//!
//! Lengths are in eye heights unless they say otherwise. Nothing here draws.

mod doors;
pub mod film;
mod gaps;
mod gaze;
mod joining;
pub mod page;
mod sight;
mod stops;

pub use stops::{Purpose, Stop};

use crate::base::diagnostic::{Diagnostic, Place, counted};
use crate::base::geometry::Vec3;
use crate::base::limits;
use crate::reach::Network;
use crate::scene::Scene;
use crate::walk::Walk;
use crate::walk::body::Body;
use cgmath::MetricSpace;
use sight::Sight;
use stops::Bend;

/// A link is left out if a way through another stop is no more than this many times as long.
const DETOUR: f64 = 1.2;

pub struct Link {
    pub to: usize,
    pub mark: Vec3,
    /// Whether the mark is only on the way to its stop, which is round a corner.
    pub bends: bool,
}

pub struct Tour {
    pub stops: Vec<Stop>,
    /// The index of the stop that is nearest to the start.
    pub first: usize,
    pub messages: Vec<Diagnostic>,
    bends: Vec<Bend>,
    scene: Scene,
    sight: Sight,
    /// `None` where there is nothing to walk on, as in a cloud of points.
    network: Option<Network>,
}

impl Tour {
    /// Makes a tour with at least one stop, and at most this many.
    pub fn of(walk: &Walk, most: usize) -> Self {
        let (sight, network) = (Sight::new(walk), Network::of(walk).ok());
        let mut choosing = stops::Choosing::new(&sight, most);
        choosing.add_views(walk, network.as_ref());
        if let Some(network) = &network {
            choosing.add_zones(network);
            joining::join(&mut choosing, network);
            gaps::fill(&mut choosing, network);
        }
        let at_world = |message: Diagnostic| message.at(Place::file(walk.scene.world.path()));
        let messages = messages(&choosing).into_iter().map(at_world).collect();
        let stops::Choosing { stops, first, bends, .. } = choosing;
        Self { stops, first, messages, bends, scene: walk.scene.clone(), sight, network }
    }

    pub fn links(&self, from: usize) -> Vec<Link> {
        let (eye, all) = (|stop: usize| self.stops[stop].pose.eye, 0..self.stops.len());
        let (joins, apart) =
            (|a, b| self.sight.joins(eye(a), eye(b)), |a, b| eye(a).distance(eye(b)));
        let seen: Vec<usize> = all.filter(|&to| to != from && joins(from, to)).collect();
        let is_on_the_way = |via: usize, to: usize| {
            let (first, second, whole) = (apart(from, via), apart(via, to), apart(from, to));
            first.max(second) < whole && first + second < DETOUR * whole && joins(via, to)
        };
        let direct = seen.iter().filter(|&&to| !seen.iter().any(|&via| is_on_the_way(via, to)));
        let around = self.bends.iter().flat_map(|Bend { stops: [one, other], eyes }| {
            [(*one, *other, eyes[0]), (*other, *one, eyes[eyes.len() - 1])]
        });
        let around =
            around.filter(|&(own, ..)| own == from).map(|(_, to, toward)| (to, toward, true));
        let link =
            |(to, toward, bends)| Link { to, mark: self.sight.mark(eye(from), toward), bends };
        direct.map(|&to| (to, eye(to), false)).chain(around).map(link).collect()
    }

    /// The body at each stop that can be walked to.
    pub fn bodies(&self) -> impl Iterator<Item = Body> {
        self.stops.iter().filter_map(|stop| Some(self.network.as_ref()?.body(stop.place?)))
    }

    /// The scene as the page shows it, with a way through each door that a link leads through.
    pub fn scene_for_page(&self) -> Scene {
        let eye = |stop: usize| self.stops[stop].pose.eye;
        let lines = (0..self.stops.len()).flat_map(|from| {
            let straight = self.links(from).into_iter().filter(|link| !link.bends);
            straight.map(|link| link.to).chain([from]).map(move |to| [eye(from), eye(to)])
        });
        let bent = self.bends.iter().flat_map(|Bend { stops: [one, other], eyes }| {
            let way = [&[eye(*one)], &eyes[..], &[eye(*other)]].concat();
            way.array_windows().copied().collect::<Vec<_>>()
        });
        doors::cleared(&self.scene, lines.chain(bent), self.sight.build)
    }
}

/// Says what is not in the tour, and how to include it.
fn messages(choosing: &stops::Choosing) -> Vec<Diagnostic> {
    let (count, views) =
        (choosing.stops.len(), "a `VIEW` line in a text world makes a stop anywhere");
    let steps: usize = choosing.bends.iter().map(|bend| bend.eyes.len()).sum();
    let most = limits::STOPS as usize;
    let raise_to = |needed: usize| match needed <= most {
        true => format!("`--stops {needed}` makes room"),
        false if count < most => {
            format!("`--stops {most}`, which is the limit, makes room for some")
        }
        false => format!("a tour has at most {most} stops"),
    };
    let mut messages = Vec::new();
    if choosing.left_out > 0 {
        let problem = format!("{} left out", counted(choosing.left_out, "named place"));
        let needed = count + steps + choosing.left_out as usize;
        messages.push(Diagnostic::warning("few-stops", problem).advise(raise_to(needed)));
    } else if steps > 0 {
        let news = "some marks lead round a corner, since there was no room for a stop there";
        messages.push(Diagnostic::note("few-stops", news).advise(raise_to(count + steps)));
    }
    if choosing.unreached_zones > 0 {
        let zones = counted(choosing.unreached_zones, "zone");
        let news = format!("{zones} cannot be walked to, and got no stop");
        let note = Diagnostic::note("unreachable-zone", news);
        messages.push(note.advise("`reach` says why").advise(views));
    } else if count == 1 && choosing.spare() > 0 {
        let note = Diagnostic::note("one-stop", "only one place was found to stop at");
        messages.push(note.advise(views));
    }
    messages
}
