//! The panel at the left, with its tabs.

use super::elements;
use super::look::PANEL;
use crate::window::sidebar::Tab;
use crate::window::viewer::Viewer;
use egui::{Margin, Ui};

/// In points, and as a share of the window's width.
const WIDTHS: std::ops::RangeInclusive<f32> = 290.0..=400.0;
const WIDTH_SHARE: f32 = 0.24;
const WIDEST_SHARE: f32 = 0.6;

pub fn show(context: &egui::Context, viewer: &mut Viewer) {
    let window = context.content_rect().width();
    let usual = (WIDTH_SHARE * window).clamp(*WIDTHS.start(), *WIDTHS.end()).round();
    let panel = egui::SidePanel::left("sidebar")
        .frame(egui::Frame::new().fill(PANEL).inner_margin(Margin::symmetric(8, 6)));
    let widest = WIDEST_SHARE * window;
    panel.default_width(usual).width_range(WIDTHS.start().min(widest)..=widest).show(
        context,
        |ui| {
            ui.take_available_space();
            if viewer.visit.as_ref().is_some_and(|it| it.review.browser.is_none()) {
                return waiting(ui, viewer);
            }
            match viewer.sidebar.tab {
                Tab::Elements => elements::show(ui, viewer),
            }
        },
    );
}

/// The field is there already, so that what is typed meanwhile is not taken for keys.
fn waiting(ui: &mut Ui, viewer: &mut Viewer) {
    match viewer.sidebar.tab {
        Tab::Elements => _ = elements::search_field(ui, viewer),
    }
    ui.weak("Reading the elements…");
}
