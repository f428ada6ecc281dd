//! Tests two coplanar triangles for z-fighting: they flicker if they overlap, look different and can be seen.

use super::written::rounding;
use crate::base::geometry::{Vec3, area_normal, spread_directions, unit};
use crate::scene::{Kind, Mask, Ray, Scene};
use crate::world::{Alpha, Face, Look};
use cgmath::InnerSpace;

/// Triangles that enclose less than this many eye heights are a crate, not a room.
const LARGEST_POCKET: f64 = 2.0;
const POCKET_RAYS: usize = 64;
/// Differences in S T and in colour below these do not show.
const SAME_UV: f64 = 2e-3;
const SAME_COLOR: f64 = 4e-3;

/// A triangle in the world.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub instance: u32,
    pub index: u32,
    /// The corners are in the order of the mesh's vertices.
    pub corners: [Vec3; 3],
    /// The normal points out of the front.
    pub normal: Vec3,
}

impl Triangle {
    pub fn face(&self, scene: &Scene) -> Face {
        scene.face(self.instance, Kind::Triangles, self.index)
    }

    fn look<'a>(&self, scene: &'a Scene) -> &'a Look {
        scene.world.look(self.face(scene))
    }

    fn vertices(&self, scene: &Scene) -> [u32; 3] {
        scene.mesh(self.instance).triangles.corners[self.index as usize]
    }

    fn tolerance(&self, scene: &Scene) -> f64 {
        let own = rounding(scene.mesh(self.instance).triangle(self.index));
        2.0 * own * scene.instance(self.instance).at_rest.scale()
    }

    /// Whether this side of it is the inside of a shape that hides what it holds.
    fn is_inward(&self, side: Vec3, scene: &Scene) -> bool {
        self.normal.dot(side) < 0.0
            && self.look(scene).alpha == Alpha::Opaque
            && scene.has_inside(self.instance, self.index)
    }

    /// Interpolates S, T and the four colour channels by barycentric coordinates.
    fn attributes_at(&self, point: Vec3, scene: &Scene) -> [f64; 6] {
        let (mesh, corners, mut values) = (scene.mesh(self.instance), self.corners, [0.0; 6]);
        let whole = area_normal(corners);
        for (index, vertex) in self.vertices(scene).into_iter().enumerate() {
            let opposite = area_normal([point, corners[(index + 1) % 3], corners[(index + 2) % 3]]);
            let weight = opposite.dot(whole) / whole.magnitude2();
            let own = mesh.uv(0, vertex).into_iter().chain(mesh.color(vertex));
            for (value, own) in values.iter_mut().zip(own) {
                *value += weight * f64::from(own);
            }
        }
        values
    }
}

/// If the two overlap and differ, the points just off them from which that would show.
pub fn viewpoints(scene: &Scene, pair: [&Triangle; 2], eye_height: f64) -> Option<Vec<Vec3>> {
    let [one, other] = pair;
    let normal = unit(area_normal(one.corners))?;
    let inward = |edge: usize| {
        (one.corners[edge], normal.cross(one.corners[(edge + 1) % 3] - one.corners[edge]))
    };
    // Nearly all pairs are neighbours, which one edge separates.
    let separates = |(start, inward): (Vec3, Vec3)| {
        other.corners.iter().all(|&corner| inward.dot(corner - start) <= 0.0)
    };
    if (0..3).map(inward).any(separates) || is_copy(scene, pair) {
        return None;
    }
    let is_exposed = |side: &Vec3| !pair.iter().any(|triangle| triangle.is_inward(*side, scene));
    let mut sides = [normal, -normal].into_iter().filter(is_exposed).peekable();
    sides.peek()?;

    let shared = (0..3).map(inward).fold(other.corners.to_vec(), |outline, (start, inward)| {
        keep_inside(&outline, start, inward)
    });
    let edges = || shared.iter().zip(shared.iter().cycle().skip(1));
    let area: f64 =
        edges().map(|(from, to)| (from - shared[0]).cross(to - shared[0]).magnitude()).sum();
    let perimeter: f64 = edges().map(|(from, to)| (to - from).magnitude()).sum();
    let tolerance = one.tolerance(scene).max(other.tolerance(scene));
    if area <= 4.0 * tolerance * perimeter
        || shared.iter().any(|corner| normal.dot(corner - one.corners[0]).abs() > tolerance)
    {
        return None;
    }

    let centre = shared.iter().sum::<Vec3>() / shared.len() as f64;
    let samples = || {
        std::iter::once(centre).chain(shared.iter().map(|corner| centre + (corner - centre) * 0.8))
    };
    // Translucent surfaces are blended in a fixed order and write no depth.
    if pair.iter().all(|triangle| triangle.look(scene).alpha == Alpha::Blend)
        || samples().all(|point| look_alike(scene, pair, point))
    {
        return None;
    }
    let ray_offset = (50.0 * tolerance).max(1e-4 * eye_height);
    Some(sides.flat_map(|side| samples().map(move |point| point + side * ray_offset)).collect())
}

/// Whether an eye could be at this point.
pub fn is_open(scene: &Scene, point: Vec3, eye_height: f64) -> bool {
    let reach = LARGEST_POCKET * eye_height;
    let walled_in = |direction: Vec3| {
        point.y + direction.y * reach < scene.lowest()
            || scene.occluded(Ray::new(point, direction, reach), Mask::Opaque)
    };
    let hides = |face: Face| {
        scene.world.look(face).alpha == Alpha::Opaque && !scene.world.node(face.node).moves
    };
    point.y >= scene.lowest()
        && scene.shape_around(point, hides).is_none()
        && !spread_directions(POCKET_RAYS).all(walled_in)
}

fn is_copy(scene: &Scene, [one, other]: [&Triangle; 2]) -> bool {
    let vertices = |triangle: &Triangle| {
        triangle.vertices(scene).map(|vertex| scene.mesh(triangle.instance).vertex(vertex))
    };
    one.corners == other.corners
        && one.look(scene) == other.look(scene)
        && vertices(one) == vertices(other)
}

fn look_alike(scene: &Scene, pair: [&Triangle; 2], point: Vec3) -> bool {
    let [one, other] = pair.map(|triangle| triangle.look(scene));
    let [a, b] = pair.map(|triangle| triangle.attributes_at(point, scene));
    let whole_tiles_apart = |at: usize| (a[at] - b[at] - (a[at] - b[at]).round()).abs() < SAME_UV;
    one == other
        && (one.texture.is_none() || (0..2).all(whole_tiles_apart))
        && (2..6).all(|at| (a[at] - b[at]).abs() < SAME_COLOR)
}

/// Clips a polygon to a half-space (Sutherland and Hodgman, 1974).
fn keep_inside(outline: &[Vec3], start: Vec3, inward: Vec3) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (here, there) = (inward.dot(from - start), inward.dot(to - start));
        kept.extend((here >= 0.0).then_some(from));
        kept.extend((here * there < 0.0).then(|| from + (to - from) * (here / (here - there))));
    }
    kept
}
