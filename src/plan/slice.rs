//! Finds the cross-section that a plane cuts: solids to fill, and open surfaces to draw as lines.

use crate::base::figure::{Figure, area, edges, filled, signed_area};
use crate::base::geometry::area_normal;
use crate::base::plane::{Area, Plane, Point};
use crate::scene::Scene;
use crate::world::{Alpha, Element, Face};
use cgmath::InnerSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Ends that are closer than this, in eye heights, are welded.
const WELD: f64 = 1e-4;
/// A loop of a model is a solid if it is no thicker than this, and else a room whose walls are single
/// faces. The first is for one whose faces point outward, and the second for any other.
const THICKEST_SOLID: [f64; 2] = [0.75, 0.2];

/// In eye heights. A solid that is thinner than this would hardly show, so it gets a heavy outline.
const THINNEST_SOLID: f64 = 0.015;
/// A face slopes if this share of its normal points up or down.
const SLOPING: f64 = 0.3;

/// What a thing that is cut is, which decides how it is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The file says that it is a wall or a column.
    Wall,
    /// Nothing is known of it, so it is drawn as a wall.
    Unknown,
    /// A roof, a slab or the ground. It is drawn as a wall, but not measured.
    Cover,
    Furniture,
    /// Doors and windows are only outlined, since a fill would hide the opening that they stand in.
    Door,
    Window,
}

/// One solid, or else one line, of a thing that is cut.
pub struct Piece {
    pub role: Role,
    pub instance: u32,
    pub solid: Figure,
    pub line: Vec<Point>,
}

pub struct Slice {
    pub pieces: Vec<Piece>,
}

/// What is cut of one instance, or of one closed shape in it.
#[derive(Default)]
struct Thing {
    segments: Vec<[Point; 2]>,
    /// The length of the segments on upright faces, and of those on sloping ones.
    lengths: [f64; 2],
}

/// Whether a plan shows the opening that this is in, and not the thing itself.
pub fn is_light(scene: &Scene, instance: u32, face: Face) -> bool {
    opening(scene, instance, face).is_some()
}

fn opening(scene: &Scene, instance: u32, face: Face) -> Option<Role> {
    let is_window = |element: &Element| element.plain_class() == "IfcWindow";
    if scene.is_door(instance, face) {
        return Some(Role::Door);
    }
    let is_glass = scene.world.look(face).alpha == Alpha::Blend;
    (is_glass || scene.world.element(face.node).is_some_and(is_window)).then_some(Role::Window)
}

fn declared_role(element: &Element) -> Role {
    match element.plain_class().trim_start_matches("Ifc") {
        "Wall"
        | "Column"
        | "CurtainWall"
        | "Plate"
        | "Member"
        | "Chimney"
        | "BuildingElementPart" => Role::Wall,
        "Roof" | "Slab" | "Beam" | "Covering" | "Footing" | "Site" | "GeographicElement" => {
            Role::Cover
        }
        "FurnishingElement"
        | "Furniture"
        | "SystemFurnitureElement"
        | "FlowTerminal"
        | "SanitaryTerminal"
        | "ElectricAppliance"
        | "Railing"
        | "Stair"
        | "StairFlight"
        | "TransportElement" => Role::Furniture,
        _ => Role::Unknown,
    }
}

pub fn closed(ring: &[Point]) -> Vec<Point> {
    ring.iter().chain(ring.first()).copied().collect()
}

impl Role {
    pub fn is_dark(self) -> bool {
        matches!(self, Self::Wall | Self::Unknown | Self::Cover)
    }
}

impl Piece {
    pub fn area(&self) -> Area {
        Area::around(self.solid.iter().flatten().chain(&self.line).copied())
    }

    pub fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.solid.iter().flat_map(|ring| edges(ring)).chain(self.line.array_windows().copied())
    }
}

impl Slice {
    pub fn of(scene: &Scene, plane: Plane, area: Area, h: f64) -> Self {
        // By the kind of opening that it is, its instance, and the closed shape that it is, if it is one.
        let mut things = BTreeMap::<(Option<Role>, u32, Option<u32>), Thing>::new();
        let whole = plane.area_of(&scene.bounds).union(area);
        scene.for_triangles(&plane.region(whole, [0.0; 2]), |instance, face, corners| {
            if let Some(ends) = plane.crossing(corners) {
                let shape = scene.world.part(face).kind.closed_shape().map(|shape| shape.number);
                let thing =
                    things.entry((opening(scene, instance, face), instance, shape)).or_default();
                let normal = area_normal(corners);
                let slopes = normal.y.abs() > SLOPING * normal.magnitude();
                thing.lengths[usize::from(slopes)] += (ends[1] - ends[0]).magnitude();
                thing.segments.push(ends);
            }
        });
        things.retain(|_, thing| {
            Area::around(thing.segments.as_flattened().iter().copied()).touches(area)
        });
        let pieces =
            |((opening, instance, shape), thing): ((Option<Role>, _, Option<u32>), Thing)| {
                let element = scene.world.element(scene.instance(instance).node);
                let [upright, sloping] = thing.lengths;
                // A member is a mullion if it is upright, and else a rafter.
                let is_member = element.is_some_and(|it| it.plain_class() == "IfcMember");
                let role = match opening.or(element.map(declared_role)).unwrap_or(Role::Unknown) {
                    Role::Unknown if sloping > upright => Role::Cover,
                    Role::Wall if is_member && sloping > 0.0 => Role::Cover,
                    Role::Furniture if !plane.is_level() => Role::Unknown,
                    role => role,
                };
                let chains = Chains::of(&thing.segments, WELD * h);
                let (solids, loops) = match opening {
                    Some(_) => (Vec::new(), chains.loops),
                    None => solids_and_lines(&chains, shape.is_some() || element.is_some(), h),
                };
                let lines = loops.iter().map(|ring| closed(ring)).chain(chains.open);
                let lines = lines.map(|line| Piece { role, instance, solid: Vec::new(), line });
                let solid = |solid| Piece { role, instance, solid, line: Vec::new() };
                solids.into_iter().map(solid).chain(lines).collect::<Vec<_>>()
            };
        Self { pieces: things.into_par_iter().flat_map_iter(pieces).collect() }
    }

