//! What each key that acts once does to a visit.

use super::Viewer;
use crate::base::Named;
use crate::base::diagnostic::{counted, printable};
use crate::settings::Action;
use crate::walk::{Event, Mode};
use crate::window::inspect::Inspector;
use crate::window::tape::Tape;
use crate::window::{Update, editor, panels};
use crate::world::LightKind;
use std::io::Write;

impl Viewer {
    pub fn press(&mut self, action: Action) {
        let (aim, mark) = (self.aim(), self.aimed_mark());
        self.journey.end();
        if action == Action::Restart {
            self.undo_overruling();
        }
        match (action, &mut self.walk) {
            (Action::Help, _) => self.shows_help ^= true,
            (Action::Stats, _) => self.shows_stats ^= true,
            (Action::Inspect, Some(_)) => {
                self.tape.let_go();
                self.inspector =
                    self.inspector.is_none().then(|| Inspector::new(self.window.clone()))
            }
            (Action::Plan, Some(_)) => self.map.shows_plan ^= true,
            (Action::StoreyUp, _) => self.change_storey(1),
            (Action::StoreyDown, _) => self.change_storey(-1),
            (Action::DollsHouse, _) => self.toggle_dolls_house(),
            (Action::LockAxis, _) => self.tape.is_locked ^= true,
            (Action::ClearMeasurements, _) => self.tape = Tape::default(),
            (Action::NextUnit | Action::NextAxis, Some(_)) => self.step_frame(action),
            (Action::Unhide, Some(walk)) => {
                let news = if walk.scene.state.hidden.is_empty() {
                    "Nothing is hidden"
                } else {
                    "Brought back"
                };
                walk.apply(Event::Press(action));
                self.notices.note(news.into());
            }
            (
                Action::NextView
                | Action::NextFilter
                | Action::NextLight
                | Action::SunEarlier
                | Action::SunLater
                | Action::NextMode
                | Action::Restart,
                Some(walk),
            ) => {
                walk.apply(Event::Press(action));
                self.style.press(action, &walk.scene.world);
                let (light, sun) =
                    (self.style.light_in(&walk.scene.world), self.style.sun_in(&walk.scene.world));
                self.notices.note(match action {
                    Action::NextView => format!("View: {}", self.style.shading.name()),
                    Action::NextFilter => format!("Filter: {}", self.style.render.filter.name()),
                    Action::NextLight => format!("Light: {}", light.name()),
                    Action::SunEarlier | Action::SunLater if light != LightKind::Real => format!(
                        "The sun moves in real light, which {} turns on",
                        panels::keys(&self.settings, Action::NextLight)
                    ),
                    Action::SunEarlier | Action::SunLater => {
                        format!("Sun: {},{}", sun.yaw, sun.height)
                    }
                    Action::NextMode => format!("Mode: {}", walk.mode().name()),
                    _ => "Back at the start".into(),
                });
            }
            (_, Some(walk)) if let Some(view) = action.view() => {
                walk.apply(Event::Press(action));
                self.notices.note(match walk.scene.places().views.get(view) {
                    Some((name, _)) if walk.mode() == Mode::Fly => {
                        format!("{}, flying", printable(name))
                    }
                    Some((name, _)) => printable(name),
                    None => format!(
                        "This world has {}",
                        counted(walk.scene.places().views.len() as u64, "view")
                    ),
                });
            }
            (Action::Hide, Some(walk)) if aim.is_some() => {
                walk.apply(Event::Press(action));
                self.notices.note(format!(
                    "Hidden. {} brings it back.",
                    panels::keys(&self.settings, Action::Unhide)
                ));
            }
            (Action::Measure, Some(walk)) if let Some(mark) = mark => {
                // A length can be copied from the terminal. A closed pipe is no reason to close the window.
                let _ = self
                    .tape
                    .mark(mark, aim, walk)
                    .map(|length| writeln!(std::io::stdout(), "measured {length}"));
            }
            (Action::Edit, Some(walk)) if let Some(aim) = aim => {
                // A binary model has no line of its own, but the `PLACE` that drew it has.
                let world = &walk.scene.world;
                let own = world.place_of(aim.face);
                let place = world
                    .placed_by(aim.face.node)
                    .into_iter()
                    .next()
                    .filter(|_| own.line.is_none())
                    .unwrap_or(own);
                let window = self.window.clone();
                let opened = editor::open(&place, move |trouble| {
                    drop(window.send_event(Update::Note(trouble)))
                });
                self.notices.note(opened.err().unwrap_or(format!("Opening {place}")));
            }
            (Action::Hide | Action::Measure | Action::Edit, Some(_))
                if self.inspector.is_none() =>
            {
                let inspect = panels::keys(&self.settings, Action::Inspect);
                self.notices.note(format!("Press {inspect} first, and aim at something"));
            }
            _ => {}
        }
    }
}
