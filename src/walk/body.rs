//! The walker's body is a kinematic character controller: a capsule that floats above a disc at the feet.
//!
//! The capsule meets walls and ceilings. The disc finds the floor, so a kerb, a crack or a rough scan
//! never reaches the capsule and cannot snag it. Lengths here are in eye heights.

use super::Build;
use super::build::Posture;
use super::input::STEP_SECONDS;
use crate::base::geometry::{UP, Vec3, ZERO, level, spread_directions, unit};
use crate::scene::{Capsule, Foot, Mask, Ray, Scene};
use cgmath::InnerSpace;
use std::cell::Cell;
use std::f64::consts::PI;

/// On stairs, a stride that gets less than this share of its way is tried again with the head down.
const HINDERED: f64 = 0.7;
pub const JUMP_HEIGHT: f64 = 0.6;
pub const GRAVITY: f64 = 6.1;
/// Feet that are no higher than this above a floor are on it.
const ON_FLOOR: f64 = 1e-4;
pub(super) const MOST_STRIDES: f64 = 128.0;
const STEEPEST_RISE: f64 = 1.2;
/// A closed shape narrower than this is a wall to get out of. A wider one may be meant as a room.
const NARROWEST_ROOM: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Footing {
    Floor,
    /// The capsule rests on an edge or in a crevice, with no floor under the feet.
    Perched,
    /// The hands hold a ladder.
    Hanging,
    Air,
}

#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub velocity: Vec3,
    pub jump: bool,
    pub crouch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub feet: Vec3,
    pub build: Build,
    posture: Posture,
    footing: Footing,
    rising_speed: f64,
}

impl Body {
    /// A body standing exactly here, whatever is in the way.
    pub fn at(feet: Vec3, build: Build, scene: &Scene) -> Self {
        let body = Self::grounded(feet, build, false);
        let floor = body.floor(scene, ON_FLOOR * build.eye_height);
        Self { footing: floor.map_or(Footing::Air, |_| Footing::Floor), ..body }
    }

    /// A body on the floor at this point. On a slope it stands on the uphill side of its feet.
    pub fn standing_on(point: Vec3, build: Build, scene: &Scene) -> Self {
        let floor = Self::at(point, build, scene).floor(scene, ON_FLOOR * build.eye_height);
        Self::at(Vec3::new(point.x, floor.unwrap_or(point.y), point.z), build, scene)
    }

    /// Makes a body that is known to stand on a floor here, without asking the scene.
    pub fn grounded(feet: Vec3, build: Build, crouched: bool) -> Self {
        let posture = if crouched { Posture::Crouched } else { Posture::Upright };
        Self { feet, build, posture, footing: Footing::Floor, rising_speed: 0.0 }
    }

    /// Returns the same body in the same place, with other measures.
    pub fn built(self, build: Build) -> Self {
        Self { build, ..self }
    }

    pub fn is_upright(&self) -> bool {
        self.posture == Posture::Upright
    }

    pub fn is_crouched(&self) -> bool {
        self.posture == Posture::Crouched
    }

    pub fn eye(&self) -> Vec3 {
        self.feet + UP * self.build.upright_eye() * self.posture.eye()
    }

    /// The height of the top of the head above the feet.
    pub fn height(&self) -> f64 {
        self.build.height_when(self.posture)
    }

    pub fn is_grounded(&self) -> bool {
        self.footing != Footing::Air
    }

    pub fn is_hanging(&self) -> bool {
        self.footing == Footing::Hanging
    }

    pub fn is_on_floor(&self) -> bool {
        self.footing == Footing::Floor
    }

    pub fn capsule(&self) -> Capsule {
        let (build, middle) = (self.build, self.build.legs() + self.build.end());
        let height = build.height_when(self.posture);
        Capsule {
            bottom: self.feet + UP * middle,
            length: (height - middle - build.end()).max(0.0),
            radius: build.radius,
            squash: build.radius / build.end(),
        }
    }

