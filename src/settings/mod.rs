//! Settings: their defaults, the file that overrides them, and the keys.

mod action;
mod layers;
mod style;

pub use action::{Action, Held, RETIRED_ACTION};
pub use layers::{Choice, Loaded};
pub use style::{Shading, Style, SunChoice};

use crate::base::Named;
use crate::world::{LightKind, MODEL_EYE_HEIGHT, TEXT_EYE_HEIGHT};
use serde::Deserialize;
use winit::keyboard::KeyCode;

pub const DEFAULTS: &str = include_str!("defaults.toml");
pub const FILE_NAME: &str = "worldwalk.toml";

const USUAL_WALK_SPEED: f64 = 3.0;
const USUAL_BOB_HEIGHT: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Settings {
    pub movement: Movement,
    pub body: Body,
    pub bob: Bob,
    pub camera: Camera,
    pub mouse: Mouse,
    pub window: Window,
    pub render: Render,
    pub daylight: Daylight,
    #[serde(skip)]
    pub bindings: Vec<(KeyCode, Action)>,
}

/// The tutorials' pace suits any eye from a small tutorial's to a tall person's. Beyond those, it
/// keeps the proportion that it has for the nearer of the two usual heights.
fn pace_scale(eye_height: f64) -> f64 {
    const SUITED_EYE_HEIGHTS: std::ops::RangeInclusive<f64> = 0.2..=4.0;
    match eye_height {
        _ if SUITED_EYE_HEIGHTS.contains(&eye_height) => 1.0,
        ..TEXT_EYE_HEIGHT => eye_height / TEXT_EYE_HEIGHT,
        _ => eye_height / MODEL_EYE_HEIGHT,
    }
}

impl Body {
    /// Whether it passes a model's doors, and whether frames and open leaves are in its way.
    pub fn door_rules(&self) -> (bool, bool) {
        (self.pass_doors, self.chosen != BodyChoice::default())
    }
}

impl Settings {
    pub fn walk_speed(&self, eye_height: f64) -> f64 {
        self.movement.walk_speed.chosen().unwrap_or(USUAL_WALK_SPEED * pace_scale(eye_height))
    }

    pub fn bob_height(&self, eye_height: f64) -> f64 {
        self.bob.height.chosen().unwrap_or(USUAL_BOB_HEIGHT * pace_scale(eye_height))
    }

    pub fn action_of(&self, key: KeyCode) -> Option<Action> {
        self.bindings.iter().find(|binding| binding.0 == key).map(|binding| binding.1)
    }

    pub fn keys_of(&self, action: Action) -> impl Iterator<Item = KeyCode> {
        self.bindings.iter().filter(move |binding| binding.1 == action).map(|binding| binding.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Movement {
    walk_speed: OrAuto<f64>,
    pub run_multiplier: f64,
    pub turn_speed: f64,
    pub pitch_speed: f64,
    pub collision: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Body {
    /// The radius and the step are in eye heights.
    pub radius: f64,
    pub step: f64,
    /// In degrees.
    pub slope: f64,
    pub pass_doors: bool,
    #[serde(skip)]
    pub chosen: BodyChoice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BodyKind {
    #[default]
    Walker,
    Wheelchair,
}

impl Named for BodyKind {
    const NAMES: &[(Self, &str)] = &[(Self::Walker, "walker"), (Self::Wheelchair, "wheelchair")];
}

/// What the command line says about the body. It comes before the settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyChoice {
    pub kind: BodyKind,
    /// In metres.
    pub width: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Bob {
    height: OrAuto<f64>,
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Camera {
    pub fov: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Mouse {
    pub sensitivity: f64,
    pub invert_y: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Window {
    pub size: [u32; 2],
    pub vsync: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Render {
    pub light: OrAuto<LightKind>,
    /// In stops.
    pub exposure: f64,
    pub adapt: bool,
    pub filter: Filter,
    pub antialias: OrAuto<bool>,
    pub anisotropy: OrAuto<u16>,
    pub culling: bool,
    /// The error allowed, in pixels.
    pub detail: f64,
    pub lines: bool,
    pub upright: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Daylight {
    pub floors: Share,
    pub ceilings: Share,
    pub walls: Share,
    pub glass: Share,
    pub shut_doors: bool,
}

/// A reflectance or a transmittance.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Share {
    /// Each surface has its own.
    Model,
    #[serde(untagged)]
    Fixed(f64),
}

impl Share {
    pub fn fixed(self) -> Option<f32> {
        if let Self::Fixed(share) = self { Some(share as f32) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OrAuto<T> {
    Auto,
    #[serde(untagged)]
    Chosen(T),
}

impl<T> OrAuto<T> {
    pub fn chosen(self) -> Option<T> {
        if let Self::Chosen(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

impl Named for Filter {
    const NAMES: &[(Self, &str)] =
        &[(Self::Nearest, "nearest"), (Self::Linear, "linear"), (Self::Mipmap, "mipmap")];
}
