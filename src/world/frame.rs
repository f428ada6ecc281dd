//! Converts a file's unit and up axis to metres with Y up.

use crate::base::geometry::{Mat3, Vec3, ZERO};
use crate::base::{Affine, Named};
use cgmath::Matrix;

/// The name of each unit, with its length in metres.
pub const UNITS: [(&str, f64); 5] =
    [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
pub const UNIT_WORDS: [&str; UNITS.len()] =
    ["metres", "centimetres", "millimetres", "inches", "feet"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    Y,
    Z,
    X,
    MinusY,
    MinusZ,
    MinusX,
}

impl Named for Up {
    const NAMES: &[(Self, &str)] = &[
        (Self::Y, "y"),
        (Self::Z, "z"),
        (Self::X, "x"),
        (Self::MinusY, "-y"),
        (Self::MinusZ, "-z"),
        (Self::MinusX, "-x"),
    ];
}

impl Up {
    /// The shortest turn that takes this axis to Y.
    pub fn turn(self) -> Mat3 {
        let [x, y, z] = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()];
        match self {
            Self::Y => Mat3::from_cols(x, y, z),
            Self::Z => Mat3::from_cols(x, -z, y),
            Self::X => Mat3::from_cols(y, -x, z),
            Self::MinusY => Mat3::from_cols(x, -y, -z),
            Self::MinusZ => Mat3::from_cols(x, z, -y),
            Self::MinusX => Mat3::from_cols(-y, x, z),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Metres for each unit of the file.
    pub units: f64,
    pub up: Up,
}

impl Frame {
    pub const WORLD: Self = Self { units: 1.0, up: Up::Y };

    pub fn transform(self) -> Affine {
        Affine { linear: self.up.turn() * self.units, offset: ZERO }
    }

    /// Names the unit as `--units` takes it.
    pub fn unit_name(self) -> String {
        let named = UNITS.iter().find(|unit| unit.1 == self.units);
        named.map_or(self.units.to_string(), |unit| unit.0.into())
    }

    pub fn unit_in_words(self) -> String {
        let named = UNITS.iter().position(|unit| unit.1 == self.units);
        named.map_or(format!("units of {} m", self.units), |unit| UNIT_WORDS[unit].into())
    }

    pub fn flags(self) -> String {
        format!("--units {} --up {}", self.unit_name(), self.up.name())
    }

    pub fn with_next_unit(self) -> Self {
        let next = UNITS.iter().position(|unit| unit.1 == self.units).map_or(0, |at| at + 1);
        Self { units: UNITS[next % UNITS.len()].1, ..self }
    }
}

/// A model that was opened directly, and not by a `PLACE`.
#[derive(Clone, Debug)]
pub struct Import {
    /// The model's own node and all that are inside it.
    pub nodes: std::ops::Range<u32>,
    pub frame: Frame,
    /// What lines it up with the first file, after its frame has made it metres with Y up.
    pub shift: Affine,
    /// Whether its geometry may overrule the unit. Likewise the axis.
    pub doubts_units: bool,
    pub doubts_up: bool,
}

impl Import {
    /// The direction in the world that this axis of the file now has.
    pub fn way_of(&self, up: Up) -> Vec3 {
        self.frame.up.turn() * up.turn().transpose().y
    }
}
