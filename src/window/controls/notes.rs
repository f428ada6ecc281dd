//! The sidebar's tab of notes, and their pins in the view.

use super::look::{FAINT, LETTERS, TEXT, WELL, paragraph};
use super::rows;
use super::viewport::on_screen;
use crate::base::diagnostic::{printable, shown_path};
use crate::review::notes::Note;
use crate::window::incoming::Wanted;
use crate::window::notes;
use crate::window::overlay::Frame;
use crate::window::sidebar::Tab;
use crate::window::theme::{AMBER, RED};
use crate::window::viewer::{Request, Viewer};
use egui::{
    Align, Align2, Button, FontId, Id, Key, Label, Layout, Margin, Modifiers, RichText, ScrollArea,
    Sense, TextEdit, Ui, Vec2,
};

/// In points.
const PIN_RADIUS: f32 = 11.0;
const TALLEST_FIELD: f32 = 90.0;
/// More pins than this would hide the building.
const MOST_PINS: usize = 100;

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let foot = egui::TopBottomPanel::bottom("notes file")
        .frame(egui::Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO }));
    foot.show_inside(ui, |ui| file(ui, viewer));
    let Some(notes) = viewer.visit.as_ref().map(|it| &it.notes) else { return };
    let unread = notes.book.as_ref().and_then(|book| book.as_ref().err());
    notes.refusal.as_ref().or(unread).inspect(|error| _ = ui.colored_label(RED, error.message()));
    let all = notes.book.iter().flatten().flat_map(|book| &book.notes);
    match all
        .enumerate()
        .find(|it| Some(&it.1.entry) == notes.chosen.as_ref())
        .map(|(index, note)| (index, note.clone()))
    {
        Some((index, note)) => thread(ui, viewer, index, &note),
        None => {
            compose(ui, viewer);
            ui.separator();
            list(ui, viewer);
        }
    }
}

fn file(ui: &mut Ui, viewer: &mut Viewer) {
    let path = notes::path(&viewer.launch);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let buttons = [
                ("New…", "Keep notes in another file", Wanted::NewNotes),
                ("Open…", "Open a BCF file", Wanted::Notes),
            ];
            for (label, tip, wanted) in buttons {
                viewer.requests.extend(
                    ui.button(label).on_hover_text(tip).clicked().then_some(Request::Open(wanted)),
                );
            }
            let name =
                RichText::new(shown_path(path.file_name().unwrap_or_default().as_ref())).weak();
            let label = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(name).truncate().show_tooltip_when_elided(false))
            });
            label.inner.on_hover_text(shown_path(&std::path::absolute(&path).unwrap_or_default()));
        })
    });
}