    pub fn solids(&self, is_wanted: fn(Role) -> bool) -> impl Iterator<Item = &Figure> {
        let wanted = self.pieces.iter().filter(move |piece| is_wanted(piece.role));
        wanted.map(|piece| &piece.solid).filter(|solid| !solid.is_empty())
    }

    pub fn lines(&self, is_wanted: fn(Role) -> bool) -> Vec<Vec<Point>> {
        let wanted = self.pieces.iter().filter(|it| is_wanted(it.role) && !it.line.is_empty());
        wanted.map(|piece| piece.line.clone()).collect()
    }

    /// The area of all that is drawn dark.
    pub fn area(&self) -> Area {
        let dark = self.pieces.iter().filter(|piece| piece.role.is_dark());
        dark.map(Piece::area).fold(Area::around([]), Area::union)
    }
}

/// Sorts a thing's loops into the solids that are filled, and the rings that are drawn as heavy lines.
fn solids_and_lines(chains: &Chains, is_solid: bool, h: f64) -> (Vec<Figure>, Vec<Vec<Point>>) {
    let Chains { loops, is_wound, .. } = chains;
    let faces_out = *is_wound && loops.iter().map(|ring| signed_area(ring)).sum::<f64>() < 0.0;
    let thickest =
        if is_solid { f64::INFINITY } else { THICKEST_SOLID[usize::from(!faces_out)] * h };
    let (solids, rooms): (Vec<_>, Vec<_>) =
        filled(loops, *is_wound).into_iter().partition(|figure| thickness(figure) <= thickest);
    // Faces that are drawn from both sides make loops that cancel out.
    let are_all_lines = !rooms.is_empty() || solids.is_empty() || !is_solid && !faces_out;
    let is_thin = |ring: &&Vec<Point>| thickness(&vec![ring.to_vec()]) < THINNEST_SOLID * h;
    let lines = loops.iter().filter(|ring| are_all_lines || !is_solid && is_thin(ring));
    (solids, lines.cloned().collect())
}

/// What is filled of one thing that is cut. `is_solid` says that its file has made it a solid.
pub fn solids(segments: &[[Point; 2]], is_solid: bool, h: f64) -> Vec<Figure> {
    solids_and_lines(&Chains::of(segments, WELD * h), is_solid, h).0
}

/// The inside of some segments that make loops, whichever way they run.
pub fn figures(segments: &[[Point; 2]], h: f64) -> Vec<Figure> {
    filled(&Chains::of(segments, WELD * h).loops, false)
}

/// Returns the mean thickness of a wall: twice its area over its perimeter.
fn thickness(figure: &Figure) -> f64 {
    let sides = figure.iter().flat_map(|ring| edges(ring));
    2.0 * area(figure) / sides.map(|[from, to]| (to - from).magnitude()).sum::<f64>()
}

struct Chains {
    loops: Vec<Vec<Point>>,
    open: Vec<Vec<Point>>,
    /// Whether no segment of a loop had to be turned round.
    is_wound: bool,
}

impl Chains {
    fn of(segments: &[[Point; 2]], weld: f64) -> Self {
        // The odd offset keeps round numbers off the edges between keys.
        let key = |point: Point| [point.x, point.y].map(|at| (at / weld + 0.37).floor() as i64);
        let mut ends = FxHashMap::<_, [Vec<usize>; 2]>::default();
        let mut is_used: Vec<bool> =
            segments.iter().map(|&[from, to]| key(from) == key(to)).collect();
        for (index, segment) in segments.iter().enumerate() {
            (0..2).for_each(|end| ends.entry(key(segment[end])).or_default()[end].push(index));
        }
        let mut chains = Self { loops: Vec::new(), open: Vec::new(), is_wound: true };
        for (first, &[start, mut at]) in segments.iter().enumerate() {
            if std::mem::replace(&mut is_used[first], true) {
                continue;
            }
            let (mut chain, mut is_wound) = (vec![start], true);
            while key(at) != key(start) {
                chain.push(at);
                let Some(lists) = ends.get_mut(&key(at)) else { break };
                let unused = |end: usize| {
                    let next = std::iter::from_fn(|| lists[end].pop()).find(|&next| !is_used[next]);
                    Some((next?, end))
                };
                let Some((next, end)) = (0..2).find_map(unused) else { break };
                (is_used[next], at, is_wound) =
                    (true, segments[next][1 - end], is_wound && end == 0);
            }
            if key(at) == key(start) && chain.len() > 2 {
                chains.is_wound &= is_wound;
                chains.loops.push(chain);
            } else {
                chains.open.push(chain);
            }
        }
        chains
    }
}
