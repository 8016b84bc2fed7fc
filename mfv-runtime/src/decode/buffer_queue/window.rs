//! Pictures that stay in graphics memory.
//!
//! The worker waits for the codec's sync fence, so a renderer gets only finished pictures. A buffer
//! goes back when its lease ends, behind the renderer's own fence.

use std::{
    ffi::c_void,
    os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd},
    sync::Arc,
};

use mfv_format::{Rect, Size};

use super::{Result, fail, refuse};
use crate::{
    decode::{Label, Planes, Received, Surface},
    sync::Lock,
};

/// The receiving end of a codec's output surface. It outlives the codec and each buffer.
pub(crate) trait Window: Send + Sync + Sized + 'static {
    /// A held picture is a buffer that the codec cannot decode into.
    const MOST_HELD: u32;

    fn new(size: Size) -> Result<Self>;

    /// The oldest picture, which holds Y'CbCr.
    fn acquire(self: &Arc<Self>) -> Result<Option<Acquired>>;
}

pub(crate) struct Acquired {
    pub(crate) buffer: SharedBuffer,
    /// Readable once the picture is complete.
    pub(crate) fence: Option<OwnedFd>,
}

impl Acquired {
    /// # Safety
    ///
    /// `descriptor` is negative, or the caller's to close.
    pub(crate) unsafe fn fence(descriptor: RawFd) -> Option<OwnedFd> {
        // SAFETY: the caller's promise.
        (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor) })
    }

    fn is_complete(&self) -> bool {
        self.fence.as_ref().is_none_or(|fence| {
            let mut wanted =
                libc::pollfd { fd: fence.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: it is one descriptor, and open.
            unsafe { libc::poll(&mut wanted, 1, 0) > 0 }
        })
    }
}

/// A buffer that a GPU can import.
pub(crate) struct SharedBuffer {
    /// An `AHardwareBuffer` or an `OH_NativeBuffer`.
    #[cfg_attr(not(any(feature = "vulkan", test)), expect(dead_code))]
    pub(crate) handle: *mut c_void,
    /// What EGL's import starts from: the `AHardwareBuffer` or the `OHNativeWindowBuffer`.
    #[cfg_attr(not(all(mobile_decoder, feature = "opengl")), expect(dead_code))]
    pub(crate) egl_handle: *mut c_void,
    /// With its padding.
    pub(crate) allocated: Size,
    /// Where the picture is.
    pub(crate) crop: Rect,
    /// Gives it back to the window.
    _owner: Box<dyn Send>,
}

// SAFETY: the handles are counted references that belong to no thread.
unsafe impl Send for SharedBuffer {}

impl SharedBuffer {
    pub(crate) fn new(
        [handle, egl_handle]: [*mut c_void; 2],
        allocated: Size,
        owner: impl Send + 'static,
    ) -> Self {
        Self { handle, egl_handle, allocated, crop: allocated.into(), _owner: Box::new(owner) }
    }

    #[cfg(any(mobile_paired, test))]
    pub(crate) fn of(surface: &dyn Surface) -> Option<&Self> {
        (surface as &dyn std::any::Any).downcast_ref()
    }
}

impl Surface for SharedBuffer {
    fn size(&self) -> Size {
        self.crop.size()
    }

    fn planes(&self) -> std::result::Result<Planes<'_>, &'static str> {
        Err("a buffer in graphics memory")
    }
}

type Trial = Box<dyn Fn(&SharedBuffer) -> std::result::Result<(), String> + Send>;

/// A renderer's word on whether it can import a window's buffers. Each decoder has its first
/// picture tried on the worker, where a refusal is still a fallback and not a fault.
pub(crate) struct Importer(Lock<std::result::Result<Trial, String>>);

impl Importer {
    /// `trial` imports a buffer and lets go of it. Without one, this holds the reason.
    #[cfg(any(mobile_paired, test))]
    pub(crate) fn new(trial: std::result::Result<Trial, String>) -> Arc<Self> {
        Arc::new(Self(Lock::new(trial)))
    }

    /// No trial runs after this.
    #[cfg(any(mobile_paired, test))]
    pub(crate) fn withdraw(&self, reason: &str) {
        *self.0.lock() = Err(reason.into());
    }

    fn ask(&self, buffer: Option<&SharedBuffer>) -> Result<()> {
        match &*self.0.lock() {
            Ok(trial) => buffer.map_or(Ok(()), trial).or_else(fail),
            Err(reason) => refuse(reason),
        }
    }
}

/// The way through a window. One picture is on it at a time, so the window has none to drop in
/// favour of a newer one, and the picture needs no label.
pub(super) struct Route<W> {
    window: Arc<W>,
    /// Until the first picture has been tried.
    importer: Option<Arc<Importer>>,
    expected: Option<(Label, Rect)>,
    arrived: Option<Acquired>,
}

impl<W: Window> Route<W> {
    pub(super) fn new(importer: Arc<Importer>, size: Size) -> Result<Self> {
        importer.ask(None)?;
        let window = Arc::new(W::new(size)?);
        Ok(Self { window, importer: Some(importer), expected: None, arrived: None })
    }

    pub(super) fn window(&self) -> Arc<W> {
        self.window.clone()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.expected.is_some()
    }

    pub(super) fn expect(&mut self, label: Label, crop: Rect) {
        self.expected = Some((label, crop));
    }

    /// The expected picture, once it is there and complete.
    pub(super) fn collect(&mut self) -> Result<Option<Received>> {
        let Some((label, crop)) = self.expected else { return Ok(None) };
        if self.arrived.is_none() {
            self.arrived = self.window.acquire()?;
        }
        let Some(Acquired { mut buffer, .. }) = self.arrived.take_if(|it| it.is_complete()) else {
            return Ok(None);
        };
        if !crop.fits_in(buffer.allocated) {
            return fail(format!("its window gives {} for a crop of {crop}", buffer.allocated));
        }
        (buffer.crop, self.expected) = (crop, None);
        if let Some(importer) = self.importer.take() {
            importer.ask(Some(&buffer))?;
        }
        Ok(Some(Received::Picture { surface: Box::new(buffer), label: Some(label) }))
    }
}
