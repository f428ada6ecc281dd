//! The two views of a storey: the plan in the corner, and the doll's house, which is a cutaway.

use super::job::Job;
use super::marks::Inset;
use super::travel::{NEAR_A_CLICK, go, ride_lift, stand_near};
use super::update::Mailbox;
use crate::base::camera::{ClipPlane, Pose};
use crate::base::diagnostic::{printable, quoted};
use crate::base::geometry::{UP, Vec3, rounded};
use crate::base::plane::in_plan;
use crate::plan::{self, Area, Cut, Extras, Point, Subject};
use crate::settings::Action;
use crate::walk::{Event, Mode, Walk};
use cgmath::InnerSpace;
use std::mem::replace;
use std::sync::Arc;

/// The plan is drawn this many times as large as it is shown, which is what smooths best.
const OVERSIZE: f64 = 1.5;
/// In eye heights above the floor. It is under any ceiling, and above the doors' handles.
const DOLLS_HOUSE_HEIGHT: f64 = 1.2;
/// In degrees.
const DOLLS_HOUSE_PITCH: f64 = -52.0;
/// In eye heights: how far from where you are you may be put on another storey.
const NEAR_ON_A_STOREY: f64 = 12.0;

struct Drawn {
    picture: Arc<egui::ColorImage>,
    page: Area,
    shown: Area,
    floor: f64,
}

/// The plane that cuts the doll's house open, and the triangles that close the walls there.
type Lid = (ClipPlane, Vec<[Vec3; 3]>);

#[derive(Default)]
pub struct Map {
    pub shows_plan: bool,
    /// While the lid is off: where the walk was, if it was not in orbit.
    dolls_house: Option<Option<(Mode, Pose)>>,
    /// The storey that both views show, and that the storey keys count from.
    storey: Option<usize>,
    plan: Option<Drawn>,
    lid: Option<Lid>,
    drawing: Job<Option<Drawn>>,
    cutting: Job<Lid>,
    /// The storey and the version of what is hidden that the plan and the lid were last asked for with.
    asked: [Option<(Option<usize>, u64)>; 2],
}

impl Map {
    /// Brings the storey up to date, unless the walk is in orbit.
    fn locate(&mut self, walk: &Walk) -> Cut {
        let count = walk.building.storeys().len();
        let here = walk.building.storey_at(walk.body().feet.y);
        let kept = self.storey.filter(|&storey| storey < count);
        self.storey = if walk.mode() == Mode::Orbit { kept.or(here) } else { here.or(kept) }
            .or((count > 0).then_some(0));
        self.storey.map_or(Cut::Here, Cut::Storey)
    }

    /// Takes what has been worked out, and asks for whatever is shown and out of date.
    pub fn refresh(&mut self, walk: &Walk, [width, height]: [u32; 2], window: &Mailbox) {
        self.plan = self.drawing.answer().flatten().or(self.plan.take());
        self.lid = self.cutting.answer().or(self.lid.take());
        self.dolls_house.take_if(|_| walk.mode() != Mode::Orbit);
        if !self.shows_plan && self.dolls_house.is_none() {
            return;
        }
        let cut = self.locate(walk);
        let wanted = Some((self.storey, walk.scene.state.hidden_version));
        if self.shows_plan && replace(&mut self.asked[0], wanted) != wanted {
            let walk = walk.clone();
            self.drawing.start(window, move || draw(&walk, cut, [width / 2, height]));
        }
        if self.dolls_house.is_some() && replace(&mut self.asked[1], wanted) != wanted {
            let (scene, h) = (walk.scene.clone(), walk.eye_height());
            let floor =
                self.storey.map_or(scene.bulk.min.y, |at| walk.building.storeys()[at].height);
            let top = floor + DOLLS_HOUSE_HEIGHT * h;
            let plane = ClipPlane { point: UP * top, normal: -UP };
            self.cutting.start(window, move || (plane, plan::caps(&scene, &[plane], h)));
        }
    }

    /// Has both views worked out again, for a new version of the world.
    pub fn outdate(&mut self) {
        self.asked = [None; 2];
    }

    pub fn inset(&self, walk: &Walk) -> Option<Inset> {
        let (plan, pose) = (self.plan.as_ref().filter(|_| self.shows_plan)?, walk.pose());
        let [eye, heading] = [pose.eye, pose.heading()].map(in_plan);
        let you = (eye - plan.page.min).zip(plan.page.size(), |at, side| at / side);
        Some(Inset { picture: plan.picture.clone(), you, heading })
    }

