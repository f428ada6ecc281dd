//! Takes a shape out of any mesh or cloud, and closes the solids that it cuts open.

use super::copying::{Copying, blended};
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3, area_normal, barycentric, unit_or_zero};
use crate::solid::Volume;
use crate::world::{Demolition, Mesh, Tag, Vertex};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// In eye heights. Faces that are this near to each other are flush.
const FLUSH: f64 = 2e-4;
/// About this many of the points that are taken out are kept, for a plan to show.
const POINTS_KEPT: usize = 100_000;
/// Looking at this many points costs as much as a triangle.
const POINTS_A_TRIANGLE: u64 = 50;

pub struct Demolishing {
    shape: Volume,
    flush: f64,
    pub removed: Demolition,
}

fn middle(piece: &[Vec3]) -> Vec3 {
    piece.iter().sum::<Vec3>() / piece.len() as f64
}

fn fan(ring: &[Vec3]) -> impl Iterator<Item = [Vec3; 3]> {
    (2..ring.len()).map(|at| [ring[0], ring[at - 1], ring[at]])
}

impl Demolishing {
    pub fn new(shape: Volume, h: f64) -> Self {
        let removed = Demolition { bounds: shape.bounds, pieces: Vec::new(), points: Vec::new() };
        Self { shape, flush: FLUSH * h, removed }
    }

    /// Returns `None` if the shape misses the mesh, which this transform places.
    pub fn remains(&mut self, from: &Mesh, transform: Affine, work: &mut u64) -> Option<Mesh> {
        let reach = self.shape.bounds.grown(self.flush);
        let inverse = transform.inverse()?;
        transform.bounds(&from.extent.bounds().moved(from.origin)).touches(&reach).then_some(())?;
        *work += from.triangles.len() as u64 + from.points.len() as u64 / POINTS_A_TRIANGLE;
        let at = |vertex: u32| transform.point(from.position(vertex));
        let outward =
            |[a, b, c]: [Vec3; 3]| if transform.mirrors() { [a, c, b] } else { [a, b, c] };
        let (mut copy, mut gone) = (Copying::new(from), Vec::new());
        for (corners, tag) in from.triangles.iter() {
            let placed = corners.map(at);
            // A face that is flush with the shape goes if what is behind it does.
            let behind = -unit_or_zero(area_normal(outward(placed))) * 2.0 * self.flush;
            let is_near = Bounds::around(placed).touches(&reach);
            let pieces = if is_near { self.shape.pieces(placed, self.flush) } else { Vec::new() };
            *work += pieces.len() as u64;
            let (inside, outside): (Vec<_>, Vec<_>) = pieces
                .into_iter()
                .partition(|piece| self.shape.holds(barycentric(placed, middle(piece)) + behind));
            if inside.is_empty() {
                let corners = copy.kept(corners);
                copy.to.triangles.push(corners, tag);
                continue;
            }
            let vertices = corners.map(|corner| from.vertex(corner));
            outside.iter().for_each(|piece| {
                copy.add_fan(piece.iter().map(|&at| blended(&vertices, at)), tag)
            });
            gone.extend(
                inside
                    .iter()
                    .flat_map(|piece| fan(piece))
                    .map(|it| outward(it.map(|at| barycentric(placed, at)))),
            );
        }
        for (solid, tag) in solids(from, &reach, |corners| outward(corners.map(at))) {
            for cap in self.caps(&solid, work) {
                gone.push(cap);
                let [a, b, c] = outward(cap).map(|corner| Vertex::at(inverse.point(corner)));
                copy.add_fan([a, c, b].into_iter(), tag);
            }
        }
        let mut has_changed = !gone.is_empty();
        for (ends, tag) in from.lines.iter() {
            if ends.iter().all(|&end| self.shape.holds(at(end))) {
                has_changed = true;
            } else {
                let ends = copy.kept(ends);
                copy.to.lines.push(ends, tag);
            }
        }
        let holds = |point: u32| self.shape.holds(at(from.points.get(point).0));
        let is_gone: Vec<bool> = (0..from.points.len() as u32).into_par_iter().map(holds).collect();
        let points = |wanted: bool| {
            from.points.iter().zip(&is_gone).filter(move |it| *it.1 == wanted).map(|it| it.0)
        };
        let count = is_gone.iter().filter(|&&it| it).count();
        self.removed
            .points
            .extend(points(true).step_by(count / POINTS_KEPT + 1).map(|([vertex], _)| at(vertex)));
        self.removed.pieces.extend((!gone.is_empty()).then_some(gone));
        (has_changed || count > 0).then(|| {
            copy.add_points(points(false));
            copy.to
        })
    }

    /// The parts of the shape's surface that have the solid behind them, and no face of its own. They face out of the shape.
    fn caps(&self, solid: &Volume, work: &mut u64) -> Vec<[Vec3; 3]> {
        let mut caps = Vec::new();
        for corners in
            self.shape.triangles().filter(|&it| Bounds::around(it).touches(&solid.bounds))
        {
            let out = unit_or_zero(area_normal(corners)) * 2.0 * self.flush;
            for piece in solid.pieces(corners, self.flush) {
                let at = barycentric(corners, middle(&piece));
                if solid.holds(at + out)
                    && !solid.is_entered(at - out, out * 2.0)
                    && !self.shape.holds(at + out)
                {
                    caps.extend(fan(&piece).map(|it| it.map(|at| barycentric(corners, at))));
                }
                *work += 1;
            }
        }
        caps
    }
}

/// The parts of a mesh that are closed solids and reach into a region, each with a tag of its own.
fn solids(
    mesh: &Mesh,
    region: &Bounds,
    placed: impl Fn([u32; 3]) -> [Vec3; 3],
) -> Vec<(Volume, Tag)> {
    let mut groups = BTreeMap::<_, (Vec<[Vec3; 3]>, Tag)>::new();
    for (corners, tag) in mesh.triangles.iter() {
        // A shape of a text world may have a part for each of its materials.
        let key = mesh.part(tag).kind.closed_shape().ok_or(tag.part);
        groups.entry(key).or_insert((Vec::new(), tag)).0.push(placed(corners));
    }
    let near = groups
        .into_values()
        .filter(|it| Bounds::around(it.0.as_flattened().iter().copied()).touches(region));
    near.map(|(triangles, tag)| (Volume::new(triangles), tag))
        .filter(|it| it.0.is_solid())
        .collect()
}
