//! Opens inputs and remembers them. Writes outputs atomically, and never over a file that is read.

pub mod memory;
pub mod output;
pub mod shaping;
pub mod source;

/// A path's extension, in lower case and without the dot.
pub fn extension(path: &std::path::Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
