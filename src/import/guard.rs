//! Turns a failure or a panic inside another crate's reader into an ordinary error.

use crate::base::diagnostic::{Diagnostic, Result};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Counted for the whole process, since a reader may panic on any of its worker threads.
static ACTIVE_GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Whatever `read` was changing when it panicked is half made, so the caller must pass the error on.
pub fn guarded<T>(format: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if ACTIVE_GUARDS.load(Ordering::SeqCst) == 0 {
                usual(panic);
            }
        }));
    });
    ACTIVE_GUARDS.fetch_add(1, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    ACTIVE_GUARDS.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or_else(|_| {
        Err(Diagnostic::error("damaged", format!("the {format} data is damaged"))
            .advise("export or download it again"))
    })
}

/// The error for a file that a reader, or the crate behind it, cannot make sense of.
pub fn unreadable(format: &str, cause: impl std::fmt::Display) -> Diagnostic {
    const LONGEST_CAUSE: usize = 200;
    let cause: String = cause.to_string().chars().take(LONGEST_CAUSE).collect();
    Diagnostic::error("bad-file", format!("this cannot be read as {format}: {cause}"))
        .advise("the file may be damaged or cut short; export or download it again")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_on_a_worker_thread_is_an_error() {
        let read = || Ok(rayon::join(|| (), || Vec::<u8>::new().remove(0)));
        assert_eq!(super::guarded("LAS", read).unwrap_err().problem, "the LAS data is damaged");
    }
}
