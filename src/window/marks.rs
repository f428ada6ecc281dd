//! What is painted over the picture in the world's terms: measurements, and the plan with you on it.

use super::theme::{AMBER, PAPER, TEXT_SIZE};
use crate::base::geometry::{Mat4, Vec3};
use crate::plan::{self, Point};
use cgmath::VectorSpace;
use egui::{
    Align2, Color32, ColorImage, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind,
    TextureHandle, pos2, vec2,
};
use std::sync::Arc;

/// The plan takes up to this share of the view's width, which leaves the crosshair clear.
const WIDEST_PLAN: f32 = 0.47;
/// The places that a figure may take, best first: shares of the way along its line, and points above it.
const LABEL_SHARES: [f32; 5] = [0.5, 0.3, 0.7, 0.1, 0.9];
const LABEL_RISES: [f32; 5] = [20.0, -20.0, 46.0, -46.0, 90.0];
const ARROW_SIZE: f64 = 11.0;
const YOU: Color32 = Color32::from_rgb(214, 84, 28);

pub struct Dimension {
    pub ends: [Vec3; 2],
    pub text: Option<String>,
    pub color: Color32,
}

pub fn paint_line(painter: &Painter, ends: [Pos2; 2], color: Color32) {
    painter.line_segment(ends, Stroke::new(4.0, Color32::from_black_alpha(150)));
    painter.line_segment(ends, Stroke::new(2.0, color));
}

/// Clips a line to the view (Liang-Barsky), and tells whether each of its ends is in view.
fn in_view(screen: Rect, projection: &Mat4, ends: [Vec3; 2]) -> Option<([Pos2; 2], [bool; 2])> {
    let [from, to] = ends.map(|end| projection * end.extend(1.0));
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0), (2, -1.0)] {
        let (start, end) = (from.w + sign * from[axis], to.w + sign * to[axis]);
        match (start < 0.0, end < 0.0) {
            (true, true) => return None,
            (true, false) => enter = enter.max(start / (start - end)),
            (false, true) => leave = leave.min(start / (start - end)),
            (false, false) => {}
        }
    }
    if enter > leave {
        return None;
    }
    let seen = [enter, leave].map(|fraction| from.lerp(to, fraction));
    let seen = seen.map(|point| {
        screen.center()
            + vec2((point.x / point.w) as f32, (-point.y / point.w) as f32) * screen.size() / 2.0
    });
    Some((seen, [enter == 0.0, leave == 1.0]))
}

impl Dimension {
    /// Returns the ends of what is in view.
    pub fn paint_line(
        &self,
        painter: &Painter,
        screen: Rect,
        projection: &Mat4,
    ) -> Option<[Pos2; 2]> {
        let (seen, has_end) = in_view(screen, projection, self.ends)?;
        paint_line(painter, seen, self.color);
        for (point, _) in seen.into_iter().zip(has_end).filter(|(_, has_end)| *has_end) {
            painter.circle(point, 4.0, self.color, Stroke::new(1.5, Color32::BLACK));
        }
        Some(seen)
    }

    /// Puts the figure beside the line, where it covers least of what is taken. Returns its frame.
    pub fn paint_label(
        &self,
        painter: &Painter,
        [from, to]: [Pos2; 2],
        room: Rect,
        taken: &[Rect],
    ) -> Option<Rect> {
        let label = painter.layout_no_wrap(
            self.text.clone()?,
            FontId::monospace(TEXT_SIZE + 1.0),
            self.color,
        );
        let inner = room.shrink2(label.size() / 2.0);
        let places = LABEL_RISES
            .into_iter()
            .flat_map(|rise| LABEL_SHARES.map(|share| from.lerp(to, share) - vec2(0.0, rise)));
        let frames = places.map(|at| {
            Rect::from_center_size(at.min(inner.max).max(inner.min), label.size()).expand(4.0)
        });
        let covered = |frame: &Rect| {
            taken
                .iter()
                .map(|it| it.intersect(*frame))
                .filter(Rect::is_positive)
                .map(|it| it.area())
                .sum::<f32>()
        };
        let frame = frames.min_by_key(|frame| covered(frame) as u32)?;
        painter.rect_filled(frame, 4.0, PAPER.to_opaque());
        painter.galley(frame.shrink(4.0).min.round(), label, self.color);
        Some(frame)
    }
}

/// Paints a square for a snap to a corner, and a ring for a snap to an edge.
pub fn paint_snap(
    painter: &Painter,
    screen: Rect,
    projection: &Mat4,
    (point, is_corner): (Vec3, bool),
) {
    let Some(([at, _], _)) = in_view(screen, projection, [point; 2]) else { return };
    for stroke in [Stroke::new(4.0, Color32::from_black_alpha(150)), Stroke::new(2.0, AMBER)] {
        let rounding = if is_corner { 0.0 } else { 6.0 };
        let square = Rect::from_center_size(at, vec2(12.0, 12.0));
        painter.rect_stroke(square, rounding, stroke, StrokeKind::Middle);
    }
}

pub struct Inset {
    pub picture: Arc<ColorImage>,
    /// Where the eye is, as shares of the way across and down the picture.
    pub you: Point,
    pub heading: Point,
}

pub type Uploaded = (Arc<ColorImage>, TextureHandle);

impl Inset {
    /// Paints the plan, and returns the area that it covers.
    pub fn paint(&self, painter: &Painter, room: Rect, uploaded: &mut Option<Uploaded>) -> Rect {
        uploaded.take_if(|(picture, _)| !Arc::ptr_eq(picture, &self.picture));
        let options = egui::TextureOptions::LINEAR;
        let (_, texture) = uploaded.get_or_insert_with(|| {
            let texture = painter.ctx().load_texture("plan", self.picture.clone(), options);
            (self.picture.clone(), texture)
        });
        let size = texture.size_vec2();
        let scale = (room.width() * WIDEST_PLAN / size.x).min(room.height() / size.y).max(0.0);
        let area = Align2::RIGHT_TOP.align_size_within_rect(size * scale, room);
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(texture.id(), area, whole, Color32::WHITE);
        let narrow = |point: Point| vec2(point.x as f32, point.y as f32);
        let you = area.lerp_inside(narrow(self.you.map(|share| share.clamp(0.0, 1.0))));
        let arrow = plan::arrow(Point::new(0.0, 0.0), self.heading, ARROW_SIZE);
        for half in [[0, 1, 2], [0, 2, 3]] {
            let corners = half.map(|corner| you + narrow(arrow[corner]));
            painter.add(Shape::convex_polygon(corners.into(), YOU, Stroke::new(1.0, YOU)));
        }
        area
    }
}
