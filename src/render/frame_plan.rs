//! The plan of a frame: its passes in their order, and every policy that they follow.
//! Nothing here touches OpenGL. `painter` carries the plan out.

use super::cloud::PointSizes;
use super::detail::{Haste, Policy};
use super::lens::{DepthPath, Frustum, Lens};
use super::lights::FrameLights;
use super::shot::Shot;
use super::tiles::PictureTile;
use super::variant::{Conditions, RealConditions};
use super::waves::Waves;
use crate::scene::Kind;
use crate::settings::Shading;
use crate::world::{LightKind, Lighting};
use std::collections::BTreeMap;

const GPU_ANISOTROPY: u16 = 8;
/// In a still, a door that has faded below this opacity is open, and any other is shut.
const OPEN_DOOR: f32 = 0.55;

/// What a plan needs to know of the OpenGL driver.
#[derive(Clone, Copy)]
pub struct Driver {
    pub is_software: bool,
    pub depth_path: DepthPath,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The faces that close what a clip plane has cut open.
    Caps,
    /// A depth prepass of the triangles that fill the view.
    Occluders,
    Surfaces,
    /// The outlines of a white model.
    Edges,
    /// The ground and the sky follow the surfaces, which hide most of both.
    Ground,
    Sky,
    Tints,
    Lines,
    Points,
    EyeDome,
    Glass,
    Highlights,
    Ghosts,
}

/// It is the same for every tile of a picture.
pub struct FramePlan {
    pub steps: Vec<Step>,
    /// Whether it is multisampled, and else whether its edges are smoothed once it has been read.
    pub antialias: bool,
    pub fxaa: bool,
    pub anisotropy: u16,
    /// `None` if the sky fills whatever is left.
    pub clear_color: Option<[f32; 3]>,
    pub frustum_culling: bool,
    pub occlusion_culling: bool,
    /// `None` to draw the real triangles.
    pub detail: Option<Policy>,
    /// Whether lines with no colour of their own are drawn as the edges of lit faces.
    pub outlines: bool,
    /// Whether a dark scan is brightened.
    pub lifts_shadows: bool,
    /// The doors that are drawn as glass, each with its opacity.
    pub fading_doors: BTreeMap<u32, f32>,
    pub(super) conditions: Conditions,
    pub(super) lights: FrameLights,
    pub(super) points: PointSizes,
}

impl FramePlan {
    /// `real` is present once there is real light to draw with.
    pub fn new(shot: Shot, driver: Driver, real: Option<RealConditions>, haste: Haste) -> Self {
        let Shot { scene, view, style, .. } = shot;
        let (environment, settings) = (&scene.world.environment, &style.render);
        let lens = Lens::new(view, PictureTile::whole(view.size), &scene.bounds, driver.depth_path);
        // Every side of a panorama must choose the same lights.
        let seen = if shot.is_panoramic { Frustum::ALL_ROUND } else { lens.frustum(0.0) };
        let is_lit = style.light_in(&scene.world) != LightKind::None;
        let (lights, lighting) = match real {
            Some(real) => (FrameLights::real(scene, lens.eye, &seen, &real.sky), Lighting::None),
            None if is_lit => (FrameLights::simple(scene, lens.eye, &seen), environment.lighting),
            None => (FrameLights::NONE, Lighting::None),
        };
        let has_sky = real.is_some_and(|real| real.sky.is_daylight || environment.sky.is_some());
        let shows_sky = has_sky && environment.background.is_none();
        let (is_shaded, is_white) = (style.shading.is_shaded(), style.shading == Shading::White);
        let shading = if is_shaded { Shading::Shaded } else { style.shading };
        let has_triangles = scene.branches(Kind::Triangles).total() > 0;
        let points = PointSizes::new(view.size, scene);
        // The view is tested even with culling off, since eye-dome lighting shades surfaces too.
        let sees_cloud = scene.has_cloud() && {
            let view = Some(lens.frustum(points.most.into()));
            let mut waves = Waves::new(scene.branches(Kind::Points), lens.eye, view, 0.0);
            waves.next_wave(|_| false).is_some()
        };
        let steps = [
            (!shot.caps.is_empty()).then_some(Step::Caps),
            (settings.culling && real.is_some()).then_some(Step::Occluders),
            Some(Step::Surfaces),
            is_white.then_some(Step::Edges),
            real.is_some_and(|real| real.sky.is_daylight).then_some(Step::Ground),
            shows_sky.then_some(Step::Sky),
            (is_shaded && !shot.tints.is_empty()).then_some(Step::Tints),
            (settings.lines || !has_triangles).then_some(Step::Lines),
            Some(Step::Points),
            sees_cloud.then_some(Step::EyeDome),
            is_shaded.then_some(Step::Glass),
            (!shot.highlights.is_empty()).then_some(Step::Highlights),
            (!shot.ghosts.is_empty()).then_some(Step::Ghosts),
        ];
        let is_filmed = !shot.is_still && real.is_some_and(|real| real.is_baked);
        let fxaa = is_filmed && driver.is_software && settings.antialias.chosen().is_none();
        let is_saved_in_real_light = haste == Haste::Waits && real.is_some() && !fxaa;
        // Its thin walls, seen from afar, are mostly edges.
        let is_lit_cutaway = !shot.caps.is_empty() && real.is_some();
        let antialias = settings
            .antialias
            .chosen()
            .unwrap_or(!driver.is_software || is_saved_in_real_light || is_lit_cutaway);
        // Multisampling would not smooth the leaves on a card, and a clip plane would cut it in the wrong place.
        let takes_impostors = !antialias && lens.clip_planes.is_empty();
        let policy = Policy {
            pixels: settings.detail,
            haste,
            in_real_light: real.is_some(),
            takes_impostors,
        };
        let usual_anisotropy = if driver.is_software { 1 } else { GPU_ANISOTROPY };
        let background =
            if shading == Shading::Xray { [0.0; 3] } else { environment.plain_background() };
        let hides_what_is_behind =
            lens.near.is_some() && (is_shaded || shading == Shading::Normals);
        Self {
            steps: steps.into_iter().flatten().collect(),
            antialias,
            fxaa,
            anisotropy: settings.anisotropy.chosen().unwrap_or(usual_anisotropy),
            clear_color: (!shows_sky).then_some(background),
            frustum_culling: settings.culling,
            occlusion_culling: settings.culling && hides_what_is_behind,
            detail: (policy.pixels > 0.0 && is_shaded && lens.near.is_some()).then_some(policy),
            outlines: environment.lines_are_outlines() && is_lit && is_shaded && has_triangles,
            lifts_shadows: environment.is_scan && real.is_none() && settings.adapt,
            fading_doors: if is_shaded { fading_doors(shot) } else { BTreeMap::new() },
            conditions: Conditions {
                shading,
                lighting,
                light_counts: lights.counts,
                real,
                shows_sky,
                is_white,
                gain: 1.0,
                fog: environment.fog.is_some(),
                clip_planes: lens.clip_planes.len() as u8,
            },
            lights,
            points,
        }
    }
}

pub(super) fn fading_doors(shot: Shot) -> BTreeMap<u32, f32> {
    let mut doors = shot.scene.fading_doors(shot.view.pose.eye);
    if shot.is_still {
        doors.retain(|_, opacity| std::mem::take(opacity) < OPEN_DOOR);
    }
    doors
}
