//! worldwalk: write a world in a text file, or open a 3D model, and walk through it.
//!
//! The command line is the supported interface. `docs/architecture.md` maps these modules.

pub mod bake;
pub mod base;
pub mod building;
pub mod cli;
pub mod daylight;
mod export;
pub mod files;
mod fit;
mod import;
pub mod language;
pub mod light;
pub mod lint;
pub mod load;
pub mod lsp;
pub mod plan;
pub mod reach;
pub mod render;
pub mod review;
pub mod scene;
pub mod settings;
mod solid;
pub mod start;
pub mod tour;
pub mod walk;
mod window;
pub mod world;
