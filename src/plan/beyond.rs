//! Finds the edges that can be seen beyond the cut, by hidden-line removal with a depth buffer.
//!
//! Surfaces are rasterised into the depth buffer. An edge of a triangle is then drawn wherever the
//! surface breaks across it. That needs no knowledge of neighbours, so it suits any heap of triangles.

use super::slice::is_light;
use crate::base::geometry::{Vec3, area_normal, array, unit, unit_or_zero};
use crate::base::plane::{Area, Plane, Point};
use crate::scene::Scene;
use crate::world::Alpha;
use cgmath::InnerSpace;
use rustc_hash::{FxHashMap, FxHashSet};

const PIXELS: f64 = 1800.0;
/// The depth buffer is made smaller if painting it would fill more pixels than this.
const MOST_FILLED: f64 = 3e8;
/// A step in depth of less than this many eye heights is no edge.
const STEP: f64 = 0.012;
/// The cosine of the least fold that is an edge.
const FOLD: f64 = 0.85;
/// The cosine of the greatest fold within one flat face.
const FLAT: f64 = 0.9999;
/// In pixels. Ends of edges that are this near are the same.
const WELD: f64 = 0.01;
/// At most this many triangles at one edge are compared.
const MOST_FACES: usize = 8;
/// Depths are compared `ASIDE` pixels to each side of an edge. A piece under `SHORTEST` pixels is dropped.
const ASIDE: f64 = 1.0;
const SHORTEST: usize = 3;

#[derive(Clone, Copy)]
struct Pixel {
    depth: f32,
    /// The change in depth for each pixel across and down.
    slope: [f32; 2],
    material: u32,
}

impl Pixel {
    const EMPTY: Self = Self { depth: f32::INFINITY, slope: [0.0; 2], material: u32::MAX };

    fn normal(&self) -> Vec3 {
        Vec3::new(self.slope[0].into(), self.slope[1].into(), 1.0).normalize()
    }
}

/// All lengths in the depth buffer are in pixels, depths included.
struct DepthBuffer {
    width: usize,
    pixels: Vec<Pixel>,
    step: f64,
}

pub fn edges(scene: &Scene, plane: Plane, area: Area, h: f64) -> Vec<[Point; 2]> {
    let region = plane
        .region(area, [0.0, scene.bounds.farthest_from(plane.world(area.centre().extend(0.0)))]);
    let each = |pixel: f64, visit: &mut dyn FnMut([Vec3; 3], u32)| {
        scene.for_triangles(&region, |instance, face, corners| {
            let is_slab = || {
                scene.moves(instance)
                    && scene.instance(instance).bounds(&scene.world).max.y < plane.value
            };
            if !is_light(scene, instance, face)
                || plane.is_level() && is_slab()
                || !plane.is_level() && scene.world.look(face).alpha != Alpha::Blend
            {
                let seen = corners.map(|at| (plane.view(at) - area.min.extend(0.0)) / pixel);
                visit(seen, scene.world.material_of(face));
            }
        })
    };
    let (finest, mut filled) = (area.longest() / PIXELS, 0.0);
    each(finest, &mut |corners, _| {
        filled += (area_normal(corners).z.abs() / 2.0).min(PIXELS * PIXELS)
            + Area::around(corners.map(Vec3::truncate)).longest().min(PIXELS)
    });
    let pixel = finest * (filled / MOST_FILLED).sqrt().max(1.0);
    let [width, height] =
        [area.size().x, area.size().y].map(|side| (side / pixel).ceil().max(1.0) as usize);
    let mut depths =
        DepthBuffer { width, pixels: vec![Pixel::EMPTY; width * height], step: STEP * h / pixel };
    each(pixel, &mut |corners, material| depths.paint(corners, material));

    let (mut traced, mut numbers) = (Vec::<Traced>::new(), FxHashMap::default());
    each(pixel, &mut |[a, b, c], material| {
        for [from, to, third] in [[a, b, c], [b, c, a], [c, a, b]] {
            let edge = if array(from) < array(to) { [from, to] } else { [to, from] };
            let mut stretches = Vec::new();
            depths.trace(edge, |ends| stretches.push(ends));
            if !stretches.is_empty() {
                let key = edge.map(|end| array(end).map(|at| (at / WELD).round() as i64));
                let number = *numbers.entry(key).or_insert_with(|| {
                    traced.push(Traced { stretches, faces: Vec::new() });
                    traced.len() - 1
                });
                traced[number].add(unit_or_zero(area_normal([edge[0], edge[1], third])), material);
            }
        }
    });
    let mut seen = FxHashSet::default();
    let is_new = |ends: &[Point; 2]| {
        let mut key = ends.map(|end| [end.x, end.y].map(|at| (2.0 * at).round() as i64));
        key.sort_unstable();
        key[0] != key[1] && seen.insert(key)
    };
    let real = traced.into_iter().filter(|it| !it.faces.is_empty()).flat_map(|it| it.stretches);
    real.filter(is_new).map(|ends| ends.map(|end| area.min + end * pixel)).collect()
}

