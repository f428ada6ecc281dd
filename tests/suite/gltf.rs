//! glTF, with files put together here.

use crate::models::unlit;
use crate::support::*;
use base64::Engine;
use serde_json::{Value, json};

/// A square from -1 to 1 that faces +Z, with U and V.
#[derive(Clone)]
pub struct File {
    pub root: Value,
    binary: Vec<u8>,
}

impl File {
    pub fn new() -> Self {
        let root = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "name": "pane"}], "accessors": [], "bufferViews": []});
        let mut file = Self { root, binary: Vec::new() };
        let positions =
            file.floats("VEC3", &[-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0]);
        let uvs = file.floats("VEC2", &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let indices = file.accessor(
            &[0, 1, 2, 0, 2, 3],
            json!({"componentType": 5121, "count": 6, "type": "SCALAR"}),
        );
        file.root["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "indices": indices, "material": 0}]}]);
        file.root["materials"] = json!([{}]);
        file
    }

    fn push(&mut self, list: &str, value: Value) -> usize {
        self.root[list].as_array_mut().unwrap().push(value);
        self.root[list].as_array().unwrap().len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.view(bytes).into();
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, kind: &str, floats: &[f32]) -> usize {
        let width = kind.strip_prefix("VEC").map_or(16, |width| width.parse().unwrap());
        self.accessor(
            bytemuck::cast_slice(floats),
            json!({"componentType": 5126, "count": floats.len() / width, "type": kind}),
        )
    }

    /// Sets the value at a path such as `nodes/0/scale`.
    pub fn with(&self, path: &str, value: Value) -> Self {
        let mut file = self.clone();
        *path.split('/').fold(&mut file.root, |slot, key| {
            if let Ok(index) = key.parse::<usize>() { &mut slot[index] } else { &mut slot[key] }
        }) = value;
        file
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self
            .with("buffers", json!([{"byteLength": self.binary.len()}]))
            .root
            .to_string()
            .into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |length: usize| (length as u32).to_le_bytes();
        [
            &b"glTF\x02\0\0\0"[..],
            &length(28 + text.len() + self.binary.len()),
            &length(text.len()),
            b"JSON",
            &text,
            &length(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    pub fn saved(&self) -> Folder {
        Folder::with("m.glb", self.glb())
    }

    pub fn check(&self) -> Value {
        self.saved().check("m.glb")
    }
}

pub const PRIMITIVE: &str = "meshes/0/primitives/0";

#[test]
fn nodes_instances_and_skins_place_meshes() {
    let half = 0.5f64.sqrt();
    let nested = json!([{"children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4000000.25, 0, 0, 1]}, {"mesh": 0, "scale": [2, 3, 1], "rotation": [0, half, 0, half], "translation": [0, 10, 0]}]);
    assert_bounds(
        &File::new().with("nodes", nested).check(),
        [4000000.25, 7.0, -2.0],
        [4000000.25, 13.0, 2.0],
    );

    let mut file = File::new();
    let (moves, scales) = (
        file.floats("VEC3", &[0.0, 0.0, 0.0, 5.0, 0.0, 1.0]),
        file.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
    );
    let report = file
        .with(
            "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
            json!({"TRANSLATION": moves, "SCALE": scales}),
        )
        .check();
    assert_bounds(&report, [-1.0, -2.0, 0.0], [7.0, 2.0, 1.0]);
    assert_eq!(report["triangles"], 4);

    let (joints, weights) = (
        file.accessor(&[0; 16], json!({"componentType": 5121, "count": 4, "type": "VEC4"})),
        file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4)),
    );
    let skinned = file.with("nodes", json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9], "children": [1]}, {"scale": [0.5, 0.5, 0.5]}])).with("skins", json!([{"joints": [1]}]));
    let skinned = skinned
        .with(&format!("{PRIMITIVE}/attributes/JOINTS_0"), joints.into())
        .with(&format!("{PRIMITIVE}/attributes/WEIGHTS_0"), weights.into());
    assert_bounds(&skinned.check(), [-4.5, -4.5, 0.0], [4.5, 4.5, 0.0]);
    assert_eq!(File::new().saved().end("m.glb", "pose 0 0 1 0 0", "").looking_at["name"], "pane");
}

