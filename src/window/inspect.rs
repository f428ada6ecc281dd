//! What is known about the surface under the crosshair.

use super::Update;
use super::quotes::Snapshot;
use crate::base::diagnostic::{Place, printable, shown_path};
use crate::base::geometry::array;
use crate::files::source;
use crate::scene::Hit;
use crate::walk::Walk;
use crate::world::Node;
use cgmath::InnerSpace;
use std::sync::mpsc::{self, Sender};
use winit::event_loop::EventLoopProxy;

pub struct Inspector {
    /// Finding a line in a large file takes too long for the drawing thread.
    reader: Sender<Place>,
    quoted: Option<(Place, Option<String>)>,
}

impl Inspector {
    pub fn new(window: EventLoopProxy<Update>) -> Self {
        let (reader, wanted) = mpsc::channel::<Place>();
        std::thread::spawn(move || {
            while let Ok(first) = wanted.recv() {
                let place = wanted.try_iter().last().unwrap_or(first);
                if let Some(text) = place.line.and_then(|line| source::read_line(&place.file, line))
                {
                    let _ = window.send_event(Update::SourceLine(place, text));
                }
            }
        });
        Self { reader, quoted: None }
    }

    pub fn receive(&mut self, place: Place, text: &str) {
        if let Some((_, quoted)) = self.quoted.as_mut().filter(|(wanted, _)| *wanted == place) {
            *quoted = Some(printable(text.trim()).chars().take(120).collect());
        }
    }

    pub fn forget_text(&mut self) {
        self.quoted = None;
    }

    /// Labelled rows. While the file on disk is broken, its lines are not those of the world shown.
    pub fn describe(
        &mut self,
        hit: &Hit,
        walk: &Walk,
        snapshot: &Snapshot,
        files_match: bool,
    ) -> Vec<[String; 2]> {
        let world = &walk.scene.world;
        let place = world.place_of(hit.face);
        if self.quoted.as_ref().is_none_or(|(quoted, _)| *quoted != place) {
            self.quoted = Some((place.clone(), None));
            match snapshot.line(&place) {
                Some(text) => self.receive(place.clone(), &text),
                None if files_match => _ = self.reader.send(place.clone()),
                None => self.receive(place.clone(), "(shown once the file is mended)"),
            }
        }
        let short = |place: &Place| {
            format!(
                "{}{}",
                shown_path(&place.file),
                place.line.map(|line| format!(":{line}")).unwrap_or_default()
            )
        };
        let text = self.quoted.as_ref().and_then(|(_, text)| text.clone());
        let texture = world.look(hit.face).texture.map(|texture| {
            world.images[texture.image as usize].name.as_deref().unwrap_or("built-in")
        });

        let mut rows = vec![
            ("file", Some(short(&place))),
            ("line", place.line.map(|_| text.unwrap_or_default())),
            ("values", world.values_of(hit.face).as_deref().map(printable)),
            ("name", world.name_of(hit.face).map(printable)),
        ];
        let element = world.element(hit.face.node);
        let is_storey = |node: &&Node| {
            node.placing.element.as_ref().is_some_and(|outer| outer.class == "IfcBuildingStorey")
        };
        let storey = world
            .lineage(hit.face.node)
            .find(is_storey)
            .and_then(|node| node.placing.name.as_deref());
        rows.extend([
            ("class", element.map(|element| printable(&element.class))),
            ("GlobalId", element.map(|element| printable(&element.global_id))),
            ("storey", storey.map(printable)),
            ("you are in", walk.zone().map(|zone| printable(&zone.name))),
        ]);
        rows.extend(
            world.placed_by(hit.face.node).iter().map(|place| ("placed at", Some(short(place)))),
        );
        let from_eye = (hit.point - walk.pose().eye).magnitude();
        rows.extend([
            (
                "material",
                world.materials[world.material_of(hit.face) as usize]
                    .name
                    .as_deref()
                    .map(printable),
            ),
            ("texture", Some(printable(texture.unwrap_or("none")))),
            ("position", Some(array(hit.point).map(length).join("  "))),
            ("distance", Some(format!("{} {}", length(from_eye), walk.unit()))),
            (
                "clear",
                walk.scene.opposite(hit).map(|far| {
                    format!("{} {} to the surface opposite", length(far.distance), walk.unit())
                }),
            ),
        ]);
        rows.into_iter().filter_map(|(label, value)| Some([label.into(), value?])).collect()
    }
}

pub fn length(value: f64) -> String {
    format!("{:.3}", crate::base::geometry::rounded(value, 3))
}
