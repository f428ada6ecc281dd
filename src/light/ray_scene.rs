//! The scene as the BVH's primitives: triangles with their albedo and transmission near a focus, and whole
//! branches of the scene's own trees for the rest.

use super::color::{Rgb, luminance};
use super::ground::{self, GROUND, GROUND_ALBEDO, GROUND_COLOR};
use super::paint::Paint;
use super::space::{Space, direction, ray_offset_at};
use crate::base::geometry::{Vec3, unit, widen};
use crate::scene::{Branch, Kind, Scene};
use crate::world::Alpha;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;

/// An albedo is at most this, so that bounces converge quickly.
const BRIGHTEST_BOUNCE: f32 = 0.8;
/// The colours of a building model are symbols, which would make its rooms murky and tint them. So a bounce off one is
/// this far from its own colour toward the brightest grey.
const SYMBOLIC_PALENESS: f32 = 0.8;
/// Triangles grow by this many texels, so that no ray slips between two.
pub const GROWTH: f32 = 0.02;
/// A triangle's albedo is the mean of one sample for each this many square texels.
const AREA_A_SAMPLE: f32 = 64.0;
const MOST_SAMPLES: u32 = 64;

/// A receiver of light is a set of triangles that are charted, and drawn, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Receiver {
    Cluster(Branch),
    Ground,
}

#[derive(Clone, Copy)]
pub struct Facet {
    pub corner: Vec3A,
    pub edges: [Vec3A; 2],
}

impl Facet {
    pub fn new([a, b, c]: [Vec3A; 3]) -> Self {
        Self { corner: a, edges: [b - a, c - a] }
    }

    #[inline]
    pub fn at(&self, weights: Vec2) -> Vec3A {
        self.corner + self.edges[0] * weights.x + self.edges[1] * weights.y
    }

    /// A normal whose length is twice the area.
    #[inline]
    pub fn area_normal(&self) -> Vec3A {
        self.edges[0].cross(self.edges[1])
    }

    pub fn corners(&self) -> [Vec3A; 3] {
        [self.corner, self.corner + self.edges[0], self.corner + self.edges[1]]
    }

    /// Rounding grows with a triangle's size, and so must the offset of a ray that leaves it.
    pub fn ray_offset_at(&self, point: Vec3A) -> f32 {
        ray_offset_at(point) + 1e-6 * self.span()
    }

    fn span(&self) -> f32 {
        self.edges[0].abs().max(self.edges[1].abs()).max_element()
    }
}

/// What light does at a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transmission {
    Opaque,
    /// Light passes through the holes in its texture.
    Cutout,
    /// Light passes through, dimmed and tinted.
    Glass,
    /// The shade of a lamp lets all light through.
    Shade,
    /// A door stops light as if it were always shut. The eye looks past it, since it opens or fades.
    Door,
}

#[derive(Clone, Copy)]
pub struct Surface {
    /// Within a far branch this is that branch, which may hold many clusters.
    pub receiver: Receiver,
    pub instance: u32,
    pub triangle: u32,
    /// `GROWTH` in barycentric weights.
    pub growth: f32,
    /// The mean luminance that it gives off, or 0 in a far branch, which is never sampled as a light.
    pub glow: f32,
    pub albedo: [u8; 3],
    pub transmission: Transmission,
    pub glows: bool,
    pub is_mirrored: bool,
    pub is_two_sided: bool,
    pub is_unlit: bool,
    pub is_glossy: bool,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Near(Facet, Surface),
    Far(Branch),
}

pub struct RayScene {
    /// The scene is at time 0, with its doors shut.
    pub scene: Scene,
    pub space: Space,
    pub ground: Vec<[Vec3; 3]>,
    /// Each triangle of a shade, with the place of its lamp.
    pub shades: FxHashMap<(u32, u32), Vec3>,
    /// This bounds the BVH's time and memory. Rays are still exact in a larger scene, but slower.
    pub most_primitives: u64,
    /// A point of the space and a normal. Rays meet nothing behind that plane.
    pub cut: Option<[Vec3A; 2]>,
    pub is_white: bool,
}

