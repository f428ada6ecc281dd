//! Bakes the light of a whole world, for a page, a film or a file that is made once and seen from anywhere.
//!
//! It is the irradiance cache with many `eyes` in place of one. `solution` finds the light of every surfel that
//! they see. `sides` decides which side of each chart needs texels, `sheets` cuts large charts into lightmaps that
//! are finer near the eyes, and `filling` gives those their light.

mod cover;
mod eyes;
mod filling;
mod sheets;
mod sides;
mod solution;

pub use eyes::Eye;
pub use filling::{Laid, Sheet, lay};
pub use sheets::{Piece, Side};
pub use solution::{Solution, Spread};
