//! Makes every image in `textures/`, the icon, `worlds/knot.json` and `worlds/scan.laz`:
//! `cargo run --example make-assets`.

mod scan;

use cgmath::{InnerSpace, Vector3, VectorSpace, vec3};
use image::{Rgb, RgbImage};
use std::f64::consts::TAU;
use std::path::Path;

type Color = Vector3<f64>;

fn hash(x: i64, y: i64, seed: u64) -> f64 {
    let mixed = (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ seed.wrapping_mul(0x1656_67b1_9e37_79f9);
    fastrand::Rng::with_seed(mixed).f64()
}

fn smooth(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// From -1 to 1. Its lattice wraps at the edges of the unit square, which makes the tiles seamless.
fn noise(u: f64, v: f64, [across, down]: [i64; 2], seed: u64) -> f64 {
    let (x, y) = (u * across as f64, v * down as f64);
    let corner = |dx: i64, dy: i64| {
        hash(
            (x.floor() as i64 + dx).rem_euclid(across),
            (y.floor() as i64 + dy).rem_euclid(down),
            seed,
        )
    };
    let (s, t) = (smooth(0.0, 1.0, x.rem_euclid(1.0)), smooth(0.0, 1.0, y.rem_euclid(1.0)));
    let row = |dy| corner(0, dy) * (1.0 - s) + corner(1, dy) * s;
    2.0 * (row(0) * (1.0 - t) + row(1) * t) - 1.0
}

fn clouds(u: f64, v: f64, cells: [i64; 2], octaves: u32, seed: u64) -> f64 {
    (0..octaves)
        .map(|octave| {
            noise(u, v, cells.map(|count| count << octave), seed + u64::from(octave))
                * 0.55f64.powi(octave as i32 + 1)
        })
        .sum()
}

/// A block of a wall laid in courses, each shifted from the last.
struct Block {
    /// Two random numbers that are the block's own.
    shade: f64,
    hue: f64,
    /// To the nearest joint.
    margin: f64,
    /// 0 at its top and 1 at its bottom.
    down: f64,
}

fn block(u: f64, v: f64, across: f64, courses: f64, shift: impl Fn(i64) -> f64) -> Block {
    let row = (v * courses).floor() as i64;
    let x = (u * across + shift(row)).rem_euclid(across);
    let (along, down) = (x.fract(), (v * courses).fract());
    let margin = (along.min(1.0 - along) / across).min(down.min(1.0 - down) / courses);
    Block { shade: hash(x as i64, row, 1), hue: hash(x as i64, row, 2), margin, down }
}

fn masonry(
    u: f64,
    v: f64,
    block: &Block,
    [first, second, mortar]: [Color; 3],
    joint: f64,
) -> Color {
    let margin = block.margin + 0.003 * clouds(u, v, [32, 32], 2, 5);
    let bevel = (1.0 - smooth(joint, joint + 0.012, margin)) * (0.35 - block.down) * 0.45;
    let face = first.lerp(second, block.hue)
        * (0.84 + 0.26 * block.shade + 0.16 * clouds(u, v, [12, 12], 5, 9) + bevel);
    (mortar * (1.0 + 0.12 * noise(u, v, [128, 128], 3)))
        .lerp(face, smooth(joint - 0.002, joint + 0.002, margin))
}

fn brick(u: f64, v: f64) -> Color {
    let colors = [vec3(0.62, 0.3, 0.21), vec3(0.71, 0.43, 0.3), vec3(0.7, 0.66, 0.59)];
    masonry(u, v, &block(u, v, 4.0, 12.0, |row| row as f64 / 2.0), colors, 0.006)
}

fn stone(u: f64, v: f64) -> Color {
    let colors = [vec3(0.76, 0.7, 0.6), vec3(0.7, 0.68, 0.63), vec3(0.42, 0.39, 0.35)];
    masonry(u, v, &block(u, v, 2.0, 4.0, |row| row as f64 / 2.0), colors, 0.004)
}

fn wood(u: f64, v: f64) -> Color {
    let plank = block(u, v, 1.0, 8.0, |row| hash(row, 0, 7));
    let grain = clouds(u + plank.hue, v + plank.shade, [3, 64], 3, 11)
        + 0.35 * (TAU * (v * 40.0 + 2.5 * noise(u + plank.shade, v, [3, 8], 4))).sin();
    vec3(0.56, 0.37, 0.22).lerp(vec3(0.68, 0.48, 0.29), plank.hue)
        * (0.88 + 0.16 * plank.shade + 0.11 * grain)
        * (0.5 + 0.5 * smooth(0.0, 0.004, plank.margin))
}

/// One pale board, for a colour to tint.
fn grain(u: f64, v: f64) -> Color {
    let rings = (TAU * (v * 22.0 + 1.6 * noise(u, v, [2, 5], 4))).sin();
    vec3(0.94, 0.92, 0.9) * (0.96 + 0.08 * clouds(u, v, [2, 48], 3, 11) + 0.025 * rings)
}

fn tile(u: f64, v: f64) -> Color {
    let tile = block(u, v, 4.0, 4.0, |_| 0.0);
    let glaze =
        vec3(0.95, 0.95, 0.94) * (0.975 + 0.035 * tile.shade + 0.015 * clouds(u, v, [8, 8], 2, 6));
    vec3(0.72, 0.71, 0.69).lerp(glaze, smooth(0.002, 0.006, tile.margin))
}

/// Pale cloth, for a colour to tint.
fn weave(u: f64, v: f64) -> Color {
    vec3(1.0, 1.0, 1.0) * (0.92 + 0.05 * noise(u, v, [64, 12], 2) + 0.05 * noise(u, v, [12, 64], 8))
}

fn marble(u: f64, v: f64) -> Color {
    let tile = block(u, v, 2.0, 2.0, |_| 0.0);
    let (x, y) = (u + tile.hue, v + tile.shade);
    let vein = (1.0 - (TAU * (x + y + 0.7 * clouds(x, y, [4, 4], 6, 21))).sin().abs()).powi(7);
    let (ground, streak) = match (u < 0.5) == (v < 0.5) {
        true => (vec3(0.9, 0.88, 0.83), vec3(0.66, 0.64, 0.62)),
        false => (vec3(0.3, 0.36, 0.38), vec3(0.52, 0.57, 0.57)),
    };
    let face = ground.lerp(streak, 0.7 * vein) * (1.0 + 0.05 * clouds(x, y, [6, 6], 3, 30));
    vec3(0.42, 0.41, 0.39).lerp(face, smooth(0.0005, 0.003, tile.margin))
}

fn roof(u: f64, v: f64) -> Color {
    let tile = block(u, v, 6.0, 6.0, |row| row as f64 / 2.0);
    let lap = 0.55 + 0.45 * smooth(0.0, 0.35, tile.down);
    vec3(0.3, 0.32, 0.37).lerp(vec3(0.38, 0.38, 0.4), tile.hue)
        * (0.9 + 0.22 * tile.shade + 0.1 * clouds(u, v, [12, 12], 4, 50))
        * lap
        * (0.65 + 0.35 * smooth(0.0, 0.006, tile.margin))
}

fn grass(u: f64, v: f64) -> Color {
    let dry = smooth(-0.5, 0.6, clouds(u, v, [5, 5], 4, 60));
    vec3(0.34, 0.48, 0.22).lerp(vec3(0.45, 0.54, 0.27), dry)
        * (1.0 + 0.17 * clouds(u, v, [64, 64], 3, 64))
}

/// A level summit in the middle, with lower hills around it.
fn hill(u: f64, v: f64) -> f64 {
    let out = 2.0 * (u - 0.5).hypot(v - 0.5);
    let summit = 1.0
        - smooth(
            0.12,
            0.52,
            out * (1.0 + smooth(0.13, 0.4, out) * 0.35 * clouds(u, v, [6, 6], 3, 70)),
        );
    let land = (0.35 + 0.7 * clouds(u, v, [5, 5], 4, 75)).max(0.0)
        * smooth(0.3, 0.7, out)
        * smooth(0.0, 0.12, u.min(v).min(1.0 - u.max(v)));
    summit.max(0.0) + (1.0 - summit) * land
}

fn plaster(u: f64, v: f64) -> Color {
    vec3(0.95, 0.94, 0.92) * (0.985 + 0.025 * clouds(u, v, [6, 6], 6, 40))
}

fn grid(u: f64, v: f64) -> Color {
    let line = |cells: f64, width: f64| {
        1.0 - smooth(width * 0.6, width * 1.4, block(u, v, cells, cells, |_| 0.0).margin)
    };
    let square =
        if (u < 0.5) == (v < 0.5) { vec3(0.74, 0.76, 0.79) } else { vec3(0.65, 0.68, 0.72) };
    square
        .lerp(vec3(0.55, 0.58, 0.63), line(4.0, 0.003))
        .lerp(vec3(0.3, 0.34, 0.42), line(1.0, 0.008))
}

/// A classic world has one texture, so this holds four materials, one above another.
fn bands(u: f64, v: f64) -> Color {
    let within = (v * 4.0).fract();
    match (v * 4.0) as u32 {
        0 => wood(u, within) * 0.6,
        1 => {
            brick(u, within)
                * (0.55 + 0.4 * smooth(0.0, 0.6, within) - 0.25 * smooth(0.85, 1.0, within))
        }
        2 => stone(u, within) * 1.15,
        _ => marble(u, within) * 0.72,
    }
}

/// Ridges, from the farthest and palest to the nearest, under a low sun.
fn landscape(u: f64, v: f64, [sky, haze, land]: [Color; 3], roughness: u32, seed: u64) -> Color {
    let sun = 1.0 - smooth(0.085, 0.09, (1.5 * (u - 0.3 - 0.4 * hash(0, 0, seed))).hypot(v - 0.3));
    let mut color = sky.lerp(haze, smooth(0.0, 0.55, v)).lerp(vec3(1.0, 0.96, 0.84), sun);
    for ridge in 0..5 {
        let near = f64::from(ridge) / 4.0;
        let crest = 0.44
            + 0.4 * near
            + 0.17 * clouds(u * 0.7 + near, 0.0, [4, 1], roughness, seed + 9 * ridge as u64);
        let face =
            haze.lerp(land, 0.25 + 0.75 * near).lerp(haze, 0.3 * smooth(0.0, 0.25, v - crest));
        color = color.lerp(face, smooth(-0.002, 0.002, v - crest));
    }
    color
}

fn rings(u: f64, v: f64) -> Color {
    let palette = [
        vec3(0.86, 0.3, 0.2),
        vec3(0.96, 0.74, 0.25),
        vec3(0.12, 0.3, 0.45),
        vec3(0.94, 0.9, 0.8),
        vec3(0.2, 0.55, 0.55),
        vec3(0.15, 0.14, 0.2),
    ];
    let (column, row) = ((u * 3.0) as i64, (v * 2.0) as i64);
    let radius = ((u * 3.0).fract() - 0.5).hypot((v * 2.0).fract() - 0.5) * 9.0;
    let band = |ring: f64| {
        palette[(ring.min(4.0) as usize * [1, 5][(column + row) as usize % 2]
            + (column * 2 + row * 3) as usize)
            % 6]
    };
    band(radius).lerp(band(radius + 1.0), smooth(0.92, 1.0, radius.fract()))
}

/// A tube along a trefoil, with smooth normals.
fn knot() -> serde_json::Value {
    const ALONG: u32 = 144;
    const AROUND: u32 = 16;
    let path = |t: f64| {
        vec3(
            t.sin() + 2.0 * (2.0 * t).sin(),
            t.cos() - 2.0 * (2.0 * t).cos(),
            -1.2 * (3.0 * t).sin(),
        ) / 3.0
    };
    let rounded = |vector: Vector3<f64>| {
        [vector.x, vector.y, vector.z].map(|value| (value * 1e3).round() / 1e3 + 0.0)
    };
    let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for (ring, side) in (0..ALONG).flat_map(|ring| (0..AROUND).map(move |side| (ring, side))) {
        let t = TAU * f64::from(ring) / f64::from(ALONG);
        let ahead = (path(t + 1e-4) - path(t - 1e-4)).normalize();
        let right = ahead.cross(Vector3::unit_z()).normalize();
        let (sin, cos) = (TAU * f64::from(side) / f64::from(AROUND)).sin_cos();
        let normal = right * cos + ahead.cross(right) * sin;
        positions.extend(rounded(path(t) + normal * 0.17));
        normals.extend(rounded(normal));
        let corner = |more_along: u32, more_around: u32| {
            (ring + more_along) % ALONG * AROUND + (side + more_around) % AROUND
        };
        indices.extend([
            corner(0, 0),
            corner(0, 1),
            corner(1, 1),
            corner(0, 0),
            corner(1, 1),
            corner(1, 0),
        ]);
    }
    serde_json::json!({"vertexPositions": positions, "vertexNormals": normals, "indices": indices})
}

/// An arch at night, with daylight falling through it. `None` outside its round corners.
fn icon(u: f64, v: f64) -> Option<Color> {
    const FLOOR: f64 = 0.66;
    let (x, past) = (u - 0.5, |off: f64| (off.abs() - 0.27).max(0.0));
    let color = match v - FLOOR {
        ..0.0 if x.hypot((0.36 - v).max(0.0)) < 0.17 => {
            vec3(0.55, 0.8, 0.98).lerp(vec3(1.0, 0.96, 0.84), smooth(0.2, FLOOR, v))
        }
        ..0.0 => vec3(0.12, 0.16, 0.25).lerp(vec3(0.2, 0.25, 0.36), v / FLOOR),
        near if (x + 0.35 * near).abs() < 0.17 + 0.45 * near => {
            vec3(1.0, 0.8, 0.33).lerp(vec3(0.9, 0.42, 0.14), near / 0.3)
        }
        _ => vec3(0.09, 0.11, 0.17),
    };
    (past(x).hypot(past(v - 0.5)) < 0.19).then_some(color)
}

fn icon_pixel(x: u32, y: u32) -> image::Rgba<u8> {
    let at = |pixel: u32, part: u32| (f64::from(4 * pixel + part) + 0.5) / 1024.0;
    let samples: Vec<Color> =
        (0..16).filter_map(|part| icon(at(x, part % 4), at(y, part / 4))).collect();
    let mean = samples.iter().sum::<Color>() / samples.len().max(1) as f64;
    image::Rgba(
        [mean.x, mean.y, mean.z, samples.len() as f64 / 16.0]
            .map(|share| (share * 255.0).round() as u8),
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    type Paint = fn(f64, f64) -> Color;
    let images: [(&str, [u32; 2], Paint); 15] = [
        ("textures/brick.png", [512, 512], brick),
        ("textures/stone.png", [512, 512], stone),
        ("worlds/classic.png", [256, 1024], bands),
        ("textures/wood.png", [512, 512], wood),
        ("textures/grain.png", [256, 256], grain),
        ("textures/tile.png", [256, 256], tile),
        ("textures/weave.png", [128, 128], weave),
        ("textures/marble.png", [512, 512], marble),
        ("textures/plaster.png", [256, 256], plaster),
        ("textures/roof.png", [384, 384], roof),
        ("textures/grass.png", [384, 384], grass),
        ("textures/grid.png", [256, 256], grid),
        ("textures/painting-hills.png", [600, 400], |u, v| {
            landscape(
                u,
                v,
                [vec3(0.4, 0.62, 0.75), vec3(0.93, 0.88, 0.72), vec3(0.06, 0.24, 0.27)],
                6,
                3,
            )
        }),
        ("textures/painting-dunes.png", [600, 400], |u, v| {
            landscape(
                u,
                v,
                [vec3(0.3, 0.22, 0.45), vec3(1.0, 0.66, 0.4), vec3(0.42, 0.13, 0.16)],
                1,
                8,
            )
        }),
        ("textures/painting-rings.png", [600, 400], rings),
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (name, [width, height], paint) in images {
        let pixel = |x: u32, y: u32| {
            let color = paint(
                (f64::from(x) + 0.5) / f64::from(width),
                (f64::from(y) + 0.5) / f64::from(height),
            );
            Rgb([color.x, color.y, color.z].map(|channel| (channel * 255.0).round() as u8))
        };
        let file = std::io::BufWriter::new(std::fs::File::create(root.join(name))?);
        let encoder = image::codecs::png::PngEncoder::new_with_quality(
            file,
            image::codecs::png::CompressionType::Best,
            Default::default(),
        );
        RgbImage::from_fn(width, height, pixel).write_with_encoder(encoder)?;
    }
    let height = |x: u32, y: u32| {
        image::Luma([(hill(f64::from(x) / 96.0, f64::from(y) / 96.0) * 65535.0) as u16])
    };
    image::ImageBuffer::from_fn(97, 97, height).save(root.join("textures/hill.png"))?;
    image::RgbaImage::from_fn(256, 256, icon_pixel).save(root.join("desktop/worldwalk.png"))?;
    scan::make(root)?;
    Ok(std::fs::write(root.join("worlds/knot.json"), knot().to_string() + "\n")?)
}
