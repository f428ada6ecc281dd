//! Draws what `reach` found on a plan: the floor that was reached, routes, turning circles and tight spots.

use super::findings::{Findings, Layers, Legend};
use super::sheet::*;
use super::subject::Subject;
use crate::base::figure;
use crate::base::geometry::Vec3;
use crate::base::plane::{Point, in_plan};
use crate::reach::{Patch, Reach, Route};
use cgmath::InnerSpace;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

const ROUTE: Color = [36, 98, 190];
const CIRCLE: Color = [38, 128, 72];
const TOO_SMALL: Color = [160, 60, 170];
const TIGHT: Color = [200, 36, 48];
/// The layers that the key explains, where a plan has them.
const KEY: [(&str, Color, &str); 7] = [
    ("reached", REACHED, "reached"),
    ("unreached", UNREACHED, "not reached"),
    ("traps", TRAP, "trap"),
    ("routes", ROUTE, "route"),
    ("turning-circles", CIRCLE, "turning circle"),
    ("small-turning-circles", TOO_SMALL, "too small to turn"),
    ("tight-spots", TIGHT, "tight spot"),
];
/// As shares of the usual lettering: the widths of lines, and the size of a figure.
const THIN: f64 = 0.07;
const THICK: f64 = 0.16;
const FIGURES: f64 = 0.55;
const CHORDS: u32 = 64;

#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub reach: &'a Reach,
    /// The one route to draw. Otherwise each zone's is drawn.
    pub route: Option<&'a Route>,
}

