//! The window: turns the platform's events into a viewer's actions and frames.

mod daylight;
mod editor;
mod incoming;
mod input;
mod inspect;
mod job;
mod launch;
mod map;
mod marks;
mod overlay;
mod panels;
mod quotes;
mod reframing;
mod reload;
mod screen;
mod screenshot;
mod tape;
mod theme;
mod travel;
mod update;
mod viewer;
mod visit;
mod watch;

pub use launch::Launch;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::files::output::{Journal, interrupt};
use crate::files::source::Sources;
use crate::plan::Point;
use crate::settings::{Action, Settings};
use screen::Screen;
use std::path::PathBuf;
use std::time::Instant;
use update::{Mailbox, Update};
use viewer::Viewer;
use winit::application::ApplicationHandler;
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::{Fullscreen, WindowId};

const PIXELS_A_NOTCH: f64 = 50.0;

/// Returns false if the window closed without a world ever having opened.
pub fn run(
    launch: Launch,
    settings: Settings,
    files: Sources,
    record: Option<Journal>,
) -> Result<bool> {
    let event_loop = EventLoop::<Update>::with_user_event().build().map_err(|error| {
        let cause = crate::render::context::cause_of(&error);
        Diagnostic::error("no-display", format!("there is no display to open a window on: {cause}"))
            .advise("`worldwalk render [WORLD] -o view.png` draws a picture without one")
    })?;
    let window = Mailbox(event_loop.create_proxy());
    if record.is_some() {
        let window = window.clone();
        interrupt::defer(move || window.send(Update::Interrupted));
    }
    let mut events = Events {
        viewer: Viewer::new(launch, settings, files, record, window),
        screen: None,
        occluded: false,
        modifiers: ModifiersState::empty(),
        dropped: Vec::new(),
        is_asking: false,
        outcome: Ok(()),
    };
    let ran = event_loop.run_app(&mut events);
    events.outcome?;
    ran.map_err(|error| Diagnostic::error("no-display", format!("the window failed: {error}")))?;
    Ok(!events.viewer.is_broken())
}

struct Events {
    viewer: Viewer,
    screen: Option<Screen>,
    occluded: bool,
    modifiers: ModifiersState,
    /// Files that are dropped together come one by one.
    dropped: Vec<PathBuf>,
    is_asking: bool,
    outcome: Result<()>,
}

