//! A walk through one world with its tools, and what keys and clicks do to them.

use super::daylight::Daylight;
use super::editor;
use super::inspect::Inspector;
use super::map::Map;
use super::overlay::Contents;
use super::panels::keys;
use super::quotes::Snapshot;
use super::reframing::Reframing;
use super::tape::Tape;
use super::travel::{Journey, NEAR_A_CLICK, floor_under, stand_near};
use super::update::{Mailbox, Update};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::diagnostic::{counted, printable};
use crate::base::geometry::rounded;
use crate::plan::Point;
use crate::scene::Hit;
use crate::scene::measure::{Mark, Snap};
use crate::settings::{Action, Settings, Style};
use crate::walk::{Event, Mode, Walk};
use crate::world::{Almanac, LightKind, SunAngles};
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
}

impl Visit {
    pub fn new(walk: Walk, snapshot: Snapshot) -> Self {
        let (map, daylight, journey, tape, reframing, inspector) = Default::default();
        Self { walk, snapshot, map, daylight, journey, tape, reframing, inspector }
    }

    /// Brings the tools up to date with a new version of the world. Returns what to tell the user.
    pub fn reloaded(&mut self, snapshot: Snapshot) -> Option<String> {
        (self.snapshot, self.journey) = (snapshot, Journey::default());
        self.inspector = self.inspector.take().map(|_| Inspector::default());
        self.map.outdate();
        self.daylight.outdate();
        let lost = self.tape.check(&self.walk) as u64;
        let what = counted(lost, "measurement");
        (lost > 0).then(|| format!("Removed {what}, since what was measured has changed"))
    }

    /// While inspecting, this is the eye, or where its line of sight enters the doll's house.
    fn sight(&self) -> Option<Pose> {
        let pose = self.inspector.as_ref().map(|_| self.walk.pose())?;
        let above = (pose.eye.y - self.map.top()).max(0.0);
        let eye = pose.eye + pose.forward() * above / (-pose.forward().y).max(1e-9);
        Some(Pose { eye, ..pose })
    }

    /// The surface under the crosshair, while inspecting.
    pub fn aim(&self) -> Option<Hit> {
        self.walk.scene.pick(&self.sight()?)
    }

    fn aimed_mark(&self) -> Option<Mark> {
        self.tape.aimed(&self.walk, &self.sight()?)
    }

    /// What a screenshot keeps of the overlay.
    pub fn measurements(&self) -> Contents {
        let panels = Vec::from_iter(self.daylight.panel(&self.walk));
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
        self.journey = match floor_under(&self.walk, point, style, self.map.top()) {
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
        let (aim, mark) = (self.aim(), self.aimed_mark());
        let (walk, key) = (&mut self.walk, |action| keys(settings, action));
        match action {
            Inspect => {
                self.tape.let_go();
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
            Hide | Measure | Edit if self.inspector.is_none() => {
                return Some(format!("Press {} first, and aim at something", key(Inspect)));
            }
            Hide if aim.is_none() => {}
            Measure => {
                // A length can be copied from the terminal, but a closed pipe must not end the walk.
                let _ =
                    writeln!(std::io::stdout(), "measured {}", self.tape.mark(mark?, aim, walk)?);
            }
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
