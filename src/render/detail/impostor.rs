//! Impostors: far foliage is drawn as a card that shows a picture of it, taken from about where the eye is.
//!
//! The picture holds colours and normals, so the card is lit as it is drawn. All the copies of a mesh share their cards.

use super::surface::{Corner, Surface};
use crate::base::geometry::{
    Bounds, Mat3, UP, Vec3, area_normal, linear_to_srgb, narrow, unit, unit_or_zero, widen,
};
use crate::light::Paint;
use crate::render::batching::BatchKey;
use crate::render::variant::Attributes;
use crate::render::vertices::GpuVertex;
use crate::scene::{Branch, Kind, Scene};
use crate::world::{Alpha, Look, Texture};
use cgmath::{InnerSpace, Matrix};
use glam::{UVec2, Vec2, Vec3Swizzles};

/// Pictures are taken from the points of a grid on a cube, which has this many steps from the middle of a face to its
/// edge. The second is for a picture that is more than `SMALL` texels across.
const STEPS: [f64; 2] = [2.0, 4.0];
const SMALL: f64 = 64.0;
/// The grid is shifted by this many steps, so that no picture sees slats along the mesh's axes exactly edge on.
const SKEW: Vec3 = Vec3::new(0.23, 0.11, 0.17);

/// The way from a mesh to the eye, as a point of that grid.
pub type Facing = [i8; 3];

pub const ATTRIBUTES: Attributes =
    Attributes { uvs: [true, false], normals: false, colors: false, is_impostor: true };

pub struct Impostor {
    pub card: Surface,
    pub picture: Picture,
}

/// Its rows run from the bottom up, which is the other way from those of an image.
pub struct Picture {
    pub size: [u32; 2],
    /// The colours are sRGB, and have an alpha of 0 where there is nothing.
    pub colors: Vec<[u8; 4]>,
    /// The normals are in the mesh's space, with -1 to 1 as 0 to 255.
    pub normals: Vec<[u8; 4]>,
}

/// The look of a card, from that of the mesh's first triangle. Its texture only stands for the picture.
pub fn look(first: &Look) -> Look {
    Look {
        unlit: first.unlit,
        texture: Some(Texture::repeating(0)),
        alpha: Alpha::Cutout(0.5),
        ..Look::PLAIN
    }
}

/// `texels` is the size of the mesh. It is `None` for a copy that is squashed flat.
pub fn facing(scene: &Scene, instance: u32, eye: Vec3, texels: f64) -> Option<Facing> {
    let way = scene.placement(instance).inverse()?.point(eye)
        - scene.mesh(instance).extent.bounds().centre();
    let scale = STEPS[usize::from(texels > SMALL)] / way.x.abs().max(way.y.abs()).max(way.z.abs());
    scale.is_normal().then(|| (way * scale - SKEW).map(|at| at.round() as i8).into())
}

/// `texel` is in the mesh's units. It is `None` if any of the mesh glows, or only some of it takes light, which a card cannot show.
pub fn of(scene: &Scene, instance: u32, facing: Facing, texel: f64) -> Option<Impostor> {
    let (mesh, toward) = (scene.mesh(instance), unit(Vec3::from(facing.map(f64::from)) + SKEW)?);
    let right = unit(UP.cross(toward)).unwrap_or(Vec3::unit_x());
    let (axes, centre) =
        (Mat3::from_cols(right, toward.cross(right), toward), mesh.extent.bounds().centre());
    let in_texels = |vertex| axes.transpose() * (mesh.offset(vertex) - centre) / texel;
    let places = Vec::from_iter((0..mesh.positions.len() as u32).map(in_texels));
    let Bounds { min, max } = Bounds::around(places.iter().copied()).grown(1.0);
    // llvmpipe compiles a shader anew for a texture with a side that is a power of two.
    let size = [max.x - min.x, max.y - min.y].map(|side| side.ceil() as u32 | 1);
    let places = Vec::from_iter(places.into_iter().map(|place| narrow(place - min).into()));
    let picture = picture(scene, instance, &places, size.into(), toward)?;

    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[s, t]: [f32; 2]| {
        let [x, y] = [s * size[0] as f32, t * size[1] as f32].map(f64::from);
        let position = centre + axes * Vec3::new(min.x + x, min.y + y, 0.0) * texel;
        Corner {
            position,
            vertex: GpuVertex { uvs: [[s, 1.0 - t]; 2], ..GpuVertex::plain(position, toward) },
        }
    });
    let key = BatchKey::of(scene, scene.face(instance, Kind::Triangles, 0), false, ATTRIBUTES);
    let card = Surface { corners: corners.into(), groups: [(key, vec![0, 1, 2, 0, 2, 3])].into() };
    Some(Impostor { card, picture })
}

