//! What the command line says about how files are read.

use super::Declared;
use crate::world::{Frame, Site, Up};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The texture for surfaces that name none.
    pub texture: Option<PathBuf>,
    /// One unit of an imported file, in metres.
    pub units: Option<f64>,
    pub up: Option<Up>,
    /// Values that replace the top-level `LET`s of a text world.
    pub lets: Vec<(String, f64)>,
    /// It comes before what the file says.
    pub site: Site,
    /// Whether to keep the names that text worlds define.
    pub keeps_symbols: bool,
}

impl Options {
    pub fn frame(&self, declared: &Declared) -> Frame {
        let Frame { units, up } = declared.frame;
        Frame { units: self.units.unwrap_or(units), up: self.up.unwrap_or(up) }
    }
}
