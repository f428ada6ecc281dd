//! Daylight in figures: the daylight factor and the hours of sun, at points on each room's working plane.
//!
//! `grid` lays the points, where `interior` finds room for them. `optics` follows a ray among surfaces and glass that are as the `assumptions` say, and not as they
//! are drawn. `factor` path-traces the overcast sky with such rays, and `sunlight` aims them at the sun. `scale` gives the
//! figures their false colours. Work is split by room and by block, so the figures do not depend on the number of cores.

mod assumptions;
mod factor;
mod grid;
mod interior;
mod omissions;
mod optics;
mod pane;
mod scale;
mod study;
mod sunlight;

pub use assumptions::Assumptions;
pub use grid::SPACING;
pub use interior::{FROM_WALLS, HEIGHT};
pub use scale::{Band, Measure};
pub use study::{Reading, RoomLight, Study};
