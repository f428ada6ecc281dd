//! What the mouse works: the bar, the sidebar and the tools in the view. egui lays them out, and they act on the `Viewer`.

mod bar;
mod changes;
mod details;
mod elements;
mod look;
mod notes;
mod rows;
mod section;
mod sidebar;
mod strips;
mod sun;
mod viewport;

use super::lettering::Lettering;
use super::overlay::{Frame, Overlay};
use super::viewer::Viewer;
use crate::render::context::Display;
use egui::{Order, Pos2, Rect, ViewportId};
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::window::Window;

/// In points. The bar shows while the free pointer is this near the top.
const BAR_REACH: f32 = 52.0;
/// How long the bar shows when a world has opened.
const GREETING: Duration = Duration::from_secs(3);

pub struct Controls {
    state: egui_winit::State,
    painter: egui_glium::Painter,
    unpainted: egui::FullOutput,
    /// The part of the window that no panel took, in the last frame.
    open_area: Rect,
    /// Whether the pointer was on a control when it last moved.
    was_pointed_at: bool,
    /// Its last move, if egui has not been told of that.
    unheard: Option<WindowEvent>,
    greets_until: Option<Instant>,
    /// When the controls must be drawn again, even if nothing happens.
    pub next_frame: Option<Instant>,
}

impl Controls {
    pub fn new(display: &Display, window: &Window) -> Self {
        let (painter, context) = (egui_glium::Painter::new(display), egui::Context::default());
        look::apply(&context);
        let (scale, largest) =
            (Some(window.scale_factor() as f32), Some(painter.max_texture_side()));
        Self {
            state: egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, largest),
            painter,
            unpainted: Default::default(),
            open_area: Rect::EVERYTHING,
            was_pointed_at: false,
            unheard: None,
            greets_until: None,
            next_frame: None,
        }
    }

    pub fn context(&self) -> &egui::Context {
        self.state.egui_ctx()
    }

    /// Whether a click here, in points, belongs to the controls.
    pub fn covers(&self, at: Pos2) -> bool {
        let is_floating =
            self.context().layer_id_at(at).is_some_and(|it| it.order != Order::Background);
        let is_busy = self.context().is_using_pointer() || egui::Popup::is_any_open(self.context());
        at.y < BAR_REACH || is_floating || is_busy || !self.open_area.contains(at)
    }

    /// Whether keys are being typed into a field.
    pub fn takes_keys(&self) -> bool {
        self.context().wants_keyboard_input()
    }

    /// Closes a menu, and returns whether one was open.
    pub fn dismiss(&self) -> bool {
        let was_open = egui::Popup::is_any_open(self.context());
        egui::Popup::close_all(self.context());
        was_open
    }

    pub fn copy(&mut self, text: String) {
        self.state.set_clipboard_text(text);
    }

    pub fn hear(&mut self, window: &Window, event: &WindowEvent) {
        self.unheard
            .take()
            .iter()
            .chain([event])
            .for_each(|it| _ = self.state.on_window_event(window, it));
    }

    /// Returns whether the move needs a frame. Most moves over the world are nothing to the controls.
    pub fn hear_move(&mut self, window: &Window, event: &WindowEvent, is_wanted: bool) -> bool {
        let matters = std::mem::replace(&mut self.was_pointed_at, is_wanted) || is_wanted;
        self.unheard = (!matters).then(|| event.clone());
        if matters {
            self.hear(window, event);
        }
        matters
    }

    /// Takes the events so far, and lets the controls act. Returns what is left for the picture.
    pub fn run(&mut self, window: &Window, viewer: &mut Viewer, overlay: &Overlay) -> Frame {
        let now = Instant::now();
        let greets_until =
            viewer.visit.is_some().then(|| *self.greets_until.get_or_insert(now + GREETING));
        let is_greeting = greets_until.is_none_or(|end| now < end);
        if let Some(event) = self.unheard.take() {
            self.hear(window, &event);
        }
        let (input, context) = (self.state.take_egui_input(window), self.context().clone());
        let mut frame = Frame::whole(window.inner_size().into(), window.scale_factor() as f32);
        let mut output = context.run(input, |context| {
            let is_near = context.pointer_latest_pos().is_some_and(|at| at.y < BAR_REACH);
            let is_asked_for =
                is_near || viewer.offers_to_share || egui::Popup::is_any_open(context);
            if (is_greeting || is_asked_for || viewer.has_mouse_tool())
                && !viewer.input.is_captured()
            {
                bar::show(context, viewer);
            }
            // Beside the sidebar the picture is smaller, and so has its middle in the clear.
            if viewer.sidebar.is_open && viewer.visit.is_some() && !viewer.notices.shows_help {
                sidebar::show(context, viewer);
                frame.view = context.available_rect();
            }
            self.open_area = context.available_rect();
            frame.room = strips::show(context, viewer);
            viewport::show(context, viewer, frame.view, overlay);
            notes::pins(context, viewer, frame);
            section::handle(context, viewer, frame);
        });
        self.state.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|it| it.repaint_delay);
        let wanted = delay.and_then(|delay| now.checked_add(delay));
        self.next_frame = wanted.into_iter().chain(greets_until.filter(|_| is_greeting)).min();
        self.unpainted.append(output);
        frame
    }

    pub fn paint(
        &mut self,
        display: &Display,
        target: &mut impl glium::Surface,
        lettering: &mut Lettering,
    ) {
        let egui::FullOutput { shapes, textures_delta, pixels_per_point, .. } =
            std::mem::take(&mut self.unpainted);
        lettering.read(self.context(), &shapes);
        let primitives = self.context().tessellate(shapes, pixels_per_point);
        self.painter.paint_and_update_textures(
            display,
            target,
            pixels_per_point,
            &primitives,
            &textures_delta,
        );
    }
}
