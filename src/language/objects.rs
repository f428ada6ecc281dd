//! The objects that a file has defined, and the files that it has placed.

use super::body::Body;
use super::builder::{Piece, State};
use super::cursor::Cursor;
use super::dialect::Dialect;
use super::expression::names_in;
use super::looks::Materials;
use super::names::{Names, Value, ValueKey};
use super::placing::Header;
use super::shapes::Effects;
use super::tokens::{Comma, Fault};
use super::values::{self, Name};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::import::Context;
use crate::solid::Heights;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// Values in place of those that a file's top-level `LET`s give.
pub type Overrides = [(String, Value)];

/// Reads the files that `PLACE` and `INCLUDE` name, so that the language need know no other format.
pub trait Placer {
    /// `None` for a file whose errors have been reported.
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        overrides: &Overrides,
        place: Place,
    ) -> Result<Option<Piece>>;

    fn included_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        overrides: &Overrides,
        place: Place,
    ) -> Result<Included>;
}

pub struct Included {
    pub library: Library,
    pub values: Vec<(Name, Value)>,
    pub has_shapes: bool,
    pub is_in_metres: bool,
    /// The size of its file.
    pub bytes: u64,
}

/// An object with parameters. It is built once for each set of values that it is placed with.
pub struct Template {
    pub header: Header,
    pub body: Body,
    /// The names and the state as they were where the object is defined.
    names: Names,
    pub state: State,
}

impl Template {
    pub fn new(header: Header, body: Body, names: &Names, state: State) -> Self {
        let names = names.only(body.all_lines().iter().flat_map(|line| names_in(&line.text)));
        Self { header, body, names, state }
    }

    /// The names that its lines are run with, and the bits of its parameters. A fault is in its own first line.
    pub fn bind(
        &self,
        arguments: &[(Name, Value)],
        comma: Comma,
    ) -> Result<(Names, Vec<ValueKey>), Fault> {
        let (mut names, mut bits) = (self.names.clone(), Vec::new());
        names.enter();
        for (name, default) in &self.header.parameters {
            let value = match arguments.iter().find(|(given, _)| given.bytes == name.bytes) {
                Some((_, value)) => value.clone(),
                None => values::value(
                    &mut Cursor::with(&self.body.head().text, comma, Some(&names))
                        .moved_to(*default),
                )?,
            };
            bits.push(value.key());
            names.set(&name.bytes, value);
        }
        Ok((names, bits))
    }
}

#[derive(Clone)]
pub enum Definition {
    Built(Piece),
    Template(Rc<Template>),
    /// A template of an included file.
    Borrowed(Rc<Template>, Rc<RefCell<Library>>),
    /// The object had errors, which have been reported.
    Broken,
}

impl Definition {
    pub fn refuse_strange_arguments(
        &self,
        object: &Name,
        arguments: &[(Name, Value)],
    ) -> Result<(), Fault> {
        let known: Vec<&str> = match self {
            Self::Template(template) | Self::Borrowed(template, _) => {
                template.header.parameters.iter().map(|(name, _)| &*name.text).collect()
            }
            Self::Built(_) => Vec::new(),
            Self::Broken => return Ok(()),
        };
        let Some((name, _)) = arguments.iter().find(|(name, _)| !known.contains(&&*name.text))
        else {
            return Ok(());
        };
        let problem = format!("{} has no parameter {}", quoted(&object.text), quoted(&name.text));
        let advice = format!("add it to the object's first line, as in `WITH {} 1`", name.text);
        let error = Diagnostic::error("unknown-name", problem).suggest(&name.text, known);
        Err((error.advise(advice), name.span.clone()))
    }
}

/// What the lines of an included file's templates need when they are run.
#[derive(Default)]
pub struct Library {
    pub file: PathBuf,
    pub objects: Objects,
    pub materials: Materials,
    pub heights: HashMap<Vec<u8>, Arc<Heights>>,
    pub effects: Effects,
    pub dialect: Dialect,
}

struct Object {
    definition: Definition,
    place: Place,
    used: bool,
}

