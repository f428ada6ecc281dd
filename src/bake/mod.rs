//! Bakes real light into a copy of a world, once, for all the places that it will be seen from.
//!
//! `lit` keeps the light apart in a lightmap, so that a page or a film can repeat textures under it and let the eye
//! adapt. `painted` mixes the light into the colours, for a GLB that any viewer can show.

mod atlas;
mod audience;
mod canvases;
mod lit;
mod packing;
mod painted;
mod palette;
mod remeshing;

pub use audience::Audience;
pub use lit::{Baked, lit};
pub use painted::painted;
pub use remeshing::{check_size, losses};
