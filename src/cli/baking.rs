//! Runs a bake for a command, with a progress bar.

use super::opening::{Drawing, Progress};
use crate::bake::{self, Audience, Baked};
use crate::base::camera::View;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::Vec3;
use crate::files::output::tell;
use crate::light::Setup;
use crate::light::bake::Eye;
use crate::render::setup_for;
use crate::scene::Scene;
use crate::settings::Style;
use crate::walk::Walk;
use crate::world::World;

fn with_progress<T>(bake: impl FnOnce(&dyn Fn(f64)) -> (T, Vec<Diagnostic>)) -> T {
    let progress = Progress::new("Baking the light");
    let (baked, messages) = bake(&|share| progress.set(share));
    drop(progress);
    tell(&messages);
    baked
}

/// Gives the renderer a bake for these eyes, and returns the scene to draw in it. Only real light needs one.
pub fn for_drawing(
    scene: &Scene,
    view: &View,
    Drawing { renderer, style, .. }: &mut Drawing,
    eyes: &[Eye],
    stops: &[Vec3],
) -> Result<Scene> {
    let Some(setup) = setup_for(scene, view, style) else { return Ok(scene.clone()) };
    let Baked { scene, light } =
        with_progress(|progress| bake::lit(&setup, style.render.adapt, eyes, stops, progress));
    // A simplified mesh would lose its place in the lightmap.
    style.render.detail = 0.0;
    renderer.use_baked(Setup { scene: scene.clone(), ..setup }, light.into())?;
    Ok(scene)
}

/// A copy of the world with real light painted into it. The style must ask for real light.
pub fn painted(walk: &Walk, style: &Style) -> Result<World> {
    bake::check_size(&walk.scene)?;
    let eyes = Audience::walking(walk, std::iter::empty())?.eyes_of_a_viewer(walk);
    let setup = setup_for(&walk.scene, &walk.view(style), style).expect("the light is real");
    Ok(with_progress(|progress| bake::painted(&setup, &style.render, &eyes, progress)))
}
