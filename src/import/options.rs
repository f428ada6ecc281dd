//! What the command line says about how files are read.

use crate::base::geometry::{Mat3, ZERO};
use crate::base::{Affine, Named};
use cgmath::SquareMatrix;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    Y,
    Z,
}

impl Named for Up {
    const NAMES: &[(Self, &str)] = &[(Self::Y, "y"), (Self::Z, "z")];
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// For surfaces that name none.
    pub texture: Option<PathBuf>,
    /// One unit of an imported file, in metres.
    pub units: Option<f64>,
    pub up: Option<Up>,
}

impl Options {
    pub fn import_transform(&self) -> Affine {
        let mut linear = Mat3::from_value(self.units.unwrap_or(1.0));
        if self.up == Some(Up::Z) {
            (linear.y, linear.z) = (-linear.z, linear.y);
        }
        Affine { linear, offset: ZERO }
    }
}
