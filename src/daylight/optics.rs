//! Follows one ray through a scene whose surfaces are as the `[daylight]` settings assume.

use super::pane::Pane;
use crate::base::geometry::Vec3;
use crate::light::{
    GROUND, RayHit, RayScene, Rgb, Space, Surface, SurfacePoint, Tracer, Transmission,
};
use crate::scene::{Kind, Scene};
use crate::settings::{Daylight, Share};
use crate::world::metre;
use glam::{Vec2, Vec3A};

/// The flat BVH holds this many triangles. Rays are still exact in a larger scene, but slower.
const MOST_PRIMITIVES: u64 = 3_000_000;
/// In metres. The faces of glass within this depth are one window, as the two of a pane or the six of triple glazing are.
const DEEPEST_GLAZING: f32 = 0.35;
/// A ray is taken to cross glazing at a cosine of at least this.
const MOST_GRAZING: f32 = 0.05;
/// A surface faces up or down if its normal's Y is beyond this, as that of a roof at 45° is.
const FACING: f32 = 0.7;
/// A translucent surface is no glass if its alpha is within this of 1. Nor is a texture's hole, within this of 0.
const NEARLY: f32 = 0.05;
/// A reflection is dropped when it carries less than this share of a ray's light.
const FAINTEST: f32 = 0.002;
/// The reflectance of the ground around a model whose floors have their own colours.
const USUAL_GROUND: f32 = 0.2;

pub struct Optics {
    tracer: Tracer,
    assumed: Daylight,
    /// The length of a metre in the tracer's space.
    pub metre: f32,
}

/// Where some of a ray ends, with the share of the light from there that reaches the ray's start.
pub enum End {
    /// The share is already multiplied by the radiance of the sky, or of the land beyond the model.
    Sky(f32),
    /// The share is already multiplied by the reflectance.
    Surface { spot: SurfacePoint, share: Rgb, is_through_glass: bool },
}

#[derive(PartialEq)]
enum Matter {
    Opaque,
    Glass,
    Nothing,
}

/// The CIE overcast sky is three times as bright overhead as at the horizon. Radiance is scaled so that its cosine-weighted
/// mean over the sky is 1, which makes that mean the daylight factor anywhere else.
fn overcast(sine_of_height: f32) -> f32 {
    (1.0 + 2.0 * sine_of_height) * 3.0 / 7.0
}

impl Optics {
    /// Rays are most precise near the focus.
    pub fn new(scene: &Scene, assumed: Daylight, focus: Vec3, eye_height: f64) -> Self {
        let space = Space::new(&scene.bulk, focus, eye_height);
        let geometry = RayScene::outdoors(scene.clone(), space, eye_height, MOST_PRIMITIVES);
        let metre = (metre(eye_height) / space.unit) as f32;
        Self { tracer: Tracer::new(geometry.into(), focus), assumed, metre }
    }

    pub fn space(&self) -> &Space {
        &self.tracer.geometry.space
    }

    #[inline]
    fn matter(&self, surface: &Surface, at: Vec2) -> Matter {
        match surface.transmission {
            Transmission::Opaque => Matter::Opaque,
            Transmission::Door if self.assumed.shut_doors => Matter::Opaque,
            Transmission::Door | Transmission::Shade => Matter::Nothing,
            Transmission::Cutout if self.tracer.stops(surface, at) => Matter::Opaque,
            Transmission::Cutout => Matter::Nothing,
            Transmission::Glass => self.translucent_matter(surface, at),
        }
    }

    #[inline(never)]
    fn translucent_matter(&self, surface: &Surface, at: Vec2) -> Matter {
        let (scene, paint) = (&self.tracer.geometry.scene, self.tracer.paint(surface));
        let is_in_open_door = !self.assumed.shut_doors
            && scene.is_door(
                surface.instance,
                scene.face(surface.instance, Kind::Triangles, surface.triangle),
            );
        match paint.own_color(at).w {
            _ if is_in_open_door => Matter::Nothing,
            alpha if alpha < NEARLY && paint.look.texture.is_some() => Matter::Nothing,
            alpha if alpha > 1.0 - NEARLY => Matter::Opaque,
            _ => Matter::Glass,
        }
    }

