//! Finds the walls of a building, apart from its trees, its fences and its roof.

use super::rooms::ZoneOutline;
use super::slice::{Piece, Role, Slice};
use super::subject::Subject;
use crate::base::plane::{Area, Plane};
use crate::scene::Scene;

/// In eye heights. A wall is this near to a room, or is joined to the rest by a gap of no more than `JOINED`.
const NEAR_A_ROOM: f64 = 0.4;
const JOINED: f64 = 0.05;
/// In eye heights. Something shorter may be a trunk or a post, unless the file calls it a wall.
const SHORTEST_WALL: f64 = 0.6;
/// In eye heights above the floor. The walls under a roof are measured here.
const UNDER_EAVES: f64 = 0.05;
/// Walls are followed through at most this many joints.
const MOST_JOINTS: usize = 32;

/// The box around the walls. It is empty if there are none, and in a section.
pub fn walls(
    scene: &Scene,
    subject: &Subject,
    slice: &Slice,
    rooms: &[ZoneOutline],
    h: f64,
) -> Area {
    if !subject.plane.is_level() {
        return Area::around([]);
    }
    let at_cut = joined(slice, rooms, h);
    let is_terrace = at_cut.is_empty() && !rooms.is_empty();
    let is_roof = |it: &&Piece| it.role == Role::Cover && it.area().touches(at_cut);
    let mut covers = slice.pieces.iter().filter(is_roof).peekable();
    if !is_terrace && covers.peek().is_none() {
        return at_cut;
    }
    // The outer walls of an attic or a terrace may stop below the cut.
    let roofed = covers.map(Piece::area).fold(at_cut, Area::union);
    let roofed =
        rooms.iter().map(|room| room.area().grown(NEAR_A_ROOM * h)).fold(roofed, Area::union);
    let low =
        Plane { value: subject.plane.value.min(subject.floor + UNDER_EAVES * h), ..subject.plane };
    at_cut.union(joined(&Slice::of(scene, low, roofed, h), rooms, h))
}

/// Narrows the area of a section to the upright faces of what is cut near its rooms.
pub fn between_walls(area: Area, slice: &Slice, rooms: &[ZoneOutline], h: f64) -> Area {
    let near: Vec<Area> = rooms.iter().map(|room| room.area().grown(NEAR_A_ROOM * h)).collect();
    let is_near = |piece: &&Piece| {
        let area = piece.area();
        piece.role.is_dark() && (near.is_empty() || near.iter().any(|room| room.touches(area)))
    };
    let faces = slice.pieces.iter().filter(is_near).flat_map(Piece::edges).map(Area::around);
    let is_upright = |face: &Area| face.size().x < JOINED * h && face.size().y >= SHORTEST_WALL * h;
    let Some(mut walls) = faces.filter(is_upright).reduce(Area::union) else { return area };
    (walls.min.y, walls.max.y) = (area.min.y, area.max.y);
    walls.within(area)
}

fn joined(slice: &Slice, rooms: &[ZoneOutline], h: f64) -> Area {
    let touches =
        |piece: &Piece, area: Area| piece.edges().any(|it| Area::around(it).touches(area));
    let near: Vec<Area> = rooms.iter().map(|room| room.area().grown(NEAR_A_ROOM * h)).collect();
    let is_wall = |piece: &Piece| matches!(piece.role, Role::Wall | Role::Unknown);
    let is_first = |piece: &&Piece| {
        let area = piece.area();
        let is_near = near.iter().any(|&room| room.touches(area) && touches(piece, room));
        (is_near || rooms.is_empty())
            && (piece.role == Role::Wall || area.longest() >= SHORTEST_WALL * h)
    };
    // Doors and windows join walls, but their sills and handles are not measured.
    let joining =
        slice.pieces.iter().filter(|it| !matches!(it.role, Role::Cover | Role::Furniture));
    let (mut found, mut rest): (Vec<&Piece>, Vec<&Piece>) = joining.partition(is_first);
    let (mut reached, mut walls) = (Area::around([]), Area::around([]));
    for _ in 0..MOST_JOINTS {
        if found.is_empty() {
            break;
        }
        for piece in found {
            reached = reached.union(piece.area().grown(JOINED * h));
            walls = if is_wall(piece) { walls.union(piece.area()) } else { walls };
        }
        (found, rest) = rest.into_iter().partition(|piece| touches(piece, reached));
    }
    walls
}
