//! worldwalk: write a world in a text file, or open a 3D model, and walk through it.
//!
//! The command line is the supported interface. `docs/architecture.md` maps these modules.

pub mod camera;
pub mod cli;
pub mod config;
pub mod diagnostic;
pub mod format;
pub mod geometry;
pub mod limits;
pub mod lint;
pub mod output;
pub mod render;
pub mod source;
pub mod spatial;
pub mod tree;
pub mod walk;
pub mod window;
pub mod world;
