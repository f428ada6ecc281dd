//! Works out where rooms and their openings stand, and says by how much one does not fit. Lengths are in metres.

use super::clauses::{Anchor, Filling, OpeningClause, RoomClause, Side};
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted, quoted};
use crate::base::geometry::{Bounds, Vec3, rounded, tidied};
use crate::base::limits;
use crate::language::values::Name;

/// The thickness of a floor, and of a ceiling. A room above another has both between them.
const SLAB: f64 = 0.15;
/// A smaller gap or overlap is rounding.
const HAIR: f64 = 1e-6;

pub struct Room {
    pub name: Name,
    pub line: u32,
    pub inside: Bounds,
    /// With its walls, its floor and its ceiling.
    pub outside: Bounds,
}

/// A door or a window.
pub struct Opening {
    pub clause: OpeningClause,
    pub line: u32,
    pub room: usize,
}

pub struct Layout {
    /// The thickness of a wall between two rooms, and of an outer wall.
    pub walls: [f64; 2],
    pub rooms: Vec<Room>,
    /// They are built last, since a later room may make their wall an inner one.
    pub openings: Vec<Opening>,
}

impl Default for Layout {
    fn default() -> Self {
        Self { walls: [0.1, 0.3], rooms: Vec::new(), openings: Vec::new() }
    }
}

fn misfit(problem: String) -> Diagnostic {
    Diagnostic::error("does-not-fit", problem)
}

pub fn metres(length: f64) -> String {
    format!("{} m", rounded(length, 4))
}

/// How far two boxes share each axis. It is negative across a gap.
fn overlap(a: &Bounds, b: &Bounds) -> Vec3 {
    a.max.zip(b.max, f64::min) - a.min.zip(b.min, f64::max)
}

fn overlaps(a: &Bounds, b: &Bounds) -> bool {
    (0..3).all(|axis| overlap(a, b)[axis] > HAIR)
}

fn tidy(bounds: Bounds) -> Bounds {
    Bounds { min: bounds.min.map(tidied), max: bounds.max.map(tidied) }
}

impl Layout {
    /// Rooms that a `REPEAT` makes share a name, which means the latest of them.
    pub fn find(&self, name: &Name) -> Result<usize> {
        self.rooms.iter().rposition(|room| room.name.bytes == name.bytes).ok_or_else(|| {
            Diagnostic::error(
                "unknown-room",
                format!("no room named {} is defined above", quoted(&name.text)),
            )
            .suggest(&name.text, self.rooms.iter().map(|room| &*room.name.text))
        })
    }

    fn corner(&self, anchor: &Anchor, size: Vec3) -> Result<Vec3> {
        Ok(match anchor {
            Anchor::At(corner) => *corner,
            Anchor::Above(other) => {
                let other = self.rooms[self.find(other)?].inside;
                Vec3 { y: other.max.y + 2.0 * SLAB, ..other.min }
            }
            Anchor::Beside(side, other, offset) => {
                let (other, [through, along]) = (self.rooms[self.find(other)?].inside, side.axes());
                let mut corner = other.min;
                corner[along] += offset;
                corner[through] = match side.is_high() {
                    true => other.max[through] + self.walls[0],
                    false => other.min[through] - self.walls[0] - size[through],
                };
                corner
            }
        })
    }

    /// Returns the new room, and the parts of the earlier ones that its walls would double.
    pub fn add_room(
        &mut self,
        RoomClause { name, size, anchor }: RoomClause,
        line: u32,
    ) -> Result<(&Room, Vec<Bounds>)> {
        at_most(self.rooms.len() as u64 + 1, limits::ROOMS, "there are too many rooms", |it| {
            counted(it, "room")
        })?;
        let corner = self.corner(&anchor, size)?;
        let (inside, shell) = (
            tidy(Bounds { min: corner, max: corner + size }),
            Vec3::new(self.walls[1], SLAB, self.walls[1]),
        );
        let outside = tidy(Bounds { min: inside.min - shell, max: inside.max + shell });
        if let Some(other) = self.rooms.iter().find(|other| overlaps(&other.inside, &inside)) {
            let shared = overlap(&other.inside, &inside);
            let [own, other] = [&name, &other.name].map(|it| quoted(&it.text));
            let problem = format!(
                "{own} overlaps {other}, by {} from west to east and {} from north to south",
                metres(shared.x),
                metres(shared.z)
            );
            let advice = match anchor == Anchor::At(crate::base::geometry::ZERO) {
                true => "say where it goes, as with `EAST OF` and another room".into(),
                false => format!(
                    "move it or make it smaller, and leave {} for the wall",
                    metres(self.walls[0])
                ),
            };
            return Err(misfit(problem).advise(advice));
        }
        let doubled =
            self.rooms.iter().map(|it| it.outside).filter(|it| overlaps(it, &outside)).collect();
        Ok((self.rooms.push_mut(Room { name, line, inside, outside }), doubled))
    }