    pub fn foot(&self) -> Foot {
        Foot {
            centre: self.feet,
            radius: self.build.foot_radius(),
            floor_normal_y: self.build.floor_normal_y,
        }
    }

    pub fn fits(&self, scene: &Scene) -> bool {
        scene.fits(&self.capsule())
    }

    /// Whether the floor is smooth enough for this level motion: under each wheel, and under the front half of the
    /// body where it ends. It always is for a body that has no wheels.
    pub fn can_roll(&self, motion: Vec3, scene: &Scene) -> bool {
        const SPOKES: u32 = 8;
        /// In radians. A spoke that is square to the motion could lie along a harmless gap.
        const LEAN: f64 = 0.06;
        let Some(ahead) = self.build.rolls.then(|| unit(level(motion))).flatten() else {
            return true;
        };
        let (from, to, ahead) = (self.feet, self.feet + level(motion), ahead * self.build.radius);
        let aside = ahead.cross(UP);
        let spoke = |index: u32| {
            let (sin, cos) =
                (LEAN + (PI - 2.0 * LEAN) * f64::from(index) / f64::from(SPOKES)).sin_cos();
            [if 2 * index == SPOKES { from } else { to }, to + ahead * sin + aside * cos]
        };
        let wheels = [aside, -aside].map(|side| {
            [from, to].map(|at| at + side * self.build.foot_radius() / self.build.radius)
        });
        let tracks: Vec<_> = wheels.into_iter().chain((0..=SPOKES).map(spoke)).collect();
        scene.is_smooth(&tracks, self.foot(), self.build.step_reach())
    }

    /// Where the smooth floor ends within this reach, in each of so many directions.
    pub fn brinks(&self, reach: f64, count: u32, scene: &Scene) -> Vec<Option<Vec3>> {
        let way = |track: u32| {
            let (sin, cos) = (2.0 * PI * f64::from(track) / f64::from(count)).sin_cos();
            Vec3::new(cos, 0.0, sin)
        };
        let tracks = (0..count).map(|track| [self.feet, self.feet + way(track) * reach]);
        let tracks: Vec<_> = tracks.collect();
        let end = |(distance, track): (Option<f64>, u32)| {
            Some(self.feet + way(track) * distance.filter(|&it| it > 0.0)?)
        };
        scene.breaks(&tracks, self.foot(), self.build.step_reach()).zip(0..).map(end).collect()
    }

    fn floor(&self, scene: &Scene, below: f64) -> Option<f64> {
        scene.floor(self.foot(), below, self.build.step_reach())
    }

    /// Runs one fixed step. Returns how far the eye leapt up a stair or out of a crouch, for the view to smooth.
    pub fn step(&mut self, intent: Intent, scene: &Scene) -> f64 {
        let h = self.build.eye_height;
        let is_nimble = !self.build.rolls;
        let intent =
            Intent { jump: intent.jump && is_nimble, crouch: intent.crouch && is_nimble, ..intent };
        let (posture, mut leap) = (self.posture, 0.0);
        self.posture = match intent.crouch {
            true => Posture::Crouched,
            false if posture == Posture::Upright => posture,
            false if Self { posture: Posture::Upright, ..*self }.fits(scene) => Posture::Upright,
            false => posture,
        };
        if intent.jump && self.is_grounded() {
            (self.footing, self.rising_speed) =
                (Footing::Air, (2.0 * GRAVITY * JUMP_HEIGHT).sqrt() * h);
        }
        let motion = intent.velocity * STEP_SECONDS;
        let strides = (motion.magnitude() / self.build.stride()).ceil().clamp(1.0, MOST_STRIDES);
        for _ in 0..strides as u32 {
            let before = self.feet;
            self.stride_or_stoop(motion / strides, scene);
            let moved = self.feet - before;
            if moved.y.abs() > STEEPEST_RISE * level(moved).magnitude() {
                leap += moved.y;
            } else if moved == ZERO {
                break;
            }
        }
        if self.footing != Footing::Floor {
            leap += self.fall(scene);
        }
        leap + h * (self.posture.eye() - posture.eye())
    }

