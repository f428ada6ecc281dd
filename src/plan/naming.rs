//! Places the labels of rooms greedily, each inside its room and clear of the others.

use super::rooms::ZoneOutline;
use super::sheet::{INK, Label};
use crate::base::diagnostic::printable;
use crate::base::figure;
use crate::base::plane::{Area, Point};
use cgmath::InnerSpace;

const LONGEST_NAME: usize = 32;
/// The shares of the usual size that a name may shrink to.
const SIZES: [f64; 5] = [1.0, 0.8, 0.65, 0.55, 0.45];
/// As shares of a name's size: the size of the lines beneath it, and the spacing of all lines.
const DETAILS: f64 = 0.85;
const LEADING: f64 = 1.15;
const SPOTS_A_SIDE: u32 = 15;
/// Past this many, the smaller rooms go without names.
const MOST_NAMED: usize = 400;
/// What a place for a name loses: for being turned, for each size smaller, for lying over a line of
/// the drawing, and for being wrapped.
const COSTS: [f64; 4] = [1.1, 0.7, 1.5, 0.4];

pub struct Naming<'a> {
    pub size: f64,
    /// With no unit, as in a section, rooms are not measured.
    pub unit: Option<&'a str>,
    pub has_sizes: bool,
    /// Whether a room that is too small for its label gets a mark, which a key explains.
    pub has_key: bool,
    /// The edges of the walls, which no label may cross.
    pub walls: &'a [[Point; 2]],
    /// Whether lines run through an area.
    pub is_busy: &'a dyn Fn(Area) -> bool,
    /// Whether the room's own floor is seen at a point.
    pub has_floor: &'a dyn Fn(&ZoneOutline, Point) -> bool,
    /// What a label has in place of the room's area.
    pub figure: &'a dyn Fn(&ZoneOutline) -> Option<String>,
}

/// The lines of a name, and the smaller ones beneath it.
struct Wording {
    name: Vec<String>,
    details: Vec<String>,
    cost: f64,
}

impl Wording {
    fn labels(&self, centre: Point, size: f64, is_turned: bool) -> Vec<Label> {
        let lines = self.name.iter().map(|text| (text, size));
        let lines = lines.chain(self.details.iter().map(|text| (text, DETAILS * size)));
        let down = if is_turned { Point::unit_x() } else { Point::unit_y() } * LEADING;
        let mut top = centre - down * lines.clone().map(|line| line.1).sum::<f64>() / 2.0;
        let label = |(text, size): (&String, f64)| {
            top += down * size;
            Label {
                text: text.clone(),
                centre: top - down * size / 2.0,
                size,
                color: INK,
                is_turned,
            }
        };
        lines.map(label).collect()
    }
}

fn crosses([from, to]: [Point; 2], area: Area) -> bool {
    let is_left = |corner: &Point| (to - from).perp_dot(corner - from) > 0.0;
    Area::around([from, to]).touches(area)
        && matches!(area.corners().into_iter().filter(is_left).count(), 1..=3)
}

fn shortened(text: &str) -> String {
    let text = printable(text);
    let more = if text.chars().count() > LONGEST_NAME { "…" } else { "" };
    text.chars().take(LONGEST_NAME).collect::<String>() + more
}

/// A name on two lines, broken at the space nearest to its middle.
fn wrapped(name: &str) -> Vec<String> {
    let spaces = name.match_indices(' ').map(|(at, _)| at);
    match spaces.min_by_key(|at| at.abs_diff(name.len() / 2)) {
        Some(at) => vec![name[..at].into(), name[at + 1..].into()],
        None => vec![name.into()],
    }
}

