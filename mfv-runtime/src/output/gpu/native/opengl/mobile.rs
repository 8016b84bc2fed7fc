//! A decoder's buffer as an `EGLImage`, read through `GL_EXT_YUV_target`.

use std::{
    ffi::{CStr, c_void},
    num::NonZeroU32,
    ptr,
};

use glow::HasContext;

use super::{Slot, program};
use crate::{
    Error, Result,
    decode::buffer_queue::SharedBuffer,
    output::gpu::native::mobile::{Pairing, lack, sampling},
};

const FRAGMENT: &str = include_str!("../../shaders/split.frag");
// From GL_OES_EGL_image_external.
const TEXTURE_EXTERNAL: u32 = 0x8d65;
const TEXTURE_BINDING_EXTERNAL: u32 = 0x8d67;
/// `EGL_NATIVE_BUFFER_ANDROID` or `EGL_NATIVE_BUFFER_OHOS`.
const NATIVE_BUFFER: u32 = if cfg!(media_codec) { 0x3140 } else { 0x34e1 };
/// `EGL_IMAGE_PRESERVED_KHR`, without which the pixels are undefined, and `EGL_NONE`.
const ATTRIBUTES: [i32; 3] = [0x30d2, 1, 0x3038];

type Handle = *mut c_void;

#[derive(Clone, Copy)]
struct Egl {
    display: Handle,
    create_image: unsafe extern "C" fn(Handle, Handle, u32, Handle, *const i32) -> Handle,
    destroy_image: unsafe extern "C" fn(Handle, Handle) -> u32,
    #[cfg(media_codec)]
    client_buffer: unsafe extern "C" fn(Handle) -> Handle,
}

// SAFETY: EGL is safe across threads, and these calls need no context.
unsafe impl Send for Egl {}

impl Egl {
    /// A texture that is made from the image outlives it (EGL_KHR_image_base, 2.5.2).
    fn with_image<T>(&self, buffer: &SharedBuffer, work: impl FnOnce(Handle) -> T) -> Result<T> {
        // SAFETY: the buffer is alive, and the display lives as long as the renderer.
        unsafe {
            let source = buffer.egl_handle;
            #[cfg(media_codec)]
            let source = (self.client_buffer)(source);
            let (display, no_context) = (self.display, ptr::null_mut());
            let image = (self.create_image)(
                display,
                no_context,
                NATIVE_BUFFER,
                source,
                ATTRIBUTES.as_ptr(),
            );
            if image.is_null() {
                return Err(Error::Graphics("EGL makes no image of the decoder's buffer".into()));
            }
            let result = work(image);
            (self.destroy_image)(display, image);
            Ok(result)
        }
    }
}

pub(super) struct Import {
    egl: Egl,
    attach_image: unsafe extern "C" fn(u32, Handle),
    program: glow::Program,
    sampling: Option<glow::UniformLocation>,
    framebuffer: glow::Framebuffer,
    has_worked: bool,
}

/// # Safety
///
/// `F` is a pointer to the function that `load` finds by that name.
unsafe fn function<F>(load: &mut impl FnMut(&CStr) -> *const c_void, name: &CStr) -> Result<F> {
    let address = load(name);
    if address.is_null() {
        return Err(lack(&name.to_string_lossy()));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

impl Import {
    /// # Safety
    ///
    /// That of the renderer.
    pub(super) unsafe fn pairing(
        gl: &glow::Context,
        load: &mut impl FnMut(&CStr) -> *const c_void,
    ) -> Pairing<Self> {
        // SAFETY: the caller's promise.
        Pairing::new(unsafe { Self::new(gl, load) }.map(|import| {
            let egl = import.egl;
            (import, move |buffer: &SharedBuffer| egl.with_image(buffer, drop))
        }))
    }

    unsafe fn new(
        gl: &glow::Context,
        load: &mut impl FnMut(&CStr) -> *const c_void,
    ) -> Result<Self> {
        // Any other way gives RGB, through a matrix and a chroma filter of the driver's choosing.
        if !gl.supported_extensions().contains("GL_EXT_YUV_target") {
            return Err(lack("GL_EXT_YUV_target"));
        }
        // SAFETY: the context is current, and the signatures are those of the extensions.
        unsafe {
            let display: unsafe extern "C" fn() -> Handle =
                function(load, c"eglGetCurrentDisplay")?;
            let egl = Egl {
                display: display(),
                create_image: function(load, c"eglCreateImageKHR")?,
                destroy_image: function(load, c"eglDestroyImageKHR")?,
                #[cfg(media_codec)]
                client_buffer: function(load, c"eglGetNativeClientBufferANDROID")?,
            };
            let attach_image = function(load, c"glEGLImageTargetTexture2DOES")?;
            let program = program::build(gl, "300 es", FRAGMENT)?;
            let framebuffer = gl.create_framebuffer().inspect_err(|_| gl.delete_program(program));
            Ok(Self {
                egl,
                attach_image,
                program,
                sampling: gl.get_uniform_location(program, "sampling"),
                framebuffer: framebuffer.map_err(Error::Graphics)?,
                has_worked: false,
            })
        }
    }

    /// Fills the slot's planes. The host's state must be borrowed, and a vertex array bound.
    pub(super) fn split(
        &mut self,
        gl: &glow::Context,
        buffer: &SharedBuffer,
        slot: &Slot,
    ) -> Result<()> {
        // Errors are the host's to read, so they are taken only until a picture has come through.
        // SAFETY: the context is current.
        let take_errors =
            || (0..8).take_while(|_| unsafe { gl.get_error() } != glow::NO_ERROR).count();
        if !self.has_worked {
            take_errors();
        }
        // SAFETY: the context is current, the names are its own, and the image is alive.
        self.egl.with_image(buffer, |image| unsafe {
            let hosts = NonZeroU32::new(gl.get_parameter_i32(TEXTURE_BINDING_EXTERNAL) as u32);
            let texture = gl.create_texture().map_err(Error::Graphics)?;
            gl.bind_texture(TEXTURE_EXTERNAL, Some(texture));
            (self.attach_image)(TEXTURE_EXTERNAL, image);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(TEXTURE_EXTERNAL, filter, glow::NEAREST as i32);
            }
            gl.use_program(Some(self.program));
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.framebuffer));
            let attach = |plane| {
                let (target, color) = (glow::DRAW_FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
                gl.framebuffer_texture_2d(target, color, glow::TEXTURE_2D, plane, 0);
            };
            for (index, &(plane, shape)) in slot.planes.iter().enumerate() {
                attach(Some(plane));
                gl.viewport(0, 0, shape.size.width as i32, shape.size.height as i32);
                gl.uniform_4_f32_slice(self.sampling.as_ref(), &sampling(buffer, index));
                gl.draw_arrays(glow::TRIANGLES, 0, 3);
            }
            // An attached plane would outlive its slot.
            attach(None);
            gl.bind_texture(TEXTURE_EXTERNAL, hosts.map(glow::NativeTexture));
            gl.delete_texture(texture);
            Ok(())
        })??;
        if !self.has_worked && take_errors() > 0 {
            return Err(Error::Graphics("OpenGL ES cannot sample the decoder's buffer".into()));
        }
        self.has_worked = true;
        Ok(())
    }

    pub(super) fn destroy(&self, gl: &glow::Context) {
        // SAFETY: the context is current, and the names are its own.
        unsafe {
            gl.delete_framebuffer(self.framebuffer);
            gl.delete_program(self.program);
        }
    }
}
