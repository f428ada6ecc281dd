//! Packs long lists of numbers for the page: as differences, in zigzag varints, deflated and in base 64.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// Higher levels gain a few parts in a hundred, and take several times as long.
const DEFLATE_LEVEL: u8 = 4;

/// The page multiplies each number by `unit`. Each stride takes from a number the one that many before it, so the
/// width of a row and 1 together predict a texel from three of its neighbours.
pub fn packed(mut numbers: Vec<i32>, strides: &[usize], unit: f64) -> Value {
    for &stride in strides {
        (stride..numbers.len())
            .rev()
            .for_each(|at| numbers[at] = numbers[at].wrapping_sub(numbers[at - stride]));
    }
    let mut bytes = Vec::with_capacity(numbers.len());
    for number in &numbers {
        let mut left = (number << 1 ^ number >> 31) as u32;
        while left >= 0x80 {
            bytes.push(left as u8 | 0x80);
            left >>= 7;
        }
        bytes.push(left as u8);
    }
    let text =
        BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, DEFLATE_LEVEL));
    json!({"text": text, "count": numbers.len(), "strides": strides, "unit": unit})
}

/// Rounds to multiples of `unit`, and predicts each row of `N` from the one before.
pub fn rows<const N: usize>(rows: impl Iterator<Item = [f64; N]>, unit: f64) -> Value {
    packed(rows.flatten().map(|value| (value / unit).round() as i32).collect(), &[N], unit)
}