#[derive(Default)]
pub struct Objects {
    named: HashMap<Vec<u8>, Object>,
    /// The placed files, and the built variants of templates. `None` marks one that had errors.
    pub files: HashMap<Vec<u8>, Option<Piece>>,
    pub variants: HashMap<u32, HashMap<Vec<ValueKey>, Option<Piece>>>,
}

impl Objects {
    pub fn get(&self, name: &[u8]) -> Option<&Definition> {
        self.named.get(name).map(|object| &object.definition)
    }

    /// An object that this file defines, before or after, wins over an included one.
    pub fn borrow_from(&mut self, library: &Rc<RefCell<Library>>) {
        let shared = library.borrow();
        for (name, object) in &shared.objects.named {
            let definition = match &object.definition {
                Definition::Template(template) => {
                    Definition::Borrowed(template.clone(), library.clone())
                }
                other => other.clone(),
            };
            if self.named.get(name).is_none_or(|earlier| earlier.place.line.is_none()) {
                let place = Place::file(&shared.file);
                self.named.insert(name.clone(), Object { definition, place, used: true });
            }
        }
    }

    /// Whether a line places an object whose own lines can run others.
    pub fn places_runs(&self, text: &[u8]) -> bool {
        let mut cursor = Cursor::new(text);
        let placed = cursor.keyword("PLACE").then(|| self.get(&cursor.name().ok()?)).flatten();
        matches!(placed, Some(Definition::Template(it) | Definition::Borrowed(it, _)) if it.body.head().has_inner_runs)
    }

    /// Finds an object for a `PLACE`, which counts as a use of it.
    pub fn take_up(&mut self, name: &[u8]) -> Option<Definition> {
        let object = self.named.get_mut(name)?;
        object.used = true;
        Some(object.definition.clone())
    }

    /// A line that is run again may define its object again.
    pub fn refuse_duplicate(&self, name: &Name, line: u32) -> Result<()> {
        let earlier = self.named.get(&name.bytes).and_then(|earlier| earlier.place.line);
        let Some(earlier) = earlier.filter(|&earlier| earlier != line) else { return Ok(()) };
        let problem = format!("{} is already defined, on line {earlier}", quoted(&name.text));
        Err(Diagnostic::error("duplicate-object", problem).advise("give one of them another name"))
    }

    pub fn define(&mut self, name: &Name, file: &Path, line: u32, definition: Definition) {
        let used = self.named.get(&name.bytes).is_some_and(|earlier| earlier.used);
        let place = Place::span(file, line, name.span.clone());
        self.named.insert(name.bytes.clone(), Object { definition, place, used });
    }

    /// If this broken line begins an object, marks the object, so that placing it is no further error.
    pub fn give_up_on(&mut self, text: &[u8], file: &Path, line: u32) {
        let mut cursor = Cursor::new(text);
        if let Some(Ok(name)) = cursor.keyword("OBJECT").then(|| super::values::name(&mut cursor)) {
            self.define(&name, file, line, Definition::Broken);
        }
    }

    pub fn unknown(&self, name: &[u8]) -> Diagnostic {
        let mut known: Vec<&str> =
            self.named.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
        known.sort_unstable();
        crate::files::source::builtin::kit_objects().for_each(|name| known.push(name));
        let problem =
            format!("no object named {} is defined above, or is in the kit", quoted(name));
        Diagnostic::error("unknown-object", problem)
            .suggest(&String::from_utf8_lossy(name), known)
            .advise("define it with `OBJECT name` … `END` before placing it")
    }

    pub fn unused(self) -> impl Iterator<Item = Diagnostic> {
        let mut unused: Vec<_> =
            self.named.into_iter().filter(|(_, object)| !object.used).collect();
        unused.sort_by_key(|(_, object)| object.place.line);
        unused.into_iter().map(|(name, object)| {
            let name = String::from_utf8_lossy(&name);
            let problem = format!("the object {} is never placed", quoted(&*name));
            Diagnostic::warning("unused-object", problem)
                .advise(format!("draw it with {}, or remove it", quoted(format!("PLACE {name}"))))
                .at(object.place)
        })
    }
}
