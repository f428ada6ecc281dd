//! The mouse on the picture, while a tool has it: a click selects or marks, and a drag looks round.

use crate::base::camera::{Pose, View};
use crate::base::geometry::Vec3;
use crate::plan::Point;
use crate::settings::Style;
use crate::walk::{Event, Mode};
use crate::window::overlay::Overlay;
use crate::window::travel::go;
use crate::window::viewer::Viewer;
use crate::window::visit::Visit;
use egui::{CursorIcon, PointerButton, Pos2, Rect, Sense};

/// For each point that the pointer is dragged, as a multiple of `mouse.sensitivity`.
const DRAG_TURN: f64 = 2.5;

/// As `View::way_through` takes it.
fn in_picture(at: Pos2, view: Rect) -> Point {
    let offset = (at - view.center()) * 2.0 / view.height();
    Point::new(offset.x.into(), (-offset.y).into())
}

/// Where a point of the world is in the window.
pub fn on_screen(at: Vec3, view: &View, area: Rect) -> Option<Pos2> {
    let [x, y] = view.point_of(at)?;
    Some(area.center() + egui::vec2(x as f32, -y as f32) * area.height() / 2.0)
}

pub fn show(context: &egui::Context, viewer: &mut Viewer, view: Rect, overlay: &Overlay) {
    let has_tool = viewer.has_mouse_tool();
    let Some(visit) = &mut viewer.visit else { return };
    visit.pointed_way = None;
    if !has_tool {
        return;
    }
    let panel = egui::CentralPanel::default().frame(egui::Frame::NONE);
    let response =
        panel.show(context, |ui| ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG)).inner;
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    let point = pointer.map(|at| in_picture(at, view));
    visit.pointed_way = point.map(|point| visit.walk.view(&viewer.style).way_through(point.into()));
    if (visit.is_measuring || visit.section.picks_a_face) && response.hovered() {
        context.set_cursor_icon(CursorIcon::Crosshair);
    }
    let drag = response.drag_delta();
    if response.dragged_by(PointerButton::Primary) && drag != egui::Vec2::ZERO {
        let mouse = viewer.settings.mouse;
        let [yaw, down] =
            [-drag.x, -drag.y].map(|it| f64::from(it) * mouse.sensitivity * DRAG_TURN + 0.0);
        visit.journey = Default::default();
        visit.walk.apply(Event::Look { yaw, pitch: if mouse.invert_y { -down } else { down } });
    } else if drag != egui::Vec2::ZERO {
        pan(visit, in_picture(view.center() + drag, view), &viewer.style);
    }
    let Some((way, point)) = visit.pointed_way.zip(point).filter(|_| response.clicked()) else {
        return;
    };
    match pointer.and_then(|at| overlay.on_plan(at)) {
        Some(shares) => viewer.notices.extend(visit.click_plan(shares)),
        None if visit.section.picks_a_face => viewer.notices.extend(visit.cut_off_face(way)),
        None if visit.is_measuring => visit.mark(),
        None if response.double_clicked() && is_on_last_click(context, pointer) => {
            viewer.notices.extend(visit.double_click(point, &viewer.style, &viewer.window))
        }
        None if viewer.sidebar.is_open => visit.select_toward(way),
        None => {}
    }
    context.data_mut(|data| data.insert_temp(egui::Id::new(LAST_CLICK), pointer));
}

const LAST_CLICK: &str = "last click";

/// egui counts any two quick clicks as a double one, wherever they are.
fn is_on_last_click(context: &egui::Context, pointer: Option<Pos2>) -> bool {
    let last =
        context.data(|data| data.get_temp::<Option<Pos2>>(egui::Id::new(LAST_CLICK))).flatten();
    let reach = context.options(|options| options.input_options.max_click_dist);
    last.zip(pointer).is_some_and(|(last, now)| last.distance(now) <= reach)
}

/// Slides the eye so that what is ahead follows the pointer. A walker keeps to the floor.
fn pan(visit: &mut Visit, by: Point, style: &Style) {
    use cgmath::InnerSpace;
    let (pose, mode) = (visit.walk.pose(), visit.walk.mode());
    let middle = (visit.walk.scene.bulk.centre() - pose.eye).magnitude();
    let reach =
        visit.hit_toward(pose.forward()).map_or(middle, |hit| (hit.point - pose.eye).magnitude());
    let shift = (pose.right() * by.x + pose.right().cross(pose.forward()) * by.y)
        * reach
        * (style.fov.to_radians() / 2.0).tan();
    if mode != Mode::Walk {
        go(&mut visit.walk, mode, Pose { eye: pose.eye - shift, ..pose });
    }
}
