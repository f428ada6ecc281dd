//! The keys that open a model again in the next unit, or with the next axis up.

use super::panels::keys;
use crate::base::Named;
use crate::load::Options;
use crate::settings::{Action, Settings};
use crate::world::{Frame, Up, World};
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
    /// The keys have overruled what was known. These options bring that back.
    Overruled(Option<f64>, Option<Up>),
}

impl Reframing {
    /// Changes the options to the next unit or axis, or declines to. Both outcomes hold a note.
    pub fn step(
        &mut self,
        action: Action,
        world: &World,
        options: &mut Options,
        settings: &Settings,
    ) -> Result<String, String> {
        let import = world.imports.first().ok_or("Only a model has a unit and an up axis")?;
        // The last press may still be loading.
        let (units, up, frame) = (options.units, options.up, import.frame);
        let now = Frame { units: units.unwrap_or(frame.units), up: up.unwrap_or(frame.up) };
        let (next, is_a_guess, fact) = if action == Action::NextUnit {
            (now.with_next_unit(), import.doubts_units, format!("is in {}", now.unit_in_words()))
        } else {
            let fact = format!("has {} up", now.up.name().to_uppercase());
            (Frame { up: now.up.next(), ..now }, import.doubts_up, fact)
        };
        *self = match *self {
            Self::Guessing | Self::Overruled(..) => *self,
            _ if is_a_guess => Self::Guessing,
            Self::Asked(asked, at) if asked == action && ANSWER_TIMES.contains(&at.elapsed()) => {
                Self::Overruled(units, up)
            }
            _ => {
                *self = Self::Asked(action, Instant::now());
                let key = keys(settings, action);
                return Err(format!("This model {fact}. To overrule that, press {key} again."));
            }
        };
        (options.units, options.up) = (Some(next.units), Some(next.up));
        let way_back = match self {
            Self::Overruled(..) => format!(". {} undoes this.", keys(settings, Action::Restart)),
            _ => String::new(),
        };
        Ok(format!("Opening with {}{way_back}", next.flags()))
    }

    /// Brings back the options that were overruled, and returns whether there were any.
    pub fn undo(&mut self, options: &mut Options) -> bool {
        let Self::Overruled(units, up) = *self else { return false };
        (*self, options.units, options.up) = (Self::Idle, units, up);
        true
    }
}
