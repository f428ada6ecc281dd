//! A world as a list of elements: what they are called, where they are, and what is said about them.

mod catalog;
mod entry;
mod listing;
mod whereabouts;

pub use catalog::Catalog;
pub use entry::Entry;
