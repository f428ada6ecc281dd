//! Ends the program on Ctrl-C and its kin, with no temporary file left behind.

use crate::files::source::folder_of;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static BUSY: Mutex<()> = Mutex::new(());
static LISTENER: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);
static DEFERRED_SIGNAL: OnceLock<i32> = OnceLock::new();

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// If the system refuses, an interruption still ends the program, in its usual way.
#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let wanted = [SIGINT, SIGTERM].into_iter().chain(hang_up);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
        std::thread::spawn(move || signals.forever().for_each(receive));
    }
}

/// Whether the parent process has had this signal ignored, as `nohup` does.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action this only reads, into a struct for which all zeros are valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
pub fn watch() {
    const SIGINT: i32 = 2;
    let _ = ctrlc::set_handler(|| receive(SIGINT));
}

/// The first interruption only calls `wind_up`. The caller then owes a call to `resume`.
pub fn defer(wind_up: impl FnOnce() + Send + 'static) {
    *lock(&LISTENER) = Some(Box::new(wind_up));
}

/// Ends the program if an interruption was deferred.
pub fn resume() {
    if let Some(&signal) = DEFERRED_SIGNAL.get() {
        end(signal);
    }
}

/// An interruption waits for the guard, so that files which belong together arrive together.
pub fn hold_off() -> MutexGuard<'static, ()> {
    lock(&BUSY)
}

fn receive(signal: i32) {
    let Some(wind_up) = lock(&LISTENER).take() else { end(signal) };
    DEFERRED_SIGNAL.get_or_init(|| signal);
    wind_up();
}

fn end(signal: i32) -> ! {
    let (_busy, temporaries) = (hold_off(), lock(&TEMPORARIES));
    temporaries.iter().for_each(|path| remove(path));
    // A shell stops its loop only if the program died of the signal itself.
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

/// Cleans up before an exit that cannot wait, even if this thread holds the list.
pub fn remove_temporaries() {
    if let Ok(temporaries) = TEMPORARIES.try_lock() {
        temporaries.iter().for_each(|path| remove(path));
    }
}

/// A failure is ignored, since the file may have been moved into place already.
fn remove(path: &Path) {
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
}

/// A hidden file or folder that goes when this is dropped, or when the program is interrupted.
pub struct Temporary(PathBuf);

impl Temporary {
    /// `create` must fail if its path exists.
    pub fn beside<T>(
        neighbour: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let mut temporaries = lock(&TEMPORARIES);
        let (made, path) = tempfile::Builder::new()
            .prefix(".worldwalk-")
            .disable_cleanup(true)
            .make_in(folder_of(neighbour), create)?
            .into_parts();
        temporaries.push(path.to_path_buf());
        Ok((made, Self(path.to_path_buf())))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut temporaries = lock(&TEMPORARIES);
        remove(&self.0);
        temporaries.retain(|path| *path != self.0);
    }
}
