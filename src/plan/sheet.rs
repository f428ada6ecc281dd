//! Holds a finished drawing as paths and labels, which each kind of file is made from.

use super::paper::Scale;
use crate::base::plane::{Area, Plane, Point};

pub type Color = [u8; 3];

pub const PAPER: Color = [255, 255, 253];
pub const INK: Color = [32, 35, 41];
pub const PENCIL: Color = [112, 117, 126];
pub const FAINT: Color = [208, 211, 216];
/// For a scan beneath its fitted walls: its floor, what is low, and what is cut.
pub const EVIDENCE: [Color; 3] = [[235, 234, 230], FAINT, [160, 165, 173]];
pub const ROOM: Color = [245, 242, 234];
pub const GLASS: Color = [58, 124, 178];
pub const ACCENT: Color = [214, 84, 28];
pub const REACHED: Color = [191, 229, 196];
pub const UNREACHED: Color = [222, 222, 226];
pub const TRAP: Color = [244, 154, 144];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    /// Fills by the non-zero winding rule.
    Fill(Color),
    /// Strokes with this width.
    Stroke(Color, f64),
}

pub struct Layer {
    /// What it shows, for whoever edits the SVG.
    pub name: &'static str,
    pub paths: Vec<Vec<Point>>,
    pub paint: Paint,
    /// Whether it stops at the edge of the part of the world that is shown.
    pub is_cropped: bool,
}

#[derive(Clone)]
pub struct Label {
    pub text: String,
    pub centre: Point,
    pub size: f64,
    pub color: Color,
    /// Whether it reads from the bottom up.
    pub is_turned: bool,
}

pub struct Sheet {
    pub plane: Plane,
    pub title: String,
    /// The part of the world that is shown, and the whole page around it.
    pub shown: Area,
    pub page: Area,
    /// The layers are painted in this order.
    pub layers: Vec<Layer>,
    pub labels: Vec<Label>,
    /// What an SVG takes from every point, since viewers work in f32.
    pub shift: Point,
    pub scale: Option<Scale>,
}

impl Sheet {
    /// Crops to this area and the walls and rooms within reach of it, with a little around them.
    pub fn cropped(mut self, wanted: Area, reach: f64) -> Self {
        const SURROUNDINGS: f64 = 0.07;
        let is_built = |layer: &&Layer| layer.name == "rooms" || layer.name.starts_with("cut");
        let built = self.layers.iter().filter(is_built).flat_map(|layer| layer.paths.concat());
        let wanted = Area::around(built).within(wanted.grown(reach)).union(wanted);
        let page = wanted.grown(SURROUNDINGS * wanted.longest()).within(self.shown);
        self.page = if page.is_empty() { self.shown } else { page };
        self.layers.retain(|layer| layer.is_cropped);
        self.labels.retain(|label| self.page.holds(label.centre));
        self
    }
}

/// Joins squares of one size into rows, so that there are fewer.
pub fn rows_of(mut cells: Vec<[i64; 2]>, corner: Point, side: f64) -> Vec<Vec<Point>> {
    cells.sort_unstable_by_key(|&[x, y]| [y, x]);
    cells.dedup();
    let at =
        |[x, y]: [i64; 2], more: f64| corner + Point::new(x as f64 + more, y as f64 + more) * side;
    let rows = cells.chunk_by(|a, b| a[1] == b[1] && a[0] + 1 == b[0]);
    rows.map(|row| Area { min: at(row[0], 0.0), max: at(row[row.len() - 1], 1.0) }.corners())
        .collect()
}

pub fn arrow(at: Point, way: Point, size: f64) -> Vec<Point> {
    let aside = Point::new(-way.y, way.x);
    [(0.9, 0.0), (-0.6, 0.6), (-0.25, 0.0), (-0.6, -0.6)]
        .map(|(ahead, across)| at + (way * ahead + aside * across) * size)
        .into()
}
