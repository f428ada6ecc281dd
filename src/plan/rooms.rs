//! Outlines the zones that a plan shows, and places their labels greedily so that no two overlap.

use super::sheet::{INK, Label, PENCIL};
use super::slice;
use crate::base::diagnostic::printable;
use crate::base::figure::{self, Figure};
use crate::base::plane::{Area, Plane, Point};
use crate::building::Building;
use crate::scene::Zone;
use cgmath::InnerSpace;

const LONGEST_NAME: usize = 32;
/// The shares of the usual size that a name may shrink to.
const SIZES: [f64; 4] = [1.0, 0.8, 0.65, 0.5];
const SPOTS_A_SIDE: u32 = 15;
/// Past this many, the smaller rooms go without names.
const MOST_NAMED: usize = 400;
/// What a place for a name loses: for being turned, for each size smaller, for lying over a line of
/// the drawing, and for each corner that is outside its room.
const COSTS: [f64; 4] = [1.1, 0.7, 1.0, 3.0];

pub struct ZoneOutline<'a> {
    pub zone: &'a Zone,
    /// Its index among the world's zones.
    pub index: usize,
    pub figures: Vec<Figure>,
    floor_area: Option<f64>,
}

/// Outlines the zones whose floor is on this storey in a plan, and those that are cut in a section.
pub fn on_plane<'a>(building: &'a Building, plane: Plane, floor: f64) -> Vec<ZoneOutline<'a>> {
    let h = building.eye_height();
    let room = |(index, zone): (usize, &'a Zone)| {
        let (bottom, top) = (zone.bounds.min.y, zone.bounds.max.y);
        let is_here = bottom < plane.value && top > floor + 0.01 * h;
        // Under a roof it is widest at its floor.
        let base = bottom.max(floor);
        let level = Plane { axis: 1, value: base + (0.05 * h).min((top - base) / 2.0) };
        let cut = if plane.is_level() { is_here.then_some(level)? } else { plane };
        let segments: Vec<_> =
            zone.shell.iter().filter_map(|&corners| cut.crossing(corners)).collect();
        let (figures, floor_area) = (slice::figures(&segments, h), building.rooms()[index].area);
        (!figures.is_empty()).then_some(ZoneOutline { zone, index, figures, floor_area })
    };
    building.places().zones.iter().enumerate().filter_map(room).collect()
}

impl ZoneOutline<'_> {
    pub fn area(&self) -> Area {
        Area::around(self.figures.iter().flatten().flatten().copied())
    }

    pub fn holds(&self, point: Point) -> bool {
        self.figures.iter().any(|figure| figure::holds(figure, point))
    }

    /// Lays out the zone's name, and beneath that its number and its area.
    fn labels(&self, centre: Point, size: f64, is_turned: bool, unit: Option<&str>) -> Vec<Label> {
        let name = printable(&self.zone.name);
        let more = if name.chars().count() > LONGEST_NAME { "…" } else { "" };
        let name = name.chars().take(LONGEST_NAME).collect::<String>() + more;
        let measure = self.floor_area.filter(|&area| area > 0.0).zip(unit);
        let number = self.zone.number.as_deref().filter(|number| *number != self.zone.name);
        let number = number.map(|number| printable(number).chars().take(LONGEST_NAME).collect());
        let measure = measure.map(|(area, unit)| format!("{area:.1} {unit}²"));
        let measure =
            number.into_iter().chain(measure).reduce(|number, area| number + " · " + &area);
        let down = if is_turned { Point::unit_x() } else { Point::unit_y() };
        let down = down * size * 0.55 * f64::from(measure.is_some());
        let label = |text, centre, size, color| Label { text, centre, size, color, is_turned };
        let area = measure.map(|text| label(text, centre + down, 0.8 * size, PENCIL));
        [label(name, centre - down, size, INK)].into_iter().chain(area).collect()
    }
}

/// Small rooms choose first, since they have least choice. `is_busy` tells whether lines run through an area.
pub fn name(
    rooms: &[ZoneOutline],
    size: f64,
    unit: Option<&str>,
    mut taken: Vec<Area>,
    is_busy: impl Fn(Area) -> bool,
) -> Vec<Label> {
    let mut rooms: Vec<&ZoneOutline> = rooms.iter().collect();
    rooms.sort_by_cached_key(|room| room.figures.iter().map(figure::area).sum::<f64>().to_bits());
    let mut all = Vec::new();
    for room in &rooms[rooms.len().saturating_sub(MOST_NAMED)..] {
        let (whole, mut best) = (room.area(), None::<(f64, Vec<Label>, Area)>);
        let share = |at: u32| (f64::from(at % SPOTS_A_SIDE) + 0.5) / f64::from(SPOTS_A_SIDE);
        let spots = (0..SPOTS_A_SIDE.pow(2)).map(|at| {
            whole.min
                + Point::new(share(at) * whole.size().x, share(at / SPOTS_A_SIDE) * whole.size().y)
        });
        let spots: Vec<Point> = spots.filter(|&spot| room.holds(spot)).collect();
        let reach = whole.grown(LONGEST_NAME as f64 * size);
        let near: Vec<Area> = taken.iter().copied().filter(|other| other.touches(reach)).collect();
        for (shrink, is_turned) in
            (0..SIZES.len()).flat_map(|shrink| [(shrink, false), (shrink, true)])
        {
            let labels_at = |spot| room.labels(spot, size * SIZES[shrink], is_turned, unit);
            let model = labels_at(Point::new(0.0, 0.0));
            let around = model.iter().map(Label::area).fold(Area::around([]), Area::union);
            for &spot in &spots {
                let area = Area { min: around.min + spot, max: around.max + spot };
                let mut cost = COSTS[0] * f64::from(is_turned)
                    + COSTS[1] * shrink as f64
                    + (spot - whole.centre()).magnitude() / whole.longest();
                if best.as_ref().is_some_and(|best| best.0 <= cost)
                    || near.iter().any(|other| other.touches(area))
                {
                    continue;
                }
                let outside = area.corners().into_iter().filter(|&corner| !room.holds(corner));
                cost += COSTS[2] * f64::from(is_busy(area)) + COSTS[3] * outside.count() as f64;
                if best.as_ref().is_none_or(|best| cost < best.0) {
                    best = Some((cost, labels_at(spot), area));
                }
            }
        }
        if let Some((_, labels, area)) = best {
            all.extend(labels);
            taken.push(area);
        }
    }
    all
}
