//! Makes a copy of a placed model with some of it left out, painted or demolished. What is not changed stays shared.

use super::copying::{Copying, blended};
use super::demolishing::Demolishing;
use super::spaces::Space;
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::figure;
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, barycentric, clipped, unit};
use crate::base::plane::at_height;
use crate::import::Context;
use crate::import::model::Model;
use crate::solid::{Coat, Facing};
use crate::world::{Content, Mesh, Part, Pattern, Placing, Tag, Vertex};
use cgmath::InnerSpace;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// In eye heights. A wall may stand this far outside a room's outline, and a floor or a ceiling this far from its height.
const BESIDE: f64 = 0.0125;
const ABOVE_OR_BELOW: f64 = 0.1;
/// The classes whose faces are a room's floor, walls and ceiling.
const FABRIC: [&str; 7] = [
    "IfcWall",
    "IfcSlab",
    "IfcCovering",
    "IfcRoof",
    "IfcColumn",
    "IfcBuildingElementPart",
    "IfcFooting",
];
/// A smaller share of a triangle is rounding.
const SLIVER: f64 = 1e-9;

/// The faces of a room that look one way: what lies in any of these prisms, each given by its planes.
pub struct Faces {
    facing: Facing,
    bounds: Bounds,
    prisms: Vec<[(Vec3, Vec3); 5]>,
}

impl Faces {
    pub fn new(facing: Facing, room: &Space, h: f64) -> Self {
        let (Bounds { min, max }, slack) = (room.bounds, ABOVE_OR_BELOW * h);
        let [low, high] = match facing {
            Facing::Floor => [min.y - slack, min.y + slack],
            Facing::Side => [min.y - slack, max.y + slack],
            Facing::Ceiling => [min.y + slack, max.y + slack],
        };
        let outline = figure::grown(&room.outline, BESIDE * h);
        let prisms = outline.iter().flat_map(figure::triangles).map(|base| {
            let (way, base) =
                (figure::signed_area(&base).signum(), base.map(|at| at_height(at, low)));
            let [a, b, c] =
                [0, 1, 2].map(|at| (base[at], (base[(at + 1) % 3] - base[at]).cross(UP) * way));
            [a, b, c, (UP * low, UP), (UP * high, -UP)]
        });
        Self { facing, bounds: room.bounds.grown(slack), prisms: prisms.collect() }
    }

    /// Cuts a triangle into convex pieces in barycentric coordinates, each with whether it is one of these faces.
    fn pieces(&self, corners: [Vec3; 3]) -> Vec<(Vec<Vec3>, bool)> {
        let place = |at: Vec3| barycentric(corners, at);
        let has_area = |piece: &[Vec3]| {
            (2..piece.len())
                .any(|at| area_normal([piece[0], piece[at - 1], piece[at]]).magnitude() > SLIVER)
        };
        let (mut inside, mut outside) = (Vec::new(), vec![WHOLE.to_vec()]);
        for prism in &self.prisms {
            for piece in std::mem::take(&mut outside) {
                let (mut rest, mut shed) = (piece.clone(), Vec::new());
                for &(point, normal) in prism {
                    let depth = |at: Vec3| (place(at) - point).dot(normal);
                    shed.push(clipped(&rest, |at| -depth(at) - f64::MIN_POSITIVE).to_vec());
                    rest = clipped(&rest, depth).to_vec();
                }
                if has_area(&rest) {
                    inside.push(rest);
                    outside.extend(shed.into_iter().filter(|it| has_area(it)));
                } else {
                    outside.push(piece);
                }
            }
        }
        let marked = |pieces: Vec<_>, mark| pieces.into_iter().map(move |piece| (piece, mark));
        marked(inside, true).chain(marked(outside, false)).collect()
    }
}

const WHOLE: [Vec3; 3] =
    [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];

pub enum Target {
    Named(Pattern),
    Faces(Faces),
    Within(Box<Demolishing>),
}

pub struct Alteration<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub target: Target,
    /// `None` leaves the target out.
    pub coat: Option<Coat>,
    /// The meshes that earlier changes made, which nothing else shows.
    pub own_meshes: &'a mut FxHashSet<u32>,
    /// How many nodes and triangles have been looked at.
    pub work: u64,
}

impl Alteration<'_, '_> {
    /// Returns `None` if nothing in it changes. `is_whole` is set where all of it may be the target.
    pub fn placing(
        &mut self,
        placing: &Placing,
        outer: Affine,
        is_whole: bool,
    ) -> Result<Option<Placing>> {
        let (transform, content) = (outer * placing.transform, &placing.content);
        let is_whole = match &self.target {
            Target::Named(pattern) => is_whole || pattern.matches_placing(placing),
            Target::Within(_) => false,
            Target::Faces(_) if placing.motion.is_some() => return Ok(None),
            Target::Faces(_) => {
                placing.element.as_ref().map_or(is_whole, |it| FABRIC.contains(&it.plain_class()))
            }
        };
        self.work += 1;
        let mesh = content
            .mesh
            .map(|mesh| self.mesh(mesh, content, transform, is_whole))
            .transpose()?
            .flatten();
        let (mut children, mut has_changed) = (content.children.clone(), mesh.is_some());
        // What a text world places in its rooms is furniture.
        let is_furniture =
            |child: &Placing| matches!(self.target, Target::Faces(_)) && child.line > 0;
        let wanted: Vec<bool> = children.iter().map(|child| !is_furniture(child)).collect();
        for (child, _) in children.iter_mut().zip(wanted).filter(|it| it.1) {
            if let Some(changed) = self.placing(child, transform, is_whole)? {
                (*child, has_changed) = (Arc::new(changed), true);
            }
        }
        let is_gone = is_whole && self.coat.is_none() || mesh == Some(None) && children.is_empty();
        Ok((has_changed || is_gone).then(|| {
            let content = Content {
                file: content.file.clone(),
                mesh: mesh.unwrap_or(content.mesh),
                lights: if is_gone { Vec::new() } else { content.lights.clone() },
                mark: content.mark.clone().filter(|_| !is_gone),
                children,
            };
            let placing = Placing { content: Arc::new(content), ..placing.clone() };
            if is_gone { Placing { element: None, motion: None, ..placing } } else { placing }
        }))
    }

