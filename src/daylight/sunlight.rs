//! Finds the moments of a day at which the sun reaches a point, or any part of a room.

use super::optics::Optics;
use crate::base::geometry::{Vec3, area_normal};
use crate::light::{in_triangle, spread_in_square, spread_on_line};
use crate::scene::Zone;
use cgmath::InnerSpace;
use glam::Vec3A;

/// At each moment the sun is looked for once in each this many square metres of a room's shell, within these limits.
const AREA_A_TRY: f32 = 0.5;
const TRIES: [f32; 2] = [96.0, 1024.0];
/// A beam that has been found is looked for again with this many tries, from this many metres around to a hundredth of that.
const TRACKING_TRIES: u32 = 96;
const TRACKING_REACH: f32 = 0.5;
/// In metres. A beam must get this far into the room.
const INWARD: f32 = 0.01;
/// A place is in the room if one of this many nearest points sees it, of at most this many that are spread over the room.
const WITNESSES: [usize; 2] = [8, 256];

pub fn reaches(point: Vec3A, toward_sun: Vec3A, optics: &Optics) -> bool {
    optics.landing(point, toward_sun).is_none()
}

/// Where a line to the sun crosses a room's shell.
#[derive(Clone, Copy)]
struct Entry {
    point: Vec3A,
    normal: Vec3A,
}

struct Search<'a> {
    zone: &'a Zone,
    optics: &'a Optics,
    witnesses: Vec<Vec3A>,
    /// The area of the shell up to and with each of its triangles.
    areas: Vec<f64>,
}

/// Marks each further moment at which the sun reaches any part of a room. `suns` are unit vectors, in the day's order.
///
/// Every beam crosses the room's shell, so the shell is sampled at each moment. A beam that is found is then tracked
/// through the moments before and after, since it dwindles to a sliver that sampling alone would miss.
pub fn mark_room(
    zone: &Zone,
    points: &[Vec3A],
    suns: &[Vec3A],
    optics: &Optics,
    is_sunny: &mut [bool],
) {
    let areas = zone.shell.iter().scan(0.0, |sum, &corners| {
        *sum += area_normal(corners).magnitude() / 2.0;
        Some(*sum)
    });
    let witnesses = points.iter().copied().step_by(points.len().div_ceil(WITNESSES[1])).collect();
    let search = Search { zone, optics, witnesses, areas: areas.collect() };
    let metre = f64::from(optics.metre) * optics.space().unit;
    let tries =
        ((search.area() / (metre * metre)) as f32 / AREA_A_TRY).clamp(TRIES[0], TRIES[1]) as u32;

    let mut entries: Vec<Option<Entry>> = Vec::with_capacity(suns.len());
    for (&sun, moment) in suns.iter().zip(0..) {
        let tracked = entries.last().and_then(|&last| search.track(last?, sun));
        let mut fresh = (moment * tries..(moment + 1) * tries).map(|index| search.on_shell(index));
        entries.push(tracked.or_else(|| fresh.find(|&entry| search.admits(entry, sun))));
    }
    for moment in (1..suns.len()).rev() {
        if entries[moment - 1].is_none() {
            entries[moment - 1] =
                entries[moment].and_then(|next| search.track(next, suns[moment - 1]));
        }
    }
    is_sunny.iter_mut().zip(entries).for_each(|(is_sunny, entry)| *is_sunny |= entry.is_some());
}

impl Search<'_> {
    fn area(&self) -> f64 {
        self.areas.last().copied().unwrap_or(0.0)
    }

    fn on_shell(&self, index: u32) -> Entry {
        let area = f64::from(spread_on_line(index, 0)) * self.area();
        let triangle = self.areas.partition_point(|&sum| sum <= area).min(self.areas.len() - 1);
        let [a, b, c] = self.zone.shell[triangle].map(|corner| self.optics.space().local(corner));
        let weights = in_triangle(spread_in_square(index, 0));
        Entry {
            point: a + (b - a) * weights.x + (c - a) * weights.y,
            normal: (b - a).cross(c - a).normalize_or(Vec3A::Y),
        }
    }

    fn track(&self, entry: Entry, sun: Vec3A) -> Option<Entry> {
        let (first, second) = entry.normal.any_orthonormal_pair();
        let near = (0..TRACKING_TRIES).map(|index| {
            let [far, turn] = spread_in_square(index, 0);
            let (sin, cos) = (std::f32::consts::TAU * turn).sin_cos();
            let reach = TRACKING_REACH * self.optics.metre * 0.01f32.powf(far);
            Entry { point: entry.point + (first * cos + second * sin) * reach, ..entry }
        });
        [entry].into_iter().chain(near).find(|&entry| self.admits(entry, sun))
    }

    /// A zone may be drawn larger than its room, so a beam counts only if the room's points can see it or where it lands.
    fn admits(&self, entry: Entry, sun: Vec3A) -> bool {
        let away_from_sun = -entry.normal * entry.normal.dot(sun).signum();
        let place = entry.point + away_from_sun * INWARD * self.optics.metre;
        let lands_inside =
            || self.optics.landing(place, -sun).is_some_and(|hit| self.is_in_room(hit.spot.point));
        self.zone.holds(self.in_world(place))
            && reaches(place, sun, self.optics)
            && (self.is_in_room(place) || lands_inside())
    }

    fn in_world(&self, place: Vec3A) -> Vec3 {
        self.optics.space().world(place)
    }

    fn is_in_room(&self, place: Vec3A) -> bool {
        let mut witnesses = self.witnesses.clone();
        witnesses.sort_by_key(|witness| witness.distance_squared(place).to_bits());
        self.zone.holds(self.in_world(place))
            && witnesses
                .into_iter()
                .take(WITNESSES[0])
                .any(|witness| self.optics.joins(witness, place))
    }
}
