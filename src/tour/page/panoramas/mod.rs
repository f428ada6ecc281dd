//! Writes a page with a cube map for each stop. It holds no geometry.

use super::floors::{FloorPlan, Floors};
use super::shell::{self, Shell, script};
use crate::base::geometry::{array, extra_decimals, rounded};
use crate::tour::{Link, Purpose, Tour};
use serde_json::json;
use std::io;

/// A link that rises or falls by more than this many eye heights is a flight of stairs.
const FLIGHT: f64 = 0.35;
/// The script's modules, each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("../document.js"),
    include_str!("../address.js"),
    include_str!("../panels.js"),
    include_str!("common.js"),
    include_str!("cube.js"),
    include_str!("input.js"),
    include_str!("marks.js"),
    include_str!("plan.js"),
    include_str!("tour.js"),
];
const CONTROLS: &str = r#"<div id="view" role="application" aria-label="Panorama. The left and right arrows turn, and the up arrow moves on."></div>
<div id="marks"></div>
<button id="cue" aria-label="Turn to the nearest ring" hidden></button>"#;

/// The pictures of a page, as the files that they would be.
pub struct Pictures {
    /// The six faces of each stop's cube map, as JPEG.
    pub cubes: Vec<Vec<Vec<u8>>>,
    /// The yaw and pitch of each side, and how much wider than the cube it is.
    pub sides: [[f64; 2]; 6],
    pub spread: f64,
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

/// Names go only into HTML text. The script's data is all numbers.
pub fn html(
    tour: &Tour,
    title: Option<&str>,
    all: &Floors,
    pictures: &Pictures,
) -> io::Result<String> {
    let (mut figures, mut stops, h) = (String::new(), Vec::new(), tour.sight.build.eye_height);
    let (floors, on, named) =
        (&all.plans, &all.of_stops, tour.stops.iter().zip(all.captions(tour)));
    for (at, ((stop, caption), cube)) in named.zip(&pictures.cubes).enumerate() {
        figures += &shell::stop(&caption, cube.iter().map(Vec::as_slice));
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
    figures += &all.figures()?;
    let data = json!({"first": tour.first, "sides": pictures.sides, "spread": pictures.spread, "stops": stops});
    Ok(Shell { title, figures, controls: CONTROLS, script: script(&MODULES), data }
        .html(&tour.scene.world))
}