impl Findings for Access<'_> {
    fn outliers(&self, subject: &Subject) -> Vec<Point> {
        let traps =
            self.reach.patches.iter().filter(|it| it.is_trap && it.centre.y < subject.plane.value);
        traps.map(|patch| in_plan(patch.centre)).collect()
    }

    fn is_missed(&self, zone: usize) -> bool {
        self.reach.zones[zone].route.is_none()
    }

    fn legend(&self, is_drawn: &dyn Fn(&str) -> bool) -> Legend {
        let key = KEY.into_iter().filter(|(layer, ..)| is_drawn(layer));
        Legend {
            key: key.map(|(_, color, meaning)| (color, meaning.into())).collect(),
            ..Legend::default()
        }
    }

    /// The floor that has been reached beneath the cut, and the traps. Only the highest of each place shows.
    fn floor(&self, subject: &Subject, h: f64) -> Layers {
        let Some(corner) = self.reach.patches.first().map(|first| in_plan(first.centre)) else {
            return Vec::new();
        };
        let (heights, mut cells) = (subject.floors(h), BTreeMap::<_, Vec<&Patch>>::new());
        let is_shown = |patch: &&Patch| {
            heights.contains(&patch.centre.y) || patch.is_trap && patch.centre.y < heights.end
        };
        for patch in self.reach.patches.iter().filter(is_shown) {
            let cell = ((in_plan(patch.centre) - corner) / patch.side).map(|at| at.round() as i64);
            cells.entry((patch.side.to_bits(), [cell.x, cell.y])).or_default().push(patch);
        }
        for patches in cells.values_mut() {
            let top = patches.iter().map(|patch| patch.centre.y).fold(f64::MIN, f64::max);
            patches.retain(|patch| patch.centre.y > top - h / 2.0);
        }
        let layer = |(name, is_trap, color)| {
            let patches = cells
                .iter()
                .flat_map(|(&key, patches)| patches.iter().map(move |patch| (key, patch)));
            let patches = patches.filter(|(_, patch)| patch.is_trap == is_trap);
            let squares: Vec<_> = patches
                .clone()
                .filter(|(_, patch)| patch.outline.is_none())
                .map(|(key, _)| key)
                .collect();
            let rows = squares.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| {
                let side = f64::from_bits(alike[0].0);
                rows_of(
                    alike.iter().map(|key| key.1).collect(),
                    corner - Point::new(side, side) / 2.0,
                    side,
                )
            });
            let trimmed = patches
                .filter_map(|(_, patch)| patch.outline.clone())
                .filter(|outline| outline.len() > 2);
            (name, figure::union(rows.chain(trimmed)).concat(), Paint::Fill(color))
        };
        [("reached", false, REACHED), ("traps", true, TRAP)].map(layer).into()
    }

    fn marks(&self, subject: &Subject, h: f64, letters: f64) -> (Layers, Vec<Label>) {
        let (zones, heights) = (&self.reach.zones, subject.floors(h));
        let is_shown = |at: &Vec3| heights.contains(&at.y);
        let routes =
            zones.iter().filter_map(|zone| zone.route.as_ref()).filter(|_| self.route.is_none());
        let stretches =
            routes.chain(self.route).flat_map(|route| route.path.split(|at| !is_shown(at)));
        let routes =
            stretches.filter(|it| it.len() > 1).map(|it| it.iter().copied().map(in_plan).collect());

        let mut labels: Vec<Label> = Vec::new();
        let mut write = |text: String, spots: &dyn Fn(Point) -> [Point; 2], color| {
            let label = Label {
                text,
                centre: Point::new(0.0, 0.0),
                size: FIGURES * letters,
                color,
                is_turned: false,
            };
            let placed = spots(label.area().size()).map(|centre| Label { centre, ..label.clone() });
            let is_free =
                |label: &Label| labels.iter().all(|other| !other.area().touches(label.area()));
            labels.extend(placed.into_iter().find(is_free));
        };
        let mut chords: Vec<[Point; 2]> = Vec::new();
        for narrowest in zones.iter().filter_map(|zone| zone.narrowest.as_ref()) {
            let Some(ends) = narrowest.chord.filter(|ends| is_shown(&ends[0])) else { continue };
            let [from, to] = ends.map(in_plan);
            if !chords.contains(&[from, to]) {
                let aside = Point::new(from.y - to.y, to.x - from.x).normalize();
                let off = |size: Point| {
                    aside * ((aside.x * size.x).abs() + (aside.y * size.y).abs() + letters / 2.0)
                        / 2.0
                };
                write(
                    format!("{:.3}", narrowest.width),
                    &|size| [off(size), -off(size)].map(|off| (from + to) / 2.0 + off),
                    TIGHT,
                );
                chords.push([from, to]);
            }
        }
        let mut rings = [Vec::new(), Vec::new()];
        for zone in zones {
            let Some(circle) = zone
                .too_small
                .or(zone.turning_circle)
                .filter(|it| is_shown(&it.centre) && it.diameter > 0.0)
            else {
                continue;
            };
            let (centre, radius) = (in_plan(circle.centre), circle.diameter / 2.0);
            let rim = |chord: u32| {
                centre
                    + Point::from((TAU * f64::from(chord) / f64::from(CHORDS)).sin_cos()) * radius
            };
            rings[usize::from(zone.too_small.is_some())].push((0..=CHORDS).map(rim).collect());
            let inside = |size: Point| Point::unit_y() * (radius - size.y).max(0.0);
            let color = if zone.too_small.is_some() { TOO_SMALL } else { CIRCLE };
            write(
                format!("Ø {:.2}", circle.diameter),
                &|size| [centre + inside(size), centre - inside(size)],
                color,
            );
        }
        let [ample, short] = rings;
        let route_width = if self.route.is_some() { THICK } else { THIN };
        let layers = vec![
            ("turning-circles", ample, Paint::Stroke(CIRCLE, THIN * letters)),
            ("small-turning-circles", short, Paint::Stroke(TOO_SMALL, THIN * letters)),
            ("routes", routes.collect(), Paint::Stroke(ROUTE, route_width * letters)),
            (
                "tight-spots",
                chords.into_iter().map(Vec::from).collect(),
                Paint::Stroke(TIGHT, THICK * letters),
            ),
        ];
        (layers, labels)
    }
}
