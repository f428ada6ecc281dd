//! Gets the real light of each frame: settled, for a file, or as far as it has come, for a window.

use super::atlas::FADE_SECONDS;
use super::baked::{BakedLight, Metered};
use super::exposure::EyeAdaptation;
use super::fill::Upload;
use super::light_thread::{Background, Follower, Order};
use super::lightmap::Lightmap;
use super::real::RealLight;
use super::shot::Shot;
use super::traced::Traced;
use crate::base::camera::{EYE_CLEARANCE, View};
use crate::base::diagnostic::Result;
use crate::light::{Gaze, Setup};
use crate::scene::Scene;
use crate::settings::{Shading, Style};
use crate::world::LightKind;
use glium::backend::Context;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

/// A pause between frames advances a fade by at most this many seconds.
const LONGEST_FRAME: f32 = 0.1;

/// All that decides the light of a view, or `None` if it is not in real light.
pub fn setup_for(scene: &Scene, view: &View, style: &Style) -> Option<Setup> {
    let is_real = style.shading.is_shaded() && style.light_in(&scene.world) == LightKind::Real;
    (is_real && view.clip_planes.len() <= 1).then(|| Setup {
        scene: scene.clone(),
        eye_height: view.clearance / EYE_CLEARANCE,
        sun: style.chosen_sun(&scene.world),
        cut: view.clip_planes.first().copied(),
        is_white: style.shading == Shading::White,
    })
}

/// The light that a shot needs, or `None` if it is not in real light.
pub fn wanted(Shot { scene, view, style, is_panoramic, is_still, .. }: Shot) -> Option<Order> {
    let (setup, gaze) = (setup_for(scene, view, style)?, Gaze::of(view)?);
    let mut gaze = if is_panoramic { gaze.all_round() } else { gaze };
    gaze.is_traced = is_still;
    Some(Order { setup, gaze, adapts: style.render.adapt })
}

/// Light that was baked for all the frames of a film.
pub struct Prebaked {
    light: Arc<BakedLight>,
    map: Lightmap,
    eye: EyeAdaptation,
    /// The index of the environment map that is mirrored, and the walk's time at the last frame.
    mirrored: Option<usize>,
    seconds: f64,
}

impl Prebaked {
    pub fn new(context: &Rc<Context>, setup: Setup, light: Arc<BakedLight>) -> Result<Self> {
        let map = Lightmap::of_bake(context, setup, &light)?;
        Ok(Self { light, map, eye: EyeAdaptation::default(), mirrored: None, seconds: 0.0 })
    }

    pub fn light(&mut self, context: &Rc<Context>, shot: Shot) -> Result<RealLight<'_>> {
        let (now, outlook) =
            (shot.scene.state.seconds, self.light.nearest_outlook(shot.view.pose.eye));
        let elapsed = (now - std::mem::replace(&mut self.seconds, now)).abs() as f32;
        let elapsed = if shot.is_still { f32::INFINITY } else { elapsed };
        if let Some(index) =
            outlook.environment_map.filter(|&it| self.mirrored.replace(it) != Some(it))
        {
            self.map.mirror(context, self.light.environment_maps[index].clone())?;
        }
        let Metered { stops, around } = outlook.toward(shot.view.pose.yaw);
        self.eye.adapt(stops, elapsed);
        self.map.around = around;
        self.map.advance(elapsed);
        Ok(RealLight::new(&self.map, &self.eye, shot.scene, &shot.style.render))
    }
}

#[derive(Default)]
pub struct Settled {
    follower: Follower,
    map: Option<Lightmap>,
    traced: Option<Traced>,
    eye: EyeAdaptation,
    /// The walk's time at the last frame.
    seconds: f64,
}

impl Settled {
    pub fn light(
        &mut self,
        context: &Rc<Context>,
        shot: Shot,
        progress: &dyn Fn(f64),
    ) -> Result<Option<RealLight<'_>>> {
        let Some(order) = wanted(shot) else { return Ok(None) };
        let cache = self.follower.cache_for(&order);
        if cache.settle(progress) {
            let upload = Upload::new(cache, &order.setup, order.adapts, shot.is_still);
            self.map = Lightmap::updated(self.map.take(), context, upload)?;
        }
        self.traced = None;
        if shot.is_still {
            self.traced = Traced::new(context, cache, &order, shot)?;
        }
        let now = shot.scene.state.seconds;
        let elapsed = (now - std::mem::replace(&mut self.seconds, now)).abs() as f32;
        Ok(self.map.as_mut().map(|map| {
            map.advance(FADE_SECONDS);
            let seconds = if shot.is_panoramic { f32::INFINITY } else { elapsed };
            self.eye.adapt(map.suited_stops(), seconds);
            RealLight::new(map, &self.eye, shot.scene, &shot.style.render)
                .with(self.traced.as_ref())
        }))
    }
}

/// What a frame should do about the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Replace,
    /// The light is wholly new, so the last frame fades out.
    Dissolve,
}

pub struct Live {
    background: Background,
    map: Option<Lightmap>,
    eye: EyeAdaptation,
    last_frame: Option<(Instant, Gaze)>,
    pub is_fading: bool,
}

impl Live {
    pub fn new(wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            background: Background::start(wake),
            map: None,
            eye: EyeAdaptation::default(),
            last_frame: None,
            is_fading: false,
        }
    }

    pub fn is_refining(&self) -> bool {
        !self.background.is_settled()
    }

    pub fn is_for(&self, scene: &Scene) -> bool {
        self.map.as_ref().is_some_and(|map| map.is_for(scene))
    }

    pub fn follow(&mut self, order: Order) {
        self.background.follow(order);
    }

    /// Takes in the updates that are ready, or with `waits`, all that are to come.
    pub fn catch_up(&mut self, context: &Rc<Context>, gaze: Gaze, waits: bool) -> Result<Change> {
        let (mut change, now) = (Change::Replace, Instant::now());
        while let Some(upload) = self.background.next_update(waits) {
            if upload.update.beginning.is_some() && !waits {
                change = Change::Dissolve;
            }
            self.map = Lightmap::updated(self.map.take(), context, upload)?;
        }
        let last = self.last_frame.replace((now, gaze));
        let elapsed = last.map_or(0.0, |(then, _)| (now - then).as_secs_f32().min(LONGEST_FRAME));
        let Some(map) = &mut self.map else { return Ok(Change::Replace) };
        let elapsed = if waits { f32::INFINITY } else { elapsed };
        map.advance(elapsed);
        let is_adapting = self.eye.adapt(map.suited_stops(), elapsed);
        self.is_fading = is_adapting || map.is_fading();
        Ok(if last.is_some_and(|(_, before)| before == gaze) { change } else { Change::Replace })
    }

    /// Returns `None` until the first update has come.
    pub fn light(&self, shot: Shot) -> Option<RealLight<'_>> {
        self.map.as_ref().map(|map| RealLight::new(map, &self.eye, shot.scene, &shot.style.render))
    }
}
