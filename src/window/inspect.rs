//! The inspector: what is known about the surface under the crosshair.

use super::job::Job;
use super::overlay::Panel;
use super::panels::{keys, length};
use super::quotes::Snapshot;
use super::tape::Tape;
use super::update::Mailbox;
use crate::base::diagnostic::{Place, printable, shown_path};
use crate::base::geometry::array;
use crate::files::source;
use crate::scene::{Hit, Zone};
use crate::settings::{Action, Settings};
use crate::walk::Walk;
use cgmath::InnerSpace;
use egui::Align2;

/// In characters.
const LONGEST_QUOTE: usize = 120;
const NO_BREAK: &str = "\u{a0}";

#[derive(Default)]
pub struct Inspector {
    /// The place that was last aimed at, and the text of its line.
    quoted: Option<Place>,
    text: String,
    /// Finding a line in a large file takes too long for the drawing thread.
    reading: Job<Option<String>>,
}

impl Inspector {
    /// Fetches the text of a line. `disk` is `None` while the files differ from the world shown.
    pub fn quote(&mut self, place: Place, snapshot: &Snapshot, disk: Option<&Mailbox>) {
        if self.quoted.replace(place.clone()).as_ref() != Some(&place) {
            self.reading.cancel();
            self.text = match (snapshot.line(&place), disk) {
                (Some(text), _) => text,
                (None, Some(window)) => {
                    self.reading.start(window, move || source::read_line(&place.file, place.line?));
                    String::new()
                }
                (None, None) => "(shown once the file is mended)".into(),
            };
        } else if let Some(text) = self.reading.answer().flatten() {
            self.text = text;
        }
    }

    /// A brief one has only the figures, since the sidebar tells the rest and leaves less room.
    pub fn panel(
        &self,
        aim: Option<&Hit>,
        walk: &Walk,
        tape: &Tape,
        settings: &Settings,
        is_brief: bool,
    ) -> Panel {
        let offers = [
            (Action::Edit, "edit"),
            (Action::Measure, if tape.is_measuring() { "second point" } else { "measure" }),
            (Action::LockAxis, if tape.is_locked { "free the axis" } else { "lock an axis" }),
            (Action::Hide, "hide"),
            (Action::Inspect, "close"),
        ];
        let offers = offers.map(|(action, what)| {
            format!("{} {what}", keys(settings, action)).replace(' ', NO_BREAK)
        });
        let panel = match aim {
            Some(hit) => {
                let rows = self.rows(hit, walk).into_iter();
                Panel::table(
                    Align2::LEFT_BOTTOM,
                    rows.skip_while(|[label, _]| is_brief && label != "position"),
                )
            }
            None => Panel::text(Align2::LEFT_BOTTOM, "Nothing under the crosshair"),
        };
        Panel { footer: Some(offers.join("   ")), ..panel }
    }

    fn rows(&self, hit: &Hit, walk: &Walk) -> Vec<[String; 2]> {
        let (world, face) = (&walk.scene.world, hit.face);
        let short = |place: &Place| {
            let line = place.line.map(|line| format!(":{line}"));
            shown_path(&place.file) + &line.unwrap_or_default()
        };
        let (place, element) = (world.place_of(face), world.element(face.node));
        let quote = printable(self.text.trim()).chars().take(LONGEST_QUOTE).collect();
        let storey = world.storey_of(face.node).map(|storey| world.node(storey));
        let mut rows = vec![
            ("file", Some(short(&place))),
            ("line", place.line.map(|_| quote)),
            ("values", world.values_of(face).as_deref().map(printable)),
            ("name", world.name_of(face).map(printable)),
            ("class", element.map(|element| printable(&element.class))),
            ("GlobalId", element.map(|element| printable(&element.global_id))),
            ("storey", storey.and_then(|node| node.placing.name.as_deref()).map(printable)),
            ("you are in", room_of(walk).map(|zone| printable(&zone.label()))),
        ];
        rows.extend(world.placed_by(face.node).iter().map(|at| ("placed at", Some(short(at)))));
        let material = &world.materials[world.material_of(face) as usize];
        let image = world.look(face).texture.map(|texture| &world.images[texture.image as usize]);
        let texture = image.map_or("none", |image| image.name.as_deref().unwrap_or("built-in"));
        let measured = |distance: f64| format!("{} {}", length(distance), walk.unit());
        let clear = walk.scene.opposite(hit).map(|far| measured(far.distance));
        rows.extend([
            ("material", material.name.as_deref().map(printable)),
            ("texture", Some(printable(texture))),
            ("position", Some(array(hit.point).map(length).join("  "))),
            ("distance", Some(measured((hit.point - walk.pose().eye).magnitude()))),
            ("clear", clear.map(|clear| clear + " to the surface opposite")),
        ]);
        rows.into_iter().filter_map(|(label, value)| Some([label.into(), value?])).collect()
    }
}

/// The smallest declared zone that the feet are in, or else the found room.
fn room_of(walk: &Walk) -> Option<&Zone> {
    let is_here = |zone: &&Zone| zone.is_found && walk.build().stands_in(zone, walk.body().feet);
    walk.zone().or_else(|| walk.building.places().zones.iter().find(is_here))
}
