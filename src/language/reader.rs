//! The state of a file that is being read, and the parsing of one line in that state.

use super::body::{Opener, Recording};
use super::builder::{Builder, Piece, State};
use super::classify::{self, Above, Kind, Verdict, census, classify};
use super::cursor::Cursor;
use super::dialect::{Dialect, refuse_false_suffix};
use super::expression::{name_at, names_in};
use super::keywords::Keyword;
use super::names::{Names, Value};
use super::objects::{Objects, Overrides, Placer};
use super::placing::PlaceClause;
use super::prose::Prose;
use super::rooms::layout::Layout;
use super::spaces::Space;
use super::statement::{self, Statement};
use super::tokens::{self, Comma, Fault};
use super::values::{Name, named_color};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::ZERO;
use crate::files::source::builtin;
use crate::import::Context;
use crate::import::symbols::SymbolKind;
use crate::world::Vertex;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// What an earlier reading of the file has shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hindsight {
    pub has_decimal_commas: bool,
    /// The file is plain triangles, in which `GROUP A` and `REPEAT 2` have no `END`, and are headings.
    pub has_no_blocks: bool,
    /// Its statements have been counted to the end, so it can be built in full.
    pub is_within_budget: bool,
}

/// What an `END` will close.
pub enum Open {
    Object(Name),
    Group(Box<PlaceClause>),
    /// Its first line has an error.
    Broken,
}

impl Open {
    pub fn in_words(&self) -> Option<String> {
        match self {
            Self::Object(name) => Some(format!("the object {}", quoted(&name.text))),
            Self::Group(_) => Some("this `GROUP`".into()),
            Self::Broken => None,
        }
    }
}

pub fn stray_end() -> Diagnostic {
    Diagnostic::error("stray-end", "this `END` has no `OBJECT`, `GROUP`, `REPEAT` or `IF`")
        .advise("remove it")
}

/// What is left to do for a line that has been read.
pub enum Parsed {
    /// It was a vertex or prose.
    Done,
    Statement(Statement),
    /// It begins lines that must be kept, to be run at their `END`.
    Body,
}

pub struct Reader<'a, 'b> {
    pub builder: Builder<'a, 'b>,
    pub placer: &'a mut dyn Placer,
    pub overrides: &'a Overrides,
    pub names: Names,
    pub objects: Objects,
    pub layout: Layout,
    /// The look of each room, the cut that hollows each, and the look of the outsides of those to come.
    pub room_looks: Vec<State>,
    pub room_cuts: Vec<usize>,
    pub outer_look: Option<State>,
    /// The latest room or zone of each name.
    pub zones: HashMap<String, Space>,
    /// What each `END` to come will close, with its line.
    pub open: Vec<(Open, u32)>,
    /// The messages that there were when building stopped. From then on, kept lines are run only
    /// if they bear on the count of statements, and the file must be read again.
    pub counting_since: Option<[usize; 2]>,
    /// The first lines of the `REPEAT`s and `IF`s whose files have been protected, since some lines were not run.
    pub protected_bodies: HashSet<u32>,
    pub line: u32,
    pub stopped: bool,
    pub prose: Prose,
    pub dialect: Dialect,
    pub hindsight: Hindsight,
    pub recording: Option<Recording>,
    /// Counts statements, after each of which the same numbers can make another vertex.
    pub epoch: u32,
    pub seen_vertex: bool,
    warned_of_label: bool,
    /// The names that lines with errors would have given. A later line that uses one has no error of its own.
    failed_names: HashSet<Vec<u8>>,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(
        context: &'a mut Context<'b>,
        placer: &'a mut dyn Placer,
        path: &Path,
        overrides: &'a Overrides,
        hindsight: Hindsight,
    ) -> Self {
        Self {
            builder: Builder::new(context, path),
            placer,
            overrides,
            names: Names::default(),
            objects: Objects::default(),
            layout: Layout::default(),
            room_looks: Vec::new(),
            room_cuts: Vec::new(),
            outer_look: None,
            zones: HashMap::new(),
            open: Vec::new(),
            counting_since: None,
            protected_bodies: HashSet::new(),
            line: 0,
            stopped: false,
            prose: Prose::default(),
            dialect: Dialect {
                comma: hindsight.has_decimal_commas.then_some(Comma::DecimalPoint),
                two_readings: None,
            },
            hindsight,
            recording: None,
            epoch: 1,
            seen_vertex: false,
            warned_of_label: false,
            failed_names: HashSet::new(),
        }
    }

