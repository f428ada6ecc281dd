//! The window and what is drawn in it.

use super::controls::Controls;
use super::grid::{Grid, point_in_words};
use super::lettering::Lettering;
use super::overlay::{Contents, Frame, Overlay};
use super::share::{Shared, Sharing};
use super::update::Update;
use super::viewer::{Request, Viewer};
use super::visit::Visit;
use super::{incoming, notes, panels, screenshot};
use crate::base::camera::{ClipPlane, Pose};
use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use crate::render::context::{self, Display};
use crate::render::{Renderer, Shot};
use crate::scene::Highlight;
use crate::settings::{Action, SunChoice};
use glium::backend::Facade;
use glium::uniforms::MagnifySamplerFilter;
use glium::{CapabilitiesSource, Surface};
use std::io::Write;
use std::time::{Duration, Instant};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Icon, Window};

/// A picture in which only the light changes is drawn this seldom, which leaves the cores to the light.
const FADE_FRAME: Duration = Duration::from_millis(50);
/// How often the seconds of a world that is being read are drawn.
const READING_FRAME: Duration = Duration::from_millis(500);

/// In sRGB.
const INSPECTED: [u8; 3] = [255, 196, 48];

/// Fields drop in order, and the window must outlast all that draws in it.
pub struct Screen {
    renderer: Renderer,
    sharing: Option<Sharing>,
    /// Whether the last frame said that a picture is being made, which holds the window up.
    owes_a_picture: bool,
    gl: context::OpenGl,
    pub overlay: Overlay,
    pub controls: Controls,
    pub display: Display,
    pub window: Window,
    lettering: Lettering,
    title: String,
    /// When to draw again, while light is fading in or a world is being read.
    pub next_frame: Option<Instant>,
    /// What the picture was drawn for. While that holds, a frame paints only what lies over it.
    drawn_for: Option<Dragged>,
}

/// All of a picture that can change with no key and no click.
#[derive(PartialEq)]
struct Dragged(Pose, [u32; 2], Option<SunChoice>, Vec<ClipPlane>);

fn title(viewer: &Viewer) -> String {
    format!("{} - worldwalk", incoming::name_of(&viewer.launch.worlds))
}

