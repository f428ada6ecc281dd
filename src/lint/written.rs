//! Finds triangles that were typed with no area, or with a texture that is smeared.

use super::findings::Findings;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Mat3, Vec3, area_normal, rounded};
use crate::scene::{Kind, Scene};
use crate::world::{Face, Mesh, PRECISE_REACH, PartKind};
use cgmath::{InnerSpace, Matrix};
use rayon::prelude::*;
use std::collections::HashMap;

/// A texel this many times as long as it is wide looks smeared, and is rarely meant.
const WORST_STRETCH: f64 = 8.0;

/// Copies differ in their stretch only if they are scaled unevenly. This many ways of that are tried.
const PROPORTIONS_A_MESH: usize = 4;

pub fn find(scene: &Scene, findings: &mut Findings) {
    let mut tried = HashMap::<u32, Vec<Mat3>>::new();
    for (instance, index) in scene.instances().iter().zip(0..) {
        let tried = tried.entry(instance.mesh).or_default();
        if tried.is_empty() {
            degenerate_triangles(scene, index, findings);
        }
        let linear = instance.at_rest.linear / instance.at_rest.scale();
        let Mat3 { x, y, z } = linear.transpose() * linear;
        let [x, y, z] = [x, y, z].map(|column| column.map(|value| rounded(value, 3)));
        if tried.len() < PROPORTIONS_A_MESH && !tried.contains(&Mat3 { x, y, z }) {
            tried.push(Mat3 { x, y, z });
            stretched_textures(scene, index, findings);
        }
    }
}

/// How far rounding to f32 may have moved these offsets.
pub fn rounding(corners: [Vec3; 3]) -> f64 {
    2e-7 * corners.map(Vec3::magnitude2).into_iter().fold(0.0, f64::max).sqrt().min(PRECISE_REACH)
}

fn has_no_area(mesh: &Mesh, triangle: u32) -> bool {
    let corners @ [a, b, c] = mesh.triangle(triangle);
    let longest =
        [b - a, c - b, a - c].map(Vec3::magnitude2).into_iter().fold(0.0, f64::max).sqrt();
    area_normal(corners).magnitude() <= longest * rounding(corners)
}

/// The hand-written triangles for which `test` gives something, in order.
fn written<T: Send>(
    scene: &Scene,
    instance: u32,
    test: impl Fn(u32) -> Option<T> + Sync,
) -> Vec<(Face, T)> {
    let mesh = scene.mesh(instance);
    let tags = mesh.triangles.tags.par_iter().zip(0..mesh.triangles.len() as u32);
    tags.filter(|&(&tag, _)| mesh.part(tag).kind == PartKind::Written)
        .filter_map(|(_, at)| {
            test(at).map(|found| (scene.face(instance, Kind::Triangles, at), found))
        })
        .collect()
}

fn degenerate_triangles(scene: &Scene, instance: u32, findings: &mut Findings) {
    let mesh = scene.mesh(instance);
    let tags = &mesh.triangles.tags;
    // A quad with a doubled corner is how a triangle is written among quads.
    let has_sound_half = |triangle: u32| {
        [triangle.wrapping_sub(1), triangle + 1].into_iter().any(|other| {
            tags.get(other as usize) == Some(&tags[triangle as usize]) && !has_no_area(mesh, other)
        })
    };
    for (face, ()) in written(scene, instance, |triangle| {
        (has_no_area(mesh, triangle) && !has_sound_half(triangle)).then_some(())
    }) {
        let problem = "this triangle has no area, so it is invisible";
        let warning = Diagnostic::warning("degenerate-triangle", problem)
            .advise("its corners are in a line or the same: look for a mistyped number");
        if !findings.add_at(warning, face) {
            break;
        }
    }
}

/// How many times longer than wide a texel is on this triangle, if it is textured.
fn stretch(scene: &Scene, instance: u32, triangle: u32) -> Option<f64> {
    let (world, mesh) = (&scene.world, scene.mesh(instance));
    let texture = world.look(scene.face(instance, Kind::Triangles, triangle)).texture?;
    let image = &world.images[texture.image as usize];
    let [a, b, c] = mesh.triangle(triangle).map(|at| scene.instance(instance).at_rest.linear * at);
    let uvs = mesh.triangles.corners[triangle as usize].map(|corner| mesh.uv(0, corner));
    // With only the stand-in, S T of all zeros just fill the columns.
    if image.name.is_none() && uvs == [[0.0; 2]; 3]
        || image.pixels.width().min(image.pixels.height()) == 1
    {
        return None;
    }
    let size = [image.pixels.width(), image.pixels.height()].map(f64::from);
    let texels =
        |corner: usize| [0, 1].map(|at| f64::from(uvs[corner][at] - uvs[0][at]) * size[at]);
    let ([s1, t1], [s2, t2]) = (texels(1), texels(2));
    if s1 * t2 == s2 * t1 {
        return Some(f64::INFINITY);
    }
    // The ratio of the singular values of the map from texels to space.
    let (along_s, along_t) = ((b - a) * t2 - (c - a) * t1, (c - a) * s1 - (b - a) * s2);
    let mean =
        (along_s.magnitude2() + along_t.magnitude2()) / along_s.cross(along_t).magnitude() / 2.0;
    Some(mean + (mean * mean - 1.0).max(0.0).sqrt())
}

fn stretched_textures(scene: &Scene, instance: u32, findings: &mut Findings) {
    let mesh = scene.mesh(instance);
    let too_stretched = |triangle| {
        stretch(scene, instance, triangle)
            .filter(|&ratio| ratio > WORST_STRETCH * 1.001 && !has_no_area(mesh, triangle))
    };
    for (face, ratio) in written(scene, instance, too_stretched) {
        let problem = match ratio < 1e4 {
            true => {
                format!("the texture is stretched {ratio:.0} times more one way than the other")
            }
            false => "the S T of these corners are in a line, so the texture is smeared".into(),
        };
        let warning = Diagnostic::warning("stretched-texture", problem)
            .advise("make S and T change in proportion to the lengths of the sides");
        if !findings.add_at(warning, face) {
            break;
        }
    }
}
