//! `OH_NativeImage` as a consumer surface: the decoder's window, which gives native buffers.
//! The rules are in `native_image.h`.

use std::{ptr, sync::Arc};

use mfv_format::Size;

use super::sys::{self, OH_NativeImage, OHNativeErrorCode, OHNativeWindow, OHNativeWindowBuffer};
use crate::{
    decode::buffer_queue::{Acquired, Result, SharedBuffer, Window, fail, refuse},
    sync::Lock,
};

// From `OH_NativeBuffer_Format`.
const RGB565: i32 = 3;
const NV12: i32 = 24;

/// None of its functions is safe across threads, and a buffer may go back on any.
pub(crate) struct NativeImage(Lock<Handle>);

struct Handle(*mut OH_NativeImage);

// SAFETY: it is tied to no graphics context, and so to no thread.
unsafe impl Send for Handle {}

fn check(call: &str, code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { fail(format!("{call} failed with {code}")) }
}

impl NativeImage {
    /// It is the image's, and goes with it.
    pub(super) fn window(&self) -> Result<*mut OHNativeWindow> {
        // SAFETY: the image is alive and locked.
        let window = unsafe { sys::OH_NativeImage_AcquireNativeWindow(self.0.lock().0) };
        if window.is_null() { refuse("its surface has no window") } else { Ok(window) }
    }
}

impl Window for NativeImage {
    /// The decoder sets the number of buffers, and adds none for the consumer: see `hdecoder.cpp`.
    const MOST_HELD: u32 = 2;

    /// The decoder sets the size.
    fn new(_: Size) -> Result<Self> {
        // SAFETY: it needs nothing.
        let handle = unsafe { sys::OH_ConsumerSurface_Create() };
        if handle.is_null() {
            return refuse("the system makes no surface");
        }
        Ok(Self(Lock::new(Handle(handle))))
    }

    fn acquire(self: &Arc<Self>) -> Result<Option<Acquired>> {
        let (mut held, mut fence, mut native) = (ptr::null_mut(), -1, ptr::null_mut());
        // SAFETY: the image is alive and locked. The fence is ours, the window buffer is ours with
        // a reference, and the native buffer is a view of that. A configuration is only numbers.
        unsafe {
            let code = sys::OH_NativeImage_AcquireNativeWindowBuffer(
                self.0.lock().0,
                &mut held,
                &mut fence,
            );
            if code as u32 == OHNativeErrorCode::NATIVE_ERROR_NO_BUFFER.0 {
                return Ok(None);
            }
            check("AcquireNativeWindowBuffer", code)?;
            let fence = Acquired::fence(fence);
            check(
                "NativeObjectReference",
                sys::OH_NativeWindow_NativeObjectReference(held.cast()),
            )?;
            let owner = Held(held, self.clone());
            let code = sys::OH_NativeBuffer_FromNativeWindowBuffer(held, &mut native);
            check("FromNativeWindowBuffer", code)?;
            let mut config: sys::OH_NativeBuffer_Config = std::mem::zeroed();
            sys::OH_NativeBuffer_GetConfig(native, &mut config);
            match config.format {
                NV12 => {}
                RGB565 => return fail("its window gives RGB565, which loses precision"),
                other => return fail(format!("its window gives format {other}, not NV12")),
            }
            let allocated = Size::new(config.width.max(0) as u32, config.height.max(0) as u32);
            let buffer = SharedBuffer::new([native.cast(), held.cast()], allocated, owner);
            Ok(Some(Acquired { buffer, fence }))
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the decoder and the buffers, which share it, are gone.
        unsafe { sys::OH_NativeImage_Destroy(&mut self.0) }
    }
}

struct Held(*mut OHNativeWindowBuffer, Arc<NativeImage>);

// SAFETY: it is used only under the image's lock.
unsafe impl Send for Held {}

impl Drop for Held {
    fn drop(&mut self) {
        let image = self.1.0.lock();
        // SAFETY: it is acquired and referenced once. Nothing reads it now, so it needs no fence.
        unsafe {
            sys::OH_NativeImage_ReleaseNativeWindowBuffer(image.0, self.0, -1);
            sys::OH_NativeWindow_NativeObjectUnreference(self.0.cast());
        }
    }
}
