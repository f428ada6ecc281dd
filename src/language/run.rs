//! The interpreter: carries out names, repetition, objects and placing, within a budget of statements.

use super::body::{Body, Opener};
use super::builder::{Origin, Piece};
use super::cursor::Cursor;
use super::expression::names_in;
use super::keywords::Keyword;
use super::names::Value;
use super::objects::{Definition, Library, Template};
use super::placing::{Header, PlaceClause};
use super::reader::{Open, Parsed, Reader, stray_end};
use super::statement::{self, Role, Statement};
use super::tokens::Comma;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::files::source::builtin;
use crate::import::model::check_depth;
use crate::import::symbols::SymbolKind;
use crate::world::Mark;
use std::cell::RefCell;
use std::mem::replace;
use std::rc::Rc;

/// What building an object with new values costs inside another, where the builds can multiply.
const STATEMENTS_AN_INNER_BUILD: u64 = 100;

/// A file that has spent this many statements builds no more until it is known to be within the
/// budget, so that a runaway is refused before it fills the memory.
const STATEMENTS_ON_TRUST: u64 = 100_000;

impl Reader<'_, '_> {
    fn origin(&self) -> Origin {
        Origin { line: self.line, values: self.names.in_force() }
    }

    fn errors(&self) -> usize {
        self.builder.context.report.errors()
    }

    /// Carries out a statement. `run` takes the first line of a `REPEAT` or of a template instead.
    pub fn carry_out(&mut self, statement: Statement, text: &[u8]) -> Result<()> {
        self.note_statement()?;
        if let Some(warning) = statement::ignored_hex_color(&statement, text) {
            self.warn(self.located(warning));
        }
        // A `LET` may stand between the corners of a triangle.
        if !matches!(statement, Statement::Let(..)) {
            self.builder.end_run();
        }
        statement.defined().inspect(|&(kind, name)| self.note_symbol(kind, name, self.line));
        let (builder, line) = (&mut self.builder, self.line);
        match statement {
            Statement::Count(count, span) => builder.expect_triangles(count, line, span),
            Statement::Columns(columns) => builder.scope.state.columns = columns,
            Statement::Corners(corners) => {
                (builder.scope.state.corners, builder.corners_declared) = (corners, true)
            }
            Statement::Solid(solid) => builder.scope.state.solid = solid,
            Statement::Dress(dressing) => builder.dress(dressing, line),
            Statement::Material(name, dressings) => {
                builder.materials.define(builder.context, line, name, dressings)?
            }
            Statement::Use(all, levels) => {
                builder.use_materials(&all, &levels).map_err(|fault| self.located(fault))?
            }
            Statement::Light(light) => builder.scope.model.add_light(light)?,
            Statement::Global(global) => builder.set_global(global, line)?,
            Statement::Mark(name, spot) => self.add_mark(Mark { name: name.text, line, spot })?,
            Statement::Room(room) => self.add_room(room, self.origin())?,
            Statement::Include(name) => {
                let place = Place::span(&builder.file, line, name.span.clone());
                self.include(&name).map_err(|error| error.at(place))?
            }
            Statement::Sign(sign) => self.hang(*sign, self.origin())?,
            Statement::Change(change) => self.alter(*change)?,
            Statement::Walls(thicknesses) => self.set_walls(thicknesses),
            Statement::Opening(opening) => self.add_opening(opening)?,
            Statement::Shape(Role::Demolition, figure) => self.demolish(figure, line)?,
            Statement::Shape(role, figure) => {
                if role == Role::Opening && self.open.is_empty() && !builder.is_placed {
                    let problem =
                        "an `OPENING` outside an object cuts only where this file is placed";
                    let warning = Diagnostic::warning("unused-cut", problem);
                    self.warn(
                        warning.advise("to cut the shapes above it, write `CUT`").at(self.place()),
                    );
                }
                self.builder.add_shape(role, figure, self.origin())?
            }
            Statement::Let(name, value) => self.give(&name, value, text),
            Statement::Object(Header { name, .. }) => {
                let duplicate = self.objects.refuse_duplicate(&name, line);
                self.begin(Open::Object(name)).and(duplicate)?
            }
            Statement::Group(placing) => self.begin(Open::Group(placing))?,
            Statement::End => self.end()?,
            Statement::Place(placing) => {
                let place = Place::span(&builder.file, line, placing.what.span.clone());
                self.place_by_name(*placing).map_err(|error| error.at(place))?
            }
            Statement::Repeat(..) | Statement::If(_) | Statement::Else => {
                unreachable!("`run` takes it")
            }
        }
        Ok(())
    }

