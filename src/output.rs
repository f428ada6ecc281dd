//! Writes files whole or not at all, and never over one that is read.

use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::source::{self, Sources};
use std::io::{self, BufWriter, Cursor, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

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
        Ok(_) if existing == Existing::Keep => {
            Err(Diagnostic::error("file-exists", format!("`{}` already exists", shown_path(path)))
                .advise("add --force to replace it"))
        }
        _ if !source::folder_of(&source::settled(path)).is_dir() => {
            Err(cannot_write(path, "its folder does not exist"))
        }
        _ => Ok(()),
    }
}

/// A file that is being written under another name. Dropping it leaves no trace.
pub struct Pending {
    path: PathBuf,
    existing: Existing,
    file: BufWriter<NamedTempFile>,
}

impl Pending {
    pub fn new(path: &Path, sources: &Sources, existing: Existing) -> Result<Self> {
        check_destination(path, sources, existing)?;
        let create = |name: &Path| std::fs::File::create_new(name);
        let file = tempfile::Builder::new()
            .prefix(".worldwalk-")
            .make_in(source::folder_of(&source::settled(path)), create);
        Ok(Self {
            path: path.into(),
            existing,
            file: BufWriter::new(file.map_err(|error| cannot_write(path, error.kind()))?),
        })
    }

    pub fn fill(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.file)
            .and_then(|()| self.file.flush())
            .map_err(|error| cannot_write(&self.path, error))
    }

    /// Lets go of the file's descriptor, of which a process has few.
    pub fn close(self) -> Result<Finished> {
        let file = self.file.into_inner().map_err(|error| cannot_write(&self.path, error))?;
        Ok(Finished { path: self.path, existing: self.existing, file: file.into_temp_path() })
    }

    pub fn commit(self) -> Result<()> {
        self.close()?.commit()
    }
}

pub struct Finished {
    path: PathBuf,
    existing: Existing,
    file: tempfile::TempPath,
}

impl Finished {
    pub fn commit(self) -> Result<()> {
        let target = source::settled(&self.path);
        if let Ok(replaced) = target.metadata() {
            std::fs::set_permissions(&self.file, replaced.permissions())
                .map_err(|error| cannot_write(&self.path, error))?;
        }
        let moved = if self.existing == Existing::Replace {
            self.file.persist(target)
        } else {
            self.file.persist_noclobber(target)
        };
        moved.map_err(|error| cannot_write(&self.path, error.error))
    }
}

pub fn save(path: &Path, sources: &Sources, existing: Existing, bytes: &[u8]) -> Result<()> {
    let mut file = Pending::new(path, sources, existing)?;
    file.fill(|out| out.write_all(bytes))?;
    file.commit()
}

/// In the format that the name's extension calls for.
pub fn save_picture(
    path: &Path,
    sources: &Sources,
    existing: Existing,
    picture: &image::RgbImage,
) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    let encoded =
        image::ImageFormat::from_path(path).and_then(|format| picture.write_to(&mut bytes, format));
    encoded.map_err(|error| cannot_write(path, error))?;
    save(path, sources, existing, bytes.get_ref())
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
    match path.to_str().filter(|text| !text.contains(crate::diagnostic::is_unprintable)) {
        Some(text) => shell_words::quote(text).into_owned(),
        None => format!("$'{}'", path.as_os_str().as_encoded_bytes().escape_ascii()),
    }
}
