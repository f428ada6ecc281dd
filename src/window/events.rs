//! Hands each of the platform's events to the controls or to the viewer, and asks for the frames that follow.

use super::incoming::Wanted;
use super::screen::Screen;
use super::update::Update;
use super::viewer::{Request, Viewer};
use crate::base::diagnostic::Result;
use crate::plan::Point;
use crate::settings::Action;
use std::path::PathBuf;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::WindowId;

const PIXELS_A_NOTCH: f64 = 50.0;

pub struct Events {
    pub viewer: Viewer,
    screen: Option<Screen>,
    occluded: bool,
    modifiers: ModifiersState,
    /// Files that are dropped together come one by one.
    dropped: Vec<PathBuf>,
    /// Whether the next frame may give the keyboard to a field of text.
    may_focus: bool,
    /// Whether a mouse button has gone down for the controls, and is still down.
    is_pressed: bool,
    pub outcome: Result<()>,
}

/// What an event has changed.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Nothing,
    Controls,
    World,
}

impl Events {
    pub fn new(viewer: Viewer) -> Self {
        let (screen, occluded, modifiers, dropped, may_focus, is_pressed) = Default::default();
        Self {
            viewer,
            screen,
            occluded,
            modifiers,
            dropped,
            may_focus,
            is_pressed,
            outcome: Ok(()),
        }
    }

