//! The benchmark's worlds. Each comes with a tour of poses.

use crate::support::Folder;
use serde_json::json;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, Write};

const DIVISIONS: usize = 12;
const TOUR_FRAMES: usize = 120;

/// A grid of vertices, each X Y Z S T, with this many on a side.
struct Sheet {
    side: usize,
    vertices: Vec<[f64; 5]>,
}

impl Sheet {
    fn new(cells: usize, mut vertex: impl FnMut(f64, f64) -> [f64; 5]) -> Self {
        let (side, part) = (cells + 1, |index: usize| index as f64 / cells as f64);
        Self {
            side,
            vertices: (0..side * side)
                .map(|index| vertex(part(index % side), part(index / side)))
                .collect(),
        }
    }

    fn corners(&self) -> impl Iterator<Item = usize> {
        let (side, cells) = (self.side, self.side - 1);
        (0..cells * cells).flat_map(move |cell| {
            [0, 1, side + 1, 0, side + 1, side]
                .map(|offset| cell / cells * side + cell % cells + offset)
        })
    }
}

pub struct Mesh {
    sheets: Vec<Sheet>,
    pub tour: String,
}

impl Mesh {
    /// Indoors. Every panel is finely divided and rough, as a scan is, so no one triangle hides much.
    pub fn maze(triangles: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let side = (triangles / (6 * DIVISIONS * DIVISIONS) as f64).sqrt().round().max(3.0) as i32;
        let (mut trail, mut visited, mut doors) =
            (vec![(0, 0)], HashSet::from([(0, 0)]), HashSet::new());
        while let Some(&(x, z)) = trail.last() {
            let inside = |cell: &(i32, i32)| {
                (0..side).contains(&cell.0)
                    && (0..side).contains(&cell.1)
                    && !visited.contains(cell)
            };
            match random.choice(
                [(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)]
                    .into_iter()
                    .filter(inside)
                    .collect::<Vec<_>>(),
            ) {
                Some(next) => {
                    doors.insert((x + next.0, z + next.1));
                    visited.insert(next);
                    trail.push(next);
                }
                None => _ = trail.pop(),
            }
        }

        let mut sheets = Vec::new();
        for (x, z) in (0..=side).flat_map(|x| (0..=side).map(move |z| (x, z))) {
            let (floored, west, north) = (
                x < side && z < side,
                z < side && !doors.contains(&(2 * x - 1, 2 * z)),
                x < side && !doors.contains(&(2 * x, 2 * z - 1)),
            );
            for (_, [along, up], y) in [
                (floored, [0, 2], 0.0),
                (floored, [2, 0], 1.0),
                (west, [2, 1], 0.0),
                (north, [0, 1], 0.0),
            ]
            .into_iter()
            .filter(|panel| panel.0)
            {
                sheets.push(Sheet::new(DIVISIONS, |s, t| {
                    let mut vertex = [f64::from(x) - 0.5, y, f64::from(z) - 0.5, s, t];
                    vertex[along] += s;
                    vertex[up] += t;
                    vertex[3 - along - up] += if s * t * (1.0 - s) * (1.0 - t) > 0.0 {
                        0.008 * (random.f64() - 0.5)
                    } else {
                        0.0
                    };
                    vertex
                }));
            }
        }
        // Half a turn in each of twelve cells around the middle.
        let pose = |frame: usize| {
            let cell = |offset: usize| (side / 2 + offset as i32 - 1).min(side - 1);
            format!(
                "pose {} 0.4 {} {} {}\n",
                cell(frame / 10 % 4),
                cell(frame / 40),
                frame * 18,
                8.0 * (frame as f64 / 7.0).sin()
            )
        };
        Self { sheets, tour: (0..TOUR_FRAMES).map(pose).collect() }
    }

    /// Outdoors, where little is hidden.
    pub fn terrain(triangles: f64) -> Self {
        let height = |x: f64, z: f64| {
            (0..6)
                .map(f64::from)
                .map(|wave| {
                    (2f64.powf(wave) / 10.0 * (x * (2.0 * wave).cos() + z * (2.0 * wave).sin())
                        + wave)
                        .sin()
                        / 2f64.powf(wave)
                })
                .sum::<f64>()
        };
        let sheet = Sheet::new((triangles / 2.0).sqrt() as usize, |s, t| {
            [
                80.0 * s - 40.0,
                height(80.0 * s - 40.0, 80.0 * t - 40.0),
                80.0 * t - 40.0,
                40.0 * s,
                40.0 * t,
            ]
        });
        let pose = |frame: usize| {
            format!(
                "pose {0} {1} 0 {2} -10\n",
                frame as f64 / 10.0,
                height(frame as f64 / 10.0, 0.0) + 3.0,
                frame * 6
            )
        };
        Self { sheets: vec![sheet], tour: (0..TOUR_FRAMES).map(pose).collect() }
    }

