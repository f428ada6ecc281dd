//! The keys that open a model again in the next unit, or with the next axis up.

use super::Viewer;
use crate::base::Named;
use crate::settings::Action;
use crate::window::panels;
use crate::window::reload::Nudge;
use crate::world::{Frame, Up};
use std::time::{Duration, Instant};

/// A second press counts as meant if it comes after the question could be noticed, and while it shows.
const ANSWER_TIMES: std::ops::Range<Duration> = Duration::from_millis(400)..Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub enum Reframing {
    #[default]
    Idle,
    /// A key has asked to overrule what is known of the model, and waits to be pressed again.
    Asked(Action, Instant),
    /// The keys are overruling a guess.
    Guessing,
    /// They have overruled what was known. These options bring that back.
    Overruled(Option<f64>, Option<Up>),
}

impl Viewer {
    pub(super) fn step_frame(&mut self, action: Action) {
        let Some(import) = self.walk.as_ref().and_then(|walk| walk.scene.world.imports.first())
        else {
            return self.notices.note("Only a model has a unit and an up axis".into());
        };
        // The last press may still be loading.
        let (units, up) = (self.launch.options.units, self.launch.options.up);
        let now =
            Frame { units: units.unwrap_or(import.frame.units), up: up.unwrap_or(import.frame.up) };
        let (next, is_a_guess, fact) = match action {
            Action::NextUnit => (
                now.with_next_unit(),
                import.doubts_units,
                format!("is in {}", now.unit_in_words()),
            ),
            _ => (
                Frame { up: now.up.next(), ..now },
                import.doubts_up,
                format!("has {} up", now.up.name().to_uppercase()),
            ),
        };
        self.reframing = match self.reframing {
            Reframing::Guessing | Reframing::Overruled(..) => self.reframing,
            _ if is_a_guess => Reframing::Guessing,
            Reframing::Asked(asked, when)
                if asked == action && ANSWER_TIMES.contains(&when.elapsed()) =>
            {
                Reframing::Overruled(units, up)
            }
            _ => {
                self.reframing = Reframing::Asked(action, Instant::now());
                let key = panels::keys(&self.settings, action);
                return self
                    .notices
                    .note(format!("This model {fact}. To overrule that, press {key} again."));
            }
        };
        self.reopen(Some(next.units), Some(next.up));
        let way_back = match self.reframing {
            Reframing::Overruled(..) => {
                format!(". {} undoes this.", panels::keys(&self.settings, Action::Restart))
            }
            _ => String::new(),
        };
        self.notices.note(format!("Opening with {}{way_back}", next.flags()));
    }

    pub(super) fn undo_overruling(&mut self) {
        if let Reframing::Overruled(units, up) = self.reframing {
            self.reframing = Reframing::Idle;
            self.reopen(units, up);
        }
    }

    fn reopen(&mut self, units: Option<f64>, up: Option<Up>) {
        (self.launch.options.units, self.launch.options.up) = (units, up);
        let _ = self.reloader.send(Nudge::Options(self.launch.options.clone()));
        self.notices.withdraw();
    }
}
