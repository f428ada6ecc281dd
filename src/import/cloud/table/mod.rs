//! Tables of points, such as PTS and XYZ: a point on each line.

mod cells;
mod heading;
mod layout;

use super::{Cloud, geographic};
use crate::base::diagnostic::{Diagnostic, Place, Result, counted};
use crate::base::limits;
use crate::files::source::{Blocks, Opened, parse_in_order, split_lines};
use crate::import::Context;
use crate::import::context::check_primitives;
use crate::import::guard::unreadable;
use crate::import::model::Model;
use heading::Heading;
use layout::{INTENSITY, Layout, RED, Row};
use std::path::Path;
use std::sync::OnceLock;

/// Titles may take this many lines above the points.
const MOST_TITLES: u32 = 32;
/// The middle one of this many rows shows the layout, so that a title or a bad first row cannot.
const ROWS_SAMPLED: usize = 9;
/// Fewer rows do not tell whether a column holds ids.
const FEWEST_IDS: usize = 5;
/// Normals are often written with only two or three decimals.
const UNIT_LENGTH_SLACK: f32 = 0.05;

/// What tells whether the column that is taken for x holds the points' ids.
struct FirstColumn {
    last: f64,
    is_whole: bool,
    rises: bool,
    next_has_fractions: bool,
}

impl FirstColumn {
    fn add(&mut self, row: &Row) {
        self.is_whole &= row[0].fract() == 0.0;
        self.rises &= row[0] > std::mem::replace(&mut self.last, row[0]);
        self.next_has_fractions |= row[1].fract() != 0.0;
    }

    /// The x of a regular grid is whole too, but it repeats, and its y is also whole.
    fn holds_ids(&self) -> bool {
        self.is_whole && (self.rises || self.next_has_fractions)
    }
}

struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    cloud: Cloud,
    has_ids: bool,
    line: u32,
    layout: Option<Layout>,
    heading: Option<Vec<u8>>,
    /// The first line above the points that is no heading or comment, and how many there are.
    titles: Option<(u32, u64)>,
    /// What the count lines of a PTS add up to.
    promised: Option<u64>,
    first_column: FirstColumn,
    /// Whether the file ends inside a number, to judge by the decimals of the row before.
    is_cut_short: bool,
    /// Whether the columns that might be a colour have always been a vector of length 1.
    only_normals: bool,
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let mut reader = Reader::new(context, path, false);
    // An id such as `STN50` among numbers ends the first reading early.
    let outcome = reader.read(path, file);
    if !reader.first_column.holds_ids() || reader.points() < FEWEST_IDS as u64 {
        return outcome.and_then(|()| reader.finish());
    }
    drop(reader);
    let file = context.sources.open(path)?;
    let mut reader = Reader::new(context, path, true);
    reader.read(path, file)?;
    reader.finish()
}

/// Whether a file that could also be a text world begins as a table of points does.
pub fn is_table(head: &[u8], is_statement: &dyn Fn(&[u8]) -> bool) -> bool {
    let lines: Vec<&[u8]> = split_lines(head).collect();
    let mut heading = None;
    for (index, &line) in lines.iter().enumerate() {
        if Heading::is_one(line) && !is_statement(line) {
            heading = Some(line);
        } else if !cells::is_blank(line)
            && cells::comment(line).is_none()
            && let Some(layout) = layout_of(lines[index..].iter().copied(), heading, false)
            && layout.row(line).is_ok()
        {
            // Under a heading, a row may begin with a word such as `WALL`.
            let checked = if layout.has_heading && heading.and_then(cells::comment).is_none() {
                &lines[..index]
            } else {
                &lines
            };
            return !layout.is_textured && !checked.iter().any(|line| is_statement(line));
        }
    }
    false
}

