//! A target's pixels on their way to memory, through a pixel buffer so that nothing waits.

use std::num::NonZeroU32;

use glow::HasContext;
use mfv_format::Size;

use super::{OpenGl, Target};
use crate::{
    Error, Result,
    output::gpu::native::{Api, Point, ReadBack},
};

/// Each with the value that is wanted.
const PACKING: [(u32, i32); 4] = [
    (glow::PACK_ALIGNMENT, 4),
    (glow::PACK_ROW_LENGTH, 0),
    (glow::PACK_SKIP_PIXELS, 0),
    (glow::PACK_SKIP_ROWS, 0),
];

pub(crate) struct Download(glow::Buffer);

fn length(size: Size) -> i32 {
    size.area() as i32 * 4
}

/// # Safety
///
/// The context is current.
unsafe fn bound(gl: &glow::Context, binding: u32) -> Option<NonZeroU32> {
    // SAFETY: the caller's promise.
    NonZeroU32::new(unsafe { gl.get_parameter_i32(binding) } as u32)
}

impl ReadBack<OpenGl> for Download {
    fn describe(api: &OpenGl) -> String {
        // SAFETY: the context is current.
        let [card, version] =
            [glow::RENDERER, glow::VERSION].map(|key| unsafe { api.gl.get_parameter_string(key) });
        format!("OpenGL on {card}, {version}")
    }

    fn start(api: &mut OpenGl, target: &Target, size: Size) -> Result<(Self, Point)> {
        let gl = &api.gl;
        // SAFETY: the context is current, and the buffer has room for the pixels.
        let buffer = unsafe {
            let buffer = gl.create_buffer().map_err(Error::Graphics)?;
            let hosts_buffer = bound(gl, glow::PIXEL_PACK_BUFFER_BINDING);
            let hosts_framebuffer = bound(gl, glow::READ_FRAMEBUFFER_BINDING);
            let hosts_packing = PACKING.map(|(key, _)| (key, gl.get_parameter_i32(key)));

            PACKING.into_iter().for_each(|(key, value)| gl.pixel_store_i32(key, value));
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            gl.buffer_data_size(glow::PIXEL_PACK_BUFFER, length(size), glow::STREAM_READ);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(target.framebuffer));
            let (width, height) = (size.width as i32, size.height as i32);
            let start = glow::PixelPackData::BufferOffset(0);
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, start);

            hosts_packing.into_iter().for_each(|(key, value)| gl.pixel_store_i32(key, value));
            let framebuffer = hosts_framebuffer.map(glow::NativeFramebuffer);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, framebuffer);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, hosts_buffer.map(glow::NativeBuffer));
            buffer
        };
        // A context that refuses a fence has been reset, and the buffer has gone with it.
        Ok((Self(buffer), api.signal()?))
    }

    fn finish(self, api: &mut OpenGl, size: Size) -> Result<Vec<u8>> {
        let (gl, kind) = (&api.gl, glow::PIXEL_PACK_BUFFER);
        // SAFETY: the context is current, and the mapping is as long as was asked.
        let pixels = unsafe {
            let hosts_buffer = bound(gl, glow::PIXEL_PACK_BUFFER_BINDING);
            gl.bind_buffer(kind, Some(self.0));
            let start = gl.map_buffer_range(kind, 0, length(size), glow::MAP_READ_BIT);
            let pixels = (!start.is_null()).then(|| {
                let pixels = std::slice::from_raw_parts(start, length(size) as usize).to_vec();
                gl.unmap_buffer(kind);
                pixels
            });
            gl.bind_buffer(kind, hosts_buffer.map(glow::NativeBuffer));
            gl.delete_buffer(self.0);
            pixels
        };
        pixels.ok_or_else(|| Error::Graphics("it would not map a buffer".into()))
    }
}
