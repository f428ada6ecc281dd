//! Samples a triangle's material for its albedo and its emission, at a point or on average.

use super::color::Rgb;
use super::space::spread_in_square;
use crate::base::geometry::srgb_to_linear;
use crate::scene::{Kind, Scene};
use crate::world::{Look, Mesh, Texture, World, Wrap};
use glam::{U8Vec4, UVec2, Vec2, Vec3, Vec4};
use std::borrow::Cow;
use std::sync::LazyLock;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0)));

pub struct Paint<'a> {
    world: &'a World,
    mesh: &'a Mesh,
    corners: [u32; 3],
    pub look: Cow<'a, Look>,
    /// Whether textures and vertex colours give only their alpha.
    is_white: bool,
    /// Whether textures are filtered bilinearly. Light needs only the nearest texel, which is quicker.
    is_filtered: bool,
}

/// The weights of a triangle's second and third corners, from a point in the unit square.
#[inline]
pub fn in_triangle([u, v]: [f32; 2]) -> Vec2 {
    if u + v > 1.0 { Vec2::new(1.0 - u, 1.0 - v) } else { Vec2::new(u, v) }
}

impl<'a> Paint<'a> {
    pub fn of(scene: &'a Scene, instance: u32, triangle: u32) -> Self {
        let (world, mesh) = (&*scene.world, scene.mesh(instance));
        let look = world.look(scene.face(instance, Kind::Triangles, triangle));
        Self {
            world,
            mesh,
            corners: mesh.triangles.corners[triangle as usize],
            look: Cow::Borrowed(look),
            is_white: false,
            is_filtered: false,
        }
    }

    pub fn whitened(self) -> Self {
        Self { look: Cow::Owned(self.look.whitened()), is_white: true, ..self }
    }

    pub fn filtered(self) -> Self {
        Self { is_filtered: true, ..self }
    }

    /// The linear colour and the alpha that real light draws at a point.
    pub fn color(&self, at: Vec2) -> Vec4 {
        Vec4::from(self.look.real_color()) * self.pattern(at)
    }

    /// The same as the file has them.
    pub fn own_color(&self, at: Vec2) -> Vec4 {
        Vec4::from(self.look.color) * self.pattern(at)
    }

    /// The colour that real light would draw if the texture were white.
    pub fn without_texture(&self, at: Vec2) -> Vec4 {
        Vec4::from(self.look.real_color()) * self.tinted(Vec4::ONE, at)
    }

    fn pattern(&self, at: Vec2) -> Vec4 {
        self.tinted(self.texel(self.look.texture, at), at)
    }

    fn tinted(&self, texel: Vec4, at: Vec2) -> Vec4 {
        let pattern = match self.mesh.colors.is_empty() {
            true => texel,
            false => texel * self.mix(at, |corner| Vec4::from(self.mesh.color(corner))),
        };
        if self.is_white { Vec3::ONE.extend(pattern.w) } else { pattern }
    }

    pub fn glow(&self, at: Vec2) -> Rgb {
        Rgb::from(self.look.glow) * Rgb::from_vec4(self.texel(self.look.glow_map, at))
    }

    /// The roughness and the metal at a point.
    pub fn finish(&self, at: Vec2) -> [f32; 2] {
        let [_, rough, metal, _] =
            self.bytes(self.look.finish_map, at).map(|it| f32::from(it) / 255.0);
        [self.look.roughness * rough, self.look.metal * metal]
    }

    /// The mean colour and glow, from this many samples if they are textured.
    pub fn mean(&self, samples: u32) -> (Rgb, Rgb) {
        let varies = self.look.texture.or(self.look.glow_map).is_some();
        let samples = if varies { samples } else { 1 };
        let points =
            (0..samples).map(|index| in_triangle(spread_in_square(index, 0x5555_5555_5555_5555)));
        let (color, glow) = points.fold((Vec4::ZERO, Rgb::ZERO), |(color, glow), at| {
            (color + self.color(at), glow + self.glow(at))
        });
        (Rgb::from_vec4(color) / samples as f32, glow / samples as f32)
    }

    fn mix(&self, at: Vec2, value: impl Fn(u32) -> Vec4) -> Vec4 {
        let [a, b, c] = self.corners.map(value);
        a + (b - a) * at.x + (c - a) * at.y
    }

    fn texel(&self, map: Option<Texture>, at: Vec2) -> Vec4 {
        let [r, g, b, alpha] = self.bytes(map, at);
        Vec3::from([r, g, b].map(|it| LINEAR[usize::from(it)])).extend(f32::from(alpha) / 255.0)
    }

    fn bytes(&self, map: Option<Texture>, at: Vec2) -> [u8; 4] {
        let Some(map) = map.filter(|map| !self.mesh.uvs[map.uv_set].is_empty()) else {
            return [u8::MAX; 4];
        };
        let place = self
            .mix(at, |corner| Vec2::from(self.mesh.uv(map.uv_set, corner)).extend(0.0).extend(0.0));
        let [s, t] = map.transform.apply([place.x, place.y]);
        let pixels = &self.world.images[map.image as usize].pixels;
        let texel = |place: Vec2| {
            let [x, y] = [(0, pixels.width()), (1, pixels.height())].map(|(axis, size)| {
                let within = match map.wrap[axis] {
                    Wrap::Repeat => place[axis].rem_euclid(1.0),
                    Wrap::Mirror => 1.0 - (place[axis].rem_euclid(2.0) - 1.0).abs(),
                    Wrap::Clamp => place[axis],
                };
                ((within * size as f32) as u32).min(size.saturating_sub(1))
            });
            pixels.get_pixel_checked(x, y).map_or([u8::MAX; 4], |pixel| pixel.0)
        };
        let (place, size) = (Vec2::new(s, 1.0 - t), UVec2::from(pixels.dimensions()).as_vec2());
        if !self.is_filtered || map.nearest {
            return texel(place);
        }
        let (first, share) = ((place * size - 0.5).floor(), (place * size - 0.5).fract_gl());
        let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(|step| U8Vec4::from(texel((first + step + 0.5) / size)).as_vec4());
        a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y).round().as_u8vec4().into()
    }
}