/// The layout of the rows that begin these lines. `None` if they begin with a title.
fn layout_of<'a>(
    lines: impl Iterator<Item = &'a [u8]>,
    heading: Option<&[u8]>,
    has_ids: bool,
) -> Option<Layout> {
    let mut rows: Vec<&[u8]> = Vec::new();
    for line in lines.filter(|line| !cells::is_blank(line)).take(ROWS_SAMPLED) {
        if Heading::is_one(line) || cells::count(line).is_some() {
            rows.retain(|row| layout::is_mostly_numbers(row));
            break;
        }
        rows.extend(cells::comment(line).is_none().then_some(line));
    }
    let first = rows.first().filter(|row| layout::is_mostly_numbers(row));
    rows.get(rows.len() / 2)
        .into_iter()
        .chain(first)
        .find_map(|row| Layout::of(row, heading, has_ids))
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(context: &'a mut Context<'b>, path: &Path, has_ids: bool) -> Self {
        Self {
            context,
            cloud: Cloud::new(path),
            has_ids,
            line: 0,
            layout: None,
            heading: None,
            titles: None,
            promised: None,
            first_column: FirstColumn {
                last: f64::MIN,
                is_whole: true,
                rises: true,
                next_has_fractions: false,
            },
            is_cut_short: false,
            only_normals: true,
        }
    }

    fn read(&mut self, path: &Path, file: Opened) -> Result<()> {
        let progress = self.context.progress;
        // Once the first layout is known, every core reads the rows that fit it.
        let (first_layout, mut outcome) = (OnceLock::<Layout>::new(), Ok(()));
        let parse = |block: Vec<u8>| {
            let rows = |layout: &Layout| {
                let row = |line| {
                    layout
                        .row(line)
                        .ok()
                        .filter(|row| !row[0].is_nan() && cells::comment(line).is_none())
                };
                split_lines(&block).map(row).collect()
            };
            (first_layout.get().map_or(Vec::new(), rows), block)
        };
        parse_in_order(file, limits::TEXT_LINE_BYTES, progress, parse, |(rows, block)| {
            outcome = self.read_block(&block, &rows, &first_layout);
            outcome.is_ok()
        })?;
        outcome.map_err(|error| {
            let advice = "each line is `x y z`, perhaps with an intensity and `r g b`, unless a heading such as `id,x,y,z` names the columns";
            let error = error.advise(advice).advise("a text world needs another ending, such as .txt");
            // If no row could be read, the lines that passed for titles were rows too.
let first_title = self.titles.filter(|_| self.line > MOST_TITLES && self.points() == 0);
error.at(Place::line(path, first_title.map_or(self.line, |(line, _)| line)))
})
    }

    fn points(&self) -> u64 {
        self.cloud.model.mesh.positions.len() as u64
    }

    fn read_block(
        &mut self,
        block: &[u8],
        rows: &[Option<Row>],
        first_layout: &OnceLock<Layout>,
    ) -> Result<()> {
        let lines: Vec<&[u8]> = split_lines(block).collect();
        self.is_cut_short =
            !block.ends_with(b"\n") && !block.ends_with(b"\r") && cells::ends_early(&lines);
        let mut rows_hold = self.layout.as_ref() == first_layout.get();
        for index in 0..lines.len() {
            self.line = self.line.saturating_add(1);
            match rows.get(index) {
                _ if lines[index].len() > limits::TEXT_LINE_BYTES => {
                    return Err(Blocks::line_too_long(limits::TEXT_LINE_BYTES));
                }
                Some(&Some(row)) if rows_hold => self.add(row)?,
                _ => {
                    self.read_line(&lines[index..])?;
                    rows_hold = self
                        .layout
                        .as_ref()
                        .is_some_and(|own| own == first_layout.get_or_init(|| own.clone()));
                }
            }
        }
        Ok(())
    }

    /// Reads the first of these lines.
    fn read_line(&mut self, lines: &[&[u8]]) -> Result<()> {
        let (line, is_comment) = (lines[0], cells::comment(lines[0]).is_some());
        if cells::is_blank(line) {
            return Ok(());
        } else if let Some(row) =
            self.layout.as_ref().filter(|_| !is_comment).and_then(|it| it.row(line).ok())
        {
            return self.add(row);
        } else if Heading::is_one(line) {
            (self.heading, self.layout) = (Some(line.into()), None);
            return Ok(());
        } else if is_comment {
            return Ok(());
        } else if let Some(count) = cells::count(line)
            && self.promised.unwrap_or(0) <= self.points()
        {
            let promised = self.promised.unwrap_or(self.points()).saturating_add(count);
            (self.promised, self.layout) = (Some(promised), None);
            return check_primitives(promised);
        }
        let layout = (self.layout.clone())
            .or_else(|| layout_of(lines.iter().copied(), self.heading.as_deref(), self.has_ids));
        let too_few = || Diagnostic::error("bad-line", "this line has fewer than three numbers");
        match layout.ok_or_else(too_few).and_then(|layout| Ok((layout.row(line)?, layout))) {
            Ok((row, layout)) => {
                self.layout = Some(layout);
                self.add(row)
            }
            Err(_)
                if self.points() == 0
                    && self.line <= MOST_TITLES
                    && !layout::is_mostly_numbers(line) =>
            {
                self.titles.get_or_insert((self.line, 0)).1 += 1;
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    #[inline]
    fn add(&mut self, row: Row) -> Result<()> {
        let Some(layout) = &self.layout else { return Ok(()) };
        self.first_column.is_whole &= layout.may_have_ids;
        if self.first_column.is_whole {
            self.first_column.add(&row);
        }
        let color =
            Some([0, 1, 2].map(|channel| row[RED + channel] as f32)).filter(|it| !it[0].is_nan());
        if let Some(color) = color {
            let length: f32 = color.iter().map(|channel| channel * channel).sum();
            self.only_normals &=
                !layout.has_heading && ((length - 1.0).abs() < UNIT_LENGTH_SLACK || length == 0.0);
        }
        let grid = if layout.is_in_degrees { Some(1.0) } else { layout.units[0] };
        let stretch = layout.units[1].zip(grid).map_or(1.0, |(height, grid)| height / grid);
        let mut at = [row[0], row[1], row[2] * stretch];
        if layout.is_in_degrees {
            at = geographic::to_metres(&mut self.context.geographic_origin, at);
        }
        if let Some(units) = grid {
            let declared = &mut self.cloud.model.declared;
            (declared.frame.units, declared.knows_units) = (units, true);
        }
        self.cloud.add(at, color, Some(row[INTENSITY] as f32).filter(|it| !it.is_nan()))?;
        check_primitives(self.points())
    }

    fn finish(mut self) -> Result<Model> {
        let (file, points) = (self.cloud.model.file.clone(), self.points());
        match self.promised {
            Some(promised) if promised > points => {
                let missing = counted(promised - points, "point");
                return Err(unreadable("PTS", format!("it ends {missing} early")));
            }
            Some(promised) if promised < points => {
                self.context.warn_of_undercount(promised, points, "point", &file)
            }
            _ => {}
        }
        let has_heading = self.layout.as_ref().is_some_and(|layout| layout.has_heading);
        let guessed = |problem: String| {
            Diagnostic::warning("guessed-columns", problem)
                .advise("name the columns in a first line, such as `id,x,y,z`")
        };
        if let Some((line, count)) = self.titles {
            let skipped = format!("skipped {} above the points", counted(count, "line"));
            let message = match has_heading {
                true => Diagnostic::note("left-out", skipped),
                false => guessed(format!("{skipped}, and found no names for x, y and z there")),
            };
            self.context.say(message.at(Place::line(&file, line)));
        } else if self.heading.is_some() && !has_heading {
            let problem =
                "the heading has more names than the rows have columns, so it is not used";
            self.context.say(guessed(problem.into()).at(Place::file(&file)));
        }
        if self.has_ids && !has_heading {
            let problem = "the first column is whole numbers, so it is taken for ids, and the next three for x, y and z";
            self.context.say(guessed(problem.into()).at(Place::file(&file)));
        }
        if self.is_cut_short {
            self.context.warn_of_truncation("number", Place::line(&file, self.line));
        }
        if self.only_normals {
            self.cloud.colors.clear();
        }
        self.cloud.finish(self.context)
    }
}