pub fn pack_albedo(color: Rgb) -> [u8; 3] {
    color.to_array().map(|channel| (255.0 * channel + 0.5) as u8)
}

#[inline]
pub fn unpack_albedo(albedo: [u8; 3]) -> Rgb {
    Rgb::from(albedo.map(f32::from)) * (1.0 / 255.0)
}

impl RayScene {
    #[inline]
    pub fn is_cut_away(&self, point: Vec3A) -> bool {
        self.cut.is_some_and(|[on_it, normal]| (point - on_it).dot(normal) < 0.0)
    }

    /// The scene on its ground, with no lamps.
    pub fn outdoors(scene: Scene, space: Space, eye_height: f64, most_primitives: u64) -> Self {
        let ground = ground::lay(&scene, eye_height);
        Self {
            scene,
            space,
            ground,
            shades: FxHashMap::default(),
            most_primitives,
            cut: None,
            is_white: false,
        }
    }

    /// A triangle's corners are in the mesh's order, even in a mirrored instance.
    pub fn corners(&self, instance: u32, triangle: u32) -> [Vec3A; 3] {
        if instance == GROUND {
            return self.ground[triangle as usize].map(|at| self.space.local(at));
        }
        let placement = self.scene.instance(instance).at_rest;
        self.scene.mesh(instance).triangle(triangle).map(|at| self.space.local(placement.point(at)))
    }

    /// What spins casts no shadow, but the leaf of a door does.
    pub fn casts_shadows(&self, instance: u32) -> bool {
        !self.scene.moves(instance) || self.scene.is_leaf(instance)
    }

