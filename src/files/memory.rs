//! Turns running out of memory into a message that names the file.
//!
//! A file sets the size of thousands of allocations, many of them inside other crates. So the
//! allocator itself reports the failure, where Rust would abort.

use super::output::interrupt;
use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use rayon::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

const PROBLEM: &str = "there is not enough memory for";
const ADVICE: &str = "close other programs, or make the model, its images or the picture smaller";

/// The name to blame when memory runs out outside the reading of any one file.
static WORLD: OnceLock<String> = OnceLock::new();

thread_local! {
    static FILE: RefCell<Option<String>> = const { RefCell::new(None) };
    static CALLER_CHECKS: Cell<bool> = const { Cell::new(false) };
}

pub fn name_world(path: &Path) {
    WORLD.get_or_init(|| shown_path(path));
}

/// Does some work, and blames this file if memory runs out on this thread meanwhile.
pub fn for_file<T>(path: &Path, work: impl FnOnce() -> T) -> T {
    let outer = FILE.replace(Some(shown_path(path)));
    let result = work();
    FILE.set(outer);
    result
}

/// Room for a whole file. If there is none, that is an ordinary error, and a window stays open.
pub fn buffer(bytes: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    CALLER_CHECKS.set(true);
    let reserved = buffer.try_reserve_exact(bytes);
    CALLER_CHECKS.set(false);
    let size = indicatif::HumanBytes(bytes as u64);
    let refusal = |_| {
        Diagnostic::error("out-of-memory", format!("{PROBLEM} a file of {size}")).advise(ADVICE)
    };
    reserved.map(|()| buffer).map_err(refusal)
}

/// Has all the cores touch a large buffer's room. The system would otherwise map its pages one by one as a file is
/// read into it, which takes longer than the reading.
pub fn map_pages(buffer: &mut Vec<u8>) {
    const PAGE_BYTES: usize = 4096;
    const BYTES_WORTH_A_THREAD: usize = 8 << 20;
    if buffer.capacity() > BYTES_WORTH_A_THREAD {
        let pages = buffer.spare_capacity_mut().par_chunks_mut(PAGE_BYTES);
        pages.with_min_len(BYTES_WORTH_A_THREAD / PAGE_BYTES).for_each(|page| _ = page[0].write(0));
    }
}

/// The system's allocator, but for how it fails.
pub struct Allocator;

// SAFETY: every call goes to `System` unchanged, and `checked` does not unwind.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && !CALLER_CHECKS.get() {
        give_up();
    }
    block
}

/// Allocates nothing until the message is out.
#[cold]
fn give_up() -> ! {
    static TOLD: AtomicBool = AtomicBool::new(false);
    CALLER_CHECKS.set(true);
    if TOLD.swap(true, Ordering::Relaxed) {
        // Another thread is telling, and will end the program.
        loop {
            std::thread::sleep(std::time::Duration::MAX);
        }
    }
    let file = FILE.try_with(RefCell::take).ok().flatten();
    let name = file.as_ref().or(WORLD.get()).map_or("worldwalk", String::as_str);
    let _ =
        writeln!(std::io::stderr(), "error[out-of-memory]: {PROBLEM} `{name}`\n = help: {ADVICE}");
    interrupt::remove_temporaries();
    std::process::exit(1)
}
