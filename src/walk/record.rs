//! Records a walk as a script.

use super::input::{Entry, Event, STEPS_A_SECOND};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::geometry::rounded;
use crate::settings::Held;

#[derive(Clone, Default)]
pub struct Recording(Vec<Entry>);

impl Recording {
    pub fn hold(&mut self, more: u64, now_held: Held) {
        match self.0.last_mut() {
            Some(Entry::Hold { steps, held }) if *held == now_held => *steps += more,
            _ if more > 0 => self.0.push(Entry::Hold { steps: more, held: now_held }),
            _ => {}
        }
    }

    pub fn add(&mut self, event: Event) {
        self.0.push(Entry::Event(event));
    }

    pub fn script(&self) -> String {
        let mut elapsed = 0;
        // Rounding the running total, not each line, keeps the error from growing.
        let seconds = |steps: u64| rounded(steps as f64 / STEPS_A_SECOND, 3);
        let line = |entry: &Entry| match *entry {
            Entry::Hold { steps, held } => {
                elapsed += steps;
                let actions: String =
                    held.actions().map(|action| format!(" {}", action.name())).collect();
                format!("{}{actions}\n", rounded(seconds(elapsed) - seconds(elapsed - steps), 3))
            }
            Entry::Event(Event::Look { yaw, pitch }) => format!("look {yaw} {pitch}\n"),
            Entry::Event(Event::Pose(Pose { eye, yaw, pitch })) => {
                format!("pose {} {} {} {yaw} {pitch}\n", eye.x, eye.y, eye.z)
            }
            Entry::Event(Event::Mode(mode)) => format!("mode {}\n", mode.name()),
            Entry::Event(Event::Wheel(notches)) => format!("wheel {notches}\n"),
            Entry::Event(Event::Press(action)) => format!("{}\n", action.name()),
        };
        self.0.iter().map(line).collect()
    }
}
