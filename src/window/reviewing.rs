//! What a visit does with its elements: it picks them, goes to them, isolates them and cuts through them.

use super::panels::keys;
use super::travel::go;
use super::update::Mailbox;
use super::visit::Visit;
use crate::base::camera::{ClipPlane, Framing, Pose, wrapped};
use crate::base::geometry::{Bounds, Vec3, ZERO, level};
use crate::settings::{Action, Settings, Style};
use crate::start::{in_zone, vantage};
use crate::walk::{Event, Mode};
use cgmath::InnerSpace;

/// In degrees.
const OVERVIEW_PITCH: f64 = -52.0;
/// In eye heights. An overview leaves this much around a small thing.
const SURROUNDINGS: f64 = 0.15;
/// In degrees. A section is seen from this far to one side and from above, so that it can be seen to move.
const ASKEW: [f64; 2] = [28.0, -18.0];
/// In eye heights. A plane that is laid on a face lies this far behind it, so that it cuts that thing.
const BEHIND_A_FACE: f64 = 0.005;
/// In eye heights. An eye that is any farther from its usual height would be moved by standing.
const ON_A_FLOOR: f64 = 0.04;
/// A face whose normal is this near to an axis is square to it.
const SQUARE: f64 = 1.0 - 1e-9;

impl Visit {
    /// Takes a key, and passes on those that are not for reviewing. Returns what to tell the user, if anything.
    pub fn press_in_review(
        &mut self,
        action: Action,
        style: &mut Style,
        settings: &Settings,
        window: &Mailbox,
    ) -> Option<String> {
        let browser = self.review.browser.as_ref();
        match (action, browser.and_then(|it| Some((it, it.selected()?)))) {
            (Action::Isolate, Some((_, row))) => {
                return self.isolate(&[row], style).map(String::from);
            }
            (Action::Isolate, None) => {
                return Some(format!(
                    "Press {} first, and select something",
                    keys(settings, Action::Sidebar)
                ));
            }
            (Action::Hide, Some((browser, row))) if self.inspector.is_none() => {
                browser.set_shown(&mut self.walk, &browser.selections(&[row]), false)
            }
            (Action::ShowAll, _) => self.show_all(),
            (Action::Section, _) => self.toggle_section(style),
            _ => {
                if matches!(action, Action::DollsHouse | Action::Restart) && self.section.is_on() {
                    self.toggle_section(style);
                }
                return self.press(action, style, settings, window);
            }
        }
        None
    }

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
        let (pose, sees_it) = match (browser.room(row), own.entry) {
            (Some(zone), _) => {
                let (pose, middle) =
                    (in_zone(&walk.scene, zone, walk.build()), zone.bounds.centre());
                let way = level(middle - pose.eye);
                (
                    if way.magnitude() > walk.build().radius {
                        Pose::facing(pose.eye, way)
                    } else {
                        pose
                    },
                    true,
                )
            }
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
        let (scene, build) = (&self.walk.scene, self.walk.build());
        let floor = scene.solid_below(pose.eye).map(|hit| hit.point.y).or(scene.ground);
        let stands = floor.is_some_and(|y| {
            (pose.eye.y - y - build.upright_eye()).abs() < ON_A_FLOOR * build.eye_height
        });
        let mode = if stands { Mode::Walk } else { Mode::Fly };
        (self.journey, self.way_back) = Default::default();
        go(&mut self.walk, mode, pose);
    }

    fn shown_building(&self) -> Bounds {
        self.walk.building.without_site(self.walk.scene.shown_bounds())
    }

    /// A storey's bounds leave out the site that stands on it.
    fn bounds_of(&self, rows: &[u32]) -> Bounds {
        let all = self.review.browser.iter().flat_map(|browser| {
            rows.iter().map(|&row| {
                let entries =
                    browser.outline.entries_under(row).map(|it| browser.catalog.entry(it).bounds);
                let bounds = entries
                    .chain(browser.room(row).map(|it| it.bounds))
                    .fold(Bounds::EMPTY, Bounds::union);
                if browser.is_storey(row) {
                    self.walk.building.without_site(bounds)
                } else {
                    bounds
                }
            })
        });
        all.fold(Bounds::EMPTY, Bounds::union)
    }

    fn selected_bounds(&self) -> Option<Bounds> {
        Some(self.bounds_of(&[self.review.browser.as_ref()?.selected()?]))
            .filter(|it| !it.is_empty())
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
        let kept = self.review.browser.as_ref()?.with_walls(rows);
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
        browser.drop_highlight();
        // The orbit finds its centre again, among what is left.
        self.look_over(self.bounds_of(rows), None, style);
        None
    }

    fn show_all(&mut self) {
        self.walk.apply(Event::Press(Action::ShowAll));
        if !self.section.is_on() {
            self.come_back();
        }
    }

    /// A new section is upright, and across the selection or else the way that the eye looks.
    pub fn toggle_section(&mut self, style: &Style) {
        if std::mem::take(&mut self.section).is_on() {
            return self.come_back();
        } else if self.map.is_dolls_house() {
            self.map.toggle_dolls_house(&mut self.walk, style.fov);
        }
        let along = self.selected_bounds().map_or(self.walk.pose().heading(), |it| it.size());
        self.cut_along(if along.x.abs() > along.z.abs() { 0 } else { 2 }, style);
    }

    /// Cuts through the middle of the selection, or else of all that is shown.
    pub fn cut_along(&mut self, axis: usize, style: &Style) {
        let point = self.selected_bounds().unwrap_or_else(|| self.shown_building()).centre();
        let mut normal = ZERO;
        normal[axis] = if axis == 1 { -1.0 } else { self.walk.pose().heading()[axis].signum() };
        self.face_section(ClipPlane { point, normal }, style);
    }

    pub fn flip_section(&mut self, style: &Style) {
        if let Some(&plane) = self.section.planes.first() {
            self.face_section(ClipPlane { normal: -plane.normal, ..plane }, style);
        }
    }

    fn face_section(&mut self, plane: ClipPlane, style: &Style) {
        (self.section.planes, self.section.picks_a_face) = (vec![plane], false);
        let (now, square) = (self.walk.pose(), Pose::facing(ZERO, plane.normal));
        let way = match plane.normal.y.abs() < SQUARE {
            true => Pose {
                yaw: square.yaw + ASKEW[0].copysign(wrapped(now.yaw - square.yaw)),
                pitch: (square.pitch + ASKEW[1]).max(-90.0),
                ..now
            },
            false => Pose { pitch: square.pitch / 2.0, ..now },
        };
        self.look_over(self.shown_building(), Some(way), style);
    }

    /// Lays the plane on the face that is seen this way. Returns what to tell the user, if anything.
    pub fn cut_off_face(&mut self, way: Vec3) -> Option<&'static str> {
        let Some(hit) = self
            .hit_toward(way)
            .filter(|hit| hit.normal.magnitude() > 0.0 && self.mark_on_caps(way).is_none())
        else {
            return Some("Click a surface to lay the section on it");
        };
        let is_square = (0..3).any(|axis| hit.normal[axis].abs() > SQUARE);
        let normal = -if is_square { hit.normal.map(f64::round) } else { hit.normal };
        let point = hit.point + normal * BEHIND_A_FACE * self.walk.eye_height();
        (self.section.planes, self.section.picks_a_face) =
            (vec![ClipPlane { point, normal }], false);
        None
    }
}
