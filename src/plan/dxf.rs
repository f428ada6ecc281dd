//! Writes a sheet as an AutoCAD 2007 DXF, in millimetres. That is the first version whose text is UTF-8.

use super::font::BASELINE;
use super::sheet::{Color, Label, Layer, Paint, Sheet};
use crate::base::diagnostic::printable;
use crate::base::figure::filled;
use crate::base::geometry::rounded;
use crate::base::plane::{Area, Point};
use std::collections::BTreeSet;
use std::fmt::{Display, Write};

const MILLIMETRES_A_METRE: f64 = 1000.0;
/// A DXF gives the height of a capital, which is this share of the lettering's size.
const CAPITAL: f64 = 0.7;
const TEXT_LAYER: &str = "TEXT";
/// These layers belong to the paper, and a DXF has none.
const LEFT_OUT: [&str; 4] = ["backing", "frame", "north", "scale"];
const SPACES: [&str; 2] = ["*Model_Space", "*Paper_Space"];

/// The name that a draughtsman would give a layer.
fn layer_name(layer: &Layer) -> String {
    match layer.name {
        "cut" => "WALL-FILL".into(),
        "cut-edges" | "cut-lines" => "WALLS".into(),
        name => name.to_uppercase(),
    }
}

/// Text from a file, with the codes that CAD programs obey made harmless.
fn literal(text: &str) -> String {
    let text = printable(text).replace('^', "^ ").replace("%%", "%%%%%%");
    ["U+", "M+"]
        .iter()
        .fold(text, |text, code| text.replace(&format!("\\{code}"), &format!("\\\u{200b}{code}")))
}

/// A DXF is a list of values, each after a code that says what it is.
#[derive(Default)]
struct Dxf {
    text: String,
    handles: u64,
}

impl Sheet {
    pub fn dxf(&self) -> String {
        let is_drawn = |layer: &&Layer| !layer.paths.is_empty() && !LEFT_OUT.contains(&layer.name);
        let layers = || self.layers.iter().filter(is_drawn);
        let names = layers().map(layer_name).chain(["0".into(), TEXT_LAYER.into()]).collect();
        let mut body = Dxf::default();
        let model = body.tables(&names, self.shown);
        body.put(0, "SECTION").put(2, "ENTITIES");
        layers().for_each(|layer| body.layer(layer, &model));
        for label in self.labels.iter().filter(|label| self.shown.holds(label.centre)) {
            body.label(label, &model);
        }
        body.put(0, "ENDSEC").put(0, "SECTION").put(2, "OBJECTS");
        let root = body.record("DICTIONARY", "0", "AcDbDictionary");
        let groups = format!("{:X}", body.handles + 1);
        body.put(3, "ACAD_GROUP").put(350, groups).record("DICTIONARY", &root, "AcDbDictionary");
        body.put(0, "ENDSEC").put(0, "EOF");

        let mut head = Dxf::default();
        head.put(0, "SECTION").put(2, "HEADER").put(9, "$ACADVER").put(1, "AC1021");
        // The code page is not used, but some readers fall back on an old one unless it is named.
        head.put(9, "$DWGCODEPAGE").put(3, "ANSI_1252");
        head.put(9, "$HANDSEED").put(5, format!("{:X}", body.handles + 1));
        // The units are millimetres, and so metric.
        head.put(9, "$INSUNITS").put(70, 4).put(9, "$MEASUREMENT").put(70, 1).put(0, "ENDSEC");
        head.text + &body.text
    }
}

impl Dxf {
    fn put(&mut self, code: u16, value: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{code:>3}\n{value}");
        self
    }

    fn length(&mut self, code: u16, metres: f64) -> &mut Self {
        self.put(code, rounded(metres * MILLIMETRES_A_METRE, 3))
    }

    /// A sheet's second coordinate runs down, and a DXF's runs up.
    fn point(&mut self, code: u16, at: Point) -> &mut Self {
        self.length(code, at.x).length(code + 10, -at.y)
    }

    /// Gives what has just been begun its handle, owner and class. Returns the handle.
    fn identify(&mut self, owner: &str, class: &str) -> String {
        self.handles += 1;
        let handle = format!("{:X}", self.handles);
        self.put(5, &handle).put(330, owner).put(100, class);
        handle
    }

    fn record(&mut self, kind: &str, owner: &str, class: &str) -> String {
        self.put(0, kind).identify(owner, class)
    }

    /// `rest` writes what follows the name of an entry. Returns the handles of the entries.
    fn table(
        &mut self,
        [kind, class]: [&str; 2],
        names: &[&str],
        rest: impl Fn(&mut Self) -> &mut Self,
    ) -> Vec<String> {
        let table = self.put(0, "TABLE").put(2, kind).identify("0", "AcDbSymbolTable");
        self.put(70, names.len());
        if kind == "DIMSTYLE" {
            self.put(100, "AcDbDimStyleTable");
        }
        let entry = |name| {
            let handle = self.record(kind, &table, "AcDbSymbolTableRecord");
            rest(self.put(100, format!("AcDb{class}TableRecord")).put(2, name).put(70, 0));
            handle
        };
        let handles = names.iter().map(entry).collect();
        self.put(0, "ENDTAB");
        handles
    }

