//! Quadric mesh simplification by meshoptimizer, with borders locked.

use super::surface::Surface;
use crate::base::geometry::{area_normal, linear_to_srgb, narrow, unit_or_zero};
use crate::render::variant::Attributes;
use crate::render::vertices::GpuVertex;
use cgmath::InnerSpace;
use meshopt::{SimplifyOptions, VertexDataAdapter};

/// A change of one over this in a normal or a colour counts as much as the error allowed.
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 2.0;
/// This is the weight of a texture that slips by the error allowed.
const SLIP_WEIGHT: f64 = 0.03;
/// Two faces fold back on each other if the cosine between their normals is below this.
const FOLD: f64 = -0.5;

pub fn simplified(mut surface: Surface, error: f64) -> Surface {
    let Some(origin) = surface.corners.first().map(|corner| corner.position) else {
        return surface;
    };
    // Positions are in multiples of the error, so that f32 holds them in a world of any size.
    let positions: Vec<[f32; 3]> =
        surface.corners.iter().map(|corner| narrow((corner.position - origin) / error)).collect();
    let adapter =
        VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<[f32; 3]>(), 0)
            .expect("positions fill their buffer");
    let attributes = surface.groups.keys().map(|key| key.attributes);
    let has = attributes.fold(Attributes::default(), Attributes::union);
    let mut values = Vec::new();
    surface.corners.iter().for_each(|corner| add_values(&corner.vertex, has, &mut values));
    let (locks, groups) = (locks(&surface), std::mem::take(&mut surface.groups));
    let options = SimplifyOptions::LockBorder
        | SimplifyOptions::Sparse
        | SimplifyOptions::ErrorAbsolute
        | SimplifyOptions::Permissive;
    for (key, indices) in groups.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        let weights = weights(&surface, &indices, has, error);
        let kept = meshopt::simplify_with_attributes_and_locks(
            &indices,
            &adapter,
            &values,
            &weights,
            weights.len() * size_of::<f32>(),
            &locks,
            0,
            1.0,
            options,
            None,
        );
        surface.groups.insert(key, kept);
    }
    surface.without_unused_corners()
}

/// For each corner, whether it must stay. Each group is simplified alone, so those where two meet must.
///
/// So must the ends of any edge but a plain one between two faces. Scans are full of others: meshoptimizer
/// would tear them open, and would shrink a flat fin to nothing, since that leaves every vertex in its plane.
fn locks(surface: &Surface) -> Vec<bool> {
    let places = surface.places();
    let (mut is_locked, mut first_user) = (vec![false; places.len()], vec![None; places.len()]);
    for (group, indices) in surface.groups.values().enumerate() {
        let (mut edges, mut normals) = (Vec::with_capacity(indices.len()), Vec::new());
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| places[index as usize]);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                is_locked[from as usize] |=
                    *first_user[from as usize].get_or_insert(group) != group;
                edges.push(([from.min(to), from.max(to)], from < to, normals.len() as u32));
            }
            let points = [a, b, c].map(|at| surface.corners[at as usize].position);
            normals.push(unit_or_zero(area_normal(points)));
        }
        edges.sort_unstable_by_key(|&([low, high], ..)| u64::from(low) << 32 | u64::from(high));
        for uses in edges.chunk_by(|a, b| a.0 == b.0) {
            let is_plain = matches!(*uses, [(_, rises, one), (_, also_rises, other)]
                if rises != also_rises && normals[one as usize].dot(normals[other as usize]) > FOLD);
            uses[0].0.iter().for_each(|&end| is_locked[end as usize] |= !is_plain);
        }
    }
    places.iter().map(|&place| is_locked[place as usize]).collect()
}

fn add_values(vertex: &GpuVertex, has: Attributes, values: &mut Vec<f32>) {
    values.extend(vertex.uvs.iter().zip(has.uvs).filter(|(_, has)| *has).flat_map(|(uv, _)| uv));
    values.extend(has.normals.then_some(vertex.normal).into_iter().flatten());
    let shown = || vertex.color.map(|channel| linear_to_srgb(f32::from(channel) / 65535.0));
    values.extend(has.colors.then(shown).into_iter().flatten());
}

/// The weight of each attribute, in the order of `add_values`.
fn weights(surface: &Surface, indices: &[u32], has: Attributes, error: f64) -> Vec<f32> {
    let slip = |set: usize| {
        let (mut area, mut uv_area) = (0.0, 0.0);
        for triangle in indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| &surface.corners[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.vertex.uvs[set]);
            area += area_normal(corners.map(|corner| corner.position)).magnitude();
            uv_area +=
                f64::from((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs();
        }
        let weight = (SLIP_WEIGHT * (area / uv_area).sqrt() / error) as f32;
        [if weight.is_finite() { weight } else { 0.0 }; 2]
    };
    let uvs = (0..has.uvs.len()).filter(|&set| has.uvs[set]).flat_map(slip);
    let normals = has.normals.then_some([NORMAL_WEIGHT; 3]).into_iter().flatten();
    let colors = has.colors.then_some([COLOR_WEIGHT; 4]).into_iter().flatten();
    uvs.chain(normals).chain(colors).collect()
}
