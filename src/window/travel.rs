//! Getting about without walking there by hand: the plan, the storeys, the doll's house and a double click.

use super::Update;
use super::panels;
use super::viewer::Viewer;
use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, rounded};
use crate::plan::{Cut, Point, Subject};
use crate::reach;
use crate::scene::{FLOOR_NORMAL_Y, Mask, Ray};
use crate::settings::Action;
use crate::walk::script::{Entry, Goal};
use crate::walk::stand;
use crate::walk::{Event, Mode};
use cgmath::InnerSpace;
use std::collections::VecDeque;

/// In eye heights: how far from a click, or from where you are on another storey, you may be put.
const NEAR_A_CLICK: f64 = 0.6;
const NEAR_ON_A_STOREY: f64 = 12.0;
const DOLLS_HOUSE_PITCH: f64 = -52.0;

/// A walk to somewhere that was clicked.
#[derive(Default)]
pub struct Journey {
    /// Counts the requests, so that the answer to an old one is known.
    pub number: u64,
    /// Time stands still while the route is found, since that begins where the walk is.
    pub is_planning: bool,
    pub entries: VecDeque<Entry>,
    /// How far the mouse has moved meanwhile, in counts.
    pub fidget: f64,
}

impl Journey {
    pub fn is_on(&self) -> bool {
        self.is_planning || !self.entries.is_empty()
    }

    pub fn end(&mut self) {
        *self = Self { number: self.number + 1, ..Self::default() };
    }
}

impl Viewer {
    fn go(&mut self, mode: Mode, pose: Pose) {
        let Some(walk) = &mut self.walk else { return };
        self.journey.end();
        // A change of mode may move the eye, and an orbit takes its centre from the pose.
        [Event::Mode(Mode::Fly), Event::Pose(pose), Event::Mode(mode)]
            .into_iter()
            .for_each(|event| walk.apply(event));
    }

    /// Returns whether there was room, within so many eye heights of this point of a floor.
    fn stand_near(&mut self, point: Vec3, reach: f64) -> bool {
        let Some(walk) = &self.walk else { return false };
        let found = stand::nearest(&walk.scene, point, reach * walk.eye_height(), walk.build());
        let pose = found.map(|stand| Pose { eye: stand.body.eye(), pitch: 0.0, ..walk.pose() });
        pose.map(|pose| self.go(Mode::Walk, pose)).is_some()
    }

    pub fn change_storey(&mut self, by: isize) {
        let Some(walk) = &self.walk else { return };
        self.map.locate(walk);
        let next = self
            .map
            .storey
            .and_then(|storey| storey.checked_add_signed(by))
            .filter(|&next| next < walk.building.storeys().len());
        let Some(next) = next else {
            return self
                .notices
                .note(format!("There is no storey {}", if by > 0 { "above" } else { "below" }));
        };
        let (floor, unit, feet) =
            (walk.building.storeys()[next].height, walk.unit(), walk.body().feet);
        let news = match walk.mode() == Mode::Orbit
            || self.stand_near(Vec3 { y: floor, ..feet }, NEAR_ON_A_STOREY)
        {
            true => {
                format!("Storey {}, at {} {unit}", self.map.storey.insert(next), rounded(floor, 2))
            }
            false => format!("There is nowhere near here to stand on storey {next}"),
        };
        self.notices.note(news);
    }

    /// From a walk, it goes to an orbit over the storey, and back again.
    pub fn toggle_dolls_house(&mut self) {
        let Some(walk) = &self.walk else { return };
        if let Some(before) = self.map.dolls_house.take() {
            return before.into_iter().for_each(|(mode, pose)| self.go(mode, pose));
        }
        self.map.locate(walk);
        let (before, h) =
            ((walk.mode() != Mode::Orbit).then(|| (walk.mode(), walk.pose())), walk.eye_height());
        if let (Some((_, pose)), Ok(subject)) =
            (before, Subject::of(walk, self.map.storey.map_or(Cut::Here, Cut::Storey)))
        {
            let [_, building] = subject.shown(&walk.scene, crate::plan::Area::around([]), h);
            let (centre, view) = (
                Vec3::new(building.centre().x, subject.floor, building.centre().y),
                Pose { pitch: DOLLS_HOUSE_PITCH, ..pose },
            );
            let distance =
                building.size().magnitude() / 2.0 / (self.style.fov.to_radians() / 2.0).tan();
            self.go(
                Mode::Orbit,
                Pose { eye: centre - view.forward() * distance.max(3.0 * h), ..view },
            );
        }
        self.map.dolls_house = Some(before);
        let [up, down, back] = [Action::StoreyUp, Action::StoreyDown, Action::DollsHouse]
            .map(|action| panels::keys(&self.settings, action));
        self.notices.note(format!("{down} and {up} change the storey, a double click goes in, and {back} puts the lid back"));
    }

    /// At these shares of the way across and down the page.
    pub fn click_plan(&mut self, shares: Point) {
        let Some(plan) = &self.map.plan else { return };
        let at = plan.page.min + shares.zip(plan.page.size(), |share, side| share * side);
        if plan.shown.holds(at) && !self.stand_near(Vec3::new(at.x, plan.floor, at.y), NEAR_A_CLICK)
        {
            self.notices.note("There is nowhere to stand there".into());
        }
    }

    /// `place` runs from -1 to 1 up the picture, and by the same measure across it.
    pub fn double_click(&mut self, place: Point) {
        let Some(walk) = &self.walk else { return };
        let (pose, spread) = (walk.pose(), (self.style.fov.to_radians() / 2.0).tan());
        let way = (pose.forward()
            + (pose.right() * place.x + pose.right().cross(pose.forward()) * place.y) * spread)
            .normalize();
        let top = self.map.open_lid().map_or(f64::INFINITY, |lid| lid.plane.point.y);
        let is_wanted = |hit: &_| walk.scene.stops(Mask::Solid, hit) && hit.point.y <= top;
        let floor = walk
            .scene
            .nearest_where(Ray::endless(pose.eye, way), is_wanted)
            .0
            .filter(|hit| hit.normal.dot(UP) >= FLOOR_NORMAL_Y);
        match floor.map(|floor| floor.point) {
            Some(spot) if walk.mode() == Mode::Walk => {
                self.journey.end();
                self.journey.is_planning = true;
                let (mut walk, window, number) =
                    (walk.clone(), self.window.clone(), self.journey.number);
                std::thread::spawn(move || {
                    drop(window.send_event(Update::Route(
                        reach::go_to(&mut walk, &Goal::Spot(spot), false),
                        number,
                    )))
                });
            }
            Some(spot) if self.stand_near(spot, NEAR_A_CLICK) => {}
            _ => self.notices.note("Double-click a floor to go there".into()),
        }
    }
}
