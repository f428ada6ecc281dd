//! The plans of a page: one for each storey that has stops.

use super::names::{self, Caption};
use super::shell::image;
use crate::base::diagnostic::escaped;
use crate::base::geometry::rounded;
use crate::base::plane::in_plan;
use crate::files::output::pictures::png;
use crate::plan::{self, Area, Cut, Extras, Point, Sheet, Subject};
use crate::tour::{Purpose, Stop, Tour};
use crate::walk::Walk;
use std::io;

const PLAN_SIZE: [u32; 2] = [1400, 1400];
/// A plan shows at least the first of these around its stops, in eye heights, and at most the second.
const ROOM_AROUND_A_STOP: f64 = 0.5;
const SURROUNDINGS: f64 = 10.0;
/// A stop on a floor that is farther above or below any storey goes on the plan of the start.
const FARTHEST_FROM_A_STOREY: f64 = 1.5;
/// A dot keeps this share of its plan's longer side away from any lettering.
const DOT_MARGIN: f64 = 0.02;

/// The plan of a storey that has stops.
pub struct FloorPlan {
    pub sheet: Sheet,
    storey: Option<usize>,
    /// The height of the eye of someone who stands on it.
    pub eye_level: Option<f64>,
    name: String,
}

impl FloorPlan {
    /// Where a stop's dot goes, from 0 to 1 across and down. It moves up or down just enough to hide no name.
    pub fn spot(&self, stop: &Stop) -> [f64; 2] {
        let (page, own) = (self.sheet.page, in_plan(stop.pose.eye));
        let taken: Vec<Area> = self
            .sheet
            .labels
            .iter()
            .map(|it| it.area().grown(DOT_MARGIN * page.longest()))
            .collect();
        let edges = taken.iter().flat_map(|area| [area.min.y.next_down(), area.max.y.next_up()]);
        let places = edges.chain([own.y]).map(|y| Point::new(own.x, y));
        let free = places.filter(|&place| !taken.iter().any(|area| area.holds(place)));
        let place = free.min_by_key(|place| (place.y - own.y).abs().to_bits()).unwrap_or(own);
        [0, 1].map(|axis| rounded((place - page.min)[axis] / page.size()[axis], 4))
    }
}

pub struct Floors {
    pub plans: Vec<FloorPlan>,
    /// The index of the plan that each stop is on.
    pub of_stops: Vec<Option<usize>>,
}

impl Floors {
    pub fn of(tour: &Tour, walk: &Walk) -> Self {
        let (heights, h) = (walk.building.heights(), walk.eye_height());
        let storey_of = |stop: &Stop| {
            let off = |&storey: &usize| (heights[storey] + h - stop.pose.eye.y).abs();
            let nearest = (0..heights.len()).min_by_key(|storey| off(storey).to_bits());
            nearest
                .filter(|storey| stop.place.is_none() || off(storey) < FARTHEST_FROM_A_STOREY * h)
        };
        let mut storeys: Vec<_> = tour.stops.iter().map(storey_of).collect();
        storeys.sort_unstable();
        storeys.dedup();
        let floor = |storey: Option<usize>| {
            let subject = Subject::of(walk, storey.map_or(Cut::Here, Cut::Storey)).ok()?;
            // A view from the far end of a garden would make the house small, so it goes at the edge.
            let is_held = |stop: &&Stop| {
                let is_outside =
                    stop.room.is_none() && (stop.name.is_some() || stop.purpose == Purpose::Step);
                storey_of(stop) == storey && (storey.is_none() || !is_outside)
            };
            let spot = |stop: &Stop| in_plan(stop.pose.eye);
            let mut spots: Vec<Point> = tour.stops.iter().filter(is_held).map(spot).collect();
            if spots.is_empty() {
                spots.extend(tour.stops.iter().filter(|stop| storey_of(stop) == storey).map(spot));
            }
            let wanted = Area::around(spots).grown(ROOM_AROUND_A_STOP * h);
            let sheet =
                plan::draw(walk, &subject, Extras { wanted: Some(wanted), ..Extras::default() });
            let name = storey.map_or("Plan".into(), |storey| {
                let name = walk.building.storeys()[storey].name.as_deref();
                name.map_or(format!("Storey {storey}"), String::from)
            });
            let eye_level = storey.map(|storey| heights[storey] + h);
            Some(FloorPlan {
                sheet: sheet.cropped(wanted, SURROUNDINGS * h),
                storey,
                eye_level,
                name,
            })
        };
        let floors: Vec<FloorPlan> = storeys.into_iter().filter_map(floor).collect();
        let floor_of = |stop| floors.iter().position(|floor| floor.storey == storey_of(stop));
        let of_stops = tour.stops.iter().map(floor_of).collect();
        Self { plans: floors, of_stops }
    }

    pub(super) fn captions(&self, tour: &Tour) -> Vec<Caption> {
        let storey = |floor: &Option<usize>| floor.map(|floor| &*self.plans[floor].name);
        names::of(tour, &Vec::from_iter(self.of_stops.iter().map(storey)))
    }

    pub(super) fn figures(&self) -> io::Result<String> {
        let figure = |FloorPlan { sheet, name, .. }: &FloorPlan| {
            let (plan, name) = (image("png", &png(&sheet.picture(PLAN_SIZE))?), escaped(name));
            Ok(format!("<figure class=\"floor\">{plan}<figcaption>{name}</figcaption></figure>\n"))
        };
        self.plans.iter().map(figure).collect()
    }
}
