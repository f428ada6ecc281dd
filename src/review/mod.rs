//! A world as a list of elements: what they are called, where they are, and what is said about them.

mod catalog;
mod coloring;
mod congruence;
mod diff;
mod differences;
mod entry;
mod facts;
mod listing;
pub mod notes;
mod outline;
mod pairing;
mod search;
mod whereabouts;

pub use catalog::Catalog;
pub use coloring::Coloring;
pub use diff::{Change, Diff, Verdict};
pub use entry::Entry;
pub use facts::Facts;
pub use outline::{Outline, Row, class_in_words};
pub use pairing::counterparts;
pub use search::Index;
