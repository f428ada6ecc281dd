//! Closes the console that Windows opens for a program that is started by a double click.

use crate::base::diagnostic::Diagnostic;
use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

/// Returns whether there was one of the program's own to close.
pub fn close_if_own() -> bool {
    let mut processes = [0; 2];
    // SAFETY: the list has the length that is given, and writing to a closed console is harmless.
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 && FreeConsole() != 0 }
}

pub fn show(errors: &[Diagnostic]) {
    if let Some(error) = errors.iter().find(|error| error.is_error()) {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
        dialog.set_title("worldwalk").set_description(error.render(false)).show();
    }
}