    #[inline]
    pub fn add_corner(&mut self, vertex: u32) -> Result<()> {
        self.seen_vertex = true;
        self.builder.add_corner(vertex, self.line, || self.names.in_force())?;
        if self.prose.block_comment.is_some() {
            self.prose.refuse_block_comment(&self.builder.file)
        } else {
            Ok(())
        }
    }

    pub fn place(&self) -> Place {
        Place::line(&self.builder.file, self.line)
    }

    pub fn fail(&mut self, error: Diagnostic) {
        self.stopped |= matches!(error.code, "over-limit" | "binary-file");
        if let Some(mark) = self.counting_since.take_if(|_| error.code == "over-limit") {
            // The lines that were passed over may have caused false messages.
            self.builder.context.forget_reading(mark, &self.builder.file, 0);
        }
        // One that comes from building a shape is on another line, and has that line's values.
        let is_here = error.place.as_ref().is_none_or(|place| place.line == Some(self.line));
        let error = error.with_values(self.names.in_force().as_deref().filter(|_| is_here));
        self.builder.context.say(error.at(self.place()));
        self.stopped |= self.builder.context.report.is_full();
    }

    /// Reports the error of a line, unless it only follows from an earlier one.
    pub fn fail_on(&mut self, text: &[u8], error: Diagnostic) {
        let follows = error.code != "over-limit"
            && names_in(text).skip(1).any(|name| self.failed_names.contains(name));
        let mut cursor = Cursor::new(text);
        if cursor.one_of(&["LET", "ROOM"]).is_some()
            && self.names.value(name_at(cursor.peek_word())).is_none()
        {
            self.failed_names.insert(name_at(cursor.peek_word()).into());
        }
        if !follows || self.builder.context.report.errors() == 0 {
            self.fail(error);
        }
    }

    /// Gives a warning once, however often its line is run.
    pub fn warn(&mut self, warning: Diagnostic) {
        let context = &mut self.builder.context;
        if context.report.diagnostics.iter().all(|said| said.place != warning.place) {
            context.say(warning);
        }
    }

    /// The kit is at true size, so it makes one unit a metre.
    pub fn kit_piece<'n>(
        &mut self,
        path: &Path,
        arguments: impl Iterator<Item = (&'n str, Value)>,
    ) -> Result<Option<Piece>> {
        let (overrides, place) =
            (Vec::from_iter(arguments.map(|(name, value)| (name.into(), value))), self.place());
        self.builder.is_in_metres = true;
        self.builder.note_furnishing();
        self.placer.placed_file(self.builder.context, path, &overrides, place)
    }

    /// Tells an editor of a name that is defined on this line.
    pub fn note_symbol(&mut self, kind: SymbolKind, name: &Name, line: u32) {
        let (context, file) = (&mut self.builder.context, &self.builder.file);
        if context.options.keeps_symbols && !builtin::holds(file) {
            let value = self.names.value(&name.bytes).filter(|_| kind == SymbolKind::Value);
            let place = Place::span(file, line, name.span.clone());
            context.symbols.note(kind, &name.text, place, value.map(Value::to_string));
        }
    }

    pub fn located(&self, (error, span): Fault) -> Diagnostic {
        error.at(Place::span(&self.builder.file, self.line, span))
    }

