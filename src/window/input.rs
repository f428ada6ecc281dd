//! The keys that are down and the captured pointer.

use crate::settings::{Action, Held};
use std::time::{Duration, Instant};
use winit::keyboard::KeyCode;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Window};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Input {
    down: Vec<(KeyCode, Action)>,
    /// Pressed since the last step, so that the briefest tap still counts for one.
    tapped: Vec<Action>,
    /// In pixels of the window.
    pub pointer: [f64; 2],
    /// The time of the last click, and its place if the pointer was free.
    last_click: Option<(Instant, Option<[f64; 2]>)>,
    captured: bool,
    motion: (f64, f64),
    /// During a grab, an X server reports each raw motion twice: to the grab and to the root window.
    echoes: bool,
    awaited_echo: Option<(f64, f64)>,
}

impl Input {
    pub fn press(&mut self, key: KeyCode, action: Action) {
        self.down.push((key, action));
        self.tapped.push(action);
    }

    pub fn release(&mut self, key: KeyCode) {
        self.down.retain(|down| down.0 != key);
    }

    pub fn held(&self) -> Held {
        self.down.iter().map(|down| down.1).chain(self.tapped.iter().copied()).collect()
    }

    pub fn stepped(&mut self) {
        self.tapped.clear();
    }

    pub fn release_all(&mut self, window: &Window) {
        self.free_pointer(window);
        *self = Self::default();
    }

    /// Returns the click's place, unless the pointer is captured, and whether it is a double click. The
    /// first click may have captured the pointer, so its place stands for both.
    pub fn click(&mut self) -> (Option<[f64; 2]>, bool) {
        if let Some((_, at)) = self.last_click.take().filter(|it| it.0.elapsed() < DOUBLE_CLICK) {
            return (at, true);
        }
        let at = (!self.captured).then_some(self.pointer);
        self.last_click = Some((Instant::now(), at));
        (at, false)
    }

    /// Platforms differ in which grab they have, and either may fail for a moment.
    pub fn capture_pointer(&mut self, window: &Window) {
        self.captured = window
            .set_cursor_grab(CursorGrabMode::Locked)
            .or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined))
            .is_ok();
        window.set_cursor_visible(!self.captured);
        self.echoes = window.window_handle().is_ok_and(|handle| {
            matches!(handle.as_raw(), RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_))
        });
    }

    pub fn is_captured(&self) -> bool {
        self.captured
    }

    /// Returns whether it was captured.
    pub fn free_pointer(&mut self, window: &Window) -> bool {
        // If this fails, the grab is gone already.
        let _ = window.set_cursor_grab(CursorGrabMode::None);
        window.set_cursor_visible(true);
        std::mem::take(&mut self.captured)
    }

    /// Returns whether the motion counts.
    pub fn move_pointer(&mut self, (right, down): (f64, f64)) -> bool {
        if self.captured && self.awaited_echo.take() != Some((right, down)) {
            self.awaited_echo = self.echoes.then_some((right, down));
            self.motion = (self.motion.0 + right, self.motion.1 + down);
        }
        self.captured
    }

    pub fn take_motion(&mut self) -> Option<(f64, f64)> {
        Some(std::mem::take(&mut self.motion)).filter(|&motion| motion != (0.0, 0.0))
    }
}
