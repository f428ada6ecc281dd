//! What one file or object describes, and the placing that turns such models into a `World`.

use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::geometry::{Mat4, Vec3, linear_part, rotation};
use crate::base::limits;
use crate::base::number::position;
use crate::world::*;
use cgmath::One;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

/// The materials of surfaces that have none of their own, without and with S T.
pub const BARE: [u32; 2] = [0, 1];

/// Vertices for each index, past which renumbering goes through a map.
const SPARSEST_LIST: usize = 16;

/// What a model comes to once everything in it is placed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub primitives: u64,
    placements: u64,
    lights: u64,
    depth: u32,
    /// Whether any surface would take the texture in force where the model is placed.
    pub borrows_texture: bool,
}

impl Totals {
    pub fn check(&self) -> Result<()> {
        check_primitives(self.primitives)?;
        let refuse = |what, limit, noun| Err(Diagnostic::over_limit(what, counted(limit, noun)));
        if self.placements > limits::PLACEMENTS {
            return refuse("too much is placed", limits::PLACEMENTS, "placement");
        }
        if self.lights > limits::LIGHTS {
            return refuse("there are too many lights", limits::LIGHTS, "light");
        }
        check_depth(self.depth as usize)
    }
}

pub fn check_primitives(count: u64) -> Result<()> {
    match count <= limits::PRIMITIVES {
        true => Ok(()),
        false => Err(Diagnostic::over_limit(
            "there are too many triangles, lines and points",
            "50 million",
        )),
    }
}

pub fn check_depth(depth: usize) -> Result<()> {
    match depth <= limits::NESTING as usize {
        true => Ok(()),
        false => Err(Diagnostic::over_limit(
            "this is nested too deeply",
            counted(limits::NESTING.into(), "level"),
        )),
    }
}

#[derive(Clone)]
pub struct Placed {
    pub model: Arc<Model>,
    /// Applied after `turn`, as `scale` is before it.
    pub mount: Mat4,
    pub turn: [f64; 3],
    pub spin: [f64; 3],
    pub scale: Vec3,
    pub line: u32,
    pub name: Option<Arc<str>>,
    pub solid: bool,
    /// What stands in for `BARE`.
    pub materials: Option<[u32; 2]>,
}

impl Placed {
    pub fn new(model: Arc<Model>, mount: Mat4) -> Self {
        let (turn, spin, scale) = ([0.0; 3], [0.0; 3], Vec3::new(1.0, 1.0, 1.0));
        Self { model, mount, turn, spin, scale, line: 0, name: None, solid: true, materials: None }
    }
}

#[derive(Clone)]
pub struct Model {
    pub file: Arc<Path>,
    pub mesh: Mesh,
    pub environment: Environment,
    pub cameras: Vec<Pose>,
    /// From an imported file's units and axes to the world's. `None` for text.
    pub import: Option<Mat4>,
    lights: Vec<Light>,
    placed: Vec<Placed>,
    /// Without the model's own primitives.
    inner: Totals,
}

impl Model {
    pub fn new(file: impl Into<Arc<Path>>) -> Self {
        Self {
            file: file.into(),
            mesh: Mesh::default(),
            environment: Environment::default(),
            cameras: Vec::new(),
            import: None,
            lights: Vec::new(),
            placed: Vec::new(),
            inner: Totals::default(),
        }
    }

    pub fn totals(&self) -> Totals {
        Totals { primitives: self.inner.primitives + self.mesh.primitive_count(), ..self.inner }
    }

    /// The one part of a file that has no groups and no materials.
    pub fn add_bare_part(&mut self, has_uvs: bool) -> u32 {
        self.mesh.add_part(PartKind::Imported(0), BARE[usize::from(has_uvs)], true, None)
    }

    /// Call once the mesh is whole.
    pub fn note_borrowed_texture(&mut self) {
        self.inner.borrows_texture |= self.mesh.parts.iter().any(|part| part.material == BARE[1]);
    }

    pub fn add_light(&mut self, light: Light) -> Result<()> {
        self.lights.push(light);
        self.inner.lights += 1;
        self.totals().check()
    }

    pub fn place(&mut self, placed: Placed) -> Result<()> {
        let added = placed.model.totals();
        self.inner.primitives += added.primitives;
        self.inner.placements += added.placements + 1;
        self.inner.lights += if placed.model.import.is_some() { 0 } else { added.lights };
        self.inner.depth = self.inner.depth.max(added.depth + 1);
        self.inner.borrows_texture |= added.borrows_texture && placed.materials.is_none();
        self.placed.push(placed);
        self.totals().check()
    }