impl Events {
    fn redraw(&self) {
        if let Some(screen) = self.screen.as_ref().filter(|_| !self.occluded) {
            screen.window.request_redraw();
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Diagnostic) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

fn key_pressed(
    key: KeyCode,
    viewer: &mut Viewer,
    screen: &mut Screen,
    event_loop: &ActiveEventLoop,
) {
    match viewer.settings.action_of(key) {
        None => {}
        Some(action) if action.is_held() => viewer.input.press(key, action),
        Some(Action::Quit) if viewer.input.free_pointer(&screen.window) || viewer.dismiss() => {}
        Some(Action::Quit) => event_loop.exit(),
        Some(Action::Fullscreen) => screen
            .window
            .set_fullscreen(screen.window.fullscreen().xor(Some(Fullscreen::Borderless(None)))),
        Some(Action::Screenshot) => {
            let outcome = screen.screenshot(viewer);
            viewer.notices.note(outcome.unwrap_or_else(|error| error.message()));
        }
        Some(action) => {
            viewer.press(action);
            if action == Action::Plan && viewer.visit.as_ref().is_some_and(|it| it.map.shows_plan) {
                viewer.input.free_pointer(&screen.window);
            }
        }
    }
}

/// Knows the key by its letter, or by its place on a keyboard that has no such letter.
fn asks_to_open(key: &KeyEvent, modifiers: ModifiersState) -> bool {
    let is_o = match key.logical_key.to_text().filter(|text| text.is_ascii()) {
        Some(letter) => letter.eq_ignore_ascii_case("o"),
        None => key.physical_key == KeyCode::KeyO,
    };
    let is_command =
        if cfg!(target_os = "macos") { modifiers.super_key() } else { modifiers.control_key() };
    is_o && is_command && key.state.is_pressed()
}

fn clicked(viewer: &mut Viewer, screen: &Screen) {
    let (size, (at, is_double)) = (screen.window.inner_size(), viewer.input.click());
    let on_plan = at.zip(screen.overlay.plan_area).map(|([x, y], area)| {
        (egui::pos2(x as f32, y as f32) / screen.window.scale_factor() as f32 - area.min)
            / area.size()
    });
    let on_plan = on_plan.filter(|shares| shares.min_elem() >= 0.0 && shares.max_elem() <= 1.0);
    match (&mut viewer.visit, on_plan) {
        (Some(visit), Some(shares)) => {
            viewer.notices.extend(visit.click_plan(Point::new(shares.x.into(), shares.y.into())))
        }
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
            // Drawn at once, since even a world that is ready may have shaders to compile.
            let opened = Screen::open(event_loop, &self.viewer);
            if let Err(error) =
                opened.and_then(|screen| self.screen.insert(screen).draw(&mut self.viewer))
            {
                self.fail(event_loop, error);
            }
        }
        self.redraw();
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, update: Update) {
        let shows = match &update {
            Update::Interrupted => return event_loop.exit(),
            Update::Files(_) => false,
            Update::Progress(_) => self.viewer.incoming.is_some(),
            Update::Chosen(_) => std::mem::take(&mut self.is_asking),
            _ => true,
        };
        self.viewer.receive(update);
        if shows {
            self.redraw();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && self.viewer.input.move_pointer(delta)
        {
            self.redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (viewer, Some(screen)) = (&mut self.viewer, &mut self.screen) else { return };
        match event {
            WindowEvent::RedrawRequested => {
                viewer.tick();
                match screen.draw(viewer) {
                    Err(error) => return self.fail(event_loop, error),
                    Ok(()) if viewer.is_moving() => {}
                    Ok(()) => return,
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => return self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if asks_to_open(&event, self.modifiers) =>
            {
                if !std::mem::replace(&mut self.is_asking, true) {
                    viewer.input.release_all(&screen.window);
                    incoming::ask(&screen.window, &viewer.launch.worlds[0], viewer.window.clone());
                }
            }
            WindowEvent::HoveredFile(_) => viewer.notices.note("Drop to open"),
            WindowEvent::DroppedFile(file) => self.dropped.push(file),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic,
                ..
            } => {
                // The time so far belongs to the keys as they were.
                viewer.tick();
                match state {
                    ElementState::Released => viewer.input.release(key),
                    // A key that was down when the window gained focus was meant for another.
                    ElementState::Pressed if is_synthetic => return,
                    ElementState::Pressed => key_pressed(key, viewer, screen, event_loop),
                }
                viewer.tick();
            }
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                button: MouseButton::Left,
                ..
            } => clicked(viewer, screen),
            WindowEvent::CursorMoved { position, .. } => {
                return viewer.input.pointer = [position.x, position.y];
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                viewer.wheel(notches.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                viewer.wheel(pixels.y / PIXELS_A_NOTCH)
            }
            WindowEvent::Focused(false) => viewer.input.release_all(&screen.window),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                screen.display.resize(size.into())
            }
            WindowEvent::ScaleFactorChanged { .. } => {}
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            _ => return,
        }
        self.redraw();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.viewer.open(std::mem::take(&mut self.dropped));
        let is_due = |screen: &mut Screen| {
            screen.next_frame.take_if(|time| *time <= Instant::now()).is_some()
        };
        if self.viewer.notices.expire() | self.screen.as_mut().is_some_and(is_due) {
            self.redraw();
        }
        let next_frame = self.screen.as_ref().and_then(|screen| screen.next_frame);
        let next = next_frame.into_iter().chain(self.viewer.notices.next_expiry()).min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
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