    /// Moves with no gravity, as far as walls and floors allow, and then stands or hangs there.
    pub(super) fn clamber(&mut self, motion: Vec3, scene: &Scene) {
        let landing = (motion.y < 0.0).then(|| self.floor(scene, -motion.y)).flatten();
        self.slide(if landing.is_some() { ZERO } else { motion }, scene, |normal| normal);
        let floor = landing.or_else(|| self.floor(scene, ON_FLOOR * self.build.eye_height));
        let stands = floor.is_some_and(|floor| self.move_to_height(floor, scene));
        self.footing = if stands { Footing::Floor } else { Footing::Hanging };
        self.rising_speed = 0.0;
    }

    /// Strides, and stoops on stairs if that helps, since real stairs often have less headroom than a person needs.
    fn stride_or_stoop(&mut self, motion: Vec3, scene: &Scene) {
        let start = *self;
        let is_hindered =
            |body: &Self| (body.feet - start.feet).dot(motion) < HINDERED * motion.magnitude2();
        self.stride(motion, scene);
        if start.posture == Posture::Upright
            && !self.build.rolls
            && is_hindered(self)
            && start.is_on_stairs(scene)
        {
            let mut stooped = Self { posture: Posture::Stooped, ..start };
            stooped.stride(motion, scene);
            if !is_hindered(&stooped) {
                *self = stooped;
            }
        }
    }

    /// Whether the floor is higher or lower somewhere close by.
    fn is_on_stairs(&self, scene: &Scene) -> bool {
        let (reach, foot) = (self.build.step_reach(), self.foot());
        let is_step = |way: Vec3| {
            let beside = Foot { centre: foot.centre + way * 2.0 * foot.radius, ..foot };
            let floor = scene.floor(Foot { radius: 0.1 * foot.radius, ..beside }, reach, reach);
            floor.is_some_and(|floor| (floor - self.feet.y).abs() > reach / 4.0)
        };
        let ways = [Vec3::unit_x(), Vec3::unit_z()].into_iter().flat_map(|way| [way, -way]);
        self.footing == Footing::Floor && { ways }.any(is_step)
    }

    fn stride(&mut self, motion: Vec3, scene: &Scene) {
        let start = *self;
        if self.try_stride(motion, scene) || motion == ZERO {
            return;
        }
        // There is no headroom on the floor ahead, so its edge acts as a wall. It has no normal to
        // slide by: take the least turn that passes.
        for degrees in [30.0, -30.0, 60.0, -60.0, 80.0, -80.0f64] {
            *self = start;
            let (sin, cos) = degrees.to_radians().sin_cos();
            if self.try_stride((motion * cos + UP.cross(motion) * sin) * cos, scene) {
                return;
            }
        }
        *self = start;
    }

    /// Returns false if the floor rose and the body could not rise with it, or if wheels would leave the floor.
    fn try_stride(&mut self, motion: Vec3, scene: &Scene) -> bool {
        let (start, perched, bumped_head) =
            (*self, self.footing == Footing::Perched, Cell::new(false));
        // A steep slope must stop the body as a wall does, not lift it.
        let as_wall = |normal: Vec3| {
            bumped_head.set(bumped_head.get() || normal.y < -0.1);
            let is_floor = perched && normal.y >= start.build.floor_normal_y;
            if is_floor { normal } else { unit(level(normal)).unwrap_or(normal) }
        };
        self.slide(motion, scene, as_wall);
        if self.footing != Footing::Floor {
            return true;
        } else if !start.can_roll(self.feet - start.feet, scene) {
            return false;
        }
        // On stairs the feet stand on the highest tread that they touch. Under a low ceiling the
        // body may come down to the one beneath its middle.
        if bumped_head.get()
            && let Some(lower) =
                start.floor_under_middle(scene).filter(|&lower| lower < start.feet.y)
        {
            *self = start;
            self.move_to_height(lower, scene);
            self.slide(motion, scene, as_wall);
        }
        let Some(floor) = self.floor(scene, self.build.step_reach()) else {
            self.footing = Footing::Air;
            return true;
        };
        let slack = 1e-6 * self.build.eye_height;
        self.move_to_height(floor, scene)
            || floor < self.feet.y
            || self.floor_under_middle(scene).is_some_and(|lower| lower <= self.feet.y + slack)
    }

