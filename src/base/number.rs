//! The number and word parsers that the text formats share.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::Vec3;
use crate::base::limits;
use nom::bytes::complete::{take_till1, take_while};
use nom::sequence::preceded;
use nom::{IResult, Parser};

pub type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

/// A decimal number. It may be infinite or NaN.
#[inline]
pub fn float(input: &[u8]) -> Parsed<'_, f64> {
    let (value, used) = fast_float2::parse_partial(input).map_err(|_| nom::Err::Error(()))?;
    Ok((&input[used..], value))
}

/// Microsoft's C library prints NaN as `-1.#IND`, in which the `#` starts no comment.
#[inline]
pub fn continues_as_nan(rest: &[u8]) -> bool {
    rest.strip_prefix(b"#").is_some_and(|word| {
        ["IND", "INF", "QNAN", "SNAN", "QNB"].iter().any(|start| word.starts_with(start.as_bytes()))
    })
}

#[inline]
pub fn blanks(input: &[u8]) -> Parsed<'_, &[u8]> {
    take_while(|byte: u8| byte.is_ascii_whitespace())(input)
}

#[inline]
pub fn word(input: &[u8]) -> Parsed<'_, &[u8]> {
    preceded(blanks, take_till1(|byte: u8| byte.is_ascii_whitespace())).parse(input)
}

pub fn words(mut input: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let found;
        (input, found) = word(input).ok()?;
        Some(found)
    })
}

pub fn begins_in_any_case(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// A word that is one number. Where only spaces separate numbers, a comma can only be a point.
pub fn spaced_float(word: &[u8]) -> Result<f64> {
    let microsoft =
        word.iter().position(|&byte| byte == b'#').is_some_and(|at| continues_as_nan(&word[at..]));
    if microsoft || word.ends_with(b"nan(ind)") {
        return Ok(f64::NAN);
    }
    let with_point = || word.iter().map(|&byte| if byte == b',' { b'.' } else { byte });
    (fast_float2::parse(word).or_else(|_| fast_float2::parse(with_point().collect::<Vec<_>>())))
        .map_err(|_| not_a_number(word))
}

pub fn finite_float(word: &[u8]) -> Result<f64> {
    Some(spaced_float(word)?).filter(|value| value.is_finite()).ok_or_else(|| not_a_number(word))
}

pub fn not_a_number(word: &[u8]) -> Diagnostic {
    Diagnostic::error("bad-number", format!("{} is not a finite number", quoted(word)))
        .advise("write numbers like `2`, `-0.5` or `1e-3`")
}

#[inline]
pub fn coordinate(value: f64) -> Result<f64> {
    match value.abs() <= limits::COORDINATE {
        true => Ok(value),
        false if value.is_finite() => {
            Err(Diagnostic::over_limit(&format!("{value:e} is too large"), "1e9"))
        }
        false => Err(not_a_number(value.to_string().as_bytes())),
    }
}

#[inline]
pub fn position([x, y, z]: [f64; 3]) -> Result<Vec3> {
    Ok(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))
}

/// A model's vertex. One that is not finite passes, and is dropped when the model is stored.
#[inline]
pub fn model_position(point: [f64; 3]) -> Result<Vec3> {
    /// Map coordinates in millimetres pass the limit, until `--units` has scaled them.
    const UNSCALED: f64 = 1e3 * limits::COORDINATE;
    match point.iter().all(|value| value.is_finite()) {
        true if point.iter().all(|value| value.abs() <= UNSCALED) => Ok(point.into()),
        true => position(point),
        false => Ok(Vec3::from([f64::NAN; 3])),
    }
}
