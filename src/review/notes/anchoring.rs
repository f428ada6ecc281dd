//! Turns a note's viewpoint into a view of the open world, and back.

use super::markup::Note;
use super::viewpoint::{Camera, Lens, Viewpoint};
use crate::base::Affine;
use crate::base::camera::{ClipPlane, Pose};
use crate::base::geometry::{Vec3, array, level, rounded, unit_or_zero};
use crate::files::extension;
use crate::review::catalog::Catalog;
use crate::review::entry::Entry;
use crate::world::{Frame, Up, World};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;

/// A direction with less than this share along the ground is straight up or down.
const PLUMB: f64 = 1e-6;
/// More lines than this are a sketch, whose lengths would only hide the view.
const MOST_LINES: usize = 50;

/// What was on the screen. Entries are indices into a catalog.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub pose: Option<Pose>,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    pub selected: Vec<u32>,
    pub hidden: Vec<u32>,
    pub planes: Vec<ClipPlane>,
    /// The ends of each measurement.
    pub lines: Vec<[Vec3; 2]>,
    /// How many of the selected elements this world does not have.
    pub missing: usize,
}

/// From BCF's coordinates to the world's. Those are the first IFC file's, and else the world's with Z up.
fn to_world(world: &World) -> Affine {
    let is_ifc = |&node: &u32| {
        matches!(extension(&world.node(node).content().file).as_str(), "ifc" | "ifczip")
    };
    let holds_elements =
        |&node: &u32| world.node(node).content().children.iter().any(|it| it.element.is_some());
    let file = (0..world.nodes.len() as u32).filter(holds_elements).find(is_ifc);
    file.map_or(Frame { units: 1.0, up: Up::Z }.transform(), |node| world.at_rest(node))
}

fn moved(plane: &ClipPlane, by: &Affine) -> ClipPlane {
    ClipPlane {
        point: by.point(plane.point),
        normal: unit_or_zero(by.for_normals() * plane.normal),
    }
}

/// What has no id goes by its name and its place.
fn key(entry: &Entry) -> String {
    entry.id.clone().unwrap_or_else(|| {
        let [x, y, z] = array(entry.bounds.centre()).map(|at| rounded(at, 3));
        format!("{} at {x} {y} {z}", entry.name.as_deref().unwrap_or(&entry.class))
    })
}

impl Sight {
    pub(super) fn viewpoint(&self, catalog: &Catalog) -> Viewpoint {
        let back = to_world(catalog.world()).inverse().unwrap_or_else(Affine::identity);
        let camera = self.pose.map(|pose| Camera {
            eye: back.point(pose.eye),
            direction: unit_or_zero(back.linear * pose.forward()),
            up: unit_or_zero(back.linear * pose.right().cross(pose.forward())),
            lens: Lens::Perspective(self.fov),
        });
        let mut is_hidden = vec![false; catalog.entries.len()];
        self.hidden.iter().for_each(|&it| is_hidden[it as usize] = true);
        let drawn = catalog.entries.iter().zip(is_hidden).filter(|it| it.0.is_drawn());
        // The format asks for the shorter of the two lists.
        let shows_all = 2 * self.hidden.len() <= drawn.clone().count();
        Viewpoint {
            camera,
            selected: self.selected.iter().map(|&it| key(catalog.entry(it))).collect(),
            shows_all,
            exceptions: drawn.filter(|it| it.1 == shows_all).map(|it| key(it.0)).collect(),
            planes: self.planes.iter().map(|plane| moved(plane, &back)).collect(),
            lines: self.lines.iter().map(|ends| ends.map(|it| back.point(it))).collect(),
        }
    }

    /// The view of each note, for a window with this field of view.
    pub fn of_all(notes: &[Note], catalog: &Catalog, fov: f64) -> Vec<Self> {
        let needed = catalog.entries.iter().zip(0..).filter(|_| !notes.is_empty());
        let mut known = FxHashMap::<String, Option<u32>>::default();
        for (entry, index) in needed {
            known.entry(key(entry)).or_insert(Some(index));
            // A thing that has moved is still known if nothing else has its name.
            if let Some(name) = entry.name.as_deref().filter(|_| entry.id.is_none()) {
                known.entry(name.into()).and_modify(|it| *it = None).or_insert(Some(index));
            }
        }
        let find =
            |key: &String| *known.get(key).or_else(|| known.get(key.rsplit_once(" at ")?.0))?;
        let forth = to_world(catalog.world());
        let of = |viewpoint: &Viewpoint| {
            let selected: Vec<u32> = viewpoint.selected.iter().filter_map(find).collect();
            let mut is_excepted = vec![false; catalog.entries.len()];
            for (index, entry) in
                viewpoint.exceptions.iter().filter_map(find).map(|it| (it, catalog.entry(it)))
            {
                let end = if entry.is_drawn() { index + 1 } else { entry.end };
                is_excepted[index as usize..end as usize].fill(true);
            }
            // A view of some other model would leave nothing of this one.
            let is_blank = !viewpoint.shows_all && !is_excepted.contains(&true);
            let hidden = (0..)
                .zip(is_excepted)
                .filter(|it| it.1 == viewpoint.shows_all && !is_blank)
                .map(|it| it.0);
            Self {
                pose: viewpoint.camera.map(|camera| pose_of(camera, &forth, catalog, fov)),
                fov,
                missing: viewpoint.selected.len() - selected.len(),
                selected,
                hidden: hidden.filter(|&it| catalog.entry(it).is_drawn()).collect(),
                planes: viewpoint.planes.iter().map(|plane| moved(plane, &forth)).collect(),
                lines: viewpoint
                    .lines
                    .iter()
                    .take(MOST_LINES)
                    .map(|ends| ends.map(|it| forth.point(it)))
                    .collect(),
            }
        };
        notes.iter().map(|note| note.viewpoint.as_ref().map(of).unwrap_or_default()).collect()
    }
}

fn pose_of(camera: Camera, forth: &Affine, catalog: &Catalog, fov: f64) -> Pose {
    let (mut eye, way) = (forth.point(camera.eye), unit_or_zero(forth.linear * camera.direction));
    if let Lens::Orthogonal(height) = camera.lens {
        // The eye goes to where the middle of the world is seen at that size.
        let depth = (catalog.building.scene().bulk.centre() - eye).dot(way);
        eye += way * (depth - height.abs() * forth.scale() / 2.0 / (fov.to_radians() / 2.0).tan());
    }
    let pose = Pose::facing(eye, way);
    match level(way).magnitude() < PLUMB {
        true => Pose { yaw: Pose::facing(eye, forth.linear * camera.up * -way.y).yaw, ..pose },
        false => pose,
    }
}
