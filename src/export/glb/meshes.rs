//! Meshes, each written once however often it is placed.

use super::document::Document;
use super::materials::Materials;
use super::normals;
use crate::base::Anchors;
use crate::base::geometry::{Vec3, area_normal, narrow, widen};
use crate::base::tree::Extent;
use crate::import::gltf::for_others;
use crate::world::{BARE, Look, Mesh, Node, Tag, World};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

/// In the world's units. f32 holds a millimetre this far out, so only what is farther is split off.
const ANCHOR_REACH: f64 = 16_384.0;

/// As much of a mesh as can be one node: it has one name, one solidity and one origin.
#[derive(Clone)]
pub struct Section<'a, T> {
    pub name: Option<&'a str>,
    pub solid: bool,
    pub origin: Vec3,
    pub contents: T,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    material: u32,
    corners: usize,
    /// The normals of flat triangles are not read back, so they go apart from smooth ones.
    smooth: bool,
}

/// Primitives that still lack their material, which can differ from copy to copy.
type Geometry<'a> = Vec<Section<'a, Vec<(Batch, Value)>>>;
/// The vertex indices of each batch, by name, solidity and anchor.
type Gathered<'a> = BTreeMap<(Option<&'a str>, bool, usize), BTreeMap<Batch, Vec<u32>>>;
/// Sections, each with the index of its glTF mesh.
pub type Written<'a> = Rc<[Section<'a, usize>]>;

pub struct Meshes<'a> {
    world: &'a World,
    materials: Materials<'a>,
    geometry: FxHashMap<u32, Geometry<'a>>,
    written: FxHashMap<(u32, [u32; 2]), Written<'a>>,
}

impl<'a> Meshes<'a> {
    pub fn new(world: &'a World) -> Self {
        Self {
            world,
            materials: Materials::new(world),
            geometry: FxHashMap::default(),
            written: FxHashMap::default(),
        }
    }

    /// The sections of the node at this index. `name` is for those that have none.
    pub fn of(&mut self, file: &mut Document, index: u32, name: &str) -> io::Result<Written<'a>> {
        let (world, node): (_, &Node) = (self.world, self.world.node(index));
        let Some(id) = node.content().mesh else { return Ok(Rc::default()) };
        if let Some(written) = self.written.get(&(id, node.bare)) {
            return Ok(written.clone());
        }
        let geometry = self.geometry.entry(id).or_insert_with(|| {
            let anchors = Anchors::new(ANCHOR_REACH / world.at_rest(index).scale());
            write_geometry(file, world, &world.meshes[id as usize], anchors)
        });
        let mut sections = Vec::new();
        for &Section { name: own_name, solid, origin, ref contents } in &*geometry {
            let mut primitives = Vec::new();
            for (batch, primitive) in contents {
                let (material, mut primitive) = (node.material(batch.material), primitive.clone());
                let unlit = batch.corners < 3
                    || world.materials[material as usize].look.unlit
                    || !world.environment.is_lit();
                primitive["material"] = self.materials.get(file, material, unlit)?.into();
                primitives.push(primitive);
            }
            let mesh = json!({"name": own_name.unwrap_or(name), "primitives": primitives});
            let contents = file.push("meshes", mesh);
            sections.push(Section { name: own_name, solid, origin, contents });
        }
        Ok(self.written.entry((id, node.bare)).or_insert(sections.into()).clone())
    }
}

fn gather<'a, const N: usize>(
    mesh: &'a Mesh,
    primitives: impl Iterator<Item = ([u32; N], Tag)>,
    anchors: &mut Anchors,
    gathered: &mut Gathered<'a>,
) {
    for (corners, tag) in primitives {
        let (part, anchor) = (mesh.part(tag), anchors.pick(&corners.map(|at| mesh.offset(at))));
        let smooth = N == 3 && corners.iter().all(|&corner| mesh.normal(corner) != [0.0; 3]);
        let section = gathered.entry((part.name.as_deref(), part.solid, anchor)).or_default();
        section
            .entry(Batch { material: part.material, corners: N, smooth })
            .or_default()
            .extend(corners);
    }
}