    #[inline]
    pub fn paint(&self, instance: u32, triangle: u32) -> Paint<'_> {
        let paint = Paint::of(&self.scene, instance, triangle);
        if self.is_white { paint.whitened() } else { paint }
    }

    /// The luminance of the colour that a surface is drawn in.
    pub fn drawn_albedo(&self, surface: &Surface) -> f32 {
        let look = (surface.instance != GROUND)
            .then(|| self.paint(surface.instance, surface.triangle).look);
        let own =
            look.filter(|look| look.is_symbolic).map(|look| Rgb::from_slice(&look.real_color()));
        luminance(
            own.map_or(unpack_albedo(surface.albedo), |own| own.min(Rgb::splat(BRIGHTEST_BOUNCE))),
        )
    }

    /// The colour that one point of a surface is drawn in.
    pub fn drawn_color(&self, surface: &Surface, at: Vec2) -> Rgb {
        match surface.instance {
            GROUND => GROUND_COLOR.into(),
            instance => Rgb::from_vec4(self.paint(instance, surface.triangle).color(at)),
        }
    }

    pub fn is_mirrored(&self, instance: u32) -> bool {
        instance != GROUND && self.scene.instance(instance).at_rest.mirrors()
    }

    /// The normals at a triangle's corners, if its mesh has any.
    pub fn normals(&self, instance: u32, triangle: u32) -> Option<[Vec3A; 3]> {
        let mesh = (instance != GROUND).then(|| self.scene.mesh(instance))?;
        let corners =
            (!mesh.normals.is_empty()).then(|| mesh.triangles.corners[triangle as usize])?;
        let turn = self.scene.instance(instance).at_rest.for_normals();
        let [a, b, c] = corners.map(|at| unit(turn * widen(mesh.normal(at))).map(direction));
        Some([a?, b?, c?])
    }

    /// The instance and index of each triangle of the instances that are wanted.
    pub fn triangles(
        &self,
        receiver: Receiver,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Vec<(u32, u32)> {
        let Receiver::Cluster(cluster) = receiver else {
            return (0..self.ground.len() as u32).map(|triangle| (GROUND, triangle)).collect();
        };
        let contents = self.scene.branches(Kind::Triangles).contents(cluster);
        let wanted = contents.filter(|&(instance, _)| is_wanted(instance));
        wanted.flat_map(|(instance, all)| all.iter().map(move |&at| (instance, at))).collect()
    }

    /// Returns `None` for a triangle that is hidden, is a backdrop or has no area.
    pub fn describe(
        &self,
        receiver: Receiver,
        (instance, triangle): (u32, u32),
        is_near: bool,
    ) -> Option<(Facet, Surface)> {
        let facet = Facet::new(self.corners(instance, triangle));
        let area = Some(facet.area_normal().length() / 2.0).filter(|area| area.is_normal())?;
        let ground = Surface {
            receiver,
            instance,
            triangle,
            growth: (GROWTH / facet.span()).clamp(1e-6, 1e-2),
            glow: 0.0,
            albedo: pack_albedo(GROUND_ALBEDO.into()),
            transmission: Transmission::Opaque,
            glows: false,
            is_mirrored: self.is_mirrored(instance),
            is_two_sided: false,
            is_unlit: false,
            is_glossy: false,
        };
        if instance == GROUND {
            return Some((facet, ground));
        }
        let (scene, paint) = (&self.scene, self.paint(instance, triangle));
        let face = scene.face(instance, Kind::Triangles, triangle);
        let most = if is_near { MOST_SAMPLES } else { 1 };
        let (color, glow) = paint.mean(((area / AREA_A_SAMPLE) as u32).clamp(1, most));
        let color = match paint.look.is_symbolic {
            true => color.lerp(Rgb::splat(BRIGHTEST_BOUNCE), SYMBOLIC_PALENESS),
            false => color,
        };
        let transmission = match paint.look.alpha {
            _ if self.shades.contains_key(&(instance, triangle)) => Transmission::Shade,
            Alpha::Blend => Transmission::Glass,
            _ if scene.is_door(instance, face) => Transmission::Door,
            Alpha::Cutout(_) => Transmission::Cutout,
            Alpha::Opaque => Transmission::Opaque,
        };
        let surface = Surface {
            glow: if is_near { luminance(glow) } else { 0.0 },
            albedo: pack_albedo(color.min(Rgb::splat(BRIGHTEST_BOUNCE))),
            transmission,
            glows: paint.look.glow != [0.0; 3],
            is_two_sided: paint.look.two_sided,
            is_unlit: paint.look.unlit,
            is_glossy: paint.look.is_glossy() && !paint.look.unlit,
            ..ground
        };
        (scene.is_shown(face) && !paint.look.is_backdrop).then_some((facet, surface))
    }

    pub fn primitives(&self, focus: Vec3) -> Vec<Primitive> {
        let branches = self.scene.branches(Kind::Triangles);
        // The bits of sizes, which are never negative, sort as the sizes do.
        let entry = |branch| (self.apparent_size(branch, focus).to_bits(), branch);
        let mut open: BinaryHeap<_> = branches.roots().map(entry).collect();
        let (mut receivers, mut triangles) = (vec![Receiver::Ground], 0);
        while triangles + (open.len() as u64) < self.most_primitives
            && let Some((_, branch)) = open.pop()
        {
            if branches.is_cluster(branch) {
                triangles += branches.count(branch);
                receivers.push(Receiver::Cluster(branch));
            } else {
                open.extend(branches.children(branch).map(entry));
            }
        }
        let near = receivers.into_par_iter().flat_map_iter(|receiver| {
            let triangles = self.triangles(receiver, |instance| self.casts_shadows(instance));
            let described =
                triangles.into_iter().filter_map(move |id| self.describe(receiver, id, true));
            described.map(|(facet, surface)| Primitive::Near(facet, surface))
        });
        let mut primitives: Vec<Primitive> = near.collect();
        primitives.extend(open.into_iter().map(|(_, branch)| Primitive::Far(branch)));
        primitives
    }

    pub fn apparent_size(&self, branch: Branch, focus: Vec3) -> f64 {
        let bounds = self.scene.branches(Kind::Triangles).bounds(branch);
        bounds.diagonal()
            / (bounds.distance_to(focus) + self.space.unit * f64::from(self.space.eye_height))
    }
}
