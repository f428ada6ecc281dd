//! Paints panels of text, the crosshair and any marks over the picture.

use super::lettering::Lettering;
use super::marks::{self, Dimension, Inset, paint_line, paint_snap};
use super::theme::{MARGIN, PAPER, TEXT_SIZE};
use crate::base::geometry::{Mat4, Vec3};
use crate::render::context::Display;
use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, vec2};
use std::sync::Arc;

const PADDING: egui::Vec2 = vec2(14.0, 10.0);
const COLUMN_GAP: f32 = 18.0;
/// In a small window, text gets smaller by up to this many points.
const TEXT_SHRINKS: u8 = 6;
const NARROWEST_COLUMN: f32 = 130.0;
const WIDEST_PANEL: f32 = 900.0;
/// The crosshair, with the space that is kept clear around it.
const CROSSHAIR: egui::Vec2 = vec2(36.0, 36.0);
const INK: Color32 = Color32::from_gray(240);
const FAINT_INK: Color32 = Color32::from_rgb(160, 170, 185);

pub struct Panel {
    pub corner: Align2,
    pub title: Option<(String, Color32)>,
    /// In a table, every other column is a label, starting with the first.
    pub rows: Vec<Vec<String>>,
    /// The colours of the labels of the first rows, as in a legend.
    pub label_colors: Vec<Color32>,
    pub footer: Option<String>,
}

impl Panel {
    pub fn text(corner: Align2, text: impl Into<String>) -> Self {
        Self::table(corner, [[text.into()]])
    }

    pub fn table<const N: usize>(
        corner: Align2,
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let rows = rows.into_iter().map(Vec::from).collect();
        Self { corner, title: None, rows, label_colors: Vec::new(), footer: None }
    }

    pub fn titled(self, title: impl Into<String>, color: Color32) -> Self {
        Self { title: Some((title.into(), color)), ..self }
    }
}

#[derive(Default)]
pub struct Contents {
    pub panels: Vec<Panel>,
    pub crosshair: bool,
    pub dimensions: Vec<Dimension>,
    /// Where a mark would snap to, and whether that is a corner.
    pub snap: Option<(Vec3, bool)>,
    pub plan: Option<Inset>,
    /// From the world to clip space.
    pub projection: Option<Mat4>,
}

/// Where the overlay goes. The rectangles are in points.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The picture of the world, and the part of it that no control covers.
    pub view: Rect,
    pub room: Rect,
    /// The pixels in a point.
    pub scale: f32,
}

impl Frame {
    /// All of a picture of this size in pixels.
    pub fn whole([width, height]: [u32; 2], scale: f32) -> Self {
        let view = Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32) / scale);
        Self { view, room: view, scale }
    }
}

pub struct Overlay {
    pub context: egui::Context,
    painter: egui_glium::Painter,
    plan_texture: Option<marks::Uploaded>,
    /// Where the plan was last painted, in points.
    plan_area: Option<Rect>,
}

impl Overlay {
    pub fn new(display: &Display) -> Self {
        Self {
            context: egui::Context::default(),
            painter: egui_glium::Painter::new(display),
            plan_texture: None,
            plan_area: None,
        }
    }

    /// The shares of the way across and down the plan, if this place is on it.
    pub fn on_plan(&self, at: Pos2) -> Option<crate::plan::Point> {
        let area = self.plan_area.filter(|area| area.contains(at))?;
        let shares = (at - area.min) / area.size();
        Some([shares.x, shares.y].map(f64::from).into())
    }