    /// `statement` gives the text that goes before each sheet.
    pub fn write_text(&self, folder: &Folder, name: &str, statement: impl Fn(usize) -> String) {
        let mut out = BufWriter::new(File::create(folder.path(name)).unwrap());
        for (index, sheet) in self.sheets.iter().enumerate() {
            let lines: Vec<_> = sheet
                .vertices
                .iter()
                .map(|[x, y, z, s, t]| format!("{x:.4} {y:.4} {z:.4} {s:.4} {t:.4}\n"))
                .collect();
            out.write_all(statement(index).as_bytes()).unwrap();
            sheet.corners().for_each(|corner| out.write_all(lines[corner].as_bytes()).unwrap());
        }
    }

    /// Its vertices, as a coloured cloud.
    pub fn write_points(&self, folder: &Folder, name: &str) {
        let mut out = BufWriter::new(File::create(folder.path(name)).unwrap());
        let vertices = || self.sheets.iter().flat_map(|sheet| &sheet.vertices);
        writeln!(out, "ply\nformat binary_little_endian 1.0").unwrap();
        writeln!(out, "element vertex {}", vertices().count()).unwrap();
        for (kind, names) in [("float", ["x", "y", "z"]), ("uchar", ["red", "green", "blue"])] {
            names.iter().for_each(|name| writeln!(out, "property {kind} {name}").unwrap());
        }
        writeln!(out, "end_header").unwrap();
        for &[x, y, z, s, t] in vertices() {
            out.write_all([x, y, z].map(|at| (at as f32).to_le_bytes()).as_flattened()).unwrap();
            out.write_all(&[s, t, y].map(|share| (90.0 + 120.0 * share) as u8)).unwrap();
        }
    }

    pub fn write_obj(&self, folder: &Folder, name: &str) {
        let mut out = BufWriter::new(
            File::create(folder.write("mud.mtl", "newmtl mud\nmap_Kd mud.png").path(name)).unwrap(),
        );
        writeln!(out, "mtllib mud.mtl\nusemtl mud").unwrap();
        let mut first = 1;
        for sheet in &self.sheets {
            sheet.vertices.iter().for_each(|[x, y, z, s, t]| {
                writeln!(out, "v {x:.4} {y:.4} {z:.4}\nvt {s:.4} {t:.4}").unwrap()
            });
            for [a, b, c] in
                sheet.corners().map(|corner| first + corner).collect::<Vec<_>>().as_chunks().0
            {
                writeln!(out, "f {a}/{a} {b}/{b} {c}/{c}").unwrap();
            }
            first += sheet.vertices.len();
        }
    }
}

/// Trees of 6,000 triangles, of which most are loose leaves, 5 m apart.
pub fn forest(trees: u32) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let half = 2.5 * f64::from(trees).sqrt();
    let mut text = String::from(
        "EYE 1.6\nOBJECT tree\nCOLOR .4 .3 .2\nCYLINDER -.15 0 -.15 .15 3 .15\nCOLOR .2 .5 .15\n",
    );
    let mut within = |half: f64| half * (2.0 * random.f64() - 1.0);
    let in_crown = |at: &[f64; 3]| at.iter().map(|at| at * at).sum::<f64>() < 1.8 * 1.8;
    let crown = std::iter::repeat_with(|| [(); 3].map(|()| within(1.8))).filter(in_crown);
    for leaf in crown.take(5800).collect::<Vec<_>>() {
        for _ in 0..3 {
            let [x, y, z] = leaf.map(|at| at + within(0.12));
            text += &format!("{x:.3} {:.3} {z:.3} 0 0\n", y + 4.0);
        }
    }
    text += &format!("END\nCOLOR .4 .45 .3\nBOX -{half} -1 -{half} {half} 0 {half}\n");
    for _ in 0..trees {
        let [x, z, turn] = [half, half, 180.0].map(&mut within);
        text += &format!("PLACE tree AT {x:.2} 0 {z:.2} TURN {turn:.0}\n");
    }
    text
}

