//! The two things needed here that glium does not wrap: reading depths, and hearing of failures.

use super::failure::failed;
use crate::base::diagnostic::Result;
use glium::glutin::display::GlDisplay;
use std::ffi::c_void;
use std::mem::transmute;
use std::ops::Range;

const READ_FRAMEBUFFER: u32 = 0x8ca8;
const DRAW_FRAMEBUFFER: u32 = 0x8ca9;
const READ_FRAMEBUFFER_BINDING: u32 = 0x8caa;
const DRAW_FRAMEBUFFER_BINDING: u32 = 0x8ca6;
const FRAMEBUFFER_COMPLETE: u32 = 0x8cd5;
const DEPTH_COMPONENT: u32 = 0x1902;
const FLOAT: u32 = 0x1406;
const NO_ERROR: u32 = 0;
const OUT_OF_MEMORY: u32 = 0x0505;
/// OpenGL keeps at most one flag for each kind of error.
const KINDS_OF_ERROR: usize = 8;

#[derive(Clone, Copy)]
pub struct RawGl {
    get_error: GetError,
    get_integer: GetInteger,
    bind_framebuffer: BindFramebuffer,
    framebuffer_status: FramebufferStatus,
    read_pixels: ReadPixels,
}

type GetError = unsafe extern "system" fn() -> u32;
type GetInteger = unsafe extern "system" fn(u32, *mut i32);
type BindFramebuffer = unsafe extern "system" fn(u32, u32);
type FramebufferStatus = unsafe extern "system" fn(u32) -> u32;
type ReadPixels = unsafe extern "system" fn(i32, i32, i32, i32, u32, u32, *mut f32);

impl RawGl {
    pub fn load(display: &impl GlDisplay) -> Result<Self, &'static str> {
        macro_rules! function {
            ($name:literal as $kind:ty) => {
                // SAFETY: this is the signature that OpenGL gives the name, and null becomes `None`.
                unsafe { transmute::<*const c_void, Option<$kind>>(display.get_proc_address($name)) }
                    .ok_or("the driver lacks a core function")?
            };
        }
        Ok(Self {
            get_error: function!(c"glGetError" as GetError),
            get_integer: function!(c"glGetIntegerv" as GetInteger),
            bind_framebuffer: function!(c"glBindFramebuffer" as BindFramebuffer),
            framebuffer_status: function!(c"glCheckFramebufferStatus" as FramebufferStatus),
            read_pixels: function!(c"glReadPixels" as ReadPixels),
        })
    }

    /// Fails if the driver has refused memory since the last call. It would go on, and draw black.
    pub fn check_memory(&self) -> Result<()> {
        // SAFETY: the thread's one context is current.
        let errors = std::iter::repeat_with(|| unsafe { (self.get_error)() });
        let errors = errors.take(KINDS_OF_ERROR).take_while(|&error| error != NO_ERROR);
        match errors.filter(|&error| error == OUT_OF_MEMORY).count() {
            0 => Ok(()),
            _ => Err(failed("it is out of memory")),
        }
    }

    /// Fails if the framebuffer that was last drawn to did not get all of its storage.
    pub fn check_target(&self) -> Result<()> {
        self.check_memory()?;
        // SAFETY: the thread's one context is current.
        match unsafe { (self.framebuffer_status)(DRAW_FRAMEBUFFER) } {
            FRAMEBUFFER_COMPLETE => Ok(()),
            _ => Err(failed("it has no room for a picture of this size")),
        }
    }

    /// Reads from the framebuffer that was last drawn to. If that fails, everything is infinitely far.
    pub fn read_depths(&self, across: Range<usize>, up: Range<usize>, depths: &mut Vec<f32>) {
        depths.clear();
        depths.resize(across.len() * up.len(), 0.0);
        let [x, y, width, height] =
            [across.start, up.start, across.len(), up.len()].map(|number| number as i32);
        let (mut drawn, mut read) = (0, 0);
        // SAFETY: the thread's one context is current, and `depths` holds the whole rectangle, since
        // nothing sets a row length, a pack buffer or an alignment above 4. glium's binding is restored.
        unsafe {
            (self.get_integer)(DRAW_FRAMEBUFFER_BINDING, &mut drawn);
            (self.get_integer)(READ_FRAMEBUFFER_BINDING, &mut read);
            (self.bind_framebuffer)(READ_FRAMEBUFFER, drawn as u32);
            (self.read_pixels)(x, y, width, height, DEPTH_COMPONENT, FLOAT, depths.as_mut_ptr());
            (self.bind_framebuffer)(READ_FRAMEBUFFER, read as u32);
        }
    }
}
