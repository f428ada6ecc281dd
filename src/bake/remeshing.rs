//! Makes a copy of a world from the pieces of a bake. It has the same nodes, each with a mesh of its own.

use crate::base::Affine;
use crate::base::diagnostic::{Place, Result, at_most, counted, those_that_apply};
use crate::base::geometry::{Vec3, array};
use crate::base::limits;
use crate::light::GROUND;
use crate::light::bake::{Piece, Side};
use crate::scene::{Kind, Scene};
use crate::world::{BARE, Content, Look, Material, Mesh, Node, Part, PartKind, Placing, Tag};
use crate::world::{Texture, Vertex, World};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Gives a piece its material, from the one that it has, and may change its corners.
pub trait Dress: Fn(&Piece, u32, &mut [Vertex; 3]) -> u32 + Sync {}
impl<F: Fn(&Piece, u32, &mut [Vertex; 3]) -> u32 + Sync> Dress for F {}

/// Refuses a world that has too many triangles, since every copy of a mesh gets light of its own.
pub fn check_size(scene: &Scene) -> Result<()> {
    let count = scene.branches(Kind::Triangles).total();
    let what = "the world is too large for this, with every copy counted";
    at_most(count, limits::BAKED_TRIANGLES, what, |it| counted(it, "triangle"))
        .map(drop)
        .map_err(|error| error.at(Place::file(scene.world.path())))
}

/// What a bake leaves out of a scene.
pub fn losses(scene: &Scene) -> Vec<&'static str> {
    let has = |kind| scene.branches(kind).total() > 0;
    those_that_apply(&[("lines", has(Kind::Lines)), ("points", has(Kind::Points))])
}

/// The look with all its maps on the first S and T, which leaves the second for a lightmap.
pub fn on_first_uvs(look: &Look) -> Look {
    let set = uv_set_of(look);
    let moved = |map: Texture| (map.uv_set == set).then_some(Texture { uv_set: 0, ..map });
    let with_strength = |(map, strength)| Some((moved(map)?, strength));
    Look {
        texture: look.texture.and_then(moved),
        glow_map: look.glow_map.and_then(moved),
        finish_map: look.finish_map.and_then(moved),
        normal_map: look.normal_map.and_then(with_strength),
        occlusion_map: look.occlusion_map.and_then(with_strength),
        ..*look
    }
}

fn uv_set_of(look: &Look) -> usize {
    look.textures().next().map_or(0, |map| map.uv_set)
}

/// The materials, and then the same again with one side.
pub fn with_one_sided(mut materials: Vec<Material>) -> Vec<Material> {
    let count = materials.len();
    materials.extend_from_within(..);
    materials[count..].iter_mut().for_each(|material| material.look.two_sided = false);
    materials
}

/// The copy has no materials or images yet. The ground's pieces get a last node, and come with the material `u32::MAX`.
pub fn remeshed(scene: &Scene, ground: &[[Vec3; 3]], pieces: &[Piece], dress: impl Dress) -> World {
    let mut sorted = Vec::from_iter(pieces);
    sorted.par_sort_by_key(|piece| (piece.instance, piece.triangle));
    let runs = Vec::from_iter(sorted.chunk_by(|a, b| a.instance == b.instance));
    let mesh = |run: &&[&Piece]| match run[0].instance {
        GROUND => mesh_of(run, &dress, |piece| of_ground(ground, piece)),
        _ => mesh_of(run, &dress, |piece| of_scene(scene, piece)),
    };
    let (meshes, world) = (runs.par_iter().map(mesh).collect(), &scene.world);
    let node_of = |run: &&[&Piece]| match run[0].instance {
        GROUND => u32::MAX,
        instance => scene.instance(instance).node,
    };
    let owners: FxHashMap<u32, u32> = runs.iter().map(node_of).zip(0..).collect();
    let copy = |(node, index): (&Node, u32)| {
        let Content { file, lights, mark, .. } = node.content();
        let (file, lights, mark) = (file.clone(), lights.clone(), mark.clone());
        let mesh = owners.get(&index).copied();
        let content = Arc::new(Content { file, mesh, lights, mark, children: Vec::new() });
        let placing = Arc::new(Placing { content, bare: None, ..(*node.placing).clone() });
        Node { placing, bare: BARE, ..*node }
    };
    let mut nodes: Vec<Node> = world.nodes.iter().zip(0..).map(copy).collect();
    nodes.extend(owners.get(&u32::MAX).map(|&mesh| ground_node(world, mesh)));
    let (materials, images, imports, idle_statements) = Default::default();
    let environment = world.environment.clone();
    World { meshes, nodes, materials, images, environment, imports, idle_statements }
}