    /// Adds the vertices that these indices use, and no others, and renumbers the indices to match.
    pub fn add_used_vertices(
        &mut self,
        indices: &mut [u32],
        available: usize,
        vertex: impl Fn(usize) -> Result<Vertex>,
    ) -> Result<()> {
        let (low, high) = indices
            .iter()
            .fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
        if indices.is_empty() {
            return Ok(());
        } else if high as usize >= available {
            return Err(index_out_of_range(high, available));
        }
        // 0 is "not yet". A list is quickest, but it takes time for each vertex that is not used.
        let span = (high - low) as usize + 1;
        let is_dense = span <= SPARSEST_LIST * indices.len();
        let (mut list, mut map) =
            (vec![0u32; if is_dense { span } else { 0 }], FxHashMap::default());
        for index in indices {
            let slot = match is_dense {
                true => &mut list[(*index - low) as usize],
                false => map.entry(*index).or_default(),
            };
            if *slot == 0 {
                *slot = self.mesh.add_vertex(&vertex(*index as usize)?) + 1;
            }
            *index = *slot - 1;
        }
        Ok(())
    }
}

pub fn index_out_of_range(index: impl std::fmt::Display, available: usize) -> Diagnostic {
    Diagnostic::error(
        "bad-index",
        format!("index {index} is out of range: the list holds {available}"),
    )
    .advise("the file is damaged or cut short; export it again")
}

/// What the placements above a model have made of it.
#[derive(Clone, Copy)]
struct Context {
    piece: usize,
    transform: Mat4,
    solid: bool,
    materials: [u32; 2],
}

/// Fills in the geometry of a world. Still placements join the first piece; each spin makes a piece.
pub fn assemble(root: Model, world: &mut World) -> Result<()> {
    world.placements.push(Placement { file: root.file.clone(), parent: None, line: 0, name: None });
    world.pieces.push(Piece::default());
    add(root, Context { piece: 0, transform: Mat4::one(), solid: true, materials: BARE }, world)
}

fn add(mut model: Model, mut context: Context, world: &mut World) -> Result<()> {
    let placement = world.placements.len() as u32 - 1;
    if let Some(import) = model.import {
        context.transform = context.transform * import;
    }
    let first_part = world.parts.len() as u32;
    if first_part > 0 {
        model.mesh.tags_mut().for_each(|tag| tag.part += first_part);
    }
    world.parts.extend(model.mesh.parts.drain(..).map(|part| Part {
        material: context.materials.get(part.material as usize).copied().unwrap_or(part.material),
        solid: part.solid && context.solid,
        placement,
        ..part
    }));
    if context.solid {
        let placed = |flight: Flight| Flight {
            placement,
            riser: linear_part(&context.transform) * flight.riser,
            ..flight
        };
        world.flights.extend(model.mesh.flights.drain(..).map(placed));
    }
    if !model.mesh.positions.is_empty() && !context.transform.is_one() {
        // A scale can carry legal coordinates past the limit, and NaN would hide in the bounds.
        for corner in model.mesh.bounds().corners() {
            position(crate::base::geometry::transform_point(&context.transform, corner).into())
                .map_err(|error| blame(error, placement, world))?;
        }
    }
    let piece = &mut world.pieces[context.piece];
    piece.mesh.append(model.mesh, &context.transform);
    let shines = |light: &Light| {
        placement == 0 || model.import.is_none() && matches!(light.emitter, Emitter::Point { .. })
    };
    piece.lights.extend(
        model.lights.into_iter().filter(shines).map(|light| light.transformed(&context.transform)),
    );

    for placed in model.placed {
        let mount = context.transform * placed.mount;
        let scale = Mat4::from_nonuniform_scale(placed.scale.x, placed.scale.y, placed.scale.z);
        let mut inner = Context {
            transform: mount * rotation(placed.turn) * scale,
            solid: context.solid && placed.solid,
            materials: placed.materials.unwrap_or(context.materials),
            ..context
        };
        if placed.spin != [0.0; 3] {
            let spin = Spin {
                parent: context.piece,
                mount,
                turn: placed.turn,
                degrees_a_second: placed.spin,
            };
            inner = Context { piece: world.pieces.len(), transform: scale, solid: false, ..inner };
            world.pieces.push(Piece { spin: Some(spin), ..Piece::default() });
        }
        let file = placed.model.file.clone();
        world.placements.push(Placement {
            file,
            parent: Some(placement),
            line: placed.line,
            name: placed.name,
        });
        add(Arc::unwrap_or_clone(placed.model), inner, world)?;
    }
    Ok(())
}

fn blame(error: Diagnostic, placement: u32, world: &World) -> Diagnostic {
    let mut placed_by = world.placed_by(placement).into_iter();
    let place = placed_by.next().unwrap_or_else(|| world.place(placement, 0));
    Diagnostic { placed_by: placed_by.collect(), ..error }.advise("check the scale").at(place)
}
