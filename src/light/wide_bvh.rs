//! A BVH with four children to a node and four triangles to a leaf, which a ray tests at once with SIMD.
//!
//! obvhs builds a binary tree, which is collapsed here. Its own traversal tests one box or triangle at a time.

use super::ray_scene::Facet;
use glam::{Vec3A, Vec4};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::{Bvh2, builder::build_bvh2, node::Bvh2Node};
use smallvec::SmallVec;

const WIDTH: usize = 4;
/// Marks a child that is a leaf.
const LEAF: u32 = 1 << 31;
/// A leaf costs as much full as empty, so the builder is told that a node costs this many triangles.
const NODE_COST: f32 = 8.0;
/// In barycentric weights, and as a share of the reach. A leaf lets through a little more than the exact test will.
const SLACK: f32 = 1e-3;
/// Stands in for 1 / 0, since infinity times 0 is no number.
const SLOWEST: f32 = 1e30;

/// A coordinate of each of four points.
type Lanes = [Vec4; 3];

#[repr(align(64))]
struct Node {
    /// The lowest x, y and z of each child, and then the highest. A child that is absent is inside out.
    sides: [Vec4; 6],
    children: [u32; WIDTH],
}

#[derive(Default)]
pub struct Leaf {
    corner: Lanes,
    edges: [Lanes; 2],
    growth: Vec4,
    /// Its stretch of the primitives, and a bit for each that is no triangle.
    first: u32,
    count: u32,
    others: u32,
}

pub struct WideBvh {
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// A ray, in every lane.
pub struct WideRay {
    from: Lanes,
    way: Lanes,
}

#[inline(always)]
fn lanes(vector: Vec3A) -> Lanes {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

#[inline(always)]
fn dot(a: &Lanes, b: &Lanes) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: &Lanes, b: &Lanes) -> Lanes {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

impl Leaf {
    pub fn primitives(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    /// The primitives that a ray may meet within its reach (Möller and Trumbore, 1997).
    #[inline(always)]
    pub fn candidates(
        &self,
        WideRay { from, way }: &WideRay,
        reach: f32,
    ) -> impl Iterator<Item = usize> + use<> {
        let Self { corner, edges: [first, second], growth, .. } = self;
        let start = [from[0] - corner[0], from[1] - corner[1], from[2] - corner[2]];
        let (across, upward) = (cross(way, second), cross(&start, first));
        let scale = dot(first, &across).recip();
        let (u, v, distance) =
            (dot(&start, &across) * scale, dot(way, &upward) * scale, dot(second, &upward) * scale);
        let is_inside = u.min(v).cmpge(-*growth) & (u + v).cmple(Vec4::ONE + *growth);
        let is_near = distance.cmpge(Vec4::splat(-SLACK))
            & distance.cmple(Vec4::splat(reach * (1.0 + SLACK)));
        let (mut bits, first) = ((is_inside & is_near).bitmask() | self.others, self.first);
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros())?;
            bits &= bits - 1;
            Some((first + lane) as usize)
        })
    }
}

impl WideBvh {
    /// `triangle` gives a primitive's facet and its growth, if it is a triangle. Also returns the primitives in the
    /// order by which the leaves know them.
    pub fn new(boxes: &[Aabb], triangle: impl Fn(u32) -> Option<(Facet, f32)>) -> (Self, Vec<u32>) {
        let settings = BvhBuildParams {
            max_prims_per_leaf: WIDTH as u32,
            collapse_traversal_cost: NODE_COST,
            ..BvhBuildParams::fast_build()
        };
        let Bvh2 { nodes, primitive_indices: order, .. } =
            build_bvh2(boxes, settings, &mut Default::default());
        let mut wide = Self { nodes: Vec::new(), leaves: Vec::new() };
        if let Some(root) = nodes.first().filter(|_| !boxes.is_empty()) {
            wide.add_node(root, &nodes, &|at| triangle(order[at as usize]));
        }
        (wide, order)
    }