pub fn write_texture(folder: &Folder, name: &str, tint: u8) {
    let mut random = fastrand::Rng::with_seed(tint.into());
    let texel = |x: u32, y: u32| {
        if x.is_multiple_of(64) || y.is_multiple_of(32) {
            [200; 3]
        } else {
            [140 + random.u8(..30), 70, tint]
        }
        .into()
    };
    image::RgbImage::from_fn(256, 256, texel).save(folder.path(name)).unwrap();
}

/// 10,000 posts, as placed copies of one object and as the same boxes written out.
pub fn posts() -> [String; 2] {
    let spots =
        || (0..10_000).map(|index| (f64::from(index % 100) - 49.5, f64::from(index / 100) - 49.5));
    let placed: String = spots().map(|(x, z)| format!("PLACE post AT {x} 0 {z}\n")).collect();
    let written: String =
        spots().map(|(x, z)| format!("BOX {x} 0 {z} {} 0.25 {}\n", x + 0.25, z + 0.25)).collect();
    [format!("OBJECT post\nBOX 0 0 0 0.25 0.25 0.25\nEND\n{placed}"), written]
}

/// Worlds in which nearly everything touches everything, each with `count` parts.
pub fn heaps(count: usize) -> [(&'static str, String); 3] {
    let mut random = fastrand::Rng::with_seed(2);
    let mut within =
        |low: f64, high: f64| (100.0 * (low + (high - low) * random.f64())).round() / 100.0;
    let side = 3.0 * (count as f64).sqrt();
    let mut town = format!("EYE 1.6\nBOX -20 -1 -20 {0} 0 {0}\n", side + 40.0);
    let mut pile = String::from("COLOR 1 1 1\nBOX -9 -9 -9 9 9 9\n");
    for _ in 0..count {
        let (x, z, shade) = (within(0.0, side), within(0.0, side), within(0.0, 1.0));
        let [right, top, front] = [x + within(8.0, 30.0), within(3.0, 40.0), z + within(8.0, 30.0)];
        town += &format!("COLOR {shade} .5 .5\nBOX {x} 0 {z} {right} {top} {front}\n");
        let [a, b, c, d, e, f] = [(); 6].map(|()| within(0.5, 1.0));
        pile += &format!("COLOR {shade} .5 .5\nBOX -{a} -{b} -{c} {d} {e} {f}\n");
    }
    let planks: String = (0..8 * count)
        .map(|plank| {
            format!("BOX {} 0 0 {} 0.02 {}\n", plank as f64 / 8.0, (plank + 1) as f64 / 8.0, count)
        })
        .collect();
    [
        ("overlapping buildings", town),
        ("boxes around one point", pile),
        ("eights of planks at 45°", format!("OBJECT floor\n{planks}END\nPLACE floor TURN 45")),
    ]
}

/// Writes a glTF whose primitives each take one triangle from all over one list of vertices.
pub fn write_shared_vertices(folder: &Folder, primitives: u32) {
    let vertices = 3 * primitives;
    let positions = (0..3 * vertices).flat_map(|at| ((at * 7 % 101) as f32).to_le_bytes());
    let indices = (0..vertices).flat_map(|at| (at / 3 + at % 3 * primitives).to_le_bytes());
    folder.write("shared.bin", positions.chain(indices).collect::<Vec<_>>());
    let first = json!({"bufferView": 0, "componentType": 5126, "count": vertices, "type": "VEC3"});
    let accessors = (0..primitives).map(|at| {
        json!({"bufferView": 0, "byteOffset": 12 * (vertices + at), "componentType": 5125, "count": 3, "type": "SCALAR"})
    });
    let list: Vec<_> =
        (1..=primitives).map(|at| json!({"attributes": {"POSITION": 0}, "indices": at})).collect();
    let root = json!({
        "asset": {"version": "2.0"}, "buffers": [{"uri": "shared.bin"}], "nodes": [{"mesh": 0}],
        "bufferViews": [{"byteLength": 16 * vertices}], "meshes": [{"primitives": list}],
        "accessors": std::iter::once(first).chain(accessors).collect::<Vec<_>>(),
    });
    folder.write("shared.gltf", root.to_string());
}

/// A square of placed copies of one shape, in a few kilobytes.
pub fn grid(shape: &str, side: u32) -> String {
    let row = |what: &str, [x, z]: [u32; 2]| -> String {
        (0..side).map(|at| format!("PLACE {what} AT {} 0 {}\n", at * x, at * z)).collect()
    };
    format!("OBJECT a\n{shape}\nEND\nOBJECT row\n{}END\n{}", row("a", [2, 0]), row("row", [0, 2]))
}