fn saved(path: std::path::PathBuf) -> String {
    format!("Saved {}", shown_path(&std::path::absolute(&path).unwrap_or(path)))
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
        let (overlay, controls) = (Overlay::new(&display), Controls::new(&display, &window));
        Ok(Self {
            renderer,
            sharing: None,
            owes_a_picture: false,
            gl,
            overlay,
            controls,
            display,
            window,
            lettering: Lettering::default(),
            title,
            next_frame: None,
            drawn_for: None,
        })
    }

    /// Has the next frame draw the world again.
    pub fn outdate(&mut self) {
        self.drawn_for = None;
    }

    pub fn serve(&mut self, request: Request, viewer: &mut Viewer) {
        self.outdate();
        match request {
            Request::Open(_) if std::mem::replace(&mut viewer.is_asking, true) => {}
            Request::Open(wanted) => {
                viewer.input.release_all(&self.window);
                incoming::ask(
                    &self.window,
                    wanted,
                    &viewer.launch.worlds[0],
                    viewer.window.clone(),
                );
            }
            Request::Share(Shared::Picture) => self.owes_a_picture = true,
            Request::Share(shared) => {
                let (Some(visit), context) = (&viewer.visit, (&viewer.settings, &viewer.files))
                else {
                    return;
                };
                self.sharing = match shared {
                    Shared::Plan => Some(Sharing::plan(visit, context, &viewer.window)),
                    _ => Sharing::page(visit, viewer.style, context, &viewer.window)
                        .map_err(|error| viewer.notices.warn(vec![error]))
                        .ok(),
                };
            }
            Request::SaveNote => self.save_note(viewer),
            Request::Press(Action::CopyPoint) => {
                let aimed = viewer
                    .visit
                    .as_ref()
                    .and_then(|it| Some(point_in_words(it.aimed_point()?, &it.walk)));
                viewer.notices.note(
                    aimed.as_ref().map_or("Aim at a surface to copy its point".into(), |it| {
                        format!("Copied {it}")
                    }),
                );
                aimed.into_iter().for_each(|words| self.controls.copy(words));
            }
            Request::Press(Action::Fullscreen) => self
                .window
                .set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None)))),
            Request::Press(Action::Screenshot) => {
                let outcome = self.screenshot(viewer);
                viewer.notices.note(outcome.unwrap_or_else(|error| error.message()));
            }
            Request::Press(action) => {
                viewer.press(action);
                let shows_plan = viewer.visit.as_ref().is_some_and(|it| it.map.shows_plan);
                if action == Action::Plan && shows_plan
                    || viewer.offers_to_share
                    || viewer.has_mouse_tool()
                {
                    viewer.input.free_pointer(&self.window);
                }
            }
        }
    }

    /// The snapshot is the last picture of the world, with the measurements on it.
    fn save_note(&mut self, viewer: &mut Viewer) {
        let Some((visit, frame)) = viewer.visit.as_mut().zip(self.renderer.last_frame()) else {
            return;
        };
        let contents =
            Contents { projection: Some(frame.projection), snap: None, ..visit.measurements() };
        let place = Frame::whole(frame.canvas.size, self.window.scale_factor() as f32);
        self.overlay.paint(
            &self.display,
            &mut frame.canvas.surface(),
            place,
            &contents,
            &mut self.lettering,
        );
        if visit.save_note(frame.canvas.read(), viewer.style.fov, &viewer.files) {
            viewer.notices.note(format!("Saved in {}", shown_path(&notes::path(&viewer.launch))));
        }
    }

    fn advance_sharing(&mut self, viewer: &mut Viewer) {
        if self.owes_a_picture && viewer.progress.is_some() {
            self.owes_a_picture = false;
            self.serve(Request::Press(Action::Screenshot), viewer);
        }
        match self.sharing.as_mut().map(|it| it.advance(&self.gl)) {
            None | Some(Ok(None)) => {}
            Some(Ok(Some((path, warnings)))) => {
                viewer.notices.announce(saved(path));
                viewer.notices.add_warnings(warnings);
                self.sharing = None;
            }
            Some(Err(error)) => {
                viewer.notices.warn(vec![error]);
                self.sharing = None;
            }
        }
        let picture = self.owes_a_picture.then_some(("Lighting the picture", 0.0));
        picture.inspect(|_| viewer.window.send(Update::Worked));
        viewer.progress = self.sharing.as_ref().map(Sharing::progress).or(picture);
    }

    /// The pixels in an area, as far as OpenGL can draw them.
    fn pixels(&self, area: egui::Rect, scale: f32) -> [u32; 2] {
        let limits = self.display.get_capabilities();
        let ((widest, tallest), area) = (limits.max_viewport_dims, area * scale);
        [(area.x_range(), widest), (area.y_range(), tallest)].map(|(range, most)| {
            ((range.max.round() - range.min.round()) as i32)
                .clamp(1, most.min(limits.max_texture_size)) as u32
        })
    }

    pub fn draw(&mut self, viewer: &mut Viewer) -> Result<()> {
        let window: [u32; 2] = self.window.inner_size().into();
        if window.contains(&0) {
            return Ok(());
        } else if std::mem::replace(&mut self.title, title(viewer)) != self.title {
            self.window.set_title(&self.title);
        }
        self.advance_sharing(viewer);
        let place = self.controls.run(&self.window, viewer, &self.overlay);
        let (size, left) = (
            self.pixels(place.view, place.scale),
            (place.view.left() * place.scale).round() as u32,
        );
        let window = self.pixels(Frame::whole(window, 1.0).view, 1.0);
        viewer.style.size = size;
        for request in std::mem::take(&mut viewer.requests) {
            self.serve(request, viewer);
        }
        viewer.refresh();
        let (began, aim) = (Instant::now(), viewer.visit.as_ref().and_then(Visit::aim));
        let (mut contents, style) = (viewer.overlay(aim.as_ref()), viewer.style);
        let drawn = viewer.visit.as_ref().map(|visit| {
            let (walk, mut view) = (&visit.walk, visit.walk.view(&style));
            let (planes, caps) = visit.cut();
            view.clip_planes = planes.into();
            let wanted = Some(Dragged(view.pose, size, style.sun, view.clip_planes.clone()));
            let is_current = std::mem::replace(&mut self.drawn_for, wanted) == self.drawn_for;
            if is_current && self.renderer.last_frame().is_some() {
                return Ok(self.renderer.last_frame().expect("there is one"));
            }
            let highlight = aim.map(|aim| Highlight {
                color: INSPECTED,
                selections: std::sync::Arc::new([walk.scene.select(aim.face)].into()),
            });
            let selected = visit.review.browser.as_ref().and_then(|it| it.highlight());
            let changed = visit.changes.coloring().into_iter().flat_map(|it| &it.highlights);
            let highlights = &Vec::from_iter(changed.chain(selected).cloned().chain(highlight));
            let grid = viewer.shows_grid.then(|| Grid::of(walk).tints(&view));
            let ghosts = &Vec::from_iter(
                visit
                    .changes
                    .coloring()
                    .map(|it| &it.ghost)
                    .into_iter()
                    .chain(grid.iter().flatten()),
            );
            let tints = visit.daylight.tints();
            let frame = self.renderer.draw(Shot {
                highlights,
                ghosts,
                caps,
                tints,
                ..Shot::new(&walk.scene, &view, &style)
            })?;
            self.next_frame = frame.wants_another.then(|| Instant::now() + FADE_FRAME);
            Ok(frame)
        });

        let mut target = glium::Frame::new(self.display.get_context().clone(), window.into());
        // This also turns sRGB conversion off, so that the copy below leaves every byte as it is.
        target.clear_color_srgb(0.09, 0.1, 0.12, 1.0);
        match drawn {
            Some(Ok(frame)) => {
                let area = glium::BlitTarget {
                    left,
                    bottom: 0,
                    width: size[0] as i32,
                    height: size[1] as i32,
                };
                frame.canvas.surface().blit_whole_color_to(
                    &target,
                    &area,
                    MagnifySamplerFilter::Nearest,
                );
                contents.projection = Some(frame.projection);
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
        self.overlay.paint(&self.display, &mut target, place, &contents, &mut self.lettering);
        self.controls.paint(&self.display, &mut target, &mut self.lettering);
        self.lettering.refresh([&self.overlay.context, self.controls.context()], &viewer.window);
        self.window.pre_present_notify();
        target.finish().map_err(|error| {
            Diagnostic::error("opengl", format!("the picture could not be shown: {error}"))
        })
    }

    /// Returns what to tell the user.
    fn screenshot(&mut self, viewer: &Viewer) -> Result<String> {
        let (Some(visit), mut style) = (&viewer.visit, viewer.style) else {
            return Ok("There is nothing to save yet".into());
        };
        style.render.detail = 0.0;
        let (scene, mut view) = screenshot::tidied(&visit.walk, &style);
        let (planes, caps) = visit.cut();
        view.clip_planes = planes.into();
        let coloring = visit.changes.coloring();
        let shot = Shot {
            highlights: coloring.map_or(&[], |it| &it.highlights),
            ghosts: &Vec::from_iter(coloring.map(|it| &it.ghost)),
            caps,
            tints: visit.daylight.tints(),
            ..Shot::new(&scene, &view, &style).still()
        };
        let frame = self.renderer.draw_settled(shot)?;
        let contents =
            Contents { projection: Some(frame.projection), snap: None, ..visit.measurements() };
        let place = Frame::whole(style.size, self.window.scale_factor() as f32);
        self.overlay.paint(
            &self.display,
            &mut frame.canvas.surface(),
            place,
            &contents,
            &mut self.lettering,
        );
        let path = screenshot::save(&frame.canvas.read(), &viewer.files)?;
        // A closed pipe is no reason to close the window.
        let _ =
            writeln!(std::io::stdout(), "{}", screenshot::command(&viewer.launch, &shot, &path));
        Ok(saved(path))
    }
}
