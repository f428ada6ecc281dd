//! The text world language. This file takes each line in turn, and hands it to the builder.

mod block;
mod builder;
mod classify;
mod columns;
mod groups;
mod looks;
mod shapes;
mod statement;
mod tokens;
mod values;

pub use builder::Placer;

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::Vec3;
use crate::base::limits;
use crate::files::source::parse_in_order;
use crate::files::source::{Blocks, Opened};
use crate::import::Context;
use crate::import::model::Model;
use crate::world::Vertex;
use block::{Block, Content};
use builder::Builder;
use classify::{Above, Kind, Verdict, census, classify};
use statement::Statement;
use std::path::Path;
use tokens::{Comma, Cursor, Fault};

pub fn read(
    context: &mut Context,
    placer: &mut dyn Placer,
    path: &Path,
    file: Opened,
) -> Result<Model> {
    let before = context.mark();
    let mut reader = Reader::new(context, placer, path, None);
    reader.read_lines(file)?;
    if reader.two_readings.is_some() && reader.comma == Some(Comma::DecimalPoint) {
        // A later line showed what an earlier one meant.
        let made = reader.builder.made;
        context.forget_reading(before, path, made);
        let file = context.sources.open(path)?;
        reader = Reader::new(context, placer, path, Some(Comma::DecimalPoint));
        reader.read_lines(file)?;
    }
    reader.finish()
}

struct Reader<'a, 'b> {
    builder: Builder<'a, 'b>,
    path: &'a Path,
    line: u32,
    /// Decided once for the file, by the first line that only one reading fits.
    comma: Option<Comma>,
    /// The first line before that decision which both readings fit.
    two_readings: Option<u32>,
    /// Counts statements, after each of which the same numbers can make another vertex.
    epoch: u32,
    seen_vertex: bool,
    uses_statements: bool,
    /// Errors in lines that are only prose if the file turns out to use no statement.
    maybe_prose: Vec<Diagnostic>,
    /// Lines that were skipped with a warning, and are errors if it does use one.
    maybe_mistakes: Vec<Diagnostic>,
    skipped_words: Vec<Vec<u8>>,
    warned_of_label: bool,
    block_comment: Option<u32>,
    stopped: bool,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(
        context: &'a mut Context<'b>,
        placer: &'a mut dyn Placer,
        path: &'a Path,
        comma: Option<Comma>,
    ) -> Self {
        Self {
            builder: Builder::new(context, placer, path),
            path,
            line: 0,
            comma,
            two_readings: None,
            epoch: 1,
            seen_vertex: false,
            uses_statements: false,
            maybe_prose: Vec::new(),
            maybe_mistakes: Vec::new(),
            skipped_words: Vec::new(),
            warned_of_label: false,
            block_comment: None,
            stopped: false,
        }
    }

