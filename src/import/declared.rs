//! What a file says about its own unit, its axes and its place on the map.

use crate::base::Affine;
use crate::world::{Frame, Up};

#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub frame: Frame,
    /// Whether the unit and the up axis are to be believed, whatever the geometry suggests.
    pub knows_units: bool,
    pub knows_up: bool,
    /// How many of the file's units make one of the model's, for a reader that converts.
    pub read_in: f64,
    pub map: Option<MapPosition>,
}

#[derive(Clone, Copy, Debug)]
pub struct MapPosition {
    /// From the file's own coordinates to the map's. Both are in metres, with Y up.
    pub to_map: Affine,
    /// The code of the map's coordinate system.
    pub epsg: Option<u32>,
}

impl Default for Declared {
    fn default() -> Self {
        Self { frame: Frame::WORLD, knows_units: false, knows_up: false, read_in: 1.0, map: None }
    }
}

impl Declared {
    /// Metres with Z up, which is what scanners and surveyors write.
    pub fn z_up() -> Self {
        Self { frame: Frame { units: 1.0, up: Up::Z }, ..Self::default() }
    }

    /// From the model to the world, if the file is in this frame.
    pub fn transform(&self, frame: Frame) -> Affine {
        Frame { units: frame.units * self.read_in, ..frame }.transform()
    }
}
