//! Parses the names, numbers and colours that statements take, and checks their ranges.

use super::columns::color_out_of_range;
use super::cursor::Cursor;
use super::keywords::{LOOK_OPTIONS, PLACING_OPTIONS};
use super::names::{Text, Value};
use super::tokens::Fault;
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::geometry::{Vec3, srgb_to_linear};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    /// The name to show. Names in an encoding such as GBK may look alike, so `bytes` tells them apart.
    pub text: String,
    pub bytes: Vec<u8>,
    pub span: Range<usize>,
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.into(), bytes: text.into(), span: 0..0 }
    }
}

impl Name {
    fn just_read(bytes: Vec<u8>, cursor: &Cursor) -> Self {
        Self { text: String::from_utf8_lossy(&bytes).into(), bytes, span: cursor.last_span() }
    }
}

/// Reads the name of a file, an object or the like.
pub fn name(cursor: &mut Cursor) -> Result<Name, Fault> {
    let bytes = match cursor.named_text() {
        Some(text) => text.path.as_ref().unwrap_or(&text.words).to_vec(),
        None => cursor.name()?,
    };
    Ok(Name::just_read(bytes, cursor))
}

/// Reads what a `LET` or a parameter holds: a number, a text in quotes, or a file's name, which is told by its extension.
pub fn value(cursor: &mut Cursor) -> Result<Value, Fault> {
    if let Some(text) = cursor.named_text() {
        return Ok(Value::Text(text.clone()));
    }
    let mut after = *cursor;
    let is_file = |name: Vec<u8>| {
        let ending = name.rsplit(|&byte| byte == b'.').next().filter(|it| it.len() < name.len());
        ending.is_some_and(|it| it.len() > 2 && it.iter().all(u8::is_ascii_alphabetic))
    };
    match after.exact_number() {
        Err(_) if cursor.at_quote() || { *cursor }.name().is_ok_and(is_file) => {
            Ok(Value::Text(Text { words: cursor.name()?.into(), path: None }))
        }
        number => number.map(Value::Number).inspect(|_| *cursor = after),
    }
}

pub fn value_name(cursor: &mut Cursor) -> Result<Name, Fault> {
    cursor.value_name().map(|bytes| Name::just_read(bytes.into(), cursor))
}

pub fn invalid(cursor: &Cursor, problem: &str) -> Fault {
    cursor.blame_last(Diagnostic::error("bad-value", problem))
}

pub fn expected(cursor: &Cursor, what: &str) -> Fault {
    let found = if cursor.is_finished() { "nothing".into() } else { quoted(cursor.peek_word()) };
    let problem = format!("found {found} in place of {what}");
    (Diagnostic::error("bad-value", problem), cursor.next_span())
}

type Reader<'a, T> = fn(&mut Cursor<'a>) -> Result<T, Fault>;

pub fn optional<'a, T>(cursor: &mut Cursor<'a>, read: Reader<'a, T>) -> Result<Option<T>, Fault> {
    // A name such as `scale` gives way to the option. Taking it would lose that option silently.
    let mut options = PLACING_OPTIONS.iter().chain(&LOOK_OPTIONS);
    let is_value = cursor.at_number() && !options.any(|option| { *cursor }.keyword(option));
    is_value.then(|| read(cursor)).transpose()
}

fn three<'a, T>(cursor: &mut Cursor<'a>, read: Reader<'a, T>) -> Result<[T; 3], Fault> {
    Ok([read(cursor)?, read(cursor)?, read(cursor)?])
}

pub fn vector(cursor: &mut Cursor) -> Result<Vec3, Fault> {
    three(cursor, Cursor::number).map(Vec3::from)
}

pub fn angles(cursor: &mut Cursor) -> Result<[f64; 3], Fault> {
    let yaw = cursor.number()?;
    let mut next = || optional(cursor, Cursor::number).map(Option::unwrap_or_default);
    Ok([yaw, next()?, next()?])
}

