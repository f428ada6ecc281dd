//! Makes `worlds/scan.laz`: the flat as a scanner on a tripod would see it.

use cgmath::{InnerSpace, Vector3, vec3};
use std::collections::BTreeMap;
use std::path::Path;
use worldwalk::base::geometry::{area_normal, linear_to_srgb, spread_directions};
use worldwalk::light::Paint;
use worldwalk::scene::{Hit, Mask, Ray, Scene};

/// Where the tripod stands on the plan, and its height. All lengths are in metres.
const STATIONS: [[f64; 2]; 7] =
    [[3.4, 1.5], [1.6, 3.6], [6.2, 2.6], [6.0, 0.8], [2.2, -0.9], [6.6, -1.2], [4.4, -1.2]];
const TRIPOD: f64 = 1.5;
const BEAMS: usize = 700_000;
/// The sine of the steepest angle at which the scanner looks down.
const LOWEST_BEAM: f64 = -0.87;
const NOISE: f64 = 0.003;
/// One point is kept in each cube of this side.
const SPACING: f64 = 0.035;

/// The colour of a surface, in the light of a lamp over the scanner.
fn photograph(scene: &Scene, hit: &Hit, station: Vector3<f64>) -> las::Color {
    let [a, b, c] = scene.triangle(hit.instance, hit.triangle);
    let share = |part| (area_normal(part).magnitude() / area_normal([a, b, c]).magnitude()) as f32;
    let at = glam::Vec2::new(share([a, hit.point, c]), share([a, b, hit.point]));
    let way = station + vec3(0.0, 0.4, 0.0) - hit.point;
    let light =
        0.4 + 0.6 * hit.normal.dot(way.normalize()).max(0.0) / (1.0 + 0.04 * way.magnitude2());
    let color = Paint::of(scene, hit.instance, hit.triangle).own_color(at) * light as f32;
    let [r, g, b] = [color.x, color.y, color.z].map(|it| (linear_to_srgb(it) * 63.0) as u16 * 1040);
    las::Color::new(r, g, b)
}

pub fn make(root: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let flat = worldwalk::load::load(
        &[root.join("worlds/flat.txt")],
        &Default::default(),
        &mut Default::default(),
        &|_| {},
    );
    let scene = Scene::new(flat.world.ok_or("the flat does not open")?).with_doors_open(false);
    let (mut random, mut points) = (fastrand::Rng::with_seed(1), BTreeMap::new());
    for station in STATIONS.map(|[x, z]| vec3(x, TRIPOD, z)) {
        for way in spread_directions(BEAMS).filter(|way| way.y > LOWEST_BEAM) {
            let Some(hit) = scene.nearest(Ray::endless(station, way), Mask::Opaque) else {
                continue;
            };
            let at = hit.point + way * NOISE * (2.0 * random.f64() - 1.0);
            let cube = [hit.point.y, hit.point.x, hit.point.z]
                .map(|it| (it / SPACING + 0.37).floor() as i32);
            let nearest = points.entry(cube).or_insert((at, hit, station));
            if hit.distance < nearest.1.distance - 1.0 {
                *nearest = (at, hit, station);
            }
        }
    }
    let mut header = las::Builder::from((1, 2));
    (header.point_format, header.date) = (las::point::Format::new(2)?, None);
    let mut writer = las::Writer::from_path(root.join("worlds/scan.laz"), header.into_header()?)?;
    for (at, hit, station) in points.into_values() {
        let color = Some(photograph(&scene, &hit, station));
        writer.write_point(las::Point {
            x: at.x,
            y: -at.z,
            z: at.y,
            color,
            ..Default::default()
        })?;
    }
    Ok(writer.close()?)
}