/// Rasterises a mesh with a depth buffer. `places` has each vertex in texels, with z toward the eye.
fn picture(
    scene: &Scene,
    instance: u32,
    places: &[glam::Vec3],
    size: UVec2,
    toward: Vec3,
) -> Option<Picture> {
    let (mesh, count) = (scene.mesh(instance), size.element_product() as usize);
    let (mut depths, mut shown) = (vec![f32::NEG_INFINITY; count], vec![None; count]);
    let is_unlit = Paint::of(scene, instance, 0).look.unlit;
    let whole = scene.branches(Kind::Triangles).contents(Branch::Mesh { instance, node: 0 });
    for &triangle in whole.flat_map(|(_, triangles)| triangles) {
        let paint = Paint::of(scene, instance, triangle);
        if paint.look.unlit != is_unlit || paint.look.glow != [0.0; 3] {
            return None;
        }
        let [a, b, c] = mesh.triangles.corners[triangle as usize].map(|at| places[at as usize]);
        let area = (b - a).xy().perp_dot((c - a).xy());
        if paint.look.alpha == Alpha::Blend || area < 0.0 && !paint.look.two_sided {
            continue;
        }
        let first = (a.min(b).min(c).xy() - 0.5).ceil().as_uvec2();
        let end = (a.max(b).max(c).xy() + 0.5).as_uvec2().min(size);
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let (at, index) =
                (UVec2::new(x, y).as_vec2() + 0.5 - a.xy(), (y * size.x + x) as usize);
            let weights = Vec2::new(at.perp_dot((c - a).xy()), (b - a).xy().perp_dot(at)) / area;
            let depth = a.z + (b.z - a.z) * weights.x + (c.z - a.z) * weights.y;
            let is_hole = || matches!(paint.look.alpha, Alpha::Cutout(cutoff) if paint.own_color(weights).w < cutoff);
            if weights.min_element() >= 0.0
                && weights.element_sum() <= 1.0
                && depth > depths[index]
                && !is_hole()
            {
                (depths[index], shown[index]) = (depth, Some((triangle, weights)));
            }
        }
    }
    let byte = |share: f32| (255.0 * share).round() as u8;
    let texel = |(triangle, weights)| {
        let color = Paint::of(scene, instance, triangle).own_color(weights).with_w(1.0);
        let normal = narrow(normal_at(scene, instance, triangle, weights, toward));
        let [x, y, z] = normal.map(|at| byte(0.5 + 0.5 * at));
        (color.to_array().map(linear_to_srgb).map(byte), [x, y, z, 0])
    };
    let (colors, normals) =
        shown.into_iter().map(|seen| seen.map(texel).unwrap_or_default()).unzip();
    Some(Picture { size: size.into(), colors, normals })
}

/// The normal of the side that faces the eye.
fn normal_at(scene: &Scene, instance: u32, triangle: u32, weights: Vec2, toward: Vec3) -> Vec3 {
    let mesh = scene.mesh(instance);
    let front = area_normal(mesh.triangle(triangle));
    let flat = unit_or_zero(front * front.dot(toward).signum());
    let [a, b, c] = mesh.triangles.corners[triangle as usize].map(|at| widen(mesh.normal(at)));
    let smooth = unit(a + (b - a) * f64::from(weights.x) + (c - a) * f64::from(weights.y));
    smooth.map_or(flat, |smooth| smooth * smooth.dot(flat).signum())
}
