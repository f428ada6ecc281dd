//! Keeps the node tree and its meshes, and takes its lights and cameras.

use super::data::Accessors;
use super::deform::Rest;
use super::materials::Materials;
use super::primitives;
use super::schema::{self, EXTRAS_KEY, Node, Root, damaged, item};
use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Mat4, Vec3, unit, unit_or_zero};
use crate::import::Context;
use crate::import::context::check_primitives;
use crate::import::model::{Model, Stored, Totals};
use crate::world::{Cone, Element, Emitter, Light, Motion, Placing};
use cgmath::{InnerSpace, One, Quaternion, Zero};
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// Nodes deeper than this become children of their ancestor at this depth, which bounds recursion.
const DEEPEST: u32 = 64;
/// Stands in for a scale of zero, which no ray could be taken back through.
const THINNEST: f64 = 1e-9;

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

fn thickened(transform: Mat4) -> Affine {
    let mut transform = Affine::from(transform);
    for axis in 0..3 {
        if transform.linear[axis].is_zero() {
            let across = transform.linear[(axis + 1) % 3].cross(transform.linear[(axis + 2) % 3]);
            transform.linear[axis] = unit_or_zero(across) * THINNEST * transform.scale();
        }
    }
    transform
}

/// A node of the scene that is shown.
#[derive(Clone, Copy)]
struct Shown {
    index: usize,
    parent: Option<usize>,
    depth: u32,
    /// An invisible node may still be a joint or a camera.
    visible: bool,
    to_parent: Affine,
    to_world: Affine,
}

/// Nodes that agree in all of this share one stored mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Shape {
    mesh: usize,
    skin: Option<usize>,
    /// The bits of the node's own morph weights.
    weights: Option<Vec<u64>>,
}

impl Shape {
    fn of(node: &Node) -> Option<Self> {
        let bits = |weights: &Vec<f64>| weights.iter().map(|weight| weight.to_bits()).collect();
        Some(Self { mesh: node.mesh?, skin: node.skin, weights: node.weights.as_ref().map(bits) })
    }
}

/// Lists the scene's nodes with each parent before its children.
fn shown_nodes(root: &Root) -> Result<Vec<Shown>> {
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
        let problem = format!("node {node} is in a cycle of nodes, or has two parents");
        Diagnostic::error("node-cycle", problem).advise("export the model again")
    };
    if tops.is_empty() && root.scenes.is_empty() && !root.nodes.is_empty() {
        return Err(cycle(0));
    }
    // Cesium adds its centre after it has turned the model from Y up to Z up.
    let [x, y, z] = root.extensions.rtc.center;
    let centre = Vec3::new(x, z, -y);
    let (mut shown, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
    let mut pending: Vec<_> = tops.into_iter().rev().map(|node| (node, None::<Shown>)).collect();
    while let Some((index, above)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(cycle(index));
        }
        let own = thickened(
            node.matrix
                .map_or_else(|| compose(node.translation, node.rotation, node.scale), from_columns),
        );
        let own = if above.is_none() { own.moved(centre) } else { own };
        let visible = node.extensions.visibility.visible != Some(false)
            && above.is_none_or(|above| above.visible);
        let to_world = above.map_or(own, |above| above.to_world * own);
        let (parent, depth, to_parent) = match above {
            None => (None, 0, own),
            Some(above) if above.depth == DEEPEST => (above.parent, DEEPEST, above.to_parent * own),
            Some(above) => (Some(above.index), above.depth + 1, own),
        };
        let here = Shown { index, parent, depth, visible, to_parent, to_world };
        shown.push(here);
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(here))));
    }
    Ok(shown)
}

