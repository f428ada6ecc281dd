//! The planes of a section, and the caps that fill what they cut.

use super::job::Job;
use super::update::Mailbox;
use crate::base::camera::ClipPlane;
use crate::base::geometry::{Bounds, Vec3};
use crate::plan;
use crate::walk::Walk;

type Cut = (Vec<ClipPlane>, Vec<[Vec3; 3]>);

#[derive(Default)]
pub struct Section {
    /// The first is the one that is dragged. Only a note from another tool brings more.
    pub planes: Vec<ClipPlane>,
    /// Whether the next click lays the plane on a face.
    pub picks_a_face: bool,
    /// What is drawn trails the planes by the time that the caps take, so that the two always agree.
    drawn: Cut,
    cutting: Job<Cut>,
    /// The planes and the version of what is hidden that the caps were last asked for with.
    asked: Option<(Vec<ClipPlane>, u64)>,
}

impl Section {
    pub fn is_on(&self) -> bool {
        !self.planes.is_empty()
    }

    pub fn outdate(&mut self) {
        self.asked = None;
    }

    pub fn refresh(&mut self, walk: &Walk, window: &Mailbox) {
        self.cutting.answer().into_iter().for_each(|cut| self.drawn = cut);
        let wanted = Some((self.planes.clone(), walk.scene.state.hidden_version));
        if self.is_on()
            && !self.cutting.is_pending()
            && std::mem::replace(&mut self.asked, wanted) != self.asked
        {
            let (scene, planes, h) = (walk.scene.clone(), self.planes.clone(), walk.eye_height());
            self.cutting.start(window, move || (planes.clone(), plan::caps(&scene, &planes, h)));
        }
    }

    pub fn cut(&self) -> (&[ClipPlane], &[[Vec3; 3]]) {
        (&self.drawn.0, &self.drawn.1)
    }

    /// How far the first plane can go back and forth, and still cut these bounds.
    pub fn travel(&self, bounds: &Bounds) -> [f64; 2] {
        let depths = self
            .planes
            .iter()
            .take(1)
            .flat_map(|plane| bounds.corners().map(|it| plane.depth_of(it)));
        depths.fold([0.0; 2], |[least, most], depth| [least.min(depth), most.max(depth)])
    }

    /// Moves the first plane deeper into what is kept, but not out of these bounds.
    pub fn push(&mut self, depth: f64, bounds: &Bounds) {
        let [least, most] = self.travel(bounds);
        self.planes
            .iter_mut()
            .take(1)
            .for_each(|plane| plane.point += plane.normal * depth.clamp(least, most));
    }
}