    /// Returns `None` if it does not change, and else the new mesh, unless nothing is left.
    fn mesh(
        &mut self,
        mesh: u32,
        content: &Content,
        transform: Affine,
        is_whole: bool,
    ) -> Result<Option<Option<u32>>> {
        let from = &self.context.meshes[mesh as usize];
        if let Target::Within(demolishing) = &mut self.target {
            let left = demolishing.remains(from, transform, &mut self.work);
            return left.map(|left| self.replace(mesh, left, content)).transpose();
        }
        let is_target = |part: &Part| match &self.target {
            Target::Within(_) => false,
            Target::Named(pattern) => {
                is_whole || part.name.as_deref().is_some_and(|it| pattern.matches(it))
            }
            Target::Faces(faces) => {
                is_whole
                    && transform
                        .bounds(&from.extent.bounds().moved(from.origin))
                        .touches(&faces.bounds)
            }
        };
        let targets: Vec<bool> = from.parts.iter().map(is_target).collect();
        if !targets.contains(&true) {
            return Ok(None);
        }
        let mut copy = Copying::new(from);
        // The painted twin of each part follows all the originals.
        let painted = from
            .parts
            .iter()
            .filter_map(|part| Some(Part { material: self.coat?.material, ..part.clone() }));
        copy.to.parts.extend(painted);
        let (mut has_changed, is_kept) =
            (self.coat.is_none(), |tag: Tag| self.coat.is_some() || !targets[tag.part as usize]);
        for (corners, tag) in from.triangles.iter().filter(|it| is_kept(it.1)) {
            let vertices = corners.map(|at| from.vertex(at));
            let placed = vertices.map(|it| transform.point(it.position));
            let normal =
                unit(area_normal(placed)).map(|it| if transform.mirrors() { -it } else { it });
            let pieces = match (&self.target, normal.filter(|_| targets[tag.part as usize])) {
                (Target::Named(_), Some(_)) => vec![(WHOLE.to_vec(), true)],
                (Target::Faces(faces), Some(normal))
                    if Facing::of(normal) == faces.facing
                        && Bounds::around(placed).touches(&faces.bounds) =>
                {
                    self.work += faces.prisms.len() as u64;
                    faces.pieces(placed)
                }
                _ => Vec::new(),
            };
            let Some((coat, normal)) =
                self.coat.zip(normal).filter(|_| pieces.iter().any(|it| it.1))
            else {
                let corners = copy.kept(corners);
                copy.to.triangles.push(corners, tag);
                continue;
            };
            let uv = coat.mapping.on_plane(normal, &placed);
            for (piece, is_painted) in pieces {
                let corners = piece.into_iter().map(|at| blended(&vertices, at));
                let repainted = |it: Vertex| Vertex {
                    uv: Some(uv(transform.point(it.position))),
                    color: None,
                    ..it
                };
                match is_painted {
                    true => copy.add_fan(
                        corners.map(repainted),
                        Tag { part: tag.part + targets.len() as u32, ..tag },
                    ),
                    false => copy.add_fan(corners, tag),
                }
            }
            has_changed = true;
        }
        self.work += from.primitive_count();
        if !has_changed {
            return Ok(None);
        }
        for (ends, tag) in from.lines.iter().filter(|it| is_kept(it.1)) {
            let ends = copy.kept(ends);
            copy.to.lines.push(ends, tag);
        }
        copy.add_points(from.points.iter().filter(|it| is_kept(it.1)));
        let copy = copy.to;
        self.replace(mesh, copy, content).map(Some)
    }

    /// Stores a changed mesh, unless nothing is left of it. A copy that an earlier change made is dropped.
    fn replace(&mut self, old: u32, mesh: Mesh, content: &Content) -> Result<Option<u32>> {
        let is_own = self.own_meshes.remove(&old);
        let freed = is_own
            .then(|| std::mem::take(&mut self.context.meshes[old as usize]).primitive_count());
        self.context.spend(mesh.primitive_count().saturating_sub(freed.unwrap_or(0)))?;
        let mut model = Model::new(content.file.clone());
        model.mesh = mesh;
        let new = model.store(self.context).placing(Affine::identity()).content.mesh;
        self.own_meshes.extend(new);
        Ok(new)
    }
}
