//! Turns glTF primitives into triangles, lines and points.

use super::data::Accessors;
use super::deform::{Morphed, Rest, Skin};
use super::draco;
use super::materials::Materials;
use super::schema::{self, Primitive, Root, damaged, item};
use crate::base::diagnostic::Result;
use crate::base::geometry::narrow;
use crate::base::number::model_position;
use crate::import::Context;
use crate::import::flaws::Flaw;
use crate::import::model::Model;
use crate::world::{BARE, Mesh, PartKind, Tag, VERTICES_A_JOB, Vertex};
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    fn of(primitive: &Primitive) -> Result<Self> {
        use Mode::*;
        let modes = [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan];
        item(&modes, primitive.mode.unwrap_or(4) as usize, "primitive mode").copied()
    }

    fn primitives(self, indices: usize) -> usize {
        match self {
            Self::Points => indices,
            Self::Lines => indices / 2,
            Self::LineLoop if indices > 1 => indices,
            Self::LineLoop | Self::LineStrip => indices.saturating_sub(1),
            Self::Triangles => indices / 3,
            Self::TriangleStrip | Self::TriangleFan => indices.saturating_sub(2),
        }
    }

    fn add(self, mesh: &mut Mesh, indices: &[u32], tag: Tag) {
        if self == Self::Triangles {
            return mesh.triangles.extend(indices.as_chunks().0, tag);
        }
        for at in 0..self.primitives(indices.len()) {
            let pick = |index: usize| indices[index];
            match self {
                Self::Points => mesh.points.push([at].map(pick), tag),
                Self::Lines => mesh.lines.push([2 * at, 2 * at + 1].map(pick), tag),
                Self::LineLoop | Self::LineStrip => {
                    mesh.lines.push([at, (at + 1) % indices.len()].map(pick), tag)
                }
                Self::TriangleStrip => {
                    mesh.triangles.push([at, at + 1 + at % 2, at + 2 - at % 2].map(pick), tag)
                }
                _ => mesh.triangles.push([at + 1, at + 2, 0].map(pick), tag),
            }
        }
    }
}

/// How many triangles, lines or points the file says that a primitive has.
pub fn declared_count(root: &Root, primitive: &Primitive) -> Result<u64> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let indices = item(&root.accessors, primitive.indices.unwrap_or(positions), "accessor")?.count;
    Ok(Mode::of(primitive)?.primitives(indices) as u64)
}

pub fn add(
    context: &mut Context,
    accessors: &Accessors,
    materials: &mut Materials,
    primitive: &Primitive,
    rest: Rest,
    model: &mut Model,
) -> Result<()> {
    let declared = declared_count(accessors.root, primitive)?;
    if declared == 0 {
        return Ok(());
    }
    context.spend(declared)?;
    let packed = primitive.extensions.draco.as_ref();
    let unpacked = packed
        .map(|packed| draco::unpack(accessors, primitive, packed, declared))
        .transpose()?
        .unwrap_or_default();
    let attribute = |name: &str| match unpacked.attributes.get(name) {
        Some(values) => Ok(Some(values)),
        None => primitive.attributes.get(name).map(|&accessor| accessors.get(accessor)).transpose(),
    };
    let positions = attribute("POSITION")?
        .filter(|values| values.width == 3)
        .ok_or_else(|| damaged("positions are not of type VEC3"))?;
    let parallel = |name: &str| match attribute(name)? {
        Some(values) if values.count < positions.count => {
            Err(damaged(format!("a primitive has fewer {name} values than positions")))
        }
        values => Ok(values),
    };

    let (mode, mut indices) = match (unpacked.indices.clone(), primitive.indices) {
        (Some(indices), _) => (Mode::Triangles, indices),
        (None, None) => (Mode::of(primitive)?, (0..positions.count as u32).collect()),
        (None, Some(accessor)) => {
            let values = accessors.get(accessor)?;
            let all = (0..values.count).into_par_iter().with_min_len(VERTICES_A_JOB);
            let indices = all.map(|at| values.get::<1>(at)[0] as u32);
            (Mode::of(primitive)?, indices.collect())
        }
    };
    if mode == Mode::Triangles && !indices.len().is_multiple_of(3) {
        context.count_flaw(Flaw::TooFewCorners, [1, 0, 0], &model.file, 0);
    }
    let material = primitive
        .material
        .map(|index| item(&accessors.root.materials, index, "material"))
        .transpose()?;
    let morphed = |name: &str| {
        let values = parallel(name)?;
        values
            .map(|values| Morphed::new(accessors, primitive, rest.weights, name, values))
            .transpose()
    };
    let points = Morphed::new(accessors, primitive, rest.weights, "POSITION", positions)?;
    let sets = material.map_or([Some(0), None], schema::Material::uv_sets);
    let [uvs, second_uvs] =
        sets.map(|set| set.map_or(Ok(None), |set| morphed(&format!("TEXCOORD_{set}"))));
    let (uvs, second_uvs) = (uvs?, second_uvs?);
    // V runs down the image, and T up.
    let to_st = |[u, v]: [f64; 2]| [u as f32, (1.0 - v) as f32];
    let has_own_normals = !super::schema::is_for_others(&primitive.extras);
    let normals = if has_own_normals { morphed("NORMAL")? } else { None };
    let colors = morphed("COLOR_0")?;
    let skin = Skin::new(rest.joints, parallel)?;

    model.add_used_vertices(&mut indices, positions.count, |index| {
        let mut point = points.get(index);
        let mut normal = normals.as_ref().map(|normals| normals.get(index).into());
        if let Some(pose) = skin.pose(index)? {
            point = pose.point(point.into()).into();
            normal = normal
                .map(|normal| pose.for_normals() * normal)
                .map(crate::base::geometry::unit_or_zero);
        }
        Ok(Vertex {
            position: model_position(point)?,
            uv: uvs.as_ref().map(|uvs| to_st(uvs.get(index))),
            second_uv: second_uvs.as_ref().map(|uvs| to_st(uvs.get(index))),
            normal: normal.map(narrow),
            color: colors.as_ref().map(|colors| colors.get(index).map(|channel| channel as f32)),
        })
    })?;
    let material = match primitive.material {
        Some(index) => materials.get(context, index, [uvs.is_some(), second_uvs.is_some()])?,
        None => BARE[usize::from(uvs.is_some())],
    };
    let part = model.mesh.add_part(PartKind::Group(0), material, true, None);
    mode.add(&mut model.mesh, &indices, Tag { part, line: 0 });
    Ok(())
}