/// A field for a few lines. Returns whether Ctrl+Enter asks to save them.
fn field(ui: &mut Ui, text: &mut String, hint: &str, takes_focus: bool) -> bool {
    let id = Id::new(hint);
    if takes_focus {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let field = TextEdit::multiline(text)
        .id(id)
        .hint_text(hint)
        .desired_rows(3)
        .desired_width(f32::INFINITY)
        .margin(Margin::symmetric(6, 4));
    let response = ScrollArea::vertical()
        .id_salt(id)
        .max_height(TALLEST_FIELD)
        .show(ui, |ui| ui.add(field))
        .inner;
    let is_entered = response.has_focus()
        && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
    if is_entered {
        response.surrender_focus();
    }
    is_entered
}

fn save_button(ui: &mut Ui, label: &str, is_ready: bool) -> bool {
    let keys = if cfg!(target_os = "macos") { "Cmd+Enter" } else { "Ctrl+Enter" };
    ui.add_enabled(is_ready, Button::new(label).selected(is_ready)).on_hover_text(keys).clicked()
}

fn compose(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &mut viewer.visit else { return };
    let is_entered = field(
        ui,
        &mut visit.notes.draft,
        "Write a note on what you see",
        std::mem::take(&mut viewer.sidebar.wants_focus),
    );
    let browser = visit.review.browser.as_ref();
    let is_ready = browser.is_some() && !visit.notes.draft.trim().is_empty();
    ui.horizontal(|ui| {
        if save_button(ui, "Save note", is_ready) || is_entered && is_ready {
            viewer.requests.push(Request::SaveNote);
        }
        let pinned = match browser.and_then(|it| Some(it.catalog.entry(it.selected_entry()?))) {
            Some(entry) => format!("on {}", printable(&entry.label())),
            None => "Click an element to pin it".into(),
        };
        ui.add(Label::new(RichText::new(pinned).weak()).truncate());
    });
}

fn list(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(visit) = &mut viewer.visit else { return };
    let Some(Ok(book)) = &visit.notes.book else { return };
    if book.notes.is_empty() {
        ui.weak("There are no notes yet. Each keeps its view, and opens in other BIM tools.");
    }
    let mut clicked = None;
    rows::list(ui, "notes", book.notes.len(), None, |mut row, index| {
        let note = &book.notes[index];
        row.background(false);
        row.take(4.0);
        row.text(
            &(index + 1).to_string(),
            if note.is_closed() { FAINT } else { AMBER },
            Align::Min,
            0.3,
        );
        row.text(&note.status, FAINT, Align::Max, 0.3);
        if !row.text(&note.title, if note.is_closed() { FAINT } else { TEXT }, Align::Min, 1.0) {
            row.tip(&note.title);
        }
        clicked = row.response.clicked().then_some(index).or(clicked);
    });
    viewer.notices.extend(clicked.and_then(|index| visit.open_note(index, viewer.style.fov)));
}

fn thread(ui: &mut Ui, viewer: &mut Viewer, index: usize, note: &Note) {
    let Some(visit) = &mut viewer.visit else { return };
    ui.horizontal(|ui| {
        if ui.button("⏴ All notes").clicked() {
            visit.notes.chosen = None;
        }
        let has_view = visit.notes.sights.get(index).is_some_and(|it| it.pose.is_some());
        if ui
            .add_enabled(has_view, Button::new("Its view"))
            .on_hover_text("Go back to the view of this note")
            .clicked()
        {
            viewer.notices.extend(visit.open_note(index, viewer.style.fov));
        }
        if ui.button(if note.is_closed() { "Reopen" } else { "Mark closed" }).clicked() {
            visit.notes.set_closed(!note.is_closed(), &viewer.files);
        }
    });
    let foot = egui::TopBottomPanel::bottom("reply").show_separator_line(false);
    foot.frame(egui::Frame::new().inner_margin(Margin::symmetric(0, 6))).show_inside(ui, |ui| {
        let reply = visit.notes.replies.entry(note.entry.clone()).or_default();
        let (is_entered, is_ready) =
            (field(ui, reply, "Write a reply", false), !reply.trim().is_empty());
        if save_button(ui, "Save reply", is_ready) || is_entered && is_ready {
            visit.notes.save_reply(&viewer.files);
        }
    });
    ScrollArea::vertical().id_salt(&note.entry).auto_shrink(false).show(ui, |ui| {
        ui.heading(paragraph(&format!("{}.  {}", index + 1, note.title)));
        for remark in &note.remarks {
            let day = remark.date.split('T').next().unwrap_or_default();
            ui.label(RichText::new(paragraph(&format!("{}, {day}", remark.author))).small().weak());
            if !remark.text.is_empty() {
                ui.label(paragraph(&remark.text));
            }
        }
    });
}

/// A numbered pin on the element of each open note, while the notes are shown.
pub fn pins(context: &egui::Context, viewer: &mut Viewer, frame: Frame) {
    let is_shown = viewer.sidebar.is_open && viewer.sidebar.tab == Tab::Notes;
    let Some(visit) =
        viewer.visit.as_mut().filter(|it| is_shown && !it.is_measuring && it.inspector.is_none())
    else {
        return;
    };
    let (Some(Ok(book)), Some(browser)) = (&visit.notes.book, &visit.review.browser) else {
        return;
    };
    let (view, mut clicked) = (visit.walk.view(&viewer.style), None);
    let open = book
        .notes
        .iter()
        .zip(&visit.notes.sights)
        .enumerate()
        .filter(|(_, (note, _))| !note.is_closed());
    let placed = open.filter_map(|(index, (note, sight))| {
        let at = on_screen(
            browser.catalog.entry(*sight.selected.first()?).bounds.centre(),
            &view,
            frame.view,
        )?;
        frame.room.shrink(PIN_RADIUS).contains(at).then_some((index, note, at))
    });
    let mut taken = Vec::<egui::Pos2>::new();
    for (index, note, mut at) in placed.take(MOST_PINS) {
        while taken.iter().any(|other| other.distance(at) < PIN_RADIUS) {
            at.x += 2.0 * PIN_RADIUS;
        }
        taken.push(at);
        let area =
            egui::Area::new(Id::new(("pin", index))).pivot(Align2::CENTER_CENTER).fixed_pos(at);
        area.fade_in(false).show(context, |ui| {
            let (rect, response) =
                ui.allocate_exact_size(Vec2::splat(2.0 * PIN_RADIUS), Sense::CLICK);
            ui.painter().circle(rect.center(), PIN_RADIUS - 1.0, AMBER, (1.5, WELL));
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                index + 1,
                FontId::monospace(LETTERS - 1.5),
                WELL,
            );
            clicked = response
                .on_hover_text(paragraph(&note.title))
                .clicked()
                .then_some(index)
                .or(clicked);
        });
    }
    viewer.notices.extend(clicked.and_then(|index| visit.open_note(index, viewer.style.fov)));
}
