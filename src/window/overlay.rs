//! Paints panels of text, the crosshair and measurements over the picture.

use crate::base::geometry::{Mat4, Vec3};
use crate::render::context::Display;
use cgmath::{InnerSpace, VectorSpace};
use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Stroke, vec2};
use std::sync::Arc;

const MARGIN: f32 = 12.0;
const PADDING: egui::Vec2 = vec2(14.0, 10.0);
const COLUMN_GAP: f32 = 18.0;
const TEXT_SIZE: f32 = 13.0;
/// In a small window, text gets smaller by up to this many points.
const TEXT_SHRINKS: u8 = 6;
const NARROWEST_COLUMN: f32 = 130.0;
const WIDEST_PANEL: f32 = 900.0;
const INK: Color32 = Color32::from_gray(240);
const FAINT_INK: Color32 = Color32::from_rgb(160, 170, 185);
const PAPER: Color32 = Color32::from_rgba_premultiplied(12, 14, 18, 228);
pub const AMBER: Color32 = Color32::from_rgb(255, 196, 64);
pub const RED: Color32 = Color32::from_rgb(255, 112, 104);

pub struct Panel {
    pub corner: Align2,
    pub title: Option<(String, Color32)>,
    /// In a table, every other column is a label, starting with the first.
    pub rows: Vec<Vec<String>>,
    pub footer: Option<String>,
}

impl Panel {
    pub fn text(corner: Align2, text: impl Into<String>) -> Self {
        Self { corner, title: None, rows: vec![vec![text.into()]], footer: None }
    }

    pub fn table<const N: usize>(
        corner: Align2,
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self { corner, title: None, rows: rows.into_iter().map(Vec::from).collect(), footer: None }
    }

    pub fn titled(self, title: impl Into<String>, color: Color32) -> Self {
        Self { title: Some((title.into(), color)), ..self }
    }
}

#[derive(Default)]
pub struct Contents {
    pub panels: Vec<Panel>,
    pub crosshair: bool,
    pub measurements: Vec<([Vec3; 2], &'static str)>,
    /// From the world to clip space.
    pub projection: Option<Mat4>,
}

pub struct Overlay {
    context: egui::Context,
    painter: egui_glium::Painter,
}

impl Overlay {
    pub fn new(display: &Display) -> Self {
        Self { context: egui::Context::default(), painter: egui_glium::Painter::new(display) }
    }

    /// egui only lays out and paints. It is given no events, so it claims no keys.
    pub fn paint(
        &mut self,
        display: &Display,
        target: &mut impl glium::Surface,
        scale: f32,
        contents: &Contents,
    ) {
        let (width, height) = target.get_dimensions();
        let screen = Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32) / scale);
        let mut input = egui::RawInput {
            screen_rect: Some(screen),
            max_texture_side: Some(self.painter.max_texture_side()),
            ..Default::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(scale);
        let output = self.context.run(input, |context| {
            let painter = context.layer_painter(egui::LayerId::background());
            for (&(ends, word), projection) in
                contents.measurements.iter().zip(contents.projection.iter().cycle())
            {
                paint_measurement(&painter, screen, projection, ends, word);
            }
            if contents.crosshair {
                for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                    paint_line(
                        &painter,
                        [screen.center() + way * 3.0, screen.center() + way * 10.0],
                        INK,
                    );
                }
            }
            let mut taken = Vec::new();
            for panel in &contents.panels {
                taken.push(paint_panel(&painter, screen.shrink(MARGIN), &taken, panel));
            }
        });
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.painter.paint_and_update_textures(
            display,
            target,
            output.pixels_per_point,
            &primitives,
            &output.textures_delta,
        );
    }
}

/// Pieces of text, each with its offset.
type Layout = Vec<(egui::Vec2, Arc<Galley>)>;

fn size_of(layout: &Layout) -> egui::Vec2 {
    let ends = layout.iter().map(|(offset, text)| *offset + text.size());
    ends.fold(egui::Vec2::ZERO, egui::Vec2::max) + 2.0 * PADDING
}

