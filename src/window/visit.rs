//! A walk through one world with its tools, and what keys and clicks do to them.

use super::changes::Changes;
use super::daylight::Daylight;
use super::editor;
use super::inspect::Inspector;
use super::map::Map;
use super::notes::Notes;
use super::overlay::Contents;
use super::panels::keys;
use super::quotes::Snapshot;
use super::reframing::Reframing;
use super::review::Review;
use super::section::Section;
use super::tape::Tape;
use super::travel::{Journey, NEAR_A_CLICK, floor_under, stand_near};
use super::update::{Mailbox, Update};
use crate::base::Named;
use crate::base::camera::{ClipPlane, Pose};
use crate::base::diagnostic::{counted, printable};
use crate::base::geometry::{Vec3, rounded};
use crate::plan::Point;
use crate::scene::Hit;
use crate::scene::measure::{Mark, Snap};
use crate::settings::{Action, Settings, Style};
use crate::walk::{Event, Mode, Walk};
use crate::world::{Almanac, LightKind, SunAngles};
use cgmath::InnerSpace;
use std::io::Write;

/// The state that ends when another world opens.
pub struct Visit {
    pub walk: Walk,
    pub snapshot: Snapshot,
    pub map: Map,
    pub daylight: Daylight,
    pub journey: Journey,
    pub tape: Tape,
    pub reframing: Reframing,
    pub inspector: Option<Inspector>,
    pub review: Review,
    pub notes: Notes,
    pub changes: Changes,
    pub section: Section,
    /// Where the walk was before an overview.
    pub way_back: Option<(Mode, Pose)>,
    /// Whether clicks mark the ends of measurements.
    pub is_measuring: bool,
    /// The direction from the eye through the pointer, while a tool has the mouse and the pointer is on the view.
    pub pointed_way: Option<Vec3>,
}

impl Visit {
    pub fn new(walk: Walk, snapshot: Snapshot) -> Self {
        let (map, daylight, journey, tape, reframing, inspector) = Default::default();
        let (review, changes, notes, section, way_back, is_measuring, pointed_way) =
            Default::default();
        Self {
            walk,
            snapshot,
            map,
            daylight,
            journey,
            tape,
            reframing,
            inspector,
            review,
            changes,
            notes,
            section,
            way_back,
            is_measuring,
            pointed_way,
        }
    }

    /// Brings the tools up to date with a new version of the world. Returns what to tell the user.
    pub fn reloaded(&mut self, snapshot: Snapshot) -> Option<String> {
        (self.snapshot, self.journey) = (snapshot, Journey::default());
        self.inspector = self.inspector.take().map(|_| Inspector::default());
        self.map.outdate();
        self.section.outdate();
        self.changes.outdate();
        self.notes.sights.clear();
        self.daylight.outdate();
        let lost = self.tape.check(&self.walk) as u64;
        let what = counted(lost, "measurement");
        (lost > 0).then(|| format!("Removed {what}, since what was measured has changed"))
    }

    /// The planes that cut the world open, and the triangles that close it there.
    pub fn cut(&self) -> (&[ClipPlane], &[[Vec3; 3]]) {
        if self.section.is_on() { self.section.cut() } else { self.map.lid() }
    }

    /// The eye as it looks this way, or else where that line of sight enters what is not cut away.
    fn looking(&self, way: Vec3) -> Pose {
        let eye = self.walk.pose().eye;
        let entries =
            self.cut().0.iter().map(|it| -it.depth_of(eye) / it.normal.dot(way).max(1e-9));
        Pose::facing(eye + way * entries.fold(0.0, f64::max), way)
    }

    pub fn hit_toward(&self, way: Vec3) -> Option<Hit> {
        let is_kept = |hit: &Hit| self.cut().0.iter().all(|it| it.depth_of(hit.point) >= 0.0);
        self.walk.scene.pick(&self.looking(way)).filter(is_kept)
    }

    /// The inspector aims with the crosshair, and other tools with the pointer if they can.
    pub fn aimed_way(&self) -> Vec3 {
        self.pointed_way.filter(|_| self.inspector.is_none()).unwrap_or(self.walk.pose().forward())
    }

    /// The surface under the crosshair, while inspecting.
    pub fn aim(&self) -> Option<Hit> {
        self.inspector.as_ref().and_then(|_| self.hit_toward(self.aimed_way()))
    }

    fn aimed_mark(&self) -> Option<Mark> {
        (self.inspector.is_some() || self.is_measuring).then_some(())?;
        self.mark_toward(self.aimed_way())
    }

    /// What is aimed at, snapped to a corner or an edge that is near.
    pub fn aimed_point(&self) -> Option<Vec3> {
        self.mark_toward(self.aimed_way()).map(|mark| mark.point)
    }

    fn mark_toward(&self, way: Vec3) -> Option<Mark> {
        self.mark_on_caps(way).or_else(|| self.tape.aimed(&self.walk, &self.looking(way)))
    }

    /// The mark, if what is seen this way is the filling of a cut.
    pub fn mark_on_caps(&self, way: Vec3) -> Option<Mark> {
        let (eye, entry) = (self.walk.pose().eye, self.looking(way).eye);
        (entry != eye).then(|| {
            Mark::on_caps(self.cut().1, eye, entry, &self.walk.scene, self.walk.eye_height())
        })?
    }

    /// Marks one end of a measurement, at what is aimed at.
    pub fn mark(&mut self) {
        let hit = self
            .hit_toward(self.aimed_way())
            .filter(|_| self.mark_on_caps(self.aimed_way()).is_none());
        if let Some(length) = self.aimed_mark().and_then(|it| self.tape.mark(it, hit, &self.walk)) {
            // A length can be copied from the terminal, but a closed pipe must not end the walk.
            let _ = writeln!(std::io::stdout(), "measured {length}");
        }
    }

