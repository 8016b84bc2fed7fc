//! What Android's MediaCodec and OpenHarmony's AVCodec have in common: samples and pictures travel
//! in numbered buffers, and pictures may go to a window, whose buffers a GPU can read.

// It reads the platforms' buffers.
#![allow(unsafe_code)]

mod decoder;
mod linear;
mod window;

use std::{
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use mfv_format::{Asset, Rect, Size};

use super::{Backend, DecodeError, Decoder, Sent};
pub(super) use linear::Arrangement;
pub(crate) use window::{Acquired, Importer, SharedBuffer, Window};

pub(super) type Result<T> = std::result::Result<T, DecodeError>;

/// For what may go well with another clip, or at another time.
pub(super) fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(DecodeError::Unsupported(reason.into()))
}

/// Neither platform tells damage from a fault of its own. The next decoder will.
pub(super) fn fail<T>(reason: impl Into<String>) -> Result<T> {
    Err(DecodeError::Failed(reason.into()))
}

/// A platform's running H.264 decoder. No method waits for it to work.
///
/// # Safety
///
/// An [`Output`]'s bytes must stay readable until it is released, or the codec is next borrowed
/// mutably or dropped.
pub(crate) unsafe trait Codec: Send + Sync + Sized + 'static {
    const NAME: &'static str;
    const NAME_WITH_WINDOW: &'static str;
    type Window: Window;

    /// The model and the system's build, of which the codec and its driver are a part.
    fn device() -> String;

    /// `rate` is in frames a second. The system sets the hardware's clocks by it.
    fn start(asset: &Asset, window: Option<Arc<Self::Window>>, rate: Option<i32>) -> Result<Self>;

    fn queue(&mut self, packet: Packet) -> Result<Sent>;

    fn dequeue(&mut self) -> Result<Option<Event>>;

    fn format(&mut self) -> Result<OutputFormat>;

    /// Gives an output buffer back, by way of the window if `render`.
    fn release(&self, index: usize, render: bool) -> Result<()>;

    /// Takes back every buffer, may forget the parameter sets, and runs again.
    fn flush(&mut self) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(crate) struct Packet<'a> {
    pub(super) content: Content,
    /// With start codes.
    pub(super) bytes: &'a [u8],
    pub(super) microseconds: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    ParameterSets,
    Sample,
    End,
}

impl Packet<'_> {
    /// # Safety
    ///
    /// `start` is null, or `capacity` bytes from it are the caller's to write.
    pub(super) unsafe fn copy_to(&self, start: *mut u8, capacity: usize) -> Result<()> {
        let length = self.bytes.len();
        if start.is_null() {
            return Err(DecodeError::Lost);
        }
        if length > capacity {
            return refuse(format!("it takes samples of {capacity} bytes, not {length}"));
        }
        // SAFETY: the caller's promise.
        unsafe { start.copy_from_nonoverlapping(self.bytes.as_ptr(), length) };
        Ok(())
    }
}

pub(crate) enum Event {
    FormatChanged,
    Output(Output),
}

pub(crate) struct Output {
    pub(super) index: usize,
    pub(super) microseconds: i64,
    pub(super) has_picture: bool,
    /// Null with a window.
    pub(super) bytes: *const [u8],
    pub(super) is_last: bool,
}

#[derive(Clone)]
pub(crate) struct OutputFormat {
    /// Or the format's name, if it is neither of them.
    pub(super) arrangement: std::result::Result<Arrangement, String>,
    pub(super) stride: u32,
    pub(super) slice_height: u32,
    /// It counts only if there is no crop.
    pub(super) size: Size,
    pub(super) crop: Option<Rect>,
}

/// The rectangle whose left, top, right and bottom samples these are.
pub(super) fn inclusive_rect([left, top, right, bottom]: [i32; 4]) -> Option<Rect> {
    let span = |first: i32, last: i32| {
        let (first, last) = (u32::try_from(first).ok()?, u32::try_from(last).ok()?);
        (last > first).then(|| (first, last - first + 1))
    };
    let ((x, width), (y, height)) = (span(left, right)?, span(top, bottom)?);
    Some(Rect::new(x, y, width, height))
}

/// Room for any sample of the clip with start codes, which may be longer than its length prefixes.
pub(super) fn input_capacity(asset: &Asset) -> i32 {
    let largest = asset.samples().in_decode_order().iter().map(|sample| sample.size).max();
    let growth = if asset.stream().nal_length_size() < 4 { 3 } else { 1 };
    let sets = asset.stream().configuration_record().len() * 2;
    (u64::from(largest.unwrap_or(0)) * growth + sets as u64).try_into().unwrap_or(i32::MAX)
}

/// A platform's decoder as a kind.
pub(crate) struct System<C> {
    importer: Option<Arc<Importer>>,
    /// Set once a codec has taken a rate, and then failed before its first picture.
    omits_rate: Arc<AtomicBool>,
    codec: PhantomData<fn() -> C>,
}

impl<C: Codec> System<C> {
    /// Pictures in ordinary memory.
    pub(crate) fn with_planes() -> Arc<dyn Backend> {
        Arc::new(Self { importer: None, omits_rate: Arc::default(), codec: PhantomData })
    }

    /// Pictures as [`SharedBuffer`]s.
    #[cfg(any(mobile_paired, test))]
    pub(crate) fn paired_with(importer: &Arc<Importer>) -> Arc<dyn Backend> {
        let importer = Some(importer.clone());
        Arc::new(Self { importer, omits_rate: Arc::default(), codec: PhantomData })
    }

    fn start(&self, asset: &Asset, rate: Option<i32>) -> Result<Box<dyn Decoder>> {
        let size = asset.stream().size();
        let route = self.importer.clone().map(|it| window::Route::new(it, size)).transpose()?;
        let codec = C::start(asset, route.as_ref().map(window::Route::window), rate)?;
        let omits_rate = self.omits_rate.clone();
        Ok(Box::new(decoder::Queued::new(codec, route, asset, rate.is_some(), omits_rate)))
    }
}

impl<C: Codec> Backend for System<C> {
    fn name(&self) -> &'static str {
        if self.importer.is_some() { C::NAME_WITH_WINDOW } else { C::NAME }
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn device(&self) -> String {
        C::device()
    }

    fn most_pictures(&self) -> u64 {
        if self.importer.is_some() { C::Window::MOST_HELD.into() } else { u64::MAX }
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>> {
        if !self.omits_rate.load(Relaxed) {
            let rate = asset.metadata().timeline().rate().as_f64().ceil() as i32;
            // A codec refuses a rate that it cannot promise, though it may well keep up.
            match self.start(asset, Some(rate)) {
                Err(DecodeError::Unsupported(_) | DecodeError::Failed(_)) => {}
                settled => return settled,
            }
        }
        // An error code at the start may only mean that this clip is too large.
        match self.start(asset, None) {
            Err(DecodeError::Failed(reason)) => refuse(reason),
            settled => settled,
        }
    }
}