    pub fn add_opening(&mut self, clause: OpeningClause, line: u32) -> Result<()> {
        at_most(
            self.openings.len() as u64 + 1,
            limits::ROOM_OPENINGS,
            "there are too many doors and windows",
            |it| it,
        )?;
        let opening = Opening { room: self.find(&clause.room)?, clause, line };
        let (room, hole) = (&self.rooms[opening.room], self.hole(&opening, 0.0));
        let ([_, along], OpeningClause { side, .. }) =
            (opening.clause.side.axes(), &opening.clause);
        if let Some((excess, place)) = excess(&hole, &room.inside, along) {
            let (length, name) = (metres(room.inside.size()[along]), quoted(&room.name.text));
            let advice = format!(
                "the {} wall of {name} is {length} long and {} high",
                side.name(),
                metres(room.inside.size().y)
            );
            return Err(misfit(format!(
                "this {} goes {} past {place}",
                opening.noun(),
                metres(excess)
            ))
            .advise(advice));
        }
        self.openings.push(opening);
        Ok(())
    }

    /// The clear opening, from the face of its wall to this depth.
    fn hole(&self, Opening { clause, room, .. }: &Opening, depth: f64) -> Bounds {
        let (Bounds { mut min, mut max }, [through, along]) =
            (self.rooms[*room].inside, clause.side.axes());
        (min[along], min.y) = (min[along] + clause.offset, min.y + clause.sill);
        (max[along], max.y) = (min[along] + clause.width, min.y + clause.height);
        (min[through], max[through]) = match clause.side.is_high() {
            true => (max[through], max[through] + depth),
            false => (min[through] - depth, min[through]),
        };
        tidy(Bounds { min, max })
    }

    /// The way that an opening takes through its wall, once all the rooms are known. `earlier` has those of the others.
    pub fn passage(&self, opening: &Opening, earlier: &[(Bounds, u32)]) -> Result<Bounds> {
        let (own, [through, along]) = (&self.rooms[opening.room], opening.clause.side.axes());
        let outer = own.outside.max.x - own.inside.max.x;
        let beyond = self.hole(opening, outer + 4.0 * HAIR);
        let reaches_beyond = |room: &&Room| {
            let side = if opening.clause.side.is_high() {
                room.outside.max[through] - beyond.max[through]
            } else {
                beyond.min[through] - room.outside.min[through]
            };
            overlaps(&room.outside, &beyond) && side > 0.0
        };
        let gap = |room: &Room| -overlap(&room.inside, &own.inside)[through];
        let behind = self.rooms.iter().filter(reaches_beyond);
        let fitted = behind.map(|room| (room, excess(&beyond, &room.inside, along)));
        let nearest =
            fitted.min_by(|a, b| a.1.map_or(0.0, |it| it.0).total_cmp(&b.1.map_or(0.0, |it| it.0)));
        let depth = match nearest {
            None => outer,
            Some((room, None)) => gap(room).max(0.0),
            Some((room, Some((excess, place)))) => {
                let ([name, noun], clearing) = (
                    [quoted(&room.name.text), opening.noun().into()],
                    overlap(&room.outside, &beyond)[along],
                );
                let problem = match overlap(&room.inside, &beyond)[along] > 0.0 {
                    true => format!(
                        "this {noun} opens into {name}, and there it goes {} past {place}",
                        metres(excess)
                    ),
                    false => format!(
                        "{} of this {noun} is blocked by a wall of {name}",
                        metres(clearing)
                    ),
                };
                return Err(misfit(problem).advise("change its offset or its size"));
            }
        };
        if depth < HAIR {
            return Err(misfit(format!("there is no wall here for this {}", opening.noun()))
                .advise("leave room for one between the two rooms"));
        }
        let passage = self.hole(opening, depth);
        match earlier.iter().find(|(other, _)| overlaps(other, &passage)) {
            Some((other, line)) => {
                let problem = format!(
                    "this {} overlaps the opening on line {line}, by {}",
                    opening.noun(),
                    metres(overlap(other, &passage)[along])
                );
                Err(misfit(problem)
                    .advise("an opening between two rooms is written once, for either of them"))
            }
            None => Ok(passage),
        }
    }

    /// Whether the wall has more of its length after the opening than before, going along its axis.
    pub fn is_near_start(&self, Opening { clause, room, .. }: &Opening) -> bool {
        2.0 * clause.offset + clause.width <= self.rooms[*room].inside.size()[clause.side.axes()[1]]
    }
}

impl Opening {
    pub fn noun(&self) -> &'static str {
        if self.clause.filling == Filling::Glass { "window" } else { "door" }
    }
}

/// The most that a hole goes past the wall of a room, and past which of its edges.
fn excess(hole: &Bounds, room: &Bounds, along: usize) -> Option<(f64, &'static str)> {
    let [start, end] = match along == Side::North.axes()[1] {
        true => ["the west end of the wall", "the east end of the wall"],
        false => ["the north end of the wall", "the south end of the wall"],
    };
    let edges = [
        (room.min[along] - hole.min[along], start),
        (hole.max[along] - room.max[along], end),
        (room.min.y - hole.min.y, "the floor"),
        (hole.max.y - room.max.y, "the ceiling"),
    ];
    edges.into_iter().filter(|it| it.0 > HAIR).max_by(|a, b| a.0.total_cmp(&b.0))
}
