//! Streams the lines of a file to the interpreter, and again if a late line changes an early one.

use super::block::{Block, Content};
use super::body::Recording;
use super::builder::Opening;
use super::cursor::Cursor;
use super::keywords::Keyword;
use super::objects::{Included, Overrides, Placer};
use super::reader::{Hindsight, Parsed, Reader, refuse_binary};
use super::tokens::Comma;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::limits;
use crate::files::source::{Blocks, Opened, parse_in_order};
use crate::import::Context;
use crate::import::model::Model;
use std::path::Path;

pub struct Reading {
    pub model: Model,
    pub openings: Vec<Opening>,
    /// The names that the file's top-level `LET`s give.
    pub names: Vec<String>,
}

impl From<Model> for Reading {
    fn from(model: Model) -> Self {
        Self { model, openings: Vec::new(), names: Vec::new() }
    }
}

pub fn read(
    context: &mut Context,
    placer: &mut dyn Placer,
    path: &Path,
    file: Opened,
    overrides: &Overrides,
) -> Result<Reading> {
    Reader::read_whole(context, placer, path, file, overrides, |reader| reader.finish())
}

pub fn read_included(
    context: &mut Context,
    placer: &mut dyn Placer,
    path: &Path,
    file: Opened,
    overrides: &Overrides,
) -> Result<Included> {
    let bytes = file.size;
    Reader::read_whole(context, placer, path, file, overrides, |mut reader| {
        reader.conclude().map(|()| reader.into_library(bytes))
    })
}

impl Reader<'_, '_> {
    fn read_whole<T>(
        context: &mut Context,
        placer: &mut dyn Placer,
        path: &Path,
        mut file: Opened,
        overrides: &Overrides,
        finish: impl FnOnce(Reader) -> Result<T>,
    ) -> Result<T> {
        let (before, mut hindsight) = (context.mark(), Hindsight::default());
        loop {
            let mut reader = Reader::new(context, placer, path, overrides, hindsight);
            reader.read_lines(file)?;
            // A later line may show what an earlier one meant. Each kind of lesson is learnt once.
            if reader.hindsight() == hindsight {
                return finish(reader);
            }
            let (made, statements) = (reader.builder.made, reader.builder.statements);
            hindsight = reader.hindsight();
            context.statements -= statements;
            context.forget_reading(before, path, made);
            file = context.sources.open(path)?;
        }
    }

    fn hindsight(&self) -> Hindsight {
        let is_statement = |keyword: Keyword| {
            keyword.is_reserved() && !keyword.word.starts_with("NUMPOL") && keyword.word != "END"
        };
        let mut kept = self.recording.iter().flat_map(|recording| &recording.lines);
        let is_unclosed = self.recording.is_some() || !self.open.is_empty();
        let is_plain =
            !self.prose.uses_statements && kept.all(|line| !line.keyword.is_some_and(is_statement));
        let mut kept = self.recording.iter().flat_map(|recording| &recording.lines);
        let has_vertices = self.seen_vertex || kept.any(|line| Cursor::new(&line.text).at_number());
        Hindsight {
            has_decimal_commas: self.hindsight.has_decimal_commas
                || self.dialect.two_readings.is_some()
                    && self.dialect.comma == Some(Comma::DecimalPoint),
            has_no_blocks: self.hindsight.has_no_blocks || is_unclosed && is_plain && has_vertices,
            is_within_budget: self.hindsight.is_within_budget || self.counting_since.is_some(),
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
                _ => self.read_line(block.text(line)).and_then(|parsed| match parsed {
                    Parsed::Done => Ok(()),
                    Parsed::Statement(statement) => self.carry_out(statement, block.text(line)),
                    Parsed::Body => self.record(block.text(line)),
                }),
            };
            if let Err(error) = outcome {
                self.fail_on(block.text(line), error);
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
            if row.has_comma_between_digits && self.dialect.comma != Some(Comma::Gap) {
                return None;
            }
            let vertex = self.builder.scope.state.columns.vertex(block.numbers(row))?;
            made[index] = (self.epoch, self.builder.add_vertex(&vertex));
        }
        Some(made[index].1)
    }

    /// Tells the mistakes that show only at the end of a file.
    fn conclude(&mut self) -> Result<()> {
        let file = self.builder.file.clone();
        std::mem::take(&mut self.prose).settle(self.builder.context, self.seen_vertex);
        if self.stopped {
            return Ok(());
        } else if let (Some(line), None) = (self.dialect.two_readings, self.dialect.comma) {
            let problem = "a comma here could be a decimal comma or a gap";
            return Err(Diagnostic::error("ambiguous-comma", problem)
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
        }
        self.build_openings();
        Ok(())
    }

    fn finish(mut self) -> Result<Reading> {
        self.conclude()?;
        if self.stopped || self.builder.context.report.errors() > 0 {
            return Ok(Model::new(self.builder.file).into());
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