    fn redraw(&mut self, change: Change) {
        let Some(screen) = &mut self.screen else { return };
        if change == Change::World {
            screen.outdate();
        }
        if change != Change::Nothing && !self.occluded {
            screen.window.request_redraw();
        }
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) {
        self.viewer.tick();
        self.may_focus = false;
        if let Some(Err(error)) = self.screen.as_mut().map(|screen| screen.draw(&mut self.viewer)) {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }

    fn key(
        &mut self,
        event_loop: &ActiveEventLoop,
        whole: &WindowEvent,
        event: &KeyEvent,
    ) -> Change {
        if self.may_focus {
            self.draw(event_loop);
        }
        let (viewer, Some(screen)) = (&mut self.viewer, &mut self.screen) else {
            return Change::Nothing;
        };
        let is_typed = screen.controls.takes_keys();
        if is_typed {
            screen.controls.hear(&screen.window, whole);
        }
        let PhysicalKey::Code(key) = event.physical_key else { return Change::Controls };
        // The time so far belongs to the keys as they were.
        viewer.tick();
        match viewer.settings.action_of(key) {
            _ if !event.state.is_pressed() => viewer.input.release(key),
            _ if asks_to_open(event, self.modifiers) => {
                screen.serve(Request::Open(Wanted::Worlds), viewer)
            }
            _ if is_typed => {}
            _ if event.repeat => return Change::Nothing,
            None => {}
            Some(action) if action.is_held() => viewer.input.press(key, action),
            Some(Action::Quit)
                if viewer.input.free_pointer(&screen.window)
                    || screen.controls.dismiss()
                    || viewer.dismiss() => {}
            Some(Action::Quit) => event_loop.exit(),
            // This aims with the pointer, whose place the controls work out in the next frame.
            Some(action @ Action::CopyPoint) if viewer.has_mouse_tool() => {
                viewer.requests.push(Request::Press(action))
            }
            Some(action) => screen.serve(Request::Press(action), viewer),
        }
        viewer.tick();
        self.may_focus = viewer.sidebar.wants_focus;
        if is_typed && event.text.as_ref().is_none_or(|it| it != "\r") {
            Change::Controls
        } else {
            Change::World
        }
    }

    fn mouse(&mut self, event: &WindowEvent) -> Change {
        let (viewer, Some(screen)) = (&mut self.viewer, &mut self.screen) else {
            return Change::Nothing;
        };
        if let WindowEvent::CursorMoved { position, .. } = event {
            viewer.input.pointer = [position.x, position.y];
        }
        let at = egui::Pos2::from(
            viewer.input.pointer.map(|it| (it / screen.window.scale_factor()) as f32),
        );
        let is_on_controls = !viewer.input.is_captured() && screen.controls.covers(at);
        let is_for_controls = is_on_controls || viewer.has_mouse_tool();
        match *event {
            WindowEvent::CursorMoved { .. } => {
                let is_aimed = viewer.visit.as_ref().is_some_and(|it| it.is_measuring)
                    || viewer.shows_grid
                    || self.is_pressed;
                let matters = screen.controls.hear_move(
                    &screen.window,
                    event,
                    is_on_controls || is_for_controls && is_aimed,
                );
                return if matters { Change::Controls } else { Change::Nothing };
            }
            WindowEvent::MouseWheel { .. } if is_on_controls => {
                screen.controls.hear(&screen.window, event);
                return Change::Controls;
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                viewer.wheel(notches.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                viewer.wheel(pixels.y / PIXELS_A_NOTCH)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. }
                if !is_for_controls =>
            {
                if button == MouseButton::Left {
                    clicked(viewer, screen)
                }
            }
            _ => {
                screen.controls.hear(&screen.window, event);
                self.may_focus |= is_on_controls;
                self.is_pressed =
                    matches!(event, WindowEvent::MouseInput { state: ElementState::Pressed, .. });
                if self.is_pressed {
                    return Change::Controls;
                }
            }
        }
        Change::World
    }
}

/// Knows the key by its letter, or by its place on a keyboard that has no such letter.
fn asks_to_open(key: &KeyEvent, modifiers: ModifiersState) -> bool {
    let is_o = match key.logical_key.to_text().filter(|text| text.is_ascii()) {
        Some(letter) => letter.eq_ignore_ascii_case("o"),
        None => key.physical_key == KeyCode::KeyO,
    };
    is_o && if cfg!(target_os = "macos") { modifiers.super_key() } else { modifiers.control_key() }
}

/// A click on the world while no tool has the mouse.
fn clicked(viewer: &mut Viewer, screen: &Screen) {
    let (size, (at, is_double)) = (screen.window.inner_size(), viewer.input.click());
    let points =
        at.map(|at| egui::Pos2::from(at.map(|it| (it / screen.window.scale_factor()) as f32)));
    match (&mut viewer.visit, points.and_then(|at| screen.overlay.on_plan(at))) {
        (Some(visit), Some(shares)) => viewer.notices.extend(visit.click_plan(shares)),
        (Some(visit), None) if is_double => {
            let [width, height] = [size.width, size.height].map(f64::from);
            let [x, y] = at.unwrap_or([width / 2.0, height / 2.0]);
            let point = Point::new(2.0 * x - width, height - 2.0 * y) / height;
            viewer.notices.extend(visit.double_click(point, &viewer.style, &viewer.window))
        }
        _ => viewer.input.capture_pointer(&screen.window),
    }
}

impl ApplicationHandler<Update> for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(event_loop, &self.viewer) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => {
                    self.outcome = Err(error);
                    return event_loop.exit();
                }
            }
            // Drawn at once, since even a world that is ready may have shaders to compile.
            self.draw(event_loop);
        }
        self.redraw(Change::World);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, update: Update) {
        let change = match &update {
            Update::Interrupted => return event_loop.exit(),
            Update::Files(_) => Change::Nothing,
            Update::Progress(_) if self.viewer.incoming.is_none() => Change::Nothing,
            Update::Worked => Change::Controls,
            _ => Change::World,
        };
        self.viewer.receive(update);
        self.redraw(change);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && self.viewer.input.move_pointer(delta)
        {
            self.redraw(Change::World);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        use WindowEvent::*;
        let (viewer, Some(screen)) = (&mut self.viewer, &mut self.screen) else { return };
        if matches!(event, ModifiersChanged(_) | Focused(_) | Ime(_) | CursorLeft { .. }) {
            screen.controls.hear(&screen.window, &event);
        }
        let change = match event {
            RedrawRequested => {
                self.draw(event_loop);
                if self.viewer.is_moving() { Change::World } else { Change::Nothing }
            }
            ModifiersChanged(modifiers) => return self.modifiers = modifiers.state(),
            // A key that was down when the window gained focus was meant for another.
            KeyboardInput { event, is_synthetic: true, .. } if event.state.is_pressed() => return,
            KeyboardInput { event: ref key, .. } => self.key(event_loop, &event, key),
            MouseInput { .. } | CursorMoved { .. } | MouseWheel { .. } => self.mouse(&event),
            CloseRequested if viewer.keeps_unsaved_note() => Change::World,
            CloseRequested | Destroyed => return event_loop.exit(),
            Ime(_) | CursorLeft { .. } => Change::Controls,
            other => {
                match other {
                    HoveredFile(_) => viewer.notices.note("Drop to open"),
                    DroppedFile(file) => self.dropped.push(file),
                    Focused(false) => viewer.input.release_all(&screen.window),
                    Resized(size) if size.width > 0 && size.height > 0 => {
                        screen.display.resize(size.into())
                    }
                    ScaleFactorChanged { .. } => {}
                    Occluded(occluded) => self.occluded = occluded,
                    _ => return,
                }
                Change::World
            }
        };
        self.redraw(change);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.viewer.open(std::mem::take(&mut self.dropped));
        let Some(screen) = &mut self.screen else { return };
        let timers = [&mut screen.next_frame, &mut screen.controls.next_frame];
        let [world, controls] =
            timers.map(|timer| timer.take_if(|time| *time <= Instant::now()).is_some());
        let has_expired = self.viewer.notices.expire();
        let next =
            [screen.next_frame, screen.controls.next_frame, self.viewer.notices.next_expiry()];
        let next = next.into_iter().flatten().min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if world || controls || has_expired {
            self.redraw(if world { Change::World } else { Change::Controls });
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // This is the last chance: after Cmd+Q on macOS, `run_app` never returns.
        if let Err(error) = self.viewer.save_recording() {
            self.outcome = Err(error);
        }
        // OpenGL must go before the connection to the display does.
        self.screen = None;
    }
}