    /// An override stands in for a top-level `LET`, but not for one that builds on the name's own value.
    fn give(&mut self, name: &Name, value: Value, text: &[u8]) {
        let builds_on_itself = || names_in(&text[name.span.end..]).any(|used| used == name.bytes);
        let given = self.overrides.iter().rfind(|(given, _)| *given == name.text);
        let given = given.filter(|_| self.names.is_top_level() && !builds_on_itself());
        self.names.set(&name.bytes, given.map_or(value, |(_, value)| value.clone()));
        self.note_symbol(SymbolKind::Value, name, self.line);
        self.builder.end_part();
    }

    fn end(&mut self) -> Result<()> {
        let (open, line) = self.open.pop().ok_or_else(stray_end)?;
        self.names.leave();
        match (open, self.builder.close()) {
            (Open::Object(name), piece) => {
                let definition = piece.clone().map_or(Definition::Broken, Definition::Built);
                self.objects.define(&name, &self.builder.file, line, definition);
                piece.map(drop)
            }
            (Open::Group(placing), piece) => {
                let name =
                    (!placing.what.text.is_empty()).then(|| placing.what.text.as_str().into());
                self.builder.place(&piece?, &placing, name, Origin { line, ..self.origin() })
            }
            (Open::Broken, _) => Ok(()),
        }
    }

    /// Runs a line that was kept, with all that is inside it, and reports any error.
    pub fn run(&mut self, body: &Body) {
        let head = body.head();
        self.line = head.number;
        let outcome = match (head.opens, head.keyword) {
            (Some(Opener::Repeat | Opener::If | Opener::Template), Some(keyword)) => {
                self.prose.is_program = true;
                let parsed = self.dialect.statement(keyword, (&head.text, self.line, &self.names));
                match parsed.map_err(|fault| self.located(fault)) {
                    Ok(Statement::Repeat(count, counter)) => {
                        self.repeat(body, count, counter.as_ref())
                    }
                    Ok(Statement::If(holds)) => self.branch(body, holds),
                    Ok(Statement::Object(header)) => self.define(header, body),
                    broken => {
                        self.objects.give_up_on(&head.text, &self.builder.file, self.line);
                        broken.map(drop)
                    }
                }
            }
            _ if head.text.is_empty() => {
                self.builder.end_group();
                Ok(())
            }
            _ => self.read_line(&head.text).and_then(|parsed| match parsed {
                Parsed::Statement(statement) => self.carry_out(statement, &head.text),
                Parsed::Done | Parsed::Body => Ok(()),
            }),
        };
        outcome.unwrap_or_else(|error| self.fail_on(&head.text, error));
        if head.opens == Some(Opener::Scope)
            && self.open.last().is_some_and(|&(_, line)| line == head.number)
        {
            self.run_inside(body);
            self.line = body.last().number;
            self.builder.end_run();
            self.note_statement().and(self.end()).unwrap_or_else(|error| self.fail(error));
        }
    }

    fn run_inside(&mut self, body: &Body) {
        self.run_all(body.inner())
    }

    /// Runs the lines before the `ELSE`, or those after it.
    fn branch(&mut self, body: &Body, holds: bool) -> Result<()> {
        self.note_statement()?;
        let is_else = |inner: &Body| inner.head().is_else();
        let begins_as_else =
            |inner: &Body| inner.head().keyword.is_some_and(|it| it.word == "ELSE");
        let mut elses = body.inner().filter(begins_as_else).enumerate();
        if let Some((_, stray)) = elses.find(|(index, inner)| *index > 0 || !is_else(inner)) {
            let error = Diagnostic::error(
                "stray-else",
                "an `IF` has one `ELSE`, which stands alone on its line",
            );
            let advice = "for a third case, put another `IF` … `END` after the `ELSE`";
            return Err(error
                .advise(advice)
                .at(Place::line(&self.builder.file, stray.head().number)));
        } else if self.protected_bodies.insert(self.line) {
            self.protect_named_files(body);
        }
        self.paying(
            body.head().cost_of_a_pass * u64::from(self.builder.context.runs == 0),
            |reader| match holds {
                true => reader.run_all(body.inner().take_while(|it| !is_else(it))),
                false => reader.run_all(body.inner().skip_while(|it| !is_else(it)).skip(1)),
            },
        )
    }

    fn run_all(&mut self, bodies: impl Iterator<Item = Body>) {
        for inner in bodies {
            let line = inner.head();
            let is_let = line.keyword.is_some_and(|keyword| matches!(keyword.word, "LET" | "IF"));
            let bears_on_cost = is_let || line.runs_others || line.has_inner_runs;
            if !self.stopped && (bears_on_cost || self.counting_since.is_none()) {
                self.run(&inner);
            }
        }
    }

