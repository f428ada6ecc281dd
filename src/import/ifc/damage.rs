//! Finds the signs that an IFC file is not as its exporter wrote it.

use super::records::Records;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::import::guard::unreadable;
use memchr::memmem;
use rustc_hash::FxHashSet;
use std::path::Path;

const ADVICE: &str = "parts of the building may be missing; export or download it again";

/// Refuses what is not one whole STEP file.
pub fn check_ends(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Diagnostic::error("bad-file", "this is a ZIP archive")
            .advise("rename it to end in .ifczip"));
    }
    if memmem::find(bytes, b"ISO-10303-21").is_none() {
        return Err(unreadable("IFC", "it does not begin with `ISO-10303-21`"));
    }
    let end = memmem::rfind(bytes, b"END-ISO-10303-21")
        .ok_or_else(|| unreadable("IFC", "it ends before its `END-ISO-10303-21`"))?;
    let begins_a_file = |&at: &usize| {
        bytes[at + b"ISO-10303-21;".len()..].trim_ascii_start().starts_with(b"HEADER")
            && !bytes[..at].ends_with(b"END-")
    };
    let beginnings = memmem::find_iter(bytes, b"ISO-10303-21;").filter(begins_a_file);
    match beginnings.skip(1).last() {
        None => Ok(()),
        Some(at) if at > end => Err(unreadable("IFC", "a second file begins at its end")),
        Some(_) => Err(Diagnostic::error("bad-file", "this is two IFC files joined into one")
            .advise("keep them apart, and name both: `worldwalk a.ifc b.ifc`")),
    }
}

pub fn warnings(records: &Records, path: &Path) -> Vec<Diagnostic> {
    let warning = |problem: String, offset| {
        Diagnostic::warning("damaged", problem).at(records.place(path, offset))
    };
    let unreadable = records.unreadable.first().map(|&first| {
        let stretches = counted(records.unreadable.len() as u64, "place");
        let warning =
            warning(format!("the file cannot be read in {stretches}, beginning here"), first);
        let line =
            warning.place.as_ref().and_then(|place| place.text.as_deref()).unwrap_or_default();
        match memchr::memchr_iter(b'\'', line).count() % 2 {
            0 => warning,
            _ => {
                warning.advise("an apostrophe in a name must be written twice, as in 'Bob''s room'")
            }
        }
    });
    let ambiguous =
        records.ambiguous.iter().filter_map(|&id| records.start(id)).min().map(|first| {
            let numbers = counted(records.ambiguous.len() as u64, "number");
            let problem = "different records have the same number, beginning here";
            warning(format!("{problem} ({numbers} in all)"), first)
        });
    let (mut missing, mut first) = (FxHashSet::default(), None::<(usize, u32)>);
    let spans = records.spans();
    for (&id, &(start, _)) in spans.iter() {
        for lost in records.references(id).filter(|to| !spans.contains_key(to)) {
            missing.insert(lost);
            first = first.filter(|&(earlier, _)| earlier <= start).or(Some((start, lost)));
        }
    }
    let dangling = first.map(|(start, lost)| {
        let count = counted(missing.len() as u64, "record");
        warning(format!("the file lacks {count} that it refers to, such as #{lost}"), start)
    });
    [unreadable, ambiguous, dangling].into_iter().flatten().map(|it| it.advise(ADVICE)).collect()
}
