//! The panel at the left, with its tabs.

use super::look::PANEL;
use super::{changes, elements, notes};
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
            tabs(ui, viewer);
            match viewer.sidebar.tab {
                Tab::Elements => elements::show(ui, viewer),
                Tab::Notes => notes::show(ui, viewer),
                Tab::Changes => changes::show(ui, viewer),
            }
        },
    );
}

fn tabs(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &mut viewer.visit else { return };
    let notes = visit.notes.book.iter().flatten().map(|book| book.notes.len()).sum();
    let changes = visit.changes.diff().map_or(0, |diff| diff.changes.len());
    let changes = viewer.launch.since.as_ref().map(|_| (Tab::Changes, "Changes", changes));
    if changes.is_none() && viewer.sidebar.tab == Tab::Changes {
        viewer.sidebar.tab = Tab::Elements;
    }
    let tabs =
        [(Tab::Elements, "Elements", 0), (Tab::Notes, "Notes", notes)].into_iter().chain(changes);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tab, name, count) in tabs {
            let label = if count > 0 { format!("{name}  {count}") } else { name.into() };
            // Another program may have written notes meanwhile.
            if ui.selectable_value(&mut viewer.sidebar.tab, tab, label).clicked()
                && tab == Tab::Notes
            {
                (visit.notes.book, visit.notes.chosen) = (None, None);
            }
        }
    });
}
