//! Turns held actions, events and time into poses, on a fixed time step. Nothing here knows a window, a clock or
//! OpenGL.

mod bob;
pub mod body;
mod build;
pub mod climbing;
mod doors;
mod input;
pub mod leg;
pub mod lifts;
pub mod pilot;
mod record;
pub mod script;
pub mod stand;
mod walker;

pub use build::Build;
pub use input::{Entry, Event, Mode, STEPS_A_SECOND};

use crate::base::Named;
use crate::base::camera::{EYE_CLEARANCE, Pose, Projection, View};
use crate::base::geometry::{UP, Vec3};
use crate::building::{Building, Car};
use crate::scene::{Scene, Zone};
use crate::settings::{Action, Held, Settings, Style};
use crate::world::unit_name;
use record::Recording;
use std::sync::Arc;
use walker::Walker;

#[derive(Clone, Copy, Debug)]
pub struct Beginning {
    pub pose: Pose,
    pub mode: Mode,
    pub mode_is_guessed: bool,
    pub eye_height: f64,
    /// The world's own start. Walking takes up there after an orbit over no floor, or a `RESTART` zone.
    pub world_start: Option<Pose>,
}

#[derive(Clone)]
pub struct Walk {
    /// The scene as it is now, after time has passed, doors have opened and things have been hidden.
    pub scene: Scene,
    pub building: Arc<Building>,
    settings: Settings,
    beginning: Beginning,
    walker: Walker,
    /// The pose one step ago. The pose that is drawn is interpolated between this and the walker's.
    previous: Pose,
    steps: u64,
    /// The time in steps, which is less than one behind `steps`.
    clock: f64,
    /// Whether a step with nothing held would change nothing.
    resting: bool,
    /// Whether the mode was chosen automatically, and not by the user.
    mode_is_guessed: bool,
    restarts: u32,
    recording: Option<Recording>,
}

impl Walk {
    pub fn new(
        building: impl Into<Arc<Building>>,
        settings: Settings,
        beginning: Beginning,
    ) -> Self {
        let building = building.into();
        let mut scene = building.scene().clone();
        (scene.state.passes_doors, scene.state.counts_frames) = settings.body.door_rules();
        let build = Build::new(beginning.eye_height, &settings);
        let walker = Walker::new(beginning.pose, beginning.mode, build, &scene);
        Self {
            scene,
            building,
            settings,
            beginning,
            walker,
            previous: walker.pose(),
            steps: 0,
            clock: 0.0,
            resting: false,
            mode_is_guessed: beginning.mode_is_guessed,
            restarts: 0,
            recording: None,
        }
    }

    pub fn pose(&self) -> Pose {
        self.previous.lerp(&self.walker.pose(), 1.0 - (self.steps as f64 - self.clock))
    }

    pub fn view(&self, style: &Style) -> View {
        View {
            pose: self.pose(),
            projection: match style.render.upright {
                true => Projection::Upright(style.fov),
                false => Projection::Perspective(style.fov),
            },
            size: style.size,
            clearance: EYE_CLEARANCE * self.eye_height(),
            clip_planes: Vec::new(),
        }
    }

    pub fn clock(&self) -> f64 {
        self.clock
    }

    pub fn seconds(&self) -> f64 {
        self.clock / STEPS_A_SECOND
    }

    pub fn mode(&self) -> Mode {
        self.walker.mode
    }

    pub fn eye_height(&self) -> f64 {
        self.walker.eye_height()
    }

    pub fn build(&self) -> Build {
        Build::new(self.beginning.eye_height, &self.settings)
    }

    pub fn speed(&self) -> f64 {
        self.settings.walk_speed(self.eye_height()) * self.walker.speed_factor
    }

    pub fn is_grounded(&self) -> bool {
        self.walker.is_grounded(&self.settings)
    }

    /// Returns the smallest zone that the feet are in.
    pub fn zone(&self) -> Option<&Zone> {
        self.build().zone_at(self.scene.places(), self.walker.feet())
    }

    pub fn body(&self) -> body::Body {
        self.walker.body
    }