    /// It is given no events, so it claims no keys.
    pub fn paint(
        &mut self,
        display: &Display,
        target: &mut impl glium::Surface,
        frame: Frame,
        contents: &Contents,
        lettering: &mut Lettering,
    ) {
        let ((width, height), Frame { view, room, scale }) = (target.get_dimensions(), frame);
        let mut input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(
                Pos2::ZERO,
                vec2(width as f32, height as f32) / scale,
            )),
            max_texture_side: Some(self.painter.max_texture_side()),
            ..Default::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(scale);
        let output = self.context.run(input, |context| {
            let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(view);
            let room = room.shrink(MARGIN);
            let crosshair =
                contents.crosshair.then(|| Rect::from_center_size(view.center(), CROSSHAIR));
            let paint = |plan: &Inset| plan.paint(&painter, room, &mut self.plan_texture);
            self.plan_area = contents.plan.as_ref().map(paint);
            let (modal, others): (Vec<_>, Vec<_>) =
                contents.panels.iter().partition(|panel| panel.corner == Align2::CENTER_CENTER);
            let mut taken = Vec::new();
            for panel in others {
                taken.push(paint_panel(&painter, room, &taken, crosshair, panel));
            }
            taken.extend(crosshair.into_iter().chain(self.plan_area));
            if let Some(projection) = &contents.projection {
                let seen = contents
                    .dimensions
                    .iter()
                    .filter_map(|it| Some((it, it.paint_line(&painter, view, projection)?)));
                for (dimension, ends) in seen.collect::<Vec<_>>() {
                    taken.extend(dimension.paint_label(&painter, ends, room, &taken));
                }
                contents.snap.inspect(|&snap| paint_snap(&painter, view, projection, snap));
            }
            if contents.crosshair {
                for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                    paint_line(&painter, [3.0, 10.0].map(|out| view.center() + way * out), INK);
                }
            }
            modal.into_iter().for_each(|panel| _ = paint_panel(&painter, room, &[], None, panel));
        });
        lettering.read(&self.context, &output.shapes);
        let (density, textures) = (output.pixels_per_point, &output.textures_delta);
        let primitives = self.context.tessellate(output.shapes, density);
        self.painter.paint_and_update_textures(display, target, density, &primitives, textures);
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
        // Only the last column wraps, so that a table is read across.
        let left = (widest - starts[column]).max(NARROWEST_COLUMN);
        let width = if column + 1 < columns { f32::INFINITY } else { left };
        let texts = panel.rows.iter().map(|row| row.get(column).map_or("", String::as_str));
        let own = panel.label_colors.iter().copied().filter(|_| column == 0);
        let colors = own.chain(std::iter::repeat(color));
        let laid: Vec<_> = texts.zip(colors).map(|(text, color)| lay(text, color, width)).collect();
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
        let columns = cells.iter().zip(&starts);
        placed.extend(columns.map(|(column, &start)| (vec2(start, top), column[row].clone())));
        top += cells.iter().map(|column| column[row].size().y).fold(0.0, f32::max) + 3.0 * scale;
    }
    let footer = panel.footer.as_ref().map(|footer| lay(footer, FAINT_INK, widest));
    placed.extend(footer.map(|footer| (vec2(0.0, top + 6.0), footer)));

    placed
}

/// The panel gets narrower, and then its text smaller, until it fits in the room and leaves the crosshair clear.
fn paint_panel(
    painter: &Painter,
    room: Rect,
    taken: &[Rect],
    crosshair: Option<Rect>,
    panel: &Panel,
) -> Rect {
    let beside = crosshair.map(|it| it.left() - room.left() - 1.0);
    let widths = [room.width()]
        .into_iter()
        .chain(beside)
        .map(|it| (it - 2.0 * PADDING.x).clamp(NARROWEST_COLUMN, WIDEST_PANEL));
    let sizes = (0..=TEXT_SHRINKS)
        .flat_map(|shrink| widths.clone().map(move |it| (it, TEXT_SIZE - f32::from(shrink))));
    let mut tries = sizes.map(|(widest, text_size)| {
        let layout = lay_out(painter, panel, widest, text_size);
        let frame = panel.corner.align_size_within_rect(size_of(&layout), room);
        (stacked(frame, panel.corner, taken), layout)
    });
    let fits = |frame: &Rect| {
        room.expand(1.0).contains_rect(*frame) && crosshair.is_none_or(|it| !it.intersects(*frame))
    };
    let found = tries.clone().find(|it| fits(&it.0));
    let (frame, layout) = found.or_else(|| tries.next_back()).expect("there is a size to try");
    let paper = if panel.corner == Align2::CENTER_CENTER { PAPER.to_opaque() } else { PAPER };
    painter.rect_filled(frame, 6.0, paper);
    for (offset, text) in layout {
        painter.galley((frame.min + PADDING + offset).round(), text, INK);
    }
    frame
}

/// Moves a frame away from its edge of the window, until it is clear of the others.
fn stacked(mut frame: Rect, corner: Align2, taken: &[Rect]) -> Rect {
    while let Some(other) = taken.iter().find(|other| other.intersects(frame)) {
        let shift = if corner.y() == egui::Align::Max {
            other.top() - 6.0 - frame.bottom()
        } else {
            other.bottom() + 6.0 - frame.top()
        };
        frame = frame.translate(vec2(0.0, shift));
    }
    frame
}
