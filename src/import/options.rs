//! What the command line says about how files are read.

use crate::base::Named;
use crate::base::geometry::Mat4;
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
    pub fn import_transform(&self) -> Mat4 {
        let mut transform = Mat4::from_scale(self.units.unwrap_or(1.0));
        if self.up == Some(Up::Z) {
            (transform.y, transform.z) = (-transform.z, transform.y);
        }
        transform
    }
}
