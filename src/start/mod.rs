//! Makes a world ready to be walked, and chooses where the walk begins.

mod choice;
mod extent;
mod spot;
pub mod view;

pub use choice::{Request, Whereabouts};

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::building::Building;
use crate::fit;
use crate::scene::Scene;
use crate::settings::Settings;
use crate::walk::Beginning;
use crate::world::{HUMAN_EYE_HEIGHTS, World};

/// A world that is ready to be walked.
pub struct Arrival {
    pub building: Building,
    pub beginning: Beginning,
    pub messages: Vec<Diagnostic>,
}

pub fn arrive(world: World, request: &Request, settings: &Settings) -> Result<Arrival> {
    // Someone who gives an eye height that is no person's has chosen the scale.
    let may_scale = request.eye_height.is_none_or(|height| HUMAN_EYE_HEIGHTS.contains(&height));
    let (mut scene, note) = fit::apply(Scene::new(world), may_scale);
    let mut messages = Vec::from_iter(note);
    (scene.state.passes_doors, scene.state.counts_frames) = settings.body.door_rules();
    for pattern in &request.hide {
        if !scene.hide_matching(pattern) {
            let warning = Diagnostic::warning(
                "unused-option",
                format!("nothing has the name or class {}", quoted(pattern)),
            );
            let advice = "the inspector shows names and classes, and `*` stands for any letters";
            messages.push(warning.advise(advice).at(Place::file(scene.world.path())));
        }
    }
    let eye_height = request.eye_height.unwrap_or(scene.world.environment.eye_height);
    let building = Building::new(scene, eye_height);
    let beginning = choice::choose(&building, request, settings)?;
    Ok(Arrival { building, beginning, messages })
}
