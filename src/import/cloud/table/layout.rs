//! Which columns of a table hold what: by its heading, or else by their number.

use super::cells::{self, Separator};
use super::heading::Heading;
use crate::base::diagnostic::{Diagnostic, Result, counted};

/// The places in a `Row`.
pub const INTENSITY: usize = 3;
pub const RED: usize = 4;
/// x, y, z, the intensity and three channels of colour. Each is NaN if the table has none.
pub type Row = [f64; 7];

#[derive(Clone, PartialEq)]
pub struct Layout {
    separator: Separator,
    /// For each column, its place in a `Row`.
    places: Vec<Option<usize>>,
    /// Whether the last column is words, which may be absent or hold a separator.
    ends_in_words: bool,
    pub has_heading: bool,
    /// Whether the rows are the `x y z s t` of a text world.
    pub is_textured: bool,
    /// Whether the first column, which is taken for x, could instead number the points.
    pub may_have_ids: bool,
    /// The units of x and of z, in metres.
    pub units: [Option<f64>; 2],
    pub is_in_degrees: bool,
}

impl Layout {
    /// Infers the layout from a typical row, unless that has fewer than three numbers.
    pub fn of(row: &[u8], heading: Option<&[u8]>, has_ids: bool) -> Option<Self> {
        let separator = separator_of(row, heading)?;
        let cells: Vec<&[u8]> = separator.cells(row).collect();
        let numeric: Vec<usize> =
            (0..cells.len()).filter(|&at| cells::is_number(cells[at])).collect();
        let mut layout = Self {
            separator,
            places: vec![None; cells.len()],
            ends_in_words: numeric.last() != Some(&(cells.len() - 1)),
            has_heading: false,
            is_textured: numeric.len() == 5,
            may_have_ids: numeric.len() > 3,
            units: [None; 2],
            is_in_degrees: false,
        };
        let heading = heading.and_then(|line| Heading::read_any(line, separator));
        let shift =
            heading.as_ref().and_then(|it| shift(it, cells.len(), has_ids || numeric[0] > 0));
        let columns: Vec<Option<usize>> = match heading.zip(shift) {
            Some((heading, shift)) => {
                layout.may_have_ids &= heading.columns < cells.len() && heading.position[0] == 0;
                layout.has_heading = true;
                layout.is_textured &= heading.has_texture_axes;
                (layout.units, layout.is_in_degrees) = (heading.units, heading.is_in_degrees);
                let color = heading.color.map_or([None; 3], |color| color.map(Some));
                let named =
                    heading.position.map(Some).into_iter().chain([heading.intensity]).chain(color);
                named.map(|column| column?.checked_add_signed(shift)).collect()
            }
            None => {
                let numeric = &numeric[usize::from(has_ids && layout.may_have_ids)..];
                let values: Vec<f64> =
                    numeric.iter().map(|&at| cells::value(cells[at]).unwrap_or(f64::NAN)).collect();
                usual_order(&values).map(|index| Some(numeric[index?])).into()
            }
        };
        for (place, column) in columns.into_iter().enumerate() {
            if let Some(slot) = column.and_then(|column| layout.places.get_mut(column)) {
                *slot = Some(place);
            }
        }
        Some(layout)
    }

    #[inline]
    pub fn row(&self, line: &[u8]) -> Result<Row> {
        let (mut row, mut count) = ([f64::NAN; 7], 0);
        for cell in self.separator.cells(line) {
            if let Some(&Some(place)) = self.places.get(count) {
                row[place] = cells::value(cell)?;
            }
            count += 1;
        }
        let is_whole = || self.places.iter().skip(count).all(Option::is_none);
        if count == self.places.len() || self.ends_in_words && is_whole() {
            return Ok(row);
        }
        let problem =
            format!("this line has {}, not {}", counted(count as u64, "column"), self.places.len());
        Err(Diagnostic::error("bad-line", problem))
    }
}

/// Prefers a separator that also fits the heading, and then one that gives nothing but numbers.
fn separator_of(row: &[u8], heading: Option<&[u8]>) -> Option<Separator> {
    let rank = |separator: Separator| {
        let (count, numbers) = count_numbers(row, separator);
        let heading = heading.and_then(|line| Heading::read(line, separator));
        (numbers >= 3)
            .then(|| ((heading.is_none_or(|it| it.columns != count), numbers < count), separator))
    };
    Some(Separator::ALL.into_iter().filter_map(rank).min_by_key(|&(rank, _)| rank)?.1)
}

/// How many cells a line has, and how many of them are numbers.
fn count_numbers(line: &[u8], separator: Separator) -> (usize, usize) {
    let tally = |(count, numbers), cell| (count + 1, numbers + usize::from(cells::is_number(cell)));
    separator.cells(line).fold((0, 0), tally)
}

/// Whether a line is more a row, though perhaps a broken one, than a title.
pub fn is_mostly_numbers(line: &[u8]) -> bool {
    let mut counts = Separator::ALL.into_iter().map(|separator| count_numbers(line, separator));
    counts.any(|(count, numbers)| numbers >= 2 && 3 * numbers >= 2 * count)
}

/// How far each column is from its name, where the heading and the rows differ in length.
fn shift(heading: &Heading, columns: usize, has_ids: bool) -> Option<isize> {
    let (first, last) = (*heading.position.iter().min()?, *heading.position.iter().max()?);
    match columns as isize - heading.columns as isize {
        0 => Some(0),
        // R gives its column of row names no heading.
        1 if has_ids => Some(1),
        _ if first == 0 && last < columns => Some(0),
        // Spaces have split a name before the axes, as in `Point ID X Y Z`.
        spare if spare < 0 && last + 1 == heading.columns && first >= spare.unsigned_abs() => {
            Some(spare)
        }
        spare => (spare > 0).then_some(0),
    }
}

/// For each place in a `Row`, the index of its number: `x y z`, an intensity, then `r g b`.
fn usual_order(values: &[f64]) -> [Option<usize>; 7] {
    let is_level = |value: &f64| value.fract() == 0.0 && (0.0..=255.0).contains(value);
    let is_color = |first: usize| values[first..first + 3].iter().all(is_level);
    let (intensity, red) = match values.len() {
        4 | 5 => (Some(3), None),
        6 | 9 => (None, Some(3)),
        7.. if is_color(3) && !is_color(4) => (None, Some(3)),
        7.. => (Some(3), Some(4)),
        _ => (None, None),
    };
    [Some(0), Some(1), Some(2), intensity, red, red.map(|at| at + 1), red.map(|at| at + 2)]
}
