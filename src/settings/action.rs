//! What a key or a line of a walk script can do.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use winit::keyboard::KeyCode;

macro_rules! actions {
    ($($action:ident $name:literal $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Action { $($action),* }

        impl Action {
            pub const ALL: &[Action] = &[$(Self::$action),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$action => $name),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$action => $meaning),* }
            }
        }
    };
}

actions! {
    Forward "forward" "Forward",
    Back "back" "Back",
    TurnLeft "turn_left" "Turn left",
    TurnRight "turn_right" "Turn right",
    StrafeLeft "strafe_left" "Step left",
    StrafeRight "strafe_right" "Step right",
    LookUp "look_up" "Look up",
    LookDown "look_down" "Look down",
    Run "run" "Run",
    Jump "jump" "Jump, or fly up",
    Crouch "crouch" "Crouch, or fly down",
    NextMode "next_mode" "Walk, fly or orbit",
    Restart "restart" "Back to the start",
    Plan "plan" "Plan; click it to go there",
    StoreyUp "storey_up" "Up a storey",
    StoreyDown "storey_down" "Down a storey",
    DollsHouse "dolls_house" "Doll's house",
    NextView "next_view" "Next view",
    NextFilter "next_filter" "Next texture filter",
    NextLight "next_light" "Real, simple or no light",
    SunEarlier "sun_earlier" "Move the sun or the clock back",
    SunLater "sun_later" "Move the sun or the clock on",
    Daylight "daylight" "Daylight or sun on the floor",
    Inspect "inspect" "Inspect a surface",
    Edit "edit" "…and edit its line",
    Measure "measure" "Measure",
    LockAxis "lock_axis" "…along one axis",
    ClearMeasurements "clear_measurements" "Clear measurements",
    Hide "hide" "Hide what is highlighted",
    Unhide "unhide" "Bring back the last hidden",
    Sidebar "sidebar" "Elements and their properties",
    Search "search" "Search the elements",
    Isolate "isolate" "Show only what is selected",
    ShowAll "show_all" "Show all that is hidden",
    Section "section" "Cut a section",
    Note "note" "Write a note",
    Grid "grid" "A grid with axes",
    CopyPoint "copy_point" "Copy the aimed point",
    Share "share" "Share a page, a plan or a picture",
    NextUnit "next_unit" "Next unit of a model",
    NextAxis "next_axis" "Next up axis",
    Help "help" "This help",
    Stats "stats" "Frame time and position",
    Fullscreen "fullscreen" "Full screen",
    Screenshot "screenshot" "Screenshot",
    Quit "quit" "Free the pointer, or quit",
    View1 "view_1" "Go to a VIEW",
    View2 "view_2" "Go to a VIEW",
    View3 "view_3" "Go to a VIEW",
    View4 "view_4" "Go to a VIEW",
    View5 "view_5" "Go to a VIEW",
    View6 "view_6" "Go to a VIEW",
    View7 "view_7" "Go to a VIEW",
    View8 "view_8" "Go to a VIEW",
    View9 "view_9" "Go to a VIEW",
}

/// An action that saved settings and scripts may name, and that does nothing.
pub const RETIRED_ACTION: &str = "accept_hint";

impl Action {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|action| action.name().eq_ignore_ascii_case(name))
    }

    /// Which of the world's views it goes to, from 0.
    pub fn view(self) -> Option<usize> {
        (self as usize).checked_sub(Self::View1 as usize)
    }

    /// Whether it acts for as long as it is held, rather than once.
    pub fn is_held(self) -> bool {
        self <= Self::Crouch
    }
}

/// The actions that are held during one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held(u64);

impl Held {
    pub fn has(self, action: Action) -> bool {
        self.0 >> action as u32 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// 1, -1, or 0 with both or neither.
    pub fn axis(self, positive: Action, negative: Action) -> f64 {
        f64::from(i8::from(self.has(positive)) - i8::from(self.has(negative)))
    }

    pub fn actions(self) -> impl Iterator<Item = Action> {
        Action::ALL.iter().copied().filter(move |&action| self.has(action))
    }
}

impl FromIterator<Action> for Held {
    fn from_iter<I: IntoIterator<Item = Action>>(actions: I) -> Self {
        Self(actions.into_iter().fold(0, |bits, action| bits | 1 << action as u32))
    }
}

/// winit lists its key names nowhere but in the error for an unknown one.
#[derive(Debug)]
struct KeyNames(&'static [&'static str]);

impl serde::de::Error for KeyNames {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self(names)
    }
}

impl std::error::Error for KeyNames {}

impl std::fmt::Display for KeyNames {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "expected one of {:?}", self.0)
    }
}

pub(super) fn key_named(name: &str) -> Result<KeyCode> {
    KeyCode::deserialize(name.into_deserializer()).map_err(|KeyNames(names)| {
        let error = Diagnostic::error("unknown-key", format!("no key is named {}", quoted(name)));
        // People write `W`, `Up` and `Shift` for `KeyW`, `ArrowUp` and `ShiftLeft`.
        let longer = ["Key", "Digit", "Arrow"].map(|prefix| format!("{prefix}{name}"));
        let meant = longer.into_iter().chain([format!("{name}Left")]);
        let mut meant =
            meant.filter(|meant| names.iter().any(|real| real.eq_ignore_ascii_case(meant)));
        error.suggest(meant.next().as_deref().unwrap_or(name), names.iter().copied())
    })
}
