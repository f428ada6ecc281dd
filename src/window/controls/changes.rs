//! The sidebar's tab of what has changed since an older version.

use super::look::{FAINT, TEXT, paragraph};
use super::rows;
use crate::review::{Verdict, class_in_words};
use crate::start::vantage;
use crate::window::viewer::Viewer;
use egui::{Align, Color32, Margin, ScrollArea, Ui};

/// The share of the sidebar's height that tells of one change.
const DETAILS_SHARE: f32 = 0.35;

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &mut viewer.visit else { return };
    let Some(diff) = visit.changes.diff().cloned() else {
        ui.weak("The two versions have not been compared yet.");
        return;
    };
    let mut is_colored = !visit.changes.is_plain;
    ui.checkbox(&mut is_colored, "Colour the changes");
    visit.changes.is_plain = !is_colored;
    let chosen = visit.changes.chosen;
    let panel =
        egui::TopBottomPanel::bottom("change").exact_height(DETAILS_SHARE * ui.available_height());
    panel.frame(egui::Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO })).show_inside(
        ui,
        |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                match chosen.map(|it| &diff.changes[it]) {
                    Some(change) => {
                        ui.heading(paragraph(&diff.subject(change).1.label()));
                        let words = change.in_words(visit.walk.unit()).join("\n");
                        ui.label(paragraph(if words.is_empty() {
                            change.verdict.name()
                        } else {
                            &words
                        }))
                    }
                    None if diff.changes.is_empty() => {
                        ui.weak("Nothing was added, removed or changed.")
                    }
                    None => ui.weak("Click a change to read it, and double-click to go there."),
                }
            })
        },
    );
    let mut clicked = None;
    rows::list(ui, "changes", diff.changes.len(), None, |mut row, index| {
        let (change, is_chosen) = (&diff.changes[index], chosen == Some(index));
        let (entry, [r, g, b]) = (diff.subject(change).1, change.verdict.color());
        row.background(is_chosen);
        row.take(4.0);
        row.text("⏺", Color32::from_rgb(r, g, b), Align::Min, 1.0);
        let what = Some(change.what().join(", ")).filter(|it| !it.is_empty());
        row.text(
            what.as_deref().unwrap_or(change.verdict.name()),
            if is_chosen { TEXT } else { FAINT },
            Align::Max,
            0.4,
        );
        row.text(&entry.label(), TEXT, Align::Min, 1.0);
        row.tip(&format!("{}\n{}", entry.label(), class_in_words(&entry.class)));
        clicked = row
            .response
            .clicked()
            .then(|| (index, is_chosen && row.is_double_clicked()))
            .or(clicked);
    });
    let Some((index, goes)) = clicked else { return };
    let (change, browser) = (&diff.changes[index], visit.review.browser.as_mut());
    let (is_there, (catalog, entry)) = (change.verdict != Verdict::Removed, diff.subject(change));
    visit.changes.chosen = Some(index);
    let row = browser.and_then(|browser| {
        browser.select_entry(is_there.then_some(change.entry));
        browser.selected()
    });
    match row {
        _ if !goes => {}
        Some(row) => viewer.notices.extend(visit.go_to_row(row, &viewer.style)),
        // What is gone is seen from where it could be seen then.
        None => {
            let thing = catalog.selections(change.entry..entry.end);
            match vantage::of(
                catalog.building.scene(),
                &thing,
                visit.walk.build(),
                viewer.style.fov,
            ) {
                Some(found) => visit.stand_at(found.pose),
                None => visit.look_over(entry.bounds, None, &viewer.style),
            }
        }
    }
}
