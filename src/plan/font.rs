//! Measures and outlines words in the one typeface of a plan.

use super::sheet::Label;
use crate::base::plane::{Area, Point};
use ab_glyph::{Font, FontRef, OutlineCurve};
use std::sync::LazyLock;

/// A viewer of an SVG picks a face of its own, which may be this much wider.
const WIDER: f64 = 1.15;
/// The baseline is this share of the size below the middle of a line.
pub const BASELINE: f64 = 0.35;

static FACE: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is whole")
});

fn in_sizes(units: f32) -> f64 {
    f64::from(units / FACE.units_per_em().unwrap_or(1000.0))
}

fn advance(letter: char) -> f64 {
    let glyph = FACE.glyph_id(letter);
    // One that this face lacks is likely Chinese or Japanese, and square.
    if glyph.0 == 0 { 1.0 } else { in_sizes(FACE.h_advance_unscaled(glyph)) }
}

impl Label {
    pub fn width(&self) -> f64 {
        self.text.chars().map(advance).sum::<f64>() * self.size
    }

    /// Returns the area that the label takes, with room to spare.
    pub fn area(&self) -> Area {
        let [long, short] = [WIDER * self.width(), 1.2 * self.size];
        let size = if self.is_turned { Point::new(short, long) } else { Point::new(long, short) };
        Area::centred(self.centre, size)
    }

    /// Returns the Bézier curves of the letters, each as its two ends with any control points between them.
    pub fn curves(&self) -> Vec<Vec<Point>> {
        let (mut pen, mut curves) = (-self.width() / self.size / 2.0, Vec::new());
        for letter in self.text.chars() {
            let place = |at: ab_glyph::Point| {
                let (along, down) = (pen + in_sizes(at.x), BASELINE - in_sizes(at.y));
                let offset = if self.is_turned { [down, -along] } else { [along, down] };
                self.centre + Point::from(offset) * self.size
            };
            let outline =
                FACE.outline(FACE.glyph_id(letter)).into_iter().flat_map(|outline| outline.curves);
            curves.extend(outline.map(|curve| match curve {
                OutlineCurve::Line(a, b) => [a, b].map(place).into(),
                OutlineCurve::Quad(a, b, c) => [a, b, c].map(place).into(),
                OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].map(place).into(),
            }));
            pen += advance(letter);
        }
        curves
    }
}
