//! `AImageReader`: the codec's output surface, which gives hardware buffers.

use std::{ptr, sync::Arc};

use mfv_format::Size;
use ndk_sys::{
    AHardwareBuffer_Desc, AHardwareBuffer_UsageFlags, AIMAGE_FORMATS, AImage, AImageReader,
    ANativeWindow, media_status_t as Status,
};

use super::{check, ndk::Ndk};
use crate::decode::buffer_queue::{Acquired, Result, SharedBuffer, Window, fail};

pub(crate) struct ImageReader {
    ndk: &'static Ndk,
    handle: *mut AImageReader,
}

// SAFETY: a reader locks itself in each call on it or its images.
unsafe impl Send for ImageReader {}
// SAFETY: the same.
unsafe impl Sync for ImageReader {}

impl ImageReader {
    /// It is the reader's, and goes with it.
    pub(super) fn window(&self) -> Result<*mut ANativeWindow> {
        let mut window = ptr::null_mut();
        // SAFETY: the reader is alive.
        let status = unsafe { (self.ndk.AImageReader_getWindow)(self.handle, &mut window) };
        check("AImageReader_getWindow", status).map(|()| window)
    }
}

impl Window for ImageReader {
    /// The reader asks the codec for buffers to make up for them, but not every codec has many to
    /// give. Three are enough for a GPU that is two frames behind.
    const MOST_HELD: u32 = 3;

    fn new(size: Size) -> Result<Self> {
        let most_acquired = Self::MOST_HELD + 1;
        let (ndk, mut handle) = (Ndk::get()?, ptr::null_mut());
        // The codec picks the layout, and only the GPU reads it.
        let format = AIMAGE_FORMATS::AIMAGE_FORMAT_PRIVATE.0 as i32;
        let usage = AHardwareBuffer_UsageFlags::AHARDWAREBUFFER_USAGE_GPU_SAMPLED_IMAGE.0 as _;
        let [width, height, most] = [size.width, size.height, most_acquired].map(|it| it as i32);
        // SAFETY: it only writes the handle.
        let status = unsafe {
            (ndk.AImageReader_newWithUsage)(width, height, format, usage, most, &mut handle)
        };
        check("AImageReader_newWithUsage", status).map(|()| Self { ndk, handle })
    }

    fn acquire(self: &Arc<Self>) -> Result<Option<Acquired>> {
        let (ndk, mut image, mut fence, mut buffer) =
            (self.ndk, ptr::null_mut(), -1, ptr::null_mut());
        // SAFETY: the reader is alive. The image and its fence are ours, and the buffer is the
        // image's. A description is only numbers.
        unsafe {
            match (ndk.AImageReader_acquireNextImageAsync)(self.handle, &mut image, &mut fence) {
                Status::AMEDIA_IMGREADER_NO_BUFFER_AVAILABLE => return Ok(None),
                status => check("AImageReader_acquireNextImageAsync", status)?,
            }
            let (owner, fence) = (Image(image, self.clone()), Acquired::fence(fence));
            check("AImage_getHardwareBuffer", (ndk.AImage_getHardwareBuffer)(image, &mut buffer))?;
            let mut description: AHardwareBuffer_Desc = std::mem::zeroed();
            (ndk.AHardwareBuffer_describe)(buffer, &mut description);
            if let Some(name) = rgb_name(description.format) {
                return fail(format!("its window gives {name}, which loses precision"));
            }
            let allocated = Size::new(description.width, description.height);
            let buffer = SharedBuffer::new([buffer.cast(); 2], allocated, owner);
            Ok(Some(Acquired { buffer, fence }))
        }
    }
}

/// From `AHardwareBuffer_Format`. Vendors number their own Y'CbCr formats, so those have no list.
fn rgb_name(format: u32) -> Option<&'static str> {
    match format {
        4 => Some("RGB565"),
        1..=3 | 5 | 0x16 | 0x2b => Some("RGB"),
        _ => None,
    }
}

impl Drop for ImageReader {
    fn drop(&mut self) {
        // SAFETY: the codec and the images, which share it, are gone.
        unsafe { (self.ndk.AImageReader_delete)(self.handle) }
    }
}

/// Deleting the reader would take the buffer away, so it is kept.
struct Image(*mut AImage, Arc<ImageReader>);

// SAFETY: see the reader.
unsafe impl Send for Image {}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { (self.1.ndk.AImage_delete)(self.0) }
    }
}
