//! The parts of glTF 2.0 that are read. Transforms stay in f64, for models in map coordinates.

use crate::base::diagnostic::{Diagnostic, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::BTreeMap;

/// Declares structs in which every field may be absent, as most may in glTF.
macro_rules! objects {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$note])* pub $field: $kind,)* }
    )*};
}

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<IgnoredAny>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<Shading>,
        buffers: Vec<Buffer>,
        extensions: RootExtensions,
        extras: Value,
    }
    Header { asset: Asset, }
    Asset { version: String, generator: Value, }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(rename = "CESIUM_RTC")] rtc: Rtc,
    }
    Rtc { center: [f64; 3], }
    Lights { lights: Vec<Light>, }
    Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f64>,
        spot: Spot,
        extras: Value,
    }
    Spot { inner_cone_angle: f64, outer_cone_angle: Option<f64>, }
    Camera { r#type: String, }
    Scene { nodes: Vec<usize>, }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
        extras: Value,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<NodeLight>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool>, }
    NodeLight { light: usize, }
    Instancing { attributes: BTreeMap<String, usize>, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f64>, }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: PrimitiveExtensions,
        extras: Value,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>, }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Pbr,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
        extras: Value,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] glow: Glow,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] gloss: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse>, }
    Glow { emissive_strength: Option<f32>, }
    TextureUse { index: usize, tex_coord: u32, scale: Option<f32>, strength: Option<f32>, extensions: TextureUseExtensions, }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform, }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32>, }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: OtherImage,
        #[serde(rename = "KHR_texture_basisu")] basisu: OtherImage,
    }
    OtherImage { source: Option<usize>, }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32, }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<usize>, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseList, values: SparseList, }
    SparseList { buffer_view: usize, byte_offset: usize, component_type: u32, }
    Shading {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, }
}

/// Under this name in `extras`, `convert` keeps what glTF has no words for.
pub const EXTRAS_KEY: &str = "worldwalk";

pub fn damaged(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-gltf", problem).advise("export or download the model again")
}

pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        damaged(format!("{what} index {index} is out of range: there are {}", list.len()))
    })
}

/// The `extras` of something that `convert` adds only for other programs, and that is not read back.
pub fn for_others() -> Value {
    serde_json::json!({EXTRAS_KEY: {"for_others": true}})
}

pub fn is_for_others(extras: &Value) -> bool {
    extras[EXTRAS_KEY]["for_others"] == true
}