pub fn positive(cursor: &mut Cursor) -> Result<f64, Fault> {
    Some(cursor.number()?)
        .filter(|&value| value >= 1e-9)
        .ok_or_else(|| invalid(cursor, "this must be more than 0"))
}

pub fn factor(cursor: &mut Cursor) -> Result<f64, Fault> {
    Some(cursor.number()?)
        .filter(|value| value.abs() >= 1e-12)
        .ok_or_else(|| invalid(cursor, "a scale of zero would leave nothing to see"))
}

pub fn color(cursor: &mut Cursor) -> Result<f32, Fault> {
    match cursor.number()? {
        value @ 0.0..=1.0 => Ok(value as f32),
        value => Err(cursor.blame_last(color_out_of_range(value))),
    }
}

/// One of the colours that CSS names, in small letters. A value of that name comes first.
pub fn named_color(cursor: &mut Cursor) -> Option<[f32; 3]> {
    let word = str::from_utf8(cursor.peek_word())
        .ok()
        .filter(|it| !cursor.at_number() && !it.contains(char::is_uppercase))?;
    let color = csscolorparser::NAMED_COLORS.get(word.into())?;
    cursor.word();
    Some(color.map(|level| f32::from(level) / 255.0))
}

/// Three numbers, a name, or a hex colour, which may have an alpha.
pub fn rgb(cursor: &mut Cursor) -> Result<([f32; 3], Option<f32>), Fault> {
    match cursor.hex_color() {
        Some(channels) => Ok(([0, 1, 2].map(|at| channels[at]), channels.get(3).copied())),
        None if cursor.comment().is_some_and(|text| text.starts_with(b"#")) => {
            let problem = "a colour is three numbers, or `#` and 3, 4, 6 or 8 hex digits";
            Err((Diagnostic::error("bad-color", problem), cursor.next_span()))
        }
        None if cursor.has_expressions()
            && let Some(named) = named_color(cursor) =>
        {
            Ok((named, None))
        }
        None => Ok((three(cursor, color)?, None)),
    }
}

pub fn opaque_rgb(cursor: &mut Cursor) -> Result<[f32; 3], Fault> {
    match rgb(cursor)? {
        (rgb, None | Some(1.0)) => Ok(rgb),
        _ => Err(invalid(cursor, "this colour cannot be translucent")),
    }
}

fn intensity(cursor: &mut Cursor) -> Result<f32, Fault> {
    Some(cursor.number()? as f32)
        .filter(|&value| value >= 0.0)
        .ok_or_else(|| invalid(cursor, "light cannot be negative"))
}

/// Three amounts of light, or a hex colour.
pub fn linear_rgb(cursor: &mut Cursor) -> Result<[f32; 3], Fault> {
    match cursor.comment().is_some_and(|text| text.starts_with(b"#")) {
        true => Ok(opaque_rgb(cursor)?.map(srgb_to_linear)),
        false => three(cursor, intensity),
    }
}

pub fn share(cursor: &mut Cursor) -> Result<f32, Fault> {
    Some(cursor.number()? as f32)
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or_else(|| invalid(cursor, "roughness and metal run from 0 to 1"))
}

pub fn light_color(cursor: &mut Cursor) -> Result<[f32; 3], Fault> {
    Ok(optional(cursor, |cursor| three(cursor, intensity))?.unwrap_or([1.0; 3]))
}

pub fn pitch(cursor: &mut Cursor) -> Result<f64, Fault> {
    Some(cursor.number()?)
        .filter(|pitch| pitch.abs() <= 90.0)
        .ok_or_else(|| invalid(cursor, "a pitch runs from -90 to 90"))
}

/// A name that is not just a number, as that of the heading `GROUP 1` is.
pub fn title(cursor: &mut Cursor) -> Result<Name, Fault> {
    match fast_float2::parse::<f64, _>(cursor.peek_word()).is_ok_and(f64::is_finite) {
        true => Err(expected(cursor, "a name")),
        false => name(cursor),
    }
}
