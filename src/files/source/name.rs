//! Makes sense of a file's name as another file spells it: a path from any system, or a URI.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use percent_encoding::percent_decode;
use std::path::{Path, PathBuf};

/// The most folders and file name that a tail has. It bounds the search for a very long path.
const LONGEST_TAIL: usize = 8;

pub struct Name<'a> {
    written: &'a [u8],
    /// The name as a path, with forward slashes and without a scheme or escapes.
    path: Vec<u8>,
    is_url: bool,
}

/// A URI's scheme and what follows its colon. One letter is a drive, and no scheme.
pub fn split_scheme(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let end =
        name.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
    let (scheme, rest) = (&name[..end], name[end..].strip_prefix(b":")?);
    let is_uri = rest.starts_with(b"//") || scheme.eq_ignore_ascii_case(b"file");
    (is_uri && end > 1 && scheme[0].is_ascii_alphabetic()).then_some((scheme, rest))
}

fn with_forward_slashes(bytes: impl Iterator<Item = u8>) -> Vec<u8> {
    bytes.map(|byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// What follows `file:`, less a host that means this machine.
fn without_local_host(rest: &[u8]) -> &[u8] {
    let path = match rest.strip_prefix(b"//localhost") {
        Some(path @ [b'/', ..]) => path,
        _ => match rest {
            [b'/', b'/', path @ ..] if matches!(path, [b'/', ..] | [_, b':', ..]) => path,
            _ => rest,
        },
    };
    if matches!(path, [b'/', _, b':', ..]) { &path[1..] } else { path }
}

impl<'a> Name<'a> {
    pub fn new(written: &'a [u8]) -> Self {
        let plain = with_forward_slashes(written.iter().copied());
        let unescaped = |bytes: &[u8]| with_forward_slashes(percent_decode(bytes));
        let (path, is_url) = match split_scheme(&plain) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(b"file") => {
                (unescaped(without_local_host(rest)), false)
            }
            Some((_, rest)) => {
                (unescaped(rest.split(|byte| b"?#".contains(byte)).next().unwrap_or(rest)), true)
            }
            None => (plain, false),
        };
        Self { written, path, is_url }
    }

    /// The whole path, unless it leads to another machine. Merely looking there would connect to it.
    pub fn local_path(&self) -> Result<PathBuf> {
        if !self.is_url && !self.path.starts_with(b"//") {
            return Ok(path_of(&self.path));
        }
        let kind = if self.is_url { "a URL" } else { "a network path" };
        Err(Diagnostic::error("not-a-file", format!("{} is {kind}", quoted(self.written)))
            .advise("only local files are opened: save it beside this file and name that copy"))
    }

    /// The path's suffixes, longest first. None leads out of the folder that it is joined to.
    pub fn tails(&self) -> Vec<PathBuf> {
        let steps =
            self.path.rsplit(|&byte| byte == b'/').filter(|step| !matches!(step, [] | [b'.']));
        let stays_inside = |step: &&[u8]| *step != b".." && !step.contains(&b':');
        let mut steps: Vec<_> = steps.take_while(stays_inside).take(LONGEST_TAIL).collect();
        steps.reverse();
        (0..steps.len()).map(|first| path_of(&steps[first..].join(&b'/'))).collect()
    }
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// The folder that names inside a file are relative to. Empty for the working folder.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
