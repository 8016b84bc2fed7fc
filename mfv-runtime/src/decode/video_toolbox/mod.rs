//! VideoToolbox, on iOS and macOS. Each picture comes out at once, so in decode order.

// The frameworks are C.
#![allow(unsafe_code)]

mod image;
mod object;
mod session;
pub(crate) mod sys;

#[cfg(any(video_toolbox_paired, test))]
use std::ffi::c_void;

use mfv_format::{Asset, Size};

#[cfg(any(video_toolbox_paired, test))]
pub(crate) use image::MetalPicture;

use super::{
    AccessUnit, Backend, DecodeError, Decoder, Framing, IsWanted, Received, Sent, Surface,
    bitstream, outbox::Outbox,
};
use image::{Image, Locked, TextureCache};
use object::{Object, Pool};
use session::Session;

pub(crate) struct VideoToolbox {
    /// The `MTLDevice` that pictures stay on, if any.
    device: Option<Object>,
}

impl VideoToolbox {
    /// Its pictures are planes in memory.
    pub(crate) fn new() -> Self {
        Self { device: None }
    }

    /// Its pictures are [`MetalPicture`]s.
    ///
    /// # Safety
    ///
    /// `device` must be a live `id<MTLDevice>`. It is retained.
    #[cfg(any(video_toolbox_paired, test))]
    pub(crate) unsafe fn on_metal(device: *const c_void) -> Self {
        // SAFETY: the caller's promise.
        Self { device: unsafe { Object::retain(sys::Ref(device)) } }
    }
}

impl Backend for VideoToolbox {
    fn name(&self) -> &'static str {
        if self.device.is_some() { "video-toolbox-metal" } else { "video-toolbox" }
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        let (stream, _pool) = (asset.stream(), Pool::new());
        // Apple does not say where such a picture lies in its buffer.
        if bitstream::crop_origin(stream) != [0; 2] {
            return Err(DecodeError::Unsupported("it cannot crop at the left or the top".into()));
        }
        // Any range but the one in the stream's own header is met by converting, which loses levels.
        let pixel_format =
            if bitstream::is_full_range(stream) { sys::NV12_FULL } else { sys::NV12_LIMITED };
        let cache = self.device.as_ref().map(TextureCache::new).transpose()?;
        let session = Session::new(stream, pixel_format, cache.is_some())?;
        let size = stream.size();
        Ok(Box::new(Opened { session, cache, pixel_format, size, outbox: Outbox::default() }))
    }
}

struct Opened {
    session: Session,
    cache: Option<TextureCache>,
    pixel_format: u32,
    size: Size,
    outbox: Outbox,
}

impl Decoder for Opened {
    fn framing(&self) -> Framing {
        Framing::LengthPrefixed
    }

    fn holds_pictures_back(&self) -> bool {
        false
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        if self.outbox.is_full() {
            return Ok(Sent::Full);
        }
        let _pool = Pool::new();
        let image = Image::new(self.session.decode(unit.bytes)?, self.pixel_format, self.size)?;
        // Mapped here and not by the renderer, so that a refusal still leads to the next decoder.
        let surface: Box<dyn Surface> = match &self.cache {
            Some(cache) => Box::new(cache.map(image)?),
            None => Box::new(Locked::new(image)?),
        };
        self.outbox.put(surface, unit.label);
        Ok(Sent::Taken)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        Ok(self.outbox.receive(is_wanted))
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.outbox.drain();
        Ok(())
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        // Nothing is inside the session, and the IDR that follows clears its references.
        self.outbox.reset();
        Ok(())
    }
}