    pub fn set_measuring(&mut self, is_on: bool) {
        self.tape.let_go();
        self.inspector.take_if(|_| is_on);
        self.is_measuring = is_on;
    }

    /// What a screenshot keeps of the overlay.
    pub fn measurements(&self) -> Contents {
        let panels =
            self.daylight.panel(&self.walk).into_iter().chain(self.changes.panel()).collect();
        let mark = self.aimed_mark();
        let dimensions = self.tape.dimensions(mark.as_ref(), self.walk.unit());
        let snapped = mark.filter(|mark| mark.snap != Snap::Surface);
        let snap = snapped.map(|mark| (mark.point, mark.snap == Snap::Corner));
        Contents { panels, dimensions, snap, ..Contents::default() }
    }

    /// Returns what to tell the user, if anything.
    pub fn click_plan(&mut self, shares: Point) -> Option<&str> {
        if !self.map.click(&mut self.walk, shares)? {
            return Some("There is nowhere to stand there");
        }
        self.journey = Journey::default();
        None
    }

    /// Returns what to tell the user, if anything.
    pub fn double_click(&mut self, point: Point, style: &Style, window: &Mailbox) -> Option<&str> {
        self.journey = match floor_under(&self.walk, point, style, self.cut().0) {
            Some(spot) if self.walk.mode() == Mode::Walk => Journey::to(spot, &self.walk, window),
            Some(spot) if stand_near(&mut self.walk, spot, NEAR_A_CLICK) => Journey::default(),
            _ => return Some("Double-click a floor to go there"),
        };
        None
    }

    /// Returns what to tell the user, if anything.
    pub fn press(
        &mut self,
        action: Action,
        style: &mut Style,
        settings: &Settings,
        window: &Mailbox,
    ) -> Option<String> {
        use Action::*;
        let aim = self.aim();
        let (walk, key) = (&mut self.walk, |action| keys(settings, action));
        match action {
            Inspect => {
                self.set_measuring(false);
                self.inspector = self.inspector.is_none().then(Inspector::default)
            }
            Plan => self.map.shows_plan ^= true,
            Action::Daylight => self.daylight.step(walk),
            StoreyUp => return Some(self.map.change_storey(walk, 1)),
            StoreyDown => return Some(self.map.change_storey(walk, -1)),
            DollsHouse if self.map.toggle_dolls_house(walk, style.fov) => {
                let [up, down, back] = [StoreyUp, StoreyDown, DollsHouse].map(key);
                return Some(format!(
                    "{down} and {up} change the storey, a double click goes in, and {back} puts the lid back"
                ));
            }
            LockAxis => self.tape.is_locked ^= true,
            ClearMeasurements => self.tape = Tape::default(),
            Measure if self.inspector.is_some() => self.mark(),
            Measure => self.set_measuring(!self.is_measuring),
            Hide | Edit if self.inspector.is_none() => {
                return Some(format!("Press {} first, and aim at something", key(Inspect)));
            }
            Hide if aim.is_none() => {}
            Edit => return Some(edit(&aim?, walk, window.clone())),
            DollsHouse => {}
            _ => return Some(pass_on(action, walk, style, settings)),
        }
        None
    }
}

/// Gives a key to the walk and to its style, and says what came of it.
fn pass_on(action: Action, walk: &mut Walk, style: &mut Style, settings: &Settings) -> String {
    use Action::*;
    let had_hidden = !walk.scene.state.hidden.is_empty();
    walk.apply(Event::Press(action));
    style.press(action, &walk.scene.world);
    let (light, sun) = (style.light_in(&walk.scene.world), style.sun_in(&walk.scene.world));
    match action {
        Hide => format!("Hidden. {} brings it back.", keys(settings, Unhide)),
        Unhide => if had_hidden { "Brought back" } else { "Nothing is hidden" }.into(),
        NextView => format!("View: {}", style.shading.name()),
        NextFilter => format!("Filter: {}", style.render.filter.name()),
        NextLight => format!("Light: {}", light.name()),
        SunEarlier | SunLater if light != LightKind::Real => {
            format!("The sun moves in real light, which {} turns on", keys(settings, NextLight))
        }
        SunEarlier | SunLater => {
            let doubt =
                Almanac::of(&walk.scene.world.environment.site).ok().and_then(|it| it.doubt());
            let sun = sun.unwrap_or(SunAngles::USUAL);
            let doubt = doubt.map(|doubt| format!(", but {}", doubt.problem)).unwrap_or_default();
            format!("Sun: {},{}{doubt}", rounded(sun.yaw, 1), rounded(sun.height, 1))
        }
        NextMode => format!("Mode: {}", walk.mode().name()),
        _ if let Some(view) = action.view() => {
            let views = &walk.scene.places().views;
            match views.get(view) {
                Some((name, _)) if walk.mode() == Mode::Fly => printable(name) + ", flying",
                Some((name, _)) => printable(name),
                None => format!("This world has {}", counted(views.len() as u64, "view")),
            }
        }
        _ => "Back at the start".into(),
    }
}

fn edit(aim: &Hit, walk: &Walk, window: Mailbox) -> String {
    // A binary model has no line of its own, but the `PLACE` that drew it has.
    let own = walk.scene.world.place_of(aim.face);
    let placer = walk.scene.world.placed_by(aim.face.node).into_iter().next();
    let place = placer.filter(|_| own.line.is_none()).unwrap_or(own);
    let opened = editor::open(&place, move |trouble| window.send(Update::Note(trouble)));
    opened.err().unwrap_or(format!("Opening {place}"))
}
