//! Writes a tour as one HTML file, with a cube map for each stop. With no script, as in a mail preview, it still
//! shows a picture of each room.

mod names;

use super::{Link, Purpose, Stop, Tour};
use crate::base::geometry::{array, extra_decimals, rounded};
use crate::base::plane::in_plan;
use crate::plan::{self, Area, Cut, Extras, Point, Sheet, Subject, escaped};
use crate::walk::Walk;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

pub const PLAN_SIZE: [u32; 2] = [1400, 1400];
/// A plan shows at least the first of these around its stops, in eye heights, and at most the second.
const ROOM_AROUND_A_STOP: f64 = 0.5;
const SURROUNDINGS: f64 = 10.0;
/// A stop on a floor that is farther above or below any storey goes on the plan of the start.
const FARTHEST_FROM_A_STOREY: f64 = 1.5;
/// A dot keeps this share of its plan's longer side away from any lettering.
const DOT_MARGIN: f64 = 0.02;
/// A link that rises or falls by more than this many eye heights is a flight of stairs.
const FLIGHT: f64 = 0.35;
/// The script's modules, each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("common.js"),
    include_str!("address.js"),
    include_str!("cube.js"),
    include_str!("input.js"),
    include_str!("marks.js"),
    include_str!("plan.js"),
    include_str!("tour.js"),
];

/// The plan of a storey that has stops.
pub struct FloorPlan {
    pub sheet: Sheet,
    storey: Option<usize>,
    /// The height of the eye of someone who stands on it.
    eye_level: Option<f64>,
    name: String,
}

impl FloorPlan {
    /// Where a stop's dot goes, from 0 to 1 across and down. It moves up or down just enough to hide no name.
    fn spot(&self, stop: &Stop) -> [f64; 2] {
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

/// The pictures of a page, as the files that they would be.
pub struct Pictures {
    /// The six faces of each stop's cube map, as JPEG.
    pub cubes: Vec<Vec<Vec<u8>>>,
    /// The yaw and pitch of each side, and how much wider than the cube it is.
    pub sides: [[f64; 2]; 6],
    pub spread: f64,
    /// The plan of each floor, as PNG.
    pub plans: Vec<Vec<u8>>,
}

/// Draws the plans, and also returns which of them each stop is on.
pub fn floors(tour: &Tour, walk: &Walk) -> (Vec<FloorPlan>, Vec<Option<usize>>) {
    let (heights, h) = (walk.building.heights(), walk.eye_height());
    let storey_of = |stop: &Stop| {
        let off = |&storey: &usize| (heights[storey] + h - stop.pose.eye.y).abs();
        let nearest = (0..heights.len()).min_by_key(|storey| off(storey).to_bits());
        nearest.filter(|storey| stop.place.is_none() || off(storey) < FARTHEST_FROM_A_STOREY * h)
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
        Some(FloorPlan { sheet: sheet.cropped(wanted, SURROUNDINGS * h), storey, eye_level, name })
    };
    let floors: Vec<FloorPlan> = storeys.into_iter().filter_map(floor).collect();
    let floor_of = |stop| floors.iter().position(|floor| floor.storey == storey_of(stop));
    let on = tour.stops.iter().map(floor_of).collect();
    (floors, on)
}

fn image(kind: &str, bytes: &[u8]) -> String {
    let data = BASE64_STANDARD.encode(bytes);
    format!(r#"<img alt="" loading="lazy" src="data:image/{kind};base64,{data}">"#)
}

/// The plan of the next floor that stairs lead to, from one height of the eye toward another.
fn stairs_to(floors: &[FloorPlan], from: f64, to: f64, flight: f64) -> Option<usize> {
    let way = Some((to - from).signum()).filter(|_| (to - from).abs() > flight)?;
    let beyond =
        |floor: &FloorPlan| Some((floor.eye_level? - from) * way).filter(|&it| it > flight);
    (0..floors.len())
        .filter_map(|at| Some((beyond(&floors[at])?.to_bits(), at)))
        .min()
        .map(|it| it.1)
}

/// The modules as one script, in which they share a scope.
fn script() -> String {
    let lines = MODULES
        .iter()
        .flat_map(|module| module.lines())
        .filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}

/// Names go only into HTML text. The script's data is all numbers.
pub fn html(
    tour: &Tour,
    title: Option<&str>,
    floors: &[FloorPlan],
    on: &[Option<usize>],
    pictures: &Pictures,
) -> String {
    let (mut figures, mut stops, h) = (String::new(), Vec::new(), tour.sight.build.eye_height);
    let storeys: Vec<_> = on.iter().map(|floor| floor.map(|floor| &*floors[floor].name)).collect();
    let named = tour.stops.iter().zip(names::of(tour, &storeys));
    for (at, ((stop, caption), cube)) in named.zip(&pictures.cubes).enumerate() {
        let [name, room] = [&caption.name, &caption.room].map(|text| escaped(text));
        let class = if caption.is_listed { "stop listed" } else { "stop" };
        let sides: String = cube.iter().map(|side| image("jpeg", side)).collect();
        figures += &format!(
            "<figure class=\"{class}\">{sides}<figcaption><b>{name}</b> <i>{room}</i></figcaption></figure>\n"
        );
        let link = |Link { to, mark, bends }| {
            let (way, other) = (array((mark - stop.pose.eye) / h), &tour.stops[to]);
            let [from, toward] = [stop, other].map(|it| it.pose.eye.y);
            let storey = stairs_to(floors, from, toward, FLIGHT * h)
                .filter(|_| stop.place.and(other.place).is_some());
            json!({"to": to, "bends": bends, "way": way.map(|length| rounded(length, 3)), "rises": toward > from, "storey": storey})
        };
        let decimals = 3 + extra_decimals(h);
        stops.push(json!({
            "eye": array(stop.pose.eye).map(|at| rounded(at, decimals)),
            "yaw": rounded(stop.pose.yaw, 3), "pitch": rounded(stop.pose.pitch, 3), "isStep": stop.purpose == Purpose::Step,
            "floor": on[at], "spot": on[at].map(|floor| floors[floor].spot(stop)),
            "links": tour.links(at).into_iter().map(link).collect::<Vec<_>>(),
        }));
    }
    for (FloorPlan { name, .. }, png) in floors.iter().zip(&pictures.plans) {
        let (plan, name) = (image("png", png), escaped(name));
        figures +=
            &format!("<figure class=\"floor\">{plan}<figcaption>{name}</figcaption></figure>\n");
    }
    let data = json!({"first": tour.first, "sides": pictures.sides, "spread": pictures.spread, "stops": stops});
    let stem = tour.scene.world.path().file_stem().unwrap_or_default().to_string_lossy();
    let title = escaped(title.unwrap_or(&stem));
    format!(
        include_str!("page.html"),
        title = title,
        style = include_str!("tour.css"),
        script = script(),
        figures = figures,
        data = data,
    )
}