    /// Runs a body, after paying for all its passes.
    fn paying<T>(&mut self, statements: u64, run: impl FnOnce(&mut Self) -> T) -> Result<T> {
        self.builder.spend_statements(statements)?;
        if self.builder.statements > STATEMENTS_ON_TRUST && !self.hindsight.is_within_budget {
            self.counting_since.get_or_insert(self.builder.context.mark());
        }
        check_depth(self.builder.context.runs + 1)?;
        let line = self.line;
        self.builder.context.runs += 1;
        let outcome = run(self);
        self.builder.context.runs -= 1;
        self.line = line;
        Ok(outcome)
    }

    /// Runs the passes, and stops after one that has an error, which the others would only repeat.
    fn repeat(&mut self, body: &Body, count: u64, counter: Option<&Name>) -> Result<()> {
        self.note_statement()?;
        if count == 0 && self.protected_bodies.insert(self.line) {
            self.protect_named_files(body);
        }
        self.paying(count.saturating_mul(1 + body.head().cost_of_a_pass), |reader| {
            let errors = reader.errors();
            reader.names.enter();
            for pass in 0..count {
                let is_counted = reader.counting_since.is_some() && !body.head().has_inner_runs;
                if is_counted || reader.stopped || reader.errors() > errors {
                    break;
                }
                if let Some(counter) = counter {
                    reader.names.set(&counter.bytes, Value::Number(pass as f64));
                    reader.note_symbol(SymbolKind::Value, counter, body.head().number);
                }
                reader.builder.end_group();
                reader.builder.end_part();
                reader.run_inside(body);
            }
            reader.names.leave();
            reader.builder.end_part();
        })
    }

    /// Keeps outputs off the files that lines name, though they are not run.
    fn protect_named_files(&mut self, body: &Body) {
        let names_files = |word| {
            matches!(
                word,
                "TEXTURE"
                    | "MATERIAL"
                    | "TERRAIN"
                    | "PLACE"
                    | "INCLUDE"
                    | "PICTURE"
                    | "LET"
                    | "OBJECT"
            )
        };
        for line in body.all_lines() {
            let mut cursor = Cursor::new(&line.text);
            let has_files = Keyword::read(&mut cursor).is_some_and(|it| names_files(it.word));
            while has_files && let Ok(name) = cursor.name() {
                // A URL names no file to protect.
                let _ = self.builder.context.sources.locate(&self.builder.file, name);
            }
        }
    }

    /// Defines a template, and builds it with its defaults, so that its mistakes show at once.
    fn define(&mut self, header: Header, body: &Body) -> Result<()> {
        self.note_statement()?;
        self.builder.end_run();
        self.objects.refuse_duplicate(&header.name, self.line)?;
        self.note_symbol(SymbolKind::Object, &header.name, self.line);
        let state = self.builder.scope.state.clone();
        let template = Rc::new(Template::new(header, body.clone(), &self.names, state));
        self.objects.variants.remove(&self.line);
        let built = self.variant(&template, &[], None);
        let definition = match built {
            Ok(Some(_)) => Definition::Template(template.clone()),
            _ => Definition::Broken,
        };
        self.objects.define(&template.header.name, &self.builder.file, self.line, definition);
        built.map(drop)
    }

    /// Builds a template with these arguments, once. Returns `None` if that reported errors.
    fn variant(
        &mut self,
        template: &Template,
        arguments: &[(Name, Value)],
        placed_by: Option<Place>,
    ) -> Result<Option<Piece>> {
        let first = template.body.head().number;
        let (names, bits) = (template.bind(arguments, self.dialect.comma.unwrap_or(Comma::Gap)))
            .map_err(|(error, span)| {
                Diagnostic { placed_by: placed_by.iter().cloned().collect(), ..error }
                    .at(Place::span(&self.builder.file, first, span))
            })?;
        if let Some(built) = self.objects.variants.get(&first).and_then(|built| built.get(&bits)) {
            return Ok(built.clone());
        }
        let is_inner = self.open.iter().any(|(open, _)| matches!(open, Open::Object(_)));
        let surcharge = if is_inner { STATEMENTS_AN_INNER_BUILD } else { 0 };
        let cost = template.body.head().cost_of_a_pass + surcharge;
        let build = |reader: &mut Self| {
            let (outer, errors) = (replace(&mut reader.names, names), reader.errors());
            let parameters = template.header.parameters.iter();
            parameters.for_each(|(name, _)| reader.note_symbol(SymbolKind::Value, name, first));
            let chain = reader.builder.context.placed_by.len();
            reader.builder.context.placed_by.extend(placed_by);
            reader.open.push((Open::Object(template.header.name.clone()), first));
            let opened = reader.builder.open(template.state.clone());
            let piece =
                opened.map(|()| reader.run_inside(&template.body)).and(reader.builder.close());
            let piece = piece.map_err(|error| reader.fail(error)).ok();
            reader.open.pop();
            reader.builder.context.placed_by.truncate(chain);
            reader.names = outer;
            reader.note_statement().map(|()| piece.filter(|_| reader.errors() == errors))
        };
        let piece = self.paying(cost, build)??;
        self.objects.variants.entry(first).or_default().insert(bits, piece.clone());
        Ok(piece)
    }

