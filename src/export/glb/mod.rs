//! Writes GLB: a node for each of the world's, and one mesh for all its copies.

mod document;
mod materials;
mod meshes;
mod normals;

use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::those_that_apply;
use crate::base::geometry::{Mat3, Mat4, UP, Vec3, ZERO, array, unit};
use crate::import::gltf::{EXTRAS_KEY, for_others};
use crate::import::model::Surroundings;
use crate::world::{
    CANDELA_PER_UNIT, Emitter, Environment, Light, LightKind, Lighting, Mark, Spot, World,
};
use cgmath::{Deg, InnerSpace, Matrix, One, Quaternion, Rotation3};
use document::Document;
use meshes::Meshes;
use serde_json::{Value, json};
use std::io::{self, Write};

/// Game engines and viewers take a sun's intensity as a plain factor, and not as lux, so a real one would burn out.
const SUN_INTENSITY: f64 = 1.0;
const SUN_COLOR: [f64; 3] = [1.0, 0.95, 0.87];

/// In diagonals of the world.
const FAR_PLANE: f64 = 10.0;

/// What other programs will not see. worldwalk reads all but the spin back from `extras`.
pub fn losses(world: &World) -> Vec<&'static str> {
    those_that_apply(&[("spin", world.spins())])
}

/// `size` is the length of the world's diagonal.
pub fn write(
    world: &World,
    environment: &Environment,
    size: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut file = Document::default();
    let mut tops = write_nodes(&mut file, world)?;

    let mut lights = Vec::new();
    for light in world.lights() {
        let (described, pose) = describe_light(&light, size);
        let node = json!({"name": "light", "extensions": {"KHR_lights_punctual": {"light": lights.len()}}});
        tops.push(file.push("nodes", posed(node, &pose)));
        lights.push(described);
    }
    if let Some(sun) = environment.daylight.filter(|_| environment.light_kind != LightKind::None) {
        let node = json!({"name": "sun", "extensions": {"KHR_lights_punctual": {"light": lights.len()}}, "extras": for_others()});
        tops.push(file.push("nodes", posed(node, &Pose::facing(ZERO, -sun.toward()))));
        lights.push(json!({"name": "sun", "type": "directional", "color": SUN_COLOR, "intensity": SUN_INTENSITY}));
    }
    let eye_height = environment.eye_height;
    let start = environment.start.map(|start| Pose {
        eye: Vec3::from(start.feet) + UP * eye_height,
        yaw: start.yaw,
        pitch: start.pitch,
    });
    let camera = |file: &mut Document, mut node: Value, pose: &Pose| {
        // glTF's far plane is optional, but Godot 3 takes a missing one as 0.
        let far = FAR_PLANE * size.max(eye_height);
        let lens = json!({"yfov": 60f64.to_radians(), "znear": eye_height / 20.0, "zfar": far});
        node["camera"] =
            file.push("cameras", json!({"type": "perspective", "perspective": lens})).into();
        posed(node, pose)
    };
    for pose in start.iter().chain(environment.cameras.iter().filter(|_| start.is_none())) {
        let node = camera(&mut file, json!({"name": "start"}), pose);
        tops.push(file.push("nodes", node));
    }
    let marks: Vec<_> = world.marks().map(|(_, mark)| mark).collect();
    for Mark { name, spot, .. } in &marks {
        let mut node = match *spot {
            Spot::View { eye, yaw, pitch } => {
                camera(&mut file, json!({"name": name}), &Pose { eye: eye.into(), yaw, pitch })
            }
            Spot::Zone { corner, edges, .. } => zone_node(name, corner.into(), edges.into()),
        };
        node["extras"] = for_others();
        tops.push(file.push("nodes", node));
    }
    file.push("scenes", json!({"nodes": tops}));

    let mut extras = json!(surroundings(environment));
    if !marks.is_empty() {
        extras["marks"] = json!(marks);
    }
    let generator = concat!("worldwalk ", env!("CARGO_PKG_VERSION"));
    let mut others = vec![
        ("asset", json!({"version": "2.0", "generator": generator})),
        ("scene", 0.into()),
        ("extras", json!({EXTRAS_KEY: extras})),
    ];
    if !lights.is_empty() {
        file.extensions_used.insert("KHR_lights_punctual");
        others.push(("extensions", json!({"KHR_lights_punctual": {"lights": lights}})));
    }
    file.write(&others, out)
}

fn surroundings(environment: &Environment) -> Surroundings {
    let &Environment { eye_height, start, background, fog, lighting, sky, daylight, .. } =
        environment;
    let ambient = if let Lighting::Own { ambient } = lighting { Some(ambient) } else { None };
    Surroundings {
        states_light: false,
        eye_height: Some(eye_height),
        start,
        background,
        fog,
        ambient,
        light_kind: Some(environment.light_kind),
        sky,
        daylight,
        site: environment.site.clone(),
        modelled: environment.is_modelled,
        baked: environment.is_baked,
    }
}

