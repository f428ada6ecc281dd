//! What a scene is as a building.

pub mod cloud;
pub mod probe;
pub mod storeys;
