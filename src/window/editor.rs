//! Opens a line of a file in the user's editor, with no shell between.

use crate::base::diagnostic::{Place, printable};
use crate::files::source::builtin;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// `failed` hears if the editor starts but ends badly.
pub fn open(place: &Place, failed: impl FnOnce(String) + Send + 'static) -> Result<(), String> {
    if builtin::holds(&place.file) {
        return Err(
            "The built-in world cannot be edited. `worldwalk new FILE` starts one of your own."
                .into(),
        );
    }
    let line = place.line.ok_or("This surface comes from a file that has no lines.")?;
    let setting = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()));
    let setting = setting.or_else(|| systems_own(&place.file).map(String::from)).ok_or(
        "No editor is set. Set VISUAL or EDITOR, for example to `code` or `vim`, and start again.",
    )?;
    let trouble = {
        let shown = printable(&setting);
        move |cause: &dyn std::fmt::Display| format!("The editor `{shown}` failed: {cause}")
    };
    let words = if Path::new(&setting).is_file() {
        vec![setting]
    } else {
        words_of(&setting, cfg!(windows)).map_err(|error| trouble(&error))?
    };
    let (program, options) = words.split_first().ok_or_else(|| trouble(&"it names no program"))?;
    // An absolute path cannot be taken for an option.
    let file = std::path::absolute(&place.file).map_err(|error| trouble(&error))?;
    // On Windows this also finds `code.cmd` for `code`, which `Command` alone does not.
    let found = which::which(program).map_err(|_| {
        trouble(&"it was not found. Set VISUAL or EDITOR to one that is installed.")
    })?;
    let mut editor = Command::new(found)
        .args(options)
        .args(arguments(program, &file, line))
        .spawn()
        .map_err(|error| trouble(&error))?;
    std::thread::spawn(move || {
        editor.wait().ok().filter(|status| !status.success()).map(|status| failed(trouble(&status)))
    });
    Ok(())
}

/// The system's own text editor. Asked merely to open a file, a system might run it instead.
fn systems_own(file: &Path) -> Option<&'static str> {
    match std::env::consts::OS {
        "windows" => Some("notepad"),
        "macos" => Some("open -t"),
        _ => (crate::files::extension(file) == "txt").then_some("xdg-open"),
    }
}

/// On Windows a backslash is part of a path, and escapes nothing.
fn words_of(setting: &str, is_windows: bool) -> Result<Vec<String>, shell_words::ParseError> {
    shell_words::split(&if is_windows { setting.replace('\\', "\\\\") } else { setting.into() })
}

fn arguments(program: &str, file: &Path, line: u32) -> Vec<OsString> {
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
    match name.to_lowercase().as_str() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line],
        "subl" | "sublime_text" | "zed" | "zeditor" | "hx" | "helix" => vec![with_line],
        "kate" | "kwrite" | "mate" | "idea" | "clion" | "rustrover" => {
            vec!["--line".into(), line.to_string().into(), file.into()]
        }
        "notepad++" => vec![format!("-n{line}").into(), file.into()],
        "notepad" | "open" | "xdg-open" | "mousepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::words_of;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = words_of(r#""C:\Program Files\Ed\ed.exe" -c \\host\ed.ini"#, true).unwrap();
        assert_eq!(words, [r"C:\Program Files\Ed\ed.exe", "-c", r"\\host\ed.ini"]);
        assert_eq!(words_of(r"my\ ed -w", false).unwrap(), ["my ed", "-w"]);
    }
}
