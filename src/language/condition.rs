//! The condition of an `IF`: two values with a comparison between them.

use super::cursor::Cursor;
use super::names::Names;
use super::tokens::{Comma, Fault, is_finished};
use super::values::expected;
use crate::base::geometry::tidied;
use std::ops::Range;

type Comparison = fn(&f64, &f64) -> bool;

/// A longer sign comes before any that it begins with.
const COMPARISONS: [(&[u8], Comparison); 7] = [
    (b"<=", f64::le),
    (b">=", f64::ge),
    (b"==", f64::eq),
    (b"!=", f64::ne),
    (b"<", f64::lt),
    (b">", f64::gt),
    (b"=", f64::eq),
];

/// The first comparison of a line, and where its sign is.
fn find(line: &[u8]) -> Option<(Range<usize>, Comparison)> {
    (0..line.len()).take_while(|&at| !is_finished(&line[at..])).find_map(|at| {
        let (sign, comparison) = COMPARISONS.iter().find(|it| line[at..].starts_with(it.0))?;
        Some((at..at + sign.len(), *comparison))
    })
}

/// Whether a line that begins with `IF` has the form of a condition, whatever its names stand for.
pub fn is_whole(line: &[u8]) -> bool {
    let names = Names::default();
    let is_one_value = |mut side: Cursor| side.skip_value().is_ok() && side.is_finished();
    find(line).is_some_and(|(sign, _)| {
        let mut left = Cursor::with(&line[..sign.start], Comma::Gap, Some(&names));
        left.word();
        is_one_value(left)
            && is_one_value(Cursor::with(&line[sign.end..], Comma::Gap, Some(&names)))
    })
}

/// Values that differ only by rounding are equal, so `0.1+0.2 = 0.3` holds.
pub fn holds(cursor: &mut Cursor) -> Result<bool, Fault> {
    let (sign, comparison) = find(cursor.line()).ok_or_else(|| expected(cursor, "a comparison"))?;
    let mut left = cursor.ending_at(sign.start);
    let first = left.exact_number().and_then(|value| left.finish().map(|()| value))?;
    *cursor = cursor.after(sign.end);
    Ok(comparison(&tidied(first), &tidied(cursor.exact_number()?)))
}
