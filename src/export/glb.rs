//! Writes GLB: a node for each placement, with a primitive for each material in it.

use super::{frozen, portable, those_that_apply};
use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, area_normal, array, narrow, unit};
use crate::base::tree::Extent;
use crate::import::gltf::EXTRAS_KEY;
use crate::import::gltf::materials::{NEAREST, WRAPS};
use crate::world::{
    Alpha, CANDELA_PER_UNIT, Emitter, Light, Material, Mesh, Primitives, Texture, World,
};
use cgmath::{Deg, Quaternion, Rotation3};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// What other programs will not see. worldwalk reads all but the spin back from `extras`.
pub fn losses(world: &World) -> Vec<&'static str> {
    those_that_apply(&[("spin", world.spins())])
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    material: u32,
    corners: usize,
    /// Flat triangles have no normals in glTF either, so they go apart from smooth ones.
    smooth: bool,
}

/// The vertex indices of each batch, by placement, group name and solidity.
type Nodes<'a> = BTreeMap<(u32, Option<&'a str>, bool), BTreeMap<Batch, Vec<u32>>>;

fn gather<'a, const N: usize>(
    world: &'a World,
    mesh: &Mesh,
    primitives: &Primitives<N>,
    nodes: &mut Nodes<'a>,
) {
    for (corners, tag) in primitives.iter() {
        let part = world.part(tag);
        let smooth = N == 3 && corners.iter().all(|&corner| mesh.normal(corner) != [0.0; 3]);
        let node = nodes.entry((part.placement, world.name_of(tag), part.solid)).or_default();
        node.entry(Batch { material: part.material, corners: N, smooth })
            .or_default()
            .extend(corners);
    }
}

pub fn write(world: &World, out: &mut dyn Write) -> io::Result<()> {
    let (mesh, lights) = frozen(world);
    let mut nodes = Nodes::new();
    gather(world, &mesh, &mesh.triangles, &mut nodes);
    gather(world, &mesh, &mesh.lines, &mut nodes);
    gather(world, &mesh, &mesh.points, &mut nodes);

    let mut file = Document {
        world,
        lists: BTreeMap::new(),
        binary: Vec::new(),
        materials: FxHashMap::default(),
        images: FxHashMap::default(),
    };
    for ((placement, name, solid), batches) in nodes {
        let primitives = batches
            .into_iter()
            .map(|(batch, indices)| file.primitive(&mesh, batch, indices))
            .collect::<io::Result<Vec<_>>>()?;
        let stem = world.placements[placement as usize]
            .file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let index = file.push("meshes", json!({"primitives": primitives}));
        let mut node = json!({"name": name.unwrap_or(&stem), "mesh": index, "translation": array(mesh.origin)});
        if !solid {
            node["extras"][EXTRAS_KEY]["solid"] = false.into();
        }
        file.push("nodes", node);
    }
    let lights: Vec<Value> =
        lights.iter().enumerate().map(|(index, light)| file.light(index, light)).collect();
    let start = world.environment.start.map(|start| Pose {
        eye: Vec3::from(start.feet) + UP * world.eye_height(),
        yaw: start.yaw,
        pitch: start.pitch,
    });
    for pose in start.iter().chain(&world.cameras) {
        let camera = file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 60f64.to_radians(), "znear": world.eye_height() / 20.0}}));
        file.push("nodes", placed(json!({"name": "start", "camera": camera}), pose));
    }
    file.finish(lights, out)
}

fn placed(mut node: Value, pose: &Pose) -> Value {
    let turn = Quaternion::from_angle_y(Deg(pose.yaw)) * Quaternion::from_angle_x(Deg(pose.pitch));
    node["translation"] = json!(array(pose.eye));
    node["rotation"] = json!([turn.v.x, turn.v.y, turn.v.z, turn.s]);
    node
}

struct Document<'a> {
    world: &'a World,
    lists: BTreeMap<&'static str, Vec<Value>>,
    binary: Vec<u8>,
    materials: FxHashMap<(u32, bool), usize>,
    images: FxHashMap<u32, usize>,
}

