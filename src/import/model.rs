//! What a reader makes of one file or object, and the limits on what that comes to.

use super::flaws::Flaw;
use super::{Context, Declared, twins};
use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted};
use crate::base::geometry::Bounds;
use crate::base::limits::{LIGHTS, MARKS, NESTING, PLACEMENTS};
use crate::world::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Vertices for each index, past which renumbering goes through a map.
const SPARSEST_LIST: usize = 16;

/// What a model comes to once everything in it is placed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Copies of meshes.
    pub meshes: u64,
    placements: u64,
    pub lights: u64,
    marks: u64,
    depth: u32,
    /// Whether any surface would take the texture in force where the model is placed.
    pub borrows_texture: bool,
}

impl Totals {
    pub fn check(&self) -> Result<()> {
        at_most(self.placements, PLACEMENTS, "too much is placed", |it| counted(it, "placement"))?;
        at_most(self.lights, LIGHTS, "there are too many lights", |it| counted(it, "light"))?;
        at_most(self.marks, MARKS, "there are too many zones and views", |it| counted(it, "name"))?;
        check_depth(self.depth as usize)
    }
}

pub fn check_depth(depth: usize) -> Result<()> {
    at_most(depth as u64, NESTING.into(), "this is nested too deeply", |it| counted(it, "level"))
}

/// What a file says about the whole world. `convert` keeps it in a GLB in this form.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Surroundings {
    pub eye_height: Option<f64>,
    pub start: Option<Start>,
    pub background: Option<[f32; 3]>,
    pub fog: Option<[f64; 2]>,
    pub ambient: Option<[f32; 3]>,
    pub light_kind: Option<LightKind>,
    pub sky: Option<[f32; 3]>,
    pub daylight: Option<SunAngles>,
    #[serde(skip_serializing_if = "Site::is_unknown")]
    pub site: Site,
    /// Set for a model, which is lit and entered as models are even if it has an eye height.
    pub modelled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub baked: bool,
    /// Whether a text world names its sky, its sun or its ambient light.
    #[serde(skip)]
    pub states_light: bool,
}

/// A model that is whole, and can be placed any number of times.
#[derive(Clone)]
pub struct Stored {
    content: Arc<Content>,
    pub totals: Totals,
    /// From an imported file's units and axes to the world's. `None` for text.
    pub import: Option<Affine>,
}

impl Stored {
    /// The bounds of all that is in it, once it has this transform, and the work that took.
    pub fn bounds(&self, meshes: &[Mesh], transform: Affine) -> (Bounds, u64) {
        let (mut bounds, mut work, mut open) =
            (Bounds::EMPTY, 0, vec![(&*self.content, transform)]);
        while let Some((content, transform)) = open.pop() {
            if let Some(mesh) = content.mesh.map(|mesh| &meshes[mesh as usize]) {
                // The box of a mesh that is turned would be too large.
                let is_exact = transform.keeps_axes();
                let corners =
                    (0..mesh.positions.len() as u32).map(|at| transform.point(mesh.position(at)));
                let own = if is_exact {
                    transform.bounds(&mesh.extent.bounds().moved(mesh.origin))
                } else {
                    Bounds::around(corners)
                };
                (bounds, work) =
                    (bounds.union(own), work + u64::from(!is_exact) * mesh.positions.len() as u64);
            }
            open.extend(
                content.children.iter().map(|child| (&*child.content, transform * child.transform)),
            );
            work += 1;
        }
        (bounds, work)
    }

    pub fn placing(&self, transform: Affine) -> Placing {
        let content = self.content.clone();
        Placing {
            content,
            name: None,
            element: None,
            line: 0,
            transform,
            motion: None,
            values: None,
            solid: true,
            must_fit: false,
            bare: None,
            demolitions: Vec::new(),
        }
    }
}

pub struct Model {
    pub file: Arc<Path>,
    pub mesh: Mesh,
    pub surroundings: Surroundings,
    pub cameras: Vec<Pose>,
    pub declared: Declared,
    /// False for a text world.
    pub is_imported: bool,
    /// The index of another model's mesh, which this one shows in place of its own.
    shared_mesh: Option<u32>,
    lights: Vec<Light>,
    children: Vec<Arc<Placing>>,
    totals: Totals,
}

impl Model {
    pub fn new(file: impl Into<Arc<Path>>) -> Self {
        Self {
            file: file.into(),
            mesh: Mesh::default(),
            surroundings: Surroundings::default(),
            cameras: Vec::new(),
            declared: Declared::default(),
            is_imported: false,
            shared_mesh: None,
            lights: Vec::new(),
            children: Vec::new(),
            totals: Totals::default(),
        }
    }

    /// Shows the mesh of a model that has nothing else.
    pub fn sharing(other: &Stored) -> Self {
        debug_assert!(other.content.children.is_empty() && other.content.lights.is_empty());
        Self {
            shared_mesh: other.content.mesh,
            totals: other.totals,
            ..Self::new(other.content.file.clone())
        }
    }

