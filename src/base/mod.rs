//! Maths, messages and limits, which every layer shares.

mod affine;
mod anchors;
pub mod camera;
pub mod diagnostic;
pub mod figure;
pub mod geometry;
pub mod limits;
mod named;
pub mod number;
pub mod plane;
pub mod scatter;
pub mod tree;

pub use affine::Affine;
pub use anchors::Anchors;
pub use named::Named;
