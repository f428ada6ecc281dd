//! Writes a tour as one HTML file, with a cube map for each stop. With no script, as in a mail preview, it still
//! shows a picture of each room.

use super::{Link, Purpose, Stop, Tour};
use crate::base::geometry::{array, rounded};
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

/// The plan of a storey that has stops.
pub struct FloorPlan {
    pub sheet: Sheet,
    storey: Option<usize>,
    name: String,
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
            name.map_or(format!("Storey {storey}"), escaped)
        });
        Some(FloorPlan { sheet: sheet.cropped(wanted, SURROUNDINGS * h), storey, name })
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

/// What a stop is called, and what is said under that. One that is not in the list may have no name.
fn words(stop: &Stop, number: usize) -> [String; 2] {
    let unnamed =
        || if stop.purpose == Purpose::Step { String::new() } else { format!("Stop {number}") };
    let name = stop.name.clone().or(stop.room.clone()).unwrap_or_else(unnamed);
    let room = stop.room.clone().filter(|room| *room != name).unwrap_or_default();
    [name, room].map(|text| escaped(&text))
}

/// Names go only into HTML text. The script's data is all numbers.
pub fn html(
    tour: &Tour,
    floors: &[FloorPlan],
    on: &[Option<usize>],
    pictures: &Pictures,
) -> String {
    let (mut figures, mut stops, mut listed) = (String::new(), Vec::new(), 0);
    for (at, (stop, cube)) in tour.stops.iter().zip(&pictures.cubes).enumerate() {
        let is_listed =
            stop.purpose == Purpose::Sight || stop.purpose == Purpose::Gap && stop.room.is_none();
        listed += usize::from(is_listed);
        let ([name, room], class) =
            (words(stop, listed), if is_listed { "stop listed" } else { "stop" });
        let sides: String = cube.iter().map(|side| image("jpeg", side)).collect();
        figures += &format!(
            "<figure class=\"{class}\">{sides}<figcaption><b>{name}</b> <i>{room}</i></figcaption></figure>\n"
        );
        let link = |Link { to, mark, bends }| {
            let way = array((mark - stop.pose.eye) / tour.sight.build.eye_height);
            json!({"to": to, "bends": bends, "way": way.map(|length| rounded(length, 3))})
        };
        let spot = on[at].map(|floor| {
            let page = floors[floor].sheet.page;
            let from_corner = in_plan(stop.pose.eye) - page.min;
            [0, 1].map(|axis| rounded(from_corner[axis] / page.size()[axis], 4))
        });
        stops.push(json!({
            "yaw": rounded(stop.pose.yaw, 3), "pitch": rounded(stop.pose.pitch, 3), "floor": on[at], "spot": spot,
            "links": tour.links(at).into_iter().map(link).collect::<Vec<_>>(),
        }));
    }
    for (FloorPlan { name, .. }, png) in floors.iter().zip(&pictures.plans) {
        let plan = image("png", png);
        figures +=
            &format!("<figure class=\"floor\">{plan}<figcaption>{name}</figcaption></figure>\n");
    }
    let data = json!({"first": tour.first, "sides": pictures.sides, "spread": pictures.spread, "stops": stops});
    let title = escaped(&tour.scene.world.path().file_stem().unwrap_or_default().to_string_lossy());
    format!(
        include_str!("page.html"),
        title = title,
        style = include_str!("tour.css"),
        script = include_str!("tour.js"),
        figures = figures,
        data = data,
    )
}
