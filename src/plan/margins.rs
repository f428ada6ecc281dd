//! Draws what stands around a plan: its dimensions, a scale bar, its title or title block, and a key.

use super::findings::Legend;
use super::openings::Side;
use super::paper::{Layout, TITLE_HEIGHT};
use super::sheet::{Color, INK, Label, Layer, PAPER, PENCIL, Paint, Sheet, arrow};
use crate::base::geometry::rounded;
use crate::base::plane::{Area, Point};

/// All lengths here are in the size of the usual lettering. These are the margins: left, top, right and bottom.
const MARGINS: [f64; 4] = [4.5, 4.5, 2.5, 6.5];
const DIMENSION_GAP: f64 = 1.6;
const LONGEST_BAR: f64 = 11.0;
/// The overall dimensions stand this much farther out when there are chains inside them.
const CHAIN_WIDTH: f64 = 1.9;
const TICK: f64 = 0.35;
/// The page is wide enough for its title, however narrow the drawing is.
const NARROWEST: f64 = 30.0;
/// It is this wide for a legend that has a title.
const LEGEND_WIDTH: f64 = 56.0;

pub struct Margins<'a> {
    pub sheet: &'a mut Sheet,
    /// The area that dimensions and levels stand around.
    pub around: Area,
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

    /// Draws a chain of dimensions along one side.
    fn chain(&mut self, Side { along, outward, stops }: &Side) {
        /// The sizes that a figure may have, and how far its middle is from the line.
        const SIZES: [f64; 2] = [0.7, 0.55];
        const OFF_THE_LINE: f64 = 0.65;
        let (letters, edge) =
            (self.letters, if *outward < 0.0 { self.around.min } else { self.around.max });
        let at = |position: f64, aside: f64| {
            let mut point = edge.map(|at| at + (outward * DIMENSION_GAP + aside) * letters);
            point[*along] = position;
            point
        };
        let tick = TICK * letters / 2.0;
        let mut paths = vec![stops.iter().map(|&stop| at(stop, 0.0)).collect()];
        for &stop in stops {
            paths.push(vec![at(stop, outward * TICK), at(stop, -outward * 2.0 * TICK)]);
            paths.push(vec![at(stop - tick, TICK / 2.0), at(stop + tick, -TICK / 2.0)]);
        }
        self.lines("dimensions", paths, Paint::Stroke(PENCIL, 0.05 * letters));
        // Wide gaps choose first. A figure that is wider than its gap goes beneath the line if it can.
        let (mut gaps, mut taken) = (Vec::from_iter(stops.array_windows()), Vec::<Area>::new());
        gaps.sort_by_key(|[from, to]| std::cmp::Reverse((to - from).to_bits()));
        for [from, to] in gaps {
            let label = |size, side: f64| {
                let centre = at((from + to) / 2.0, side * OFF_THE_LINE);
                Label {
                    is_turned: *along == 1,
                    ..self.label(format!("{:.2}", to - from), centre, size, INK)
                }
            };
            let inside =
                SIZES.map(|size| label(size, -1.0)).into_iter().filter(|it| it.width() < to - from);
            let mut places = inside.chain([1.0, -1.0].map(|side| label(SIZES[1], side)));
            if let Some(label) = places.find(|it| !taken.iter().any(|area| area.touches(it.area())))
            {
                taken.push(label.area());
                self.sheet.labels.push(label);
            }
        }
    }

    /// Draws the dimensions of this area, above the drawing and to its left, and a chain for each of these sides.
    pub fn dimensions(&mut self, area: Area, sides: &[Side]) {
        let (first_layer, first_label) = (self.sheet.layers.len(), self.sheet.labels.len());
        sides.iter().for_each(|side| self.chain(side));
        let gap = (DIMENSION_GAP + if sides.is_empty() { 0.0 } else { CHAIN_WIDTH }) * self.letters;
        let (tick, mut paths) = (TICK * self.letters, Vec::new());
        for along in (0..2).filter(|&along| area.size()[along] > 0.0) {
            let at = |position: f64, out: f64| {
                let mut point = self.around.min - Point::new(gap + out, gap + out);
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
        // Lines of the site must not run through the figures.
        let paths = self.sheet.labels[first_label..].iter().map(|it| it.area().corners()).collect();
        let backing =
            Layer { name: "backing", paths, paint: Paint::Fill(PAPER), is_cropped: false };
        self.sheet.layers.insert(first_layer, backing);
    }

    /// The heights of a section's storeys, down its right side.
    pub fn levels(&mut self, heights: &[f64]) {
        let (right, mut last) = (self.around.max.x, f64::NEG_INFINITY);
        self.sheet.page.max.x = self.sheet.page.max.x.max(right + 6.0 * self.letters);
        for &height in heights {
            let start = Point::new(right + 0.5 * self.letters, -height);
            if self.around.holds(Point::new(right, start.y)) && height - last > 1.5 * self.letters {
                let line = vec![start, start + Point::new(4.0 * self.letters, 0.0)];
                self.lines("levels", vec![line], Paint::Stroke(PENCIL, 0.05 * self.letters));
                let text = format!("{:+.2}", rounded(height, 2));
                let above = start - Point::new(0.0, 0.65 * self.letters);
                self.write(text, above, self.sheet.page.max.x, 0.9, INK);
                last = height;
            }
        }
    }

    /// Draws a scale bar of a round length, no longer than `most`. Returns where its words end.
    fn scale_bar(&mut self, start: Point, most: f64, right: f64) -> f64 {
        const PARTS: u32 = 5;
        let letters = self.letters;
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
        self.write(text, start + Point::new(length + 0.6 * letters, 0.0), right, 0.9, INK)
    }

    /// Draws the frame of a sheet, and along its foot the names, the scale and the north arrow.
    pub fn title_block(&mut self, layout: Layout, heading: String, yaw_of_north: f64) {
        /// The widths of the cells for the scale, its bar and the north arrow.
        const CELLS: [f64; 3] = [9.0, 18.0, 5.5];
        let (frame, top, letters) = (layout.frame(), layout.field().max.y, self.letters);
        let north =
            frame.max.x - if self.sheet.plane.is_level() { CELLS[2] * letters } else { 0.0 };
        let bar = north - CELLS[1] * letters;
        let scale = bar - CELLS[0] * letters;
        let height = TITLE_HEIGHT * layout.scale.millimetre();
        let at = |left: f64, down: f64| Point::new(left + letters, top + down * height);
        let mut rules = vec![
            [frame.corners(), vec![frame.min]].concat(),
            vec![Point::new(frame.min.x, top), Point::new(frame.max.x, top)],
        ];
        rules.extend([scale, north].map(|x| vec![Point::new(x, top), Point::new(x, frame.max.y)]));
        self.lines("frame", rules, Paint::Stroke(INK, 0.1 * letters));
        self.write(heading, at(frame.min.x, 0.35), scale, 1.8, INK);
        self.write(self.sheet.title.clone(), at(frame.min.x, 0.76), scale, 0.9, INK);
        self.write(layout.scale.to_string(), at(scale, 0.35), bar, 1.8, INK);
        if let Some(paper) = layout.paper {
            self.write(format!("on {}", paper.name), at(scale, 0.76), bar, 0.9, INK);
        }
        self.scale_bar(at(bar, 0.5), LONGEST_BAR * letters, north);
        if self.sheet.plane.is_level() {
            self.north_arrow(
                Point::new((north + frame.max.x) / 2.0, top + 0.66 * height),
                yaw_of_north,
            );
        }
    }

    fn north_arrow(&mut self, at: Point, yaw: f64) {
        let (sin, cos) = (yaw + self.sheet.plane.turn()).to_radians().sin_cos();
        self.lines(
            "north",
            vec![arrow(at, -Point::new(sin, cos), 1.6 * self.letters)],
            Paint::Fill(INK),
        );
        self.sheet.labels.push(self.label(
            "N".into(),
            at - Point::unit_y() * 2.35 * self.letters,
            1.1,
            INK,
        ));
    }

    /// Lists the rooms that have only a mark, beneath the building or beside it. The list shrinks to fit.
    pub fn room_key(&mut self, lines: Vec<String>, within: Area) {
        /// The size of its lettering, the spacing of its lines, and the gap that is left for dimensions.
        const SIZE: f64 = 0.7;
        const LEADING: f64 = 1.5;
        const CLEAR: f64 = 4.0;
        const SHRINKING: [f64; 4] = [1.0, 0.8, 0.65, 0.5];
        let (field, clear) = (within.grown(-self.letters), self.around.grown(CLEAR * self.letters));
        let free = [Point::new(field.min.x, clear.max.y), Point::new(clear.max.x, field.min.y)]
            .map(|min| Area { min, max: field.max });
        let width = |text: &String| self.label(text.clone(), field.min, SIZE, INK).area().size().x;
        let Some(widest) = lines.iter().map(width).reduce(f64::max) else { return };
        let cell = Point::new(widest + self.letters, LEADING * SIZE * self.letters);
        let ways = SHRINKING.into_iter().flat_map(|shrink| free.map(|area| (shrink, area)));
        let mut fitting = ways.filter_map(|(shrink, area)| {
            let [columns, rows] =
                [0, 1].map(|axis| (area.size()[axis] / cell[axis] / shrink) as usize);
            (columns.saturating_mul(rows) >= lines.len())
                .then(|| (shrink, area, lines.len().div_ceil(columns)))
        });
        let Some((shrink, area, rows)) = fitting.next() else { return };
        let at = |column: f64, row: f64| {
            Point::new(
                area.min.x + column * cell.x * shrink,
                area.max.y + (row - rows as f64) * cell.y * shrink,
            )
        };
        let whole =
            Area { min: at(0.0, 0.0), max: at(lines.len().div_ceil(rows) as f64, rows as f64) };
        self.lines("backing", vec![whole.corners()], Paint::Fill(PAPER));
        for (index, text) in lines.into_iter().enumerate() {
            let start = at((index / rows) as f64, (index % rows) as f64 + 0.5);
            self.write(text, start, field.max.x, SIZE * shrink, INK);
        }
    }

    /// Writes a legend's row of colours from its left end, and shrinks it if it would pass `right`.
    fn key(&mut self, legend: &Legend, start: Point, right: f64) {
        const SIZE: f64 = 0.8;
        let (letters, mut x) = (self.letters, start.x);
        let width = |text: &String| self.label(text.clone(), start, SIZE, INK).area().size().x;
        let entries = legend.key.iter().map(|(_, meaning)| 2.2 * letters + width(meaning));
        let share =
            ((right - x) / entries.chain(legend.title.iter().map(width)).sum::<f64>()).min(1.0);
        if let Some(title) = &legend.title {
            x = self.write(title.clone(), start, right, SIZE * share, INK);
        }
        for (color, meaning) in &legend.key {
            let (side, at) =
                (share * letters, |along: f64| Point::new(x + along * share * letters, start.y));
            self.lines(
                "key",
                vec![Area::centred(at(1.4), Point::new(side, side)).corners()],
                Paint::Fill(*color),
            );
            x = self.write(meaning.clone(), at(2.2), right, SIZE * share, INK);
        }
    }

    /// Writes a legend's small print, with its first line here. Returns how far down the last line is.
    fn notes(&mut self, legend: &Legend, start: Point, right: f64) -> f64 {
        const SIZE: f64 = 0.65;
        const LEADING: f64 = 0.95;
        let mut drop = 0.0;
        for (note, line) in legend.notes.iter().zip(0..) {
            drop = f64::from(line) * LEADING * self.letters;
            self.write(note.clone(), start + Point::new(0.0, drop), right, SIZE, INK);
        }
        drop
    }

    /// Writes a legend in the strip that a sheet to scale keeps for it.
    pub fn legend_on(&mut self, layout: Layout, legend: &Legend) {
        let (field, letters) = (layout.field(), self.letters);
        let strip = Area { min: Point::new(field.min.x, layout.above_legend().max.y), ..field };
        if strip.size().y > 0.0 {
            self.lines("backing", vec![strip.corners()], Paint::Fill(PAPER));
            let at = |down: f64| strip.min + Point::new(1.0, down) * letters;
            self.key(
                legend,
                at(if legend.notes.is_empty() { 5.6 } else { 1.0 }),
                field.max.x - letters,
            );
            self.notes(legend, at(2.4), field.max.x - letters);
        }
    }

    /// The scale bar and the key in one row beneath the drawing, and the title and any small print under them.
    pub fn foot(&mut self, legend: &Legend) {
        let (letters, page) = (self.letters, &mut self.sheet.page);
        let start = Point::new(self.sheet.shown.min.x, self.sheet.shown.max.y + 2.0 * letters);
        if legend.title.is_some() {
            page.max.x = page.max.x.max(start.x + LEGEND_WIDTH * letters);
        }
        let right = page.max.x - letters;
        if let Some(yaw) = legend.north {
            self.north_arrow(
                Point::new(right - 1.5 * letters, self.sheet.page.min.y + 3.6 * letters),
                yaw,
            );
        }
        let below = |down: f64| start + Point::new(0.0, down * letters);
        let x = self.scale_bar(start, LONGEST_BAR * letters, right);
        self.key(
            legend,
            Point::new(x + if legend.title.is_some() { letters } else { 0.0 }, start.y),
            right,
        );
        self.write(self.sheet.title.clone(), below(2.3), right, 1.1, INK);
        let drop = self.notes(legend, below(4.0), right);
        self.sheet.page.max.y += if legend.notes.is_empty() { 0.0 } else { drop + letters };
    }
}
