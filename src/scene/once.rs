//! Builds values lazily, on whichever thread first needs them.

use std::sync::OnceLock;

/// Builds outside the lock, since building may run other work on this thread that asks again.
pub fn built_once<T>(slot: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    slot.get().unwrap_or_else(|| {
        let built = build();
        slot.get_or_init(|| built)
    })
}