    /// The lift that the feet stand in.
    pub fn car(&self) -> Option<&Car> {
        let mut cars = self.building.cars().iter().filter(|_| self.mode() == Mode::Walk);
        cars.find(|car| lifts::is_aboard(car, &self.walker.body, &self.scene))
    }

    /// How often a zone has sent the feet back.
    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    /// Returns the walking speed and the running speed.
    pub fn paces(&self) -> [f64; 2] {
        [self.speed(), self.speed() * self.settings.movement.run_multiplier]
    }

    pub fn unit(&self) -> &'static str {
        unit_name(self.eye_height())
    }

    pub fn is_resting(&self) -> bool {
        self.resting
    }

    /// Runs the fixed steps that bring the clock to this time, in steps. Returns whether any ran.
    pub fn advance_to(&mut self, clock: f64, held: Held) -> bool {
        let due = (clock.ceil() as u64).saturating_sub(self.steps);
        if let Some(recording) = &mut self.recording {
            recording.hold(due, held);
        }
        for step in 1..=due {
            self.scene.state.seconds = (self.steps + step) as f64 / STEPS_A_SECOND;
            let before = self.walker;
            self.previous = before.pose();
            if self.resting && held.is_empty() {
                break;
            }
            let visitor = self.walker.step(held, &self.settings, &self.scene);
            let (cars, body) = (self.building.cars(), &mut self.walker.body);
            let rides = visitor.is_solid && lifts::step(cars, body, before.feet(), &mut self.scene);
            let stalled =
                !doors::step(&mut self.scene, &visitor) && !rides && self.walker == before;
            if self.mode() == Mode::Walk && self.enters_restart(before.feet(), self.walker.feet()) {
                let Beginning { pose, world_start, .. } = self.beginning;
                self.jump_to(self.walker.moved(
                    world_start.unwrap_or(pose),
                    Mode::Walk,
                    &self.scene,
                ));
                self.restarts += 1;
            }
            self.resting = stalled && held.is_empty();
            if stalled {
                break;
            }
        }
        self.steps += due;
        self.clock = clock;
        self.scene.state.seconds = self.seconds();
        due > 0
    }

    fn enters_restart(&self, from: Vec3, to: Vec3) -> bool {
        let [from, to] = [from, to].map(|feet| self.build().sole(feet));
        self.scene.places().restart_between(from, to).is_some_and(|zone| !self.begins_in(zone))
    }

    /// Whether the start is inside this zone. Restarting from such a zone would never end.
    fn begins_in(&self, zone: &Zone) -> bool {
        let Beginning { pose, world_start, .. } = self.beginning;
        zone.holds(
            self.build().sole(world_start.unwrap_or(pose).eye - UP * self.build().upright_eye()),
        )
    }

    pub fn apply(&mut self, event: Event) {
        if let Some(recording) = &mut self.recording {
            recording.add(event);
        }
        let before = self.walker.pose();
        match event {
            Event::Look { yaw, pitch } => self.walker.turn(yaw, pitch),
            Event::Wheel(notches) => self.walker.wheel(notches),
            Event::Mode(mode) => self.change_mode(mode),
            Event::Press(Action::NextMode) => self.change_mode(self.mode().next()),
            Event::Pose(pose) => {
                let mode = if self.mode_is_guessed { Mode::Walk } else { self.mode() };
                self.jump_to(self.walker.moved(pose, mode, &self.scene));
                return;
            }
            Event::Press(Action::Restart) => {
                while self.scene.has_hidden_by_hand() {
                    self.scene.unhide();
                }
                let Beginning { pose, mode, .. } = self.beginning;
                self.jump_to(Walker::new(pose, mode, self.build(), &self.scene));
                self.record_whereabouts();
                return;
            }
            Event::Press(Action::Hide) => {
                if let Some(hit) = self.scene.pick(&before) {
                    self.scene.hide([self.scene.select(hit.face)]);
                }
                self.resting = false;
            }
            Event::Press(action @ (Action::StoreyUp | Action::StoreyDown)) => {
                let (cars, goes_down) = (self.building.cars(), action == Action::StoreyDown);
                lifts::send(cars, &self.walker.body, goes_down, &mut self.scene);
                self.resting = false;
            }
            Event::Press(Action::ShowAll) => {
                self.scene.show_all();
                self.walker.reconsider(self.build());
            }
            Event::Press(Action::Unhide) => {
                self.scene.unhide();
                self.walker.reconsider(self.build());
            }
            Event::Press(action) => {
                if let Some(&(_, pose)) =
                    action.view().and_then(|view| self.scene.places().views.get(view))
                {
                    let mode = Mode::suited_to(&pose, self.beginning.eye_height, &self.scene);
                    self.jump_to(self.walker.moved(pose, mode, &self.scene));
                    return;
                }
            }
        }
        // The change shows in full at once, and the step under way carries on beneath it.
        let after = self.walker.pose();
        self.previous.eye += after.eye - before.eye;
        self.previous.turn(after.yaw - before.yaw, after.pitch - before.pitch);
    }

    /// Lets `change` hide and show things. A walker whose floor is taken away flies, and does not fall.
    pub fn change_hidden(&mut self, change: impl FnOnce(&mut Scene)) {
        let floor =
            |walk: &Self| walk.scene.solid_below(walk.walker.pose().eye).map(|hit| hit.point.y);
        let before = floor(self);
        change(&mut self.scene);
        if self.mode() == Mode::Walk && floor(self) < before.map(|y| y - self.build().step) {
            self.apply(Event::Mode(Mode::Fly));
        }
        self.walker.reconsider(self.build());
    }

    fn change_mode(&mut self, mode: Mode) {
        if (self.mode(), mode) == (Mode::Orbit, Mode::Walk)
            && self.settings.movement.collision
            && let Some(pose) = self.pose_after_orbit()
        {
            self.walker = self.walker.moved(pose, self.mode(), &self.scene);
        }
        self.walker.change_mode(mode, &self.settings, &self.scene);
        (self.resting, self.mode_is_guessed) = (false, false);
    }

    /// Chooses where to stand after an orbit. Returns `None` if there is a floor close beneath the eye.
    fn pose_after_orbit(&self) -> Option<Pose> {
        /// A floor within this many eye heights is close enough to fall to.
        const LONGEST_DROP: f64 = 3.0;
        let (pose, h, scene) = (self.walker.pose(), self.eye_height(), &self.scene);
        let below = scene.solid_below(pose.eye).map(|hit| hit.point.y);
        let ground = scene.ground.unwrap_or(scene.lowest());
        if (0.0..LONGEST_DROP * h).contains(&(pose.eye.y - below.unwrap_or(ground))) {
            return None;
        }
        let beside = Vec3 { y: below.unwrap_or(ground) + h, ..pose.eye };
        let here = Pose { eye: beside, pitch: 0.0, ..pose };
        Some(self.beginning.world_start.filter(|_| below.is_none()).unwrap_or(here))
    }

    fn jump_to(&mut self, walker: Walker) {
        (self.walker, self.previous, self.resting) = (walker, walker.pose(), false);
    }

    /// Carries on in a world that has been read again. A walker at rest stays exactly there until
    /// moved, so a save that lacks its floor for a moment costs nothing.
    pub fn replace_world(&mut self, building: Arc<Building>, beginning: Beginning) {
        let mut scene = building.scene().clone();
        scene.carry_on_from(&self.scene);
        (self.scene, self.building, self.beginning) = (scene, building, beginning);
        self.replace_settings(self.settings.clone());
        self.previous = self.walker.pose();
    }

    pub fn replace_settings(&mut self, settings: Settings) {
        self.settings = settings;
        (self.scene.state.passes_doors, self.scene.state.counts_frames) =
            self.settings.body.door_rules();
        self.walker.reconsider(self.build());
    }

    /// From here on, keeps a script that repeats the walk.
    pub fn record(&mut self) {
        self.recording = Some(Recording::default());
        self.record_whereabouts();
    }

    /// Records the mode and pose by applying them as events, so that a replay agrees to the last bit.
    fn record_whereabouts(&mut self) {
        if self.recording.is_some() {
            let (mode, pose) = (self.mode(), self.walker.pose());
            self.apply(Event::Mode(mode));
            self.apply(Event::Pose(pose));
        }
    }

    pub fn recorded_script(&self) -> Option<String> {
        self.recording.as_ref().map(Recording::script)
    }
}
