//! What a file says about its own size, axes and rooms.

#[derive(Clone, Debug, Default)]
pub struct Declared {}