/// An edge along which the surface seems to break. The diagonal of a flat face may, where it nears a real edge.
struct Traced {
    stretches: Vec<[Point; 2]>,
    /// The normal and material of each triangle at the edge that no other carries on from.
    faces: Vec<(Vec3, u32)>,
}

impl Traced {
    /// Triangles on the two sides of an edge in one plane are given opposite normals, and cancel out.
    fn add(&mut self, normal: Vec3, material: u32) {
        let carries_on = |face: &(Vec3, u32)| face.1 == material && face.0.dot(normal) < -FLAT;
        match self.faces.iter().take(MOST_FACES).position(carries_on) {
            Some(other) => _ = self.faces.swap_remove(other),
            None => self.faces.push((normal, material)),
        }
    }
}

impl DepthBuffer {
    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    fn paint(&mut self, corners: [Vec3; 3], material: u32) {
        let Some(normal) = unit(area_normal(corners)).filter(|normal| normal.z.abs() > 1e-3) else {
            return;
        };
        let (slope, bounds) =
            (-normal.truncate() / normal.z, Area::around(corners.map(Vec3::truncate)));
        let centres = |low: f64, high: f64, count: usize| {
            (low - 0.5).ceil().max(0.0) as usize
                ..((high + 0.5).floor().max(0.0) as usize).min(count)
        };
        for row in centres(bounds.min.y, bounds.max.y, self.height()) {
            let (y, mut span) = (row as f64 + 0.5, [f64::INFINITY, f64::NEG_INFINITY]);
            for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|edge| edge.map(|at| corners[at])) {
                if from.y.min(to.y) <= y && y <= from.y.max(to.y) && from.y != to.y {
                    let x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
                    span = [span[0].min(x - 1e-6), span[1].max(x + 1e-6)];
                }
            }
            for column in centres(span[0], span[1], self.width) {
                let offset = Point::new(column as f64 + 0.5, y) - corners[0].truncate();
                let depth = (corners[0].z + slope.dot(offset)) as f32;
                let pixel = &mut self.pixels[row * self.width + column];
                // Of two in one plane, the first stays, so that they make no speckles.
                if 0.0 <= depth && depth < pixel.depth - 0.01 * self.step as f32 {
                    *pixel = Pixel { depth, slope: [slope.x as f32, slope.y as f32], material };
                }
            }
        }
    }

    /// The pixel beside a point, and the depth that its surface would have at that point.
    fn beside(&self, point: Point, aside: Point) -> Option<(&Pixel, f64)> {
        let at = (point + aside).map(f64::floor);
        let is_inside =
            (0.0..self.width as f64).contains(&at.x) && (0.0..self.height() as f64).contains(&at.y);
        let pixel = is_inside.then(|| &self.pixels[at.y as usize * self.width + at.x as usize])?;
        let offset = point - at - Point::new(0.5, 0.5);
        Some((pixel, f64::from(pixel.depth) + offset.dot(pixel.slope.map(f64::from).into())))
    }

    fn breaks_at(&self, point: Vec3, aside: Point) -> bool {
        let sides = [aside, -aside].map(|aside| self.beside(point.truncate(), aside));
        let [Some((one, near)), Some((other, far))] = sides else { return false };
        let slack = self.step.max(0.3) / 2.0;
        let is_on_surface = (near - point.z).abs() < slack || (far - point.z).abs() < slack;
        // A rail may be thinner than a pixel, and a fence may have no thickness at all.
        let stands_proud = near.min(far) > point.z + 4.0 * self.step.max(1.0);
        let differs = || {
            (near - far).abs() > self.step.max(0.3)
                || one.material != other.material
                || one.normal().dot(other.normal()) < FOLD
        };
        point.z >= 0.0 && (stands_proud || is_on_surface && differs())
    }

    /// Shows `draw` the stretches of an edge that are to be drawn.
    fn trace(&self, [from, to]: [Vec3; 2], mut draw: impl FnMut([Point; 2])) {
        let (way, size) = ((to - from).truncate(), [self.width as f64, self.height() as f64]);
        let (mut enter, mut leave) = (0.0f64, 1.0f64);
        for axis in 0..2 {
            let [a, b] = [0.0, size[axis]].map(|side| (side - from[axis]) / way[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        let length = way.magnitude() * (leave - enter);
        if length.is_nan() || length <= 1e-3 {
            return;
        }
        let (aside, count, mut start) =
            (Point::new(way.y, -way.x).normalize() * ASIDE, length.ceil() as usize, None);
        let at =
            |sample: f64| from + (to - from) * (enter + (leave - enter) * sample / count as f64);
        for sample in 0..=count {
            if sample < count && self.breaks_at(at(sample as f64 + 0.5), aside) {
                start.get_or_insert(sample);
            } else if let Some(first) =
                start.take().filter(|&first| sample - first >= SHORTEST.min(count))
            {
                draw([first, sample].map(|end| at(end as f64).truncate()));
            }
        }
    }
}
