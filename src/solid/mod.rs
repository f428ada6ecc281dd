//! Constructive solid geometry (CSG): shapes and cuts, as triangles. Nothing here knows any text.
//!
//! A `Shape` becomes `Shell`s, `cut` takes other shapes out of those, and `paint` adds them to a mesh.

mod carve;
mod cut;
mod extrude;
mod finish;
pub mod outline;
mod paint;
mod round;
mod rounded;
mod seams;
mod shape;
mod shell;
mod stairs;
mod subtract;
mod terrain;
mod volume;

pub use cut::{Cut, remains};
pub use finish::{Coat, Coats, Facing, Finish, Mapping};
pub use paint::paint;
pub use seams::close_seams;
pub use shape::{Form, Shape};
pub use stairs::{Rails, Spiral, Stairs, Way};
pub use subtract::too_thin;
pub use terrain::Heights;
pub use volume::Volume;
