//! Makes an OpenGL 3.3 context, with a window or with no display at all.

use super::raw::RawGl;
use crate::base::diagnostic::{Diagnostic, Result};
use glium::backend::{Context, Facade};
use glium::glutin::config::{Config, ConfigTemplateBuilder};
use glium::glutin::context::{
    ContextApi, ContextAttributes, ContextAttributesBuilder, GlProfile, Version,
};
use glium::glutin::display::GetGlDisplay;
use glium::glutin::prelude::*;
use glium::glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

pub type Display = glium::Display<WindowSurface>;
type Attempt<T> = Result<T, Box<dyn Error>>;

pub struct OpenGl {
    pub context: Rc<Context>,
    pub(super) raw: RawGl,
}

fn no_opengl(cause: Box<dyn Error>) -> Diagnostic {
    Diagnostic::error("no-opengl", format!("OpenGL 3.3 is not available: {cause}"))
        .advise("update the graphics driver, or install Mesa, which needs no GPU (on Debian: apt install libegl1 libgl1 libgl1-mesa-dri)")
        .advise("`check`, `plan`, `reach`, `convert` and `replay` without -o work without OpenGL")
}

fn attributes(window: Option<RawWindowHandle>) -> ContextAttributes {
    ContextAttributesBuilder::new()
        .with_profile(GlProfile::Core)
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .build(window)
}

pub fn window(
    event_loop: &ActiveEventLoop,
    window: WindowAttributes,
    vsync: bool,
) -> Result<(Window, Display, OpenGl)> {
    let builder = DisplayBuilder::new().with_window_attributes(Some(window));
    let built = builder.build(event_loop, plain_template(), plainest);
    built.and_then(|built| attach(built, vsync)).map_err(no_opengl)
}

/// Frames are drawn offscreen and copied, so a window needs no depth and no samples.
fn plain_template() -> ConfigTemplateBuilder {
    ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0)
}

fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    configs
        .min_by_key(|config| (config.num_samples(), config.alpha_size()))
        .expect("a display with OpenGL has an 8-bit RGB configuration")
}

fn attach(
    (window, config): (Option<Window>, Config),
    vsync: bool,
) -> Attempt<(Window, Display, OpenGl)> {
    let window = window.ok_or("the window was not created")?;
    let surface_attributes = window.build_surface_attributes(Default::default())?;
    let context_attributes = attributes(Some(window.window_handle()?.as_raw()));
    // SAFETY: both are made from the handle of a live window, which the caller keeps beside them.
    let (context, surface) = unsafe {
        (
            config.display().create_context(&config, &context_attributes)?,
            config.display().create_window_surface(&config, &surface_attributes)?,
        )
    };
    let context = context.make_current(&surface)?;
    // A driver that cannot change this still draws.
    let interval = if vsync { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
    let _ = surface.set_swap_interval(&context, interval);
    let display = Display::new(context, surface)?;
    let gl =
        OpenGl { context: display.get_context().clone(), raw: RawGl::load(&config.display())? };
    Ok((window, display, gl))
}

/// A context for drawing offscreen, with whatever has to outlive it.
pub struct Headless {
    pub gl: OpenGl,
    _hidden: Option<Window>,
}

impl Headless {
    pub fn new() -> Result<Self> {
        let without_window = egl::context().map(|gl| Self { gl, _hidden: None });
        without_window.or_else(|without| {
            Self::in_hidden_window().map_err(|with| {
                let with = cause_of(&*with);
                no_opengl(format!("with no window, {without}; in a hidden one, {with}").into())
            })
        })
    }

    fn in_hidden_window() -> Attempt<Self> {
        thread_local! {
            /// A process can make only one, and it must outlast every window.
            static EVENT_LOOP: Result<&'static EventLoop<()>, String> =
                EventLoop::new().map(|made| &*Box::leak(Box::new(made))).map_err(|error| error.to_string());
        }
        let builder = DisplayBuilder::new()
            .with_window_attributes(Some(Window::default_attributes().with_visible(false)));
        let built = builder.build(EVENT_LOOP.with(Clone::clone)?, plain_template(), plainest)?;
        let (window, _, gl) = attach(built, false)?;
        Ok(Self { gl, _hidden: Some(window) })
    }
}

/// winit puts its own source location before the cause.
pub fn cause_of(error: &dyn Error) -> String {
    let error = error.to_string();
    let after = error.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    after.map_or(error.as_str(), |(_, cause)| cause).into()
}

#[cfg(target_vendor = "apple")]
mod egl {
    pub fn context() -> super::Attempt<super::OpenGl> {
        Err("macOS has no EGL".into())
    }
}

#[cfg(not(target_vendor = "apple"))]
mod egl {
    use super::*;
    use glium::glutin::api::egl::{
        context::PossiblyCurrentContext, device::Device, display::Display,
    };
    use glium::glutin::config::{Api, ConfigSurfaceTypes};
    use std::ffi::{CString, c_void};

    pub fn context() -> Attempt<OpenGl> {
        let mut outcome = Err("EGL has no device".into());
        for device in Device::query_devices()? {
            outcome = outcome.or_else(|_| on_device(&device));
        }
        outcome
    }

    fn on_device(device: &Device) -> Attempt<OpenGl> {
        let template = ConfigTemplateBuilder::new()
            .with_surface_type(ConfigSurfaceTypes::empty())
            .with_api(Api::OPENGL)
            .build();
        // SAFETY: no window handle is involved, and the context is current before glium gets it.
        unsafe {
            let display = Display::with_device(device, None)?;
            let config =
                display.find_configs(template)?.next().ok_or("EGL has no OpenGL configuration")?;
            let context =
                display.create_context(&config, &attributes(None))?.make_current_surfaceless()?;
            let raw = RawGl::load(&display)?;
            let debug = glium::debug::DebugCallbackBehavior::Ignore;
            let context = Context::new(Surfaceless { context, display }, false, debug)?;
            Ok(OpenGl { context, raw })
        }
    }

    struct Surfaceless {
        context: PossiblyCurrentContext,
        display: Display,
    }

    // SAFETY: every method answers for this one context, which has no default framebuffer.
    unsafe impl glium::backend::Backend for Surfaceless {
        fn swap_buffers(&self) -> Result<(), glium::SwapBuffersError> {
            Ok(())
        }

        unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
            CString::new(symbol)
                .map_or(std::ptr::null(), |symbol| self.display.get_proc_address(&symbol))
        }

        fn get_framebuffer_dimensions(&self) -> (u32, u32) {
            (1, 1)
        }

        fn resize(&self, _: (u32, u32)) {}

        fn is_current(&self) -> bool {
            self.context.is_current()
        }

        unsafe fn make_current(&self) {
            // glium has no way to hear of a failure, and the calls that follow report their own.
            let _ = self.context.make_current_surfaceless();
        }
    }
}
