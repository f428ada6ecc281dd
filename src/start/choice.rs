//! Chooses where a walk begins: from the command line, the file, the origin, a search or an overview.

use super::{spot, vantage};
use crate::base::camera::{Framing, Pose};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::{UP, Vec3, ZERO, level};
use crate::building::raycaster::Raycaster;
use crate::building::{Building, cloud};
use crate::scene::{FLOOR_NORMAL_Y, Mask, Ray, Scene, Selections};
use crate::settings::Settings;
use crate::walk::body::Body;
use crate::walk::{Beginning, Build, Mode};
use crate::world::Mesh;
use cgmath::InnerSpace;

#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    Eye(Vec3),
    /// A view, a zone or an element.
    Named(String),
}

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub at: Option<Whereabouts>,
    pub yaw: Option<f64>,
    pub pitch: Option<f64>,
    pub mode: Option<Mode>,
    pub eye_height: Option<f64>,
    /// Patterns of names, classes and ids.
    pub hide: Vec<String>,
    pub only: Vec<String>,
    pub date: Option<crate::world::When>,
    pub adds_lamps: bool,
}

pub fn choose(building: &Building, request: &Request, settings: &Settings) -> Result<Beginning> {
    let (scene, eye_height) = (building.scene(), building.eye_height());
    let build = Build::new(eye_height, settings);
    let landing = standing(building, build, settings.movement.collision);
    let (standing, usual_mode) = match (&request.at, request.mode) {
        (&Some(Whereabouts::Eye(eye)), _) => (Some(Pose { eye, yaw: 0.0, pitch: 0.0 }), Mode::Walk),
        (Some(Whereabouts::Named(name)), _) => {
            let pose = named(building, name, build, settings.camera.fov)?;
            (Some(pose), Mode::suited_to(&pose, eye_height, scene))
        }
        (None, Some(Mode::Orbit)) => (None, Mode::Orbit),
        (None, None) if !request.only.is_empty() => (None, Mode::Orbit),
        (None, None) if landing.is_some_and(|pose| is_aerial(scene, pose, eye_height)) => {
            (None, Mode::Orbit)
        }
        (None, _) => (landing, if landing.is_some() { Mode::Walk } else { Mode::Orbit }),
    };
    let pose = match standing {
        Some(pose) => Pose {
            yaw: request.yaw.unwrap_or(pose.yaw),
            pitch: request.pitch.unwrap_or(pose.pitch),
            ..pose
        },
        None => overview(scene, request, settings),
    };
    let mode = request.mode.unwrap_or(usual_mode);
    Ok(Beginning {
        pose,
        mode,
        mode_is_guessed: request.mode.is_none(),
        eye_height,
        world_start: landing,
    })
}

/// Whether the world is a scan from the air, which is a blur from the ground, and names no start of its own.
fn is_aerial(scene: &Scene, landing: Pose, eye_height: f64) -> bool {
    /// In eye heights. No scan made on foot is this wide both ways, and has no room in it.
    const NARROWEST: f64 = 50.0;
    let (environment, size) = (&scene.world.environment, scene.bulk.size());
    environment.is_scan
        && !scene.is_mostly_points()
        && environment.start.is_none()
        && !environment.cameras.contains(&landing)
        && size.x.min(size.z) > NARROWEST * eye_height
        && Raycaster::new(scene).is_indoors(landing.eye) == Some(false)
}

fn named(building: &Building, name: &str, build: Build, fov: f64) -> Result<Pose> {
    let (scene, places) = (building.scene(), building.places());
    let view = places.views.iter().find(|(known, _)| known == name).map(|&(_, pose)| pose);
    let zone = || places.zone_named(name).ok().filter(|zone| !zone.shell.is_empty());
    let element = || {
        let mut things = scene.matching(name).into_iter().map(Selections::from_iter);
        things.find_map(|thing| vantage::of(scene, &thing, build, fov)).map(|it| it.pose)
    };
    view.or_else(|| Some(spot::in_zone(scene, zone()?, build))).or_else(element).ok_or_else(|| {
        let known = places.views.iter().map(|(name, _)| name.as_str())
            .chain(places.zones.iter().map(|zone| zone.name.as_str()))
            .chain(scene.world.nodes.iter().filter_map(|node| node.placing.name.as_deref()));
        Diagnostic::error("unknown-place", format!("no view, zone or element is named {}", quoted(name)))
            .suggest(name, known)
            .advise("`--at` takes such a name, an id, or three numbers, as in 0,1.6,-4; `--mode orbit` shows the outside")
            .at(Place::file(scene.world.path()))
    })
}

