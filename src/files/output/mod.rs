//! Writes files atomically, by renaming a temporary one, and never over a file that is read.

pub mod interrupt;
mod journal;
pub mod pictures;

pub use journal::Journal;
pub use pictures::save_picture;

use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use crate::files::source::{self, Sources};
use interrupt::Temporary;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Replace,
    /// Refuse, and mention `--force`.
    Keep,
}

impl Existing {
    pub fn replace_if(force: bool) -> Self {
        if force { Self::Replace } else { Self::Keep }
    }
}

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unwritable", format!("cannot write `{}`: {cause}", shown_path(path)))
}

pub fn check_destination(path: &Path, sources: &Sources, existing: Existing) -> Result<()> {
    if sources.would_read(path) {
        let problem = format!(
            "`{}` is a file that the world, its script or the settings are read from, or would be next time",
            shown_path(path)
        );
        return Err(
            Diagnostic::error("protected-file", problem).advise("choose another name or folder")
        );
    }
    match path.metadata() {
        Ok(found) if !found.is_file() => {
            Err(cannot_write(path, "it is a folder, a pipe or a device"))
        }
        Ok(found) if found.permissions().readonly() => {
            Err(cannot_write(path, "it is read-only").advise("choose another name"))
        }
        Ok(_) if existing == Existing::Keep => Err(already_exist(&[path])),
        _ if !source::folder_of(&source::settled(path)).is_dir() => {
            Err(cannot_write(path, "its folder does not exist"))
        }
        _ => Ok(()),
    }
}

/// Like `check_destination`, but the refusal names every file that is in the way.
pub fn check_destinations(
    paths: &[impl AsRef<Path>],
    sources: &Sources,
    existing: Existing,
) -> Result<(), Vec<Diagnostic>> {
    let (mut errors, mut present) = (Vec::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        match check_destination(path, sources, Existing::Replace) {
            Err(error) => errors.push(error),
            Ok(()) if existing == Existing::Keep && path.exists() => present.push(path),
            Ok(()) => {}
        }
    }
    errors.extend((!present.is_empty()).then(|| already_exist(&present)));
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn already_exist(paths: &[&Path]) -> Diagnostic {
    let names: Vec<_> = paths.iter().map(|path| format!("`{}`", shown_path(path))).collect();
    let (verb, pronoun) = if names.len() == 1 { ("exists", "it") } else { ("exist", "them") };
    Diagnostic::error("file-exists", format!("{} already {verb}", names.join(", ")))
        .advise(format!("add --force to replace {pronoun}"))
}

/// A file that is being written under another name. Dropping it leaves no trace.
pub struct Pending {
    file: BufWriter<File>,
    finished: Finished,
}

impl Pending {
    pub fn new(path: &Path, sources: &Sources, existing: Existing) -> Result<Self> {
        check_destination(path, sources, existing)?;
        let (file, temporary) =
            Temporary::beside(&source::settled(path), |name| File::create_new(name))
                .map_err(|error| cannot_write(path, error.kind()))?;
        let finished = Finished { path: path.into(), existing, temporary };
        Ok(Self { file: BufWriter::new(file), finished })
    }

    pub fn fill(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.file)
            .and_then(|()| self.file.flush())
            .map_err(|error| cannot_write(&self.finished.path, error))
    }

    /// Lets go of the file's descriptor, of which a process has few.
    pub fn close(self) -> Finished {
        self.finished
    }

    pub fn commit(self) -> Result<()> {
        commit_all(&[self.close()])
    }
}

pub struct Finished {
    path: PathBuf,
    existing: Existing,
    temporary: Temporary,
}

pub fn commit_all(files: &[Finished]) -> Result<()> {
    let _together = interrupt::hold_off();
    files.iter().try_for_each(|file| {
        move_into_place(file.temporary.path(), &source::settled(&file.path), file.existing)
            .map_err(|error| cannot_write(&file.path, error))
    })
}

fn move_into_place(from: &Path, to: &Path, existing: Existing) -> io::Result<()> {
    if existing == Existing::Replace {
        if let Ok(replaced) = to.metadata()
            && replaced.permissions() != from.metadata()?.permissions()
        {
            fs::set_permissions(from, replaced.permissions())?;
        }
        return fs::rename(from, to);
    }
    let mut file = tempfile::TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    file.persist_noclobber(to).or_else(|_| {
        // Some file systems have neither links nor a rename that spares its target. Creating the
        // name claims it just as surely, and fails in the same way if it is taken.
        File::create_new(to)?;
        fs::rename(from, to).inspect_err(|_| _ = fs::remove_file(to))
    })
}

pub fn save(path: &Path, sources: &Sources, existing: Existing, bytes: &[u8]) -> Result<()> {
    let mut file = Pending::new(path, sources, existing)?;
    file.fill(|out| out.write_all(bytes))?;
    file.commit()
}

/// Whether the file has exactly these contents.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

/// The first of a series of names, numbered from 1, that nothing has and nothing would read.
pub fn first_free(sources: &Sources, name: impl Fn(u64) -> PathBuf) -> PathBuf {
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err() && !sources.would_read(path);
    (1..).map(name).find(is_free).unwrap_or_default()
}

/// Prints messages. One that says what the one before it said takes a single line.
pub fn tell(diagnostics: &[Diagnostic]) {
    let (colored, mut out) = (io::stderr().is_terminal(), anstream::stderr().lock());
    for alike in diagnostics.chunk_by(|a, b| {
        (&a.problem, &a.advice, &a.placed_by) == (&b.problem, &b.advice, &b.placed_by)
    }) {
        let others: String = alike[1..]
            .iter()
            .flat_map(|other| &other.place)
            .map(|place| format!("  also at {place}\n"))
            .collect();
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(out, "{}\n{others}", alike[0].render(colored));
    }
}

/// A path as one word of a shell command, which cannot be taken for an option or obeyed by a terminal.
pub fn shell_path(path: &Path) -> String {
    let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let path = Path::new(if dashed { "." } else { "" }).join(path);
    match path.to_str().filter(|text| !text.contains(crate::base::diagnostic::is_unprintable)) {
        Some(text) => shell_words::quote(text).into_owned(),
        None => format!("$'{}'", path.as_os_str().as_encoded_bytes().escape_ascii()),
    }
}