    /// The largest child is replaced by its own two, until there are four.
    fn add_node(
        &mut self,
        top: &Bvh2Node,
        all: &[Bvh2Node],
        triangle: &dyn Fn(u32) -> Option<(Facet, f32)>,
    ) -> u32 {
        let (index, mut children) = (self.nodes.len(), vec![top]);
        while children.len() < WIDTH
            && let Some(largest) = (0..children.len())
                .filter(|&at| !children[at].is_leaf())
                .max_by_key(|&at| children[at].aabb().half_area().to_bits())
        {
            let first = children.swap_remove(largest).first_index as usize;
            children.extend(&all[first..first + 2]);
        }
        let sides =
            std::array::from_fn(|side| if side < 3 { Vec4::INFINITY } else { Vec4::NEG_INFINITY });
        self.nodes.push(Node { sides, children: [0; WIDTH] });
        for (lane, child) in children.into_iter().enumerate() {
            self.nodes[index].children[lane] = match child.is_leaf() {
                true => self.add_leaf(child, triangle),
                false => self.add_node(child, all, triangle),
            };
            let (sides, Aabb { min, max }) = (&mut self.nodes[index].sides, child.aabb());
            (0..3).for_each(|axis| {
                (sides[axis][lane], sides[3 + axis][lane]) = (min[axis], max[axis])
            });
        }
        index as u32
    }

    /// A lane that is left empty has no area, and so meets nothing.
    fn add_leaf(&mut self, node: &Bvh2Node, triangle: &dyn Fn(u32) -> Option<(Facet, f32)>) -> u32 {
        let mut leaf = Leaf { first: node.first_index, count: node.prim_count, ..Leaf::default() };
        for lane in 0..leaf.count as usize {
            let Some((Facet { corner, edges }, growth)) = triangle(leaf.first + lane as u32) else {
                leaf.others |= 1 << lane;
                continue;
            };
            leaf.growth[lane] = growth + SLACK;
            for axis in 0..3 {
                leaf.corner[axis][lane] = corner[axis];
                (leaf.edges[0][axis][lane], leaf.edges[1][axis][lane]) =
                    (edges[0][axis], edges[1][axis]);
            }
        }
        self.leaves.push(leaf);
        (self.leaves.len() as u32 - 1) | LEAF
    }

    /// Visits the leaves that a ray enters, roughly from near to far. `visit` may shorten the reach, and ends the
    /// search by making it negative.
    #[inline(always)]
    pub fn traverse(
        &self,
        from: Vec3A,
        way: Vec3A,
        mut reach: f32,
        mut visit: impl FnMut(&Leaf, &WideRay, &mut f32),
    ) {
        let slowness = way.recip().clamp(Vec3A::splat(-SLOWEST), Vec3A::splat(SLOWEST));
        let is_backward = [slowness.x < 0.0, slowness.y < 0.0, slowness.z < 0.0];
        let (ray, slowness) = (WideRay { from: lanes(from), way: lanes(way) }, lanes(slowness));
        let mut waiting = SmallVec::<[(f32, u32); 64]>::new();
        let mut next = (!self.nodes.is_empty()).then_some(0);
        while let Some(child) = next.take() {
            if child & LEAF != 0 {
                visit(&self.leaves[(child ^ LEAF) as usize], &ray, &mut reach);
                if reach < 0.0 {
                    return;
                }
            } else {
                let Node { sides, children } = &self.nodes[child as usize];
                let to = |axis: usize, is_high: bool| {
                    (sides[axis + 3 * usize::from(is_high)] - ray.from[axis]) * slowness[axis]
                };
                let [x, y, z] = is_backward;
                let enter = to(0, x).max(to(1, y)).max(to(2, z).max(Vec4::ZERO));
                let leave = to(0, !x).min(to(1, !y)).min(to(2, !z).min(Vec4::splat(reach)));
                let (mut bits, enter) = (enter.cmple(leave).bitmask(), enter.to_array());
                let mut take = || {
                    let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH)?;
                    bits &= bits - 1;
                    Some((enter[lane], children[lane]))
                };
                if let Some(mut nearest) = take() {
                    while let Some(other) = take() {
                        waiting.push(if other.0 < nearest.0 {
                            std::mem::replace(&mut nearest, other)
                        } else {
                            other
                        });
                    }
                    next = Some(nearest.1);
                    continue;
                }
            }
            next = std::iter::from_fn(|| waiting.pop()).find(|it| it.0 <= reach).map(|it| it.1);
        }
    }
}
