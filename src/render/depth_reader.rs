//! Reads the depth buffer, which is the one thing needed here that glium does not wrap.

use glium::glutin::display::GlDisplay;
use std::ffi::c_void;
use std::mem::transmute;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct DepthReader {
    get_integer: GetInteger,
    bind_framebuffer: BindFramebuffer,
    read_pixels: ReadPixels,
}

type GetInteger = unsafe extern "system" fn(u32, *mut i32);
type BindFramebuffer = unsafe extern "system" fn(u32, u32);
type ReadPixels = unsafe extern "system" fn(i32, i32, i32, i32, u32, u32, *mut f32);

impl DepthReader {
    pub fn load(display: &impl GlDisplay) -> Option<Self> {
        let address = |name| display.get_proc_address(name);
        // SAFETY: these are the signatures that OpenGL gives these names, and null becomes `None`.
        unsafe {
            Some(Self {
                get_integer: transmute::<*const c_void, Option<GetInteger>>(address(
                    c"glGetIntegerv",
                ))?,
                bind_framebuffer: transmute::<*const c_void, Option<BindFramebuffer>>(address(
                    c"glBindFramebuffer",
                ))?,
                read_pixels: transmute::<*const c_void, Option<ReadPixels>>(address(
                    c"glReadPixels",
                ))?,
            })
        }
    }

    /// From the framebuffer that was last drawn to. If that fails, everything reads as infinitely far.
    pub fn read(&self, across: Range<usize>, up: Range<usize>, depths: &mut Vec<f32>) {
        const READ_FRAMEBUFFER: u32 = 0x8ca8;
        const READ_FRAMEBUFFER_BINDING: u32 = 0x8caa;
        const DRAW_FRAMEBUFFER_BINDING: u32 = 0x8ca6;
        const DEPTH_COMPONENT: u32 = 0x1902;
        const FLOAT: u32 = 0x1406;
        depths.clear();
        depths.resize(across.len() * up.len(), 1.0);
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
