//! Rooms that are written by their inside sizes, with their doors and windows.
//!
//! `clauses` parses them, and `layout` works out where each stands and whether it fits. The interpreter's
//! `rooming` turns them into shapes and cuts, and into placings of the kit's door and window.

pub mod clauses;
pub mod layout;
