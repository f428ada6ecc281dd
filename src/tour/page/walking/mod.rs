//! Writes a page to walk in. It holds triangles, baked light and a navigation grid, and draws with WebGL 2.
//!
//! Positions count from the grid's origin, so f32 is enough for them wherever the world stands.

mod batches;
mod footing;
mod images;
mod lighting;
mod movers;
mod numbers;
mod views;

use super::floors::{FloorPlan, Floors};
use super::shell::{self, Shell, script};
use crate::bake::Audience;
use crate::base::camera::Pose;
use crate::base::diagnostic::escaped;
use crate::base::diagnostic::{Diagnostic, Place, counted};
use crate::base::geometry::{array, extra_decimals};
use crate::render::Shot;
use crate::render::baked::BakedLight;
use crate::render::tone::Tone;
use crate::render::web::WebShading;
use crate::scene::Zone;
use crate::settings::Settings;
use crate::tour::Tour;
use crate::walk::Walk;
use batches::Batcher;
use images::Images;
use movers::Movers;
use serde_json::{Value, json};
use std::io;
pub use views::listed;

/// The size of the picture of each room, for a browser that cannot draw.
pub const PICTURE_SIZE: [u32; 2] = [720, 450];

/// The script's modules, each after those that it imports.
const MODULES: [&str; 17] = [
    include_str!("../document.js"),
    include_str!("../address.js"),
    include_str!("../panels.js"),
    include_str!("data.js"),
    include_str!("footing.js"),
    include_str!("route.js"),
    include_str!("walker.js"),
    include_str!("shafts.js"),
    include_str!("camera.js"),
    include_str!("triangles.js"),
    include_str!("movers.js"),
    include_str!("light.js"),
    include_str!("webgl.js"),
    include_str!("painter.js"),
    include_str!("input.js"),
    include_str!("map.js"),
    include_str!("walk.js"),
];
const CONTROLS: &str = r#"<div id="view" role="application" aria-label="A view to walk through. The arrow keys walk and turn."><canvas></canvas></div>
<div id="stick" hidden><i></i></div>"#;

/// All that goes into the page.
pub struct Contents<'a> {
    pub tour: &'a Tour,
    pub walk: &'a Walk,
    pub settings: &'a Settings,
    pub audience: &'a Audience,
    /// The first view, of the scene that is drawn, and the light that was baked with that scene.
    pub shot: Shot<'a>,
    pub light: Option<&'a BakedLight>,
    pub floors: &'a Floors,
    /// A JPEG for each stop that `listed` names.
    pub pictures: &'a [Vec<u8>],
}

/// Returns the page, and says what it had to leave out. Names go only into HTML text.
pub fn html(contents: &Contents, title: Option<&str>) -> io::Result<(String, Vec<Diagnostic>)> {
    let &Contents { tour, walk, audience, floors, pictures, .. } = contents;
    let (mut data, messages) = drawing(contents)?;
    let (origin, captions, stops) =
        (audience.grid.origin, floors.captions(tour), listed(tour, floors, walk));
    let figure = |(&(stop, _), picture): (&(usize, Pose), &Vec<u8>)| {
        shell::stop(&captions[stop], [&picture[..]])
    };
    let zone = |zone: &Zone| format!("<li>{}</li>", escaped(&zone.label()));
    let zones: String = walk.building.places().zones.iter().map(zone).collect();
    let figures: String = stops.iter().zip(pictures).map(figure).collect();
    let view = |pose: Pose| json!({"at": array(pose.eye), "yaw": pose.yaw, "pitch": pose.pitch});
    let floor = |plan: &FloorPlan| {
        let [min, max] =
            [plan.sheet.page.min, plan.sheet.page.max].map(|at| [at.x - origin.x, at.y - origin.z]);
        json!({"page": [min, max], "eye": plan.eye_level.map(|level| level - origin.y)})
    };
    data["origin"] = json!(array(origin));
    data["decimals"] = json!(3 + extra_decimals(walk.eye_height()));
    data["fov"] = json!(contents.shot.style.fov);
    data["start"] = view(views::start(walk, origin));
    data["stops"] = stops.iter().map(|&(_, pose)| view(pose)).collect();
    data["floors"] = floors.plans.iter().map(floor).collect();
    data["grid"] = footing::grid(audience, walk.eye_height());
    data["body"] = footing::controls(walk, contents.settings);
    let shell = Shell {
        title,
        figures: format!("{figures}{}<ol id=\"zones\" hidden>{zones}</ol>\n", floors.figures()?),
        controls: CONTROLS,
        script: script(&MODULES),
        data,
    };
    let at_world = |message: Diagnostic| message.at(Place::file(walk.scene.world.path()));
    Ok((shell.html(&walk.scene.world), messages.into_iter().map(at_world).collect()))
}

/// The data that frames are drawn from.
fn drawing(
    &Contents { walk, audience, shot, light, .. }: &Contents,
) -> io::Result<(Value, Vec<Diagnostic>)> {
    let (scene, origin, render) = (shot.scene, audience.grid.origin, &shot.style.render);
    let movers = &Movers::of(scene, origin);
    let probes = light.iter().flat_map(|light| light.movers.iter().copied()).collect();
    let (shading, images) = (WebShading::new(shot, light), Images::default());
    let mut batcher =
        Batcher { scene, origin, movers, probes, shading, images, filter: render.filter };
    let geometry = batcher.geometry();
    let (Batcher { shading, images, .. }, h) = (batcher, walk.eye_height());
    let (geometry, baked) = rayon::join(
        || geometry.json(h),
        || light.map(|it| lighting::json(it, Tone::of(render), origin)),
    );
    let lamp = |(index, vectors)| json!({"vectors": vectors, "mover": scene.light_node(index).and_then(|node| movers.carrying(node))});
    let (lamps, (images, shrunk)) =
        (Vec::from_iter(shading.lights(origin).map(lamp)), images.encoded(&scene.world)?);
    let news = [
        (shrunk > 0).then(|| {
            format!(
                "{} made smaller, so that a phone can hold them all",
                counted(shrunk as u64, "texture")
            )
        }),
        (shading.lights_left_out > 0).then(|| {
            format!("{} left out of the page", counted(shading.lights_left_out as u64, "light"))
        }),
        audience.grid.is_partial.then(|| {
            "there is too much floor for one page, so the walk ends far from the start".into()
        }),
    ];
    let data = json!({
        "geometry": geometry, "baked": baked, "images": images, "lamps": lamps, "movers": movers.json(),
        "shafts": movers.shafts(&audience.shafts, walk.building.cars()), "shading": shading.finish(),
    });
    Ok((
        data,
        news.into_iter().flatten().map(|news| Diagnostic::note("simplified", news)).collect(),
    ))
}
