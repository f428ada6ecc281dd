//! The window and what is drawn in it.

use super::overlay::{Contents, Frame, Overlay};
use super::update::Update;
use super::viewer::Viewer;
use super::visit::Visit;
use super::{incoming, panels, screenshot};
use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use crate::render::context::{self, Display};
use crate::render::{Renderer, Shot};
use crate::scene::Highlight;
use crate::settings::Style;
use glium::backend::Facade;
use glium::uniforms::MagnifySamplerFilter;
use glium::{CapabilitiesSource, Surface};
use std::io::Write;
use std::time::{Duration, Instant};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Icon, Window};

/// A picture in which only the light changes is drawn this seldom, which leaves the cores to the light.
const FADE_FRAME: Duration = Duration::from_millis(50);
/// How often the seconds of a world that is being read are drawn.
const READING_FRAME: Duration = Duration::from_millis(500);

/// Fields drop in order, and the window must outlast all that draws in it.
pub struct Screen {
    renderer: Renderer,
    pub overlay: Overlay,
    pub display: Display,
    pub window: Window,
    title: String,
    /// When to draw again, while light is fading in or a world is being read.
    pub next_frame: Option<Instant>,
}

fn title(viewer: &Viewer) -> String {
    format!("{} - worldwalk", incoming::name_of(&viewer.launch.worlds))
}

fn icon() -> Option<Icon> {
    let pixels =
        image::load_from_memory(include_bytes!("../../desktop/worldwalk.png")).ok()?.into_rgba8();
    let (width, height) = pixels.dimensions();
    Icon::from_rgba(pixels.into_raw(), width, height).ok()
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, viewer: &Viewer) -> Result<Self> {
        let ([width, height], title) = (viewer.settings.window.size, title(viewer));
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_window_icon(icon())
            .with_inner_size(LogicalSize::new(width, height));
        // The name that leads a desktop to `worldwalk.desktop`, on Wayland too.
        #[cfg(all(unix, not(target_vendor = "apple")))]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(
            attributes,
            "worldwalk",
            "worldwalk",
        );
        let (window, display, gl) =
            context::window(event_loop, attributes, viewer.settings.window.vsync)?;
        let (mut renderer, events) = (Renderer::new(&gl)?, viewer.window.clone());
        renderer.on_light(move || events.send(Update::Ready));
        let overlay = Overlay::new(&display);
        Ok(Self { renderer, overlay, display, window, title, next_frame: None })
    }

    /// The style at the window's size, as far as OpenGL can draw it. A window with no area has none.
    fn style(&self, viewer: &Viewer) -> Option<Style> {
        let (window, limits) = (self.window.inner_size(), self.display.get_capabilities());
        let (widest, tallest) = limits.max_viewport_dims;
        let size = [(window.width, widest), (window.height, tallest)]
            .map(|(side, most)| side.min(most.min(limits.max_texture_size) as u32));
        (!size.contains(&0)).then_some(Style { size, ..viewer.style })
    }

    pub fn draw(&mut self, viewer: &mut Viewer) -> Result<()> {
        let Some(style) = self.style(viewer) else { return Ok(()) };
        if std::mem::replace(&mut self.title, title(viewer)) != self.title {
            self.window.set_title(&self.title);
        }
        viewer.refresh(style.size);
        let (began, aim) = (Instant::now(), viewer.visit.as_ref().and_then(Visit::aim));
        let mut contents = viewer.overlay(aim.as_ref());
        let drawn = viewer.visit.as_ref().map(|Visit { walk, map, daylight, .. }| {
            let highlight = aim.map(|aim| Highlight {
                color: [255, 196, 48],
                selections: std::sync::Arc::new([walk.scene.select(aim.face)].into()),
            });
            let mut view = walk.view(&style);
            let caps = map.cut_open(&mut view);
            self.renderer.draw(Shot {
                highlights: highlight.as_slice(),
                caps,
                tints: daylight.tints(),
                ..Shot::new(&walk.scene, &view, &style)
            })
        });

        let mut target = glium::Frame::new(self.display.get_context().clone(), style.size.into());
        // This also turns sRGB conversion off, so that the copy below leaves every byte as it is.
        target.clear_color_srgb(0.09, 0.1, 0.12, 1.0);
        match drawn {
            Some(Ok(frame)) => {
                frame.canvas.surface().fill(&target, MagnifySamplerFilter::Nearest);
                contents.projection = Some(frame.projection);
                self.next_frame = frame.is_fading.then(|| Instant::now() + FADE_FRAME);
                if let Some(visit) = viewer.visit.as_ref().filter(|_| viewer.notices.shows_stats) {
                    self.display.finish();
                    let stats = panels::stats(&visit.walk, began.elapsed(), frame.triangles);
                    contents.panels.insert(0, stats);
                }
            }
            // The next save or a smaller window may mend it, so the window stays.
            Some(Err(error)) => {
                contents.panels.extend(panels::errors(&[error], "Waiting for this to be mended."))
            }
            None => {}
        }
        if viewer.incoming.as_ref().is_some_and(|incoming| incoming.errors.is_empty()) {
            self.next_frame.get_or_insert(Instant::now() + READING_FRAME);
        }
        let place = Frame::whole(style.size, self.window.scale_factor() as f32);
        self.overlay.paint(&self.display, &mut target, place, &contents);
        self.window.pre_present_notify();
        target.finish().map_err(|error| {
            Diagnostic::error("opengl", format!("the picture could not be shown: {error}"))
        })
    }

    /// Returns what to tell the user.
    pub fn screenshot(&mut self, viewer: &Viewer) -> Result<String> {
        let (Some(visit), Some(mut style)) = (&viewer.visit, self.style(viewer)) else {
            return Ok("There is nothing to save yet".into());
        };
        style.render.detail = 0.0;
        let (scene, mut view) = screenshot::tidied(&visit.walk, &style);
        let caps = visit.map.cut_open(&mut view);
        let shot = Shot {
            caps,
            tints: visit.daylight.tints(),
            ..Shot::new(&scene, &view, &style).still()
        };
        let frame = self.renderer.draw_settled(shot)?;
        let contents =
            Contents { projection: Some(frame.projection), snap: None, ..visit.measurements() };
        let place = Frame::whole(style.size, self.window.scale_factor() as f32);
        self.overlay.paint(&self.display, &mut frame.canvas.surface(), place, &contents);
        let path = screenshot::save(&frame.canvas.read(), &viewer.files)?;
        // A closed pipe is no reason to close the window.
        let _ =
            writeln!(std::io::stdout(), "{}", screenshot::command(&viewer.launch, &shot, &path));
        Ok(format!("Saved {}", shown_path(&std::path::absolute(&path).unwrap_or(path))))
    }
}
