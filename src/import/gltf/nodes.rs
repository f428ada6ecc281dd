//! Walks the node tree, placing meshes, lights and cameras.

use super::data::Accessors;
use super::materials::Materials;
use super::schema::{self, Node, Root};
use super::{EXTRAS_KEY, damaged, item, primitives};
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Mat4, Vec3, linear_part, unit};
use crate::import::Context;
use crate::import::model::{Model, Placed, check_primitives};
use crate::world::{Cone, Emitter, Light};
use cgmath::{InnerSpace, One, Quaternion, Zero};
use serde::Deserialize;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

fn compose(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Mat4 {
    let rotation = rotation
        .map(|[x, y, z, w]| Quaternion::new(w, x, y, z))
        .filter(|turn| turn.magnitude() > 0.0);
    let [x, y, z] = scale.unwrap_or([1.0; 3]);
    Mat4::from_translation(translation.into())
        * rotation.map_or(Mat4::one(), |turn| turn.normalize().into())
        * Mat4::from_nonuniform_scale(x, y, z)
}

fn from_columns(numbers: [f64; 16]) -> Mat4 {
    *<&Mat4>::from(&numbers)
}

/// The transform to the world of each node in the scene that is shown.
fn world_transforms(root: &Root) -> Result<Vec<Option<Mat4>>> {
    let mut parents = vec![0; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        item(&root.nodes, child, "node")?;
        parents[child] += 1;
    }
    let tops: Vec<usize> = match root.scenes.is_empty() {
        true => (0..root.nodes.len()).filter(|&node| parents[node] == 0).collect(),
        false => item(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes.clone(),
    };
    let cycle = |node| {
        Diagnostic::error(
            "node-cycle",
            format!("node {node} is in a cycle of nodes, or has two parents"),
        )
        .advise("export the model again")
    };
    if tops.is_empty() && root.scenes.is_empty() && !root.nodes.is_empty() {
        return Err(cycle(0));
    }
    let mut transforms = vec![None; root.nodes.len()];
    let mut pending: Vec<_> = tops.into_iter().map(|node| (node, Mat4::one())).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        let transform = parent
            * node
                .matrix
                .map_or_else(|| compose(node.translation, node.rotation, node.scale), from_columns);
        if transforms[index].replace(transform).is_some() {
            return Err(cycle(index));
        }
        pending.extend(node.children.iter().map(|&child| (child, transform)));
    }
    Ok(transforms)
}

pub fn add_scene(context: &mut Context, accessors: &Accessors, scene: &mut Model) -> Result<()> {
    let root = accessors.root;
    let transforms = world_transforms(root)?;
    let shown = || {
        root.nodes
            .iter()
            .zip(&transforms)
            .enumerate()
            .filter_map(|(index, (node, transform))| Some((index, node, (*transform)?)))
    };
    refuse_too_many(root, shown().map(|(_, node, _)| node))?;

    let file = scene.file.clone();
    let mut materials = Materials::new(accessors, &file);
    let mut meshes = HashMap::new();
    for (index, node, transform) in shown() {
        if let Some(light) = &node.extensions.punctual {
            scene.add_light(placed_light(
                item(&root.extensions.punctual.lights, light.light, "light")?,
                &transform,
            ))?;
        }
        if let Some(camera) = node.camera
            && item(&root.cameras, camera, "camera")?.r#type == "perspective"
            && let Some(direction) = unit(linear_part(&transform) * -Vec3::unit_z())
        {
            scene.cameras.push(Pose::facing(transform.w.truncate(), direction));
        }
        let Some(mesh) = node.mesh else { continue };
        let model = match meshes.entry((mesh, node.skin)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let joints = node
                    .skin
                    .map_or(Ok(Vec::new()), |skin| rest_pose(accessors, skin, &transforms))?;
                let mut model = Model::new(file.clone());
                for primitive in &root.meshes[mesh].primitives {
                    primitives::add(
                        context,
                        accessors,
                        &mut materials,
                        primitive,
                        &joints,
                        &mut model,
                    )?;
                }
                model.note_borrowed_texture();
                entry.insert(Arc::new(model))
            }
        };
        let name: Arc<str> = node
            .name
            .clone()
            .or(root.meshes[mesh].name.clone())
            .unwrap_or(format!("node {index}"))
            .into();
        let solid = node.extras[EXTRAS_KEY]["solid"] != false;
        // The joints place a skinned mesh, and its own node is ignored.
        let transform = if node.skin.is_some() { Mat4::one() } else { transform };
        for_each_instance(accessors, node, |instance| {
            scene.place(Placed {
                name: Some(name.clone()),
                solid,
                ..Placed::new(model.clone(), transform * instance)
            })
        })?;
    }
    Ok(())
}

