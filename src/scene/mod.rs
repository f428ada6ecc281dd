//! A world with trees over it, the questions that those answer, and what has moved or been hidden.

mod branches;
mod capsule;
mod doors;
mod extremes;
mod hiding;
mod layout;
pub mod measure;
mod places;
mod points;
mod rays;
mod reload;
mod samples;
mod selection;
mod solids;
mod subdivision;

pub use branches::{Branch, Branches};
pub use capsule::{Capsule, Contact, Foot};
pub use doors::{Ajar, Door, Leaf};
pub use layout::{Instance, Kind};
pub use places::{Places, Zone};
pub use points::{is_cloud, spacing};
pub use rays::{Hit, Mask, Ray};
pub use samples::ALL_NODES;
pub use selection::Selection;

use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::{Extent, Tree};
use crate::world::{Face, Light, Mesh, World};
use layout::Layout;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

/// The cosine of 50°, the steepest slope that counts as a floor, less a hair for rounding.
pub const FLOOR_NORMAL_Y: f64 = 0.6427;

/// All that changes as a walk goes on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub seconds: f64,
    /// All that the hidings hold.
    pub hidden: BTreeSet<Selection>,
    pub hidings: Vec<hiding::Hiding>,
    pub passes_doors: bool,
    /// By the node of each leaf that is not shut.
    pub ajar: BTreeMap<u32, Ajar>,
}

/// Cheap to clone: only the state is each clone's own.
#[derive(Clone)]
pub struct Scene {
    pub world: Arc<World>,
    pub state: State,
    /// Exactly around everything at time 0.
    pub bounds: Bounds,
    /// The same without any backdrop.
    pub foreground: Bounds,
    /// The same again without strays.
    pub bulk: Bounds,
    /// The height of the unseen ground around a building, which `Building` lays.
    pub ground: Option<f64>,
    layout: Arc<Layout>,
}

impl Scene {
    pub fn new(world: World) -> Self {
        Self::with_trees(world, Vec::new())
    }

    /// The same meshes, once the world has moved them. This must be the only clone.
    pub fn rearranged(self, change: impl FnOnce(&mut World)) -> Self {
        let (mut world, layout) = Arc::into_inner(self.world)
            .zip(Arc::into_inner(self.layout))
            .expect("nothing else holds the scene");
        change(&mut world);
        Self::with_trees(world, layout.into_mesh_trees())
    }

    fn with_trees(world: World, mesh_trees: Vec<Vec<Tree>>) -> Self {
        let layout = Layout::new(&world, mesh_trees);
        let bounds = extremes::bounds(&world, &layout);
        let (world, layout) = (Arc::new(world), Arc::new(layout));
        let (foreground, bulk) = (bounds, bounds);
        let mut scene =
            Self { world, state: State::default(), bounds, foreground, bulk, ground: None, layout };
        if scene.world.materials.iter().any(|material| material.look.is_backdrop) {
            let mut around = Bounds::EMPTY;
            scene.for_triangles(&bounds, |_, _, corners| {
                around = around.union(Bounds::around(corners))
            });
            scene.foreground = around;
        }
        Self { bulk: scene.bulk_of(&ALL_NODES), ..scene }
    }

    pub fn instances(&self) -> &[Instance] {
        &self.layout.instances
    }

    #[inline]
    pub fn instance(&self, instance: u32) -> &Instance {
        &self.layout.instances[instance as usize]
    }

    #[inline]
    pub fn mesh(&self, instance: u32) -> &Mesh {
        &self.world.meshes[self.instance(instance).mesh as usize]
    }

    /// Over the offsets of the instance's triangles.
    #[inline]
    pub fn triangle_tree(&self, instance: u32) -> &Tree {
        &self.layout.layer(Kind::Triangles).meshes[self.instance(instance).mesh as usize]
    }

    #[inline]
    pub fn moves(&self, instance: u32) -> bool {
        self.world.node(self.instance(instance).node).moves
    }

    /// From the offsets of the instance's mesh to the world, now.
    #[inline]
    pub fn placement(&self, instance: u32) -> Affine {
        let &Instance { node, at_rest, .. } = self.instance(instance);
        match self.moves(instance) {
            false => at_rest,
            true => self.transform(node) * Affine::moving(self.mesh(instance).origin),
        }
    }

    #[inline]
    pub fn face(&self, instance: u32, kind: Kind, primitive: u32) -> Face {
        let &Instance { node, mesh, .. } = self.instance(instance);
        let (corners, tag) = kind.primitive(self.mesh(instance), primitive);
        Face { node, mesh, tag, corner: corners[0] }
    }

