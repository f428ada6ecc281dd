//! Makes a page to walk in, in three steps. Only the second needs OpenGL, so a window can do the others on another thread.

use super::floors::Floors;
use super::walking;
use crate::bake::{self, Audience, Baked};
use crate::base::camera::{Pose, View};
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::files::output::{cannot_write, pictures};
use crate::light::Setup;
use crate::reach::landed;
use crate::render::baked::BakedLight;
use crate::render::{Renderer, Shot, setup_for};
use crate::scene::Scene;
use crate::settings::{Settings, Style};
use crate::tour::Tour;
use crate::walk::Walk;
use std::path::Path;
use std::sync::Arc;

pub struct Draft {
    tour: Tour,
    walk: Walk,
    style: Style,
    audience: Audience,
    floors: Floors,
    /// The scene to draw, with its light if that is real.
    scene: Scene,
    light: Option<(Setup, Arc<BakedLight>)>,
    /// The view of each room in the list, and the JPEGs so far.
    poses: Vec<Pose>,
    pictures: Vec<Vec<u8>>,
    messages: Vec<Diagnostic>,
}

impl Draft {
    /// Refuses what cannot be a page to walk in, and names what will be missing from one.
    pub fn check(walk: &Walk, style: &Style) -> Result<Option<Diagnostic>> {
        if !style.shading.is_shaded() {
            let error =
                Diagnostic::error("bad-option", "a page to walk in is either shaded or white");
            return Err(error.advise("leave out `--view`"));
        }
        let panoramas = "without `--walk`, the page has panoramas, which can show anything";
        bake::check_size(&walk.scene)
            .and_then(|()| landed(walk))
            .map_err(|error| error.advise(panoramas))?;
        let losses = bake::losses(&walk.scene);
        Ok((!losses.is_empty()).then(|| {
            let problem = format!("a page to walk in leaves out {}", losses.join(" and "));
            Diagnostic::warning("left-out", problem)
                .advise(panoramas)
                .at(Place::file(walk.scene.world.path()))
        }))
    }

    pub fn bake(tour: Tour, walk: Walk, mut style: Style, progress: &dyn Fn(f64)) -> Result<Self> {
        let audience = Audience::walking(&walk, tour.bodies())?;
        let (mut scene, mut light, mut messages) = (walk.scene.clone(), None, Vec::new());
        if let Some(setup) = setup_for(&scene, &walk.view(&style), &style) {
            let stops = Vec::from_iter(tour.stops.iter().map(|stop| stop.pose.eye));
            let baked;
            (Baked { scene, light: baked }, messages) =
                bake::lit(&setup, style.render.adapt, &audience.eyes(), &stops, progress);
            light = Some((Setup { scene: scene.clone(), ..setup }, Arc::new(baked)));
            // A simplified mesh would lose its place in the lightmap.
            style.render.detail = 0.0;
        }
        let floors = Floors::of(&tour, &walk);
        let poses = walking::listed(&tour, &floors, &walk).into_iter().map(|it| it.1).collect();
        Ok(Self {
            tour,
            walk,
            style,
            audience,
            floors,
            scene,
            light,
            poses,
            pictures: Vec::new(),
            messages,
        })
    }

    pub fn world_path(&self) -> &Path {
        self.scene.world.path()
    }

    /// Draws the next room, always with the same renderer. Returns the share that is drawn, or `None` if none was left.
    pub fn draw_next(&mut self, renderer: &mut Renderer) -> Result<Option<f64>> {
        let Some(&pose) = self.poses.get(self.pictures.len()) else { return Ok(None) };
        if let Some((setup, light)) = self.light.clone().filter(|_| self.pictures.is_empty()) {
            renderer.use_baked(setup, light)?;
        }
        let view = View { pose, size: walking::PICTURE_SIZE, ..self.walk.view(&self.style) };
        let picture =
            renderer.picture(Shot::new(&self.scene, &view, &self.style).still(), &|_| {})?;
        let jpeg = pictures::compact_jpeg(&picture, None);
        self.pictures.push(jpeg.map_err(|error| Diagnostic::error("unwritable", error))?);
        Ok(Some(self.pictures.len() as f64 / self.poses.len() as f64))
    }

    /// Returns the page for this path, and says what it had to leave out.
    pub fn html(
        &self,
        settings: &Settings,
        title: Option<&str>,
        path: &Path,
    ) -> Result<(String, Vec<Diagnostic>)> {
        let Self { tour, walk, audience, floors, pictures, .. } = self;
        let view = walk.view(&self.style);
        let (shot, light) =
            (Shot::new(&self.scene, &view, &self.style), self.light.as_ref().map(|it| &*it.1));
        let contents =
            walking::Contents { tour, walk, settings, audience, shot, light, floors, pictures };
        let (html, messages) =
            walking::html(&contents, title).map_err(|error| cannot_write(path, error))?;
        Ok((html, [self.messages.clone(), messages].concat()))
    }
}
