//! What can be learnt about a scene by looking it over: its unit and axis, its storeys, where to
//! start, and what is amiss.

mod cloud;
mod fit;
pub mod lint;
pub mod measure;
mod probe;
pub mod reach;
mod spot;
pub mod stand;
mod start;
pub mod storeys;
mod wording;

pub use start::{Request, Whereabouts};

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::scene::Scene;
use crate::settings::Settings;
use crate::walk::Beginning;
use crate::world::{HUMAN_EYE_HEIGHTS, World};

/// A world that is ready to be walked.
pub struct Arrival {
    pub scene: Scene,
    pub beginning: Beginning,
    pub messages: Vec<Diagnostic>,
}

pub fn arrive(world: World, request: &Request, settings: &Settings) -> Result<Arrival> {
    // Someone who gives an eye height that is no person's has chosen the scale.
    let may_scale = request.eye_height.is_none_or(|height| HUMAN_EYE_HEIGHTS.contains(&height));
    let (mut scene, note) = fit::apply(Scene::new(world), may_scale);
    let mut messages = Vec::from_iter(note);
    scene.state.passes_doors = settings.body.pass_doors;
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
    let beginning = start::choose(&mut scene, request, settings)?;
    Ok(Arrival { scene, beginning, messages })
}
