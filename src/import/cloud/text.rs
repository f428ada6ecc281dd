//! PTS and XYZ: a point on each line. A heading, or else their number, tells what the columns hold.

use super::Cloud;
use crate::base::diagnostic::{Diagnostic, Place, Result, counted};
use crate::base::limits;
use crate::base::number::spaced_float;
use crate::files::source::{Blocks, Opened, parse_in_order, split_lines};
use crate::import::model::{Model, check_primitives};
use crate::import::{Context, unreadable};
use std::path::Path;

/// Further columns are not read.
const COLUMNS: usize = 12;
/// Titles and column names may take this many lines at the top.
const MOST_HEADINGS: u32 = 32;

#[derive(Clone, Copy)]
struct Row {
    values: [f64; COLUMNS],
    count: usize,
}

enum Line {
    Numbers(Row),
    Names(Layout),
}

#[derive(Clone, Copy, PartialEq)]
struct Layout {
    columns: usize,
    position: [usize; 3],
    intensity: Option<usize>,
    color: Option<[usize; 3]>,
}

impl Layout {
    fn of(Row { values, count }: Row) -> Self {
        let is_level = |value: &f64| value.fract() == 0.0 && (0.0..=255.0).contains(value);
        let is_color = |first: usize| values[first..first + 3].iter().all(is_level);
        let (intensity, color) = match count {
            4 | 5 => (Some(3), None),
            6 | 9 => (None, Some(3)),
            7.. if is_color(3) && !is_color(4) => (None, Some(3)),
            7.. => (Some(3), Some(4)),
            _ => (None, None),
        };
        let color = color.map(|first| [first, first + 1, first + 2]);
        Self { columns: count, position: [0, 1, 2], intensity, color }
    }

    /// From a heading such as `//X Y Z R G B Intensity` or `id,x,y,z`.
    fn named(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let has_marks = line.contains([',', ';', '\t']);
        let names = line
            .split(|letter: char| if has_marks { ",;\t".contains(letter) } else { letter == ' ' });
        // Quotes, comment marks and a unit in brackets are no part of a name.
        let letters = |name| {
            str::split(name, |letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty())
        };
        let names: Vec<&str> = names.filter_map(letters).collect();
        let column =
            |known: &[&str]| names.iter().take(COLUMNS).position(|name| known.contains(name));
        let three = |[a, b, c]: [&[&str]; 3]| Some([column(a)?, column(b)?, column(c)?]);
        Some(Self {
            columns: names.len(),
            position: three([&["x", "easting"], &["y", "northing"], &["z", "elevation"]])?,
            intensity: column(&["i", "intensity", "reflectance"]),
            color: three([&["r", "red", "rf"], &["g", "green", "gf"], &["b", "blue", "bf"]]),
        })
    }
}

struct Reader {
    cloud: Cloud,
    line: u32,
    layout: Option<Layout>,
    /// It holds if the rows have as many columns.
    heading: Option<Layout>,
    /// How many points the last count line has still to bring. Each scan of a PTS begins with one.
    promised: u64,
    /// Whether the columns that might be a colour have always been a vector of length 1.
    only_normals: bool,
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let mut reader = Reader {
        cloud: Cloud::new(path),
        line: 0,
        layout: None,
        heading: None,
        promised: 0,
        only_normals: true,
    };
    let mut outcome = Ok(());
    let parse = |block: Vec<u8>| split_lines(&block).map(parse_line).collect::<Vec<_>>();
    parse_in_order(file, limits::TEXT_LINE_BYTES, context.progress, parse, |rows| {
        outcome = rows.into_iter().try_for_each(|row| reader.add(row));
        outcome.is_ok()
    })?;
    outcome.map_err(|error| {
        let advice = "each line is `x y z`, perhaps with an intensity and `r g b`; a text world needs another ending, such as .txt";
        error.advise(advice).at(Place::line(path, reader.line))
    })?;
    if reader.promised > 0 {
        return Err(unreadable(
            "PTS",
            format!("it ends {} early", counted(reader.promised, "point")),
        ));
    }
    if reader.only_normals {
        reader.cloud.colors.clear();
    }
    reader.cloud.finish(context)
}

fn parse_line(line: &[u8]) -> Result<Line, Box<Diagnostic>> {
    match parse_row(line) {
        Ok(row) if row.count > 0 => Ok(Line::Numbers(row)),
        other => Layout::named(line).map(Line::Names).map_or(other.map(Line::Numbers), Ok),
    }
}

fn parse_row(line: &[u8]) -> Result<Row, Box<Diagnostic>> {
    if line.len() > limits::TEXT_LINE_BYTES {
        return Err(Blocks::line_too_long(limits::TEXT_LINE_BYTES).into());
    }
    let (line, mut row) = (line.trim_ascii(), Row { values: [0.0; COLUMNS], count: 0 });
    if line.starts_with(b"#") || line.starts_with(b"//") {
        return Ok(row);
    }
    // A comma is a decimal point where something else separates the numbers.
    let is_space = |byte: &u8| byte.is_ascii_whitespace() || *byte == b';';
    let commas_separate = !line.contains(&b';')
        && (!line.iter().any(is_space)
            || line.windows(2).any(|pair| pair[0] == b',' && is_space(&pair[1])));
    let words = line.split(|byte| is_space(byte) || commas_separate && *byte == b',');
    for word in words.filter(|word| !word.is_empty()) {
        if let Some(value) = row.values.get_mut(row.count) {
            *value = spaced_float(word)?;
        }
        row.count += 1;
    }
    Ok(row)
}

impl Reader {
    fn add(&mut self, line: Result<Line, Box<Diagnostic>>) -> Result<()> {
        /// Normals are often written with only two or three decimals.
        const UNIT_SLACK: f32 = 0.05;
        self.line = self.line.saturating_add(1);
        let is_heading = self.layout.is_none() && self.promised == 0 && self.line <= MOST_HEADINGS;
        let row = match line {
            Ok(Line::Numbers(row)) => row,
            Ok(Line::Names(heading)) => {
                (self.heading, self.layout) = (Some(heading), None);
                return Ok(());
            }
            Err(error) if is_heading && error.code == "bad-number" => return Ok(()),
            Err(error) => return Err(*error),
        };
        let Row { values, count } = row;
        if count == 0 {
            return Ok(());
        } else if count == 1 && self.promised == 0 && values[0].fract() == 0.0 && values[0] >= 0.0 {
            (self.promised, self.layout) = (values[0] as u64, None);
            return check_primitives(self.promised);
        }
        let heading = self.heading.filter(|heading| heading.columns == count);
        let layout = *self.layout.get_or_insert_with(|| heading.unwrap_or(Layout::of(row)));
        if count < 3 || count != layout.columns {
            let problem = format!(
                "this line has {}, not {}",
                counted(count as u64, "number"),
                layout.columns.max(3)
            );
            return Err(Diagnostic::error("bad-line", problem));
        }
        let color = layout.color.map(|columns| columns.map(|at| values[at] as f32));
        if let Some(color) = color {
            let length: f32 = color.iter().map(|channel| channel * channel).sum();
            self.only_normals &= (length - 1.0).abs() < UNIT_SLACK || length == 0.0;
        }
        self.promised = self.promised.saturating_sub(1);
        self.cloud.add(
            layout.position.map(|at| values[at]),
            color,
            layout.intensity.map(|at| values[at] as f32),
        )?;
        check_primitives(self.cloud.model.mesh.positions.len() as u64)
    }
}
