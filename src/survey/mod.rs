//! What can be learnt about a scene by looking it over: where to start, and what is amiss.

pub mod hint;
pub mod lint;
mod spot;
pub mod start;
