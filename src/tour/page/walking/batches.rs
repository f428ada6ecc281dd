//! Gathers all that is shown into one list of vertices, and a few batches that each take one draw call.

use super::images::Images;
use super::lighting;
use super::movers::Movers;
use super::numbers::{packed, rows};
use crate::base::geometry::{Vec3, array, narrow, unit_or_zero, widen};
use crate::light::AmbientCube;
use crate::render::Attributes;
use crate::render::web::{Call, WebShading};
use crate::scene::{Kind, Scene};
use crate::settings::Filter;
use crate::world::{Alpha, Look, Vertex};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// Positions are kept to this share of an eye height, unless they would then overflow.
const POSITION_UNIT: f64 = 1.0 / 16384.0;
/// S and T are kept to a sixteenth of a texel of the widest texture, and normals and colours to these.
const UV_UNIT: f64 = 1.0 / 65536.0;
const NORMAL_UNIT: f64 = 1.0 / 256.0;
const COLOR_UNIT: f64 = 1.0 / 4096.0;

/// Glass comes last, and what stands still first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    is_glass: bool,
    mover: Option<usize>,
    /// The instance, if it has a light probe of its own.
    probed: Option<u32>,
    material: u32,
    attributes: Attributes,
    /// It is last, so that doors which are not fading can share the call of the batch before them.
    fading_door: Option<u32>,
}

pub struct Batcher<'a> {
    pub scene: &'a Scene,
    pub origin: Vec3,
    pub movers: &'a Movers<'a>,
    pub probes: FxHashMap<u32, AmbientCube>,
    pub shading: WebShading<'a>,
    pub images: Images,
    pub filter: Filter,
}

#[derive(Default)]
pub struct Geometry {
    vertices: Vec<Vertex>,
    indices: Vec<i32>,
    batches: Vec<Value>,
}

impl Batcher<'_> {
    pub fn geometry(&mut self) -> Geometry {
        let (mut geometry, mut last) = (Geometry::default(), None);
        for (key, triangles) in self.sorted() {
            let (look, first) =
                (self.scene.world.materials[key.material as usize].look, geometry.indices.len());
            let call = self.shading.call(&look, key.attributes);
            let faded = key
                .fading_door
                .map(|_| self.shading.call(&Look { alpha: Alpha::Blend, ..look }, key.attributes));
            let reads = faded.iter().fold(call.reads, |reads, faded| reads.union(faded.reads));
            self.add_triangles(&mut geometry, &triangles, reads);
            let door = key.fading_door.map(|door| self.scene.doors().all[door as usize].bounds);
            let kind = Some(Key { fading_door: None, ..key });
            geometry.batches.push(json!({
                "isLikeLast": std::mem::replace(&mut last, kind) == kind && !key.is_glass,
                "first": first, "count": geometry.indices.len() - first, "call": self.call(call),
                "isGlass": key.is_glass, "isTwoSided": look.two_sided, "isBackdrop": look.is_backdrop,
                "nearer": i8::from(look.wins_ties || key.is_glass) - i8::from(look.is_ground),
                "mover": key.mover, "probe": key.probed.map(|instance| lighting::probe(&self.probes[&instance])),
                "door": door.zip(faded).map(|(door, faded)| json!({"bounds": self.movers.bounds(door), "call": self.call(faded)})),
            }));
        }
        geometry
    }

    /// The instance and the index of each triangle of each batch.
    fn sorted(&self) -> BTreeMap<Key, Vec<(u32, u32)>> {
        let (scene, mut batches) = (self.scene, BTreeMap::<Key, Vec<_>>::new());
        for (placed, instance) in scene.instances().iter().zip(0..) {
            let (mesh, mover) = (scene.mesh(instance), self.movers.carrying(placed.node));
            let probed = self.probes.contains_key(&instance).then_some(instance);
            for triangle in 0..mesh.triangles.len() as u32 {
                let face = scene.face(instance, Kind::Triangles, triangle);
                let key = Key {
                    is_glass: scene.world.look(face).alpha == Alpha::Blend,
                    mover,
                    probed,
                    fading_door: scene.fading_door_of(face).filter(|_| scene.state.passes_doors),
                    material: scene.world.material_of(face),
                    attributes: Attributes::of(mesh),
                };
                if scene.is_shown(face) {
                    batches.entry(key).or_default().push((instance, triangle));
                }
            }
        }
        batches
    }

    /// Vertices keep only the attributes that are read.
    fn add_triangles(&self, into: &mut Geometry, triangles: &[(u32, u32)], reads: Attributes) {
        for run in triangles.chunk_by(|a, b| a.0 == b.0) {
            let (mesh, placement) =
                (self.scene.mesh(run[0].0), self.scene.instance(run[0].0).at_rest);
            let (for_normals, mut numbers) = (placement.for_normals(), FxHashMap::default());
            let placed = |index: u32| Vertex {
                position: placement.point(mesh.offset(index)) - self.origin,
                uv: reads.uvs[0].then(|| mesh.uv(0, index)),
                second_uv: reads.uvs[1].then(|| mesh.uv(1, index)),
                normal: reads
                    .normals
                    .then(|| narrow(unit_or_zero(for_normals * widen(mesh.normal(index))))),
                color: reads.colors.then(|| mesh.color(index)),
            };
            for &(_, triangle) in run {
                let [a, b, c] = mesh.triangles.corners[triangle as usize];
                for index in if placement.mirrors() { [a, c, b] } else { [a, b, c] } {
                    let added = || {
                        into.vertices.push(placed(index));
                        into.vertices.len() as i32 - 1
                    };
                    into.indices.push(*numbers.entry(index).or_insert_with(added));
                }
            }
        }
    }

    fn call(&mut self, Call { program, uniforms, maps, .. }: Call) -> Value {
        let maps = maps
            .into_iter()
            .map(|(name, map)| (name.into(), self.images.sampler(map, self.filter)));
        json!({"program": program, "uniforms": uniforms, "maps": Map::from_iter(maps)})
    }
}

impl Geometry {
    /// The attributes go by their names in the shader, each with its width. One that no vertex has is left out.
    pub fn json(self, eye_height: f64) -> Value {
        let position = |vertex: &Vertex| Some(array(vertex.position));
        let mut attributes = Map::new();
        let all = [
            ("position", self.attribute(position, POSITION_UNIT * eye_height)),
            ("uv0", self.attribute(|vertex| vertex.uv, UV_UNIT)),
            ("uv1", self.attribute(|vertex| vertex.second_uv, UV_UNIT)),
            ("normal", self.attribute(|vertex| vertex.normal, NORMAL_UNIT)),
            ("color", self.attribute(|vertex| vertex.color, COLOR_UNIT)),
        ];
        attributes
            .extend(all.into_iter().filter_map(|(name, values)| Some((name.into(), values?))));
        json!({"attributes": attributes, "indices": packed(self.indices, &[1], 1.0), "batches": self.batches})
    }

    fn attribute<T: Into<f64> + Copy, const N: usize>(
        &self,
        of: impl Fn(&Vertex) -> Option<[T; N]>,
        unit: f64,
    ) -> Option<Value> {
        const MOST_UNITS: f64 = (1 << 30) as f64;
        let all = self.vertices.iter().map(|vertex| of(vertex).map(|own| own.map(T::into)));
        let farthest = all.clone().flatten().flatten().map(f64::abs).reduce(f64::max)?;
        let values = all.map(|own| own.unwrap_or([0.0; N]));
        Some(json!({"width": N, "values": rows(values, unit.max(farthest / MOST_UNITS))}))
    }
}
