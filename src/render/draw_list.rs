//! Turns a wave of clusters into draw calls, instanced where a mesh has many copies, and uploads what they
//! need.

use super::batching::{BatchKey, Owner, is_in_crowd, node_of};
use super::chunk::Chunk;
use super::detail::{Key, Levels, impostor};
use super::pass::{Instancing, Pass, Surfaces};
use super::variant::{LightLookup, Role};
use super::vertices::{GpuCopy, stream};
use super::waves::Open;
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::Bounds;
use crate::light::{AmbientCube, Charts, Receiver};
use crate::scene::{Branch, Branches, Kind, Selections};
use crate::world::{BARE, Look};
use glium::VertexBuffer;
use glium::backend::Context;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct Chunks {
    plain: FxHashMap<(Kind, Owner, u32), Option<Rc<Chunk>>>,
    pub levels: Levels,
    coarse: FxHashMap<Key, Option<Rc<Chunk>>>,
    /// A charted chunk lasts as long as the charts that it was made for.
    charted: FxHashMap<Branch, (Weak<Charts>, Option<Rc<Chunk>>)>,
}

impl Chunks {
    pub fn forget_old_charts(&mut self) {
        self.charted.retain(|_, (charts, _)| charts.strong_count() > 0);
    }

    /// The chunk that draws a branch: with its charts, at its level of detail, or as it is.
    fn get(
        &mut self,
        context: &Rc<Context>,
        branches: &Branches,
        open: &Open,
        only: Option<&Selections>,
        charts: Option<&Arc<Charts>>,
    ) -> Result<Option<Rc<Chunk>>> {
        let (Branches { scene, kind, .. }, branch) = (*branches, open.branch);
        if let Some(charts) = charts {
            let slot = self.charted.entry(branch).or_default();
            if !slot.0.ptr_eq(&Arc::downgrade(charts)) {
                let chunk = Chunk::upload(context, branches, branch, None, Some(charts))?;
                *slot = (Arc::downgrade(charts), chunk.map(Rc::new));
            }
            return Ok(slot.1.clone());
        }
        if let Some(level) = open.level {
            let key = Key::of(scene, kind, branch, level);
            let lod = || self.levels.lod(key).expect("a level is chosen once it is made");
            return cached(self.coarse.entry(key), || {
                Chunk::of_lod(context, branches, branch, &lod())
            });
        }
        let owner = match open.chunk {
            Branch::Mesh { instance, .. } if only.is_some() => Owner::Instance(instance),
            root => Owner::of(scene, root),
        };
        let entry = self.plain.entry((kind, owner, node_of(open.chunk)));
        cached(entry, || Chunk::upload(context, branches, open.chunk, only, None))
    }
}

fn cached<K>(
    entry: Entry<K, Option<Rc<Chunk>>>,
    upload: impl FnOnce() -> Result<Option<Chunk>>,
) -> Result<Option<Rc<Chunk>>> {
    Ok(match entry {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => entry.insert(upload()?.map(Rc::new)).clone(),
    })
}

enum Copies {
    /// The transform of a single copy, to the space of the lens.
    One(Affine),
    /// A range of the list's buffer of copies.
    Many { range: Range<usize>, mirrored: bool },
}

pub struct Draw {
    chunk: Rc<Chunk>,
    cluster: u32,
    bare: [u32; 2],
    copies: Copies,
    light: LightLookup,
    /// The bounds of all the copies, relative to the eye.
    bounds: Bounds,
    /// The nearest copy's size over its distance.
    pub apparent_size: f64,
}

/// A function that is given each batch's own look, and says what to draw it as, if at all.
pub trait LookOf: Fn(&Look) -> Option<Look> {}
impl<F: Fn(&Look) -> Option<Look>> LookOf for F {}

pub struct DrawList {
    pub draws: Vec<Draw>,
    copies: Option<VertexBuffer<GpuCopy>>,
}

