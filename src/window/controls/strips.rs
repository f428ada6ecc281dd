//! The strips of controls that tools put at the foot of the view.

use super::look::{key_button, tip};
use super::section;
use crate::settings::Action;
use crate::window::viewer::{Request, Viewer};
use egui::{Align2, Button, Id, Rect, Ui, vec2};

/// In points.
const GAP: f32 = 8.0;
const PROGRESS_SIZE: egui::Vec2 = vec2(160.0, 10.0);

/// Returns the part of the view that is left above them.
pub fn show(context: &egui::Context, viewer: &mut Viewer) -> Rect {
    let mut room = context.available_rect();
    let Some(visit) = &viewer.visit else { return room };
    let strips = [
        ("section", visit.section.is_on(), section::strip as fn(&mut Ui, &mut Viewer)),
        ("measure", visit.is_measuring, measure),
        ("progress", viewer.progress.is_some(), progress),
    ];
    for (name, _, fill) in strips.into_iter().filter(|strip| strip.1) {
        let area = egui::Area::new(Id::new(name))
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(room.center_bottom() - vec2(0.0, GAP));
        let frame = egui::Frame::popup(&context.style()).shadow(egui::Shadow::NONE);
        let shown = area
            .fade_in(false)
            .show(context, |ui| frame.show(ui, |ui| ui.horizontal(|ui| fill(ui, viewer))));
        room.set_bottom(shown.response.rect.top());
    }
    room
}

fn measure(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &viewer.visit else { return };
    ui.label(if visit.tape.is_measuring() {
        "Click the second point"
    } else {
        "Click the first point"
    });
    let lock = ui.add(Button::new("Along an axis").selected(visit.tape.is_locked));
    if lock
        .on_hover_text(tip("Measure along one axis", &[Action::LockAxis], &viewer.settings))
        .clicked()
    {
        viewer.requests.push(Request::Press(Action::LockAxis));
    }
    key_button(ui, "Clear", Action::ClearMeasurements, true, viewer);
    if ui
        .button("✖")
        .on_hover_text(tip("Stop measuring", &[Action::Measure], &viewer.settings))
        .clicked()
    {
        viewer.visit.iter_mut().for_each(|it| it.set_measuring(false));
    }
}

fn progress(ui: &mut Ui, viewer: &mut Viewer) {
    let Some((doing, share)) = viewer.progress else { return };
    ui.label(doing);
    ui.add(
        egui::ProgressBar::new(share)
            .desired_width(PROGRESS_SIZE.x)
            .desired_height(PROGRESS_SIZE.y),
    );
}
