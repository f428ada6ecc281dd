//! Opens files within the limits, and remembers every path tried.
//!
//! Live reload and the guard on outputs both need that list, even after a failure.

mod blocks;
pub mod builtin;
mod lines;
mod listings;
mod name;

pub use blocks::parse_in_order;
pub use lines::{Blocks, blank, for_each_line, quote, read_line, split_lines};
pub use name::{folder_of, split_scheme};

use crate::base::diagnostic::{Diagnostic, Result, at_most, shown_path};
use indicatif::HumanBytes;
use listings::Listings;
use name::Name;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub struct Opened {
    pub reader: Box<dyn Read + Send>,
    pub size: u64,
}

impl From<Vec<u8>> for Opened {
    fn from(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len() as u64, reader: Box::new(io::Cursor::new(bytes)) }
    }
}

impl Opened {
    /// The same file as UTF-8, if it has a byte-order mark. Other bytes pass through.
    pub fn into_text(self) -> Self {
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.reader);
        Self { reader: Box::new(decoder), ..self }
    }

    /// The first lines as text, and the whole file again.
    pub fn peek_text(self) -> Result<(Vec<u8>, Self)> {
        const HEAD_BYTES: u64 = 16 << 10;
        let (Self { mut reader, size }, mut head) = (self.into_text(), Vec::new());
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(read_failure)?;
        Ok((head.clone(), Self { reader: Box::new(io::Cursor::new(head).chain(reader)), size }))
    }

    pub fn into_bytes(mut self, limit: u64) -> Result<Vec<u8>> {
        at_most(self.size, limit, "the file is too large", HumanBytes)?;
        let mut bytes = super::memory::buffer(self.size as usize)?;
        super::memory::map_pages(&mut bytes);
        self.reader.read_to_end(&mut bytes).map_err(read_failure)?;
        Ok(bytes)
    }
}

fn read_failure(error: io::Error) -> Diagnostic {
    Diagnostic::error("unreadable", format!("cannot read the file: {error}"))
}

fn open(path: &Path) -> Result<Opened> {
    if let Some(bytes) = builtin::contents(path) {
        return Ok(Opened { reader: Box::new(bytes), size: bytes.len() as u64 });
    }
    let name = shown_path(path);
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Diagnostic::error("missing-file", format!("`{name}` was not found"))
                .advise("check the file's name and its folder")
        }
        _ => Diagnostic::error("unreadable", format!("cannot open `{name}`: {error}")),
    };
    // Opening a pipe would wait for a writer, so look first.
    let metadata = fs::metadata(path).map_err(failure)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Diagnostic::error("not-a-file", format!("`{name}` is {kind}"))
            .advise("name a regular file"));
    }
    let size = metadata.len();
    Ok(Opened { reader: Box::new(File::open(path).map_err(failure)?.take(size)), size })
}

/// Enough about a file to tell that it has been saved again.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    target: PathBuf,
    size: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    permissions: fs::Permissions,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            target: path.canonicalize().ok()?,
            size: metadata.len(),
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
            permissions: metadata.permissions(),
        })
    }
}

#[derive(Clone, Debug)]
struct Attempt {
    any_case: bool,
    found: Option<Stamp>,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    attempts: BTreeMap<PathBuf, Attempt>,
    listings: Listings,
    /// What an editor holds for some files, by their settled paths. It is read in their place.
    pub unsaved: BTreeMap<PathBuf, Arc<str>>,
}

impl Sources {
    pub fn open(&mut self, path: &Path) -> Result<Opened> {
        self.note(path, path, false);
        let unsaved =
            (!self.unsaved.is_empty()).then(|| self.unsaved.get(&settled(path))).flatten();
        unsaved.map_or_else(|| open(path), |text| Ok(text.as_bytes().to_vec().into()))
    }

    /// Whether anything has exactly this path.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.note(path, path, false)
    }

    /// The file that this path names, in any letter case if none matches exactly.
    pub fn find(&mut self, path: &Path) -> Option<PathBuf> {
        let matched = self.listings.match_case(path);
        self.note(path, &matched, true).then_some(matched)
    }

    /// Where a name that is written inside the file `holder` leads.
    pub fn locate(&mut self, holder: &Path, name: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = folder_of(holder).join(Name::new(name.as_ref()).local_path()?);
        Ok(self.find(&path).unwrap_or(path))
    }

    /// The longest tail of a name that leads to something beside the file `holder`.
    pub fn find_tail(&mut self, holder: &Path, name: &[u8]) -> Option<PathBuf> {
        Name::new(name).tails().iter().find_map(|tail| self.find(&folder_of(holder).join(tail)))
    }

    fn note(&mut self, asked: &Path, matched: &Path, any_case: bool) -> bool {
        if builtin::holds(asked) {
            return builtin::contents(asked).is_some();
        }
        let attempt = || Attempt { any_case, found: Stamp::of(matched) };
        self.attempts.entry(asked.into()).or_insert_with(attempt).found.is_some()
    }

    pub fn merge(&mut self, other: Self) {
        self.attempts.extend(other.attempts);
    }

    /// Looks at every path again. Returns whether any differs from the last look.
    pub fn refresh(&mut self) -> bool {
        let (listings, mut changed) = (&mut self.listings, false);
        listings.forget_changed();
        for (path, attempt) in &mut self.attempts {
            let matched = if attempt.any_case { listings.match_case(path) } else { path.clone() };
            changed |= std::mem::replace(&mut attempt.found, Stamp::of(&matched)) != attempt.found;
        }
        changed
    }

    /// Every path tried, and where those that are links lead.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.attempts.iter().flat_map(|(path, attempt)| {
            let target = attempt.found.as_ref().map(|stamp| stamp.target.as_path());
            std::iter::once(path.as_path()).chain(target)
        })
    }

    /// Whether a file written to `output` would replace one that was read, or be read next time.
    pub fn would_read(&self, output: &Path) -> bool {
        let output = settled(output);
        self.attempts.iter().any(|(path, attempt)| {
            let path = settled(path);
            let same_but_for_case = || path.as_os_str().eq_ignore_ascii_case(&output);
            path == output
                || attempt.found.as_ref().is_some_and(|stamp| stamp.target == output)
                || attempt.any_case && same_but_for_case()
        })
    }
}

/// One spelling for every way of naming a file, whether or not it exists.
pub fn settled(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let real = |ancestor: &Path| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}

/// A link is a file of its own, since the names inside it start from its folder.
pub fn identity(path: &Path) -> PathBuf {
    settled(folder_of(path)).join(path.file_name().unwrap_or_default())
}