impl DrawList {
    /// Single clusters keep their order. Crowds follow, in an order that culling does not change.
    pub fn new(
        pass: &Pass,
        chunks: &mut Chunks,
        branches: &Branches,
        wave: &[Open],
        only: Option<&Selections>,
    ) -> Result<Self> {
        let (scene, mut draws, mut crowds) = (branches.scene, Vec::new(), BTreeMap::new());
        let (context, eye) = (pass.context, pass.lens.eye);
        let real = pass.real.filter(|_| branches.kind == Kind::Triangles && only.is_none());
        let charts_of = |open: &Open| {
            real.filter(|_| open.level.is_none())?.charts(Receiver::Cluster(open.branch))
        };
        let probe_of = |open: &Open| {
            let is_foliage = matches!(open.branch, Branch::Mesh { instance, node: 0 } if real.is_some() && open.level.is_some() && scene.is_foliage(instance));
            real.map(|real| match is_foliage {
                true => real.foliage_probe(branches, open.branch),
                false => real.probe(branches, open.branch),
            })
        };
        let mut add = |open: &Open, bounds, bare, copies| -> Result<()> {
            let charts = charts_of(open);
            let Some(chunk) = chunks.get(context, branches, open, only, charts)? else {
                return Ok(());
            };
            let light = match charts {
                Some(_) => LightLookup::Charts,
                None => probe_of(open).map(LightLookup::Probe).unwrap_or_default(),
            };
            let (cluster, apparent_size) =
                (node_of(open.branch), open.bounds.diagonal() / open.distance);
            draws.push(Draw { chunk, cluster, bare, copies, light, bounds, apparent_size });
            Ok(())
        };
        for open in wave {
            let Branch::Mesh { instance, node: cluster } = open.branch else {
                add(open, open.bounds, BARE, Copies::One(Affine::moving(-eye)))?;
                continue;
            };
            let placed = scene.instance(instance);
            let to_space = scene.placement(instance).moved(-eye);
            let bare = scene.world.node(placed.node).bare;
            if only.is_none() && is_in_crowd(scene, instance) && charts_of(open).is_none() {
                let key = (placed.mesh, (cluster, open.level), bare, to_space.mirrors());
                let (_, bounds, copies) =
                    crowds.entry(key).or_insert_with(|| (open, open.bounds, Vec::new()));
                *bounds = bounds.union(open.bounds);
                let probe = probe_of(open).or(pass.real.map(|real| real.map.around));
                copies.push(copy(&to_space, probe));
            } else if only.is_none_or(|only| scene.has_selection(instance, only)) {
                add(open, open.bounds, bare, Copies::One(to_space))?;
            }
        }
        let mut all = Vec::new();
        for ((.., bare, mirrored), (nearest, bounds, copies)) in crowds {
            let range = all.len()..all.len() + copies.len();
            add(nearest, bounds, bare, Copies::Many { range, mirrored })?;
            all.extend(copies);
        }
        Ok(Self { draws, copies: stream(context, all.into_iter())? })
    }

    pub fn submit_all(&self, pass: &mut Pass, role: Role, look_of: impl LookOf) -> Result<()> {
        self.draws.iter().try_for_each(|draw| self.submit(pass, draw, role, &look_of))
    }

    pub fn submit(&self, pass: &mut Pass, draw: &Draw, role: Role, of: impl LookOf) -> Result<()> {
        // The near plane can cut into a shell that the eye is only close to.
        let margin = pass.lens.near_reach();
        let Chunk { vertices, indices, shells, .. } = &*draw.chunk;
        let impostor = draw.chunk.impostor.as_ref();
        let is_outside = shells.iter().all(|shell| shell.distance_to(pass.lens.eye) > margin);
        for batch in draw.chunk.batches_of(draw.cluster) {
            let is_fading =
                batch.key.door.is_some_and(|it| pass.plan.fading_doors.contains_key(&it));
            if is_fading && role != Role::Highlight {
                continue;
            }
            let BatchKey { material: own, attributes, splats, is_shell, .. } = batch.key;
            let role = if splats { Role::Splat } else { role };
            let material = draw.bare.get(own as usize).copied().unwrap_or(own);
            let own = &pass.scene.world.materials[material as usize].look;
            let Some(look) = of(&if impostor.is_some() { impostor::look(own) } else { *own })
            else {
                continue;
            };
            let look = Look { two_sided: look.two_sided && !(is_shell && is_outside), ..look };
            let instancing = match &draw.copies {
                Copies::One(to_space) => Instancing::One(*to_space * Affine::moving(batch.anchor)),
                Copies::Many { range, mirrored } => {
                    let copies = self.copies.as_ref().and_then(|all| all.slice(range.clone()));
                    let copies = copies.expect("a crowd lies within its buffer");
                    Instancing::Many { copies, mirrored: *mirrored }
                }
            };
            let indices = indices.slice(batch.indices.clone()).expect("a batch is in its chunk");
            let Draw { light, bounds, .. } = *draw;
            let surfaces = Surfaces { vertices, indices, attributes, light, impostor, bounds };
            pass.draw(surfaces, &look, &instancing, role)?;
        }
        Ok(())
    }
}

fn copy(transform: &Affine, probe: Option<AmbientCube>) -> GpuCopy {
    let Affine { linear, offset } = transform;
    let row = |at: usize| {
        [linear.x[at], linear.y[at], linear.z[at], offset[at]].map(|value| value as f32)
    };
    let probe = probe.map_or([0.0; 4], |probe| probe.mean().extend(probe.sun).into());
    GpuCopy { row0: row(0), row1: row(1), row2: row(2), probe }
}