    /// The one part of a file that has no groups and no materials.
    pub fn add_bare_part(&mut self, has_uvs: bool) -> u32 {
        self.mesh.add_part(PartKind::Group(0), BARE[usize::from(has_uvs)], true, None)
    }

    /// Shows each vertex as a point, for a file that has no faces or lines.
    pub fn into_points(mut self, context: &mut Context) -> Result<Self> {
        context.spend(self.mesh.positions.len() as u64)?;
        let part = self.add_bare_part(false);
        self.mesh.show_as_points(Tag { part, line: 0 });
        Ok(self)
    }

    pub fn add_light(&mut self, light: Light) -> Result<()> {
        self.lights.push(light);
        self.totals.lights += 1;
        self.totals.check()
    }

    /// Each mark has a node of its own, which keeps marks in the order that they were written.
    pub fn add_mark(&mut self, mark: Mark) -> Result<()> {
        let (file, mark) = (self.file.clone(), Some(Box::new(mark)));
        let content =
            Arc::new(Content { file, mesh: None, lights: Vec::new(), mark, children: Vec::new() });
        let stored =
            Stored { content, totals: Totals { marks: 1, ..Totals::default() }, import: None };
        self.place(stored.placing(Affine::identity()), stored.totals)
    }

    pub fn children(&mut self) -> &mut [Arc<Placing>] {
        &mut self.children
    }

    pub fn places_a_mesh(&self) -> bool {
        self.totals.meshes > 0
    }

    pub fn keep_lights(&mut self, wanted: impl Fn(&Light) -> bool) {
        self.totals.lights -= self.lights.extract_if(.., |light| !wanted(light)).count() as u64;
    }

    pub fn place(&mut self, placing: Placing, added: Totals) -> Result<()> {
        let totals = &mut self.totals;
        totals.meshes += added.meshes;
        totals.placements += added.placements + 1;
        totals.lights += added.lights;
        totals.marks += added.marks;
        // The limit is on `PLACE`. A model's reader bounds the depth of its own nodes.
        totals.depth = totals.depth.max(added.depth + u32::from(placing.line > 0));
        totals.borrows_texture |= added.borrows_texture && placing.bare.is_none();
        self.children.push(Arc::new(placing));
        totals.check()
    }

    pub fn store(self, context: &mut Context) -> Stored {
        let Self { file, mut mesh, mut shared_mesh, lights, children, mut totals, .. } = self;
        if let Some((lost, line)) = mesh.drop_non_finite() {
            context.count_flaw(Flaw::NotANumber, lost, &file, line);
        }
        if mesh.primitive_count() > 0 {
            mesh.settle();
            twins::make_one_sided(context, &mut mesh);
            totals.meshes += 1;
            totals.borrows_texture |= mesh.parts.iter().any(|part| part.material == BARE[1]);
            shared_mesh = Some(context.meshes.len() as u32);
            context.meshes.push(mesh);
        }
        let content = Arc::new(Content { file, mesh: shared_mesh, lights, mark: None, children });
        Stored { content, totals, import: None }
    }

    /// Adds the vertices that these indices use, and no others, and renumbers the indices to match.
    pub fn add_used_vertices(
        &mut self,
        indices: &mut [u32],
        available: usize,
        vertex: impl Fn(usize) -> Result<Vertex> + Sync,
    ) -> Result<()> {
        let widest = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let range = |some: &[u32]| some.iter().map(|&it| (it, it)).fold((u32::MAX, 0), widest);
        let is_large = indices.len() > 4 * VERTICES_A_JOB;
        let (low, high) = match is_large {
            true => indices.par_chunks(VERTICES_A_JOB).map(range).reduce(|| range(&[]), widest),
            false => range(indices),
        };
        if indices.is_empty() {
            return Ok(());
        } else if high as usize >= available {
            return Err(index_out_of_range(high, available));
        }
        let span = (high - low) as usize + 1;
        if is_large && span <= indices.len() && uses_all(indices, low, span) {
            let first = self.mesh.positions.len() as u32;
            indices.par_iter_mut().for_each(|index| *index = *index - low + first);
            return self.mesh.add_vertices(span, |at| vertex(low as usize + at));
        }
        // 0 is "not yet". A list is quickest, but it takes time for each vertex that is not used.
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

/// Whether the indices include each of the `span` numbers from `low` up.
fn uses_all(indices: &[u32], low: u32, span: usize) -> bool {
    let is_used: Vec<AtomicBool> = (0..span).map(|_| AtomicBool::new(false)).collect();
    indices
        .par_iter()
        .for_each(|index| is_used[(index - low) as usize].store(true, Ordering::Relaxed));
    is_used.into_iter().all(AtomicBool::into_inner)
}

pub fn index_out_of_range(index: impl std::fmt::Display, available: usize) -> Diagnostic {
    let problem = format!("index {index} is out of range: the list holds {available}");
    Diagnostic::error("bad-index", problem)
        .advise("the file is damaged or cut short; export it again")
}
