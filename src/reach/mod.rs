//! Finds where the body can get to from the start, and by what routes.
//!
//! A flood fill finds waypoints on a navigation lattice. Any way between two that is not plainly clear is
//! tried with the real body, so no route is claimed that it cannot walk.

mod access;
mod agent;
mod flood;
mod floors;
mod graph;
mod lattice;
mod leaps;
pub mod nav_grid;
mod network;
mod patches;
mod reasons;
mod route;
mod routes;
mod sealed;
mod shafts;
mod survey;
mod traps;
mod viewpoints;

pub use access::{Cause, Narrowest};
pub use agent::landed;
pub use network::Network;
pub use patches::Patch;
pub use route::go_to;
pub use routes::Routes;
pub use shafts::{Shaft, Stop, shafts_of};
pub use survey::{Access, Question, Reach, Route, survey};
pub use viewpoints::{Viewpoint, Viewpoints};
