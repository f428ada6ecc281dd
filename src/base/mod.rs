//! Maths, messages and limits, which every layer shares.

pub mod camera;
pub mod diagnostic;
pub mod geometry;
pub mod limits;
mod named;
pub mod number;
pub mod tree;

pub use named::Named;