    /// The first hit on anything opaque, or on glass beyond a distance.
    #[inline]
    fn first_hit(&self, from: Vec3A, way: Vec3A, reach: f32, glass_beyond: f32) -> Option<RayHit> {
        self.tracer.first_where(from, way, reach, |surface, at, distance| {
            match self.matter(surface, at) {
                Matter::Opaque => true,
                Matter::Glass => distance >= glass_beyond,
                Matter::Nothing => false,
            }
        })
    }

    /// The first surface that stops light, which glass does not unless it is set to pass none.
    pub fn landing(&self, from: Vec3A, way: Vec3A) -> Option<RayHit> {
        let is_dark = self.assumed.glass == Share::Fixed(0.0);
        self.first_hit(from, way, f32::INFINITY, if is_dark { 0.0 } else { f32::INFINITY })
    }

    /// Whether nothing parts two points, not even glass.
    pub fn joins(&self, from: Vec3A, to: Vec3A) -> bool {
        let (way, length) = (to - from).normalize_and_length();
        self.first_hit(from, way, length, 0.0).is_none()
    }

    /// Tells where the light along a ray comes from. Each window passes some of the ray, and reflects some.
    pub fn follow(&self, from: Vec3A, way: Vec3A, ends: &mut impl FnMut(End)) {
        self.follow_share(from, way, 1.0, ends)
    }

    fn follow_share(&self, from: Vec3A, way: Vec3A, mut share: f32, ends: &mut impl FnMut(End)) {
        let mut glass_beyond = 0.0;
        while let Some(hit) = self.first_hit(from, way, f32::INFINITY, glass_beyond) {
            if self.matter(&hit.surface, hit.weights) == Matter::Opaque {
                let (spot, share) = (hit.spot, share * self.reflectance(&hit));
                return ends(End::Surface { spot, share, is_through_glass: glass_beyond > 0.0 });
            }
            let cosine = -way.dot(hit.spot.normal);
            let split = self.pane(&hit).split(cosine);
            // Between two panes a grazing ray would otherwise go to and fro without end.
            let reflected = share * split.reflected.min(1.0 - NEARLY);
            if reflected > FAINTEST {
                self.follow_share(hit.spot.point, way.reflect(hit.spot.normal), reflected, ends);
            }
            share *= split.passed;
            glass_beyond =
                (hit.distance + DEEPEST_GLAZING * self.metre / cosine.max(MOST_GRAZING)).next_up();
        }
        ends(End::Sky(share * if way.y > 0.0 { overcast(way.y) } else { self.ground() }))
    }

    fn ground(&self) -> f32 {
        self.assumed.floors.fixed().unwrap_or(USUAL_GROUND)
    }

    fn pane(&self, hit: &RayHit) -> Pane {
        let own = || 1.0 - self.tracer.paint(&hit.surface).own_color(hit.weights).w;
        Pane::passing(self.assumed.glass.fixed().unwrap_or_else(own))
    }

    #[inline]
    fn reflectance(&self, hit: &RayHit) -> Rgb {
        let assumed = match hit.spot.normal.y {
            _ if hit.surface.instance == GROUND => return Rgb::splat(self.ground()),
            y if y > FACING => self.assumed.floors,
            y if y < -FACING => self.assumed.ceilings,
            _ => self.assumed.walls,
        };
        let own = || {
            Rgb::from_vec4(self.tracer.paint(&hit.surface).own_color(hit.weights))
                .clamp(Rgb::ZERO, Rgb::ONE)
        };
        assumed.fixed().map_or_else(own, Rgb::splat)
    }
}