fn lay_out(painter: &Painter, panel: &Panel, widest: f32, text_size: f32) -> Layout {
    let scale = text_size / TEXT_SIZE;
    let lay = |text: &str, color, width| {
        painter.layout(text.into(), FontId::monospace(text_size), color, width)
    };
    let columns = panel.rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut cells = Vec::new();
    let mut starts = vec![0.0];
    for column in 0..columns {
        let color = if columns > 1 && column % 2 == 0 { FAINT_INK } else { INK };
        let laid: Vec<_> = panel
            .rows
            .iter()
            .map(|row| {
                lay(
                    row.get(column).map_or("", String::as_str),
                    color,
                    // Only the last column wraps, so that a table is read across.
                    if column + 1 < columns {
                        f32::INFINITY
                    } else {
                        (widest - starts[column]).max(NARROWEST_COLUMN)
                    },
                )
            })
            .collect();
        let gap = COLUMN_GAP * scale * scale * if column % 2 == 1 { 2.0 } else { 1.0 };
        starts
            .push(starts[column] + laid.iter().map(|cell| cell.size().x).fold(0.0, f32::max) + gap);
        cells.push(laid);
    }

    let (mut placed, mut top) = (Vec::new(), 0.0);
    if let Some((title, color)) = &panel.title {
        placed.push((vec2(0.0, top), lay(title, *color, widest)));
        top += placed[0].1.size().y + 7.0;
    }
    for row in 0..panel.rows.len() {
        placed.extend(
            cells
                .iter()
                .zip(&starts)
                .map(|(column, &start)| (vec2(start, top), column[row].clone())),
        );
        top += cells.iter().map(|column| column[row].size().y).fold(0.0, f32::max) + 3.0 * scale;
    }
    placed.extend(
        panel.footer.as_ref().map(|footer| (vec2(0.0, top + 6.0), lay(footer, FAINT_INK, widest))),
    );

    placed
}

fn paint_panel(painter: &Painter, room: Rect, taken: &[Rect], panel: &Panel) -> Rect {
    let widest = (room.width() - 2.0 * PADDING.x).clamp(NARROWEST_COLUMN, WIDEST_PANEL);
    let fits =
        |layout: &Layout| size_of(layout).x <= room.width() && size_of(layout).y <= room.height();
    let mut layouts = (0..=TEXT_SHRINKS)
        .map(|shrink| lay_out(painter, panel, widest, TEXT_SIZE - f32::from(shrink)));
    let placed = layouts
        .find(fits)
        .unwrap_or_else(|| lay_out(painter, panel, widest, TEXT_SIZE - f32::from(TEXT_SHRINKS)));
    let size = size_of(&placed);
    let mut frame = panel.corner.align_size_within_rect(size, room);
    while let Some(other) =
        taken.iter().find(|other| other.intersects(frame) && panel.corner != Align2::CENTER_CENTER)
    {
        let shift = if panel.corner.y() == egui::Align::Max {
            other.top() - 6.0 - frame.bottom()
        } else {
            other.bottom() + 6.0 - frame.top()
        };
        frame = frame.translate(vec2(0.0, shift));
    }
    painter.rect_filled(
        frame,
        6.0,
        if panel.corner == Align2::CENTER_CENTER { PAPER.to_opaque() } else { PAPER },
    );
    for (offset, text) in placed {
        painter.galley((frame.min + PADDING + offset).round(), text, INK);
    }
    frame
}

fn paint_line(painter: &Painter, ends: [Pos2; 2], color: Color32) {
    painter.line_segment(ends, Stroke::new(4.0, Color32::from_black_alpha(150)));
    painter.line_segment(ends, Stroke::new(2.0, color));
}

fn paint_measurement(
    painter: &Painter,
    screen: Rect,
    projection: &Mat4,
    ends: [Vec3; 2],
    word: &str,
) {
    let [from, to] = ends.map(|end| projection * end.extend(1.0));
    // Cut to the view, so that the label lands on the part that can be seen.
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0), (2, -1.0)] {
        let (start, end) = (from.w + sign * from[axis], to.w + sign * to[axis]);
        match (start < 0.0, end < 0.0) {
            (true, true) => return,
            (true, false) => enter = enter.max(start / (start - end)),
            (false, true) => leave = leave.min(start / (start - end)),
            (false, false) => {}
        }
    }
    if enter > leave {
        return;
    }
    let seen = [enter, leave].map(|fraction| from.lerp(to, fraction));
    let seen = seen.map(|point| {
        screen.center()
            + vec2((point.x / point.w) as f32, (-point.y / point.w) as f32) * screen.size() / 2.0
    });
    let color = if word.is_empty() { AMBER } else { Color32::from_rgb(110, 215, 255) };
    paint_line(painter, seen, color);
    for (point, _) in
        seen.into_iter().zip([enter == 0.0, leave == 1.0]).filter(|(_, is_end)| *is_end)
    {
        painter.circle(point, 4.0, color, Stroke::new(1.5, Color32::BLACK));
    }
    let length = (ends[1] - ends[0]).magnitude();
    if length > 1e-6 {
        let label = painter.layout_no_wrap(
            format!("{word}{}", super::inspect::length(length)),
            FontId::monospace(TEXT_SIZE + 1.0),
            color,
        );
        let frame =
            Rect::from_center_size(seen[0].lerp(seen[1], 0.5) - vec2(0.0, 20.0), label.size());
        painter.rect_filled(frame.expand(4.0), 4.0, PAPER);
        painter.galley(frame.min.round(), label, color);
    }
}