#[test]
fn every_primitive_mode_has_its_count() {
    for (mode, kind, count) in [
        (0, "points", 4),
        (1, "lines", 2),
        (2, "lines", 4),
        (3, "lines", 3),
        (4, "triangles", 1),
        (5, "triangles", 2),
        (6, "triangles", 2),
    ] {
        assert_eq!(
            File::new()
                .with(PRIMITIVE, json!({"attributes": {"POSITION": 0}, "mode": mode}))
                .check()[kind],
            count
        );
    }
}

#[test]
fn sparse_quantized_and_compressed_data_are_unpacked() {
    let mut file = File::new();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[1.0, 7.0, 2.0f32])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_bounds(
        &file.with("accessors/0/sparse", sparse).check(),
        [-1.0, -1.0, 0.0],
        [1.0, 7.0, 2.0],
    );

    let corners = [[-32767, 0, 0, 0], [32767, 0, 0, 0], [0, 16384, 0, 0], [0, 0, -32767, 0i16]];
    let packed = meshopt::encoding::encode_vertex_buffer_level(&corners, 2, Some(0)).unwrap();
    let view = file.view(&packed);
    let mut extension = file.root["bufferViews"][view].clone();
    (extension["count"], extension["byteStride"], extension["mode"]) =
        (4.into(), 8.into(), "ATTRIBUTES".into());
    let file = file.with(&format!("bufferViews/{view}"), json!({"buffer": 1, "byteLength": 32, "byteStride": 8, "extensions": {"EXT_meshopt_compression": extension}}));
    let file = file.with("accessors/0", json!({"bufferView": view, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"}));
    assert_bounds(&file.check(), [-1.0, 0.0, -1.0], [1.0, 0.5, 0.0]);
    assert_eq!(abuse(&Folder::new(), "m.glb", &file.glb()), [0; 0]);
}

#[test]
fn draco_data_is_unpacked() {
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
        PointAttribute,
    };
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
    positions.buffer_mut().write(
        0,
        bytemuck::cast_slice(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 3.0, 0.0, 0.0, 3.0, 4.0f32]),
    );
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    mesh.add_attribute(positions);
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&[0, 1, 2, 0, 2, 3]);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut file = File::new();
    let view = file.view(packed.data());
    let extension =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}});
    let file = file.with(
        PRIMITIVE,
        json!({"attributes": {"POSITION": 0}, "indices": 2, "extensions": extension}),
    );
    assert_bounds(&file.check(), [0.0; 3], [2.0, 3.0, 4.0]);
    assert_eq!(abuse(&Folder::new(), "m.glb", &file.glb()), [0; 0]);
}

