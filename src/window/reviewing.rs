//! What a visit does with its elements: it picks them, goes to them and isolates them.

use super::travel::go;
use super::visit::Visit;
use crate::base::camera::{Framing, Pose};
use crate::base::geometry::{Bounds, Vec3};
use crate::scene::Selections;
use crate::settings::{Action, Style};
use crate::start::{in_zone, vantage};
use crate::walk::{Event, Mode};

/// In degrees.
const OVERVIEW_PITCH: f64 = -35.0;
/// In eye heights. An overview leaves this much around a small thing.
const SURROUNDINGS: f64 = 0.15;

impl Visit {
    /// Selects what is seen this way from the eye, or nothing.
    pub fn select_toward(&mut self, way: Vec3) {
        let hit = self.hit_toward(way);
        if let Some(browser) = &mut self.review.browser {
            browser.select_entry(hit.and_then(|hit| browser.catalog.entry_at(hit.face)));
        }
    }

    /// Goes to a place from which a row is seen. Returns what to tell the user, if anything.
    pub fn go_to_row(&mut self, row: u32, style: &Style) -> Option<&'static str> {
        let browser = self.review.browser.as_ref()?;
        let (own, walk) = (&browser.outline.rows[row as usize], &mut self.walk);
        let selections = browser.selections(&[row]);
        let room = own.room.map(|room| &browser.catalog.building.places().zones[room as usize]);
        let (pose, sees_it) = match (room.filter(|zone| !zone.shell.is_empty()), own.entry) {
            (Some(zone), _) => (in_zone(&walk.scene, zone, walk.build()), true),
            (_, Some(entry)) if !browser.catalog.entry(entry).is_storey() => {
                if selections.iter().all(|it| it.is_in(&walk.scene.state.hidden)) {
                    browser.set_shown(walk, &selections, true);
                }
                let Some(found) = vantage::of(&walk.scene, &selections, walk.build(), style.fov)
                else {
                    return Some("That has no shape to go to");
                };
                (found.pose, found.sees_it)
            }
            _ => {
                self.look_over(self.bounds_of(&[row]), None, style);
                return None;
            }
        };
        self.stand_at(pose);
        (!sees_it).then_some("Other things cover it from every side. Isolate shows it alone.")
    }

    /// Stands there if there is a floor, and else flies.
    pub fn stand_at(&mut self, pose: Pose) {
        let mode = Mode::suited_to(&pose, self.walk.eye_height(), &self.walk.scene);
        (self.journey, self.way_back) = Default::default();
        go(&mut self.walk, mode, pose);
    }

    fn bounds_of(&self, rows: &[u32]) -> Bounds {
        let all = self.review.browser.iter().flat_map(|browser| {
            let entries = rows.iter().flat_map(|&row| browser.outline.entries_under(row));
            entries.map(|it| browser.catalog.entry(it).bounds)
        });
        all.fold(Bounds::EMPTY, Bounds::union)
    }

    /// Orbits some bounds, at this yaw and pitch or else from above, and remembers where the walk was.
    pub fn look_over(&mut self, bounds: Bounds, way: Option<Pose>, style: &Style) {
        let (pose, walk) = (self.walk.pose(), &mut self.walk);
        if !bounds.is_empty() {
            self.journey = Default::default();
            self.way_back.get_or_insert((walk.mode(), pose));
            let way = way.unwrap_or(Pose { pitch: OVERVIEW_PITCH, ..pose });
            let pose = Framing::new(style.fov, style.size)
                .around(way, &bounds.grown(SURROUNDINGS * walk.eye_height()));
            go(walk, Mode::Orbit, pose);
        }
    }

    /// Ends an overview, unless the user has left it already.
    pub fn come_back(&mut self) {
        if let Some((mode, pose)) = self.way_back.take().filter(|_| self.walk.mode() == Mode::Orbit)
        {
            go(&mut self.walk, mode, pose);
        }
    }

    /// Returns what to tell the user, if anything.
    pub fn isolate(&mut self, rows: &[u32], style: &Style) -> Option<&'static str> {
        let kept: Selections = self.review.browser.as_ref()?.selections(rows);
        if kept.is_empty() {
            return Some("There is nothing in that to show");
        }
        self.look_over(self.bounds_of(rows), None, style);
        let browser = self.review.browser.as_mut()?;
        let all = browser.catalog.entries.iter().zip(0..);
        browser.hide_only(
            &mut self.walk,
            all.filter(|it| !kept.contains(&it.0.selection)).map(|it| it.1),
        );
        // The orbit finds its centre again, among what is left.
        self.look_over(self.bounds_of(rows), None, style);
        None
    }

    pub fn show_all(&mut self) {
        self.walk.apply(Event::Press(Action::ShowAll));
        self.come_back();
    }
}