pub fn add_scene(context: &mut Context, accessors: &Accessors, scene: &mut Model) -> Result<()> {
    let (root, file) = (accessors.root, scene.file.clone());
    let shown = shown_nodes(root)?;
    refuse_too_many(root, &shown)?;
    let mut to_world = vec![Affine::identity(); root.nodes.len()];
    shown.iter().for_each(|node| to_world[node.index] = node.to_world);

    let (mut materials, mut meshes) = (Materials::new(accessors, &file), HashMap::new());
    let mut in_file_order = shown.clone();
    in_file_order.sort_by_key(|node| node.index);
    for Shown { index, to_world: transform, visible, .. } in in_file_order {
        let node = &root.nodes[index];
        if schema::is_for_others(&node.extras) && node.mesh.is_none() {
            continue;
        }
        add_camera(root, node, &transform, scene)?;
        if !visible {
            continue;
        }
        if let Some(light) = &node.extensions.punctual {
            let light = item(&root.extensions.punctual.lights, light.light, "light")?;
            scene.add_light(placed_light(light, &transform))?;
        }
        if let Some(shape) = Shape::of(node).filter(|shape| !meshes.contains_key(shape)) {
            let mesh = &root.meshes[shape.mesh];
            let joints =
                node.skin.map_or(Ok(Vec::new()), |skin| rest_pose(accessors, skin, &to_world))?;
            let mut model = Model::new(file.clone());
            let rest =
                Rest { joints: &joints, weights: node.weights.as_ref().unwrap_or(&mesh.weights) };
            for primitive in &mesh.primitives {
                primitives::add(context, accessors, &mut materials, primitive, rest, &mut model)?;
            }
            meshes.insert(shape, model.store(context));
        }
    }

    // From the leaves up, so that a node's children are whole before it is. Each list is backwards.
    let mut children = HashMap::<Option<usize>, Vec<(Placing, Totals)>>::new();
    for &Shown { index, parent, to_parent, .. } in shown.iter().rev().filter(|node| node.visible) {
        let node = &root.nodes[index];
        let name =
            node.mesh.map(|mesh| root.meshes[mesh].name.clone().unwrap_or(format!("node {index}")));
        let name: Option<Arc<str>> = node.name.clone().or(name).map(Into::into);
        let solid = node.extras[EXTRAS_KEY]["solid"] != false;
        let placed = |stored: &Stored, transform| {
            (Placing { name: name.clone(), solid, ..stored.placing(transform) }, stored.totals)
        };
        let mut model = Model::new(file.clone());
        match Shape::of(node).map(|shape| &meshes[&shape]) {
            // The joints place a skinned mesh, and its own node is ignored.
            Some(mesh) if node.skin.is_some() => {
                children.entry(None).or_default().push(placed(mesh, Affine::identity()))
            }
            Some(mesh) if node.extensions.instancing.is_some() => {
                for_each_instance(accessors, node, |instance| {
                    let (placing, totals) = placed(mesh, thickened(instance));
                    model.place(placing, totals)
                })?
            }
            Some(mesh) => model = Model::sharing(mesh),
            None => {}
        }
        for (placing, totals) in children.remove(&Some(index)).into_iter().flatten().rev() {
            model.place(placing, totals)?;
        }
        let stored = model.store(context);
        let element = Box::<Element>::deserialize(&node.extras[EXTRAS_KEY]["element"]).ok();
        let motion = ["door", "lift"]
            .into_iter()
            .find_map(|key| Box::<Motion>::deserialize(&node.extras[EXTRAS_KEY][key]).ok())
            .filter(|motion| motion.is_possible());
        if stored.totals.meshes > 0 || element.is_some() {
            let (placing, totals) = placed(&stored, to_parent);
            children
                .entry(parent)
                .or_default()
                .push((Placing { element, motion, ..placing }, totals));
        }
    }
    let tops = children.remove(&None).into_iter().flatten().rev();
    tops.into_iter().try_for_each(|(placing, totals)| scene.place(placing, totals))
}

fn add_camera(root: &Root, node: &Node, transform: &Affine, scene: &mut Model) -> Result<()> {
    if let Some(camera) = node.camera
        && item(&root.cameras, camera, "camera")?.r#type == "perspective"
        && let Some(direction) = unit(-transform.linear.z)
    {
        scene.cameras.push(Pose::facing(transform.offset, direction));
    }
    Ok(())
}

/// Counts from the JSON alone, before any mesh is decoded.
fn refuse_too_many(root: &Root, shown: &[Shown]) -> Result<()> {
    let nodes = shown.iter().filter(|node| node.visible).map(|node| &root.nodes[node.index]);
    let stored: BTreeSet<_> = nodes.filter_map(Shape::of).collect();
    let mut total = 0u64;
    for Shape { mesh, .. } in stored {
        for primitive in &item(&root.meshes, mesh, "mesh")?.primitives {
            total = total.saturating_add(primitives::declared_count(root, primitive)?);
            check_primitives(total)?;
        }
    }
    Ok(())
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

fn rest_pose(accessors: &Accessors, skin: usize, transforms: &[Affine]) -> Result<Vec<Mat4>> {
    let skin = item(&accessors.root.skins, skin, "skin")?;
    let unbind = skin.inverse_bind_matrices.map(|accessor| accessors.get(accessor)).transpose()?;
    if unbind.is_some_and(|matrices| matrices.count < skin.joints.len()) {
        return Err(damaged("a skin has fewer matrices than joints"));
    }
    let joint = |(at, &node): (usize, &usize)| {
        let transform = Mat4::from(*item(transforms, node, "node")?);
        Ok(transform * unbind.map_or(Mat4::one(), |matrices| from_columns(matrices.get(at))))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

fn placed_light(source: &schema::Light, transform: &Affine) -> Light {
    let direction = -Vec3::unit_z();
    let outer_radians = source.spot.outer_cone_angle.unwrap_or(std::f64::consts::FRAC_PI_4);
    let cone = (source.r#type == "spot").then_some(Cone {
        direction,
        inner_radians: source.spot.inner_cone_angle,
        outer_radians,
        throw: source.extras[EXTRAS_KEY]["throw"].as_f64().filter(|&throw| throw > 0.0),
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
