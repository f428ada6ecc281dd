//! Lists of rows that are all of one height, so that only those in view are laid out.

use super::look::{CHOSEN, FAINT, LETTERS, RAISED, TEXT, paragraph};
use crate::base::diagnostic::printable;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Color32, FontId, Id, Rect, Response, ScrollArea, Sense, Shape, Stroke, StrokeKind, Ui,
    pos2, vec2,
};

/// In points.
pub const HEIGHT: f32 = 21.0;
const MARK_WIDTH: f32 = 19.0;
const NARROWEST_TEXT: f32 = 24.0;
const GAP: f32 = 6.0;
/// In characters. No row is wide enough for more.
const LONGEST_TEXT: usize = 400;

/// Shows `count` rows, and scrolls to one of them if asked and it is out of view.
pub fn list(
    ui: &mut Ui,
    name: impl std::hash::Hash,
    count: usize,
    reveal: Option<usize>,
    mut fill: impl FnMut(Row, usize),
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (id, height) = (Id::new(name), ui.available_height());
        let mut area =
            ScrollArea::vertical().id_salt(id).auto_shrink(false).min_scrolled_height(0.0);
        let offset = ui.data(|data| data.get_temp::<f32>(id)).unwrap_or(0.0);
        if let Some(top) = reveal
            .map(|row| row as f32 * HEIGHT)
            .filter(|top| !(offset..offset + height - HEIGHT).contains(top))
        {
            area = area.vertical_scroll_offset((top - height / 2.0).max(0.0));
        }
        let shown = area.show_rows(ui, HEIGHT, count, |ui, rows| {
            for index in rows {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
                let response = ui.interact(rect, id.with(index), Sense::CLICK);
                fill(Row { ui, response, free: rect.shrink2(vec2(2.0, 0.0)) }, index);
            }
        });
        ui.data_mut(|data| data.insert_temp(id, shown.state.offset.y));
    });
}

/// One row, which is filled from its ends toward its middle.
pub struct Row<'a> {
    ui: &'a Ui,
    pub response: Response,
    free: Rect,
}

impl Row<'_> {
    pub fn background(&self, is_selected: bool) {
        if is_selected || self.response.contains_pointer() {
            self.ui.painter().rect_filled(
                self.response.rect,
                3.0,
                if is_selected { CHOSEN } else { RAISED },
            );
        }
    }

    /// egui counts any two quick clicks as a double one, even on two rows, so the first must have selected this one.
    pub fn is_double_clicked(&self) -> bool {
        self.response.double_clicked() || self.response.triple_clicked()
    }

    pub fn take(&mut self, width: f32) -> Rect {
        let taken;
        (taken, self.free) =
            self.free.split_left_right_at_x(self.free.left() + width.min(self.free.width()));
        taken
    }

    pub fn free_width(&self) -> f32 {
        self.free.width()
    }

    /// Returns whether it was clicked. A row with nothing under it has only the gap.
    pub fn arrow(&mut self, is_open: Option<bool>) -> bool {
        let rect = self.take(MARK_WIDTH - 3.0);
        let Some(is_open) = is_open else { return false };
        let corners = [vec2(-2.5, -4.0), vec2(3.5, 0.0), vec2(-2.5, 4.0)];
        let corners = corners.map(|it| rect.center() + if is_open { -it.rot90() } else { it });
        self.ui.painter().add(Shape::convex_polygon(corners.into(), FAINT, Stroke::NONE));
        self.ui.interact(rect, self.response.id.with("arrow"), Sense::CLICK).clicked()
    }

    /// A tick box for so many things, of which so many are on. Returns whether it was clicked.
    pub fn tick(&mut self, [all, on]: [u32; 2]) -> bool {
        let (rect, painter) = (self.take(MARK_WIDTH), self.ui.painter());
        if all == 0 {
            return false;
        }
        let (square, stroke) = (
            Rect::from_center_size(rect.center() - vec2(2.0, 0.0), vec2(13.0, 13.0)),
            Stroke::new(1.6, TEXT),
        );
        painter.rect_stroke(square, 3.0, Stroke::new(1.0, FAINT), StrokeKind::Inside);
        let mark: &[[f32; 2]] = match on {
            0 => &[],
            _ if on == all => &[[0.22, 0.52], [0.43, 0.72], [0.78, 0.28]],
            _ => &[[0.25, 0.5], [0.75, 0.5]],
        };
        painter.line(
            mark.iter().map(|&at| square.lerp_inside(egui::Vec2::from(at))).collect(),
            stroke,
        );
        self.ui.interact(rect, self.response.id.with("tick"), Sense::CLICK).clicked()
    }

    /// Writes from one end, in no more than this share of what is free. Returns whether all of it fitted.
    pub fn text(&mut self, text: &str, color: Color32, end: Align, share: f32) -> bool {
        if self.free.width() * share < NARROWEST_TEXT {
            return false;
        }
        let text = printable(
            &text.chars().take(LONGEST_TEXT).collect::<String>().replace(['\r', '\n'], " "),
        );
        let mut job = LayoutJob::simple_singleline(text, FontId::proportional(LETTERS), color);
        job.wrap = TextWrapping::truncate_at_width(self.free.width() * share);
        let galley = self.ui.painter().layout_job(job);
        let (size, is_whole) = (galley.size(), !galley.elided);
        let left = match end {
            Align::Max => {
                let left = self.free.right() - size.x - GAP / 2.0;
                self.free.set_right(left - GAP);
                left
            }
            _ => self.take(size.x + GAP).left(),
        };
        self.ui.painter().galley(
            pos2(left, self.free.center().y - size.y / 2.0).round(),
            galley,
            color,
        );
        is_whole
    }

    /// The whole of a text that was cut short.
    pub fn tip(&self, text: &str) {
        self.response.clone().on_hover_text(paragraph(text));
    }
}
