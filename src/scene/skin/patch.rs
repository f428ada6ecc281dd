//! Makes the triangles of one tile: tops are merged into rectangles, and each post is joined to its neighbours.
//! Lengths are in metres, from the corner of the tile.

use super::columns::{Neighbourhood, Post};
use super::filling;
use super::grid::{self, CELL, Cell, Grid, MARGIN, SIDE, window};
use super::shadows;
use crate::base::geometry::{Bounds, Vec3, narrow, widen};
use crate::base::plane::{Point, at_height};
use crate::base::tree::{Extent, Tree};
use cgmath::InnerSpace;

/// Tops within this of each other are merged.
const EVEN: f32 = 0.006;
/// Posts are joined where they share at least this much of their height.
const SHORTEST_JOIN: f64 = 0.03;
/// A post that no join covers to this share of its height gets a blade of this width, which stops a body and not a ray.
const COVERED: f64 = 0.9;
const BLADE: f64 = 1e-4;
const TRIANGLES_A_LEAF: usize = 6;

#[derive(Default)]
pub struct Patch {
    triangles: Vec<[[f32; 3]; 3]>,
    pub tree: Tree,
    pub has_tops: bool,
}

impl Patch {
    /// `is_cleared` tells whether a point is in something that was demolished.
    pub fn of(tiles: &Neighbourhood, is_cleared: impl Fn(Vec3) -> bool) -> Self {
        let floors = filling::floors(tiles);
        let mut patch = Self { has_tops: !floors.tops.is_empty(), ..Self::default() };
        patch.add_tops(&floors.tops);
        let shadows = grid::cells(0).flat_map(|cell| shadows::at(cell, &floors, tiles));
        for post in shadows.filter(|post| !is_cleared(at_height(post.at, post.high))) {
            patch.add_blade(post);
        }
        for cell in grid::cells(MARGIN) {
            tiles.posts(cell).for_each(|post| patch.add_post(post, cell, tiles));
        }
        let extent = |at: u32| {
            let [a, b, c] = patch.triangles[at as usize].map(Extent::point);
            a.union(b).union(c)
        };
        let tree = Tree::over(0..patch.triangles.len() as u32, TRIANGLES_A_LEAF, extent);
        Self { tree, ..patch }
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        self.triangles[index as usize].map(widen)
    }

    /// Leaves out a quad that does not reach into the tile.
    fn add_quad(&mut self, corners: [Vec3; 4]) {
        let (Bounds { min, max }, side) = (Bounds::around(corners), f64::from(SIDE) * CELL);
        if max.x >= 0.0 && max.z >= 0.0 && min.x <= side && min.z <= side {
            let [a, b, c, d] = corners.map(narrow);
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }

    /// Greedy meshing: each rectangle grows along its row, and then row by row.
    fn add_tops(&mut self, tops: &Grid<f32>) {
        let left = Grid::build(|cell, left| {
            left.extend(tops.at(cell).iter().map(|&it| std::cell::Cell::new(it)))
        });
        for [x, z] in grid::cells(0) {
            for seed in left.at([x, z]) {
                let height = seed.get();
                let find = |cell| left.at(cell).iter().find(|it| (it.get() - height).abs() <= EVEN);
                let columns = x..x + (x..).take_while(|&x| find([x, z]).is_some()).count() as i32;
                let is_even = |&z: &i32| columns.clone().all(|x| find([x, z]).is_some());
                if columns.is_empty() {
                    continue;
                }
                let rows = z..z + (z..).take_while(is_even).count() as i32;
                let cells = rows.clone().flat_map(|z| columns.clone().map(move |x| [x, z]));
                // NaN marks a top that has been used, and is near no height.
                let sum: f32 = cells.filter_map(find).map(|it| it.replace(f32::NAN) - height).sum();
                let y = f64::from(height + sum / (rows.len() * columns.len()) as f32);
                let corners = [[x, z], [x, rows.end], [columns.end, rows.end], [columns.end, z]];
                self.add_quad(
                    corners.map(|[x, z]| at_height(Point::new(x.into(), z.into()) * CELL, y)),
                );
            }
        }
    }

    fn add_join(&mut self, [from, to]: [Point; 2], low: f64, high: f64) {
        self.add_quad(
            [(from, low), (to, low), (to, high), (from, high)].map(|(at, y)| at_height(at, y)),
        );
    }

    fn add_post(&mut self, post: Post, cell: Cell, tiles: &Neighbourhood) {
        let shared = |other: &Post| post.high.min(other.high) - post.low.max(other.low);
        let beside = |cell: Cell| tiles.posts(cell).filter(|other| shared(other) >= SHORTEST_JOIN);
        let (mut covered, mut ways) = (0.0, Vec::new());
        let mut join = |other: Post| {
            self.add_join([post.at, other.at], post.low.max(other.low), post.high.min(other.high))
        };
        for near @ [x, z] in window(cell, 1).filter(|&near| near != cell) {
            for other in beside(near) {
                let is_between = |it: Post| shared(&it) >= COVERED * shared(&other);
                let is_bridged = x != cell[0]
                    && z != cell[1]
                    && beside([x, cell[1]]).chain(beside([cell[0], z])).any(is_between);
                if near > cell && !is_bridged {
                    join(other);
                }
                covered = shared(&other).max(covered);
                ways.push(other.at - post.at);
            }
        }
        // Far from the scanner, a wall is posts with gaps between them.
        while ways.len() < 2 {
            let far = window(cell, MARGIN).filter(|&far| far != cell).flat_map(beside);
            let onward =
                far.filter(|other| ways.iter().all(|way| way.dot(other.at - post.at) <= 0.0));
            let Some(other) =
                onward.min_by_key(|other| (other.at - post.at).magnitude2().to_bits())
            else {
                break;
            };
            join(other);
            ways.push(other.at - post.at);
        }
        if covered <= COVERED * post.height() {
            self.add_blade(post);
        }
    }

    fn add_blade(&mut self, post: Post) {
        let aside = Point::new(BLADE / 2.0, 0.0);
        self.add_join([post.at - aside, post.at + aside], post.low - BLADE, post.high);
    }
}
