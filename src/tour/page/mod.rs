//! Writes a tour as one HTML file, of panoramas or to walk in. With no script, as in a mail preview, either still
//! shows a picture of each room.

mod draft;
mod floors;
mod names;
pub mod panoramas;
mod shell;
mod walking;

pub use draft::Draft;
pub use floors::Floors;