    fn floor_under_middle(&self, scene: &Scene) -> Option<f64> {
        let (reach, foot) = (self.build.step_reach(), self.foot());
        scene.floor(Foot { radius: 0.1 * foot.radius, ..foot }, 1.5 * reach, reach)
    }

    /// Moves the feet up or down to this height, and returns whether they got there.
    fn move_to_height(&mut self, height: f64, scene: &Scene) -> bool {
        let rise = height - self.feet.y;
        if rise.abs() < 1e-9 * self.build.eye_height {
            return true;
        }
        let contact = scene.sweep(&self.capsule(), UP * rise);
        self.feet.y = contact.map_or(height, |contact| self.feet.y + rise * contact.fraction);
        let Some(contact) = contact else { return true };
        // A wall that leans by a degree is no ceiling: give way to it.
        if contact.normal.y.abs() < 0.5 {
            self.slide(UP * (height - self.feet.y), scene, |normal| normal);
        }
        (height - self.feet.y).abs() <= 0.3 * rise.abs()
    }

    /// Returns how far the feet were lifted onto a ledge.
    fn fall(&mut self, scene: &Scene) -> f64 {
        let speed_lost = GRAVITY * self.build.eye_height * STEP_SECONDS;
        let rise = (self.rising_speed - speed_lost / 2.0) * STEP_SECONDS;
        let start = self.feet;
        self.rising_speed -= speed_lost;
        if rise <= 0.0
            && let Some(floor) = self.floor(scene, -rise)
            && (self.move_to_height(floor, scene) || floor > start.y)
        {
            (self.footing, self.rising_speed) = (Footing::Floor, 0.0);
            return (self.feet.y - start.y).max(0.0);
        }
        self.feet = start;
        let floor_normal_y = self.build.floor_normal_y;
        let normals = self
            .slide(UP * rise, scene, |normal| if normal.y >= floor_normal_y { UP } else { normal });
        let progress = (self.feet.y - start.y) / rise;
        self.footing = Footing::Air;
        if normals > 0 && rise < 0.0 && progress < 0.01 {
            (self.feet, self.footing, self.rising_speed) = (start, Footing::Perched, 0.0);
        } else if normals > 0 && rise > 0.0 && progress < 0.5 {
            self.rising_speed = 0.0;
        }
        0.0
    }

    /// Collide and slide: moves as far as it can along whatever it meets. Returns how many surfaces that was.
    fn slide(&mut self, wanted: Vec3, scene: &Scene, plane_of: impl Fn(Vec3) -> Vec3) -> usize {
        const MOST_PLANES: usize = 6;
        let (mut planes, mut met) = ([ZERO; MOST_PLANES], 0);
        let (mut motion, mut left) = (wanted, 1.0);
        while met < MOST_PLANES && motion.magnitude2() > 1e-12 * wanted.magnitude2() {
            let contact = scene.sweep(&self.capsule(), motion);
            self.feet += motion * contact.map_or(1.0, |contact| contact.fraction);
            let Some(contact) = contact else { break };
            left *= 1.0 - contact.fraction;
            planes[met] = plane_of(contact.normal);
            met += 1;
            motion = along(wanted, &planes[..met]) * left;
        }
        met
    }