    /// Writes the tables and blocks that every DXF must have. Returns the handle of the model space.
    fn tables(&mut self, layers: &BTreeSet<String>, view: Area) -> String {
        self.put(0, "SECTION").put(2, "CLASSES").put(0, "ENDSEC");
        self.put(0, "SECTION").put(2, "TABLES");
        self.table(["VPORT", "Viewport"], &["*Active"], |dxf| {
            dxf.put(10, 0).put(20, 0).put(11, 1).put(21, 1).point(12, view.centre());
            dxf.length(40, view.size().y).put(41, view.size().x / view.size().y)
        });
        self.table(["LTYPE", "Linetype"], &["ByBlock", "ByLayer", "Continuous"], |dxf| {
            dxf.put(3, "").put(72, 65).put(73, 0).put(40, 0)
        });
        let layers: Vec<&str> = layers.iter().map(String::as_str).collect();
        self.table(["LAYER", "Layer"], &layers, |dxf| {
            dxf.put(62, 7).put(6, "Continuous").put(390, 0)
        });
        self.table(["STYLE", "TextStyle"], &["Standard"], |dxf| {
            dxf.put(40, 0).put(41, 1).put(3, "arial.ttf")
        });
        for kind in ["VIEW", "UCS", "DIMSTYLE"] {
            self.table([kind, ""], &[], |dxf| dxf);
        }
        self.table(["APPID", "RegApp"], &["ACAD"], |dxf| dxf);
        let mut spaces = self.table(["BLOCK_RECORD", "Block"], &SPACES, |dxf| dxf);
        self.put(0, "ENDSEC").put(0, "SECTION").put(2, "BLOCKS");
        for (name, owner) in SPACES.iter().zip(&spaces) {
            self.entity("BLOCK", owner, "0").put(100, "AcDbBlockBegin").put(2, name).put(70, 0);
            self.put(10, 0).put(20, 0).put(30, 0).put(3, name).put(1, "");
            self.entity("ENDBLK", owner, "0").put(100, "AcDbBlockEnd");
        }
        self.put(0, "ENDSEC");
        spaces.swap_remove(0)
    }

    fn entity(&mut self, kind: &str, owner: &str, layer: &str) -> &mut Self {
        self.record(kind, owner, "AcDbEntity");
        self.put(8, layer)
    }

    /// A room is given by its outline, which a CAD program can measure. Any other fill is a hatch.
    fn layer(&mut self, layer: &Layer, model: &str) {
        let name = layer_name(layer);
        match layer.paint {
            Paint::Fill(color) if layer.name != "rooms" => {
                self.entity("HATCH", model, &name).hatch(&layer.paths, color)
            }
            paint => {
                for path in layer.paths.iter().filter(|path| path.len() > 1) {
                    let returns = path.first() == path.last();
                    let path = &path[usize::from(returns)..];
                    let is_closed = returns || matches!(paint, Paint::Fill(_));
                    self.entity("LWPOLYLINE", model, &name).put(100, "AcDbPolyline");
                    self.put(90, path.len()).put(70, u8::from(is_closed));
                    path.iter().for_each(|&at| _ = self.point(10, at));
                }
            }
        }
    }

    /// A hatch is filled by the even-odd rule, so rings that overlap are united first.
    fn hatch(&mut self, rings: &[Vec<Point>], [r, g, b]: Color) {
        self.put(420, u32::from_be_bytes([0, r, g, b])).put(100, "AcDbHatch");
        self.put(10, 0).put(20, 0).put(30, 0).put(210, 0).put(220, 0).put(230, 1);
        let rings = filled(rings, true).concat();
        self.put(2, "SOLID").put(70, 1).put(71, 0).put(91, rings.len());
        for ring in rings {
            self.put(92, 2).put(72, 0).put(73, 1).put(93, ring.len());
            ring.iter().for_each(|&at| _ = self.point(10, at));
            self.put(97, 0);
        }
        self.put(75, 0).put(76, 1).put(98, 0);
    }

    fn label(&mut self, label: &Label, model: &str) {
        let (down, degrees) =
            if label.is_turned { (Point::unit_x(), 90) } else { (Point::unit_y(), 0) };
        let foot = label.centre + down * BASELINE * label.size;
        self.entity("TEXT", model, TEXT_LAYER).put(100, "AcDbText").point(10, foot);
        self.length(40, CAPITAL * label.size).put(1, literal(&label.text)).put(50, degrees);
        self.put(72, 1).point(11, foot).put(100, "AcDbText");
    }
}
