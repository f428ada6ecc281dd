//! Splits a line of a table into its cells.

use crate::base::diagnostic::Result;
use crate::base::number::spaced_float;

/// What spreadsheets and statistics programs write for a value that they lack.
const ABSENT: [&[u8]; 4] = [b"", b"NA", b"N/A", b"null"];

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    /// Each one ends a cell, so a cell may be empty or hold spaces.
    Mark(u8),
    /// A comma is then a decimal comma.
    Spaces,
    SpacesAndCommas,
}

impl Separator {
    /// Every separator, with the likeliest first.
    pub const ALL: [Self; 6] = [
        Self::Mark(b';'),
        Self::Mark(b'\t'),
        Self::Mark(b','),
        Self::Mark(b'|'),
        Self::Spaces,
        Self::SpacesAndCommas,
    ];

    #[inline]
    fn is_at(self, byte: u8) -> bool {
        match self {
            Self::Mark(mark) => byte == mark,
            Self::Spaces => byte.is_ascii_whitespace(),
            Self::SpacesAndCommas => byte.is_ascii_whitespace() || byte == b',',
        }
    }

    /// Splits a line into cells, without their quotes and the spaces around them.
    #[inline]
    pub fn cells(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut is_quoted = false;
        let ends_cell = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            !is_quoted && self.is_at(byte)
        };
        let cells = line
            .split(ends_cell)
            .filter(move |cell| !cell.is_empty() || matches!(self, Self::Mark(_)));
        cells.map(|cell| match cell.trim_ascii() {
            [b'"', inside @ .., b'"'] => inside.trim_ascii(),
            plain => plain,
        })
    }
}

/// NaN for a value that is absent.
#[inline]
pub fn value(cell: &[u8]) -> Result<f64> {
    match fast_float2::parse(cell) {
        Ok(value) => Ok(value),
        Err(_) if ABSENT.contains(&cell) => Ok(f64::NAN),
        Err(_) => spaced_float(cell),
    }
}

pub fn is_number(cell: &[u8]) -> bool {
    spaced_float(cell).is_ok()
}

/// Spreadsheets save an empty row as its separators.
pub fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_whitespace() || b",;\"\x1a".contains(byte))
}

/// What follows the mark, if the line is a comment.
pub fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    [&b"#"[..], b"//", b"%"].into_iter().find_map(|mark| line.strip_prefix(mark))
}

/// The count of points that begins each scan of a PTS file.
pub fn count(line: &[u8]) -> Option<u64> {
    str::from_utf8(line).ok()?.trim().parse().ok()
}

/// Whether the last line ends in fewer decimals than the lines before it, which all end in as many.
pub fn ends_early(lines: &[&[u8]]) -> bool {
    const LINES_COMPARED: usize = 4;
    let decimals = |line: &&[u8]| {
        let digits = line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        if line[..line.len() - digits].ends_with(b".") { digits } else { 0 }
    };
    let Some([before @ .., last]) = lines.last_chunk::<{ LINES_COMPARED + 1 }>() else {
        return false;
    };
    before.iter().all(|line| decimals(line) == decimals(&before[0]))
        && decimals(last) < decimals(&before[0])
}