fn ground_node(world: &World, mesh: u32) -> Node {
    let (lights, mark, children) = Default::default();
    let content = Content { file: world.path().into(), mesh: Some(mesh), lights, mark, children };
    let (name, element, motion, values, solid, must_fit, bare) = Default::default();
    let (content, transform) = (Arc::new(content), Affine::identity());
    let placing = Placing {
        content,
        name,
        element,
        line: 0,
        transform,
        motion,
        values,
        solid,
        must_fit,
        bare,
        demolitions: Vec::new(),
    };
    Node { placing: Arc::new(placing), parent: None, solid: false, moves: false, bare: BARE }
}

/// The triangle that a piece was cut from.
struct Whole<'a> {
    corners: [Vertex; 3],
    tag: Tag,
    part: &'a Part,
    material: u32,
    is_two_sided: bool,
}

fn of_ground(ground: &[[Vec3; 3]], piece: &Piece) -> Whole<'static> {
    static PART: Part =
        Part { kind: PartKind::Ungrouped, material: 0, solid: false, name: None, values: None };
    let (corners, tag) =
        (ground[piece.triangle as usize].map(Vertex::at), Tag { part: 0, line: 0 });
    Whole { corners, tag, part: &PART, material: u32::MAX, is_two_sided: false }
}

fn of_scene<'a>(scene: &'a Scene, piece: &Piece) -> Whole<'a> {
    let (world, mesh) = (&scene.world, scene.mesh(piece.instance));
    let face = scene.face(piece.instance, Kind::Triangles, piece.triangle);
    let corner = |index: u32| {
        let vertex = mesh.vertex(index);
        let uv = [vertex.uv, vertex.second_uv][uv_set_of(world.look(face))];
        Vertex { position: mesh.position(index), uv, second_uv: None, ..vertex }
    };
    Whole {
        corners: mesh.triangles.corners[piece.triangle as usize].map(corner),
        tag: face.tag,
        part: world.part(face),
        material: world.material_of(face),
        is_two_sided: world.look(face).two_sided,
    }
}

fn mesh_of<'a>(
    pieces: &[&Piece],
    dress: &impl Dress,
    whole_of: impl Fn(&Piece) -> Whole<'a>,
) -> Mesh {
    let (mut mesh, mut parts, mut welded) =
        (Mesh::default(), FxHashMap::default(), FxHashMap::default());
    for piece in pieces {
        let Whole { corners, tag, part, material, is_two_sided } = whole_of(piece);
        let mut corners = piece.weights.map(|weights| between(&corners, weights));
        let material = dress(piece, material, &mut corners);
        match piece.side {
            Side::Back if is_two_sided => corners.reverse(),
            Side::Back => continue,
            _ => {}
        }
        let new_part = || mesh.add(Part { material, values: None, ..part.clone() });
        let part = *parts.entry((tag.part, material)).or_insert_with(new_part);
        let corners = corners.map(|mut vertex| {
            let flipped = |normal: [f32; 3]| normal.map(|at| -at);
            vertex.normal =
                vertex.normal.map(|it| if piece.side == Side::Back { flipped(it) } else { it });
            *welded.entry(bits(&vertex)).or_insert_with(|| mesh.add_vertex(&vertex))
        });
        mesh.triangles.push(corners, Tag { part, ..tag });
    }
    mesh.settle();
    mesh
}

fn between([a, b, c]: &[Vertex; 3], DVec2 { x, y }: DVec2) -> Vertex {
    fn mixed<const N: usize>(all: [Option<[f32; N]>; 3], shares: [f64; 3]) -> Option<[f32; N]> {
        let all = [all[0]?, all[1]?, all[2]?];
        let sum = |at: usize| (0..3).map(|it| f64::from(all[it][at]) * shares[it]).sum::<f64>();
        Some(std::array::from_fn(|at| sum(at) as f32))
    }
    let shares = [1.0 - x - y, x, y];
    Vertex {
        position: a.position * shares[0] + b.position * x + c.position * y,
        uv: mixed([a.uv, b.uv, c.uv], shares),
        second_uv: None,
        normal: mixed([a.normal, b.normal, c.normal], shares),
        color: mixed([a.color, b.color, c.color], shares),
    }
}

fn bits(vertex: &Vertex) -> impl std::hash::Hash + Eq + use<> {
    fn of<const N: usize>(values: Option<[f32; N]>) -> Option<[u32; N]> {
        values.map(|values| values.map(f32::to_bits))
    }
    let position = array(vertex.position).map(f64::to_bits);
    (position, of(vertex.uv), of(vertex.second_uv), of(vertex.normal), of(vertex.color))
}