    /// Goes to the point at these shares of the way across and down the plan, and returns whether
    /// there was room to stand. A click on the margin gives `None`.
    pub fn click(&self, walk: &mut Walk, shares: Point) -> Option<bool> {
        let plan = self.plan.as_ref()?;
        let at = plan.page.min + shares.zip(plan.page.size(), |share, side| share * side);
        let point = Vec3::new(at.x, plan.floor, at.y);
        plan.shown.holds(at).then(|| stand_near(walk, point, NEAR_A_CLICK))
    }

    /// Returns what to tell the user.
    pub fn change_storey(&mut self, walk: &mut Walk, by: isize) -> String {
        if let Some(car) = walk.car() {
            let (name, way) = (quoted(&*car.name), if by > 0 { "up" } else { "down" });
            let has_stop = car.next_stop(car.ride(&walk.scene).goal, by < 0).is_some();
            walk.apply(Event::Press(if by > 0 { Action::StoreyUp } else { Action::StoreyDown }));
            return if has_stop {
                format!("Going {way}")
            } else {
                format!("{name} goes no farther {way}")
            };
        } else if let Some(lift) = ride_lift(walk, by > 0) {
            self.locate(walk);
            let storey = self
                .storey
                .map(|storey| format!(" to {}", printable(&walk.building.storey_in_words(storey))));
            return format!("By {}{}", quoted(lift), storey.unwrap_or_default());
        }
        self.locate(walk);
        let next = self.storey.and_then(|storey| storey.checked_add_signed(by));
        let Some(next) = next.filter(|&next| next < walk.building.storeys().len()) else {
            return format!("There is no storey {}", if by > 0 { "above" } else { "below" });
        };
        let feet = Vec3 { y: walk.building.storeys()[next].height, ..walk.body().feet };
        if walk.mode() != Mode::Orbit && !stand_near(walk, feet, NEAR_ON_A_STOREY) {
            return format!("There is nowhere near here to stand on storey {next}");
        }
        self.storey = Some(next);
        let storey = printable(&walk.building.storey_in_words(next));
        format!("On {storey}, at {} {}", rounded(feet.y, 2), walk.unit())
    }

    /// Goes from a walk to an orbit over the storey, or back. Returns whether the lid is now off.
    pub fn toggle_dolls_house(&mut self, walk: &mut Walk, fov: f64) -> bool {
        if let Some(before) = self.dolls_house.take() {
            before.into_iter().for_each(|(mode, pose)| go(walk, mode, pose));
            return false;
        }
        let (cut, h) = (self.locate(walk), walk.eye_height());
        let before = (walk.mode() != Mode::Orbit).then(|| (walk.mode(), walk.pose()));
        if let (Some((_, pose)), Ok(subject)) = (before, Subject::of(walk, cut)) {
            let [_, building] = subject.shown(&walk.scene, Area::around([]), h);
            let centre = Vec3::new(building.centre().x, subject.floor, building.centre().y);
            let distance = building.size().magnitude() / 2.0 / (fov.to_radians() / 2.0).sin();
            let view = Pose { pitch: DOLLS_HOUSE_PITCH, ..pose };
            let eye = centre - view.forward() * distance.max(3.0 * h);
            go(walk, Mode::Orbit, Pose { eye, ..view });
        }
        self.dolls_house = Some(before);
        true
    }

    pub fn is_dolls_house(&self) -> bool {
        self.dolls_house.is_some()
    }

    /// The plane and the caps of the doll's house. Both are empty while the lid is on.
    pub fn lid(&self) -> (&[ClipPlane], &[[Vec3; 3]]) {
        let open = self.lid.as_ref().filter(|_| self.dolls_house.is_some());
        open.map_or((&[], &[]), |(plane, caps)| (std::slice::from_ref(plane), caps))
    }
}

fn draw(walk: &Walk, cut: Cut, room: [u32; 2]) -> Option<Drawn> {
    let subject = Subject::of(walk, cut).ok()?;
    let sheet = plan::draw(walk, &subject, Extras::default());
    let pixels =
        sheet.picture(room.map(|side| (f64::from(side.clamp(200, 1300)) * OVERSIZE) as u32));
    let size = [pixels.width(), pixels.height()].map(|side| side as usize);
    let picture = egui::ColorImage::from_rgb(size, &pixels).into();
    Some(Drawn { picture, page: sheet.page, shown: sheet.shown, floor: subject.floor })
}
