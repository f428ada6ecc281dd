//! Opens inputs and remembers them; writes outputs whole, and never over a stranger.

pub mod memory;
pub mod output;
pub mod source;

/// In lower case, without the dot.
pub fn extension(path: &std::path::Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
