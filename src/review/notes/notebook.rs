//! The notes of one file. Each change reads the file afresh and saves it at once, so another writer's notes are kept.

use super::anchoring::Sight;
use super::archive::Archive;
use super::markup::{self, MARKUP, Note, Remark, SNAPSHOT, VIEWPOINT};
use super::viewpoint::Viewpoint;
use super::xml::{DECLARATION, element, new_guid};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::files::extension;
use crate::files::output::{self, Existing, cannot_write};
use crate::files::source::Sources;
use crate::review::catalog::Catalog;
use roxmltree::Document;
use std::path::{Path, PathBuf};

const VERSION_FILE: &str = "bcf.version";
const VERSION: &str = "2.1";

pub struct Notebook {
    pub path: PathBuf,
    /// The oldest comes first.
    pub notes: Vec<Note>,
    /// These name the topics and viewpoints that could not be read. Those stay in the file.
    pub warnings: Vec<Diagnostic>,
}

pub fn is_notes_file(path: &Path) -> bool {
    matches!(extension(path).as_str(), "bcf" | "bcfzip")
}

fn parsed<T>(
    archive: &mut Archive,
    name: &str,
    read: impl FnOnce(&Document) -> Option<T>,
) -> Result<T> {
    let broken = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("bad-notes", format!("{} cannot be read: {cause}", quoted(name)))
    };
    let text = archive.text(name)?;
    read(&Document::parse(&text).map_err(|error| broken(&error))?)
        .ok_or_else(|| broken(&"it lacks what BCF asks for"))
}

/// `None` for a new file.
fn version(archive: &mut Archive) -> Result<Option<String>> {
    let read = |version: &Document| {
        Some(version.root_element().attribute("VersionId").unwrap_or("1.0").into())
    };
    (!archive.entries.is_empty()).then(|| parsed(archive, VERSION_FILE, read)).transpose()
}

impl Notebook {
    /// A file that does not exist yet has no notes.
    pub fn open(path: &Path) -> Result<Self> {
        let placed = |error: Diagnostic| error.at(Place::file(path));
        let mut archive = Archive::open(path).map_err(placed)?;
        version(&mut archive).map_err(placed)?;
        let folder = |name: &String| {
            name.strip_suffix(MARKUP).filter(|it| it.ends_with('/')).map(String::from)
        };
        let (mut notes, mut errors) = (Vec::new(), Vec::new());
        for folder in
            archive.entries.keys().filter_map(folder).collect::<std::collections::BTreeSet<_>>()
        {
            let name = format!("{folder}{MARKUP}");
            let read = parsed(&mut archive, &name, |it| Note::read(&name, it.root_element()));
            let Ok((mut note, file)) = read.map_err(|error| errors.push(error)) else { continue };
            if archive.entries.contains_key(&format!("{folder}{file}")) {
                let read = parsed(&mut archive, &format!("{folder}{file}"), |it| {
                    Some(Viewpoint::read(it.root_element()))
                });
                note.viewpoint = read.map_err(|error| errors.push(error)).ok();
            }
            notes.push(note);
        }
        notes.sort_by_cached_key(|note| {
            let date = &note.remarks[0].date;
            // Some tools write no time zone.
            date.parse::<jiff::Timestamp>()
                .or_else(|_| format!("{date}Z").parse())
                .unwrap_or(jiff::Timestamp::MAX)
        });
        let warnings = errors.into_iter().map(|error| placed(error).into_warning()).collect();
        Ok(Self { path: path.into(), notes, warnings })
    }

    /// The snapshot is a PNG.
    pub fn add(
        &mut self,
        remark: &Remark,
        (sight, catalog): (&Sight, &Catalog),
        snapshot: Vec<u8>,
        sources: &Sources,
    ) -> Result<()> {
        let (topic, viewpoint) = (new_guid(), new_guid());
        let model = catalog.world().path().file_name().unwrap_or_default().to_string_lossy();
        let files = [
            (MARKUP, markup::new(remark, [&topic, &viewpoint], &model).into_bytes()),
            (VIEWPOINT, sight.viewpoint(catalog).xml(&viewpoint).into_bytes()),
            (SNAPSHOT, snapshot),
        ];
        self.change(sources, |_| {
            Ok(files.map(|(name, bytes)| (format!("{topic}/{name}"), bytes)).into())
        })
    }

    pub fn reply(&mut self, entry: &str, remark: &Remark, sources: &Sources) -> Result<()> {
        self.edit(entry, sources, |markup| markup::with_comment(markup, remark))
    }

    pub fn set_closed(&mut self, entry: &str, is_closed: bool, sources: &Sources) -> Result<()> {
        self.edit(entry, sources, |markup| {
            markup::with_status(markup, if is_closed { "Closed" } else { "Open" })
        })
    }

    fn edit(
        &mut self,
        entry: &str,
        sources: &Sources,
        edit: impl FnOnce(&Document) -> Option<String>,
    ) -> Result<()> {
        self.change(sources, |archive| {
            Ok(vec![(entry.into(), parsed(archive, entry, edit)?.into_bytes())])
        })
    }

    fn change(
        &mut self,
        sources: &Sources,
        entries: impl FnOnce(&mut Archive) -> Result<Vec<(String, Vec<u8>)>>,
    ) -> Result<()> {
        let mut archive = Archive::open(&self.path)?;
        let mut new = match version(&mut archive)? {
            Some(version) if version == VERSION => Vec::new(),
            Some(other) => {
                let problem = format!(
                    "this file is BCF {}, and worldwalk writes only {VERSION}",
                    quoted(other)
                );
                return Err(Diagnostic::error("bad-notes", problem)
                    .advise("choose another file for your own notes"));
            }
            None => {
                let detail = element("DetailedVersion", VERSION);
                let text =
                    format!("{DECLARATION}\n<Version VersionId=\"{VERSION}\">{detail}</Version>\n");
                vec![(VERSION_FILE.into(), text.into_bytes())]
            }
        };
        new.extend(entries(&mut archive)?);
        let bytes = archive.with(&new).map_err(|error| cannot_write(&self.path, error))?;
        output::save(&self.path, sources, Existing::Replace, &bytes)?;
        *self = Self::open(&self.path)?;
        Ok(())
    }
}