fn standing(building: &Building, build: Build, collision: bool) -> Option<Pose> {
    let (scene, h) = (building.scene(), build.eye_height);
    let found = || match scene.is_mostly_points() {
        true => cloud::standing(scene, building.entrance()?.height, h),
        false => spot::find(building, build),
    };
    written(scene, build.upright_eye())
        .or_else(|| at_camera(scene, h))
        .or_else(|| at_origin(scene, build, collision))
        .or_else(found)
}

fn written(scene: &Scene, eye_height: f64) -> Option<Pose> {
    let start = scene.world.environment.start?;
    Some(Pose { eye: Vec3::from(start.feet) + UP * eye_height, yaw: start.yaw, pitch: start.pitch })
}

/// Most cameras in a model hover outside it, framing a picture.
fn at_camera(scene: &Scene, eye_height: f64) -> Option<Pose> {
    scene.world.environment.cameras.iter().copied().take(256).find(|camera| {
        let floor = scene.nearest(Ray::new(camera.eye, -UP, 1.3 * eye_height), Mask::Solid);
        floor.is_some_and(|floor| {
            floor.distance > 0.7 * eye_height && floor.normal.y >= FLOOR_NORMAL_Y
        })
    })
}

/// The pose at x = z = 0, where the tutorials start, if the world can be walked from there.
fn at_origin(scene: &Scene, build: Build, collision: bool) -> Option<Pose> {
    let (world, eye_height) = (&scene.world, build.eye_height);
    if !world.environment.starts_at_origin() {
        return None;
    }
    let is_floor =
        |hit: &crate::scene::Hit| scene.is_solid(hit.face) && hit.normal.y >= FLOOR_NORMAL_Y;
    let floor = scene
        .nearest_where(Ray::endless(UP * eye_height, -UP), is_floor)
        .0
        .map_or(UP * scene.lowest(), |hit| hit.point);
    let body = Body::standing_on(floor, build, scene);
    let pose = Pose { eye: body.eye(), yaw: 0.0, pitch: 0.0 };

    let bounds = scene.bounds;
    let gap = bounds.distance_to(Vec3::new(0.0, bounds.min.y, 0.0));
    let out_of_sight = gap > 10.0 * bounds.diagonal() && gap > 100.0 * eye_height;
    // Something small that has no solid surface and stands at the origin is there to be looked at.
    let has_solid_face = |mesh: &Mesh| mesh.triangles.tags.iter().any(|&tag| mesh.part(tag).solid);
    let ornament = gap == 0.0
        && (level(bounds.size()).magnitude() < 10.0 * eye_height
            || world.nodes.iter().all(|node| node.moves || node.content().mesh.is_none()))
        && !world
            .nodes
            .iter()
            .any(|node| node.solid && world.mesh_of(node).is_some_and(has_solid_face));
    // So is a lone block that is low enough to be stood on.
    let breadth = bounds.size().x.max(bounds.size().z);
    let pedestal = breadth < 2.5 * eye_height
        && floor.y - bounds.min.y > 0.4 * breadth
        && floor.y > bounds.centre().y;
    let blocked =
        collision && (!body.fits(scene) || spot::is_sealed(&Raycaster::new(scene), &body));
    (!out_of_sight && !ornament && !pedestal && !blocked).then_some(pose)
}

/// The whole world in view, but for its strays.
fn overview(scene: &Scene, request: &Request, settings: &Settings) -> Pose {
    let bounds = if request.only.is_empty() { scene.bulk } else { scene.shown_bounds() };
    let pose =
        Pose { eye: ZERO, yaw: request.yaw.unwrap_or(25.0), pitch: request.pitch.unwrap_or(-20.0) };
    let frame = Framing::new(settings.camera.fov, settings.window.size);
    match scene.world.spins() {
        true => frame.around_sphere(pose, &bounds),
        false => frame.around(pose, &bounds),
    }
}
