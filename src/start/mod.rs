//! Makes a world ready to be walked, and chooses where the walk begins.

mod choice;
mod extent;
mod spot;
pub mod vantage;
pub mod view;

pub use choice::{Request, Whereabouts};
pub use spot::in_zone;

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::building::Building;
use crate::fit;
use crate::scene::{Scene, Selections, zones_matching};
use crate::settings::Settings;
use crate::walk::Beginning;
use crate::world::{Almanac, HUMAN_EYE_HEIGHTS, When, World};

/// The code of a note about how a date was read.
pub const CLOCK_NOTE: &str = "clock";

/// A world that is ready to be walked.
pub struct Arrival {
    pub building: Building,
    pub beginning: Beginning,
    pub messages: Vec<Diagnostic>,
}

fn fit_for(world: World, eye_height: Option<f64>) -> (Scene, Vec<Diagnostic>) {
    // Someone who gives an eye height that is no person's has chosen the scale.
    let may_scale = eye_height.is_none_or(|height| HUMAN_EYE_HEIGHTS.contains(&height));
    fit::apply(Scene::new(world), may_scale)
}

/// A world that nobody will walk in, with nothing hidden, and the notes that say how it was fitted.
pub fn fitted(world: World, eye_height: Option<f64>) -> (Building, Vec<Diagnostic>) {
    let (scene, notes) = fit_for(world, eye_height);
    let eye_height = eye_height.unwrap_or(scene.world.environment.eye_height);
    (Building::new(scene, eye_height), notes)
}

pub fn arrive(world: World, request: &Request, settings: &Settings) -> Result<Arrival> {
    let (mut scene, mut messages) = fit_for(world, request.eye_height);
    (scene.state.passes_doors, scene.state.counts_frames) = settings.body.door_rules();
    let eye_height = request.eye_height.unwrap_or(scene.world.environment.eye_height);
    let mut unused = Vec::new();
    if !request.only.is_empty() {
        let mut kept = Selections::new();
        for pattern in &request.only {
            let mut things = scene.matching(pattern);
            let rooms = zones_matching(scene.places(), pattern);
            things.extend(rooms.map(|room| scene.around_room(room, eye_height).collect()));
            unused.extend(things.is_empty().then_some(pattern));
            kept.extend(things.concat());
        }
        scene.hide_others(&kept);
    }
    unused.extend(request.hide.iter().filter(|pattern| !scene.hide_matching(pattern)));
    messages.extend(unused.into_iter().map(|pattern| matches_nothing(pattern, &scene.world)));
    if let Some(when) = request.date {
        let place = Place::file(scene.world.path());
        let remarks = about_date(when, &scene.world).map_err(|error| error.at(place.clone()))?;
        messages.extend(remarks.into_iter().map(|remark| remark.at(place.clone())));
    }
    let mut building = Building::new(scene, eye_height);
    if request.adds_lamps && building.add_lamps() == 0 {
        let warning = Diagnostic::warning(
            "unused-option",
            "`--lamps` found no room that has a ceiling and lacks a lamp",
        );
        messages.push(warning.at(Place::file(building.scene().world.path())));
    }
    let beginning = choice::choose(&building, request, settings)?;
    Ok(Arrival { building, beginning, messages })
}

pub fn matches_nothing(pattern: &str, world: &World) -> Diagnostic {
    let problem = format!("nothing has the name or class {}", quoted(pattern));
    Diagnostic::warning("unused-option", problem)
        .advise("`worldwalk list` shows names, classes and ids, and `*` stands for any letters")
        .at(Place::file(world.path()))
}

/// Checks that a date places the sun, and says what had to be assumed.
fn about_date(when: When, world: &World) -> Result<Vec<Diagnostic>> {
    let almanac = Almanac::of(&world.environment.site)?;
    let reading = almanac.in_words(when)?;
    let assumed = match (almanac.nominal_zone(when), when.time) {
        (Some(_), _) => Some(
            Diagnostic::note(
                CLOCK_NOTE,
                format!("the time is {reading}, the nominal zone of the site's longitude"),
            )
            .advise(
                "for the real clock and its summer time, give one such as `--clock Europe/Berlin`",
            ),
        ),
        (None, None) => {
            Some(Diagnostic::note(CLOCK_NOTE, format!("the date has no time, so it is {reading}")))
        }
        (None, Some(_)) => None,
    };
    Ok(almanac.doubt().into_iter().chain(assumed).collect())
}