fn write_geometry<'a>(
    file: &mut Document,
    world: &World,
    mesh: &'a Mesh,
    mut anchors: Anchors,
) -> Geometry<'a> {
    let mut gathered = Gathered::new();
    gather(mesh, mesh.triangles.iter(), &mut anchors, &mut gathered);
    gather(mesh, mesh.lines.iter(), &mut anchors, &mut gathered);
    gather(mesh, mesh.points.iter(), &mut anchors, &mut gathered);
    let section = |((name, solid, anchor), batches): ((_, _, usize), BTreeMap<Batch, Vec<u32>>)| {
        let anchor: Vec3 = anchors.points[anchor];
        let primitives = batches.into_iter().map(|(batch, indices)| {
            let look = &world.materials[batch.material as usize].look;
            (
                batch,
                write_primitive(
                    file,
                    mesh,
                    anchor,
                    batch,
                    look,
                    world.environment.is_lit(),
                    indices,
                ),
            )
        });
        Section { name, solid, origin: mesh.origin + anchor, contents: primitives.collect() }
    };
    gathered.into_iter().map(section).collect()
}

fn write_primitive(
    file: &mut Document,
    mesh: &Mesh,
    anchor: Vec3,
    batch: Batch,
    look: &Look,
    is_lit: bool,
    mut indices: Vec<u32>,
) -> Value {
    if batch.smooth && look.two_sided {
        face_the_normals(mesh, &mut indices);
    }
    let (vertices, normals) = if batch.corners == 3 && !batch.smooth {
        normals::add(mesh, &mut indices, is_lit && !look.unlit)
    } else {
        let vertices = renumber(&mut indices);
        let normals = vertices.iter().filter(|_| batch.smooth).map(|&at| mesh.normal(at)).collect();
        (vertices, normals)
    };
    let position = |vertex: u32| narrow(mesh.offset(vertex) - anchor);
    let extent = vertices
        .iter()
        .map(|&vertex| Extent::point(position(vertex)))
        .fold(Extent::EMPTY, Extent::union);
    let limits = json!({"min": extent.min, "max": extent.max});
    let mut attributes = json!({"POSITION": file.floats(&vertices, position, limits)});
    if !normals.is_empty() {
        attributes["NORMAL"] = file.floats(&normals, |normal| normal, json!({}));
    }
    let borrowed = (batch.material == BARE[1]).then_some(0);
    let last_set = look.textures().map(|texture| texture.uv_set).chain(borrowed).max();
    for set in 0..last_set.map_or(0, |last| last + 1) {
        let uv = |vertex| [mesh.uv(set, vertex)[0], 1.0 - mesh.uv(set, vertex)[1]];
        attributes[format!("TEXCOORD_{set}")] = file.floats(&vertices, uv, json!({}));
    }
    if vertices.iter().any(|&vertex| mesh.color(vertex) != [1.0; 4]) {
        attributes["COLOR_0"] = file.floats(&vertices, |vertex| mesh.color(vertex), json!({}));
    }
    let mode = [0, 1, 4][batch.corners - 1];
    let mut primitive =
        json!({"attributes": attributes, "indices": file.indices(&indices), "mode": mode});
    if !batch.smooth && !normals.is_empty() {
        primitive["extras"] = for_others();
    }
    primitive
}

/// Numbers the vertices that are used from 0, and returns the old number of each.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let (mut numbers, mut vertices) = (FxHashMap::default(), Vec::new());
    for index in indices {
        *index = *numbers.entry(*index).or_insert_with(|| {
            vertices.push(*index);
            vertices.len() as u32 - 1
        });
    }
    vertices
}

/// Here the side facing the eye is lit however a triangle is wound, but glTF goes by the winding.
fn face_the_normals(mesh: &Mesh, indices: &mut [u32]) {
    for corners in indices.as_chunks_mut::<3>().0 {
        let normals: Vec3 = corners.iter().map(|&corner| widen(mesh.normal(corner))).sum();
        if area_normal(corners.map(|corner| mesh.offset(corner))).dot(normals) < 0.0 {
            corners.swap(1, 2);
        }
    }
}
