//! The plan that the window shows, and the doll's house. Both are worked out on other threads.

use super::Update;
use super::marks::Inset;
use crate::base::camera::{ClipPlane, Pose, View};
use crate::base::geometry::{UP, Vec3};
use crate::plan::{self, Area, Cut, Extras, Point, Subject};
use crate::walk::{Mode, Walk};
use crate::world::World;
use std::sync::{Arc, Weak};
use winit::event_loop::EventLoopProxy;

/// The plan is drawn this many times as large as it is shown, which is what smooths best.
const OVERSIZE: f64 = 1.5;
/// In eye heights above the floor. It is under any ceiling, and above the doors' handles.
const DOLLS_HOUSE_HEIGHT: f64 = 1.2;

pub struct Drawn {
    pub picture: Arc<egui::ColorImage>,
    pub page: Area,
    pub shown: Area,
    pub floor: f64,
}

pub struct Lid {
    pub plane: ClipPlane,
    pub caps: Vec<[Vec3; 3]>,
}

/// What has been worked out for a storey, by the number of the request.
pub enum Work {
    Plan(Drawn),
    Lid(Lid),
}

#[derive(Default)]
pub struct Map {
    pub shows_plan: bool,
    /// While the lid is off: where the walk was, if it was not in orbit.
    pub dolls_house: Option<Option<(Mode, Pose)>>,
    /// What the two show, and what the storey keys count from.
    pub storey: Option<usize>,
    pub plan: Option<Drawn>,
    pub lid: Option<Lid>,
    world: Weak<World>,
    /// The storey and the number of hidings that each was last asked for with.
    asked: [Option<(Option<usize>, usize)>; 2],
    pub request: [u64; 2],
}

impl Map {
    /// For another world. It takes no answer that was meant for this one.
    pub fn successor(&self) -> Self {
        Self { request: self.request.map(|number| number + 1), ..Self::default() }
    }

    /// Brings the storey up to date, unless the walk is in orbit.
    pub fn locate(&mut self, walk: &Walk) {
        if !self.world.ptr_eq(&Arc::downgrade(&walk.scene.world)) {
            (self.world, self.asked) = (Arc::downgrade(&walk.scene.world), [None; 2]);
        }
        let (here, count) =
            (walk.building.storey_at(walk.body().feet.y), walk.building.storeys().len());
        let kept = self.storey.filter(|&storey| storey < count);
        self.storey = if walk.mode() == Mode::Orbit { kept.or(here) } else { here.or(kept) }
            .or((count > 0).then_some(0));
    }

    pub fn floor(&self, walk: &Walk) -> f64 {
        self.storey.map_or(walk.scene.bulk.min.y, |storey| walk.building.storeys()[storey].height)
    }

    /// Asks for whatever is shown and out of date.
    pub fn refresh(
        &mut self,
        walk: &Walk,
        [width, height]: [u32; 2],
        window: &EventLoopProxy<Update>,
    ) {
        self.dolls_house.take_if(|_| walk.mode() != Mode::Orbit);
        for (kind, is_shown) in
            [self.shows_plan, self.dolls_house.is_some()].into_iter().enumerate()
        {
            if is_shown {
                self.locate(walk);
                let wanted = Some((self.storey, walk.scene.state.hidings.len()));
                if std::mem::replace(&mut self.asked[kind], wanted) != wanted {
                    self.request[kind] += 1;
                    let (walk, window, number) = (walk.clone(), window.clone(), self.request[kind]);
                    let (cut, floor) =
                        (self.storey.map_or(Cut::Here, Cut::Storey), self.floor(&walk));
                    std::thread::spawn(move || {
                        let work = if kind == 0 {
                            draw(&walk, cut, [width / 2, height])
                        } else {
                            Some(lid(&walk, floor))
                        };
                        work.map(|work| {
                            drop(window.send_event(Update::Map(Box::new(work), number)))
                        })
                    });
                }
            }
        }
    }

    pub fn receive(&mut self, work: Work, number: u64) {
        match work {
            Work::Plan(drawn) if number == self.request[0] => self.plan = Some(drawn),
            Work::Lid(lid) if number == self.request[1] => self.lid = Some(lid),
            _ => {}
        }
    }

    pub fn inset(&self, walk: &Walk) -> Option<Inset> {
        let (plan, pose) = (self.plan.as_ref().filter(|_| self.shows_plan)?, walk.pose());
        let you = (Point::new(pose.eye.x, pose.eye.z) - plan.page.min)
            .zip(plan.page.size(), |at, side| at / side);
        Some(Inset {
            picture: plan.picture.clone(),
            you,
            heading: Point::new(pose.heading().x, pose.heading().z),
        })
    }

    /// Takes the lid off a view, if it is off, and returns the caps.
    pub fn cut_open(&self, view: &mut View) -> &[[Vec3; 3]] {
        view.clip_planes.extend(self.open_lid().map(|lid| lid.plane));
        self.open_lid().map_or(&[], |lid| &lid.caps)
    }

    pub fn open_lid(&self) -> Option<&Lid> {
        self.lid.as_ref().filter(|_| self.dolls_house.is_some())
    }
}

fn draw(walk: &Walk, cut: Cut, room: [u32; 2]) -> Option<Work> {
    let subject = Subject::of(walk, cut).ok()?;
    let sheet = plan::draw(walk, &subject, Extras::default());
    let pixels =
        sheet.picture(room.map(|side| (f64::from(side.clamp(200, 1300)) * OVERSIZE) as u32));
    let picture = egui::ColorImage::from_rgb(
        [pixels.width(), pixels.height()].map(|side| side as usize),
        &pixels,
    );
    Some(Work::Plan(Drawn {
        picture: picture.into(),
        page: sheet.page,
        shown: sheet.shown,
        floor: subject.floor,
    }))
}

fn lid(walk: &Walk, floor: f64) -> Work {
    let height = floor + DOLLS_HOUSE_HEIGHT * walk.eye_height();
    let caps = plan::caps(&walk.scene, height, walk.eye_height());
    Work::Lid(Lid { plane: ClipPlane { point: UP * height, normal: -UP }, caps })
}
