//! Draws what stands around a plan: its dimensions, a scale bar, its title and a key.

use super::sheet::{Color, INK, Label, Layer, PENCIL, Paint, Sheet};
use crate::base::geometry::rounded;
use crate::base::plane::{Area, Point};

/// All lengths here are in the size of the usual lettering. These are the margins: left, top, right and bottom.
const MARGINS: [f64; 4] = [4.5, 4.5, 2.5, 6.5];
const DIMENSION_GAP: f64 = 1.6;
const TICK: f64 = 0.35;
/// The page is wide enough for its title, however narrow the drawing is.
const NARROWEST: f64 = 30.0;

pub struct Margins<'a> {
    pub sheet: &'a mut Sheet,
    pub letters: f64,
    pub unit: &'a str,
}

pub fn page_around(shown: Area, letters: f64) -> Area {
    let [left, top, right, bottom] = MARGINS.map(|margin| margin * letters);
    let spare = (NARROWEST * letters - shown.size().x).max(0.0);
    Area {
        min: shown.min - Point::new(left, top),
        max: shown.max + Point::new(right + spare, bottom),
    }
}

impl Margins<'_> {
    pub fn lines(&mut self, name: &'static str, paths: Vec<Vec<Point>>, paint: Paint) {
        self.sheet.layers.push(Layer { name, paths, paint, is_cropped: false });
    }

    fn label(&self, text: String, centre: Point, size: f64, color: Color) -> Label {
        Label { text, centre, size: size * self.letters, color, is_turned: false }
    }

    /// Writes text from its left end, and shrinks it if it would pass `right`. Returns where it ends.
    fn write(&mut self, text: String, start: Point, right: f64, size: f64, color: Color) -> f64 {
        let mut label = self.label(text, start, size, color);
        label.size *= ((right - start.x) / label.area().size().x).min(1.0);
        label.centre.x += label.width() / 2.0;
        let end = label.area().max.x;
        self.sheet.labels.push(label);
        end
    }

    /// Draws the dimensions of this area, above the drawing and to its left.
    pub fn dimensions(&mut self, area: Area) {
        let (gap, tick, mut paths) =
            (DIMENSION_GAP * self.letters, TICK * self.letters, Vec::new());
        for along in (0..2).filter(|&along| area.size()[along] > 0.0) {
            let at = |position: f64, out: f64| {
                let mut point = self.sheet.shown.min - Point::new(gap + out, gap + out);
                point[along] = position;
                point
            };
            let ends = [area.min[along], area.max[along]];
            paths.push(vec![at(ends[0] - tick, 0.0), at(ends[1] + tick, 0.0)]);
            for end in ends {
                paths.push(vec![at(end, tick), at(end, -3.0 * tick)]);
                paths.push(vec![at(end - tick, -tick), at(end + tick, tick)]);
            }
            let text = format!("{:.2} {}", area.size()[along], self.unit);
            let label = self.label(text, at(area.centre()[along], 0.85 * self.letters), 1.0, INK);
            self.sheet.labels.push(Label { is_turned: along == 1, ..label });
        }
        self.lines("dimensions", paths, Paint::Stroke(PENCIL, 0.05 * self.letters));
    }

    /// The heights of a section's storeys, down its right side.
    pub fn levels(&mut self, heights: &[f64]) {
        let (right, mut last) = (self.sheet.shown.max.x, f64::NEG_INFINITY);
        self.sheet.page.max.x = self.sheet.page.max.x.max(right + 6.0 * self.letters);
        for &height in heights {
            let start = Point::new(right + 0.5 * self.letters, -height);
            if self.sheet.shown.holds(Point::new(right, start.y))
                && height - last > 1.5 * self.letters
            {
                let line = vec![start, start + Point::new(4.0 * self.letters, 0.0)];
                self.lines("levels", vec![line], Paint::Stroke(PENCIL, 0.05 * self.letters));
                let text = format!("{:+.2}", rounded(height, 2));
                let above = start - Point::new(0.0, 0.65 * self.letters);
                self.write(text, above, self.sheet.page.max.x, 0.9, INK);
                last = height;
            }
        }
    }

    /// The scale bar and the key in one row beneath the drawing, and the title under them.
    pub fn foot(&mut self, key: &[(Color, &str)]) {
        const PARTS: u32 = 5;
        let (letters, right) = (self.letters, self.sheet.page.max.x - self.letters);
        let start = Point::new(self.sheet.shown.min.x, self.sheet.shown.max.y + 2.0 * letters);
        let most = 11.0 * letters;
        let power = 10f64.powf(most.log10().floor());
        let mut lengths = [5.0 * power, 2.0 * power].into_iter();
        let length = lengths.find(|&length| length <= most).unwrap_or(power);
        let part = |from: u32, to: u32| {
            let at = |part: u32, down: f64| {
                start + Point::new(length * f64::from(part) / f64::from(PARTS), down * letters)
            };
            Area { min: at(from, -0.2), max: at(to, 0.2) }.corners()
        };
        let dark_parts = (0..PARTS).step_by(2).map(|at| part(at, at + 1)).collect();
        self.lines("scale", dark_parts, Paint::Fill(INK));
        let outline = [part(0, PARTS), part(0, 1)[..1].into()].concat();
        self.lines("scale", vec![outline], Paint::Stroke(INK, 0.05 * letters));
        let text = format!("{} {}", rounded(length, 9), self.unit);
        let mut x =
            self.write(text, start + Point::new(length + 0.6 * letters, 0.0), right, 0.9, INK);
        for &(color, meaning) in key {
            let swatch =
                Area::centred(Point::new(x + 1.4 * letters, start.y), Point::new(letters, letters));
            self.lines("key", vec![swatch.corners()], Paint::Fill(color));
            x = self.write(meaning.into(), Point::new(x + 2.2 * letters, start.y), right, 0.8, INK);
        }
        let beneath = start + Point::new(0.0, 2.3 * letters);
        self.write(self.sheet.title.clone(), beneath, right, 1.1, INK);
    }
}