    fn above(&self) -> Above<'_> {
        let state = &self.builder.scope.state;
        Above {
            seen_vertex: self.seen_vertex,
            is_program: self.prose.is_program,
            has_rooms: !self.layout.rooms.is_empty(),
            columns: &state.columns,
            corners: state.corners,
            names: &self.names,
            objects: &self.objects,
        }
    }

    pub fn read_line(&mut self, text: &[u8]) -> Result<Parsed> {
        refuse_false_suffix(text, &self.names).map_err(|fault| self.located(fault))?;
        let kind = classify(text, &self.above());
        if !matches!(kind, Kind::Statement(_)) {
            refuse_binary(text)?;
        }
        self.names.has_read_a_unit.set(false);
        match kind {
            Kind::Statement(keyword) => self.read_statement(keyword, text),
            Kind::Count(count) => {
                let span = Cursor::new(text).next_span();
                Ok(Parsed::Statement(Statement::Count(count, span)))
            }
            Kind::Vertex => self.read_vertex(text),
            Kind::DamagedVertex => self.read_vertex(text).map_err(|error| {
                error.advise("or if this is not a vertex, start the line with `//`")
            }),
            Kind::Unknown { near, verdict } => self.skip(text, near, verdict),
        }
    }

    fn skip(&mut self, text: &[u8], near: Option<Keyword>, verdict: Verdict) -> Result<Parsed> {
        let warning = self.prose.skip(text, (&self.builder.file, self.line), near, verdict)?;
        self.builder.end_group();
        warning.into_iter().for_each(|warning| self.builder.context.say(warning));
        Ok(Parsed::Done)
    }

    fn read_vertex(&mut self, text: &[u8]) -> Result<Parsed> {
        let columns = &self.builder.scope.state.columns;
        let read = self.dialect.vertex(columns, (text, self.line, &self.names));
        if let Ok((_, Some(label))) = &read
            && !std::mem::replace(&mut self.warned_of_label, true)
        {
            let problem = format!(
                "{} follows the numbers, and is ignored like any later label",
                quoted(&text[label.clone()])
            );
            let warning =
                Diagnostic::warning("ignored-label", problem).advise("put `//` before it");
            self.warn(self.located((warning, label.clone())));
        }
        self.builder.is_in_metres |= self.names.has_read_a_unit.get();
        // A broken vertex keeps its place, so that it is not also reported as missing.
        let vertex =
            self.builder.add_vertex(&read.as_ref().map_or(Vertex::at(ZERO), |read| read.0));
        read.map_err(|fault| self.located(fault))
            .and(self.add_corner(vertex))
            .map(|()| Parsed::Done)
    }

    fn read_statement(&mut self, keyword: Keyword, text: &[u8]) -> Result<Parsed> {
        let statement = self.dialect.statement(keyword, (text, self.line, &self.names));
        let is_heading = match &statement {
            _ if keyword.word == "IF" => self.hindsight.has_no_blocks || Opener::of(text).is_none(),
            _ if keyword.word == "ELSE" => true,
            Ok(Statement::Group(_) | Statement::Repeat(..)) => self.hindsight.has_no_blocks,
            Ok(Statement::Use(name, _)) if !self.prose.is_program => {
                if let Err(fault) = self.builder.materials.named(self.builder.context, name) {
                    let warning = Diagnostic {
                        code: "unknown-statement",
                        ..self.located(fault).into_warning()
                    };
                    self.warn(
                        warning
                            .advise("the line is skipped; if it is a remark, start it with `//`"),
                    );
                    self.builder.end_group();
                    return Ok(Parsed::Done);
                }
                false
            }
            // `INCLUDE DOORS` names no file.
            Ok(Statement::Include(name)) => !name.text.trim_end_matches('.').contains(['.', '/']),
            // `HIDE ROOF` and `PAINT IT BLACK` have nothing to work on.
            Ok(Statement::Change(change)) if change.color.is_some() => !self.prose.uses_statements,
            Ok(Statement::Change(change)) => match &change.material {
                Some(name)
                    if name.text.contains(char::is_lowercase) && self.prose.uses_statements =>
                {
                    false
                }
                Some(name) => {
                    !self.prose.uses_statements
                        || self.builder.materials.named(self.builder.context, name).is_err()
                }
                None => self.builder.scope.latest_file.is_none(),
            },
            Ok(Statement::Opening(opening)) => {
                self.layout.rooms.is_empty() && !opening.room.text.contains(char::is_lowercase)
            }
            Ok(_) => false,
            Err(_) => !keyword.is_reserved() && classify::is_heading(keyword, text, &self.above()),
        };
        if is_heading {
            return self.skip(text, Some(keyword), Verdict::Prose);
        }
        let opens = Opener::of(text);
        if matches!(opens, Some(Opener::Repeat | Opener::If | Opener::Template))
            && (statement.is_ok()
                || !keyword.is_reserved()
                || self.prose.uses_statements
                || census(Cursor::new(text)).0 > 0)
        {
            return Ok(Parsed::Body);
        }
        let mut cursor = Cursor::new(text);
        let word = cursor.word();
        let doubt = match statement.map_err(|fault| self.located(fault)) {
            Err(error) if keyword.word.starts_with("NUMPOL") => {
                self.warn(Diagnostic { code: "count-mismatch", ..error.into_warning() });
                return Ok(Parsed::Done);
            }
            Err(error)
                if keyword.is_reserved()
                    && census(cursor).0
                        <= usize::from(!self.seen_vertex && !cursor.at_number()) =>
            {
                error
            }
            Err(error) => return self.refuse_opener(opens, error),
            Ok(Statement::End) if self.open.is_empty() => stray_end().at(self.place()),
            Ok(_)
                if !self.prose.uses_statements
                    && word != keyword.word.as_bytes()
                    && ["COLOR", "COLOUR", "BACKGROUND"].contains(&keyword.word)
                    && named_color(&mut { cursor }).is_some() =>
            {
                Diagnostic::error(
                    "bad-color",
                    "a colour's name counts here only after a keyword in capitals",
                )
                .at(self.place())
            }
            Ok(statement) if !self.prose.uses_statements && statement.could_be_title(word) => {
                Diagnostic::error("bad-name", "this names no file or object").at(self.place())
            }
            Ok(statement) => {
                self.builder.is_in_metres |= self.names.has_read_a_unit.get();
                self.prose.uses_statements |= statement.is_telling();
                self.prose.is_program |= statement.is_telling()
                    && (!keyword.is_reserved() || statement::takes_only_expressions(&statement));
                return Ok(Parsed::Statement(statement));
            }
        };
        self.builder.end_group();
        self.prose
            .set_aside(doubt)
            .map(|()| Parsed::Done)
            .or_else(|error| self.refuse_opener(opens, error))
    }

    /// Refuses a line, but opens its scope if it has one, so that its `END` has something to close.
    fn refuse_opener(&mut self, opens: Option<Opener>, error: Diagnostic) -> Result<Parsed> {
        if opens == Some(Opener::Scope) {
            // No vertex may carry over into the new scope.
            self.builder.end_run();
            self.forget_vertices();
            self.begin(Open::Broken)?;
        }
        Err(error)
    }

    pub fn begin(&mut self, open: Open) -> Result<()> {
        self.open.push((open, self.line));
        self.names.enter();
        self.builder.open(self.builder.scope.state.clone())
    }

    fn forget_vertices(&mut self) {
        self.epoch = self.epoch.wrapping_add(1).max(1);
    }

    /// Call before a statement is carried out.
    pub fn note_statement(&mut self) -> Result<()> {
        self.forget_vertices();
        self.prose.refuse_block_comment(&self.builder.file)
    }
}

pub fn refuse_binary(text: &[u8]) -> Result<()> {
    let comment =
        (0..text.len()).find(|&at| tokens::is_finished(&text[at..])).unwrap_or(text.len());
    match text[..comment].iter().any(|&byte| byte < 7 || matches!(byte, 0x0e..=0x19)) {
        false => Ok(()),
        true => Err(Diagnostic::error("binary-file", "this is binary data, not a text world")
            .advise("a model needs its extension, such as .glb, .obj, .ifc, .ifczip, .fbx, .las or .e57")
            .advise("if it is text, save it as UTF-8")),
    }
}
