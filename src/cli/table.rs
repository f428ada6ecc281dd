//! Lays rows of text out as a table.

use crate::base::diagnostic::printable;
use unicode_width::UnicodeWidthStr;

/// A longer name sticks out of its column, and does not widen it.
const WIDEST_COLUMN: usize = 48;

/// A figure with this many decimals, or a dash if it is not known.
pub fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

/// The columns in `figures` are set to the right. A column that is empty is left out, and with no rows there is no table.
pub fn table(
    heads: &[&str],
    figures: std::ops::Range<usize>,
    rows: Vec<Vec<String>>,
) -> Option<String> {
    let heads = heads.iter().map(|&head| head.into()).collect();
    let cleaned = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect());
    let all: Vec<Vec<String>> = [heads].into_iter().chain(cleaned).collect();
    let width = |column: usize| {
        all.iter().map(|row| row[column].width()).filter(|&it| it <= WIDEST_COLUMN).max()
    };
    let widths: Vec<usize> = (0..all[0].len()).map(|column| width(column).unwrap_or(0)).collect();
    let is_filled: Vec<bool> =
        (0..widths.len()).map(|column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().filter(|(column, _)| is_filled[*column]).map(
            |(column, cell)| {
                let gap = " ".repeat(widths[column].saturating_sub(cell.width()));
                if figures.contains(&column) { gap + cell } else { format!("{cell}{gap}") }
            },
        );
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    (!rows.is_empty()).then(|| all.iter().map(line).collect::<Vec<_>>().join("\n"))
}