    fn read_lines(&mut self, file: Opened) -> Result<()> {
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
            let vertex = self.builder.columns().vertex(block.numbers(row))?;
            made[index] = (self.epoch, self.builder.add_vertex(&vertex));
        }
        Some(made[index].1)
    }

    #[inline]
    fn add_corner(&mut self, vertex: u32) -> Result<()> {
        self.seen_vertex = true;
        self.builder.add_corner(vertex, self.line)?;
        if self.block_comment.is_some() { self.refuse_block_comment() } else { Ok(()) }
    }

    #[cold]
    fn refuse_block_comment(&mut self) -> Result<()> {
        match self.block_comment.take() {
            None => Ok(()),
            Some(line) => {
                Err(Diagnostic::error("block-comment", "`/*` does not hide the lines below it")
                    .advise("start each of those lines with `//`")
                    .at(Place::line(self.path, line)))
            }
        }
    }

    fn fail(&mut self, error: Diagnostic) {
        let hopeless = matches!(error.code, "over-limit" | "binary-file");
        self.builder.context.say(error.at(Place::line(self.path, self.line)));
        self.stopped = hopeless || self.builder.context.report.is_full();
    }

    fn located(&self, (error, span): Fault) -> Diagnostic {
        error.at(Place::span(self.path, self.line, span))
    }

    /// Parses a line with the file's kind of comma, settling that if this line can.
    fn with_commas<T: PartialEq>(
        &mut self,
        text: &[u8],
        parse: impl Fn(Cursor) -> Result<T, Fault>,
    ) -> Result<T> {
        let mut reading = parse(Cursor::new(text, self.comma.unwrap_or(Comma::Gap)));
        if self.comma.is_none() && tokens::has_comma_between_digits(text) {
            match (&reading, parse(Cursor::new(text, Comma::DecimalPoint))) {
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
        reading.map_err(|fault| self.located(fault))
    }

    fn read_line(&mut self, text: &[u8]) -> Result<()> {
        let above = Above {
            seen_vertex: self.seen_vertex,
            numbers_a_vertex: self.builder.columns().required(),
            corners: self.builder.corners(),
            is_object: &|name| self.builder.is_object(name),
        };
        let kind = classify(text, &above);
        if kind != Kind::Statement {
            refuse_binary(text)?;
        }
        match kind {
            Kind::Statement => self.read_statement(text),
            Kind::Count(count) => {
                let span = Cursor::new(text, Comma::Gap).next_span();
                self.builder.carry_out(Statement::Count(count, span), self.line)
            }
            Kind::Vertex => self.read_vertex(text),
            Kind::DamagedVertex => self.read_vertex(text).map_err(|error| {
                error.advise("or if this is not a vertex, start the line with `//`")
            }),
            Kind::Unknown { near, verdict } => self.read_unknown(text, near, verdict),
        }
    }

    fn read_vertex(&mut self, text: &[u8]) -> Result<()> {
        let columns = self.builder.columns().clone();
        let read = self.with_commas(text, |cursor| columns.read_line(cursor));
        if let Ok((_, Some(label))) = &read
            && !std::mem::replace(&mut self.warned_of_label, true)
        {
            let problem = format!(
                "{} follows the numbers, and is ignored like any later label",
                quoted(&text[label.clone()])
            );
            let warning =
                Diagnostic::warning("ignored-label", problem).advise("put `//` before it");
            self.builder.context.say(self.located((warning, label.clone())));
        }
        // A broken vertex keeps its place, so that it is not also reported as missing.
        let vertex = read.as_ref().map_or(Vertex::at(Vec3::new(0.0, 0.0, 0.0)), |read| read.0);
        let vertex = self.builder.add_vertex(&vertex);
        read.and(self.add_corner(vertex))
    }

    fn read_statement(&mut self, text: &[u8]) -> Result<()> {
        let statement = self.with_commas(text, statement::parse);
        let mut cursor = Cursor::new(text, Comma::Gap);
        let keyword = cursor.word();
        let is_count = keyword.to_ascii_uppercase().starts_with(b"NUMPOL");
        match statement {
            Err(error) if is_count => {
                let warning = Diagnostic { code: "count-mismatch", ..error.into_warning() };
                self.builder.context.say(warning);
                Ok(())
            }
            Err(error)
                if census(cursor).0 <= usize::from(!self.seen_vertex && !cursor.at_number()) =>
            {
                self.set_aside(error)
            }
            Err(error) => Err(error),
            Ok(Statement::End) if !self.builder.in_object() => {
                self.set_aside(builder::stray_end().at(Place::line(self.path, self.line)))
            }
            Ok(statement) if !self.uses_statements && statement.could_be_title(keyword) => {
                let error = Diagnostic::error("bad-name", "this names no file or object");
                self.set_aside(error.at(Place::line(self.path, self.line)))
            }
            Ok(statement) => {
                self.refuse_block_comment()?;
                if let Some(warning) = statement::ignored_hex_color(&statement, text) {
                    self.builder.context.say(self.located(warning));
                }
                self.epoch = self.epoch.wrapping_add(1).max(1);
                self.uses_statements |= !is_count;
                self.builder.carry_out(statement, self.line)
            }
        }
    }

    fn set_aside(&mut self, error: Diagnostic) -> Result<()> {
        self.builder.end_group();
        let error = error.advise("if the line is a remark, start it with `//`");
        if self.uses_statements {
            return Err(error);
        } else if self.maybe_prose.len() < limits::ERRORS_REPORTED {
            self.maybe_prose.push(error);
        }
        Ok(())
    }

    fn read_unknown(&mut self, text: &[u8], near: Option<&str>, verdict: Verdict) -> Result<()> {
        let mut cursor = Cursor::new(text, Comma::Gap);
        let word = cursor.word();
        let is_keyword = near.is_some_and(|near| word.eq_ignore_ascii_case(near.as_bytes()));
        let problem = match is_keyword {
            true => format!("{} lacks the values that would make it a statement", quoted(word)),
            false => format!("{} is not a statement", quoted(word)),
        };
        let unknown =
            self.located((Diagnostic::error("unknown-statement", problem), cursor.last_span()));
        let mistake = (near.iter())
            .fold(unknown.clone(), |error, near| error.advise(format!("did you mean `{near}`?")))
            .advise("if the line is a remark, start it with `//`");
        match verdict {
            Verdict::Mistake => return Err(mistake),
            Verdict::MistakeAmongStatements if self.uses_statements => return Err(mistake),
            Verdict::MistakeAmongStatements
                if self.maybe_mistakes.len() < limits::ERRORS_REPORTED =>
            {
                self.maybe_mistakes.push(mistake)
            }
            _ => {}
        }

        self.builder.end_group();
        if word.starts_with(b"/*") {
            self.block_comment = Some(self.line);
        }
        if memchr::memmem::find(text, b"*/").is_some() {
            self.block_comment = None;
        }
        let word = word.to_ascii_lowercase();
        if self.skipped_words.len() < limits::WARNINGS_OF_A_KIND
            && !self.skipped_words.contains(&word)
        {
            self.skipped_words.push(word);
            let unless = near.map_or(String::new(), |near| match is_keyword {
                true => format!(", or write `{}`", statement::usage(near)),
                false => format!(", unless you meant `{near}`"),
            });
            let advice = format!("the line is skipped: start it with `//`{unless}");
            self.builder.context.say(unknown.into_warning().advise(advice));
        }
        Ok(())
    }

    fn finish(self) -> Result<Model> {
        let context = &mut *self.builder.context;
        let is_strict = self.uses_statements || !self.seen_vertex;
        for error in self.maybe_mistakes.into_iter().filter(|_| is_strict) {
            context.report.retain(|_, warning| warning.place != error.place);
            context.say(error);
        }
        for error in self.maybe_prose {
            context.say(match is_strict {
                true => error,
                false => Diagnostic {
                    place: error.place,
                    ..Diagnostic::warning(
                        "unknown-statement",
                        "this line only looks like a statement",
                    )
                    .advise("it is skipped: start it with `//`")
                },
            });
        }
        if self.stopped {
            return Ok(Model::new(self.path));
        }
        if let (Some(line), None) = (self.two_readings, self.comma) {
            return Err(Diagnostic::error(
                "ambiguous-comma",
                "a comma here could be a decimal comma or a gap",
            )
            .advise("write decimals with a point, and put a space between numbers")
            .at(Place::line(self.path, line)));
        }
        self.builder.finish()
    }
}

fn refuse_binary(text: &[u8]) -> Result<()> {
    let comment =
        (0..text.len()).find(|&at| tokens::is_finished(&text[at..])).unwrap_or(text.len());
    match text[..comment].iter().any(|&byte| byte < 7 || matches!(byte, 0x0e..=0x19)) {
        false => Ok(()),
        true => Err(Diagnostic::error("binary-file", "this is binary data, not a text world")
            .advise("a model needs its extension: .glb, .gltf, .obj, .ply, .stl or .json")
            .advise("if it is text, save it as UTF-8")),
    }
}
