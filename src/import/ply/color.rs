//! The colours of an element's rows.

use super::table::{Element, Row, Scalar, Table, column, columns};
use crate::base::geometry::linear_color;

/// Gaussian splats keep their colour as the first spherical harmonic.
const HARMONIC_0: f64 = 0.282_094_791_773_878;
/// A fraction may overshoot 1, but not this far.
const OVERSHOOT: f64 = 2.0;

/// The value that stands for full, given the largest in the file. No header says it.
fn full_scale(scalar: Scalar, largest: f64) -> f64 {
    match scalar {
        Scalar::F32 | Scalar::F64 if largest < OVERSHOOT => 1.0,
        _ if largest < OVERSHOOT * 255.0 => 255.0,
        _ => 65535.0,
    }
}

/// The largest value in each column of the rows that come next.
fn largest_values(table: &Table, element: &Element) -> Vec<f64> {
    let mut largest = vec![0.0f64; element.properties.len()];
    // A fault in the rows is reported when they are read in earnest.
    let _ = table.clone().for_each_row(element, |row, _| {
        for (largest, values) in largest.iter_mut().zip(row) {
            *largest =
                values.iter().copied().filter(|value| value.is_finite()).fold(*largest, f64::max);
        }
        Ok(())
    });
    largest
}

/// `table` must be at the element's first row.
pub fn color_reader(table: &Table, element: &Element) -> impl Fn(&Row) -> Option<[f32; 4]> + use<> {
    let diffuse = ["diffuse_red", "diffuse_green", "diffuse_blue"];
    let rgb = columns(element, &[["red", "green", "blue"], ["r", "g", "b"], diffuse]);
    let splat = columns(element, &[["f_dc_0", "f_dc_1", "f_dc_2"]]);
    let alpha = column(element, &["alpha"], false);
    let scalar = |column: usize| element.properties[column].scalar;
    let all_bytes = rgb.into_iter().flatten().chain(alpha).all(|at| scalar(at) == Scalar::U8);
    let largest = if all_bytes { Vec::new() } else { largest_values(table, element) };
    let full = |columns: &[usize]| {
        let values = columns.iter().filter_map(|&column| largest.get(column).copied());
        full_scale(scalar(columns[0]), values.fold(0.0, f64::max))
    };
    let (rgb, alpha) = (rgb.map(|rgb| (rgb, full(&rgb))), alpha.map(|at| (at, full(&[at]))));
    move |row| {
        let harmonic = |column: usize| 0.5 + HARMONIC_0 * row[column][0];
        let [r, g, b] = (rgb.map(|(rgb, full)| rgb.map(|column| row[column][0] / full)))
            .or_else(|| splat.map(|splat| splat.map(harmonic)))?;
        // Scanners that do not use alpha often leave it at zero.
        let alpha = alpha.map(|(column, full)| row[column][0] / full).filter(|&alpha| alpha > 0.0);
        Some(linear_color([r, g, b, alpha.unwrap_or(1.0)].map(|channel| channel as f32)))
    }
}
