//! Outlines the zones that a plan shows.

use super::slice;
use super::subject::Subject;
use crate::base::figure::{self, Figure};
use crate::base::plane::{Area, Plane, Point};
use crate::building::Building;
use crate::scene::Zone;
use cgmath::InnerSpace;

pub struct ZoneOutline<'a> {
    pub zone: &'a Zone,
    /// Its index among the world's zones.
    pub index: usize,
    pub figures: Vec<Figure>,
    pub floor_area: Option<f64>,
}

/// Outlines the zones whose floor is on this storey in a plan, and those that are cut in a section.
pub fn on_plane<'a>(building: &'a Building, subject: &Subject) -> Vec<ZoneOutline<'a>> {
    let (h, &Subject { plane, floor, .. }) = (building.eye_height(), subject);
    let room = |(index, zone): (usize, &'a Zone)| {
        let (bottom, top) = (zone.bounds.min.y, zone.bounds.max.y);
        let is_here = subject.has_zone(zone, h);
        // Under a roof it is widest at its floor.
        let base = bottom.max(floor);
        let level = Plane { value: base + (0.05 * h).min((top - base) / 2.0), ..plane };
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

    /// The sides of the box around it that lies along its longest edge. The side that runs across the page is first.
    pub fn size(&self) -> Point {
        let rings = self.figures.iter().flatten();
        let way = figure::longest_edge(&self.figures).unwrap_or(Point::unit_x());
        Area::around(rings.flatten().map(|&at| Point::new(way.dot(at), way.perp_dot(at)))).size()
    }

    /// Whether all of an area is inside it.
    pub fn encloses(&self, area: Area) -> bool {
        let mut corners = self.figures.iter().flatten().flatten();
        area.corners().into_iter().all(|at| self.holds(at)) && !corners.any(|&at| area.holds(at))
    }
}
