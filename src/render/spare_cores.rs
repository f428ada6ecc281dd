//! The cores that work in the background may take while frames are being drawn.

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of half the cores, or `None` if no thread can be started.
pub fn pool() -> Option<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2)).build().ok()
}