    /// Depenetration: moves the body to the nearest place where it fits, if it does not fit here.
    pub fn free(&mut self, scene: &Scene) {
        let h = self.build.eye_height;
        let start =
            Self { feet: Vec3 { y: self.feet.y.max(scene.lowest()), ..self.feet }, ..*self };
        let is_free = |body: &Self| {
            body.feet.y >= scene.lowest() && body.fits(scene) && !body.is_in_wall(scene)
        };
        if is_free(&start) {
            *self = Self { posture: self.posture, ..Self::at(start.feet, self.build, scene) };
            return;
        }
        // Stay in the room that the eye is in, crouching if need be, before trying the far side of a wall.
        let eye = if self.eye().y > scene.lowest() { self.eye() } else { start.eye() };
        let in_sight = |body: &Self| {
            let way = body.eye() - eye;
            let ray = |ahead| Ray::new(eye + ahead * 1e-6 * h, ahead, way.magnitude());
            unit(way).is_none_or(|ahead| !scene.occluded(ray(ahead), Mask::Solid))
        };
        let everywhere = scene.bounds.farthest_from(start.feet) + 2.0 * h;
        let in_room = |body: Self| body.nearest(0.6 * h, |body| is_free(body) && in_sight(body));
        let found = in_room(start)
            .or_else(|| in_room(Self { posture: Posture::Crouched, ..start }))
            .or_else(|| start.nearest(1.5 * everywhere, is_free))
            .unwrap_or(start);
        *self = Self { posture: found.posture, ..Self::at(found.feet, self.build, scene) };
    }

    fn nearest(&self, reach: f64, suits: impl Fn(&Self) -> bool) -> Option<Self> {
        let compass = [0, 4, 8, 12, 2, 6, 10, 14, 1, 3, 5, 7, 9, 11, 13, 15]
            .map(|point| (f64::from(point) * PI / 8.0).sin_cos());
        let around = compass.map(|(x, z)| Vec3::new(x, 0.0, z)).into_iter();
        let directions = around.chain([UP, -UP]).chain(spread_directions(48));
        let moved = |offset: Vec3| Self { feet: self.feet + offset, ..*self };
        let (mut too_near, mut distance) = (0.0, 0.01 * self.build.eye_height);
        while too_near < reach {
            if let Some(direction) = directions.clone().find(|way| suits(&moved(way * distance))) {
                for _ in 0..8 {
                    let middle = (too_near + distance) / 2.0;
                    let fits = suits(&moved(direction * middle));
                    (too_near, distance) =
                        if fits { (too_near, middle) } else { (middle, distance) };
                }
                return Some(moved(direction * distance));
            }
            (too_near, distance) = (distance, distance * 1.25);
        }
        None
    }

    fn is_in_wall(&self, scene: &Scene) -> bool {
        let centre = self.capsule().bottom;
        let is_narrow = |shape| {
            let to_side = |direction| {
                let ray = Ray::endless(centre, direction);
                let (side, _) =
                    scene.nearest_where(ray, |hit| scene.are_of_one_shape(hit.face, shape));
                side.map_or(0.0, |hit| hit.distance)
            };
            [Vec3::unit_x(), Vec3::unit_z()]
                .into_iter()
                .any(|axis| to_side(axis) + to_side(-axis) < NARROWEST_ROOM * self.build.eye_height)
        };
        scene.shape_around(centre, |face| scene.is_solid(face) && is_narrow(face)).is_some()
    }
}

/// Clips the wanted motion so that it enters none of the planes. It runs along one, along a crease, or stops.
fn along(wanted: Vec3, planes: &[Vec3]) -> Vec3 {
    let entered = planes.iter().rev().filter(|plane| plane.dot(wanted) < 0.0);
    let on_planes = entered.map(|plane| wanted - plane * plane.dot(wanted));
    let pairs =
        (0..planes.len()).flat_map(|at| planes[..at].iter().map(move |b| planes[at].cross(*b)));
    let on_creases = pairs.filter_map(unit).map(|crease| crease * crease.dot(wanted));
    let is_clear =
        |motion: &Vec3| planes.iter().all(|plane| plane.dot(*motion) >= -1e-9 * motion.magnitude());
    on_planes.chain(on_creases).find(is_clear).unwrap_or(ZERO)
}