    /// In the world, and counter-clockwise from its front even in a mirror.
    pub fn triangle(&self, instance: u32, triangle: u32) -> [Vec3; 3] {
        let placement = self.placement(instance);
        let [a, b, c] = self.mesh(instance).triangle(triangle).map(|at| placement.point(at));
        if placement.mirrors() { [a, c, b] } else { [a, b, c] }
    }

    /// In the world, now.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = Light> {
        let placed = |&(node, light): &(u32, Light)| light.transformed(&self.transform(node));
        self.layout.lights.iter().map(placed)
    }

    /// By its place among `lights`.
    pub fn light_moves(&self, light: usize) -> bool {
        self.world.node(self.layout.lights[light].0).moves
    }

    /// The least height that anything reaches as it spins.
    pub fn lowest_ever(&self) -> f64 {
        let branches = self.branches(Kind::Triangles);
        branches.roots().map(|root| branches.bounds(root).min.y).fold(self.bulk.min.y, f64::min)
    }

    #[inline]
    pub fn is_solid(&self, face: Face) -> bool {
        self.world.is_solid(face)
            && self.is_shown(face)
            && !(self.state.passes_doors && self.fading_door_of(face).is_some())
    }

    pub fn is_mostly_points(&self) -> bool {
        self.has_cloud() && self.world.count(|mesh| mesh.points.len()) > self.world.triangle_count()
    }

    /// The height of the unseen ground that keeps anyone from falling for ever.
    pub fn lowest(&self) -> f64 {
        self.foreground.min.y
    }

    /// Visits each instance with triangles that may reach into the region, with its placement and
    /// with the region as its mesh's tree sees it.
    pub fn instances_near<T>(
        &self,
        region: &Bounds,
        mut visit: impl FnMut(u32, &Affine, &Extent) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let shifted = Extent::holding(region.moved(-self.layout.origin));
        self.layout.layer(Kind::Triangles).instance_trees().into_iter().try_for_each(|trees| {
            trees.tree.try_near(&shifted, &mut |instance| {
                let (placement, whole) = (self.placement(instance), self.mesh(instance).extent);
                if !placement.bounds(&whole.bounds()).touches(region) {
                    return ControlFlow::Continue(());
                }
                let local =
                    placement.inverse().map(|inverse| Extent::holding(inverse.bounds(region)));
                visit(instance, &placement, &local.unwrap_or(whole))
            })
        })
    }

    /// Each that is shown, is no backdrop and may reach into the region, counter-clockwise from its front.
    pub fn for_triangles(&self, region: &Bounds, mut visit: impl FnMut(u32, Face, [Vec3; 3])) {
        let _: ControlFlow<()> = self.instances_near(region, |instance, placement, local| {
            let (mesh, mirrors) = (self.mesh(instance), placement.mirrors());
            self.triangle_tree(instance).near(local, &mut |triangle| {
                let face = self.face(instance, Kind::Triangles, triangle);
                if mesh.extent_of(&mesh.triangles.corners[triangle as usize]).touches(local)
                    && self.is_shown(face)
                    && !self.world.look(face).is_backdrop
                {
                    let [a, b, c] = mesh.triangle(triangle).map(|corner| placement.point(corner));
                    visit(instance, face, if mirrors { [a, c, b] } else { [a, b, c] });
                }
            });
            ControlFlow::Continue(())
        });
    }

    fn for_solid_triangles(
        &self,
        region: Bounds,
        nodes: Range<u32>,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let _: ControlFlow<()> = self.instances_near(&region, |instance, placement, local| {
            if !nodes.contains(&self.instance(instance).node) {
                return ControlFlow::Continue(());
            }
            let mesh = self.mesh(instance);
            self.triangle_tree(instance).near(local, &mut |triangle| {
                if mesh.extent_of(&mesh.triangles.corners[triangle as usize]).touches(local)
                    && self.is_solid(self.face(instance, Kind::Triangles, triangle))
                {
                    visit(mesh.triangle(triangle).map(|corner| placement.point(corner)));
                }
            });
            ControlFlow::Continue(())
        });
    }
}

/// Builds outside the lock, since building may run other work on this thread that asks again.
pub fn built_once<T>(slot: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    slot.get().unwrap_or_else(|| {
        let built = build();
        slot.get_or_init(|| built)
    })
}
