//! Rewrites what exporters put in JSON into what they meant. Every line stays where it was.

use crate::files::source::blank;

/// Up to here an f64 holds every whole number.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

const NULLS: [&str; 9] =
    ["null", "NaN", "-NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf"];

/// Makes `3.0` into `3` and `NaN` into `null`, and blanks the members that are `null`.
pub fn tidied(mut rest: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(rest.len());
    // Where in `out` the last string begins, and the comma before it if there is one.
    let (mut member, mut comma) = (0, None);
    let (mut previous, mut drops_comma) = (b' ', false);
    while let Some(&first) = rest.first() {
        let (token, start);
        ((token, rest), start) = (rest.split_at(token_length(rest)), out.len());
        let is_null = NULLS.iter().any(|word| word.as_bytes() == token);
        match whole_number(token) {
            Some(number) => out.extend(format!("{number:<0$}", token.len()).bytes()),
            None => out.extend(if is_null { b"null" } else { token }),
        }
        if first.is_ascii_whitespace() {
            continue;
        }
        let follows_first_member = std::mem::take(&mut drops_comma);
        match first {
            b',' if follows_first_member => {
                blank(&mut out[start..]);
                previous = b'{';
                continue;
            }
            b',' => comma = Some(start),
            b'"' if previous == b',' => member = comma.unwrap_or(start),
            b'"' => member = start,
            _ if is_null && previous == b':' => {
                drops_comma = out[member] != b',';
                blank(&mut out[member..]);
                member = start;
            }
            _ => {}
        }
        previous = first;
    }
    out
}

/// The length of the string, word or single byte that `text` begins with.
fn token_length(text: &[u8]) -> usize {
    if text[0] != b'"' {
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        return text.iter().take_while(in_word).count().max(1);
    }
    let mut at = 1;
    while text.get(at).is_some_and(|&byte| byte != b'"') {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// A whole number that is written with a point or an exponent.
fn whole_number(token: &[u8]) -> Option<u64> {
    if !token[0].is_ascii_digit() || token.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let value: f64 = fast_float2::parse(token).ok()?;
    (value.fract() == 0.0 && value <= LARGEST_EXACT).then_some(value as u64)
}