impl Document<'_> {
    fn push(&mut self, list: &'static str, value: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(value);
        list.len() - 1
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>, mut view: Value) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytes);
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), start.into(), (self.binary.len() - start).into());
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn floats<const N: usize>(
        &mut self,
        vertices: &[u32],
        value: impl Fn(u32) -> [f32; N],
        mut accessor: Value,
    ) -> Value {
        let bytes = vertices.iter().flat_map(|&vertex| value(vertex)).flat_map(f32::to_le_bytes);
        accessor["bufferView"] = self.view(bytes, json!({"target": VERTEX_DATA})).into();
        (accessor["componentType"], accessor["count"], accessor["type"]) =
            (5126.into(), vertices.len().into(), format!("VEC{N}").into());
        self.push("accessors", accessor).into()
    }

    fn primitive(&mut self, mesh: &Mesh, batch: Batch, mut indices: Vec<u32>) -> io::Result<Value> {
        let material = &self.world.materials[batch.material as usize];
        if batch.smooth {
            face_the_normals(mesh, material, &mut indices);
        }
        let (mut renumbered, mut vertices) = (FxHashMap::default(), Vec::new());
        for index in &mut indices {
            *index = *renumbered.entry(*index).or_insert_with(|| {
                vertices.push(*index);
                vertices.len() as u32 - 1
            });
        }
        let position = |vertex: u32| mesh.positions[vertex as usize];
        let extent = vertices
            .iter()
            .map(|&vertex| Extent::point(position(vertex)))
            .fold(Extent::EMPTY, Extent::union);
        let mut attributes = json!({"POSITION": self.floats(&vertices, position, json!({"min": extent.min, "max": extent.max}))});
        if batch.smooth {
            attributes["NORMAL"] = self.floats(&vertices, |vertex| mesh.normal(vertex), json!({}));
        }
        if material.texture.or(material.emission_texture).is_some() {
            attributes["TEXCOORD_0"] = self.floats(
                &vertices,
                |vertex| [mesh.uv(vertex)[0], 1.0 - mesh.uv(vertex)[1]],
                json!({}),
            );
        }
        if vertices.iter().any(|&vertex| mesh.color(vertex) != [1.0; 4]) {
            attributes["COLOR_0"] = self.floats(&vertices, |vertex| mesh.color(vertex), json!({}));
        }
        let view = self.view(
            indices.iter().flat_map(|index| index.to_le_bytes()),
            json!({"target": INDEX_DATA}),
        );
        let indices = self.push("accessors", json!({"bufferView": view, "componentType": 5125, "count": indices.len(), "type": "SCALAR"}));
        let material = self.material(
            batch.material,
            batch.corners < 3 || material.unlit || !self.world.is_lit(),
        )?;
        let mode = [0, 1, 4][batch.corners - 1];
        Ok(
            json!({"attributes": attributes, "indices": indices, "material": material, "mode": mode}),
        )
    }

    fn material(&mut self, id: u32, unlit: bool) -> io::Result<usize> {
        if let Some(&index) = self.materials.get(&(id, unlit)) {
            return Ok(index);
        }
        let source = self.world.materials[id as usize];
        let mut material = json!({"doubleSided": source.two_sided, "pbrMetallicRoughness": {"baseColorFactor": source.color, "metallicFactor": 0}});
        if let Some(texture) = source.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(texture)?;
        }
        match source.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => material["alphaMode"] = "BLEND".into(),
            Alpha::Cutout(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) =
                    ("MASK".into(), cutoff.max(0.0).into())
            }
        }
        if unlit {
            material["extensions"] = json!({"KHR_materials_unlit": {}});
        } else if source.emission != [0.0; 3] {
            material["emissiveFactor"] = json!(source.emission);
            if let Some(texture) = source.emission_texture {
                material["emissiveTexture"] = self.texture(texture)?;
            }
        }
        let index = self.push("materials", material);
        self.materials.insert((id, unlit), index);
        Ok(index)
    }

    fn texture(&mut self, texture: Texture) -> io::Result<Value> {
        if !self.images.contains_key(&texture.image) {
            let image = &self.world.images[texture.image as usize];
            let (format, bytes) = portable(image)?;
            let view = self.view(bytes.iter().copied(), json!({}));
            let name = image
                .name
                .as_deref()
                .and_then(|name| name.rsplit(['/', '\\']).next())
                .unwrap_or("stand-in");
            let index = self.push(
                "images",
                json!({"name": name, "bufferView": view, "mimeType": format.to_mime_type()}),
            );
            self.images.insert(texture.image, index);
        }
        let [wrap_s, wrap_t] = texture
            .wrap
            .map(|wrap| WRAPS.iter().find(|known| known.1 == wrap).map(|known| known.0));
        let (magnify, minify) = if texture.nearest { (NEAREST, NEAREST) } else { (9729, 9987) };
        let sampler = self.push(
            "samplers",
            json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": magnify, "minFilter": minify}),
        );
        Ok(
            json!({"index": self.push("textures", json!({"source": self.images[&texture.image], "sampler": sampler}))}),
        )
    }

    fn light(&mut self, index: usize, light: &Light) -> Value {
        let (mut json, position, direction, distance) = match light.emitter {
            Emitter::Sun(direction) => {
                (json!({"type": "directional"}), Vec3::new(0.0, 0.0, 0.0), direction, 1.0)
            }
            Emitter::Point { position, range, cone } => {
                let mut json = cone.map_or(json!({"type": "point"}), |cone| {
                    json!({"type": "spot", "spot": {"innerConeAngle": cone.inner_radians, "outerConeAngle": cone.outer_radians}})
                });
                if let Some(range) = range {
                    json["range"] = range.into();
                }
                let typical_distance = range.unwrap_or(self.world.bounds.diagonal()) / 3.0;
                (
                    json,
                    position,
                    cone.map_or(-Vec3::unit_z(), |cone| cone.direction),
                    typical_distance,
                )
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
        let node =
            json!({"name": "light", "extensions": {"KHR_lights_punctual": {"light": index}}});
        self.push("nodes", placed(node, &Pose::facing(position, direction)));
        json
    }

    fn finish(mut self, lights: Vec<Value>, out: &mut dyn Write) -> io::Result<()> {
        self.push("scenes", json!({"nodes": (0..self.lists["nodes"].len()).collect::<Vec<_>>()}));
        self.push("buffers", json!({"byteLength": self.binary.len()}));
        let extensions = [
            ("KHR_materials_unlit", self.materials.keys().any(|key| key.1)),
            ("KHR_lights_punctual", !lights.is_empty()),
        ];
        those_that_apply(&extensions)
            .into_iter()
            .for_each(|name| _ = self.push("extensionsUsed", name.into()));
        let mut root = Value::Object(
            self.lists
                .into_iter()
                .map(|(name, list)| (name.to_owned(), list.into()))
                .collect::<Map<_, _>>(),
        );
        root["asset"] = json!({"version": "2.0", "generator": concat!("worldwalk ", env!("CARGO_PKG_VERSION"))});
        root["scene"] = 0.into();
        if !lights.is_empty() {
            root["extensions"]["KHR_lights_punctual"]["lights"] = lights.into();
        }
        if !self.world.is_foreign() {
            root["extras"][EXTRAS_KEY] = json!(self.world.environment);
            root["extras"][EXTRAS_KEY]["eye_height"] = self.world.eye_height().into();
        }

        let mut text = serde_json::to_vec(&root)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| {
            u32::try_from(bytes)
                .map(u32::to_le_bytes)
                .map_err(|_| io::Error::other("a GLB cannot hold more than 4 GiB"))
        };
        let (all, text_length, binary_length) = (
            length(28 + text.len() + self.binary.len())?,
            length(text.len())?,
            length(self.binary.len())?,
        );
        let parts: [&[u8]; 9] = [
            b"glTF",
            &2u32.to_le_bytes(),
            &all,
            &text_length,
            b"JSON",
            &text,
            &binary_length,
            b"BIN\0",
            &self.binary,
        ];
        parts.into_iter().try_for_each(|part| out.write_all(part))
    }
}

/// Here the side facing the eye is lit however a triangle is wound, but glTF goes by the winding.
fn face_the_normals(mesh: &Mesh, material: &Material, indices: &mut [u32]) {
    for corners in indices.as_chunks_mut::<3>().0.iter_mut().filter(|_| material.two_sided) {
        let facing =
            unit(area_normal(corners.map(|corner| mesh.position(corner)))).map_or([0.0; 3], narrow);
        let agreement: f32 = corners
            .iter()
            .flat_map(|&corner| (0..3).map(move |axis| mesh.normal(corner)[axis] * facing[axis]))
            .sum();
        if agreement < 0.0 {
            corners.swap(1, 2);
        }
    }
}
