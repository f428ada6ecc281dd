//! Shapes and cuts, as triangles. Nothing here knows any text.

mod carve;
mod shapes;

pub use shapes::{Finish, Form, Mapping, Way, add_shape};
