//! Turns words into flat triangles, so that they are sharp from any distance.

use crate::base::figure;
use crate::base::plane::Point;
use crate::files::shaping::Fonts;
use cgmath::VectorSpace;
use rustybuzz::ttf_parser::OutlineBuilder;

/// The height of a capital in the built-in typeface, as a share of its size.
const CAPITAL: f64 = 0.693;
const CHORDS_A_CURVE: u32 = 5;
/// In capitals' heights. The built-in typeface is light, and would fade from across a room.
const BOLDER: f64 = 0.018;
/// In squares of a capital's height. Ear clipping leaves such slivers between corners that are in line.
const SLIVER: f64 = 1e-9;

/// The outlines of one glyph.
#[derive(Default)]
struct Pen(Vec<Vec<Point>>);

impl Pen {
    /// Goes on along a Bézier curve, by de Casteljau's method.
    fn curve(&mut self, controls: &[[f32; 2]]) {
        let Some(ring) = self.0.last_mut() else { return };
        let given = controls.iter().map(|at| Point::from(at.map(f64::from)));
        let controls: Vec<Point> = ring.last().copied().into_iter().chain(given).collect();
        let chords = if controls.len() > 2 { CHORDS_A_CURVE } else { 1 };
        ring.extend((1..=chords).map(|chord| {
            let (mut points, share) = (controls.clone(), f64::from(chord) / f64::from(chords));
            while points.len() > 1 {
                points = points.windows(2).map(|pair| pair[0].lerp(pair[1], share)).collect();
            }
            points[0]
        }));
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.push(vec![Point::new(x.into(), y.into())]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.curve(&[[x, y]]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve(&[[x1, y1], [x, y]]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.curve(&[[x1, y1], [x2, y2], [x, y]]);
    }

    fn close(&mut self) {}
}

/// One line, centred on the origin, whose capitals are 1 high.
pub fn triangles(words: &str, fonts: &Fonts) -> Vec<[Point; 3]> {
    let (shaper, mut all) = (fonts.shaper(), Vec::new());
    let line = shaper.line(words);
    let middle = Point::new(f64::from(line.width), CAPITAL) / 2.0;
    for (glyph, at) in &line.glyphs {
        let (mut pen, unit) = (Pen::default(), f64::from(shaper.unit_of(glyph)) / CAPITAL);
        shaper.trace(glyph, &mut pen);
        pen.0.iter_mut().flatten().for_each(|point| *point *= unit);
        let shapes = figure::grown(&figure::filled(&pen.0, true), BOLDER);
        let offset = (Point::from(at.map(f64::from)) - middle) / CAPITAL;
        for mut corners in shapes.iter().flat_map(figure::triangles) {
            let area = figure::signed_area(&corners);
            if area < 0.0 {
                corners.reverse();
            }
            all.extend((area.abs() > SLIVER).then(|| corners.map(|corner| corner + offset)));
        }
    }
    all
}