    /// After `WITH`, `HEIGHT` has been read as a parameter. It is the clause, unless what is placed may have such a one.
    fn settle_height(&mut self, placing: &mut PlaceClause) {
        let Some(at) = placing.arguments.iter().position(|(name, _)| name.text == "HEIGHT") else {
            return;
        };
        let may_be_its_own = match self.objects.get(&placing.what.bytes) {
            Some(own) => {
                own.refuse_strange_arguments(&placing.what, &placing.arguments[at..=at]).is_ok()
            }
            None => self.has_file(&placing.what.bytes),
        };
        if !may_be_its_own && placing.arguments[at].1.number().is_some_and(|it| it > 0.0) {
            placing.height = placing.arguments.remove(at).1.number();
        }
    }

    fn place_by_name(&mut self, mut placing: PlaceClause) -> Result<()> {
        self.settle_height(&mut placing);
        let PlaceClause { what, arguments, .. } = &placing;
        if self
            .open
            .iter()
            .any(|(open, _)| matches!(open, Open::Object(name) if name.bytes == what.bytes))
        {
            let problem = format!("{} places itself", quoted(&what.bytes));
            return Err(Diagnostic::error("places-itself", problem)
                .advise("if the object should end before this line, add `END`"));
        }
        let (definition, errors) = (self.objects.take_up(&what.bytes), self.errors());
        let from_kit = builtin::kit_object(&what.bytes)
            .filter(|_| definition.is_none() && !self.has_file(&what.bytes));
        let name = (definition.is_some() || from_kit.is_some()).then(|| what.text.as_str().into());
        if let Some(definition) = &definition {
            definition
                .refuse_strange_arguments(what, arguments)
                .map_err(|fault| self.located(fault))?;
        }
        let piece = match definition {
            Some(Definition::Built(piece)) => Some(piece),
            Some(Definition::Template(template)) => {
                self.variant(&template, arguments, Some(self.place()))?
            }
            Some(Definition::Borrowed(template, library)) => {
                self.borrowed_variant(&template, &library, arguments)?
            }
            Some(Definition::Broken) => None,
            None if let Some(path) = from_kit => self.kit_piece(
                &path,
                arguments.iter().map(|(name, value)| (&*name.text, value.clone())),
            )?,
            None => self.placed_file(&placing)?,
        };
        let Some(piece) = piece.filter(|_| self.errors() == errors) else { return Ok(()) };
        let placing = self.fitted(&piece, placing)?;
        let (is_file, index) = (name.is_none(), self.builder.scope.model.children().len());
        self.builder.place(&piece, &placing, name, self.origin())?;
        is_file.then(|| self.builder.scope.latest_file = Some(index));
        Ok(())
    }

    /// Builds a template of an included file, among that file's own objects and materials.
    fn borrowed_variant(
        &mut self,
        template: &Template,
        library: &RefCell<Library>,
        arguments: &[(Name, Value)],
    ) -> Result<Option<Piece>> {
        let (arguments, place) = (self.for_another_file(arguments), self.place());
        self.swap_with(&mut library.borrow_mut());
        let built = self.variant(template, &arguments, Some(place));
        self.swap_with(&mut library.borrow_mut());
        built
    }

    fn has_file(&mut self, name: &[u8]) -> bool {
        let sources = &mut self.builder.context.sources;
        sources
            .locate(&self.builder.file, name)
            .is_ok_and(|path| sources.exists(&path) && path.is_file())
    }

    fn placed_file(
        &mut self,
        PlaceClause { what, arguments, .. }: &PlaceClause,
    ) -> Result<Option<Piece>> {
        if let Some(piece) = self.objects.files.get(&what.bytes).filter(|_| arguments.is_empty()) {
            return Ok(piece.clone());
        }
        let (place, context) = (self.place(), &mut *self.builder.context);
        let path = context.sources.locate(&self.builder.file, &what.bytes)?;
        if !what.bytes.iter().any(|byte| b"./\\".contains(byte)) && !context.sources.exists(&path) {
            return Err(self.objects.unknown(&what.bytes));
        }
        let passed = self.for_another_file(arguments).into_iter();
        let overrides: Vec<_> = passed.map(|(name, value)| (name.text, value)).collect();
        let piece = self.placer.placed_file(self.builder.context, &path, &overrides, place)?;
        self.objects
            .files
            .extend(arguments.is_empty().then(|| (what.bytes.clone(), piece.clone())));
        Ok(piece)
    }
}
