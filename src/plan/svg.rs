//! Writes a sheet as SVG, whose user units are the world's.

use super::font::BASELINE;
use super::sheet::{Color, PAPER, Paint, Sheet};
use crate::base::diagnostic::escaped;
use crate::base::geometry::rounded;
use crate::base::plane::{Area, Point};
use std::fmt::Write;

/// How large a browser shows it, in pixels along its longer side.
const SHOWN_SIZE: f64 = 1200.0;
/// Numbers have this many digits for the size of the page.
const DIGITS: i32 = 6;

fn hex([r, g, b]: Color) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

impl Sheet {
    pub fn svg(&self) -> String {
        let decimals = DIGITS - self.page.longest().log10().ceil() as i32;
        let short = |value: f64| rounded(value, decimals.max(0));
        let place = |point: Point| (point - self.shift).map(short);
        let sides = |area: Area| {
            [place(area.min).x, place(area.min).y, short(area.size().x), short(area.size().y)]
        };
        let rectangle = |area| {
            let [x, y, width, height] = sides(area);
            format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
        };
        let size = (self.page.size() * SHOWN_SIZE / self.page.longest()).map(f64::round);
        let [width, height] = [0, 1].map(|axis| match self.scale {
            Some(scale) => format!("{}mm", rounded(self.page.size()[axis] / scale.millimetre(), 3)),
            None => size[axis].to_string(),
        });
        let mut lines = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{}" width="{width}" height="{height}" stroke-linecap="round" stroke-linejoin="round">"#,
                sides(self.page).map(|side| side.to_string()).join(" "),
            ),
            format!("<title>{}</title>", escaped(&self.title)),
            format!(r#"<clipPath id="shown"><rect {}/></clipPath>"#, rectangle(self.shown)),
            format!(r#"<rect {} fill="{}"/>"#, rectangle(self.page), hex(PAPER)),
        ];
        for layer in self.layers.iter().filter(|layer| !layer.paths.is_empty()) {
            let (paint, ending) = match layer.paint {
                Paint::Fill(color) => (format!(r#"fill="{}""#, hex(color)), "Z"),
                Paint::Stroke(color, width) => {
                    let (color, width) = (hex(color), short(width));
                    (format!(r#"fill="none" stroke="{color}" stroke-width="{width}""#), "")
                }
            };
            let mut steps = String::new();
            for path in &layer.paths {
                for (index, at) in path.iter().copied().map(place).enumerate() {
                    // Writing to a string cannot fail.
                    let _ =
                        write!(steps, "{}{} {}", if index == 0 { 'M' } else { 'L' }, at.x, at.y);
                }
                steps += ending;
            }
            let crop = if layer.is_cropped { r#" clip-path="url(#shown)""# } else { "" };
            lines.push(format!(r#"<path class="{}" {paint}{crop} d="{steps}"/>"#, layer.name));
        }
        lines.push(r#"<g font-family="Ubuntu, Helvetica, Arial, sans-serif" text-anchor="middle" text-rendering="geometricPrecision">"#.into());
        for label in &self.labels {
            let (centre, at) =
                (place(label.centre), place(label.centre + Point::new(0.0, BASELINE * label.size)));
            let turn = if label.is_turned {
                format!(r#" transform="rotate(-90 {} {})""#, centre.x, centre.y)
            } else {
                String::new()
            };
            let (Point { x, y }, size) = (at, short(label.size));
            let (color, text) = (hex(label.color), escaped(&label.text));
            lines.push(format!(
                r#"<text x="{x}" y="{y}" font-size="{size}" fill="{color}"{turn}>{text}</text>"#
            ));
        }
        lines.join("\n") + "\n</g>\n</svg>\n"
    }
}
