//! The strip that chooses a section's plane, and the handle in the view that drags it.

use super::look::{CHOSEN, tip};
use super::viewport::on_screen;
use crate::base::geometry::{Vec3, ZERO, rounded};
use crate::settings::Action;
use crate::window::overlay::Frame;
use crate::window::viewer::{Request, Viewer};
use cgmath::InnerSpace;
use egui::{Button, Color32, CursorIcon, Id, Sense, Slider, Stroke, Ui, Vec2, vec2};

/// In points.
const SLIDER_WIDTH: f32 = 130.0;
const HANDLE_RADIUS: f32 = 17.0;
/// If the plane's way is foreshortened to less than this share, an upward drag pushes it away.
const FORESHORTENED: f32 = 0.2;

pub fn strip(ui: &mut Ui, viewer: &mut Viewer) {
    let (Some(visit), style) = (&mut viewer.visit, &viewer.style) else { return };
    let Some(&plane) = visit.section.planes.first() else { return };
    ui.spacing_mut().item_spacing.x = 3.0;
    for (axis, (name, words)) in
        [("X", "Upright, across x"), ("Y", "Level"), ("Z", "Upright, across z")]
            .into_iter()
            .enumerate()
    {
        let is_on = plane.axis() == Some(axis) && !visit.section.picks_a_face;
        if ui.add(Button::new(name).selected(is_on)).on_hover_text(words).clicked() {
            visit.cut_along(axis, style);
        }
    }
    let face =
        ui.add(Button::new("Face").selected(visit.section.picks_a_face || plane.axis().is_none()));
    if face.on_hover_text("Lay the plane on the next surface that you click").clicked() {
        visit.section.picks_a_face ^= true;
        viewer.notices.note("Click a surface to lay the section on it");
    }
    let bounds = visit.walk.scene.bulk;
    let ([least, most], mut depth) = (visit.section.travel(&bounds), 0.0);
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    ui.add_space(4.0);
    // The slider runs the way that its axis does.
    let sign = plane.axis().map_or(1.0, |axis| plane.normal[axis]);
    let range = (sign * least).min(sign * most)..=(sign * least).max(sign * most);
    if ui.add(Slider::new(&mut depth, range).show_value(false).smart_aim(false)).changed() {
        visit.section.push(sign * depth, &bounds);
    }
    let reading = plane.axis().map_or(-least, |axis| plane.point[axis]);
    ui.add_sized(
        vec2(64.0, 22.0),
        egui::Label::new(format!("{:.2} {}", rounded(reading, 2), visit.walk.unit())),
    );
    if ui.button("Flip").on_hover_text("Keep the other side").clicked() {
        visit.flip_section(style);
    }
    if ui
        .button("✖")
        .on_hover_text(tip("Close the section", &[Action::Section], &viewer.settings))
        .clicked()
    {
        viewer.requests.push(Request::Press(Action::Section));
    }
}

pub fn handle(context: &egui::Context, viewer: &mut Viewer, frame: Frame) {
    let Some(visit) = viewer.visit.as_mut().filter(|it| !it.is_measuring && it.inspector.is_none())
    else {
        return;
    };
    let Some(&plane) = visit.section.planes.first() else { return };
    let (view, bounds) = (visit.walk.view(&viewer.style), visit.walk.scene.bulk);
    let step = 1e-3 * (plane.point - view.pose.eye).magnitude();
    let seen = |way: Vec3| on_screen(plane.point + way * step, &view, frame.view);
    let [Some(at), Some(deeper), Some(aside)] = [ZERO, plane.normal, view.pose.right()].map(seen)
    else {
        return;
    };
    let (along, across) = (deeper - at, (aside - at).length());
    let way = if along.length() < FORESHORTENED * across { vec2(0.0, -across) } else { along };
    let area = egui::Area::new(Id::new("handle"))
        .pivot(egui::Align2::CENTER_CENTER)
        .fixed_pos(at)
        .constrain_to(frame.room);
    area.order(egui::Order::Foreground).fade_in(false).show(context, |ui| {
        let (rect, response) =
            ui.allocate_exact_size(Vec2::splat(2.0 * HANDLE_RADIUS), Sense::DRAG);
        let (painter, stroke) = (ui.painter(), Stroke::new(2.0, Color32::WHITE));
        painter.circle(rect.center(), HANDLE_RADIUS - 1.0, CHOSEN, stroke);
        for tip in [1.0, -1.0].map(|sign| way.normalized() * sign) {
            let ends = [tip * 5.0 + tip.rot90() * 5.0, tip * 10.0, tip * 5.0 - tip.rot90() * 5.0];
            painter.line(ends.map(|it| rect.center() + it).into(), stroke);
            painter.line_segment([rect.center(), rect.center() + tip * 10.0], stroke);
        }
        let drag = response
            .on_hover_cursor(CursorIcon::Grab)
            .on_hover_text("Drag to move the section")
            .drag_delta();
        if drag != Vec2::ZERO && way.length_sq() > 0.0 {
            visit.section.push(step * f64::from(drag.dot(way) / way.length_sq()), &bounds);
        }
    });
}