#[test]
fn materials_have_their_colour_alpha_emission_and_sides() {
    let seen = |material: Value| unlit(&File::new().with("materials/0", material).saved(), "m.glb");
    let base = json!({"baseColorFactor": [0.5, 0.0, 1.0, 0.4]});
    let full = [level(0.5), 0.0, 255.0];
    assert_near(seen(json!({"pbrMetallicRoughness": base})), full, 1.0);
    assert_near(
        seen(json!({"pbrMetallicRoughness": base, "alphaMode": "BLEND"})),
        full.map(|level| 0.4 * level),
        1.5,
    );
    assert_near(seen(json!({"pbrMetallicRoughness": base, "alphaMode": "MASK"})), [0.0; 3], 0.0);
    assert_near(
        seen(json!({"pbrMetallicRoughness": base, "alphaMode": "MASK", "alphaCutoff": 0.3})),
        full,
        1.0,
    );
    assert_near(
        seen(json!({"pbrMetallicRoughness": base, "emissiveFactor": [0, 0.2, 0]})),
        [level(0.5), level(0.2), 255.0],
        1.0,
    );
    let direct = File::new().with(
        "materials/0",
        json!({"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}}),
    );
    assert_near(centre(&direct.saved().render("m.glb")), full, 1.0);

    for (scale, two_sided, shows) in [
        ([1, 1, 1], false, true),
        ([-1, 1, 1], false, true),
        ([1, 1, -1], false, false),
        ([1, 1, -1], true, true),
    ] {
        let file = File::new()
            .with("nodes/0/scale", json!(scale))
            .with("materials/0/doubleSided", two_sided.into());
        assert_eq!(unlit(&file.saved(), "m.glb")[0] > 0.0, shows);
    }
}

#[test]
fn textures_follow_their_samplers_and_transforms() {
    let file = File::new().with("images", json!([{"uri": "a%20b.webp"}])).with(
        "textures",
        json!([{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]),
    );
    let top_row = |wrap: u32, transform: Value| {
        let material = json!({"extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}});
        let folder = file
            .with("materials/0", material)
            .with("samplers", json!([{"magFilter": 9728, "wrapS": wrap}]))
            .saved();
        let picture = folder
            .paint("a b.webp", &[[[10; 3], [20; 3]], [[30; 3], [40; 3]]])
            .render("m.glb --at 0,0,1 --set camera.fov=90");
        [2, 30, 35, 62].map(|x| picture[(x, 2)][0])
    };
    assert_eq!(top_row(10497, json!({})), [10, 10, 20, 20]);
    assert_eq!(top_row(10497, json!({"scale": [2, 1]})), [10, 20, 10, 20]);
    assert_eq!(top_row(33648, json!({"scale": [2, 1]})), [10, 20, 20, 10]);
    assert_eq!(top_row(33071, json!({"scale": [2, 1], "offset": [0, 0.5]})), [30, 40, 40, 40]);
    // A quarter turn takes (u, v) to (v, -u).
    assert_eq!(top_row(10497, json!({"rotation": std::f64::consts::FRAC_PI_2})), [30, 30, 10, 10]);
    assert_eq!(
        problems(
            &file
                .with("samplers", json!([{}]))
                .with("materials/0/emissiveTexture/index", 0.into())
                .check()
        ),
        ["warning missing-texture null"]
    );
}

#[test]
fn lamps_fade_with_distance_and_never_burn_out() {
    let lit_by = |light: Value, distance: f64| {
        let file = File::new().with("nodes", json!([{"mesh": 0}, {"translation": [0, 0, distance], "extensions": {"KHR_lights_punctual": {"light": 0}}}]));
        file.with("scenes/0/nodes", json!([0, 1]))
            .with("extensions/KHR_lights_punctual/lights", json!([light]))
            .saved()
            .render("m.glb --at 0,0,1.8")
    };
    let blender = json!({"type": "point", "intensity": 54351});
    let levels =
        [0.5, 3.0, 6.0, 30.0, -5.0].map(|distance| centre(&lit_by(blender.clone(), distance))[0]);
    assert!(
        levels[0] < 254.0 && levels[4] > 60.0 && levels.windows(2).all(|pair| pair[0] > pair[1]),
        "{levels:?}"
    );
    // Four times the candela at twice the distance is the same light.
    assert_near(
        centre(&lit_by(json!({"type": "point", "intensity": 4 * 54351}), 12.0)),
        [levels[2]; 3],
        1.0,
    );
    assert_eq!(
        centre(&lit_by(json!({"type": "point", "intensity": 54351, "range": 2}), 3.0))[0],
        levels[4]
    );
    let spot =
        lit_by(json!({"type": "spot", "intensity": 54351, "spot": {"outerConeAngle": 0.1}}), 3.0);
    assert_near([centre(&spot)[0], pixel(&spot, 10, 32)[0]], [levels[1], levels[4]], 3.0);
}

#[test]
fn a_camera_is_the_start_only_at_about_eye_height() {
    let start = |height: f64| {
        let half = 0.5f64.sqrt();
        let nodes = json!([{"mesh": 0, "scale": [9, 9, 9], "rotation": [-half, 0, 0, half]}, {"camera": 0, "translation": [2, height, 3], "rotation": [0, half, 0, half]}]);
        File::new()
            .with("nodes", nodes)
            .with("scenes/0/nodes", json!([0, 1]))
            .with("cameras", json!([{"type": "perspective"}]))
            .check()["start"]
            .clone()
    };
    assert_eq!(
        start(1.7),
        json!({"eye": [2.0, 1.7, 3.0], "yaw": 90.0, "pitch": 0.0, "mode": "walk"})
    );
    assert_eq!(start(5.0)["eye"][1], 1.6);
}

#[test]
fn damage_is_a_quick_error_that_names_it() {
    let file = File::new();
    for (path, value, words) in [
        ("accessors/0/count", json!(3), "index 3 is out of range"),
        ("accessors/0/count", json!(u64::MAX), "does not fit"),
        ("accessors/2/count", json!(4_000_000_000u64), "50 million"),
        (
            "accessors/0",
            json!({"count": 9_000_000, "componentType": 5126, "type": "VEC3"}),
            "no data",
        ),
        ("meshes/0/primitives/0/indices", json!(9), "accessor index 9"),
        ("bufferViews/0/byteLength", json!(9999), "cut short"),
        ("nodes/0/children", json!([0]), "cycle"),
        ("extensionsRequired", json!(["MSFT_texture_dds"]), "`MSFT_texture_dds`"),
        ("asset/version", json!("1.0"), "not glTF 2.0"),
    ] {
        file.with(path, value).saved().run("check m.glb").fails_with(words);
    }
    let as_text = |uri: String| file.with("buffers", json!([{"uri": uri}])).root.to_string();
    Folder::with("m.gltf", as_text("https://example.com/m.bin".into()))
        .run("check m.gltf")
        .fails_with("URL");
    Folder::with("m.gltf", as_text("m.bin".into()))
        .write("m.bin", &file.binary)
        .run("check m.gltf")
        .succeeds();
    let inline = as_text(format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(&file.binary)
    ));
    assert_eq!(abuse(&Folder::new(), "m.gltf", inline.as_bytes()), [0; 0]);

    let rich = file
        .with("animations", json!([{}, {}]))
        .with("materials/0/normalTexture", json!({"index": 0}));
    assert_eq!(problems(&rich.check()), ["warning left-out null"]);
}

#[test]
fn each_map_follows_its_own_uv_set_and_survives_convert() {
    let mut file = File::new();
    let mirrored = file.floats("VEC2", &[1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    let material = json!({
        "name": "sign", "emissiveFactor": [0, 0.5, 0], "emissiveTexture": {"index": 0, "texCoord": 1},
        "normalTexture": {"index": 1, "scale": 0.5}, "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0}, "metallicFactor": 0.25, "roughnessFactor": 0.5},
    });
    let folder = (file.with(&format!("{PRIMITIVE}/attributes/TEXCOORD_1"), mirrored.into()))
        .with("materials/0", material)
        .with("images", json!([{"uri": "half.png"}, {"uri": "bumps.png"}]))
        .with("textures", json!([{"source": 0, "sampler": 0}, {"source": 1}]))
        .with("samplers", json!([{"magFilter": 9728}]))
        .saved();
    folder.paint("half.png", &[[[255; 3], [0; 3]]]).paint("bumps.png", &[[[128, 128, 255]]]);
    folder.run("convert m.glb again.glb").succeeds();
    for name in ["m.glb", "again.glb"] {
        let picture = folder.write("w.txt", format!("PLACE {name}")).render("w.txt --at 0,0,1");
        assert_eq!([picture[(9, 32)].0, picture[(55, 32)].0], [[255, 0, 0], [0, 255, 0]]);
        let materials = folder.load(name).world.unwrap().materials;
        let look = materials
            .iter()
            .find(|material| material.name.as_deref() == Some("sign"))
            .unwrap()
            .look;
        assert_eq!(
            (look.metal, look.roughness, look.glow, look.normal_map.unwrap().1),
            (0.25, 0.5, [0.0, 4.0, 0.0], 0.5)
        );
    }
}

#[test]
fn any_depth_of_nodes_and_a_flattening_scale_keep_their_mesh() {
    let mut nodes: Vec<_> = (1..=50_000)
        .map(|next| json!({"children": [next], "translation": [0.001, 0, 0]}))
        .collect();
    nodes.push(json!({"mesh": 0, "scale": [1, 1, 0]}));
    let folder = File::new().with("nodes", nodes.into()).saved();
    assert_bounds(&folder.check("m.glb"), [49.0, -1.0, 0.0], [51.0, 1.0, 0.0]);
    assert_eq!(folder.end("m.glb", "pose 50 0 3 0 0", "").looking_at["distance"], 3.0);
}
