//! Notes on a building, kept as BCF 2.1: the BIM Collaboration Format of buildingSMART.
//!
//! A BCF file is a ZIP `archive` with a folder for each topic. The folder holds the `markup`, which is the
//! text, a `viewpoint` and a snapshot. `anchoring` turns a viewpoint into the terms of the open world.

mod anchoring;
mod archive;
mod markup;
mod notebook;
mod viewpoint;
mod xml;

pub use anchoring::Sight;
pub use markup::{Note, Remark};
pub use notebook::{Notebook, is_notes_file};
