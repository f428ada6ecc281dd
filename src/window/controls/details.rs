//! The properties of what is selected.

use super::look::{FAINT, TEXT};
use super::rows;
use crate::base::diagnostic::{counted, printable};
use crate::base::geometry::rounded;
use crate::window::theme::BLUE;
use crate::window::viewer::Viewer;
use egui::{Align, Label, RichText, Ui};

/// The share of a row that a property's name takes.
const NAME_SHARE: f32 = 0.47;

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &viewer.visit else { return };
    let Some((browser, selected)) =
        visit.review.browser.as_ref().and_then(|it| Some((it, it.selected()?)))
    else {
        ui.weak("Click something in the view or in the list, to see its properties. A drag in the view looks round.");
        return;
    };
    let own = &browser.outline.rows[selected as usize];
    ui.add(Label::new(RichText::new(printable(&own.label)).heading()).truncate());
    let area = own.room.and_then(|room| browser.catalog.building.rooms()[room as usize].area);
    area.inspect(|&area| {
        _ = ui.weak(format!("{} {}² of floor", rounded(area, 2), visit.walk.unit()))
    });
    if own.entry.is_none() {
        ui.weak(counted(browser.outline.entries_under(selected).count() as u64, "element"));
    }
    let folded = &mut viewer.sidebar.folded;
    let lines = browser.facts.iter().flat_map(|facts| {
        let rows =
            facts.rows.iter().take(if folded.contains(&facts.heading) { 0 } else { usize::MAX });
        [(facts, None)].into_iter().chain(rows.map(move |row| (facts, Some(row))))
    });
    let lines: Vec<_> = lines.collect();
    rows::list(ui, ("details", selected), lines.len(), None, |mut row, at| {
        row.background(false);
        let (_, Some([name, value])) = lines[at] else {
            let heading = &lines[at].0.heading;
            if (row.arrow(Some(!folded.contains(heading))) || row.response.clicked())
                && !folded.remove(heading)
            {
                folded.insert(heading.clone());
            }
            row.text(heading, BLUE, Align::Min, 1.0);
            return;
        };
        row.take(4.0);
        let width = row.free_width();
        let fits = row.text(
            name,
            FAINT,
            Align::Min,
            if value.is_empty() { 1.0 } else { NAME_SHARE - 0.02 },
        );
        row.take((row.free_width() - (1.0 - NAME_SHARE) * width).max(0.0));
        if !(row.text(value, TEXT, Align::Min, 1.0) && fits) {
            row.tip(&format!("{name}\n{value}"));
        }
        if row.response.clicked() {
            row.response.ctx.copy_text(if value.is_empty() { name } else { value }.clone());
            viewer.notices.note(format!("Copied {}", printable(name)));
        }
    });
}