impl Naming<'_> {
    /// Small rooms choose first, since they have least choice. Also returns the lines of the key.
    pub fn name(&self, rooms: &[ZoneOutline], mut taken: Vec<Area>) -> (Vec<Label>, Vec<String>) {
        let mut rooms: Vec<&ZoneOutline> = rooms.iter().collect();
        rooms.sort_by_cached_key(|room| {
            room.figures.iter().map(figure::area).sum::<f64>().to_bits()
        });
        let (mut all, mut key) = (Vec::new(), Vec::new());
        for room in &rooms[rooms.len().saturating_sub(MOST_NAMED)..] {
            let name = shortened(room.zone.shown_name());
            let number = room.zone.number.as_deref().map(shortened).filter(|it| *it != name);
            let measures = self.measures(room);
            let details: Vec<String> = number.iter().chain(&measures).cloned().collect();
            let (first, rest) =
                details.split_at(details.len().min(1 + usize::from(number.is_some())));
            let one_line = (!first.is_empty()).then(|| first.join(" · "));
            let one_line = one_line.into_iter().chain(rest.iter().cloned()).collect();
            let bare = |name| Wording { name, details: Vec::new(), cost: 0.0 };
            let full = [
                Wording { details: one_line, ..bare(vec![name.clone()]) },
                Wording { name: wrapped(&name), details, cost: COSTS[3] },
            ];
            let mut placed = self.place(room, &full, &taken);
            if placed.is_none() && self.has_key {
                let mark = number.unwrap_or_else(|| format!("#{}", room.index + 1));
                placed = self.place(room, &[bare(vec![mark.clone()])], &taken);
                key.push([vec![mark, name], measures].concat().join(" · "));
            } else if placed.is_none() {
                let short = [vec![name.clone()], wrapped(&name)]
                    .into_iter()
                    .chain(number.map(|it| vec![it]));
                placed = short.into_iter().find_map(|it| self.place(room, &[bare(it)], &taken));
            }
            if let Some((labels, area)) = placed {
                all.extend(labels);
                taken.push(area);
            }
        }
        key.sort();
        (all, key)
    }

    fn measures(&self, room: &ZoneOutline) -> Vec<String> {
        let Some(unit) = self.unit else { return Vec::new() };
        let area = room.floor_area.filter(|&area| area > 0.0).map(|it| format!("{it:.1} {unit}²"));
        let size =
            self.has_sizes.then(|| room.size()).map(|it| format!("{:.2} × {:.2}", it.x, it.y));
        (self.figure)(room).or(area).into_iter().chain(size).collect()
    }

    /// The best place for one of these wordings, and the area that it takes.
    fn place(
        &self,
        room: &ZoneOutline,
        wordings: &[Wording],
        taken: &[Area],
    ) -> Option<(Vec<Label>, Area)> {
        let (whole, mut best) = (room.area(), None::<(f64, Vec<Label>, Area)>);
        let share = |at: u32| (f64::from(at % SPOTS_A_SIDE) + 0.5) / f64::from(SPOTS_A_SIDE);
        let spots = (0..SPOTS_A_SIDE.pow(2)).map(|at| {
            whole.min
                + Point::new(share(at) * whole.size().x, share(at / SPOTS_A_SIDE) * whole.size().y)
        });
        let has_floor = |at: Point| (self.has_floor)(room, at);
        let spots: Vec<Point> = spots.filter(|&spot| room.holds(spot)).collect();
        let near: Vec<Area> = taken.iter().copied().filter(|other| other.touches(whole)).collect();
        let walls: Vec<_> = self.walls.iter().filter(|&&wall| crosses(wall, whole)).collect();
        let ways = (0..SIZES.len()).flat_map(|shrink| [(shrink, false), (shrink, true)]);
        for ((shrink, is_turned), wording) in
            ways.flat_map(|way| wordings.iter().map(move |it| (way, it)))
        {
            let labels_at = |spot| wording.labels(spot, self.size * SIZES[shrink], is_turned);
            let model = labels_at(Point::new(0.0, 0.0));
            let around = model.iter().map(Label::area).fold(Area::around([]), Area::union);
            for &spot in &spots {
                let area = Area { min: around.min + spot, max: around.max + spot };
                let is_better = |cost: f64| best.as_ref().is_none_or(|best| cost < best.0);
                let cost = wording.cost
                    + COSTS[0] * f64::from(is_turned)
                    + COSTS[1] * shrink as f64
                    + (spot - whole.centre()).magnitude() / whole.longest();
                if !is_better(cost)
                    || near.iter().any(|other| other.touches(area))
                    || !room.encloses(area)
                    || walls.iter().any(|&&wall| crosses(wall, area))
                {
                    continue;
                }
                let cost = cost + COSTS[2] * f64::from((self.is_busy)(area));
                if is_better(cost) && area.corners().into_iter().chain([spot]).all(has_floor) {
                    best = Some((cost, labels_at(spot), area));
                }
            }
        }
        best.map(|(_, labels, area)| (labels, area))
    }
}