/// Returns the indices of the nodes that have no parent.
fn write_nodes(file: &mut Document, world: &World) -> io::Result<Vec<usize>> {
    let mut meshes = Meshes::new(world);
    // From the last to the first, so that a node's children have their indices before it does.
    let mut waiting: Vec<(Option<u32>, usize)> = Vec::new();
    for (node, index) in world.nodes.iter().zip(0..world.nodes.len() as u32).rev() {
        let placing = &node.placing;
        let stem = node.content().file.file_stem().unwrap_or_default().to_string_lossy();
        let name = placing.name.as_deref().unwrap_or(&stem);
        let mut children: Vec<usize> =
            std::iter::from_fn(|| waiting.pop_if(|(parent, _)| *parent == Some(index)))
                .map(|(_, child)| child)
                .collect();
        let mut written = new_node(name, &placing.transform, placing.solid);
        if let Some(element) = &placing.element {
            written["extras"][EXTRAS_KEY]["element"] = json!(element);
        }
        if let Some(door) = placing.door() {
            written["extras"][EXTRAS_KEY]["door"] = json!(door);
        } else if placing.lift().is_some() {
            written["extras"][EXTRAS_KEY]["lift"] = json!(placing.motion);
        }
        let sections = meshes.of(file, index, name)?;
        match &*sections {
            [only] if only.name.is_none() && only.solid && only.origin == ZERO => {
                written["mesh"] = only.contents.into()
            }
            sections => children.extend(sections.iter().map(|section| {
                let offset = Affine::moving(section.origin);
                let mut child = new_node(section.name.unwrap_or(name), &offset, section.solid);
                child["mesh"] = section.contents.into();
                file.push("nodes", child)
            })),
        }
        if index == 0 && written.get("mesh").is_none() && placing.transform == Affine::identity() {
            return Ok(children);
        } else if !children.is_empty() {
            written["children"] = children.into();
        }
        if written.get("mesh").or(written.get("children")).is_some() || placing.element.is_some() {
            waiting.push((node.parent, file.push("nodes", written)));
        }
    }
    Ok(waiting.into_iter().map(|(_, top)| top).collect())
}

fn new_node(name: &str, transform: &Affine, solid: bool) -> Value {
    let mut node = json!({"name": name});
    if !solid {
        node["extras"][EXTRAS_KEY]["solid"] = false.into();
    }
    let Some((turn, scale)) = turn_and_scale(transform) else {
        let matrix = Mat4::from(*transform);
        node["matrix"] = json!(AsRef::<[f64; 16]>::as_ref(&matrix));
        return node;
    };
    if transform.offset != ZERO {
        node["translation"] = json!(array(transform.offset));
    }
    if turn != Quaternion::one() {
        node["rotation"] = json!([turn.v.x, turn.v.y, turn.v.z, turn.s]);
    }
    if scale.iter().any(|factor| (factor - 1.0).abs() > 4.0 * f64::EPSILON) {
        node["scale"] = json!(scale);
    }
    node
}

/// An empty node that takes the cube from -1 to 1 to the zone. A sheared zone gets only its middle.
fn zone_node(name: &str, corner: Vec3, edges: Mat3) -> Value {
    let middle = Affine::moving(corner + (edges.x + edges.y + edges.z) / 2.0);
    let whole = Affine { linear: edges / 2.0, ..middle };
    new_node(name, if turn_and_scale(&whole).is_some() { &whole } else { &middle }, true)
}

/// `None` for a shear, which only a matrix can hold.
fn turn_and_scale(transform: &Affine) -> Option<(Quaternion<f64>, [f64; 3])> {
    /// A matrix that was written in f32 is square to about this.
    const SQUARE: f64 = 1e-5;
    let (linear, flip) = (transform.linear, if transform.mirrors() { -1.0 } else { 1.0 });
    let turn = Mat3::from_cols(unit(linear.x)? * flip, unit(linear.y)?, unit(linear.z)?);
    let skew = turn.transpose() * turn - Mat3::one();
    let scale = [linear.x.magnitude() * flip, linear.y.magnitude(), linear.z.magnitude()];
    (0..3)
        .all(|axis| skew[axis].magnitude() < SQUARE)
        .then(|| (Quaternion::from(turn).normalize(), scale))
}

fn posed(mut node: Value, pose: &Pose) -> Value {
    let turn = Quaternion::from_angle_y(Deg(pose.yaw)) * Quaternion::from_angle_x(Deg(pose.pitch));
    node["translation"] = json!(array(pose.eye));
    node["rotation"] = json!([turn.v.x, turn.v.y, turn.v.z, turn.s]);
    node
}

/// The light as glTF has it, and the pose of its node.
fn describe_light(light: &Light, world_size: f64) -> (Value, Pose) {
    let (mut json, position, direction, distance) = match light.emitter {
        Emitter::Sun(direction) => (json!({"type": "directional"}), ZERO, direction, 1.0),
        Emitter::Point { position, range, cone } => {
            let mut json = cone.map_or(json!({"type": "point"}), |cone| {
                    json!({"type": "spot", "spot": {"innerConeAngle": cone.inner_radians, "outerConeAngle": cone.outer_radians}})
                });
            if let Some(range) = range {
                json["range"] = range.into();
            }
            let typical_distance = range.unwrap_or(world_size) / 3.0;
            (json, position, cone.map_or(-Vec3::unit_z(), |cone| cone.direction), typical_distance)
        }
    };
    let peak = light.intensity.into_iter().fold(f32::MIN_POSITIVE, f32::max);
    json["color"] = json!(light.intensity.map(|channel| channel / peak));
    json["intensity"] = peak.into();
    if !light.physical {
        // A glTF light fades with distance, so it can match this one at only one distance.
        json["intensity"] = (f64::from(peak * CANDELA_PER_UNIT) * distance * distance).into();
        json["extras"][EXTRAS_KEY] = json!(light.intensity);
    }
    if let Some(throw) = light.throw() {
        json["extras"][EXTRAS_KEY] = json!({"throw": throw});
    }
    (json, Pose::facing(position, direction))
}
