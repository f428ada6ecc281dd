//! Takes each line in turn, tells what it is, and parses it.

use super::block::{Block, Content};
use super::body::{Opener, Recording};
use super::builder::Builder;
use super::classify::{self, Above, Kind, Verdict, census, classify};
use super::cursor::Cursor;
use super::expression::names_in;
use super::keywords::Keyword;
use super::names::Names;
use super::objects::Objects;
use super::prose::Prose;
use super::run::{Open, stray_end};
use super::statement::{self, Statement};
use super::tokens::{self, Comma, Fault};
use super::{Overrides, Placer, Reading};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::ZERO;
use crate::base::limits;
use crate::files::source::{Blocks, Opened, parse_in_order};
use crate::import::Context;
use crate::import::model::Model;
use crate::world::Vertex;
use std::collections::HashSet;
use std::path::Path;

/// What an earlier reading of the file has shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hindsight {
    has_decimal_commas: bool,
    /// It is plain triangles, in which `GROUP A` and `REPEAT 2` have no `END`, and are headings.
    has_no_blocks: bool,
    /// Its statements have been counted to the end, so it can be built in full.
    pub is_within_budget: bool,
}

pub struct Reader<'a, 'b> {
    pub builder: Builder<'a, 'b>,
    pub placer: &'a mut dyn Placer,
    pub overrides: &'a Overrides,
    pub names: Names,
    pub objects: Objects,
    /// What each `END` to come will close, with its line.
    pub open: Vec<(Open, u32)>,
    /// The messages that there were when building stopped. From then on, kept lines are run only
    /// if they bear on the count of statements, and the file must be read again.
    pub counting_since: Option<[usize; 2]>,
    /// The lines of the `REPEAT`s that have run no times.
    pub skipped_repeats: HashSet<u32>,
    pub line: u32,
    pub stopped: bool,
    pub prose: Prose,
    /// Decided once for the file, by the first line that only one reading fits.
    pub comma: Option<Comma>,
    /// The first line before that decision which both readings fit.
    two_readings: Option<u32>,
    pub hindsight: Hindsight,
    recording: Option<Recording>,
    /// Counts statements, after each of which the same numbers can make another vertex.
    epoch: u32,
    seen_vertex: bool,
    warned_of_label: bool,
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
            open: Vec::new(),
            counting_since: None,
            skipped_repeats: HashSet::new(),
            line: 0,
            stopped: false,
            prose: Prose::default(),
            comma: hindsight.has_decimal_commas.then_some(Comma::DecimalPoint),
            two_readings: None,
            hindsight,
            recording: None,
            epoch: 1,
            seen_vertex: false,
            warned_of_label: false,
        }
    }

    pub fn hindsight(&self) -> Hindsight {
        let is_statement = |keyword: Keyword| {
            keyword.is_reserved() && !keyword.word.starts_with("NUMPOL") && keyword.word != "END"
        };
        let mut kept = self.recording.iter().flat_map(|recording| &recording.lines);
        let is_unclosed = self.recording.is_some() || !self.open.is_empty();
        let is_plain =
            !self.prose.uses_statements && kept.all(|line| !line.keyword.is_some_and(is_statement));
        let mut kept = self.recording.iter().flat_map(|recording| &recording.lines);
        let has_vertices =
            self.seen_vertex || kept.any(|line| Cursor::new(&line.text, Comma::Gap).at_number());
        Hindsight {
            has_decimal_commas: self.hindsight.has_decimal_commas
                || self.two_readings.is_some() && self.comma == Some(Comma::DecimalPoint),
            has_no_blocks: self.hindsight.has_no_blocks || is_unclosed && is_plain && has_vertices,
            is_within_budget: self.hindsight.is_within_budget || self.counting_since.is_some(),
        }
    }

    pub fn read_lines(&mut self, file: Opened) -> Result<()> {
        let progress = self.builder.context.progress;
        parse_in_order(file, limits::TEXT_LINE_BYTES, progress, Block::parse, |block| {
            self.read_block(&block)
        })
    }

    fn read_block(&mut self, block: &Block) -> bool {
        // For each row, the epoch in which it last made a vertex, and that vertex.
        let mut made = vec![(0, 0); block.rows.len()];
        for line in &block.lines {
            self.line = self.line.saturating_add(1);
            let outcome = match line.content {
                _ if line.bytes.len() > limits::TEXT_LINE_BYTES => refuse_binary(block.text(line))
                    .and(Err(Blocks::line_too_long(limits::TEXT_LINE_BYTES))),
                Content::Blank if self.recording.is_some() => self.record(b""),
                _ if self.recording.is_some() => self.record(block.text(line)),
                Content::Blank => {
                    self.builder.end_group();
                    continue;
                }
                Content::Row(row)
                    if let Some(vertex) = self.plain_vertex(block, row as usize, &mut made) =>
                {
                    self.add_corner(vertex)
                }
                _ => self.read_line(block.text(line)),
            };
            if let Err(error) = outcome {
                self.fail(error);
            }
            if self.stopped {
                return false;
            }
        }
        true
    }

    /// Keeps a line of a `REPEAT` or of an object with parameters, and runs them all at its `END`.
    fn record(&mut self, text: &[u8]) -> Result<()> {
        let recording = self.recording.get_or_insert_default();
        let Some(body) = recording.add(self.line, text, self.objects.places_runs(text))? else {
            return Ok(());
        };
        let last = self.line;
        (self.recording, self.prose.uses_statements) = (None, true);
        self.run(&body);
        self.line = last;
        Ok(())
    }

    #[inline]
    fn plain_vertex(
        &mut self,
        block: &Block,
        index: usize,
        made: &mut [(u32, u32)],
    ) -> Option<u32> {
        if made[index].0 != self.epoch {
            let row = &block.rows[index];
            if row.has_comma_between_digits && self.comma != Some(Comma::Gap) {
                return None;
            }
            let vertex = self.builder.scope.state.columns.vertex(block.numbers(row))?;
            made[index] = (self.epoch, self.builder.add_vertex(&vertex));
        }
        Some(made[index].1)
    }

    #[inline]
    fn add_corner(&mut self, vertex: u32) -> Result<()> {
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

    /// Once, however often its line is run.
    pub fn warn(&mut self, warning: Diagnostic) {
        let context = &mut self.builder.context;
        if context.report.diagnostics.iter().all(|said| said.place != warning.place) {
            context.say(warning);
        }
    }

    pub fn located(&self, (error, span): Fault) -> Diagnostic {
        error.at(Place::span(&self.builder.file, self.line, span))
    }

    /// Parses a line with the file's kind of comma, settling that if this line can.
    fn with_commas<T: PartialEq>(
        &mut self,
        text: &[u8],
        has_expressions: bool,
        parse: impl Fn(Cursor) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let read = |comma| parse(Cursor::with(text, comma, has_expressions.then_some(&self.names)));
        let mut reading = read(self.comma.unwrap_or(Comma::Gap));
        if self.comma.is_none() && tokens::has_comma_between_digits(text) {
            match (&reading, read(Comma::DecimalPoint)) {
                (Ok(gap), Ok(decimal)) if *gap != decimal => {
                    _ = self.two_readings.get_or_insert(self.line)
                }
                (Ok(_), Err(_)) => self.comma = Some(Comma::Gap),
                (Err(_), Ok(decimal)) => {
                    (self.comma, reading) = (Some(Comma::DecimalPoint), Ok(decimal))
                }
                _ => {}
            }
        }
        reading
    }

    /// A line of plain numbers is read as that, so `0.0-3.0` is two. Any other has expressions.
    fn either_way<T: PartialEq>(
        &mut self,
        text: &[u8],
        parse: impl Fn(Cursor) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.with_commas(text, false, &parse).or_else(|plain| {
            self.with_commas(text, true, &parse).map_err(|fault| {
                // The reading that got further is the one that was meant.
                if fault.1.start >= plain.1.start || self.uses_name(text) { fault } else { plain }
            })
        })
    }

    /// `2F` is C's way to write 2, but where `F` is a name, it may be meant as a product.
    fn refuse_false_suffix(&self, text: &[u8]) -> Result<()> {
        let (mut cursor, is_name) =
            (Cursor::new(text, Comma::Gap), |letter: &[u8]| self.names.get(letter).is_some());
        while (is_name(b"F") || is_name(b"f")) && !cursor.is_finished() {
            let word = cursor.word();
            if matches!(tokens::number(word, Comma::Gap), Ok(([], _)))
                && is_name(&word[word.len() - 1..])
            {
                let error =
                    Diagnostic::error("bad-expression", "this could be a number or a product");
                return Err(self
                    .located(cursor.blame_last(
                        error.advise("write `*` to multiply, or leave out the letter"),
                    )));
            }
        }
        Ok(())
    }

    fn uses_name(&self, text: &[u8]) -> bool {
        !self.names.is_empty() && names_in(text).any(|name| self.names.get(name).is_some())
    }

    fn above(&self) -> Above<'_> {
        let state = &self.builder.scope.state;
        Above {
            seen_vertex: self.seen_vertex,
            is_program: self.prose.is_program,
            columns: &state.columns,
            corners: state.corners,
            names: &self.names,
            objects: &self.objects,
        }
    }

    pub fn read_line(&mut self, text: &[u8]) -> Result<()> {
        self.refuse_false_suffix(text)?;
        let kind = classify(text, &self.above());
        if !matches!(kind, Kind::Statement(_)) {
            refuse_binary(text)?;
        }
        match kind {
            Kind::Statement(keyword) => self.read_statement(keyword, text),
            Kind::Count(count) => self.carry_out(
                Statement::Count(count, Cursor::new(text, Comma::Gap).next_span()),
                text,
            ),
            Kind::Vertex => self.read_vertex(text),
            Kind::DamagedVertex => self.read_vertex(text).map_err(|error| {
                error.advise("or if this is not a vertex, start the line with `//`")
            }),
            Kind::Unknown { near, verdict } => self.skip(text, near, verdict),
        }
    }

    fn skip(&mut self, text: &[u8], near: Option<Keyword>, verdict: Verdict) -> Result<()> {
        let warning = self.prose.skip(text, (&self.builder.file, self.line), near, verdict)?;
        self.builder.end_group();
        warning.into_iter().for_each(|warning| self.builder.context.say(warning));
        Ok(())
    }

    fn read_vertex(&mut self, text: &[u8]) -> Result<()> {
        let columns = self.builder.scope.state.columns.clone();
        let parse = |cursor: Cursor| columns.read_line(cursor);
        let read = if self.uses_name(text) {
            self.with_commas(text, true, parse)
        } else {
            self.either_way(text, parse)
        };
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
        // A broken vertex keeps its place, so that it is not also reported as missing.
        let vertex =
            self.builder.add_vertex(&read.as_ref().map_or(Vertex::at(ZERO), |read| read.0));
        read.map_err(|fault| self.located(fault)).and(self.add_corner(vertex))
    }

    pub fn parse_statement(&mut self, keyword: Keyword, text: &[u8]) -> Result<Statement, Fault> {
        if !keyword.is_reserved() {
            return self.with_commas(text, true, statement::parse);
        }
        self.either_way(text, |cursor| match statement::parse(cursor)? {
            statement
                if cursor.has_expressions() || !statement::takes_only_expressions(&statement) =>
            {
                Ok(statement)
            }
            _ => Err((Diagnostic::error("bad-value", "this form takes expressions"), 0..0)),
        })
    }

    fn read_statement(&mut self, keyword: Keyword, text: &[u8]) -> Result<()> {
        let statement = self.parse_statement(keyword, text);
        let is_heading = match &statement {
            Ok(Statement::Group(_) | Statement::Repeat(..)) => self.hindsight.has_no_blocks,
            Ok(Statement::Use(name, _)) => {
                !self.prose.is_program && self.builder.materials.named(name).is_err()
            }
            Ok(_) => false,
            Err(_) => !keyword.is_reserved() && classify::is_heading(keyword, text, &self.above()),
        };
        if is_heading {
            return self.skip(text, Some(keyword), Verdict::Prose);
        }
        let opens = Opener::of(text);
        if matches!(opens, Some(Opener::Repeat | Opener::Template))
            && (statement.is_ok()
                || !keyword.is_reserved()
                || self.prose.uses_statements
                || census(Cursor::new(text, Comma::Gap)).0 > 0)
        {
            return self.record(text);
        }
        let mut cursor = Cursor::new(text, Comma::Gap);
        let word = cursor.word();
        let doubt = match statement.map_err(|fault| self.located(fault)) {
            Err(error) if keyword.word.starts_with("NUMPOL") => {
                self.warn(Diagnostic { code: "count-mismatch", ..error.into_warning() });
                return Ok(());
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
            Ok(statement) if !self.prose.uses_statements && statement.could_be_title(word) => {
                Diagnostic::error("bad-name", "this names no file or object").at(self.place())
            }
            Ok(statement) => {
                self.prose.uses_statements |= statement.is_telling();
                self.prose.is_program |= statement.is_telling()
                    && (!keyword.is_reserved() || statement::takes_only_expressions(&statement));
                return self.carry_out(statement, text);
            }
        };
        self.builder.end_group();
        self.prose.set_aside(doubt).or_else(|error| self.refuse_opener(opens, error))
    }

    /// Its `END` must still find something to close.
    fn refuse_opener(&mut self, opens: Option<Opener>, error: Diagnostic) -> Result<()> {
        if opens == Some(Opener::Scope) {
            // No vertex may carry over into the new scope.
            self.builder.end_run();
            self.forget_vertices();
            self.begin(Open::Broken)?;
        }
        Err(error)
    }

    fn forget_vertices(&mut self) {
        self.epoch = self.epoch.wrapping_add(1).max(1);
    }

    /// Call before a statement is carried out.
    pub fn note_statement(&mut self) -> Result<()> {
        self.forget_vertices();
        self.prose.refuse_block_comment(&self.builder.file)
    }

    pub fn finish(mut self) -> Result<Reading> {
        let file = self.builder.file.clone();
        std::mem::take(&mut self.prose).settle(self.builder.context, self.seen_vertex);
        if self.stopped {
            return Ok(Model::new(file).into());
        } else if let (Some(line), None) = (self.two_readings, self.comma) {
            return Err(Diagnostic::error(
                "ambiguous-comma",
                "a comma here could be a decimal comma or a gap",
            )
            .advise("write decimals with a point, and put a space between numbers")
            .at(Place::line(&file, line)));
        }
        self.builder.end_run();
        let unclosed = self.recording.as_ref().map(Recording::unclosed).map(|line| {
            (format!("this `{}`", line.keyword.map_or("", |keyword| keyword.word)), line.number)
        });
        let open = self.open.iter().rev().find_map(|(open, line)| Some((open.in_words()?, *line)));
        if let Some((what, line)) = unclosed.or(open) {
            return Err(Diagnostic::error("missing-end", format!("{what} has no `END`"))
                .advise("add `END` after its last line")
                .at(Place::line(&file, line)));
        } else if self.builder.context.report.errors() > 0 {
            return Ok(Model::new(file).into());
        }
        self.builder.context.idle_statements.extend(self.objects.unused());
        let (model, openings) = self.builder.finish()?;
        Ok(Reading {
            model,
            openings,
            names: self.names.all().into_iter().map(Into::into).collect(),
        })
    }
}

fn refuse_binary(text: &[u8]) -> Result<()> {
    let comment =
        (0..text.len()).find(|&at| tokens::is_finished(&text[at..])).unwrap_or(text.len());
    match text[..comment].iter().any(|&byte| byte < 7 || matches!(byte, 0x0e..=0x19)) {
        false => Ok(()),
        true => Err(Diagnostic::error("binary-file", "this is binary data, not a text world")
            .advise("a model needs its extension, such as .glb, .obj, .ifc, .ifczip, .fbx, .las or .e57")
            .advise("if it is text, save it as UTF-8")),
    }
}
