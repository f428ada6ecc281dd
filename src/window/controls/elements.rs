//! The sidebar's tree of elements, with its search and the buttons that act on the selection.

use super::details;
use super::look::{FAINT, TEXT, key_button};
use super::rows::{self, Row};
use crate::base::diagnostic::counted;
use crate::review::class_in_words;
use crate::scene::Scene;
use crate::settings::Action;
use crate::window::browser::Browser;
use crate::window::panels::keys;
use crate::window::viewer::Viewer;
use egui::{Align, Id, Key, Margin, TextEdit, Ui};

/// In points.
const INDENT: f32 = 13.0;
/// Deeper rows are indented no further.
const DEEPEST: u8 = 8;
/// The share of the sidebar's height that the properties take at first.
const DETAILS_SHARE: f32 = 0.53;

/// What a click on a row asks for.
enum Click {
    Select,
    Go,
    Fold,
    Show(bool),
}

/// Returns whether Enter was pressed in it.
fn search_field(ui: &mut Ui, viewer: &mut Viewer) -> bool {
    let (id, sidebar) = (Id::new("search"), &mut viewer.sidebar);
    if std::mem::take(&mut sidebar.wants_focus) {
        sidebar.query.clear();
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let hint =
        format!("Search names, ids, properties   ({})", keys(&viewer.settings, Action::Search));
    let layout = egui::Layout::right_to_left(Align::Min);
    let row = ui.with_layout(layout, |ui| {
        if !sidebar.query.is_empty() && ui.button("✖").on_hover_text("Back to the tree").clicked()
        {
            sidebar.query.clear();
        }
        let field = TextEdit::singleline(&mut sidebar.query)
            .id(id)
            .hint_text(hint)
            .margin(Margin::symmetric(6, 4));
        ui.add(field.desired_width(f32::INFINITY)).lost_focus()
    });
    row.inner && ui.input(|input| input.key_pressed(Key::Enter))
}

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let height = ui.available_height();
    let is_entered = search_field(ui, viewer);
    let panel = egui::TopBottomPanel::bottom("details")
        .resizable(true)
        .frame(egui::Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO }));
    panel
        .default_height((DETAILS_SHARE * height).round())
        .height_range(0.2 * height..=0.8 * height)
        .show_inside(ui, |ui| {
            ui.take_available_space();
            buttons(ui, viewer);
            details::show(ui, viewer);
        });
    let Some(visit) = &mut viewer.visit else { return };
    let Some(browser) = &mut visit.review.browser else {
        ui.weak("Reading the elements…");
        return;
    };
    browser.search(&viewer.sidebar.query);
    let mut isolates = false;
    if browser.is_searching() {
        ui.horizontal(|ui| {
            ui.weak(format!("Found {}", counted(browser.listed.len() as u64, "element")));
            isolates = !browser.listed.is_empty() && ui.small_button("Isolate these").clicked();
        });
    }
    let selected = std::mem::take(&mut browser.reveals).then(|| browser.selected()).flatten();
    let reveal = selected.and_then(|row| browser.listed.iter().position(|&it| it == row));
    let mut clicked = browser
        .listed
        .first()
        .filter(|_| is_entered && browser.is_searching())
        .map(|&row| (row, Click::Go));
    rows::list(
        ui,
        ("elements", viewer.sidebar.query.trim()),
        browser.listed.len(),
        reveal,
        |row, at| {
            let index = browser.listed[at];
            clicked = fill(row, index, browser, &visit.walk.scene)
                .map(|click| (index, click))
                .or(clicked.take());
        },
    );
    match clicked {
        Some((row, Click::Fold)) => browser.fold_or_unfold(row),
        Some((row, Click::Show(is_shown))) => {
            browser.set_shown(&mut visit.walk, &browser.selections(&[row]), is_shown)
        }
        Some((row, Click::Select)) => browser.select(Some(row)),
        Some((row, Click::Go)) => {
            browser.select(Some(row));
            viewer.notices.extend(visit.go_to_row(row, &viewer.style));
        }
        None if isolates => {
            let found = browser.listed.clone();
            viewer.notices.extend(visit.isolate(&found, &viewer.style));
        }
        None => {}
    }
}

fn fill(mut row: Row, index: u32, browser: &mut Browser, scene: &Scene) -> Option<Click> {
    let counts @ [drawn, shown] = browser.counts(index, scene);
    let (own, is_selected) =
        (&browser.outline.rows[index as usize], browser.selected() == Some(index));
    row.background(is_selected);
    let is_folded = !browser.is_searching() && {
        row.take(INDENT * f32::from(own.depth.min(DEEPEST)));
        row.arrow(browser.is_open(index))
    };
    let is_ticked = row.tick(counts);
    let faint = if is_selected { TEXT } else { FAINT };
    own.count.inspect(|count| _ = row.text(&count.to_string(), faint, Align::Max, 0.4));
    if let Some(entry) =
        own.entry.filter(|_| browser.is_searching()).map(|it| browser.catalog.entry(it))
    {
        let class =
            entry.element(browser.catalog.world()).map_or(&*entry.class, |it| it.plain_class());
        let storey = browser
            .catalog
            .storey_of(entry)
            .filter(|_| !entry.is_storey())
            .map(|it| format!(", {it}"));
        row.text(&(class_in_words(class) + &storey.unwrap_or_default()), faint, Align::Max, 0.42);
    }
    if !row.text(&own.label, if shown == 0 && drawn > 0 { faint } else { TEXT }, Align::Min, 1.0) {
        let class = own.entry.map(|it| format!("\n{}", browser.catalog.entry(it).class));
        row.tip(&(own.label.clone() + &class.unwrap_or_default()));
    }
    let is_double = is_selected && row.is_double_clicked();
    let clicks = [
        (is_folded, Click::Fold),
        (is_ticked, Click::Show(shown < drawn)),
        (is_double, Click::Go),
        (row.response.clicked(), Click::Select),
    ];
    clicks.into_iter().find(|it| it.0).map(|it| it.1)
}

fn buttons(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &viewer.visit else { return };
    let (selected, has_hidden) = (
        visit.review.browser.as_ref().and_then(|it| it.selected()),
        !visit.walk.scene.state.hidden.is_empty(),
    );
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let go = ui
            .add_enabled(selected.is_some(), egui::Button::new("Go to"))
            .on_hover_text("Go to where it is seen   (double click)");
        if let Some((visit, row)) = viewer.visit.as_mut().zip(selected).filter(|_| go.clicked()) {
            viewer.notices.extend(visit.go_to_row(row, &viewer.style));
        }
        key_button(ui, "Isolate", Action::Isolate, selected.is_some(), viewer);
        key_button(ui, "Hide", Action::Hide, selected.is_some(), viewer);
        key_button(ui, "Show all", Action::ShowAll, has_hidden, viewer);
        key_button(ui, "Note", Action::Note, true, viewer);
    });
}