/// Counts from the JSON alone, before any mesh is decoded.
fn refuse_too_many<'a>(root: &Root, nodes: impl Iterator<Item = &'a Node>) -> Result<()> {
    let in_mesh = |mesh: &schema::Mesh| {
        mesh.primitives
            .iter()
            .map(|primitive| Ok(primitives::declared_count(root, primitive)? as f64))
            .sum()
    };
    let in_meshes: Vec<f64> = root.meshes.iter().map(in_mesh).collect::<Result<_>>()?;
    let mut total = 0.0;
    for node in nodes {
        let Some(mesh) = node.mesh else { continue };
        total += item(&in_meshes, mesh, "mesh")? * instance_count(root, node)? as f64;
    }
    check_primitives(total as u64)
}

fn instance_count(root: &Root, node: &Node) -> Result<usize> {
    let accessors =
        node.extensions.instancing.iter().flat_map(|instancing| instancing.attributes.values());
    let counts = accessors
        .map(|&accessor| Ok(item(&root.accessors, accessor, "accessor")?.count))
        .collect::<Result<Vec<_>>>()?;
    match counts.windows(2).all(|pair| pair[0] == pair[1]) {
        true => Ok(counts.first().copied().unwrap_or(1)),
        false => Err(damaged("the instance lists of a node differ in length")),
    }
}

fn for_each_instance(
    accessors: &Accessors,
    node: &Node,
    mut place: impl FnMut(Mat4) -> Result<()>,
) -> Result<()> {
    let attribute = |name: &str| {
        let accessor = node
            .extensions
            .instancing
            .as_ref()
            .and_then(|instancing| instancing.attributes.get(name));
        accessor.map(|&accessor| accessors.get(accessor)).transpose()
    };
    let (translations, rotations, scales) =
        (attribute("TRANSLATION")?, attribute("ROTATION")?, attribute("SCALE")?);
    (0..instance_count(accessors.root, node)?).try_for_each(|at| {
        place(compose(
            translations.map_or([0.0; 3], |all| all.get(at)),
            rotations.map(|all| all.get(at)),
            scales.map(|all| all.get(at)),
        ))
    })
}

fn rest_pose(accessors: &Accessors, skin: usize, transforms: &[Option<Mat4>]) -> Result<Vec<Mat4>> {
    let skin = item(&accessors.root.skins, skin, "skin")?;
    let unbind = skin.inverse_bind_matrices.map(|accessor| accessors.get(accessor)).transpose()?;
    if unbind.is_some_and(|matrices| matrices.count < skin.joints.len()) {
        return Err(damaged("a skin has fewer matrices than joints"));
    }
    let joint = |(at, &node): (usize, &usize)| {
        let transform = item(transforms, node, "node")?.unwrap_or(Mat4::one());
        Ok(transform * unbind.map_or(Mat4::one(), |matrices| from_columns(matrices.get(at))))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

fn placed_light(source: &schema::Light, transform: &Mat4) -> Light {
    let direction = -Vec3::unit_z();
    let outer_radians = source.spot.outer_cone_angle.unwrap_or(std::f64::consts::FRAC_PI_4);
    let cone = (source.r#type == "spot").then_some(Cone {
        direction,
        inner_radians: source.spot.inner_cone_angle,
        outer_radians,
    });
    let emitter = match source.r#type.as_str() {
        "directional" => Emitter::Sun(direction),
        _ => Emitter::Point { position: Vec3::zero(), range: None, cone },
    };
    let plain = <[f32; 3]>::deserialize(&source.extras[EXTRAS_KEY]).ok();
    let photometric =
        source.color.unwrap_or([1.0; 3]).map(|channel| channel * source.intensity.unwrap_or(1.0));
    let intensity = plain.unwrap_or(photometric).map(|channel| channel.clamp(0.0, 1e20));
    let mut light = Light { emitter, intensity, physical: plain.is_none() }.transformed(transform);
    // A node's scale does not change a light's range.
    if let Emitter::Point { range, .. } = &mut light.emitter {
        *range = source.range.filter(|&range| range > 0.0);
    }
    light
}
