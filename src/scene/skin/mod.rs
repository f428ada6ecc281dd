//! The *skin* of a point cloud: unseen triangles that make its points solid.
//!
//! It is made tile by tile, where something asks. `voxels` drops the strays, `columns` tells level surfaces from
//! upright ones, `filling` closes the holes in floors, `shadows` those in walls, and `patch` makes the triangles.

mod columns;
mod filling;
mod grid;
mod patch;
mod shadows;
mod tiles;
mod voxels;

pub use columns::Post;
pub use grid::cells;
pub use patch::Patch;
pub use tiles::{Skin, Tile};
