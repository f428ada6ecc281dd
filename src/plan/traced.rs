//! Draws the straight walls that were fitted to a scan. Lengths are in metres.

use super::openings::Side;
use super::rooms::ZoneOutline;
use super::slice::{Piece, Role, Slice};
use super::subject::Subject;
use crate::base::figure;
use crate::base::plane::{Area, Plane, Point, in_plan};
use crate::building::{Building, Tracing};
use crate::world::metre;

/// The instance of a piece that no triangles gave.
const FITTED: u32 = u32::MAX;
/// A face is drawn this thick, half of which is in its room.
const FACE: f64 = 0.08;
/// The space between two faces is filled if it is narrower than twice this.
const CLOSING: f64 = 0.19;
/// A doorway is cleared this far to each side of the middle of its wall.
const DOORWAY: f64 = 0.3;
/// A plan shows the walls of its storey if it is cut between these heights above the floor.
const CUTS: std::ops::Range<f64> = 0.8..1.9;

pub struct Traced<'a> {
    tracing: &'a Tracing,
    plane: Plane,
    metre: f64,
}

impl<'a> Traced<'a> {
    /// `None` unless this is a plan of a scan, at about the usual height.
    pub fn of(building: &'a Building, subject: &Subject) -> Option<Self> {
        let (plane, metre) = (subject.plane, metre(building.eye_height()));
        let storey = subject.storey.filter(|_| {
            plane.is_level() && CUTS.contains(&((plane.value - subject.floor) / metre))
        })?;
        Some(Self { tracing: building.tracings()[storey].as_ref()?, plane, metre })
    }

    /// The direction in the world that the walls run along.
    pub fn heading(&self) -> Point {
        self.tracing.heading
    }

    fn on_page(&self, ends: [Point; 2]) -> [Point; 2] {
        ends.map(|end| self.plane.turned(end))
    }

    fn band(&self, ends: [Point; 2], beyond: f64, aside: f64) -> Vec<Point> {
        figure::band(self.on_page(ends), beyond * self.metre, aside * self.metre)
    }

    /// The box around the faces that were seen, as far as they end within an area, and around any new walls.
    pub fn area(&self, within: Area, slice: &Slice) -> Area {
        let ends = self.tracing.faces.iter().flat_map(|&face| self.on_page(face));
        let is_new = |piece: &&Piece| {
            piece.instance != FITTED && matches!(piece.role, Role::Wall | Role::Unknown)
        };
        let seen = Area::around(ends.filter(|&at| within.holds(at)));
        slice.pieces.iter().filter(is_new).map(Piece::area).fold(seen, Area::union)
    }

    /// The windows and doorways along each edge of an area.
    pub fn sides(&self, area: Area) -> Vec<Side> {
        let windows = self.tracing.windows.iter().map(|&ends| self.on_page(ends));
        let openings: Vec<Area> = windows.chain(self.doorways()).map(Area::around).collect();
        let side = |(along, outward): (usize, f64)| {
            let edge = if outward < 0.0 { area.min } else { area.max }[1 - along];
            let is_on = |it: &&Area| {
                [it.min, it.max]
                    .iter()
                    .all(|at| (at[1 - along] - edge).abs() < DOORWAY * self.metre)
            };
            let spans = openings.iter().filter(is_on).chain([&area]);
            let mut stops: Vec<f64> = spans.flat_map(|it| [it.min[along], it.max[along]]).collect();
            stops.sort_by(f64::total_cmp);
            stops.dedup_by(|later, earlier| *later - *earlier < FACE * self.metre);
            (stops.len() > 2).then_some(Side { along, outward, stops })
        };
        [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)].into_iter().filter_map(side).collect()
    }

    /// The walls, filled between their faces, and their windows.
    pub fn pieces(&self, rooms: &[ZoneOutline]) -> Vec<Piece> {
        let Tracing { faces, unseen, windows, doorways, .. } = self.tracing;
        let faces =
            figure::union(faces.iter().map(|&face| self.band(face, FACE / 2.0, FACE / 2.0)));
        let closed = figure::bridged(&faces, CLOSING * self.metre);
        let gaps = doorways.iter().map(|it| self.band(it.jambs.map(in_plan), 0.0, DOORWAY));
        let floors: Vec<_> = rooms
            .iter()
            .filter(|room| room.zone.is_found)
            .flat_map(|room| room.figures.clone())
            .collect();
        let walls = figure::without(&figure::without(&closed, &floors), &figure::union(gaps));
        let wall = |solid| Piece { role: Role::Wall, instance: FITTED, solid, line: Vec::new() };
        let line = |role, ends| Piece { role, line: self.on_page(ends).into(), ..wall(Vec::new()) };
        let unseen = unseen.iter().map(|&ends| line(Role::Furniture, ends));
        walls
            .into_iter()
            .map(wall)
            .chain(windows.iter().map(|&ends| line(Role::Window, ends)))
            .chain(unseen)
            .collect()
    }

    /// A line across each doorway, from jamb to jamb.
    pub fn doorways(&self) -> impl Iterator<Item = [Point; 2]> {
        self.tracing.doorways.iter().map(|doorway| self.on_page(doorway.jambs.map(in_plan)))
    }
}
